import { getContentBlocks, getContentText, getPromptText, isGeneratedMessage } from './decode-message.ts';
import type { RecordFields } from './fields.ts';
import { asObject, asObjects, asText, type JsonObject } from './json.ts';
import { limitNestingDepth } from './payloads.ts';
import { findProgressCopy, unwrapProgressCopy } from './progress-copy.ts';
import { getFieldSkippingText } from './scanner/scanner.ts';

/** A prompt, reply, call or result. `content` is the tool input for a call, and text for the other kinds. */
export interface Passage {
  kind: 'prompt' | 'reply' | 'call' | 'result';
  content: unknown;
  callId?: string;
  /** The tool of a call. Only `extractAllPassages` sets it. */
  tool?: string;
}

export interface PassageQuery {
  /** Matches text in Unicode normalization form NFC. */
  pattern: RegExp;
  /** Whether tool results are searched too. */
  includesResults?: boolean;
}

/** Returns false if `extractPassages` finds nothing in `record` that `query` applies to. It decodes no block's text. */
export function mayContainPassages(record: RecordFields, { includesResults }: PassageQuery): boolean {
  const messageRecord = findProgressCopy(record)?.copiedRecord ?? record;
  if (record.attachment?.type === 'queued_command') return true;
  if (messageRecord.type !== 'user' && messageRecord.type !== 'assistant') return false;
  const content = messageRecord.message && getFieldSkippingText(messageRecord.message, 'content');
  return (
    typeof content === 'string' ||
    asObjects(content).some(
      ({ type }) => type === 'text' || type === 'tool_use' || (includesResults && type === 'tool_result'),
    )
  );
}

/** Returns the readable content of `rawRecord`, without JSON keys, IDs or user messages that Claude Code generated. */
export function extractPassages(rawRecord: JsonObject): Passage[] {
  const record = unwrapProgressCopy(rawRecord);
  const attachment = asObject(record.attachment);
  if (attachment?.type === 'queued_command') {
    return extractPassages({ ...attachment, type: 'user', message: { content: attachment.prompt } });
  }
  if (record.type !== 'user' && record.type !== 'assistant') return [];
  const blocks = getContentBlocks(record);
  const passages = blocks.flatMap((block): Passage[] => {
    if (block.type === 'tool_use')
      return [{ kind: 'call', content: limitNestingDepth(block.input), callId: asText(block.id) }];
    return block.type === 'tool_result'
      ? [{ kind: 'result', content: getContentText(block.content), callId: asText(block.tool_use_id) }]
      : [];
  });
  const textBlocks = blocks.filter((block) => block.type === 'text');
  if (textBlocks.length === 0) return passages;
  if (record.type === 'assistant') return [{ kind: 'reply', content: getContentText(textBlocks) }, ...passages];
  const typedText = getPromptText(textBlocks);
  // A subagent's prompt is omitted, because the input of the call that started the subagent already contains it.
  return record.isSidechain === true || isGeneratedMessage(record, typedText)
    ? passages
    : [{ kind: 'prompt', content: typedText }, ...passages];
}

/**
 * Returns everything in `record` that can contain a secret. Unlike `extractPassages`, it includes generated messages,
 * attachments such as hook output, and the subagent message in a progress record. All of these have the kind `prompt`.
 */
export function extractAllPassages(record: JsonObject): Passage[] {
  const messageRecord = asObject(asObject(record.data)?.message) ?? record;
  const passages: Passage[] = [];
  for (const block of getContentBlocks(messageRecord)) {
    if (block.type === 'tool_use')
      passages.push({
        kind: 'call',
        content: limitNestingDepth(block.input),
        callId: asText(block.id),
        tool: asText(block.name),
      });
    else if (block.type === 'tool_result')
      passages.push({ kind: 'result', content: getContentText(block.content), callId: asText(block.tool_use_id) });
    else if (block.type === 'text') passages.push({ kind: 'prompt', content: block.text });
  }
  for (const content of [record.attachment, record.content, record.stdout, record.stderr])
    if (content) passages.push({ kind: 'prompt', content: limitNestingDepth(content) });
  return passages;
}
