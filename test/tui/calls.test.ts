import { expect, test } from 'vitest';
import { RISK_NAMES } from '../../src/risks/registry.ts';
import { getRiskLabel } from '../../src/tui/calls/risk-labels.ts';
import { createSessionBuilder } from '../support/transcript.ts';
import { runUngated, runUngatedJson } from '../support/ungated.ts';
import {
  createDeniedCall,
  createUngatedCall,
  createUngatedCalls,
  KEY,
  openBrowser,
  pressUntilSelected,
  SAMPLES_DIRECTORY,
  writeTranscript,
} from './browse.ts';

function writeMixedTranscript() {
  const builder = createSessionBuilder();
  return writeTranscript(
    builder.createPrompt('ship it'),
    createUngatedCall(builder, 'toolu_a', 'git push --force'),
    [builder.createCall('toolu_b', 'Bash', { command: 'ls -la' }), builder.createResult('toolu_b')],
    [
      builder.createCall('toolu_c', 'Write', { file_path: '/tmp/notes', content: 'a\nburied needle' }),
      builder.createExitNotice('toolu_c'),
      builder.createResult('toolu_c'),
    ],
    [builder.createCall('toolu_d', 'Bash', { command: 'pwd' }), builder.createResult('toolu_d')],
  );
}

test('the first screen shows the answer and then the calls, newest first', async () => {
  const { lines } = await openBrowser([SAMPLES_DIRECTORY]);
  const { calls } = runUngatedJson(['list', SAMPLES_DIRECTORY]);
  const answerLines = lines.slice(
    1,
    lines.findIndex((line) => line.includes('──')),
  );
  expect(answerLines.map((line) => line.trim()).join(' ')).toBe(
    runUngated(['list', SAMPLES_DIRECTORY]).stdout.split('\n')[0],
  );
  const times = lines.flatMap((line) => /^.\d\d-\d\d (\S{8}) {2}/.exec(line)?.[1] ?? []);
  expect(times).toEqual(calls.map((call) => call.time.slice(11, 19)).reverse());
});

test('rows describe causes and risks without their JSON values', async () => {
  const { text } = await openBrowser([SAMPLES_DIRECTORY], { columns: 120 });
  expect(text).toMatch(/\[changes hooks or settings\] Edit .*could not start/);
  expect(text).not.toMatch(/non-blocking-exit|failed-to-start|edits-guards/);
});

test('every risk rule has a row label', () => {
  expect(RISK_NAMES.filter((name) => getRiskLabel(name) === name)).toEqual([]);
});

test('the details pane does not repeat a command that its title shows in full', async () => {
  const pty = await openBrowser([writeMixedTranscript()]);
  expect(await pressUntilSelected(pty, 'j', 'git push')).not.toContain('command: git push');
});

test('the details pane shows the action, the failed hook and the reason for the verdict', async () => {
  const pty = await openBrowser([writeMixedTranscript()]);
  const text = await pressUntilSelected(pty, 'j', 'git push');
  expect(text).toContain('UNGATED  Bash  git push --force');
  expect(text).toContain('guard.sh timed out at its 20 s limit. The call ran anyway');
  expect(text).toContain('session.jsonl:2');
});

test('arrows, j and k, g and G, and the page keys move the selection', async () => {
  const pty = await openBrowser([writeTranscript(createUngatedCalls(createSessionBuilder(), 100)), '--expand']);
  await pressUntilSelected(pty, KEY.down, 'step-99;');
  await pressUntilSelected(pty, 'jk'.repeat(3) + KEY.up, 'step-100;');
  await pressUntilSelected(pty, 'G', 'step-1;');
  const pageRowCount = pty.lines.filter((line) => /^.\d\d-\d\d .*step-/.test(line)).length;
  await pressUntilSelected(pty, KEY.pageUp, `step-${1 + pageRowCount};`);
  await pressUntilSelected(pty, KEY.ctrlU, `step-${1 + pageRowCount + Math.ceil(pageRowCount / 2)};`);
  await pressUntilSelected(pty, KEY.ctrlD, `step-${1 + pageRowCount};`);
  await pressUntilSelected(pty, KEY.pageDown, 'step-1;');
  expect(await pressUntilSelected(pty, 'g', 'step-100;')).toContain('row 1 of 101');
});

test('a long run of calls with one hook folds and unfolds without hiding other faults', async () => {
  const builder = createSessionBuilder();
  const calls = createUngatedCalls(builder, 60);
  calls.splice(30, 0, createUngatedCall(builder, 'toolu_x', 'the odd one', { command: 'other.sh' }));
  const pty = await openBrowser([writeTranscript(calls)]);
  expect(pty.text).toContain('[+] 54 more calls after a failure of guard.sh (timeout)');
  expect(pty.text).toContain('the odd one');
  expect(pty.text).not.toContain('step-57;');
  await pressUntilSelected(pty, 'jjjj', '[+]');
  expect(await pty.pressKeys(KEY.enter, '[-] 54 more')).toContain('step-57;');
  await pressUntilSelected(pty, 'jj', 'step-56;');
  expect(await pressUntilSelected(pty, 'z', '[+]')).not.toContain('step-56;');
});

