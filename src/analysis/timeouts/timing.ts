import type { Call, Notice } from '../../calls/model.ts';
import { isTracelessHook } from '../../hooks/traceless-hooks.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import type { PausableTask } from '../../util/pausable-task.ts';
import { findPartitionPoint } from '../../util/sorting.ts';
import { COMMON_LIMITS_MS, computeTimeoutAdvice } from './advice.ts';
import { type HookLog, isSelfTimeout, isTimeout, listDistinctCalls, sortUniqueNumbers } from './hits.ts';
import type { DurationStats, HistogramBin, HookTiming, LimitCost, TimeoutHit } from './model.ts';

/** A run that completes in time but takes more than this fraction of its limit is a near miss. */
export const NEAR_MISS_FRACTION = 0.8;
/** The upper bounds of the histogram bins, as fractions of the limit. Most runs are short, so the first is narrow. */
const BIN_END_FRACTIONS = [0.05, 0.25, 0.5, NEAR_MISS_FRACTION, 1, Number.POSITIVE_INFINITY];
const DEFAULT_LIMIT_MS = 600_000;

/** The inputs that all hooks of one analysis share. */
export interface TimingContext {
  requestedLimitMs: number | undefined;
  boundsByHook: ReadonlyMap<string, number[]>;
  release: string | undefined;
}

/** Returns whether the hook ran to completion and `notice` records its duration. */
function isMeasured(notice: Notice): boolean {
  const { durationMs, state, failure } = notice;
  if (durationMs === undefined || durationMs < 0 || state === 'interrupted' || state === 'unknown') return false;
  return (
    !failure || (failure.cause === 'non-blocking-exit' && !isSelfTimeout(notice)) || failure.cause === 'bad-output'
  );
}

/** Computes the timing of one hook. `hits` are the timeouts in `log`, oldest first. */
export function* computeHookTiming(
  log: HookLog,
  hits: TimeoutHit[],
  { requestedLimitMs, boundsByHook, release }: TimingContext,
): PausableTask<HookTiming> {
  const { hook, command, event, configuredEntry, notices } = log;
  const measuredRuns = notices.filter(isMeasured).sort((a, b) => (a.durationMs ?? 0) - (b.durationMs ?? 0));
  yield;
  const timeouts = hits.map((hit) => hit.notice);
  const { limitMs, limitSource } = selectReferenceLimit(log, hits, requestedLimitMs);
  const histogram = limitMs === undefined ? [] : computeHistogram(measuredRuns, timeouts, limitMs);
  const isGate = isGateEvent(event);
  const canCompareLimits = isGate && (measuredRuns.length > 0 || hits.some((hit) => hit.limitMs !== undefined));
  const timing = {
    hook,
    command,
    event,
    isGate,
    configuredEntry,
    isTraceless: configuredEntry !== undefined && isTracelessHook(configuredEntry),
    limitMs,
    limitSource,
    measuredRuns,
    durations: computeDurationStats(measuredRuns),
    unmeasuredRunCount: notices.length - measuredRuns.length - notices.filter(isTimeout).length,
    hits,
    nearMisses: histogram.find((bin) => bin.kind === 'near') ?? { notices: [] },
    histogram,
    costs: (canCompareLimits ? listComparisonLimits(limitMs, requestedLimitMs) : []).map((limit) =>
      computeLimitCost(limit, measuredRuns, hits, configuredEntry?.failsClosed === true),
    ),
  };
  yield;
  return {
    ...timing,
    advice: isGate
      ? computeTimeoutAdvice(timing, (event === 'PreToolUse' && boundsByHook.get(hook)) || [], release)
      : undefined,
    // This is lazy because sorting the calls costs more than the rest of the analysis, and only the browser reads them.
    get calls() {
      return listDistinctCalls(measuredRuns.concat(timeouts));
    },
  };
}

/**
 * Returns `requestedLimitMs` if the hook hit it. Otherwise returns the configured limit, the limit of the last timeout,
 * or `requestedLimitMs`, in that order of preference.
 */
function selectReferenceLimit(
  { configuredEntry, event }: HookLog,
  hits: TimeoutHit[],
  requestedLimitMs: number | undefined,
): Pick<HookTiming, 'limitMs' | 'limitSource'> {
  const hitsWithLimit = hits.filter((hit) => hit.limitMs !== undefined);
  const requestedHit = hitsWithLimit.findLast((hit) => hit.limitMs === requestedLimitMs);
  if (configuredEntry && (!requestedHit || configuredEntry.timeoutMs === requestedLimitMs))
    return { limitMs: configuredEntry.timeoutMs, limitSource: 'settings' };
  const hit = requestedHit ?? hitsWithLimit.at(-1);
  if (hit) return { limitMs: hit.limitMs, limitSource: hit.basis === 'recorded' ? 'recorded' : 'inferred' };
  const usesRequestedLimit = requestedLimitMs !== undefined && isGateEvent(event);
  return {
    limitMs: usesRequestedLimit ? requestedLimitMs : undefined,
    limitSource: usesRequestedLimit ? 'asked' : undefined,
  };
}

