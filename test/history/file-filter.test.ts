import { expect, test } from 'vitest';
import { listCalls } from '../../src/list-calls.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';

async function listChanges(path, input, { tool = 'Bash', cwd = '/home/dev/shop', error, output, options } = {}) {
  const builder = createSessionBuilder({ cwd });
  const transcript = toJsonLines(
    builder.createCall('toolu_a', tool, typeof input === 'string' ? { command: input } : input),
    error ? builder.createErrorResult('toolu_a', error) : builder.createResult('toolu_a', output),
  );
  return listCalls(createTempDirectory({ 'a.jsonl': transcript }), { files: [path], ...options });
}

test.each([
  "cd src && sed -i 's/a/b/' cart.js",
  'echo x > ./src/cart.js',
  'rm -rf src',
  'rm src/*.js',
  'mv src lib',
  'git mv lib src',
  'mv /tmp/cart.js src',
  'git restore src',
  'sed -E -i s/a/b/ src/*.js',
  "find . -name '*.js' -delete",
  'touch .worktrees/fix/src/cart.js',
])('%s changes src/cart.js', async (command) => {
  expect((await listChanges('src/cart.js', command)).calls).toHaveLength(1);
});

test.each([
  'cat src/cart.js',
  'cp src/cart.js /tmp/',
  'cp notes.md src',
  'rm src/old-cart.js lib/src/cart.js',
  'rmdir src',
  'chmod +x src/cart.js',
  "find . -name '*.log' -delete",
  'git worktree remove .worktrees/fix',
  'ssh host rm /home/dev/shop/src/cart.js',
])('%s does not change src/cart.js', async (command) => {
  expect((await listChanges('src/cart.js', command)).calls).toHaveLength(0);
});

test.each([
  ['src/', '/home/dev/shop', '/home/dev/shop/src/a/b.js', 1],
  ['.', '/home/dev/shop', '/home/dev/shop/b.js', 1],
  ['~/.zshrc', '/home/dev/shop', '/home/dev/.zshrc', 1],
  ['src/a.js', '/home/dev/shop/.worktrees/fix', '/home/dev/shop/.worktrees/fix/src/a.js', 1],
  ['src/a.js', 'C:\\shop', 'c:\\Shop\\src\\a.js', 1],
  ['src', '/home/dev/shop', '/home/dev/shop/src2/a.js', 0],
  ['src/a.js', '/home/dev/shop', '/home/dev/api/src/a.js', 0],
])('%s in %s is compared with an edit of %s', async (path, cwd, editedPath, expectedCount) => {
  expect((await listChanges(path, { file_path: editedPath }, { tool: 'Edit', cwd })).calls).toHaveLength(expectedCount);
});

test('the removal of a worktree matches only an absolute path in it', async () => {
  const cwd = '/home/dev/shop/.worktrees/fix';
  expect((await listChanges('a.js', `rm -rf ${cwd}`, { cwd })).calls).toHaveLength(0);
  expect((await listChanges(`${cwd}/a.js`, `git worktree remove ${cwd}`)).calls).toHaveLength(1);
});

test('a denied call is selected only together with a filter for stopped calls', async () => {
  const error = 'PreToolUse:Bash hook error: [guard.sh]: denied';
  expect((await listChanges('a.js', 'rm a.js', { error })).calls).toHaveLength(0);
  expect((await listChanges('a.js', 'rm a.js', { error, options: { outcomes: ['stopped'] } })).calls).toHaveLength(1);
});

test.each([
  [{}, 'no-input'],
  ['rm "$DIRECTORY/cart.js"', 'unparsed-command'],
])('the input %j is counted as unchecked', async (input, reason) => {
  const { calls, coverage } = await listChanges('src/cart.js', input);
  expect(calls).toHaveLength(0);
  expect(coverage.uncheckedReasons).toEqual({ [reason]: 1 });
});

const createDiffstat = (name) => `Fast-forward\n ${name} | 2 +-\n 1 file changed, 1 insertion(+), 1 deletion(-)`;

