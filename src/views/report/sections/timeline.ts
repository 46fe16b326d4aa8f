import type { Outage } from '../../../analysis/hooks/outages.ts';
import type { ReportScope } from '../../../analysis/report/report-scope.ts';
import {
  computeTimelinePeriods,
  countCallsByColumn,
  getColumnIndex,
  type Period,
  TIMELINE_COLUMN_COUNT,
} from '../../../analysis/report/timeline.ts';
import { type Call, VERDICTS } from '../../../calls/model.ts';
import { type Blocks, createSection, createSentence, type TimelineChart } from '../../../document/blocks.ts';
import { isGateEvent } from '../../../transcript/gate-events.ts';
import { formatCount, formatCountWithNoun, formatDuration, formatTimeRange } from '../../../util/format.ts';
import { VERDICT_HEADINGS, VERDICT_STYLES } from '../../calls/call-messages.ts';
import type { ReportData } from '../report-data.ts';

type Lane = TimelineChart['lanes'][number];

const MAX_OUTAGE_LANE_COUNT = 6;

/** Builds the charts of the calls in the report, over the period of all calls in scope. */
export function buildTimelineSection({ scope, selection, health }: ReportData): Blocks {
  const { calls } = scope;
  const failedHooks = new Set(calls.flatMap(({ faults }) => faults.map(({ notice }) => notice.hook)));
  const outages = health.outages.filter(({ hook, event }) => isGateEvent(event) && failedHooks.has(hook));
  const untimedCount = calls.filter(({ time }) => Number.isNaN(time)).length;
  return createSection(
    'Timeline',
    calls.length === 0
      ? createSentence('No call is selected, so there is nothing to draw.')
      : computeTimelinePeriods([...selection.scopedCalls, ...calls], calls).map((period, index) =>
          buildTimelineChart(period, scope, outages, index > 0),
        ),
    untimedCount > 0 &&
      createSentence(
        `${formatCountWithNoun(untimedCount, 'call has no time and is', 'calls have no time and are')} not drawn.`,
      ),
  );
}

function buildTimelineChart(period: Period, scope: ReportScope, outages: Outage[], isZoomed: boolean): TimelineChart {
  const { from, to } = period;
  const buildBarLane = (name: string, style: Lane['style'], calls: Call[]): Lane => {
    const counts = countCallsByColumn(calls, period);
    const label = `${name} (${formatCount(counts.reduce((sum, count) => sum + count))})`;
    return { label, style, shape: 'bars', counts };
  };
  const callsByVerdict = Map.groupBy(scope.calls, ({ verdict }) => verdict);
  const subsetLanes = [
    buildBarLane('risky, not stopped', 'warning', scope.executedRiskyCalls),
    buildBarLane('risky, stopped', 'good', scope.stoppedRiskyCalls),
    ...VERDICTS.filter((verdict) => verdict !== 'clear').map((verdict) =>
      buildBarLane(VERDICT_HEADINGS[verdict], VERDICT_STYLES[verdict], callsByVerdict.get(verdict) ?? []),
    ),
  ];
  return {
    kind: 'timeline',
    from,
    to,
    caption: `${isZoomed ? 'A closer look: ' : ''}${formatTimeRange(from, to)}, in columns of ${formatDuration((to - from) / TIMELINE_COLUMN_COUNT)}.`,
    lanes: [
      buildBarLane('calls in this report', 'plain', scope.calls),
      ...subsetLanes.filter(({ counts }) => counts.some(Boolean)),
      ...buildOutageLanes(period, outages),
    ],
  };
}

/**
 * Builds one lane per hook. If there are more than `MAX_OUTAGE_LANE_COUNT` hooks, the last lane combines the remaining
 * ones. An ongoing outage extends to the end of `period`.
 */
function buildOutageLanes(period: Period, outages: Outage[]): Lane[] {
  const getEndTime = ({ endTime, isOngoing }: Outage) => (isOngoing ? Number.POSITIVE_INFINITY : endTime);
  const overlappingOutages = outages.filter(
    (outage) => outage.startTime <= period.to && getEndTime(outage) >= period.from,
  );
  const sortedOutages = overlappingOutages.sort((a, b) => b.ungatedCallCount - a.ungatedCallCount);
  const outageGroups = [...Map.groupBy(sortedOutages, ({ hook }) => hook)];
  const overflowGroups =
    outageGroups.length > MAX_OUTAGE_LANE_COUNT ? outageGroups.splice(MAX_OUTAGE_LANE_COUNT - 1) : [];
  if (overflowGroups.length > 0)
    outageGroups.push([
      formatCountWithNoun(overflowGroups.length, 'other hook'),
      overflowGroups.flatMap(([, groupOutages]) => groupOutages),
    ]);
  return outageGroups.map(([name, groupOutages]) => {
    const counts = new Array<number>(TIMELINE_COLUMN_COUNT).fill(0);
    for (const outage of groupOutages)
      counts.fill(1, getColumnIndex(period, outage.startTime), getColumnIndex(period, getEndTime(outage)) + 1);
    return {
      label: `${groupOutages.length > 1 ? 'outages' : 'outage'} of ${name}`,
      style: 'bad',
      shape: 'band',
      counts,
    };
  });
}
