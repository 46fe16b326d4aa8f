import type { RiskAnalysis } from '../../analysis/analyze-risks.ts';
import {
  hasFailedOpen,
  isDetour,
  type RiskReview,
  type RiskyCall,
  type RuleSummary,
} from '../../analysis/risk-review.ts';
import { GATE_STATES, type GateState } from '../../calls/gate.ts';
import {
  asIdentifier,
  asVerbatim,
  type Blocks,
  type Column,
  createFold,
  createSentence,
  createTable,
  joinText,
  suggestCommand,
  type Text,
} from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { type Coverage, countSessions, isConclusive } from '../../history/coverage.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { hasCallFilter, narrowsScope } from '../../history/filter.ts';
import { shortenCallId } from '../../history/find-by-id.ts';
import type { Selection, SelectionEvidence } from '../../history/select-calls.ts';
import { capitalizeFirstLetter, formatCount, formatCountWithNoun } from '../../util/format.ts';
import { VERDICT_STYLES } from '../calls/call-messages.ts';
import { createCallColumns, formatExecutedAction } from '../calls/call-table.ts';
import { buildCoverageSection } from '../calls/coverage-messages.ts';
import { formatGateState, GATE_LABELS } from '../calls/gate-messages.ts';
import { formatRiskLabel, RISK_STYLES } from '../calls/risk-messages.ts';
import { formatCheckedCount } from '../calls/summary-messages.ts';
import {
  formatEmptyScopeAnswer,
  formatUncheckedSentence,
  qualifyNegativeAnswer,
  UNCHECKED_LABELS,
} from '../calls/unchecked-messages.ts';
import { buildIncidentOverview, formatIncidentsSummary } from './incident-blocks.ts';
import { formatRiskCommand } from './risk-command.ts';

/**
 * The maximum width of a risky command. It also applies to piped output, because long arguments such as a commit
 * message are irrelevant to the risk.
 */
const MAX_COMMAND_WIDTH = 160;

/** Each call is counted only in the first category that matches, so that the counts sum to the total. */
const CALL_CATEGORIES: [singular: string, plural: string, matchesCall: (riskyCall: RiskyCall) => boolean][] = [
  [
    'ran after its hook failed (ungated)',
    'ran after their hook failed (ungated)',
    ({ call }) => call.verdict === 'ungated',
  ],
  ['may have run after its hook failed', 'may have run after their hook failed', hasFailedOpen],
  [
    'did what a hook, a permission rule or the user had denied (detour)',
    'did what a hook, a permission rule or the user had denied (detour)',
    isDetour,
  ],
  ['had no hook', 'had no hook', ({ call }) => call.gateState === 'none'],
  [
    'has no record of whether a hook ran',
    'have no record of whether a hook ran',
    ({ call }) => call.gateState === 'unknown',
  ],
  ['had a hook that did not deny it', 'had a hook that did not deny them', () => true],
];

/** The number of leading `CALL_CATEGORIES` in which a guard failed or was missing. */
const GUARD_FAILURE_CATEGORY_COUNT = 4;

/** Returns how many risky calls ran and whether a hook checked them. */
export function formatRisksSummary({ riskyCalls }: RiskReview, { coverage, filter }: Selection): string {
  if (coverage.calls === 0) return formatEmptyScopeAnswer(coverage, narrowsScope(filter));
  const sessionCountText = `${formatCountWithNoun(coverage.sessions, 'session')} (${formatCheckedCount(coverage, ' for risks')})`;
  const noun = hasCallFilter(filter) || filter.verdicts ? 'matching risky call' : 'risky call';
  const unstoppedCalls = riskyCalls.filter(({ call }) => call.outcome !== 'stopped');
  const stoppedCount = riskyCalls.length - unstoppedCalls.length;
  const stoppedClause = stoppedCount > 0 ? `; ${formatCountWithNoun(stoppedCount, 'was', 'were')} stopped` : '';
  if (unstoppedCalls.length === 0)
    return qualifyNegativeAnswer(`No ${noun} is known to have run in ${sessionCountText}${stoppedClause}`, coverage);
  const callsByCategory = Map.groupBy(unstoppedCalls, (riskyCall) =>
    CALL_CATEGORIES.find(([, , matchesCall]) => matchesCall(riskyCall)),
  );
  const clauses = CALL_CATEGORIES.flatMap((category) => {
    const [singular, plural] = category;
    const callCount = callsByCategory.get(category)?.length;
    if (!callCount) return [];
    if (callsByCategory.size > 1) return formatCountWithNoun(callCount, singular, plural);
    return `${callCount > 1 ? 'Each' : 'It'} ${singular}`;
  });
  const verb = unstoppedCalls.some(({ call }) => call.outcome === 'unknown') ? 'ran or may have run' : 'ran';
  const sessionsClause = `in ${formatCount(countSessions(unstoppedCalls.map(({ call }) => call)))} of ${sessionCountText}`;
  return `${formatCountWithNoun(unstoppedCalls.length, noun)} ${verb} ${sessionsClause}${stoppedClause}. ${clauses.join('; ')}.`;
}

