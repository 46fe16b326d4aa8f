import type { HookHealth, HookRow } from '../../analysis/hooks/hook-health.ts';
import type { Outage } from '../../analysis/hooks/outages.ts';
import type { Cause } from '../../calls/failure.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { formatCount, formatCountWithNoun, formatNameList, formatTime, formatTimeRange } from '../../util/format.ts';
import { formatHookSubject } from '../calls/call-messages.ts';
import { formatCheckedCount } from '../calls/summary-messages.ts';
import { formatUncheckedSentence, qualifyNegativeAnswer } from '../calls/unchecked-messages.ts';
import { formatHookNames } from './hook-names.ts';

const CAUSE_PHRASES: Record<Cause, string> = {
  timeout: 'timed out',
  'failed-to-start': 'could not start',
  'non-blocking-exit': 'ended in an error',
  'bad-output': 'gave invalid output',
  async: 'denied too late (async)',
};

/** Returns one sentence that says which gate hooks failed and how many calls ran, then what was not checked. */
function formatGateSentences({ rows, coverage, hasCallFilter }: HookHealth, hasSkippedFaults: boolean) {
  const gateRows = rows.filter(({ event }) => isGateEvent(event));
  const failedRows = gateRows.filter(({ faults }) => faults.length > 0);
  const totalText = formatCountWithNoun(coverage.calls, 'call');
  const uncheckedSentence = formatUncheckedSentence(coverage);
  if (failedRows.length === 0) {
    const subject = rows.some(({ faults }) => faults.length > 0) ? 'of a hook that checks tool calls' : '';
    const isPartlyChecked = !hasCallFilter && coverage.checkedCalls > 0 && coverage.uncheckedCalls > 0;
    const checkedText = isPartlyChecked
      ? `the ${formatCount(coverage.checkedCalls)} of ${totalText} that could be checked`
      : formatCountWithNoun(coverage.checkedCalls, 'checked call');
    const scope = hasCallFilter ? 'on the matching calls' : coverage.checkedCalls > 0 && `in ${checkedText}`;
    const words = [subject ? 'No failure' : 'No hook failure', subject, 'is recorded', scope];
    if (hasSkippedFaults) words.push('apart from the skipped hooks');
    const answer = words.filter(Boolean).join(' ');
    // A negative answer stands alone only if `checkedText` already says that some calls were not checked.
    return isPartlyChecked ? [`${answer}.`, uncheckedSentence] : [qualifyNegativeAnswer(answer, coverage)];
  }
  const ungatedCallCount = new Set(
    failedRows.flatMap(({ calls }) => calls.filter(({ verdict }) => verdict === 'ungated')),
  ).size;
  const ongoingRows = failedRows.filter(({ outages }) => outages.some((outage) => outage.isOngoing));
  const hookCountText = formatCountWithNoun(gateRows.length, 'hook that checks', 'hooks that check');
  const failedCountText = failedRows.length < gateRows.length ? `${formatCount(failedRows.length)} of ` : '';
  const resultClause =
    ungatedCallCount > 0
      ? `and ${formatCountWithNoun(ungatedCallCount, 'call')} ran ungated, that is, ran although a hook had failed`
      : `but no call is known to have run although its hook had failed`;
  return [
    `${failedCountText}${hookCountText} tool calls failed (${formatHookNames(failedRows)}), ${resultClause} (${formatCheckedCount(coverage)}).`,
    ongoingRows.length > 0 &&
      `Hooks with no successful run recorded since their last failure: ${formatHookNames(ongoingRows)}.`,
    uncheckedSentence,
  ];
}

