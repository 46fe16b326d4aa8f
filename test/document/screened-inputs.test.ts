import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { serializeRow } from '../../src/document/json.ts';
import { Redactor } from '../../src/document/redact/redactor.ts';
import { trackSessionSecrets } from '../../src/document/redact/session-secrets.ts';
import { serializeCallRows } from '../../src/views/calls/call-json.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, scanFiles, toJsonLines } from '../support/transcript.ts';

const SECRET = 'Zq7kJd8sLq0Xw2';
const PASSPHRASE = 'pale "otter" drums\\loudly';
const toBase64 = (text) => Buffer.from(text).toString('base64');

/** Returns the transcripts of consecutive sessions. Each call is `[tool, input, result]`. */
function createTranscripts(sessions) {
  return Object.fromEntries(
    sessions.map((calls, sessionIndex) => {
      const builder = createSessionBuilder({ start: START_TIME_MS + sessionIndex * 3_600_000 });
      const records = calls.map(([tool, input, result], index) => [
        builder.createCall(`c${sessionIndex}-${index}`, tool, input),
        builder.createResult(`c${sessionIndex}-${index}`, result),
      ]);
      return [`${sessionIndex}.jsonl`, toJsonLines(records)];
    }),
  );
}

/** Returns the JSON lines of the calls in `history`. Without `screensInputs`, every input is read and redacted in order. */
function exportCalls(history, { screensInputs = true } = {}) {
  const { calls, evidence } = history;
  const redactor = new Redactor();
  trackSessionSecrets(redactor, history);
  if (!screensInputs) evidence.findPrefetchedCall = undefined;
  // Rows of a list with at most 200 items are cached, and do not use their screenings.
  const rows = serializeCallRows([...calls, ...Array(200).fill(calls.at(-1))], evidence);
  return Array.from(rows.redactItems(redactor).take(calls.length), (row) => serializeRow(row, redactor));
}

const createFillerCalls = () => Array.from({ length: 200 }, (_, index) => ['Glob', { pattern: `src/${index}/*.ts` }]);

