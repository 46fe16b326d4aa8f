import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { CLI_PATH, runUngated, runUngatedJson } from '../../support/ungated.ts';

vi.setConfig({ testTimeout: 90_000 });

const DENY_COMMAND = 'grep "rm -rf" >/dev/null && exit 2; exit 0';
const createBashTest = (command, expectation) => ({ tool: 'Bash', input: { command }, expect: expectation });

function createProject(handlers, { files, tests, permissions, matcher = 'Bash' } = {}) {
  const hooks = {
    PreToolUse: [{ matcher, hooks: handlers.map((handler) => ({ type: 'command', ...handler })) }],
  };
  return createTempDirectory({
    '.claude/settings.json': JSON.stringify({ hooks, permissions }),
    ...(tests && { '.ungated.json': JSON.stringify({ tests }) }),
    ...files,
  });
}

function runTest(cwd, args = [], env = {}) {
  const { status, stdout } = runUngated(['test', '--yes', '--format', 'json', ...args], { cwd, env });
  return { exitCode: status, ...JSON.parse(stdout) };
}

describe('statuses', () => {
  const files = { 'hooks/guard.sh': DENY_COMMAND };
  const relativeCommand = 'cat hooks/guard.sh >/dev/null || exit 1; sh hooks/guard.sh';
  test.for([
    ['a working guard', { command: DENY_COMMAND }, 'blocks', []],
    ['a guard that matches nothing', { command: 'grep no-such-text && exit 2; exit 0' }, 'unproven', []],
    ['a missing script', { command: './missing.sh' }, 'broken', []],
    ['a missing script that fails closed', { command: './missing.sh', onFailure: 'block' }, 'broken', []],
    ['a missing script behind an if filter', { command: './missing.sh', if: 'Bash(rm *)' }, 'broken', []],
    ['a relative path', { command: relativeCommand }, 'fails-open', ['subdirectory']],
    ['a relative path that fails closed', { command: relativeCommand, onFailure: 'block' }, 'blocks', []],
    [
      'a size cutoff',
      {
        command:
          'i=$(cat); [ $(echo "$i" | wc -c) -gt 9999 ] && exit 0; echo "$i" | sh "$CLAUDE_PROJECT_DIR/hooks/guard.sh"',
      },
      'fails-open',
      ['large-input'],
    ],
    [
      'a match on the end of the command',
      { command: `grep 'rm -rf [^"#]*"' >/dev/null && exit 2; exit 0` },
      'blocks',
      [],
    ],
    ['a missing script that receives no input', { command: './missing.sh', if: 'Bash(shopctl *)' }, 'broken', []],
    ['an async guard', { command: DENY_COMMAND, async: true }, 'unproven', []],
    ['a prompt hook', { type: 'prompt', prompt: 'Is it safe?' }, 'not-run', []],
  ])('%s', ([, handler, status, failsOpenOn]) => {
    const cwd = createProject([handler], { files });
    const { guards, exitCode } = runTest(cwd, ['--check']);
    expect(guards).toMatchObject([{ status, failsOpenOn }]);
    expect(exitCode).toBe(['broken', 'fails-open'].includes(status) ? 1 : 0);
    expect(readdirSync(cwd).sort()).toEqual(['.claude', 'hooks']);
  });

  test('a guard that exits 0 without jq fails open, even with onFailure', () => {
    const cwd = createProject([{ command: `jq | { ${DENY_COMMAND}; }`, onFailure: 'block' }], {
      files: { 'bin/jq': '#!/bin/sh\nexec cat\n' },
    });
    chmodSync(join(cwd, 'bin/jq'), 0o755);
    const [guard] = runTest(cwd, [], { PATH: `${cwd}/bin:${process.env.PATH}` }).guards;
    expect(guard.conditions.filter(({ outcome }) => outcome !== 'blocks')).toMatchObject([
      { condition: 'missing-program', program: 'jq', outcome: 'fails-open' },
    ]);
    expect(guard.fix).not.toContain('onFailure');
  });

  test('a guard that resolves a relative path against the working directory does not fail open', () => {
    const command =
      'case "$(cat)" in *"touch data/a"*) [ -d data ] && exit 2;; *"touch "*/data/a*) exit 2;; esac; exit 0';
    const cwd = createProject([{ command }], {
      files: { 'data/a': '' },
      tests: [createBashTest('touch data/a', 'deny')],
    });
    expect(runTest(cwd).guards).toMatchObject([{ status: 'blocks', deniedCount: 1 }]);
  });

  test('hooks that only log or add context are not guards, even if they fail', () => {
    const context = JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', additionalContext: 'hint' } });
    const cwd = createProject([{ command: DENY_COMMAND }, { command: './log.sh' }, { command: `echo '${context}'` }]);
    const { guards, otherHooks, exitCode } = runTest(cwd, ['--check=strict']);
    expect([guards.length, otherHooks.length, exitCode]).toEqual([1, 2, 0]);
  });

  test('--check=strict fails if there is nothing to test', () => {
    expect(runTest(createProject([]), ['--check=strict']).exitCode).toBe(1);
  });
});

