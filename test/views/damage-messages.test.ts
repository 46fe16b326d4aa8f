import { expect, test } from 'vitest';
import { listBrowserWarnings } from '../../src/tui/screens/coverage.tsx';
import { summarizeDamage } from '../../src/views/calls/warning-messages.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';

/** Creates a directory with one call. Each of `attachments` precedes its result and has blank hook fields. */
function createBlankedExport(...attachments) {
  const builder = createSessionBuilder();
  const call = builder.createCall('toolu_a');
  const notices = attachments.map((fields) => ({
    ...builder.createPassNotice('toolu_a'),
    attachment: { hookEvent: '', hookName: '', toolUseID: '', ...fields },
  }));
  return createTempDirectory({ 'a.jsonl': toJsonLines(call, notices, builder.createResult('toolu_a')) });
}

test('messages and silent successes without an event name are not damage', async () => {
  const directory = createBlankedExport(
    { type: 'hook_additional_context', content: [] },
    { type: 'hook_system_message', content: '' },
    { type: 'hook_success', exitCode: 0, stdout: '', stderr: '' },
  );
  const { stdout, stderr } = await runInProcess(['timeouts', directory]);
  expect(stdout + stderr).not.toContain('damaged');
  expect(stderr).toContain('no event name');
  const { coverage } = JSON.parse((await runInProcess(['list', directory, '--format', 'json'])).stdout);
  expect(coverage).toMatchObject({ damagedLines: 0, possibleLosses: 0, blindCalls: 0 });
});

test.each([
  { type: 'hook_cancelled' },
  { type: 'hook_non_blocking_error', exitCode: 1 },
  { type: 'hook_success', exitCode: 1 },
  { type: 'hook_success', exitCode: 0, stderr: 'jq: command not found' },
])('%j without an event name may be a failure', async (fields) => {
  const { stdout } = await runInProcess(['list', createBlankedExport(fields), '--format', 'json']);
  expect(JSON.parse(stdout).coverage).toMatchObject({ damagedLines: 1, possibleLosses: 1, blindCalls: 1 });
});

test('timeouts reports the damaged lines once, as a subset of the total', async () => {
  const builder = createSessionBuilder();
  const createCompletedCall = (id) => [builder.createCall(id), builder.createResult(id)];
  const directory = createTempDirectory({
    'a.jsonl': toJsonLines(createCompletedCall('toolu_a'), 'x', 'x', 'x', builder.createReply('ok')),
    'b.jsonl': toJsonLines(createCompletedCall('toolu_b'), 'x', builder.createReply('ok')),
  });
  const { stdout } = await runInProcess(['timeouts', directory]);
  expect(stdout).toContain('3 of the 4 damaged transcript lines may have recorded a timeout.');
  expect(stdout.match(/damaged/g)).toHaveLength(1);
});

test('the browser groups damaged lines into the warning that the command line prints', () => {
  const damage = [2, 5, 9].map((line) => ({ file: { path: 'a.jsonl' }, line, lineCount: 1, reason: 'not JSON' }));
  const history = { damage, problems: [], settings: { problems: [] } };
  const warnings = listBrowserWarnings({ warnings: new Set() }, { history });
  expect(warnings).toHaveLength(1);
  expect(warnings).toEqual(summarizeDamage(damage));
});
