import { expect, test, vi } from 'vitest';
import { createFileFlagPattern } from '../../../src/history/file-flag.ts';
import { selectCalls } from '../../../src/history/select-calls.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../../support/transcript.ts';
import { runUngatedJson } from '../../support/ungated.ts';

function createTranscript(inputsById) {
  const builder = createSessionBuilder();
  return toJsonLines(
    Object.entries(inputsById).map(([id, input]) => [builder.createCall(id, 'Bash', input), builder.createResult(id)]),
  );
}

function summarizeSelection(history, filter) {
  const { calls, coverage } = selectCalls(history, { ...filter, all: true }, history.evidence);
  return [calls.map(({ id }) => id), coverage.uncheckedReasons];
}

test('--grep reads again only the inputs that match inputPattern or are incomplete', async () => {
  const grep = /^git push/im;
  const text = createTranscript({ other: { command: 'ls' }, push: { command: 'ls\ngit push' }, removed: {} });
  const history = await scanFiles(text, { inputPattern: grep, taskBytes: 300 });
  const readInput = vi.spyOn(history.evidence, 'readInput');
  expect(summarizeSelection(history, { grep })).toEqual([['push'], { 'no-input': 1 }]);
  expect(readInput.mock.calls.map(([call]) => call.id)).toEqual(['push', 'removed']);
  expect(summarizeSelection(history, { grep: /ls/ })[0]).toEqual(['other', 'push']);
});

test('a pattern that can backtrack excessively is not run during the scan', async () => {
  const grep = /^(a+)+$/im;
  const text = createTranscript({ suffixed: { command: `${'a'.repeat(60)}!` }, plain: { command: 'aaa' } });
  expect(summarizeSelection(await scanFiles(text, { inputPattern: grep }), { grep })).toEqual([['plain'], {}]);
});

test('--file reads again only the flagged calls, which include changes through a directory or a glob', async () => {
  const files = ['docs/README.md'];
  const text = createTranscript({
    other: { command: 'ls' },
    named: { command: 'echo x > docs/README.md' },
    directory: { command: 'rm -r docs' },
    glob: { command: 'sed -i s/a/b/ docs/*.md' },
  });
  const history = await scanFiles(text, { flagPattern: createFileFlagPattern(files) });
  const peekInput = vi.spyOn(history.evidence, 'peekInput');
  expect(summarizeSelection(history, { files })).toEqual([['named', 'directory', 'glob'], {}]);
  expect(peekInput).toHaveBeenCalledTimes(3);
});

test.each(['.', 'src/..', '~', '$HOME', 'my notes.md'])('--file %s has no flag pattern', (path) => {
  expect(createFileFlagPattern([path])).toBeUndefined();
});

test('--file with --risk selects a call that changes the file and has the risk', () => {
  const text = createTranscript({
    push: { command: 'echo x > a.md; git push --force origin main' },
    other: { command: 'ls' },
  });
  const { calls } = runUngatedJson(['list', '--file', 'a.md', '--risk', 'force-push', '-'], { input: text });
  expect(calls.map(({ id }) => id)).toEqual(['push']);
});
