import type { Call, Fault } from '../calls/model.ts';
import { getProjectDirectory, getSessionRoot } from '../calls/project-directory.ts';
import { findWorktree } from '../calls/worktree.ts';
import type { Evidence } from '../history/evidence/evidence.ts';
import { findInputGap } from '../history/evidence/input-completeness.ts';
import { createHookNameMatcher, type Filter } from '../history/filter.ts';
import type { HookNames } from '../hooks/hook.ts';
import { getHookName, getHookNames } from '../hooks/name.ts';
import { isHookNamedBy } from '../hooks/normalize-command.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { findMatchingHooks, runsOnlyWhileActive } from '../settings/match-hooks.ts';
import type { Settings } from '../settings/settings.ts';
import { isGateEvent, SKILL_SHELL_EVENT } from '../transcript/gate-events.ts';
import { MAX_LINE_BYTES } from '../transcript/read-records.ts';
import { findCurrentHook } from './current-hook.ts';
import { HookPlanner, type HookPlannerOptions, type PlannedHook } from './hook-planner.ts';

export interface PlannedCall {
  call: Call;
  hooks: PlannedHook[];
  /** The reason why the call, or one of its faults, is not replayed. */
  skipReason?: string;
  /** Set if the call's input is unavailable, in which case permission rules cannot be evaluated either. */
  isInputMissing?: true;
}

export interface ReplayPlan {
  calls: PlannedCall[];
  hooks: PlannedHook[];
}

export interface ReplayPlanOptions extends HookPlannerOptions {
  command?: string;
  wholeGate?: boolean;
  filter: Pick<Filter, 'hooks' | 'causes' | 'all'>;
  isHookSkipped?: (hook: HookNames) => boolean;
  /** Returns a path that `hook` resolves against its working directory. */
  findRelativePath?: (hook: ConfiguredHook) => string | undefined;
}

const INPUT_GAP_REASONS = {
  'no-input': 'its input could not be read',
  'truncated-input': 'its input is truncated, and a hook could answer differently for the whole input',
};

