import { expect, test } from 'vitest';
import { runInProcess } from '../support/in-process.ts';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngatedJson } from '../support/ungated.ts';

/** Each row has a command, the name that release 0.2.0 prints for it, and its current name. */
const HOOKS = [
  [
    `printf '%s' '{"systemMessage":"Run the tests before you commit anything"}'`,
    'printf#764a',
    'printf (prints: Run the tests before you…)',
  ],
  ['jq -r .tool_input.command >> ~/audit.log', 'jq#2571', 'jq (uses audit.log)'],
  ['python3 -c "import sys"', 'python3#1514', 'python3 (inline script)'],
  ['guard.sh --strict', 'guard.sh#13e8', 'guard.sh (with --strict)'],
  ['guard.sh', 'guard.sh#8138', 'guard.sh (no options)'],
  ['check.sh --key a1', 'check.sh#b011', 'check.sh (command hash b011)'],
  ['check.sh --key b2', 'check.sh#7f01', 'check.sh (command hash 7f01)'],
  ['node lint.js', 'lint.js#559d', 'lint.js (run by node)'],
  ['/opt/node/bin/node lint.js', 'lint.js#70cd', 'lint.js (run by /…/node)'],
];
/** Each row has a command, the name that release 0.5.0 prints for it, and its current name. */
const RENAMED_HOOKS = [
  ['/home/ann/.claude/hooks/rewrite.sh', 'ann/rewrite.sh', 'rewrite.sh (in /home/ann)'],
  ['/home/bob/.claude/hooks/rewrite.sh', 'bob/rewrite.sh', 'rewrite.sh (in /home/bob)'],
  ['node /opt/policy/dist/index.js', 'policy/index.js (via node)', 'index.js (in /opt/policy; via node)'],
  ['bun /opt/policy/dist/index.js', 'policy/index.js (via bun)', 'index.js (in /opt/policy; via bun)'],
  ['/home/ann/.claude/plugins/cache/market/audit/1.0.0/main.sh', 'audit/main.sh', 'main.sh (plugin audit)'],
  ['"/opt/start.cmd" go', 'start.cmd (double-quoted)', 'start.cmd (path in double quotes)'],
  ["'/opt/start.cmd' go", 'start.cmd (single-quoted)', 'start.cmd (path in single quotes)'],
  ['/opt/start.cmd go', 'start.cmd (unquoted)', 'start.cmd (path not in quotes)'],
  ['~/.claude/hooks/scan.sh', 'scan.sh (unquoted)', 'scan.sh (in ~/.claude/hooks)'],
  [
    '"$CLAUDE_PROJECT_DIR"/.claude/hooks/scan.sh',
    'scan.sh (double-quoted)',
    "scan.sh (in the project's .claude/hooks)",
  ],
  ['node format.js', 'format.js (node from PATH)', 'format.js (run by node)'],
  ['/opt/bin/node format.js', 'format.js (explicit path to node)', 'format.js (run by /…/node)'],
  ['if [ -n "$WINDIR" ]; then ~/notify.cmd; else ~/notify.sh; fi', 'notify.cmd', 'notify'],
  ['ship-gate: checking for un-gated source changes', 'sh (inline script)', 'ship-gate: checking for un-gated source…'],
];
const COMMANDS = HOOKS.map(([command]) => command);

/** Runs `hooks` on a transcript in which each of `commands` fails on one call, and returns the JSON output. */
async function runHooks(commands, ...args) {
  const builder = createSessionBuilder();
  const records = commands.map((command, index) => [
    builder.createCall(`c${index}`),
    builder.createExitNotice(`c${index}`, 1, 'oops', { command }),
    builder.createResult(`c${index}`),
  ]);
  const root = createTempDirectory({ 'a.jsonl': toJsonLines(records) });
  return JSON.parse((await runInProcess(['hooks', root, '--format', 'json', ...args])).stdout);
}

const listNames = ({ hooks }) => hooks.map(({ hook }) => hook).sort();

