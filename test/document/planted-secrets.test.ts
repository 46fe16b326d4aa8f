// Plants a secret of each kind in one session, and checks every path to the output.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { convertWitnessToSettings } from '../../src/history/gate/witnessed-settings.ts';
import { findMatchingHooks } from '../../src/settings/match-hooks.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngated } from '../support/ungated.ts';
import { createUngatedCall, KEY, openBrowser, startCli } from '../tui/browse.ts';

const SECRETS = {
  markedByCall: 'Zq7k3Jd8sLq0',
  markedByResult: 'Xw9Lm2Pv8Rt4',
  markedByPrompt: 'Hn5Tc6Yb1Ke3',
  markedBySubagent: 'Gu4Wf7Qa2Dz9',
  markedLater: 'Mv8Bs3Nx6Cj1',
  namedByCommand: 'Rk2Ep9Vh5Ly7',
  namedByPath: 'Tf6Ua1Sg4Jw8',
  inEnvironment: 'Pd3Oi7Fm9Ab5',
};
const SECRET_VALUES = Object.values(SECRETS);
/** A named value that is too common to be redacted outside its own call. */
const WORD_SECRET = 'swordfish';
const COMMIT_HASH = '9f2c41d7be03';
const env = { DEPLOY_TOKEN: SECRETS.inEnvironment };
const listPrintedSecrets = (text) => [...SECRET_VALUES, WORD_SECRET].filter((secret) => text.includes(secret));

/** Writes a session whose ungated calls have only bare secrets. The records that mark them have no fault. */
function writePlantedSession(serializeRecords = toJsonLines) {
  const builder = createSessionBuilder({ id: 'the-session' });
  const subagent = createSessionBuilder({ id: 'the-session', agentId: 'a1' });
  const createClearCall = (id, tool, input, result) => [
    builder.createCall(id, tool, input),
    builder.createResult(id, result),
  ];
  const command = `./deploy.sh ${SECRET_VALUES.join(' ')} ${COMMIT_HASH}`;
  const records = [
    builder.createPrompt(`deploy with ${SECRETS.markedByCall}`),
    builder.createPrompt(`The password: ${SECRETS.markedByPrompt}`),
    createClearCall('toolu_1', 'Bash', { command: `export API_KEY=${SECRETS.markedByCall}` }),
    createClearCall('toolu_2', 'Bash', { command: 'env' }, `A=b\nDB_PASSWORD=${SECRETS.markedByResult}`),
    createClearCall('toolu_3', 'Bash', { command: 'gh auth token' }, SECRETS.namedByCommand),
    createClearCall('toolu_4', 'Write', { file_path: 'secrets/db.txt', content: `${SECRETS.namedByPath}\n` }),
    createClearCall('toolu_5', 'Bash', { command: 'printenv DB_PASSWORD' }, WORD_SECRET),
    builder.createReply('ready'),
    builder.advanceTime(60_000),
    builder.createPrompt('continue'),
    builder.createCall('toolu_a', 'Bash', { command: `git push --force ${SECRET_VALUES.join(' ')}` }),
    builder.createExitNotice('toolu_a', 127, command),
    builder.createResult('toolu_a', command),
    createUngatedCall(builder, 'toolu_b', command),
    createClearCall('toolu_6', 'Bash', { command: `login --password ${SECRETS.markedLater}` }),
  ];
  const directory = createTempDirectory({
    'the-session.jsonl': serializeRecords(records),
    'the-session/subagents/agent-a1.jsonl': toJsonLines(subagent.createPrompt(`API_KEY=${SECRETS.markedBySubagent}`)),
  });
  return { builder, directory, path: join(directory, 'the-session.jsonl') };
}

const COMMAND_LINES = Object.entries({
  list: ['table', 'json', 'jsonl', 'csv', 'markdown'],
  'list --all': ['table', 'jsonl'],
  risks: ['table', 'json', 'markdown'],
  'search deploy': ['table', 'json', 'jsonl', 'csv', 'markdown'],
  'show toolu_a': ['table', 'json', 'markdown'],
  'show toolu_5': ['table', 'json', 'markdown'],
  'show the-session': ['table', 'json', 'markdown'],
  timeouts: ['table', 'json', 'markdown'],
  hooks: ['table', 'json', 'markdown'],
  'replay --command true --yes': ['table', 'json', 'markdown'],
  report: ['markdown', 'html'],
}).flatMap(([command, formats]) => formats.map((format) => `${command} --format ${format}`));

