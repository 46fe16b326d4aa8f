import { getEventProjectName } from '../../../analysis/groups.ts';
import type { Incident } from '../../../analysis/incidents.ts';
import {
  asVerbatim,
  type Blocks,
  createSection,
  createSentence,
  createTable,
  flattenBlocks,
  suggestCommand,
  type Text,
} from '../../../document/blocks.ts';
import { capitalizeFirstLetter, formatCountWithNoun, formatTime } from '../../../util/format.ts';
import { formatPositionCitation, toCitation } from '../../calls/call-messages.ts';
import { RISK_STYLES } from '../../calls/risk-messages.ts';
import { buildIncidentEntry } from '../../risks/incident-blocks.ts';
import { formatIncidentAction, formatIncidentGuards } from '../../risks/incident-messages.ts';
import type { ReportData } from '../report-data.ts';

const MAX_DETAILED_INCIDENT_COUNT = 20;
const MAX_PROJECT_NAME_WIDTH = 40;

/** Returns the number, level, project and time of `incident`. `index` is its zero-based rank. */
export function formatIncidentTitle(incident: Incident, index: number): Text {
  const { call } = incident.worstCall;
  return [
    asVerbatim(`${index + 1}. `),
    asVerbatim(`${capitalizeFirstLetter(incident.level)} risk`, RISK_STYLES[incident.level]),
    ' in ',
    { singleLine: getEventProjectName(call), maxWidth: MAX_PROJECT_NAME_WIDTH },
    asVerbatim(`, ${formatTime(call.time)}`),
  ];
}

export function buildIncidentsSection(reportData: ReportData): Blocks {
  const { scope, riskAnalysis, isExpanded } = reportData;
  const { incidents } = scope;
  const detailedCount = isExpanded ? incidents.length : MAX_DETAILED_INCIDENT_COUNT;
  const tableRows = [...incidents.entries()].slice(detailedCount);
  const omittedCount = riskAnalysis.incidents.length - incidents.length;
  return createSection(
    'Incidents',
    incidents.slice(0, detailedCount).map((incident, index) => buildNumberedEntry(incident, index, reportData)),
    tableRows.length > 0 && createSentence(`${formatCountWithNoun(tableRows.length, 'more incident')}:`),
    createTable(tableRows, [
      { title: 'Incident', minWidth: 20, getCell: ([index, incident]) => formatIncidentTitle(incident, index) },
      { title: 'Agent', minWidth: 20, fillsWidth: true, getCell: ([, incident]) => formatIncidentAction(incident) },
      { title: 'Guards', minWidth: 20, getCell: ([, incident]) => formatIncidentGuards(incident) },
      { title: 'Worst call', minWidth: 20, getCell: ([, incident]) => formatPositionCitation(incident.worstCall.call) },
    ]),
    omittedCount > 0 &&
      createSentence(
        [
          `${formatCountWithNoun(omittedCount, 'low-risk incident is', 'low-risk incidents are')} not described here; the Calls section has the calls. To list them, run `,
          suggestCommand('risks --risk low'),
        ],
        'dim',
      ),
  );
}

/** Builds the entry that `risks` shows for `incident`, with its number and a citation of its prompt. */
function buildNumberedEntry(incident: Incident, index: number, { evidence }: ReportData): Blocks {
  const source = incident.prompt && toCitation(incident.prompt);
  return flattenBlocks(buildIncidentEntry(incident, evidence)).map((block) =>
    block.kind === 'entry' ? { ...block, title: [asVerbatim(`${index + 1}. `), block.title], source } : block,
  );
}
