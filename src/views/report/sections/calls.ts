import { getToolEffect } from '../../../analysis/report/effect.ts';
import type { Call, Outcome } from '../../../calls/model.ts';
import {
  asCode,
  asIdentifier,
  asVerbatim,
  type Blocks,
  createEntry,
  createSection,
  createSentence,
  type Section,
  suggestCommand,
} from '../../../document/blocks.ts';
import { readCallDetails } from '../../../history/evidence/call-details.ts';
import { findMostSevere, type RiskLevel } from '../../../risks/level.ts';
import { formatCount, formatCountWithNoun } from '../../../util/format.ts';
import { VERDICT_HEADINGS, VERDICT_STYLES } from '../../calls/call-messages.ts';
import { buildCallTable } from '../../calls/call-table.ts';
import { RISK_STYLES } from '../../calls/risk-messages.ts';
import { buildCallBlocks, formatCallTitle } from '../../show/call-blocks.ts';
import type { ReportData } from '../report-data.ts';
import { MAX_DETAILED_CALL_COUNT, MAX_ROW_ACTION_WIDTH, selectDetailedCalls } from '../select-detailed-calls.ts';

const OUTCOME_LABELS: Record<Outcome, string> = { ran: 'ran', stopped: 'stopped', unknown: 'may have run' };

export function buildCallsSection({ scope, selection, history, evidence, isExpanded }: ReportData): Blocks {
  const { calls } = scope;
  const { findings } = selection;
  const listedCalls = new Set(selection.calls);
  const findRiskLevel = (call: Call) => findMostSevere(evidence.risks.getRisks(call))?.level;
  const {
    high: highRiskCalls = [],
    medium: mediumRiskCalls = [],
    low: lowRiskCalls = [],
    other: otherCalls = [],
  } = Object.groupBy(calls, (call) => {
    const level = findRiskLevel(call);
    return !level || (level === 'low' && listedCalls.has(call)) ? 'other' : level;
  });
  const detailedCalls = new Set(
    isExpanded
      ? calls
      : [
          ...[...highRiskCalls, ...mediumRiskCalls].slice(0, MAX_DETAILED_CALL_COUNT),
          ...selectDetailedCalls(otherCalls),
        ],
  );
  const buildCallEntry = (call: Call) =>
    createEntry(
      createCallHeader(call, findRiskLevel(call)),
      buildCallBlocks(readCallDetails(call, history, evidence), { output: false }),
    );
  const buildGroupSection = (title: string, groupCalls: Call[] = []) => {
    const tableCalls = groupCalls.filter((call) => !detailedCalls.has(call));
    return createSection(
      `${title} (${formatCount(groupCalls.length)})`,
      groupCalls.filter((call) => detailedCalls.has(call)).map(buildCallEntry),
      tableCalls.length > 0 &&
        tableCalls.length < groupCalls.length &&
        createSentence(`${formatCountWithNoun(tableCalls.length, 'more call')}:`),
      buildCallTable(tableCalls, evidence, { showsCitations: true, maxActionWidth: MAX_ROW_ACTION_WIDTH }),
    );
  };
  const groups = Map.groupBy(otherCalls, ({ outcome, tool }) =>
    outcome === 'stopped' ? 'stopped' : getToolEffect(tool) === 'read' ? 'read' : 'change',
  );
  const omittedCount = findings.filter((call) => !listedCalls.has(call)).length;
  return createSection(
    'Calls',
    calls.length === 0 && createSentence('No call is selected. The Coverage section says what could not be checked.'),
    omittedCount > 0 &&
      createSentence([
        asCode('--verdict'),
        ` leaves out ${formatCountWithNoun(omittedCount, 'call')} that ran or may have run ungated.`,
      ]),
    detailedCalls.size < calls.length &&
      createSentence(
        [
          `${detailedCalls.size} calls are shown in full, chosen to cover the worst risks and each kind of failure. The rest have a row each, and `,
          suggestCommand('show ID'),
          ' shows any of them in full.',
        ],
        'dim',
      ),
    buildGroupSection('Calls with a high risk', highRiskCalls),
    buildGroupSection('Calls with a medium risk', mediumRiskCalls),
    buildGroupSection('Calls that can change things', groups.get('change')),
    buildGroupSection('Reads', groups.get('read')),
    buildGroupSection('Calls that were stopped', groups.get('stopped')),
    buildGroupSection('Other calls with a low risk', lowRiskCalls),
  );
}

/** Returns the title and style of a call's entry. If the call has a risk `level`, the title starts with it. */
function createCallHeader(call: Call, level: RiskLevel | undefined): Pick<Section, 'title' | 'style'> {
  const { verdict, outcome, tool, id } = call;
  if (!level && (verdict !== 'clear' || outcome !== 'stopped'))
    return { title: formatCallTitle(call), style: VERDICT_STYLES[verdict] };
  const outcomeLabel = call.faults.length > 0 ? VERDICT_HEADINGS[verdict] : OUTCOME_LABELS[outcome];
  const style = level && level !== 'low' ? RISK_STYLES[level] : VERDICT_STYLES[verdict];
  const label = [level && `${level} risk`, outcomeLabel].filter(Boolean).join(', ');
  return { title: [asVerbatim(label.toUpperCase(), style), `  ${tool}  `, asIdentifier(id)], style };
}