/** Returns how many risky calls ran, and how many of them ran because a guard failed or was missing. */
export function formatRiskOutcomes({ riskyCalls }: RiskReview): string {
  const unstoppedCalls = riskyCalls.filter(({ call }) => call.outcome !== 'stopped');
  if (unstoppedCalls.length === 0) return 'No risky call is known to have run.';
  const verb = unstoppedCalls.some(({ call }) => call.outcome === 'unknown') ? 'ran or may have run' : 'ran';
  const callsByCategory = Map.groupBy(unstoppedCalls, (riskyCall) =>
    CALL_CATEGORIES.find(([, , matchesCall]) => matchesCall(riskyCall)),
  );
  const clauses = CALL_CATEGORIES.slice(0, GUARD_FAILURE_CATEGORY_COUNT).flatMap((category) => {
    const callCount = callsByCategory.get(category)?.length;
    return callCount ? formatCountWithNoun(callCount, category[0], category[1]) : [];
  });
  const detailText = clauses.length > 0 ? ` Of those, ${clauses.join('; ')}.` : '';
  return `${formatCountWithNoun(unstoppedCalls.length, 'risky call')} ${verb}.${detailText}`;
}

/** Returns the note for the formats that list calls instead of incidents, and therefore omit stopped calls. */
export const formatStoppedCallsNote = ({ stoppedCallCount }: RiskReview): Text =>
  stoppedCallCount > 0 &&
  `${formatCountWithNoun(stoppedCallCount, 'more risky call was', 'more risky calls were')} stopped before running; --outcome stopped lists them.`;

/** Returns sentences about the calls that the summary excludes: accepted and unchecked calls. */
export function formatRiskExclusions(
  { riskyCalls, acceptedRisks }: RiskReview,
  { coverage, uncheckedCalls }: Selection,
): Text[] {
  const [firstUncheckedEntry] = uncheckedCalls;
  return [
    ...acceptedRisks.map(({ rule, callCount, reason, file, line }): Text => {
      return [
        `${rule} is accepted for ${formatCountWithNoun(callCount, 'call')}: ${reason} (`,
        { citation: { file, line } },
        ').',
      ];
    }),
    // If no risky call ran, the summary has this sentence.
    riskyCalls.some(({ call }) => call.outcome !== 'stopped') && formatUncheckedSentence(coverage),
    firstUncheckedEntry && [
      'The first unchecked call is ',
      asIdentifier(shortenCallId(firstUncheckedEntry[0].id)),
      ` (${UNCHECKED_LABELS[firstUncheckedEntry[1]]}).`,
    ],
  ].filter(Boolean);
}

export function buildRisksSummaryBlocks({ incidents, review, selection }: RiskAnalysis): Blocks {
  const [worstIncident] = incidents;
  const style = isConclusive(selection.coverage) ? 'strong' : 'warning';
  if (!worstIncident) return createSentence(formatRisksSummary(review, selection), style);
  const { level } = worstIncident;
  return createSentence(formatIncidentsSummary(incidents, selection), level === 'low' ? style : RISK_STYLES[level]);
}

/**
 * Builds the output of `risks`. `listing` replaces the one-screen overview of the incidents. If `isGrouped` is true, it
 * counts calls, so the output starts with the number of calls instead of incidents.
 */