test('the verdict column fits the longest verdict, even if only one call has it', async () => {
  const builder = createSessionBuilder();
  const calls = createUngatedCalls(builder, 200);
  calls.push(
    [builder.createCall('toolu_x', 'Bash', { command: 'no result' }), builder.createTimeoutNotice('toolu_x')],
    createUngatedCall(builder, 'toolu_y'),
  );
  const pty = await openBrowser([writeTranscript(calls)], { columns: 60, rows: 24 });
  expect(pty.text).toMatch(/ may have run {2}no result/);
  expect(pty.text).toContain('calls that ran or may have run');
});

test('v and c cycle the verdict and the cause, and x resets them', async () => {
  const pty = await openBrowser([writeMixedTranscript()]);
  expect(await pty.pressKeys('v', '4 calls with or without a hook failure')).toContain('ls -la');
  await pty.pressKeys('v', '2 calls that ran ungated');
  expect(await pty.pressKeys('c', '1 call that ran ungated · cause timeout')).not.toContain('/tmp/notes');
  await pty.pressKeys('CC', '0 calls that ran ungated · cause async');
  await pty.pressKeys('x', '2 calls that ran ungated ─');
  expect(await pty.pressKeys('V', '2 calls that had no recorded hook failure')).toContain('pwd');
});

test('e and E go to the next and previous fault', async () => {
  const pty = await openBrowser([writeMixedTranscript(), '--all']);
  await pressUntilSelected(pty, 'e', '/tmp/notes');
  await pressUntilSelected(pty, 'e', 'git push');
  await pty.pressKeys('e', 'No more hook failures');
  expect(await pressUntilSelected(pty, 'E', '/tmp/notes')).not.toContain('No more hook failures');
});

test('/ filters incrementally on the full tool input, and Esc clears the filter', async () => {
  const pty = await openBrowser([writeMixedTranscript()]);
  expect(await pty.pressKeys('/NEEDLE', '1 call that ran ungated · /NEEDLE')).not.toContain('git push');
  await pty.pressKeys('q', '0 calls that ran or may have run ungated · /NEEDLEq');
  await pty.pressKeys(KEY.backspace, '1 call that ran ungated · /NEEDLE ');
  await pty.pressKeys(KEY.enter, 'Esc clear filter');
  expect(await pty.pressKeys(KEY.esc, '2 calls that ran ungated ─')).toContain('git push');
});

test('filters on the command line set the starting state', async () => {
  const pty = await openBrowser([
    writeMixedTranscript(),
    '--cause',
    'timeout',
    '--grep',
    'push|notes',
    '--hook',
    'guard',
  ]);
  expect(pty.text).toContain('1 call that ran ungated · cause timeout · hook guard · grep push|notes');
  await pty.pressKeys('c', 'cause could not start');
  const scopedPty = await openBrowser([writeMixedTranscript(), '--tool', 'Write', '--verdict', 'ungated']);
  expect(scopedPty.text).toContain('only tool Write');
  expect(scopedPty.text).toContain('─ 1 call that ran ungated ─');
});

test('y copies file:line to the clipboard with OSC 52', async () => {
  const file = writeMixedTranscript();
  const pty = await openBrowser([file]);
  await pty.pressKeys('jy', 'Copied');
  expect(pty.output).toContain(`\x1b]52;c;${btoa(`${file}:2`)}\x07`);
});

test('without ungated calls, the first screen lists high risks, stopped calls and sessions', async () => {
  const builder = createSessionBuilder();
  const createCompletedCall = (id, command) => [builder.createCall(id, 'Bash', { command }), builder.createResult(id)];
  const file = writeTranscript(
    builder.createPrompt('hello there'),
    createCompletedCall('toolu_a', 'ls'),
    createCompletedCall('toolu_b', 'git push -f'),
    createDeniedCall(builder, 'toolu_c', 'make deploy'),
  );
  const pty = await openBrowser([file]);
  expect(pty.text).toContain('No call is known to have run ungated');
  expect(pty.text).toMatch(
    /High risks\n.*\n▌.*force push.*git push -f\n\n Denied by a hook.*\n.*\n.*make deploy.*\n\n Latest sessions\n.*\n.*hello there/,
  );
  await pty.pressKeys('G\r', 'Calls > Session');
  await pty.pressKeys('hv', '3 calls with or without a hook failure');
});

test('a filter that matches only other verdicts reports the match count and the key that lists them', async () => {
  const pty = await openBrowser([writeMixedTranscript()]);
  await pty.pressKeys('/pwd\r', '1 other call matches (1 with no recorded hook failure); v lists them.');
  await pressUntilSelected(pty, 'v', 'pwd');
});

