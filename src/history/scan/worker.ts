import { createRequire } from 'node:module';
import { type MessagePort, workerData } from 'node:worker_threads';
import type * as riskScreener from '../risk-screener.ts';
import { createDeferringScreener } from './deferred-screening.ts';
import { type DecodeOptions, runScanTask } from './task.ts';
import { deserializeTask, MERGED_COUNT_SLOT, NEXT_TASK_SLOT, type SharedTaskList } from './task-list.ts';

export interface WorkerData {
  tasks: SharedTaskList;
  decodeOptions: DecodeOptions;
  /** Whether to add `RISK_SCREENER` to `decodeOptions`. */
  screensRisks: boolean;
  /** Whether to leave the flagged calls for the main thread to screen. */
  defersScreening: boolean;
  port: MessagePort;
}

/** The maximum number of unmerged results. With many small files, reading is faster than merging. */
const MAX_PENDING_RESULT_COUNT = 24;

const { tasks, decodeOptions, screensRisks, defersScreening, port } = workerData as WorkerData;
if (screensRisks) {
  const { RISK_SCREENER } = createRequire(import.meta.url)('./risk-screener.cjs') as typeof riskScreener;
  decodeOptions.screener = defersScreening ? createDeferringScreener(RISK_SCREENER) : RISK_SCREENER;
}
const { counters } = tasks;
for (
  let index = Atomics.add(counters, NEXT_TASK_SLOT, 1);
  index < tasks.serializedTasks.length;
  index = Atomics.add(counters, NEXT_TASK_SLOT, 1)
) {
  for (
    let mergedCount = Atomics.load(counters, MERGED_COUNT_SLOT);
    index - mergedCount > MAX_PENDING_RESULT_COUNT;
    mergedCount = Atomics.load(counters, MERGED_COUNT_SLOT)
  )
    Atomics.wait(counters, MERGED_COUNT_SLOT, mergedCount);
  const result = runScanTask(deserializeTask(tasks, index), decodeOptions);
  port.postMessage([index, result], [result.batch.rows.buffer]);
}
