import type { MessagePort, Worker } from 'node:worker_threads';
import type { TranscriptFile } from '../../calls/model.ts';
import type { PayloadReader } from '../../history/evidence/payload-reader.ts';
import type { ScannedFile } from '../../history/scan/scanned-file.ts';
import { claimJob } from '../../util/claim-job.ts';
import { type FileIndexResult, indexFile, tryIndexFile } from './file-secret-index.ts';
import {
  getInputBytes,
  type IndexResponse,
  type IndexWorkerData,
  MAX_BUFFERED_BYTES,
  RequestScheduler,
} from './secret-index-protocol.ts';

/** Starting and warming up a worker takes about as long as indexing this many bytes. */
const MIN_WORKER_BYTES = 16 << 20;
/** Indexing more than this on the main thread would delay the browser's response to a key. */
const MIN_INTERACTIVE_WORKER_BYTES = 2 << 20;
/** A worker uses about 30 MB, so each one after the first needs this many bytes of pending files. */
const BYTES_PER_EXTRA_WORKER = 256 << 20;
const MAX_WORKER_COUNT = 4;
/** Further files are not queued, and are indexed on the main thread. */
const MAX_JOB_COUNT = 1 << 18;
/** A command often needs several batches of files, and a new worker must compile the rules again. */
const MAX_IDLE_MS = 1000;

export interface IndexQueueOptions {
  workerFile?: URL;
  /** The number of workers to start. The default depends on the queued bytes and the number of CPU cores. */
  workerCount?: number;
  /** A blocked thread receives no `exit` event, so it repeats a worker's job after waiting for this long. */
  responseTimeoutMs?: number;
}

interface AddFilesOptions {
  isRequired?: boolean;
  /** The offsets of the calls whose inputs are screened. They apply only to a file that is not yet queued. */
  callOffsetsByFile?: Map<TranscriptFile, number[]>;
}

interface IndexJob {
  jobIndex: number;
  /** The scanned size of the file when the job was queued. */
  sizeBytes: number;
  isRequired?: boolean;
  callOffsets: number[] | undefined;
  isDone?: boolean;
  /** Undefined if the file could not be read. */
  result?: FileIndexResult;
}

/** Returns 0 for a file that has not been scanned. */
export const getFileSize = (file: TranscriptFile) => (file as Partial<ScannedFile>).sizeBytes ?? 0;

/**
 * Runs `indexFile` on workers, in the order in which files are added. Redaction is synchronous, so the main thread
 * runs jobs too while it needs a result, and blocks only when every job has been claimed.
 */
export class SecretIndexQueue {
  private readonly jobs: IndexJob[] = [];
  private readonly jobsByFile = new Map<TranscriptFile, IndexJob>();
  private readonly claimFlags = new Int32Array(new SharedArrayBuffer(4 * MAX_JOB_COUNT));
  private readonly responseCount = new Int32Array(new SharedArrayBuffer(4));
  private readonly bufferedBytes = new Int32Array(new SharedArrayBuffer(4));
  private readonly scheduler = new RequestScheduler(this.claimFlags);
  /** The total size of the files whose jobs have no result. */
  private pendingBytes = 0;
  private readonly workers: { worker: Worker; port: MessagePort }[] = [];
  private hasWorkerFailed = false;
  /** The time at which the last job was completed. */
  private lastJobTimeMs = 0;
  private idleTimer: NodeJS.Timeout | undefined;
  private readonly evidence: Pick<PayloadReader, 'readFile'>;
  private readonly options: IndexQueueOptions;

  constructor(evidence: Pick<PayloadReader, 'readFile'>, options: IndexQueueOptions = {}) {
    this.evidence = evidence;
    this.options = options;
  }

  /**
   * Queues `files`, ahead of the others if `isRequired` is set. A spooled file is skipped, since the main thread may close
   * its descriptor.
   */
  addFiles(files: Iterable<TranscriptFile>, { isRequired = false, callOffsetsByFile }: AddFilesOptions = {}): void {
    for (const file of files) {
      const { byteSource } = file as Partial<ScannedFile>;
      if (!byteSource || !('path' in byteSource) || file.isTelemetryOnly || this.jobs.length >= MAX_JOB_COUNT) continue;
      const existingJob = this.jobsByFile.get(file);
      if (existingJob && (existingJob.isDone || existingJob.isRequired || !isRequired)) continue;
      const job = Object.assign(existingJob ?? this.createJob(file, callOffsetsByFile?.get(file)), { isRequired });
      const request = { jobIndex: job.jobIndex, path: byteSource.path, callOffsets: job.callOffsets, isRequired };
      this.scheduler.add(request);
      for (const { port } of this.workers) port.postMessage(request);
    }
  }

  /** Starts workers if none is running and the pending files are large enough. They stop once they are idle. */
  startWorkers({ isInteractive = false } = {}): void {
    if (this.workers.length > 0) return;
    const workerCount = this.options.workerCount ?? computeWorkerCount(this.pendingBytes, isInteractive);
    try {
      while (this.workers.length < workerCount) this.startWorker();
    } catch {
      // The thread limit or the permission model can deny a worker. The main thread then runs the jobs.
    }
    if (this.workers.length > 0) this.idleTimer = setInterval(() => this.stopIdleWorkers(), MAX_IDLE_MS).unref();
  }

  /** Returns whether a worker is running and one of `files` has a job without a result. It does not block. */
  isWaitingForWorker(files: readonly TranscriptFile[]): boolean {
    if (this.workers.length === 0 || this.hasWorkerFailed) return false;
    this.receiveResponses();
    return files.some((file) => this.jobsByFile.has(file) && !this.jobsByFile.get(file)?.isDone);
  }

