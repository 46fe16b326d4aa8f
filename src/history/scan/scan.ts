import { createReadStream } from 'node:fs';
import { resolve, sep } from 'node:path';
import type { Readable } from 'node:stream';
import type { Call } from '../../calls/model.ts';
import { FileStore } from '../../calls/store/file-store.ts';
import { RecordStore } from '../../calls/store/record-store.ts';
import type { VerdictOptions } from '../../calls/verdicts/assign-verdicts.ts';
import type { CallHistory } from '../call-history.ts';
import { SETTINGS_KEYWORDS, SETTINGS_REFERENCE_PATTERN } from '../gate/settings-pattern.ts';
import { BatchReader } from './batch.ts';
import { FileReadState } from './file-read-state.ts';
import {
  type FileMetadata,
  findTranscriptFiles,
  getSubagentsDirectory,
  hasChangedSince,
  hasTranscriptName,
  mayBeTranscript,
  STDIN_PATH,
} from './find-files.ts';
import { planTasks } from './plan-tasks.ts';
import { describeFileError, type PathProblem } from './problem.ts';
import { runScanTasks, type ThreadingOptions } from './run-tasks.ts';
import { createScannedFile, type ScannedFile } from './scanned-file.ts';
import type { Spool } from './spool.ts';
import type { DecodeOptions, FileRange, ScanTask, TaskResult } from './task.ts';
import { createSharedTaskList, type SharedTaskList } from './task-list.ts';

export interface ScanOptions extends ThreadingOptions, DecodeOptions {
  paths: string[];
  /** The entries of `paths` that are Cowork's session directories and were added by default. */
  coworkDirectories?: readonly string[];
  flagPattern?: RegExp;
  /** Sessions whose files have not changed since this time are not read. */
  since?: number;
  /**
   * Prefixes of call, session or subagent ids. Only the sessions that contain one are read in full. Other sessions have
   * no calls, and only the records that can affect a verdict or a hook's name.
   */
  ids?: string[];
  /** Whether transcripts may still grow, in which case `readNewRecords` will be called again. */
  follow?: boolean;
  stdin?: Readable;
  taskBytes?: number;
  /** A callback that runs after each task, which is many times per second. */
  onProgress?: (scan: TranscriptScan) => void;
}

/** The files from which a history was read. */
export interface ScanResult {
  /** The transcripts that were read. */
  readonly files: readonly ScannedFile[];
  /** The number of files that were skipped because they have not changed since `ScanOptions.since`. */
  readonly olderFileCount: number;
  /** The number of discovered files that are logs of other agents. */
  readonly otherAgentFileCount: number;
  readonly problems: PathProblem[];
  /** The pattern for which the files have `inputMatchOffsets`. */
  readonly inputPattern?: RegExp;
  /** The pattern that set `Call.isFlagged`, unless it is the default. */
  readonly flagPattern?: RegExp;
}

/** A classified history together with its source files. It is the input of every analysis. */
export interface ScannedHistory extends ScanResult, CallHistory {}

/** Returns whether no transcript was found. Files that were skipped because of `since` count as transcripts. */
export function hasNoTranscripts({ files, olderFileCount }: ScannedHistory): boolean {
  return files.length + olderFileCount === 0;
}

/** A call without a result is treated as running until its transcript has been unchanged for this duration. */
const INACTIVITY_TIMEOUT_MS = 60 * 60_000;

/** Returns the part of `options` that each thread of the scan needs. */
function getDecodeOptions(options: ScanOptions): DecodeOptions {
  const { detail, screener, words, passageQuery, inputPattern, skipsScanner, bufferSize, maxLineBytes } = options;
  const { flagPattern = SETTINGS_REFERENCE_PATTERN } = options;
  const flagKeywords = flagPattern === SETTINGS_REFERENCE_PATTERN ? SETTINGS_KEYWORDS : options.flagKeywords;
  const searchOptions = { words, passageQuery, inputPattern };
  return { detail, flagPattern, flagKeywords, screener, skipsScanner, bufferSize, maxLineBytes, ...searchOptions };
}