async function getCommandOutput(commandLine, directory) {
  const { stdout, stderr } = await runInProcess([...commandLine.split(' '), directory], { env });
  return stdout + stderr;
}

test.each(COMMAND_LINES)('%s prints planted secrets only with --no-redact', async (commandLine) => {
  const { directory } = writePlantedSession();
  expect(listPrintedSecrets(await getCommandOutput(commandLine, directory))).toEqual([]);
  expect(listPrintedSecrets(await getCommandOutput(`${commandLine} --no-redact`, directory))).not.toEqual([]);
});

test.each([
  ['JSON lines', toJsonLines],
  ['no final newline', (records) => toJsonLines(records).trim()],
  [
    'a line longer than the read buffer',
    (records) => toJsonLines({ type: 'summary', summary: 'x'.repeat(1e6) }, records),
  ],
  ['a pretty-printed array', (records) => JSON.stringify(records.flat(2), null, 2)],
])('exactly the planted secrets are redacted in a transcript with %s', async (_, serializeRecords) => {
  const output = await getCommandOutput('list --format jsonl', writePlantedSession(serializeRecords).directory);
  expect(output).toContain(`"command":"./deploy.sh ${'[REDACTED] '.repeat(SECRET_VALUES.length)}${COMMIT_HASH}"`);
  expect(listPrintedSecrets(output)).toEqual([]);
});

test('a secret is found after many other words have been searched for', async () => {
  const builder = createSessionBuilder();
  const records = [
    builder.createPrompt(`The password: ${SECRETS.markedByPrompt}`),
    Array.from({ length: 50 }, (_, index) =>
      createUngatedCall(builder, `toolu_${index}`, `run ${COMMIT_HASH}${index}`),
    ),
    createUngatedCall(builder, 'toolu_last', `login ${SECRETS.markedByPrompt}`),
  ];
  const output = await getCommandOutput('list --format csv', createTempDirectory({ 's.jsonl': toJsonLines(records) }));
  expect(output).toContain('login [REDACTED]');
});

test('risks redacts a secret in a file path that the risky command does not contain', async () => {
  const builder = createSessionBuilder();
  const records = [
    builder.createCall('toolu_1', 'Bash', { command: 'cat notes' }),
    builder.createResult('toolu_1', `API_TOKEN=${SECRETS.markedByResult}`),
    builder.createCall('toolu_2', 'Bash', { command: `F=/srv/${SECRETS.markedByResult}/.env; cat "$F"` }),
    builder.createResult('toolu_2', ''),
  ];
  const output = await getCommandOutput('risks --expand', createTempDirectory({ 's.jsonl': toJsonLines(records) }));
  expect(output).toContain('/srv/[REDACTED]/.env, by: cat "$F"');
});

test('the alarm prints planted secrets only with --no-redact', () => {
  const input = JSON.stringify({ transcript_path: writePlantedSession().path });
  expect(listPrintedSecrets(runUngated(['alarm'], { input, env }).stdout)).toEqual([]);
  // The alarm truncates each command, so it does not print every secret.
  expect(listPrintedSecrets(runUngated(['alarm', '--no-redact'], { input, env }).stdout).length).toBeGreaterThan(3);
});

test('the browser shows planted secrets only after they are revealed', async () => {
  const pty = await openBrowser([writePlantedSession().directory], { env, columns: 200, rows: 60 });
  await pty.pressKeys(KEY.enter, (text) => text.includes('continue'));
  await pty.pressKeys('r', (text) => text.includes('Raw records'));
  await pty.pressKeys('h', (text) => !text.includes('Raw records'));
  await pty.pressKeys('s', (text) => text.includes('gh auth token'));
  await pty.pressKeys('Z', (text) => /^\W*\[REDACTED\]\W*$/m.test(text));
  expect(listPrintedSecrets(pty.output)).toEqual([]);
  await pty.pressKeys('*', (text) => text.includes(WORD_SECRET));
  expect(listPrintedSecrets(pty.output)).toEqual([...SECRET_VALUES, WORD_SECRET]);
});

