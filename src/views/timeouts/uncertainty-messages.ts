import type { TimeoutAnalysis, UncertaintyReason } from '../../analysis/timeouts/model.ts';
import { GAPS } from '../../calls/verdicts/gaps.ts';
import { RELEASES } from '../../transcript/releases.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';
import { formatUncheckedSentence } from '../calls/unchecked-messages.ts';

/** The table label and the explanation for each reason why a call could not be checked for a timeout. */
export const UNCERTAINTY_MESSAGES: Record<UncertaintyReason, { label: string; why: string }> = {
  ...GAPS,
  'unknown-limit': {
    label: 'timeout at an unknown limit',
    why: 'A hook timed out, and the record gives neither its limit nor its run time.',
  },
  'uncertain-limit': {
    label: 'timeout, possibly at this limit',
    why: 'A hook timed out, and its limit is not recorded. Its run time suggests another limit, but fits this one too.',
  },
  'timeout-or-esc': {
    label: 'timeout or Esc',
    why: 'A hook was cancelled well before Esc ended the others, in a release that records a timeout and Esc alike.',
  },
  'own-timeout': {
    label: 'hook exited with code 124',
    why: 'A hook exited with code 124, which the timeout program returns when it ends a command at its own limit.',
  },
  'traceless-hook': {
    label: 'timeouts not recorded for this hook',
    why: 'A prompt, agent or PermissionRequest hook matches the call, and transcripts do not record their timeouts.',
  },
  'may-match': {
    label: 'timeout that may match the filters',
    why: 'A hook timed out, and the record lacks a field that a filter tests, such as the hook, project or input.',
  },
};

/** For each reason, a clause that completes "could not be checked because", for any number of calls. */
const REASON_CLAUSES: Record<UncertaintyReason, string> = {
  'old-release': `Claude Code did not record hook timeouts before version ${RELEASES.notices}`,
  'unknown-release': 'the Claude Code release is unknown, and old releases did not record hook timeouts',
  subagent: `Claude Code did not record hook timeouts in subagents before version ${RELEASES.subagentNotices}`,
  'tool-failed': `Claude Code did not record hook timeouts for a failed tool call before version ${RELEASES.noticesWhenToolFails}`,
  'no-result': "hook timeouts are recorded with a call's result, which is missing",
  interrupted: 'Claude Code does not record hook timeouts for an interrupted or rejected call',
  'fork-copy': 'only the copy in a forked session was read, which can omit hook timeouts',
  'no-call-record': 'the start of the call is missing from the transcript',
  'no-hook-events': 'the headless log has no hook events (see claude --include-hook-events)',
  'unanswered-hook': 'the headless log shows that a hook started, but not how it ended',
  'unmatched-notice': 'a hook failed during parallel calls, and the log does not say on which',
  'skill-shell': "transcripts do not record hook timeouts for a skill's inline commands",
  'unmatched-skill-shell': "a hook failed on a skill's inline command, and the log does not say on which",
  'prompt-hook': 'transcripts do not record the timeouts of prompt and agent hooks',
  mod: "transcripts do not record the timeouts of a plugin's mod",
  'code-mode': 'Code Mode can call other tools, whose hook timeouts may not be recorded',
  'dead-hook': 'an earlier hook failure is of a kind that Claude Code records only once per session',
  'unattributed-block': 'an async hook tried to deny a call, and the record does not say which',
  'damaged-line': 'a damaged transcript line may have recorded a timeout',
  'filtered-file': 'the transcript may be missing records',
  'old-telemetry': `telemetry may have no hook events before version ${RELEASES.hookTelemetry}`,
  'lost-events': 'telemetry events are missing',
  'ambiguous-event': 'telemetry shows that a hook failed, but not on which call',
  'unknown-notice': 'this version of ungated cannot read a hook record',
  'unknown-limit': 'a hook timed out at a limit that is not recorded',
  'uncertain-limit': 'a hook timed out, and its run time fits more than one limit',
  'timeout-or-esc': 'a hook was cancelled, by either a timeout or Esc',
  'own-timeout': 'a hook exited with code 124, which may be a timeout inside its own command',
  'traceless-hook': 'transcripts do not record the timeouts of prompt, agent and PermissionRequest hooks',
  'may-match': 'a hook timed out, and the record lacks a field that a filter tests',
};

