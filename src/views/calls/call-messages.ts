import type { Cause, Failure } from '../../calls/failure.ts';
import type { Call, Fault, Notice, Verdict } from '../../calls/model.ts';
import type { NoticeState } from '../../calls/read-notice.ts';
import type { StopSource } from '../../calls/result-status.ts';
import { GAPS } from '../../calls/verdicts/gaps.ts';
import type { Citation, Text, TextStyle } from '../../document/blocks.ts';
import type { Permission } from '../../transcript/payloads.ts';
import { formatDuration } from '../../util/format.ts';
import { formatHookNames } from '../hooks/hook-names.ts';

export const VERDICT_STYLES: Record<Verdict, TextStyle> = {
  ungated: 'bad',
  unresolved: 'warning',
  caught: 'accent',
  blind: 'unsure',
  clear: 'dim',
};

/** The table label of each verdict. */
export const VERDICT_LABELS: Record<Verdict, string> = {
  ungated: 'ran ungated',
  unresolved: 'may have run ungated',
  caught: 'stopped',
  blind: 'could not check',
  clear: 'no hook failure',
};

/** The heading of each verdict. No column names the hook failure there, so "stopped" alone would mean any denial. */
export const VERDICT_HEADINGS: Record<Verdict, string> = {
  ...VERDICT_LABELS,
  caught: 'hook failed, call stopped',
  blind: 'could not be checked',
  clear: 'no hook failure recorded',
};

/** The phrase that follows "call" or "calls" and describes each verdict. */
export const VERDICT_QUALIFIERS: Record<Verdict, string> = {
  ungated: 'that ran after a hook failed',
  unresolved: 'that may have run after a hook failed',
  caught: 'stopped after a hook failed',
  blind: 'that could not be checked',
  clear: 'with no recorded hook failure',
};

/** The table label of each cause of a hook failure. */
export const CAUSE_LABELS: Record<Cause, string> = {
  timeout: 'timeout',
  'failed-to-start': 'could not start',
  'non-blocking-exit': 'error',
  'bad-output': 'output ignored',
  async: 'async, so it cannot deny',
};

type CitablePosition = { context: { file: { path: string } }; line: number };

export const toCitation = ({ context, line }: CitablePosition): Citation => ({ file: context.file.path, line });
export const formatPositionCitation = (position: CitablePosition): Text => ({ citation: toCitation(position) });

export const STOP_SOURCE_LABELS: Record<StopSource, string> = {
  hook: 'a hook',
  'failing-closed': 'a hook failure that denies the call',
  'deny-rule': 'a deny rule',
  'no-permission': 'a missing permission',
  user: 'the user',
  'auto-mode': 'auto mode',
  validation: "the tool's input validation",
  'permission-system': 'a deny rule or a hook',
};

const NOTICE_STATE_LABELS: Record<Exclude<NoticeState, 'failed'>, string> = {
  started: 'started',
  passed: 'passed',
  allowed: 'allowed it',
  asked: 'asked for approval',
  deferred: 'deferred it',
  denied: 'denied it',
  interrupted: 'was interrupted',
  message: 'added a message',
  unknown: 'left a record of an unknown kind',
};

/** Returns "exit N" or "HTTP N". Claude Code records the status code of an HTTP hook as its exit code. */
function formatExitStatus({ exitCode, message }: Failure): string | undefined {
  if (!exitCode) return undefined;
  return message?.startsWith('HTTP ') ? `HTTP ${exitCode}` : `exit ${exitCode}`;
}

/** Returns the cause of `fault` for a table cell, such as "timeout (20 s)" or "could not start (exit 127)". */
export function formatCauseLabel(fault: Failure & Partial<Pick<Fault, 'basis'>>): string {
  const { cause, timeoutMs, spawn, basis } = fault;
  const limitText = timeoutMs === undefined ? undefined : formatDuration(timeoutMs);
  const status =
    cause === 'timeout' ? limitText : cause === 'bad-output' || spawn ? undefined : formatExitStatus(fault);
  const notes = [status, basis === 'inferred' ? basis : undefined].filter(Boolean);
  return notes.length > 0 ? `${CAUSE_LABELS[cause]} (${notes.join(', ')})` : CAUSE_LABELS[cause];
}

/** Messages by fault rule name, for the rules whose `cause` is not specific enough to explain the fault. */
const FAILED_OPEN_RULE_MESSAGES: Record<string, string> = {
  'lost-tool': 'could not find a program that it needs, and did not deny the call',
  'shell-error': 'had a shell error, and did not deny the call',
  'crash-trace': 'crashed, and did not deny the call',
  'admitted-failure': 'said that it could not check the call',
};
const FAILED_CLOSED_RULE_MESSAGES: Record<string, string> = { 'shell-error': 'has an error in its shell code' };

