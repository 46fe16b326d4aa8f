import type { GateState } from '../calls/gate.ts';
import type { Call, Context, Verdict } from '../calls/model.ts';
import { isEventlessNotice } from '../transcript/damage.ts';
import { getReleaseRank, RELEASES } from '../transcript/releases.ts';
import type { Coverage } from './coverage-model.ts';
import { createRangeMatcher, createScopeMatcher, createScopePredicate, type Filter, narrowsScope } from './filter.ts';
import type { UncheckedReason } from './match.ts';
import type { ScannedHistory } from './scan/scan.ts';
import { shouldAdviseSetup } from './setup-state.ts';
import { countUnknownFilterValues } from './unmatched-filters.ts';

export type { Coverage };

export function countVerdicts(calls: Iterable<Call>): Record<Verdict, number> {
  const counts = { ungated: 0, unresolved: 0, caught: 0, blind: 0, clear: 0 };
  for (const { verdict } of calls) {
    // Most calls are `clear`, and a named property access is much faster than a computed one.
    if (verdict === 'clear') counts.clear++;
    else counts[verdict]++;
  }
  return counts;
}

export function countGates(calls: Iterable<Call>): Record<GateState, number> {
  const counts = { seen: 0, configured: 0, none: 0, unknown: 0 };
  for (const { gateState } of calls) {
    if (gateState === 'unknown') counts.unknown++;
    else counts[gateState]++;
  }
  return counts;
}

/** Returns the earliest and latest `time` in `items`. Both are undefined if no item has a time. */
export function computeTimeRange(items: Iterable<{ time: number }>): {
  from: number | undefined;
  to: number | undefined;
} {
  let [from, to] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { time } of items) {
    if (time < from) from = time;
    if (time > to) to = time;
  }
  return from <= to ? { from, to } : { from: undefined, to: undefined };
}

export function countSessions(calls: readonly Call[]): number {
  return new Set(listContexts(calls).map((context) => context.session)).size;
}

export function listCallReleases(calls: readonly Call[]): string[] {
  const releases = new Set(listContexts(calls).flatMap((context) => context.release ?? []));
  return [...releases]
    .filter((release) => getReleaseRank(release) >= 0)
    .sort((a, b) => getReleaseRank(a) - getReleaseRank(b));
}

/** Returns the contexts of `calls` without consecutive duplicates. Adjacent calls usually share one context. */
function listContexts(calls: readonly Call[]): Context[] {
  const contexts: Context[] = [];
  for (const { context } of calls) if (context !== contexts[contexts.length - 1]) contexts.push(context);
  return contexts;
}

export type UncheckedCounts = Pick<Coverage, 'uncheckedCalls' | 'uncheckedReasons'>;

/** Counts `reasons`, which has one entry for each unchecked call. */
export function countUncheckedReasons(reasons: readonly UncheckedReason[]): UncheckedCounts {
  const uncheckedReasons: Coverage['uncheckedReasons'] = {};
  for (const reason of reasons) uncheckedReasons[reason] = (uncheckedReasons[reason] ?? 0) + 1;
  return { uncheckedCalls: reasons.length, uncheckedReasons };
}

/** Counts the calls that were checked, and `uncheckedCalls` by reason. An unchecked call need not be in scope. */
export function countCheckedCalls(
  filter: Filter,
  scopedCalls: readonly Call[],
  uncheckedCalls: ReadonlyMap<Call, UncheckedReason>,
): Pick<Coverage, 'checkedCalls' | 'uncheckedCalls' | 'uncheckedReasons'> {
  const matchScope = createScopeMatcher(filter);
  const hasTimeRange = filter.since !== undefined || filter.until !== undefined;
  let checkedCalls = hasTimeRange ? scopedCalls.filter(({ time }) => !Number.isNaN(time)).length : scopedCalls.length;
  if (!narrowsScope(filter)) checkedCalls -= uncheckedCalls.size;
  else for (const call of uncheckedCalls.keys()) if (matchScope(call) === 'match') checkedCalls--;
  return { checkedCalls, ...countUncheckedReasons([...uncheckedCalls.values()]) };
}

