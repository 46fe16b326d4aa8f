import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatHookSubject } from '../../../src/views/calls/call-messages.ts';
import { createCommandHandler, serializeHookSettings } from '../../support/settings.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, GUARD_COMMAND, toJsonLines } from '../../support/transcript.ts';
import { runUngated, runUngatedJson } from '../../support/ungated.ts';

const SAMPLE_ARGS = ['hooks', 'samples/projects', '--settings', 'samples/shop/.claude/settings.json'];
const AUDIT_ARGS = ['hooks', '--settings', '.claude/settings.json', '--check'];
const ACCEPTING_CONFIG = JSON.stringify({
  accept: [{ check: 'short-timeout', hook: 'guard.sh', reason: 'Waiting costs more.' }],
});

function createProject(hook, extraFiles = {}) {
  const cwd = createTempDirectory({
    '.claude/settings.json': serializeHookSettings(hook),
    '.claude/hooks/guard.sh': '#!/bin/sh\nexit 2\n',
    ...extraFiles,
  });
  chmodSync(join(cwd, '.claude/hooks/guard.sh'), 0o755);
  return { cwd };
}

test("hooks reports the sample's outage, its cause and the findings", () => {
  const { stdout, status } = runUngated(SAMPLE_ARGS);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /^2 of 3 hooks that check tool calls failed \(gaurd.sh and guard.sh\), and 8 calls ran ungated/,
  );
  expect(stdout).toMatch(/gaurd.sh could not start from .*: 7 calls in 2 sessions, of which 6 ran ungated/);
  expect(stdout).not.toContain('First failure');
  expect(runUngated([...SAMPLE_ARGS, '--expand']).stdout).toMatch(/Edit: \S+\.claude\/settings\.json \(see \S+:48\)/);
  expect(runUngatedJson(SAMPLE_ARGS).findings.map(({ check }) => check)).toEqual(['dead-matcher', 'short-timeout']);
  expect(runUngated([...SAMPLE_ARGS, '--check']).status).toBe(1);
});

test('a path without --settings is not audited, and the output reports that', () => {
  const { stdout } = runUngated(['hooks', 'samples/projects']);
  expect(stdout).toMatch(/No settings were read.* --settings .*\n\nHOOK /);
  expect(stdout.match(/--settings/g)).toHaveLength(1);
  expect(runUngated(SAMPLE_ARGS).stdout).not.toContain('No settings were read');
});

test('a cause that explains only some failures of a hook gives the total from the table', () => {
  const { stdout } = runUngated([...SAMPLE_ARGS, '--expand']);
  expect(stdout.match(/Hook guard.sh: 1 failure with this cause \(and 1 with another\)/g)).toHaveLength(2);
  expect(stdout.match(/Last failure with this cause: /g)).toHaveLength(2);
  expect(stdout).toContain('Hook gaurd.sh: 7 failures');
});

test.each([
  ['run', 'The hook "run"'],
  ['entire hooks claude-code', 'The hook "entire hooks claude-code"'],
  ['guard.sh', 'guard.sh'],
  ['settings.json:9 (project shop)', 'The hook at settings.json:9 (project shop)'],
])('the hook name %s starts a sentence as "%s"', (hookName, expected) => {
  expect(formatHookSubject(hookName)).toBe(expected);
});

test('--hook filters the rows and the findings', () => {
  expect(runUngatedJson([...SAMPLE_ARGS, '--hook', 'no-keys'])).toMatchObject({
    hooks: [{ hook: 'no-keys.sh', traced: false }],
    findings: [{ check: 'dead-matcher' }],
    outages: [],
  });
});

test('a settings file is audited without transcripts, and passes --check if it has no findings', () => {
  expect(runUngated(AUDIT_ARGS, createProject(createCommandHandler(GUARD_COMMAND)))).toMatchObject({
    status: 0,
    stderr: '',
  });
  const shortTimeoutProject = createProject(createCommandHandler(GUARD_COMMAND, { timeout: 20 }));
  expect(runUngated(AUDIT_ARGS, shortTimeoutProject).status).toBe(1);
  expect(runUngatedJson(AUDIT_ARGS, shortTimeoutProject).findings).toMatchObject([
    { check: 'short-timeout', severity: 'warning', file: '.claude/settings.json', line: 10, hook: 'guard.sh' },
  ]);
  expect(runUngated(['hooks', '--settings', 'none.json']).status).toBe(2);
});

test('an accepted finding shows its reason in place of the warning, and is counted', () => {
  const { status, stdout } = runUngated(
    AUDIT_ARGS,
    createProject(createCommandHandler(GUARD_COMMAND, { timeout: 20 }), { '.ungated.json': ACCEPTING_CONFIG }),
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/1 finding is accepted.*\n {2}accepted short-timeout: Waiting costs more\./s);
  expect(stdout).not.toContain('warning');
});

test('the first line counts a skipped finding, also an accepted one', () => {
  const config = JSON.stringify({ ...JSON.parse(ACCEPTING_CONFIG), skipHooks: ['guard.sh'] });
  const { stdout } = runUngated(
    AUDIT_ARGS,
    createProject(createCommandHandler(GUARD_COMMAND, { timeout: 20 }), { '.ungated.json': config }),
  );
  expect(stdout).toMatch(/^The current settings have no findings; 1 finding is skipped\./);
});