/** Returns a sentence such as "3 calls could not be checked for a timeout because…". `isOnlyReason` false adds "mostly". */
export function formatUncheckedReason(callCount: number, reason: UncertaintyReason, isOnlyReason = true): string {
  return `${formatCountWithNoun(callCount, 'call')} could not be checked for a timeout${isOnlyReason ? '' : ', mostly'} because ${REASON_CLAUSES[reason]}.`;
}

/** Returns how many of the damaged lines in `coverage` may have recorded a timeout, or false if none may have. */
export function formatDamagedLineSentence({ unobservedData, coverage }: TimeoutAnalysis): string | false {
  const totalCount = coverage.damagedLines - coverage.unlinkedFiles;
  const relevantCount = unobservedData.damage.reduce(
    (sum, entry) => sum + (entry.linkProblem ? 0 : entry.lineCount),
    0,
  );
  const subsetPrefix = relevantCount < totalCount ? `${formatCount(relevantCount)} of the ` : '';
  return (
    relevantCount > 0 &&
    `${subsetPrefix}${formatCountWithNoun(totalCount, 'damaged transcript line')} may have recorded a timeout.`
  );
}

/** Returns sentences about missing, damaged or unattributed records that may contain a timeout. */
function formatUnobservedSentences(timeouts: TimeoutAnalysis): string[] {
  const { missingCalls, orphanHits, cancelledNotices, damage, unreadableFileCount } = timeouts.unobservedData;
  const missingCallCount = missingCalls.reduce((sum, entry) => sum + (entry.missingCount ?? 0), 0);
  const isCountExact = missingCalls.every((entry) => entry.missingCount !== undefined);
  return [
    missingCallCount > 0
      ? `${isCountExact ? '' : 'At least '}${formatCountWithNoun(missingCallCount, 'subagent call is', 'subagent calls are')} missing from the files read, and not included in these counts.`
      : missingCalls.length > 0 &&
        `The calls of ${formatCountWithNoun(missingCalls.length, 'background subagent')} are missing from the files read.`,
    orphanHits.length > 0 &&
      `${formatCountWithNoun(orphanHits.length, 'recorded timeout')} could not be matched to a call.`,
    cancelledNotices.length > 0 &&
      `Telemetry shows ${formatCountWithNoun(cancelledNotices.length, 'hook run')} cancelled by either a timeout or Esc.`,
    formatDamagedLineSentence(timeouts),
    damage.some(({ linkProblem }) => linkProblem) && 'A file that may be missing records could hide a timeout.',
    unreadableFileCount > 0 && `${formatCountWithNoun(unreadableFileCount, 'path')} could not be read.`,
  ].filter((text) => typeof text === 'string');
}

/** Returns the line that says what could not be checked and the main reason, or undefined if there is nothing to add. */
export function formatUncheckedLine(timeouts: TimeoutAnalysis): string | undefined {
  const { possibleTimeouts, unobservedData, coverage } = timeouts;
  // The answer for an empty scope already includes this information.
  if (unobservedData.hasNoCalls && possibleTimeouts.length === 0) return undefined;
  const [mainGroup] = [...Map.groupBy(possibleTimeouts, ({ reason }) => reason)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const { uncheckedCalls } = coverage;
  // Unchecked calls that are not possible timeouts are Code Mode calls.
  const [reason, reasonCount] = mainGroup
    ? [mainGroup[0], mainGroup[1].length]
    : ['code-mode' as const, uncheckedCalls];
  const sentences = formatUnobservedSentences(timeouts);
  if (uncheckedCalls > 0)
    sentences.unshift(formatUncheckedReason(uncheckedCalls, reason, reasonCount === uncheckedCalls));
  return sentences.length > 0 ? sentences.join(' ') : formatUncheckedSentence(coverage);
}