/** Reads paths into a record store. The store can be classified at any time, and is complete after `readNewRecords`. */
export class TranscriptScan {
  readonly progress = { bytesRead: 0, totalBytes: 0, isDone: false };
  readonly store = new RecordStore();
  private readonly files: ScannedFile[] = [];
  private readonly fileIndexesByPath = new Map<string, number>();
  /**
   * The read state of each file. A state is deleted after the final read, unless it has a problem or a `contentKind`.
   */
  private readonly readStates = new Map<ScannedFile, FileReadState>();
  private problems: PathProblem[] = [];
  private olderFileCount = 0;
  /**
   * The named paths with files that were skipped, because they are too old or were already found under another path.
   */
  private readonly pathsWithSkippedFiles = new Set<string>();
  /** The transcripts that were skipped because they have not changed since `ScanOptions.since`. */
  private olderTranscriptPaths: string[] = [];
  private spool: Spool | undefined;
  /** A separate spool for each file that was decompressed again, so that disk usage does not grow with every change. */
  private readonly spoolsByFile = new Map<ScannedFile, Spool>();
  /** The files that are compressed although their names do not say so. The first attempt to read one detects this. */
  private readonly compressedFiles = new Set<ScannedFile>();
  /** The `compressedFiles` that have not been decompressed yet, with their indexes. */
  private readonly pendingCompressedFiles = new Map<ScannedFile, number>();
  /** Resolves when the last task that was passed to `runExclusive` has ended. */
  private lock: Promise<void> | undefined;
  private readonly options: ScanOptions;

  constructor(options: ScanOptions) {
    this.options = options;
  }

  get isFollowing(): boolean {
    return this.options.follow === true;
  }

  /** Reads all unread data into the store. Returns whether there was any. */
  async readNewRecords(): Promise<boolean> {
    const decodeOptions = getDecodeOptions(this.options);
    const tasks = await this.planScan(decodeOptions);
    await this.runTasks(tasks, decodeOptions);
    if (this.pendingCompressedFiles.size > 0) await this.runTasks(await this.planCompressedFiles(), decodeOptions);
    this.progress.isDone = true;
    return tasks.serializedTasks.length > 0;
  }

  /**
   * Polls the transcripts after the first `readNewRecords`, and yields whenever they have grown, until `signal` aborts.
   */
  async *pollForChanges(): AsyncGenerator<void> {
    const { setTimeout } = await import('node:timers/promises');
    for (let pollIntervalMs = 250; ;) {
      await setTimeout(pollIntervalMs, undefined, { signal: this.options.signal });
      const startTimeMs = performance.now();
      if (await this.readNewRecords()) yield;
      // Polling many files is slow, so the interval is at least ten times the duration of a poll.
      else pollIntervalMs = Math.max(250, (performance.now() - startTimeMs) * 10);
    }
  }

