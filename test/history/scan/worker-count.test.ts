import { expect, test } from 'vitest';
import { computeWorkerCount } from '../../../src/history/scan/run-tasks.ts';

test.each([
  { taskCount: 11, coreCount: 16, expected: 0 },
  { taskCount: 250, coreCount: 2, expected: 1 },
  { taskCount: 250, coreCount: 2, isBackground: true, expected: 2 },
  { taskCount: 250, coreCount: 16, expected: 4 },
  { taskCount: 320, coreCount: 16, expected: 5 },
  { taskCount: 2500, coreCount: 16, expected: 6 },
  { taskCount: 2500, rangeCount: 100_000, coreCount: 16, expected: 0 },
])('the worker count is limited by cores, input size and file count: %o', (scenario) => {
  const { taskCount, rangeCount = taskCount, coreCount, isBackground = false, expected } = scenario;
  const tasks = { serializedTasks: new Array(taskCount), rangeCount };
  expect(computeWorkerCount(tasks, coreCount, isBackground)).toBe(expected);
});
