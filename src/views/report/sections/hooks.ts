import type { HookFault } from '../../../analysis/hooks/hook-records.ts';
import {
  asCode,
  type Blocks,
  createList,
  createSection,
  createSentence,
  createTable,
} from '../../../document/blocks.ts';
import { formatCountWithNoun } from '../../../util/format.ts';
import { formatPositionCitation } from '../../calls/call-messages.ts';
import { buildAuditBlocks, buildRemedyBlocks } from '../../hooks/finding-blocks.ts';
import { formatOutageSummary } from '../../hooks/hook-messages.ts';
import { buildOutageEntry, formatOutageEnd, sortOutagesBySeverity } from '../../hooks/outage-blocks.ts';
import { listRecommendedActions } from '../recommended-actions.ts';
import type { ReportData } from '../report-data.ts';

const MAX_DETAILED_OUTAGE_COUNT = 10;

export function buildOutagesSection({ health, evidence, isExpanded }: ReportData): Blocks {
  const detailedOutages = sortOutagesBySeverity(health.outages);
  const tableOutages = detailedOutages.splice(isExpanded ? detailedOutages.length : MAX_DETAILED_OUTAGE_COUNT);
  return (
    detailedOutages.length > 0 &&
    createSection(
      'Outages',
      createSentence('An outage is a period in which a hook failed, with no successful run recorded.', 'dim'),
      detailedOutages.map((outage) => buildOutageEntry(outage, evidence)),
      tableOutages.length > 0 && createSentence(`${formatCountWithNoun(tableOutages.length, 'smaller outage')}:`),
      createTable(tableOutages, [
        { title: 'Outage', fillsWidth: true, minWidth: 20, getCell: formatOutageSummary },
        { title: 'Ended', minWidth: 20, getCell: formatOutageEnd },
        {
          title: 'First failure',
          minWidth: 20,
          getCell: ({ faults }) => formatPositionCitation((faults[0] as HookFault).notice),
        },
      ]),
    )
  );
}

export function buildFixesSection(reportData: ReportData): Blocks {
  const { remedies, audit } = reportData.health;
  const riskActions = listRecommendedActions(reportData).filter(({ kind }) => kind !== 'hook');
  return createSection(
    'Fixes',
    createList(riskActions.map(({ text }) => text)),
    remedies.length > 0
      ? buildRemedyBlocks(remedies, remedies.length)
      : createSentence('No hook failure that would let a call run is recorded.'),
    audit
      ? [
          createSentence("Today's settings do not prove what was set when the calls were made."),
          buildAuditBlocks(audit),
        ]
      : createSentence(['No settings were read. Add ', asCode('--settings FILE'), ' to check them.']),
  );
}
