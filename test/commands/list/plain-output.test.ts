import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';
import { CLI_PATH, runUngated } from '../../support/ungated.ts';

function createTranscript(id) {
  const session = createSessionBuilder({ id });
  return toJsonLines(session.createCall(id, 'Bash', { command: 'git push --force' }), session.createResult(id));
}

test('a named Codex log is reported as one, even if it quotes a Claude Code transcript', () => {
  const timestamp = '2026-07-14T15:39:15.276Z';
  const directory = createTempDirectory({
    'rollout.jsonl': toJsonLines(
      { timestamp, type: 'session_meta', payload: { id: 'a' } },
      { timestamp, type: 'response_item', payload: { output: createTranscript('a') } },
    ),
  });
  const { status, stderr } = runUngated(['list', join(directory, 'rollout.jsonl')]);
  expect(status).toBe(2);
  expect(stderr).toContain('rollout.jsonl: it is a log of Codex');
});

test('damaged files share one warning, which follows the answer', () => {
  const files = Object.fromEntries([...'abcde'].map((id) => [`${id}.jsonl`, `oops\n${createTranscript(id)}`]));
  const shellArgs = ['-c', '"$@" 2>&1', 'sh', process.execPath, CLI_PATH, 'list', createTempDirectory(files)];
  const lines = spawnSync('sh', shellArgs, { encoding: 'utf8' }).stdout.trimEnd().split('\n');
  expect(lines.filter((line) => line.startsWith('ungated:'))).toEqual([lines.at(-1)]);
  expect(lines.at(-1)).toMatch(/5 files have damaged lines, first at \S+:\d+; list --format json names them all$/);
});

test('list --all has no column for hooks if none is recorded', () => {
  const { stdout } = runUngated(['list', '--all', createTempDirectory({ 'a.jsonl': createTranscript('a') })]);
  expect(stdout).toMatch(/^TIME .*WHAT IT DID$/m);
  expect(stdout).not.toMatch(/HOOK|RESULT/);
});

test('the summary of CSV output answers the question that --gate asks', () => {
  const { stderr } = runUngated(['list', 'samples', '--gate', 'none', '--format', 'csv']);
  expect(stderr).toMatch(/^ungated: Found 10 calls with no hook, out of 33 calls/);
});

test('list advises setup only until it has been run', () => {
  const HOME = createTempDirectory({ '.claude/projects/shop/a.jsonl': createTranscript('a') });
  const options = { cwd: HOME, env: { HOME, CLAUDE_CONFIG_DIR: join(HOME, '.claude') } };
  expect(runUngated(['list'], options).stdout).toContain('Run ungated setup');
  expect(runUngated(['setup', '--yes'], options).status).toBe(0);
  expect(runUngated(['list'], options).stdout).not.toContain('ungated setup');
});

test('--file names the session that changed the file, with its title', () => {
  const { stdout } = runUngated([
    'list',
    '--file',
    'src/cart.js',
    join(import.meta.dirname, '../../../samples/projects'),
  ]);
  expect(stdout).toMatch(/^80e56fd4 +Round cart totals +shop +1 /m);
  expect(stdout).not.toContain('HOOK RECORD');
});
