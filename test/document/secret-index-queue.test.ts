import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { MAX_BUFFERED_BYTES, RequestScheduler } from '../../src/document/redact/secret-index-protocol.ts';
import { SecretIndexQueue } from '../../src/document/redact/secret-index-queue.ts';
import { PayloadReader } from '../../src/history/evidence/payload-reader.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../support/transcript.ts';
import { REPOSITORY_ROOT } from '../support/ungated.ts';

const WORKER_FILE = pathToFileURL(`${REPOSITORY_ROOT}dist/secret-index.cjs`);
const SECRETS = Array.from({ length: 6 }, (_, index) => `Zq7k${index}Jd8sLq0`);
const EXPECTED_SECRETS = SECRETS.map((secret) => [secret]);
const createTranscript = (secret) => toJsonLines(createSessionBuilder().createReply(`DB_PASSWORD=${secret}`));

async function createQueue(options) {
  const { files } = await scanFiles(
    Object.fromEntries(SECRETS.map((secret, index) => [`${index}.jsonl`, createTranscript(secret)])),
  );
  const evidence = new PayloadReader();
  const readFile = vi.spyOn(evidence, 'readFile');
  const queue = new SecretIndexQueue(evidence, { workerFile: WORKER_FILE, ...options });
  queue.addFiles(files);
  return { files, evidence, readFile, queue };
}

/** Waits until a thread has claimed every job of `queue`. */
const waitForClaims = (queue) =>
  vi.waitUntil(() => SECRETS.every((_, index) => Atomics.load(queue.claimFlags, index) === 1), { timeout: 20_000 });

test('workers index the queued files', async () => {
  const { files, readFile, queue } = await createQueue({ workerCount: 2 });
  queue.startWorkers();
  await waitForClaims(queue);
  expect(files.map((file) => queue.takeResult(file).secrets)).toEqual(EXPECTED_SECRETS);
  expect(readFile).not.toHaveBeenCalled();
  await vi.waitUntil(() => queue.workers.length === 0, { timeout: 5000 });
});

test('isWaitingForWorker is true until the worker has indexed the files', async () => {
  const { files, readFile, queue } = await createQueue({ workerCount: 1 });
  expect(queue.isWaitingForWorker(files)).toBe(false);
  queue.startWorkers();
  expect(queue.isWaitingForWorker(files)).toBe(true);
  await vi.waitUntil(() => !queue.isWaitingForWorker(files), { timeout: 20_000 });
  expect(files.map((file) => queue.takeResult(file).secrets)).toEqual(EXPECTED_SECRETS);
  expect(readFile).not.toHaveBeenCalled();
});

test('isWaitingForWorker is false after the worker has failed', async () => {
  const { files, queue } = await createQueue({ workerCount: 1, workerFile: new URL('missing.cjs', WORKER_FILE) });
  queue.startWorkers();
  await expect.poll(() => queue.isWaitingForWorker(files), { timeout: 20_000 }).toBe(false);
});

test('small files start no worker', async () => {
  const { files, queue } = await createQueue();
  queue.startWorkers();
  expect(queue.workers).toEqual([]);
  expect(files.map((file) => queue.takeResult(file).secrets)).toEqual(EXPECTED_SECRETS);
});

test('the main thread indexes the files if the worker cannot start', async () => {
  const { files, queue } = await createQueue({ workerCount: 1, workerFile: new URL('missing.cjs', WORKER_FILE) });
  queue.startWorkers();
  await setTimeout(200);
  expect(files.map((file) => queue.takeResult(file).secrets)).toEqual(EXPECTED_SECRETS);
});

test('the main thread repeats the jobs of a worker that exits after claiming them', async () => {
  const source = `import { workerData } from 'node:worker_threads'; workerData.claimFlags.fill(1);`;
  const workerFile = new URL(`data:text/javascript,${source}`);
  const { files, queue } = await createQueue({ workerCount: 1, workerFile, responseTimeoutMs: 10 });
  queue.startWorkers();
  await waitForClaims(queue);
  expect(files.map((file) => queue.takeResult(file).secrets)).toEqual(EXPECTED_SECRETS);
});

test('a file that a worker cannot read is reported only when its secrets are needed', async () => {
  const { files, evidence, queue } = await createQueue({ workerCount: 1 });
  rmSync(files[0].path);
  queue.startWorkers();
  await waitForClaims(queue);
  expect(queue.takeResult(files[1]).secrets).toEqual([SECRETS[1]]);
  expect(evidence.problems).toEqual([]);
  expect(queue.takeResult(files[0]).secrets).toEqual([]);
  expect(evidence.problems).toMatchObject([{ path: files[0].path, kind: 'unreadable' }]);
});

test('a result is discarded if the file has grown since it was queued', async () => {
  const { files, queue } = await createQueue({ workerCount: 0 });
  const [file] = files;
  expect(queue.takeResult(file).secrets).toEqual([SECRETS[0]]);
  const text = createTranscript(SECRETS[0]) + createTranscript(SECRETS[1]);
  writeFileSync(file.path, text);
  Object.defineProperty(file, 'sizeBytes', { value: text.length });
  expect(queue.takeResult(file).secrets).toEqual(SECRETS.slice(0, 2));
});

test('a worker screens the requested inputs, and pauses while too many have not been taken', async () => {
  const builder = createSessionBuilder();
  const content = 'some text '.repeat(MAX_BUFFERED_BYTES / 10);
  const { files, calls } = await scanFiles({
    'a.jsonl': toJsonLines(builder.createCall('a', 'Write', { content })),
    'b.jsonl': toJsonLines(builder.createCall('b', 'Bash', { command: 'ls' }), builder.createCall('c')),
  });
  const queue = new SecretIndexQueue(new PayloadReader(), { workerFile: WORKER_FILE, workerCount: 1 });
  queue.addFiles(files, { callOffsetsByFile: new Map(files.map((file) => [file, [calls[0].offset]])) });
  queue.startWorkers();
  await vi.waitUntil(() => !queue.isWaitingForWorker([files[0]]), { timeout: 20_000 });
  await setTimeout(100);
  expect(Atomics.load(queue.claimFlags, 1)).toBe(0);
  expect(queue.takeResult(files[0]).inputs.recordOffsets).toEqual([0]);
  await vi.waitUntil(() => !queue.isWaitingForWorker(files), { timeout: 20_000 });
  expect(Buffer.from(queue.takeResult(files[1]).inputs.bytes).toString()).toBe('["b","main"]\n{"command":"ls"}');
});

test('required jobs are claimed first, and each job is claimed once', () => {
  const scheduler = new RequestScheduler(Int32Array.of(0, 1, 0, 0));
  for (const jobIndex of [0, 1, 2, 3]) scheduler.add({ jobIndex, path: '', isRequired: false });
  scheduler.add({ jobIndex: 3, path: '', isRequired: true });
  expect(Array.from({ length: 4 }, () => scheduler.claimNextRequest()?.jobIndex)).toEqual([3, 0, 2, undefined]);
});
