// Usage: npm run bench [-- --rounds N] [--limits | [--browser] [--history PROJECTS_DIRECTORY]…]
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { printScreenTimings, runBrowserBenchmark } from './browser.ts';
import { createCommandJobs } from './commands.ts';
import { writeHistory } from './history.ts';
import { runLimitsBenchmark } from './limits.ts';
import { type BenchmarkJob, BenchmarkRunner, createUngatedJob, printRatios } from './measure.ts';
import { createFullReaderJobs, createPipelineJobs, createSearchJobs } from './peers.ts';
import { runHistoryBenchmark } from './real-history.ts';
import { writeTelemetry } from './telemetry.ts';
import { measureScreens, measureTabs } from './tui.ts';

const MONTH_MS = 30 * 86_400_000;
const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '3' },
    limits: { type: 'boolean' },
    browser: { type: 'boolean' },
    history: { type: 'string', multiple: true },
  },
});
if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error(`--rounds must be a positive integer, but is ${values.rounds}`);
const tempDirectory = mkdtempSync(join(tmpdir(), 'ungated-bench-'));
const defaultRoundCount = Number(values.rounds);
const runner = new BenchmarkRunner(tempDirectory, defaultRoundCount);
process.on('exit', () => rmSync(tempDirectory, { recursive: true })).on('SIGINT', () => process.exit(130));

/** Prints each job's median duration as a multiple of the first job's, and returns the medians. */
function compareJobs(title: string, jobs: BenchmarkJob[], roundCount = defaultRoundCount): Map<BenchmarkJob, number> {
  const medians = runner.measureMedians(jobs, roundCount);
  const rows = [...medians].map(([job, durationMs]): [string, number] => [job.name, durationMs]);
  if (rows[0]) printRatios(title, rows, rows[0]);
  return medians;
}

/** Compares `list` with the other tools on each history, and prints its minimum speedup over the faster full reader. */
function comparePeers(histories: [title: string, root: string][]): void {
  const speedups = histories.map(([title, root]) => {
    const [listJob, readerJobs] = [createUngatedJob('`list`', 'list', root), createFullReaderJobs(root)];
    const medians = compareJobs(title, [listJob, ...readerJobs, ...createSearchJobs(root)]);
    console.log(`\n\`list\` held ${runner.measurePeakMegabytes(listJob).toFixed(0)} MB at most.`);
    return (
      Math.min(...readerJobs.map((job) => medians.get(job) || Number.POSITIVE_INFINITY)) /
      (medians.get(listJob) ?? Number.NaN)
    );
  });
  const minSpeedup = Math.min(...speedups);
  console.log(
    Number.isFinite(minSpeedup)
      ? `\nAt worst, \`list\` is ${minSpeedup.toFixed(2)} times as fast as the faster full reader (${histories[speedups.indexOf(minSpeedup)]?.[0]}).`
      : '\nNeither duckdb nor ccusage is on the PATH, so there is no full reader to compare with.',
  );
}

/** Benchmarks `list --since`. A ctime cannot be backdated, so the newest files are written after a delay. */
async function compareSinceFilter(root: string): Promise<void> {
  await setTimeout(3000);
  const since = new Date();
  writeHistory({
    directory: join(root, 'today'),
    megabytes: 33,
    seed: 2,
    endDate: new Date(since.getTime() + MONTH_MS),
  });
  compareJobs('The last thirtieth of that history', [
    createUngatedJob('`list --since`', 'list', '--since', since.toISOString(), root),
    ...createPipelineJobs(root),
  ]);
}

function writeNamedHistory(
  name: string,
  options: { megabytes: number; fileCount?: number; faultCount?: number; isMixed?: boolean },
): string {
  return writeHistory({ directory: join(tempDirectory, name), ...options }).root;
}

const SMALL_HISTORY_OPTIONS = { megabytes: 1, fileCount: 1, faultCount: 5 };

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}; medians`);
if (values.limits) runLimitsBenchmark(runner, tempDirectory);
else if (values.history) {
  for (const root of values.history.map((path) => resolve(path))) {
    if (values.browser) printScreenTimings(`The browser's tabs, ${root}`, await measureTabs(root, defaultRoundCount));
    else await runHistoryBenchmark(runner, root, tempDirectory);
  }
} else if (values.browser) {
  printScreenTimings('The browser, 1 MB', await measureScreens(writeNamedHistory('small', SMALL_HISTORY_OPTIONS)));
  await runBrowserBenchmark(writeNamedHistory('large', { megabytes: 1000 }), tempDirectory);
} else {
  const smallRoot = writeNamedHistory('small', SMALL_HISTORY_OPTIONS);
  const nodeJob = { name: '`node -e 0`', command: [process.execPath, '-e', '0'] };
  compareJobs(
    '1 MB',
    [
      nodeJob,
      ...(await createCommandJobs(smallRoot, tempDirectory)),
      ...createFullReaderJobs(smallRoot),
      ...createSearchJobs(smallRoot),
    ],
    defaultRoundCount * 3,
  );

  const recentRoot = writeNamedHistory('recent', { megabytes: 1000 });
  const telemetryJob = createUngatedJob(
    '`list` on 1 GB of telemetry',
    'list',
    writeTelemetry(join(tempDirectory, 'telemetry'), 1000),
  );
  compareJobs('Every command, 1 GB', [...(await createCommandJobs(recentRoot, tempDirectory)), telemetryJob]);
  comparePeers([
    ['1 GB of recent releases', recentRoot],
    ['1 GB, mixed', writeNamedHistory('mixed', { megabytes: 1000, isMixed: true })],
  ]);
  await compareSinceFilter(recentRoot);
}
