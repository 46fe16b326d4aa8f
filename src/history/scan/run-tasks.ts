import { channel } from 'node:diagnostics_channel';
import { availableParallelism } from 'node:os';
import type { MessagePort } from 'node:worker_threads';
import { screenDeferredCalls } from './deferred-screening.ts';
import { type DecodeOptions, runScanTask, type ScanTask, type TaskResult } from './task.ts';
import { deserializeTask, MERGED_COUNT_SLOT, NEXT_TASK_SLOT, type SharedTaskList } from './task-list.ts';
import type { WorkerData } from './worker.ts';

export interface ThreadingOptions {
  /** Whether to keep the main thread available for a user interface. */
  isBackground?: boolean;
  /** The number of workers to start. The default depends on the task count and the number of CPU cores. */
  workerCount?: number;
  workerFile?: URL;
  signal?: AbortSignal;
}

/** Starting and warming up a worker takes about as long as running this many tasks. */
const TASKS_PER_WORKER = 12;
/** Merging a task's result takes about a sixth as long as running the task, so more workers would wait for it. */
const MAX_WORKER_COUNT = 6;
/** A worker uses over 10 MB. A scan exceeds this count only with `TASKS_PER_EXTRA_WORKER` tasks (256 MB) per worker. */
const BASE_WORKER_COUNT = 4;
const TASKS_PER_EXTRA_WORKER = 64;
/** Above this file count no worker is started, since merging dominates the run time and sessions need the memory. */
const MAX_PARALLEL_FILE_COUNT = 50_000;

/** Returns the number of workers for `tasks`. Unless `isBackground` is set, the main thread uses one of the cores. */
export function computeWorkerCount(
  { serializedTasks: { length: taskCount }, rangeCount }: SharedTaskList,
  coreCount: number,
  isBackground: boolean,
): number {
  if (rangeCount > MAX_PARALLEL_FILE_COUNT && !isBackground) return 0;
  const usefulCount = Math.floor(taskCount / (isBackground ? TASKS_PER_WORKER / 4 : TASKS_PER_WORKER));
  const memoryLimitedCount = Math.max(BASE_WORKER_COUNT, Math.floor(taskCount / TASKS_PER_EXTRA_WORKER));
  return Math.min(coreCount - (isBackground ? 0 : 1), usefulCount, memoryLimitedCount, MAX_WORKER_COUNT);
}

/**
 * Runs every task on the main thread and on workers, and yields the results in order. Threads claim tasks from a shared
 * counter without messaging. A pool library would dispatch from the main thread, which also runs tasks.
 */
export async function* runScanTasks(
  tasks: SharedTaskList,
  decodeOptions: DecodeOptions,
  threadingOptions: ThreadingOptions,
): AsyncGenerator<[ScanTask, TaskResult]> {
  const { isBackground = false, signal } = threadingOptions;
  const { length: taskCount } = tasks.serializedTasks;
  const workerCount = threadingOptions.workerCount ?? computeWorkerCount(tasks, availableParallelism(), isBackground);
  // A function cannot be sent to a worker, so each worker loads its own screener.
  const { screener, ...clonableOptions } = decodeOptions;
  const defersScreening = workerCount === 1 && !isBackground;
  const workerData = { tasks, decodeOptions: clonableOptions, screensRisks: screener !== undefined, defersScreening };
  const workerPool = workerCount > 0 ? await startWorkers(workerCount, workerData, threadingOptions) : undefined;
  const resultsByIndex = workerPool?.done ?? new Map<number, TaskResult>();
  let lastYieldMs = performance.now();
  /** The time in which this thread ran tasks or waited for them. The benchmark derives the serial share from it. */
  let parallelMs = 0;
  try {
    for (let index = 0; index < taskCount; index++) {
      const task = deserializeTask(tasks, index);
      for (workerPool?.collectResults(); !resultsByIndex.has(index); workerPool?.collectResults()) {
        const startMs = performance.now();
        const claimedIndex =
          isBackground && workerPool?.isAlive() ? taskCount : Atomics.add(tasks.counters, NEXT_TASK_SLOT, 1);
        if (claimedIndex < taskCount)
          resultsByIndex.set(
            claimedIndex,
            runScanTask(claimedIndex === index ? task : deserializeTask(tasks, claimedIndex), decodeOptions),
          );
        else if (workerPool?.isAlive()) await workerPool.waitForResult();
        // The worker that claimed this task has exited.
        else resultsByIndex.set(index, runScanTask(task, decodeOptions));
        parallelMs += performance.now() - startMs;
        signal?.throwIfAborted();
      }
      const result = resultsByIndex.get(index) as TaskResult;
      if (screener && defersScreening) screenDeferredCalls(result.batch, screener);
      yield [task, result];
      resultsByIndex.delete(index);
      tasks.serializedTasks[index] = undefined;
      Atomics.store(tasks.counters, MERGED_COUNT_SLOT, index + 1);
      Atomics.notify(tasks.counters, MERGED_COUNT_SLOT);
      if (performance.now() - lastYieldMs > (isBackground ? 4 : 50)) {
        await new Promise(setImmediate);
        signal?.throwIfAborted();
        lastYieldMs = performance.now();
      }
    }
  } finally {
    workerPool?.stopWorkers();
    channel('ungated:scan').publish({ parallelMs });
  }
}

async function startWorkers(
  workerCount: number,
  workerData: Omit<WorkerData, 'port'>,
  { workerFile }: ThreadingOptions,
) {
  const { MessageChannel, receiveMessageOnPort, Worker } = await import('node:worker_threads');
  const resultsByIndex = new Map<number, TaskResult>();
  const ports: MessagePort[] = [];
  let runningCount = workerCount;
  /** Whether a worker has thrown. The other workers may then be blocked on a result that will never be merged. */
  let hasWorkerFailed = false;
  let notifyWaiter = () => {};
  const workers = Array.from({ length: workerCount }, () => {
    const { port1, port2: port } = new MessageChannel();
    ports.push(port1);
    port1.on('message', (message: [number, TaskResult]) => {
      resultsByIndex.set(...message);
      notifyWaiter();
    });
    const worker = new Worker(workerFile ?? new URL('./worker.cjs', import.meta.url), {
      workerData: { ...workerData, port },
      transferList: [port],
      // Workers must not inherit the flags, or manage the file descriptors, of a program that embeds this library.
      execArgv: [],
      // Without these options, worker output is piped to the main thread's streams, where a closed pipe throws.
      stdout: true,
      stderr: true,
      trackUnmanagedFds: false,
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    // The main thread reruns the failed worker's task, and reports the error if the file caused it.
    worker.on('error', () => (hasWorkerFailed = true));
    worker.on('exit', () => {
      runningCount--;
      notifyWaiter();
    });
    return worker;
  });
  return {
    done: resultsByIndex,
    isAlive: () => runningCount > 0 && !hasWorkerFailed,
    waitForResult: () => new Promise<void>((resolve) => (notifyWaiter = resolve)),
    collectResults() {
      for (const port of ports) {
        for (
          let receivedMessage = receiveMessageOnPort(port);
          receivedMessage;
          receivedMessage = receiveMessageOnPort(port)
        ) {
          resultsByIndex.set(...(receivedMessage.message as [number, TaskResult]));
        }
      }
    },
    stopWorkers() {
      for (const port of ports) port.close();
      for (const worker of workers) void worker.terminate();
    },
  };
}
