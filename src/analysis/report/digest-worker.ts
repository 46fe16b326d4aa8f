import { parentPort, workerData } from 'node:worker_threads';
import { claimJob } from '../../util/claim-job.ts';
import { computeTranscriptDigest, type DigestJob } from './digest.ts';

const claimFlags = workerData as Int32Array;
parentPort?.on('message', ([index, job]: [number, DigestJob]) => {
  if (claimJob(claimFlags, index)) parentPort?.postMessage([index, computeTranscriptDigest(job)]);
});
