import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createHistoryReader } from '../../src/history/history-reader.ts';
import { listRecordings } from '../lab/score.ts';
import { scoreTelemetry } from '../lab/score-telemetry.ts';
import { runInProcess } from '../support/in-process.ts';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { createTelemetryBuilder, serializeExportRequest } from '../support/telemetry.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, GUARD_COMMAND, scanFiles, scanPaths, toJsonLines } from '../support/transcript.ts';
import { REPOSITORY_ROOT } from '../support/ungated.ts';

const RECORDINGS_DIRECTORY = join(REPOSITORY_ROOT, 'test/recordings/telemetry');
const RECORDINGS = listRecordings(RECORDINGS_DIRECTORY);
const getLogPath = (name) => join(RECORDINGS_DIRECTORY, name, 'telemetry.jsonl');
const LOG_PATHS = RECORDINGS.map(({ directory }) => join(directory, 'telemetry.jsonl'));
const TRANSCRIPT_PATHS = RECORDINGS.map(({ directory }) => join(directory, 'projects'));

const summarizeCall = ({ id, verdict, gap, gateState, faults }) =>
  [id, verdict, verdict === 'blind' ? gap : gateState, ...faults.map(({ cause }) => cause)].join(' ');
const summarizeCalls = ({ calls }) => calls.map(summarizeCall).sort();
const scanTelemetry = async (...records) => summarizeCalls(await scanFiles(serializeExportRequest(records)));
const runJson = async (...args) => JSON.parse((await runInProcess([...args, '--format', 'json'])).stdout);

