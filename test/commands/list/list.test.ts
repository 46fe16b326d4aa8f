import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { writeHistory } from '../../../bench/history.ts';
import { formatCoverageSentences } from '../../../src/views/calls/coverage-messages.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, toJsonLines } from '../../support/transcript.ts';
import { CLI_PATH, runUngated, runUngatedJson } from '../../support/ungated.ts';

const shopSession = createSessionBuilder({ id: 'aaaa-shop' });
const blogSession = createSessionBuilder({
  id: 'bbbb-blog',
  cwd: '/home/dev/blog',
  version: '2.1.50',
  start: START_TIME_MS + 86_400_000,
});
const loggerHook = { command: 'log-calls.sh', tool: 'Edit' };
const teamDirectory = createTempDirectory({
  'ann/shop.jsonl': toJsonLines(
    [
      shopSession.createPrompt('go'),
      shopSession.createCall('push', 'Bash', { command: 'git push --force' }),
      shopSession.createTimeoutNotice('push'),
      shopSession.createResult('push'),
    ],
    [
      shopSession.createPrompt('on', { permissionMode: 'auto' }),
      shopSession.createCall('edit', 'Edit', { file_path: '/a' }),
      shopSession.createExitNotice('edit', 127, 'x', loggerHook),
      shopSession.createResult('edit'),
    ],
    [
      shopSession.createCall('rm'),
      shopSession.createExitNotice('rm'),
      shopSession.createErrorResult('rm', 'Permission to use Bash has been denied.'),
      shopSession.createCall('ls'),
      shopSession.createResult('ls'),
    ],
  ),
  'bob/blog.jsonl': toJsonLines(blogSession.createCall('old'), blogSession.createResult('old')),
  'cy/empty.jsonl': '',
});
const listCallIds = (...args) =>
  runUngatedJson(['list', teamDirectory, ...args])
    .calls.map((call) => call.id)
    .join(' ');

test('list shows the sample incident', () => {
  const { stdout, status, stderr } = runUngated(['list', 'samples']);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/^\d+ calls ran ungated in 3 of 3 sessions \(33 calls checked\)/);
  expect(stdout).toMatch(/UTC +\w+ +force-push +shop +Bash +git push --force origin main +guard\.sh +timeout \(20 s\)/);
});

test('the table starts with the summary and ends with the coverage', () => {
  expect(runUngated(['list', teamDirectory]).stdout).toMatchInlineSnapshot(`
    "2 calls ran ungated in 1 of 2 sessions (4 of 5 calls could be checked for a hook failure): a hook failed and they ran anyway.
    1 of these calls has a high risk: force-push.
    1 call could not be checked (hook failures are not recorded before Claude Code 2.1.97).

    TIME                     ID    RISK        PROJECT  TOOL  WHAT IT DID       HOOK          HOOK FAILURE
    2027-01-03 10:00:00 UTC  push  force-push  shop     Bash  git push --force  guard.sh      timeout (20 s)
    2027-01-03 10:00:00 UTC  edit              shop     Edit  /a                log-calls.sh  could not start (exit 127)

    Coverage
      Read 5 calls in 2 sessions from 2 files, 2027-01-03 10:00:00 UTC to 2027-01-04 10:00:00 UTC, Claude Code 2.1.50 to 2.1.358.
      A hook that passes a call silently leaves no record, so a call with no failure may also have had no hook.
      For 1 call, a hook failed but the call was stopped anyway (--verdict caught).
    "
  `);
});

test("without a path or a TTY, the default command lists Claude Code's transcript directory", () => {
  const CLAUDE_CONFIG_DIR = createTempDirectory({
    'projects/p/s.jsonl': readFileSync(join(teamDirectory, 'ann/shop.jsonl')),
  });
  expect(runUngated([], { env: { CLAUDE_CONFIG_DIR } }).stdout).toMatch(/^2 calls ran ungated/);
});

test.each([
  [[], 'push edit'],
  [['--all'], 'push edit rm ls old'],
  [['--verdict', 'Caught,blind'], 'rm old'],
  [['--all', '--since', '2027-01-04'], 'old'],
  [['--all', '--until', '2027-01-03'], 'push edit rm ls'],
  [['--all', '--project', 'BLOG'], 'old'],
  [['--all', '--project', '/home/dev/sho'], ''],
  [['--all', '--session', 'bbbb'], 'old'],
  [['--tool', 'edit'], 'edit'],
  [['--tool', 'B*'], 'push'],
  [['--mode', 'auto'], 'edit'],
  [['--hook', 'guard'], 'push'],
  [['--skip-hook', 'log-calls.sh'], 'push'],
  [['--skip-hook', 'calls', '--skip-hook', 'sh'], 'push edit'],
  [['--cause', 'failed-to-start'], 'edit'],
  [['--cause', 'timeout', '--hook', 'log-calls'], ''],
  [['--grep', 'PUSH.*force'], 'push'],
])('%j selects %j', (args, expected) => expect(listCallIds(...args)).toBe(expected));

