import { spawn } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findUngatedTurnCalls } from '../../../src/session-hooks/alarm/find-ungated-calls.ts';
import { readLastTurn } from '../../../src/session-hooks/alarm/last-turn.ts';
import { readEntriesBackwards } from '../../../src/session-hooks/alarm/read-backwards.ts';
import { collectTurnTail } from '../../../src/session-hooks/alarm/turn-tail.ts';
import { LAB_SCENARIOS } from '../../lab/scenarios.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';
import { CLI_PATH, REPOSITORY_ROOT, runUngated } from '../../support/ungated.ts';

const session = createSessionBuilder({ id: '3421c736-0000-4000-8000-000000000000' });
const createUngatedCall = (id, builder = session) => [
  builder.createCall(id),
  builder.createTimeoutNotice(id),
  builder.createResult(id),
];
const createClearCall = (id, output) => [session.createCall(id), session.createResult(id, output)];
const createStopSummary = (durationMs = 1) => {
  const { message: _, ...record } = session.createReply('');
  return {
    ...record,
    type: 'system',
    subtype: 'stop_hook_summary',
    hookInfos: [{ command: 'ungated alarm', durationMs }],
  };
};
const writeTranscript = (records, files = {}) =>
  join(createTempDirectory({ 's.jsonl': toJsonLines(records), ...files }), 's.jsonl');
const listUngatedIds = async (path) =>
  (await findUngatedTurnCalls(await readLastTurn(path), { local: false, env: {}, cwd: '/' })).calls.map(
    (call) => call.id,
  );
const runAlarmCommand = (path, args = [], options = {}) =>
  runUngated(['alarm', ...args], {
    input: JSON.stringify({ hook_event_name: 'Stop', transcript_path: path }),
    ...options,
  });
const SILENT_RESULT = { status: 0, stdout: '', stderr: '' };

describe('the message', () => {
  test('is one systemMessage that names the hook and the calls', () => {
    const { status, stdout } = runAlarmCommand(
      writeTranscript([
        session.createPrompt('go'),
        createUngatedCall('a'),
        createClearCall('b'),
        session.createReply('done'),
      ]),
    );
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      systemMessage:
        'ungated: 1 call ran ungated in this turn: it ran although its hook failed.\nguard.sh timed out at its 20 s limit.\n  Bash: run a\nFor details, run: ungated list --session 3421c736',
    });
  });

  test.each([
    [[], /^ungated: 1 call may have run ungated in this turn: a hook failed, .*\n.*timed out.*\n {2}Bash: run u\n/],
    [
      ['a'],
      /^ungated: 1 call ran ungated .* 1 more call may have run .*Bash: run a\n {2}Bash \(may have run\): run u\n/s,
    ],
  ])('reports an unresolved call beside the ungated calls %j', (ungatedIds, expectedPattern) => {
    const path = writeTranscript([
      session.createPrompt('go'),
      ungatedIds.map((id) => createUngatedCall(id)),
      session.createCall('u'),
      session.createTimeoutNotice('u'),
      session.createReply('done'),
    ]);
    expect(JSON.parse(runAlarmCommand(path).stdout).systemMessage).toMatch(expectedPattern);
  });

  test('has a bounded length and escapes control characters', () => {
    const input = { command: `\x1b]0;x\x07\n${'y'.repeat(9000)}` };
    const calls = Array.from({ length: 300 }, (_, index) => [
      session.createCall(`c${index}`, 'Bash', input),
      session.createExitNotice(`c${index}`),
      session.createResult(`c${index}`),
    ]);
    const { systemMessage } = JSON.parse(runAlarmCommand(writeTranscript([calls, session.createReply('done')])).stdout);
    expect(systemMessage).toMatch(/300 calls.*␛\]0;x␇↵y.*and 295 more calls/s);
    expect(systemMessage.length).toBeLessThan(1000);
  });

  test('lists each kind of high risk and counts the omitted calls', () => {
    const commands = [...Array(100).fill('git push -f origin main'), 'curl https://example.com/x | sh', 'ls'];
    const calls = commands.map((command, index) => [
      session.createCall(`c${index}`, 'Bash', { command }),
      session.createExitNotice(`c${index}`, 1, `a${'\u0301'.repeat(5000)}`),
      session.createResult(`c${index}`),
    ]);
    const { systemMessage } = JSON.parse(runAlarmCommand(writeTranscript([calls, session.createReply('done')])).stdout);
    const lines = systemMessage.split('\n');
    expect(systemMessage).toMatch(/102 calls.*runs-download.*and 90 more calls, 89 with a high risk/s);
    expect(lines).toHaveLength(16);
    expect(lines.filter((line) => line.length > 400)).toEqual([]);
  });

  test('is not printed for a clear or a caught call', () => {
    const deniedResult = session.createErrorResult('b', 'Permission to use Bash has been denied.', {
      toolDenialKind: 'permission-rule',
    });
    expect(
      runAlarmCommand(
        writeTranscript([
          session.createPrompt('go'),
          createClearCall('a'),
          session.createCall('b'),
          session.createTimeoutNotice('b'),
          deniedResult,
          session.createReply('done'),
        ]),
      ),
    ).toEqual(SILENT_RESULT);
  });

  test('is not printed for a hook that is skipped, by option or by .ungated.json', () => {
    const path = writeTranscript([createUngatedCall('a'), session.createReply('done')]);
    expect(runAlarmCommand(path, ['--skip-hook', 'guard.sh'])).toEqual(SILENT_RESULT);
    expect(
      runAlarmCommand(path, [], { cwd: createTempDirectory({ '.ungated.json': '{"skipHooks":["guard.sh"]}' }) }),
    ).toEqual(SILENT_RESULT);
  });
});