describe('recordings of Claude Code', () => {
  test.each([
    ['alone', LOG_PATHS],
    ['merged', [...LOG_PATHS, ...TRANSCRIPT_PATHS]],
  ])('%s: every injected fault is found once, with no false positives', async (_, paths) => {
    const score = scoreTelemetry(RECORDINGS, (await runJson('list', '--all', ...paths)).calls);
    expect([score.detectedScenarios.length, score.missedScenarios, score.errors]).toEqual([9, [], []]);
  });

  test.each([
    ['subagent-2.1.225', 'blind', 'timeout'],
    ['prompt-hook-timeout', 'clear', 'timeout'],
    ['permission-request-exit-1-approved', 'clear', 'non-blocking-exit'],
  ])('in %s, telemetry changes a %s call to ungated', async (name, transcriptVerdict, cause) => {
    const transcripts = join(RECORDINGS_DIRECTORY, name, 'projects');
    const [{ id }] = (await scanPaths([transcripts])).calls.filter(
      (call) => call.tool === 'Bash' && call.verdict === transcriptVerdict,
    );
    expect((await scanPaths([transcripts, getLogPath(name)])).findCall(id)).toMatchObject({
      verdict: 'ungated',
      faults: [{ cause, basis: 'inferred' }],
      gate: { state: 'seen', reason: 'telemetry', basis: 'inferred', evidence: { file: getLogPath(name) } },
    });
  });

  test('a fault from the transcript keeps its hook name and its recorded basis', async () => {
    const { calls } = await scanPaths([join(RECORDINGS_DIRECTORY, 'two-hooks-details')]);
    expect(calls.flatMap(({ faults }) => faults.map(({ basis, notice }) => [basis, notice.hook]))).toEqual([
      ['recorded', 'guard.sh'],
    ]);
  });

  test('a failed run with no decision is unmatched in telemetry alone, and is linked to its call with the transcript', async () => {
    const name = 'no-decision-2.1.225';
    expect((await runJson('list', getLogPath(name))).coverage).toMatchObject({ calls: 0, untiedRuns: 1 });
    expect((await runInProcess(['list', '--check=strict', getLogPath(name)])).status).toBe(1);
    expect((await runJson('list', join(RECORDINGS_DIRECTORY, name))).coverage).toMatchObject({
      untiedRuns: 0,
      verdicts: { caught: 1 },
    });
  });

  test('a call has an input only if tool details were logged', async () => {
    const { calls } = await runJson('list', getLogPath('two-hooks-details'), getLogPath('prompt-hook-timeout'));
    expect(calls.map(({ input }) => input ?? null)).toEqual([{ command: 'touch a', description: 'Create a' }, null]);
  });

  test.each(['list', 'timeouts', 'hooks', 'report'])(
    '%s accepts telemetry without transcripts and reports its limitations',
    async (name) => {
      const { status, stdout, stderr } = await runInProcess([name, ...LOG_PATHS]);
      expect([status, stderr]).toEqual([0, '']);
      expect(stdout).toContain('known from telemetry alone');
    },
  );

  test('show prints a telemetry call and its session, and search reports that it skipped telemetry', async () => {
    const log = getLogPath('two-hooks-details');
    const [call] = (await runJson('list', log)).calls;
    expect((await runInProcess(['show', call.id, log])).stdout).toContain('command: touch a');
    expect((await runInProcess(['show', call.session, log, '--format', 'markdown'])).stdout).toContain('touch a');
    expect((await runInProcess(['search', 'touch', log])).stdout).toContain('could not be checked (only in telemetry');
  });

  test('the result is independent of order, batching, duplicates and integer encoding', async () => {
    const singleEventLogs = LOG_PATHS.flatMap((path) => readFileSync(path, 'utf8').trim().split('\n'))
      .flatMap((line) => JSON.parse(line).resourceLogs)
      .flatMap(({ resource, scopeLogs: [{ scope, logRecords }] }) =>
        logRecords.map((record) => JSON.stringify({ resource, scopeLogs: [{ scope, logRecords: [record] }] })),
      );
    const summarizeHistory = (history) => [
      summarizeCalls(history),
      history.notices.length,
      history.unmatchedNotices.length,
      history.damage,
    ];
    const expected = [
      summarizeHistory(await scanPaths(LOG_PATHS)),
      summarizeHistory(await scanPaths([...TRANSCRIPT_PATHS, ...LOG_PATHS])),
    ];
    const fullLength = { minLength: singleEventLogs.length };
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(fc.constant(singleEventLogs), fc.shuffledSubarray(singleEventLogs, fullLength)),
        fc.shuffledSubarray(singleEventLogs),
        fc.integer({ min: 1, max: 60 }),
        fc.boolean(),
        async (shuffledLogs, duplicateLogs, batchSize, usesCollectorFormat) => {
          const allLogs = [...shuffledLogs, ...duplicateLogs];
          const lines = Array.from({ length: Math.ceil(allLogs.length / batchSize) }, (_, index) => {
            const line = `{"resourceLogs":[${allLogs.slice(index * batchSize, (index + 1) * batchSize)}]}\n`;
            return usesCollectorFormat ? line.replace(/"intValue":(\d+)/g, '"intValue":"$1"') : line;
          });
          const root = createTempDirectory({
            'a.jsonl': lines.slice(3).join(''),
            'b.jsonl': lines.slice(0, 3).join(''),
          });
          const options = { skipsScanner: batchSize % 2 === 0 };
          expect([
            summarizeHistory(await scanPaths([root], options)),
            summarizeHistory(await scanPaths([root, ...TRANSCRIPT_PATHS], options)),
          ]).toEqual(expected);
        },
      ),
      { seed: 12, numRuns: 20 },
    );
  });
});