/** Returns a phrase that follows a hook's name and describes `failure`, such as "timed out at its 20 s limit". */
export function formatFailure(failure: Failure, durationMs: number | undefined): string {
  const status = formatExitStatus(failure);
  const ruleMessage = failure.failedClosed
    ? FAILED_CLOSED_RULE_MESSAGES[failure.rule]
    : FAILED_OPEN_RULE_MESSAGES[failure.rule];
  if (ruleMessage) return ruleMessage;
  switch (failure.cause) {
    case 'timeout':
      if (failure.timeoutMs !== undefined) return `timed out at its ${formatDuration(failure.timeoutMs)} limit`;
      return durationMs === undefined ? 'timed out' : `timed out after ${formatDuration(durationMs)}`;
    case 'failed-to-start':
      return `could not start${status && !failure.spawn ? ` (${status})` : ''}`;
    case 'non-blocking-exit':
      return status && !failure.failedClosed ? `failed with ${status}, which does not deny a call` : 'failed';
    case 'bad-output':
      return 'printed output that Claude Code ignored';
    case 'async':
      return 'tried to deny the call, but is async, so Claude Code did not wait for it';
  }
}

/** Returns a phrase that follows a hook's name and describes the outcome that the notice records. */
export function formatNoticeOutcome({ state, failure, durationMs, hasRewrittenInput }: Notice): string {
  if (failure || state === 'failed') return failure ? formatFailure(failure, durationMs) : 'failed';
  return hasRewrittenInput ? `${NOTICE_STATE_LABELS[state]} and rewrote the input` : NOTICE_STATE_LABELS[state];
}

/**
 * Returns `hookName` as the subject of a sentence. An inline hook is named by its location, such as `settings.json:9`.
 * Only a script's file name stands alone, because a name such as `run` would read as an ordinary word.
 */
export function formatHookSubject(hookName: string): string {
  if (/^\S+\.(?:json|md):\d+(?: |$)/.test(hookName)) return `The hook at ${hookName}`;
  return /^\S+\.[a-z]\w{0,3}(?: |$)/.test(hookName) ? hookName : `The hook ${formatHookNames([{ hook: hookName }])}`;
}

function formatFaultSentence(fault: Fault): string {
  const { notice, basis, spawn } = fault;
  const sentence = `${formatHookSubject(notice.hook)} ${formatFailure(fault, notice.durationMs)}`;
  if (basis === 'recorded') return `${sentence}.`;
  return spawn
    ? `${sentence} earlier in this session. Claude Code records that only once, so the failure is inferred for this call.`
    : `${sentence}. The record names no call, so it is inferred to belong to this one.`;
}

/** The label of each rule source that Claude Code records. */
const RULE_SOURCE_LABELS = new Map([
  ['userSettings', 'the user settings'],
  ['projectSettings', 'the project settings'],
  ['localSettings', 'the local project settings'],
  ['policySettings', 'the managed settings'],
  ['flagSettings', 'the settings passed with --settings'],
  ['cliArg', 'the command-line arguments'],
]);

function formatPermission({ by, source }: Permission): string {
  switch (by) {
    case 'rule':
      return source
        ? `An allow rule in ${RULE_SOURCE_LABELS.get(source) ?? source} allowed it.`
        : 'An allow rule allowed it.';
    case 'person':
      return 'A person approved it at the prompt.';
    case 'hook':
      return 'Another hook allowed it.';
    case 'mode':
      return 'The permission mode allowed it.';
    case 'auto-mode':
      return 'Auto mode allowed it.';
    case 'other':
      return 'The permission system allowed it.';
  }
}

export function formatStopSource({ stoppedBy, notices }: Call): string | undefined {
  const denialNotice = notices.find((notice) => notice.state === 'denied' && notice.command);
  return stoppedBy === 'hook' && denialNotice
    ? `${denialNotice.hook}, which denied it`
    : stoppedBy && STOP_SOURCE_LABELS[stoppedBy];
}

/** Returns the sentences that explain the verdict of `call`. */
export function formatVerdictReason(call: Call, allowedBy?: Permission): string {
  const faultsText = call.faults.map(formatFaultSentence).join(' ');
  const gapExplanation = call.gap ? GAPS[call.gap].why : '';
  switch (call.verdict) {
    case 'ungated': {
      const modeClause = call.mode ? `, in the ${call.mode} permission mode` : '';
      return `${faultsText} The call ran anyway${modeClause}.${allowedBy ? ` ${formatPermission(allowedBy)}` : ''}`;
    }
    case 'caught':
      return `${faultsText} The call was stopped by ${formatStopSource(call)}.`;
    case 'unresolved':
      return `${faultsText} ${call.result ? 'Its result does not say' : 'No result is recorded, so it is unknown'} whether the call ran.`;
    case 'blind':
      return `This call could not be checked for a hook failure. ${gapExplanation}`;
    case 'clear':
      if (call.outcome === 'stopped')
        return `No hook failure is recorded. The call was stopped by ${formatStopSource(call)}.`;
      return call.gateSeen ? 'A hook ran, and no failure is recorded.' : 'No hook run or failure is recorded.';
  }
}

export function formatCallResult({ outcome, result }: Call): string {
  if (outcome !== 'ran') return outcome === 'stopped' ? 'stopped' : 'may have run';
  if (!result) return 'began';
  if (result.resultStatus.kind === 'succeeded') return 'succeeded';
  return result.resultStatus.kind === 'interrupted' ? 'began, and was interrupted' : 'ran, with an error';
}
