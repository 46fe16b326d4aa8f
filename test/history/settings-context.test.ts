import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngated, runUngatedJson } from '../support/ungated.ts';

/**
 * Creates a host directory with one transcript and user settings. Returns its root and the options for `runUngated`.
 */
function createHost(transcript, settings, extraFiles = {}) {
  const root = createTempDirectory({
    'claude/projects/p/s.jsonl': transcript,
    'claude/settings.json': settings,
    ...extraFiles,
  });
  return { root, runOptions: { cwd: root, env: { CLAUDE_CONFIG_DIR: join(root, 'claude') } } };
}

const builder = createSessionBuilder();
const timeoutTranscript = toJsonLines(
  builder.createCall('a'),
  builder.createTimeoutNotice('a', { command: 'Checking policy' }),
  builder.createResult('a'),
);
const statusMessageSettings = serializeHookSettings(
  createCommandHandler('/hooks/guard.sh', { statusMessage: 'Checking policy' }),
);
const getFirstFaultHook = ({ calls }) => calls[0].faults[0].hook;

test('resolves a status message with the host settings, but requires --settings for a named path', () => {
  const { runOptions } = createHost(timeoutTranscript, statusMessageSettings);
  expect(runUngatedJson(['list'], runOptions).calls[0].faults).toMatchObject([
    { hook: 'guard.sh', command: '/hooks/guard.sh', statusMessage: 'Checking policy' },
  ]);
  expect(getFirstFaultHook(runUngatedJson(['list', 'claude/projects'], runOptions))).toBe('Checking policy');
  expect(
    getFirstFaultHook(runUngatedJson(['list', 'claude/projects', '--settings', 'claude/settings.json'], runOptions)),
  ).toBe('guard.sh');
});

test('loads project settings from the working directory of a session', () => {
  const projectDirectory = createTempDirectory({ '.claude/settings.json': statusMessageSettings });
  const projectBuilder = createSessionBuilder({ cwd: projectDirectory });
  const { runOptions } = createHost(
    toJsonLines(
      projectBuilder.createCall('a'),
      projectBuilder.createTimeoutNotice('a', { command: 'Checking policy' }),
      projectBuilder.createResult('a'),
    ),
    '{}',
  );
  expect(getFirstFaultHook(runUngatedJson(['list'], runOptions))).toBe('guard.sh');
});

test('applies a spawn failure to the tools of its matcher, and classifies no other call as clear', () => {
  const stderr = "Error occurred while executing hook command: ENOENT: no such file or directory, posix_spawn '/g'";
  const transcript = toJsonLines(
    [
      builder.createCall('a'),
      builder.createExitNotice('a', 1, stderr, { command: '/g -x' }),
      builder.createResult('a'),
    ],
    ['Write', 'Read', 'Bash'].map((tool) => [builder.createCall(tool, tool), builder.createResult(tool)]),
  );
  const listVerdicts = (hook, matcher) =>
    runUngatedJson(
      ['list', '--all'],
      createHost(transcript, serializeHookSettings(hook, { matcher })).runOptions,
    ).calls.map((call) => call.verdict);
  const hook = createCommandHandler('/g', { args: ['-x'] });
  expect(listVerdicts(hook, 'Bash|Write')).toEqual(['ungated', 'ungated', 'blind', 'ungated']);
  expect(listVerdicts({ ...hook, if: 'Bash(git *)' }, 'Bash')).toEqual(['ungated', 'blind', 'blind', 'blind']);
  expect(listVerdicts(hook, 'Write')).toEqual(['ungated', 'blind', 'blind', 'ungated']);
});

test('show lists the hooks in the current settings that match a call', () => {
  const hooks = [
    createCommandHandler('/hooks/guard.sh', { timeout: 20 }),
    createCommandHandler('/hooks/git.sh', { if: 'Bash(git *)' }),
  ];
  const { runOptions } = createHost(timeoutTranscript, serializeHookSettings(hooks));
  expect(runUngated(['show', 'a'], runOptions).stdout).toMatch(
    /today's settings\n {2}guard.sh: PreToolUse, limit 20 s/,
  );
  expect(runUngatedJson(['show', 'a'], runOptions).call.hooksToday).toMatchObject([{ hook: 'guard.sh', match: 'yes' }]);
});

test('counts the calls skipped by .ungated.json, including for a hook identified by its status message', () => {
  const { root, runOptions } = createHost(timeoutTranscript, statusMessageSettings, {
    '.ungated.json': '{"skipHooks":["guard.sh"]}',
  });
  mkdirSync(join(root, 'src'));
  const { status, stdout, stderr } = runUngated(['list', '--check'], {
    env: { ...runOptions.env, HOME: root },
    cwd: join(root, 'src'),
  });
  expect([status, stdout, stderr]).toEqual([
    0,
    expect.stringContaining('guard.sh on 1 call are ignored'),
    expect.stringContaining('.ungated.json skips guard.sh'),
  ]);
});

test('a .ungated.json in a copied directory suppresses no fault', () => {
  const { runOptions } = createHost(timeoutTranscript, statusMessageSettings, {
    '.ungated.json': '{"skipHooks":["guard.sh"]}',
  });
  for (const command of ['list', 'timeouts', 'hooks']) {
    expect(
      runUngated([command, 'claude/projects', '--settings', 'claude/settings.json', '--check'], runOptions),
    ).toMatchObject({
      status: 1,
      stdout: expect.not.stringContaining('skipped'),
      stderr: expect.stringContaining('skips guard.sh only in sessions that started in its directory'),
    });
  }
});

test('a .ungated.json in a repository skips a hook only in sessions of that repository', () => {
  const repository = createTempDirectory({ '.ungated.json': '{"skipHooks":["guard.sh"]}' });
  const createTimeoutTranscript = (cwd, id) => {
    const projectBuilder = createSessionBuilder({ cwd });
    return toJsonLines(
      projectBuilder.createCall(id),
      projectBuilder.createTimeoutNotice(id, { command: '/hooks/guard.sh' }),
      projectBuilder.createResult(id),
    );
  };
  const { runOptions } = createHost(createTimeoutTranscript(join(repository, 'src'), 'own'), '{}', {
    'claude/projects/q/s.jsonl': createTimeoutTranscript(`${repository}-other`, 'other'),
  });
  const repositoryOptions = { ...runOptions, cwd: repository };
  expect(runUngatedJson(['list'], repositoryOptions).calls).toMatchObject([{ id: 'other' }]);
  expect(runUngatedJson(['timeouts'], repositoryOptions)).toMatchObject({ answer: 'yes', hidden: { skipped: 1 } });
  expect(runUngated(['hooks'], repositoryOptions).stdout).toMatch(
    /^1 hook that checks tool calls failed.*\nFailures of skipped hooks on 1 call are not counted\./s,
  );
});

test('exits with status 2 for an invalid .ungated.json or a missing settings file', () => {
  const { root, runOptions } = createHost(timeoutTranscript, statusMessageSettings);
  expect(runUngated(['list', '--settings', 'none.json'], runOptions)).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('1 call ran ungated'),
    stderr: expect.stringContaining('none.json: there is no such file'),
  });
  writeFileSync(join(root, '.ungated.json'), '{"skip":[]}');
  expect(runUngated(['list'], runOptions)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('unknown key "skip"'),
  });
});

test('warns about a settings file that Claude Code drops', () => {
  const { runOptions } = createHost(timeoutTranscript, `// note\n${statusMessageSettings}`);
  expect(runUngated(['list'], runOptions).stderr).toMatch(/settings.json:1: Claude Code drops this whole file/);
});
