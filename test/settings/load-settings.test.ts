import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatHookCommand } from '../../src/settings/hook-command.ts';
import { parseSettingsJson } from '../../src/settings/parse-json.ts';
import { getSessionEnv, listSessionHooks } from '../../src/settings/session-settings.ts';
import { loadSettings } from '../../src/settings/sources/load-settings.ts';
import { createLayer } from '../../src/settings/sources/read-layer.ts';
import { createCommandHandler, createTestHost, loadTestSettings, serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const USER_SETTINGS_PATH = 'home/.claude/settings.json';
const SHOP_SETTINGS_PATH = 'shop/.claude/settings.json';
const MANAGED_SETTINGS_PATH = 'managed/managed-settings.json';
const loadUserSettings = async (text, request = {}) =>
  (await loadTestSettings({ [USER_SETTINGS_PATH]: text }, request)).settings;
const createFrontMatter = (name, event = 'PreToolUse') =>
  `---\ndescription: Use when: asked\nhooks:\n  ${event}:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: ${name}\nmodel: x\n---\nText`;

function createPluginFixture(files) {
  const root = createTempDirectory({
    'home/.claude/plugins/cache/m/p/1.0/hooks/hooks.json': serializeHookSettings(createCommandHandler('plugin')),
    ...files,
  });
  const plugins = { 'p@m': [{ scope: 'user', installPath: join(root, 'home/.claude/plugins/cache/m/p/1.0') }] };
  writeFileSync(join(root, 'home/.claude/plugins/installed_plugins.json'), JSON.stringify({ version: 2, plugins }));
  return root;
}

describe('sources', () => {
  test('hooks from all sources are merged', async () => {
    const { settings } = await loadTestSettings(
      createPluginFixture({
        [USER_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('user'), {
          enabledPlugins: { 'p@m': true, 'absent@m': true },
        }),
        [SHOP_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('project')),
        'shop/.claude/settings.local.json': serializeHookSettings(createCommandHandler('local')),
        [MANAGED_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('managed')),
        'managed/managed-settings.d/10-team.json': serializeHookSettings(createCommandHandler('managed')),
        'home/.claude/skills/ship/SKILL.md': createFrontMatter('skill'),
        'home/.claude/skills/plain/SKILL.md': '---\nname: plain\n---\nhooks: are not here',
        'shop/.claude/agents/team/review.md': createFrontMatter('agent', 'Stop'),
      }),
    );
    expect(settings.problems).toEqual([]);
    expect(settings.hooks.map(formatHookCommand).sort()).toEqual([
      'agent',
      'local',
      'managed',
      'managed',
      'plugin',
      'project',
      'skill',
      'user',
    ]);
    for (const hook of settings.hooks) expect(hook.source.scope).toBe(formatHookCommand(hook));
    expect(settings.hooks.find((hook) => hook.source.scope === 'agent')).toMatchObject({
      event: 'SubagentStop',
      source: { line: 7 },
      lines: { matcher: 5, command: 8 },
    });
  });

  test('a hook has its timeout, default timeout and line numbers', async () => {
    const { hooks } = await loadUserSettings(
      serializeHookSettings(createCommandHandler('a', { timeout: 20, onFailure: 'block' })),
    );
    expect(hooks).toMatchObject([
      { timeoutMs: 20_000, defaultTimeoutMs: 600_000, failsClosed: true, source: { line: 7 }, lines: { timeout: 10 } },
    ]);
  });

  test('an older release has a shorter default timeout and ignores onFailure', async () => {
    const { hooks } = await loadUserSettings(serializeHookSettings(createCommandHandler('a', { onFailure: 'block' })), {
      release: '2.0.77',
    });
    expect(hooks).toMatchObject([{ timeoutMs: 60_000, failsClosed: false }]);
  });

  test("a plugin's manifest can reference additional hook files or define hooks inline", async () => {
    const pluginRoot = 'home/.claude/plugins/cache/m/p/1.0';
    const inlineHooks = JSON.parse(serializeHookSettings(createCommandHandler('inline'))).hooks;
    const { settings } = await loadTestSettings(
      createPluginFixture({
        [USER_SETTINGS_PATH]: '{"enabledPlugins":{"p@m":true}}',
        [`${pluginRoot}/.claude-plugin/plugin.json`]: JSON.stringify({
          name: 'guard',
          hooks: ['./hooks/hooks.json', './more.json', inlineHooks],
        }),
        [`${pluginRoot}/more.json`]: serializeHookSettings(createCommandHandler('more')),
      }),
    );
    expect(settings.hooks.map(formatHookCommand)).toEqual(['inline', 'plugin', 'more']);
  });

  test('a plugin that one project enables applies only to that project', async () => {
    const { root, settings } = await loadTestSettings(
      createPluginFixture({ [SHOP_SETTINGS_PATH]: '{"enabledPlugins":{"p@m":true}}' }),
    );
    expect(listSessionHooks(settings, join(root, 'shop/src'))).toHaveLength(1);
    expect(listSessionHooks(settings, join(root, 'blog'))).toEqual([]);
    expect(listSessionHooks(settings, join(root, 'shopping'))).toEqual([]);
  });

  test('using the home directory as a project does not duplicate the user hooks', async () => {
    const root = createTempDirectory({ [USER_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('a')) });
    expect((await loadTestSettings(root, { projects: [join(root, 'home')] })).settings.hooks).toHaveLength(1);
  });

  test('env, deny rules and the cleanup period are merged', async () => {
    const { root, settings } = await loadTestSettings({
      [USER_SETTINGS_PATH]: JSON.stringify({ env: { A: 1, B: 'user' }, cleanupPeriodDays: 90 }),
      [SHOP_SETTINGS_PATH]: JSON.stringify({ env: { B: 'shop' }, permissions: { deny: ['Bash(rm *)'] } }),
    });
    expect(getSessionEnv(settings, join(root, 'shop'))).toEqual({ A: '1', B: 'shop' });
    expect(settings).toMatchObject({ env: { B: 'user' }, cleanupPeriodDays: 90, rules: [] });
    expect(settings.projects[0].rules).toMatchObject([{ behavior: 'deny', rule: 'Bash(rm *)' }]);
  });

  test('explicit files replace the host settings, and belong to the enclosing project or plugin', async () => {
    const text = serializeHookSettings(createCommandHandler('a'));
    const root = createTempDirectory({
      [USER_SETTINGS_PATH]: text,
      [SHOP_SETTINGS_PATH]: text,
      'p/hooks/hooks.json': text,
      'loose.json': text,
    });
    const files = [SHOP_SETTINGS_PATH, 'p/hooks/hooks.json', 'loose.json'].map((file) => join(root, file));
    const settings = await loadSettings({ ...createTestHost(root), files });
    expect(settings.hooks.map(({ projectDir, pluginRoot }) => [projectDir, pluginRoot])).toEqual([
      [undefined, join(root, 'p')],
      [undefined, undefined],
      [join(root, 'shop'), undefined],
    ]);
    expect(listSessionHooks(settings, '/another/machine')).toHaveLength(3);
  });
});

describe('plugins', () => {
  test("a hook has its plugin's data directory and options, which project settings cannot override", async () => {
    const createPluginSettings = (options) =>
      JSON.stringify({ enabledPlugins: { 'p@m': true }, pluginConfigs: { 'p@m': { options } } });
    const { root, settings } = await loadTestSettings(
      createPluginFixture({
        [USER_SETTINGS_PATH]: createPluginSettings({ word: 'prod' }),
        [SHOP_SETTINGS_PATH]: createPluginSettings({ level: 'off' }),
      }),
    );
    expect(settings.hooks.map(({ plugin }) => plugin)).toEqual([
      { id: 'p@m', dataDir: join(root, 'home/.claude/plugins/data/p-m'), options: { word: 'prod' } },
    ]);
  });

  test('a collected directory is read without the host settings, and its plugin paths are remapped', async () => {
    const plugins = { 'p@m': [{ scope: 'user', installPath: '/Users/alice/.claude/plugins/cache/m/p/1' }] };
    const root = createTempDirectory({
      [MANAGED_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('this machine')),
      'alice/settings.json': serializeHookSettings(createCommandHandler('alice'), {
        enabledPlugins: { 'p@m': true, 'gone@m': true },
      }),
      'alice/plugins/installed_plugins.json': JSON.stringify({ version: 2, plugins }),
      'alice/plugins/cache/m/p/1/hooks/hooks.json': serializeHookSettings(createCommandHandler('plugin')),
    });
    const { settings } = await loadTestSettings(root, { collectedDirectory: join(root, 'alice') });
    expect(settings.hooks.map(formatHookCommand)).toEqual(['alice', 'plugin']);
    expect(settings.problems).toMatchObject([{ kind: 'unreadable', reason: expect.stringContaining('gone@m') }]);
  });
});

test('in an unverified release, an unknown enum value drops the file only if it is a likely typo', async () => {
  const isFileDropped = async (defaultMode, release) =>
    (await loadUserSettings(JSON.stringify({ permissions: { defaultMode } }), { release })).files[0].isDropped;
  expect([
    await isFileDropped('careful', '2.1.358'),
    await isFileDropped('careful', '3.0.0'),
    await isFileDropped('Plan', '3.0.0'),
  ]).toEqual([true, false, true]);
});

describe('settings that disable hooks', () => {
  const createSettingsFiles = (userKeys, managedKeys) => ({
    [USER_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('user'), userKeys),
    [MANAGED_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('managed'), managedKeys),
  });

  test.each([
    ['disableAllHooks in user settings does not disable managed hooks', { disableAllHooks: true }, {}, ['managed']],
    ['disableAllHooks in managed settings disables all hooks', {}, { disableAllHooks: true }, []],
    ['allowManagedHooksOnly disables all but managed hooks', {}, { allowManagedHooksOnly: true }, ['managed']],
    ['only managed settings can set allowManagedHooksOnly', { allowManagedHooksOnly: true }, {}, ['user', 'managed']],
  ])('%s', async (_name, userKeys, managedKeys, expectedCommands) => {
    const { settings } = await loadTestSettings(createSettingsFiles(userKeys, managedKeys));
    expect(settings.hooks.map(formatHookCommand)).toEqual(expectedCommands);
    expect(settings.inactiveHooks).toHaveLength(2 - expectedCommands.length);
  });

  test("a project's disableAllHooks disables user hooks only in that project", async () => {
    const { root, settings } = await loadTestSettings({
      [USER_SETTINGS_PATH]: serializeHookSettings(createCommandHandler('a')),
      [SHOP_SETTINGS_PATH]: '{"disableAllHooks":true}',
    });
    expect(listSessionHooks(settings, join(root, 'shop'))).toEqual([]);
    expect(listSessionHooks(settings, join(root, 'blog'))).toHaveLength(1);
    expect(settings.problems).toMatchObject([{ kind: 'hooks-disabled', affectsGate: true }]);
  });
});

describe('invalid files', () => {
  const validSettings = serializeHookSettings(createCommandHandler('a'));

  test('a BOM and CRLF line endings do not affect the result', async () => {
    expect(await loadUserSettings(`\uFEFF${validSettings.replaceAll('\n', '\r\n')}`)).toMatchObject({
      problems: [],
      hooks: [{ source: { line: 7 } }],
    });
  });

  test.each([
    ['a comment', validSettings.replace('"hooks": [', '// why\n"hooks": ['), 6, /no comment/],
    ['a trailing comma', validSettings.replace('"a"', '"a",'), 9, /trailing comma/],
    ['a missing comma', validSettings.replace('"Bash",', '"Bash"'), 6, /comma expected/],
    [
      'timeout 0 on a gate',
      serializeHookSettings([createCommandHandler('a'), createCommandHandler('b', { timeout: 0 })]),
      14,
      /"timeout" is 0/,
    ],
    ['a gate without a type', serializeHookSettings([createCommandHandler('a'), { command: 'b' }]), 11, /no "type"/],
    [
      'a cleanup period of 0',
      serializeHookSettings(createCommandHandler('a'), { cleanupPeriodDays: 0 }),
      2,
      /cleanupPeriodDays/,
    ],
    [
      'a gate outside "hooks"',
      serializeHookSettings(createCommandHandler('a'), { PreToolUse: [{}] }),
      2,
      /outside "hooks"/,
    ],
  ])('%s drops the file', async (_name, text, line, message) => {
    const settings = await loadUserSettings(text);
    expect(settings.problems).toMatchObject([{ kind: 'file-dropped', source: { line } }]);
    expect(settings.problems[0].message).toMatch(message);
    expect(settings.hooks).toEqual([]);
    // The command of a malformed entry is listed as inactive too.
    expect(settings.inactiveHooks.map(formatHookCommand)).toEqual(text.includes('"b"') ? ['a', 'b'] : ['a']);
  });

  test('a malformed hook on a non-gate event drops the file only in older releases', async () => {
    const text = serializeHookSettings([createCommandHandler('a'), createCommandHandler('b', { timeout: '5' })], {
      event: 'Stop',
    });
    expect(await loadUserSettings(text)).toMatchObject({
      hooks: [{ event: 'Stop' }],
      problems: [{ kind: 'entry-ignored' }],
    });
    expect(await loadUserSettings(text, { release: '2.1.196' })).toMatchObject({
      hooks: [],
      problems: [{ kind: 'file-dropped' }],
    });
  });

  test.each(['{"hooks":[]}', '{"hooks":null}', '{"hooks":{"PreToolUse":null}}', '{"PreToolUse":[]}'])(
    '%s causes no problem',
    async (text) => {
      expect((await loadUserSettings(text)).problems).toEqual([]);
    },
  );

  test("another tool's hooks in front matter are ignored", async () => {
    const { settings } = await loadTestSettings({ 'home/.claude/agents/a.md': '---\nhooks:\n  - before-edit\n---\n' });
    expect(settings.problems).toEqual([]);
  });

  test('a misspelled event is ignored, and the fix suggests the correct name', async () => {
    const { problems } = await loadUserSettings(
      serializeHookSettings(createCommandHandler('a'), { event: 'pre_tool_use' }),
    );
    expect(problems).toMatchObject([{ kind: 'entry-ignored', affectsGate: true, fix: 'Rename it to "PreToolUse".' }]);
  });

  test('a duplicate event key overrides the hooks of the first occurrence', async () => {
    const settings = await loadUserSettings(validSettings.replace('"PreToolUse"', '"PreToolUse": [],\n"PreToolUse"'));
    expect(settings).toMatchObject({
      hooks: [{ source: { line: 8 } }],
      problems: [{ source: { line: 3 }, affectsGate: true }],
    });
  });

  test.each([
    ['too large', ' '.repeat(3e6), /larger than 2 MiB/],
    ['nested too deeply', '['.repeat(1e6), /nested more than 64/],
    ['UTF-16', Buffer.from(`\uFEFF${validSettings}`, 'utf16le'), /UTF-16/],
  ])('a file that is %s is reported as unreadable with the cause', async (_name, content, message) => {
    const { problems } = await loadUserSettings(content);
    expect(problems).toMatchObject([{ kind: 'unreadable', message: expect.stringMatching(message) }]);
  });

  test.skipIf(process.platform === 'win32')(
    'a FIFO or a directory is reported as unreadable, and the other files are loaded',
    async () => {
      const root = createTempDirectory({ [SHOP_SETTINGS_PATH]: validSettings, 'home/.claude/keep': '' });
      execFileSync('mkfifo', [join(root, USER_SETTINGS_PATH)]);
      mkdirSync(join(root, 'shop/.claude/settings.local.json'));
      const { settings } = await loadTestSettings(root);
      expect(settings.problems.map(({ kind }) => kind)).toEqual(['unreadable', 'unreadable']);
      expect(settings.hooks).toHaveLength(1);
    },
  );

  test('front matter that is invalid YAML or nested too deeply is reported', async () => {
    const { settings } = await loadTestSettings({
      'home/.claude/agents/a.md': createFrontMatter('"$CLAUDE_PROJECT_DIR"/a.sh'),
      'home/.claude/agents/b.md': `---\nhooks: ${'[{type: '.repeat(5000)}\n---\n`,
    });
    expect(settings.hooks).toEqual([]);
    expect(settings.problems).toHaveLength(2);
  });
});

describe('fuzz', () => {
  const parseLayer = (text) =>
    createLayer(parseSettingsJson(text), { file: 'settings.json', scope: 'user' }, '2.1.358');
  const validSettings = serializeHookSettings([
    createCommandHandler('a', { timeout: 5, args: ['b'] }),
    { type: 'http', url: 'http://a/' },
  ]);

  test('parsing corrupted text never throws, and loads hooks only if the text is valid JSON', () => {
    const insertionArbitrary = fc.constantFrom(
      '',
      ',',
      '"',
      '{',
      ']',
      '//',
      '/*',
      '\\',
      '\n',
      '\u00a0',
      '\t',
      '0',
      'null',
    );
    fc.assert(
      fc.property(fc.nat(validSettings.length), fc.nat(8), insertionArbitrary, (offset, deleteCount, insertedText) => {
        const text = validSettings.slice(0, offset) + insertedText + validSettings.slice(offset + deleteCount);
        const layer = parseLayer(text);
        if (!layer.isDropped) expect(() => JSON.parse(text)).not.toThrow();
        for (const { source } of layer.problems) expect(source.line).toBeLessThanOrEqual(text.split('\n').length);
      }),
      { seed: 4, numRuns: 1500 },
    );
  });

  test('a value of any type in any field yields a well-formed hook or a problem', () => {
    const fieldArbitrary = fc.constantFrom(
      'type',
      'command',
      'args',
      'timeout',
      'if',
      'async',
      'statusMessage',
      '__proto__',
    );
    fc.assert(
      fc.property(fieldArbitrary, fc.jsonValue({ maxDepth: 2 }), (key, value) => {
        const { hooks, problems, isDropped } = parseLayer(
          serializeHookSettings(createCommandHandler('a', { [key]: value })),
        );
        expect((isDropped ? 0 : hooks.length) + problems.length).toBe(1);
        for (const hook of hooks)
          expect([typeof formatHookCommand(hook), hook.timeoutMs >= 0]).toEqual(['string', true]);
      }),
      { seed: 4, numRuns: 1000 },
    );
  });
});