test('calls whose faults are skipped are counted', () => {
  expect(runUngated(['list', teamDirectory, '--skip-hook', 'log-calls']).stdout).toMatch(
    /^1 call ran .*, ignoring skipped hooks that failed on 1 call\)/,
  );
  expect(runUngated(['list', teamDirectory, '--skip-hook', 'log-calls']).stdout).toContain(
    'Failures of log-calls.sh on 1 call are ignored',
  );
});

test('times are local, with their zone, unless --utc', () => {
  const env = { TZ: 'Asia/Kolkata' };
  expect(runUngated(['list', teamDirectory], { env }).stdout).toContain('2027-01-03 15:30:00 +05:30');
  expect(
    runUngated(['list', teamDirectory, '--utc', '--since', '2027-01-03 10:00', '--until', '2027-01-03 10:01'], { env })
      .stdout,
  ).toContain('2027-01-03 10:00:00 UTC  push');
});

test('--group-by source prints a row for each source, including an empty one', () => {
  expect(
    runUngated(['list', 'ann', 'bob', 'cy', '--group-by', 'source'], { cwd: teamDirectory })
      .stdout.split('\n')
      .slice(4, 8)
      .join('\n'),
  ).toMatchInlineSnapshot(`
    "SOURCE  UNGATED  FAILED, BUT STOPPED  COULD NOT CHECK  CALLS  WITH A HOOK  HOOK NOT RECORDED  SESSIONS  CLAUDE CODE  LAST SEEN
    ann           2                    1                0      4          75%                  1         1  2.1.358      2027-01-03 10:00:01 UTC
    bob           0                    0                1      1           0%                  1         1  2.1.50       2027-01-04 10:00:00 UTC
    cy            0                    0                0      0            -                  0         0  -            never"
  `);
  expect(runUngatedJson(['list', teamDirectory, '--group-by', 'hook']).groups).toMatchObject([
    { key: 'guard.sh', ungated: 1, caught: 1 },
    { key: 'log-calls.sh' },
  ]);
});

test('with a filter, the --group-by column titles distinguish matching calls from all calls', () => {
  const { stdout } = runUngated(['list', teamDirectory, '--grep', 'push', '--group-by', 'project']);
  expect(stdout).toMatch(/MATCHING +ALL CALLS +UNGATED \(OF ALL\)/);
});

test('the row order is stated only if high-risk calls are moved to the top', () => {
  const sortOrderText = 'High-risk calls are listed first';
  expect(runUngated(['list', 'samples/projects'], { cwd: process.cwd() }).stdout).toContain(sortOrderText);
  expect(runUngated(['list', 'samples/projects', '--expand'], { cwd: process.cwd() }).stdout).not.toContain(
    sortOrderText,
  );
});

describe('exit codes', () => {
  test.each([
    [['ann'], 0],
    [['--check', 'ann'], 1],
    [['--check', 'bob', '--all'], 0],
    [['--check=strict', 'bob'], 1],
    [['--check=strict', 'ann', '--tool', 'Read'], 1],
    [['cy'], 2],
    [['ann', '--since', '03/01/2027'], 2],
    [['ann', '--grep', '('], 2],
    [['ann', '--cause', 'nope'], 2],
  ])('%j exits %i', (args, status) =>
    expect(runUngated(['list', ...args], { cwd: teamDirectory }).status).toBe(status),
  );

  test('a path that cannot be read fails the command, and the rest is still printed', () => {
    const { status, stdout, stderr } = runUngated(['list', 'gone', 'ann', '--check'], { cwd: teamDirectory });
    expect([status, stderr]).toEqual([2, 'ungated: gone: no such file or directory\n']);
    expect(stdout).toMatch(/^2 calls ran ungated/);
  });
});

