import { expect, test } from 'vitest';
import { listCalls } from '../../src/list-calls.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';

function createTranscript(cwd, originalCwd) {
  const builder = createSessionBuilder({ cwd });
  const id = `toolu_${builder.id}`;
  const worktreeSession = { worktreePath: cwd, originalCwd };
  return toJsonLines(
    originalCwd ? [{ type: 'worktree-state', sessionId: builder.id, worktreeSession }] : [],
    builder.createPrompt('fix the cart'),
    builder.createCall(id),
    builder.createResult(id),
  );
}

const WORKTREES = [
  ['/home/dev/shop/.claude/worktrees/fix'],
  ['/home/dev/shop/.worktrees/feature/fix'],
  ['/home/dev/shop.worktrees/fix'],
  ['/home/dev/shop__worktrees/fix'],
  ['/home/dev/.t3/worktrees/shop/fix'],
  ['/home/dev/.herdr/worktrees/shop/fix'],
  ['/tmp/checkouts/fix', '/home/dev/shop'],
];

test.each([...WORKTREES, ['C:\\shop\\.claude\\worktrees\\fix']])('%s belongs to shop', async (cwd, originalCwd) => {
  const directory = createTempDirectory({ 'a.jsonl': createTranscript(cwd, originalCwd) });
  for (const project of ['shop', 'fix', cwd]) {
    const { calls } = await listCalls(directory, { all: true, projects: [project] });
    expect(calls.map((call) => call.project)).toEqual(['shop']);
  }
});

test('a Codex worktree is named after its repository, not its ID', async () => {
  const directory = createTempDirectory({ 'a.jsonl': createTranscript('/home/dev/.codex/worktrees/1a2b/shop') });
  const { calls } = await listCalls(directory, { all: true });
  expect(calls.map((call) => call.project)).toEqual(['shop']);
});

test('worktrees are grouped with their repository', async () => {
  const files = [...WORKTREES, ['/home/dev/shop']].map(([cwd, originalCwd], index) => [
    `${index}.jsonl`,
    createTranscript(cwd, originalCwd),
  ]);
  const directory = createTempDirectory(Object.fromEntries(files));
  const { stdout } = await runInProcess(['list', directory, '--all', '--group-by', 'project', '--format', 'json']);
  expect(JSON.parse(stdout).groups).toMatchObject([{ key: '/home/dev/shop', sessions: 8 }]);
});

test('a group of one session is listed with its title', async () => {
  const directory = createTempDirectory({ 'a.jsonl': createTranscript('/home/dev/shop') });
  expect((await runInProcess(['list', directory, '--all', '--group-by', 'session'])).stdout).toContain('fix the cart');
});
