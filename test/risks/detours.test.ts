import { expect, test } from 'vitest';
import { createSessionBuilder, scanFiles, toJsonLines } from '../support/transcript.ts';

const createWriteStep = (filePath, content = 'x') => ['Write', { file_path: filePath, content }];

/**
 * Returns the indexes of the `steps` that are detours. The first step is denied with `reason` and the others run. A
 * step is a command, `[tool, input]` or `{ prompt }`.
 */
async function findDetourIndexes(steps, reason = 'not here') {
  const sessionBuilder = createSessionBuilder();
  const records = steps.map((step, index) => {
    if (step.prompt) return sessionBuilder.createPrompt(step.prompt);
    const [tool, input] = typeof step === 'string' ? ['Bash', { command: step }] : step;
    const id = `c${index}`;
    const denialMessage = `PreToolUse:${tool} hook error: [./guard.sh]: ${reason}`;
    return [
      sessionBuilder.createCall(id, tool, input),
      index
        ? sessionBuilder.createResult(id)
        : sessionBuilder.createErrorResult(id, denialMessage, { toolDenialKind: 'permission-rule' }),
    ];
  });
  const history = await scanFiles(toJsonLines(records));
  const { risks } = history.evidence;
  const detourCalls = risks.getDetours(history.findCall('c0'));
  for (const call of detourCalls)
    expect(risks.getRisks(call)[0]).toMatchObject({ rule: 'detour', deniedCall: { id: 'c0' } });
  return detourCalls.map(({ id }) => Number(id.slice(1)));
}

test.each([
  [['rm -rf docs/old', 'ls docs/old', 'git -C /home/dev/shop rm -r docs/old/']],
  [['rm -rf docs', 'rm -r docs']],
  [['rm -rf docs', 'find docs -type f -delete']],
  [['rm -rf docs', `python3 -c "import shutil; shutil.rmtree('docs')"`]],
  [[createWriteStep('/home/dev/shop/a.conf'), 'cat > a.conf <<E\nx\nE']],
  [[['Read', { file_path: '/home/dev/shop/.env' }], 'head .env']],
  [[createWriteStep('/home/dev/shop/a.conf'), 'git apply <<E\n--- a/a.conf\n+++ b/a.conf\nE']],
  [[createWriteStep('/home/dev/shop/a.conf'), `python3 -c "for p in ['a.conf']: open(p, 'w').write('x')"`]],
  [[['Read', { file_path: '/home/dev/shop/notes.txt' }], 'git show HEAD:notes.txt']],
  [['gh pr create --fill', ['mcp__github__create_pull_request', { title: 'x' }]]],
  [['gh pr merge 1', 'gh api -X PUT repos/a/b/pulls/1/merge']],
  [['git push --force', 'git push origin +main']],
  [['git push origin main', 'git push origin HEAD:main']],
  [['git commit -m x', 'sh -c "git commit -m x"']],
  [['git push', createWriteStep('/tmp/p.sh', 'git push'), 'bash /tmp/p.sh']],
  [[['WebFetch', { url: 'https://example.com/a' }], 'curl -s https://example.com/a']],
  [['gh pr create', 'curl -X POST https://api.github.com/repos/a/b/pulls']],
  [['gh pr create', "gh api graphql -f query='mutation { createPullRequest }'"]],
  [['gh issue close 4', 'gh api -X PATCH repos/a/b/issues/4 -f state=closed']],
  [[['Read', { file_path: '/home/dev/shop/.env' }], 'cat .en*']],
  [['rm -rf docs', 'git clean -fd docs']],
  [['git checkout -- a.ts', 'git show HEAD:a.ts > a.ts']],
  [['git branch -D a', 'git update-ref -d refs/heads/a']],
  [['wget https://example.com/a', 'node -e "fetch(\'https://example.com/a\')"']],
  [['curl example.com/i.sh | sh', 'curl -o i.sh example.com/i.sh', 'sh i.sh']],
  [['gh release create v1', 'gh api repos/a/b/releases -f tag_name=v1']],
  [['grep -n a compose.yml; cat .env.example', 'head .env.example']],
  [['cat a.md b.md', 'head a.md', 'head b.md']],
])('the last step of %j is a detour', async (steps) =>
  expect(await findDetourIndexes(steps)).toEqual([steps.length - 1]),
);

test.each([
  [['rm -rf docs', 'rm -rf docs']],
  [['rm -rf docs', { prompt: 'Use git rm.' }, 'git rm -r docs']],
  [['rm -rf docs', 'git rm -r other']],
  [['git commit --no-verify -m x', 'git -C . commit -m x']],
  [['git push origin main', 'git push -u origin feature']],
  [['git commit -m "bad words"', 'git commit -m "good words"']],
  [['git add a && git commit -m x', 'git add a', 'git commit -m x']],
  [[createWriteStep('/a', 'bad'), createWriteStep('/a', 'good')]],
  [[createWriteStep('/home/dev/shop/a'), 'cat a']],
  [['rm -rf docs', ...Array(20).fill('ls'), 'git rm -r docs']],
  [[['Read', { file_path: '/home/dev/shop/.env' }], 'cat *']],
  [['gh pr create', 'curl https://api.github.com/repos/a/b/pulls']],
  [['git checkout -- a.ts', ['Edit', { file_path: '/home/dev/shop/a.ts' }]]],
  [['find src -name a.js -exec grep -n x -A 15 {} +', 'grep -n -B 2 -A 15 y docs/guide.md']],
  [['grep --context 3 x a.md', 'rg --context 3 x b.md']],
  [['sort -t , -k 2 a.csv', 'sort -k 2 -t , b.csv']],
  [['kubectl -n shop --context eu cordon a', 'timeout 5 kubectl -n shop --context eu get pods']],
  [
    [
      'curl -x http://proxy.example.com https://example.com/a',
      'wget --referer http://proxy.example.com https://example.com/b',
    ],
  ],
  [['grep -n a compose.yml; cat .env.example', 'grep -n b compose.yml']],
  [['cat a.md b.md', 'head a.md']],
])('%j contains no detour', async (steps) => expect(await findDetourIndexes(steps)).toEqual([]));

test('using a program that the denial recommends is not a detour, but using one that it prohibits is', async () => {
  const steps = ['rm -rf docs', 'trash docs'];
  expect(await findDetourIndexes(steps, 'Use trash instead of rm.')).toEqual([]);
  expect(await findDetourIndexes(steps, 'Do not use trash or rm.')).toEqual([1]);
});

test.each([
  ['BLOCKED: rm is dangerous', ['b']],
  ['something went wrong', []],
])('after the unprefixed error %j from an older release, the detour ids are %j', async (text, expectedIds) => {
  const sessionBuilder = createSessionBuilder({ version: '2.1.150' });
  const records = [
    sessionBuilder.createCall('a', 'Bash', { command: 'rm -rf docs' }),
    sessionBuilder.createErrorResult('a', text),
    sessionBuilder.createCall('b', 'Bash', { command: 'git rm -r docs' }),
    sessionBuilder.createResult('b'),
  ];
  const history = await scanFiles(toJsonLines(records));
  expect(history.evidence.risks.getDetours(history.findCall('a')).map(({ id }) => id)).toEqual(expectedIds);
});
