import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInProcess } from '../support/in-process.ts';
import { serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { REPOSITORY_ROOT, runUngated } from '../support/ungated.ts';

test('a recorded prompt hook timeout fails --check=strict if the settings are read', () => {
  const directory = join(REPOSITORY_ROOT, 'test/recordings/2.1.358/prompt-timeout');
  const options = ['--settings', join(directory, 'settings.json'), '--check=strict', '--format=json'];
  const { status, stdout } = runUngated(['list', join(directory, 'projects'), ...options]);
  expect([status, JSON.parse(stdout).coverage.blindReasons]).toEqual([1, { 'prompt-hook': 1 }]);
  expect(runUngated(['list', join(directory, 'projects'), ...options, '--skip-hook', 'safe']).status).toBe(0);
});

test.each([
  ['prompt', 21_000, 'blind'],
  ['agent', 21_000, 'blind'],
  ['prompt', 5000, 'clear'],
  ['command', 21_000, 'clear'],
])('with a %s hook and a limit of 20 s, a call of %i ms is %s', async (type, durationMs, expectedVerdict) => {
  const builder = createSessionBuilder();
  const handler = type === 'command' ? { command: 'true' } : { prompt: 'Is this safe?' };
  const root = createTempDirectory({
    'settings.json': serializeHookSettings({ type, timeout: 20, ...handler }),
    'session.jsonl': toJsonLines([builder.createCall('a'), builder.advanceTime(durationMs), builder.createResult('a')]),
  });
  const options = ['--settings', join(root, 'settings.json'), '--all', '--format=json'];
  const { stdout } = await runInProcess(['list', join(root, 'session.jsonl'), ...options]);
  expect(JSON.parse(stdout).calls).toMatchObject([{ verdict: expectedVerdict }]);
});
