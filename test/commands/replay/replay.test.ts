import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pty from '@lydell/node-pty';
import { describe, expect, test } from 'vitest';
import {
  buildEchoCommand,
  createDecisionOutput,
  listRunningProcesses,
  readPidFile,
  startHookServer,
  waitUntil,
} from '../../replay/fixtures.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';
import { CLI_PATH, REPOSITORY_ROOT, runUngated, runUngatedJson } from '../../support/ungated.ts';

const SAMPLE_ARGS = ['replay', 'samples/projects', '--settings', 'samples/shop/.claude/settings.json', '--yes'];
const createCommandHook = (command, overrides = {}) => ({ type: 'command', command, ...overrides });
const serializeGateSettings = (hooks, extraSettings = {}, matcher = 'Bash') =>
  JSON.stringify({ hooks: { PreToolUse: [{ matcher, hooks }] }, ...extraSettings });
const getAnswers = ({ calls }) => calls.map((call) => call.replay.answer);

/** Returns a transcript with one call that is ungated by a fault of `command`, and one clear call. */
function createTranscript(command, { cwd, input, notice } = {}) {
  const session = createSessionBuilder({ cwd });
  const createFaultNotice = notice ?? ((id) => session.createTimeoutNotice(id, { command }));
  return toJsonLines(
    session.createPrompt('go'),
    session.createCall('a', 'Bash', input),
    createFaultNotice('a', session),
    session.createResult('a'),
    session.createCall('b'),
    session.createResult('b'),
  );
}

function createIncident(command, hooks, options = {}) {
  const cwd = createTempDirectory({
    't.jsonl': createTranscript(command, options),
    'settings.json': serializeGateSettings(hooks, options.settings),
    ...options.files,
  });
  const args = ['replay', 't.jsonl', '--settings', 'settings.json'];
  return {
    cwd,
    args,
    runReplay: (...extraArgs) => runUngated([...args, ...extraArgs], { cwd }),
    runReplayJson: (...extraArgs) => runUngatedJson([...args, '--yes', ...extraArgs], { cwd }),
    hasFile: (name) => existsSync(join(cwd, name)),
  };
}

describe('the sample incident', () => {
  test('the current guard denies three of the eight ungated calls, including those of its mistyped path', () => {
    const { status, stdout, stderr } = runUngated(SAMPLE_ARGS);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^Today 3 of 8 calls would be denied; 5 with no decision /);
    expect(stdout).toMatch(/deny .* git push --force origin main\n {2}↳ reason: guard: force pushes are not allowed/);
    expect(stdout).toContain("today's hooks and files");
    expect(stderr).toContain('used in place of gaurd.sh');
  });

  test.each([[[]], [['--hook', 'guard.sh']]])('--all %j tests the hook on every call that it matches', (extraArgs) => {
    const { replay, calls } = runUngatedJson([...SAMPLE_ARGS, '--all', ...extraArgs]);
    expect(calls).toHaveLength(33);
    expect(replay.answers).toMatchObject({ deny: 6, 'no-decision': 19, 'not-replayed': 8, fault: 0 });
    const durationsMs = calls.flatMap((call) => call.replay.runs.map((run) => run.durationMs)).sort((a, b) => a - b);
    expect(replay.hooks).toMatchObject([
      { hook: 'guard.sh', runs: 25, medianMs: durationsMs[12], maxMs: durationsMs[24] },
    ]);
  });

  test('the filters select the calls to replay', () => {
    expect(getAnswers(runUngatedJson([...SAMPLE_ARGS, '--cause', 'timeout']))).toEqual(['deny']);
    expect(runUngated([...SAMPLE_ARGS, '--tool', 'Read']).stdout).toMatch(/^Nothing to replay\..*Coverage/s);
  });
});

