import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findTranscriptFiles } from '../src/history/scan/find-files.ts';
import { listCalls } from '../src/index.ts';
import { createLibraryJob } from './commands.ts';
import { type BenchmarkJob, type BenchmarkRunner, computeMedian, createUngatedJob } from './measure.ts';
import { createFullReaderJobs, createIdSearchJobs } from './peers.ts';

const GUARD_SCRIPT = `#!/bin/sh
if grep -Eq 'rm -rf|push --force'; then echo 'Denied by policy' >&2; exit 2; fi
`;

/** Returns a job that runs `test` on a small shell guard, which is written to `tempDirectory`. */
function createGuardTestJob(tempDirectory: string): BenchmarkJob {
  const [guardPath, settingsPath] = [join(tempDirectory, 'guard.sh'), join(tempDirectory, 'guard-settings.json')];
  writeFileSync(guardPath, GUARD_SCRIPT, { mode: 0o755 });
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: guardPath }] }] };
  writeFileSync(settingsPath, JSON.stringify({ hooks }));
  return createUngatedJob('`test`, one small guard', 'test', '--settings', settingsPath, '--yes');
}

/** Returns the median `Edit` call by time, whose ID, session and file are the arguments of the jobs that need one. */
async function findSampleCall(root: string) {
  const { calls } = await listCalls(root, { all: true, tools: ['Edit'] });
  const call = calls[calls.length >> 1];
  if (!call) throw new Error(`${root} contains no Edit call to pass to show, --session and --file`);
  return { ...call, fileName: basename(String((call.input as { file_path?: unknown }).file_path)) };
}

function computeTotalGigabytes(root: string): number {
  const ignore = () => {};
  return findTranscriptFiles([root], ignore, ignore).reduce((total, { sizeBytes }) => total + sizeBytes, 0) / 1e9;
}

/**
 * Times the commands and the other tools on the `projects` directory `root` in one interleaved run. Prints each
 * duration relative to `list`, the peak memory, and the serial share of `list`.
 */
export async function runHistoryBenchmark(runner: BenchmarkRunner, root: string, tempDirectory: string): Promise<void> {
  const call = await findSampleCall(root);
  const createHistoryJob = (...args: string[]) => createUngatedJob(`\`${args.join(' ')}\``, ...args, root);
  const listJob = createHistoryJob('list');
  const readerJobs = createFullReaderJobs(root);
  const samplesByJob = runner.collectSamples([
    listJob,
    ...readerJobs,
    ...['jsonl', 'csv'].map((format) => createHistoryJob('list', '--all', '--format', format)),
    createHistoryJob('search', 'the'),
    createHistoryJob('risks'),
    createHistoryJob('report', '--risk', 'high'),
    createHistoryJob('list', '--all', '--grep', 'force'),
    createUngatedJob('`show ID`', 'show', call.id, root),
    createUngatedJob('`list --session ID`', 'list', '--session', call.session, root),
    ...createIdSearchJobs(call.id, root),
    createUngatedJob('`list --file NAME`', 'list', '--file', call.fileName, root),
    createHistoryJob('hooks'),
    createHistoryJob('timeouts'),
    createLibraryJob(root),
    createGuardTestJob(tempDirectory),
  ]);
  const getMedianMs = (job: BenchmarkJob) => computeMedian(samplesByJob.get(job)?.map(({ durationMs }) => durationMs));
  const gigabytes = computeTotalGigabytes(root);

  console.log(`\n${root}, ${gigabytes.toFixed(2)} GB\n`);
  console.log('| | ms | × `list` | Peak MB | Peak MB per GB |\n| --- | ---: | ---: | ---: | ---: |');
  for (const [job, samples] of samplesByJob) {
    const peakMegabytes = Math.max(...samples.map(({ metrics }) => metrics?.peakMegabytes ?? Number.NaN));
    const cells = [
      job.name,
      getMedianMs(job).toFixed(0),
      (getMedianMs(job) / getMedianMs(listJob)).toFixed(2),
      peakMegabytes.toFixed(0),
      (peakMegabytes / gigabytes).toFixed(0),
    ];
    console.log(`| ${cells.map((cell) => (cell === 'NaN' ? '' : cell)).join(' | ')} |`);
  }

  console.log();
  if (readerJobs.length === 0) console.log('Neither duckdb nor ccusage is on the PATH, so neither was timed.');
  for (const job of readerJobs) {
    const speedup = getMedianMs(job) / getMedianMs(listJob);
    console.log(speedup ? `\`list\` is ${speedup.toFixed(2)} times as fast as ${job.name}.` : `${job.name} failed.`);
  }
  const listMetrics = samplesByJob.get(listJob)?.flatMap(({ metrics }) => metrics ?? []);
  const serialMs = computeMedian(listMetrics?.map(({ serialMs }) => serialMs));
  const serialShare = computeMedian(listMetrics?.map(({ serialMs, elapsedMs }) => serialMs / elapsedMs));
  console.log(
    `The serial share of \`list\` (start-up, merging, classifying and printing) is ${serialMs.toFixed(0)} ms, ` +
      `or ${(serialShare * 100).toFixed(0)}% of its time on this machine.`,
  );
}
