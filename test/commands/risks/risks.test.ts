import { expect, test } from 'vitest';
import { listCalls } from '../../../src/index.ts';
import { runInProcess } from '../../support/in-process.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';
import { runUngated } from '../../support/ungated.ts';

/**
 * Creates a transcript with a call for each of `steps`. A step is `[id, command, outcome]`, where `outcome` is
 * `ungated`, `denied` or omitted.
 */
function createHistory(steps, files = {}) {
  const root = createTempDirectory(files);
  const session = createSessionBuilder({ cwd: root });
  const records = steps.map(([id, command, outcome]) => [
    session.createCall(id, 'Bash', { command }),
    outcome === 'ungated' ? session.createExitNotice(id) : [],
    outcome === 'denied'
      ? session.createErrorResult(id, 'PreToolUse:Bash hook error: [./scripts/check.sh]: no', {
          toolDenialKind: 'permission-rule',
        })
      : session.createResult(id),
  ]);
  const path = `${createTempDirectory({ 'a.jsonl': toJsonLines(session.createPrompt('go'), records) })}/a.jsonl`;
  const runCommand = (...args) => runInProcess([...args, path], { cwd: root });
  return {
    path,
    runCommand,
    runCommandJson: async (...args) => JSON.parse((await runCommand(...args, '--format', 'json')).stdout),
  };
}

const INCIDENT_STEPS = [
  ['read', 'ls'],
  ['pushed', 'git push -f', 'ungated'],
  ['refused', 'rm -rf docs', 'denied'],
  ['around', 'git rm -r docs'],
  ['released', 'npm publish'],
];
const getCallIds = ({ calls }) => calls.map(({ id }) => id);

test('risks prints the summary, then ungated calls, detours and other risky calls', async () => {
  const { runCommand, runCommandJson } = createHistory(INCIDENT_STEPS);
  expect((await runCommand('risks')).stdout).toMatch(
    /^3 risky calls ran\. Of those, 1 ran after its hook failed .*; 1 did what .* 1 risky call was stopped/m,
  );
  const result = await runCommandJson('risks');
  expect(getCallIds(result)).toEqual(['pushed', 'around', 'released']);
  expect(result.stopped).toBe(1);
  expect(result.rules[1]).toMatchObject({ rule: 'force-push', calls: 1, high: 1, ungated: 1, gate: { seen: 1 } });
  expect(getCallIds(await runCommandJson('risks', '--outcome', 'stopped'))).toEqual(['refused']);
});

test('a denied call and its detour reference each other', async () => {
  const { runCommand, runCommandJson } = createHistory(INCIDENT_STEPS);
  const { calls } = await runCommandJson('list', '--all');
  expect(calls[2].detours).toEqual(['around']);
  expect(calls[3].risks[0]).toEqual({ rule: 'detour', level: 'high', deniedCall: 'refused' });
  expect((await runCommand('show', 'refused')).stdout).toContain('Denied, then done another way by around');
  expect((await runCommand('show', 'around')).stdout).toMatch(/that was denied: refused, Bash: rm -rf docs/);
  expect((await runCommand('risks', '--format', 'csv')).stdout).toContain('detour | deletes-files,high,refused');
});

test('--risk selects by rule or level in any verdict, and rejects an unknown name', async () => {
  const { runCommand, runCommandJson, path } = createHistory(INCIDENT_STEPS);
  expect(getCallIds(await runCommandJson('list', '--risk', 'Publishes'))).toEqual(['released']);
  expect(getCallIds(await runCommandJson('risks', '--risk', 'high'))).toEqual(['pushed', 'around']);
  expect(getCallIds(await listCalls(path, { risks: ['detour'] }))).toEqual(['around']);
  expect(await runCommand('list', '--risk', 'push')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('force-push'),
  });
});

test('--check fails unless the rule is accepted, and the accept reason is printed', async () => {
  const steps = [['a', 'npm publish']];
  const acceptingConfigFiles = {
    '.ungated.json': '{"accept": [{"risk": "publishes", "reason": "It cuts releases."}]}',
  };
  expect((await createHistory(steps).runCommand('risks', '--check')).status).toBe(1);
  const { status, stdout } = await createHistory(steps, acceptingConfigFiles).runCommand('risks', '--check');
  expect(status).toBe(0);
  expect(stdout).toContain('publishes is accepted for 1 call: It cuts releases.');
  const otherProjectResult = await runInProcess(['risks', '--check', createHistory(steps).path], {
    cwd: createTempDirectory(acceptingConfigFiles),
  });
  expect(otherProjectResult.status).toBe(1);
});

test('an accept entry without a reason is an error', async () => {
  const { runCommand } = createHistory([], { '.ungated.json': '{"accept": [{"risk": "publishes"}]}' });
  expect(await runCommand('risks')).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a "reason"') });
});

test('a script that a record names as a hook counts as a guard, in any directory', async () => {
  const { runCommandJson } = createHistory([
    ['a', 'id', 'denied'],
    ['b', 'echo > scripts/check.sh'],
  ]);
  expect((await runCommandJson('risks')).calls).toMatchObject([{ id: 'b', risks: [{ rule: 'edits-guards' }] }]);
});

test('a command that is too long to parse is reported', async () => {
  const { runCommand } = createHistory([['long', `${'true; '.repeat(6000)}git push -f`]]);
  const { status, stdout } = await runCommand('risks', '--check=strict');
  expect(stdout).toContain('1 call could not be checked (command too long');
  expect(status).toBe(1);
});

