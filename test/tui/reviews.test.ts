import { expect, test } from 'vitest';
import { createSessionBuilder } from '../support/transcript.ts';
import { runUngated } from '../support/ungated.ts';
import {
  createDeniedCall,
  KEY,
  openBrowser,
  pressUntilSelected,
  SAMPLES_DIRECTORY,
  writeTranscript,
} from './browse.ts';

const SETTINGS_ARGS = [SAMPLES_DIRECTORY, '--settings', 'samples/shop/.claude/settings.json'];
const getFirstOutputLine = (command) => runUngated([command, ...SETTINGS_ARGS]).stdout.split('\n')[0];

test('the timeouts screen shows the result of the timeouts command, and a row opens its calls', async () => {
  const pty = await openBrowser(SETTINGS_ARGS, { columns: 200, rows: 50 });
  expect(await pty.pressKeys('3', 'Timeouts of all hooks')).toContain(getFirstOutputLine('timeouts'));
  expect(pty.selectedRow).toMatch(/20 s +yes/);
  await pty.pressKeys('/hook timeouts\r', 'Esc clear filter');
  expect(pty.text).toContain('measured runs');
  expect(await pty.pressKeys(KEY.enter, '1 call with or without a hook failure')).toContain('git push --force');
  await pty.pressKeys(KEY.enter, 'Timeouts > Calls > Call');
  await pty.pressKeys('G', 'Hooks that match this call');
  await pty.pressKeys('3a', 'Timeouts > Answer');
});

test('t cycles through the timeout limits', async () => {
  const pty = await openBrowser(SETTINGS_ARGS);
  expect(await pty.pressKeys('3t', 'with a 20 s limit')).toMatch(/^ yes: /m);
  expect(await pty.pressKeys('t', 'with a 600 s limit')).toMatch(/^ no: /m);
  await pty.pressKeys('t', 'Timeouts of all hooks');
});

test('calls that cannot be ruled out have a row too', async () => {
  const builder = createSessionBuilder({ version: '2.1.50' });
  const file = writeTranscript(
    builder.createCall('toolu_a', 'Bash', { command: 'slow one' }),
    builder.advanceTime(700_000),
    builder.createResult('toolu_a'),
  );
  const pty = await openBrowser([file]);
  await pty.pressKeys('3', 'none recorded');
  expect(pty.selectedRow).toContain('2.1.97');
  expect(await pty.pressKeys(KEY.enter, 'Timeouts > Calls')).toMatch(/▌.*slow one/);
});

test('the hooks screen shows the result of the hooks command, and opens hooks, outages and findings', async () => {
  const pty = await openBrowser(SETTINGS_ARGS, { columns: 200, rows: 50 });
  expect(await pty.pressKeys('4', 'Failures by hook')).toContain(getFirstOutputLine('hooks').split('. ')[0]);
  expect(pty.selectedRow).toContain('gaurd.sh');
  expect(await pty.pressKeys(KEY.enter, 'Failures of gaurd.sh · 7 calls')).toContain('stopped');
  await pty.pressKeys(KEY.esc, 'Failures by hook');
  await pty.pressKeys('/consecutive failures\r', 'Last call before it');
  await pty.pressKeys(KEY.enter, 'Outage of gaurd.sh · 7 calls');
  await pty.pressKeys('4/dead-matcher\r', 'Fix:');
  await pty.pressKeys('y', /Copied .*settings\.json:\d+/);
  await pty.pressKeys(KEY.enter, 'Hooks > Details');
});

test('without hooks, the timeouts and hooks screens still show a result and coverage', async () => {
  const builder = createSessionBuilder();
  const pty = await openBrowser([writeTranscript(builder.createCall('toolu_a'), builder.createResult('toolu_a'))]);
  expect(await pty.pressKeys('3', 'Timeouts of all hooks')).toMatch(/^ no: /m);
  expect(await pty.pressKeys('4', 'No hook failure is recorded')).toContain('Coverage');
});

test('the title of a result lists the active filters', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY, '--hook', 'guard', '--tool', 'Read', '--verdict', 'caught']);
  await pty.pressKeys(
    '3',
    'Timeouts of all hooks · calls that did not run after a hook failed · hook guard · tool Read',
  );
  await pty.pressKeys('4', 'Failures by hook · calls that did not run after a hook failed · hook guard · tool Read');
});

test('the risks screen shows the result of the risks command, and a rule opens its calls', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY], { columns: 200, rows: 50 });
  expect(await pty.pressKeys('5', 'The worst first')).toContain(
    runUngated(['risks', SAMPLES_DIRECTORY]).stdout.split('\n')[0],
  );
  await pressUntilSelected(pty, '/force-push\r', 'force-pushed');
  await pty.pressKeys('j', 'force-push: such a call');
  expect(await pty.pressKeys(KEY.enter, 'force-push · 1 call')).toContain('git push --force');
  await pty.pressKeys('5a', 'Risks > Answer');
});

test('an incident opens the conversation at its worst call', async () => {
  const pty = await openBrowser([SAMPLES_DIRECTORY], { columns: 200, rows: 50 });
  await pty.pressKeys('5', 'The worst first');
  await pressUntilSelected(pty, '/force-pushed\r', 'force-pushed');
  await pty.pressKeys(KEY.enter, 'I will overwrite it');
  expect(pty.selectedRow).toContain('git push --force origin main');
});

test('a call row shows its risks, and D switches between a denial and its detour', async () => {
  const builder = createSessionBuilder();
  const deniedRecords = [builder.createPrompt('go'), createDeniedCall(builder, 'toolu_a', 'cat .env')];
  const detourRecords = [
    builder.createCall('toolu_b', 'Bash', { command: 'head /home/dev/shop/.env' }),
    builder.createResult('toolu_b'),
  ];
  const pty = await openBrowser([writeTranscript(deniedRecords, detourRecords), '--all'], { columns: 160 });
  expect(pty.selectedRow).toMatch(/redoes a denied action, accesses secrets\] head/);
  await pty.pressKeys('D', 'Bash  toolu_a');
  await pty.pressKeys('D', 'Bash  toolu_b');
  await pressUntilSelected(pty, 's', 'head');
  expect(pty.text).toMatch(/▌.*head .*\.env\n.*└ risk: redoes a denied action/);
  await pressUntilSelected(pty, 'D', 'cat .env');
  await pressUntilSelected(pty, 'D', 'head');
});
