import { distance } from 'fastest-levenshtein';
import type { Call, Fault } from '../calls/model.ts';
import { filterUnnamedCandidates, findUniqueHook } from '../hooks/candidate-hooks.ts';
import { getShortLegacyName } from '../hooks/name.ts';
import { getNormalizedCommand, isHookNamedBy } from '../hooks/normalize-command.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';

/** A transposition of two letters has a Levenshtein distance of 2. */
const MAX_EDIT_DISTANCE = 2;
const SCRIPT_NAME_PATTERN = /^[\w.-]{3,}\.\w{2,4}$/;

/**
 * Returns the hook in `matchingHooks` that caused `fault`. The recorded command only selects a configured hook and is
 * never run. Returns undefined if the match is ambiguous, because a hook that the user did not request may have side
 * effects.
 */
export function findCurrentHook(fault: Fault, call: Call, matchingHooks: ConfiguredHook[]): ConfiguredHook | undefined {
  const { recordedCommand: command, event } = fault.notice;
  const hooks = matchingHooks.filter((hook) => hook.event === event);
  const namedHooks = command === undefined ? [] : hooks.filter((hook) => isHookNamedBy(hook, command));
  if (namedHooks.length > 0) return findUniqueHook(namedHooks);

  const recordedCommands = call.notices.flatMap((notice) => notice.recordedCommand ?? []);
  const unobservedHooks = hooks.filter(
    (hook) => !recordedCommands.some((recordedCommand) => isHookNamedBy(hook, recordedCommand)),
  );
  const candidates =
    command === undefined
      ? findUnnamedSuccessors(fault, unobservedHooks)
      : findScriptSuccessors(fault, command, unobservedHooks);
  return candidates.length === 1 ? candidates[0] : undefined;
}

/**
 * Returns the candidates for a fault whose notice has no command, allowing for a fix made since: an async gate may have
 * had `async` removed, and an HTTP hook whose connection was refused may have a new URL.
 */
function findUnnamedSuccessors({ cause, notice }: Fault, hooks: ConfiguredHook[]): ConfiguredHook[] {
  const candidates = filterUnnamedCandidates(notice, hooks);
  if (candidates.length > 0) return candidates;
  if (cause === 'async') return hooks;
  const isConnectionFailure = cause === 'failed-to-start' && !notice.hook.startsWith('mcp:');
  return isConnectionFailure ? hooks.filter(({ handler }) => handler.type === 'http') : [];
}

/**
 * Returns the hooks whose script name matches that of `command`. A fix often changes the command by moving the script,
 * adding an interpreter or correcting a typo.
 */
function findScriptSuccessors({ cause }: Fault, command: string, hooks: ConfiguredHook[]): ConfiguredHook[] {
  const name = getShortLegacyName(command);
  if (!SCRIPT_NAME_PATTERN.test(name)) return [];
  const findHooksWithinDistance = (maxDistance: number) =>
    hooks.filter((hook) => distance(getShortLegacyName(getNormalizedCommand(hook)), name) <= maxDistance);
  return findHooksWithinDistance(0).length === 0 && cause === 'failed-to-start'
    ? findHooksWithinDistance(MAX_EDIT_DISTANCE)
    : findHooksWithinDistance(0);
}
