// The messages and the shared memory of `SecretIndexQueue` and its workers.
import type { MessagePort } from 'node:worker_threads';
import { claimJob } from '../../util/claim-job.ts';
import type { FileIndexResult } from './file-secret-index.ts';

export interface IndexWorkerData {
  port: MessagePort;
  /** One flag per job, which is set to 1 when a thread claims the job. */
  claimFlags: Int32Array;
  /** Its only element is incremented after each response, so that the main thread can block on it. */
  responseCount: Int32Array;
  /** Its only element is the size of the screened inputs that the main thread has not yet asked for. */
  bufferedBytes: Int32Array;
}

export interface IndexRequest {
  jobIndex: number;
  path: string;
  /** The offsets of the calls whose inputs are about to be printed. */
  callOffsets?: number[];
  /** True if the main thread is about to wait for the result, and false if the result may be needed later. */
  isRequired: boolean;
}

export interface IndexResponse {
  jobIndex: number;
  /** Undefined if the worker could not read the file. */
  result: FileIndexResult | undefined;
}

/** No job is run ahead of the output while `bufferedBytes` exceeds this, as when stdout is slow. */
export const MAX_BUFFERED_BYTES = 8 << 20;

export const getInputBytes = (result: FileIndexResult | undefined): number => result?.inputs?.bytes.length ?? 0;

/** Orders the requests that one thread knows of: the required ones first, and each kind in the order of arrival. */
export class RequestScheduler {
  private readonly requiredRequests = new Set<IndexRequest>();
  private readonly prefetchRequests = new Set<IndexRequest>();
  private readonly claimFlags: Int32Array;

  constructor(claimFlags: Int32Array) {
    this.claimFlags = claimFlags;
  }

  /** The requests that this thread has not yet tried to claim. */
  get requests(): IndexRequest[] {
    return [...this.requiredRequests, ...this.prefetchRequests];
  }

  add(request: IndexRequest): void {
    (request.isRequired ? this.requiredRequests : this.prefetchRequests).add(request);
  }

  get isEmpty(): boolean {
    return this.requiredRequests.size + this.prefetchRequests.size === 0;
  }

  /** Claims and returns the first request whose job no thread has claimed. */
  claimNextRequest({ allowsPrefetch = true } = {}): IndexRequest | undefined {
    for (const requests of allowsPrefetch ? [this.requiredRequests, this.prefetchRequests] : [this.requiredRequests]) {
      for (const request of requests) {
        requests.delete(request);
        if (claimJob(this.claimFlags, request.jobIndex)) return request;
      }
    }
    return undefined;
  }
}
