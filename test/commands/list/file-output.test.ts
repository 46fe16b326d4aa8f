import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';
import { runUngated } from '../../support/ungated.ts';

/** Runs `list --file path` on one session with `commands`. The hook of the call at `faultIndex` times out. */
function listFileChanges(path, commands, faultIndex, options = []) {
  const builder = createSessionBuilder({ cwd: '/home/dev/shop' });
  const records = commands.flatMap((command, index) => [
    builder.createCall(`toolu_${index}`, 'Bash', { command }),
    ...(index === faultIndex ? [builder.createTimeoutNotice(`toolu_${index}`)] : []),
    builder.createResult(`toolu_${index}`),
  ]);
  return runUngated(['list', '--file', path, ...options, createTempDirectory({ 'a.jsonl': toJsonLines(...records) })])
    .stdout;
}

test('indirect matches are counted separately and listed last', () => {
  const stdout = listFileChanges('a.js', ['touch a.js', 'git checkout -- .', 'rm *.js']);
  expect(stdout).toContain('1 of 1 session changed a.js, in 1 call. 2 other calls possibly changed it');
  expect(stdout).toMatch(/ shop +1 +2 /);
  expect(stdout).toMatch(
    / created or (?:modified|replaced) .+\n.+ possibly deleted \(by a wildcard\) .+\n.+ possibly restored \(with its directory\) /,
  );
});

test('a name that no call changed at the project root lists the paths with that name', () => {
  const commands = ['touch src/a.js', 'touch lib/a.js', 'rm lib/a.js', 'touch /tmp/a.js src/data.js', 'rm *.js'];
  const stdout = listFileChanges('a.js', commands, undefined, ['--tool', 'Bash']);
  expect(stdout).toMatch(/^lib\/a\.js +shop +1 +2\nsrc\/a\.js +shop +1 +1\n\/tmp\/a\.js +shop +1 +1$/m);
  expect(stdout).toMatch(/ungated list --file lib\/a\.js --tool Bash \S+$/m);
  expect(stdout).toContain('1 call possibly changed a.js');
});

test.each([
  ['a.js', ['touch a.js', 'touch src/a.js'], undefined],
  ['a.js', ['cat src/a.js', 'rm "$DIRECTORY/a.js" */a.js'], undefined],
  ['a.js', ['touch src/a.js', 'touch .worktrees/fix/src/a.js'], [['src/a.js', 2]]],
  ['ui/a.js', ['touch src/ui/a.js', 'touch src/a.js'], [['src/ui/a.js', 1]]],
  ['lib/a.js', ['touch src/a.js'], [['src/a.js', 1]]],
  ['/srv/a.js', ['touch src/a.js'], [['src/a.js', 1]]],
  ['ui', ['touch src/ui/a.js src/ui/b.js'], [['src/ui', 1]]],
])('the similar paths of %s after %j are %j', (path, commands, expectedPaths) => {
  const { similarPaths } = JSON.parse(listFileChanges(path, commands, undefined, ['--format', 'json']));
  expect(similarPaths?.map((entry) => [entry.path, entry.changes])).toEqual(expectedPaths);
});

test('a secret in a similar path is redacted in the suggested command', () => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const stdout = listFileChanges('a.js', [`touch ${token}/a.js`]);
  expect(stdout).toContain('ungated list --file');
  expect(stdout).not.toContain(token);
});

test('a long list keeps the ungated call and the latest calls, and no column that is empty for them', () => {
  const commands = ['touch a.js', 'git checkout -- a.js', ...Array.from({ length: 30 }, (_, n) => `echo ${n} >a.js`)];
  const stdout = listFileChanges('a.js', commands, 0);
  expect(stdout).toMatch(/touch a\.js\n +ran ungated after a failure of .*timeout/);
  expect(stdout.match(/echo \d+/g)).toEqual(['echo 29', 'echo 28', 'echo 27']);
  expect(stdout).toContain('28 more calls');
  expect(stdout).not.toContain('RISK');
});
