import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isHookNamedBy } from '../../../src/hooks/normalize-command.ts';
import { runInProcess } from '../../support/in-process.ts';
import { createCommandHandler, loadTestSettings, serializeHookSettings } from '../../support/settings.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';
import { runUngated } from '../../support/ungated.ts';
import { createWitnessedGate, createWitnessNotice } from '../../support/witness.ts';

const GUARD_SETTINGS = serializeHookSettings(createCommandHandler('./guard.sh'));
const USER_SETTINGS_PATH = '.claude/settings.json';
const SHOP_SETTINGS_PATH = 'shop/.claude/settings.json';
const BLOG_SETTINGS_PATH = 'blog/.claude/settings.json';
const SYNCED_HOOKS_PATH = '.claude/plugins/synced/org_account/rails/hooks/hooks.json';
const MOD_FILES = {
  '.claude/skills/rails/.claude-plugin/plugin.json': '{"name":"rails"}',
  '.claude/skills/rails/hooks/hooks.json': '{"modules":["./register.js"]}',
};

/** Creates a host with `files` and a session that starts in `shop` later than their ctime. */
function createHostSession(files, entrypoint = 'cli') {
  const transcriptName = '.claude/projects/p/s.jsonl';
  const home = realpathSync(createTempDirectory({ 'shop/a': '', 'blog/a': '', [transcriptName]: '', ...files }));
  const transcriptPath = join(home, transcriptName);
  const env = { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') };
  const builder = createSessionBuilder({ start: Date.now() + 3_600_000 });
  const records = [];
  let cwd = join(home, 'shop');
  const append = (...newRecords) => {
    records.push(...newRecords.map((record) => (record.cwd ? { ...record, cwd, entrypoint } : record)));
    writeFileSync(transcriptPath, toJsonLines(records));
  };
  const runJson = async (...args) =>
    JSON.parse((await runInProcess([...args, '--format', 'json'], { cwd: home, env })).stdout);
  const relocate = (directory) => {
    cwd = join(home, directory);
    append({ type: 'relocated', sessionId: builder.id, relocatedCwd: cwd });
  };
  return {
    home,
    builder,
    append,
    relocate,
    runJson,
    /** Appends the exit record, and the first prompt of a process that starts in `directory`. */
    resume(directory) {
      append({ type: 'cost-state', sessionId: builder.id });
      cwd = join(home, directory);
      append(builder.createPrompt('continue'));
    },
    changeShellDirectory(directory) {
      cwd = join(home, directory);
    },
    enterWorktree(directory) {
      relocate(directory);
      append({ type: 'worktree-state', sessionId: builder.id, worktreeSession: { worktreePath: cwd } });
    },
    addCall(createNotices = () => [], tool = 'Bash') {
      const id = `c${records.length}`;
      append(builder.createCall(id, tool), ...createNotices(id), builder.createResult(id));
    },
    /** Runs `witness` or `alarm` as a hook of the user's settings, and appends its notice. */
    runSessionHook(name, variables = {}) {
      const { stderr } = runUngated([name], {
        env: { ...env, CLAUDE_PROJECT_DIR: join(home, 'shop'), ...variables },
        input: JSON.stringify({ transcript_path: transcriptPath, session_root_dir: cwd }),
      });
      const [event, tool] = name === 'alarm' ? ['Stop', null] : ['SessionStart', 'startup'];
      append(builder.createPassNotice('hook', { event, tool, command: `ungated ${name}`, stdout: '', stderr }));
      return stderr;
    },
    listGates: async () => (await runJson('list', '--all')).calls.map(({ gate }) => gate),
  };
}

describe('a relocation', () => {
  test.each([
    [SHOP_SETTINGS_PATH, ['configured', 'none', 'configured']],
    [BLOG_SETTINGS_PATH, ['none', 'configured', 'none']],
  ])('switches the project whose files apply, with a guard in %s', async (path, expectedGates) => {
    const session = createHostSession({ [path]: GUARD_SETTINGS });
    for (const directory of ['blog', 'shop']) {
      session.addCall();
      session.relocate(directory);
    }
    session.addCall();
    expect(await session.listGates()).toEqual(expectedGates);
  });

  test('into a worktree keeps the hooks of the project', async () => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS });
    session.runSessionHook('witness');
    session.enterWorktree('blog');
    session.addCall();
    session.runSessionHook('alarm');
    session.addCall();
    expect(await session.listGates()).toEqual(['configured', 'configured']);
  });

  test('outdates the witness record until the alarm records the new project', async () => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS });
    session.runSessionHook('witness');
    session.addCall();
    session.relocate('blog');
    session.addCall();
    session.runSessionHook('alarm');
    session.addCall();
    expect(session.runSessionHook('alarm')).toBe('');
    expect(await session.listGates()).toEqual(['configured', 'unknown', 'none']);
  });

  test('ends the inference that a dead hook failed again', async () => {
    const session = createHostSession({});
    const stderr =
      "Error occurred while executing hook command: ENOENT: no such file or directory, posix_spawn 'guard'";
    session.addCall((id) => [session.builder.createExitNotice(id, 1, stderr, { command: 'guard' })]);
    session.addCall();
    session.relocate('blog');
    session.addCall();
    const { calls } = await session.runJson('list', '--all');
    expect(calls.map(({ verdict }) => verdict)).toEqual(['ungated', 'ungated', 'blind']);
  });
});

