import { expect, test } from 'vitest';
import { KEY, openBrowser } from './browse.ts';

test('every screen works on telemetry alone', async () => {
  const pty = await openBrowser(['test/recordings/telemetry/two-hooks-details/telemetry.jsonl'], {
    columns: 160,
    rows: 50,
  });
  expect(pty.selectedRow).toContain('touch a');
  expect(await pty.pressKeys(KEY.enter, 'Calls > Call')).toContain('Telemetry shows that a hook ran on it');
  await pty.pressKeys('r', 'resourceLogs');
  await pty.pressKeys('1', 'WHAT IT DID');
  expect(await pty.pressKeys('s', 'Calls > Session')).toContain('touch a');
  await pty.pressKeys('2', 'Sessions');
  await pty.pressKeys('3', 'deny on failure');
  await pty.pressKeys('4', 'Failures by hook');
  await pty.pressKeys('w', 'known from telemetry alone');
});
