import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';

export interface BenchmarkJob {
  name: string;
  command: string[];
  input?: string;
  env?: Record<string, string>;
  /** The nonzero exit codes that also indicate success. */
  successExitCodes?: number[];
  /** Whether the job runs a third-party program. Its failure is logged instead of thrown, and its duration is NaN. */
  isThirdParty?: boolean;
}

/** The measurements that process-metrics.cjs takes inside a Node.js process. */
interface ProcessMetrics {
  peakMegabytes: number;
  elapsedMs: number;
  /** The part of `elapsedMs` in which the main thread neither ran a scan task nor waited for one. */
  serialMs: number;
}

interface Sample {
  durationMs: number;
  /** Undefined unless the job runs Node.js. */
  metrics?: ProcessMetrics;
}

export function computeMedian(values: number[] = []): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

const CLI_PATH = join(import.meta.dirname, '../bin/ungated.js');

export function createUngatedJob(name: string, ...args: string[]): BenchmarkJob {
  return { name, command: [process.execPath, CLI_PATH, ...args] };
}

/** Runs and measures jobs, with `HOME` and `CLAUDE_CONFIG_DIR` set to `homeDirectory`. */
export class BenchmarkRunner {
  readonly env: Record<string, string | undefined>;
  private readonly homeDirectory: string;
  private readonly roundCount: number;

  constructor(homeDirectory: string, roundCount: number) {
    this.homeDirectory = homeDirectory;
    this.roundCount = roundCount;
    // NODE_EXTRA_CA_CERTS is unset because it triples Node's startup time.
    this.env = {
      ...process.env,
      HOME: homeDirectory,
      CLAUDE_CONFIG_DIR: homeDirectory,
      NODE_EXTRA_CA_CERTS: undefined,
    };
  }

  /** Runs each job `roundCount` times with `measureProcess`. */
  collectSamples(jobs: BenchmarkJob[]): Map<BenchmarkJob, Sample[]> {
    return this.runInterleaved(jobs, this.roundCount, (job) => this.measureProcess(job));
  }

  /** Returns each job's median duration in milliseconds. */
  measureMedians(jobs: BenchmarkJob[], roundCount = this.roundCount): Map<BenchmarkJob, number> {
    const durationsByJob = this.runInterleaved(jobs, roundCount, (job) => this.measureDurationMs(job));
    return new Map([...durationsByJob].map(([job, durations]) => [job, computeMedian(durations)]));
  }

  /** Returns the peak resident memory of a Node.js job's process, in MB. */
  measurePeakMegabytes(job: BenchmarkJob): number {
    return this.measureProcess(job).metrics?.peakMegabytes ?? Number.NaN;
  }

  /** Calls `measureJob` on every job once per round, so that load affects all jobs equally. */
  private runInterleaved<Result>(
    jobs: BenchmarkJob[],
    roundCount: number,
    measureJob: (job: BenchmarkJob) => Result,
  ): Map<BenchmarkJob, Result[]> {
    const resultsByJob = new Map(jobs.map((job) => [job, [] as Result[]]));
    // This warm-up run loads the files into the page cache, and its duration is discarded.
    if (jobs[0]) this.measureDurationMs(jobs[0]);
    for (let round = 0; round < roundCount; round++)
      for (const [job, results] of resultsByJob) results.push(measureJob(job));
    return resultsByJob;
  }

  private measureProcess(job: BenchmarkJob): Sample {
    const [program, ...args] = job.command;
    if (program !== process.execPath) return { durationMs: this.measureDurationMs(job) };
    const metricsPath = join(this.homeDirectory, 'metrics.json');
    const durationMs = this.measureDurationMs({
      ...job,
      command: [program, '--require', join(import.meta.dirname, 'process-metrics.cjs'), ...args],
      env: { ...job.env, METRICS_FILE: metricsPath },
    });
    return { durationMs, metrics: JSON.parse(readFileSync(metricsPath, 'utf8')) };
  }

  private measureDurationMs({
    name,
    command: [program = '', ...args],
    input,
    env,
    successExitCodes = [],
    isThirdParty,
  }: BenchmarkJob): number {
    const stdout = openSync(devNull, 'w');
    const startTime = performance.now();
    const result = spawnSync(program, args, {
      input,
      env: { ...this.env, ...env },
      stdio: ['pipe', stdout, 'pipe'],
      cwd: this.homeDirectory,
    });
    const elapsedMs = performance.now() - startTime;
    closeSync(stdout);
    if (result.status === 0 || successExitCodes.includes(result.status ?? -1)) return elapsedMs;
    const errorMessage = `${name} failed: ${result.error ?? result.stderr}`;
    if (!isThirdParty) throw new Error(errorMessage);
    console.error(errorMessage);
    return Number.NaN;
  }
}

export function printRatios(
  title: string,
  timings: [name: string, milliseconds: number][],
  baseline: [string, number],
): void {
  console.log(`\n${title}\n\n| | ms | × ${baseline[0]} |\n| --- | ---: | ---: |`);
  for (const [name, durationMs] of timings)
    console.log(
      `| ${name} | ${durationMs.toFixed(durationMs < 10 ? 1 : 0)} | ${(durationMs / baseline[1]).toFixed(2)} |`,
    );
}
