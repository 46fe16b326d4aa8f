import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMatches } from '../../../src/analysis/search/matches.ts';
import { parseSearchQuery } from '../../../src/analysis/search/query.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../../support/transcript.ts';
import { runUngated, runUngatedJson } from '../../support/ungated.ts';

const escapeNonAscii = (json) =>
  json.replace(/[^\n -~]/g, (codeUnit) => `\\u${codeUnit.charCodeAt(0).toString(16).padStart(4, '0')}`);

function createHistoryDirectory() {
  const [builder, otherBuilder] = [
    createSessionBuilder({ id: 'one' }),
    createSessionBuilder({ id: 'two', cwd: '/home/dev/blog' }),
  ];
  return createTempDirectory({
    'one.jsonl': toJsonLines(
      builder.createPrompt('Where is OpenBao?'),
      builder.createPrompt('<local-command-caveat>OpenBao</local-command-caveat>'),
      builder.createReply('First line.\nThe keys are in openbao, with PASSWORD=hunter2hunter2.\nLast line.'),
      builder.createCall('a', 'Bash', { command: 'bao status # OPENBAO' }),
      builder.createResult('a', 'OpenBao is sealed'),
    ),
    'two.jsonl': toJsonLines(otherBuilder.createPrompt('Nothing here')),
  });
}

const searchMatches = (...args) => runUngatedJson(['search', ...args, '.'], { cwd: createHistoryDirectory() }).matches;

test('search finds prompts, replies and calls with their line numbers, and ignores wrapper tags', () => {
  expect(
    searchMatches('openbao').map(({ session, kind, text, evidence }) => [session, kind, text, evidence.line]),
  ).toEqual([
    ['one', 'prompt', 'Where is OpenBao?', 1],
    ['one', 'reply', expect.stringMatching(/^The keys are in openbao, with PASSWORD=\[REDACTED\]\.?$/), 3],
    ['one', 'call', 'bao status # OPENBAO', 4],
  ]);
});

test('tool results are searched only with --results, which an empty result suggests', () => {
  expect(runUngated(['search', 'sealed', '.'], { cwd: createHistoryDirectory() }).stdout).toContain(
    '--results searches them too',
  );
  expect(searchMatches('sealed', '--results')).toMatchObject([{ kind: 'result', tool: 'Bash', call: 'a' }]);
});

test.each(['isSidechain', 'command', 'tool_use', '/home/dev'])('%s does not match JSON keys or metadata', (text) => {
  expect(searchMatches(text)).toEqual([]);
});

test('a call filter keeps only calls, and a session filter keeps passages of every kind', () => {
  expect(searchMatches('openbao', '--tool', 'bash').map(({ kind }) => kind)).toEqual(['call']);
  expect(searchMatches('openbao', '--project', 'blog')).toEqual([]);
  expect(searchMatches('openbao', '--session', 'on')).toHaveLength(3);
});

test('a secret in the query matches, and is redacted in the output', () => {
  expect(searchMatches('hunter2')[0].text).toMatch(/PASSWORD=\[REDACTED\]/);
  expect(searchMatches('hunter2', '--no-redact')[0].text).toContain('hunter2hunter2');
});

test.each([
  ['μs', '5 \u00b5s'],
  ['ω', '5 \u2126'],
  ['istanbul', 'İstanbul'],
  ['istanbul', 'I\u0307stanbul'],
  ['izmir', 'İzmir'],
  ['İZMİR', 'izmir'],
  ['ß', 'GRO\u1e9e'],
  ['拒\u3000否', '拒 否'],
])('%s matches its equivalent Unicode form in %s', (text, replyText) => {
  const cwd = createTempDirectory({ 'a.jsonl': toJsonLines(createSessionBuilder().createReply(replyText)) });
  expect(runUngatedJson(['search', text, '.'], { cwd }).matches).toHaveLength(1);
});

test('non-Latin text is matched in the raw bytes, so other records are not parsed', async () => {
  const builder = createSessionBuilder();
  const text = toJsonLines(builder.createReply('plain'), builder.createReply('Привет'), builder.createReply('別の'));
  const { files } = await scanFiles(text, { words: parseSearchQuery('привет').words, passageQuery: { pattern: /./ } });
  expect(files[0].passageMatches.map(({ line }) => line)).toEqual([2]);
});

test('text matches regardless of letter case, JSON escaping and Unicode normalization', async () => {
  const fragmentArbitrary = fc.constantFrom(
    'café',
    'Привет',
    'ΟΔΟΣ',
    '拒否',
    '🚫',
    'a',
    'Key',
    '"',
    '\\',
    '/',
    '<',
    ' ',
    '.',
    '7',
  );
  const textArbitrary = fc
    .array(fragmentArbitrary, { minLength: 1, maxLength: 4 })
    .map((parts) => parts.join(''))
    .filter((text) => text.trim());
  const encoderArbitrary = fc.constantFrom(
    (json) => json,
    escapeNonAscii,
    (json) => json.normalize('NFD'),
    (json) => json.replaceAll('/', '\\/').replaceAll('<', '\\u003C').replaceAll('Key', '\\u004Bey'),
  );
  await fc.assert(
    fc.asyncProperty(textArbitrary, encoderArbitrary, fc.boolean(), async (text, encodeJson, isUpperCase) => {
      const scanResult = await scanFiles(encodeJson(toJsonLines(createSessionBuilder().createReply(`x ${text} y`))));
      const query = parseSearchQuery(isUpperCase ? text.toUpperCase() : text.toLowerCase());
      const matches = [];
      for await (const batch of findMatches(scanResult, scanResult.evidence, { query, filter: {} }))
        matches.push(...batch);
      expect(matches).toHaveLength(1);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('an İ that JSON escaped is found by a plain i', () => {
  const cwd = createTempDirectory({
    'a.jsonl': escapeNonAscii(
      toJsonLines(createSessionBuilder().createReply('İzmir'), createSessionBuilder().createReply('I\u0307zmir')),
    ),
  });
  expect(runUngatedJson(['search', 'izmir', '.'], { cwd }).matches).toHaveLength(2);
});

test('a second word that is parsed as a path produces the advice to use quotes', () => {
  const { stderr } = runUngated(['search', 'force', 'push'], { cwd: createHistoryDirectory() });
  expect(stderr).toContain('no transcript found in push; to search for several words, put them in quotes');
});

test.each(['deploy', 'absent'])('a search for %s says that missing subagent transcripts were not searched', (query) => {
  const builder = createSessionBuilder();
  const records = [
    builder.createCall('a', 'Agent', { prompt: 'deploy' }),
    { ...builder.createResult('a'), toolUseResult: { status: 'completed', agentId: 'x', totalToolUseCount: 3 } },
  ];
  const { stdout } = runUngated(['search', query, createTempDirectory({ 's.jsonl': toJsonLines(records) })]);
  expect(stdout).toContain('No transcript was found for 3 subagent calls, so they were not searched.');
  expect(stdout.match(/subagent/g)).toHaveLength(1);
});
