import { isGateEvent } from './gate-events.ts';
import type { DamageRecord } from './records.ts';

/** The minimum size of a notice record. A shorter run of NUL bytes cannot have overwritten a notice. */
const MIN_NOTICE_BYTES = 200;
const EVENTLESS_NOTICE_REASON = 'a hook record has no event name and shows no failure';
const NUL_REASON_SUFFIX = 'NUL bytes';
/** Matches the start of a record that is not a notice, in the key order that Claude Code writes. */
const NON_NOTICE_START_PATTERN =
  /^\s*\{\s*(?:"type":\s*"(?!attachment|system)[\w-]+"|"parentUuid":[^{]{0,600}?(?:"type":\s*"(?:user|assistant)"|"message":|"attachment":\s*\{\s*"type":\s*"(?!\w*hook)\w+"))/;

/**
 * Matches a result record that has the same call UUID near its start and its end, which proves that both ends belong to
 * one record.
 */
const SINGLE_RESULT_PATTERN = /^\{"parentUuid":("[\w-]{36}"),.*"sourceToolAssistantUUID":\1/;
const TRUNCATED_ATTACHMENT_TYPE_PATTERN = /"attachment":\s*(?:\{\s*(?:"\w*"?(?::\s*(?:"\w*)?)?)?)?$/;
/** Matches the prefix of a witness record, or a SessionStart or Stop notice that is truncated before its `command`. */
const WITNESS_FRAGMENT_PATTERN = /"\{\\"ungated\\":|"hookName":\s*"(?:SessionStart|Stop)\b(?!.{0,20000}?"command":)/;

export function createDamageRecord(reason: string, mayBeNotice: boolean, callId?: string): DamageRecord {
  return { kind: 'damage', reason, lineCount: 1, mayBeNotice, callId };
}

export function createInvalidFieldDamage(fieldName: string, mayBeNotice: boolean, callId?: string): DamageRecord {
  return createDamageRecord(`${fieldName} is missing or has the wrong type`, mayBeNotice, callId);
}

/** Creates the record for a notice that has no event name and whose content rules out a failure. */
export const createEventlessNoticeRecord = (): DamageRecord => createDamageRecord(EVENTLESS_NOTICE_REASON, false);

/** Returns whether the entry is for valid lines that `createEventlessNoticeRecord` reported. They are not damaged. */
export const isEventlessNotice = ({ reason }: Pick<DamageRecord, 'reason'>): boolean =>
  reason === EVENTLESS_NOTICE_REASON;

export function createNulRunDamage(byteCount: number): DamageRecord {
  return createDamageRecord(`${byteCount} ${NUL_REASON_SUFFIX}`, byteCount >= MIN_NOTICE_BYTES);
}

/** Returns whether one damaged line is likely to have replaced several records. */
export function maySpanRecords({ reason, lostNoticeKind }: Omit<DamageRecord, 'kind'>): boolean {
  return lostNoticeKind === 'either' || reason.endsWith(NUL_REASON_SUFFIX);
}

/**
 * Creates a damage record for `text`, which is not valid JSON, from the content that remains. The missing range can
 * span any number of records, so the start of `text` identifies the missing data only if `isAtEndOfFile` is true. Text
 * that still ends with `}` may be missing a notice of any type from its middle.
 */
export function classifyCorruptText(text: string, isAtEndOfFile = false, followsNulRun = false): DamageRecord {
  const damageRecord = classifyRecordPrefix(text, isAtEndOfFile);
  if (WITNESS_FRAGMENT_PATTERN.test(text)) damageRecord.mayBeWitness = true;
  // NUL bytes overwrite data in place, so the length of the missing range is known if `followsNulRun` is true.
  const mayLackMiddle = !followsNulRun && text.endsWith('}') && text.includes('"') && !SINGLE_RESULT_PATTERN.test(text);
  if (mayLackMiddle || TRUNCATED_ATTACHMENT_TYPE_PATTERN.test(text.slice(-80)))
    return { ...damageRecord, mayBeNotice: true, lostNoticeKind: 'either' };
  if (
    /"hookEvent":\s*"(?!PreToolUse|PermissionRequest|PreSkillShellCommand)\w+"/.test(text) &&
    !text.includes('"PreToolUse')
  )
    return damageRecord;
  if (text.includes('"hook_non_blocking_error"')) damageRecord.lostNoticeKind = 'error';
  else if (text.includes('"async_hook_response"') || text.includes('"<task-notification>'))
    damageRecord.lostNoticeKind = 'async';
  return damageRecord;
}

function classifyRecordPrefix(text: string, isAtEndOfFile: boolean): DamageRecord {
  const prefix = text.slice(0, 2000);
  const reason = /^\s*\{/.test(prefix) ? 'a record is cut short or is not valid JSON' : 'not JSON';
  const callId = /"type":\s*"tool_use",\s*"id":\s*"([^"\\]+)"/.exec(prefix)?.[1];
  // This fragment may be the only remaining evidence of the call.
  if (callId) return createDamageRecord(reason, true, callId);
  const event = /"hook(?:Name|Event)":\s*"(\w+)[:"]/.exec(prefix)?.[1];
  if (event ? !isGateEvent(event) : NON_NOTICE_START_PATTERN.test(prefix))
    return createDamageRecord(reason, !isAtEndOfFile || text.endsWith('}'));
  return createDamageRecord(reason, true, /"toolUseID":\s*"([^"\\]+)"/.exec(prefix)?.[1]);
}