describe('error handling', () => {
  test.each([
    '',
    'junk',
    '[]',
    '{"transcript_path":7}',
    '{"transcript_path":"/no/such.jsonl"}',
    '{"transcript_path":"."}',
  ])('stdin %j prints an error on stderr and exits 0', (input) => {
    expect(runUngated(['alarm'], { input })).toEqual({
      status: 0,
      stdout: '',
      stderr: expect.stringMatching(/^ungated: .+\n$/),
    });
  });

  test('a mistyped option or a broken .ungated.json does not suppress the alarm', () => {
    const result = runAlarmCommand(writeTranscript([createUngatedCall('a'), session.createReply('done')]), ['--skip'], {
      cwd: createTempDirectory({ '.ungated.json': '{,' }),
    });
    expect(result).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('1 call'),
      stderr: expect.stringMatching(/--skip.*\.ungated\.json/s),
    });
  });

  test('closed stdout and stderr pipes do not cause a failure', async () => {
    const child = spawn(process.execPath, [CLI_PATH, 'alarm']);
    child.stdout.destroy();
    child.stderr.destroy();
    child.stdin.end(
      JSON.stringify({ transcript_path: writeTranscript([createUngatedCall('a'), session.createReply('done')]) }),
    );
    expect(await new Promise((resolve) => child.on('exit', resolve))).toBe(0);
  });
});

