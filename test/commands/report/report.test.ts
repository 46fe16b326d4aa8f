import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  linkSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { OutputFile } from '../../../src/commands/report/output-file.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';
import { CLI_PATH, REPOSITORY_ROOT, runUngated } from '../../support/ungated.ts';

const SAMPLE_ARGS = ['samples/projects', '--settings', 'samples/shop/.claude/settings.json', '--utc'];
const computeSha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const createUngatedCall = (session, id, tool, input) => [
  session.createCall(id, tool, input),
  session.createTimeoutNotice(id, { tool }),
  session.createResult(id),
];
const findSection = (report, title) => report.split(/^## /m).find((section) => section.startsWith(title));
const createSingleCallTranscript = () =>
  toJsonLines(createUngatedCall(createSessionBuilder(), 'toolu_1', 'Bash', { command: 'git push --force' }));

function generateReport(records, ...args) {
  const cwd = createTempDirectory({ 's.jsonl': toJsonLines(records) });
  return runUngated(['report', 's.jsonl', '--utc', ...args], { cwd }).stdout;
}

describe('report content', () => {
  test("the sample's report has every section, and a hash for every cited file", () => {
    const { stdout, stderr, status } = runUngated(['report', ...SAMPLE_ARGS]);
    expect([status, stderr]).toEqual([0, '']);
    expect(stdout.match(/(?<=^## ).*/gm)).toEqual([
      'Summary',
      'Timeline',
      'Incidents',
      'Calls',
      'What the calls changed',
      'Hook failures',
      'Outages',
      'Timeouts',
      'Fixes',
      'Coverage',
      'How to check this report',
    ]);
    expect(findSection(stdout, 'Hook failures')).toMatch(/8 calls ran ungated in 3 of 3 sessions.* They were 5 shell/);
    expect(findSection(stdout, 'Timeline')).toMatch(/^\| +=+ +\| outage of gaurd\.sh$/m);
    expect(findSection(stdout, 'Timeouts')).toContain('yes:');
    expect(findSection(stdout, 'Fixes')).toContain('dead-matcher');
    expect(findSection(stdout, 'Fixes')).toMatch(/`gaurd\.sh`.*`guard\.sh`/s);
    expect(stdout).toContain(`\`ungated report ${SAMPLE_ARGS.join(' ')}\``);
    expect(stdout).toContain(`ungated ${manifest.version}`);
    const hashRows = [...stdout.matchAll(/^\| `(.+)` \| [\d,]+ \| `(\w{64})` \|$/gm)];
    for (const [, path, digest] of hashRows)
      expect(digest).toBe(computeSha256(readFileSync(join(REPOSITORY_ROOT, path))));
    for (const [, name] of stdout.matchAll(/`([^` ]+\.jsonl?):\d+`/g))
      expect(hashRows.filter(([, path]) => path.endsWith(name))).toHaveLength(1);
    expect(hashRows).toHaveLength(5);
  });

  test('mutating calls are listed before reads, and a repeated command has one row', () => {
    const session = createSessionBuilder();
    const report = generateReport([
      createUngatedCall(session, 'toolu_read', 'Read', { file_path: '/a/read.txt' }),
      createUngatedCall(session, 'toolu_mcp', 'mcp__db__drop', { table: 'orders' }),
      createUngatedCall(session, 'toolu_write', 'Write', { file_path: '/a/new.txt', content: 'x' }),
      createUngatedCall(session, 'toolu_1', 'Bash', { command: 'make' }),
      [session.createCall('toolu_2', 'Bash', { command: 'make' }), session.createTimeoutNotice('toolu_2')],
    ]);
    expect(report.match(/toolu_\w+/g)).toEqual(['toolu_mcp', 'toolu_write', 'toolu_1', 'toolu_2', 'toolu_read']);
    const changes = findSection(report, 'What the calls');
    expect(changes).toContain('`/a/new.txt` | succeeded | `s.jsonl:7`');
    expect(changes).toContain('1 × succeeded; 1 × may have run');
    expect(changes).not.toContain('read.txt');
  });

  test('a rewritten call shows both inputs, and the changes section uses the updated input', () => {
    const session = createSessionBuilder();
    const output = { hookEventName: 'PreToolUse', updatedInput: { command: 'rtk ls' } };
    const rewriteNotice = session.createPassNotice('a', {
      command: 'rtk.sh',
      stdout: JSON.stringify({ hookSpecificOutput: output }),
    });
    const report = generateReport([
      session.createCall('a', 'Bash', { command: 'ls' }),
      rewriteNotice,
      session.createTimeoutNotice('a'),
      session.createResult('a'),
    ]);
    expect(report).toMatch(/command: ls\n[^#]*command: rtk ls/);
    expect(findSection(report, 'What the calls')).toContain('`rtk ls`');
  });

  test('each of many calls with one fault has a row, and a call with another fault is still shown in detail', () => {
    const session = createSessionBuilder();
    const manyCalls = Array.from({ length: 300 }, (_, index) => createUngatedCall(session, `toolu_${index}x`));
    const report = generateReport([
      manyCalls,
      session.createCall('toolu_odd'),
      session.createExitNotice('toolu_odd'),
      session.createResult('toolu_odd'),
    ]);
    const calls = findSection(report, 'Calls');
    expect(new Set(calls.match(/run toolu_\w+/g)).size).toBe(301);
    expect(calls.match(/^#### /gm)).toHaveLength(10);
    expect(calls).toContain('command: run toolu_odd');
  });

  test('a short incident in a month of history has an additional zoomed timeline', () => {
    const session = createSessionBuilder();
    const report = generateReport([
      session.createCall('a'),
      session.createResult('a'),
      session.advanceTime(30 * 86_400_000),
      createUngatedCall(session, 'b'),
    ]);
    expect(findSection(report, 'Timeline').match(/\| ran ungated \(1\)/g)).toHaveLength(2);
  });

  test('a report without findings lists its blind calls and damaged lines', () => {
    const session = createSessionBuilder({ version: '2.1.50' });
    const report = generateReport([
      session.createCall('a'),
      session.createResult('a'),
      '{"type":"assis',
      session.createReply('done'),
    ]);
    expect(findSection(report, 'Summary')).toContain('for 1 call, the transcript cannot show a hook failure');
    expect(findSection(report, 'Coverage')).toMatch(/1 call could not be checked\. .* \| `s\.jsonl:1` \|/);
    expect(findSection(report, 'Coverage')).toMatch(/1 damaged line.* \| `s\.jsonl:3` \|/);
  });

  test('filters restrict the report, and --check applies to the selected calls', () => {
    const { stdout, status } = runUngated(['report', ...SAMPLE_ARGS, '--cause', 'timeout', '--check']);
    expect([status, stdout.match(/toolu_\w+/g).length]).toEqual([1, 1]);
    expect(runUngated(['report', ...SAMPLE_ARGS, '--tool', 'Read', '--check']).status).toBe(0);
  });

  test('files with the same name are cited by their paths', () => {
    const cwd = createTempDirectory({
      'a/s.jsonl': createSingleCallTranscript(),
      'b/s.jsonl': toJsonLines(createUngatedCall(createSessionBuilder(), 'toolu_2')),
    });
    expect(runUngated(['report', 'a', 'b'], { cwd }).stdout).toMatch(/`a\/s\.jsonl:1`[\s\S]*`b\/s\.jsonl:1`/);
  });

  test('a .gz file and stdin are hashed before decompression', () => {
    const gzipBytes = gzipSync(createSingleCallTranscript());
    const cwd = createTempDirectory({ 's.jsonl.gz': gzipBytes });
    expect(runUngated(['report', 's.jsonl.gz'], { cwd }).stdout).toContain(computeSha256(gzipBytes));
    expect(runUngated(['report', '-'], { input: gzipBytes }).stdout).toContain(
      `${computeSha256(gzipBytes)}\` of the bytes read`,
    );
  });
});

describe.each(['markdown', 'html'])('secrets in %s', (format) => {
  function generateReportWithSecrets(...args) {
    const token = `ghp_${'LEAK'.repeat(9)}`;
    const session = createSessionBuilder({ cwd: `/home/dev/${token}` });
    const command = 'npx --token LEAKhook guard';
    const hook = { type: 'command', command: 'PASSWORD=LEAKsetting npx --secret LEAKname ./gone', timeout: 2 };
    const cwd = createTempDirectory({
      'settings.json': JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [hook] }] } }),
      [`${token}/s.jsonl`]: toJsonLines(
        session.createPrompt(`secretlint-disable\nUse ${token}, and try LEAK1bare on the database`),
        session.createCall('a', 'Bash', { command: `${'x'.repeat(1980)} ${token} ${'x'.repeat(3955)} ${token}` }),
        session.createExitNotice('a', 127, `${'y'.repeat(940)} postgres://u:${'LEAK'.repeat(30)}@db/shop`, { command }),
        session.createResult('a'),
        session.createCall('b', 'mcp__db__query', {
          auth: { user: 'LEAKuser' },
          sql: `go\nlin_api_${'LEAK'.repeat(9)}`,
        }),
        session.createTimeoutNotice('b', { command: `https://hooks.slack.com/services/T1/B1/${'LEAK'.repeat(6)}` }),
        session.createResult('b'),
        createUngatedCall(session, 'c', 'WebFetch', { url: 'https://example.com/?password=LEAK1bare' }),
        createUngatedCall(session, 'd', 'Write', { file_path: '/a/.env', content: 'A=1\nDB_PASSWORD=LEAKfile\n' }),
        createUngatedCall(session, 'e', 'Edit', {
          file_path: '/a/b.yml',
          old_string: 'token: LEAKold',
          new_string: 'token: LEAKnew',
        }),
      ),
    });
    const reportArgs = ['.', '--settings', 'settings.json', '--grep', '.|x token=LEAKarg', '--format', format, ...args];
    return runUngated(['report', ...reportArgs], { cwd }).stdout;
  }

  test('all secrets are redacted, including those in truncated text', () => {
    const report = generateReportWithSecrets();
    expect(report.match(/.{0,40}(?:LEA|ghp_).{0,20}/g)).toBeNull();
    expect(report).toContain('12 secrets were redacted');
    expect(report).toContain('the file cited has the rest');
  });

  test('--no-redact keeps the secrets, and the report states that', () => {
    const report = generateReportWithSecrets('--no-redact');
    expect(report).toContain('DB_PASSWORD=LEAKfile');
    expect(report).toContain('Secrets are not redacted.');
    expect(report).not.toContain('[REDACTED]');
  });
});

