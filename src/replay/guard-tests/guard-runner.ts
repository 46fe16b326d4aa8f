import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseHookOutput } from '../../transcript/hook-output.ts';
import { createHookInput } from '../run/hook-input.ts';
import { type ReplayConcurrencyOptions, replayItems } from '../run/replay-items.ts';
import { runHook } from '../run/run-hook.ts';
import type { GuardRun, PlannedGuard, PlannedInput } from './guard-model.ts';
import { createPathWithoutProgram } from './missing-program.ts';

export interface GuardRunnerOptions extends ReplayConcurrencyOptions {
  env: NodeJS.ProcessEnv;
  /** The time after which a run is abandoned, if the hook's own limit is longer. */
  maxWaitMs: number;
  onProgress?: (runCount: number) => void;
}

export interface RunOverrides {
  cwd?: string;
  searchPath?: string;
}

/** Contention between concurrent runs can exceed a limit up to this long, so such a timeout is confirmed serially. */
const MAX_CONFIRMED_LIMIT_MS = 5000;

export const hasTimedOut = (run: GuardRun | undefined): boolean => run?.fault?.rule === 'timed-out';

/** Runs guards on test inputs, and owns the temporary directories that the runs need. */
export class GuardRunner implements Disposable {
  private readonly tempDirectory = mkdtempSync(join(tmpdir(), 'ungated-test-'));
  private readonly transcriptFile = join(this.tempDirectory, 'transcript.jsonl');
  private readonly searchPathCache = new Map<string, string | undefined>();
  private readonly guardsWithConfirmedTimeout = new Set<PlannedGuard>();
  private readonly projectDirectory: string;
  private readonly options: GuardRunnerOptions;
  private createdSubdirectory: string | undefined;
  private runCount = 0;

  constructor(projectDirectory: string, options: GuardRunnerOptions) {
    this.projectDirectory = projectDirectory;
    this.options = options;
    writeFileSync(this.transcriptFile, '');
  }

  async runGuard(
    { hook }: PlannedGuard,
    input: PlannedInput,
    signal: AbortSignal,
    { cwd = this.projectDirectory, searchPath }: RunOverrides = {},
  ): Promise<GuardRun> {
    const { env, maxWaitMs, onProgress } = this.options;
    // Each run is a new session, because some guards deny an input only once per session.
    const hookInput = createHookInput({
      id: `toolu_${randomUUID().replaceAll('-', '')}`,
      tool: input.tool,
      input: input.input,
      session: randomUUID(),
      cwd,
      sessionRoot: this.projectDirectory,
      mode: 'default',
      evidence: { file: this.transcriptFile },
    });
    // An `asyncRewake` hook runs in the background in an interactive session.
    const {
      stdout,
      stderr: _stderr,
      ...result
    } = await runHook({ ...hook, async: hook.async || hook.asyncRewake === true }, hookInput, {
      env: { ...env, ...hook.env, PWD: cwd, ...(searchPath && { PATH: searchPath }) },
      timeoutMs: Math.min(hook.timeoutMs, maxWaitMs),
      signal,
      cwd,
    });
    onProgress?.(++this.runCount);
    const { additionalContext, systemMessage, updatedInput } = parseHookOutput(stdout, 'PreToolUse');
    const run = {
      ...result,
      input,
      isAbandoned: false,
      isAdvisory: Boolean(additionalContext || systemMessage || updatedInput),
    };
    return hasTimedOut(run) && hook.timeoutMs > maxWaitMs
      ? { ...run, answer: 'interrupted', fault: undefined, isAbandoned: true }
      : run;
  }

  /**
   * Calls `runTask` for each of `tasks` concurrently. A task whose run reached a short limit is then repeated alone,
   * until one run of its guard reaches the limit again. Tasks that an interrupt prevented have no result.
   */
  async runTasks<Task extends { guard: PlannedGuard }, Result extends { run?: GuardRun }>(
    tasks: Task[],
    runTask: (task: Task, signal: AbortSignal, isRetry: boolean) => Promise<Result>,
  ): Promise<Result[]> {
    const { concurrency, signal: interruptSignal } = this.options;
    const results = await replayItems(tasks, (task, signal) => runTask(task, signal, false), this.options);
    if (concurrency === 1 || tasks.length === 1) return results;
    const confirmTimeout = async ([index, task]: [number, Task], signal: AbortSignal) => {
      const { guard } = task;
      if (
        !hasTimedOut(results[index]?.run) ||
        guard.hook.timeoutMs > MAX_CONFIRMED_LIMIT_MS ||
        this.guardsWithConfirmedTimeout.has(guard)
      )
        return;
      const result = await runTask(task, signal, true);
      results[index] = result;
      if (hasTimedOut(result.run)) this.guardsWithConfirmedTimeout.add(guard);
    };
    await replayItems(tasks.entries(), confirmTimeout, { concurrency: 1, signal: interruptSignal });
    return results;
  }

  /** Returns the guard's `PATH` without `program`, or undefined if `program` is not on it. */
  getPathWithoutProgram({ hook }: PlannedGuard, program: string): string | undefined {
    const searchPath = hook.env.PATH ?? this.options.env.PATH ?? '';
    return this.searchPathCache.getOrInsertComputed(`${program}\0${searchPath}`, () =>
      createPathWithoutProgram(searchPath, program, this.tempDirectory),
    );
  }

  /**
   * Returns a directory inside the project, where `git rev-parse` still finds the repository. It is a new directory, so
   * that the files which a hook writes there are removed. In a read-only project it is an existing one, if any.
   */
  getSubdirectory(): string | undefined {
    try {
      this.createdSubdirectory ??= mkdtempSync(join(this.projectDirectory, 'ungated-test-'));
      return this.createdSubdirectory;
    } catch {
      const entry = readdirSync(this.projectDirectory, { withFileTypes: true }).find(
        (candidate) => candidate.isDirectory() && candidate.name !== '.git',
      );
      return entry && join(this.projectDirectory, entry.name);
    }
  }

  [Symbol.dispose](): void {
    for (const directory of [this.tempDirectory, this.createdSubdirectory])
      if (directory) rmSync(directory, { recursive: true, force: true });
  }
}
