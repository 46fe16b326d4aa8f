// The options, confirmation, signal handling and progress line of the commands that run hooks.
import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import type { Blocks } from '../document/blocks.ts';
import { getTerminalOptions, renderTerminal } from '../document/terminal/terminal.ts';
import { DocumentView } from '../document/view.ts';
import type { Settings } from '../settings/settings.ts';
import { parseDuration } from '../util/parse-duration.ts';
import { askConfirmation } from './confirm.ts';
import { CommandError, EXIT_CODES, type Io, printWarning } from './io.ts';

export interface HookRunCommandOptions {
  timeout?: string;
  projectDir?: string;
  jobs?: string;
  yes?: boolean;
}

/** The signals that abort the runs. Hooks run in their own process session, so the terminal does not signal them. */
const INTERRUPT_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
const MAX_JOB_COUNT = 64;

/** Returns `value` in milliseconds. A bare number is in seconds, as a hook's own `timeout` is. */
export function parseDurationOption(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  const durationMs = parseDuration(value) ?? parseDuration(`${value}s`);
  if (!durationMs)
    throw new CommandError(`${flag}: "${value}" is not a duration above zero; use a value such as 20s or 500ms`);
  return durationMs;
}

export function parseHookRunOptions(options: HookRunCommandOptions, io: Io) {
  const { timeout, jobs } = options;
  const timeoutMs = parseDurationOption('--timeout', timeout);
  const concurrency = jobs === undefined ? undefined : Number(jobs);
  if (
    concurrency !== undefined &&
    !(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= MAX_JOB_COUNT)
  ) {
    throw new CommandError(`--jobs: "${jobs}" is not a whole number from 1 to ${MAX_JOB_COUNT}`);
  }
  const projectDir = options.projectDir === undefined ? undefined : resolve(io.cwd(), options.projectDir);
  if (projectDir && !statSync(projectDir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CommandError(`--project-dir: ${projectDir} is not a directory`);
  }
  return { timeoutMs, concurrency, projectDir };
}

/** Prints the problems of `settings` that disable a gate. An unreadable named file is an error, reported elsewhere. */
export function warnAboutGateProblems(settings: Settings, io: Io): void {
  for (const { kind, source, message, affectsGate } of settings.problems) {
    if (affectsGate && !(kind === 'unreadable' && source.scope === 'named'))
      printWarning(io, `${source.file}:${source.line}: ${message}`);
  }
}

/** Prints `planBlocks` and asks for confirmation. Returns the exit code if the user declined, or else undefined. */
export async function confirmHookRuns(
  planBlocks: Blocks,
  { yes, readsStdin }: { yes?: boolean; readsStdin: boolean },
  io: Io,
): Promise<number | undefined> {
  const view = new DocumentView({ redactor: io.redactor });
  const lines = renderTerminal(planBlocks, view, getTerminalOptions(io.stderr, io.env));
  io.stderr.write(`${[...lines].join('\n')}\n\n`);
  if (yes) return undefined;
  if (!io.stdin.isTTY || !io.stderr.isTTY || readsStdin) {
    throw new CommandError('nothing was run: there is no terminal to ask for confirmation; add --yes to run the hooks');
  }
  const confirmation = await askConfirmation(io, 'Run the hooks?');
  if (confirmation === 'yes') {
    io.stderr.write('\n');
    return undefined;
  }
  printWarning(io, 'nothing was run');
  return confirmation === 'no' ? EXIT_CODES.error : 128 + constants.signals.SIGINT;
}

/**
 * Calls `runHooks` with a signal that aborts on any of `INTERRUPT_SIGNALS`, and a function that writes the progress
 * line. `exitCode` is set only if a signal arrived.
 */
export async function runInterruptibly<Result>(
  { stderr }: Io,
  runHooks: (signal: AbortSignal, showProgress: (text: string) => void) => Promise<Result>,
): Promise<{ result: Result; exitCode?: number }> {
  const controller = new AbortController();
  const onInterrupt = (signal: NodeJS.Signals) => controller.abort(signal);
  let hasProgressLine = false;
  const showProgress = (text: string) => {
    if (!stderr.isTTY) return;
    hasProgressLine = true;
    stderr.write(`\r${text}; press Ctrl-C to stop\x1b[K`);
  };
  for (const signal of INTERRUPT_SIGNALS) process.on(signal, onInterrupt);
  try {
    const result = await runHooks(controller.signal, showProgress);
    const { aborted, reason } = controller.signal;
    return { result, exitCode: aborted ? 128 + constants.signals[reason as NodeJS.Signals] : undefined };
  } finally {
    for (const signal of INTERRUPT_SIGNALS) process.off(signal, onInterrupt);
    if (hasProgressLine) stderr.write('\r\x1b[K');
  }
}