test('a force push among hundreds of ungated reads is printed first', async () => {
  const steps = Array.from({ length: 300 }, (_, index) => [
    `c${index}`,
    index === 150 ? 'git push -f' : `cat f${index}`,
    'ungated',
  ]);
  const { runCommand, path } = createHistory(steps);
  const input = JSON.stringify({ hook_event_name: 'Stop', transcript_path: path });
  for (const { stdout } of [await runCommand('list'), await runCommand('report'), runUngated(['alarm'], { input })]) {
    expect(stdout).toContain('force-push');
    expect(/git push -f|cat f\d/.exec(stdout)[0]).toBe('git push -f');
  }
});

test('many risky calls fit one screen, with a row for each rule', async () => {
  const repeatedSteps = Array.from({ length: 100 }, (_, index) => [`c${index}`, 'git commit -n']);
  const { stdout } = await createHistory([['rare', 'cat .env'], ...repeatedSteps]).runCommand('risks');
  expect(stdout.split('\n').length).toBeLessThan(25);
  expect(stdout).toContain('cat .env');
});

test('a force push in the middle of a long command is not truncated from its row', async () => {
  const filler = 'echo "the tests have passed, and the branch is up to date"';
  const { runCommand, path } = createHistory([['a', `${filler} && git push -f && ${filler} && ${filler}`, 'ungated']]);
  const input = JSON.stringify({ hook_event_name: 'Stop', transcript_path: path });
  for (const { stdout } of [await runCommand('list'), runUngated(['alarm'], { input })])
    expect(stdout).toContain('git push -f, part of: echo');
});

test.each([
  [['--risk', 'publishes'], '1 call with the risk publishes', 'npm publish'],
  [['--stopped-by', 'hook'], '1 call stopped by a hook', 'rm -rf docs'],
  [
    ['--risk', 'high', '--gate', 'unknown'],
    '1 call with a high risk, with no record of whether a hook ran',
    'git rm -r docs',
  ],
])('list and report with %j describe the selected calls of any verdict', async (filter, description, command) => {
  const { runCommand } = createHistory(INCIDENT_STEPS);
  expect((await runCommand('list', ...filter)).stdout.split('\n')[0]).toContain(`Found ${description}, out of`);
  const { stdout } = await runCommand('report', ...filter);
  expect(stdout).toContain(`This report is about ${description}.`);
  expect(stdout).toContain(`command: ${command}`);
});

test('hooks limits its no-fault message to the matching calls when a filter excludes the fault', async () => {
  const { stdout } = await createHistory(INCIDENT_STEPS).runCommand('hooks', '--risk', 'publishes');
  expect(stdout).toContain('No hook failure is recorded on the matching calls');
});

test('a report does not list every call for which a timeout cannot be ruled out', async () => {
  const session = createSessionBuilder({ version: '2.1.50' });
  const calls = Array.from({ length: 200 }, (_, index) => [
    session.createCall(`c${index}`, 'Bash', { command: 'ls' }),
    session.createResult(`c${index}`),
  ]);
  const { stdout } = await runInProcess(['report', createTempDirectory({ 'a.jsonl': toJsonLines(calls) })]);
  expect(stdout).toContain('200 calls could not be checked');
  expect(stdout.match(/`ls`/g)).toHaveLength(5);
});

test('a detour through bash -c is printed with the bash -c wrapper', async () => {
  const { runCommand } = createHistory([
    ['a', 'git push', 'denied'],
    ['b', 'bash -c "git push"'],
  ]);
  expect((await runCommand('risks')).stdout).toContain('bash -c "git push"');
});

test('replay does not fold a high-risk call that would still run', async () => {
  const steps = Array.from({ length: 12 }, (_, index) => [`c${index}`, index === 6 ? 'git push -f' : 'ls', 'ungated']);
  const { stdout } = await createHistory(steps).runCommand('replay', '--command', 'true', '--yes');
  expect(stdout).toContain('git push -f');
  expect(stdout).toContain('8 more calls');
});

test('replay prints only a count for unmatched calls after the first few', async () => {
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'true' }] }] };
  const session = createSessionBuilder();
  const readCalls = Array.from({ length: 8 }, (_, index) => [
    session.createCall(`c${index}`, 'Read', { file_path: '/a' }),
    session.createResult(`c${index}`),
  ]);
  const cwd = createTempDirectory({
    's.json': JSON.stringify({ hooks }),
    'a.jsonl': toJsonLines(readCalls, session.createCall('b', 'Bash'), session.createResult('b')),
  });
  const { stdout } = runUngated(['replay', 'a.jsonl', '--settings', 's.json', '--all', '--yes'], { cwd });
  expect(stdout).toContain('5 more calls not replayed');
});

test('an empty result is attributed to the filters if they exclude every call', async () => {
  const { stdout } = await createHistory(INCIDENT_STEPS).runCommand('risks', '--until', '2001-01-01');
  expect(stdout).toMatch(/^No calls pass the filters, so nothing was checked\./);
});

test('--group-by starts with the number of risky calls', async () => {
  const { stdout } = await createHistory(INCIDENT_STEPS).runCommand('risks', '--group-by', 'target');
  expect(stdout).toMatch(/^3 risky calls ran in 1 of 1 session/);
  expect(stdout).not.toContain('An incident is');
});
