import type { RiskGrouping } from '../../analysis/groups.ts';
import type { RiskGroup } from '../../analysis/risk-groups.ts';
import { asCode, asVerbatim, type Blocks, createSentence, createTable, type TextStyle } from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { keepFirstRows, keepLastRows } from '../../document/folding.ts';
import { RISK_LEVELS } from '../../risks/level.ts';
import { capitalizeFirstLetter, formatLocalDate } from '../../util/format.ts';
import { RISK_STYLES } from '../calls/risk-messages.ts';

const MAX_ROW_COUNT = 20;

export function buildRiskGroupBlocks(groups: RiskGroup[], grouping: RiskGrouping): Blocks {
  const createNonzeroColumn = (title: string, getCount: (group: RiskGroup) => number, style?: TextStyle) =>
    groups.some(getCount) && createCountColumn(title, getCount, style);
  return [
    groups.length > 0 &&
      createSentence(`Risky calls by ${grouping} and risk level. The levels include the calls that were stopped.`),
    createTable(
      groups,
      [
        {
          title: capitalizeFirstLetter(grouping),
          minWidth: 24,
          getCell: ({ key }) => ({ singleLine: asCode(key), maxWidth: 100 }),
        },
        grouping === 'target' && { title: 'Kind', getCell: ({ target }) => asVerbatim(target?.kind ?? '-') },
        ...RISK_LEVELS.map((level) =>
          createNonzeroColumn(
            capitalizeFirstLetter(level),
            ({ levelCounts }) => levelCounts[level],
            RISK_STYLES[level],
          ),
        ),
        createNonzeroColumn('Stopped', ({ stoppedCount }) => stoppedCount),
        createNonzeroColumn('Ungated', ({ ungatedCount }) => ungatedCount, 'bad'),
        { ...createCountColumn<RiskGroup>('Incidents', ({ incidentCount }) => incidentCount), dropPriority: 3 },
        grouping !== 'day' && {
          title: 'Last call',
          dropPriority: 1,
          getCell: ({ to }) => asVerbatim(formatLocalDate(to ?? Number.NaN)),
        },
        grouping !== 'rule' && {
          title: 'Risks',
          minWidth: 20,
          dropPriority: 2,
          getCell: ({ rules }) => rules.join(', '),
        },
      ],
      { foldItems: (grouping === 'day' ? keepLastRows : keepFirstRows)(MAX_ROW_COUNT, grouping) },
    ),
  ];
}
