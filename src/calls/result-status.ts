import type { ResultError } from '../transcript/records.ts';
import { hasReleaseFeature } from '../transcript/releases.ts';

/** The sources that can stop a call from running. */
export const STOP_SOURCES = [
  'hook',
  'failing-closed',
  'deny-rule',
  'no-permission',
  'user',
  'auto-mode',
  'validation',
  'permission-system',
] as const;
export type StopSource = (typeof STOP_SOURCES)[number];

/** The status of a call, as determined from its result record alone. */
export type ResultStatus =
  | { kind: 'succeeded' | 'tool-failed' }
  /**
   * `isUnmarked` is true if the release marks its denials but did not mark this one. `isAutoModeOutage` is true if auto
   * mode stopped the call because it could not classify it.
   */
  | { kind: 'stopped'; stoppedBy: StopSource; isUnmarked?: boolean; isAutoModeOutage?: boolean }
  /** The user pressed Esc while a hook was running, in a release that has a distinct message for this case. */
  | { kind: 'interrupted-in-hook' }
  /**
   * The user pressed Esc or rejected the call, in a release that then drops the notices. Only the newest releases
   * record `hasStarted`.
   */
  | { kind: 'interrupted'; hasStarted: boolean | undefined }
  /** The tool's validation, which precedes all hooks, refused the call. If a hook did run, the error is the tool's. */
  | { kind: 'refused' }
  /** The result does not record whether the tool started. */
  | { kind: 'cancelled' }
  /**
   * An error from a release that does not mark denials, so `text` can be the tool's error or a hook's deny reason.
   * `isKnownToolError` is true if `text` is a message that tools commonly produce.
   */
  | { kind: 'unmarked-error'; text: string; isKnownToolError: boolean; mayBeDeny: boolean };

export const SUCCEEDED_STATUS: ResultStatus = { kind: 'succeeded' };
const TOOL_FAILED_STATUS: ResultStatus = { kind: 'tool-failed' };

const AUTO_MODE_OUTAGE_PATTERN =
  /^.{0,100} is temporarily unavailable.{0,60}so auto mode cannot determine|^Auto mode could not evaluate/;

