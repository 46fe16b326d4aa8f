import type { Call, Damage, MissingCalls, Notice } from '../../calls/model.ts';
import type { Coverage } from '../../history/coverage.ts';
import { createRangePredicate, type Filter } from '../../history/filter.ts';
import type { ScannedHistory } from '../../history/scan/scan.ts';
import { isEventlessNotice } from '../../transcript/damage.ts';
import { findPartitionPoint } from '../../util/sorting.ts';
import type { TimeoutHit, UnobservedData } from './model.ts';
import type { TimeoutFilter } from './timeout-filter.ts';

/** Finds the data that may hide a timeout. `orphanHits` are timeouts without a call that may be at a checked limit. */
export function findUnobservedData(
  history: ScannedHistory,
  filter: Filter,
  timeoutFilter: TimeoutFilter,
  coverage: Coverage,
  orphanHits: TimeoutHit[],
  minLimitMs: number,
): UnobservedData {
  const sessions = history.sessions.filter(timeoutFilter.isSessionInScope);
  const files = new Set(sessions.flatMap((session) => session.files));
  // A log's fault among parallel calls is a gap on each of those calls, so each is checked by its own duration.
  const sessionsWithUnmatchedNotice = new Set(
    orphanHits.length > 0 ? sessions.filter(({ calls }) => calls.some((call) => call.gap === 'unmatched-notice')) : [],
  );
  const mayHaveTimedOut = ({ state, durationMs = minLimitMs }: Notice) =>
    state === 'interrupted' && durationMs >= minLimitMs;
  return {
    missingCalls: history.missingCalls.filter(createMissingCallsPredicate(filter)),
    orphanHits: orphanHits.filter(({ notice }) => !sessionsWithUnmatchedNotice.has(notice.context.session)),
    cancelledNotices: history.unmatchedNotices.filter(
      (notice) => mayHaveTimedOut(notice) && timeoutFilter.isNoticeInScope(notice),
    ),
    damage: findOrphanDamage(history).filter((entry) => files.has(entry.file)),
    unreadableFileCount: coverage.unreadableFiles,
    hasNoCalls: coverage.calls === 0,
  };
}

/**
 * Returns a predicate for the missing subagent calls that may be in the filter's span. A subagent makes calls between
 * its start and its result, and a background subagent until the end of its session.
 */
function createMissingCallsPredicate({
  since = Number.NEGATIVE_INFINITY,
  ...otherFilters
}: Filter): (entry: MissingCalls) => boolean {
  const isStartInSpan = createRangePredicate(otherFilters);
  return ({ parentCall: call, missingCount }) => {
    const endTime = missingCount === undefined ? call.context.session.endTime : (call.result?.time ?? Number.NaN);
    return isStartInSpan(call) && !(endTime < since);
  };
}

export function mayHideTimeout({
  missingCalls,
  orphanHits,
  cancelledNotices,
  damage,
  unreadableFileCount,
  hasNoCalls,
}: UnobservedData): boolean {
  return (
    hasNoCalls ||
    missingCalls.length + orphanHits.length + cancelledNotices.length + damage.length + unreadableFileCount > 0
  );
}

/** A timed-out call has three lines: `tool_use`, notice and result. The call is known if any one of them is intact. */
const TIMED_OUT_CALL_LINE_COUNT = 3;
/**
 * Matches damage that counts at any line count: NUL bytes, which also overwrite newlines, and a gate notice with no
 * call ID.
 */
const STANDALONE_DAMAGE_PATTERN = /NUL|toolUseID/;

/**
 * Returns the damage that may have held the notice of a call with no remaining records. Other damage is a call's gap.
 */
function findOrphanDamage({ calls, damage }: ScannedHistory): Damage[] {
  if (!damage.some((entry) => entry.mayBeNotice)) return [];
  const gapCalls = calls.filter((call) => call.gap);
  const gapCallIds = new Set(gapCalls.map((call) => call.id));
  const gapCallsByFile = Map.groupBy(gapCalls, (call) => call.context.file);
  return [...Map.groupBy(damage, (entry) => entry.file)].flatMap(([file, entries]) => {
    const damagedLineCount = entries.reduce((sum, entry) => sum + (isEventlessNotice(entry) ? 0 : entry.lineCount), 0);
    const hasPendingCall = createPendingCallPredicate(gapCallsByFile.get(file) ?? []);
    return entries.filter(({ mayBeNotice, callId, line, reason }) => {
      // One line of telemetry contains many complete calls.
      if (!mayBeNotice || file.isTelemetryOnly) return mayBeNotice;
      if (callId !== undefined) return !gapCallIds.has(callId);
      return (
        !hasPendingCall(line) &&
        (damagedLineCount >= TIMED_OUT_CALL_LINE_COUNT || STANDALONE_DAMAGE_PATTERN.test(reason))
      );
    });
  });
}

/** Returns a predicate that tests whether any of `calls`, all from one file, was awaiting its result at `line`. */
function createPendingCallPredicate(calls: Call[]): (line: number) => boolean {
  let maxEndLine = 0;
  const sortedCalls = calls.toSorted((a, b) => a.line - b.line);
  const maxEndLines = sortedCalls.map(({ line, result, context }) => {
    maxEndLine = Math.max(maxEndLine, result?.context.file === context.file ? result.line : line);
    return maxEndLine;
  });
  return (line) => line <= (maxEndLines[findPartitionPoint(sortedCalls, (call) => call.line > line) - 1] ?? 0);
}
