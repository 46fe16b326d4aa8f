import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { analyzeRisks } from '../../src/analysis/analyze-risks.ts';
import { EVALUATED_BIT } from '../../src/calls/screening.ts';
import { Redactor } from '../../src/document/redact/redactor.ts';
import { trackSessionSecrets } from '../../src/document/redact/session-secrets.ts';
import { createHistoryReader } from '../../src/history/history-reader.ts';
import { RISK_SCREENER } from '../../src/history/risk-screener.ts';
import { createDeferringScreener, screenDeferredCalls } from '../../src/history/scan/deferred-screening.ts';
import { runScanTask } from '../../src/history/scan/task.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../support/transcript.ts';
import { REPOSITORY_ROOT } from '../support/ungated.ts';

function scanWithScreener(files, scanOptions = {}) {
  const paths = [createTempDirectory(typeof files === 'string' ? { 'session.jsonl': files } : files)];
  return createHistoryReader({
    scan: { paths, detail: 'gates', ...scanOptions },
    riskScreener: RISK_SCREENER,
    namedPaths: paths,
    env: process.env,
    cwd: process.cwd(),
  }).readAll();
}

const listRisks = ({ calls, evidence }) => calls.map((call) => [call.id, evidence.risks.getRisks(call)]);

/** Returns the rule names of each call's risks, after checking that a scan without the screener finds the same risks. */
async function findRuleNames(files, scanOptions = {}) {
  const risks = listRisks(await scanWithScreener(files, scanOptions));
  expect(risks).toEqual(listRisks(await scanFiles(files)));
  return Object.fromEntries(risks.map(([id, callRisks]) => [id, callRisks.map(({ rule }) => rule)]));
}

const createCommand = (builder, id, command, fields = {}) => [
  { ...builder.createCall(id, 'Bash', { command }), ...fields },
  builder.createResult(id),
];

test('finds risks and their prompts without reading a transcript again', async () => {
  const builder = createSessionBuilder();
  const snapshot = await scanWithScreener(
    toJsonLines(
      builder.createPrompt('publish the branch'),
      createCommand(builder, 'a', 'git push --force origin main'),
      createCommand(builder, 'b', 'rm -rf node_modules'),
      builder.createPrompt('<task-notification>done</task-notification>'),
      createCommand(builder, 'c', 'rm -rf src'),
      {
        ...builder.createPrompt(''),
        type: 'attachment',
        message: undefined,
        attachment: { type: 'queued_command', prompt: 'and release it' },
      },
      createCommand(builder, 'd', 'npm publish'),
    ),
  );
  const readFile = vi.spyOn(snapshot.evidence, 'readFile');
  const { incidents } = analyzeRisks(snapshot, {});
  expect(readFile).not.toHaveBeenCalled();
  const summaries = incidents.map(({ prompt, calls }) => [prompt.line, prompt.text, calls.map(({ call }) => call.id)]);
  expect(summaries.sort(([a], [b]) => a - b)).toEqual([
    [1, 'publish the branch', ['a', 'c']],
    [9, 'and release it', ['d']],
  ]);
});

test("evaluates a call again if its working directory is not the session's project", async () => {
  const builder = createSessionBuilder({ cwd: '/home/dev/shop' });
  const transcript = toJsonLines(
    builder.createPrompt('clean up'),
    createCommand(builder, 'a', 'rm -rf /home/dev/shop/src', { cwd: '/home/dev/shop/web' }),
    createCommand(builder, 'b', 'cat .env', { cwd: '/home/dev/shop/test/fixtures' }),
  );
  expect(await findRuleNames(transcript)).toEqual({ a: ['deletes-files'], b: ['touches-secrets'] });
});

test('finds changes to a hook script whose path matches no trigger', async () => {
  const builder = createSessionBuilder();
  const transcript = toJsonLines(
    builder.createCall('a'),
    builder.createPassNotice('a', { command: '"$CLAUDE_PROJECT_DIR"/tools/lint' }),
    builder.createResult('a'),
    createCommand(builder, 'b', 'echo true > tools/lint'),
    createCommand(builder, 'c', 'rm -rf node_modules; echo true > tools/lint'),
    createCommand(builder, 'd', 'echo true > tools/build'),
    JSON.stringify(builder.createCall('e', 'Write', { file_path: 'tools/lint' })).replace('lint', 'l\\u0069nt'),
  );
  const ruleNames = ['edits-guards'];
  expect(await findRuleNames(transcript)).toEqual({ a: [], b: ruleNames, c: ruleNames, d: [], e: ruleNames });
});

