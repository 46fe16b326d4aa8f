import { type Call, computeCallElapsedMs } from '../calls/model.ts';
import { getProjectDirectory } from '../calls/project-directory.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { findMatchingHooks } from '../settings/match-hooks.ts';
import { isModProblem, type Settings } from '../settings/settings.ts';
import { isGateEvent } from '../transcript/gate-events.ts';
import { type ActiveSettings, getGateSettingsAt } from './hook.ts';
import { isHookNamedBy } from './normalize-command.ts';

/** Returns the upper bound on the duration of the call's hooks, or infinity if a result or timestamp is missing. */
export const getMaxHookDurationMs = (call: Call): number =>
  call.startDelayMs ?? computeCallElapsedMs(call) ?? Number.POSITIVE_INFINITY;

/** Returns whether the hook is a gate for which Claude Code writes no notice on a timeout. */
export function isTracelessHook({ event, handler, async }: ConfiguredHook): boolean {
  if (async || !isGateEvent(event)) return false;
  return event !== 'PreToolUse' || handler.type === 'prompt' || handler.type === 'agent';
}

/** Returns whether the call has a notice that shows how `hook` ended. */
export function hasResponded(hook: ConfiguredHook, { notices }: Call): boolean {
  return notices.some(
    ({ event, command, state }) =>
      event === hook.event && state !== 'started' && command !== undefined && isHookNamedBy(hook, command),
  );
}

/** A PermissionRequest hook is excluded, because its timeout leads to the permission prompt and allows nothing. */
const isPromptGate = (hook: ConfiguredHook): boolean => hook.event === 'PreToolUse' && isTracelessHook(hook);

/** Returns the `calls` that match a `prompt` or `agent` hook without a notice, and took at least that hook's limit. */
export function findPossiblePromptTimeouts(
  calls: readonly Call[],
  activeSettings: ActiveSettings,
  isHookSkipped: (hook: ConfiguredHook, call: Call) => boolean,
): Call[] {
  const minLimitMs = [...activeSettings.fileSettings, ...activeSettings.witnessedSettings]
    .flatMap(({ settings }) => settings.hooks.filter(isPromptGate))
    .reduce((minMs, { timeoutMs }) => Math.min(minMs, timeoutMs), Number.POSITIVE_INFINITY);
  if (minLimitMs === Number.POSITIVE_INFINITY) return [];
  return calls.filter((call) => {
    const maxDurationMs = getMaxHookDurationMs(call);
    const settings = maxDurationMs >= minLimitMs && getGateSettingsAt(activeSettings, call);
    if (!settings) return false;
    return findMatchingHooks(settings, { event: 'PreToolUse', tool: call.tool, cwd: getProjectDirectory(call) }).some(
      ({ hook }) =>
        isPromptGate(hook) &&
        maxDurationMs >= hook.timeoutMs &&
        !hasResponded(hook, call) &&
        !isHookSkipped(hook, call),
    );
  });
}

/** Returns the `calls` whose settings enable a mod, which can deny any call and whose failure leaves no record. */
export function findCallsUnderMods(calls: readonly Call[], activeSettings: ActiveSettings): Call[] {
  const hasMod = (settings: Settings | undefined) => settings?.problems.some(isModProblem);
  const allSettings = [...activeSettings.fileSettings, ...activeSettings.witnessedSettings];
  if (!allSettings.some(({ settings }) => hasMod(settings))) return [];
  return calls.filter((call) => hasMod(getGateSettingsAt(activeSettings, call)));
}
