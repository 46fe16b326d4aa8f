import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addTimingWrapper } from '../../src/settings/timed-command.ts';
import { runInProcess } from '../support/in-process.ts';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createTimedCall } from '../support/timeouts.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { REPOSITORY_ROOT, runUngated } from '../support/ungated.ts';

async function runTimeoutsCommand(records, ...flags) {
  return (
    await runInProcess([
      'timeouts',
      '--limit',
      '20s',
      createTempDirectory({ 's.jsonl': toJsonLines(records) }),
      ...flags,
    ])
  ).stdout;
}

function createLargeHistory(command = './guard.sh') {
  const [session, oldSession] = [createSessionBuilder(), createSessionBuilder({ version: '2.1.50' })];
  const createThirtyItems = (createItem) => Array.from({ length: 30 }, (_, index) => createItem(index));
  return [
    createThirtyItems((index) =>
      createTimedCall(session, `cut${index}`, 20_000, (id) => session.createTimeoutNotice(id, { command })),
    ),
    createThirtyItems((index) =>
      createTimedCall(session, `pass${index}`, 0, (id) =>
        session.createPassNotice(id, { command, durationMs: index * 650 }),
      ),
    ),
    createThirtyItems((index) => createTimedCall(oldSession, `old${index}`, 25_000)),
    session.createTimeoutNotice(undefined, { event: 'UserPromptSubmit', tool: '', command }),
  ];
}

test('fits a large history in 32 lines that end with the advised limit and the next command', async () => {
  const output = await runTimeoutsCommand(createLargeHistory());
  expect(output.split('\n').length).toBeLessThanOrEqual(32);
  expect(output).toContain('set limit to 60 s, deny on failure');
  expect(output).toContain('30 calls could not be checked for a timeout because');
  expect(output).toMatch(/ungated show cut29 \S+\n.*ungated setup --time-gates\n$/);
  expect(output).not.toContain('cleanupPeriodDays');
});

test('--expand lists every timed-out call and the last 10 unchecked calls, and prints the number of measured runs', async () => {
  const output = await runTimeoutsCommand(createLargeHistory(), '--expand');
  expect(output.match(/run cut\d/g)).toHaveLength(30);
  expect(output.match(/run old\d/g)).toHaveLength(10);
  expect(output).toContain('To list all, run: ungated timeouts --limit 20s --format json');
  expect(output).toContain('30 measured runs: median 9.4 s, p95 18.2 s, maximum 18.9 s.');
  expect(output).toMatch(/16 to 20 s +5 +\S+ close to the limit/);
  expect(output).toMatch(/60 s +0 to 30 /);
  expect(output).toContain('cleanupPeriodDays');
});

test('timeouts on other events have a table by default only if no gate timed out', async () => {
  const session = createSessionBuilder();
  const records = [
    createTimedCall(session, 'a', 0),
    session.createTimeoutNotice(undefined, { event: 'Stop', tool: '' }),
  ];
  const title = 'Timeouts of hooks that do not check tool calls';
  expect(await runTimeoutsCommand(records)).toMatch(new RegExp(`${title}\\n.*\\n +guard.sh +Stop +20 s +1 `));
  expect((await runTimeoutsCommand(records, '--expand')).split(title)).toHaveLength(2);
  expect(await runTimeoutsCommand(createLargeHistory())).not.toContain(title);
});

test('suggests setup --time-gates if no run has a duration', async () => {
  expect(await runTimeoutsCommand(createTimedCall(createSessionBuilder(), 'a', 0))).toMatch(
    /No successful run has a recorded run time.*ungated setup --time-gates/s,
  );
});

test.each([
  ['a shell command', true, createCommandHandler('./guard.sh')],
  ['a wrapped command', false, createCommandHandler(addTimingWrapper('./guard.sh'))],
  ['an http hook', false, { type: 'http', url: 'https://hooks.example/guard' }],
])('with %s in the settings, suggesting setup --time-gates is %s', async (_, isSuggested, handler) => {
  const settingsPath = join(createTempDirectory({ 'settings.json': serializeHookSettings(handler) }), 'settings.json');
  const output = await runTimeoutsCommand(createTimedCall(createSessionBuilder(), 'a', 0), '--settings', settingsPath);
  expect(output.includes('--time-gates')).toBe(isSuggested);
});

test('the first line counts the checked calls, and the second the unchecked calls with their main reason', async () => {
  const [session, oldSession] = [createSessionBuilder(), createSessionBuilder({ version: '2.1.50' })];
  const output = await runTimeoutsCommand([
    ['a', 'b'].map((id) => createTimedCall(oldSession, id, 25_000)),
    ['c', 'd', 'e', 'f'].map((id) => createTimedCall(session, id, 0)),
    session.createCall('open'),
  ]);
  expect(output.split('\n').slice(0, 2)).toEqual([
    'none recorded: no hook hit the 20 s limit in 4 calls checked for a timeout.',
    '3 calls could not be checked for a timeout, mostly because Claude Code did not record hook timeouts before version 2.1.97.',
  ]);
});

