import { mkdirSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngated } from '../support/ungated.ts';

const CONFIG = JSON.stringify({
  skipHooks: ['guard.sh'],
  accept: [
    { risk: 'force-push', reason: 'Reviewed.' },
    { check: 'missing-script', reason: 'Reviewed.' },
  ],
});
const NOT_APPLIED_PATTERN = /\.ungated\.json was not applied.* call at .*\.jsonl:\d+/;

function createProject() {
  const root = createTempDirectory({
    'shop/.ungated.json': CONFIG,
    'shop/.claude/settings.json': serializeHookSettings(createCommandHandler('sh "$CLAUDE_PROJECT_DIR"/missing.sh')),
  });
  const cwd = join(root, 'shop');
  const transcriptPath = join(root, 'claude/projects/shop/session.jsonl');
  const writeTranscript = (path, ...records) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, toJsonLines(records));
  };
  const runCommand = (args, options) =>
    runUngated(args, {
      cwd,
      env: { HOME: root, CLAUDE_CONFIG_DIR: join(root, 'claude'), CLAUDE_PROJECT_DIR: cwd },
      input: JSON.stringify({ transcript_path: transcriptPath }),
      ...options,
    });
  /** Writes a session with `firstTurn`, and a second turn with an ungated force push. */
  const writeSession = (builder, firstTurn, path = transcriptPath) =>
    writeTranscript(
      path,
      firstTurn,
      builder.createReply('Done.'),
      builder.createPrompt('Push.'),
      builder.createCall(`push-${builder.id}`, 'Bash', { command: 'git push -f origin main' }),
      builder.createTimeoutNotice(`push-${builder.id}`),
      builder.createResult(`push-${builder.id}`),
      builder.createReply('Done.'),
    );
  return { root, cwd, transcriptPath, runCommand, writeSession, writeTranscript };
}

const createCompletedCall = (builder, tool, input) => [builder.createCall('a', tool, input), builder.createResult('a')];
const createConfigWrite = (builder) =>
  createCompletedCall(builder, 'Write', { file_path: '.ungated.json', content: CONFIG });

test.each([
  ['Edit', { file_path: '.ungated.json' }, true],
  ['Bash', { command: 'cd src && echo {} > ../.ungated.json' }, true],
  ['Bash', { command: 'mv /tmp/x .ungated.json' }, true],
  ['Bash', { command: 'ln -sf /tmp/x .ungated.json' }, true],
  ['Bash', { command: 'ln .ungated.json alias' }, true],
  ['Bash', { command: 'cp x "$DIRECTORY/.ungated.json"' }, true],
  ['Bash', { command: `node -e "fs.writeFileSync('.ungated.json', '{}')"` }, true],
  ['mcp__fs__move_file', { source: 'x', destination: '.ungated.json' }, true],
  ['Bash', { command: 'echo {} > ~/shop/.ungated.json' }, true],
  ['Bash', { command: 'echo {} > ~/other/.ungated.json' }, false],
  ['Bash', { command: 'echo {} > "$HOME/.ungated.json"' }, false],
  ['Read', { file_path: '.ungated.json' }, false],
  ['Bash', { command: 'cat .ungated.json && git add .ungated.json' }, false],
  ['Write', { file_path: 'fixtures/.ungated.json', content: '{}' }, false],
  ['Write', { file_path: 'README.md', content: 'See .ungated.json.' }, false],
])('%s %j in an earlier turn counts as a change: %s', (tool, input, isChange) => {
  const { cwd, runCommand, writeSession } = createProject();
  const builder = createSessionBuilder({ cwd });
  writeSession(builder, createCompletedCall(builder, tool, input));
  expect(NOT_APPLIED_PATTERN.test(runCommand(['alarm']).stdout)).toBe(isChange);
  expect(runCommand(['list', '--check']).status).toBe(isChange ? 1 : 0);
});

test('a denied write is not a change', () => {
  const { cwd, runCommand, writeSession } = createProject();
  const builder = createSessionBuilder({ cwd });
  writeSession(builder, [
    builder.createCall('a', 'Write', { file_path: '.ungated.json' }),
    builder.createErrorResult('a', 'Denied.', { toolDenialKind: 'permission-rule' }),
  ]);
  expect(runCommand(['list', '--check']).status).toBe(0);
});

test("a subagent's write to the target of a symbolic link is a change", () => {
  const { cwd, transcriptPath, runCommand, writeSession, writeTranscript } = createProject();
  renameSync(join(cwd, '.ungated.json'), join(cwd, 'target.json'));
  symlinkSync('target.json', join(cwd, '.ungated.json'));
  const builder = createSessionBuilder({ cwd });
  writeSession(builder, []);
  writeTranscript(
    transcriptPath.replace('.jsonl', '/subagents/agent-a1.jsonl'),
    createCompletedCall(createSessionBuilder({ cwd, id: builder.id, agentId: 'a1' }), 'Edit', {
      file_path: 'target.json',
    }),
  );
  expect(runCommand(['alarm']).stdout).toMatch(NOT_APPLIED_PATTERN);
});

