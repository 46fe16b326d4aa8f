import { stripVTControlCharacters } from 'node:util';
import { createEventlessNoticeRecord, createInvalidFieldDamage } from './damage.ts';
import type { AttachmentFields, NoticeFields, RecordFields } from './fields.ts';
import { GATE_EVENTS, getSubjectTool, isGateEvent, SKILL_SHELL_EVENT } from './gate-events.ts';
import { hashField, hashText } from './hash.ts';
import { asNumber, asObject, asText } from './json.ts';
import type { DamageRecord, Decoder, NoticeRecord, NoticeType, RecordHeader, StopSummaryRecord } from './records.ts';
import { getObjectItems } from './scanner/field-table.ts';
import { WITNESS_PREFIX } from './witness.ts';

const NOTICE_TYPE_BY_ATTACHMENT_TYPE = new Map<unknown, NoticeType>([
  ['hook_success', 'success'],
  ['hook_cancelled', 'cancelled'],
  ['hook_non_blocking_error', 'error'],
  ['hook_blocking_error', 'blocked'],
  ['async_hook_response', 'async'],
  ['hook_additional_context', 'message'],
  ['hook_system_message', 'message'],
  ['hook_stopped_continuation', 'message'],
  ['hook_permission_decision', 'message'],
  ['hook_deferred_tool', 'message'],
]);

const NOTICE_TYPE_BY_HEADLESS_OUTCOME = new Map<unknown, NoticeType>([
  ['success', 'success'],
  ['cancelled', 'cancelled'],
  ['error', 'error'],
]);

function findEventName(fields: NoticeFields): string | undefined {
  const event = asText(fields.hookEvent) ?? asText(asText(fields.hookName)?.split(':', 1)[0]);
  if (!event || isGateEvent(event) || event === 'PostToolUse') return event;
  return GATE_EVENTS.find((gateEvent) => gateEvent.toLowerCase() === event.toLowerCase()) ?? event;
}

/**
 * Returns whether a notice is needed at the decoder's detail level. The `gates` level includes SessionStart notices,
 * which show that a session was resumed, and Stop notices that contain a witness record.
 */
function shouldDecodeNotice(
  type: NoticeType,
  event: string,
  fields: NoticeFields,
  header: RecordHeader,
  { detail }: Decoder,
): boolean {
  if (detail !== 'gates' || type === 'error' || header.envelope.isHeadless) return true;
  if (event === 'Stop') return asText(fields.stderr)?.includes(WITNESS_PREFIX) === true;
  return isGateEvent(event) || event === 'SessionStart';
}

/** Creates a notice record from `fields`, which uses the field names of an attachment. */
function createNoticeRecord(
  type: NoticeType,
  event: string,
  fields: NoticeFields,
  header: RecordHeader,
  uuid: number,
): NoticeRecord {
  const hookName = asText(fields.hookName) ?? '';
  const colonIndex = hookName.indexOf(':');
  const { timedOut } = fields;
  return {
    kind: 'notice',
    envelope: header.envelope,
    time: header.time,
    // A hook that prints JSON is recorded as a success with any exit code, so an invalid `exitCode` can hide a failure.
    type: type === 'success' && !isValidExitCode(fields.exitCode) ? 'unknown' : type,
    uuid,
    event,
    subject: getSubjectTool(event, colonIndex < 0 ? undefined : asText(hookName.slice(colonIndex + 1))),
    callId: asText(fields.toolUseID),
    command: asText(fields.command),
    stdout: asText(fields.stdout) ?? '',
    stderr: asText(fields.stderr) ?? '',
    exitCode: asNumber(fields.exitCode),
    durationMs: asNumber(fields.durationMs),
    timeoutMs: asNumber(fields.timeoutMs),
    timedOut: typeof timedOut === 'boolean' ? timedOut : undefined,
  };
}

/**
 * Classifies a notice without an event name, as in an export that blanks hook fields. A message is never a failure. A
 * `success` notice can be one only through its `exitCode`, `stdout` or `stderr`.
 */
function classifyMissingEvent(type: NoticeType, fields: NoticeFields, fieldName: string): DamageRecord {
  const { exitCode = 0, stdout = '', stderr = '' } = fields;
  return type === 'message' || (type === 'success' && exitCode === 0 && stdout === '' && stderr === '')
    ? createEventlessNoticeRecord()
    : createInvalidFieldDamage(fieldName, true, asText(fields.toolUseID));
}

