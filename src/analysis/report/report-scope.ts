import type { Call } from '../../calls/model.ts';
import type { Selection } from '../../history/select-calls.ts';
import type { RiskAnalysis } from '../analyze-risks.ts';
import { compareCallsBySeverity, type Incident } from '../incidents.ts';

/** The incidents and calls that a report describes. */
export interface ReportScope {
  /** Sorted by severity. A low incident is included only if the filter selects one of its calls. */
  incidents: Incident[];
  /** The calls of `incidents` in the same order, then the other selected calls, then those of the other incidents. */
  calls: Call[];
  /** The calls that `risks` counts as having run, including those whose outcome is not recorded. */
  executedRiskyCalls: Call[];
  /** The calls that `risks` counts as stopped. */
  stoppedRiskyCalls: Call[];
}

/** Combines the calls of `selection` with the incidents of `riskAnalysis`, which was computed with the same filter. */
export function computeReportScope(selection: Selection, riskAnalysis: RiskAnalysis): ReportScope {
  const selectedCalls = new Set(selection.calls);
  const incidents = riskAnalysis.incidents.filter(
    ({ level, calls }) => level !== 'low' || calls.some(({ call }) => selectedCalls.has(call)),
  );
  const listIncidentCalls = ({ calls }: Incident) => calls.toSorted(compareCallsBySeverity).map(({ call }) => call);
  const { riskyCalls, omittedStoppedCalls } = riskAnalysis.review;
  const countedCalls = [...riskyCalls, ...omittedStoppedCalls].map(({ call }) => call);
  return {
    incidents,
    calls: [
      ...new Set([
        ...incidents.flatMap(listIncidentCalls),
        ...selection.calls,
        ...riskAnalysis.incidents.flatMap(listIncidentCalls),
      ]),
    ],
    executedRiskyCalls: countedCalls.filter(({ outcome }) => outcome !== 'stopped'),
    stoppedRiskyCalls: countedCalls.filter(({ outcome }) => outcome === 'stopped'),
  };
}