describe('a resume', () => {
  test.each([
    [SHOP_SETTINGS_PATH, 'shop', ['configured', 'configured']],
    [SHOP_SETTINGS_PATH, 'blog', ['configured', 'none']],
    [BLOG_SETTINGS_PATH, 'blog', ['none', 'configured']],
    [SHOP_SETTINGS_PATH, 'shop/src', ['configured', 'unknown']],
    [USER_SETTINGS_PATH, 'shop/src', ['configured', 'configured']],
  ])('with a guard in %s and a new process in %s gives %j', async (path, directory, expectedGates) => {
    const session = createHostSession({ [path]: GUARD_SETTINGS, 'shop/src/a': '' });
    session.append(session.builder.createPrompt('go'));
    session.addCall();
    session.resume(directory);
    session.addCall();
    expect(await session.listGates()).toEqual(expectedGates);
  });

  test.each([
    ['blog', 'none'],
    ['shop/src', 'unknown'],
    ['shop', 'configured'],
  ])('of a killed process in %s gives %s', async (directory, expectedGate) => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS, 'shop/src/a': '' });
    session.append(session.builder.createPrompt('go'));
    session.addCall();
    session.changeShellDirectory(directory);
    session.append(session.builder.createPrompt('continue'));
    session.addCall();
    expect(await session.listGates()).toEqual(['configured', expectedGate]);
  });

  test.each([
    ['resume', 'unknown'],
    ['compact', 'configured'],
  ])("in the shell's directory after a SessionStart:%s notice gives %s", async (tool, expectedGate) => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS, 'shop/src/a': '' });
    session.append(session.builder.createPrompt('go'));
    session.changeShellDirectory('shop/src');
    session.addCall();
    session.append(
      session.builder.createPassNotice('start', { event: 'SessionStart', tool, command: 'date' }),
      session.builder.createPrompt('continue'),
    );
    session.addCall();
    expect(await session.listGates()).toEqual(['configured', expectedGate]);
  });

  test.each([
    ['a subdirectory that it used before', 'shop/src', 'unknown'],
    ["a background subagent's worktree", 'shop/.claude/worktrees/agent-a425142f', 'configured'],
  ])('with a turn that starts in %s (%s) gives %s', async (_, directory, expectedGate) => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS, [`${directory}/a`]: '' });
    session.append(session.builder.createPrompt('go'));
    for (const callDirectory of ['shop/src', 'shop']) {
      session.changeShellDirectory(callDirectory);
      session.addCall();
    }
    session.changeShellDirectory(directory);
    session.append(session.builder.createPrompt('continue'));
    session.addCall();
    expect(await session.listGates()).toEqual(['configured', 'configured', expectedGate]);
  });

  test.each([
    ['no result', (call) => [call], 'unknown'],
    ['a result', (call, result) => [call, result], 'configured'],
    ['a result that was written first', (call, result) => [result, call], 'configured'],
  ])("in the shell's directory after a call with %s", async (_, orderRecords, expectedGate) => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS, 'shop/src/a': '' });
    const { builder } = session;
    session.append(builder.createPrompt('go'));
    session.changeShellDirectory('shop/src');
    session.append(
      ...orderRecords(builder.createCall('last'), builder.createResult('last')),
      builder.createPrompt('continue'),
    );
    session.addCall();
    expect(await session.listGates()).toEqual(['configured', expectedGate]);
  });

  test('is not inferred from an exit record after which the process makes a call', async () => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS });
    session.append(session.builder.createPrompt('go'), { type: 'cost-state', sessionId: session.builder.id });
    session.changeShellDirectory('blog');
    session.addCall();
    session.append(session.builder.createPrompt('continue'));
    session.addCall();
    expect(await session.listGates()).toEqual(['configured', 'configured']);
  });

  test('in another project outdates the witness record', async () => {
    const session = createHostSession({ [SHOP_SETTINGS_PATH]: GUARD_SETTINGS });
    session.runSessionHook('witness');
    session.append(session.builder.createPrompt('go'));
    session.addCall();
    session.resume('blog');
    session.addCall();
    expect(await session.listGates()).toEqual(['configured', 'unknown']);
  });
});

