import { createInvalidFieldDamage } from './damage.ts';
import { decodeSkillShellBlock } from './decode-notice.ts';
import {
  type AttachmentFields,
  type BlockFields,
  INPUT_FIELD_NAMES,
  type MessageRecordFields,
  type RecordFields,
} from './fields.ts';
import { hashField } from './hash.ts';
import { asNumber, asObject, asObjects, asText, type JsonObject } from './json.ts';
import {
  type Decoder,
  type DetailLevel,
  type PromptRecord,
  type RecordHeader,
  type ResultError,
  type Subagent,
  type TextPattern,
  UNNAMED_AGENT,
} from './records.ts';
import { getFieldSkippingText, getTextIfKeywordMatches } from './scanner/scanner.ts';
import { REQUIRED_FIELD_BY_TOOL } from './tool-input.ts';
import { truncateAtWord } from './truncate-at-word.ts';

/** The number of characters retained of an error, which is enough for a long hook command and the hook's message. */
const MAX_ERROR_LENGTH = 8000;
const MAX_PROMPT_LENGTH = 300;
/**
 * Matches user messages that Claude Code generates. Slash commands (`<command-…>`) and `!` input are typed by the user,
 * so they do not match.
 */
const GENERATED_TEXT_PATTERN =
  /^\s*(?:<(?:local-command-|bash-std|task-notification|system-reminder|teammate-message|user-prompt-submit-hook)|Caveat: The messages below|Stop hook feedback:|This session is being continued from)/;

/** Returns the content blocks of the message in `record`. String content is returned as one text block. */
export function getContentBlocks(record: JsonObject): JsonObject[] {
  return toContentBlocks((record as RecordFields).message?.content);
}

function toContentBlocks(content: unknown): BlockFields[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asObjects(content);
}

/** Returns the text of a message's or result's `content`, with a `[type]` placeholder for each non-text block. */
export function getContentText(content: unknown): string {
  if (typeof content === 'string') return content;
  return asObjects(content)
    .map((block) => (typeof block.text === 'string' ? block.text : `[${asText(block.type) ?? 'block'}]`))
    .join('\n');
}

/** Returns the permission decision for the call `callId`. Only some releases record it. */
export function findPermissionDecision(record: JsonObject, callId: string): JsonObject | undefined {
  const resultMetadata = asObjects(record.tool_result_meta).find((entry) => entry.id === callId);
  return asObject(record.permissionDecision ?? resultMetadata?.permission_decision);
}

/** Decodes a `user` or `assistant` record. */
export function decodeMessage(record: RecordFields, isUser: boolean, header: RecordHeader, decoder: Decoder): void {
  const { detail, emitRecord } = decoder;
  const { message } = record;
  const blocks = decodeContent(message, decoder);
  if (!isUser && detail === 'conversation' && blocks.some((block) => block.type === 'text')) {
    const isSynthetic = record.isApiErrorMessage === true || record.message?.model === '<synthetic>';
    emitRecord({ kind: 'reply', envelope: header.envelope, time: header.time, isSynthetic });
  }
  const resultCount = decodeToolBlocks(record, record, blocks, header, decoder);
  if (isUser && resultCount === 0) {
    emitRecord(createPromptRecord(record, blocks, header, detail));
    markUserPrompt(record, header, decoder);
  }
  const { envelope, time } = header;
  if (envelope.isHeadless && record.isSynthetic === true)
    decodeSkillShellBlock(getContentText(message?.content), header, hashField(record.uuid), decoder);
  if (message?.stop_reason === 'end_turn' && !envelope.agent && !envelope.isHeadless)
    emitRecord({ kind: 'turn-ended', envelope, time });
}

/**
 * Decodes the calls and results in the `copiedRecord` of a progress copy. The subagent's prompt is omitted, because the
 * input of the call that started the subagent contains it.
 */
export function decodeCopiedMessage(
  copiedRecord: MessageRecordFields,
  outerRecord: RecordFields,
  header: RecordHeader,
  decoder: Decoder,
): void {
  decodeToolBlocks(copiedRecord, outerRecord, decodeContent(copiedRecord.message, decoder), header, decoder);
}

