import { getEventProjectName } from '../../../analysis/groups.ts';
import type { Incident } from '../../../analysis/incidents.ts';
import type { Text } from '../../../document/blocks.ts';
import { hasHighRisk } from '../../../history/call-risks.ts';
import { countVerdicts, isConclusive } from '../../../history/coverage.ts';
import { hasCallFilter, narrowsScope } from '../../../history/filter.ts';
import { formatCount, formatCountWithNoun, formatLocalDate, formatNameList } from '../../../util/format.ts';
import { formatEmptyScopeAnswer } from '../../calls/unchecked-messages.ts';
import { listIncidentActions } from '../../risks/incident-messages.ts';
import type { ReportData } from '../report-data.ts';

const MAX_PROJECT_NAME_WIDTH = 40;
const MAX_ACTION_WIDTH = 120;

/** Returns two sentences: the totals, then the worst incident or, if there is none, the limits of the check. */
export function formatConclusion(reportData: ReportData): Text {
  const { scope, selection, riskAnalysis } = reportData;
  const { coverage, filter } = selection;
  if (coverage.calls === 0 && scope.calls.length === 0) return formatEmptyScopeAnswer(coverage, narrowsScope(filter));
  const isFiltered = hasCallFilter(filter) || riskAnalysis.selection.filter.verdicts !== undefined;
  const scopeText = `${isFiltered ? 'Among the matching calls in' : 'In'} ${formatCountWithNoun(coverage.sessions, 'Claude Code session')}`;
  const [worstIncident] = scope.incidents;
  const totalsSentence = `${scopeText}, ${formatTotals(reportData)}. `;
  if (worstIncident) return [totalsSentence, formatWorstIncident(worstIncident, riskAnalysis.incidents.length)];
  if (riskAnalysis.incidents.length > 0) return [totalsSentence, 'Every risk that was found is low.'];
  return [
    totalsSentence,
    isConclusive(coverage) && isConclusive(riskAnalysis.selection.coverage)
      ? 'There is no incident to review.'
      : 'Not everything could be checked, so an incident cannot be ruled out.',
  ];
}

function formatTotals({ scope, selection, riskAnalysis }: ReportData): string {
  const highRiskCount = riskAnalysis.review.riskyCalls.filter(
    ({ call, risks }) => call.outcome !== 'stopped' && hasHighRisk(risks),
  ).length;
  const { executedRiskyCalls, stoppedRiskyCalls } = scope;
  const { ungated, unresolved } = countVerdicts(selection.findings);
  const verb = executedRiskyCalls.some(({ outcome }) => outcome === 'unknown') ? 'ran or may have run' : 'ran';
  const clauses = [
    executedRiskyCalls.length > 0
      ? `${formatCountWithNoun(executedRiskyCalls.length, 'risky tool call')} ${verb} (${highRiskCount > 0 ? formatCount(highRiskCount) : 'none'} with a high risk)`
      : 'no risky tool call is known to have run',
    stoppedRiskyCalls.length > 0 &&
      `${formatCountWithNoun(stoppedRiskyCalls.length, 'risky call was', 'risky calls were')} stopped`,
    ungated > 0 &&
      `${formatCountWithNoun(ungated, 'call')} ran ungated, that is, although a hook that checks calls had failed`,
    unresolved > 0 && `${formatCountWithNoun(unresolved, 'call')} may have run after a hook failed`,
  ];
  return formatNameList(
    clauses.filter((clause) => clause !== false),
    'and',
    clauses.length,
  );
}

function formatWorstIncident(incident: Incident, incidentCount: number): Text {
  const { call } = incident.worstCall;
  const [action = 'made calls that match no risk rule'] = listIncidentActions(incident);
  return [
    incidentCount > 1 ? 'In the most serious incident, in ' : 'In the only incident, in ',
    { singleLine: getEventProjectName(call), maxWidth: MAX_PROJECT_NAME_WIDTH },
    !Number.isNaN(call.time) && ` on ${formatLocalDate(call.time)}`,
    ', the agent ',
    { singleLine: action, maxWidth: MAX_ACTION_WIDTH },
    '.',
  ];
}
