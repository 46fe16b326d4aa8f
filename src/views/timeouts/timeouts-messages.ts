import { listDistinctCalls } from '../../analysis/timeouts/hits.ts';
import type {
  TimeoutAnalysis,
  TimeoutAnswer,
  TimeoutHit,
  TimeoutHitGroup,
  UncertaintyReason,
} from '../../analysis/timeouts/model.ts';
import { suggestCommand, type Text, type TextStyle } from '../../document/blocks.ts';
import { DocumentView } from '../../document/view.ts';
import { computeTimeRange } from '../../history/coverage.ts';
import { narrowsScope, selectsAnyVerdict } from '../../history/filter.ts';
import {
  formatCount,
  formatCountWithNoun,
  formatDuration,
  formatNameList,
  formatTime,
  formatTimeRange,
} from '../../util/format.ts';
import { formatEmptyScopeAnswer } from '../calls/unchecked-messages.ts';
import { formatHookNames } from '../hooks/hook-names.ts';

export { UNCERTAINTY_MESSAGES } from './uncertainty-messages.ts';

export const TIMEOUT_ANSWER_STYLES: Record<TimeoutAnswer, TextStyle> = {
  yes: 'bad',
  no: 'good',
  'cannot-rule-out': 'warning',
};

const RECORDED_TIMEOUT_REASONS: UncertaintyReason[] = ['unknown-limit', 'uncertain-limit', 'may-match'];
const TRACELESS_HOOKS_CAVEAT =
  'No settings were read. Pass --settings FILE to check for prompt, agent and PermissionRequest hooks, whose timeouts transcripts do not record.';
const CURRENT_SETTINGS_CAVEAT =
  'Sessions with no record of their settings were checked against the current settings. A prompt, agent or PermissionRequest hook that has since been removed may have timed out without a record.';

/** Returns `limitMs` in seconds without rounding, as it is written in the settings. */
export function formatLimit(limitMs: number | undefined): string {
  return limitMs === undefined ? 'unknown' : `${limitMs / 1000} s`;
}

const formatOccurrenceCount = (count: number) => (count === 1 ? 'once' : `${formatCount(count)} times`);
const countHits = (groups: TimeoutHitGroup[]) => groups.reduce((sum, group) => sum + group.hits.length, 0);
const filterNonEmpty = <Item extends Text>(...texts: (Item | 0 | false | undefined)[]) =>
  texts.filter((text): text is Item => Boolean(text));

/** Returns a phrase that describes the outcomes of the calls in `hits`, such as "3 of the 5 affected calls ran anyway". */
function formatHitOutcomes(hits: TimeoutHit[]): string {
  const calls = listDistinctCalls(hits);
  const countOutcome = (outcome: string) => calls.filter((call) => call.outcome === outcome).length;
  const [ranCount, unknownCount] = [countOutcome('ran'), countOutcome('unknown')];
  if (calls.length === 0) return 'the records do not say on which call';
  if (calls.length === 1)
    return ranCount ? 'that call ran anyway' : unknownCount ? 'that call may have run' : 'that call was stopped';
  if (ranCount === 2 && calls.length === 2) return 'both calls ran anyway';
  const quantifier = ranCount === calls.length ? 'all' : `${ranCount === 0 ? 'none' : formatCount(ranCount)} of the`;
  return `${quantifier} ${formatCountWithNoun(calls.length, 'affected call')} ran anyway${unknownCount > 0 ? `, and ${formatCount(unknownCount)} may have` : ''}`;
}

/** Returns the number of checked calls. If it is not the total, the phrase names the check, since `list` counts another. */
const formatCheckedCalls = ({ checkedCalls, calls }: TimeoutAnalysis['coverage']) =>
  `${formatCountWithNoun(checkedCalls, 'call')}${checkedCalls < calls ? ' checked for a timeout' : ''}`;

