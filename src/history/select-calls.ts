import { type Call, compareByTime, VERDICTS, type Verdict } from '../calls/model.ts';
import { type PausableTask, runToCompletion } from '../util/pausable-task.ts';
import {
  createAttributeMatcher,
  createFaultMatcher,
  createVerdictMatcher,
  findFaultGap,
  type SelectionEvidence,
} from './call-matchers.ts';
import { type Coverage, computeCoverage } from './coverage.ts';
import { mayHaveNestedCalls } from './evidence/input-completeness.ts';
import type { FileChange } from './file-change.ts';
import {
  createScopeMatcher,
  FINDING_VERDICTS,
  type Filter,
  isInScopeMatch,
  narrowsScope,
  selectsAnyVerdict,
} from './filter.ts';
import { combineMatchers, getUncheckedReason, type UncheckedReason } from './match.ts';
import type { ScannedHistory } from './scan/scan.ts';

export type { SelectionEvidence };

export interface Selection {
  filter: Filter;
  /** The calls that pass the scope filters, regardless of verdict. */
  scopedCalls: readonly Call[];
  /** The calls in scope that pass every filter, oldest first. */
  calls: Call[];
  /** What each call that matches `filter.files` did to the file. It can include calls that another filter excludes. */
  fileChanges: ReadonlyMap<Call, FileChange>;
  /** The ungated and unresolved calls that pass every filter except the verdict filter. */
  findings: Call[];
  /** The calls that no filter excludes and that could not be checked. `coverage` counts them. */
  uncheckedCalls: ReadonlyMap<Call, UncheckedReason>;
  coverage: Coverage;
}

/**
 * Returns why a command cannot answer its own question for `call`, which no filter excludes, or undefined if it can.
 * `filterReason` is set if a filter is unknown for the call.
 */
export type UncheckedPolicy = (call: Call, filterReason: UncheckedReason | undefined) => UncheckedReason | undefined;

/** The policy for the question whether a gate failed, which has no answer for a blind call. */
const findFaultUncheckedReason: UncheckedPolicy = (call, filterReason) => filterReason ?? findFaultGap(call);

export function getSelectedVerdicts(filter: Filter): readonly Verdict[] {
  return filter.verdicts ?? (filter.all || selectsAnyVerdict(filter) ? VERDICTS : FINDING_VERDICTS);
}

/**
 * Returns whether `--check` fails: on any selected call if the filter names verdicts, gates, outcomes, stop sources,
 * risks or files, and otherwise on any finding.
 */
export function hasCheckFailure({ filter, calls, findings }: Selection): boolean {
  return (filter.verdicts || selectsAnyVerdict(filter) ? calls : findings).length > 0;
}

/**
 * Applies `filter` to `history`, and returns the matching calls together with the coverage of its scope. `evidence` is
 * needed only for `filter.grep`, `filter.risks` and `filter.files`.
 */
export function selectCalls(...args: Parameters<typeof createSelectionTask>): Selection {
  return runToCompletion(createSelectionTask(...args));
}

/** Creates a pausable task that computes the same result as `selectCalls`. */
export function* createSelectionTask(
  history: ScannedHistory,
  filter: Filter,
  evidence: SelectionEvidence | undefined,
  findUncheckedReason: UncheckedPolicy = findFaultUncheckedReason,
): PausableTask<Selection> {
  const verdicts = getSelectedVerdicts(filter);
  const matchScope = createScopeMatcher(filter);
  const matchVerdict = createVerdictMatcher(verdicts);
  const fileChanges = new Map<Call, FileChange>();
  const matchAttributes = combineMatchers(
    createFaultMatcher(filter, history.hooks),
    createAttributeMatcher(filter, evidence, history, fileChanges),
  );
  const scopedCalls = narrowsScope(filter)
    ? history.calls.filter((call) => isInScopeMatch(matchScope(call)))
    : history.calls;
  const candidateCalls = verdicts.includes('clear')
    ? history.calls
    : history.calls.filter((call) => call.verdict !== 'clear' || mayHaveNestedCalls(call));
  const readsInputs = Boolean(filter.grep || filter.risks || filter.files);
  const calls: Call[] = [];
  const findings: Call[] = [];
  const uncheckedCalls = new Map<Call, UncheckedReason>();
  for (const call of candidateCalls) {
    const scopeMatch = matchScope(call);
    const verdictMatch = matchVerdict(call);
    const isFinding = FINDING_VERDICTS.includes(call.verdict);
    if (scopeMatch === 'no-match' || (verdictMatch === 'no-match' && !isFinding)) continue;
    if (readsInputs) yield;
    const attributeMatch = matchAttributes(call);
    if (attributeMatch === 'no-match') continue;
    if (attributeMatch === 'match' && isInScopeMatch(scopeMatch)) {
      if (verdictMatch === 'match') calls.push(call);
      if (isFinding) findings.push(call);
    }
    if (verdictMatch === 'no-match') continue;
    const reason = findUncheckedReason(
      call,
      getUncheckedReason(scopeMatch) ?? getUncheckedReason(attributeMatch) ?? getUncheckedReason(verdictMatch),
    );
    if (reason) uncheckedCalls.set(call, reason);
  }
  return {
    filter,
    scopedCalls,
    calls: calls.sort(compareByTime),
    fileChanges,
    findings: findings.sort(compareByTime),
    uncheckedCalls,
    coverage: computeCoverage(history, filter, scopedCalls, uncheckedCalls),
  };
}

/**
 * Returns whether the calls that `filter` selects justify evaluating the risk rules during the scan. With `grep` or
 * `files`, only the risks of the matching calls are needed, unless `risks` selects by them.
 */
export function needsRisksOfManyCalls(filter: Filter): boolean {
  return getSelectedVerdicts(filter) !== FINDING_VERDICTS && (!(filter.grep || filter.files) || Boolean(filter.risks));
}
