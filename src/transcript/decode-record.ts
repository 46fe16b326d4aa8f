import { createDamageRecord, createInvalidFieldDamage } from './damage.ts';
import { decodeCopiedMessage, decodeMessage, decodeQueuedPrompt } from './decode-message.ts';
import {
  createStopSummaryRecord,
  decodeHookProgress,
  decodeNoticeAttachment,
  decodeRewake,
  decodeSystemNotice,
  isNoticeAttachment,
  REWAKE_KEYWORDS,
} from './decode-notice.ts';
import type { RecordFields } from './fields.ts';
import { hashField } from './hash.ts';
import { asObject, asText } from './json.ts';
import { findProgressCopy } from './progress-copy.ts';
import { getEnvelope, parseTimestamp } from './record-header.ts';
import type { Decoder, RecordHeader } from './records.ts';
import { getObjectItems } from './scanner/field-table.ts';
import { getTextIfKeywordMatches } from './scanner/scanner.ts';
import { decodeTelemetry, isTelemetry } from './telemetry.ts';
import { identifySessionHook } from './witness.ts';

/** Returns whether `value` is a Claude Code record, rather than another program's JSON line with a `type` field. */
export function isTranscriptRecord(value: unknown): boolean {
  const record = value as RecordFields | null | undefined;
  const type = record?.type;
  if (!record || typeof type !== 'string') return false;
  const identifyingField =
    record.sessionId ?? record.session_id ?? record.leafUuid ?? record.messageId ?? record.attachment;
  return (
    identifyingField !== undefined ||
    ((type === 'user' || type === 'assistant') && record.message?.content !== undefined)
  );
}

/**
 * Decodes `value`, which is a `JSON.parse` result or the scanner's view of a line. All input goes through this
 * function. Returns whether `value` is a transcript record.
 */
export function decodeRecord(value: unknown, decoder: Decoder): boolean {
  const record = value as RecordFields;
  if (isTranscriptRecord(value)) {
    const type = record.type as string;
    if (!decodeByType(type, record, decoder) && /[A-Z]/.test(type)) decodeByType(type.toLowerCase(), record, decoder);
    return true;
  }
  const isObject = asObject(value) !== undefined;
  if (isObject && isTelemetry(record)) return decodeTelemetry(record, decoder);
  // New releases often add record types, so an unknown `type` without a `message` is not reported as damage.
  if (!isObject || typeof record.type !== 'string' || record.message !== undefined) {
    decoder.emitRecord(createDamageRecord('JSON, but not a transcript record', isObject));
  }
  return false;
}

function createHeader(record: RecordFields): RecordHeader {
  return { envelope: getEnvelope(record), time: parseTimestamp(record.timestamp ?? record.written_at) };
}

/** Decodes `record` as a record of the given `type`. Returns false if `type` is unknown. */
function decodeByType(type: string, record: RecordFields, decoder: Decoder): boolean {
  if (type === 'user' || type === 'assistant') {
    const header = createHeader(record);
    if (Number.isNaN(header.time) && (record.timestamp ?? record.written_at) !== undefined) {
      decoder.emitRecord(
        createDamageRecord('the timestamp is not in ISO 8601, so the record is read without its time', false),
      );
    }
    decodeMessage(record, type === 'user', header, decoder);
  } else if (type === 'attachment') decodeAttachment(record, decoder);
  else if (record.attachment !== undefined) {
    if (/^(?:user|assistant)$/i.test(type)) return false;
    decodeAttachment(record, decoder);
  } else if (type === 'progress') decodeProgressRecord(record, decoder);
  else if (type === 'system') decodeSystemRecord(record, createHeader(record), decoder);
  else return decodeSessionMetadata(record, type, decoder);
  return true;
}