export function computeDurationStats(sortedRuns: Pick<Notice, 'durationMs'>[]): DurationStats | undefined {
  const count = sortedRuns.length;
  const getDurationAtRank = (rank: number) => sortedRuns[rank - 1]?.durationMs ?? 0;
  if (count === 0) return undefined;
  const medianMs = (getDurationAtRank(Math.ceil(count / 2)) + getDurationAtRank(Math.floor(count / 2) + 1)) / 2;
  return { count, medianMs, p95Ms: getDurationAtRank(Math.ceil((count * 95) / 100)), maxMs: getDurationAtRank(count) };
}

function computeHistogram(sortedRuns: Notice[], timeouts: Notice[], limitMs: number): HistogramBin[] {
  const countRunsWithin = (maxDurationMs: number) =>
    findPartitionPoint(sortedRuns, ({ durationMs = 0 }) => durationMs > maxDurationMs);
  const bins = BIN_END_FRACTIONS.map((fraction, index): HistogramBin => {
    const [fromMs, toMs] = [Math.round((BIN_END_FRACTIONS[index - 1] ?? 0) * limitMs), Math.round(fraction * limitMs)];
    const notices = sortedRuns.slice(index === 0 ? 0 : countRunsWithin(fromMs), countRunsWithin(toMs));
    return { kind: fraction > 1 ? 'over' : fraction === 1 ? 'near' : 'within', fromMs, toMs, notices };
  });
  return [...bins, { kind: 'timed-out', fromMs: limitMs, toMs: Number.POSITIVE_INFINITY, notices: timeouts }];
}

/**
 * Returns `limitMs`, two common limits on each side, the default and `requestedLimitMs`, or a fixed list without
 * `limitMs`.
 */
function listComparisonLimits(limitMs: number | undefined, requestedLimitMs: number | undefined): number[] {
  if (limitMs === undefined) return [1000, 5000, 20_000, 60_000, DEFAULT_LIMIT_MS];
  const shorterLimits = COMMON_LIMITS_MS.filter((commonLimitMs) => commonLimitMs < limitMs).slice(-2);
  const longerLimits = COMMON_LIMITS_MS.filter((commonLimitMs) => commonLimitMs > limitMs).slice(0, 2);
  return sortUniqueNumbers([...shorterLimits, limitMs, ...longerLimits, DEFAULT_LIMIT_MS, requestedLimitMs ?? limitMs]);
}

/**
 * Computes the effect of `limitMs` on the recorded runs. If `failsClosed` is true, no measured call becomes ungated.
 */
function computeLimitCost(
  limitMs: number,
  measuredRuns: Notice[],
  hits: TimeoutHit[],
  failsClosed: boolean,
): LimitCost {
  const ungatedCalls = new Set<Call>();
  const uncertainCalls = new Set<Call>();
  let [lostDenialCount, minWaitMs, maxWaitMs] = [0, 0, 0];
  for (const { durationMs = 0, call, state, failure } of measuredRuns) {
    minWaitMs += Math.min(durationMs, limitMs);
    maxWaitMs += Math.min(durationMs, limitMs);
    // A failed run produced no decision that a timeout could discard.
    if (durationMs <= limitMs || !call || failure || failsClosed) continue;
    if (state === 'denied') lostDenialCount++;
    if (state === 'denied' || call.outcome === 'ran') ungatedCalls.add(call);
    else if (call.outcome === 'unknown' || state === 'asked' || state === 'deferred') uncertainCalls.add(call);
  }
  for (const { limitMs: hitLimitMs = 0, call } of hits) {
    minWaitMs += Math.min(hitLimitMs, limitMs);
    maxWaitMs += limitMs;
    if (call && call.outcome !== 'stopped')
      (hitLimitMs >= limitMs && call.outcome === 'ran' ? ungatedCalls : uncertainCalls).add(call);
  }
  const possiblyUngatedCalls = [...uncertainCalls].filter((call) => !ungatedCalls.has(call));
  return { limitMs, ungatedCalls: [...ungatedCalls], possiblyUngatedCalls, lostDenialCount, minWaitMs, maxWaitMs };
}