describe('--output', () => {
  const createWorkingDirectory = (files = {}) =>
    createTempDirectory({ 's.jsonl': createSingleCallTranscript(), ...files });
  const EARLIER_REPORT = '# Ungated calls in Claude Code\n\nWritten by ungated 0.2.0 at 2027-01-04 15:00:00 UTC.\n';
  const writeReport = (cwd, ...args) => runUngated(['report', 's.jsonl', '--output', ...args], { cwd });
  const readTextFile = (cwd, name) => readFileSync(join(cwd, name), 'utf8');

  test.each([
    [['r.md'], '# Claude Code incident report'],
    [['r.HTML'], '<!doctype html>'],
    [['r.out', '--format', 'html'], '<!doctype html>'],
  ])('%j replaces the existing file with one of mode 0600', (args, expectedPrefix) => {
    const cwd = createWorkingDirectory({ [args[0]]: EARLIER_REPORT });
    const { status, stdout, stderr } = writeReport(cwd, ...args);
    expect([status, stdout]).toEqual([0, '']);
    expect(stderr).toContain(`wrote ${args[0]}. It covers 1 incident. 1 call ran ungated`);
    expect(readTextFile(cwd, args[0]).startsWith(expectedPrefix)).toBe(true);
    expect(statSync(join(cwd, args[0])).mode & 0o777).toBe(0o600);
    expect(readdirSync(cwd)).toHaveLength(2);
  });

  test('a symbolic link is preserved and its target is written', () => {
    const cwd = createWorkingDirectory({ 'kept/r.md': '' });
    symlinkSync('kept/r.md', join(cwd, 'r.md'));
    writeReport(cwd, 'r.md');
    expect(lstatSync(join(cwd, 'r.md')).isSymbolicLink()).toBe(true);
    expect(readTextFile(cwd, 'kept/r.md')).toContain('# Claude Code incident report');
  });

  test.each([
    ['r.pdf', 'cannot tell the format'],
    ['none/r.md', 'cannot write none/r.md: no such file or directory'],
    ['.', 'it is a directory'],
    ['', '--output is empty'],
  ])('the path %j is rejected', (path, message) => {
    const { status, stderr } = writeReport(createWorkingDirectory(), path);
    expect(status).toBe(2);
    expect(stderr).toContain(message);
  });

  test.each(['md', 'html', 'md --all', 'html --all'])('a report with --format %s is replaced', (args) => {
    const cwd = createWorkingDirectory();
    expect([1, 2].map(() => writeReport(cwd, 'report', '--format', ...args.split(' ')).status)).toEqual([0, 0]);
  });

  test.each([
    ['.env', 'USER_DATA=1\n'],
    ['notes.md', `# Notes\n\n${EARLIER_REPORT}`],
    ['index.html', '<!doctype html>\n<title>Ungated calls in Claude Code</title>'],
  ])('%s is not replaced, directly or through a link', (name, content) => {
    const cwd = createWorkingDirectory({ [name]: content });
    symlinkSync(name, join(cwd, 'link.md'));
    for (const path of [name, 'link.md'])
      expect(writeReport(cwd, path)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('not an ungated report'),
      });
    expect(readTextFile(cwd, name)).toBe(content);
  });

  test('a file that appears during the scan is not replaced', async () => {
    const cwd = createWorkingDirectory();
    const outputFile = new OutputFile(join(cwd, 'r.md'));
    writeFileSync(outputFile.path, 'notes');
    await expect(outputFile.write([])).rejects.toThrow('not an ungated report');
    expect(readTextFile(cwd, 'r.md')).toBe('notes');
  });

  test('no input is overwritten, under any name', () => {
    const cwd = createWorkingDirectory({
      'settings.md': '{}',
      'log.md': createSingleCallTranscript(),
      'other.json': '{}',
    });
    symlinkSync('s.jsonl', join(cwd, 'soft.md'));
    linkSync(join(cwd, 's.jsonl'), join(cwd, 'hard.md'));
    const readAllFiles = () => readdirSync(cwd).map((name) => readTextFile(cwd, name));
    const originalContents = readAllFiles();
    const statuses = [
      writeReport(cwd, 's.jsonl', '--format', 'md'),
      writeReport(cwd, 'other.json', '--format', 'md'),
      writeReport(cwd, 'soft.md'),
      writeReport(cwd, 'settings.md', '--settings', 'settings.md'),
      runUngated(['report', '.', '-o', 'hard.md'], { cwd }),
      runUngated(['report', '-', '-o', 'log.md'], { cwd, stdio: [openSync(join(cwd, 'log.md'), 'r'), 'pipe', 'pipe'] }),
    ].map(({ status }) => status);
    expect(statuses).toEqual([2, 2, 2, 2, 2, 2]);
    expect(readAllFiles()).toEqual(originalContents);
  });

  test.skipIf(!existsSync('/dev/stdout'))(
    '/dev/stdout preserves the content of a file that is opened in append mode',
    () => {
      const cwd = createWorkingDirectory({ 'log.md': 'earlier\n' });
      const stdio = ['ignore', openSync(join(cwd, 'log.md'), 'a'), 'pipe'];
      runUngated(['report', 's.jsonl', '-o', '/dev/stdout'], { cwd, stdio });
      expect(readTextFile(cwd, 'log.md')).toMatch(/^earlier\n# Claude Code incident report/);
    },
  );

  test.skipIf(!existsSync('/dev/full'))('a full disk produces an error message and exit code 2', () => {
    const { status, stderr } = writeReport(createWorkingDirectory(), '/dev/full');
    expect([status, stderr]).toEqual([2, 'ungated: cannot write /dev/full: no space left on device\n']);
  });

  test('a partial write preserves the existing report and leaves no temporary file', () => {
    const cwd = createWorkingDirectory({ 'r.html': EARLIER_REPORT });
    const shellArgs = [
      '-c',
      'ulimit -f 2; exec "$@"',
      'sh',
      process.execPath,
      CLI_PATH,
      'report',
      's.jsonl',
      '-o',
      'r.html',
    ];
    const { status, stderr } = spawnSync('sh', shellArgs, { cwd, encoding: 'utf8' });
    expect([status, stderr]).toEqual([
      2,
      'ungated: cannot write r.html: file too large; the earlier file is unchanged\n',
    ]);
    expect([readdirSync(cwd), readTextFile(cwd, 'r.html')]).toEqual([['r.html', 's.jsonl'], EARLIER_REPORT]);
  });
});
