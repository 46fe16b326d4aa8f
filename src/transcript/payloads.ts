import { findPermissionDecision, getContentBlocks, getContentText, getPromptText } from './decode-message.ts';
import { asObject, asObjects, asText, type JsonObject } from './json.ts';
import { findProgressCopy, unwrapProgressCopy } from './progress-copy.ts';

/** A nesting depth that exceeds any real tool input, and is far too small to overflow the stack when it is printed. */
const MAX_INPUT_DEPTH = 100;
export const NESTING_PLACEHOLDER = `[nested deeper than ${MAX_INPUT_DEPTH} levels]`;

/** The source of the permission that allowed a call to run. Only some releases record it. */
export interface Permission {
  by: 'rule' | 'person' | 'hook' | 'mode' | 'auto-mode' | 'other';
  /**
   * The settings scope that contains the rule, such as `userSettings`, or else the `source` that Claude Code recorded.
   */
  source: string | undefined;
}

export interface ResultPayload {
  text: string;
  isError: boolean;
  allowedBy: Permission | undefined;
  /** Whether the tool ran with a modified input. The newest releases record that fact, but not the modified input. */
  inputChanged: boolean;
}

export interface CallPayload {
  input: unknown;
  branch: string | undefined;
}

/** Returns the input and Git branch of the call `callId`, or undefined if `record` does not contain that call. */
export function findCallPayload(record: JsonObject, callId: string): CallPayload | undefined {
  const messageRecord = (findProgressCopy(record)?.copiedRecord ?? record) as JsonObject;
  const callFields =
    record.toolUseId === callId ? record : getContentBlocks(messageRecord).find((block) => block.id === callId);
  return callFields && { input: limitNestingDepth(callFields.input ?? null), branch: asText(record.gitBranch) };
}

export function findResultPayload(record: JsonObject, callId: string): ResultPayload | undefined {
  const block = getContentBlocks(unwrapProgressCopy(record)).find((candidate) => candidate.tool_use_id === callId);
  if (!block) return undefined;
  const decision = findPermissionDecision(record, callId);
  const allowedBy = decision?.decision === 'accept' ? toPermission(decision) : undefined;
  const isChangeLogged = asObjects(record.tool_result_meta).some(
    (resultMetadata) => resultMetadata.id === callId && resultMetadata.input_changed === true,
  );
  const inputChanged = isChangeLogged || asObject(record.executedInput) !== undefined;
  return { text: getContentText(block.content), isError: block.is_error === true, allowedBy, inputChanged };
}

/** Returns the metadata of a turn from the records of a call and of its result. */
export function getTurnMetadata(callRecord: JsonObject = {}, resultRecord: JsonObject = {}) {
  const model = asText(asObject(unwrapProgressCopy(callRecord).message)?.model);
  return {
    model,
    effort: asText(callRecord.effort),
    entrypoint: asText(callRecord.entrypoint),
    promptId: asText(resultRecord.promptId),
  };
}

function toPermission(decision: JsonObject): Permission {
  const source = asText(decision.source);
  const reason = decision.reasonType ?? decision.reason_type;
  const ruleSource = asText(decision.ruleSource);
  if (reason === 'rule' || ruleSource) return { by: 'rule', source: ruleSource };
  if (source === 'hook' || reason === 'hook') return { by: 'hook', source };
  if (reason === 'mode') return { by: 'mode', source };
  if (reason === 'classifier') return { by: 'auto-mode', source };
  return { by: source?.startsWith('user_') && reason === undefined ? 'person' : 'other', source };
}

/** Returns the stdout and stderr of the hook notice in `record`. */
export function getHookStreams(record: JsonObject): { stdout: string; stderr: string } {
  const { stdout, stderr } = asObject(record.attachment) ?? record;
  return { stdout: asText(stdout) ?? '', stderr: asText(stderr) ?? '' };
}

/** Returns the text of the prompt or reply in `record`. */
export function getMessageText(record: JsonObject): string {
  const queuedPrompt = asObject(record.attachment)?.prompt;
  if (queuedPrompt !== undefined) return getContentText(queuedPrompt);
  const blocks = getContentBlocks(record);
  return record.type === 'user'
    ? getPromptText(blocks)
    : getContentText(blocks.filter((block) => block.type === 'text'));
}

/** Replaces everything in `value` that is nested deeper than `MAX_INPUT_DEPTH` with a placeholder. Mutates `value`. */
export function limitNestingDepth(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_INPUT_DEPTH) return NESTING_PLACEHOLDER;
  const container = value as JsonObject;
  for (const key of Object.keys(container)) container[key] = limitNestingDepth(container[key], depth + 1);
  return container;
}
