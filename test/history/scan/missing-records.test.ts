import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Random } from '../../../bench/history-random.ts';
import { listCalls } from '../../../src/index.ts';
import { parseJson } from '../../../src/transcript/json.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, linkParentUuids, scanFiles, toJsonLines } from '../../support/transcript.ts';
import { CLI_PATH, runUngated } from '../../support/ungated.ts';

const listVerdicts = ({ calls }) => calls.map((call) => call.verdict);

/** Returns the records of an ungated call, a clear call, and a call whose gate has a success notice. */
function createSessionRecords(builder = createSessionBuilder()) {
  return linkParentUuids(
    builder.createPrompt('go'),
    builder.createCall('a'),
    builder.createTimeoutNotice('a'),
    builder.createResult('a'),
    builder.createCall('b'),
    builder.createResult('b'),
    builder.createCall('c'),
    builder.createPassNotice('c'),
    builder.createResult('c'),
    builder.createReply('done'),
  );
}

test('no random deletion that corrupts a line makes an ungated call clear', async () => {
  const random = new Random(1);
  const files = {};
  while (Object.keys(files).length < 1500) {
    const [builder, fileIndex] = [createSessionBuilder(), Object.keys(files).length];
    const [firstId, secondId, thirdId] = ['a', 'b', 'c'].map((name) => `${name}${fileIndex}`);
    const text = toJsonLines(
      linkParentUuids(
        [
          builder.createPrompt('go "on" \\'),
          builder.createCall(firstId),
          builder.createReply('{and}'),
          builder.createTimeoutNotice(firstId),
          builder.createResult(firstId, '[x]\n'),
        ],
        [
          builder.createCall(secondId),
          builder.createCall(thirdId),
          builder.createPassNotice(secondId, { event: 'PostToolUse' }),
          builder.createExitNotice(secondId),
          builder.createTimeoutNotice(thirdId),
          builder.createResult(secondId),
          builder.createResult(thirdId),
          builder.createReply('done'),
        ],
      ),
    );
    const startOffset = random.nextInt(text.length);
    const damagedText =
      text.slice(0, startOffset) + text.slice(startOffset + 1 + random.nextInt(random.pickItem([20, 600, 2500])));
    if (damagedText.split('\n').some((line) => line && parseJson(line) === undefined))
      files[`${fileIndex}.jsonl`] = damagedText;
  }
  const { calls, damage } = await scanFiles(files);
  expect(calls.filter((call) => call.verdict === 'clear').map((call) => call.id)).toEqual([]);
  expect(new Set(damage.map(({ file }) => file)).size).toBe(1500);
});

test.each([
  ['hook_non_blocking_error', ['clear', 'blind', 'blind']],
  ['async_hook_response', ['blind', 'blind', 'clear']],
  ['hook_cancelled', ['clear', 'blind', 'clear']],
])('a truncated %s makes the calls that it may have applied to blind', async (type, expectedVerdicts) => {
  const builder = createSessionBuilder();
  const truncatedLine = toJsonLines(builder.createNotice(type, 'b')).slice(0, 170);
  const text = toJsonLines(
    builder.createCall('a'),
    builder.createResult('a'),
    builder.createCall('b'),
    truncatedLine,
    builder.createResult('b'),
    builder.createCall('c'),
    builder.createResult('c'),
  );
  expect(listVerdicts(await scanFiles(text))).toEqual(expectedVerdicts);
});