describe('thousands of calls with the same failed hook', () => {
  const session = createSessionBuilder();
  const failedCalls = Array.from({ length: 3000 }, (_, index) => [
    session.createCall(`c${index}`),
    session.createExitNotice(`c${index}`, 127),
    session.createResult(`c${index}`),
  ]);
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(
      failedCalls.toSpliced(1500, 0, [
        session.createCall('rare'),
        session.createTimeoutNotice('rare'),
        session.createResult('rare'),
      ]),
    ),
  });

  test('are folded without hiding a call with a different cause', () => {
    const { stdout } = runUngated(['list', root]);
    expect(stdout).toContain('… 2,994 more calls after a failure of guard.sh (could not start) in 1 session');
    expect(stdout.match(/run \w+/g)).toEqual([
      'run c0',
      'run c1',
      'run c2',
      'run c2997',
      'run c2998',
      'run c2999',
      'run rare',
    ]);
  });

  test.each([['--expand'], ['--format=jsonl'], ['--format=csv'], ['--format=json']])(
    'are all printed with %s',
    (option) => {
      expect(new Set(runUngated(['list', root, option]).stdout.match(/run (?:c\d+|rare)/g)).size).toBe(3001);
    },
  );

  test('produce no error on a closed pipe, and an error message on a full disk', () => {
    const runInShell = (redirection) =>
      spawnSync(
        'bash',
        ['-c', `set -o pipefail; "$0" "$1" list "$2" --expand ${redirection}`, process.execPath, CLI_PATH, root],
        {
          encoding: 'utf8',
        },
      );
    expect(runInShell('| head -1')).toMatchObject({ status: 0, stderr: '' });
    if (process.platform === 'linux') {
      expect(runInShell('>/dev/full')).toMatchObject({
        status: 2,
        stderr: 'ungated: cannot write the output: no space left on device\n',
      });
    }
  });
});

describe('untrusted text with control characters', () => {
  const hostileText = '=cmd|\x1b]0;owned\x07\x1b[2J\x9b31m\u202egnp\r\x08';
  const session = createSessionBuilder({ cwd: `/home/${hostileText}`, id: hostileText });
  const input = toJsonLines(
    session.createPrompt(hostileText),
    session.createCall(`id${hostileText}`, hostileText, { command: hostileText, [hostileText]: 1 }),
    session.createExitNotice(`id${hostileText}`, 1, hostileText, { command: hostileText }),
    session.createResult(`id${hostileText}`, hostileText),
  );
  const root = createTempDirectory({ '\x1b[31m.jsonl': `${input}{"cut\n` });

  test.each([
    ['list'],
    ['list', '--format=json'],
    ['list', '--format=jsonl'],
    ['list', '--format=csv'],
    ['list', '--group-by=project'],
    ['show', 'id'],
    ['show', '=cmd'],
  ])('never reaches the terminal from %s %s', (...args) => {
    const { stdout, stderr } = runUngated([...args, root]);
    expect(stdout).toContain('owned');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test('is unchanged in JSON, and is not a formula in CSV', () => {
    expect(runUngatedJson(['list', '-'], { input }).calls[0].input.command).toBe(hostileText);
    const { stdout } = runUngated(['list', '-', '--format', 'csv'], { input });
    expect(stdout).toContain("'=cmd");
    expect(stdout).not.toMatch(/(?:^|,)"?=/m);
  });
});

test('NO_COLOR takes precedence over FORCE_COLOR', () => {
  expect(runUngated(['list', teamDirectory], { env: { FORCE_COLOR: '1' } }).stdout).toContain('\x1b[');
  expect(runUngated(['list', teamDirectory], { env: { FORCE_COLOR: '1', NO_COLOR: '1' } }).stdout).not.toContain(
    '\x1b[',
  );
});

test('a call with a rewritten input has both the original and the updated input', () => {
  const session = createSessionBuilder();
  const stdout = JSON.stringify({
    hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { command: 'rtk git push' } },
  });
  const decision = { permissionDecision: { decision: 'accept', source: 'user_temporary' } };
  const input = toJsonLines(
    session.createCall('a', 'Bash', { command: 'git push' }),
    session.createPassNotice('a', { stdout, command: 'rtk' }),
    session.createExitNotice('a'),
    session.createResult('a', '', decision),
  );
  expect(runUngatedJson(['list', '-'], { input }).calls).toMatchObject([
    { input: { command: 'git push' }, updatedInput: { command: 'rtk git push' }, allowedBy: { by: 'person' } },
  ]);
  expect(runUngated(['list', '-'], { input }).stdout).toContain('(rewritten) rtk git push');
});

test('coverage reports a release that is newer than all verified releases', () => {
  const session = createSessionBuilder({ version: '3.0.0' });
  expect(
    runUngated(['list', '-'], { input: toJsonLines(session.createCall('a'), session.createResult('a')) }).stdout,
  ).toContain('Claude Code 3.0.0 is newer than');
});

test('--follow prints a call when its records are appended', async () => {
  const session = createSessionBuilder();
  const root = createTempDirectory({ 'a.jsonl': toJsonLines(session.createCall('a')) });
  const child = spawn(process.execPath, [CLI_PATH, 'list', root, '--follow', '--format', 'jsonl']);
  onTestFinished(() => child.kill());
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].on('data', (chunk) => (output[name] += chunk));
  await vi.waitFor(() => expect(output.stderr).toContain('following'), 30_000);
  appendFileSync(join(root, 'a.jsonl'), toJsonLines(session.createTimeoutNotice('a'), session.createResult('a')));
  await vi.waitFor(() => expect(JSON.parse(output.stdout)).toMatchObject({ id: 'a', verdict: 'ungated' }), 30_000);
});

test('damage that may hide a whole call is reported, and fails --check=strict', () => {
  const session = createSessionBuilder();
  const input = toJsonLines(
    session.createCall('a'),
    session.createResult('a'),
    '\0'.repeat(5000),
    session.createCall('b'),
    session.createResult('b'),
  );
  expect(runUngated(['list', '-', '--check=strict'], { input })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Damaged lines may hide a call'),
  });
});