test('hooks get descriptive names that do not depend on the order of the records', async () => {
  const expectedNames = HOOKS.map(([, , name]) => name).sort();
  expect(listNames(await runHooks(COMMANDS))).toEqual(expectedNames);
  expect(listNames(await runHooks(COMMANDS.toReversed()))).toEqual(expectedNames);
});

test.each(HOOKS)('%s is selected by %s and by %s', async (command, legacyName, name) => {
  for (const value of [legacyName, name]) {
    expect(listNames(await runHooks(COMMANDS, '--hook', value))).toEqual([name]);
    expect((await runHooks(COMMANDS, '--skip-hook', value)).skipped).toMatchObject({ hooks: [name], faults: 1 });
    expect((await runHooks([command], '--skip-hook', value)).skipped.faults).toBe(1);
    expect((await runHooks(COMMANDS, '--expect-hook', value)).expected[0].lacking).toHaveLength(COMMANDS.length - 1);
  }
});

test.each(RENAMED_HOOKS)('%s is selected by its former name %s and by %s', async (_, formerName, name) => {
  const commands = RENAMED_HOOKS.map(([command]) => command);
  for (const value of [formerName, name]) {
    expect(listNames(await runHooks(commands, '--hook', value))).toEqual([name]);
    expect((await runHooks(commands, '--skip-hook', value)).skipped).toMatchObject({ hooks: [name], faults: 1 });
    expect((await runHooks(commands, '--expect-hook', value)).expected[0].lacking).toHaveLength(commands.length - 1);
  }
});

test('a name with a directory selects its hook if no other hook has the same file name', async () => {
  const [[command, , name]] = RENAMED_HOOKS;
  expect(listNames(await runHooks([command], '--hook', name))).toEqual(['rewrite.sh']);
});

test.each(['shop/settings.json:1', 'settings.json:1 (project shop)'])(
  '%s in .ungated.json accepts the finding of an inline hook',
  (hook) => {
    const settings = { hooks: { PreToolUse: [{ matcher: 'bash', hooks: [createCommandHandler('exit 2')] }] } };
    const root = createTempDirectory({
      'shop/.ungated.json': JSON.stringify({ accept: [{ check: 'dead-matcher', hook, reason: 'It is unused.' }] }),
      'shop/.claude/settings.json': JSON.stringify(settings),
    });
    const { accepted } = runUngatedJson(['hooks'], { cwd: `${root}/shop` });
    expect(accepted.map((finding) => finding.hook)).toEqual(['settings.json:1 (project shop)']);
  },
);

test('a word of a description does not skip the hook', async () => {
  expect((await runHooks(COMMANDS, '--skip-hook', 'inline')).skipped.hooks).toEqual([]);
});

test('a name from release 0.2.0 in .ungated.json accepts the finding of that hook only', () => {
  const accept = [{ check: 'missing-interpreter', hook: 'guard.sh#13e8', reason: 'It only logs.' }];
  const cwd = createTempDirectory({
    '.ungated.json': JSON.stringify({ accept }),
    '.claude/settings.json': serializeHookSettings(
      ['guard.sh --strict', 'guard.sh'].map((command) => createCommandHandler(command, { timeout: 20 })),
    ),
  });
  const { accepted } = runUngatedJson(['hooks', '--settings', '.claude/settings.json'], { cwd });
  expect(accepted.map(({ hook }) => hook)).toEqual(['guard.sh (with --strict)']);
});

test.each([
  'echo correct horse battery | sudo -S true',
  'echo correct horse battery | grep --password-stdin',
  'curl -u me:horse https://example.com',
])('the name does not contain the secret in %s', async (command) => {
  expect(listNames(await runHooks([command])).join()).not.toContain('horse');
});

test('a name in the spelling of version 0.3.0 selects its hook', async () => {
  const output = await runHooks(COMMANDS, '--hook', 'lint.js (node by its path)');
  expect(listNames(output)).toEqual(['lint.js (run by /…/node)']);
});