test('replay keeps the launch directory as CLAUDE_PROJECT_DIR of a user hook after /cd', async () => {
  const createSettings = (name) =>
    serializeHookSettings(createCommandHandler(`echo "${name} \${CLAUDE_PROJECT_DIR##*/} \${PWD##*/}" >&2; exit 2`));
  const session = createHostSession({
    'user.json': createSettings('user'),
    [SHOP_SETTINGS_PATH]: '{}',
    [BLOG_SETTINGS_PATH]: createSettings('project'),
  });
  session.addCall();
  session.relocate('blog');
  session.addCall();
  const settingsArgs = ['user.json', SHOP_SETTINGS_PATH, BLOG_SETTINGS_PATH].flatMap((path) => [
    '--settings',
    join(session.home, path),
  ]);
  const { calls } = await session.runJson('replay', '--all', '--whole-gate', '--yes', ...settingsArgs);
  expect(calls.map(({ replay }) => replay.runs.map(({ reason }) => reason))).toEqual([
    ['user shop shop'],
    ['user shop blog', 'project blog blog'],
  ]);
});

test.each([
  [{}, 'none'],
  [{ async: true }, 'configured'],
  [{ statusMessage: 'Recording' }, 'configured'],
])('a session with no record under a witness with %j gives %s', async (fields, expectedGate) => {
  const hooks = {
    SessionStart: [{ hooks: [{ ...createCommandHandler('ungated witness'), ...fields }] }],
    PreToolUse: [{ hooks: [createCommandHandler('true')] }],
  };
  const session = createHostSession({ [USER_SETTINGS_PATH]: JSON.stringify({ hooks }) });
  session.addCall();
  expect(await session.listGates()).toEqual([expectedGate]);
});

test.each([
  ['Bash', 'unknown'],
  ['REPL', 'unknown'],
  ['*', 'configured'],
])('a Code Mode call is blind, and the matcher %s gives %s', async (matcher, expectedGate) => {
  const hooks = { PreToolUse: [{ matcher, hooks: [createCommandHandler('true')] }] };
  const session = createHostSession({ [USER_SETTINGS_PATH]: JSON.stringify({ hooks }) });
  session.addCall(undefined, 'REPL');
  expect((await session.runJson('list', '--all')).calls).toMatchObject([
    { verdict: 'blind', blindReason: 'code-mode', gate: expectedGate },
  ]);
});

test('a PreSkillShellCommand hook does not cover a Code Mode call', async () => {
  const hooks = { PreSkillShellCommand: [{ hooks: [createCommandHandler('true')] }] };
  const session = createHostSession({ [USER_SETTINGS_PATH]: JSON.stringify({ hooks }) });
  session.addCall(undefined, 'REPL');
  expect(await session.listGates()).toEqual(['unknown']);
});