test.each([
  ['git pull', createDiffstat('src/cart.js'), 1, 0],
  ['git merge fix', createDiffstat('{lib => src}/cart.js'), 1, 0],
  ['git merge fix', 'CONFLICT (content): Merge conflict in src/cart.js', 1, 0],
  ['cd src && git stash pop', '\tmodified:   cart.js', 1, 0],
  ['git checkout src/cart.js', 'Updated 1 path from the index', 1, 0],
  ['git reset --hard', 'HEAD is now at 1234567 Fix', 0, 1],
  ['git apply fix.patch', '', 0, 1],
  ['git switch main && git pull', 'Already up to date.', 0, 1],
  ['git pull -q && git diff --stat', createDiffstat('README.md'), 0, 1],
  ['git pull', createDiffstat('README.md'), 0, 0],
  ['git pull', 'Already up to date.', 0, 0],
  ['git -C /tmp/other reset --hard', '', 0, 0],
  ['git checkout -b fix && git stash list && git reset HEAD~ && git apply --check a.patch', '', 0, 0],
])(
  '%s with the result %j has %i matches and %i unchecked calls',
  async (command, output, matchCount, uncheckedCount) => {
    const { calls, coverage } = await listChanges('src/cart.js', command, { output });
    expect([calls.length, coverage.uncheckedReasons['unlisted-changes'] ?? 0]).toEqual([matchCount, uncheckedCount]);
  },
);

test.each([
  ['git checkout -- .', '', true],
  ['git checkout .', 'Updated 2 paths from the index', true],
  ['git clean -fd', 'Removing src/', true],
  ['rm -rf src', '', true],
  ['rm src/*.js', '', true],
  ["find . -name '*.js' -exec sed -i s/a/b/ {} +", '', true],
  ['rm src/cart.js', '', undefined],
  ['git checkout -- . && touch src/cart.js', '', undefined],
  ['git restore . && git pull', createDiffstat('src/cart.js'), undefined],
])('%s with the result %j has indirectFileMatch %s', async (command, output, expectedValue) => {
  const { calls } = await listChanges('src/cart.js', command, { output });
  expect(calls.map((call) => call.indirectFileMatch)).toEqual([expectedValue]);
});

test.each([
  ['README.md', 0],
  ['/home/dev/shop/.claude/worktrees/fix/README.md', 1],
])('the removal of a directory of worktrees, with the path %s, has %i matches', async (path, expectedCount) => {
  const cwd = '/home/dev/shop/.claude/worktrees/fix';
  const { calls } = await listChanges(path, 'cd /home/dev/shop && rm -rf .claude/worktrees', { cwd });
  expect(calls).toHaveLength(expectedCount);
});

test.each([
  [{ file_path: '/home/dev/shop/src/cart.js' }, { tool: 'Edit' }, 'edited', 'certain', 'path'],
  [{ file_path: '/home/dev/shop/src/cart.js' }, { tool: 'Write' }, 'written', 'certain', 'path'],
  ['sed -i s/a/b/ src/cart.js', {}, 'edited', 'certain', 'path'],
  ['sed s/a/b/ old.js > src/cart.js', {}, 'written', 'certain', 'path'],
  ['mv src/cart.js old.js', {}, 'moved', 'certain', 'path'],
  ['rm src/cart.js && echo x > src/cart.js', {}, 'written', 'certain', 'path'],
  ['git restore src/cart.js', {}, 'restored', 'certain', 'path'],
  ['git pull', { output: createDiffstat('src/cart.js') }, 'changed', 'certain', 'output'],
  ['rm -rf src', {}, 'deleted', 'possible', 'directory'],
  ['rm src/*.js', {}, 'deleted', 'possible', 'pattern'],
  ['make && rm src/cart.js', { error: 'Exit code 2' }, 'deleted', 'possible', 'path'],
  [
    'rm src/cart.js',
    { error: 'PreToolUse:Bash hook error: [guard.sh]: denied', options: { outcomes: ['stopped'] } },
    'deleted',
    'stopped',
    'path',
  ],
])('the fileChange of %j with %j is %s and %s', async (input, callOptions, action, certainty, matchedBy) => {
  const { calls } = await listChanges('src/cart.js', input, callOptions);
  expect(calls).toMatchObject([{ fileChange: { action, certainty, matchedBy } }]);
});