test('--follow redacts a secret that a record marks after the first search for it', async () => {
  const { builder, directory, path } = writePlantedSession();
  const pty = startCli(['list', '--follow', '--format', 'jsonl', directory], { env });
  await pty.waitUntil(() => pty.output.includes('toolu_b'));
  const prompt = builder.createPrompt(`DB_PASSWORD=${COMMIT_HASH}`);
  appendFileSync(path, toJsonLines(prompt, createUngatedCall(builder, 'toolu_c', `login ${COMMIT_HASH};`)));
  await pty.waitUntil(() => /login \S+;/.test(pty.output));
  expect(pty.output).toContain('login [REDACTED];');
  expect(listPrintedSecrets(pty.output)).toEqual([]);
});

test.each([
  [['list', '--hook', SECRETS.inEnvironment, 'samples/projects']],
  [['show', SECRETS.inEnvironment, 'samples/projects']],
  [['alarm', '--token', SECRETS.markedByCall]],
  [['witness', SECRETS.inEnvironment]],
])('the warnings and errors of %j have a secret only with --no-redact', (args) => {
  expect(listPrintedSecrets(runUngated(args, { env, input: '{}' }).stderr)).toEqual([]);
  expect(listPrintedSecrets(runUngated([...args, '--no-redact'], { env, input: '{}' }).stderr)).toHaveLength(1);
});

test('the witness record has no secret, and its redacted filters neither match nor exclude a call', () => {
  const [settingsSecret, markedSecret] = SECRET_VALUES;
  const handler = { type: 'command', command: `sh /opt/${settingsSecret}/guard.sh ${markedSecret}` };
  const groups = [
    { matcher: `mcp__db__.*|${settingsSecret}`, hooks: [{ ...handler, statusMessage: SECRETS.inEnvironment }] },
    { matcher: '*', hooks: [{ type: 'command', command: 'exit 2', if: `Bash(login --token ${markedSecret} *)` }] },
  ];
  const settings = { env: { POLICY_TOKEN: settingsSecret }, hooks: { PreToolUse: groups } };
  const directory = createTempDirectory({ 'settings.json': JSON.stringify(settings) });
  const { stdout, stderr } = runUngated(['witness'], {
    input: '{}',
    cwd: directory,
    env: { ...env, CLAUDE_CONFIG_DIR: directory },
  });
  expect(listPrintedSecrets(stdout + stderr)).toEqual([]);

  const recordedSettings = convertWitnessToSettings(JSON.parse(stderr).ungated, '2.1.358');
  const listMatches = (tool, input) =>
    findMatchingHooks(recordedSettings, { event: 'PreToolUse', tool, input }).map(({ match }) => match);
  expect(listMatches('Bash', { command: `login --token ${markedSecret} now` })).toEqual(['maybe', 'maybe']);
  expect(listMatches('Read', { file_path: 'a' })).toEqual(['maybe']);
});

test('a secret that an MCP tool returned, or that is only a field name, is redacted where it is bare', () => {
  const builder = createSessionBuilder();
  const [toolSecret, fieldSecret] = [SECRETS.namedByCommand, SECRETS.markedByCall];
  const directory = createTempDirectory({
    'session.jsonl': toJsonLines(
      builder.createCall('toolu_1', 'mcp__vault__get_secret', { name: 'deploy' }),
      builder.createResult('toolu_1', toolSecret),
      builder.createCall('toolu_2', 'Bash', { command: `export API_KEY=${fieldSecret}` }),
      builder.createResult('toolu_2'),
      builder.createCall('toolu_3', 'mcp__deploy__run', { argument: toolSecret, roles: { [fieldSecret]: 'admin' } }),
      builder.createExitNotice('toolu_3'),
      builder.createResult('toolu_3'),
    ),
  });
  const listSecrets = (...args) =>
    listPrintedSecrets(runUngated(['list', '--format', 'json', directory, ...args]).stdout);
  expect(listSecrets()).toEqual([]);
  expect(listSecrets('--no-redact')).toEqual([fieldSecret, toolSecret]);
});
