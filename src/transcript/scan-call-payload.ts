import type { ReadBytes } from './frame-records.ts';
import type { JsonObject } from './json.ts';
import { NEWLINE } from './line-decoder.ts';
import { type CallPayload, findCallPayload } from './payloads.ts';
import { MAX_LINE_BYTES } from './read-records.ts';
import type { FieldTable } from './scanner/field-table.ts';
import { Scanner, scannerInput } from './scanner/scanner.ts';

const MESSAGE_FIELDS = { content: [{ id: 'value', input: 'value' }] } satisfies FieldTable;
/** The fields that determine the result of `findCallPayload`. */
const scanner = new Scanner({
  type: 'name',
  toolUseId: 'value',
  input: 'value',
  gitBranch: 'name',
  message: MESSAGE_FIELDS,
  data: { type: 'name', message: { type: 'name', message: MESSAGE_FIELDS } },
});

/**
 * Returns the result of `findCallPayload` for the record at `offset`, without parsing the record's other fields. Returns
 * undefined if the whole record must be parsed. It overwrites `scannerInput`, so it must not be called from a callback of
 * `readRecords`.
 */
export function scanCallPayload(
  readBytes: ReadBytes,
  { offset, length }: { offset: number; length: number },
  callId: string,
): CallPayload | undefined {
  if (length >= MAX_LINE_BYTES || readBytes(scannerInput, 0, length, offset) < length) return undefined;
  scannerInput[length] = NEWLINE;
  const record = scanner.prepareInput(length + 1) ? scanner.scanLine(0) : undefined;
  return record && scanner.lineEnd === length ? findCallPayload(record as JsonObject, callId) : undefined;
}
