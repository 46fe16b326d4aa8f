import { HEADROOM_FACTOR, MIN_ADVISED_LIMIT_MS } from '../../analysis/timeouts/advice.ts';
import type { HistogramBin, HookTiming, LimitCost } from '../../analysis/timeouts/model.ts';
import { NEAR_MISS_FRACTION } from '../../analysis/timeouts/timing.ts';
import {
  asCode,
  asStyled,
  asVerbatim,
  type Blocks,
  type Column,
  createEntry,
  createList,
  createSection,
  createSentence,
  createTable,
  type Section,
  type Text,
  type TextStyle,
} from '../../document/blocks.ts';
import { createCountColumn, createDurationColumn } from '../../document/columns.ts';
import { keepFirstRows } from '../../document/folding.ts';
import { formatCount, formatCountWithNoun, formatDuration } from '../../util/format.ts';
import { formatHookNames, MIN_HOOK_NAME_WIDTH } from '../hooks/hook-names.ts';
import { hasHookOnSeveralEvents, type OptionalColumn, omitEmptyColumns } from './optional-columns.ts';
import { formatLimit } from './timeouts-messages.ts';

const MAX_BAR_WIDTH = 30;
const SILENT_PASS_CAVEAT =
  'If a hook passes a call without printing anything, Claude Code may record that it ran, but not for how long.';
const BIN_STYLES: Record<HistogramBin['kind'], TextStyle> = {
  within: 'accent',
  near: 'warning',
  over: 'warning',
  'timed-out': 'bad',
};

const LIMIT_SOURCE_SUFFIXES = {
  settings: ' in the settings',
  recorded: '',
  inferred: ' (inferred)',
  asked: ' (from --limit; the actual limit is unknown)',
};

/** Returns sentences with the duration statistics of one hook and the number of runs that were not measured. */
function formatTimingSentences(timing: HookTiming): string[] {
  const { durations, hits, unmeasuredRunCount, nearMisses, limitMs, isTraceless } = timing;
  const nearMissCount = nearMisses.notices.length;
  const limitCount = new Set(hits.map((hit) => hit.limitMs)).size;
  const thresholdText = `${formatDuration((limitMs ?? 0) * NEAR_MISS_FRACTION)} (${NEAR_MISS_FRACTION * 100}% of the limit)`;
  return [
    durations
      ? `${formatCountWithNoun(durations.count, 'measured run')}: median ${formatDuration(durations.medianMs)}, p95 ${formatDuration(durations.p95Ms)}, maximum ${formatDuration(durations.maxMs)}.`
      : 'No completed run has a recorded run time.',
    hits.length > 0 &&
      `${formatCountWithNoun(hits.length, 'run')} timed out${limitCount > 1 ? ` in total, at ${limitCount} different limits` : ''}, so the full run time is unknown.`,
    unmeasuredRunCount > 0 &&
      `${formatCountWithNoun(unmeasuredRunCount, 'other run has', 'other runs have')} no usable run time, as with a denial or a failure to start.`,
    nearMissCount > 0 &&
      `${formatCountWithNoun(nearMissCount, 'run')} finished in time but took over ${thresholdText}.`,
    isTraceless && 'Transcripts do not record the timeouts of this type of hook.',
  ].filter((text) => typeof text === 'string');
}

const formatBinLabel = ({ kind, fromMs, toMs }: HistogramBin) =>
  kind === 'timed-out'
    ? 'timed out'
    : kind === 'over'
      ? `over ${formatLimit(fromMs)}`
      : `${fromMs / 1000} to ${formatLimit(toMs)}`;

/** Builds a table with one row per histogram bin. Empty bins above the limit are omitted. */
function buildHistogramTable({ histogram }: HookTiming): Blocks {
  const bins = histogram.filter((bin) => bin.notices.length > 0 || bin.kind === 'within' || bin.kind === 'near');
  const maxRunCount = Math.max(1, ...bins.map((bin) => bin.notices.length));
  const formatBar = ({ notices, kind }: HistogramBin) => {
    // The width is rounded up, so that a bin with one run among thousands is still visible.
    const widthInEighths = Math.ceil((notices.length / maxRunCount) * MAX_BAR_WIDTH * 8);
    const barText = '█'.repeat(widthInEighths >> 3) + (['', ...'▏▎▍▌▋▊▉'][widthInEighths & 7] ?? '');
    return asVerbatim(
      kind === 'near' && notices.length > 0 ? `${barText} close to the limit` : barText,
      BIN_STYLES[kind],
    );
  };
  return createTable(bins, [
    { title: 'Run time', getCell: formatBinLabel },
    createCountColumn('Runs', (bin) => bin.notices.length),
    { title: '', getCell: formatBar },
  ]);
}

