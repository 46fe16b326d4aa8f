import { getEventProjectName } from '../../../analysis/groups.ts';
import type { Incident } from '../../../analysis/incidents.ts';
import { hasFailedOpen } from '../../../analysis/risk-review.ts';
import {
  type Blocks,
  createEntry,
  createFieldList,
  createList,
  createSection,
  createSentence,
  joinText,
  type Text,
  type TextStyle,
} from '../../../document/blocks.ts';
import { countVerdicts, hasCoverageGaps, isConclusive } from '../../../history/coverage.ts';
import { selectsAnyVerdict } from '../../../history/filter.ts';
import type { RiskLevel } from '../../../risks/level.ts';
import { formatCount, formatCountWithNoun, formatNameList } from '../../../util/format.ts';
import { STOP_SOURCE_LABELS } from '../../calls/call-messages.ts';
import { RISK_STYLES } from '../../calls/risk-messages.ts';
import { formatSelectionDescription } from '../../calls/summary-messages.ts';
import { formatUncheckedSentence } from '../../calls/unchecked-messages.ts';
import { formatRiskyAction } from '../../risks/incident-blocks.ts';
import { formatIncidentAction, formatIncidentGuards } from '../../risks/incident-messages.ts';
import { formatRiskOutcomes } from '../../risks/risks-document.ts';
import { listRecommendedActions } from '../recommended-actions.ts';
import type { ReportData } from '../report-data.ts';
import { formatConclusion } from './conclusion.ts';
import { formatOngoingFailures } from './hook-failures.ts';
import { formatIncidentTitle } from './incidents.ts';

// These limits keep the summary on one A4 or Letter page. The later sections have the complete text.
const MAX_INCIDENT_COUNT = 3;
const MAX_ACTION_COUNT = 4;
const MAX_WIDTHS = {
  prompt: 90,
  call: 85,
  incidentAction: 190,
  incidentGuards: 190,
  selection: 120,
  field: 240,
  unchecked: 360,
  action: 360,
};

const truncateText = (text: Text, maxWidth: number): Text => text && { singleLine: text, maxWidth };

/** Builds the first page, which is written to be read without the rest of the report. */
export function buildSummarySection(reportData: ReportData): Blocks {
  const { selection } = reportData;
  return createSection(
    'Summary',
    createSentence(formatConclusion(reportData), 'strong'),
    buildMetrics(reportData),
    selectsAnyVerdict(selection.filter) &&
      createSentence(
        truncateText(`This report is about ${formatSelectionDescription(selection)}.`, MAX_WIDTHS.selection),
        'dim',
      ),
    buildTopIncidentsSection(reportData),
    buildGuardsSection(reportData),
    buildActionsSection(reportData),
  );
}

function buildMetrics({ scope, selection, riskAnalysis }: ReportData): Blocks {
  const countIncidents = (level: RiskLevel) =>
    riskAnalysis.incidents.filter((incident) => incident.level === level).length;
  const metrics: [count: number, singularLabel: string, pluralLabel: string, style: TextStyle][] = [
    [countIncidents('high'), 'high-risk incident', 'high-risk incidents', RISK_STYLES.high],
    [countIncidents('medium'), 'medium-risk incident', 'medium-risk incidents', RISK_STYLES.medium],
    [countIncidents('low'), 'low-risk incident', 'low-risk incidents', RISK_STYLES.low],
    [scope.executedRiskyCalls.length, 'risky call not stopped', 'risky calls not stopped', 'warning'],
    [scope.stoppedRiskyCalls.length, 'risky call stopped', 'risky calls stopped', 'good'],
    [countVerdicts(selection.findings).ungated, 'call ran after a hook failed', 'calls ran after a hook failed', 'bad'],
  ];
  return {
    kind: 'metrics',
    metrics: metrics.map(([count, singularLabel, pluralLabel, style]) => ({
      count: formatCount(count),
      label: count === 1 ? singularLabel : pluralLabel,
      style: count > 0 ? style : 'plain',
    })),
  };
}

/** Builds the worst incidents. One that has the same level, project and description as a worse one is skipped. */
function buildTopIncidentsSection(reportData: ReportData): Blocks {
  const { scope, riskAnalysis } = reportData;
  const entriesByKey = new Map<string, Blocks>();
  let hasSkippedIncident = false;
  for (const [index, incident] of scope.incidents.entries()) {
    if (entriesByKey.size === MAX_INCIDENT_COUNT) break;
    const key = JSON.stringify([
      incident.level,
      getEventProjectName(incident.worstCall.call),
      formatIncidentAction(incident),
      incident.calls.some(hasFailedOpen),
    ]);
    if (entriesByKey.has(key)) hasSkippedIncident = true;
    else entriesByKey.set(key, buildIncidentEntry(incident, index, reportData));
  }
  const definition = 'An incident is what the agent did or tried after one prompt from a user.';
  return (
    entriesByKey.size > 0 &&
    createSection(
      `Top incidents (${entriesByKey.size} of ${formatCount(riskAnalysis.incidents.length)})`,
      createSentence(
        [definition, hasSkippedIncident && ' The numbers skip repeats, which the Incidents section lists.'],
        'dim',
      ),
      [...entriesByKey.values()],
    )
  );
}