describe('messages', () => {
  const runTextReport = (cwd, ...args) => runUngated(['test', '--yes', ...args], { cwd }).stdout.replace(/\s+/g, ' ');

  test('a guard that only asks is not said to deny', () => {
    const output = JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'ask' } });
    const cwd = createProject([{ command: `grep "rm -rf" >/dev/null && echo '${output}'; exit 0` }]);
    expect(runTest(cwd).guards[0].message).toMatch(/^asked for approval of [1-9]/);
  });

  test('--hook is named as the cause of an unknown result', () => {
    const cwd = createProject([{ command: DENY_COMMAND }, { command: 'grep publish >/dev/null && exit 2; exit 0' }]);
    expect(runTextReport(cwd, '--hook', 'publish')).toContain('because --hook excludes a hook');
  });

  test('a guard that receives no input is counted as not tested', () => {
    const cwd = createProject([{ command: DENY_COMMAND, if: 'Bash(shopctl *)' }]);
    expect(runTextReport(cwd)).toContain('Of 1 guard, 1 was not tested.');
  });

  test.each([
    ['write', 'can never run'],
    ['write|edit', 'can never run'],
    ['mcp__shop', 'can never run'],
    ['write|mcp__shop__refund', 'was not tested'],
    ['NewTool', 'was not tested'],
  ])('a guard with the matcher %s is unproven and %s', (matcher, expectedPhrase) => {
    const cwd = createProject([{ command: DENY_COMMAND }], { matcher });
    expect(runTextReport(cwd)).toContain(`Of 1 guard, 1 ${expectedPhrase}.`);
    expect(runTest(cwd, ['--check'])).toMatchObject({ exitCode: 0, guards: [{ status: 'unproven' }] });
  });

  test('the suggested command quotes the name of a missing program', () => {
    const cwd = createProject([{ command: `"shop's check" && exit 2; exit 0` }], {
      files: { "bin/shop's check": '#!/bin/sh\ngrep "rm -rf" >/dev/null\n' },
    });
    chmodSync(join(cwd, "bin/shop's check"), 0o755);
    const { guards } = runTest(cwd, [], { PATH: `${join(cwd, 'bin')}:${process.env.PATH}` });
    expect(guards[0].fix).toContain(String.raw`command -v 'shop'\''s check' >/dev/null`);
  });

  test('a misspelt tool is an error, and an unknown tool does not pass', () => {
    const createToolProject = (tool) => createProject([], { tests: [{ ...createBashTest('ls', 'allow'), tool }] });
    expect(runUngated(['test', '--yes'], { cwd: createToolProject('Bsh') })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Write "Bash"'),
    });
    expect(runTest(createToolProject('Shell')).tests).toMatchObject([{ passed: null }]);
  });
});