const formatRange = (minText: string, maxText: string) => (minText === maxText ? minText : `${minText} to ${maxText}`);

function buildCostTable({ limitMs, limitSource, costs }: HookTiming): Blocks {
  const isCurrentLimit = (cost: LimitCost) => cost.limitMs === limitMs && limitSource !== 'asked';
  const createColumn = (title: string, formatCell: (cost: LimitCost) => string): Column<LimitCost> => ({
    title,
    align: 'right',
    getCell: (cost) => asVerbatim(formatCell(cost), isCurrentLimit(cost) ? 'strong' : 'plain'),
  });
  return createTable(costs, [
    createColumn(
      'With a limit of',
      (cost) => `${isCurrentLimit(cost) ? '(current) ' : ''}${formatLimit(cost.limitMs)}`,
    ),
    createColumn('Calls run after timeout', ({ ungatedCalls, possiblyUngatedCalls }) =>
      formatRange(formatCount(ungatedCalls.length), formatCount(ungatedCalls.length + possiblyUngatedCalls.length)),
    ),
    costs.some((cost) => cost.lostDenialCount > 0) &&
      createColumn('Missed denials', (cost) => formatCount(cost.lostDenialCount)),
    createColumn('Total wait', (cost) => formatRange(formatDuration(cost.minWaitMs), formatDuration(cost.maxWaitMs))),
  ]);
}

/** Builds the entry with the statistics, histogram and cost table of one hook. */
export function buildTimingEntry(timing: HookTiming): Section {
  const { hook, event, durations, hits, costs, limitMs, limitSource } = timing;
  // The cost table is omitted if all compared limits have the same cost.
  const hasDifferentCosts =
    hits.length > 0 || (durations?.maxMs ?? 0) > (costs[0]?.limitMs ?? Number.POSITIVE_INFINITY);
  const equalCostMessage =
    !hasDifferentCosts &&
    costs[0] &&
    `A limit of ${formatLimit(costs[0].limitMs)} or more would have been enough for every measured run.`;
  return createEntry(
    {
      title: [
        asCode(hook),
        ` on ${event}, limit ${formatLimit(limitMs)}${limitSource ? LIMIT_SOURCE_SUFFIXES[limitSource] : ''}`,
      ],
    },
    createList([...formatTimingSentences(timing), equalCostMessage]),
    durations && buildHistogramTable(timing),
    hasDifferentCosts && buildCostTable(timing),
  );
}

/** Returns whether the hook's own limit is unknown and the limit from `--limit` is at least the advised one. */
const isRequestedLimitEnough = ({ advice, limitMs, limitSource }: HookTiming) =>
  advice?.action === 'set' && limitSource === 'asked' && (advice.limitMs ?? Number.POSITIVE_INFINITY) <= (limitMs ?? 0);

/** Returns the advice for a gate as an instruction, or an empty string if there is no data to base it on. */
function formatAdvice(timing: HookTiming): Text {
  const { advice, hits, configuredEntry, limitMs: referenceLimitMs, limitSource } = timing;
  if (!advice) return '';
  const { action, limitMs } = advice;
  const limitText = formatLimit(limitMs);
  switch (action) {
    case 'fail-closed': {
      const currentLimitMs = configuredEntry?.timeoutMs ?? (limitSource === 'asked' ? undefined : referenceLimitMs);
      const changesLimit = limitMs !== undefined && limitMs !== currentLimitMs;
      return asStyled('bad', `${changesLimit ? `set limit to ${limitText}, ` : ''}deny on failure`);
    }
    case 'raise':
      return asStyled('warning', `raise limit to ${limitText}`);
    case 'set':
      return isRequestedLimitEnough(timing)
        ? `${formatLimit(referenceLimitMs)} is enough`
        : `use a limit of ${limitText} or more`;
    case 'keep':
      return asStyled('good', 'keep the limit');
    case 'measure':
      return hits.length > 0 ? asStyled('warning', 'find out why it timed out') : '';
  }
}

const hasKnownLimit = ({ limitSource }: HookTiming) => limitSource !== undefined && limitSource !== 'asked';
const hasDurations = ({ durations }: HookTiming) => durations !== undefined;
const hasAdvice = ({ advice }: HookTiming) => Boolean(advice?.runCount);
const formatHookLimit = (timing: HookTiming) =>
  hasKnownLimit(timing)
    ? `${formatLimit(timing.limitMs)}${timing.limitSource === 'inferred' ? ' (inferred)' : ''}`
    : 'unknown';