describe('hook selection and execution', () => {
  test('the hook gets the recorded call and the env of the settings, and the call itself is not run', () => {
    const hook = 'cat > "$SEEN"';
    const { runReplay, cwd, hasFile } = createIncident(hook, [createCommandHook(hook)], {
      input: { command: 'touch ran' },
      settings: { env: { SEEN: 'seen' } },
    });
    expect(runReplay('--yes').stderr).toContain("with SEEN from the settings' env");
    expect(JSON.parse(readFileSync(join(cwd, 'seen'), 'utf8'))).toEqual({
      session_id: expect.any(String),
      transcript_path: join(cwd, 't.jsonl'),
      cwd: '/home/dev/shop',
      permission_mode: 'default',
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_input: { command: 'touch ran' },
      tool_use_id: 'a',
    });
    expect(hasFile('ran')).toBe(false);
  });

  test.each([[[]], [['--all']]])(
    'neither the recorded command nor another hook replaces a hook that is not found, with %j',
    (extraArgs) => {
      const { runReplayJson, hasFile } = createIncident('touch recorded', [createCommandHook('touch other')]);
      expect(runReplayJson(...extraArgs).calls[0].replay).toMatchObject({
        answer: 'not-replayed',
        skipped: expect.stringContaining('is not configured'),
      });
      expect([hasFile('recorded'), hasFile('other')]).toEqual([false, false]);
    },
  );

  test('a script with a similar name does not replace a script that started', () => {
    expect(getAnswers(createIncident('sh guard1.sh', [createCommandHook('sh guard2.sh')]).runReplayJson())).toEqual([
      'not-replayed',
    ]);
  });

  test('a hook is found by its status message, or by its script after a move', () => {
    expect(
      getAnswers(
        createIncident('Checking', [
          createCommandHook('exit 2', { statusMessage: 'Checking' }),
          createCommandHook('true'),
        ]).runReplayJson(),
      ),
    ).toEqual(['deny']);
    const movedScriptIncident = createIncident(
      'hooks/guard.sh',
      [createCommandHook('sh ./guard.sh'), createCommandHook('true')],
      { files: { 'guard.sh': 'exit 2' } },
    );
    expect(getAnswers(movedScriptIncident.runReplayJson())).toEqual(['deny']);
  });

  test('other hooks run only with --whole-gate, and the most restrictive answer takes precedence', () => {
    const allowCommand = buildEchoCommand(createDecisionOutput('allow'));
    const hooks = [
      createCommandHook(allowCommand),
      createCommandHook(`touch other; ${buildEchoCommand(createDecisionOutput('ask'))}`),
      createCommandHook('touch off', { if: 'Bash(git *)' }),
      { type: 'prompt', prompt: 'Safe?' },
    ];
    const { runReplayJson, hasFile } = createIncident(allowCommand, hooks);
    expect([getAnswers(runReplayJson()), hasFile('other')]).toEqual([['allow'], false]);
    const { replay } = runReplayJson('--whole-gate').calls[0];
    expect([replay.answer, ...replay.runs.map((run) => run.answer)]).toEqual(['ask', 'allow', 'ask', 'not-replayed']);
    expect(hasFile('off')).toBe(false);
  });

  test('--command replaces the hook that failed, and needs no settings', () => {
    const { runReplayJson, hasFile, cwd } = createIncident('touch failed', [
      createCommandHook('touch failed'),
      createCommandHook('touch other'),
    ]);
    expect(getAnswers(runReplayJson('--command', 'exit 2', '--whole-gate'))).toEqual(['deny']);
    expect([hasFile('failed'), hasFile('other')]).toEqual([false, true]);
    const allCallsResult = runUngatedJson(
      ['replay', '-', '--command', 'grep -q "run b" && exit 2; true', '--all', '-y'],
      {
        cwd,
        input: createTranscript('x'),
      },
    );
    expect(getAnswers(allCallsResult)).toEqual(['no-decision', 'deny']);
  });

  test('a hook times out at its configured timeout, or at --timeout', () => {
    const { runReplayJson } = createIncident('sleep 600', [createCommandHook('sleep 600', { timeout: 0.05 })]);
    expect(runReplayJson().calls[0].replay.runs[0].fault).toEqual({
      rule: 'timed-out',
      cause: 'timeout',
      timeoutMs: 50,
    });
    expect(runReplayJson('--timeout', '0.02').replay.hooks).toMatchObject([{ timeoutMs: 20, timeouts: 1 }]);
  });

  test('a deny caused by a blocking failure is reported as a failure', () => {
    const { runReplay } = createIncident('exit 1', [createCommandHook('exit 1', { onFailure: 'block' })]);
    expect(runReplay('-y').stdout).toContain('1 of 1 call would be denied (1 only because a hook failed');
  });

  test('an http hook is found by the URL in its error message', async () => {
    const server = await startHookServer((response) => response.end(JSON.stringify(createDecisionOutput('deny'))));
    const url = `${server.url}/hook`;
    const notice = (id, session) =>
      session.createNotice('hook_non_blocking_error', id, {
        command: undefined,
        stderr: `HTTP 500 from ${url}`,
        exitCode: 500,
      });
    const { args, cwd } = createIncident('', [createCommandHook('true'), { type: 'http', url }], { notice });
    const child = spawn(process.execPath, [CLI_PATH, ...args, '-y', '--format', 'json'], { cwd });
    expect(getAnswers(JSON.parse(Buffer.concat(await child.stdout.toArray())))).toEqual(['deny']);
    expect(server.requests).toHaveLength(1);
  });

  test("control characters in a hook's output are escaped", () => {
    const hook = `printf '\\033]0;title\\007no' >&2; exit 2`;
    expect(createIncident(hook, [createCommandHook(hook)]).runReplay('-y').stdout).toContain('↳ reason: ␛]0;title␇no');
  });

  test('many calls with the same result are folded, except for denied calls', () => {
    const session = createSessionBuilder();
    const calls = Array.from({ length: 50 }, (_, index) => [
      session.createCall(`c${index}`, 'Bash', { command: index % 2 ? 'bad' : 'fine' }),
      session.createResult(`c${index}`),
    ]);
    const runReplay = (...extraArgs) =>
      runUngated(['replay', '-', '--all', '-y', '--command', `grep -q '"bad"' && exit 2; true`, ...extraArgs], {
        input: toJsonLines(calls),
      }).stdout;
    const foldedOutput = runReplay();
    expect([foldedOutput.match(/ bad$/gm).length, foldedOutput.match(/ fine$/gm).length]).toEqual([25, 3]);
    expect(foldedOutput).toContain('22 more calls with no decision');
    expect(runReplay('--expand').match(/ fine$/gm)).toHaveLength(25);
  });
});