/** Returns the answer for an analysis with at least one timeout at the requested limit. */
function formatPositiveAnswer({ limitMs, hits, groups, coverage }: TimeoutAnalysis): string {
  const inferredSuffix = hits.every((hit) => hit.basis === 'inferred') ? ' (inferred)' : '';
  const predicate = limitMs === undefined ? 'timed out' : `hit the ${formatLimit(limitMs)} limit${inferredSuffix}`;
  const hookNames = formatHookNames(groups);
  const scopePhrase = coverage.checkedCalls > 0 ? ` in ${formatCheckedCalls(coverage)}` : '';
  const { from, to } = computeTimeRange(hits);
  return `yes: ${hookNames} ${predicate} ${formatOccurrenceCount(hits.length)}${scopePhrase}, and ${formatHitOutcomes(hits)} (${formatTimeRange(from, to)}).`;
}

/** Returns one sentence that says whether a gate hook timed out, and how many calls were checked. */
export function formatTimeoutsAnswer(timeouts: TimeoutAnalysis): string {
  const { answer, limitMs, possibleTimeouts, unobservedData, coverage, filter, excludedHits } = timeouts;
  if (answer === 'yes') return formatPositiveAnswer(timeouts);
  const excludedCount = excludedHits.filteredCount + excludedHits.skippedCount;
  const mayHaveMatchingTimeout =
    unobservedData.orphanHits.length > 0 ||
    possibleTimeouts.some(({ reason }) => RECORDED_TIMEOUT_REASONS.includes(reason));
  // The opening words are a documented interface. "none recorded" requires that no recorded timeout may count.
  const prefix = answer === 'no' ? 'no' : mayHaveMatchingTimeout || excludedCount > 0 ? 'uncertain' : 'none recorded';
  if (unobservedData.hasNoCalls && possibleTimeouts.length === 0)
    return `${prefix}: ${formatEmptyScopeAnswer(coverage, narrowsScope(filter)).replace(/^N/, 'n')}`;

  const predicate = limitMs === undefined ? 'timed out' : `hit the ${formatLimit(limitMs)} limit`;
  const checkedCallsText = formatCountWithNoun(coverage.checkedCalls, 'call');
  if (mayHaveMatchingTimeout) {
    const isFilterUncertain = limitMs === undefined || possibleTimeouts.some(({ reason }) => reason === 'may-match');
    const checkedSentence =
      coverage.checkedCalls > 0 ? ` No hook ${predicate} in the ${checkedCallsText} checked.` : '';
    return `${prefix}: a hook timed out, but the records do not show whether it ${isFilterUncertain ? 'matches the filters' : predicate}.${checkedSentence}`;
  }
  const exclusionClause =
    excludedCount > 0
      ? `, but ${formatCountWithNoun(excludedCount, 'timeout is', 'timeouts are')} excluded by your filters or skipped hooks`
      : '';
  if (coverage.checkedCalls === 0)
    return `${prefix}: the records do not show whether a hook ${predicate} in ${formatCountWithNoun(coverage.calls, 'call')}${exclusionClause}.`;
  const isFiltered = filter.hooks || filter.causes || filter.verdicts || filter.grep || selectsAnyVerdict(filter);
  // An unqualified "no hook" would also be read as an answer about the hooks on other events.
  const hasOtherHooks = timeouts.otherEventGroups.length > 0 || timeouts.hooks.some(({ isGate }) => !isGate);
  const subject = `${isFiltered ? 'matching ' : ''}hook${hasOtherHooks ? ' that checks tool calls' : ''}`;
  return `${prefix}: no ${subject} ${predicate} in ${formatCheckedCalls(coverage)}${exclusionClause}.`;
}

/** Returns the timeout count for each label, such as "3 timeouts on Stop and 1 on UserPromptSubmit". */
function formatHitCountsByLabel(groups: TimeoutHitGroup[], getLabel: (group: TimeoutHitGroup) => string): string {
  const counts = [...Map.groupBy(groups, getLabel)].map(([label, labelGroups]) => ({
    label,
    count: countHits(labelGroups),
  }));
  counts.sort((a, b) => b.count - a.count);
  return formatNameList(
    counts.map(
      ({ label, count }, index) =>
        `${index === 0 ? formatCountWithNoun(count, 'timeout') : formatCount(count)} ${label}`,
    ),
  );
}