test('omits the run time columns and the advised limit if every recorded run timed out', async () => {
  const session = createSessionBuilder();
  const output = await runTimeoutsCommand(createTimedCall(session, 'a', 20_000, session.createTimeoutNotice));
  expect(output).toMatch(/HOOK +LIMIT +ADVICE\n +guard.sh +20 s +deny on failure\n/);
});

test('omits "none recorded" if a timeout has an unknown limit', async () => {
  const session = createSessionBuilder({ version: '2.1.150' });
  const missingTimingFields = { durationMs: undefined, timedOut: undefined, timeoutMs: undefined };
  expect(
    await runTimeoutsCommand(
      createTimedCall(session, 'a', 25_000, (id) => session.createTimeoutNotice(id, missingTimingFields)),
    ),
  ).toMatch(/^uncertain: a hook timed out, but .* whether it hit the 20 s limit/);
});

test("does not print terminal escape sequences from a hook's name", async () => {
  const output = await runTimeoutsCommand(createLargeHistory('Guard \x1b]0;x\x07\x1b[2J'));
  expect(output).toContain('Guard…');
  expect(output).not.toContain('\x1b');
});

test('docs/reference/timeouts.md lists the opening word of the answer for the sample', () => {
  const { stdout } = runUngated(['timeouts', 'samples/projects', '--limit', '20s']);
  const [openingWord] = stdout.split(':');
  expect(readFileSync(`${REPOSITORY_ROOT}docs/reference/timeouts.md`, 'utf8')).toContain(
    `| \`yes\` | \`${openingWord}\` |`,
  );
});

test('the table of limits separates the hooks that timed out from the other hooks with that limit', () => {
  expect(runUngated(['timeouts', '--expand', 'samples/projects']).stdout).toMatch(
    /TIMED OUT +NO TIMEOUT RECORDED\n +20 s +yes +1 +guard\.sh +gaurd\.sh\n/,
  );
});

test('a hook that timed out on two gate events has an event column', async () => {
  const builder = createSessionBuilder();
  const records = ['PreToolUse', 'PermissionRequest'].map((event) =>
    createTimedCall(builder, event, 20_000, (id) => builder.createTimeoutNotice(id, { event })),
  );
  expect(await runTimeoutsCommand(records)).toMatch(/HOOK +EVENT +LIMIT +TIMEOUTS/);
});

test('reports the calls that their duration rules out, without --expand', async () => {
  const session = createSessionBuilder({ version: '2.1.50' });
  const records = [100, 200, 25_000].map((durationMs) => createTimedCall(session, `call${durationMs}`, durationMs));
  const output = await runTimeoutsCommand(records);
  expect(output).toContain('1 call could not be checked for a timeout because');
  expect(output).toContain('include 2 with incomplete hook records');
});

test('the text and JSON count the same ruled-out calls, including one that is not blind', async () => {
  const session = createSessionBuilder({ version: '2.1.50' });
  const records = [
    createTimedCall(session, 'a', 100),
    createTimedCall(session, 'b', 100, (id) => session.createExitNotice(id, 1, 'oops')),
  ];
  const { ruledOutByTime, summary } = JSON.parse(await runTimeoutsCommand(records, '--format', 'json'));
  expect(ruledOutByTime).toBe(2);
  expect(summary).toContain('include 2 with incomplete hook records');
});

test('timeouts on other events at another limit have a table only with --expand', async () => {
  const session = createSessionBuilder();
  const records = [
    createTimedCall(session, 'a', 0),
    session.createTimeoutNotice(undefined, { event: 'Stop', tool: '', timeoutMs: 30_000, durationMs: 30_010 }),
  ];
  const title = 'Timeouts of hooks that do not check tool calls';
  expect(await runTimeoutsCommand(records)).not.toContain(title);
  expect(await runTimeoutsCommand(records, '--expand')).toContain(title);
});

test.each([
  [100, '20 s is enough'],
  [10_000, 'use a limit of 30 s or more'],
])('the advice for a run of %i ms at an unknown limit is "%s"', async (durationMs, expected) => {
  const session = createSessionBuilder();
  const records = createTimedCall(session, 'a', durationMs, (id) => session.createPassNotice(id, { durationMs }));
  expect(await runTimeoutsCommand(records)).toContain(expected);
});

test('names a hook that has only start records among the hooks with no run time', async () => {
  const session = createSessionBuilder({ version: '2.1.50' });
  const [call, ...remainingRecords] = createTimedCall(session, 'call1', 100);
  const startRecord = {
    ...call,
    message: undefined,
    type: 'progress',
    uuid: 'progress1',
    toolUseID: 'call1',
    parentToolUseID: 'call1',
    data: { type: 'hook_progress', hookEvent: 'PreToolUse', hookName: 'PreToolUse:Bash', command: './silent.sh' },
  };
  expect(await runTimeoutsCommand([call, startRecord, remainingRecords])).toContain(
    'No successful run has a recorded run time for silent.sh.',
  );
});
