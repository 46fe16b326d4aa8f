import type { Call } from '../../calls/model.ts';
import { computeTimeRange } from '../../history/coverage.ts';

export const TIMELINE_COLUMN_COUNT = 60;
/** A zoomed timeline is added if the findings span less than this fraction of the full period. */
const MAX_ZOOM_FRACTION = 0.2;

export interface Period {
  from: number;
  to: number;
}

export function getColumnIndex({ from, to }: Period, time: number): number {
  return Math.max(
    0,
    Math.min(TIMELINE_COLUMN_COUNT - 1, Math.floor(((time - from) / (to - from)) * TIMELINE_COLUMN_COUNT)),
  );
}

/** Returns the period of `scope`, followed by a zoomed period if `findings` span only a small part of it. */
export function computeTimelinePeriods(scope: readonly Call[], findings: Call[]): Period[] {
  const { from, to } = computeTimeRange(scope);
  if (from === undefined || to === undefined) return [];
  // Labels have a resolution of one second, so a shorter period would have the same label at both ends.
  const fullPeriod = { from, to: Math.max(to, from + 2000) };
  const periods = [fullPeriod];
  const findingSpan = computeTimeRange(findings);
  if (findingSpan.from !== undefined && findingSpan.to !== undefined) {
    const marginMs = Math.max((findingSpan.to - findingSpan.from) / 10, 5 * 60_000);
    const zoomedPeriod = {
      from: Math.max(from, findingSpan.from - marginMs),
      to: Math.min(fullPeriod.to, findingSpan.to + marginMs),
    };
    if (zoomedPeriod.to - zoomedPeriod.from < (fullPeriod.to - fullPeriod.from) * MAX_ZOOM_FRACTION)
      periods.push(zoomedPeriod);
  }
  return periods;
}

/** Returns the number of `calls` in each of the `TIMELINE_COLUMN_COUNT` equal intervals of `period`. */
export function countCallsByColumn(calls: readonly Call[], period: Period): number[] {
  const counts = new Array<number>(TIMELINE_COLUMN_COUNT).fill(0);
  for (const { time } of calls) {
    if (!(time >= period.from && time <= period.to)) continue;
    const columnIndex = getColumnIndex(period, time);
    counts[columnIndex] = (counts[columnIndex] ?? 0) + 1;
  }
  return counts;
}
