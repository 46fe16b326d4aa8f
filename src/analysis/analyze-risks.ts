import { FINDING_VERDICTS, type Filter } from '../history/filter.ts';
import type { HistorySnapshot } from '../history/history-snapshot.ts';
import { createSelectionTask, type Selection, type UncheckedPolicy } from '../history/select-calls.ts';
import { RISK_LEVELS } from '../risks/level.ts';
import { type PausableTask, runToCompletion } from '../util/pausable-task.ts';
import { findIncidents, type Incident } from './incidents.ts';
import { includesStoppedCalls, type RiskReview, reviewRisks } from './risk-review.ts';

export interface RiskAnalysis {
  /** The calls of every verdict that have a requested risk. Its `filter` is the one that the user gave. */
  selection: Selection;
  review: RiskReview;
  /** Sorted by severity, most severe first. */
  incidents: Incident[];
  /** The calls whose command was too long or too deeply nested to be parsed completely. */
  unparsedCallIds: string[];
}

/** Finds the risky calls that pass `filter`. If it names no risk, every level is selected. */
export function analyzeRisks(snapshot: HistorySnapshot, filter: Filter): RiskAnalysis {
  return runToCompletion(createRiskAnalysisTask(snapshot, filter));
}

/** Creates a pausable task that computes the same result as `analyzeRisks`. */
export function* createRiskAnalysisTask(snapshot: HistorySnapshot, filter: Filter): PausableTask<RiskAnalysis> {
  const { evidence, settings } = snapshot;
  const riskFilter = { ...filter, all: true, risks: filter.risks ?? [...RISK_LEVELS] };
  const unparsedCallIds: string[] = [];
  // A call with one known risk is still unchecked if the rest of its input may have another.
  const findUncheckedReason: UncheckedPolicy = (call, filterReason) => {
    const ruleReason = evidence.risks.findUncheckedReason(call);
    if (ruleReason === 'oversized-command') unparsedCallIds.push(call.id);
    return call.outcome === 'stopped' && !includesStoppedCalls(filter) ? undefined : (filterReason ?? ruleReason);
  };
  const selection = { ...(yield* createSelectionTask(snapshot, riskFilter, evidence, findUncheckedReason)), filter };
  const review = reviewRisks(selection, evidence.risks, settings.skips);
  // `filter.risks` excludes the ungated calls that have no risk.
  const verdicts = FINDING_VERDICTS.filter((verdict) => filter.verdicts?.includes(verdict) ?? true);
  const ungatedCalls = filter.risks
    ? []
    : (yield* createSelectionTask(snapshot, { ...filter, verdicts }, evidence)).calls;
  const incidents = yield* findIncidents([...review.riskyCalls, ...review.omittedStoppedCalls], ungatedCalls, snapshot);
  return { selection, review, incidents, unparsedCallIds };
}

/** Returns whether `--check` fails: on a high or medium risk that was not stopped, unless the filter selects others. */
export function hasRiskCheckFailure({ review, selection: { filter } }: RiskAnalysis): boolean {
  return review.riskyCalls.some(
    ({ call, risks }) =>
      (call.outcome !== 'stopped' || filter.outcomes || filter.stoppedBy) &&
      (filter.risks || risks.some(({ level }) => level !== 'low')),
  );
}
