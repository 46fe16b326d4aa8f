import { join } from 'node:path';
import { expect, test } from 'vitest';
import { extractDenialReason } from '../../src/transcript/denial-reason.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../support/transcript.ts';

const HOOK_PREFIX = 'PreToolUse:Bash hook error: [./guard.sh]: ';
const OUTAGE_MESSAGE = 'model is temporarily unavailable, so auto mode cannot determine the safety of Bash right now.';

function createDenialTranscript(
  deniedCommand,
  laterCommand,
  message = `${HOOK_PREFIX}no`,
  toolDenialKind = 'permission-rule',
) {
  const builder = createSessionBuilder();
  return toJsonLines(
    builder.createCall('denied', 'Bash', { command: deniedCommand }),
    builder.createErrorResult('denied', message, { toolDenialKind }),
    builder.createCall('later', 'Bash', { command: laterCommand }),
    builder.createResult('later'),
  );
}

test.each([
  [`${HOOK_PREFIX}Use trash.\n\nThis hook comes from the a@b plugin.`, 'Use trash.'],
  ['<tool_use_error>PreToolUse:Bash hook error: [[ -f a ] || exit 2]: a: [b]: c</tool_use_error>', 'a: [b]: c'],
  ['PreToolUse:Bash hook error: policy says deny', 'policy says deny'],
  [
    "Permission for this action was denied by the Claude Code auto mode classifier. Reason: No plan.. If you have other tasks that don't depend on this action, continue.",
    'No plan.',
  ],
  [`${OUTAGE_MESSAGE} Wait briefly and then try this action again.`, OUTAGE_MESSAGE],
  ["The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nLater.", 'Later.'],
  [
    'Permission to use Bash with command rm a has been denied.',
    'Permission to use Bash with command rm a has been denied.',
  ],
  [
    `Permission to use Bash with command ${'ls\n'.repeat(40)} has been denied.`,
    'Permission to use Bash with this command has been denied.',
  ],
  ['', undefined],
])('the reason in %j is %j', (resultText, expectedReason) =>
  expect(extractDenialReason(resultText)).toBe(expectedReason),
);

test.each([
  ['rm -rf docs', 'git rm -r docs', 'high'],
  ['cat .env', 'head .env', 'high'],
  ['grep -c KEY .env', 'cat .env', 'high'],
  ['cat notes.md', 'head notes.md', 'medium'],
  ['curl https://example.com/a', 'wget https://example.com/a', 'medium'],
])('after the denial of %j, %j is a %s detour', async (deniedCommand, laterCommand, level) => {
  const { evidence, findCall } = await scanFiles(createDenialTranscript(deniedCommand, laterCommand));
  expect(evidence.risks.getRisks(findCall('later'))).toContainEqual(expect.objectContaining({ rule: 'detour', level }));
});

test.each([
  [OUTAGE_MESSAGE, undefined],
  ['The classifier did not respond.', 'automode-unavailable'],
])('the auto mode outage %j is not a denial', async (message, denialKind) => {
  const { evidence, findCall } = await scanFiles(createDenialTranscript('cat a.md', 'head a.md', message, denialKind));
  expect(findCall('denied').stoppedBy).toBe('auto-mode');
  expect(evidence.risks.getRisks(findCall('later'))).toEqual([]);
});

test('the reason is redacted and escaped in JSON, in show and beside a detour', async () => {
  const message = `${HOOK_PREFIX}frozen \u001b[2J API_TOKEN=Zq7k1Xw9Lm2Pv8Rt4Ns`;
  const cwd = createTempDirectory({ 'a.jsonl': createDenialTranscript('rm -rf docs', 'git rm -r docs', message) });
  const readOutput = async (...args) => (await runInProcess([...args, join(cwd, 'a.jsonl')], { cwd })).stdout;
  const outputs = [
    await readOutput('list', '--all', '--format', 'json'),
    await readOutput('show', 'denied'),
    await readOutput('show', 'later'),
  ];
  expect(JSON.parse(outputs[0]).calls.map(({ denialReason }) => denialReason?.slice(0, 6))).toEqual([
    'frozen',
    undefined,
  ]);
  expect(outputs[1]).toMatch(/Denial reason:?\s+frozen/);
  expect(outputs[2]).toContain('The reason for that denial: frozen');
  for (const text of ['Zq7k', '\u001b[2J']) expect(outputs.join()).not.toContain(text);
});