  /**
   * Returns the index of `file`. Only the first call returns its screened inputs. A read error is recorded in `evidence`,
   * and gives no secrets.
   */
  takeResult(file: TranscriptFile): FileIndexResult {
    const job = this.jobsByFile.get(file);
    if (!job) return this.indexFile(file);
    const isCurrent = job.sizeBytes === getFileSize(file);
    if (isCurrent) this.waitForJob(job, file);
    const { result } = job;
    job.result &&= { ...job.result, inputs: undefined };
    this.releaseBytes(getInputBytes(result));
    return (isCurrent && result) || this.indexFile(file);
  }

  private waitForJob(job: IndexJob, file: TranscriptFile): void {
    if (claimJob(this.claimFlags, job.jobIndex)) this.completeOwnJob(job, this.indexFile(file, job.callOffsets));
    while (!job.isDone) {
      const responseCount = Atomics.load(this.responseCount, 0);
      this.receiveResponses();
      if (job.isDone || this.runNextJob()) continue;
      const status = Atomics.wait(this.responseCount, 0, responseCount, this.options.responseTimeoutMs ?? 5000);
      if (status === 'timed-out') this.completeOwnJob(job, this.indexFile(file));
    }
    // The timer does not fire during a long synchronous export.
    this.stopIdleWorkers();
  }

  private createJob(file: TranscriptFile, callOffsets: number[] | undefined): IndexJob {
    const job = { jobIndex: this.jobs.length, sizeBytes: getFileSize(file), callOffsets };
    this.jobs.push(job);
    this.jobsByFile.set(file, job);
    this.pendingBytes += job.sizeBytes;
    return job;
  }

  private indexFile(file: TranscriptFile, callOffsets?: number[]): FileIndexResult {
    return (
      this.evidence.readFile(file, (readBytes) => indexFile(readBytes, callOffsets)) ?? {
        secrets: [],
        inputs: undefined,
      }
    );
  }

  private releaseBytes(byteCount: number): void {
    if (byteCount === 0) return;
    Atomics.sub(this.bufferedBytes, 0, byteCount);
    Atomics.notify(this.bufferedBytes, 0);
  }

  /** Stores a `result` whose inputs are included in `bufferedBytes`. */
  private completeJob(job: IndexJob, result: FileIndexResult | undefined): void {
    if (job.isDone) {
      this.releaseBytes(getInputBytes(result));
      return;
    }
    Object.assign(job, { isDone: true, result, callOffsets: undefined });
    this.pendingBytes -= job.sizeBytes;
    this.lastJobTimeMs = performance.now();
  }

  private completeOwnJob(job: IndexJob, result: FileIndexResult | undefined): void {
    Atomics.add(this.bufferedBytes, 0, getInputBytes(result));
    this.completeJob(job, result);
  }

  /** Runs the first unclaimed job, and returns false if there is none. */
  private runNextJob(): boolean {
    const allowsPrefetch = Atomics.load(this.bufferedBytes, 0) <= MAX_BUFFERED_BYTES;
    const request = this.scheduler.claimNextRequest({ allowsPrefetch });
    if (!request) return false;
    // The result may never be needed, so a read error is not recorded in `evidence`.
    this.completeOwnJob(this.jobs[request.jobIndex] as IndexJob, tryIndexFile(request.path, request.callOffsets));
    return true;
  }

  /** Frees the memory of the workers if no job has been pending for `MAX_IDLE_MS`. */
  private stopIdleWorkers(): void {
    if (this.workers.length === 0) return;
    this.receiveResponses();
    if (this.pendingBytes > 0 || this.jobs.some(({ isDone }) => !isDone)) return;
    if (performance.now() - this.lastJobTimeMs < MAX_IDLE_MS) return;
    clearInterval(this.idleTimer);
    for (const { worker } of this.workers.splice(0)) void worker.terminate();
  }

  private receiveResponses(): void {
    const { receiveMessageOnPort } = process.getBuiltinModule('node:worker_threads');
    for (const { port } of this.workers) {
      for (let received = receiveMessageOnPort(port); received; received = receiveMessageOnPort(port)) {
        const { jobIndex, result } = received.message as IndexResponse;
        this.completeJob(this.jobs[jobIndex] as IndexJob, result);
      }
    }
  }

  private startWorker(): void {
    // Most commands start no worker, so the module is loaded lazily.
    const { MessageChannel, Worker } = process.getBuiltinModule('node:worker_threads');
    const { port1: port, port2: workerPort } = new MessageChannel();
    const { claimFlags, responseCount, bufferedBytes } = this;
    const worker = new Worker(this.options.workerFile ?? new URL('./secret-index.cjs', import.meta.url), {
      workerData: { port: workerPort, claimFlags, responseCount, bufferedBytes } satisfies IndexWorkerData,
      transferList: [workerPort],
      execArgv: [],
      // Without these options, worker output is piped to the main thread's streams, where a closed pipe throws.
      stdout: true,
      stderr: true,
      // V8 lets a heap with a lower limit accumulate less garbage.
      resourceLimits: { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 512 },
    });
    // The main thread runs the jobs of a worker that has failed.
    worker.on('error', () => (this.hasWorkerFailed = true)).unref();
    for (const request of this.scheduler.requests) port.postMessage(request);
    this.workers.push({ worker, port });
  }
}

function computeWorkerCount(totalBytes: number, isInteractive: boolean): number {
  if (totalBytes < (isInteractive ? MIN_INTERACTIVE_WORKER_BYTES : MIN_WORKER_BYTES)) return 0;
  const coreCount = process.getBuiltinModule('node:os').availableParallelism();
  return Math.min(coreCount - 1, Math.ceil(totalBytes / BYTES_PER_EXTRA_WORKER), MAX_WORKER_COUNT);
}