describe('a line with a deleted byte range', () => {
  const embedInTranscript = (builder, damagedLine) =>
    toJsonLines(
      builder.createCall('a'),
      builder.createResult('a'),
      builder.createCall('b'),
      damagedLine,
      builder.createResult('b'),
      builder.createCall('c'),
      builder.createResult('c'),
    );
  const spliceRecords = (headRecord, tailRecord) =>
    JSON.stringify(headRecord).slice(0, 60) + JSON.stringify(tailRecord).slice(-61);

  test.each([
    [
      'that includes the notice type',
      (builder) => spliceRecords(builder.createExitNotice('b'), builder.createExitNotice('b')),
    ],
    ['that spans lines', (builder) => spliceRecords(builder.createReply('before'), builder.createReply('after'))],
    [
      'that leaves a valid inner object',
      (builder) =>
        JSON.stringify(builder.createCall('x')).replace(/(?<="id":"x").*/, ',"type":"user","sessionId":"s"}'),
    ],
    ['that includes the start of the line', (builder) => JSON.stringify(builder.createExitNotice('b')).slice(-12)],
    [
      'from inside the type to the end of the line',
      (builder) => JSON.stringify(builder.createExitNotice('b')).replace(/_blocking.*/, ''),
    ],
    ['that includes the entire attachment', (builder) => ({ ...builder.createExitNotice('b'), attachment: undefined })],
  ])('%s makes every call blind, even if the file is duplicated', async (_, createDamagedLine) => {
    const builder = createSessionBuilder();
    const text = embedInTranscript(builder, createDamagedLine(builder));
    expect(listVerdicts(await scanFiles({ 'a.jsonl': text, 'b.jsonl': text }))).toEqual(['blind', 'blind', 'blind']);
  });

  test('makes every call blind in a pretty-printed file', async () => {
    const builder = createSessionBuilder();
    const records = [
      builder.createCall('a'),
      builder.createResult('a'),
      builder.createExitNotice('b'),
      builder.createCall('c'),
      builder.createResult('c'),
    ];
    const damagedText = JSON.stringify(records, null, 2).replace(/"attachment": \{[^}]*"exitCode/, '');
    expect(listVerdicts(await scanFiles(damagedText))).toEqual(['blind', 'blind']);
  });

  test('leaves other calls clear if both remaining parts belong to one result', async () => {
    const builder = createSessionBuilder();
    const { uuid } = builder.createReply('');
    const result = { ...builder.createResult('x', 'CUT'), parentUuid: uuid, sourceToolAssistantUUID: uuid };
    const damagedLine = JSON.stringify(result).replace('CUT"', '');
    expect(listVerdicts(await scanFiles(embedInTranscript(builder, damagedLine)))).toEqual(['clear', 'blind', 'clear']);
  });

  const assignToSubagent = (...records) =>
    records.flat().map((record) => ({ ...record, agentId: 'x', isSidechain: true }));
  const getVerdictsById = (history, ids) => [...ids].map((id) => history.findCall(id).verdict);

  test('in a subagent file makes the later calls of the session blind', async () => {
    const builder = createSessionBuilder();
    const [initialRecords, subagentRecords] = [
      [builder.createCall('a'), builder.createResult('a')],
      assignToSubagent(builder.createPrompt('go'), builder.createCall('b'), builder.createResult('b')),
    ];
    const mainTranscript = toJsonLines(initialRecords, builder.createCall('c'), builder.createResult('c'));
    const scanWithSubagent = async (text) =>
      getVerdictsById(await scanFiles({ 'a.jsonl': mainTranscript, 'agent-x.jsonl': text }), 'ac');
    expect(await scanWithSubagent(toJsonLines(subagentRecords.toSpliced(2, 0, 'main"}')))).toEqual(['clear', 'blind']);
    expect(await scanWithSubagent(toJsonLines(subagentRecords[0], 'main"}'))).toEqual(['blind', 'blind']);
  });

  test('in a session file makes a subagent call blind, since it may have contained an async response', async () => {
    const builder = createSessionBuilder();
    const files = {
      'a.jsonl': toJsonLines(builder.createPrompt('go'), 'main"}'),
      'agent-x.jsonl': toJsonLines(assignToSubagent(builder.createCall('b'), builder.createResult('b'))),
    };
    expect(getVerdictsById(await scanFiles(files), 'b')).toEqual(['blind']);
  });

  test.each(['0.jsonl', 'z.jsonl'])(
    'in the backup %s does not make calls that were later appended to the original blind',
    async (name) => {
      const builder = createSessionBuilder();
      const [originalLines, appendedLines] = [
        toJsonLines(builder.createCall('a'), builder.createResult('a')),
        toJsonLines(builder.createCall('b'), builder.createResult('b')),
      ];
      expect(
        getVerdictsById(
          await scanFiles({ [name]: `${originalLines}main"}`, 'a.jsonl': originalLines + appendedLines }),
          'ab',
        ),
      ).toEqual(['clear', 'clear']);
    },
  );
});

describe('a file with removed records', () => {
  const removeFaults = (records) => records.filter((record) => record.attachment?.type !== 'hook_cancelled');

  test.each([100, 1e6])(
    'is reported, and its calls without a notice are blind, in tasks of %i bytes',
    async (taskBytes) => {
      const { calls, damage } = await scanFiles(toJsonLines(removeFaults(createSessionRecords())), { taskBytes });
      expect(calls.map((call) => call.gap ?? call.verdict)).toEqual(['filtered-file', 'filtered-file', 'clear']);
      expect(damage).toMatchObject([{ line: 3, linkProblem: 'missing-parent' }]);
    },
  );

  test.each([
    ['no attachment', (record) => !record.attachment, ['blind', 'blind', 'blind'], [1]],
    ["its gates' notices", () => true, ['ungated', 'clear', 'clear'], []],
  ])(
    'is detected without parentUuid only if it lacks notices: %s',
    async (_, isRetained, expectedVerdicts, expectedLines) => {
      const records = createSessionRecords()
        .filter(isRetained)
        .map(({ parentUuid, ...record }) => record);
      for (const options of [{}, { taskBytes: 100 }, { skipsScanner: true }]) {
        const history = await scanFiles(toJsonLines(records), options);
        expect([listVerdicts(history), history.damage.map(({ line }) => line)]).toEqual([
          expectedVerdicts,
          expectedLines,
        ]);
      }
    },
  );

  test.each([null, ''])('is detected with every parentUuid set to %j only if it lacks notices', async (parentUuid) => {
    const records = createSessionRecords().map((record) => ({ ...record, parentUuid }));
    const filteredTranscript = toJsonLines(records.filter((record) => !record.attachment));
    for (const options of [{}, { taskBytes: 100 }, { skipsScanner: true }]) {
      const { calls, damage } = await scanFiles(filteredTranscript, options);
      expect(calls.map((call) => call.gap)).toEqual(['filtered-file', 'filtered-file', 'filtered-file']);
      expect(damage).toMatchObject([{ linkProblem: 'no-parent-field' }]);
      expect(listVerdicts(await scanFiles(toJsonLines(records), options))).toEqual(['ungated', 'clear', 'clear']);
    }
  });

  test.each([
    ['--', 'filtered-file'],
    ['{"parentUuid":"', 'filtered-file'],
    ['\0'.repeat(2000), undefined],
  ])(
    'is not reported as filtered only if the damage can account for every missing record: %#',
    async (line, expectedGap) => {
      const messageRecords = createSessionRecords().filter((record) => !record.attachment);
      const { calls } = await scanFiles(toJsonLines(messageRecords.toSpliced(1, 0, line)));
      expect(calls.map((call) => call.gap)).toEqual([expectedGap, expectedGap, expectedGap]);
    },
  );

  test.each([
    ['a complete file in reverse order', (lines) => lines.toReversed(), ['clear', 'clear', 'ungated']],
    ['the end of a file', (lines) => lines.slice(4), ['clear', 'clear']],
    ['a file with a damaged line', (lines) => lines.with(2, '{"parentUuid":"'), ['blind', 'clear', 'clear']],
  ])('is not reported for %s', async (_, editLines, expectedVerdicts) => {
    expect(listVerdicts(await scanFiles(toJsonLines(editLines(createSessionRecords())), { taskBytes: 900 }))).toEqual(
      expectedVerdicts,
    );
  });

  test.each(['0.jsonl', 'z.jsonl'])(
    'makes no call of the complete original blind, nor does a truncated backup, when named %s',
    async (name) => {
      const records = createSessionRecords();
      const fullTranscript = toJsonLines(records);
      const partialCopies = [
        toJsonLines(removeFaults(records)),
        fullTranscript.slice(0, fullTranscript.indexOf('run b')),
        toJsonLines(records.toSpliced(5, 0, '{"cut')),
      ];
      for (const partialCopy of partialCopies) {
        expect(listVerdicts(await scanFiles({ [name]: partialCopy, 'a.jsonl': fullTranscript }))).toEqual([
          'ungated',
          'clear',
          'clear',
        ]);
      }
    },
  );
});

describe('a log file in a directory', () => {
  const lines = createSessionRecords().map((record) => JSON.stringify(record));
  const timestamp = '2027-01-03T00:48:11.7600000Z';

  test.each([
    ['out.txt', lines],
    ['no-extension', lines],
    ['ci.txt', [`${timestamp} ##[group]Run claude -p "go"`, ...lines.map((line) => `${timestamp} ${line}`)]],
    [
      'journal',
      ['Jan  3 00:48:11 ci systemd[1]: Started.', ...lines.map((line) => `Jan  3 00:48:11 ci claude[7]: ${line}`)],
    ],
    ['compose.log', lines.map((line) => `agent-1  | ${line}\r`)],
    ['colour.out', lines.map((line) => `\x1b[32m[job]\x1b[0m ${line}\x1b[0m`)],
  ])('is read completely as %s', async (name, text) => {
    const history = await scanFiles({ [name]: toJsonLines(text), 'notes.md': 'tool_use', 'logo.png': '\x89PNG\0' });
    expect([listVerdicts(history), history.damage, history.problems]).toEqual([['ungated', 'clear', 'clear'], [], []]);
    expect(history.evidence.readInput(history.findCall('a'))).toEqual({ command: 'run a' });
  });

  test('is parsed as a JSON array after a banner line', async () => {
    const history = await scanFiles({ 'out.json': toJsonLines('npm warn', `[${lines}]`) });
    expect([listVerdicts(history), history.evidence.readInput(history.findCall('b'))]).toEqual([
      ['ungated', 'clear', 'clear'],
      { command: 'run b' },
    ]);
  });

  test.each([
    ['container-json.log', toJsonLines(lines.map((line) => ({ log: `${line}\n`, stream: 'stdout' })))],
    ['export.csv', toJsonLines(lines.map((line) => `1,"${line.replaceAll('"', '""')}"`))],
    ['jq.txt', toJsonLines(lines.map((line) => line.replaceAll('":"', '"\x1b[0m\x1b[1;39m:\x1b[0m\x1b[0;32m"')))],
    ['out', toJsonLines('banner', JSON.stringify(createSessionRecords(), null, 2))],
    ['out.txt', Buffer.from(`\uFEFF${toJsonLines(lines)}`, 'utf16le')],
  ])('is reported and fails a strict check if it cannot be parsed: %s', (name, text) => {
    const builder = createSessionBuilder();
    const root = createTempDirectory({
      [name]: text,
      'a.jsonl': toJsonLines(builder.createCall('x'), builder.createResult('x')),
    });
    expect(runUngated(['list', '--check=strict', root])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(name),
    });
  });

  test('with CR line endings is read, and the damage reason mentions CR', async () => {
    const history = await scanFiles(`${lines.join('\r')}\r`);
    expect([listVerdicts(history), history.damage[0].reason]).toEqual([
      ['ungated', 'clear', 'clear'],
      expect.stringContaining('CR'),
    ]);
  });
});

