import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, toJsonLines } from '../support/transcript.ts';
import { createUngatedCall, createUngatedCalls, openBrowser, pressUntilSelected, writeTranscript } from './browse.ts';

test('--follow adds calls from growing and new transcripts, and the selection stays on its call', async () => {
  const builder = createSessionBuilder();
  const file = writeTranscript(createUngatedCalls(builder, 3));
  const pty = await openBrowser([dirname(file), '--follow']);
  expect(pty.lines[0]).toContain('following');
  await pressUntilSelected(pty, 'j', 'step-2;');
  appendFileSync(file, toJsonLines(createUngatedCall(builder, 'toolu_more', 'one more')));
  await pty.waitUntil('one more');
  const otherBuilder = createSessionBuilder({ start: START_TIME_MS + 60_000 });
  writeFileSync(
    join(dirname(file), 'other.jsonl'),
    toJsonLines(createUngatedCall(otherBuilder, 'toolu_new', 'from a new file')),
  );
  expect(await pty.waitUntil('from a new file')).toContain('5 calls ran ungated in 2 of 2 sessions');
  expect(pty.selectedRow).toContain('step-2;');
});

test('the selected call is not folded when its run exceeds the fold threshold', async () => {
  const builder = createSessionBuilder();
  const calls = createUngatedCalls(builder, 40);
  const file = writeTranscript(calls.slice(0, 10));
  const pty = await openBrowser([file, '--follow']);
  await pressUntilSelected(pty, 'jj', 'step-8;');
  appendFileSync(file, toJsonLines(calls.slice(10)));
  await pty.waitUntil('40 calls that ran ungated');
  expect(pty.selectedRow).toContain('step-8;');
});

test('a partial line is buffered until it is complete, and a running call is not blind', async () => {
  const builder = createSessionBuilder();
  const file = writeTranscript(builder.createPrompt('go'));
  const pty = await openBrowser([file, '--follow']);
  const initialLines = toJsonLines(
    createUngatedCall(builder, 'toolu_a', 'finished'),
    builder.createCall('toolu_b', 'Bash', { command: 'still running' }),
  );
  const remainingLines = toJsonLines(builder.createTimeoutNotice('toolu_b'), builder.createResult('toolu_b'));
  appendFileSync(file, initialLines + remainingLines.slice(0, 80));
  const text = await pty.waitUntil('finished');
  expect(text).not.toContain('could not be checked');
  expect(text).not.toContain('warning');
  appendFileSync(file, remainingLines.slice(80));
  expect(await pty.waitUntil('still running')).not.toContain('warning');
});

test('an open session shows appended records', async () => {
  const builder = createSessionBuilder();
  const file = writeTranscript(builder.createPrompt('go'), createUngatedCall(builder, 'toolu_a', 'first'));
  const pty = await openBrowser([file, '--follow']);
  await pty.pressKeys('s', 'Calls > Session');
  appendFileSync(file, toJsonLines(builder.createReply('a late reply')));
  await pty.waitUntil('a late reply');
  expect(pty.selectedRow).toContain('first');
});

test('--follow waits for the first transcript in an empty directory', async () => {
  const root = createTempDirectory();
  const pty = await openBrowser([root, '--follow']);
  writeFileSync(join(root, 'a.jsonl'), toJsonLines(createUngatedCall(createSessionBuilder(), 'toolu_a', 'at last')));
  expect(await pty.waitUntil('at last')).toContain('1 call ran ungated');
});

test('an open session that is scrolled to the end follows appended records', async () => {
  const builder = createSessionBuilder();
  const file = writeTranscript(builder.createPrompt('go'), builder.createReply('begun'));
  const pty = await openBrowser([file, '--follow']);
  await pty.pressKeys('2\r', 'begun');
  await pressUntilSelected(pty, 'G', 'begun');
  appendFileSync(file, toJsonLines(Array.from({ length: 60 }, (_, index) => builder.createReply(`reply ${index}.`))));
  await pty.waitUntil(/▌.*reply 59\./);
});
