import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runInProcess } from '../support/in-process.ts';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, GUARD_COMMAND, toJsonLines } from '../support/transcript.ts';
import { createWitnessedGate, createWitnessNotice } from '../support/witness.ts';

const SETTINGS_PATH = 'shop/.claude/settings.json';
const SCRIPT_PATH = 'shop/.claude/hooks/guard.sh';
const GUARD_SCRIPT = '#!/bin/sh\ngrep -q env && exit 2\nexit 0\n';
const createSettings = (options = {}, command = GUARD_COMMAND) =>
  serializeHookSettings(createCommandHandler(command), options);
const createExecutedCall = (builder, id, tool, input, output = 'ok') => [
  builder.createCall(id, tool, input),
  builder.createResult(id, output),
];
const createDeniedCall = (builder, tool, input, reason = 'Refused.') => [
  builder.createCall('denied', tool, input),
  builder.createErrorResult('denied', `PreToolUse:${tool} hook error: [${GUARD_COMMAND}]: ${reason}`),
];

/** Writes `files` and one session of the project `shop` to a home directory, and returns functions that run the CLI there. */
function createHome(
  files,
  createRecords = (_builder, _home) => [],
  { project = 'shop', start = Date.now() - 60_000 } = {},
) {
  const home = createTempDirectory();
  const builder = createSessionBuilder({ cwd: join(home, project), start });
  const transcript = toJsonLines(createExecutedCall(builder, 'first', 'Glob', {}), createRecords(builder, home));
  const allFiles = { [SCRIPT_PATH]: GUARD_SCRIPT, '.claude/projects/shop/a.jsonl': transcript, ...files };
  for (const [path, content] of Object.entries(allFiles)) {
    if (content === undefined) continue;
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content, { mode: 0o755 });
  }
  const env = { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') };
  const runJson = async (...args) =>
    JSON.parse((await runInProcess([...args, '--format', 'json'], { cwd: join(home, 'shop'), env })).stdout);
  const listFindings = async (name, ...args) =>
    (await runJson('hooks', ...args)).findings.filter(({ check }) => check === name);
  return { home, runJson, listFindings };
}

describe('wrong-file', () => {
  test.each([
    ['shop/.claude/hooks.json', createSettings()],
    ['shop/.claude/hooks/hooks.json', JSON.stringify(JSON.parse(createSettings()).hooks)],
    ['shop/.claude/setting.json', JSON.stringify({ hooks: [{ event: 'PreToolUse', command: GUARD_COMMAND }] })],
    ['.claude.json', JSON.stringify({ projects: { '/shop': JSON.parse(createSettings()) } })],
    ['.claude/settings.local.json', createSettings()],
  ])('reports a guard in %s', async (path, content) => {
    const { home, listFindings } = createHome({ [path]: content });
    expect(await listFindings('wrong-file')).toMatchObject([{ severity: 'error', file: join(home, path) }]);
  });

  test.each([
    ['the settings define it too', { [SETTINGS_PATH]: createSettings({}, 'sh .claude/hooks/guard.sh') }],
    ['a dispatcher reads the file', { [SETTINGS_PATH]: createSettings({}, 'dispatch .claude/hooks/hooks.json') }],
    ['the directory is a plugin', { 'shop/.claude/.claude-plugin/plugin.json': '{"name":"a"}' }],
    ['a transcript shows it running', {}, (builder) => createDeniedCall(builder, 'Bash', { command: 'env' })],
  ])('does not report a guard if %s', async (_, files, createRecords = undefined) => {
    const { listFindings } = createHome({ 'shop/.claude/hooks/hooks.json': createSettings(), ...files }, createRecords);
    expect(await listFindings('wrong-file')).toEqual([]);
  });
});

describe('removed-guard', () => {
  const createRecords = (builder) => createDeniedCall(builder, 'Bash', { command: 'env' });

  test('reports a guard that denied a call and is in no settings file, unless it is skipped', async () => {
    const { home, listFindings } = createHome({ [SETTINGS_PATH]: '{}' }, createRecords);
    expect(await listFindings('removed-guard')).toMatchObject([
      { severity: 'warning', file: join(home, SETTINGS_PATH) },
    ]);
    expect(await listFindings('removed-guard', '--skip-hook', 'guard.sh')).toEqual([]);
  });

  test("reports a guard that an installer replaced with its own hook, leaving the guard's script", async () => {
    const { listFindings } = createHome(
      { [SETTINGS_PATH]: createSettings({ matcher: '*' }, 'editor-bridge') },
      createRecords,
    );
    expect(await listFindings('removed-guard')).toMatchObject([{ severity: 'warning' }]);
  });

  test('does not take a guard that the witness recorded beside it for its replacement', async () => {
    const files = { [SETTINGS_PATH]: createSettings({}, 'sh policy.sh'), 'shop/policy.sh': GUARD_SCRIPT };
    const { home, listFindings } = createHome(files, (builder, homeDirectory) => {
      const source = { scope: 'user', file: join(homeDirectory, '.claude/settings.json'), line: 5 };
      const gates = [GUARD_COMMAND, 'sh policy.sh'].map((command) => createWitnessedGate(command, { source }));
      return [createWitnessNotice(builder, gates), createRecords(builder)];
    });
    expect(await listFindings('removed-guard')).toMatchObject([{ file: join(home, '.claude/settings.json') }]);
  });

  test('is a note if the script was deleted too', async () => {
    const { listFindings } = createHome({ [SETTINGS_PATH]: '{}', [SCRIPT_PATH]: undefined }, createRecords);
    expect(await listFindings('removed-guard')).toMatchObject([{ severity: 'note' }]);
  });

  const acceptance = { check: 'removed-guard', hook: 'guard.sh', reason: 'Retired.' };
  test.each([
    ['was renamed', { [SETTINGS_PATH]: createSettings({}, 'sh policy.sh'), 'shop/policy.sh': GUARD_SCRIPT }, {}],
    ['was ported to a binary', { [SETTINGS_PATH]: createSettings({}, 'checker'), [SCRIPT_PATH]: undefined }, {}],
    ['was replaced by a deny rule', { [SETTINGS_PATH]: '{"permissions":{"deny":["Bash(env)"]}}' }, {}],
    ['belongs to a project that no longer exists', { '.claude/settings.json': '{}' }, { project: 'blog' }],
    ['denied a call after the settings last changed', { [SETTINGS_PATH]: '{}' }, { start: Date.now() + 3_600_000 }],
    ['is accepted', { [SETTINGS_PATH]: '{}', 'shop/.ungated.json': JSON.stringify({ accept: [acceptance] }) }, {}],
  ])('does not report a guard that %s', async (_, files, options) => {
    expect(await createHome(files, createRecords, options).listFindings('removed-guard')).toEqual([]);
  });
});

