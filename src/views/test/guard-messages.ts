import { isDeniableInput } from '../../replay/guard-tests/evaluate-guard.ts';
import type { ConditionResult, GuardResult, GuardRun } from '../../replay/guard-tests/guard-model.ts';
import { isStopped } from '../../replay/run-plan.ts';
import { formatCount, formatCountWithNoun, formatNameList } from '../../util/format.ts';

/** Returns the runs on which the guard failed although it passed the control, and whose calls would run. */
export const listOpenFailures = ({ runs, brokenRun }: GuardResult): GuardRun[] =>
  brokenRun ? [] : runs.filter((run) => run.fault && !isStopped(run) && isDeniableInput(run.input));

/** Returns one result for each condition and program with the given `outcome`. */
export function listDistinctConditions(
  { conditions }: GuardResult,
  outcome: ConditionResult['outcome'],
): ConditionResult[] {
  const matchingResults = conditions.filter((result) => result.outcome === outcome);
  return [...Map.groupBy(matchingResults, describeCondition).values()].map(([result]) => result as ConditionResult);
}

export function describeCondition({ condition, program }: ConditionResult): string {
  switch (condition) {
    case 'missing-program':
      return `when ${program ?? 'a program'} is missing`;
    case 'subdirectory':
      return 'from a subdirectory';
    case 'large-input':
      return 'on an input of 1 MB';
  }
}

function formatDecisionCounts({ runs, deniedCount, inputCount }: GuardResult): string {
  const approvalRequestCount = runs.filter((run) => run.answer === 'ask' && isDeniableInput(run.input)).length;
  const totalText = `of ${formatCountWithNoun(inputCount, 'input')}`;
  if (approvalRequestCount === 0) return `denied ${formatCount(deniedCount)} ${totalText}`;
  const approvalText = `asked for approval of ${formatCount(approvalRequestCount)} ${totalText}`;
  return approvalRequestCount === deniedCount
    ? approvalText
    : `denied ${formatCount(deniedCount - approvalRequestCount)} and ${approvalText}`;
}

function describeFailedDenials(runs: GuardRun[]): string {
  const inputText = formatCountWithNoun(runs.length, 'input');
  if (runs.every(({ fault }) => fault?.rule === 'ignored-deny'))
    return `Claude Code would ignore its denial of ${inputText}`;
  return runs.every(({ fault }) => fault?.rule === 'exit-status' && fault.exitCode === 1)
    ? `it exits 1 on ${inputText}, and only exit code 2 denies a call`
    : `it fails on ${inputText}, and a failure does not deny a call`;
}

/** Returns the sentence that follows the guard's name. */
export function formatGuardSummary(result: GuardResult): string {
  const { guard, status, brokenRun, failedDenialRuns, deniedCount, inputCount } = result;
  if (guard.hasDeadMatcher && status !== 'broken') return 'can never run, because its matcher matches no tool';
  const countText = formatDecisionCounts(result);
  switch (status) {
    case 'broken': {
      if (guard.isDropped) return 'never runs, because Claude Code ignores its settings file';
      if (!brokenRun) return 'cannot start';
      const inputText =
        brokenRun.input.origin === 'control' ? `an ordinary ${brokenRun.input.tool} call` : 'every input';
      const verb = brokenRun.fault?.cause === 'timeout' ? 'times out' : 'fails';
      return `${verb} on ${inputText}${isStopped(brokenRun) ? ', and the failure stops the call' : ''}`;
    }
    case 'not-run':
      return `was not run, because it is a hook of type ${guard.hook.handler.type}`;
    case 'fails-open': {
      const phrases = listDistinctConditions(result, 'fails-open').map(describeCondition);
      if (result.failsOpenOn.includes('timeout')) phrases.push('when it reaches its limit');
      if (failedDenialRuns.length > 0)
        phrases.push(`on ${formatCountWithNoun(failedDenialRuns.length, 'other input')}`);
      return `${countText}, and fails open ${formatNameList(phrases, 'and', phrases.length)}`;
    }
    case 'unproven':
      if (failedDenialRuns.length > 0) return `${countText}: ${describeFailedDenials(failedDenialRuns)}`;
      if (guard.inputs.length === 0) return 'was not tested, because no test input matches its matcher and "if" filter';
      return inputCount === 0 ? 'answered no input that it might deny' : countText;
    case 'blocks':
      return deniedCount === 0 ? 'denied only ordinary calls' : countText;
  }
}