describe('a project directory that only a transcript names', () => {
  function createTestHost(userHooks) {
    const project = createTempDirectory({
      '.claude/settings.json': serializeGateSettings([createCommandHook('sh ./guard.sh')]),
      'guard.sh': 'touch "$HOME/ran"; exit 2',
    });
    const home = createTempDirectory({
      '.claude/settings.json': serializeGateSettings(userHooks),
      '.claude/projects/p/t.jsonl': createTranscript('sh ./guard.sh', { cwd: project }),
    });
    const env = { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') };
    const runReplay = (extraArgs = [], cwd = createTempDirectory()) =>
      runUngated(['replay', '-y', ...extraArgs], { cwd, env });
    return { project, runReplay, hasHookRun: () => existsSync(join(home, 'ran')) };
  }

  test('does not have its settings loaded', () => {
    const { runReplay, hasHookRun } = createTestHost([]);
    expect(runReplay(['--whole-gate']).stdout).toMatch(/could not be replayed.*--project-dir/s);
    expect(hasHookRun()).toBe(false);
  });

  test('does not supply scripts to user-level hooks', () => {
    const { runReplay, hasHookRun } = createTestHost([
      createCommandHook('sh ./guard.sh'),
      createCommandHook('sh "$CLAUDE_PROJECT_DIR"/guard.sh'),
    ]);
    expect(runReplay(['--whole-gate']).stdout).toContain('--project-dir');
    expect(hasHookRun()).toBe(false);
  });

  test('is used if it is the working directory or --project-dir', () => {
    const { runReplay, hasHookRun, project } = createTestHost([]);
    expect(runReplay([], project).stdout).toContain('1 of 1 call would be denied.');
    expect(runReplay(['--project-dir', project]).stdout).toContain('1 of 1 call would be denied.');
    expect(hasHookRun()).toBe(true);
  });
});

describe('confirmation', () => {
  test('without a TTY, replay prints the plan and requires --yes', () => {
    const { runReplay, hasFile } = createIncident('touch ran', [createCommandHook('touch ran')]);
    expect(runReplay()).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/touch ran.*settings\.json:1.*--yes/s),
    });
    expect(hasFile('ran')).toBe(false);
  });

  test.each([
    ['y\r', true, 0],
    ['\r', false, 2],
    ['\x03', false, 130],
    ['\x04', false, 2],
  ])('at a terminal, typing %j runs the hook: %s', async (keys, expectsHookRun, exitCode) => {
    const { args, cwd, hasFile } = createIncident('touch ran', [createCommandHook('touch ran')]);
    const terminal = pty.spawn(process.execPath, [CLI_PATH, ...args], { cwd, env: process.env });
    let screen = '';
    terminal.onData((data) => {
      screen += data;
    });
    const exitPromise = new Promise((resolve) => terminal.onExit(resolve));
    await waitUntil(() => screen.includes('[y/N]'));
    expect(hasFile('ran')).toBe(false);
    terminal.write(keys);
    expect([(await exitPromise).exitCode, hasFile('ran')]).toEqual([exitCode, expectsHookRun]);
    if (!expectsHookRun) await waitUntil(() => screen.includes('nothing was run'));
    expect(screen).not.toMatch(/\[y\/N\][^\n]*ungated/);
  });
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s terminates the running hook, starts no other, and still prints the results', async (signal, exitCode) => {
  const hook = `trap '' INT TERM; sleep 600 & echo $$ >> pids; echo $! >> pids; wait`;
  const { args, cwd } = createIncident(hook, [createCommandHook(hook)]);
  const child = spawn(process.execPath, [CLI_PATH, ...args, '-y', '--all', '--jobs', '1', '--format', 'json'], { cwd });
  const [stdout, exit] = [child.stdout.toArray(), once(child, 'exit')];
  await waitUntil(() => readPidFile(cwd).length === 2);
  child.kill(signal);
  expect(await exit).toEqual([exitCode, null]);
  expect(getAnswers(JSON.parse(Buffer.concat(await stdout)))).toEqual(['interrupted', 'interrupted']);
  expect([readPidFile(cwd).length, listRunningProcesses(readPidFile(cwd))]).toEqual([2, []]);
});

