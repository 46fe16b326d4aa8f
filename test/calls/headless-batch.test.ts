import { expect, test } from 'vitest';
import { scanFiles, toJsonLines } from '../support/transcript.ts';

let nextUuid = 0;
const createRecord = (type, fields) => ({ type, ...fields, session_id: 'log', uuid: `u${nextUuid++}` });
const initRecord = createRecord('system', {
  subtype: 'init',
  cwd: '/home/dev/shop',
  claude_code_version: '2.1.358',
  permissionMode: 'auto',
});
const createCall = (id) =>
  createRecord('assistant', { message: { content: [{ type: 'tool_use', id, name: 'Bash', input: {} }] } });
const createResult = (id) =>
  createRecord('user', { message: { content: [{ type: 'tool_result', tool_use_id: id, content: '' }] } });
const createHookStart = (hook_id) =>
  createRecord('system', { subtype: 'hook_started', hook_id, hook_name: 'PreToolUse:Bash', hook_event: 'PreToolUse' });
const createResponse = (outcome, exit_code = 1, fields = {}) =>
  createRecord('system', {
    subtype: 'hook_response',
    hook_name: 'PreToolUse:Bash',
    hook_event: 'PreToolUse',
    outcome,
    exit_code,
    ...fields,
  });
const createNoVerdictRecord = (id) =>
  createRecord('system', {
    subtype: 'informational',
    hook_no_verdict: { hook_event: 'PreToolUse', tool_use_id: id, timed_out: true },
  });

async function scanVerdicts(...records) {
  const log = toJsonLines(initRecord, records);
  const { calls } = await scanFiles({ 'log.jsonl': log, 'again.jsonl': log });
  return calls.map(
    (call) => call.faults.map(({ cause, basis }) => `${cause} ${basis}`).join() || (call.gap ?? call.verdict),
  );
}

test('a call in a log without hook events is blind', async () => {
  expect(await scanVerdicts(createCall('a'), createResult('a'))).toEqual(['no-hook-events']);
});

test('a response is linked to the only open call of its tool', async () => {
  expect(
    await scanVerdicts(
      createCall('a'),
      createResponse('success', 0),
      createResult('a'),
      createCall('b'),
      createResponse('error'),
      createResult('b'),
    ),
  ).toEqual(['clear', 'non-blocking-exit recorded']);
});

test('one failure among parallel calls makes them all blind, unless the log identifies the call', async () => {
  const scanParallelCalls = (...extraRecords) =>
    scanVerdicts(
      createCall('a'),
      createCall('b'),
      createResponse('success', 0),
      createResponse('cancelled'),
      extraRecords,
      createResult('a'),
      createResult('b'),
    );
  expect(await scanParallelCalls()).toEqual(['unmatched-notice', 'unmatched-notice']);
  expect(await scanParallelCalls(createNoVerdictRecord('b'))).toEqual(['clear', 'timeout recorded']);
});

test('each parallel call gets one fault if there are as many equivalent failures as calls', async () => {
  const verdicts = await scanVerdicts(
    createCall('a'),
    createCall('b'),
    createResponse('error', 127),
    createResponse('error', 127),
    createResult('a'),
    createResult('b'),
  );
  expect(verdicts).toEqual(['failed-to-start inferred', 'failed-to-start inferred']);
});

const createResponseWithId = (hook_id, outcome = 'success', exitCode = 0) =>
  createResponse(outcome, exitCode, { hook_id });

test('a hook that started and never responded is not a pass', async () => {
  const firstCallRecords = [
    createCall('a'),
    createHookStart('1'),
    createHookStart('2'),
    createResponseWithId('2'),
    createResult('a'),
  ];
  expect(
    await scanVerdicts(
      firstCallRecords,
      createCall('b'),
      createHookStart('3'),
      createResponseWithId('3'),
      createResult('b'),
    ),
  ).toEqual(['unanswered-hook', 'clear']);
});

test('the presence of hook events is determined separately for each run in a log', async () => {
  const createCallWithEvents = (id) => [createCall(id), createResponse('success', 0), createResult(id)];
  const promptHookResponse = createResponse('success', 0, {
    hook_name: 'UserPromptSubmit',
    hook_event: 'UserPromptSubmit',
  });
  const runs = [
    createCallWithEvents('a'),
    initRecord,
    createCall('b'),
    createResult('b'),
    promptHookResponse,
    initRecord,
    createCall('c'),
    createResult('c'),
  ];
  expect(await scanVerdicts(runs)).toEqual(['clear', 'no-hook-events', 'clear']);
});

test('a background hook is a fault of the call that started it only if it tries to block', async () => {
  const loggerRecords = [createCall('a'), createHookStart('1'), createResult('a')];
  const guardRecords = [createCall('b'), createHookStart('2'), createResult('b')];
  const laterRecords = [
    createCall('c'),
    createResponseWithId('1', 'cancelled', 1),
    createResponseWithId('2', 'error', 2),
    createResult('c'),
  ];
  expect(await scanVerdicts(loggerRecords, guardRecords, laterRecords)).toEqual(['clear', 'async recorded', 'clear']);
});

test.each([
  [{ outcome: 'postponed' }, 'unknown-notice'],
  [{ stdout: { decision: 'block' } }, 'unknown-notice'],
  [{ hook_name: undefined, hook_event: undefined, exit_code: 1 }, 'damaged-line'],
  [{ hook_name: undefined, outcome: 'error', exit_code: 1 }, 'non-blocking-exit recorded'],
])('a response with %j is not a pass', async (fields, expected) => {
  const verdicts = await scanVerdicts(
    createCall('a'),
    createResponse('success', 0),
    createResponse('success', 0, fields),
    createResult('a'),
  );
  expect(verdicts).toEqual([expected]);
});
