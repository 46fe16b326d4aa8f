import { expect, test } from 'vitest';
import { RELEASES } from '../../../src/transcript/releases.ts';
import { REMEDY_CASES } from '../../lab/probes/remedies.ts';
import { runInProcess } from '../../support/in-process.ts';
import { readObservations } from '../../support/probe.ts';
import { createCommandHandler, serializeHookSettings } from '../../support/settings.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';

async function getRemedies(createNotices, version = '2.1.358') {
  const builder = createSessionBuilder({ version });
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(builder.createCall('a'), createNotices(builder), builder.createResult('a')),
  });
  return JSON.parse((await runInProcess(['hooks', root, '--format', 'json'])).stdout).remedies;
}

test.each([
  [127, '/bin/sh: 1: /shop/gaurd.sh: not found', 'was not found at'],
  [127, '/bin/sh: 1: .claude/hooks/guard.sh: not found', 'was not found at'],
  [127, '/bin/sh: 1: uv: not found', 'not on the PATH'],
  [127, '/usr/bin/bash: line 1: C:Usersdevguard.cmd: command not found', 'backslashes'],
  [127, "/usr/bin/env: 'bash\\r': No such file or directory", 'CRLF'],
  [126, '/bin/sh: 1: /shop/guard.sh: Permission denied', 'not executable'],
  [1, "ModuleNotFoundError: No module named 'yaml'", 'library'],
  [1, 'BLOCKED: not on main', 'meant to deny'],
  [1, 'No stderr output', 'no message'],
  [137, 'Killed', 'killed'],
  [3, 'policy file is not found', 'unknown. The error was: "policy file is not found"'],
])(
  'exit code %i with stderr %j yields the likely cause and advice to fail closed',
  async (exitCode, stderr, expectedCause) => {
    expect(await getRemedies((builder) => builder.createExitNotice('a', exitCode, stderr))).toMatchObject([
      {
        hooks: ['guard.sh'],
        likely: expect.stringContaining(expectedCause),
        fix: expect.stringContaining('"onFailure": "block"'),
      },
    ]);
  },
);

test('hooks whose working directory was deleted share one remedy', async () => {
  const stderr =
    "Error occurred while executing hook command: ENOENT: no such file or directory, posix_spawn '/bin/sh'";
  const remedies = await getRemedies((builder) =>
    ['./a.sh', './b.sh'].map((command) => builder.createExitNotice('a', 1, '', { stderr, command })),
  );
  expect(remedies).toMatchObject([
    { hooks: ['a.sh', 'b.sh'], likely: expect.stringContaining('directory was deleted') },
  ]);
});

test('onFailure is not advised for a failure that exits 0, or on a release without it', async () => {
  const [exitZeroRemedy] = await getRemedies((builder) =>
    builder.createPassNotice('a', { stdout: '', stderr: 'guard.sh: line 2: jq: command not found' }),
  );
  expect(exitZeroRemedy.fix).toBe(
    'Install it, or give its full path. Make the hook exit 2 on any error, so that the call is denied.',
  );
  const [legacyRemedy] = await getRemedies((builder) => builder.createTimeoutNotice('a'), '2.1.200');
  expect(legacyRemedy.fix).toContain('2.1.200 cannot fail closed');
});

test('a cause found by the audit takes precedence over a cause inferred from the notice', async () => {
  const root = createTempDirectory({ 'guard.sh': '#!/bin/sh\r\nexit 2\r\n' });
  const [builder, command] = [createSessionBuilder(), `sh ${root}/guard.sh`];
  const directory = createTempDirectory({
    's.json': serializeHookSettings(createCommandHandler(command)),
    'a.jsonl': toJsonLines(
      builder.createCall('a'),
      builder.createExitNotice('a', 127, 'sh: 1: guard.sh: not found', { command }),
      builder.createResult('a'),
    ),
  });
  const { stdout } = await runInProcess([
    'hooks',
    `${directory}/a.jsonl`,
    '--settings',
    `${directory}/s.json`,
    '--format',
    'json',
  ]);
  expect(JSON.parse(stdout).remedies).toMatchObject([{ likely: expect.stringContaining('CRLF') }]);
});

test('onFailure is not advised for a prompt hook, which ignores it', async () => {
  const { stdout } = await runInProcess([
    'hooks',
    'test/recordings/2.1.358/prompt-garbage/projects',
    '--format',
    'json',
  ]);
  expect(JSON.parse(stdout).remedies[0].fix).not.toContain('onFailure');
});

test.each(REMEDY_CASES)(
  'the fix for $scenario made real Claude Code stop the call',
  async ({ scenario, expectedFixText }) => {
    const release = RELEASES.newestVerified;
    const { stdout } = await runInProcess([
      'hooks',
      `test/recordings/${release}/${scenario}/projects`,
      '--format',
      'json',
    ]);
    const { hooks, remedies } = JSON.parse(stdout);
    expect(hooks[0].letThrough).toBeGreaterThan(0);
    expect(remedies[0].fix).toContain(expectedFixText);
    expect(readObservations(release)[`remedy-${scenario}`].at(-1).stopped).toBe(true);
  },
);

test('a fix is not advised once a successful run shows that it was applied', async () => {
  const builder = createSessionBuilder();
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(
      builder.createCall('a'),
      builder.createExitNotice('a', 126, '/bin/sh: 1: /shop/guard.sh: Permission denied'),
      builder.createResult('a'),
      builder.createCall('b'),
      builder.createPassNotice('b'),
      builder.createResult('b'),
    ),
  });
  const [{ fix }] = JSON.parse((await runInProcess(['hooks', root, '--format', 'json'])).stdout).remedies;
  expect(fix).toMatch(/^It has since run successfully\. Add "onFailure"/);
});

test.each([
  [20, 'Make it faster'],
  [60, 'Its limit has since been raised to 60 s.'],
])('after a timeout at 20 s, the fix for a current limit of %i s is %j', async (timeout, expectedFix) => {
  const [builder, command] = [createSessionBuilder(), './guard.sh'];
  const root = createTempDirectory({
    's.json': serializeHookSettings(createCommandHandler(command, { timeout })),
    'a.jsonl': toJsonLines(
      builder.createCall('a'),
      builder.createTimeoutNotice('a', { command, timeoutMs: 20_000 }),
      builder.createResult('a'),
    ),
  });
  const args = ['hooks', `${root}/a.jsonl`, '--settings', `${root}/s.json`, '--format', 'json'];
  expect(JSON.parse((await runInProcess(args)).stdout).remedies[0].fix).toContain(expectedFix);
});
