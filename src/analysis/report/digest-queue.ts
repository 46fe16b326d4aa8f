import { Worker } from 'node:worker_threads';
import { claimJob } from '../../util/claim-job.ts';
import { computeTranscriptDigest, type Digest, type DigestJob } from './digest.ts';

/** Fewer bytes than this can be hashed in the time that a worker thread takes to start. */
const MIN_WORKER_BYTES = 64 << 20;

/** Hashes transcripts on a worker thread in the background, and on both threads once `collectDigests` is called. */
export class DigestQueue {
  private readonly jobs: DigestJob[] = [];
  private readonly digests = new Map<number, Digest>();
  /** One shared flag per job, which is set to 1 when a thread claims the job. */
  private readonly claimFlags: Int32Array;
  private queuedBytes = 0;
  private sentJobCount = 0;
  private worker: Worker | undefined;
  private hasWorkerFailed = false;
  private resumeWaiter = () => {};
  private readonly workerFile: URL;
  private readonly minWorkerBytes: number;

  constructor(
    maxJobCount: number,
    workerFile = new URL('./digest.cjs', import.meta.url),
    minWorkerBytes = MIN_WORKER_BYTES,
  ) {
    this.workerFile = workerFile;
    this.minWorkerBytes = minWorkerBytes;
    this.claimFlags = new Int32Array(new SharedArrayBuffer(4 * maxJobCount));
  }

  add({ path, metadata, byteSource }: DigestJob): void {
    this.jobs.push({ path, metadata, byteSource });
    this.queuedBytes += metadata.sizeBytes;
    if (this.queuedBytes < this.minWorkerBytes) return;
    this.worker ??= this.startWorker();
    for (; this.sentJobCount < this.jobs.length; this.sentJobCount++)
      this.worker.postMessage([this.sentJobCount, this.jobs[this.sentJobCount]]);
  }

  /** Returns the digests in the order in which their jobs were added. */
  async collectDigests(): Promise<Digest[]> {
    const { jobs, digests } = this;
    for (const [index, job] of [...jobs.entries()].reverse())
      if (claimJob(this.claimFlags, index)) digests.set(index, computeTranscriptDigest(job));
    this.worker?.ref();
    while (digests.size < jobs.length && !this.hasWorkerFailed)
      await new Promise<void>((resolve) => (this.resumeWaiter = resolve));
    void this.worker?.terminate();
    // A job that the worker claimed but did not complete before it exited is hashed on this thread.
    return jobs.map((job, index) => digests.get(index) ?? computeTranscriptDigest(job));
  }

  private startWorker(): Worker {
    const worker = new Worker(this.workerFile, { workerData: this.claimFlags, stdout: true, stderr: true });
    const onFailure = () => {
      this.hasWorkerFailed = true;
      this.resumeWaiter();
    };
    worker.on('error', onFailure).on('exit', onFailure);
    worker.on('message', ([index, digest]: [number, Digest]) => {
      this.digests.set(index, digest);
      this.resumeWaiter();
    });
    worker.unref();
    return worker;
  }
}