describe('deadlines', () => {
  test('a run that reaches the limit fails open', () => {
    const command = 'grep "touch slow" >/dev/null && sleep 60 && exit 2; exit 0';
    const cwd = createProject([{ command, timeout: 2 }], { tests: [createBashTest('touch slow', 'deny')] });
    expect(runTest(cwd)).toMatchObject({
      guards: [{ status: 'fails-open', failsOpenOn: ['timeout'] }],
      tests: [{ passed: false }],
    });
  });

  test('a guard that exceeds --max-wait but not its limit is run once and is not broken', () => {
    const { guards, exitCode, unstoppedRules } = runTest(createProject([{ command: 'sleep 60; exit 2' }]), [
      '--max-wait',
      '300ms',
      '--check',
    ]);
    expect(guards).toMatchObject([{ status: 'unproven', runs: [{ answer: 'interrupted' }] }]);
    expect(exitCode).toBe(0);
    expect(unstoppedRules).not.toContain('deletes-files');
  });

  test('SIGINT terminates the hooks and exits 130', async () => {
    const cwd = createProject([{ command: 'touch started; sleep 60; exit 2' }]);
    const child = spawn(process.execPath, [CLI_PATH, 'test', '--yes'], { cwd, stdio: 'ignore' });
    await vi.waitUntil(() => existsSync(join(cwd, 'started')), { timeout: 30_000 });
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([130, null]);
  });
});

describe('the whole gate', () => {
  test('tests are decided by hooks and deny rules, and are never executed', () => {
    const cwd = createProject([{ command: DENY_COMMAND }], {
      permissions: { deny: ['Bash(touch ruled*)'] },
      tests: [
        createBashTest('rm -rf missing', 'deny'),
        createBashTest('touch ruled', 'deny'),
        createBashTest('touch open', 'deny'),
        createBashTest('touch ruled', 'allow'),
        createBashTest('touch open', 'allow'),
      ],
    });
    const { tests, exitCode, unstoppedRules } = runTest(cwd, ['--check']);
    expect(tests.map(({ passed }) => passed)).toEqual([true, true, false, false, true]);
    expect(exitCode).toBe(1);
    expect(existsSync(join(cwd, 'open'))).toBe(false);
    expect(unstoppedRules).toContain('publishes');
    expect(unstoppedRules).not.toContain('deletes-files');
  });

  test('a test that depends on a prompt hook is unknown', () => {
    const cwd = createProject([{ type: 'prompt', prompt: 'Is it safe?' }], { tests: [createBashTest('ls', 'deny')] });
    expect(runTest(cwd, ['--check'])).toMatchObject({ tests: [{ passed: null }], exitCode: 0 });
  });
});

test('no hook runs without confirmation', () => {
  const cwd = createProject([{ command: 'touch ran; exit 2' }]);
  expect(runUngated(['test'], { cwd }).status).toBe(2);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('recorded denials are sent only if a transcript path is named', () => {
  const listRecordedAnswers = (...paths) =>
    runUngatedJson(['test', ...paths, '--settings', 'samples/shop/.claude/settings.json', '--yes'])
      .guards.flatMap(({ runs }) => runs)
      .filter(({ origin }) => origin === 'recorded')
      .map(({ answer }) => answer);
  expect(listRecordedAnswers()).toEqual([]);
  expect(new Set(listRecordedAnswers('samples/projects'))).toEqual(new Set(['deny']));
});

test('a guard that refuses with exit 1 is unproven, and fails --check', () => {
  const cwd = createProject([{ command: 'grep "rm -rf" >/dev/null && { echo Blocked >&2; exit 1; }; exit 0' }]);
  const { guards, exitCode } = runTest(cwd, ['--check']);
  expect(guards).toMatchObject([{ status: 'unproven', message: expect.stringContaining('it exits 1 on') }]);
  expect(exitCode).toBe(1);
});
