import type { Call } from '../calls/model.ts';
import { getProjectDirectory } from '../calls/project-directory.ts';
import { findBlockingRule, type MatchedRule } from '../settings/rules/permissions.ts';
import type { Settings } from '../settings/settings.ts';
import type { PlannedHook } from './hook-planner.ts';
import type { PlannedCall, ReplayPlan } from './plan.ts';
import type { RecordedInput } from './recorded-input.ts';
import type { HookInterpretation, HookOutcome } from './run/hook-outcome.ts';
import { type ReplayConcurrencyOptions, replayItems } from './run/replay-items.ts';
import { combineHookOutcomes } from './run/run-gate.ts';
import { runHook } from './run/run-hook.ts';

export interface PlannedHookRun extends HookInterpretation {
  hook: PlannedHook;
  durationMs: number;
}

export interface ReplayedCall {
  call: Call;
  answer: HookOutcome;
  runs: PlannedHookRun[];
  /** The `permissions.deny` or `permissions.ask` rule that matches or may match the call. */
  rule?: MatchedRule;
  skipReason?: string;
  isInputMissing?: true;
}

interface PlanRunOptions extends ReplayConcurrencyOptions {
  env: NodeJS.ProcessEnv;
  /** The settings whose permission rules apply after the hooks. */
  permissionSettings?: Settings;
  onReplayed?: () => void;
}

/**
 * Runs `plan` and returns one result per call. After an abort, calls with hooks that have not started are
 * `interrupted`.
 */
export async function runPlan(
  plan: ReplayPlan,
  readRecordedInput: (call: Call) => RecordedInput | undefined,
  options: PlanRunOptions,
): Promise<ReplayedCall[]> {
  const { permissionSettings } = options;
  const createEmptyResult = ({ call, skipReason, isInputMissing }: PlannedCall, answer: HookOutcome): ReplayedCall => ({
    call,
    answer,
    runs: [],
    skipReason,
    isInputMissing,
  });
  const replayCall = async (plannedCall: PlannedCall, signal: AbortSignal): Promise<ReplayedCall> => {
    const { call, hooks, skipReason } = plannedCall;
    if (hooks.length === 0 && (!permissionSettings || plannedCall.isInputMissing))
      return createEmptyResult(plannedCall, 'not-replayed');
    const recordedInput = readRecordedInput(call);
    if (!recordedInput)
      return createEmptyResult({ ...plannedCall, skipReason: 'its input could not be read' }, 'not-replayed');

    const runPlannedHook = async (hook: PlannedHook): Promise<PlannedHookRun> => {
      const env = { ...options.env, ...hook.env, ...recordedInput.env };
      const async = hook.async || (hook.asyncRewake === true && recordedInput.isInteractive);
      // Discard stdout and stderr, so that the output for the entire history is not retained in memory.
      const {
        stdout: _stdout,
        stderr: _stderr,
        ...result
      } = await runHook({ ...hook, async }, recordedInput.getHookInput(hook.event), {
        env,
        signal,
        cwd: hook.workingDirectory,
      });
      return { hook, ...result };
    };
    const runs = await Promise.all(hooks.map(runPlannedHook));
    if (hooks.length > 0) options.onReplayed?.();
    // Permission rules are evaluated against the input that would run, which a hook may have updated.
    const input =
      runs.findLast((run) => run.updatedInput)?.updatedInput ?? recordedInput.getHookInput('PreToolUse').tool_input;
    const rule =
      permissionSettings &&
      findBlockingRule(permissionSettings, { tool: call.tool, input, cwd: getProjectDirectory(call) });
    const replayedCall: Omit<ReplayedCall, 'answer'> = {
      call,
      runs,
      rule,
      skipReason: rule && hooks.length === 0 ? undefined : skipReason,
    };
    return { ...replayedCall, answer: computeCallOutcome(replayedCall) };
  };
  const results = await replayItems(plan.calls, replayCall, options);
  return plan.calls.map(
    (plannedCall, index) =>
      results[index] ?? createEmptyResult(plannedCall, plannedCall.hooks.length > 0 ? 'interrupted' : 'not-replayed'),
  );
}

function computeCallOutcome({ runs, rule, skipReason }: Omit<ReplayedCall, 'answer'>): HookOutcome {
  const outcomes = runs.map((run) => run.answer);
  if (rule) outcomes.push(rule.match === 'yes' ? rule.behavior : 'not-replayed');
  if (skipReason) outcomes.push('not-replayed');
  // An `allow` from a PermissionRequest hook approves the permission prompt that an `ask` triggers.
  const isPermissionGranted = runs.some(({ hook, answer }) => hook.event === 'PermissionRequest' && answer === 'allow');
  return combineHookOutcomes(isPermissionGranted ? outcomes.filter((outcome) => outcome !== 'ask') : outcomes);
}

/** Returns whether the call would now be denied, deferred or sent for approval. */
export function isStopped({ answer }: Pick<ReplayedCall, 'answer'>): boolean {
  return answer === 'deny' || answer === 'ask' || answer === 'defer';
}

/** Returns whether the call originally ran without a fault but would be stopped by the current gate. */
export function isNewlyRefused(replayedCall: ReplayedCall): boolean {
  const { outcome, faults, notices } = replayedCall.call;
  const wasApprovalRequested = replayedCall.answer === 'ask' && notices.some(({ state }) => state === 'asked');
  return isStopped(replayedCall) && outcome === 'ran' && faults.length === 0 && !wasApprovalRequested;
}
