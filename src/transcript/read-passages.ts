import { PASSAGE_MESSAGE_FIELDS } from './fields.ts';
import { detectFileLayout, HEAD_BYTES, readByteRange } from './file-layout.ts';
import { frameRecords, type ReadBytes } from './frame-records.ts';
import { asObject, asText, type JsonObject, parseJson } from './json.ts';
import { NEWLINE } from './line-decoder.ts';
import { extractAllPassages, type Passage } from './passages.ts';
import { MAX_LINE_BYTES } from './read-records.ts';
import type { FieldTable } from './scanner/field-table.ts';
import { scannerInput as buffer, Scanner } from './scanner/scanner.ts';

const CHUNK_BYTES = 1 << 18;
/** The fields that `extractAllPassages` reads. Images, signatures and the copy of each result are not decoded. */
const PASSAGE_FIELDS = {
  message: PASSAGE_MESSAGE_FIELDS,
  data: { message: { message: PASSAGE_MESSAGE_FIELDS } },
  gitBranch: 'name',
  toolUseId: 'value',
  attachment: 'value',
  content: 'value',
  stdout: 'value',
  stderr: 'value',
} satisfies FieldTable;
const scanner = new Scanner(PASSAGE_FIELDS);

/** A record for whose call passages `findCallPayload` returns their `content` and this `branch`. */
export interface CallSource {
  offset: number;
  branch: string | undefined;
}

type PassageListener = (passages: Passage[], source?: CallSource) => void;

/**
 * Passes the result of `extractAllPassages` for each record from the offset `start` on to `onPassages`. A line that is
 * not a JSON object is one passage. Returns the offset from which to continue after the file has grown.
 * It overwrites `scannerInput`, so it must not be called from a callback of `readRecords`.
 */
export function readAllPassages(readBytes: ReadBytes, start: number, onPassages: PassageListener): number {
  const streamRecords = (offset: number, isSingleLine: boolean) =>
    frameRecords(readBytes, { start: offset, end: Number.POSITIVE_INFINITY, isSingleLine }, (frame) => {
      if ('value' in frame) onPassages(extractAllPassages(asObject(frame.value) ?? {}));
    });
  if (detectFileLayout(readByteRange(readBytes, 0, HEAD_BYTES)) !== 'lines') {
    streamRecords(0, false);
    return 0;
  }
  for (let offset = start, bufferedBytes = 0; ;) {
    const bytesRead = readBytes(buffer, bufferedBytes, CHUNK_BYTES, offset + bufferedBytes);
    if (bytesRead === 0) {
      if (bufferedBytes > 0) onPassages(parseLinePassages(0, bufferedBytes));
      return offset;
    }
    const newlineIndex = buffer.subarray(bufferedBytes, bufferedBytes + bytesRead).lastIndexOf(NEWLINE);
    const completeBytes = newlineIndex < 0 ? 0 : bufferedBytes + newlineIndex + 1;
    bufferedBytes += bytesRead;
    if (completeBytes > 0) {
      scanLines(completeBytes, offset, onPassages);
      buffer.copyWithin(0, completeBytes, bufferedBytes);
      offset += completeBytes;
      bufferedBytes -= completeBytes;
    } else if (bufferedBytes >= MAX_LINE_BYTES) {
      const { end, newlineCount } = streamRecords(offset, true);
      if (newlineCount === 0) return offset;
      [offset, bufferedBytes] = [end, 0];
    }
  }
}

/** Passes the passages of each line in `buffer` before `end`, which must follow a newline, to `onPassages`. */
function scanLines(end: number, bufferOffset: number, onPassages: PassageListener): void {
  const isScannable = scanner.prepareInput(end);
  for (let start = 0; start < end;) {
    const record = isScannable ? scanner.scanLine(start) : undefined;
    const lineEnd = record ? scanner.lineEnd : buffer.indexOf(NEWLINE, start);
    const passages = record ? extractAllPassages(record as JsonObject) : parseLinePassages(start, lineEnd);
    onPassages(passages, record && findCallSource(record as JsonObject, passages, bufferOffset + start));
    start = lineEnd + 1;
  }
}

/** Returns undefined if `record` has no call, or has several locations in which a call's input can be. */
function findCallSource(record: JsonObject, passages: Passage[], offset: number): CallSource | undefined {
  if (!passages.some(({ kind }) => kind === 'call') || record.toolUseId || (record.data && record.message))
    return undefined;
  const hasUniqueIds = passages.length === 1 || new Set(passages.map(({ callId }) => callId)).size === passages.length;
  return hasUniqueIds ? { offset, branch: asText(record.gitBranch) } : undefined;
}

function parseLinePassages(start: number, end: number): Passage[] {
  const line = buffer.toString('utf8', start, end);
  const record = asObject(parseJson(line.trim()));
  return record ? extractAllPassages(record) : [{ kind: 'prompt', content: line }];
}
