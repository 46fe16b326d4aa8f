import type { RiskAnalysis } from '../../analysis/analyze-risks.ts';
import type { RiskGrouping } from '../../analysis/groups.ts';
import type { RiskGroup } from '../../analysis/risk-groups.ts';
import { joinText } from '../../document/blocks.ts';
import { JsonRows } from '../../document/json.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { CALL_CSV_COLUMNS } from '../calls/call-csv.ts';
import { serializeCallRows } from '../calls/call-json.ts';
import { serializeResultHeader } from '../calls/coverage-json.ts';
import { formatCoverageSentences } from '../calls/coverage-messages.ts';
import type { Output } from '../output.ts';
import { buildIncidentEntry } from './incident-blocks.ts';
import { buildRiskGroupBlocks } from './risk-group-table.ts';
import {
  buildRisksBlocks,
  formatRiskExclusions,
  formatRisksSummary,
  formatStoppedCallsNote,
} from './risks-document.ts';
import { RISK_GROUP_CSV_COLUMNS, serializeIncident, serializeRiskGroup, serializeRiskSummary } from './risks-json.ts';

interface RisksOutputOptions {
  grouping: { groupBy: RiskGrouping; groups: RiskGroup[] } | undefined;
  isExpanded: boolean;
}

export function buildRisksOutput(
  snapshot: HistorySnapshot,
  analysis: RiskAnalysis,
  { grouping, isExpanded }: RisksOutputOptions,
): Output {
  const { selection, review, incidents, unparsedCallIds } = analysis;
  const { evidence } = snapshot;
  const { coverage } = selection;
  const calls = review.riskyCalls.map(({ call }) => call);
  const buildListing = () => {
    if (grouping) return buildRiskGroupBlocks(grouping.groups, grouping.groupBy);
    return isExpanded ? incidents.map((incident) => buildIncidentEntry(incident, evidence)) : undefined;
  };
  return {
    buildDocument: () => ({
      title: 'Incidents',
      blocks: buildRisksBlocks(analysis, evidence, buildListing(), grouping !== undefined),
    }),
    serializeJson: () => ({
      ...serializeResultHeader(coverage, snapshot),
      ...serializeRiskSummary(review),
      unreadCalls: unparsedCallIds,
      groups: grouping?.groups.map(serializeRiskGroup),
      incidents: incidents.map(serializeIncident),
      calls: serializeCallRows(calls, evidence),
    }),
    buildRecords: () => ({
      ...(grouping
        ? { rows: JsonRows.fromItems(grouping.groups, serializeRiskGroup), csvColumns: RISK_GROUP_CSV_COLUMNS }
        : { rows: serializeCallRows(calls, evidence), csvColumns: CALL_CSV_COLUMNS }),
      summary: joinText([
        formatRisksSummary(review, selection),
        !grouping && formatStoppedCallsNote(review),
        ...formatRiskExclusions(review, selection),
        ...formatCoverageSentences(coverage).map(({ text }) => text),
      ]),
    }),
  };
}