/** The patterns are tested in order and anchored to the start of the error, so a tool's later output cannot match. */
const STOP_MESSAGE_PATTERNS: [RegExp, StopSource][] = [
  [
    /^(?:\w+:\S+ hook (?:blocking )?error|Hook \S+ denied this tool|\S+ operation blocked by hook|Blocked by hook)/,
    'hook',
  ],
  [/^(?:Permission denied by (?:\w+ )?hook|Execution stopped by (?:\w+ )?hook)/, 'hook'],
  [
    /^Permission for this action was denied by.{0,60}auto mode|^Permission for this action has been denied\. Reason/,
    'auto-mode',
  ],
  [AUTO_MODE_OUTAGE_PATTERN, 'auto-mode'],
  [/^Permission to use \S+ has been (?:auto-)?denied(?: because| in dontAsk| \(prompts)/, 'no-permission'],
  [/^Permission to (?:use|read|edit|write) .* has been denied|^File is in a directory that is denied by/s, 'deny-rule'],
  [
    /^Permission for this (?:action|tool use) was denied|^Tool permission (?:request failed|stream closed)/,
    'permission-system',
  ],
  [/^(?:This (?:Bash )?command |The following parts? ).{0,200}requires? (?:manual )?approval/, 'no-permission'],
  [/^(?:Claude requested permissions? to |Contains [a-z_]+$|Cannot .* while in plan mode)/, 'no-permission'],
  [/^[^'\n]{1,60} '.{1,1000}?' (?:was blocked\. For security|needs approval\.)/, 'no-permission'],
  [/^(?:InputValidationError|Error: No such tool available)/, 'validation'],
];

const STOP_SOURCE_BY_DENIAL_KIND = new Map<string, StopSource>([
  ['permission-rule', 'permission-system'],
  ['user-rejected', 'no-permission'],
  ['automode-blocked', 'auto-mode'],
  ['automode-unavailable', 'auto-mode'],
]);

const CANCELLATION_PATTERN =
  /^(?:Cancelled: |Sibling tool call errored|\[Request interrupted by user|Interrupted by user|\[Tool (?:result missing|call interrupted|use interrupted)|Streaming fallback|Command was aborted before)/;

/** Matches the errors that built-in tools and MCP clients report after they have run and failed. */
const TOOL_ERROR_PATTERN =
  /^(?:Command (?:timed out|failed|was killed)|MCP (?:error|server|tool)|(?:File|Path|Directory) does not exist|File (?:content|has been (?:unexpectedly )?modified)|E[A-Z]{3,}\b|Request failed with status|timeout of \d+|(?:getaddrinfo|connect|read) E[A-Z]+|Claude Code is unable to fetch|Ripgrep search|Agent type '|API Error|No (?:task|shell) found|maxContentLength|unable to verify|socket hang up)/i;

export function classifyResultError(error: ResultError, release: string | undefined): ResultStatus {
  const isWrapped = error.text.startsWith('<tool_use_error>');
  const text = isWrapped ? error.text.slice('<tool_use_error>'.length) : error.text;
  if (/^(?:Error: )?Exit code -?\d+/.test(text) && error.hasStarted !== false) return TOOL_FAILED_STATUS;
  if (text.startsWith("The user doesn't want to take this action right now")) return { kind: 'interrupted-in-hook' };
  if (text.startsWith("The user doesn't want to proceed")) return classifyRejection(text, error, release);
  if (error.hasStarted) return TOOL_FAILED_STATUS;
  if (CANCELLATION_PATTERN.test(text) && error.hasStarted !== false) return { kind: 'cancelled' };

  const sourceFromText = STOP_MESSAGE_PATTERNS.find(([pattern]) => pattern.test(text))?.[1];
  const stoppedBy = sourceFromText ?? findRecordedStopSource(error);
  const isMarked = !hasReleaseFeature(release, 'denialKind') || findRecordedStopSource(error) !== undefined;
  if (stoppedBy) {
    const status = { kind: 'stopped', stoppedBy, isUnmarked: !isMarked && stoppedBy !== 'validation' } as const;
    const isAutoModeOutage = error.denialKind === 'automode-unavailable' || AUTO_MODE_OUTAGE_PATTERN.test(text);
    return isAutoModeOutage ? { ...status, isAutoModeOutage } : status;
  }
  // Not every `denialKind` is a stop. After a crash, `interrupted` is written for a call that may have run.
  if (error.denialKind) return { kind: 'cancelled' };
  const isKnownToolError = TOOL_ERROR_PATTERN.test(text);
  if (isWrapped && !isKnownToolError) return { kind: 'refused' };
  if (hasReleaseFeature(release, 'denialKind')) return TOOL_FAILED_STATUS;
  const mayBeDeny = hasReleaseFeature(release, 'denyAsPlainText') || !hasReleaseFeature(release, 'notices');
  return { kind: 'unmarked-error', text: text.slice(0, 200).trim(), isKnownToolError, mayBeDeny };
}

function findRecordedStopSource({ deniedBy, ruleSource, denialKind, hasStarted }: ResultError): StopSource | undefined {
  if (deniedBy === 'hook') return 'hook';
  if (deniedBy?.startsWith('user_')) return 'user';
  if (ruleSource) return 'deny-rule';
  return STOP_SOURCE_BY_DENIAL_KIND.get(denialKind ?? '') ?? (hasStarted === false ? 'permission-system' : undefined);
}

function classifyRejection(text: string, error: ResultError, release: string | undefined): ResultStatus {
  const hasStarted = text.includes('was stopped while running') ? true : error.hasStarted;
  if (hasStarted === undefined && release !== undefined && !hasReleaseFeature(release, 'interruptDropsNotices')) {
    return { kind: 'stopped', stoppedBy: 'user' };
  }
  // The user can type feedback only at the permission prompt, so feedback implies that the tool had not started.
  return { kind: 'interrupted', hasStarted: hasStarted ?? (text.includes('the user said:') ? false : undefined) };
}
