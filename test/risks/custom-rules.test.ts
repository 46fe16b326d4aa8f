import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listCalls } from '../../src/list-calls.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';

const REFUND_RULE = { name: 'refunds', match: 'Bash(shopctl refund *)', level: 'high' };

/** Writes `config` and a transcript of `steps`, each a command or `[tool, input]`, to a temporary project. */
function createProject(config, steps, otherFiles = {}) {
  const directory = createTempDirectory({ '.ungated.json': JSON.stringify(config, null, 2), ...otherFiles });
  const builder = createSessionBuilder({ cwd: directory });
  const records = steps.map((step, index) => [
    builder.createCall(`c${index}`, ...(typeof step === 'string' ? ['Bash', { command: step }] : step)),
    builder.createResult(`c${index}`),
  ]);
  const path = join(directory, 'a.jsonl');
  writeFileSync(path, toJsonLines(records));
  const runCommand = (args, cwd = '.') => runInProcess([...args, path], { cwd: join(directory, cwd) });
  const listCallIds = async (args, cwd) =>
    JSON.parse((await runCommand([...args, '--format', 'json'], cwd)).stdout).calls.map(({ id }) => id);
  return { directory, path, runCommand, listCallIds };
}

test.each([
  [
    REFUND_RULE.match,
    ['cd ops && shopctl refund --all', 'sudo ./bin/shopctl refund', `ssh a 'shop"ctl" refund 1'`],
    ['shopctl status', 'echo shopctl refund 1', 'shopctl refund --help'],
  ],
  ['Bash(shopctl export * | nc *)', ['shopctl export a | nc b 1'], ['shopctl export a']],
  [
    'Edit(db/**)',
    [['Write', { file_path: 'db/a.sql', content: '' }], 'cd db && rm a.sql'],
    ['cat db/a.sql', 'rm a.sql'],
  ],
  ['Read(*.csv)', [['Read', { file_path: 'a/b.csv' }], 'head b.csv'], ['touch b.csv']],
  ['mcp__payments', [['mcp__payments__refund', {}]], [['mcp__mail__send', {}]]],
  ['Skill(deploy)', [['Skill', { skill: 'deploy' }]], [['Skill', { skill: 'review' }]]],
  [
    'WebFetch(domain:example.com)',
    [['WebFetch', { url: 'https://example.com/a' }]],
    [['WebFetch', { url: 'https://example.org' }]],
  ],
])('%s matches %j and not %j', async (match, matchingSteps, otherSteps) => {
  const { listCallIds } = createProject({ rules: [{ ...REFUND_RULE, match }] }, [...matchingSteps, ...otherSteps]);
  expect(await listCallIds(['list', '--risk', 'refunds'])).toEqual(matchingSteps.map((_, index) => `c${index}`));
});

test('accept takes the name of a custom rule, except in a session that changed the file', async () => {
  const config = { rules: [REFUND_RULE], accept: [{ risk: 'refunds', reason: 'Reviewed.' }] };
  const args = ['risks', '--risk', 'refunds'];
  expect(await createProject(config, ['shopctl refund 1']).listCallIds(args)).toEqual([]);
  expect(await createProject(config, ['shopctl refund 1', 'echo {} > .ungated.json']).listCallIds(args)).toEqual([
    'c0',
  ]);
});

test('a nearer file cannot disable or lower a rule', async () => {
  const nearerFile = { 'app/.ungated.json': JSON.stringify({ rules: [{ ...REFUND_RULE, level: 'low' }] }) };
  const { listCallIds } = createProject({ rules: [REFUND_RULE] }, ['shopctl refund 1'], nearerFile);
  expect(await listCallIds(['list', '--risk', 'high'], 'app')).toEqual(['c0']);
});

test('the library applies custom rules', async () => {
  const { directory, path } = createProject({ rules: [REFUND_RULE] }, ['shopctl refund 1', 'ls'], {
    'settings.json': '{}',
  });
  const { calls } = await listCalls(path, { risks: ['refunds'], settings: [join(directory, 'settings.json')] });
  expect(calls).toMatchObject([{ id: 'c0', risks: [{ rule: 'refunds', level: 'high' }] }]);
});

test.each([
  [{ name: 'force-push' }, ':4: "force-push" is the name of a built-in risk rule'],
  [{ match: 'shopctl refund *' }, ':5: "match" is "shopctl refund *", but must be one permission rule'],
  [{ match: 'bash(ls)' }, 'Did you mean "Bash(ls)"?'],
  [{ level: 'severe' }, ':6: "level" is "severe", but must be one of high, medium, low'],
  [{ level: undefined }, ':3: the rule has no "level"'],
])('the rule fields %j are rejected', async (fields, expectedMessage) => {
  const { status, stderr } = await createProject({ rules: [{ ...REFUND_RULE, ...fields }] }, ['ls']).runCommand([
    'risks',
  ]);
  expect(status).toBe(2);
  expect(stderr.replace(/\s+/g, ' ')).toContain(expectedMessage);
});
