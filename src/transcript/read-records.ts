import type { Compaction } from './compaction.ts';
import { CompressedDataError } from './compression.ts';
import { detectFileLayout, type FileLayout, findOtherAgentName } from './file-layout.ts';
import { frameRecords, type ReadBytes } from './frame-records.ts';
import { LineDecoder, type LineOptions, NEWLINE, type RecordSink } from './line-decoder.ts';
import type { ChainSegment } from './parent-chain.ts';
import type { RecordLocation } from './records.ts';
import { scannerInput as buffer } from './scanner/scanner.ts';

export interface ReadOptions extends LineOptions {
  /** Every line that starts at or after the offset `start` and before `end` is read in full. */
  start: number;
  end: number;
  /** Whether the file is still being written. If so, a last line without a newline is not read. */
  isGrowing?: boolean;
  /** Whether to stop immediately if the file is another agent's log. */
  skipsOtherAgentLogs?: boolean;
  bufferSize?: number;
  /** The maximum size of a buffered line. Defaults to `MAX_LINE_BYTES`. */
  maxLineBytes?: number;
}

export interface ReadSummary {
  /** The number of lines read. Each record's `line` is relative to the first line read. */
  lineCount: number;
  recordCount: number;
  /** The locations of the records that may contain one of `ReadOptions.words`. */
  matchLocations: RecordLocation[];
  /** The offset after the last byte that was read. */
  end: number;
  /** Whether the file ended before `ReadOptions.end`. */
  isTruncated: boolean;
  layout: FileLayout;
  chain: ChainSegment;
  compactions: Compaction[];
  /** Whether the file was skipped because it is another agent's log. */
  isOtherAgent: boolean;
}

/** The maximum size of a buffered line. A longer line is streamed. */
export const MAX_LINE_BYTES = 16 << 20;
/** The default read size, which is small enough for a chunk to stay in the CPU cache while it is scanned. */
const CHUNK_BYTES = 1 << 18;

/** Streams the records in the byte range from `options.start` to `options.end` to `onRecord`. */
export function readRecords(
  readBytes: ReadBytes,
  options: ReadOptions,
  onRecord: RecordSink,
  decoder = new LineDecoder(options, onRecord),
): ReadSummary {
  const { end, bufferSize = CHUNK_BYTES, maxLineBytes = MAX_LINE_BYTES } = options;
  /** The file offset of the first byte in `buffer`, which is always the start of a line. */
  let baseOffset = findLineStart(readBytes, options.start, end);
  let bufferedBytes = 0;
  let layout: FileLayout = 'lines';
  const createSummary = (isTruncated: boolean, isOtherAgent = false): ReadSummary => ({
    lineCount: decoder.lineCount,
    recordCount: decoder.recordCount,
    matchLocations: decoder.matchLocations,
    end: baseOffset,
    isTruncated,
    layout,
    chain: decoder.chain,
    compactions: decoder.compactions,
    isOtherAgent,
  });

  while (baseOffset < end) {
    if (bufferedBytes >= maxLineBytes) {
      const span = { start: baseOffset, end: Number.POSITIVE_INFINITY, isSingleLine: true };
      if (options.isGrowing && frameRecords(readBytes, span, () => {}).newlineCount === 0) break;
      const line = ++decoder.lineCount;
      baseOffset = frameRecords(readBytes, span, (frame, location) =>
        decoder.decodeFrame(frame, { ...location, line }),
      ).end;
      bufferedBytes = 0;
      continue;
    }
    // After `end`, only the remainder of the last line has to be read.
    const requestedBytes = Math.min(bufferSize, Math.max(end - baseOffset - bufferedBytes, bufferedBytes, 1 << 14));
    const searchedBytes = bufferedBytes;
    bufferedBytes += readBytes(buffer, bufferedBytes, requestedBytes, baseOffset + bufferedBytes);
    const bytes = buffer.subarray(0, bufferedBytes);
    if (bufferedBytes === searchedBytes) {
      const isTruncated = baseOffset + bufferedBytes < end;
      if (bufferedBytes > 0 && !options.isGrowing) {
        decoder.decodeLastLine(bytes, baseOffset);
        baseOffset += bufferedBytes;
      }
      return createSummary(isTruncated);
    }
    if (baseOffset === 0) layout = detectFileLayout(bytes);
    if (baseOffset === 0 && options.skipsOtherAgentLogs && findOtherAgentName(bytes, readBytes, end))
      return createSummary(false, true);
    if (layout === 'utf-16') throw new Error('it is UTF-16; save it as UTF-8');
    if (layout === 'compressed') throw new CompressedDataError(bytes);
    if (layout === 'document') {
      const framingResult = frameRecords(readBytes, { start: 0, end, isSingleLine: false }, (frame, location) =>
        decoder.decodeFrame(frame, location),
      );
      [baseOffset, decoder.lineCount] = [framingResult.end, framingResult.newlineCount];
      return createSummary(baseOffset < end);
    }
    if (!bytes.includes(NEWLINE, searchedBytes)) continue;
    const consumedBytes = decoder.decodeLines(
      baseOffset,
      bytes.lastIndexOf(NEWLINE) + 1,
      Math.min(end - baseOffset, bufferedBytes),
    );
    buffer.copyWithin(0, consumedBytes, bufferedBytes);
    baseOffset += consumedBytes;
    bufferedBytes -= consumedBytes;
  }
  return createSummary(false);
}

/** Returns the offset of the first line that starts at or after `start`, or `end` if no line starts before `end`. */
function findLineStart(readBytes: ReadBytes, start: number, end: number): number {
  if (start === 0) return 0;
  for (let position = start - 1; position < end;) {
    const length = readBytes(buffer, 0, 1 << 15, position);
    const newlineIndex = buffer.subarray(0, length).indexOf(NEWLINE);
    if (newlineIndex >= 0) return position + newlineIndex + 1;
    // The file has been truncated. The first read in `readRecords` detects this.
    if (length === 0) return position;
    position += length;
  }
  return end;
}
