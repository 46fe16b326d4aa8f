import { expect, test } from 'vitest';
import { formatOutageFoldSummary } from '../../src/views/hooks/outage-blocks.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createTimedCall } from '../support/timeouts.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';

/** Runs `hooks` in a terminal of `columns` on a session in which each of `commands` timed out once. */
async function runHooksCommand(commands, columns, ...flags) {
  const session = createSessionBuilder();
  const records = commands.map((command, index) =>
    createTimedCall(session, `call${index}`, 20_000, (id) => session.createTimeoutNotice(id, { command })),
  );
  const directory = createTempDirectory({ 's.jsonl': toJsonLines(records) });
  return (await runInProcess(['hooks', directory, ...flags], { columns, env: { NO_COLOR: '1' } })).stdout;
}

test.each([[60], [80], [120], [60, '--expand'], [80, '--expand']])(
  'no cell is truncated at %i columns (case %#)',
  async (columns, ...flags) => {
    const name = 'check-worktree-path-before-each-write.sh';
    const output = await runHooksCommand([`./${name}`, './guard.sh'], columns, ...flags);
    const table = output.split('\n\n').find((block) => block.startsWith('HOOK'));
    expect(table).toContain(name);
    expect(table).toContain('1 timed out');
    expect(table).not.toContain('…');
    expect(Math.max(...table.split('\n').map((line) => line.length))).toBeLessThanOrEqual(columns);
  },
);

test.each([
  [['entire'], '1 hook that checks tool calls failed ("entire"), and 1 call ran ungated'],
  [['./a.sh', './b.sh'], '2 hooks that check tool calls failed (b.sh and a.sh), and 2 calls ran ungated'],
])('if all of %j failed, the answer has no hook total', async (commands, expected) => {
  expect(await runHooksCommand(commands)).toContain(expected);
});

test('the answer counts the same checked calls as list', async () => {
  const [session, oldSession] = [createSessionBuilder(), createSessionBuilder({ version: '2.1.50' })];
  const records = [
    createTimedCall(oldSession, 'a', 0),
    createTimedCall(session, 'b', 20_000, session.createTimeoutNotice),
  ];
  const directory = createTempDirectory({ 's.jsonl': toJsonLines(records) });
  for (const command of ['hooks', 'list'])
    expect((await runInProcess([command, directory])).stdout.split('\n')[0]).toContain('1 of 2 calls could be checked');
});

test('explains the sum of the rows only if several hooks failed on one call', async () => {
  const session = createSessionBuilder();
  const records = createTimedCall(session, 'a', 20_000, (id) =>
    ['./a.sh', './b.sh'].map((command) => session.createTimeoutNotice(id, { command })),
  );
  const { stdout } = await runInProcess(['hooks', createTempDirectory({ 's.jsonl': toJsonLines(records) })]);
  expect(stdout).toContain('counted in the row of each');
  expect(await runHooksCommand(['./a.sh', './b.sh'])).not.toContain('counted in the row of each');
});

test('--expand has one heading line, and labels the other values below the row', async () => {
  expect(await runHooksCommand(['./a.sh'], 80, '--expand')).toMatch(
    /RAN UNGATED\na\.sh +PreToolUse +1 +1 +1\n {2}1 timed out; last failure: .*; limit: 20 s/,
  );
});

test('the output for the sample fits 40 lines of 120 columns', async () => {
  const { stdout } = await runInProcess(['hooks', 'samples/projects'], { columns: 120, env: { NO_COLOR: '1' } });
  expect(stdout.split('\n').length).toBeLessThanOrEqual(40);
});

test.each([
  [[], 1, 'details of this outage'],
  [['PreToolUse'], 2, 'details of these outages and 1 more outage'],
  [['Stop'], 0, '1 outage of a hook that does not check tool calls'],
  [
    ['PreToolUse', 'Stop', 'Stop'],
    2,
    'details of these outages, 1 more outage and 2 outages of hooks that do not check tool calls',
  ],
])('folded outages on %j after %i visible ones are summarized as "%s"', (events, visibleCount, expected) => {
  expect(
    formatOutageFoldSummary(
      events.map((event) => ({ event })),
      visibleCount,
    ),
  ).toBe(expected);
});

test('the outage of a hook outside the gate quotes its error', async () => {
  const builder = createSessionBuilder();
  const notice = builder.createExitNotice('stop', 1, 'no module named entire', { event: 'Stop', tool: '' });
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(builder.createCall('a'), builder.createResult('a'), notice),
  });
  expect((await runInProcess(['hooks', root])).stdout).toContain('Its error: no module named entire');
});
