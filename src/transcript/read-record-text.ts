import { frameRecords, type ReadBytes } from './frame-records.ts';
import { asObject, type JsonObject, parseJson } from './json.ts';
import { limitNestingDepth } from './payloads.ts';
import { MAX_LINE_BYTES } from './read-records.ts';

/** The buffer for a record that fits in it, which avoids one allocation per record. */
const recordBuffer = Buffer.allocUnsafeSlow(1 << 16);

/** Returns the JSON text of the record at `offset`. Above `MAX_LINE_BYTES`, long strings are truncated and marked. */
export function readRecordText(readBytes: ReadBytes, offset: number, length: number): string | undefined {
  if (length <= MAX_LINE_BYTES) {
    const bytes = length <= recordBuffer.length ? recordBuffer : Buffer.allocUnsafe(length);
    return bytes.toString('utf8', 0, readBytes(bytes, 0, length, offset)).trim();
  }
  let text: string | undefined;
  frameRecords(readBytes, { start: offset, end: offset + length, isSingleLine: false }, (frame) => {
    if ('value' in frame) text ??= JSON.stringify(limitNestingDepth(frame.value));
  });
  return text;
}

/** Parses the result of `readRecordText`. Returns undefined if it is not a JSON object. */
export function readRecordObject(
  readBytes: ReadBytes,
  { offset, length }: { offset: number; length: number },
): JsonObject | undefined {
  return asObject(parseJson(readRecordText(readBytes, offset, length) ?? ''));
}