test('an input without a secret is not read again, and is printed as it is', async () => {
  const input = { input: 0, text: 'caf\u00e9 \u202e ##[x] $& "input":0 \ud800' };
  const history = await scanFiles(createTranscripts([[...createFillerCalls(), ['Note', input]]]));
  const isSecretFreeInput = vi.spyOn(Redactor.prototype, 'isSecretFreeInput');
  const line = exportCalls(history).at(-1);
  expect(isSecretFreeInput).toHaveLastReturnedWith(true);
  expect(JSON.parse(line)).toMatchObject({ input, branch: 'main' });
  expect(line).not.toMatch(/\u202e|##\[/);
  isSecretFreeInput.mockRestore();
});

test.each([
  ['plain text', `ping ${SECRET}`],
  ['Base64', `ping ${toBase64(`user ${SECRET}`)}`],
])('a secret that an earlier call marks is removed from %s in a later session', async (_, command) => {
  const history = await scanFiles(
    createTranscripts([
      [['Bash', { command: `export API_TOKEN=${SECRET}` }], ...createFillerCalls()],
      [['Bash', { command }]],
    ]),
  );
  expect(JSON.parse(exportCalls(history).at(-1)).input.command).toMatch(/^ping .*\[REDACTED\]/);
});

test('a secret that only a later result marks is removed from a screened input', async () => {
  const history = await scanFiles(
    createTranscripts([
      createFillerCalls(),
      [
        ['Bash', { command: `ping ${SECRET}` }],
        ['Bash', { command: 'env' }, `DB_PASSWORD=${SECRET}`],
      ],
    ]),
  );
  expect(JSON.parse(exportCalls(history).at(-2)).input.command).toBe('ping [REDACTED]');
});

test.each([
  ['a number', '4821310905716342', { pin: 1, n: 4821310905716342 }, { pin: 1, n: '[REDACTED]' }],
  ['escaped JSON', 'Zq7kJd8\\KLq0Xw2', { a: JSON.stringify(['Zq7kJd8\\KLq0Xw2']) }, { a: '["[REDACTED]"]' }],
  ['a text with colour codes', SECRET, { a: 'x Zq7k\x1b[01;31mJd8\x1b[m\x1b[KsLq0Xw2 y' }, { a: 'x [REDACTED] y' }],
  ['a text with a zero-width space', SECRET, { a: 'x Zq7kJd8\u200bsLq0Xw2 y' }, { a: 'x [REDACTED] y' }],
  [
    'a text although it resembles a pattern',
    'Zq7kJd8\\sLq0Xw2Pv',
    { a: 'x Zq7kJd8\\sLq0Xw2Pv' },
    { a: 'x [REDACTED]' },
  ],
  ['a shell word without its quote', 'Zq7kJd8"sLq0Xw2', { a: 'Zq7kJd8sLq0Xw2' }, { a: '[REDACTED]' }],
])('a known secret is removed from %s', async (_, secret, input, expectedInput) => {
  const markingCall = ['Bash', { command: `export DB_PASSWORD='${secret}'` }];
  const history = await scanFiles(createTranscripts([[markingCall, ...createFillerCalls(), ['Note', input]]]));
  expect(JSON.parse(exportCalls(history).at(-1)).input).toEqual(expectedInput);
});

test('list --all --grep removes a secret that a later matching call of another session marks', async () => {
  const matchingCalls = createFillerCalls().map(([tool, { pattern }]) => [tool, { pattern: `ping/${pattern}` }]);
  const root = createTempDirectory(
    createTranscripts([
      [['Bash', { command: `ping ${SECRET}` }], ...matchingCalls],
      [['Bash', { command: `API_TOKEN=${SECRET} ping` }]],
    ]),
  );
  const { stdout } = await runInProcess(['list', root, '--all', '--grep', 'ping', '--format', 'jsonl']);
  expect(JSON.parse(stdout.split('\n')[0]).input.command).toBe('ping [REDACTED]');
});

test('each of several calls in one record gets its own input', async () => {
  const builder = createSessionBuilder({ start: START_TIME_MS + 3_600_000 });
  const record = builder.createCall('a', 'Note', { text: 'first' });
  record.message.content.push({ type: 'tool_use', id: 'b', name: 'Note', input: { text: 'second' } });
  const history = await scanFiles({ ...createTranscripts([createFillerCalls()]), 'z.jsonl': toJsonLines(record) });
  expect(
    exportCalls(history)
      .slice(-2)
      .map((line) => JSON.parse(line).input.text),
  ).toEqual(['first', 'second']);
});

test('screening does not change an export', async () => {
  const text = fc.constantFrom(
    'ls -la src',
    'hunter2',
    SECRET,
    PASSPHRASE,
    `DB_PASSWORD=${SECRET}`,
    `password: '${PASSPHRASE}'`,
    `echo ${toBase64(SECRET)}`,
    `echo ${toBase64(`API_TOKEN=${SECRET}`)}`,
    `curl https://example.com/?q=${encodeURIComponent(PASSPHRASE)}`,
  );
  const call = fc.oneof(
    fc.tuple(fc.constant('Bash'), fc.record({ command: text }), text),
    fc.tuple(
      fc.constant('Write'),
      fc.record({ file_path: fc.constantFrom('/p/a.txt', '/p/db_password'), content: text }),
    ),
    fc.tuple(fc.constant('mcp__x__y'), fc.dictionary(text, fc.array(text, { maxLength: 2 }), { maxKeys: 2 })),
  );
  const sessions = fc.array(fc.array(call, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(sessions, async (sessionCalls) => {
      const history = await scanFiles(createTranscripts([createFillerCalls(), ...sessionCalls]));
      expect(exportCalls(history)).toEqual(exportCalls(history, { screensInputs: false }));
    }),
    { seed: 1, numRuns: 40 },
  );
});
