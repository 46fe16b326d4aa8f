import { receiveMessageOnPort, workerData } from 'node:worker_threads';
import { tryIndexFile } from './file-secret-index.ts';
import {
  getInputBytes,
  type IndexRequest,
  type IndexResponse,
  type IndexWorkerData,
  MAX_BUFFERED_BYTES,
  RequestScheduler,
} from './secret-index-protocol.ts';

/** A blocked worker receives no message, so it checks for required jobs at this interval. */
const POLL_INTERVAL_MS = 20;

const { port, claimFlags, responseCount, bufferedBytes } = workerData as IndexWorkerData;
const scheduler = new RequestScheduler(claimFlags);

/** Receives all queued messages first, since a later request can have priority. */
function claimNextRequest(): IndexRequest | undefined {
  for (;;) {
    for (let received = receiveMessageOnPort(port); received; received = receiveMessageOnPort(port))
      scheduler.add(received.message as IndexRequest);
    const byteCount = Atomics.load(bufferedBytes, 0);
    const request = scheduler.claimNextRequest({ allowsPrefetch: byteCount <= MAX_BUFFERED_BYTES });
    if (request || scheduler.isEmpty) return request;
    Atomics.wait(bufferedBytes, 0, byteCount, POLL_INTERVAL_MS);
  }
}

port.on('message', (firstRequest: IndexRequest) => {
  scheduler.add(firstRequest);
  for (let request = claimNextRequest(); request; request = claimNextRequest()) {
    const result = tryIndexFile(request.path, request.callOffsets);
    Atomics.add(bufferedBytes, 0, getInputBytes(result));
    const response: IndexResponse = { jobIndex: request.jobIndex, result };
    port.postMessage(response, result?.inputs ? [result.inputs.bytes.buffer] : []);
    Atomics.add(responseCount, 0, 1);
    Atomics.notify(responseCount, 0);
  }
});