describe("another agent's log", () => {
  const codexLog = toJsonLines({ timestamp: '2027-01-03T10:00:00Z', type: 'session_meta', payload: {} });

  test('is skipped and counted', async () => {
    const root = createTempDirectory({
      'a.jsonl': toJsonLines(createSessionRecords()),
      'b.jsonl': codexLog,
      'c.json': '{\n  "info": {\n    "id": "ses_1"',
      'd.jsonl': toJsonLines({ type: 'session_start', id: 'a', title: 'New Session' }),
    });
    expect((await listCalls(root)).coverage).toMatchObject({ files: 1, otherAgentFiles: 3, ignoredFiles: 0 });
    expect(runUngated(['list', root])).toMatchObject({
      stdout: expect.stringContaining('3 logs of other coding tools'),
      stderr: '',
    });
  });

  test('does not prevent an appended transcript from being read', async () => {
    expect(listVerdicts(await scanFiles(codexLog + toJsonLines(createSessionRecords())))).toContain('ungated');
  });
});

test.skipIf(process.platform === 'win32').each(['list', 'hooks', 'timeouts', 'report'])(
  '%s succeeds when the working directory has been deleted',
  (command) => {
    const root = createTempDirectory({ 'a.jsonl': toJsonLines(createSessionRecords()), 'gone/x': '' });
    const shellArguments = [
      '-c',
      'rm -r "$PWD" && exec "$@"',
      'sh',
      process.execPath,
      CLI_PATH,
      command,
      join(root, 'a.jsonl'),
    ];
    const { status, stdout } = spawnSync('sh', shellArguments, { cwd: join(root, 'gone'), encoding: 'utf8' });
    expect([status, stdout]).toEqual([0, expect.stringContaining('guard.sh')]);
  },
);

test('the output is identical without WebAssembly', () => {
  const args = [
    'list',
    '--all',
    '--format',
    'jsonl',
    createTempDirectory({ 'a.jsonl': toJsonLines(createSessionRecords()) }),
  ];
  const { stdout } = spawnSync(process.execPath, ['--jitless', CLI_PATH, ...args], { encoding: 'utf8' });
  expect(stdout).toBe(runUngated(args).stdout);
});
