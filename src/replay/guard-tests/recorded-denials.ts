import { findInputGap } from '../../history/evidence/input-completeness.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { isHookNamedBy } from '../../hooks/normalize-command.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import { asObject } from '../../transcript/json.ts';
import { MAX_LINE_BYTES } from '../../transcript/read-records.ts';
import { normalizeToolInput } from '../run/normalize-tool-input.ts';
import type { PlannedInput } from './guard-model.ts';

export interface RecordedDenial {
  /** The command of the hook that denied the call, if the transcript records it. It only selects a configured hook. */
  command: string | undefined;
  /** Returns undefined if the call's input is missing or truncated. */
  readInput(): PlannedInput | undefined;
}

const MAX_RECORDED_INPUT_COUNT = 20;

/** Returns the calls that a PreToolUse hook denied by its own decision, newest first. */
export function listRecordedDenials({ notices, evidence }: HistorySnapshot): RecordedDenial[] {
  return notices
    .filter(({ event, state, failure }) => event === 'PreToolUse' && state === 'denied' && !failure)
    .sort((a, b) => (b.time || 0) - (a.time || 0))
    .flatMap(({ call, recordedCommand }) => {
      if (!call?.hasCallRecord || call.length > MAX_LINE_BYTES) return [];
      const readInput = (): PlannedInput | undefined => {
        const recordedInput = evidence.readInput(call);
        if (findInputGap(call, recordedInput)) return undefined;
        const input = asObject(normalizeToolInput(call.tool, recordedInput, call.context.cwd));
        return input && { origin: 'recorded', tool: call.tool, input };
      };
      return [{ command: recordedCommand, readInput }];
    });
}

/**
 * Returns the newest distinct inputs that one of `entries` denied. A denial that names no hook is attributed only if
 * no other hook receives the input.
 */
export function selectRecordedInputs(
  denials: RecordedDenial[],
  entries: ConfiguredHook[],
  listDeliveredHooks: (input: PlannedInput) => ConfiguredHook[],
): PlannedInput[] {
  const inputsByJson = new Map<string, PlannedInput>();
  for (const { command, readInput } of denials) {
    if (command !== undefined && !entries.some((hook) => isHookNamedBy(hook, command))) continue;
    const input = readInput();
    if (!input) continue;
    const hooks = listDeliveredHooks(input);
    const guardHookCount = hooks.filter((hook) => entries.includes(hook)).length;
    if (guardHookCount === 0 || (command === undefined && guardHookCount < hooks.length)) continue;
    inputsByJson.set(JSON.stringify(input), input);
    if (inputsByJson.size === MAX_RECORDED_INPUT_COUNT) break;
  }
  return [...inputsByJson.values()];
}