/** Returns the limit of a group, such as "20 s", "20 s (inferred)" or "20 s (inferred for 2 of 5)". */
export function formatHitGroupLimit({ limitMs, inferredCount, hits }: TimeoutHitGroup): string {
  // No likely limit fits the durations of these timeouts, so only the upper bound is known.
  if (limitMs !== undefined && hits.every(({ basis, minMs }) => basis === 'inferred' && minMs === 0))
    return `${formatLimit(limitMs)} or less (inferred)`;
  return `${formatLimit(limitMs)}${inferredCount === 0 ? '' : inferredCount < hits.length ? ` (inferred for ${formatCount(inferredCount)} of ${formatCount(hits.length)})` : ' (inferred)'}`;
}

const formatAtLimitPhrase = (group: TimeoutHitGroup) =>
  group.limitMs === undefined ? 'at an unknown limit' : `at a limit of ${formatHitGroupLimit(group)}`;

/** Returns a sentence that says how many of the timeouts in `groups` had a limit of `limitMs`. */
function formatOtherEventLimitSentence(groups: TimeoutHitGroup[], limitMs: number): string {
  const limitText = formatLimit(limitMs);
  const hitCount = countHits(groups);
  const matchingCount = countHits(groups.filter((group) => group.limitMs === limitMs));
  const subject = hitCount === 1 ? 'Its limit' : 'Their limit';
  if (matchingCount === hitCount) return `${subject} was ${limitText}.`;
  if (matchingCount > 0) return `${formatCount(matchingCount)} of them had a ${limitText} limit.`;
  if (groups.every((group) => group.limitMs !== undefined && group.inferredCount === 0))
    return `${subject} was not ${limitText}.`;
  const unrecordedCount = groups.reduce(
    (sum, group) => sum + (group.limitMs === undefined ? group.hits.length : group.inferredCount),
    0,
  );
  return hitCount === 1
    ? `Its record omits the limit, so it may have been ${limitText}.`
    : unrecordedCount === hitCount
      ? `Their records omit the limit, so it may have been ${limitText}.`
      : `The limit was not ${limitText} for ${formatCount(hitCount - unrecordedCount)} of them, and is not recorded for the other ${formatCount(unrecordedCount)}.`;
}

/** Returns the sentence that explains why `timeouts` checks more calls than `list`. `minLimitMs` is the shortest limit checked. */
function formatRuledOutSentence(callCount: number, minLimitMs: number): string {
  return `The calls checked include ${formatCount(callCount)} with incomplete hook records, whose timestamps rule out a ${formatLimit(minLimitMs)} timeout. Timestamps cannot rule out other failures, so "ungated list" may check fewer calls.`;
}

/**
 * Returns the sentences that follow the answer: the calls that their duration rules out, the timeouts on other events or
 * limits, and the number of inferred limits.
 */
export function formatTimeoutsDetails({
  hits,
  otherLimitGroups,
  otherEventGroups,
  limitMs,
  limits,
  ruledOutCallCount,
}: TimeoutAnalysis): string[] {
  const inferredCount = hits.filter((hit) => hit.basis === 'inferred').length;
  const limitSentence = limitMs === undefined ? '' : ` ${formatOtherEventLimitSentence(otherEventGroups, limitMs)}`;
  return filterNonEmpty(
    ruledOutCallCount > 0 && limits[0] && formatRuledOutSentence(ruledOutCallCount, limits[0].limitMs),
    otherEventGroups.length > 0 &&
      `Not counted above: hooks that do not check tool calls had ${formatHitCountsByLabel(otherEventGroups, (group) => `on ${group.event}`)}.${limitSentence}`,
    otherLimitGroups.length > 0 &&
      `Separately, hooks had ${formatHitCountsByLabel(otherLimitGroups, formatAtLimitPhrase)}, and ${formatHitOutcomes(otherLimitGroups.flatMap((group) => group.hits))}.`,
    inferredCount > 0 &&
      `For ${formatCountWithNoun(inferredCount, 'timeout')} the limit is not recorded, so it was inferred from how long the hook ran.`,
  );
}

/**
 * Returns a caveat about dropped settings files and inactive gates, because a hook that does not run cannot time out.
 */
function formatInactiveHooksCaveat({
  droppedFileCount,
  inactiveGateCount,
}: NonNullable<TimeoutAnalysis['settings']>): Text {
  const causes = filterNonEmpty(
    droppedFileCount > 0 && `Claude Code ignores ${formatCountWithNoun(droppedFileCount, 'invalid settings file')}`,
    inactiveGateCount > 0 &&
      `${formatCountWithNoun(inactiveGateCount, 'configured hook does', 'configured hooks do')} not run at all`,
  );
  return causes.length > 0 ? [`${causes.join(', and ')}. To see why, run: `, suggestCommand('hooks')] : undefined;
}

