import { listDistinctCalls } from '../../analysis/timeouts/hits.ts';
import type {
  LimitResult,
  PossibleTimeout,
  TimeoutAnalysis,
  TimeoutAnswer,
  TimeoutHit,
  TimeoutHitGroup,
} from '../../analysis/timeouts/model.ts';
import { type Call, computeCallElapsedMs } from '../../calls/model.ts';
import {
  asCode,
  asStyled,
  asVerbatim,
  type Blocks,
  type Column,
  createFold,
  createList,
  createSection,
  createSentence,
  createTable,
  suggestCommand,
} from '../../document/blocks.ts';
import { createCountColumn, createDurationColumn } from '../../document/columns.ts';
import { keepFirstRows, keepLastRows } from '../../document/folding.ts';
import { computeTimeRange } from '../../history/coverage.ts';
import type { SelectionEvidence } from '../../history/select-calls.ts';
import { formatNameList, formatTime } from '../../util/format.ts';
import { formatPositionCitation } from '../calls/call-messages.ts';
import { createCallColumns } from '../calls/call-table.ts';
import { MIN_HOOK_NAME_WIDTH } from '../hooks/hook-names.ts';
import { hasHookOnSeveralEvents, type OptionalColumn, omitEmptyColumns } from './optional-columns.ts';
import {
  formatCaveatsByPriority,
  formatHitGroupLimit,
  formatLimit,
  formatTimeoutsAnswer,
  formatTimeoutsDetails,
  TIMEOUT_ANSWER_STYLES,
} from './timeouts-messages.ts';
import { buildAdviceSection, buildTimingDetailBlocks } from './timing-blocks.ts';
import { formatUncheckedLine, formatUncheckedReason } from './uncertainty-messages.ts';

/** The maximum number of rows in a table without `--expand`. */
const MAX_ROW_COUNT = 3;
/** The maximum number of calls listed for each reason why calls could not be checked. */
const MAX_UNCERTAIN_CALL_COUNT = 10;

/**
 * Returns the columns for groups of timeouts. They include the number of calls that ran if `isGate` is set, and the
 * event name if it is not set or if `groups` list one hook on several events.
 */
export function createHitGroupColumns(groups: TimeoutHitGroup[], isGate: boolean): (Column<TimeoutHitGroup> | false)[] {
  return [
    { title: 'Hook', minWidth: MIN_HOOK_NAME_WIDTH, getCell: (group) => asCode(group.hook) },
    (!isGate || hasHookOnSeveralEvents(groups)) && { title: 'Event', getCell: (group) => group.event },
    { title: 'Limit', dropPriority: 1, getCell: formatHitGroupLimit },
    createCountColumn('Timeouts', (group) => group.hits.length),
    isGate && createCountColumn('Calls that ran', ({ calls }) => calls.filter((call) => call.outcome === 'ran').length),
    {
      title: 'Last timeout',
      dropPriority: 2,
      getCell: (group) => asVerbatim(formatTime(computeTimeRange(group.hits).to)),
    },
    {
      title: 'Recorded at',
      minWidth: 60,
      dropPriority: 3,
      getCell: ({ hits }) => formatPositionCitation((hits.at(-1) as TimeoutHit).notice),
    },
  ];
}

const ANSWER_LABELS: Record<TimeoutAnswer, string> = { yes: 'yes', no: 'no', 'cannot-rule-out': 'none recorded' };

const listTimedOutHooks = ({ hits }: LimitResult) => [...new Set(hits.map(({ hook }) => hook))];
const listOtherHooks = (limit: LimitResult) => [...new Set(limit.hooks).difference(new Set(listTimedOutHooks(limit)))];

export const LIMIT_COLUMNS: OptionalColumn<LimitResult>[] = [
  { title: 'Limit', align: 'right', getCell: (limit) => formatLimit(limit.limitMs) },
  { title: 'Ever hit', getCell: ({ answer }) => asStyled(TIMEOUT_ANSWER_STYLES[answer], ANSWER_LABELS[answer]) },
  { ...createCountColumn('Timeouts', (limit) => limit.hits.length), hasValue: (limit) => limit.hits.length > 0 },
  {
    ...createCountColumn('Calls not checked', (limit) => limit.possibleTimeouts?.length),
    hasValue: (limit) => Boolean(limit.possibleTimeouts?.length),
  },
  {
    title: 'Timed out',
    minWidth: 10,
    getCell: (limit) => listTimedOutHooks(limit).join(', '),
    hasValue: (limit) => limit.hits.length > 0,
  },
  {
    title: 'No timeout recorded',
    minWidth: 10,
    getCell: (limit) => listOtherHooks(limit).join(', '),
    hasValue: (limit) => listOtherHooks(limit).length > 0,
  },
];

const OUTCOME_COLUMN: Column<Call> = {
  title: 'Outcome',
  getCell: ({ outcome }) =>
    outcome === 'ran' ? asStyled('bad', 'ran anyway') : outcome === 'unknown' ? 'may have run' : outcome,
};