  /** Runs `task` after all earlier such tasks. No record is added to the store until it has ended. */
  runExclusive<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = (this.lock ?? Promise.resolve()).then(task);
    const releaseLock = () => {
      if (this.lock === lock) this.lock = undefined;
    };
    const lock = result.then(releaseLock, releaseLock);
    this.lock = lock;
    return result;
  }

  /** The options that exclude calls which may still get a result, while transcripts are being read or followed. */
  get verdictOptions(): VerdictOptions {
    return this.options.follow || !this.progress.isDone ? { isRunning: (call) => this.mayGetResult(call) } : {};
  }

  /** Returns `history` with the files that it came from and the problems of reading them. */
  addFileResults(history: CallHistory, userDirectories: readonly string[] = []): ScannedHistory {
    // The size of a stream is unknown until it has ended.
    const readStates = [...this.readStates.values()];
    const finishedStates = readStates.filter(
      ({ file, offset }) => this.progress.isDone || (file.sizeBytes > 0 && offset >= file.sizeBytes),
    );
    const problems = [...this.problems, ...finishedStates.flatMap((readState) => readState.findProblem() ?? [])];
    problems.push(...this.findEmptyPaths(problems));
    return {
      ...history,
      // Exclude files without records, since every line of a non-transcript file would count as damage.
      damage: history.damage.filter(({ file }) => (file as ScannedFile).recordCount > 0),
      files: this.files.filter((file) => file.recordCount > 0),
      olderFileCount: this.olderFileCount,
      inputPattern: this.options.inputPattern,
      flagPattern: this.options.flagPattern,
      otherAgentFileCount: readStates.filter(
        ({ file, contentKind }) => contentKind === 'other-agent' && file.recordCount === 0,
      ).length,
      problems: [...problems, ...this.findEmptyUserDirectories(userDirectories, problems)],
    };
  }

  /** Closes the spool. Evidence from stdin and compressed files cannot be read afterwards. */
  close(): void {
    this.spool?.close();
    this.spool = undefined;
    for (const spool of this.spoolsByFile.values()) spool.close();
    this.spoolsByFile.clear();
  }

  private async runTasks(tasks: SharedTaskList, decodeOptions: DecodeOptions): Promise<void> {
    for await (const [task, result] of runScanTasks(tasks, decodeOptions, this.options)) {
      while (this.lock) await this.lock;
      this.mergeTaskResult(task, result);
      this.options.onProgress?.(this);
    }
  }

  /**
   * Returns an `ignored` problem for each of several paths that has no records and no entry in `problems`, so that it
   * is not reported as clear.
   */
  private findEmptyPaths(problems: PathProblem[]): PathProblem[] {
    const { paths, coworkDirectories = [], follow } = this.options;
    if (paths.length - coworkDirectories.length < 2 || follow || !this.progress.isDone) return [];
    const accountedPaths = new Set([...this.pathsWithSkippedFiles, ...problems.map(({ path }) => path)]);
    for (const file of this.files) if (file.recordCount > 0) accountedPaths.add(file.source);
    return paths
      .filter((path) => !accountedPaths.has(path))
      .map((path) => ({ path, kind: 'ignored', reason: 'it holds no transcript' }));
  }

  /** Returns an `ignored` problem for each user directory that has no transcript and no entry in `problems`. */
  private findEmptyUserDirectories(userDirectories: readonly string[], problems: PathProblem[]): PathProblem[] {
    if (userDirectories.length < 2 || this.options.follow || !this.progress.isDone) return [];
    const transcriptPaths = [
      ...this.files.flatMap(({ path, recordCount }) => (recordCount > 0 ? path : [])),
      ...this.olderTranscriptPaths,
    ].map((path) => resolve(path));
    const isInside = (path: string, directory: string) => (path + sep).startsWith(directory + sep);
    const problemPaths = problems.map(({ path }) => resolve(path));
    return [...new Map(userDirectories.map((path) => [resolve(path), path]))]
      .filter(([directory]) => !transcriptPaths.some((path) => isInside(path, directory)))
      .filter(([directory]) => !problemPaths.some((path) => isInside(directory, path)))
      .map(([, path]) => ({ path, kind: 'ignored', reason: 'it holds no transcript' }));
  }

  private mayGetResult(call: Call): boolean {
    if (call.resultStatus) return false;
    const file = call.context.file as ScannedFile;
    if (!this.progress.isDone && (this.readStates.get(file)?.offset ?? file.sizeBytes) < file.sizeBytes) return true;
    if (!this.options.follow || file.metadata.isStream) return false;
    // A later turn in the same session means that the call's turn has ended.
    const isSuperseded =
      !call.context.agent && this.store.getSessionLog(call.context.session.id).lastTurnTime > call.time;
    return !isSuperseded && Date.now() - file.metadata.changedAtMs < INACTIVITY_TIMEOUT_MS;
  }

  private async planScan(decodeOptions: DecodeOptions): Promise<SharedTaskList> {
    const problems: PathProblem[] = [];
    const discoveredFiles = await this.discoverFiles(problems);
    if (this.files.length > 0) this.applyRenames(discoveredFiles);
    const spooledRanges = new Map<FileMetadata, FileRange | undefined>();
    for (const metadata of discoveredFiles) {
      const isRegistered = this.fileIndexesByPath.has(metadata.path);
      const [file, index] = this.registerFile(metadata);
      metadata.isStream ||= this.compressedFiles.has(file);
      if (metadata.isStream && (!isRegistered || this.getReadState(file).hasStableChange(metadata)))
        spooledRanges.set(metadata, await this.spoolStream(metadata, index, isRegistered));
    }
    this.problems = problems;
    const fileRanges = await this.skipUnrelatedFiles(
      this.listFileRanges(discoveredFiles, spooledRanges),
      decodeOptions,
    );
    const tasks = createSharedTaskList(planTasks(fileRanges, this.options.taskBytes));
    if (!this.isFollowing) this.fileIndexesByPath.clear();
    return tasks;
  }

  /** Returns the `unreadRanges` that are related to `ScanOptions.ids`, and stores the indexed records of the others. */
  private async skipUnrelatedFiles(
    unreadRanges: Iterable<FileRange>,
    decodeOptions: DecodeOptions,
  ): Promise<Iterable<FileRange>> {
    const { ids } = this.options;
    if (!ids || this.isFollowing) return unreadRanges;
    const { findUnrelatedFiles } = await import('./select-files.ts');
    const fileRanges = [...unreadRanges];
    const unrelatedFiles = await findUnrelatedFiles(this.files, fileRanges, ids, decodeOptions, this.options);
    for (const [file, { recordCount, entries }] of unrelatedFiles) {
      const fileStore = new FileStore(this.store, file);
      for (const [entry, location] of entries) fileStore.add(entry, location);
      file.recordCount = recordCount;
      this.progress.bytesRead += file.sizeBytes;
    }
    return fileRanges.filter(({ fileIndex }) => !unrelatedFiles.has(this.files[fileIndex] as ScannedFile));
  }

  private async planCompressedFiles(): Promise<SharedTaskList> {
    const spooledRanges = new Map<FileMetadata, FileRange | undefined>();
    for (const [file, index] of this.pendingCompressedFiles) {
      const metadata = { ...file.metadata, isStream: true };
      this.compressedFiles.add(file);
      spooledRanges.set(metadata, await this.spoolStream(metadata, index, false));
    }
    this.pendingCompressedFiles.clear();
    const fileRanges = this.listFileRanges([...spooledRanges.keys()], spooledRanges);
    return createSharedTaskList(planTasks(fileRanges, this.options.taskBytes));
  }

  private *listFileRanges(
    discoveredFiles: FileMetadata[],
    spooledRanges: Map<FileMetadata, FileRange | undefined>,
  ): Generator<FileRange> {
    for (const metadata of discoveredFiles) {
      const fileRange = metadata.isStream ? spooledRanges.get(metadata) : this.findUnreadRange(metadata);
      if (!fileRange) continue;
      this.progress.totalBytes += fileRange.end - fileRange.start;
      yield fileRange;
    }
  }

  private async discoverFiles(problems: PathProblem[]): Promise<FileMetadata[]> {
    const { paths, coworkDirectories, since, isBackground, signal } = this.options;
    const discoveredFiles: FileMetadata[] = [];
    for (const metadata of findTranscriptFiles(
      paths,
      (problem) => problems.push(problem),
      (source) => this.pathsWithSkippedFiles.add(source),
      coworkDirectories,
    )) {
      if (discoveredFiles.push(metadata) % 500 === 0 && isBackground) await new Promise(setImmediate);
      signal?.throwIfAborted();
    }
    if (since === undefined || since > Date.now()) return discoveredFiles;
    // Read all files of a session, because an early spawn failure or subagent affects its later calls.
    const getSessionKey = ({ path }: FileMetadata) =>
      getSubagentsDirectory(path.split(`${sep}subagents${sep}`)[0] ?? path);
    const recentSessionKeys = new Set(
      discoveredFiles.filter((metadata) => hasChangedSince(metadata, since)).map(getSessionKey),
    );
    const selectedFiles = discoveredFiles.filter(
      (metadata) => metadata.isNamed || recentSessionKeys.has(getSessionKey(metadata)),
    );
    const countTranscripts = (files: FileMetadata[]) =>
      files.filter(({ path, isNamed }) => isNamed || mayBeTranscript(path)).length;
    this.olderFileCount = countTranscripts(discoveredFiles) - countTranscripts(selectedFiles);
    this.olderTranscriptPaths = discoveredFiles
      .filter(
        (metadata) =>
          !hasChangedSince(metadata, since) &&
          (hasTranscriptName(metadata.path) || metadata.path.includes(`${sep}projects${sep}`)),
      )
      .map(({ path }) => path);
    for (const metadata of discoveredFiles)
      if (metadata.changedAtMs < since && mayBeTranscript(metadata.path))
        this.pathsWithSkippedFiles.add(metadata.source);
    return selectedFiles;
  }

  private registerFile(metadata: FileMetadata): [ScannedFile, number] {
    const index =
      this.fileIndexesByPath.get(metadata.path) ??
      this.files.push(createScannedFile(metadata, this.options.coworkDirectories)) - 1;
    this.fileIndexesByPath.set(metadata.path, index);
    return [this.files[index] as ScannedFile, index];
  }

  private getReadState(file: ScannedFile): FileReadState {
    const readState = this.readStates.get(file) ?? new FileReadState(file);
    this.readStates.set(file, readState);
    return readState;
  }

  /** Updates the paths of renamed files, so that their calls are retained and their payloads remain readable. */
  private applyRenames(discoveredFiles: FileMetadata[]): void {
    const movedFiles = discoveredFiles.filter(
      ({ path, inode }) => inode > 0 && this.files[this.fileIndexesByPath.get(path) ?? -1]?.metadata.inode !== inode,
    );
    if (movedFiles.length === 0) return;
    const indexesByInode = new Map(this.files.map((file, index) => [file.metadata.inode, index]));
    for (const metadata of movedFiles) {
      const index = indexesByInode.get(metadata.inode) ?? -1;
      const file = this.files[index];
      const previousPath = file?.path ?? '';
      if (!file || !this.getReadState(file).renameTo(metadata)) continue;
      if (this.fileIndexesByPath.get(previousPath) === index) this.fileIndexesByPath.delete(previousPath);
      this.fileIndexesByPath.set(metadata.path, index);
    }
  }

  private findUnreadRange(metadata: FileMetadata): FileRange | undefined {
    const [file, index] = this.registerFile(metadata);
    // Create the read state early only for an empty file, which is never read but may have a problem to report.
    const readState = metadata.sizeBytes === 0 ? this.getReadState(file) : this.readStates.get(file);
    const hasNewChangeTime = metadata.changedAtMs !== file.metadata.changedAtMs;
    const wasReplaced =
      metadata.sizeBytes < file.sizeBytes ||
      metadata.inode !== file.metadata.inode ||
      (hasNewChangeTime && readState?.wasRewritten());
    const hasGrown = metadata.sizeBytes > file.sizeBytes;
    if (wasReplaced || (hasGrown && (readState?.failureReason || file.layout === 'document'))) readState?.resetState();
    file.metadata = metadata;
    file.sizeBytes = metadata.sizeBytes;
    if (!wasReplaced && !hasGrown) return undefined;
    // An inactive file is not treated as growing, so its last line is read even without a trailing newline.
    const fileRange = this.createFileRange(
      index,
      this.isFollowing && Date.now() - metadata.changedAtMs < INACTIVITY_TIMEOUT_MS,
    );
    if (fileRange.start === 0 && !metadata.isNamed && !mayBeTranscript(metadata.path))
      fileRange.searchOffset = readState?.searchedOffset ?? 0;
    return fileRange;
  }

  private createFileRange(index: number, isGrowing: boolean): FileRange {
    const file = this.files[index] as ScannedFile;
    const { byteSource, sizeBytes: end, metadata } = file;
    const start = this.readStates.get(file)?.offset ?? 0;
    const minimalSource = 'path' in byteSource ? { path: byteSource.path } : byteSource;
    return {
      fileIndex: index,
      byteSource: minimalSource,
      start,
      end,
      isGrowing,
      isWholeFile: !this.isFollowing,
      isDiscovered: !metadata.isNamed,
    };
  }

  private async getSpool(file: ScannedFile, isRepeatedRead: boolean): Promise<Spool> {
    const { Spool } = await import('./spool.ts');
    if (!isRepeatedRead) {
      this.spool ??= new Spool();
      return this.spool;
    }
    const spool = this.spoolsByFile.getOrInsertComputed(file, () => new Spool());
    spool.rewind();
    return spool;
  }

  private async spoolStream(
    metadata: FileMetadata,
    index: number,
    isRepeatedRead: boolean,
  ): Promise<FileRange | undefined> {
    const file = this.files[index] as ScannedFile;
    const readState = this.getReadState(file);
    let spool: Spool;
    try {
      spool = await this.getSpool(file, isRepeatedRead);
    } catch (error) {
      readState.failureReason = `cannot make a temporary file (${describeFileError(error)}); set TMPDIR to a writable directory`;
      return undefined;
    }
    const stream =
      metadata.path === STDIN_PATH ? (this.options.stdin ?? process.stdin) : createReadStream(metadata.path);
    const { byteSource, sizeBytes, compression, failureReason } = await spool.appendStream(stream, this.options.signal);
    readState.resetState();
    readState.failureReason = failureReason;
    readState.compression = compression;
    file.metadata = metadata;
    file.byteSource = byteSource;
    file.sizeBytes = sizeBytes;
    return this.createFileRange(index, this.isFollowing && failureReason !== undefined);
  }

  private mergeTaskResult(task: ScanTask, { batch, rangeResults }: TaskResult): void {
    const reader = new BatchReader(batch);
    for (const [rangeIndex, { fileIndex: index, start, end }] of task.entries()) {
      const file = this.files[index] as ScannedFile;
      const { entryCount, outcome: rangeOutcome } = rangeResults[rangeIndex] as TaskResult['rangeResults'][number];
      const readState = this.getReadState(file);
      reader.readEntries(entryCount, file.lineCount, readState.getFileStore(this.store));
      this.progress.bytesRead += end - start;
      if ('canDecompress' in rangeOutcome && rangeOutcome.canDecompress && !file.metadata.isStream) {
        this.pendingCompressedFiles.set(file, index);
        continue;
      }
      if ('failureReason' in rangeOutcome) readState.failureReason ??= rangeOutcome.failureReason;
      else if ('searchedOffset' in rangeOutcome) readState.searchedOffset = rangeOutcome.searchedOffset;
      else if ('chain' in rangeOutcome) readState.applySummary(rangeOutcome);
      if (end !== file.sizeBytes) continue;
      readState.reportFiltering();
      if (this.isFollowing) readState.saveTailHash();
      else if (!readState.contentKind && !readState.findProblem()) this.readStates.delete(file);
    }
  }
}