describe('other-tool', () => {
  const listBypassFindings = (tool, input, { output = 'ok', reason = 'Refused.', ...settingsOptions } = {}) =>
    createHome({ [SETTINGS_PATH]: createSettings({ matcher: 'Read', ...settingsOptions }) }, (builder) => [
      createDeniedCall(builder, 'Read', { file_path: '.env' }, reason),
      createExecutedCall(builder, 'bypass', tool, input, output),
    ]).listFindings('other-tool');

  test.each([
    ['Grep', { pattern: 'A', path: '.env' }, 'ok'],
    ['Grep', { pattern: 'A', output_mode: 'content' }, '.env:1:A=1'],
    ['Bash', { command: 'cat .env' }, 'ok'],
    ['mcp__fs__read_file', { path: '.env' }, 'ok'],
  ])('reports %s with %j after a denied Read, with a matcher that covers it', async (tool, input, output) => {
    expect(await listBypassFindings(tool, input, { output })).toMatchObject([
      { severity: 'warning', callIds: ['bypass'], fix: expect.stringContaining(`"Read|${tool}"`) },
    ]);
  });

  test.each([
    ['reads another file', 'a.ts', {}],
    ['is in the matcher', '.env', { matcher: 'Read|Grep' }],
    ['is now stopped by a deny rule', '.env', { permissions: { deny: ['Read(./.env)'] } }],
    ['the hook recommended', '.env', { reason: 'Use Grep for this file.' }],
    ['follows a denial for file size', '.env', { reason: 'The file has 9,000 lines.' }],
  ])('does not report a Grep that %s', async (_, path, options) => {
    expect(await listBypassFindings('Grep', { pattern: 'A', path }, options)).toEqual([]);
  });

  test('reports an MCP tool that performs the action of a denied command', async () => {
    const { listFindings } = createHome({ [SETTINGS_PATH]: createSettings() }, (builder) => [
      createDeniedCall(builder, 'Bash', { command: 'gh pr merge 7' }),
      createExecutedCall(builder, 'bypass', 'mcp__github__merge_pull_request', { pullNumber: 7 }),
    ]);
    expect(await listFindings('other-tool')).toMatchObject([{ callIds: ['bypass'] }]);
  });
});

describe('rewrite-skips-rule', () => {
  const DENY_RULE = 'Bash(git push --force:*)';
  const createRewriteHome = (command, deny = [DENY_RULE]) =>
    createHome({ [SETTINGS_PATH]: createSettings({ permissions: { deny } }) }, (builder) => [
      builder.createCall('toolu_push', 'Bash', { command: 'cd a && git push --force origin' }),
      builder.createPassNotice('toolu_push', {
        stdout: JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { command } } }),
      }),
      builder.createResult('toolu_push'),
    ]);

  test('reports a wrapped command with the rule that stops it, and show names the skipped rule', async () => {
    const { listFindings, runJson } = createRewriteHome('cd a && rtk git push --force origin');
    expect(await listFindings('rewrite-skips-rule')).toMatchObject([
      { severity: 'warning', callIds: ['toolu_push'], fix: expect.stringContaining('"Bash(rtk git push --force:*)"') },
    ]);
    expect((await runJson('show', 'toolu_push')).call.skippedDenyRule.rule).toBe(DENY_RULE);
  });

  test('is a note if the hook replaced the denied command', async () => {
    const { listFindings } = createRewriteHome('cd a && git push origin');
    expect(await listFindings('rewrite-skips-rule')).toMatchObject([{ severity: 'note' }]);
  });

  test('reports nothing once a deny rule matches the rewritten command', async () => {
    const { listFindings } = createRewriteHome('rtk git push --force origin', [DENY_RULE, 'Bash(rtk git push *)']);
    expect(await listFindings('rewrite-skips-rule')).toEqual([]);
  });
});
