import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, toJsonLines } from '../support/transcript.ts';
import {
  createUngatedCall,
  createUngatedCalls,
  getFooter,
  openBrowser,
  pressUntilSelected,
  SAMPLES_DIRECTORY,
  writeTranscript,
} from './browse.ts';

test('an exit code is either complete or omitted, never truncated', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY], { columns: 160 });
  expect(pty.text).toContain('could not start (exit 127)');
  for (const columns of [140, 130, 118, 100]) {
    pty.resize(columns, 35);
    await pty.waitUntil(() => getFooter(pty).length === columns - 1 && getFooter(pty).endsWith('q quit'));
    expect(pty.text).toContain('could not start');
    expect(pty.text).not.toMatch(/(?:start|exit) \([^)\n]*…/);
  }
});

test('a narrow list shows the tool and the file name', async () => {
  const builder = createSessionBuilder();
  const createReadCall = (id, file_path) => [
    builder.createCall(id, 'Read', { file_path }),
    builder.createTimeoutNotice(id),
    builder.createResult(id),
  ];
  const file = writeTranscript(
    createReadCall('toolu_a', '/home/dev/shop/.txt'),
    createReadCall('toolu_b', '/home/dev/shop2/.txt'),
  );
  const pty = await openBrowser([file], { columns: 60, rows: 15 });
  expect(pty.selectedRow).toMatch(/Read +\/home\/dev\/shop2/);
  await pressUntilSelected(pty, 'j', 'Read .txt');
  expect(pty.text).toContain('UNGATED  Read  /home/dev/shop/.txt');
  const samplesPty = await openBrowser([SAMPLES_DIRECTORY], { columns: 80, rows: 24 });
  expect(samplesPty.text).toContain('Edit src/coupons.js');
});

test.each([
  [' ', 'ls [700 blanks] ; rm -rf /'],
  ['\n', 'ls↵[700 blanks] ; rm -rf /'],
])('padding with %j does not hide the remainder of a command', async (whitespace, expectedText) => {
  const pty = await openBrowser([
    writeTranscript(createUngatedCall(createSessionBuilder(), 'toolu_a', `ls${whitespace.repeat(700)}; rm -rf /`)),
  ]);
  expect(pty.selectedRow).toContain(expectedText);
  expect(pty.text).toContain(`UNGATED  Bash  ${expectedText}`);
  expect(await pty.pressKeys('s', 'Calls > Session')).toContain(expectedText);
});

test('truncation preserves the line number of a long path and the end of a long query', async () => {
  const name = `${'記録'.repeat(25)}.jsonl`;
  const root = createTempDirectory({ [name]: toJsonLines(createUngatedCall(createSessionBuilder(), 'toolu_a')) });
  const pty = await openBrowser([join(root, name)], { columns: 70, rows: 30 });
  expect(pty.text).toMatch(/^ \S+…[記録]+\.jsonl:1$/m);
  await pty.pressKeys('y', /Copied \S+…[記録]+\.jsonl:1$/m);
  await pty.pressKeys(`/${'a'.repeat(80)}z`, /\/a+…a+z█ +Enter keep/);
});

test('every Timeouts row is below its heading, and no heading is shown without rows', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY], { columns: 60, rows: 15 });
  expect(await pty.pressKeys('3', 'Timeouts of all hooks')).toMatch(/Time limits of hooks.*\n.*\n▌/);
  expect(await pty.pressKeys('/do not check\r', 'row 1 of 1')).toMatch(
    /Timeouts of hooks that do not check.*\n HOOK.*\n▌freeze/,
  );
  await pty.pressKeys('\x1bG', /How long hooks took\n HOOK.*\n(?: .*\n)*▌/);
  await pty.pressKeys('g', /Time limits of hooks.*\n.*\n▌/);
  for (const rows of [16, 17, 18, 19, 20, 21, 22]) {
    pty.resize(60, rows);
    const text = await pty.waitUntil(() => getFooter(pty).endsWith('q quit') && pty.lines[0].includes('3 Timeouts'));
    expect(text).not.toMatch(/^ (?:Hook timeouts|HOOK .*)\n+ ──/m);
  }
});

test('in a wide window, the help screen shows the keys and the verdicts without scrolling', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY]);
  expect(await pty.pressKeys('?', 'Keys in Calls')).toMatch(
    /Cycle the verdict[\s\S]*Quit[\s\S]*it may have had no hook/,
  );
});

test('unfolding a run on the last visible row scrolls its calls into view', async () => {
  const builder = createSessionBuilder();
  const otherCall = [
    builder.createCall('toolu_z'),
    builder.createExitNotice('toolu_z'),
    builder.createResult('toolu_z'),
  ];
  const calls = createUngatedCalls(createSessionBuilder({ start: START_TIME_MS - 60_000 }), 30);
  const pty = await openBrowser([writeTranscript(calls, otherCall)], { columns: 80, rows: 15 });
  await pressUntilSelected(pty, 'jjjj', '[+] 24 more');
  await pty.pressKeys('\r', /▌\[-\].*\n.*step-27;/);
});

test('a narrow session list keeps the sort column', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY], { columns: 60, rows: 15 });
  expect(await pty.pressKeys('2', 'by time')).not.toContain('CALLS');
  expect(await pty.pressKeys('ss', 'by number of calls')).toMatch(/CALLS\n▌.* \d+\n/);
});

test('the help screen aligns descriptions in one column, regardless of the number of keys', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY], { columns: 80, rows: 24 });
  await pty.pressKeys('?', 'Keys in Calls');
  const findColumns = (description) => pty.lines.map((line) => line.indexOf(description)).filter((index) => index >= 0);
  const [column] = findColumns('Scroll half a page');
  expect(findColumns('Scroll a page')).toEqual([column, column]);
});