/** Returns the content blocks of `message`, and emits a damage record if its content is invalid. */
function decodeContent(message: RecordFields['message'], { detail, emitRecord }: Decoder): BlockFields[] {
  const content = message && detail === 'gates' ? getFieldSkippingText(message, 'content') : message?.content;
  const blocks = toContentBlocks(content);
  if (typeof content !== 'string' && !(Array.isArray(content) && content.length === blocks.length)) {
    emitRecord(createInvalidFieldDamage('message.content', false));
  }
  return blocks;
}

/**
 * Decodes the calls and results among `blocks`. Returns the number of results. `outerRecord` is the progress copy that
 * contains `record`, or else `record` itself.
 */
function decodeToolBlocks(
  record: MessageRecordFields,
  outerRecord: RecordFields,
  blocks: BlockFields[],
  header: RecordHeader,
  decoder: Decoder,
): number {
  let resultCount = 0;
  for (const block of blocks) {
    const type = getBlockType(block);
    if (type === 'tool_use') decodeCall(record, outerRecord, block, header, decoder);
    else if (type === 'tool_result') {
      resultCount++;
      decodeResult(record, block, header, decoder);
    } else if (type === undefined) decoder.emitRecord(createInvalidFieldDamage('message.content[].type', false));
  }
  return resultCount;
}

/** Decodes a prompt that the user typed during a turn. Such a prompt is an attachment and does not start a new turn. */
export function decodeQueuedPrompt(attachment: AttachmentFields, header: RecordHeader, decoder: Decoder): void {
  const { origin, isMeta, prompt: content, commandMode } = attachment;
  if ((commandMode ?? 'prompt') !== 'prompt' || content === undefined) return;
  const record = { origin, isMeta, message: { content } };
  if (decoder.detail === 'gates') markUserPrompt(record, header, decoder);
  else decodeMessage(record, true, header, decoder);
}

/** Emits a `user-prompt` record if the user typed `record`, so that risky calls can be grouped without a second read. */
function markUserPrompt(record: RecordFields, header: RecordHeader, { screener, emitRecord }: Decoder): void {
  if (!screener || header.envelope.agent || record.isMeta === true) return;
  const text = getPromptText(toContentBlocks(record.message?.content));
  if (classifyAuthor(record, text, header) === 'person') emitRecord({ kind: 'user-prompt', ...header });
}

function getBlockType({ type }: BlockFields): string | undefined {
  const isCommonType = type === 'tool_use' || type === 'tool_result' || type === 'text' || type === 'thinking';
  return isCommonType ? type : asText(type)?.toLowerCase();
}

function decodeCall(
  record: MessageRecordFields,
  outerRecord: RecordFields,
  block: BlockFields,
  header: RecordHeader,
  decoder: Decoder,
): void {
  const { emitRecord, screener } = decoder;
  const id = asText(block.id);
  if (!id) emitRecord(createInvalidFieldDamage('tool_use.id', false));
  else {
    const { envelope, time } = header;
    const tool = asText(block.name) ?? 'unknown';
    const uuid = hashField(record.uuid);
    const input = screener && copyInputFields(block);
    const isFlagged = shouldFlagCall(tool, input ?? block.input, decoder);
    const result =
      input &&
      screener.screenCall({ tool, input, cwd: envelope.cwd, branch: asText(outerRecord.gitBranch), isFlagged });
    emitRecord({
      kind: 'call',
      envelope,
      time,
      id,
      tool,
      uuid,
      isFlagged,
      screening: result?.screening ?? 0,
      scannedRisks: result?.scannedRisks,
      deferredCall: result?.deferredCall,
    });
  }
}

/** Copies the input to a plain object. The scanner's view decodes a field on every access, and has no other fields. */
function copyInputFields({ input }: BlockFields): Record<string, unknown> | undefined {
  if (!input || !asObject(input)) return undefined;
  const fields: Record<string, unknown> = {};
  for (const name of INPUT_FIELD_NAMES) fields[name] = input[name];
  return fields;
}

/** Returns whether `input` matches `flagPattern`, or lacks the field that the pattern would be tested against. */
function shouldFlagCall(tool: string, input: BlockFields['input'], { flagPattern, flagKeywords }: Decoder): boolean {
  if (!flagPattern) return false;
  const requiredField = REQUIRED_FIELD_BY_TOOL.get(tool);
  if (!input || (requiredField && getFieldSkippingText(input, requiredField) === undefined)) return true;
  return (
    isMatchingText(flagPattern, getTextIfKeywordMatches(input, 'command', flagKeywords)) ||
    isMatchingText(flagPattern, input.file_path) ||
    isMatchingText(flagPattern, input.notebook_path) ||
    isMatchingText(flagPattern, input.path)
  );
}

