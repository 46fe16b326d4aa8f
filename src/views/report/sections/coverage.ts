import type { Call } from '../../../calls/model.ts';
import { GAPS, type Gap } from '../../../calls/verdicts/gaps.ts';
import {
  asCode,
  type Blocks,
  createList,
  createSection,
  createSentence,
  createTable,
  type Text,
} from '../../../document/blocks.ts';
import { createRangePredicate } from '../../../history/filter.ts';
import { isEventlessNotice } from '../../../transcript/damage.ts';
import { formatCountWithNoun } from '../../../util/format.ts';
import { formatPositionCitation } from '../../calls/call-messages.ts';
import { formatCoverageSentences } from '../../calls/coverage-messages.ts';
import type { ReportData } from '../report-data.ts';

const MAX_SUBAGENT_ROW_COUNT = 20;

export function buildBlindSpotsSection({ selection, history, evidence }: ReportData): Blocks {
  const blindCallsByGap = Map.groupBy(
    selection.scopedCalls.filter(({ verdict }) => verdict === 'blind'),
    ({ gap }) => gap as Gap,
  );
  const isInTimeRange = createRangePredicate(selection.filter);
  const incompleteSubagents = history.missingCalls.filter(
    ({ parentCall: call }) => isInTimeRange(call) || (call.result && isInTimeRange(call.result)),
  );
  const omittedSubagentCount = incompleteSubagents.length - MAX_SUBAGENT_ROW_COUNT;
  const blindSpots: [description: Text, location: Text][] = [
    ...Array.from(blindCallsByGap, ([gap, calls]): [Text, Text] => [
      `${formatCountWithNoun(calls.length, 'call')} could not be checked. ${GAPS[gap].why}`,
      [calls.length > 1 ? 'such as ' : '', formatPositionCitation(calls[0] as Call)],
    ]),
    ...incompleteSubagents
      .slice(0, MAX_SUBAGENT_ROW_COUNT)
      .map(({ parentCall, missingCount }): [Text, Text] => [
        missingCount === undefined
          ? "A subagent's calls are missing, and their number is not recorded."
          : `A subagent's ${formatCountWithNoun(missingCount, 'call is', 'calls are')} missing.`,
        ['started at ', formatPositionCitation(parentCall)],
      ]),
    ...history.damage
      .filter((entry) => !isEventlessNotice(entry))
      .map(({ file, line, lineCount, reason }): [Text, Text] => [
        `${formatCountWithNoun(lineCount, 'damaged line')}: ${reason}.`,
        { citation: { file: file.path, line } },
      ]),
    ...[...history.problems, ...evidence.problems].map(({ path, reason }): [Text, Text] => [
      `Not read: ${reason}.`,
      asCode(path),
    ]),
  ];
  // The table gives the reason for each blind call, so the list omits the reasons if both count the same calls.
  const { coverage } = selection;
  const isBlindReported = [...blindCallsByGap.values()].flat().length === coverage.blindCalls;
  return createSection(
    'Coverage',
    createList(
      formatCoverageSentences(isBlindReported ? { ...coverage, blindReasons: {} } : coverage).map(({ text }) => text),
    ),
    createTable(blindSpots, [
      { title: 'What could not be checked', minWidth: 20, getCell: ([description]) => description },
      { title: 'Where', fillsWidth: true, minWidth: 20, getCell: ([, location]) => location },
    ]),
    omittedSubagentCount > 0 &&
      createSentence(
        `The calls of ${formatCountWithNoun(omittedSubagentCount, 'more subagent')} are missing too, and are counted above.`,
      ),
    createSentence(
      'Transcripts do not record timeouts of prompt or PermissionRequest hooks, settings files that Claude Code rejected, or the absence of a hook. Claude Code deletes old transcripts, after 30 days by default.',
      'dim',
    ),
  );
}