export function isNoticeAttachment(fields: AttachmentFields): boolean {
  return fields.hookEvent !== undefined || NOTICE_TYPE_BY_ATTACHMENT_TYPE.has(fields.type);
}

/** Decodes an attachment whose `fields` satisfy `isNoticeAttachment`. */
export function decodeNoticeAttachment(
  fields: AttachmentFields,
  header: RecordHeader,
  uuid: number,
  decoder: Decoder,
): void {
  const knownType = NOTICE_TYPE_BY_ATTACHMENT_TYPE.get(fields.type);
  const event = findEventName(fields);
  const isDenied = fields.type === 'hook_permission_decision' && fields.decision === 'deny';
  const type = isDenied ? 'blocked' : (knownType ?? 'unknown');
  if (!event) decoder.emitRecord(classifyMissingEvent(type, fields, 'hookEvent'));
  else if (shouldDecodeNotice(type, event, fields, header, decoder)) {
    const notice = applyTypeSpecificFields(createNoticeRecord(type, event, fields, header, uuid), fields);
    const lacksCallId = isGateEvent(event) && type !== 'async' && !notice.callId;
    decoder.emitRecord(lacksCallId ? createInvalidFieldDamage('toolUseID', true) : notice);
    // An async notice has no call ID, so an `exitCode` that may have been 2 affects all earlier calls of the file.
    if (isGateEvent(event) && type === 'async' && !isValidExitCode(fields.exitCode))
      decoder.emitRecord({ ...createInvalidFieldDamage('exitCode', true), lostNoticeKind: 'async' });
  }
}

/** Updates and returns `notice` for the attachment types that store the hook's output in type-specific `fields`. */
function applyTypeSpecificFields(notice: NoticeRecord, fields: AttachmentFields): NoticeRecord {
  if (notice.type === 'blocked') {
    notice.command = asText(fields.blockingError?.command);
    notice.stderr = asText(fields.blockingError?.blockingError) ?? '';
  } else if (notice.type === 'async') {
    // The `stdout` of an async hook can be a reference to a file, so the decision is read from `response`.
    const { response } = fields;
    const hookSpecificOutput = response?.hookSpecificOutput;
    const decisions = [
      response?.decision,
      hookSpecificOutput?.permissionDecision,
      hookSpecificOutput?.decision?.behavior,
    ];
    if (decisions.includes('deny') || decisions.includes('block')) notice.stdout = '{"decision":"block"}';
  } else if (notice.type === 'success' && !(isValidOutput(fields.stdout) && isValidOutput(fields.stderr))) {
    // A successful run is classified by its output, so its type is unknown if `stdout` or `stderr` is not a string.
    notice.type = 'unknown';
  }
  return notice;
}

/** Returns whether `value` is a finite number or is absent, as it is for hook types that have no exit code. */
function isValidExitCode(value: unknown): boolean {
  return value === undefined || asNumber(value) !== undefined;
}

function isValidOutput(value: unknown): boolean {
  return value === undefined || typeof value === 'string';
}

/**
 * Decodes the `hook_progress` record that releases 2.1.9 to 2.1.84 write when a hook starts. The command `callback` is
 * an internal hook of Claude Code and is ignored.
 */
export function decodeHookProgress(record: RecordFields, header: RecordHeader, decoder: Decoder): void {
  const { data } = record;
  if (!data || data.command === 'callback') return;
  const event = findEventName(data);
  if (!event || !shouldDecodeNotice('started', event, data, header, decoder)) return;
  const notice = createNoticeRecord('started', event, data, header, hashField(record.uuid));
  notice.callId = asText(record.toolUseID);
  decoder.emitRecord(notice);
}

export const REWAKE_KEYWORDS = ['<system-reminder>'];
const REWAKE_PREFIX_PATTERN =
  /^<task-notification>\n<summary>[^<]*<\/summary>\n<\/task-notification>\n<system-reminder>\n(?:\w+ hook blocking error from command "((\w+)[^"]*)": )?/;

/**
 * Decodes the `message` that is sent to the model when an `asyncRewake` hook exits with code 2. The message is recorded
 * when it is queued, and again if it is delivered during a turn.
 */