test('a filter value that matches no call produces a warning', () => {
  expect(runUngated(['list', teamDirectory, '--project', 'shpo', '--tool', 'Bash']).stderr).toBe(
    'ungated: --project shpo matches none of the 5 calls read\n',
  );
});

test('a closed pipe produces no error after a scan with worker threads', () => {
  const { root } = writeHistory({ directory: createTempDirectory(), megabytes: 70 });
  const script = 'set -o pipefail; "$0" "$1" list "$2" --all | true';
  expect(spawnSync('bash', ['-c', script, process.execPath, CLI_PATH, root], { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  });
});

test('--outcome and --stopped-by select denials, whatever their verdict', () => {
  const session = createSessionBuilder();
  const denialResult = session.createErrorResult('b', 'PreToolUse:Bash hook error: [./guard.sh]: no', {
    toolDenialKind: 'permission-rule',
  });
  const cwd = createTempDirectory({
    's.jsonl': toJsonLines(session.createCall('a'), session.createResult('a'), session.createCall('b'), denialResult),
  });
  const listCallIds = (...args) => runUngatedJson(['list', '.', ...args], { cwd }).calls.map(({ id }) => id);
  expect([
    listCallIds('--outcome', 'stopped'),
    listCallIds('--outcome', 'ran'),
    listCallIds('--stopped-by', 'hook'),
    listCallIds('--stopped-by', 'user'),
  ]).toEqual([['b'], ['a'], ['b'], []]);
});

test('a --grep that matches only other verdicts prints the match count and suggests --all', () => {
  const session = createSessionBuilder();
  const cwd = createTempDirectory({
    's.jsonl': toJsonLines(
      session.createCall('a', 'Bash', { command: 'git commit --no-verify' }),
      session.createResult('a'),
    ),
  });
  expect(runUngated(['list', '.', '--grep', 'no-verify'], { cwd }).stdout).toContain(
    '1 other call matches (1 with no recorded hook failure); --all lists',
  );
});

test.each([
  [['--project', 'shpo'], 1],
  [['--session', 'zzz'], 1],
  [['--hook', 'gaurd'], 1],
  [['--tool', 'Bsah'], 1],
  [['--mode', 'bypas'], 1],
  [['--tool', 'Write'], 1],
  [['--tool', 'Write', '--tool', 'Bash'], 0],
  [['--tool', 'Wrtie', '--tool', 'Bash'], 1],
  [['--hook', 'guard'], 0],
])('--check=strict with %j exits %i: it fails on an unknown name and on an empty scope', (filter, status) => {
  const session = createSessionBuilder();
  const cwd = createTempDirectory({
    's.jsonl': toJsonLines(session.createCall('a'), session.createPassNotice('a'), session.createResult('a')),
  });
  expect(runUngated(['list', '.', '--check=strict', ...filter], { cwd }).status).toBe(status);
});

test('missing background subagents are reported without a call count of zero', () => {
  const { coverage } = runUngatedJson(['list', 'samples/projects']);
  const sentences = formatCoverageSentences({ ...coverage, from: undefined, missingCalls: 0, missingSubagents: 2 });
  expect(sentences.map(({ text }) => text)).toContain('No transcript was found for 2 background subagents.');
});