test('the skipHooks of the working directory do not hide findings in a settings file outside it', () => {
  const file = join(createProject(createCommandHandler(GUARD_COMMAND, { timeout: 20 })).cwd, '.claude/settings.json');
  const cwd = createTempDirectory({ '.ungated.json': '{"skipHooks":["guard.sh"]}' });
  expect(runUngated(['hooks', '--settings', file, '--check'], { cwd }).status).toBe(1);
});

test('a token in the settings appears in no output', () => {
  const token = 'k3Jd8sLq0ZxV7bNm2';
  const url = `https://policy.example/check?token=${token}`;
  const hooks = [
    createCommandHandler(`API_TOKEN=${token} ${GUARD_COMMAND}`, { timeout: 20 }),
    { type: 'http', url, timeout: 20 },
  ];
  const malformedHook = { type: 'http', url, headers: `Authorization: Bearer ${token}` };
  const session = createSessionBuilder();
  const transcriptFiles = {
    's.jsonl': toJsonLines(
      session.createCall('a'),
      session.createTimeoutNotice('a', { command: url }),
      session.createResult('a'),
    ),
  };
  for (const runOptions of [createProject(hooks, transcriptFiles), createProject(malformedHook, transcriptFiles)]) {
    for (const args of [AUDIT_ARGS, ['timeouts', 's.jsonl', '--settings', '.claude/settings.json']]) {
      for (const format of ['table', 'json']) {
        const { stdout, stderr } = runUngated([...args, '--format', format], runOptions);
        expect(stdout).toMatch(/ettings|policy\.example/);
        expect(stdout + stderr).not.toContain(token);
      }
    }
  }
});

test('a settings file outside any project reports the missing variable', () => {
  const cwd = createTempDirectory({ 'copy.json': serializeHookSettings(createCommandHandler(GUARD_COMMAND)) });
  expect(runUngatedJson(['hooks', '--settings', 'copy.json'], { cwd }).unchecked).toMatchObject([
    { reason: expect.stringContaining('needs CLAUDE_PROJECT_DIR') },
  ]);
});

test("a project's accept entry applies from any working directory, and only to that project", () => {
  const hook = createCommandHandler(GUARD_COMMAND, { timeout: 20 });
  const [shop, blog] = [createProject(hook, { '.ungated.json': ACCEPTING_CONFIG }), createProject(hook)];
  const createTranscript = (session, id) => toJsonLines(session.createCall(id), session.createResult(id));
  const root = createTempDirectory({
    'projects/a/a.jsonl': createTranscript(createSessionBuilder(shop), 'a'),
    'projects/b/b.jsonl': createTranscript(createSessionBuilder(blog), 'b'),
  });
  expect(runUngatedJson(['hooks'], { cwd: root, env: { CLAUDE_CONFIG_DIR: root } })).toMatchObject({
    accepted: [{ file: join(shop.cwd, '.claude/settings.json'), reason: 'Waiting costs more.' }],
    findings: [{ file: join(blog.cwd, '.claude/settings.json') }, { check: 'not-set-up' }],
  });
});

test('without transcripts, the local settings are audited and the exit code is 2', () => {
  const { status, stdout, stderr } = runUngated(
    ['hooks'],
    createProject(createCommandHandler(GUARD_COMMAND, { async: true })),
  );
  expect([status, stdout, stderr]).toEqual([
    2,
    expect.stringContaining('error async-gate'),
    expect.stringContaining('no transcript found'),
  ]);
});

test('--check fails if a call lacks the trace of an --expect-hook guard', () => {
  const session = createSessionBuilder();
  const root = createTempDirectory({
    's.jsonl': toJsonLines(
      session.createCall('a'),
      session.createPassNotice('a'),
      session.createResult('a'),
      session.createCall('b'),
      session.createResult('b'),
    ),
  });
  expect(runUngated(['hooks', root, '--check']).status).toBe(0);
  expect(runUngated(['hooks', root, '--check', '--expect-hook', 'guard.sh'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/1 call has no record of the expected hook guard.sh.*run b/s),
  });
});

test('control characters in settings never reach the terminal', () => {
  const { stdout } = runUngated(
    AUDIT_ARGS,
    createProject(createCommandHandler('/no/\x1b]0;title\x07.sh', { if: 'Bash(\x1b[2J)' })),
  );
  expect(stdout).toContain('missing-script');
  expect(stdout).not.toContain('\x1b');
});

test('without transcripts, folded hooks are not reported as free of faults', () => {
  const hooks = [{ hooks: [{ type: 'command', command: 'true' }] }];
  const cwd = createTempDirectory({ 'settings.json': JSON.stringify({ hooks: { Stop: hooks, SessionStart: hooks } }) });
  const env = { HOME: cwd, CLAUDE_CONFIG_DIR: cwd };
  expect(runUngated(['hooks', '--settings', 'settings.json'], { cwd, env }).stdout).toMatch(
    /2 more hooks on \w+ and \w+;/,
  );
});

test.each([
  [1000, 0],
  [300_000, 1],
])('a guard with %i bytes of comments gives %i unchecked hooks', (byteCount, expectedCount) => {
  const handler = { type: 'command', command: 'sh "$CLAUDE_PROJECT_DIR"/guard.sh' };
  const cwd = createTempDirectory({
    '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [{ hooks: [handler] }] } }),
    'guard.sh': `${'# comment\n'.repeat(byteCount / 10)}exit 2\n`,
  });
  const { unchecked } = runUngatedJson(['hooks', '--settings', '.claude/settings.json'], { cwd });
  expect(unchecked).toHaveLength(expectedCount);
});