/** Selects the hooks to replay for each call, without running any of them. */
export function planReplay(calls: Call[], inputs: Pick<Evidence, 'readInput'>, options: ReplayPlanOptions): ReplayPlan {
  const { settings, command, wholeGate, filter } = options;
  const planner = new HookPlanner(options);
  const isRequestedHook = filter.hooks ? createHookNameMatcher(filter.hooks) : () => true;
  const listSelectedFaults = ({ faults }: Call) =>
    faults.filter((fault) => isRequestedHook(fault.notice) && (filter.causes?.includes(fault.cause) ?? true));
  const needsInput = settings?.hooks.some((hook) => hook.if);
  const listGateHooks = (call: Call) =>
    settings && !call.context.file.isCowork
      ? listCurrentGateHooks(settings, call, needsInput ? inputs.readInput(call) : undefined)
      : [];

  // A call without a fault identifies no hook, so it uses the hooks in `filter.hooks` and those that failed on other
  // calls.
  const gateHooks = settings?.hooks.filter(({ event }) => isGateEvent(event) && event !== SKILL_SHELL_EVENT) ?? [];
  const failedHooks = calls.flatMap((call) =>
    listSelectedFaults(call).flatMap((fault) => findCurrentHook(fault, call, listGateHooks(call)) ?? []),
  );
  const hooksUnderTest = new Set(
    filter.hooks ? [...gateHooks.filter((hook) => isRequestedHook(getHookNames(hook))), ...failedHooks] : failedHooks,
  );
  if (
    hooksUnderTest.size === 0 &&
    gateHooks.length === 1 &&
    !filter.hooks &&
    !calls.some((call) => call.faults.length > 0)
  ) {
    hooksUnderTest.add(gateHooks[0] as ConfiguredHook);
  }

  const planCall = (call: Call): PlannedCall => {
    if (!call.hasCallRecord)
      return { call, hooks: [], isInputMissing: true, skipReason: 'its input is not in the transcript' };
    if (call.length > MAX_LINE_BYTES)
      return { call, hooks: [], isInputMissing: true, skipReason: 'its input is too large to read in full' };
    const inputGap = findInputGap(call, inputs.readInput(call));
    if (inputGap) return { call, hooks: [], isInputMissing: true, skipReason: INPUT_GAP_REASONS[inputGap] };
    if (call.context.file.isCowork && command === undefined)
      return { call, hooks: [], skipReason: "it ran in Cowork, which does not use this computer's settings" };
    if (listSelectedFaults(call).some(({ notice }) => notice.event === SKILL_SHELL_EVENT))
      return { call, hooks: [], isInputMissing: true, skipReason: "the skill's inline command is not recorded" };
    const gateHooks = listGateHooks(call);
    const faultedHooks = listSelectedFaults(call).map((fault) => ({
      fault,
      hook: findCurrentHook(fault, call, gateHooks),
    }));
    const otherHooks = gateHooks.filter((hook) => !faultedHooks.some((faultedHook) => faultedHook.hook === hook));
    const shouldReplayHook = (hook: ConfiguredHook) => {
      if (wholeGate) return !options.isHookSkipped?.(getHookNames(hook));
      return command === undefined && (faultedHooks.length === 0 || filter.all) && hooksUnderTest.has(hook);
    };
    // The transcript must not select the working directory, so a failure that depends on it cannot be reproduced.
    const directoryDependentHooks = faultedHooks.flatMap(({ fault, hook }) => {
      const path =
        hook && command === undefined && mayResultFromDirectory(fault, call) && options.findRelativePath?.(hook);
      return hook && path ? { hook, path } : [];
    });
    const isReplayable = (hook: ConfiguredHook) => !directoryDependentHooks.some((entry) => entry.hook === hook);
    const primaryHooks =
      command === undefined
        ? faultedHooks.flatMap(({ fault, hook }) =>
            hook && isReplayable(hook) ? planner.planConfiguredHook(hook, call, fault) : [],
          )
        : [planner.planCommandHook(command, faultedHooks[0]?.fault.notice.event ?? 'PreToolUse')];
    const hooks = [
      ...new Set([
        ...primaryHooks,
        ...otherHooks.filter(shouldReplayHook).map((hook) => planner.planConfiguredHook(hook, call)),
      ]),
    ];
    for (const hook of hooks) hook.callCount++;

    const unmatchedFault = command === undefined && !wholeGate ? faultedHooks.find(({ hook }) => !hook) : undefined;
    if (gateHooks.length === 0 && hooks.length === 0)
      return { call, hooks, skipReason: "no hook in today's settings matches this call" };
    const [dependentHook] = directoryDependentHooks;
    if (dependentHook)
      return {
        call,
        hooks,
        skipReason: `it ran after a cd, where ${getHookName(dependentHook.hook)} may still fail on the relative path ${dependentHook.path}; start that path with "$CLAUDE_PROJECT_DIR"`,
      };
    if (unmatchedFault)
      return {
        call,
        hooks,
        skipReason: `the hook that failed, ${unmatchedFault.fault.notice.hook}, is not configured for this call in today's settings`,
      };
    return {
      call,
      hooks,
      skipReason: hooks.length === 0 ? 'none of its hooks failed, and no other hook was selected for it' : undefined,
    };
  };
  return { calls: calls.map(planCall), hooks: planner.listHooks() };
}

/** Returns whether `fault` is an error on a call that was made outside the root of its project or worktree. */
function mayResultFromDirectory({ cause }: Fault, call: Call): boolean {
  const { cwd, session } = call.context;
  if (cwd === undefined || (cause !== 'failed-to-start' && cause !== 'non-blocking-exit')) return false;
  return cwd !== getSessionRoot(call) && cwd !== findWorktree(cwd, session)?.root;
}

/** Returns the gate hooks in the current `settings` that match `call`. */
function listCurrentGateHooks(settings: Settings, call: Call, input: unknown): ConfiguredHook[] {
  const notices = [...call.notices, ...call.faults.map((fault) => fault.notice)];
  // PermissionRequest hooks run only for calls that need approval, and a skill's hooks only while the skill is active.
  const events = new Set(['PreToolUse', ...notices.map((notice) => notice.event)]);
  events.delete(SKILL_SHELL_EVENT);
  const isNamedByNotice = (hook: ConfiguredHook) =>
    notices.some(({ recordedCommand: command }) => command && isHookNamedBy(hook, command));
  return [...events]
    .flatMap((event) => findMatchingHooks(settings, { event, tool: call.tool, input, cwd: getProjectDirectory(call) }))
    .flatMap(({ hook }) => (runsOnlyWhileActive(hook) && !isNamedByNotice(hook) ? [] : hook));
}
