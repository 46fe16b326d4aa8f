import type { Call } from '../../calls/model.ts';
import { MAX_STRING_LENGTH, TRUNCATION_SUFFIX } from '../../transcript/frame-records.ts';
import { CODE_MODE_TOOL } from '../../transcript/gate-events.ts';
import { NESTING_PLACEHOLDER } from '../../transcript/payloads.ts';
import { MAX_LINE_BYTES } from '../../transcript/read-records.ts';
import { lacksRequiredField } from '../../transcript/tool-input.ts';

/** Matches what Claude Code writes in telemetry in place of a long string, a long array or a nested value. */
const TELEMETRY_TRUNCATION_PATTERN = /…\[\d+ (?:chars|items)\]$|^<nested>$/;

/** Returns whether the scan may have seen only part of the input of `call`, or none. It reads no record. */
export function mayHaveIncompleteInput(call: Call): boolean {
  return call.context.isTelemetry === true || !call.hasCallRecord || call.length > MAX_STRING_LENGTH;
}

/** Returns whether `call` ran Code Mode's JavaScript, whose own tool calls are not read. */
export const mayHaveNestedCalls = (call: Call): boolean =>
  call.tool === CODE_MODE_TOOL && call.outcome !== 'stopped' && !call.context.isTelemetry;

/**
 * Returns why `input`, which was read for `call`, is not the whole input, or undefined if it is. Truncation outside
 * `relevantPart` is ignored.
 */
export function findInputGap(
  call: Call,
  input: unknown,
  relevantPart = input,
): 'no-input' | 'truncated-input' | undefined {
  if (input === undefined || wasInputRemoved(call, input)) return 'no-input';
  return isTruncated(call, relevantPart) ? 'truncated-input' : undefined;
}

/** Returns whether `call` succeeded with an `input` that Claude Code would have rejected, as in a sanitized export. */
function wasInputRemoved({ tool, resultStatus }: Call, input: unknown): boolean {
  return resultStatus?.kind === 'succeeded' && lacksRequiredField(tool, input);
}

function isTruncated(call: Call, value: unknown): boolean {
  const { isTelemetry = false } = call.context;
  if (typeof value === 'string')
    return (
      value === NESTING_PLACEHOLDER ||
      (isTelemetry && TELEMETRY_TRUNCATION_PATTERN.test(value)) ||
      (call.length > MAX_LINE_BYTES && value.endsWith(TRUNCATION_SUFFIX))
    );
  if (typeof value !== 'object' || value === null) return false;
  // In telemetry, the key `…` replaces the keys of an object after the first 20.
  return (isTelemetry && '…' in value) || Object.values(value).some((item) => isTruncated(call, item));
}