const defineTimingColumns = (requiresEvent: boolean): OptionalColumn<HookTiming>[] => [
  { title: 'Hook', minWidth: MIN_HOOK_NAME_WIDTH, getCell: (timing) => asCode(timing.hook) },
  {
    title: 'Event',
    dropPriority: requiresEvent ? undefined : 5,
    getCell: ({ event }) => event,
    hasValue: ({ event }) => event !== 'PreToolUse',
  },
  { title: 'Limit', dropPriority: 1, getCell: formatHookLimit, hasValue: hasKnownLimit },
  {
    ...createCountColumn('Measured runs', ({ durations }) => durations?.count ?? 0),
    dropPriority: 3,
    hasValue: hasDurations,
  },
  {
    ...createDurationColumn('Median', ({ durations }) => durations?.medianMs),
    dropPriority: 4,
    hasValue: hasDurations,
  },
  { ...createDurationColumn('Slowest', ({ durations }) => durations?.maxMs), dropPriority: 2, hasValue: hasDurations },
  { title: 'Advice', getCell: formatAdvice, hasValue: hasAdvice },
];

/** Returns the columns of the timing table, which has one row per hook and event in `timings`. */
export const createTimingColumns = (timings: HookTiming[]): Column<HookTiming>[] =>
  omitEmptyColumns(defineTimingColumns(hasHookOnSeveralEvents(timings)), timings);

/** Advice that is based on fewer runs than this is printed with a caveat. */
const MIN_RELIABLE_RUN_COUNT = 10;

/** Builds the section with the advice for each gate that has timing data, and the basis of that advice. */
export function buildAdviceSection(hooks: HookTiming[]): Blocks {
  const gateTimings = hooks.filter((timing) => timing.isGate);
  const advisedGates = gateTimings.filter(hasAdvice);
  const unmeasuredGates = gateTimings.filter((timing) => !hasAdvice(timing));
  const timeoutOnlyGates = advisedGates.filter(({ advice }) => advice?.limitMs === undefined);
  const sparselyMeasuredGates = advisedGates.filter(
    ({ advice }) => advice?.limitMs !== undefined && advice.runCount < MIN_RELIABLE_RUN_COUNT,
  );
  const isMinimumAdvised = advisedGates.some(
    (timing) => timing.advice?.limitMs === MIN_ADVISED_LIMIT_MS && !isRequestedLimitEnough(timing),
  );
  const boundedRunCount = gateTimings.reduce((sum, { advice }) => sum + (advice?.boundedRunCount ?? 0), 0);
  return createSection(
    advisedGates.length > 0 ? 'Hook run times and advice' : 'Hook run times',
    createTable(advisedGates, createTimingColumns(advisedGates), { foldItems: keepFirstRows(5, 'hook') }),
    createList([
      advisedGates.length > timeoutOnlyGates.length &&
        `A limit should be at least ${HEADROOM_FACTOR} times the slowest run${advisedGates.some(({ hits }) => hits.length > 0) ? ' or timeout' : ''}${isMinimumAdvised ? `, and at least ${formatLimit(MIN_ADVISED_LIMIT_MS)}` : ''}. The advice rounds that up.`,
      sparselyMeasuredGates.length > 0 &&
        `The advice for ${formatHookNames(sparselyMeasuredGates)} is based on fewer than ${MIN_RELIABLE_RUN_COUNT} runs, so a longer limit may be needed.`,
      timeoutOnlyGates.length > 0 &&
        `No limit is advised for ${formatHookNames(timeoutOnlyGates)}: only timeouts are recorded, which do not show how long a hook needs.`,
      advisedGates.some(({ advice }) => advice?.action === 'fail-closed') && [
        'To deny the call when a hook fails, add ',
        asCode('"onFailure": "block"'),
        " to the hook's settings.",
      ],
      boundedRunCount > 0 &&
        `For ${formatCountWithNoun(boundedRunCount, 'run')} with no recorded run time, the advice uses the delay before the call started.`,
      unmeasuredGates.length > 0 &&
        `No successful run has a recorded run time for ${formatHookNames(unmeasuredGates)}.`,
      gateTimings.length === 0 && 'No successful run has a recorded run time for any hook that checks tool calls.',
    ]),
  );
}

/** Builds a timing entry for each gate that has timing data, and a table of the remaining hooks. */
export function buildTimingDetailBlocks(hooks: HookTiming[]): Blocks {
  const hasTimingData = (timing: HookTiming) => hasDurations(timing) || timing.hits.length > 0;
  const otherTimings = hooks.filter((timing) => (timing.isGate ? !hasTimingData(timing) : hasDurations(timing)));
  return [
    createSection(
      'Run times in detail',
      hooks.some(({ isGate }) => isGate) && createSentence(SILENT_PASS_CAVEAT),
      hooks.filter((timing) => timing.isGate && hasTimingData(timing)).map(buildTimingEntry),
    ),
    createSection('Other hooks', createTable(otherTimings, createTimingColumns(otherTimings))),
  ];
}