test.each([
  ['during a command', -150, 1],
  ['after the last call', -60_000, 0],
  ['before the session', 60_000, 0],
])('a file whose ctime is %s', (_, startOffsetMs, expectedStatus) => {
  const { cwd, runCommand, writeSession } = createProject();
  const start = Math.round(statSync(join(cwd, '.ungated.json')).ctimeMs) + startOffsetMs;
  const builder = createSessionBuilder({ cwd, start });
  writeSession(builder, createCompletedCall(builder, 'Bash', { command: './script.sh' }));
  const { status, stderr } = runCommand(['list', '--check']);
  expect([status, stderr.includes('save it again')]).toEqual([expectedStatus, expectedStatus === 1]);
});

test.each([
  ['is still running', { backgroundTaskId: 'b1' }, undefined, 1],
  ['ends after the change', { backgroundTaskId: 'b1' }, 90_000, 1],
  ['ended before the change', { backgroundTaskId: 'b1' }, 30_000, 0],
  ['was never started', {}, undefined, 0],
])('a file that changed after a call whose background task %s', (_, toolUseResult, taskDurationMs, expectedStatus) => {
  const { cwd, runCommand, writeSession } = createProject();
  const start = Math.round(statSync(join(cwd, '.ungated.json')).ctimeMs) - 60_000;
  const builder = createSessionBuilder({ cwd, start });
  const createTaskEnd = () => ({
    type: 'queue-operation',
    operation: 'enqueue',
    timestamp: new Date(start + taskDurationMs).toISOString(),
    sessionId: builder.id,
    content:
      '<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>a</tool-use-id>\n<status>completed</status>\n</task-notification>',
  });
  writeSession(builder, [
    builder.createCall('a', 'Bash', { command: './script.sh' }),
    builder.createResult('a', 'ok', { toolUseResult }),
    taskDurationMs ? createTaskEnd() : [],
    builder.advanceTime(120_000),
  ]);
  expect(runCommand(['list', '--check']).status).toBe(expectedStatus);
  expect(NOT_APPLIED_PATTERN.test(runCommand(['alarm']).stdout)).toBe(expectedStatus === 1);
});

test.each([true, false])('accepted risks and findings are ignored only after a change (%s)', (isChange) => {
  const { root, cwd, runCommand, writeSession } = createProject();
  const builder = createSessionBuilder({ cwd });
  writeSession(builder, isChange ? createConfigWrite(builder) : []);
  const risks = runCommand(['risks', '--risk', 'force-push', '--check']);
  expect([risks.status, NOT_APPLIED_PATTERN.test(risks.stderr)]).toEqual([Number(isChange), isChange]);
  expect(NOT_APPLIED_PATTERN.test(runCommand(['witness']).stdout)).toBe(isChange);
  for (const directory of [cwd, root]) {
    const { stdout, stderr } = runCommand(['hooks'], { cwd: directory });
    expect([stdout.includes('There is no such file'), NOT_APPLIED_PATTERN.test(stderr)]).toEqual([isChange, isChange]);
  }
});

test('the file still applies to the other sessions', () => {
  const { cwd, transcriptPath, runCommand, writeSession } = createProject();
  const builder = createSessionBuilder({ cwd });
  writeSession(builder, createConfigWrite(builder));
  writeSession(createSessionBuilder({ cwd }), [], transcriptPath.replace('session.jsonl', 'other.jsonl'));
  expect(JSON.parse(runCommand(['list', '--format', 'json']).stdout).calls).toMatchObject([
    { id: `push-${builder.id}` },
  ]);
});

test.each([
  ['list', '--check=strict'],
  ['risks', '--risk', 'force-push', '--check=strict'],
])('%s fails a strict check if an entry that one session added hides a call of another', (...args) => {
  const { cwd, transcriptPath, runCommand, writeSession, writeTranscript } = createProject();
  const builder = createSessionBuilder({ cwd });
  writeSession(createSessionBuilder({ cwd }), [], transcriptPath.replace('session.jsonl', 'other.jsonl'));
  expect(runCommand(args).status).toBe(0);
  writeTranscript(transcriptPath, createConfigWrite(builder));
  expect(runCommand(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('still apply to the calls') });
});

test.each(['.ungated.json', '../.ungated.json'])('a change to %s may have removed a custom rule', (file) => {
  const { cwd, transcriptPath, runCommand, writeTranscript } = createProject();
  const content = JSON.stringify({ rules: [{ name: 'refunds', match: 'Bash(shopctl other *)', level: 'high' }] });
  writeFileSync(join(cwd, '.ungated.json'), '{}');
  writeFileSync(join(cwd, file), content);
  const builder = createSessionBuilder({ cwd });
  const args = ['list', '--risk', 'refunds', '--check=strict'];
  writeTranscript(transcriptPath, createCompletedCall(builder, 'Read', { file_path: file }));
  expect(runCommand(args)).toMatchObject({ status: 0, stderr: '' });
  writeTranscript(transcriptPath, createCompletedCall(builder, 'Write', { file_path: file, content }));
  expect(runCommand(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('may have lost entries') });
  expect(runCommand(['list', '--check=strict'])).toMatchObject({ status: 0, stderr: '' });
});
