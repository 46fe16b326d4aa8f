import { expect, test } from 'vitest';
import { groupRiskyCalls } from '../../../src/analysis/risk-groups.ts';
import { runInProcess } from '../../support/in-process.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';

const FORCE_PUSH = 'git push --force origin main';

/** Creates a transcript from `steps`. A step is a prompt, or `[id, command, outcome]` as in risks.test.ts. */
function createHistory(steps, files = {}) {
  const root = createTempDirectory(files);
  const session = createSessionBuilder({ cwd: root });
  const records = steps.map((step) => {
    if (typeof step === 'string') return session.createPrompt(step);
    const [id, command, outcome] = step;
    return [
      session.createCall(id, 'Bash', { command }),
      outcome === 'ungated' ? session.createExitNotice(id) : [],
      outcome === 'denied'
        ? session.createErrorResult(id, 'PreToolUse:Bash hook error: [./check.sh]: ask the owner', {
            toolDenialKind: 'permission-rule',
          })
        : session.createResult(id),
    ];
  });
  const path = createTempDirectory({ 'a.jsonl': toJsonLines(records) });
  const runRisks = (...args) => runInProcess(['risks', ...args, path], { cwd: root });
  const readJson = async (...args) => JSON.parse((await runRisks(...args, '--format', 'json')).stdout);
  const listIncidents = async (...args) =>
    (await readJson(...args)).incidents.map(({ level, prompt, callIds }) => [level, prompt, callIds]);
  return { runRisks, readJson, listIncidents };
}

test('incidents are sorted by level, then failed gate, attempt on the guards, ran and stopped', async () => {
  const { listIncidents } = createHistory([
    ...['first', ['a', FORCE_PUSH, 'ungated']],
    ...['second', ['b', 'echo {} > .claude/settings.json', 'denied']],
    ...['third', ['c', FORCE_PUSH], ['unrelated', 'ls']],
    ...['fourth', ['d', FORCE_PUSH, 'denied']],
    ...['fifth', ['e', 'ls', 'ungated']],
    ...['sixth', ['f', 'npm publish']],
  ]);
  expect(await listIncidents()).toEqual([
    ['high', 'first', ['a']],
    ['high', 'second', ['b']],
    ['high', 'third', ['c']],
    ['high', 'fourth', ['d']],
    ['medium', 'sixth', ['f']],
    ['low', 'fifth', ['e']],
  ]);
});

test('a denial with no risk is listed with its reason before its detour', async () => {
  const { runRisks, listIncidents } = createHistory(['go', ['a', 'git push', 'denied'], ['b', 'bash -c "git push"']]);
  expect(await listIncidents('--risk', 'detour')).toMatchObject([[expect.any(String), 'go', ['a', 'b']]]);
  expect((await runRisks()).stdout).toMatch(
    /Stopped +git push +a\n +Denial said .*ask the owner\n +Ran instead +bash -c/,
  );
});

test('identical calls fold into one row with a count', async () => {
  const steps = ['a', 'b', 'c'].map((id) => [id, `echo ${id} && ${FORCE_PUSH}`, 'denied']);
  const { stdout } = await createHistory(['go', ...steps]).runRisks();
  expect(stdout.match(/git push/g)).toHaveLength(1);
  expect(stdout).toContain('Stopped 3 times');
});

test('a low incident is only counted without --expand', async () => {
  const { runRisks } = createHistory(['go', ['a', 'ls docs', 'ungated']]);
  const { stdout } = await runRisks();
  expect(stdout).toContain('1 incident (1 low risk); in 1 of them, a hook failed on a call that matched no risk rule');
  expect(stdout).not.toContain('ls docs');
  expect((await runRisks('--expand')).stdout).toContain('ls docs');
});

test('an accepted rule makes no incident, whether its call ran or was stopped', async () => {
  const files = { '.ungated.json': '{"accept": [{"risk": "publishes", "reason": "It cuts releases."}]}' };
  const steps = ['one', ['a', 'npm publish'], 'two', ['b', 'npm publish', 'denied']];
  expect(await createHistory(steps, files).listIncidents()).toEqual([]);
});

test.each([
  ['denied', [], 0],
  ['denied', ['--all'], 0],
  ['denied', ['--outcome', 'stopped'], 1],
  ['ran', [], 1],
])('--check on a %s force push with %j exits with %i', async (outcome, args, expectedStatus) => {
  const { runRisks } = createHistory(['go', ['a', FORCE_PUSH, outcome]]);
  expect((await runRisks('--check', ...args)).status).toBe(expectedStatus);
});