describe('CLAUDE_CODE_PLUGIN_DIRS results in unknown', () => {
  const env = { CLAUDE_CODE_PLUGIN_DIRS: '/plugins/rails' };

  test('in the env of the settings', async () => {
    const session = createHostSession({ [USER_SETTINGS_PATH]: JSON.stringify({ env }) });
    session.addCall();
    expect(await session.listGates()).toEqual(['unknown']);
  });

  test('in the environment of witness', async () => {
    const session = createHostSession({});
    session.runSessionHook('witness', env);
    session.addCall();
    expect(await session.listGates()).toEqual(['unknown']);
  });
});

describe('an SDK host', () => {
  test.each([
    ['sdk-py', GUARD_SETTINGS, 'unknown'],
    ['sdk-ts', '{}', 'unknown'],
    ['sdk-cli', GUARD_SETTINGS, 'configured'],
  ])('with the entrypoint %s determines whether files are evidence', async (entrypoint, settings, expectedGate) => {
    const session = createHostSession({ [USER_SETTINGS_PATH]: settings }, entrypoint);
    session.addCall();
    expect(await session.listGates()).toEqual([expectedGate]);
  });

  test('loaded a file whose hook left a notice', async () => {
    const session = createHostSession({ [USER_SETTINGS_PATH]: GUARD_SETTINGS }, 'sdk-ts');
    session.addCall((id) => [session.builder.createPassNotice(id, { command: './guard.sh' })]);
    session.addCall();
    expect(await session.listGates()).toEqual(['seen', 'configured']);
  });
});

test.each([
  ['sdk-cli', 'Write', 'unknown', null],
  ['sdk-cli', 'Bash', 'configured', 'inferred'],
  ['cli', 'Write', 'unknown', null],
  ['cli', 'Bash', 'configured', 'inferred'],
])(
  'without the command line, a witness of %s beside a %s hook gives %s',
  async (entrypoint, matcher, expectedGate, expectedBasis) => {
    const hooks = {
      SessionStart: [{ hooks: [createCommandHandler('ungated witness')] }],
      PreToolUse: [{ matcher, hooks: [createCommandHandler('true')] }],
    };
    const session = createHostSession({
      [USER_SETTINGS_PATH]: JSON.stringify({ hooks }),
      [SHOP_SETTINGS_PATH]: GUARD_SETTINGS,
    });
    session.runSessionHook('witness', { CLAUDE_PID: '0', CLAUDE_CODE_ENTRYPOINT: entrypoint });
    session.addCall();
    const [call] = (await session.runJson('list', '--all')).calls;
    expect([call.gate, call.gateBasis ?? null]).toEqual([expectedGate, expectedBasis]);
  },
);

describe('without the command line', () => {
  const WITNESS_HOOKS = { SessionStart: [{ hooks: [createCommandHandler('ungated witness')] }] };
  const VARIABLES = { CLAUDE_PID: '0', CLAUDE_CODE_ENTRYPOINT: 'cli' };

  test.each([
    ['one file', {}, 'configured'],
    ['two files', { 'shop/.claude/settings.local.json': GUARD_SETTINGS }, 'unknown'],
  ])('a notice of a hook that is defined in %s', async (_, files, expectedGate) => {
    const session = createHostSession({
      [USER_SETTINGS_PATH]: JSON.stringify({ hooks: WITNESS_HOOKS }),
      [SHOP_SETTINGS_PATH]: GUARD_SETTINGS,
      ...files,
    });
    session.runSessionHook('witness', VARIABLES);
    session.addCall();
    session.addCall((id) => [session.builder.createPassNotice(id, { command: './guard.sh' })]);
    expect(await session.listGates()).toEqual([expectedGate, 'seen']);
  });

  test.each([
    ['project', SHOP_SETTINGS_PATH, 'unknown'],
    ['user', USER_SETTINGS_PATH, 'configured'],
    ['managed', 'managed-settings.json', 'configured'],
  ])('a record of 0.3.0 with a %s hook in %s gives %s', async (scope, path, expectedGate) => {
    const session = createHostSession({ [USER_SETTINGS_PATH]: JSON.stringify({ hooks: WITNESS_HOOKS }) });
    const gates = [createWitnessedGate('./guard.sh', { source: { scope, file: join(session.home, path), line: 1 } })];
    const record = { version: 1, project: join(session.home, 'shop'), commandLineUnknown: true, gates, problems: [] };
    session.append(createWitnessNotice(session.builder, [], { stderr: JSON.stringify({ ungated: record }) }));
    session.addCall();
    expect(await session.listGates()).toEqual([expectedGate]);
  });
});

