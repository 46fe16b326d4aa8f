// This module lists every field that the decoder reads, by its path in a record. The scanner extracts only these
// fields, and the types below prevent the decoder from accessing any others.
import type { FieldTable, FieldView } from './scanner/field-table.ts';

/** The fields of a built-in tool's input that risk rules read. */
const INPUT_FIELDS = {
  command: 'value',
  file_path: 'value',
  notebook_path: 'value',
  path: 'value',
  paths: 'value',
  filePath: 'value',
  filepath: 'value',
  relative_path: 'value',
  pathInProject: 'value',
  file: 'value',
  recursive: 'value',
} as const;

export const INPUT_FIELD_NAMES = Object.keys(INPUT_FIELDS) as (keyof typeof INPUT_FIELDS)[];

const BLOCK_FIELDS = {
  type: 'name',
  text: 'value',
  id: 'value',
  name: 'name',
  input: INPUT_FIELDS,
  tool_use_id: 'value',
  is_error: 'value',
  content: 'value',
} as const;

const NOTICE_FIELDS = {
  type: 'name',
  hookName: 'name',
  hookEvent: 'name',
  toolUseID: 'value',
  command: 'name',
  stdout: 'value',
  stderr: 'value',
  exitCode: 'value',
  durationMs: 'value',
  timeoutMs: 'value',
  timedOut: 'value',
} as const;

const ORIGIN_FIELDS = { kind: 'name' } as const;
const SUBAGENT_FIELDS = { agentId: 'value', totalToolUseCount: 'value', isAsync: 'value' } as const;

const ATTACHMENT_FIELDS = {
  ...NOTICE_FIELDS,
  decision: 'name',
  blockingError: { command: 'name', blockingError: 'value' },
  response: { decision: 'name', hookSpecificOutput: { permissionDecision: 'name', decision: { behavior: 'name' } } },
  commandMode: 'name',
  prompt: [BLOCK_FIELDS],
  origin: ORIGIN_FIELDS,
  isMeta: 'value',
} as const;

/** The fields of a `user` or `assistant` record from which its calls and results are decoded. */
const MESSAGE_RECORD_FIELDS = {
  type: 'name',
  uuid: 'hash',
  timestamp: 'time',
  message: { content: [BLOCK_FIELDS], model: 'value', stop_reason: 'name' },

  toolUseResult: SUBAGENT_FIELDS,
  tool_use_result: SUBAGENT_FIELDS,
  toolDenialKind: 'name',
  toolDenialBeforeRun: 'value',
  toolCallEnded: 'name',
  permissionDecision: 'value',
  tool_result_meta: 'value',
} as const;

export const ATTRIBUTE_FIELDS = {
  key: 'name',
  value: { stringValue: 'value', intValue: 'value', boolValue: 'value', doubleValue: 'value' },
} as const;
const LOG_RECORD_FIELDS = {
  timeUnixNano: 'value',
  body: { stringValue: 'name' },
  attributes: [ATTRIBUTE_FIELDS],
} as const;
const SCOPE_LOGS_FIELDS = { scope: { name: 'name', version: 'name' }, logRecords: [LOG_RECORD_FIELDS] } as const;

/** The fields that `getEnvelope` reads, except `forkedFrom`. */
export const ENVELOPE_FIELDS = {
  sessionId: 'name',
  session_id: 'name',
  cwd: 'name',
  version: 'name',
  claude_code_version: 'name',
  isSidechain: 'value',
  agentId: 'name',
  parent_tool_use_id: 'name',
  entrypoint: 'name',
} as const;

/** The fields of a message that hold its passages. Unlike `BLOCK_FIELDS`, they include the whole input of a call. */
export const PASSAGE_MESSAGE_FIELDS = {
  content: [
    {
      type: 'name',
      id: 'value',
      name: 'name',
      input: 'value',
      text: 'value',
      tool_use_id: 'value',
      content: [{ type: 'name', text: 'value' }],
    },
  ],
} as const satisfies FieldTable;

export const RECORD_FIELDS = {
  ...MESSAGE_RECORD_FIELDS,
  subtype: 'name',
  parentUuid: 'hash',
  leafUuid: 'hash',
  messageId: 'hash',
  written_at: 'time',

  ...ENVELOPE_FIELDS,
  forkedFrom: {},
  relocatedCwd: 'name',
  worktreeSession: { worktreePath: 'name', originalCwd: 'name' },

  isApiErrorMessage: 'value',
  permissionMode: 'name',
  promptSource: 'name',
  gitBranch: 'value',
  origin: ORIGIN_FIELDS,
  isMeta: 'value',
  isCompactSummary: 'value',
  compactMetadata: { preservedSegment: { headUuid: 'hash' } },
  isSynthetic: 'value',

  attachment: ATTACHMENT_FIELDS,
  data: { ...NOTICE_FIELDS, agentId: 'name', message: MESSAGE_RECORD_FIELDS },
  parentToolUseID: 'value',
  toolUseID: 'value',
  operation: 'name',
  content: 'value',
  hookInfos: [{ command: 'name', durationMs: 'value' }],
  hookErrors: 'value',

  hook_id: 'value',
  hook_name: 'name',
  hook_event: 'name',
  outcome: 'name',
  exit_code: 'value',
  stdout: 'value',
  stderr: 'value',
  hook_no_verdict: 'value',

  toolUseId: 'value',
  name: 'name',
  snapshot: { timestamp: 'time', messageId: 'hash' },
  customTitle: 'name',
  aiTitle: 'name',

  resourceLogs: [{ resource: { attributes: [ATTRIBUTE_FIELDS] }, scopeLogs: [SCOPE_LOGS_FIELDS] }],
  resourceMetrics: [{}],
  resourceSpans: [{}],
} as const satisfies FieldTable;

export type RecordFields = FieldView<typeof RECORD_FIELDS>;
export type MessageRecordFields = FieldView<typeof MESSAGE_RECORD_FIELDS>;
export type BlockFields = FieldView<typeof BLOCK_FIELDS>;
export type NoticeFields = FieldView<typeof NOTICE_FIELDS>;
export type AttachmentFields = FieldView<typeof ATTACHMENT_FIELDS>;
export type LogRecordFields = FieldView<typeof LOG_RECORD_FIELDS>;
export type AttributeFields = FieldView<typeof ATTRIBUTE_FIELDS>;
