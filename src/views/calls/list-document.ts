import { listFileChangeCalls } from '../../analysis/file-changes.ts';
import type { CallGroup, Grouping } from '../../analysis/groups.ts';
import {
  asCode,
  asStyled,
  asVerbatim,
  type Blocks,
  createSentence,
  createTable,
  type Text,
} from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { keepFirstRows, keepLastRows } from '../../document/folding.ts';
import type { Coverage } from '../../history/coverage.ts';
import { hasCallFilter } from '../../history/filter.ts';
import type { Selection } from '../../history/select-calls.ts';
import { capitalizeFirstLetter, formatCount, formatTime } from '../../util/format.ts';
import { formatSessionTitle } from '../show/show-session.ts';
import { buildCoverageSection, getListCoverage } from './coverage-messages.ts';
import { formatListSummary } from './summary-messages.ts';
import { listBlindReasons, listUncheckedSentences } from './unchecked-messages.ts';

/**
 * Builds the summary of `selection`, `body` and the coverage section. `riskSummary` follows the count of findings. The
 * summary states the main gap, and the coverage section the others. If `showsWarnings` is true, the warnings on
 * stderr appear on the same screen, so the counts of files that they state are not repeated.
 */
export function buildListBlocks(
  selection: Selection,
  body: Blocks,
  riskSummary?: Blocks,
  showsWarnings = false,
): Blocks {
  const { coverage, filter } = selection;
  const summaryStatesAllGaps = coverage.calls === 0 || Boolean(filter.files && !filter.verdicts);
  const [mainGap, ...allOtherGaps] = summaryStatesAllGaps ? [] : listUncheckedSentences(coverage);
  const repeatedGaps = listRepeatedGaps(coverage, showsWarnings);
  const otherGaps = allOtherGaps.filter((gap) => !repeatedGaps.includes(gap));
  const listCoverage = { ...getListCoverage(selection), ...(showsWarnings && { damagedLines: 0 }) };
  const [, ...minorReasons] = listBlindReasons(listCoverage.blindReasons);
  if (minorReasons.length > 0 && coverage.uncheckedReasons.blind === coverage.blindCalls) {
    const reasonTexts = minorReasons.map(({ label, callCount }) => `${label} (${formatCount(callCount)})`);
    otherGaps.push(`Other reasons why calls could not be checked: ${reasonTexts.join('; ')}.`);
    listCoverage.blindReasons = {};
  }
  return [
    formatListSummary(selection, mainGap).map(({ text, style, countsFindings }) => [
      createSentence(text, style),
      countsFindings && riskSummary,
    ]),
    body,
    buildCoverageSection(listCoverage, ...otherGaps.map((gap) => asStyled('warning', gap))),
  ];
}

/** Returns the sentences of `listUncheckedSentences` that the coverage section or a visible warning already states. */
function listRepeatedGaps(coverage: Coverage, showsWarnings: boolean): string[] {
  const remainingGaps = listUncheckedSentences({
    ...coverage,
    untiedRuns: 0,
    ...(showsWarnings && {
      possibleLosses: coverage.possibleLosses - coverage.unlinkedFiles,
      unlinkedFiles: 0,
      unreadableFiles: 0,
      ignoredFiles: 0,
    }),
  });
  return listUncheckedSentences(coverage).filter((gap) => !remainingGaps.includes(gap));
}

const VERDICT_COLUMN_TITLES = {
  ungated: 'Ungated',
  unresolved: 'May have run',
  caught: 'Failed, but stopped',
  blind: 'Could not check',
};

/** Returns the percentage of calls that had a gate. It is rounded down, so that 100% means every call. */
function formatGatedPercentage({ gateCounts, callCount }: CallGroup): Text {
  const percentage = Math.floor(((gateCounts.seen + gateCounts.configured) / callCount) * 100);
  return asVerbatim(callCount > 0 ? `${percentage}%` : '-', gateCounts.none > 0 ? 'warning' : undefined);
}

export function buildGroupTable(groups: CallGroup[], grouping: Grouping, selection: Selection): Blocks {
  const { filter } = selection;
  const matchTitle = listFileChangeCalls(selection).some(({ certainty }) => certainty === 'possible')
    ? 'Changed it or may have'
    : 'Matching';
  const isFiltered = hasCallFilter(filter) || filter.verdicts;
  const showsGates = grouping === 'source' && groups.some((group) => group.gateCounts.unknown < group.callCount);
  // With a filter, the verdict columns still count every call in the group, so their titles say so.
  const verdictTitleSuffix = isFiltered ? ' (of all)' : '';
  const createVerdictColumn = (verdict: keyof typeof VERDICT_COLUMN_TITLES) =>
    (verdict === 'ungated' || groups.some((group) => group.verdictCounts[verdict] > 0)) && {
      ...createCountColumn<CallGroup>(
        `${VERDICT_COLUMN_TITLES[verdict]}${verdictTitleSuffix}`,
        (group) => group.verdictCounts[verdict],
        verdict === 'ungated' ? 'bad' : undefined,
      ),
      dropPriority: isFiltered && verdict === 'caught' ? 3 : undefined,
    };
  return createTable(
    groups,
    [
      { title: capitalizeFirstLetter(grouping), minWidth: 10, getCell: (group) => asCode(group.key) },
      grouping === 'session' && {
        title: 'Title',
        minWidth: 20,
        getCell: ({ session }) => ({ singleLine: (session && formatSessionTitle(session)) ?? '', maxWidth: 50 }),
      },
      isFiltered && createCountColumn(matchTitle, (group) => group.matchingCallCount),
      isFiltered && createCountColumn('All calls', (group) => group.callCount),
      ...(['ungated', 'unresolved', 'caught', 'blind'] as const).map(createVerdictColumn),
      !isFiltered && createCountColumn('Calls', (group) => group.callCount),
      showsGates && { title: 'With a hook', align: 'right', getCell: formatGatedPercentage },
      showsGates &&
        groups.some((group) => group.gateCounts.unknown > 0) &&
        createCountColumn('Hook not recorded', (group) => group.gateCounts.unknown),
      grouping !== 'session' && {
        ...createCountColumn<CallGroup>('Sessions', (group) => group.sessionCount),
        dropPriority: 2,
      },
      groups.some((group) => group.release) && {
        title: 'Claude Code',
        dropPriority: 1,
        getCell: (group) => group.release ?? '-',
      },
      {
        title: 'Last seen',
        dropPriority: isFiltered ? 4 : undefined,
        getCell: ({ lastSeenTime }) => asVerbatim(lastSeenTime === undefined ? 'never' : formatTime(lastSeenTime)),
      },
    ],
    {
      foldItems: grouping === 'source' ? undefined : (grouping === 'day' ? keepLastRows : keepFirstRows)(20, grouping),
    },
  );
}