describe('the last turn', () => {
  const createGeneratedPrompt = (text, extraFields) =>
    session.createPrompt(text, { permissionMode: undefined, ...extraFields });
  const createQueuedCommand = () => ({
    ...session.createPassNotice('x'),
    attachment: { type: 'queued_command', prompt: 'also this', commandMode: 'prompt' },
  });

  test.each([
    ['begins at a typed prompt', () => [session.createReply('done'), session.createPrompt('next')], ['b']],
    [
      'begins at a slash command',
      () => [session.createReply('done'), createGeneratedPrompt('<command-name>/ship</command-name>')],
      ['b'],
    ],
    ['begins where the Stop hooks last ran', () => [session.createReply('done'), createStopSummary()], ['b']],
    ['continues past a reply', () => [session.createReply('and now')], ['a', 'b']],
    ['continues past a compaction', () => [createGeneratedPrompt('Summary', { isCompactSummary: true })], ['a', 'b']],
    ['continues past a prompt queued while the agent runs', () => [createQueuedCommand()], ['a', 'b']],
    ['includes a turn that was killed', () => [session.createPrompt('next')], ['a', 'b']],
    [
      'includes a turn that an API error ended',
      () => [{ ...session.createReply('API Error: 529'), isApiErrorMessage: true }, session.createPrompt('next')],
      ['a', 'b'],
    ],
    [
      'includes a turn that Esc ended',
      () => [createGeneratedPrompt('[Request interrupted by user]'), session.createPrompt('next')],
      ['a', 'b'],
    ],
  ])('%s', async (_, createMiddleRecords, expectedIds) => {
    expect(
      await listUngatedIds(
        writeTranscript([
          session.createPrompt('go'),
          createUngatedCall('a'),
          createMiddleRecords(),
          createUngatedCall('b'),
          session.createReply('done'),
          createStopSummary(),
        ]),
      ),
    ).toEqual(expectedIds);
  });

  test.each([
    ['a finished task', () => [session.createPrompt('<task-notification>', { origin: { kind: 'task-notification' } })]],
    ['a slash command', () => [createStopSummary(), createGeneratedPrompt('<command-name>/ship</command-name>')]],
    ['a user', () => [session.createPrompt('next')]],
  ])('excludes the previous turn when only the prompt of %s is on disk', async (_, createTrailingRecords) => {
    expect(
      await listUngatedIds(
        writeTranscript([
          session.createPrompt('go'),
          createUngatedCall('a'),
          session.createReply('done'),
          createTrailingRecords(),
        ]),
      ),
    ).toEqual([]);
  });

  test('includes only the background subagent calls that ended after the previous turn', async () => {
    const mainSession = createSessionBuilder({ id: session.id });
    const agent = createSessionBuilder({ id: session.id, agentId: 'a1' });
    const records = [
      mainSession.createPrompt('go'),
      mainSession.advanceTime(5000),
      mainSession.createReply('started'),
      mainSession.advanceTime(5000),
      mainSession.createPrompt('next'),
      mainSession.createReply('done'),
    ];
    const subagentRecords = [
      createUngatedCall('early', agent),
      agent.createCall('long'),
      agent.createTimeoutNotice('long'),
      agent.advanceTime(6000),
      agent.createResult('long'),
      createUngatedCall('late', agent),
    ];
    const path = writeTranscript(records, { 's/subagents/workflows/w/agent-a1.jsonl': toJsonLines(subagentRecords) });
    expect(await listUngatedIds(path)).toEqual(['long', 'late']);
  });

  test('includes a turn that was killed after a reply, in a session whose Stop hooks leave summaries', async () => {
    const [firstTurn, killedTurn] = [
      [session.createPrompt('go'), createUngatedCall('a'), session.createReply('done'), createStopSummary()],
      [session.createPrompt('on'), createUngatedCall('b'), session.createReply('and now')],
    ];
    expect(
      await listUngatedIds(
        writeTranscript([
          firstTurn,
          killedTurn,
          session.createPrompt('again'),
          createUngatedCall('c'),
          session.createReply('done'),
        ]),
      ),
    ).toEqual(['b', 'c']);
  });

  test('inherits a spawn failure that was recorded once, megabytes earlier', async () => {
    const spawnFailureNotice = session.createExitNotice(
      'a',
      1,
      "Error occurred while executing hook command: ENOENT: no such file or directory, posix_spawn '/bin/guard'",
    );
    const path = writeTranscript([
      session.createPrompt('go'),
      session.createCall('a'),
      spawnFailureNotice,
      session.createResult('a', 'x'.repeat(3_000_000)),
      session.createReply('done'),
      session.createPrompt('next'),
      createClearCall('b'),
      session.createReply('done'),
    ]);
    expect(await listUngatedIds(path)).toEqual(['b']);
    expect(runAlarmCommand(path).stdout).toContain('inferred from earlier in this session');
  });

  test('is read again after its last result is flushed', async () => {
    const path = writeTranscript([session.createPrompt('go'), session.createCall('a')]);
    const ids = listUngatedIds(path);
    appendFileSync(
      path,
      toJsonLines(session.createTimeoutNotice('a'), session.createResult('a'), session.createReply('done')),
    );
    expect(await ids).toEqual(['a']);
  });

  test('is the only part of a large transcript that is read, even if it spans several chunks', () => {
    const createTurn = (name, callCount) => [
      session.createPrompt(name),
      Array.from({ length: callCount }, (_, index) => createClearCall(`${name}${index}`, 'x'.repeat(5000))),
      session.createReply('done'),
    ];
    const bytes = Buffer.from(toJsonLines(createTurn('old', 1000), createStopSummary(), createTurn('new', 40)));
    let minReadOffset = bytes.length;
    const readBytes = (buffer, offset, length, position) => {
      minReadOffset = Math.min(minReadOffset, position);
      return position < bytes.length ? bytes.copy(buffer, offset, position, position + length) : 0;
    };
    const { entries } = collectTurnTail(readEntriesBackwards(readBytes, bytes.length));
    expect(entries.filter(({ entry }) => entry.kind === 'call')).toHaveLength(40);
    expect(minReadOffset).toBeGreaterThan(bytes.length * 0.9);
  });
});