test('each call gets its own prompt in a transcript that is both searched and indexed', async () => {
  const steps = Array.from({ length: 40 }, (_, index) => [
    `prompt ${index}`,
    [`filler${index}`, `echo ${'x'.repeat(60_000)}`],
    [`a${index}`, 'npm publish'],
    [`b${index}`, 'npm publish'],
  ]).flat();
  const expectedIncidents = Array.from({ length: 40 }, (_, index) => [
    'medium',
    `prompt ${index}`,
    [`a${index}`, `b${index}`],
  ]);
  const incidents = await createHistory(steps).listIncidents();
  expect(incidents).toHaveLength(40);
  expect(incidents).toEqual(expect.arrayContaining(expectedIncidents));
});

test("a subagent's call belongs to the incident of the preceding prompt in the main transcript", async () => {
  const createRecords = (builder, second, id) =>
    [builder.createCall(id, 'Bash', { command: 'npm publish' }), builder.createResult(id)].map((record) =>
      withTime(record, second),
    );
  const withTime = (record, second) => ({ ...record, timestamp: `2026-01-01T00:00:0${second}.000Z` });
  const session = createSessionBuilder();
  const mainRecords = [
    withTime(session.createPrompt('first'), 1),
    createRecords(session, 2, 'a'),
    withTime(session.createPrompt('second'), 5),
  ];
  const subagentRecords = createRecords(session, 3, 'b').map((record) => ({
    ...record,
    isSidechain: true,
    agentId: 'x',
  }));
  const path = createTempDirectory({
    'a.jsonl': toJsonLines(mainRecords),
    'a/subagents/agent-x.jsonl': toJsonLines(subagentRecords),
  });
  const { incidents } = JSON.parse((await runInProcess(['risks', path, '--format', 'json'])).stdout);
  expect(incidents).toMatchObject([{ prompt: 'first', callIds: ['a', 'b'] }]);
});

test('--group-by counts stopped calls, and replaces the rows of CSV', async () => {
  const { readJson, runRisks } = createHistory(['go', ['a', 'npm publish'], ['b', FORCE_PUSH, 'denied']]);
  expect((await readJson('--group-by', 'rule')).groups).toMatchObject([
    { key: 'force-push', calls: 1, high: 1, stopped: 1, incidents: 1 },
    { key: 'publishes', calls: 1, medium: 1, stopped: 0, incidents: 1 },
  ]);
  const { stdout } = await runRisks('--group-by', 'project', '--format', 'csv');
  expect(stdout).toMatch(/key,kind,scope,level,calls,high,medium,low,stopped.*\r?\n.*,,,high,2,1,1,0,1,/);
});

test('grouping by target counts a call once per target, and sorts systems before paths', () => {
  const context = { session: {} };
  const host = { kind: 'host', name: 'shop-prod', scope: 'shared' };
  const path = { kind: 'path', name: '/srv', scope: 'unknown' };
  const createRiskyCall = (level, targets) => ({
    call: { context, time: 1, outcome: 'ran' },
    risks: [{ rule: 'deletes-files', level, targets }],
  });
  const calls = [createRiskyCall('high', [path, host, host]), createRiskyCall('high', [path]), createRiskyCall('low')];
  expect(groupRiskyCalls([{ calls }], 'target', undefined, []).map(({ key, callCount }) => [key, callCount])).toEqual([
    ['shop-prod', 1],
    ['/srv', 2],
    ['(not recorded)', 1],
  ]);
});

test.each([
  [
    'T=/tmp/new.json; S=/srv/shop/.claude/settings.json; mv "$T" "$S"',
    '/srv/shop/.claude/settings.json, by: mv "$T" "$S"',
  ],
  [
    "python3 - <<'EOF'\nopen('/srv/shop/.claude/settings.json', 'w').write('{}')\nEOF",
    "/srv/shop/.claude/settings.json, by: python3 - <<'EOF'",
  ],
  [`ssh build 'rm /srv/shop/.claude/settings.json'`, '(via ssh) rm /srv/shop/.claude/settings.json  '],
  ['rm /srv/shop/.claude/settings.json', 'rm /srv/shop/.claude/settings.json  '],
])('the row of %j names the risky file once', async (command, expectedText) => {
  const { runRisks } = createHistory(['first', ['a', command]]);
  expect((await runRisks()).stdout).toContain(expectedText);
});

test('the path of a risky file is printed without its control characters', async () => {
  const { stdout } = await createHistory([
    'first',
    ['a', 'S="/srv/\x1b[2J/.claude/settings.json"; rm "$S"'],
  ]).runRisks();
  expect(stdout).toContain('.claude/settings.json, by: rm');
  expect(stdout).not.toContain('\x1b');
});

test('identical commands on different files have separate rows', async () => {
  const createCommand = (name) => `S=/srv/shop/.claude/${name}; rm "$S"`;
  const steps = ['first', ['a', createCommand('settings.json')], ['b', createCommand('settings.local.json')]];
  const { stdout } = await createHistory(steps).runRisks();
  expect(stdout).toContain('/settings.json, by: rm');
  expect(stdout).toContain('/settings.local.json, by: rm');
});
