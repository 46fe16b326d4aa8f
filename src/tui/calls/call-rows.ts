import { getEventProjectName } from '../../analysis/groups.ts';
import type { Call } from '../../calls/model.ts';
import { createAttributeMatcher, createFaultMatcher, listGrepTexts } from '../../history/call-matchers.ts';
import { type CallRisks, hasHighRisk } from '../../history/call-risks.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { findInputGap } from '../../history/evidence/input-completeness.ts';
import type { Filter } from '../../history/filter.ts';
import {
  combineMatchers,
  getUncheckedReason,
  type Match,
  type TernaryMatcher,
  type UncheckedReason,
} from '../../history/match.ts';
import { getSelectedVerdicts } from '../../history/select-calls.ts';
import type { HookRegistry } from '../../hooks/hook.ts';
import { testPatternBounded } from '../../settings/bounded-pattern.ts';
import { formatCallCauses, formatCallHookNames } from '../../views/calls/call-table.ts';
import { FOLD_EDGE_CALL_COUNT, getFaultGroupKey, MAX_UNFOLDED_CALL_COUNT } from '../../views/calls/fold-calls.ts';
import { memoizeByItem } from '../lines.ts';
import { isFaulted } from '../snapshot.ts';
import { filterInBatches, type Job } from '../state/use-job.ts';
import { getRiskLabel } from './risk-labels.ts';

/** A group of calls with the same hook and cause, which is displayed as one foldable row. */
export interface CallRun {
  key: string;
  calls: Call[];
  isExpanded: boolean;
}

export type CallRow = Call | CallRun;

export const isRun = (row: CallRow): row is CallRun => 'calls' in row;
export const getRowKey = (row: CallRow): unknown => (isRun(row) ? row.key : row);

export const matchesCallPattern = (call: Call, pattern: RegExp, evidence: Evidence): boolean =>
  matchCallPattern(call, pattern, evidence) === 'match';

function matchCallPattern(call: Call, pattern: RegExp, evidence: Evidence): Match {
  const { id, verdict, tool, context } = call;
  const texts = [
    id,
    verdict,
    tool,
    getEventProjectName(call),
    context.session.id,
    formatCallHookNames(call),
    formatCallCauses(call),
    ...call.faults.map(({ cause }) => cause),
  ];
  if (texts.some((text) => pattern.test(text))) return 'match';
  const input = evidence.readInput(call);
  const isMatch =
    listGrepTexts(call, input, evidence).some((text) => testPatternBounded(pattern, text)) ||
    evidence.risks.getRisks(call).some(({ rule }) => pattern.test(rule) || pattern.test(getRiskLabel(rule)));
  return isMatch ? 'match' : (findInputGap(call, input) ?? 'no-match');
}

/**
 * Returns a matcher for all filters except verdict and faults. Search results are cached, so each call is read once
 * across snapshots.
 */
export function createCallMatcher(
  filter: Filter,
  pattern: RegExp | undefined,
  evidence: Evidence,
): TernaryMatcher<Call> {
  const matchCall = combineMatchers<Call>(
    createAttributeMatcher(filter, evidence),
    pattern && ((call) => matchCallPattern(call, pattern, evidence)),
  );
  return pattern || filter.grep || filter.files ? memoizeByItem(matchCall) : matchCall;
}

interface CallMatches {
  calls: Call[];
  /** If `calls` is empty, the calls that match every filter except the verdict. */
  otherVerdictCalls?: Call[];
  /** The reason for each call of a selected verdict for which a filter is unknown. Partial results omit it. */
  uncheckedReasons?: UncheckedReason[];
}

/** Returns the calls in `allCalls` that match `filter` and `matchCall`, newest first. */
export function* findMatchingCalls(
  allCalls: readonly Call[],
  filter: Filter,
  registry: HookRegistry,
  matchCall: TernaryMatcher<Call>,
  isSearching: boolean,
): Job<CallMatches> {
  const verdicts = getSelectedVerdicts(filter);
  const matchFilters = combineMatchers(createFaultMatcher(filter, registry), matchCall);
  const uncheckedReasons: UncheckedReason[] = [];
  const matchesFilters = (call: Call) => {
    const match = matchFilters(call);
    const reason = getUncheckedReason(match);
    if (reason && verdicts.includes(call.verdict)) uncheckedReasons.push(reason);
    return match === 'match';
  };
  const listByVerdict = (isIncluded: boolean) =>
    allCalls.filter((call) => verdicts.includes(call.verdict) === isIncluded).reverse();
  const calls = yield* filterInBatches(
    listByVerdict(true),
    matchesFilters,
    (partialCalls): CallMatches => ({ calls: partialCalls }),
  );
  if (calls.length > 0 || !isSearching) return { calls, uncheckedReasons };
  yield { calls, uncheckedReasons };
  return { calls, uncheckedReasons, otherVerdictCalls: yield* filterInBatches(listByVerdict(false), matchesFilters) };
}

/**
 * Returns the rows for `calls`, folded as in `ungated list`. An expanded run keeps its row, so that it can be folded
 * again. High-risk calls and the call identified by `selectedKey` are never folded.
 */
export function* buildFoldedRows(
  calls: Call[],
  risks: CallRisks,
  isRunExpanded: (key: string) => boolean,
  selectedKey: unknown,
): Job<CallRow[]> {
  const groups = new Map<string, Call[]>();
  yield* filterInBatches(calls.filter(isFaulted), (call) => {
    const key = getFaultGroupKey(call);
    return groups.get(key)?.push(call) ?? groups.set(key, [call]);
  });
  const runsByCall = new Map<Call, CallRun>();
  for (const [key, group] of groups) {
    const isExpanded = isRunExpanded(key);
    const foldableCalls =
      group.length > MAX_UNFOLDED_CALL_COUNT ? group.slice(FOLD_EDGE_CALL_COUNT, -FOLD_EDGE_CALL_COUNT) : [];
    const run = {
      key,
      isExpanded,
      calls: yield* filterInBatches(
        foldableCalls,
        (call) => isExpanded || (call !== selectedKey && !hasHighRisk(risks.getRisks(call))),
      ),
    };
    for (const call of run.calls) runsByCall.set(call, run);
  }
  const rows: CallRow[] = [];
  for (const call of calls) {
    const run = isFaulted(call) ? runsByCall.get(call) : undefined;
    if (run?.calls[0] === call) rows.push(run);
    if (!run || run.isExpanded) rows.push(call);
  }
  return rows;
}
