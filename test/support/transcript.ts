// Builds transcripts in Claude Code's format, for test cases that no recording covers.
import { createHistoryReader } from '../../src/history/history-reader.ts';
import { createTempDirectory } from './temp-directory.ts';

export const START_TIME_MS = Date.parse('2027-01-03T10:00:00Z');
export const GUARD_COMMAND = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh';
let uuidCount = 0;
const createUuid = () => `00000000-0000-4000-8000-${String(++uuidCount).padStart(12, '0')}`;

/**
 * Returns a builder for one session's records. Each record has a timestamp 100 ms after the previous record, plus any
 * time added by `advanceTime`.
 */
export function createSessionBuilder({
  id = createUuid(),
  version = '2.1.358',
  cwd = '/home/dev/shop',
  agentId,
  start: startMs = START_TIME_MS,
} = {}) {
  let nowMs = startMs;
  // Tests omit and reorder records, which would break a full parent chain, so only a result has a parent: its call.
  const callUuidsById = new Map();
  const createLeadingFields = () => ({ parentUuid: null, isSidechain: agentId !== undefined, agentId });
  const createRecordIdentity = () => {
    nowMs += 100;
    return { uuid: createUuid(), timestamp: new Date(nowMs).toISOString() };
  };
  const trailingFields = { userType: 'external', entrypoint: 'cli', cwd, sessionId: id, version, gitBranch: 'main' };
  const createUserRecord = (content, extraFields) => ({
    ...createLeadingFields(),
    type: 'user',
    message: { role: 'user', content },
    ...createRecordIdentity(),
    ...extraFields,
    ...trailingFields,
  });
  const createAssistantRecord = (block) => ({
    ...createLeadingFields(),
    message: { role: 'assistant', content: [block], stop_reason: 'tool_use' },
    type: 'assistant',
    ...createRecordIdentity(),
    ...trailingFields,
  });
  const createResultRecord = (block, extraFields) =>
    createUserRecord([block], { parentUuid: callUuidsById.get(block.tool_use_id) ?? null, ...extraFields });
  const createNotice = (type, toolUseID, { event = 'PreToolUse', tool = 'Bash', ...fields } = {}) => {
    const attachment = {
      type,
      hookName: tool ? `${event}:${tool}` : event,
      toolUseID,
      hookEvent: event,
      command: GUARD_COMMAND,
      ...fields,
    };
    return { ...createLeadingFields(), attachment, type: 'attachment', ...createRecordIdentity(), ...trailingFields };
  };
  return {
    id,
    createNotice,
    advanceTime(durationMs) {
      nowMs += durationMs;
      return [];
    },
    createQueueRecord: () => ({
      type: 'queue-operation',
      operation: 'enqueue',
      timestamp: createRecordIdentity().timestamp,
      sessionId: id,
    }),
    createPrompt: (text, extraFields = {}) => createUserRecord(text, { permissionMode: 'default', ...extraFields }),
    createReply: (text) => createAssistantRecord({ type: 'text', text }),
    createCall: (callId, tool = 'Bash', input = { command: `run ${callId}` }) => {
      const record = createAssistantRecord({ type: 'tool_use', id: callId, name: tool, input });
      callUuidsById.set(callId, record.uuid);
      return record;
    },
    createResult: (callId, content = 'ok', extraFields = {}) =>
      createResultRecord(
        { tool_use_id: callId, type: 'tool_result', content, is_error: false },
        {
          toolUseResult: { stdout: content },
          ...extraFields,
        },
      ),
    createErrorResult: (callId, content, extraFields = {}) =>
      createResultRecord(
        { type: 'tool_result', content, is_error: true, tool_use_id: callId },
        {
          toolUseResult: `Error: ${content}`,
          ...extraFields,
        },
      ),
    createPassNotice: (callId, fields) =>
      createNotice('hook_success', callId, { stdout: 'checked', stderr: '', exitCode: 0, durationMs: 12, ...fields }),
    createTimeoutNotice: (callId, fields) =>
      createNotice('hook_cancelled', callId, { durationMs: 20_009, timedOut: true, timeoutMs: 20_000, ...fields }),
    createExitNotice: (callId, exitCode = 1, stderr = 'oops', fields = {}) =>
      createNotice('hook_non_blocking_error', callId, {
        stderr: `Failed with non-blocking status code: ${stderr}`,
        exitCode,
        durationMs: 5,
        ...fields,
      }),
  };
}

/** Returns copies of `records` with each `parentUuid` set to the previous record's UUID, as Claude Code writes them. */
export function linkParentUuids(...records) {
  return records
    .flat(Number.POSITIVE_INFINITY)
    .map((record, index, flatRecords) => ({ ...record, parentUuid: flatRecords[index - 1]?.uuid ?? null }));
}

/** Serializes `records` as JSON lines. Nested arrays are flattened, and strings are written unchanged. */
export function toJsonLines(...records) {
  return records
    .flat(Number.POSITIVE_INFINITY)
    .map((record) => `${typeof record === 'string' ? record : JSON.stringify(record)}\n`)
    .join('');
}

/** Scans `paths` in the current process and returns the history with its settings and evidence. */
export async function scanPaths(paths, options = {}) {
  const history = await createHistoryReader({
    scan: { paths, detail: 'hooks', ...options },
    namedPaths: paths,
    settingsFiles: options.settings,
    skipHooks: options.skipHooks,
    env: process.env,
    cwd: process.cwd(),
  }).readAll();
  return {
    ...history,
    settings: history.settings.primary?.settings,
    findCall: (id) => history.calls.find((call) => call.id === id),
  };
}

/** Scans a new temporary directory that contains `files`. A string or a buffer is written as a single transcript. */
export function scanFiles(files, options = {}) {
  return scanPaths(
    [createTempDirectory(typeof files === 'string' || Buffer.isBuffer(files) ? { 'session.jsonl': files } : files)],
    options,
  );
}