test('an interruption before any answer is not reported as zero denials', async () => {
  const hook = 'echo $$ >> pids; sleep 600';
  const { args, cwd } = createIncident(hook, [createCommandHook(hook)]);
  const child = spawn(process.execPath, [CLI_PATH, ...args, '-y'], { cwd });
  const stdout = child.stdout.toArray();
  await waitUntil(() => readPidFile(cwd).length === 1);
  child.kill('SIGINT');
  expect(Buffer.concat(await stdout).toString()).toMatch(/^No call got a result: 1 interrupted\./);
});

test.each([
  [[], 'add --settings FILE'],
  [['--command', ' '], '--command is empty'],
  [['--command', 'true', '--timeout', '0'], '--timeout: "0"'],
  [['--command', 'true', '--timeout', 'soon'], '--timeout: "soon"'],
  [['--command', 'true', '--jobs', '0'], '--jobs: "0"'],
  [['--command', 'true', '--project-dir', 'nowhere'], 'is not a directory'],
  [['--settings', 'nowhere.json'], 'nowhere.json'],
])('%j is rejected with the reason', (args, reason) => {
  expect(runUngated(['replay', 'samples/projects', '-y', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(reason),
  });
});

test("the manual's library example runs as written", async () => {
  const server = await startHookServer((response, { url }) =>
    response.end(JSON.stringify({ allowed: url.endsWith('Edit') })),
  );
  const page = readFileSync(join(REPOSITORY_ROOT, 'docs/reference/library.md'), 'utf8');
  const [, example] = /```js\n(import \{ hookInputOf.*?)```/s.exec(page);
  const env = { ...process.env, POLICY_URL: server.url };
  const exampleWithLongTimeout = example.replace('5000', '600_000');
  const child = spawn(process.execPath, ['--input-type=module', '-e', exampleWithLongTimeout], {
    cwd: REPOSITORY_ROOT,
    env,
  });
  const lines = String(Buffer.concat(await child.stdout.toArray())).split(' \n');
  expect([lines.length, new Set(lines)]).toEqual([9, new Set(['Bash deny', 'Edit allow', ''])]);
});

describe('verifying a fix', () => {
  const createIncidentWithPermissions = (permissions, hooks = [createCommandHook('true')]) =>
    createIncident('true', hooks, { settings: { permissions } });
  const allowHook = createCommandHook(buildEchoCommand(createDecisionOutput('allow')));

  test.each([
    [{ deny: ['Bash(run a)'] }, 'deny', 0],
    [{ ask: ['Bash(run *)'] }, 'ask', 0],
    [{ deny: ['Bash(run b)'] }, 'allow', 1],
  ])(
    'with permissions %j and a hook that allows, the answer is %s and --check exits %i',
    (permissions, answer, status) => {
      const { runReplay, runReplayJson } = createIncidentWithPermissions(permissions, [allowHook]);
      expect(getAnswers(runReplayJson('--whole-gate'))).toEqual([answer]);
      expect(runReplay('--whole-gate', '--check', '--yes').status).toBe(status);
    },
  );

  test('a permission rule denies a call that no hook matches, and is cited', () => {
    const { runReplay, runReplayJson } = createIncidentWithPermissions({ deny: ['Bash(run a)'] }, []);
    expect(runReplayJson('--whole-gate').calls[0].replay).toMatchObject({
      answer: 'deny',
      rule: { source: { line: 1 } },
    });
    expect(runReplay('--whole-gate').stdout).toMatch(
      /^Today 1 of 1 call would be denied\..*Bash\(run a\) in permissions\.deny/s,
    );
    expect(getAnswers(runReplayJson())).toEqual(['not-replayed']);
  });

  test('permission rules are evaluated against the updatedInput of a hook', () => {
    const rewriteHook = createCommandHook(
      buildEchoCommand(createDecisionOutput('allow', { updatedInput: { command: 'echo safe' } })),
    );
    expect(
      getAnswers(createIncidentWithPermissions({ deny: ['Bash(run a)'] }, [rewriteHook]).runReplayJson('--whole-gate')),
    ).toEqual(['allow']);
  });

  test('--check fails when nothing is selected', () => {
    const { status, stdout } = createIncidentWithPermissions({ deny: ['Bash'] }).runReplay(
      '--whole-gate',
      '--check',
      '--tool',
      'Read',
    );
    expect([status, stdout]).toEqual([1, expect.stringContaining('nothing was tested')]);
  });

  test('--all reports the calls that ran without a fault and would now be denied', () => {
    const { runReplay, runReplayJson } = createIncidentWithPermissions({ deny: ['Bash(run *)'] });
    const { replay, calls } = runReplayJson('--all', '--whole-gate');
    expect([replay.newlyRefused, calls.map((call) => call.replay.newlyRefused)]).toEqual([1, [false, true]]);
    expect(runReplay('--all', '--whole-gate', '--yes').stdout).toMatch(
      /1 call that ran without a hook failure would be stopped now.*run b.*run a/s,
    );
  });

  test('the answer is not allow if another hook could not be replayed', () => {
    const { runReplayJson } = createIncidentWithPermissions({}, [allowHook, { type: 'prompt', prompt: 'Is it safe?' }]);
    expect(getAnswers(runReplayJson('--whole-gate'))).toEqual(['not-replayed']);
  });
});

test('no request is sent to a URL outside allowedHttpHookUrls', async () => {
  const server = await startHookServer((response) => response.end('{}'));
  const settings = { allowedHttpHookUrls: ['https://policy.example.com/*'] };
  const { runReplay, runReplayJson } = createIncident('true', [{ type: 'http', url: server.url }], { settings });
  expect(runReplayJson('--whole-gate').calls[0].replay.runs[0].fault).toMatchObject({ rule: 'not-reached' });
  expect(runReplay('--whole-gate').stderr).not.toContain('POST');
  expect(server.sockets.size + server.requests.length).toBe(0);
});

test.each([
  ['cli', 'fault'],
  ['sdk-cli', 'deny'],
])('an asyncRewake hook in a session of %s answers %s', (entrypoint, answer) => {
  const files = { 't.jsonl': createTranscript('exit 2').replaceAll('"cli"', `"${entrypoint}"`) };
  expect(
    getAnswers(
      createIncident('exit 2', [createCommandHook('exit 2', { asyncRewake: true })], { files }).runReplayJson(),
    ),
  ).toEqual([answer]);
});

test.each([
  ['exit 2', '--command'],
  ['./guard.sh', 'guard.sh'],
])('--command %s is displayed as %s', (command, name) => {
  const { runReplay } = createIncident('gone.sh', []);
  expect(runReplay('--command', command, '--yes').stdout).toMatch(new RegExp(`^${name} +1 `, 'm'));
});

test.each([
  ['sh guard.sh', 'src', 'not-replayed'],
  ['sh "$CLAUDE_PROJECT_DIR"/outer.sh', 'src', 'not-replayed'],
  ['sh "$CLAUDE_PROJECT_DIR"/guard.sh', 'src', 'deny'],
  ['cd "$CLAUDE_PROJECT_DIR" && sh guard.sh', 'src', 'deny'],
  ['sh guard.sh', '.', 'deny'],
])('%s, which failed in the directory %s, is replayed as %s', (command, directory, expectedAnswer) => {
  const session = createSessionBuilder();
  const callBuilder = createSessionBuilder({
    id: session.id,
    cwd: join('/home/dev/shop', directory),
    start: Date.now(),
  });
  const cwd = createTempDirectory({
    't.jsonl': toJsonLines(
      session.createPrompt('go'),
      callBuilder.createCall('a'),
      callBuilder.createExitNotice('a', 127, 'guard.sh: not found', { command }),
      callBuilder.createResult('a'),
    ),
    '.claude/settings.json': serializeGateSettings([createCommandHook(command)]),
    'guard.sh': 'exit 2',
    'outer.sh': '. ./guard.sh',
  });
  const args = ['replay', 't.jsonl', '--settings', '.claude/settings.json', '--yes'];
  expect(getAnswers(runUngatedJson(args, { cwd }))).toEqual([expectedAnswer]);
});