/** Returns the summary sentences: the answer, the other failures in the transcripts, then the settings findings. */
export function formatHealthSentences(health: HookHealth): string[] {
  const { rows, audit, expectations, skipped, coverage } = health;
  const hasTranscripts = coverage.files + coverage.olderFiles > 0;
  const otherFailedRows = rows.filter(({ event, faults }) => !isGateEvent(event) && faults.length > 0);
  const otherEvents = [...new Set(otherFailedRows.map(({ event }) => event))];
  const skippedMessage =
    skipped.faultCount > 0
      ? `${formatCountWithNoun(skipped.faultCount, 'failure of a skipped hook is', 'failures of skipped hooks are')} not counted.`
      : coverage.skippedCalls > 0 &&
        `Failures of skipped hooks on ${formatCountWithNoun(coverage.skippedCalls, 'call')} are not counted.`;

  const severityCounts = (['error', 'warning', 'note'] as const).flatMap((severity) => {
    const count = audit?.findings.filter((finding) => finding.severity === severity).length;
    return count ? [formatCountWithNoun(count, severity)] : [];
  });
  const exclusions = [
    audit?.acceptedFindings.length &&
      `${formatCountWithNoun(audit.acceptedFindings.length, 'finding is', 'findings are')} accepted`,
    skipped.findingCount && `${formatCountWithNoun(skipped.findingCount, 'finding is', 'findings are')} skipped`,
    audit?.uncheckedHooks.length && `${formatCountWithNoun(audit.uncheckedHooks.length, 'hook')} could not be checked`,
  ].filter(Boolean);
  return [
    ...(hasTranscripts ? formatGateSentences(health, Boolean(skippedMessage)) : []),
    hasTranscripts && coverage.calls === 0 && 'No call was checked.',
    otherFailedRows.length > 0 &&
      `${formatCountWithNoun(otherFailedRows.length, 'hook that does', 'hooks that do')} not check tool calls failed (on the ${formatNameList(otherEvents)} ${otherEvents.length > 1 ? 'events' : 'event'}).`,
    skippedMessage,
    ...expectations.map(
      ({ name, callsMissingHook }) =>
        callsMissingHook.length > 0 &&
        `${formatCountWithNoun(callsMissingHook.length, 'call has', 'calls have')} no record of the expected hook ${name}.`,
    ),
    audit && `The current settings have ${[severityCounts.join(', ') || 'no findings', ...exclusions].join('; ')}.`,
  ].filter((sentence) => typeof sentence === 'string');
}

export const formatCausePhrase = (cause: Cause): string => CAUSE_PHRASES[cause];

export function formatOutageSummary(outage: Outage): string {
  const { hook, event, userDirectory, causes, startTime, endTime, faults, calls, ungatedCallCount, sessionCount } =
    outage;
  const timeClause =
    startTime === endTime ? `at ${formatTime(startTime)}` : `from ${formatTimeRange(startTime, endTime)}`;
  const countText = formatCountWithNoun(calls.length || faults.length, calls.length > 0 ? 'call' : 'failure');
  const isAllUngated = calls.length > 0 && ungatedCallCount === calls.length;
  const ungatedClause =
    calls.length > 0 && !isAllUngated && isGateEvent(event)
      ? ungatedCallCount > 0
        ? `, of which ${formatCount(ungatedCallCount)} ran ungated`
        : `, ${calls.length === 1 ? 'which is not' : 'none of which is'} known to have run ungated`
      : '';
  const causesText = causes.map((cause) => CAUSE_PHRASES[cause]).join(' or ');
  return `${formatHookSubject(formatHookNames([{ hook }]))}${isGateEvent(event) ? '' : ` (${event})`} ${causesText} ${timeClause}: ${countText}${isAllUngated ? ' ran ungated' : ''} in ${formatCountWithNoun(sessionCount, 'session')}${userDirectory ? ` read from ${userDirectory}` : ''}${ungatedClause}.`;
}

/** Returns the short labels for the "Notes" column of `row`, such as "has denied calls". */
export function listHookStateLabels(row: HookRow, hasTranscripts: boolean): string[] {
  return [
    row.outages.some(({ isOngoing }) => isOngoing) && 'no later success recorded',
    row.isGuard && (isGateEvent(row.event) ? 'has denied calls' : 'has denied prompts'),
    row.configuredEntry?.failsClosed && 'denies on failure',
    row.configuredEntry?.async && (isGateEvent(row.event) ? 'async, so cannot deny' : 'async'),
    row.standing === 'inactive' && 'configured but not loaded',
    // Without a `configuredEntry` from a witness record, the hook may be in a settings file that was not read.
    row.standing === 'not-configured' && (row.configuredEntry ? 'no longer configured' : 'not in settings read'),
    row.standing === 'configured' && hasTranscripts && !row.isObserved && 'no run recorded',
    row.uncheckedReason !== undefined && 'command not checked',
  ].filter((label) => typeof label === 'string');
}