export function decodeRewake(message: unknown, header: RecordHeader, decoder: Decoder): void {
  const text = asText(message) ?? '';
  // A custom `rewakeMessage` replaces the text that names the event and tool. Only the settings can then identify the
  // hook.
  const [prefix, hookName, event = 'PreToolUse'] = REWAKE_PREFIX_PATTERN.exec(text) ?? [];
  if (!prefix || !isGateEvent(event)) return;
  const stderr = text.slice(prefix.length).replace(/<\/system-reminder>\s*$/, '');
  // Both records have the same timestamp, so using the hash of `text` as the `uuid` deduplicates them into one notice.
  decoder.emitRecord(createNoticeRecord('async', event, { hookName, stderr, exitCode: 2 }, header, hashText(text)));
}

const SKILL_SHELL_BLOCK_PATTERN = /\[not run: blocked by hook: [^\n]{0,4000}?blocking because onFailure is "block"/;

/**
 * Decodes the placeholder in a skill's `text` for an inline command that a hook blocked by failing closed. A headless
 * log has no other record of the block, because the hook's response is the same as when it fails open.
 */
export function decodeSkillShellBlock(text: string, header: RecordHeader, uuid: number, decoder: Decoder): void {
  if (SKILL_SHELL_BLOCK_PATTERN.test(text))
    decoder.emitRecord(createNoticeRecord('blocked', SKILL_SHELL_EVENT, {}, header, uuid));
}

const SYSTEM_LINE_PATTERN =
  /^(\w+(?::\S+)?) \[(.{1,4000}?)\] (?:failed with non-blocking status code (\d+)|completed successfully)(?:: (.*))?$/s;

/** Decodes the notices in `system` records: the hook events of a headless log, and the text lines of release 1.0. */
export function decodeSystemNotice(record: RecordFields, header: RecordHeader, decoder: Decoder): void {
  const [type, fields] = parseSystemNotice(record) ?? [];
  const event = fields && findEventName(fields);
  if (type && fields && !event && record.subtype === 'hook_response')
    decoder.emitRecord(classifyMissingEvent(type, fields, 'hook_event'));
  if (!type || !event || !shouldDecodeNotice(type, event, fields, header, decoder)) return;
  const notice = createNoticeRecord(type, event, fields, header, hashField(record.uuid));
  const runId = isGateEvent(event) ? asText(record.hook_id) : undefined;
  decoder.emitRecord(runId ? { ...notice, runId } : notice);
}

function parseSystemNotice(record: RecordFields): [NoticeType, NoticeFields] | undefined {
  if (record.subtype === 'hook_response' || record.subtype === 'hook_started') {
    const { hook_name: hookName, hook_event: hookEvent, exit_code: exitCode, outcome, stdout, stderr } = record;
    const knownType =
      isValidOutput(stdout) && isValidOutput(stderr) ? NOTICE_TYPE_BY_HEADLESS_OUTCOME.get(outcome) : undefined;
    // Exit code 2 has no special meaning for a PermissionRequest hook.
    const responseType = exitCode === 2 && hookEvent !== 'PermissionRequest' ? 'blocked' : (knownType ?? 'unknown');
    return [
      record.subtype === 'hook_started' ? 'started' : responseType,
      { hookName, hookEvent, exitCode, stdout, stderr },
    ];
  }
  const noVerdict = asObject(record.hook_no_verdict);
  if (noVerdict) {
    const { hook_event: hookEvent, tool_use_id: toolUseID, timed_out: timedOut } = noVerdict;
    return ['no-verdict', { hookEvent, toolUseID, timedOut, stderr: record.content }];
  }
  const { toolUseID } = record;
  const line = toolUseID === undefined ? undefined : asText(record.content);
  if (!line) return undefined;
  const [, hookName, command, exitStatus, output] = SYSTEM_LINE_PATTERN.exec(stripVTControlCharacters(line)) ?? [];
  const fields = { hookName, command, toolUseID, exitCode: Number(exitStatus ?? 0) };
  return exitStatus ? ['error', { ...fields, stderr: output }] : ['success', { ...fields, stdout: output }];
}

export function createStopSummaryRecord(record: RecordFields, { envelope, time }: RecordHeader): StopSummaryRecord {
  const runs: StopSummaryRecord['runs'] = [];
  for (const hookInfo of getObjectItems(record.hookInfos)) {
    const command = asText(hookInfo.command);
    const durationMs = asNumber(hookInfo.durationMs);
    if (command && command !== 'callback' && durationMs !== undefined) runs.push({ command, durationMs });
  }
  const { hookErrors } = record;
  const hasErrors = Array.isArray(hookErrors) && hookErrors.length > 0;
  return { kind: 'stop-summary', envelope, time, uuid: hashField(record.uuid), runs, hasErrors };
}
