import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, toJsonLines } from '../../support/transcript.ts';
import { runUngated, runUngatedJson } from '../../support/ungated.ts';
import { createWitnessedGate, createWitnessNotice } from '../../support/witness.ts';

const GUARD_PATH = '/opt/guard.sh';
const createWitnessRecord = (builder, hashDigit, event = 'SessionStart') =>
  createWitnessNotice(
    builder,
    [createWitnessedGate(GUARD_PATH, { scripts: [{ path: GUARD_PATH, sha256: hashDigit?.repeat(64) }] })],
    {
      event,
    },
  );
const createFailingCall = (builder) => [
  builder.createCall('c'),
  builder.createExitNotice('c', 1, 'oops', { command: GUARD_PATH }),
  builder.createResult('c'),
];
const createLaterBuilder = () => createSessionBuilder({ start: START_TIME_MS + 3_600_000 });
const findScriptChange = (cwd, path = '.') => runUngatedJson(['hooks', path], { cwd }).outages[0].scriptChange;

test.each([
  ['b', 'changed between'],
  [undefined, 'was removed or became unreadable between'],
])('an outage reports a script hash that differs from the previous session (%s)', (hashDigit, expectedText) => {
  const builder = createLaterBuilder();
  const cwd = createTempDirectory({
    'a.jsonl': toJsonLines(createWitnessRecord(createSessionBuilder(), 'a')),
    'b.jsonl': toJsonLines(createWitnessRecord(builder, hashDigit), createFailingCall(builder)),
  });
  expect(findScriptChange(cwd)).toMatchObject({ path: GUARD_PATH, evidence: { line: 1 } });
  expect(runUngated(['hooks', '--expand', '.'], { cwd }).stdout).toContain(`${GUARD_PATH} ${expectedText}`);
});

test('a script change during a turn is detected from the alarm record', () => {
  const builder = createSessionBuilder();
  const cwd = createTempDirectory({
    'a.jsonl': toJsonLines(
      createWitnessRecord(builder, 'a'),
      createFailingCall(builder),
      createWitnessRecord(builder, 'b', 'Stop'),
    ),
  });
  expect(findScriptChange(cwd)).toMatchObject({ path: GUARD_PATH, evidence: { line: 5 } });
});

test('a script change in a later session or another user directory is not reported', () => {
  const builder = createSessionBuilder({ start: START_TIME_MS + 60_000 });
  const cwd = createTempDirectory({
    'team/ann/projects/p/a.jsonl': toJsonLines(createWitnessRecord(createSessionBuilder(), 'b')),
    'team/bob/projects/p/b.jsonl': toJsonLines(createWitnessRecord(builder, 'a'), createFailingCall(builder)),
    'team/bob/projects/p/c.jsonl': toJsonLines(createWitnessRecord(createLaterBuilder(), 'c')),
  });
  expect(findScriptChange(cwd, 'team')).toBeUndefined();
});
