import { TextCache } from '../../util/text-cache.ts';
import { type Failure, toErrorMessage } from '../failure.ts';
import type { FaultRule, HookRun } from './fault-rule.ts';
import { admittedFailureRule } from './rules/admitted-failure.ts';
import { asyncBlockRule } from './rules/async-block.ts';
import { couldNotRunRule } from './rules/could-not-run.ts';
import { crashTraceRule } from './rules/crash-trace.ts';
import { exitStatusRule } from './rules/exit-status.ts';
import { ignoredDenyRule } from './rules/ignored-deny.ts';
import { lostToolRule } from './rules/lost-tool.ts';
import { notReachedRule } from './rules/not-reached.ts';
import { nothingToRunRule } from './rules/nothing-to-run.ts';
import { osErrorRule } from './rules/os-error.ts';
import { policyRunnerRule } from './rules/policy-runner.ts';
import { rejectedOutputRule } from './rules/rejected-output.ts';
import { shellErrorRule } from './rules/shell-error.ts';
import { timedOutRule } from './rules/timed-out.ts';

/** The first matching rule determines a run's failure, so the more specific rules come first. */
export const FAULT_RULES: readonly FaultRule[] = [
  timedOutRule,
  asyncBlockRule,
  rejectedOutputRule,
  couldNotRunRule,
  notReachedRule,
  nothingToRunRule,
  ignoredDenyRule,
  policyRunnerRule,
  lostToolRule,
  shellErrorRule,
  crashTraceRule,
  admittedFailureRule,
  osErrorRule,
  exitStatusRule,
];

const MAX_CACHED_OUTPUT_LENGTH = 2000;
/** The recent runs in which no rule matched, keyed by stderr. A hook that prints a warning repeats it on every call. */
const passingRuns = new TextCache<HookRun>({ slotCount: 61, maxTextLength: MAX_CACHED_OUTPUT_LENGTH });

/** `output` is not compared, since `stdout` and `event` determine it. */
const isSameRun = (a: HookRun, b: HookRun) =>
  a.stdout === b.stdout &&
  a.event === b.event &&
  a.classification === b.classification &&
  a.exitCode === b.exitCode &&
  a.timeoutMs === b.timeoutMs &&
  a.isHookStderr === b.isHookStderr;

/** Returns the failure that the first matching rule finds in `run`, or undefined if no rule matches. */
export function findRunFailure(run: HookRun): Failure | undefined {
  const passingRun = passingRuns.get(run.stderr);
  if (passingRun && isSameRun(run, passingRun)) return undefined;
  for (const rule of FAULT_RULES) {
    const details = rule.classifications.includes(run.classification) && rule.findFailure(run);
    if (details) return createRuleFailure(rule, { message: run.stderr, exitCode: run.exitCode, ...details });
  }
  if (run.stdout.length <= MAX_CACHED_OUTPUT_LENGTH) passingRuns.set(run.stderr, run);
  return undefined;
}

/**
 * Creates a failure with the rule's name and cause. Callers use it directly if they know the cause without parsing
 * output.
 */
export function createRuleFailure({ name, cause }: FaultRule, details: Partial<Failure> = {}): Failure {
  return { rule: name, cause, ...details, message: toErrorMessage(details.message ?? '') };
}
