import { globSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { createSearchScanOptions } from '../../src/analysis/search/matches.ts';
import { parseSearchQuery } from '../../src/analysis/search/query.ts';
import { searchRecords } from '../../src/transcript/search-records.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { REPOSITORY_ROOT } from '../support/ungated.ts';

const builder = createSessionBuilder();
const createQueryOptions = (text, includesResults = false) =>
  createSearchScanOptions(parseSearchQuery(text), includesResults);

function searchText(text, options) {
  const bytes = Buffer.from(text);
  const readBytes = vi.fn((buffer, offset, length, position) =>
    bytes.copy(buffer, offset, position, position + length),
  );
  const { passageMatches, inputMatchOffsets } = searchRecords(
    readBytes,
    { detail: 'gates', start: 0, end: bytes.length, ...options },
    () => {},
  );
  return { passageMatches, inputMatchOffsets, readCount: readBytes.mock.calls.length };
}

/** Returns the numbers of the lines with a call that may match `inputPattern`. */
const listMatchingLines = (text, inputPattern) =>
  searchText(text, { inputPattern }).inputMatchOffsets.map((offset) => text.slice(0, offset).split('\n').length);

function createProgressCopy({ type, message, uuid, ...envelope }) {
  return {
    ...envelope,
    type: 'progress',
    data: { type: 'agent_progress', agentId: 'a1', message: { type, message, uuid } },
  };
}

test('finds the same matches in every recording as `JSON.parse` does', () => {
  const options = { ...createQueryOptions('e', true), inputPattern: /echo|touch/im };
  let matchCount = 0;
  for (const path of globSync(`${REPOSITORY_ROOT}/{test/recordings,samples}/**/*.jsonl`)) {
    const text = readFileSync(path);
    const { passageMatches, inputMatchOffsets } = searchText(text, options);
    const expected = searchText(text, { ...options, skipsScanner: true });
    expect([passageMatches, inputMatchOffsets], path).toEqual([expected.passageMatches, expected.inputMatchOffsets]);
    matchCount += Math.min(passageMatches.length, inputMatchOffsets.length);
  }
  expect(matchCount).toBeGreaterThan(100);
});

test('searches a scanned line without reading it again', () => {
  const text = toJsonLines(
    builder.createPrompt('use force'),
    builder.createCall('a', 'Write', { file_path: '/a', content: 'force' }),
    createProgressCopy(builder.createCall('b', 'Bash', { command: 'git push --force' })),
  );
  const result = searchText(text, { ...createQueryOptions('force'), inputPattern: /force/i });
  expect(result.passageMatches.map(({ kind, envelope }) => [kind, envelope.agent])).toEqual([
    ['prompt', undefined],
    ['call', undefined],
    ['call', 'a1'],
  ]);
  expect(result.inputMatchOffsets).toHaveLength(2);
  expect(result.readCount).toBe(1);
});

test('returns matches in file order if only some lines can be scanned', () => {
  const [firstLine, secondLine] = ['a', 'b'].map((id) =>
    toJsonLines(builder.createCall(id, 'Bash', { command: 'force' })),
  );
  const text = firstLine.replace('"input":', '"input"\t:') + secondLine;
  expect(searchText(text, createQueryOptions('force')).passageMatches.map(({ line }) => line)).toEqual([1, 2]);
  expect(listMatchingLines(text, /force/)).toEqual([1, 2]);
});

test("a call without the pattern's words may match only if they are escaped or its input is incomplete", () => {
  const nestedValue = JSON.parse(`${'['.repeat(120)}${']'.repeat(120)}`);
  const text = toJsonLines(
    builder.createCall('a', 'Bash', { command: 'ls' }),
    builder.createCall('b', 'Bash', { command: 'ESCAPED' }),
    builder.createCall('c', 'Bash', {}),
    builder.createCall('d', 'mcp__db__query', []),
    builder.createCall('e', 'mcp__db__query', { nestedValue }),
    createProgressCopy(builder.createCall('f', 'Read', {})),
    createProgressCopy(builder.createCall('g', 'Read', { file_path: '/a' })),
  ).replace('ESCAPED', 'f\\u006frce');
  expect(listMatchingLines(text, /force/)).toEqual([2, 3, 4, 5, 6]);
});