describe('linking a hook event to its call', () => {
  test('a pass is seen, and a call with no hook event has no gate', async () => {
    const telemetry = createTelemetryBuilder();
    expect(await scanTelemetry(telemetry.createCall('a', {}), telemetry.createCall('b'))).toEqual([
      'a clear seen',
      'b clear none',
    ]);
  });

  test('a run interrupted by Esc without a decision does not shift later faults', async () => {
    const telemetry = createTelemetryBuilder();
    const interruptedRun = [telemetry.createHookEvent({ cancelledCount: 1 }), telemetry.createEvent('user_prompt')];
    expect(
      await scanTelemetry(
        interruptedRun,
        telemetry.createCall('a'),
        telemetry.createCall('b', { failedCount: 1 }),
        telemetry.createCall('c', {}),
      ),
    ).toEqual(['a clear none', 'b ungated seen non-blocking-exit', 'c clear seen']);
  });

  test('a run from a refusal with no decision, or from before a resume, is not linked to a later call', async () => {
    const telemetry = createTelemetryBuilder();
    const refusedRun = [
      telemetry.createHookEvent({ failedCount: 1 }),
      telemetry.advanceTime(3000),
      telemetry.createCall('a', {}),
    ];
    expect(await scanTelemetry(refusedRun, telemetry.resetSequence(), telemetry.createCall('b'))).toEqual([
      'a clear seen',
      'b clear none',
    ]);
  });

  test('a run skipped during a long turn is not linked to a later call that ran no hook', async () => {
    const telemetry = createTelemetryBuilder();
    const refusedRun = [telemetry.createHookEvent({ failedCount: 1 }), telemetry.advanceTime(3000)];
    const passingCalls = Array.from({ length: 40 }, (_, index) => telemetry.createCall(`p${index}`, {}));
    const summaries = await scanTelemetry(refusedRun, passingCalls, telemetry.createCall('z'));
    expect(summaries.filter((line) => !line.endsWith('clear seen'))).toEqual(['z clear none']);
  });

  test('two concurrent calls are both blind with one fault, and both ungated with two faults', async () => {
    const scanParallelCalls = (secondRunCounts) => {
      const telemetry = createTelemetryBuilder();
      return scanTelemetry(
        telemetry.createHookEvent({ failedCount: 1 }),
        telemetry.createHookEvent(secondRunCounts),
        telemetry.createCall('a'),
        telemetry.createCall('b'),
        telemetry.createCall('c', {}),
      );
    };
    expect(await scanParallelCalls({})).toEqual(['a blind ambiguous-event', 'b blind ambiguous-event', 'c clear seen']);
    expect((await scanParallelCalls({ failedCount: 1 })).slice(0, 2)).toEqual([
      'a ungated seen non-blocking-exit',
      'b ungated seen non-blocking-exit',
    ]);
  });

  test('a fault is not attributed to a call that may have run no hook but was decided first', async () => {
    const telemetry = createTelemetryBuilder();
    const records = [
      telemetry.createHookEvent({ failedCount: 1 }),
      telemetry.createDecisionEvent('a'),
      telemetry.createDecisionEvent('b'),
      telemetry.createResultEvent('a'),
      telemetry.createResultEvent('b'),
    ];
    expect(await scanTelemetry(records)).toEqual(['a blind ambiguous-event', 'b blind ambiguous-event']);
  });

  test('a transcript determines which of two concurrent calls had the fault', async () => {
    const builder = createSessionBuilder();
    const transcript = toJsonLines(
      builder.createCall('a'),
      builder.createCall('b'),
      builder.advanceTime(500),
      builder.createExitNotice('b'),
      builder.createResult('a'),
      builder.createResult('b'),
    );
    const telemetry = createTelemetryBuilder({ id: builder.id });
    const logs = serializeExportRequest([
      telemetry.advanceTime(300),
      telemetry.createHookEvent({ failedCount: 1 }),
      telemetry.createHookEvent(),
      telemetry.createCall('a'),
      telemetry.createCall('b'),
    ]);
    expect(summarizeCalls(await scanFiles({ 's.jsonl': transcript, 'logs.jsonl': logs }))).toEqual([
      'a clear seen',
      'b ungated seen non-blocking-exit',
    ]);
  });

  test("a PermissionRequest run that ends after the user's decision is not linked to the next call", async () => {
    const telemetry = createTelemetryBuilder();
    const userDecision = { source: 'user_temporary' };
    const createLateRun = () =>
      telemetry.createHookEvent({ name: 'PermissionRequest:Bash', failedCount: 1, durationMs: 500 });
    const summaries = await scanTelemetry(
      telemetry.createDecisionEvent('a', userDecision),
      createLateRun(),
      telemetry.createResultEvent('a'),
      telemetry.advanceTime(5000),
      telemetry.createDecisionEvent('b', userDecision),
      telemetry.createResultEvent('b'),
    );
    expect(summaries.filter((line) => line.includes('ungated'))).toEqual([]);
  });

  test('a run is linked to an MCP call under either of its tool names', async () => {
    const telemetry = createTelemetryBuilder();
    const records = [
      telemetry.createHookEvent({ name: 'PreToolUse:mcp__db__query', failedCount: 1 }),
      telemetry.createDecisionEvent('a', { tool_name: 'mcp_tool' }),
    ];
    expect(await scanTelemetry(records)).toEqual(['a ungated seen non-blocking-exit']);
  });

  test('missing events make a call blind, not clear and not ungated', async () => {
    const telemetry = createTelemetryBuilder();
    const [completeCall, [, ...callWithoutRun]] = [
      telemetry.createCall('a', {}),
      telemetry.createCall('b', { failedCount: 1 }),
    ];
    const [[runWithoutCall], [, , ...truncatedCall]] = [
      telemetry.createCall('c', { failedCount: 1 }),
      [telemetry.createEvent('hook_execution_start'), ...telemetry.createCall('d', {})],
    ];
    expect(await scanTelemetry(completeCall, callWithoutRun, runWithoutCall, truncatedCall)).toEqual([
      'a clear seen',
      'b blind lost-events',
      'd blind lost-events',
    ]);
  });

  test('a call from a release that logs no hook events is blind', async () => {
    expect(
      summarizeCalls(await scanFiles(serializeExportRequest(createTelemetryBuilder().createCall('a'), '2.1.120'))),
    ).toEqual(['a blind old-telemetry']);
  });

  test('a transcript that is read later replaces the telemetry call, and its fault is counted once', async () => {
    const builder = createSessionBuilder();
    const telemetry = createTelemetryBuilder({ id: builder.id });
    const root = createTempDirectory({
      'logs.jsonl': serializeExportRequest([telemetry.advanceTime(150), telemetry.createCall('a', { failedCount: 1 })]),
      's.jsonl': '',
    });
    const scan = { paths: [root], detail: 'hooks', follow: true };
    using reader = createHistoryReader({ scan, namedPaths: [root], env: process.env, cwd: root });
    expect((await reader.readAll()).calls.map(({ faults }) => faults.map(({ basis }) => basis))).toEqual([
      ['inferred'],
    ]);
    appendFileSync(
      join(root, 'builder.jsonl'),
      toJsonLines(builder.createCall('a'), builder.createExitNotice('a'), builder.createResult('a')),
    );
    expect((await reader.readAll()).calls.map(({ faults }) => faults.map(({ basis }) => basis))).toEqual([
      ['recorded'],
    ]);
  });
});

