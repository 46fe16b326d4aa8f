import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, GUARD_COMMAND, toJsonLines } from '../../support/transcript.ts';
import { runUngated } from '../../support/ungated.ts';

const INLINE_GUARD = 'grep sudo >/dev/null && exit 2; exit 0';
const GUARD_SCRIPT = `#!/bin/sh\n${INLINE_GUARD}\n`;
const createHook = (command, fields = {}) => ({ type: 'command', command, ...fields });

function createTestHost(hooks, { scope = 'project', files = {}, otherEvents = {} } = {}) {
  const settingsPath = scope === 'user' ? '.claude/settings.json' : 'shop/.claude/settings.json';
  const home = createTempDirectory({
    '.claude/projects/shop/.keep': '',
    'shop/.claude/hooks/guard.sh': GUARD_SCRIPT,
    [settingsPath]: JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks }], ...otherEvents } }, null, '\t'),
    ...files,
  });
  const cwd = join(home, 'shop');
  chmodSync(join(cwd, '.claude/hooks/guard.sh'), 0o755);
  const env = { ...process.env, HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') };
  const runCommand = (...args) => {
    const { status, stdout } = runUngated(args, { cwd, env });
    return { status, output: stdout.replace(/\s+/g, ' ') };
  };
  const readText = () => readFileSync(join(home, settingsPath), 'utf8');
  return {
    readText,
    runCommand,
    runSetup: (...args) => runCommand('setup', '--scope', scope, ...args),
    listOnFailureValues: () => JSON.parse(readText()).hooks.PreToolUse[0].hooks.map((hook) => hook.onFailure),
    writeSession: (createRecords, version) =>
      writeFileSync(
        join(home, '.claude/projects/shop/session.jsonl'),
        toJsonLines(createRecords(createSessionBuilder({ cwd, version, start: Date.now() + 60_000 }))),
      ),
  };
}

test('--fail-closed needs consent, is idempotent, and --remove keeps only its field', () => {
  const host = createTestHost([createHook(GUARD_COMMAND)]);
  const originalText = host.readText();
  const { status, output } = host.runSetup('--fail-closed');
  expect([status, host.readText()]).toEqual([2, originalText]);
  expect(output).toContain('Add "onFailure": "block" to guard.sh');
  expect(output).not.toContain('timing wrappers');
  host.runSetup('--fail-closed', '--time-gates', '--yes');
  const changedText = host.readText();
  expect(changedText).toContain('echo . >&2');
  expect([host.runSetup('--fail-closed', '--time-gates').status, host.readText()]).toEqual([0, changedText]);
  expect(host.runSetup('--remove', '--fail-closed', '--yes').status).toBe(2);
  host.runSetup('--remove', '--yes');
  expect(host.readText()).toBe(originalText.replace('guard.sh"', 'guard.sh",\n\t\t\t\t\t\t"onFailure": "block"'));
});

test('only synchronous PreToolUse hooks that can deny a call get the field', () => {
  const host = createTestHost(
    [
      createHook(INLINE_GUARD),
      createHook(INLINE_GUARD, { async: true }),
      createHook(INLINE_GUARD, { asyncRewake: true }),
      createHook(INLINE_GUARD, { onFailure: 'continue' }),
      createHook('cat >> /dev/null'),
      createHook(`echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'`),
      { type: 'prompt', prompt: 'Deny unsafe commands' },
    ],
    { otherEvents: { PostToolUse: [{ hooks: [createHook(INLINE_GUARD)] }] } },
  );
  host.runSetup('--fail-closed', '--yes');
  expect(host.listOnFailureValues().slice(0, 4)).toEqual(['block', undefined, undefined, 'continue']);
  expect(host.readText().match(/onFailure/g)).toHaveLength(2);
});

test('each guard that could deny every call is left out and named, even if its finding is accepted', () => {
  const createScriptHook = (name) => createHook(`sh "$CLAUDE_PROJECT_DIR"/${name}`);
  const cases = [
    [createHook('.claude/hooks/guard.sh'), 'is a relative path'],
    [createScriptHook('absent.sh'), 'There is no such file'],
    [createHook('absent-program || exit 2'), 'absent-program is not installed'],
    [createHook('"$HOOKS_DIR"/check.sh'), 'depends on a variable'],
    [createHook('grep -q sudo && exit 2'), 'The command ends with a test'],
    [createScriptHook('final.sh'), 'final.sh ends with a test'],
    [createScriptHook('library.sh'), 'relative path ./lib.sh'],
    [createScriptHook('variable.sh'), 'without the variable POLICY_NAME'],
  ];
  const files = {
    'shop/.ungated.json': JSON.stringify({ accept: [{ check: 'relative-path', reason: 'No cd is used' }] }),
    'shop/final.sh': 'grep -q sudo && {\n  echo no >&2\n  exit 2\n}\n',
    'shop/library.sh': `. ./lib.sh\n${INLINE_GUARD}\n`,
    'shop/variable.sh': `set -eu\necho "$POLICY_NAME" >&2\n${INLINE_GUARD}\n`,
    'shop/working.sh': `set -eu\nINPUT=$(cat)\necho "$INPUT \${LEVEL:-1} $HOME" | ${INLINE_GUARD}\n`,
  };
  const host = createTestHost([createScriptHook('working.sh'), ...cases.map(([hook]) => hook)], { files });
  const { status, output } = host.runSetup('--fail-closed', '--yes');
  expect([status, host.listOnFailureValues()]).toEqual([0, ['block', ...cases.map(() => undefined)]]);
  for (const [, expectedReason] of cases) expect(output).toContain(expectedReason);
});

test('a user guard that needs a file of the project is left out', () => {
  const host = createTestHost([createHook(GUARD_COMMAND), createHook(INLINE_GUARD)], { scope: 'user' });
  expect(host.runSetup('--fail-closed', '--yes').output).toContain('It runs in every project');
  expect(host.listOnFailureValues()).toEqual([undefined, 'block']);
});

test('a guard that the transcripts show failing is left out until it passes', () => {
  const host = createTestHost([createHook(GUARD_COMMAND)]);
  const createFailure = (session) => [
    session.createCall('a'),
    session.createExitNotice('a'),
    session.createResult('a'),
  ];
  host.writeSession(createFailure);
  expect(host.runSetup('--fail-closed', '--yes').output).toContain('has not passed since');
  expect(host.listOnFailureValues()).toEqual([undefined]);
  expect(host.runCommand('hooks').output).toContain('ungated setup --fail-closed --scope project');
  host.writeSession((session) => [
    createFailure(session),
    [session.createCall('b'), session.createPassNotice('b'), session.createResult('b')],
  ]);
  host.runSetup('--fail-closed', '--yes');
  expect(host.listOnFailureValues()).toEqual(['block']);
});

test('setup says when the release ignores the field or rejects its value', () => {
  const host = createTestHost([createHook(GUARD_COMMAND), createHook(INLINE_GUARD, { onFailure: 'deny' })]);
  host.writeSession((session) => [session.createCall('a'), session.createResult('a')], '2.1.200');
  const { output } = host.runSetup('--fail-closed', '--yes');
  expect(output).toContain('Claude Code 2.1.200, which ignores "onFailure"');
  expect(output).toContain('reject its "onFailure" value');
  expect(host.listOnFailureValues()).toEqual(['block', 'deny']);
});
