import { CompressedDataError } from '../../transcript/compression.ts';
import {
  containsCalls,
  findOtherAgentName,
  HEAD_BYTES,
  hasTelemetryPrefix,
  mayContainCalls,
  readByteRange,
} from '../../transcript/file-layout.ts';
import type { ReadBytes } from '../../transcript/frame-records.ts';
import { indexRecords, type RangeIndex } from '../../transcript/index-records.ts';
import { filterUnresolvedOrphans } from '../../transcript/parent-chain.ts';
import { type RecordSearchOptions, type RecordSearchSummary, searchRecords } from '../../transcript/search-records.ts';
import { BatchWriter, type EntryBatch } from './batch.ts';
import { type ByteSource, readByteSource } from './byte-source.ts';
import { describeFileError } from './problem.ts';

/** A byte range of one file. `fileIndex` is the index of that file in the scan. */
export interface FileRange {
  fileIndex: number;
  byteSource: ByteSource;
  start: number;
  end: number;
  isGrowing: boolean;
  /** Whether the range covers an entire file that will not be read again. */
  isWholeFile: boolean;
  /** Whether the file was discovered in a directory, in which case it is skipped if it is another agent's log. */
  isDiscovered: boolean;
  /** Set for a file without a transcript name, which is read only if it contains a call at or after this offset. */
  searchOffset?: number;
}

/** The unit of work of one thread: a range of a large file, or many small files. */
export type ScanTask = FileRange[];
export type DecodeOptions = Omit<RecordSearchOptions, 'start' | 'end' | 'isGrowing' | 'skipsOtherAgentLogs'> & {
  /** If set, a task searches its ranges for these ids and returns a `RangeIndex`, instead of decoding every record. */
  indexedIds?: string[];
};

/** The result of reading a range. `hasWrappedCalls` means that it contains calls but no parsable record. */
type RangeOutcome =
  | (RecordSearchSummary & { hasWrappedCalls: boolean; isEmptyTelemetry: boolean; otherAgentName: string | undefined })
  | { failureReason: string; canDecompress: boolean }
  | { searchedOffset: number }
  | RangeIndex;

export interface TaskResult {
  batch: EntryBatch;
  /** For each range, the number of batch entries that belong to it and the outcome of reading it. */
  rangeResults: { entryCount: number; outcome: RangeOutcome }[];
}

export function runScanTask(task: ScanTask, decodeOptions: DecodeOptions): TaskResult {
  const writer = new BatchWriter();
  // All ranges share one options object, since copying it takes longer than reading a small file.
  const readOptions = { ...decodeOptions };
  const rangeResults = task.map((fileRange): TaskResult['rangeResults'][number] => {
    const initialEntryCount = writer.entryCount;
    let outcome: RangeOutcome;
    try {
      outcome = readByteSource(fileRange.byteSource, (readBytes) =>
        readFileRange(readBytes, fileRange, readOptions, writer),
      );
    } catch (error) {
      const canDecompress = error instanceof CompressedDataError && error.canDecompress;
      outcome = { failureReason: describeFileError(error), canDecompress };
    }
    return { outcome, entryCount: writer.entryCount - initialEntryCount };
  });
  return { batch: writer.toBatch(), rangeResults };
}

function readFileRange(
  readBytes: ReadBytes,
  fileRange: FileRange,
  readOptions: DecodeOptions,
  writer: BatchWriter,
): RangeOutcome {
  const { start, end, isGrowing, isDiscovered, searchOffset } = fileRange;
  if (searchOffset !== undefined && !mayContainCalls(readBytes, searchOffset, end)) return { searchedOffset: end };
  if (readOptions.indexedIds) {
    const indexOptions = { ...readOptions, start, end, skipsOtherAgentLogs: isDiscovered };
    return indexRecords(readBytes, indexOptions, readOptions.indexedIds, writer.addRecord);
  }
  const summary = searchRecords(
    readBytes,
    Object.assign(readOptions, { start, end, isGrowing, skipsOtherAgentLogs: isDiscovered }),
    writer.addRecord,
  );
  const { chain } = summary;
  if (chain.orphans.length > 0) chain.orphans = filterUnresolvedOrphans(chain.orphans, [new Int32Array(chain.uuids)]);
  // `DeletedHistoryDetector` needs the first UUID of a file that has a compaction.
  if (fileRange.isWholeFile) chain.uuids = summary.compactions.length > 0 ? chain.uuids.slice(0, 1) : [];
  const isUnrecognized = summary.recordCount === 0 && !summary.isOtherAgent;
  const otherAgentName =
    isUnrecognized && !isDiscovered
      ? findOtherAgentName(readByteRange(readBytes, 0, HEAD_BYTES), readBytes, end)
      : undefined;
  const hasWrappedCalls = isUnrecognized && !otherAgentName && containsCalls(readBytes, start, summary.end);
  return Object.assign(summary, {
    hasWrappedCalls,
    otherAgentName,
    isEmptyTelemetry: summary.recordCount === 0 && hasTelemetryPrefix(readBytes),
  });
}
