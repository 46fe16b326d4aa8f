import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../../support/transcript.ts';
import { runUngated } from '../../support/ungated.ts';

const createSessionId = (letter) => `${letter.repeat(8)}-0000-4000-8000-000000000000`;
const [SESSION_A, SESSION_B, SESSION_C] = ['a', 'b', 'c'].map(createSessionId);
const listCallIds = ({ calls }) => calls.map(({ id }) => id).sort();

function createRecords(sessionId, callId, { noticeFields, ...builderOptions } = {}) {
  const builder = createSessionBuilder({ id: sessionId, ...builderOptions });
  return [builder.createCall(callId), builder.createTimeoutNotice(callId, noticeFields), builder.createResult(callId)];
}

const createTranscript = (...args) => toJsonLines(createRecords(...args));

test.each([
  ['a session id', 'aaaaaaaa'],
  ['a session id in upper case', 'AAAAAAAA'],
  ['a call id', 'toolu_main'],
  ["a subagent's call id", 'toolu_nested'],
  ['a subagent id', 'f00d'],
])('%s selects the session with its subagents, and no call of another session', async (_, id) => {
  const files = {
    [`${SESSION_A}.jsonl`]: createTranscript(SESSION_A, 'toolu_main').trimEnd(),
    [`${SESSION_A}/subagents/agent-f00d.jsonl`]: createTranscript(SESSION_A, 'toolu_nested', { agentId: 'f00d' }),
    'agent-beef.jsonl.gz': gzipSync(createTranscript(SESSION_A, 'toolu_flat', { agentId: 'beef' })),
    [`${SESSION_B}.jsonl`]: createTranscript(SESSION_B, 'toolu_other').trimEnd(),
  };
  for (const taskBytes of [undefined, 300]) {
    const history = await scanFiles(files, { ids: [id], taskBytes });
    expect(listCallIds(history)).toEqual(['toolu_flat', 'toolu_main', 'toolu_nested']);
    expect([history.files.length, history.damage, history.problems]).toEqual([4, [], []]);
  }
});

test('a fork does not own the calls that it copied, although the original does not contain its id', async () => {
  const originalRecords = createRecords(SESSION_A, 'toolu_original_call_id');
  const copiedRecords = originalRecords.map((record) => ({ ...record, sessionId: SESSION_B }));
  const files = {
    [`shop/${SESSION_A}.jsonl`]: toJsonLines(originalRecords),
    [`worktree/${SESSION_B}.jsonl`]: toJsonLines(copiedRecords, createRecords(SESSION_B, 'toolu_forked')),
    [`shop/${SESSION_C}.jsonl`]: createTranscript(SESSION_C, 'toolu_other'),
  };
  const { calls } = await scanFiles(files, { ids: [SESSION_B] });
  expect(calls.map(({ id, context }) => [id, context.session.id])).toEqual([
    ['toolu_original_call_id', SESSION_A],
    ['toolu_forked', SESSION_B],
  ]);
});

test("a hook's name is distinguished from the hooks of the sessions that are not decoded", async () => {
  const files = {
    [`${SESSION_A}.jsonl`]: createTranscript(SESSION_A, 'toolu_a', { noticeFields: { command: '/opt/one/guard.sh' } }),
    [`${SESSION_B}.jsonl`]: createTranscript(SESSION_B, 'toolu_b', { noticeFields: { command: '/opt/two/guard.sh' } }),
  };
  const [history, fullHistory] = [await scanFiles(files, { ids: [SESSION_A] }), await scanFiles(files)];
  const getHookName = ({ findCall }) => findCall('toolu_a').faults[0].notice.hook;
  expect(listCallIds(history)).toEqual(['toolu_a']);
  expect(getHookName(history)).toBe(getHookName(fullHistory));
  expect(getHookName(history)).toContain('one');
});

test.each([
  ['no file contains the id', 'toolu_absent', (text) => text],
  ['a file is compressed although its name does not say so', 'toolu_a', gzipSync],
])('every file is decoded if %s', async (_, id, encodeText) => {
  const files = {
    [`${SESSION_A}.jsonl`]: encodeText(createTranscript(SESSION_A, 'toolu_a')),
    [`${SESSION_B}.jsonl`]: createTranscript(SESSION_B, 'toolu_b'),
  };
  expect(listCallIds(await scanFiles(files, { ids: [id] }))).toEqual(['toolu_a', 'toolu_b']);
});

test('show reports a prefix that matches calls in a file and in stdin', () => {
  const cwd = createTempDirectory({
    [`${SESSION_A}.jsonl`]: createTranscript(SESSION_A, 'toolu_same1'),
    [`${SESSION_C}.jsonl`]: createTranscript(SESSION_C, 'toolu_other'),
  });
  const { stderr } = runUngated(['show', 'same', '.', '-'], { cwd, input: createTranscript(SESSION_B, 'toolu_same2') });
  expect(stderr).toMatch(/same matches 2 IDs.*toolu_same1.*toolu_same2/s);
});