function buildIncidentEntry(incident: Incident, index: number, { evidence }: ReportData): Blocks {
  return createEntry(
    { title: formatIncidentTitle(incident, index), style: RISK_STYLES[incident.level] },
    createFieldList(
      ['Prompt', truncateText(incident.prompt?.text, MAX_WIDTHS.prompt)],
      ['Agent', truncateText(formatIncidentAction(incident), MAX_WIDTHS.incidentAction)],
      ['Worst call', truncateText(formatRiskyAction(incident.worstCall, evidence), MAX_WIDTHS.call)],
      ['Guards', truncateText(formatIncidentGuards(incident), MAX_WIDTHS.incidentGuards)],
    ),
  );
}

function buildGuardsSection(reportData: ReportData): Blocks {
  const { scope, selection, riskAnalysis } = reportData;
  const { review, selection: riskSelection } = riskAnalysis;
  const { coverage } = selection;
  const acceptedRules = [...new Set(review.acceptedRisks.map(({ rule }) => rule))];
  const { blind: blindCount = 0, ...uncheckedReasons } = coverage.uncheckedReasons;
  // A blind call is checked for risks, so it is stated apart from the calls that were not.
  const blindText =
    blindCount > 0 &&
    `More hooks may have failed: for ${formatCountWithNoun(blindCount, 'call')}, the transcript cannot show a hook failure.`;
  const uncheckedText =
    formatUncheckedSentence({
      ...coverage,
      uncheckedReasons,
      uncheckedCalls: coverage.uncheckedCalls - blindCount,
      checkedCalls: coverage.checkedCalls + blindCount,
    }) ??
    formatUncheckedSentence(riskSelection.coverage) ??
    (!blindText && hasCoverageGaps(coverage) && 'Some records are missing or damaged.');
  const fields: [string, Text][] = [
    ['Stopped', formatStoppedCalls(scope)],
    ['Not stopped', formatRiskOutcomes(review)],
    ['Hook failures', formatHookFailures(reportData)],
    [
      'Accepted',
      acceptedRules.length > 0 &&
        `The project's configuration accepts ${formatNameList(acceptedRules)}, which the counts leave out.`,
    ],
    ['Not checked', [blindText, uncheckedText].filter(Boolean).join(' ') || 'No gap in the transcripts was found.'],
  ];
  return (
    coverage.calls > 0 &&
    createSection(
      'What the guards stopped and missed',
      createSentence(
        'The guards are permission checks and hooks, which are scripts that can deny a call before it runs.',
        'dim',
      ),
      createFieldList(
        ...fields.map(([name, text]): [string, Text] => [
          name,
          truncateText(text, name === 'Not checked' ? MAX_WIDTHS.unchecked : MAX_WIDTHS.field),
        ]),
      ),
    )
  );
}

function formatHookFailures(reportData: ReportData): string {
  const { ungated, unresolved } = countVerdicts(reportData.selection.findings);
  const sentences = [
    ungated > 0 && `${formatCountWithNoun(ungated, 'call')} in all, risky or not, ran after a hook failed.`,
    unresolved > 0 && `${formatCountWithNoun(unresolved, 'call')} may have run after a hook failed.`,
    formatOngoingFailures(reportData),
  ];
  return sentences.filter(Boolean).join(' ');
}

function formatStoppedCalls({ stoppedRiskyCalls }: ReportData['scope']): string {
  if (stoppedRiskyCalls.length === 0) return 'No risky call was stopped.';
  const sourceTexts = [...Map.groupBy(stoppedRiskyCalls, ({ stoppedBy }) => stoppedBy)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(
      ([source, { length }]) =>
        `${formatCount(length)} by ${source ? STOP_SOURCE_LABELS[source] : 'an unrecorded cause'}`,
    );
  return `${formatCountWithNoun(stoppedRiskyCalls.length, 'risky call was', 'risky calls were')} stopped: ${sourceTexts.join(', ')}.`;
}

/** Returns the advice for a report in which no rule or hook failure has an action. */
function formatDefaultAction({ scope, selection, riskAnalysis }: ReportData): string {
  if (scope.incidents.length > 0) return 'Check the calls of the incidents, which the next pages describe.';
  return isConclusive(selection.coverage) && isConclusive(riskAnalysis.selection.coverage)
    ? 'The calls in this report need no action.'
    : 'Read the Coverage section, which says what could not be checked and why.';
}

function buildActionsSection(reportData: ReportData): Blocks {
  const actions = listRecommendedActions(reportData);
  const visibleActions = actions.slice(0, MAX_ACTION_COUNT);
  // A failing hook affects every later call, so one hook action is always shown.
  const firstHookAction = actions.find(({ kind }) => kind === 'hook');
  if (firstHookAction && !visibleActions.includes(firstHookAction)) visibleActions.splice(-1, 1, firstHookAction);
  const omittedCount = actions.length - visibleActions.length;
  return createSection(
    'What to do',
    createList(visibleActions.map(({ text }) => truncateText(text, MAX_WIDTHS.action))) ??
      createSentence(formatDefaultAction(reportData)),
    actions.length > 0 &&
      createSentence(
        joinText([
          omittedCount > 0 && `The Fixes section has ${formatCountWithNoun(omittedCount, 'more action')}.`,
          'The evidence follows, worst first.',
        ]),
        'dim',
      ),
  );
}
