import { truncateAtWord } from '../transcript/truncate-at-word.ts';
import { findDecisiveLine } from './decisive-line.ts';

export const CAUSES = ['timeout', 'failed-to-start', 'non-blocking-exit', 'bad-output', 'async'] as const;
export type Cause = (typeof CAUSES)[number];

/** Describes how a hook failed without returning a decision. */
export interface Failure {
  /** The name of the fault rule that detected the failure. */
  rule: string;
  cause: Cause;
  /** The error message from the hook, its shell or Claude Code, truncated to `MAX_MESSAGE_LENGTH`. */
  message?: string;
  exitCode?: number;
  /** The timeout that expired, if the notice records it. */
  timeoutMs?: number;
  /** The process that Claude Code could not spawn. Spawning it will also fail for the next call. */
  spawn?: 'hook' | 'shell';
  /** Whether newer releases write this kind of notice only once for each hook. */
  writtenOnce?: boolean;
  /** Whether the failure itself blocked the call, as with `onFailure: "block"`. */
  failedClosed?: boolean;
}

export function isSameFailure(a: Failure, b: Failure): boolean {
  return (
    a.rule === b.rule &&
    a.cause === b.cause &&
    a.message === b.message &&
    a.exitCode === b.exitCode &&
    a.timeoutMs === b.timeoutMs &&
    a.spawn === b.spawn &&
    a.writtenOnce === b.writtenOnce &&
    a.failedClosed === b.failedClosed
  );
}

const MAX_MESSAGE_LENGTH = 1000;

export function toFailureMessage(output: string): string | undefined {
  const text = output.trim();
  if (text === '' || text === 'No stderr output') return undefined;
  return truncateAtWord(text, MAX_MESSAGE_LENGTH);
}

/** Like `toFailureMessage`, but appends the line that states the error if truncation would remove it. */
export function toErrorMessage(output: string): string | undefined {
  const message = toFailureMessage(output);
  const line = message !== undefined && output.length > MAX_MESSAGE_LENGTH ? findDecisiveLine(output) : undefined;
  if (line === undefined || findDecisiveLine(message ?? '') === line) return message;
  return `${truncateAtWord(output.trim(), MAX_MESSAGE_LENGTH - line.length - 1)}\n${line}`;
}

/** Whether a value is stated in a record or inferred from other records. */
export type Basis = 'recorded' | 'inferred';