function decodeProgressRecord(record: RecordFields, decoder: Decoder): void {
  const copy = findProgressCopy(record);
  if (copy) {
    const { agent, copiedRecord } = copy;
    const time = parseTimestamp(copiedRecord.timestamp ?? record.timestamp);
    decodeCopiedMessage(copiedRecord, record, { envelope: getEnvelope(record, agent), time }, decoder);
  } else if (record.data?.type === 'hook_progress') decodeHookProgress(record, createHeader(record), decoder);
}

function decodeAttachment(record: RecordFields, decoder: Decoder): void {
  const { attachment } = record;
  if (!attachment || (attachment.hookEvent ?? asText(attachment.type)) === undefined) {
    decoder.emitRecord({ ...createInvalidFieldDamage('attachment.type', true), lostNoticeKind: 'either' });
    return;
  }
  const isNotice = isNoticeAttachment(attachment);
  if (!isNotice && attachment.type !== 'queued_command') return;
  const header = createHeader(record);
  if (isNotice) decodeNoticeAttachment(attachment, header, hashField(record.uuid), decoder);
  else if (attachment.commandMode === 'task-notification')
    decodeRewake(getTextIfKeywordMatches(attachment, 'prompt', REWAKE_KEYWORDS), header, decoder);
  else if (decoder.detail !== 'gates' || decoder.screener) decodeQueuedPrompt(attachment, header, decoder);
}

function decodeSystemRecord(record: RecordFields, header: RecordHeader, decoder: Decoder): void {
  const { subtype } = record;
  if (subtype === 'init') decoder.emitRecord({ kind: 'init', ...header, mode: asText(record.permissionMode) });
  else if (subtype !== 'stop_hook_summary') decodeSystemNotice(record, header, decoder);
  else {
    if (getObjectItems(record.hookInfos).some(({ command }) => identifySessionHook(asText(command) ?? '') === 'alarm'))
      decoder.emitRecord({ kind: 'alarm-ran', ...header });
    if (decoder.detail !== 'gates') decoder.emitRecord(createStopSummaryRecord(record, header));
  }
}

function decodeSessionMetadata(record: RecordFields, type: string, decoder: Decoder): boolean {
  const { detail, emitRecord } = decoder;
  switch (type) {
    case 'queue-operation':
    case 'cost-state': {
      const { envelope, time } = createHeader(record);
      emitRecord({ kind: type === 'cost-state' ? 'exited' : 'queued', envelope, time });
      if (record.operation === 'enqueue')
        decodeRewake(getTextIfKeywordMatches(record, 'content', REWAKE_KEYWORDS), { envelope, time }, decoder);
      return true;
    }
    case 'file-history-snapshot':
      emitRecord({
        kind: 'snapshot',
        envelope: getEnvelope(record),
        time: parseTimestamp(record.snapshot?.timestamp),
        promptUuid: hashField(record.snapshot?.messageId),
      });
      return true;
    case 'permission-mode': {
      const { envelope, time } = createHeader(record);
      const mode = asText(record.permissionMode);
      if (mode) emitRecord({ kind: 'mode', envelope, time, mode });
      return true;
    }
    case 'relocated':
    case 'worktree-state': {
      const kind = type === 'relocated' ? type : 'worktree';
      const directory = asText(kind === 'relocated' ? record.relocatedCwd : record.worktreeSession?.worktreePath);
      const originalDirectory = asText(record.worktreeSession?.originalCwd);
      if (directory) emitRecord({ kind, ...createHeader(record), directory, originalDirectory });
      return true;
    }
    case 'call-started': {
      const { envelope, time } = createHeader(record);
      const id = asText(record.toolUseId);
      if (id) emitRecord({ kind: 'started', envelope, time, id, tool: asText(record.name) });
      return true;
    }
    case 'ai-title':
    case 'custom-title': {
      const title = detail === 'gates' ? undefined : asText(record.customTitle ?? record.aiTitle);
      if (title) emitRecord({ kind: 'title', ...createHeader(record), title, isCustom: type === 'custom-title' });
      return true;
    }
    default:
      return false;
  }
}
