import { useCallback, useState } from 'react';
import { createTimeoutAnalysisTask } from '../../analysis/timeouts/analyze-timeouts.ts';
import type { PossibleTimeout, TimeoutAnalysis, TimeoutHitGroup } from '../../analysis/timeouts/model.ts';
import { asStyled, type Column, createList, createSentence } from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { omitEmptyColumns } from '../../views/timeouts/optional-columns.ts';
import { buildTimeoutsBlocks, createHitGroupColumns, LIMIT_COLUMNS } from '../../views/timeouts/timeouts-document.ts';
import {
  formatLimit,
  formatTimeoutsAnswer,
  formatTimeoutsDetails,
  listTimeoutsCaveats,
  TIMEOUT_ANSWER_STYLES,
  UNCERTAINTY_MESSAGES,
} from '../../views/timeouts/timeouts-messages.ts';
import { buildTimingEntry, createTimingColumns } from '../../views/timeouts/timing-blocks.ts';
import { formatUncheckedLine } from '../../views/timeouts/uncertainty-messages.ts';
import { Review, useReviewResult } from '../components/review.tsx';
import { createCallsLink, createEntries, type ListEntry, type ListLayout } from '../entries.ts';
import { getNextInCycle } from '../keys.ts';
import type { Snapshot, Source } from '../snapshot.ts';

type UncertainCallGroup = [PossibleTimeout, ...PossibleTimeout[]];

const UNCERTAINTY_COLUMNS: Column<UncertainCallGroup>[] = [
  {
    title: 'Reason',
    minWidth: 16,
    getCell: ([firstMember]) => asStyled('warning', UNCERTAINTY_MESSAGES[firstMember.reason].label),
  },
  createCountColumn('Calls', (group) => group.length),
  { title: 'Hook', minWidth: 10, getCell: ([firstMember]) => firstMember.hook ?? '-' },
];

/**
 * Renders the timeout analysis. It initially covers all limits, and the `t` key cycles through the individual limits.
 */
export function TimeoutsScreen() {
  const [{ limitMs, limits }, setLimitSelection] = useState<{ limitMs?: number; limits?: number[] }>({});
  const queryTimeouts = useCallback(
    function* ({ history }: Snapshot, { evidence, filter }: Source) {
      const { skipHooks } = history.settings;
      const timeouts = yield* createTimeoutAnalysisTask(history, { limitMs, filter, skipHooks }, evidence);
      const uncheckedLine = formatUncheckedLine(timeouts);

      return {
        limits: timeouts.limits.map((limit) => limit.limitMs),
        title:
          limitMs === undefined ? 'Timeouts of all hooks' : `Timeouts of hooks with a ${formatLimit(limitMs)} limit`,
        summary: [
          createSentence(formatTimeoutsAnswer(timeouts), TIMEOUT_ANSWER_STYLES[timeouts.answer]),
          uncheckedLine !== undefined && createSentence(uncheckedLine, 'warning'),
          formatTimeoutsDetails(timeouts).map((text) => createSentence(text)),
        ],
        listEntries: (layout: ListLayout) => createTimeoutEntries(timeouts, layout),
        buildFullOutput: () => buildTimeoutsBlocks(timeouts, evidence),
      };
    },
    [limitMs],
  );
  const reviewJob = useReviewResult(queryTimeouts);
  const allLimits = limits ?? reviewJob.value?.limits;
  const selectNextLimit = () =>
    allLimits && setLimitSelection({ limits: allLimits, limitMs: getNextInCycle([undefined, ...allLimits], limitMs) });
  return <Review {...reviewJob} keys={{ limit: { hint: 'filter by limit', onPress: selectNextLimit } }} />;
}

function createTimeoutEntries(timeouts: TimeoutAnalysis, layout: ListLayout): ListEntry[] {
  const { limits, groups, otherLimitGroups, otherEventGroups, possibleTimeouts, hooks } = timeouts;
  const createHitEntries = (title: string, rows: TimeoutHitGroup[], isGate: boolean) =>
    createEntries(
      layout,
      title,
      rows,
      createHitGroupColumns(rows, isGate),
      ({ hook, event, limitMs, hits, calls }) => ({
        ...createCallsLink(`${hook} on ${event} at ${formatLimit(limitMs)}`, () => calls),
        key: `hits ${hook} ${event} ${limitMs}`,
        hasFault: true,
        position: hits.at(-1)?.notice,
        buildDetails: () =>
          hooks.filter((timing) => timing.hook === hook && timing.event === event).map(buildTimingEntry),
      }),
    );
  const uncertainGroups = [
    ...Map.groupBy(possibleTimeouts, ({ reason, hook }) => `${reason}\0${hook}`).values(),
  ] as UncertainCallGroup[];
  const timedHooks = hooks.filter((timing) => timing.isGate || timing.durations);
  return [
    createEntries(
      layout,
      'Time limits of hooks that check tool calls',
      limits,
      omitEmptyColumns(LIMIT_COLUMNS, limits),
      ({ limitMs, hits, calls }) => ({
        ...createCallsLink(
          `${hits.length > 0 ? 'Timed out' : 'Could not be checked'} at ${formatLimit(limitMs)}`,
          () => calls,
        ),
        key: `limit ${limitMs}`,
        hasFault: hits.length > 0,
        position: hits.at(-1)?.notice,
        buildDetails: () => createList(listTimeoutsCaveats(timeouts)),
      }),
    ),
    createHitEntries('Hook timeouts', groups, true),
    createHitEntries('Timeouts of hooks that do not check tool calls', otherEventGroups, false),
    createHitEntries('Hook timeouts at other limits', otherLimitGroups, true),
    createEntries(
      layout,
      'Could not be checked for a timeout, including calls that were stopped',
      uncertainGroups,
      UNCERTAINTY_COLUMNS,
      (group) => {
        const [{ reason, hook }] = group;
        const title = `Could not be checked${hook ? ` for ${hook}` : ''}: ${UNCERTAINTY_MESSAGES[reason].label}`;
        return {
          ...createCallsLink(title, () => group.map(({ call }) => call)),
          key: title,
          buildDetails: () => createSentence(UNCERTAINTY_MESSAGES[reason].why),
        };
      },
    ),
    createEntries(layout, 'How long hooks took', timedHooks, createTimingColumns(timedHooks), (timing) => ({
      ...createCallsLink(`Runs of ${timing.hook}`, () => timing.calls),
      key: `runs ${timing.command ?? timing.hook} ${timing.event} ${timing.configuredEntry?.source.file}`,
      hasFault: timing.hits.length > 0,
      position: timing.hits.at(-1)?.notice ?? timing.measuredRuns.at(-1),
      buildDetails: () => buildTimingEntry(timing),
    })),
  ].flat();
}