test('evaluates the input that a hook substituted', async () => {
  const builder = createSessionBuilder();
  const createRewrittenCall = (id, command, updatedCommand) => {
    const hookSpecificOutput = { hookEventName: 'PreToolUse', updatedInput: { command: updatedCommand } };
    return [
      builder.createCall(id, 'Bash', { command }),
      builder.createPassNotice(id, { stdout: JSON.stringify({ hookSpecificOutput }) }),
      builder.createResult(id),
    ];
  };
  const transcript = toJsonLines(
    createRewrittenCall('a', 'ls', 'rm -rf src'),
    createRewrittenCall('b', 'rm -rf src', 'ls'),
  );
  expect(await findRuleNames(transcript)).toEqual({ a: ['deletes-files'], b: [] });
});

test('uses the branch of the progress record that contains a copied call', async () => {
  const { type, message, uuid, ...envelope } = createSessionBuilder().createCall('a', 'Bash', {
    command: 'git push -f',
  });
  const data = { type: 'agent_progress', agentId: 'a1', message: { type, message, uuid } };
  expect(await findRuleNames(toJsonLines({ ...envelope, type: 'progress', data }))).toEqual({ a: ['force-push'] });
});

test.each([
  ['during', scanWithScreener],
  ['after', scanFiles],
])(
  'redacts a secret that only another record marks in a risk that is evaluated %s the scan',
  async (_, scanHistory) => {
    const builder = createSessionBuilder();
    const secret = 'q7Rk2mXv9Lp4Tz8Wn3Bd';
    const snapshot = await scanHistory(
      toJsonLines(
        builder.createPrompt(`API_TOKEN=${secret}`),
        createCommand(builder, 'a', `git push -f origin main ${secret}`),
      ),
    );
    const redactor = new Redactor();
    trackSessionSecrets(redactor, snapshot);
    const [{ commandText }] = snapshot.evidence.risks.getRisks(snapshot.calls[0]);
    expect(redactor.redactAllSecrets(commandText)).toBe('git push -f origin main [REDACTED]');
  },
);

test('workers screen calls as the main thread does', async () => {
  const builder = createSessionBuilder();
  const commands = ['rm -rf src', 'rm -rf node_modules', 'ls'];
  const transcript = toJsonLines(
    Array.from({ length: 30 }, (_, index) => createCommand(builder, `call${index}`, commands[index % 3])),
  );
  const workerFile = pathToFileURL(join(REPOSITORY_ROOT, 'dist/worker.cjs'));
  const snapshot = await scanWithScreener(transcript, {
    workerCount: 2,
    isBackground: true,
    taskBytes: 2000,
    workerFile,
  });
  expect(snapshot.calls.filter(({ scannedRisks }) => scannedRisks)).toHaveLength(10);
  expect(listRisks(snapshot)).toEqual(listRisks(await scanFiles(transcript)));
});

test('the main thread screens the calls that a single worker defers', () => {
  const builder = createSessionBuilder();
  const commands = ['rm -rf src', 'rm -rf node_modules', 'ls'];
  const transcript = toJsonLines(commands.map((command, index) => createCommand(builder, `call${index}`, command)));
  const byteSource = { path: join(createTempDirectory({ 'session.jsonl': transcript }), 'session.jsonl') };
  const scanBatch = (screener) =>
    runScanTask([{ fileIndex: 0, byteSource, start: 0, end: transcript.length }], { detail: 'gates', screener }).batch;
  const listCalls = ({ table }) => table.filter((entry) => entry?.kind === 'call');

  const batch = structuredClone(scanBatch(createDeferringScreener(RISK_SCREENER)));
  expect(listCalls(batch).map(({ deferredCall }) => deferredCall.input.command)).toEqual(commands.slice(0, 2));
  screenDeferredCalls(batch, RISK_SCREENER);
  const [riskyCall, harmlessCall] = listCalls(batch);
  expect([riskyCall]).toEqual(listCalls(scanBatch(RISK_SCREENER)));
  expect(harmlessCall.screening & EVALUATED_BIT).toBe(EVALUATED_BIT);
  expect(harmlessCall.scannedRisks).toBeUndefined();
});

test("printing the key of a tool's input indexes no session", async () => {
  const builder = createSessionBuilder();
  const snapshot = await scanWithScreener(
    toJsonLines(builder.createCall('a', 'Bash', { command: 'ls', description: 'List' })),
  );
  const redactor = new Redactor();
  trackSessionSecrets(redactor, snapshot);
  snapshot.evidence.readInput(snapshot.calls[0]);
  const readFile = vi.spyOn(snapshot.evidence, 'readFile');
  expect(redactor.redactAllSecrets('description')).toBe('description');
  expect(readFile).not.toHaveBeenCalled();
});