describe('reading logs', () => {
  test("other programs' logs and metrics are ignored, and an event without a session id is reported", async () => {
    const unrelatedLogs = {
      resourceLogs: [{ scopeLogs: [{ logRecords: [{ body: { stringValue: 'GET /' } }, null, 7] }] }],
    };
    const logsWithoutSession = serializeExportRequest(createTelemetryBuilder({ id: '' }).createCall('x'));
    const history = await scanFiles(
      toJsonLines(unrelatedLogs, { resourceMetrics: [] }) +
        serializeExportRequest(createTelemetryBuilder().createCall('a')) +
        logsWithoutSession,
    );
    expect(summarizeCalls(history)).toEqual(['a clear none']);
    expect(history.damage).toMatchObject([
      { line: 4, reason: 'a telemetry event has no session.id', mayBeNotice: true },
    ]);
  });

  test('a telemetry file with no complete line of events is reported as a problem', async () => {
    const { problems } = await scanFiles(
      serializeExportRequest(createTelemetryBuilder().createCall('a')).slice(0, -50),
    );
    expect(problems).toMatchObject([{ reason: expect.stringContaining('OpenTelemetry data, but no whole line') }]);
  });

  test('a notice is resolved through the settings only if exactly one hook ran', async () => {
    const telemetry = createTelemetryBuilder();
    const root = createTempDirectory({
      'logs/t.jsonl': serializeExportRequest([
        telemetry.createCall('a', { failedCount: 1 }),
        telemetry.createCall('b', { failedCount: 1, hookCount: 2 }),
      ]),
      'settings.json': serializeHookSettings(createCommandHandler(GUARD_COMMAND)),
    });
    const { calls } = await scanPaths([join(root, 'logs')], { settings: [join(root, 'settings.json')] });
    expect(calls.map(({ faults }) => faults[0].notice.hook)).toEqual(['guard.sh', 'unnamed PreToolUse hook']);
  });

  test('a pass on one host does not end an outage on another host', async () => {
    const [firstHost, secondHost] = [
      createTelemetryBuilder(),
      createTelemetryBuilder({ id: 'other', installationId: 'second-installation' }),
    ];
    const failingCalls = ['a', 'b', 'c'].map((id) => firstHost.createCall(id, { failedCount: 1 }));
    const root = createTempDirectory({
      't.jsonl': serializeExportRequest([failingCalls, secondHost.advanceTime(9000), secondHost.createCall('d', {})]),
    });
    expect((await runInProcess(['hooks', root])).stdout).toContain(
      'Hooks with no successful run recorded since their last failure',
    );
  });
});