test('a query is matched as literal text, not as a regular expression', async () => {
  const pty = await openBrowser([
    writeTranscript(createUngatedCall(createSessionBuilder(), 'toolu_a', `${'a'.repeat(5000)}! (a+)+$`)),
  ]);
  await pty.pressKeys('/(a+)+$\r', '1 call that ran ungated · /(a+)+$');
  await pty.pressKeys('/(a+)+b\r', 'Nothing matches');
});

test('a high-risk call is never folded', async () => {
  const builder = createSessionBuilder();
  const calls = [
    createUngatedCalls(builder, 15),
    createUngatedCall(builder, 'toolu_x', 'git push --force'),
    Array.from({ length: 15 }, (_, index) => createUngatedCall(builder, `toolu_b${index}`)),
  ];
  const pty = await openBrowser([writeTranscript(calls)]);
  expect(pty.text).toMatch(/\[\+\] 24 more.*\n.*force push\] git push --force/);
});

test('the height is divided between the list and the details according to their content', async () => {
  const builder = createSessionBuilder();
  const script = Array.from({ length: 99 }, (_, index) => `line ${index}.`).join('\n');
  const shortListPty = await openBrowser([writeTranscript(createUngatedCall(builder, 'toolu_a', script))]);
  expect(shortListPty.text).toContain('line 14.');
  const longListPty = await openBrowser([writeTranscript(createUngatedCalls(builder, 99)), '--expand'], { rows: 50 });
  expect(longListPty.lines.filter((line) => /^.\d\d-\d\d .*step-/.test(line)).length).toBeGreaterThan(30);
});

test('the call screen displays the complete output of the show command', async () => {
  const { id } = runUngatedJson(['list', SAMPLES_DIRECTORY]).calls.at(-1);
  const pty = await openBrowser([SAMPLES_DIRECTORY], { columns: 250, rows: 70 });
  await pty.pressKeys(KEY.enter, 'Calls > Call');
  const expectedLines = runUngated(['show', id, SAMPLES_DIRECTORY]).stdout.trimEnd().split('\n');
  expect(pty.lines.slice(2, 2 + expectedLines.length).map((line) => line.slice(1))).toEqual(
    expectedLines.map((line) => line.trimEnd()),
  );
});

test('the call screen supports wrapping, scrolling, search, diffs and raw records', async () => {
  const builder = createSessionBuilder();
  const input = { file_path: '/a.js', old_string: 'same\nold line', new_string: `same\n${'long '.repeat(30)}end` };
  const output = Array.from({ length: 200 }, (_, index) => `output ${index}${index % 90 === 89 ? ' marker' : ''}`).join(
    '\n',
  );
  const file = writeTranscript(
    builder.createCall('toolu_a', 'Edit', input),
    builder.createTimeoutNotice('toolu_a'),
    builder.createResult('toolu_a', output),
  );
  const pty = await openBrowser([file], { columns: 80, rows: 30 });
  expect(await pty.pressKeys(KEY.enter, 'Edit call')).toMatch(/- old line\n +\+ long long.*\n.*\n.*end/);
  await pty.pressKeys('G', 'output 199');
  await pressUntilSelected(pty, 'g/marker\r', 'output 89 marker');
  await pressUntilSelected(pty, 'n', 'output 179 marker');
  await pressUntilSelected(pty, 'N', 'output 89 marker');
  await pty.pressKeys('/absent', 'No match');
  await pty.pressKeys(KEY.esc, '? help');
  await pty.pressKeys('r', '"type": "tool_use"');
  await pty.pressKeys('r', '{"parentUuid"');
  await pty.pressKeys(KEY.esc, 'Edit call');
  await pty.pressKeys(KEY.esc, '1 call that ran ungated');
});

test('e on the call screen opens the next fault, including in a folded run, and updates the list selection', async () => {
  const pty = await openBrowser([writeTranscript(createUngatedCalls(createSessionBuilder(), 30))]);
  await pty.pressKeys(KEY.enter, 'Calls > Call');
  await pty.pressKeys('eeee', 'command: step-26;');
  expect(await pressUntilSelected(pty, KEY.esc, 'step-26;')).toContain('[-]');
});

test("? lists the screen's keys", async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY]);
  expect(await pty.pressKeys('?', 'Keys in Calls')).toMatch(/v, V +Cycle the verdict/);
  await pty.pressKeys('G', 'could not be checked');
  await pty.pressKeys('?', 'calls that ran ungated');
});

test('an empty filtered list names the key that clears the filter', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY, '--cause', 'async']);
  await pty.waitUntil('x resets the filters');
  for (const tab of ['1', '2', '3', '4', '5']) {
    await pty.pressKeys(`${tab}/zz${tab}\r`, new RegExp(`/zz${tab} ─[\\s\\S]*Nothing matches. Esc clears the`));
  }
});
