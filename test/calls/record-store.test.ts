import { expect, test } from 'vitest';
import { createSessionBuilder, START_TIME_MS, scanFiles, toJsonLines } from '../support/transcript.ts';

function createForkedSession() {
  const original = createSessionBuilder({ id: 'original', version: '2.1.200' });
  const records = [
    original.createPrompt('go'),
    original.createCall('a'),
    original.createExitNotice('a'),
    original.createResult('a'),
  ];
  const fork = createSessionBuilder({ id: 'fork', version: '2.1.200', start: START_TIME_MS + 60_000 });
  const copies = records.filter((record) => !record.attachment).map((record) => ({ ...record, sessionId: 'fork' }));
  return { records, fork, copies };
}

test.each([
  ['a', 'b'],
  ['b', 'a'],
])(
  'a copied call belongs to the original session, with the original in file %s and the fork in file %s',
  async (originalName, forkName) => {
    const { records, fork, copies } = createForkedSession();
    const { calls } = await scanFiles({
      [`${originalName}.jsonl`]: toJsonLines(records),
      [`${forkName}.jsonl`]: toJsonLines(fork.createQueueRecord(), copies),
    });
    expect(calls).toMatchObject([{ verdict: 'ungated', line: 2, context: { session: { id: 'original' } } }]);
  },
);

test('the start time of an interactive fork comes from its initial snapshots', async () => {
  const { fork, copies } = createForkedSession();
  const createSnapshot = (time) => ({
    type: 'file-history-snapshot',
    messageId: 'm',
    snapshot: { timestamp: new Date(time).toISOString() },
  });
  const { calls } = await scanFiles(
    toJsonLines(
      createSnapshot(START_TIME_MS),
      createSnapshot(START_TIME_MS + 60_000),
      copies,
      fork.createPrompt('on'),
      fork.createCall('b'),
      fork.createResult('b'),
    ),
  );
  expect(calls.map((call) => call.gap)).toEqual(['fork-copy', undefined]);
});

test('a single initial snapshot with a later timestamp than the prompt marks no record as a copy', async () => {
  const builder = createSessionBuilder();
  const snapshot = {
    type: 'file-history-snapshot',
    messageId: 'm',
    snapshot: { timestamp: new Date(START_TIME_MS + 5000).toISOString() },
  };
  const { calls, sessions } = await scanFiles(
    toJsonLines(snapshot, builder.createPrompt('first'), builder.createCall('a'), builder.createResult('a')),
  );
  expect([calls[0].verdict, sessions[0].firstPrompt]).toEqual(['clear', 'first']);
});

test('the snapshot of a cancelled first prompt marks no record as a copy', async () => {
  const builder = createSessionBuilder({ version: '2.1.200' });
  const prompt = builder.createPrompt('first');
  const createSnapshot = (messageId, time) => ({
    type: 'file-history-snapshot',
    snapshot: { messageId, timestamp: new Date(time).toISOString() },
  });
  const snapshots = [
    createSnapshot('cancelled', START_TIME_MS - 60_000),
    createSnapshot(prompt.uuid, START_TIME_MS + 17_000),
  ];
  const { calls, sessions } = await scanFiles(
    toJsonLines(snapshots, prompt, builder.createCall('a'), builder.createResult('a')),
  );
  expect([calls[0].verdict, sessions[0].firstPrompt]).toEqual(['clear', 'first']);
});

test('a prompt queued in the middle of a session marks no record as a copy', async () => {
  const builder = createSessionBuilder({ version: '2.1.200' });
  const [prompt, call, result] = [builder.createPrompt('go'), builder.createCall('a'), builder.createResult('a')];
  builder.advanceTime(5000);
  expect((await scanFiles(toJsonLines(prompt, builder.createQueueRecord(), call, result))).calls[0].verdict).toBe(
    'clear',
  );
});

test("a fork's result that precedes its call is merged into the original call", async () => {
  const { records, fork, copies } = createForkedSession();
  const { calls } = await scanFiles({
    'a.jsonl': toJsonLines(records),
    'b.jsonl': toJsonLines(fork.createQueueRecord(), copies.toReversed()),
  });
  expect(calls.map((call) => call.verdict)).toEqual(['ungated']);
});

test('an id that is reused across sessions or turns identifies different calls', async () => {
  const [firstSession, secondSession] = [createSessionBuilder(), createSessionBuilder()];
  const { calls } = await scanFiles({
    'a.jsonl': toJsonLines(
      firstSession.createCall('call_0'),
      firstSession.createExitNotice('call_0'),
      firstSession.createResult('call_0'),
      firstSession.createCall('call_0'),
      firstSession.createResult('call_0'),
    ),
    'b.jsonl': toJsonLines(
      secondSession.createCall('call_0'),
      secondSession.createErrorResult('call_0', 'This command requires approval'),
    ),
  });
  expect(calls.map(({ verdict, outcome }) => [verdict, outcome])).toEqual([
    ['ungated', 'ran'],
    ['clear', 'ran'],
    ['clear', 'stopped'],
  ]);
});

test("the calls of a missing subagent file are counted from the Agent call's result", async () => {
  const builder = createSessionBuilder();
  const agent = createSessionBuilder({ id: builder.id, agentId: 'a1' });
  const createAgentCall = (id, toolUseResult) => [
    builder.createCall(id, 'Agent'),
    builder.createResult(id, 'done', { toolUseResult }),
  ];
  const mainTranscript = toJsonLines(
    createAgentCall('x', { status: 'completed', agentId: 'a1', totalToolUseCount: 3 }),
    createAgentCall('y', { isAsync: true, agentId: 'a2' }),
  );
  expect((await scanFiles(mainTranscript)).missingCalls.map((entry) => entry.missingCount)).toEqual([3, undefined]);
  const partialHistory = await scanFiles({
    's.jsonl': mainTranscript,
    's/subagents/agent-a1.jsonl': toJsonLines(agent.createCall('a'), agent.createResult('a')),
  });
  expect(partialHistory.missingCalls.map((entry) => entry.missingCount)).toEqual([2, undefined]);
});

test('a Stop hook is counted once, from its attachment or else from the summary', async () => {
  const builder = createSessionBuilder();
  const hookInfos = [
    { command: 'loud', durationMs: 5 },
    { command: 'silent', durationMs: 7 },
  ];
  const summary = {
    type: 'system',
    subtype: 'stop_hook_summary',
    hookInfos,
    hookErrors: ['x'],
    sessionId: builder.id,
    uuid: 'u',
  };
  const { notices } = await scanFiles(
    toJsonLines(builder.createExitNotice('x', 1, 'x', { event: 'Stop', tool: '', command: 'loud' }), summary),
  );
  expect(notices.map(({ hook, state }) => [hook, state])).toEqual([
    ['loud', 'failed'],
    ['silent', 'passed'],
  ]);
});