export function computeCoverage(
  history: ScannedHistory,
  filter: Filter,
  scopedCalls: readonly Call[],
  uncheckedCalls: ReadonlyMap<Call, UncheckedReason>,
): Coverage {
  const blindReasons: Coverage['blindReasons'] = {};
  const skippedHooks = new Set<string>();
  let skippedCallCount = 0;
  let telemetryOnlyCallCount = 0;
  for (const call of scopedCalls) {
    if (call.context.isTelemetry) telemetryOnlyCallCount++;
    if (call.verdict === 'blind' && call.gap) blindReasons[call.gap] = (blindReasons[call.gap] ?? 0) + 1;
    const skippedNotices = history.skippedNotices.size > 0 ? history.skippedNotices.get(call) : undefined;
    if (skippedNotices) skippedCallCount++;
    for (const notice of skippedNotices ?? []) skippedHooks.add(notice.hook);
  }
  const matchRange = createRangeMatcher(filter);
  const mayBeInRange = (item: { time: number; context: Context }) => matchRange(item) !== 'no-match';
  // A subagent that started before `filter.since` can have made calls after that time.
  const missingEntries = history.missingCalls.filter(
    ({ parentCall: call }) => mayBeInRange(call) || (call.result !== undefined && mayBeInRange(call.result)),
  );
  const verdictCounts = countVerdicts(scopedCalls);
  const gateCounts = countGates(scopedCalls);
  const releases = listCallReleases(scopedCalls);
  const countProblems = (kind: string) => history.problems.filter((problem) => problem.kind === kind).length;
  return {
    files: history.files.length,
    sessions: narrowsScope(filter) ? countSessions(scopedCalls) : history.sessions.length,
    calls: scopedCalls.length,
    verdicts: verdictCounts,
    ...countCheckedCalls(filter, scopedCalls, uncheckedCalls),
    unknownFilterValues: countUnknownFilterValues(filter, history),
    blindCalls: verdictCounts.blind,
    blindReasons,
    gateSeenCalls: gateCounts.seen,
    gates: gateCounts,
    unwitnessedSessions: history.unwitnessedSessions
      .filter(({ calls }) => calls.some(createScopePredicate(filter)))
      .map(({ id }) => id),
    telemetryOnlyCalls: telemetryOnlyCallCount,
    untiedRuns: history.unmatchedNotices.filter(mayBeInRange).length,
    missingCalls: missingEntries.reduce((sum, entry) => sum + (entry.missingCount ?? 0), 0),
    missingSubagents: missingEntries.filter((entry) => entry.missingCount === undefined).length,
    damagedLines: countDamagedLines(history),
    unlinkedFiles: history.damage.filter((entry) => entry.linkProblem).length,
    possibleLosses: history.damage.filter((entry) => entry.mayBeNotice).length,
    unreadableFiles: countProblems('unreadable'),
    ignoredFiles: countProblems('ignored'),
    otherAgentFiles: history.otherAgentFileCount,
    olderFiles: history.olderFileCount,
    skippedCalls: skippedCallCount,
    skippedHooks: [...skippedHooks],
    releases,
    unverifiedReleases: releases.filter((release) => getReleaseRank(release) > getReleaseRank(RELEASES.newestVerified)),
    needsSetup: shouldAdviseSetup(history),
    ...computeTimeRange(scopedCalls),
  };
}

function countDamagedLines(history: ScannedHistory): number {
  const damage = history.damage.filter((entry) => !isEventlessNotice(entry));
  return damage.reduce((sum, { file, line, lineCount }, index) => {
    const previousDamage = damage[index - 1];
    // One line can have two damage entries, and must be counted only once.
    const isAlreadyCounted =
      previousDamage?.file === file && previousDamage.line + previousDamage.lineCount - 1 === line;
    return sum + lineCount - Number(isAlreadyCounted);
  }, 0);
}

/** Returns whether anything that could change the answer was left unchecked. */
export function hasCoverageGaps(coverage: Coverage): boolean {
  return [
    coverage.uncheckedCalls,
    coverage.missingCalls,
    coverage.missingSubagents,
    coverage.untiedRuns,
    coverage.possibleLosses,
    coverage.unreadableFiles,
    coverage.ignoredFiles,
    coverage.unknownFilterValues,
    coverage.audit?.uncheckedHookCount ?? 0,
  ].some((count) => count > 0);
}

/** Returns whether something was checked and nothing was left unchecked, which `--check=strict` requires. */
export function isConclusive(coverage: Coverage): boolean {
  return coverage.checkedCalls + (coverage.audit?.settingsFileCount ?? 0) > 0 && !hasCoverageGaps(coverage);
}
