import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../support/transcript.ts';
import { createWitnessedGate, createWitnessNotice } from '../support/witness.ts';

const ROOT_VARIABLE = `\${CLAUDE_PLUGIN_ROOT}`;

/** Scans a transcript with one failed call for each of `records`: a recorded command, or the fields of a notice. */
async function resolveRecords(
  records,
  hooks,
  { file = 'settings.json', text = serializeHookSettings(hooks), ...options } = {},
) {
  const builder = createSessionBuilder();
  const lines = records.map((record, index) => {
    const fields = typeof record === 'string' ? { command: record } : { command: undefined, ...record };
    return [
      builder.createCall(`c${index}`),
      builder.createExitNotice(`c${index}`, 1, 'oops', fields),
      builder.createResult(`c${index}`),
    ];
  });
  const settings = hooks && [join(createTempDirectory({ [file]: text }), file)];
  const history = await scanFiles(toJsonLines(lines), { settings, ...options });
  return { ...history, names: history.notices.map(({ hook }) => hook), allHooks: history.hooks.allHooks };
}

test('a status message resolves to its hook unless two hooks share it', async () => {
  const hooks = [createCommandHandler('guard', { args: ['--strict'], statusMessage: 'Checking' })];
  const sharedStatusHooks = ['b', 'c'].map((name) => createCommandHandler(name, { statusMessage: 'Wait' }));
  const { names, notices } = await resolveRecords(
    ['Checking', 'guard --strict', 'Wait'],
    [...hooks, ...sharedStatusHooks],
  );
  expect(names).toEqual(['guard', 'guard', 'Wait']);
  expect(notices[0]).toMatchObject({ command: 'guard --strict', statusMessage: 'Checking' });
});

test("a plugin's hook matches the expanded root of any version, but not of another plugin", async () => {
  const records = [ROOT_VARIABLE, '/cache/m/p/1.0', '/cache/m/other/1.0'].map((root) => `node "${root}/a.js"`);
  const { hooks, notices } = await resolveRecords(records, [createCommandHandler(records[0])], {
    file: 'cache/m/p/2.0/hooks/hooks.json',
  });
  expect(notices.map((notice) => hooks.findHook(notice).standing)).toEqual([
    'configured',
    'configured',
    'not-configured',
  ]);
});

test("a skill's hook matches a command with the skill directory expanded", async () => {
  const text = `---\nhooks: {PreToolUse: [{hooks: [{type: command, command: "${ROOT_VARIABLE}/a.sh"}]}]}\n---\n`;
  const { allHooks } = await resolveRecords(['/home/al/.claude/skills/ship/a.sh'], [], {
    file: 'skills/ship/SKILL.md',
    text,
  });
  expect(allHooks.map(({ hook, standing }) => [hook, standing])).toEqual([['a.sh', 'configured']]);
});

test('without settings, versions of one plugin resolve to one hook and two plugins to two hooks', async () => {
  const getScriptPath = (plugin) => `/home/al/.claude/plugins/cache/m/${plugin}/hooks/guard.sh`;
  expect(
    (await resolveRecords([`${ROOT_VARIABLE}/hooks/guard.sh`, getScriptPath('a/1'), getScriptPath('a/2')])).allHooks,
  ).toHaveLength(1);
  expect((await resolveRecords([getScriptPath('a/1'), getScriptPath('b/1')])).names).toEqual([
    'guard.sh (plugin a)',
    'guard.sh (plugin b)',
  ]);
});

test('newlines encoded as ␤ and the timing wrapper resolve to the same hook', async () => {
  const records = ['cd /␤./guard.sh', '(cd /␤./guard.sh␤) && echo . >&2'];
  expect((await resolveRecords(records, [createCommandHandler('cd /\n./guard.sh')])).allHooks).toHaveLength(1);
  expect(
    (await resolveRecords(records, [createCommandHandler('(cd /\n./guard.sh\n) && echo . >&2')])).allHooks,
  ).toHaveLength(1);
  expect((await resolveRecords(records)).allHooks).toHaveLength(1);
});

test('a failed request resolves to its hook by address, port or MCP server', async () => {
  const hooks = [
    { type: 'http', url: 'http://localhost:8080/check' },
    { type: 'http', url: 'http://localhost:808/other' },
    { type: 'mcp_tool', server: 'policy', tool: 'check' },
  ];
  const connectionErrors = ['connect ECONNREFUSED 127.0.0.1:808', "MCP server 'policy' not connected"].map(
    (stderr) => ({
      stderr,
    }),
  );
  const { names } = await resolveRecords([...connectionErrors, 'policy/check'], hooks);
  expect(names).toEqual(['localhost:808/other', 'mcp:policy', 'mcp:policy']);
});

test('a notice without a command stays unnamed if two hooks could have written it', async () => {
  expect((await resolveRecords([{}], [createCommandHandler('a.sh')])).names).toEqual(['a.sh']);
  expect((await resolveRecords([{}], [createCommandHandler('a.sh'), createCommandHandler('b.sh')])).names).toEqual([
    'unnamed PreToolUse hook',
  ]);
});

test.each([
  [
    ['lint read', 'lint search'],
    ['lint read', 'lint search'],
  ],
  [
    ['/srv/a/guard.sh', '/srv/b/guard.sh'],
    ['a/guard.sh', 'b/guard.sh'],
  ],
  [
    ['guard.sh --key Zq7a', 'guard.sh --key Zq7b'],
    Array(2).fill(expect.stringMatching(/^guard\.sh \(command hash \w{4}\)$/)),
  ],
  [
    ['guard.sh --strict', 'guard.sh'],
    ['guard.sh (with --strict)', 'guard.sh (no options)'],
  ],
  [
    ['lint stop', "sh -c 'exec lint stop'"],
    ['lint (run directly)', 'lint (via sh)'],
  ],
  [
    ['jq -r .a >> ~/audit.log', 'jq .b'],
    ['jq (uses audit.log)', 'jq (inline script)'],
  ],
])('%j get distinct names', async (records, expected) => {
  const { names } = await resolveRecords(records);
  expect(names).toEqual(expected);
  expect(new Set(names).size).toBe(2);
});

test('an inline hook is named by its file and line, and can be skipped by that name', async () => {
  const records = ['cat >/dev/null; exit 1', 'cat | grep -q rm'];
  const { names, calls } = await resolveRecords(
    records,
    records.map((text) => createCommandHandler(text)),
    { skipHooks: ['settings.json:7'] },
  );
  expect(names).toEqual(['settings.json:7', 'settings.json:11']);
  expect(calls.map(({ verdict }) => verdict)).toEqual(['clear', 'ungated']);
});

test('a hook whose matcher changed between two witness records is one hook with the later matcher', async () => {
  const builder = createSessionBuilder();
  const createFailedCall = (id) => [
    builder.createCall(id),
    builder.createExitNotice(id, 1, 'oops', { command: './guard.sh' }),
    builder.createResult(id),
  ];
  const createWitnessRecord = (matcher, event) =>
    createWitnessNotice(builder, [createWitnessedGate('./guard.sh', { matcher })], { event });
  const { hooks } = await scanFiles(
    toJsonLines(
      createWitnessRecord('Bash'),
      createFailedCall('a'),
      createWitnessRecord('Bash|Edit', 'Stop'),
      createFailedCall('b'),
    ),
  );
  const gates = hooks.allHooks.filter(({ event }) => event === 'PreToolUse');
  expect(gates).toMatchObject([
    { hook: 'guard.sh', standing: 'configured', configuredEntry: { matcher: 'Bash|Edit' } },
  ]);
});
