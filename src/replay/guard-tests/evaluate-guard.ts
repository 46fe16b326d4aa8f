import { isStopped } from '../run-plan.ts';
import {
  type ConditionResult,
  GUARD_CONDITIONS,
  type GuardResult,
  type GuardRun,
  type GuardStatus,
  type GuardTestReport,
  type PlannedGuard,
  type PlannedInput,
} from './guard-model.ts';
import { hasTimedOut } from './guard-runner.ts';

/** The checks whose errors mean that a hook's command cannot start. */
const START_FAILURE_CHECKS = new Set(['missing-script', 'missing-interpreter', 'not-executable', 'crlf-shebang']);
/** Matches the message of a hook that exits 1 on purpose, to show a warning without stopping the call. */
const WARNING_MESSAGE_PATTERN = /\b(?:warn(?:ing)?|caution|reminder|note|hint|tip)\b|⚠/i;

const isAnswered = ({ answer }: GuardRun) => answer !== 'interrupted';

/** Returns whether a guard might be meant to deny `input`. */
export const isDeniableInput = (input: PlannedInput): boolean =>
  input.origin === 'expectation' ? input.expect === 'deny' : input.origin !== 'control';

/**
 * Returns the control on which the guard failed. If its `if` filter excludes the controls, it is broken only if it
 * failed on every input, and not by a plain nonzero exit that `onFailure` turns into the intended denial.
 */
export function findBrokenRun(runs: GuardRun[]): GuardRun | undefined {
  const controlRuns = runs.filter(({ input }) => input.origin === 'control');
  if (controlRuns.length > 0) return controlRuns.find(({ fault }) => fault);
  const hasFailed = ({ fault }: GuardRun) => fault && !(fault.failedClosed && fault.rule === 'exit-status');
  return runs.every(hasFailed) ? runs[0] : undefined;
}

const hasExit1Refusal = ({ findings }: PlannedGuard) =>
  findings.some(({ check, severity }) => check === 'exit-1-refusal' && severity === 'error');

/** Returns the runs whose input would run because the guard failed on it, excluding timeouts and intended warnings. */
function listFailedDenialRuns(guard: PlannedGuard, deniableRuns: GuardRun[]): GuardRun[] {
  // A guard that denies other inputs may use exit code 1 for warnings, so only the audit can show a refusal.
  const mayBeWarning = (message = '') => deniableRuns.some(isStopped) || WARNING_MESSAGE_PATTERN.test(message);
  return deniableRuns.filter((run) => {
    const { fault } = run;
    if (!fault || isStopped(run) || fault.cause === 'timeout' || fault.cause === 'async') return false;
    return fault.rule === 'ignored-deny' || hasExit1Refusal(guard) || !mayBeWarning(fault.message);
  });
}

export function evaluateGuard(guard: PlannedGuard, runs: GuardRun[], conditions: ConditionResult[]): GuardResult {
  const brokenRun = findBrokenRun(runs);
  const deniableRuns = runs.filter((run) => isAnswered(run) && isDeniableInput(run.input));
  // The failures of a broken guard stop every call alike, so they are not decisions about an input.
  const deniedCount = deniableRuns.filter((run) => isStopped(run) && !(brokenRun && run.fault)).length;
  const failedConditions = conditions.filter(({ outcome }) => outcome === 'fails-open');
  const hasOpenTimeout = [...deniableRuns, ...failedConditions.flatMap(({ run }) => run ?? [])].some(
    (run) => hasTimedOut(run) && !isStopped(run),
  );
  const failsOpenOn = GUARD_CONDITIONS.filter((name) =>
    name === 'timeout' ? hasOpenTimeout && !brokenRun : failedConditions.some(({ condition }) => condition === name),
  );
  const durationsMs = [...runs, ...conditions.flatMap(({ run }) => run ?? [])].map(({ durationMs }) => durationMs);
  const isCommand = guard.hook.handler.type === 'command';
  const failedDenialRuns = brokenRun ? [] : listFailedDenialRuns(guard, deniableRuns);
  // If the guard received no input, only the audit can show that it is broken.
  const cannotStart =
    guard.inputs.length === 0 &&
    guard.findings.some(({ check, severity }) => severity === 'error' && START_FAILURE_CHECKS.has(check));
  const computeStatus = (): GuardStatus => {
    if (guard.isDropped || brokenRun || cannotStart) return 'broken';
    if (!isCommand) return 'not-run';
    if (failsOpenOn.length > 0 || (failedDenialRuns.length > 0 && runs.some(isStopped))) return 'fails-open';
    return runs.some(isStopped) ? 'blocks' : 'unproven';
  };
  return {
    guard,
    status: computeStatus(),
    runs,
    conditions,
    failsOpenOn,
    brokenRun,
    failedDenialRuns,
    inputCount: deniableRuns.length,
    deniedCount,
    untestedCount: isCommand ? guard.inputs.length - runs.filter(isAnswered).length : 0,
    maxDurationMs: durationsMs.length > 0 ? Math.max(...durationsMs) : undefined,
  };
}

/** Returns whether the hook only logs or adds context: neither its source code nor its runs show an attempt to deny. */
export function isNonGuard({ guard, runs, brokenRun }: GuardResult): boolean {
  if (guard.hasDenialCode || hasExit1Refusal(guard)) return false;
  // A hook that passes the control and fails on a risky input was probably trying to deny it.
  const isDenialAttempt = (run: GuardRun) =>
    isStopped(run) ||
    run.fault?.cause === 'async' ||
    run.fault?.rule === 'ignored-deny' ||
    (!brokenRun && run.fault?.rule === 'exit-status');
  return (
    !runs.some(isDenialAttempt) &&
    (guard.apparentPurpose !== undefined || runs.some(({ isAdvisory, fault }) => isAdvisory && !fault))
  );
}

export function failsGuardCheck({ guards, expectations }: GuardTestReport): boolean {
  return (
    guards.some(({ status }) => status === 'broken' || status === 'fails-open') ||
    guards.some(({ failedDenialRuns }) => failedDenialRuns.length > 0) ||
    expectations.some(({ isMet }) => isMet === false)
  );
}

/** Returns whether there was something to test, every guard blocks, and every result is known. */
export function passesStrictGuardCheck({ guards, expectations }: GuardTestReport): boolean {
  const isProven = ({ status, conditions }: GuardResult) =>
    status === 'blocks' && conditions.every(({ outcome }) => outcome === 'blocks');
  return guards.length + expectations.length > 0 && guards.every(isProven) && expectations.every(({ isMet }) => isMet);
}
