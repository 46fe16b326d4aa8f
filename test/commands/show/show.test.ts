import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, toJsonLines } from '../../support/transcript.ts';
import { runUngated, runUngatedJson } from '../../support/ungated.ts';

const session = createSessionBuilder({ id: 'abc-session' });
const subagent = createSessionBuilder({ id: session.id, agentId: 'a1', start: START_TIME_MS + 5000 });
const editInput = { file_path: '/home/dev/shop/a.js', old_string: 'keep\nold', new_string: 'keep\nnew' };
const cwd = createTempDirectory({
  's.jsonl': toJsonLines(
    [
      session.createPrompt('First'),
      session.createPrompt('Fix the total'),
      session.createReply('x'.repeat(600_000)),
      session.createPrompt('<task-notification>done', { origin: { kind: 'task-notification' } }),
    ],
    [
      session.createCall('toolu_01edit', 'Edit', editInput),
      session.createExitNotice('toolu_01edit', 1, 'no jq', { tool: 'Edit' }),
      session.createResult('toolu_01edit', 'Edited.'),
    ],
    [
      { type: 'ai-title', aiTitle: 'Totals', sessionId: session.id },
      session.advanceTime(60_000),
      session.createPrompt('Later'),
    ],
  ),
  's/subagents/agent-a1.jsonl': toJsonLines(
    subagent.createPrompt('Written by the agent'),
    subagent.createCall('toolu_01sub'),
    subagent.createResult('toolu_01sub', 'line\n'.repeat(100)),
  ),
});

test('a call is shown with its prompt, input, notices, result and reason, each with file and line', () => {
  expect(runUngated(['show', '01e', 's.jsonl'], { cwd }).stdout).toMatchInlineSnapshot(`
    "RAN UNGATED  Edit  toolu_01edit
    guard.sh failed with exit 1, which does not deny a call. The call ran anyway, in the default permission mode.

    Time             2027-01-03 10:00:00 UTC
    Session          abc-session
    Directory        /home/dev/shop
    Branch           main
    Hook record      hook failed s.jsonl:6
    Permission mode  default
    Claude Code      2.1.358

    Prompt, 2027-01-03 10:00:00 UTC
      s.jsonl:2
      Fix the total

    Input
      s.jsonl:5
      file_path: /home/dev/shop/a.js
        keep
      - old
      + new

    PreToolUse hook: guard.sh failed with exit 1, which does not deny a call
      s.jsonl:6
      command: "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
      timing: ran for 5 ms, recorded 100 ms after the call was requested
      stderr: Failed with non-blocking status code: no jq

    Result: succeeded, 200 ms after the call was requested
      s.jsonl:7
      Edited.
    "
  `);
});

test("a subagent's call has the last user prompt that precedes it", () => {
  expect(runUngatedJson(['show', 'toolu_01sub', '.'], { cwd }).call.prompt).toMatchObject({
    text: 'Fix the total',
    evidence: { line: 2 },
  });
});

test('a long result is truncated with a note, unless --full is given', () => {
  expect(runUngated(['show', '01sub', cwd]).stdout).toContain('more lines; --expand shows all');
  expect(runUngated(['show', '01sub', cwd, '--full']).stdout.match(/^ {2}line$/gm)).toHaveLength(100);
});

test('a session is shown as its calls in order', () => {
  expect(runUngated(['show', 'ABC', cwd]).stdout).toMatch(
    /Title +Totals\n.*01edit +ran ungated.*01sub +no hook failure.*Coverage/s,
  );
});

test('an ambiguous or unknown id is rejected', () => {
  expect(runUngated(['show', 'toolu_01', cwd])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/matches 2 IDs.*toolu_01edit.*toolu_01sub/s),
  });
  expect(runUngated(['show', 'zzz', cwd])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no call or session'),
  });
});

test("a denial's reason is printed without truncation", () => {
  const session = createSessionBuilder();
  const reason = Array.from({ length: 300 }, (_, index) => `rule ${index} forbids this`).join('\n');
  const denialResult = session.createErrorResult('toolu_d', `PreToolUse:Bash hook error: [./guard.sh]: ${reason}`, {
    toolDenialKind: 'permission-rule',
  });
  const { stdout } = runUngated([
    'show',
    'toolu_d',
    createTempDirectory({ 's.jsonl': toJsonLines(session.createCall('toolu_d'), denialResult) }),
  ]);
  expect(new Set(stdout.match(/rule \d+ forbids this/g)).size).toBe(300);
});

test('a session in Markdown is its whole conversation with verdicts, redacted and without wrappers', () => {
  const session = createSessionBuilder({ id: 'talk' });
  const records = [
    session.createPrompt('<local-command-caveat>ignore</local-command-caveat>'),
    session.createPrompt('Deploy with TOKEN=k3Jd8sLq0ZxV7bNm2'),
    session.createReply('On it.'),
    [session.createCall('a'), session.createTimeoutNotice('a'), session.createResult('a', 'deployed')],
  ];
  const { stdout } = runUngated([
    'show',
    'talk',
    createTempDirectory({ 's.jsonl': toJsonLines(records) }),
    '--format',
    'markdown',
  ]);
  expect(stdout).toMatch(/## User.*TOKEN=\[REDACTED\].*## Claude.*On it\..*UNGATED.*timed out.*deployed/s);
  expect(stdout).not.toContain('caveat');
});
