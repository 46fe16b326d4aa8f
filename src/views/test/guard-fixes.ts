import { diagnoseFailure } from '../../analysis/hooks/likely-cause.ts';
import { getFailClosedAdvice, removeOnFailureAdvice } from '../../audit/advice.ts';
import type { Failure } from '../../calls/failure.ts';
import type { ConditionResult, GuardResult, PlannedGuard } from '../../replay/guard-tests/guard-model.ts';
import { quoteShellWord } from '../../util/quote-shell-word.ts';
import { listDistinctConditions, listOpenFailures } from './guard-messages.ts';

const ADD_TESTS_ADVICE = 'Add a call that it should deny to "tests" in .ungated.json.';

export interface GuardFix {
  /** The defect that the audit found in the guard's code or settings. */
  cause?: string;
  fix: string;
}

/** Returns the fixes for a guard, without duplicates. `release` is the user's Claude Code release, if it is known. */
export function listGuardFixes(result: GuardResult, release: string | undefined): GuardFix[] {
  const { guard, status, brokenRun } = result;
  // A warning is only a possible cause, so it is shown only if the guard denied nothing.
  const findings = guard.findings.filter(({ severity }) => severity === 'error' || result.deniedCount === 0);
  const hasAuditError = findings.some(({ severity }) => severity === 'error');
  const failure = (brokenRun ?? listOpenFailures(result).find(({ fault }) => fault?.cause !== 'timeout'))?.fault;
  const findingFixes = (status === 'blocks' && !failure ? [] : findings).map(({ message, fix }) => ({
    cause: message,
    fix: removeOnFailureAdvice(fix),
  }));
  const fixes = failure && !hasAuditError ? [formatFailureFix(failure, brokenRun !== undefined)] : [];
  const failClosedAdvice = getFailClosedAdvice(guard.entries[0], { release });
  const failedConditions = listDistinctConditions(result, 'fails-open');
  fixes.push(...failedConditions.map((condition) => formatConditionFix(condition, guard)));
  const hasTimeout = result.failsOpenOn.includes('timeout');
  if (hasTimeout) fixes.push('Make the hook faster, or raise its "timeout".');
  // `onFailure` has no effect on a hook that exits 0. With a relative path, it would stop every call after a `cd`.
  const hasDetectableFailure = hasTimeout || failedConditions.some(({ run }) => run?.fault?.exitCode);
  if (failClosedAdvice && hasDetectableFailure)
    fixes.push(
      result.failsOpenOn.includes('subdirectory')
        ? `${failClosedAdvice} Correct the paths first, or the hook will deny every call after a cd.`
        : failClosedAdvice,
    );
  if (
    status === 'unproven' &&
    fixes.length === 0 &&
    !hasAuditError &&
    !result.runs.some(({ isAbandoned }) => isAbandoned)
  )
    fixes.push(ADD_TESTS_ADVICE);
  return [...findingFixes, ...[...new Set(fixes)].map((fix) => ({ fix }))];
}

function formatFailureFix(failure: Failure, isBroken: boolean): string {
  if (failure.rule === 'exit-status' && !isBroken)
    return 'To deny a call, exit 2. With any other exit code, the call runs.';
  if (failure.rule === 'exit-status' && !failure.message)
    return 'End the hook with exit 0 for a call that it allows. A final test or grep that does not match exits 1.';
  return diagnoseFailure(failure).fix;
}

function formatConditionFix(
  { condition, program = '', run }: ConditionResult,
  { hook: { handler } }: PlannedGuard,
): string {
  switch (condition) {
    case 'missing-program': {
      // With `args`, Claude Code starts the program without a shell.
      const location =
        'args' in handler && handler.args ? 'a shell script that wraps the hook' : 'the hook\'s "command"';
      const errorMessage = quoteShellWord(`${program} is not installed`);
      return `To deny calls when ${program} is missing, start ${location} with: command -v ${quoteShellWord(program)} >/dev/null || { echo ${errorMessage} >&2; exit 2; };`;
    }
    case 'subdirectory':
      return 'Start the path of the script, and of each file that it reads, with "$CLAUDE_PROJECT_DIR".';
    case 'large-input':
      if (run?.fault?.cause === 'timeout') return 'Deny an input that is too large to check in time.';
      return /argument list too long|E2BIG/i.test(run?.fault?.message ?? '')
        ? 'Pass the input to other programs on stdin, because an argument or environment variable cannot hold 1 MB.'
        : 'Read all of stdin, and do not pass the input as an argument. With pipefail, replace grep -q with grep >/dev/null.';
  }
}