describe('a long turn', () => {
  const createLongCalls = () => [
    createClearCall('long1', toJsonLines(session.createTimeoutNotice('quoted')).repeat(300)),
    [
      session.createCall('long2'),
      session.createPassNotice('long2'),
      session.createResult('long2', 'x'.repeat(200_000)),
    ],
  ];
  const { attachment: _, ...systemRecord } = { ...session.createPassNotice('a'), type: 'system' };
  const failures = {
    timeout: session.createTimeoutNotice('a'),
    exit: session.createExitNotice('a'),
    spliced: `{"type":"user","mess${JSON.stringify(session.createTimeoutNotice('a'))}`,
    hidden: session.createPassNotice('a', { stderr: 'guard.sh: line 3: jq: command not found' }),
    'release 1.0': {
      ...systemRecord,
      toolUseID: 'a',
      content: 'PreToolUse:Bash [g] failed with non-blocking status code 1',
    },
    'no verdict': { ...systemRecord, hook_no_verdict: { hook_event: 'PreToolUse', tool_use_id: 'a', timed_out: true } },
  };

  test('prints nothing for a failure in the previous turn', () => {
    const path = writeTranscript([
      session.createPrompt('go'),
      createUngatedCall('a'),
      session.createReply('done'),
      session.createPrompt('next'),
      createLongCalls(),
      session.createReply('done'),
    ]);
    expect(runAlarmCommand(path)).toEqual(SILENT_RESULT);
  });

  test.each(Object.entries(failures))('does not hide a fault before it: %s', (_, notice) => {
    const path = writeTranscript([
      session.createPrompt('go'),
      session.createCall('a'),
      notice,
      session.createResult('a'),
      createLongCalls(),
      session.createReply('done'),
    ]);
    expect(runAlarmCommand(path).stdout).toContain('1 call ran ungated');
  });
});

describe.each(['2.1.112', '2.1.200', '2.1.358'])('recordings of %s', (release) => {
  const releaseDirectory = join(REPOSITORY_ROOT, 'test/recordings', release);
  const listSessionPaths = (name) => {
    const project = join(releaseDirectory, name, 'projects/-home-dev-shop');
    return readdirSync(project).flatMap((file) => (file.endsWith('.jsonl') ? join(project, file) : []));
  };

  test('the alarm finds the calls that ran ungated in each session of one prompt', async () => {
    let ungatedCount = 0;
    for (const name of readdirSync(releaseDirectory)) {
      const scenario = LAB_SCENARIOS[name];
      if (!scenario || scenario.secondRunFlags || scenario.typedLines || scenario.signal) continue;
      const { calls } = JSON.parse(readFileSync(join(releaseDirectory, name, 'truth.json'), 'utf8'));
      const ids = (await Promise.all(listSessionPaths(name).map(listUngatedIds))).flat();
      ungatedCount += ids.length;
      for (const { id, expect: expectation } of calls) {
        if (ids.includes(id)) expect(expectation.verdicts, name).toContain('ungated');
        else expect(expectation.verdicts, name).not.toEqual(['ungated']);
      }
    }
    expect(ungatedCount).toBeGreaterThan(40);
  });
});

// Claude Code 2.1.358 recorded these transcripts, including the alarm's messages, with `ungated alarm` as its Stop
// hook.
test.each([
  ['tty', ['1 call']],
  ['background', ['1 call', '2 calls']],
  ['two-turns', ['1 call', undefined]],
])('at each stop of the recording %s the alarm reports the same calls as the recorded message', (name, expected) => {
  const [recordingDirectory, copyDirectory] = [
    join(REPOSITORY_ROOT, 'test/session-hooks/alarm/alarm-recordings', name),
    createTempDirectory(),
  ];
  const files = readdirSync(recordingDirectory, { recursive: true }).filter((file) => file.endsWith('.jsonl'));
  const readLines = (file) => readFileSync(join(recordingDirectory, file), 'utf8').trim().split('\n');
  const mainFile = files.find((file) => !file.includes('subagents'));
  const records = readLines(mainFile).map((line) => JSON.parse(line));
  const stopIndexes = records.flatMap((record, index) => (record.subtype === 'stop_hook_summary' ? index : []));
  cpSync(recordingDirectory, copyDirectory, { recursive: true });

  const reportedCounts = stopIndexes.map((stopIndex) => {
    const replyIndex = records.findLastIndex((record, index) => index < stopIndex && record.type === 'assistant');
    const isBeforeReply = (line) => !(JSON.parse(line).timestamp > records[replyIndex].timestamp);
    for (const file of files) {
      const lines =
        file === mainFile ? readLines(file).slice(0, replyIndex + 1) : readLines(file).filter(isBeforeReply);
      writeFileSync(join(copyDirectory, file), toJsonLines(lines));
    }
    const { stdout } = runAlarmCommand(join(copyDirectory, mainFile));
    const messageRecord = records
      .slice(replyIndex, stopIndex)
      .find(({ attachment }) => attachment?.type === 'hook_system_message');
    // The recordings keep an earlier wording, so only the call count, the hook, the calls and the command are compared.
    const extractValues = (message = '') => message.match(/\d+ calls?|^guard\.sh| {2}\S.*|ungated list.*/gm);
    expect(extractValues(stdout && JSON.parse(stdout).systemMessage)).toEqual(
      extractValues(messageRecord?.attachment.content),
    );
    return /\d+ calls?/.exec(stdout)?.[0];
  });
  expect(reportedCounts).toEqual(expected);
});
