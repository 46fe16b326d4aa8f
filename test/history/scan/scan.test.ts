import { execFileSync } from 'node:child_process';
import { appendFileSync, renameSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { writeHistory } from '../../../bench/history.ts';
import { countVerdicts } from '../../../src/history/coverage.ts';
import { createHistoryReader } from '../../../src/history/history-reader.ts';
import { summarizeScan } from '../../support/arbitrary-session.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, scanFiles, scanPaths, toJsonLines } from '../../support/transcript.ts';
import { REPOSITORY_ROOT } from '../../support/ungated.ts';

const createUngatedTranscript = (id, builder = createSessionBuilder()) =>
  toJsonLines(builder.createCall(id), builder.createTimeoutNotice(id), builder.createResult(id));
const summarizeProblems = ({ problems }) => problems.map(({ path, kind, reason }) => [basename(path), kind, reason]);

test('reads the transcripts, subagent files, gzip files and exports in a directory, but not saved tool output', async () => {
  const { calls, problems } = await scanFiles({
    'p/s.jsonl': createUngatedTranscript('a'),
    'p/s/subagents/deep/agent-1.jsonl': createUngatedTranscript('b'),
    'p/s/subagents/deep/agent-1.meta.json': '{"agentType":"x"}',
    'p/s/tool-results/saved.jsonl': createUngatedTranscript('no'),
    'p/old.JSONL.gz': gzipSync(createUngatedTranscript('c')),
    'p/export.json': createUngatedTranscript('d'),
    'p/session.gz': gzipSync(createUngatedTranscript('e')),
    'p/run.log.1': createUngatedTranscript('f'),
    'p/sessions-index.json': '{\n  "entries": []\n}',
    'p/empty.jsonl': '',
  });
  expect([calls.map((call) => call.id).sort(), problems]).toEqual([['a', 'b', 'c', 'd', 'e', 'f'], []]);
});

test('reads the subagent directory of a named session file', async () => {
  const root = createTempDirectory({
    's.jsonl': createUngatedTranscript('a'),
    's/subagents/agent-1.jsonl': createUngatedTranscript('b'),
    'other.jsonl': createUngatedTranscript('c'),
  });
  expect((await scanPaths([join(root, 's.jsonl')])).calls.map((call) => call.id)).toEqual(['a', 'b']);
});

test.each([
  ['plain', Buffer.from],
  ['gzip', gzipSync],
])('evidence from %s stdin can be read after the scan', async (_, encodeText) => {
  const { findCall, evidence } = await scanPaths(['-'], {
    stdin: Readable.from([encodeText(createUngatedTranscript('a'))]),
  });
  expect(evidence.readInput(findCall('a'))).toEqual({ command: 'run a' });
});

test('reports a non-transcript file as ignored if it was discovered, and as unreadable if it was named', async () => {
  const root = createTempDirectory({
    'a.jsonl': createUngatedTranscript('a'),
    'b.jsonl': '{"type":"event","payload":{}}\n',
    'c.jsonl': Buffer.from(`\uFEFF${createUngatedTranscript('c')}`, 'utf16le'),
    'd.zip': 'PK',
  });
  const history = await scanPaths([root]);
  expect(summarizeProblems(history).sort()).toEqual([
    ['b.jsonl', 'ignored', 'not a Claude Code transcript'],
    ['c.jsonl', 'unreadable', 'it is UTF-16; save it as UTF-8'],
    ['d.zip', 'ignored', 'an archive; unpack it first'],
  ]);
  expect([history.files.length, history.damage]).toEqual([1, []]);
  expect(summarizeProblems(await scanPaths([join(root, 'b.jsonl'), join(root, 'gone')]))).toEqual([
    ['gone', 'unreadable', 'no such file or directory'],
    ['b.jsonl', 'unreadable', 'not a Claude Code transcript'],
  ]);
});

test('symlink loops, dangling links and pipes in a directory do not abort the scan', async () => {
  const root = createTempDirectory({ 'p/a.jsonl': createUngatedTranscript('a') });
  symlinkSync(root, join(root, 'p/loop'));
  symlinkSync('self.jsonl', join(root, 'self.jsonl'));
  symlinkSync('nowhere', join(root, 'dangling.jsonl'));
  execFileSync('mkfifo', [join(root, 'pipe.jsonl')]);
  const history = await scanPaths([root, root]);
  expect([history.calls.length, history.files.length]).toEqual([1, 1]);
  expect(summarizeProblems(history).map(([name, kind]) => `${name} ${kind}`)).toEqual([
    'dangling.jsonl unreadable',
    'pipe.jsonl ignored',
    'self.jsonl unreadable',
  ]);
});

test('reads the intact part of a truncated gzip file and reports the truncation', async () => {
  const compressedBytes = gzipSync(
    Array.from({ length: 3000 }, (_, index) => createUngatedTranscript(`c${index}`)).join(''),
  );
  const history = await scanFiles({ 'a.jsonl.gz': compressedBytes.subarray(0, compressedBytes.length / 2) });
  expect(history.calls.length).toBeGreaterThan(1000);
  expect(summarizeProblems(history)).toEqual([
    ['a.jsonl.gz', 'unreadable', 'the gzip data is damaged (unexpected end of file)'],
  ]);
});

test('rejects a gzip bomb and reads the next file', async () => {
  const gzipMember = gzipSync(Buffer.alloc(16 << 20));
  const history = await scanFiles({
    'a.jsonl.gz': Buffer.concat(Array(640).fill(gzipMember)),
    'b.jsonl.gz': gzipSync(createUngatedTranscript('b')),
  });
  expect([history.calls.length, summarizeProblems(history)]).toEqual([
    1,
    [['a.jsonl.gz', 'unreadable', expect.stringContaining('500 times its size')]],
  ]);
});

test.each([
  ['is deleted', rmSync, 'no such file or directory'],
  ['is truncated', (path) => truncateSync(path, 10), 'it shrank while it was being read'],
])('a file that %s during the scan is reported', async (_, changeFile, reason) => {
  const root = createTempDirectory({
    'a.jsonl': createUngatedTranscript('a'),
    'b.jsonl': createUngatedTranscript('b'),
  });
  const onProgress = vi.fn().mockImplementationOnce(() => changeFile(join(root, 'b.jsonl')));
  const history = await scanPaths([root], { taskBytes: 5000, onProgress });
  expect([history.calls.length, summarizeProblems(history)]).toEqual([1, [['b.jsonl', 'unreadable', reason]]]);
});

test('returns no evidence from a file that changed after the scan', async () => {
  const { findCall, evidence } = await scanFiles(createUngatedTranscript('a'));
  writeFileSync(findCall('a').context.file.path, createUngatedTranscript('b'));
  expect([evidence.readInput(findCall('a')), evidence.problems[0].reason]).toEqual([
    undefined,
    expect.stringContaining('changed'),
  ]);
});

test('since skips only sessions in which no file has a later mtime or ctime', async () => {
  const root = createTempDirectory({ 'a.jsonl': createUngatedTranscript('a') });
  utimesSync(join(root, 'a.jsonl'), 0, 0);
  expect((await scanPaths([root], { since: Date.now() - 60_000 })).olderFileCount).toBe(0);
  const tomorrowMs = Date.now() + 86_400_000;
  writeFileSync(join(root, 'b.jsonl'), createUngatedTranscript('b'));
  utimesSync(join(root, 'b.jsonl'), tomorrowMs / 1000, tomorrowMs / 1000);
  vi.useFakeTimers({ toFake: ['Date'], now: tomorrowMs });
  onTestFinished(() => vi.useRealTimers());
  const history = await scanPaths([root], { since: tomorrowMs - 60_000 });
  expect([history.olderFileCount, history.calls.map((call) => call.id)]).toEqual([1, ['b']]);
});

test('flags the calls that match flag and records the lines that match words, across tasks', async () => {
  const builder = createSessionBuilder();
  const text = toJsonLines(
    builder.createCall('a'),
    builder.createResult('a', 'a Needle'),
    builder.createCall('b', 'Write', { file_path: '/x/.env' }),
    builder.createResult('b', 'NEEDLE'),
  );
  const { calls, files } = await scanFiles(text, {
    flagPattern: /\.env$/,
    words: ['needle'],
    passageQuery: { pattern: /needle/i, includesResults: true },
    taskBytes: 300,
  });
  expect([calls.map((call) => call.isFlagged), files[0].passageMatches.map((hit) => hit.line)]).toEqual([
    [false, true],
    [2, 4],
  ]);
});

describe('workers', () => {
  const workerPath = join(REPOSITORY_ROOT, 'dist/worker.cjs');
  const crashingWorkerSource = `const { workerData } = require('node:worker_threads'); Atomics.add(workerData.tasks.counters, 0, 1); throw new Error('dead');`;

  test.each([
    ['that succeed', () => workerPath],
    [
      'that crash after claiming a task',
      () => join(createTempDirectory({ 'dying.cjs': crashingWorkerSource }), 'dying.cjs'),
    ],
  ])('%s give the same result as a single thread', async (_, getWorkerPath) => {
    const generatedHistory = writeHistory({ directory: createTempDirectory(), megabytes: 10, faultCount: 30 });
    const threadedHistory = await scanPaths([generatedHistory.root], {
      workerCount: 2,
      isBackground: true,
      taskBytes: 200_000,
      workerFile: pathToFileURL(getWorkerPath()),
    });
    expect(countVerdicts(threadedHistory.calls)).toMatchObject({
      ungated: generatedHistory.ungatedCount,
      caught: generatedHistory.caughtCount,
      blind: 0,
    });
    expect(summarizeScan(threadedHistory, { includesPositions: true })).toEqual(
      summarizeScan(await scanPaths([generatedHistory.root]), { includesPositions: true }),
    );
  });
});

describe('follow mode', () => {
  async function followTranscript(text) {
    const root = createTempDirectory({ 'a.jsonl': text });
    const scan = { paths: [root], detail: 'gates', follow: true };
    const reader = createHistoryReader({ scan, namedPaths: [root], env: process.env, cwd: root });
    const readCallSummaries = async () => {
      const { calls, damage } = await reader.readAll();
      return [...calls.map((call) => `${call.id} ${call.verdict} line ${call.line}`), ...damage];
    };
    return { root, path: join(root, 'a.jsonl'), look: readCallSummaries, reader };
  }

  test('a partially written line is read once complete, and a running call is not blind', async () => {
    const builder = createSessionBuilder();
    const [callLines, resultLines] = [
      toJsonLines(builder.createPrompt('go'), builder.createCall('a')),
      toJsonLines(builder.createTimeoutNotice('a'), builder.createResult('a')),
    ];
    const { root, path, look: readCallSummaries } = await followTranscript(callLines + resultLines.slice(0, 100));
    expect(await readCallSummaries()).toEqual([]);
    appendFileSync(path, resultLines.slice(100));
    writeFileSync(join(root, 'b.jsonl'), createUngatedTranscript('b'));
    expect(await readCallSummaries()).toEqual(['a ungated line 2', 'b ungated line 1']);
  });

  test('a call with no result is blind once its session has a later turn', async () => {
    const builder = createSessionBuilder();
    const { look: readCallSummaries } = await followTranscript(
      toJsonLines(builder.createCall('a'), builder.createPrompt('again')),
    );
    expect(await readCallSummaries()).toEqual(['a blind line 1']);
  });

  test('a file that is rewritten with longer content is read from its start', async () => {
    const { path, look: readCallSummaries } = await followTranscript(createUngatedTranscript('a'));
    await readCallSummaries();
    writeFileSync(path, createUngatedTranscript('b') + createUngatedTranscript('c'));
    expect((await readCallSummaries()).slice(1)).toEqual(['b ungated line 1', 'c ungated line 4']);
  });

  test('a gzip file is read once it is complete, and again when it is replaced', async () => {
    const { root, look: readCallSummaries } = await followTranscript('');
    const writeAndReadTwice = async (bytes) => {
      writeFileSync(join(root, 'b.jsonl.gz'), bytes);
      await readCallSummaries();
      return readCallSummaries();
    };
    const compressedBytes = gzipSync(createUngatedTranscript('a'));
    expect(await writeAndReadTwice(compressedBytes.subarray(0, 60))).toEqual([]);
    expect(await writeAndReadTwice(compressedBytes)).toEqual(['a ungated line 1']);
    expect(await writeAndReadTwice(gzipSync(createUngatedTranscript('b') + createUngatedTranscript('c')))).toHaveLength(
      3,
    );
  });

  test('a file that is renamed keeps its calls, and is followed under its new name', async () => {
    const { root, path, look: readCallSummaries, reader } = await followTranscript(createUngatedTranscript('a'));
    await readCallSummaries();
    renameSync(path, join(root, 'old.jsonl'));
    appendFileSync(join(root, 'old.jsonl'), createUngatedTranscript('b'));
    writeFileSync(path, createUngatedTranscript('c'));
    expect((await readCallSummaries()).sort()).toEqual(['a ungated line 1', 'b ungated line 4', 'c ungated line 1']);
    const { calls, evidence } = await reader.readAll();
    const inputs = calls.map((call) => evidence.readInput(call)?.command);
    expect(inputs.sort()).toEqual(['run a', 'run b', 'run c']);
  });

  test('a file that is replaced is read from its start', async () => {
    const { path, look: readCallSummaries } = await followTranscript(
      createUngatedTranscript('a') + createUngatedTranscript('b'),
    );
    await readCallSummaries();
    writeFileSync(path, createUngatedTranscript('c'));
    expect((await readCallSummaries()).at(-1)).toBe('c ungated line 1');
  });
});

test('among several paths, reports a path without a transcript but not an overlapping path', async () => {
  const root = createTempDirectory({ 'ann/p/a.jsonl': createUngatedTranscript('a'), 'cy/notes.txt': '' });
  const history = await scanPaths(['ann', 'ann/p', 'cy'].map((path) => join(root, path)));
  expect(summarizeProblems(history)).toEqual([['cy', 'ignored', 'it holds no transcript']]);
});

test('reports an inaccessible directory regardless of its name', async () => {
  const root = createTempDirectory({ 'a.jsonl': createUngatedTranscript('a') });
  symlinkSync('a.jsonl/inside', join(root, 'team'));
  symlinkSync('nowhere', join(root, 'latest'));
  expect(summarizeProblems(await scanPaths([root])).map(([name, kind]) => `${name} ${kind}`)).toEqual([
    'latest ignored',
    'team unreadable',
  ]);
});
