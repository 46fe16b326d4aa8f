import type { Call } from '../../calls/model.ts';
import type { FoldRow } from '../../document/blocks.ts';
import type { CallRisks } from '../../history/call-risks.ts';
import { computeTimeRange, countSessions } from '../../history/coverage.ts';
import { formatCountWithNoun, formatTimeRange } from '../../util/format.ts';
import { CAUSE_LABELS, STOP_SOURCE_LABELS, VERDICT_QUALIFIERS } from './call-messages.ts';
import { partitionByHighRisk } from './risk-messages.ts';

/** A group of calls with the same hook and cause is folded if it has more calls than this. */
export const MAX_UNFOLDED_CALL_COUNT = 10;
/** The number of calls that stay visible at the start and at the end of a folded group. */
export const FOLD_EDGE_CALL_COUNT = 3;

/** Returns a key that is equal for calls with the same verdict, gate state, stop source, failed hooks and causes. */
export function getFaultGroupKey({ verdict, faults, gateState, stoppedBy }: Call): string {
  let key = `${verdict} ${gateState} ${stoppedBy}`;
  for (const { notice, cause } of faults) key += `\0${notice.command ?? notice.hook}\0${cause}`;
  return key;
}

/** Returns the summary row text for `foldedCalls`, which all have the same `getFaultGroupKey`. */
export function formatFoldSummary(foldedCalls: Call[]): string {
  const [{ verdict, faults, stoppedBy }] = foldedCalls as [Call];
  const { from, to } = computeTimeRange(foldedCalls);
  const faultsText = faults.map(({ notice, cause }) => `${notice.hook} (${CAUSE_LABELS[cause]})`).join(', ');
  const qualifier = faultsText ? `after a failure of ${faultsText}` : VERDICT_QUALIFIERS[verdict];
  const stoppedClause = stoppedBy ? `, stopped by ${STOP_SOURCE_LABELS[stoppedBy]},` : '';
  const scopeClause = `in ${formatCountWithNoun(countSessions(foldedCalls), 'session')}, ${formatTimeRange(from, to)}`;
  return `${formatCountWithNoun(foldedCalls.length, 'more call')} ${qualifier}${stoppedClause} ${scopeClause}`;
}

/**
 * Folds large groups of calls with the same faults, so that one broken hook does not hide the other faults. The summary
 * row replaces the first folded call. Calls with a high risk are never folded and are listed first.
 */
export function foldCalls(allCalls: readonly Call[], risks: CallRisks): (Call | FoldRow)[] {
  const [highRiskCalls, otherCalls] = partitionByHighRisk(allCalls, risks);
  const foldRowByCall = new Map<Call, FoldRow | undefined>();
  for (const group of Map.groupBy(otherCalls, getFaultGroupKey).values()) {
    if (group.length <= MAX_UNFOLDED_CALL_COUNT) continue;
    const foldedCalls = group.slice(FOLD_EDGE_CALL_COUNT, -FOLD_EDGE_CALL_COUNT);
    for (const call of foldedCalls)
      foldRowByCall.set(call, call === foldedCalls[0] ? { foldSummary: formatFoldSummary(foldedCalls) } : undefined);
  }
  return [
    ...highRiskCalls,
    ...otherCalls.flatMap((call) => (foldRowByCall.has(call) ? (foldRowByCall.get(call) ?? []) : call)),
  ];
}
