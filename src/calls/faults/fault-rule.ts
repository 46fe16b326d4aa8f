import { stripVTControlCharacters } from 'node:util';
import { isGateEvent } from '../../transcript/gate-events.ts';
import type { HookOutput } from '../../transcript/hook-output.ts';
import { WITNESS_PREFIX } from '../../transcript/witness.ts';
import type { Cause, Failure } from '../failure.ts';

/** One run of a hook, from a notice or from a replay. */
export interface HookRun {
  /**
   * How Claude Code classified the run: as a pass, a non-blocking error, a block or a timeout. It does not wait for a
   * `background` run.
   */
  classification: 'pass' | 'error' | 'block' | 'timeout' | 'background';
  event: string;
  exitCode?: number;
  timeoutMs?: number;
  stdout: string;
  stderr: string;
  /** Whether `stderr` is known to be the hook's output rather than a message from Claude Code. */
  isHookStderr?: boolean;
  output: HookOutput;
}

/**
 * Detects one kind of hook failure. `name` is also the rule's file name, its row in docs/reference/verdicts.md and the `rule` of
 * its faults.
 */
export interface FaultRule {
  name: string;
  cause: Cause;
  /** The rule applies only to runs with one of these classifications. */
  classifications: readonly HookRun['classification'][];
  /**
   * Returns the failure's details, if the rule matches. `message` and `exitCode` default to the run's stderr and exit
   * code.
   */
  findFailure(run: HookRun): Partial<Failure> | undefined;
}

/** Returns the start of `stderr`, where a launcher or runtime prints its error. Any later output is the hook's. */
export function getStderrPrefix(stderr: string): string {
  return stderr.slice(0, 2000).trimStart();
}

/** Lines are truncated to this length, which bounds the matching time of the rules' patterns. */
const MAX_LINE_LENGTH = 500;

function normalizeLine(line: string): string {
  const prefix = line.slice(0, MAX_LINE_LENGTH);
  return (prefix.includes('\u001b') ? stripVTControlCharacters(prefix) : prefix).trimEnd();
}

/** Longer text is advice for the model or a program's report, which can mention errors without being one. */
export const MAX_DIAGNOSTIC_LENGTH = 400;

/**
 * Returns the text in which a passing hook may report an error: stderr and, for a gate, plain-text stdout (as with
 * `2>&1`).
 */
export function getDiagnosticText({ event, stderr, stdout }: HookRun): string {
  const hasPlainStdout = stdout !== '' && isGateEvent(event) && !stdout.trimStart().startsWith('{');
  return hasPlainStdout ? `${stderr}\n${stdout.slice(0, MAX_DIAGNOSTIC_LENGTH)}` : stderr;
}

/** Skipping the other lines avoids compiling the rules' patterns for a session in which no hook printed a message. */
const mayReportError = (line: string) => line !== '' && !line.startsWith(WITNESS_PREFIX);

/** Caches the lines of the last text, because several rules search the same text consecutively. */
let lineCache = { text: '', lines: [] as string[] };

/** Returns the first line of `text` for which `isMatch` returns true. */
export function findMatchingLine(text: string, isMatch: (line: string) => boolean): string | undefined {
  if (text === '') return undefined;
  if (text !== lineCache.text) lineCache = { text, lines: text.split('\n').map(normalizeLine).filter(mayReportError) };
  return lineCache.lines.find(isMatch);
}

/**
 * Combines `patterns`, which must have no flags, into one. The overhead of each regex call exceeds its matching time.
 */
export function combinePatterns(patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}

/** Returns whether the hook printed a decision or an updated input. If it did, its other errors are not faults. */
export function hasHookResponse({ output }: HookRun): boolean {
  return output.decision !== undefined || output.updatedInput !== undefined;
}