const ELAPSED_TIME_COLUMN: OptionalColumn<Call> = {
  ...createDurationColumn('Call took', computeCallElapsedMs),
  hasValue: (call) => computeCallElapsedMs(call) !== undefined,
};

/**
 * Builds one screen with the answer, what could not be checked, the timed-out calls and the advice for each gate. All
 * other blocks are folded.
 */
export function buildTimeoutsBlocks(
  timeouts: TimeoutAnalysis,
  inputs: SelectionEvidence,
  maxUncertainCallCount = MAX_UNCERTAIN_CALL_COUNT,
): Blocks {
  const { answer, limitMs, limits, hits, groups, otherLimitGroups, otherEventGroups, possibleTimeouts, hooks } =
    timeouts;
  const { time, id, tool, action } = createCallColumns(inputs, (call: Call) => call);
  const buildTable = (calls: Call[], extraColumn: OptionalColumn<Call>) =>
    createTable(
      calls,
      [
        { ...time, title: 'Time of call' },
        id,
        ...omitEmptyColumns([extraColumn], calls),
        tool,
        { ...action, minWidth: 20 },
      ],
      {
        foldItems: keepLastRows(MAX_ROW_COUNT, 'call'),
      },
    );
  const buildUncheckedCallBlocks = () =>
    [...Map.groupBy(possibleTimeouts, ({ reason, hook }) => `${reason}\0${hook}`).values()]
      .sort((a, b) => b.length - a.length)
      .map((entries) => {
        const { reason, hook } = entries[0] as PossibleTimeout;
        return [
          createSentence([
            asStyled('warning', formatUncheckedReason(entries.length, reason)),
            hook && [' Hook: ', asCode(hook)],
          ]),
          entries.length > maxUncertainCallCount &&
            createSentence(
              [
                `These are the last ${maxUncertainCallCount}. To list all, run: `,
                suggestCommand(`timeouts${limitMs === undefined ? '' : ` --limit ${limitMs / 1000}s`} --format json`),
              ],
              'dim',
            ),
          buildTable(
            entries.slice(-maxUncertainCallCount).map(({ call }) => call),
            ELAPSED_TIME_COLUMN,
          ),
        ];
      });
  const { urgentCaveats, generalCaveats } = formatCaveatsByPriority(timeouts);
  const uncheckedLine = formatUncheckedLine(timeouts);
  // The answer already names the hook, the limit and the counts of a single group.
  const isGroupInAnswer = limitMs !== undefined && groups.length === 1 && hits.every((hit) => hit.call);
  // A timeout on another event bears on the question only if no gate timed out and it may have had the requested limit.
  const showsOtherEvents =
    groups.length + otherLimitGroups.length === 0 &&
    otherEventGroups.some((group) => limitMs === undefined || group.limitMs === limitMs);
  const foldedTopics = [
    'hook run times',
    !showsOtherEvents && otherEventGroups.length > 0 && 'the timeouts not counted above',
    possibleTimeouts.length > 0 && 'the calls that could not be checked',
  ].filter((topic) => topic !== false);
  const otherEventSection = createSection(
    'Timeouts of hooks that do not check tool calls',
    createTable(
      otherEventGroups.toSorted((a, b) => b.hits.length - a.hits.length),
      createHitGroupColumns(otherEventGroups, false),
      {
        foldItems: keepFirstRows(MAX_ROW_COUNT, 'hook'),
      },
    ),
  );

  return [
    createSentence(formatTimeoutsAnswer(timeouts), TIMEOUT_ANSWER_STYLES[answer]),
    uncheckedLine !== undefined && createSentence(uncheckedLine, 'warning'),
    formatTimeoutsDetails(timeouts).map((text) => createSentence(text)),
    !isGroupInAnswer &&
      createSection(
        'Hooks that timed out',
        createTable(groups, createHitGroupColumns(groups, true), { foldItems: keepFirstRows(MAX_ROW_COUNT, 'hook') }),
      ),
    createSection('Calls whose hook timed out', buildTable(listDistinctCalls(hits), OUTCOME_COLUMN)),
    showsOtherEvents && otherEventSection,
    buildAdviceSection(hooks),
    createSection('Notes', createList(urgentCaveats)),
    createFold(`more on ${formatNameList(foldedTopics)}`, () => [
      createSection('Calls that could not be checked', buildUncheckedCallBlocks()),
      limitMs === undefined &&
        createSection('Answer for each limit', createTable(limits, omitEmptyColumns(LIMIT_COLUMNS, limits))),
      createSection(
        'Timeouts at other limits',
        createTable(otherLimitGroups, createHitGroupColumns(otherLimitGroups, true)),
      ),
      !showsOtherEvents && otherEventSection,
      buildTimingDetailBlocks(hooks),
      createSection('Scope of this answer', createList(generalCaveats)),
    ]),
  ];
}
