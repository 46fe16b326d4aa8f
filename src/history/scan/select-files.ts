import type { StoreEntry } from '../../calls/read-notice.ts';
import { hashText } from '../../transcript/hash.ts';
import type { RecordLocation } from '../../transcript/records.ts';
import { isScannerAvailable } from '../../transcript/scanner/scanner.ts';
import { BatchReader } from './batch.ts';
import { planTasks } from './plan-tasks.ts';
import { runScanTasks, type ThreadingOptions } from './run-tasks.ts';
import type { ScannedFile } from './scanned-file.ts';
import type { DecodeOptions, FileRange } from './task.ts';
import { createSharedTaskList } from './task-list.ts';

/**
 * Matches the path of a transcript that Claude Code named, and captures its session id if the path has one. A file with
 * any other name can be telemetry or an export of several sessions, so it is always decoded.
 */
const SESSION_PATH_PATTERN =
  /(?:([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:[\\/]subagents[\\/].+)?|\bagent-[\w-]+)\.jsonl(?:\.gz|\.zstd?)?$/;
/** Matches an id that has the same bytes in every JSON serialization, so that a byte search finds it. */
const SEARCHABLE_ID_PATTERN = /^[\w-]+$/;

/** The `RangeIndex` of a whole file, with the store entries of the records that `indexRecords` decoded. */
interface FileIndex {
  mayContainId: boolean;
  idHashes: number[];
  recordCount: number;
  entries: [StoreEntry, RecordLocation][];
  hasReadError: boolean;
}

/**
 * Searches `fileRanges` on all threads, and returns the `files` that need not be decoded for a question about `ids`. A
 * file is needed if it contains one of `ids`, or shares a session id or a call id with a file that is needed. If no
 * file contains one of `ids`, every file is needed, so that the error message describes the whole history.
 */
export async function findUnrelatedFiles(
  files: readonly ScannedFile[],
  fileRanges: FileRange[],
  ids: string[],
  decodeOptions: DecodeOptions,
  options: ThreadingOptions & { taskBytes?: number },
): Promise<Map<ScannedFile, FileIndex>> {
  const indexesByFile = new Map<ScannedFile, FileIndex>();
  const canSkipFile = ({ path }: ScannedFile) => SESSION_PATH_PATTERN.test(path);
  const canSearch = isScannerAvailable && ids.every((id) => SEARCHABLE_ID_PATTERN.test(id));
  if (!canSearch || !files.some(canSkipFile)) return indexesByFile;
  const tasks = createSharedTaskList(planTasks(fileRanges, options.taskBytes));
  for await (const [task, result] of runScanTasks(tasks, { ...decodeOptions, indexedIds: ids }, options)) {
    const reader = new BatchReader(result.batch);
    for (const [rangeIndex, { entryCount, outcome }] of result.rangeResults.entries()) {
      const file = files[(task[rangeIndex] as FileRange).fileIndex] as ScannedFile;
      // A file that is compressed although its name does not say so has not been decompressed yet.
      if ('canDecompress' in outcome && outcome.canDecompress) return new Map();
      const index = indexesByFile.getOrInsertComputed(file, () => createFileIndex(file, ids));
      reader.readEntries(entryCount, 0, { add: (entry, location) => index.entries.push([entry, { ...location }]) });
      index.hasReadError ||= 'failureReason' in outcome;
      if (!('idHashes' in outcome)) continue;
      index.mayContainId ||= outcome.mayContainId;
      index.recordCount += outcome.recordCount;
      for (const hash of outcome.idHashes) index.idHashes.push(hash);
    }
  }
  const relatedIndexes = findRelatedIndexes([...indexesByFile.values()]);
  if (relatedIndexes.size === 0) return new Map();
  return new Map(
    indexesByFile
      .entries()
      .filter(
        ([file, index]) =>
          !relatedIndexes.has(index) && canSkipFile(file) && index.recordCount > 0 && !index.hasReadError,
      ),
  );
}

function createFileIndex({ path }: ScannedFile, ids: string[]): FileIndex {
  const sessionId = SESSION_PATH_PATTERN.exec(path)?.[1];
  return {
    // The path is the id of a session whose records have none.
    mayContainId: ids.some((id) => path.toLowerCase().startsWith(id.toLowerCase())),
    idHashes: sessionId ? [hashText(sessionId)] : [],
    recordCount: 0,
    entries: [],
    hasReadError: false,
  };
}

/** Returns the `indexes` that contain a requested id, and those that are connected to them by shared ids. */
function findRelatedIndexes(indexes: FileIndex[]): Set<FileIndex> {
  const relatedIndexes = new Set<FileIndex>();
  const relatedHashes = new Set<number>();
  for (let newIndexes = indexes.filter(({ mayContainId }) => mayContainId); newIndexes.length > 0;) {
    for (const index of newIndexes) {
      relatedIndexes.add(index);
      for (const hash of index.idHashes) relatedHashes.add(hash);
    }
    newIndexes = indexes.filter(
      (index) => !relatedIndexes.has(index) && index.idHashes.some((hash) => relatedHashes.has(hash)),
    );
  }
  return relatedIndexes;
}