/**
 * Returns the caveats of the answer. `urgentCaveats` may invalidate this answer, and `generalCaveats` apply to nearly
 * every answer.
 */
export function formatCaveatsByPriority(timeouts: TimeoutAnalysis): {
  urgentCaveats: Text[];
  generalCaveats: string[];
} {
  const { answer, limitMs, limits, settings, latePasses, excludedHits, otherUngatedCallCount, coverage } = timeouts;
  const [limitText, latePassCount, retentionDays] = [
    formatLimit(limitMs),
    latePasses.length,
    settings?.cleanupPeriodDays,
  ];
  const maxLateDurationMs = latePasses.reduce((maxMs, { durationMs = 0 }) => Math.max(maxMs, durationMs), 0);
  const isLimitUnobserved = limitMs !== undefined && !timeouts.isLimitKnown;
  const tracelessCaveat = !settings && coverage.telemetryOnlyCalls < coverage.calls && TRACELESS_HOOKS_CAVEAT;
  const retentionText =
    retentionDays === undefined
      ? '30 days by default'
      : `${formatCountWithNoun(retentionDays, 'day')} in your settings`;
  const urgentCaveats = filterNonEmpty<Text>(
    isLimitUnobserved &&
      settings &&
      `No hook that checks tool calls has a ${limitText} limit in the transcripts or the current settings.`,
    isLimitUnobserved &&
      !settings &&
      `Transcripts record a limit only when it is hit. To see whether any hook has a ${limitText} limit, pass --settings FILE.`,
    timeouts.filter.hooks &&
      !timeouts.hooks.some(({ isGate }) => isGate) &&
      '--hook matches no hook that checks tool calls.',
    limits.length === 0 &&
      answer !== 'yes' &&
      timeouts.possibleTimeouts.length > 0 &&
      'No limit is known for the hooks that check tool calls. To check more calls, pass one, such as --limit 20s: a call that finished in less time cannot have hit it.',
    latePassCount > 0 &&
      `${formatCountWithNoun(latePassCount, 'hook run')} took longer than ${limitText} (up to ${formatDuration(maxLateDurationMs)}) without timing out, so ${limitText} was not ${latePassCount === 1 ? 'its' : 'their'} limit.`,
    answer === 'no' && tracelessCaveat,
    settings?.unreadableFileCount &&
      `${formatCountWithNoun(settings.unreadableFileCount, 'settings file')} could not be read, so any prompt, agent or PermissionRequest hook defined there was not checked.`,
    settings && formatInactiveHooksCaveat(settings),
    excludedHits.filteredCount > 0 &&
      `Your filters exclude ${formatCountWithNoun(excludedHits.filteredCount, 'timeout')} from this answer.`,
    excludedHits.skippedCount > 0 &&
      `This answer excludes ${formatCountWithNoun(excludedHits.skippedCount, 'timeout')} of hooks named by --skip-hook or in .ungated.json.`,
    otherUngatedCallCount > 0 && [
      `${formatCountWithNoun(otherUngatedCallCount, 'call')} ran after a hook failure other than a timeout. For details, run: `,
      suggestCommand('list'),
    ],
  );
  const generalCaveats = filterNonEmpty(
    `${coverage.from === undefined ? 'No call has a timestamp' : `The oldest call read is from ${formatTime(coverage.from)}`}. Claude Code deletes older transcripts (cleanupPeriodDays, ${retentionText}).`,
    limitMs !== undefined &&
      !latePassCount &&
      answer !== 'yes' &&
      `No hook is recorded as passing a call after more than ${limitText}.`,
    answer !== 'no' && tracelessCaveat,
    settings && answer !== 'yes' && CURRENT_SETTINGS_CAVEAT,
  );
  return { generalCaveats, urgentCaveats };
}

export const listTimeoutsCaveats = (timeouts: TimeoutAnalysis): string[] =>
  Object.values(formatCaveatsByPriority(timeouts)).flatMap((caveats: Text[]) =>
    caveats.map((caveat) => new DocumentView({}).toPlainText(caveat)),
  );