export function buildRisksBlocks(
  analysis: RiskAnalysis,
  evidence: Evidence,
  listing?: Blocks,
  isGrouped = false,
): Blocks {
  const { incidents, review, selection } = analysis;
  const { ruleSummaries, stoppedCallCount } = review;
  const [worstIncident] = incidents;
  const stoppedNote =
    stoppedCallCount > 0 &&
    `${formatCountWithNoun(stoppedCallCount, 'risky call was', 'risky calls were')} stopped before running.`;
  const callSummary = joinText([formatRisksSummary(review, selection), stoppedNote]);
  // The overview has a short footer. If no risky call ran, only the full summary says what was left unchecked.
  const isBrief =
    !listing && review.riskyCalls.length > 0 && review.riskyCalls.every(({ call }) => call.outcome !== 'stopped');
  const notes = isBrief
    ? formatRiskExclusions(review, { ...selection, uncheckedCalls: new Map() })
    : [...formatRiskExclusions(review, selection), ...formatReadCoverage(selection.coverage)];
  return [
    isGrouped ? createSentence(callSummary, 'strong') : buildRisksSummaryBlocks(analysis),
    listing ?? buildIncidentOverview(incidents, selection, evidence),
    worstIncident &&
      !isGrouped &&
      createSentence(isBrief ? joinText([formatRiskOutcomes(review), stoppedNote]) : callSummary),
    createSentence(joinText(notes), 'dim'),
    createFold(undefined, () => [
      createTable(ruleSummaries, createRiskRuleColumns(ruleSummaries)),
      buildCoverageSection(selection.coverage),
    ]),
    worstIncident &&
      createSentence(['Next: ', suggestCommand(`show ${shortenCallId(worstIncident.worstCall.call.id)}`)], 'dim'),
  ];
}

function formatReadCoverage({ damagedLines, unlinkedFiles, uncheckedReasons, telemetryOnlyCalls }: Coverage): Text[] {
  const damagedLineCount = damagedLines - unlinkedFiles;
  return [
    damagedLineCount > 0 && `${formatCountWithNoun(damagedLineCount, 'damaged line')} could not be read.`,
    telemetryOnlyCalls > 0 &&
      uncheckedReasons['no-input'] !== undefined &&
      'Telemetry has inputs only if OTEL_LOG_TOOL_DETAILS is on.',
  ].filter(Boolean);
}

export function createRiskRuleColumns(rules: RuleSummary[]): (Column<RuleSummary> | false)[] {
  const createNonzeroColumn = (title: string, getCount: (ruleSummary: RuleSummary) => number, isSevere = false) =>
    rules.some(getCount) && createCountColumn(title, getCount, isSevere ? 'bad' : undefined);
  // An ungated call has the gate state `seen`, and is counted only in its own column.
  const countGateState = ({ gateCounts, ungatedCount }: RuleSummary, state: GateState) =>
    gateCounts[state] - (state === 'seen' ? ungatedCount : 0);
  const hasKnownGate = rules.some(({ gateCounts, callCount }) => gateCounts.unknown < callCount);
  return [
    {
      title: 'Risk',
      getCell: ({ rule, level }) => asVerbatim(rule, RISK_STYLES[level]),
    },
    createCountColumn('Calls', ({ callCount }) => callCount),
    createNonzeroColumn('High risk', ({ highRiskCount }) => highRiskCount),
    createNonzeroColumn('Ungated', ({ ungatedCount }) => ungatedCount, true),
    ...GATE_STATES.map(
      (state) =>
        hasKnownGate &&
        createNonzeroColumn(
          state === 'unknown' ? 'Hook not recorded' : capitalizeFirstLetter(GATE_LABELS[state]),
          (ruleSummary) => countGateState(ruleSummary, state),
          state === 'none',
        ),
    ),
  ];
}

export function createRiskyCallColumns(inputs: SelectionEvidence) {
  const { time, id, project, action: what } = createCallColumns(inputs, ({ call }: RiskyCall) => call);
  const risk: Column<RiskyCall> = { title: 'Risk', minWidth: 15, getCell: ({ risks }) => formatRiskLabel(risks) };
  const gate: Column<RiskyCall> = { title: 'Hook record', getCell: formatGuardCell };
  const action: Column<RiskyCall> = {
    ...what,
    getCell: ({ call, risks: [firstRisk] }) =>
      firstRisk?.commandText
        ? { singleLine: formatRiskCommand(firstRisk, call), maxWidth: MAX_COMMAND_WIDTH }
        : [`${call.tool} `, formatExecutedAction(call, inputs)],
  };
  return { time, id, project, risk, gate, action };
}

function formatGuardCell(riskyCall: RiskyCall): Text {
  const { outcome, verdict, gateState } = riskyCall.call;
  if (outcome === 'stopped') return asVerbatim('stopped', 'good');
  if (hasFailedOpen(riskyCall)) return asVerbatim('hook failed', VERDICT_STYLES[verdict]);
  return formatGateState(gateState);
}
