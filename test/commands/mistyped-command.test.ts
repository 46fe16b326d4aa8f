import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngated } from '../support/ungated.ts';

test.each([
  ['lst', 'list'],
  ['timeout', 'timeouts'],
  ['Risks', 'risks'],
])('%s is reported as a typo of %s', (argument, commandName) => {
  expect(runUngated([argument], { cwd: createTempDirectory({}) })).toMatchObject({
    status: 2,
    stderr: `ungated: ${argument} is neither a command nor a path; did you mean ${commandName}?\n`,
  });
});

test('an existing directory whose name resembles a command is read as a path', () => {
  const session = createSessionBuilder();
  const cwd = createTempDirectory({ 'lst/a.jsonl': toJsonLines(session.createCall('a'), session.createResult('a')) });
  expect(runUngated(['lst'], { cwd })).toMatchObject({ status: 0, stderr: '' });
});

test('an argument that resembles no command is reported as a missing path', () => {
  expect(runUngated(['backup'], { cwd: createTempDirectory({}) }).stderr).toContain(
    'backup: no such file or directory',
  );
});

test('a missing default transcript directory is reported once', () => {
  const homeDirectory = createTempDirectory({});
  const { status, stderr } = runUngated(['list'], { env: { HOME: homeDirectory, CLAUDE_CONFIG_DIR: homeDirectory } });
  expect(status).toBe(2);
  expect(stderr).toMatch(/^ungated: no transcript found in [^\n]+\n$/);
});