test('a mod is named by hooks and by the witness record, and results in unknown', async () => {
  const session = createHostSession(MOD_FILES);
  session.addCall();
  expect(session.runSessionHook('witness')).toContain('rails@skills-dir');
  session.addCall();
  expect(await session.listGates()).toEqual(['unknown', 'unknown']);
  expect((await session.runJson('list')).coverage.blindReasons).toEqual({ mod: 2 });
  expect((await session.runJson('hooks')).findings).toContainEqual(
    expect.objectContaining({ check: 'plugin-mod', severity: 'note' }),
  );
});

test.each([
  [{}, 'unknown'],
  [{ syncClaudeAiPlugins: false }, 'none'],
  [{ enabledPlugins: { 'rails@synced': false } }, 'none'],
])("a synced plugin's guard with the settings %j results in %s", async (settings, expectedGate) => {
  const session = createHostSession({
    [SYNCED_HOOKS_PATH]: GUARD_SETTINGS,
    [USER_SETTINGS_PATH]: JSON.stringify(settings),
  });
  session.addCall();
  expect(await session.listGates()).toEqual([expectedGate]);
});

test('a plugin root without braces matches its expansion', () => {
  const hook = {
    handler: createCommandHandler('"$CLAUDE_PLUGIN_ROOT"/guard.sh'),
    pluginRoot: '/market/rails',
    source: { file: '/market/rails/hooks/hooks.json' },
  };
  expect(isHookNamedBy(hook, '"/market/rails"/guard.sh')).toBe(true);
  expect(isHookNamedBy(hook, '"/market/other"/guard.sh')).toBe(false);
});

test.each([
  ['2.1.358', ',"model":4}', []],
  ['2.1.359', ',"model":4}', ['Bash(rm *)']],
  ['2.1.359', ',}', ['Bash(rm *)']],
  ['2.1.359', ',"hooks":[', []],
])('on %s, a rejected file that ends with %s has the rules %j', async (release, suffix, expectedRules) => {
  const { settings } = await loadTestSettings(
    { 'home/.claude/settings.json': `{"permissions":{"deny":["Bash(rm *)"]}${suffix}` },
    { release },
  );
  expect(settings.rules.map(({ rule }) => rule)).toEqual(expectedRules);
});

describe('a call of an older release than the latest session', () => {
  const guard = createCommandHandler('./guard.sh');
  const gateHooks = { PreToolUse: [{ hooks: [guard] }] };
  const createUserFiles = (settings) => ({ [USER_SETTINGS_PATH]: JSON.stringify(settings) });

  test.each([
    ['valid settings', createUserFiles({ hooks: gateHooks }), ['configured', 'configured']],
    [
      'a comma in the matcher',
      { [USER_SETTINGS_PATH]: serializeHookSettings(guard, { matcher: 'Bash,Edit' }) },
      ['none', 'configured'],
    ],
    ['an unknown event', createUserFiles({ hooks: { ...gateHooks, _comment: 'x' } }), ['unknown', 'configured']],
    ['a malformed Stop hook', createUserFiles({ hooks: { ...gateHooks, Stop: [{}] } }), ['unknown', 'configured']],
    [
      'a project that undoes disableAllHooks',
      {
        ...createUserFiles({ hooks: gateHooks, disableAllHooks: true }),
        [SHOP_SETTINGS_PATH]: '{"disableAllHooks":false}',
      },
      ['unknown', 'none'],
    ],
  ])('with %s', async (_, files, expectedGates) => {
    const session = createHostSession(files);
    const oldBuilder = createSessionBuilder({ version: '2.1.140', start: Date.now() + 60_000 });
    session.append(oldBuilder.createCall('old'), oldBuilder.createResult('old'));
    session.addCall();
    expect(await session.listGates()).toEqual(expectedGates);
  });
});