function isMatchingText(pattern: TextPattern, text: unknown): boolean {
  return typeof text === 'string' && pattern.test(text);
}

function decodeResult(
  record: MessageRecordFields,
  block: BlockFields,
  { envelope, time }: RecordHeader,
  { emitRecord }: Decoder,
): void {
  const id = asText(block.tool_use_id);
  const isError = block.is_error ?? false;
  if (!id) emitRecord(createInvalidFieldDamage('tool_result.tool_use_id', false));
  else if (typeof isError !== 'boolean') emitRecord(createInvalidFieldDamage('tool_result.is_error', false));
  else {
    const error = isError ? decodeResultError(record, block, id) : undefined;
    emitRecord({ kind: 'result', envelope, time, id, error, subagent: findSubagent(record) });
  }
}

function decodeResultError(record: MessageRecordFields, block: BlockFields, callId: string): ResultError {
  const decision = findPermissionDecision(record, callId);
  const isRejected = decision?.decision === 'reject';
  let hasStarted: boolean | undefined;
  if (record.toolCallEnded === 'stopped_during_run') hasStarted = true;
  else if (record.toolDenialBeforeRun === true || isRejected) hasStarted = false;
  else if (decision?.decision === 'accept' && record.toolDenialKind === undefined) hasStarted = true;
  return {
    text: getContentText(block.content).slice(0, MAX_ERROR_LENGTH),
    denialKind: asText(record.toolDenialKind),
    hasStarted,
    deniedBy: isRejected ? asText(decision.source) : undefined,
    ruleSource: isRejected ? asText(decision.ruleSource) : undefined,
  };
}

function findSubagent(record: MessageRecordFields): Subagent | undefined {
  const result = getFieldSkippingText(record, 'toolUseResult') ?? record.tool_use_result;
  if (!result) return undefined;
  const callCount = asNumber(result.totalToolUseCount);
  if (callCount === undefined && result.isAsync !== true) return undefined;
  return { id: asText(result.agentId) ?? UNNAMED_AGENT, callCount };
}

function createPromptRecord(
  record: RecordFields,
  blocks: BlockFields[],
  header: RecordHeader,
  detail: DetailLevel,
): PromptRecord {
  const mode = asText(record.permissionMode);
  const baseRecord = {
    kind: 'prompt',
    envelope: header.envelope,
    time: header.time,
    uuid: hashField(record.uuid),
    mode,
    isScripted: record.promptSource === 'sdk',
  } as const;
  if (detail === 'gates') return baseRecord;
  const text = getPromptText(blocks);
  return {
    ...baseRecord,
    author: classifyAuthor(record, text, header),
    text: truncateAtWord(text, MAX_PROMPT_LENGTH),
    branch: asText(record.gitBranch),
  };
}

/** Returns the text that the user typed in `blocks`, without the blocks that an IDE or Claude Code added. */
export function getPromptText(blocks: JsonObject[]): string {
  const typedBlocks = blocks.filter((block) => !/^\s*<(?:ide_\w+|system-reminder)>/.test(asText(block.text) ?? ''));
  const text = getContentText(typedBlocks.length > 0 ? typedBlocks : blocks);
  const shellInput = /^<bash-input>(.*)<\/bash-input>$/s.exec(text)?.[1];
  if (shellInput !== undefined) return `! ${shellInput}`;
  const slashCommand = text.startsWith('<command-') ? /<command-name>([^<]*)</.exec(text)?.[1] : undefined;
  return slashCommand ? `${slashCommand} ${/<command-args>([^<]*)</.exec(text)?.[1] ?? ''}`.trim() : text;
}

function classifyAuthor(record: RecordFields, text: string, header: RecordHeader): PromptRecord['author'] {
  if (text.startsWith('[Request interrupted by user')) return 'interrupt';
  return header.envelope.agent || isGeneratedMessage(record, text) ? 'other' : 'person';
}

/** Returns whether Claude Code or another program wrote the user message in `record`. */
export function isGeneratedMessage(record: RecordFields, text: string): boolean {
  const isMarkedAsGenerated = record.isMeta === true || record.isCompactSummary === true || record.isSynthetic === true;
  return isMarkedAsGenerated || (record.origin?.kind ?? 'human') !== 'human' || GENERATED_TEXT_PATTERN.test(text);
}
