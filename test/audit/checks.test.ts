// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands
import { describe, expect, test } from 'vitest';
import { createCommandHandler, serializeHookSettings } from '../support/settings.ts';
import { auditHook, GUARD_PATH, HOOKS_DIRECTORY, listFindingLabels } from './audit-fixture.ts';

const getFirstFinding = async (hook, options) => (await auditHook(hook, options)).findings[0];
const createScriptCase = (text, name = 'a.sh') => [
  `${name.endsWith('.sh') ? 'bash' : 'node'} ${HOOKS_DIRECTORY}/${name}`,
  { scripts: { [name]: text } },
];

describe('missing-script', () => {
  test.each([
    `${HOOKS_DIRECTORY}/gaurd.sh`,
    `${HOOKS_DIRECTORY}/Guard.sh`,
    `bash ${HOOKS_DIRECTORY}/guard.py`,
    '"$CLAUDE_PROJECT_DIR"/.claude/hook/guard.sh',
    '"$CLAUDE_PROJECT_DIR"/guard.sh',
    'guard.sh',
    `A=1 timeout 5 env -u B ${HOOKS_DIRECTORY}/gaurd.sh`,
    `uv run --with pyyaml ${HOOKS_DIRECTORY}/guard.py`,
    `npx -y tsx ${HOOKS_DIRECTORY}/guard.ts`,
    `bash -c '${HOOKS_DIRECTORY}/gaurd.sh'`,
    'cd "$CLAUDE_PROJECT_DIR" && ./.claude/hooks/gaurd.sh',
    `[ -z "$OTHER_AGENT" ] || exit 0; exec ${HOOKS_DIRECTORY}/gaurd.sh`,
    `${HOOKS_DIRECTORY}/gaurd.sh 2>/dev/null || true`,
    '${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh',
  ])('suggests the nearest existing file for %s', async (commandLine) => {
    const { findings } = await auditHook(commandLine);
    expect(findings).toMatchObject([{ check: 'missing-script', severity: 'error', line: 9 }]);
    expect(findings[0].fix).toMatch(/shop\/\.claude\/hooks\/guard\.sh/);
  });

  test.each([
    ['gone.sh', 'one.sh', false],
    ['a.sh', 'b.sh', false],
    ['lint.sh', 'list.py', false],
    ['test.sh', 'text2.sh', false],
    ['chek.sh', 'check.sh', true],
    ['block-rm.sh', 'block_rm.sh', true],
  ])('for %s, %s is suggested: %s', async (missingName, existingName, isSuggested) => {
    const { fix } = await getFirstFinding(`${HOOKS_DIRECTORY}/${missingName}`, { scripts: { [existingName]: '' } });
    expect(fix.includes(`/${existingName}`)).toBe(isSuggested);
  });

  test('a quoted ~ is not expanded, nor is a variable without braces when there is no shell', async () => {
    expect((await getFirstFinding('"~/guard.sh"')).fix).toContain('"$HOME/guard.sh"');
    expect((await getFirstFinding(createCommandHandler('$CLAUDE_PROJECT_DIR/a', { args: [] }))).message).toContain(
      'has no shell',
    );
    expect(
      await listFindingLabels(createCommandHandler('${CLAUDE_PROJECT_DIR}/.claude/hooks/guard.sh', { args: [] })),
    ).toEqual([]);
  });

  test('reports that a missing Python script blocks every call', async () => {
    expect((await getFirstFinding(`python3 ${HOOKS_DIRECTORY}/none.py`)).message).toContain('is denied');
  });

  test('is a warning on a non-gate event, and is not reported there if the failure is suppressed', async () => {
    expect(await listFindingLabels(`${HOOKS_DIRECTORY}/none.sh`, { event: 'Stop' })).toEqual([
      'warning missing-script',
    ]);
    expect(await listFindingLabels(`${HOOKS_DIRECTORY}/none.sh || true`, { event: 'Stop' })).toEqual([]);
  });

  test('suggests onFailure only if the release supports it', async () => {
    expect((await getFirstFinding(`${HOOKS_DIRECTORY}/none.sh`, { release: '2.1.300' })).fix).toContain(
      'Add "onFailure": "block"',
    );
    expect((await getFirstFinding(`${HOOKS_DIRECTORY}/none.sh`, { release: '2.1.200' })).fix).not.toContain(
      'Add "onFailure"',
    );
  });
});

test('not-executable: only a script that is executed directly needs the execute permission', async () => {
  expect(await getFirstFinding(GUARD_PATH, { nonExecutableScripts: ['guard.sh'] })).toMatchObject({
    check: 'not-executable',
    fix: expect.stringContaining('chmod +x'),
  });
  expect(await listFindingLabels(`bash ${GUARD_PATH}`, { nonExecutableScripts: ['guard.sh'] })).toEqual([]);
});

test('crlf-shebang: a #! line is reported only if the script is executed directly', async () => {
  const scripts = { 'a.py': '#!/usr/bin/env python3\r\nprint()\r\n' };
  expect(await listFindingLabels(`${HOOKS_DIRECTORY}/a.py`, { scripts })).toEqual(['error crlf-shebang']);
  expect(await listFindingLabels(`python3 ${HOOKS_DIRECTORY}/a.py`, { scripts })).toEqual([]);
});

test('crlf-shebang: a shell script with CRLF is reported even if it is passed to an interpreter', async () => {
  expect(await listFindingLabels(...createScriptCase('if true; then\r\n  exit 0\r\nfi\r\n'))).toEqual([
    'error crlf-shebang',
  ]);
  expect(await listFindingLabels(...createScriptCase('process.exit(0);\r\n', 'a.js'))).toEqual([]);
});

describe('missing-interpreter', () => {
  test('is reported in the command and in a #! line', async () => {
    expect(await getFirstFinding(`python ${GUARD_PATH}`)).toMatchObject({
      check: 'missing-interpreter',
      fix: expect.stringContaining('Use python3'),
    });
    expect(await listFindingLabels(`${HOOKS_DIRECTORY}/a`, { scripts: { a: '#!/usr/bin/env ruby\n' } })).toEqual([
      'error missing-interpreter',
    ]);
    expect(await listFindingLabels(`${HOOKS_DIRECTORY}/a`, { scripts: { a: '#!/no/such/bash\n' } })).toEqual([
      'error missing-interpreter',
    ]);
    expect(
      await listFindingLabels(`${HOOKS_DIRECTORY}/a`, { scripts: { a: '#!/usr/bin/env -S uv run --script\n' } }),
    ).toEqual([]);
  });

  test('is only a note for a formatter in a file passed with --settings', async () => {
    expect(await listFindingLabels('prettier -w .', { event: 'PostToolUse', isNamedFile: true })).toEqual([
      'note missing-interpreter',
    ]);
  });
});

describe('unquoted-path', () => {
  test.each([
    '$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh',
    'bash ${CLAUDE_PROJECT_DIR}/.claude/hooks/guard.sh',
    'cd $CLAUDE_PROJECT_DIR && make check',
  ])('%s is an error if the project path contains a space', async (commandLine) => {
    expect(await listFindingLabels(commandLine, { project: 'my big shop' })).toEqual(['error unquoted-path']);
    expect(await listFindingLabels(commandLine)).toEqual(['note unquoted-path']);
  });

  test('is an error if an unquoted script name contains a space', async () => {
    const scripts = { 'my guard.sh': '' };
    expect(await listFindingLabels(`${HOOKS_DIRECTORY}/my guard.sh`, { scripts })).toEqual(['error unquoted-path']);
    expect(await listFindingLabels(`${HOOKS_DIRECTORY}/"my guard.sh"`, { scripts, project: 'my shop' })).toEqual([]);
  });
});

test('relative-path: the fix prefixes a relative path with $CLAUDE_PROJECT_DIR', async () => {
  expect((await auditHook('bash ./.claude/hooks/guard.sh')).findings).toMatchObject([
    { check: 'relative-path', severity: 'warning', fix: expect.stringContaining(GUARD_PATH) },
  ]);
  expect(await listFindingLabels('.claude/hooks/guard.sh', { event: 'SessionStart' })).toEqual([]);
});

describe('short-timeout', () => {
  test('reports the default timeout, and suggests onFailure and an equivalent deny rule', async () => {
    const finding = await getFirstFinding(createCommandHandler(GUARD_PATH, { timeout: 20 }));
    expect(finding).toMatchObject({ check: 'short-timeout', severity: 'warning', line: 10 });
    expect(finding.message).toContain('20 s (the default is 600 s)');
    expect(finding.fix).toMatch(/"onFailure": "block".*"Bash\(git \*push \*--force\*\)"/);
  });

  test('describes an if filter as best-effort, and suggests the equivalent deny rule', async () => {
    const { fix } = await getFirstFinding(createCommandHandler(GUARD_PATH, { timeout: 5, if: 'Bash(git push *)' }));
    expect(fix).toMatch(/can miss calls.*add "Bash\(git push \*\)" to permissions.deny/);
  });

  test('is not a warning if the hook fails closed, is not a gate, or only logs', async () => {
    expect(await listFindingLabels(createCommandHandler(GUARD_PATH, { timeout: 20, onFailure: 'block' }))).toEqual([]);
    expect(await listFindingLabels(createCommandHandler(GUARD_PATH, { timeout: 60 }))).toEqual([]);
    expect(await listFindingLabels(createCommandHandler(GUARD_PATH, { timeout: 5 }), { event: 'PostToolUse' })).toEqual(
      [],
    );
    expect(await listFindingLabels(createCommandHandler('jq -c . >> ~/calls.log', { timeout: 5 }))).toEqual([
      'note short-timeout',
    ]);
  });

  test('is reported despite onFailure if the release does not support onFailure', async () => {
    const hook = createCommandHandler(GUARD_PATH, { timeout: 20, onFailure: 'block' });
    expect(await listFindingLabels(hook, { release: '2.1.200' })).toEqual(['warning short-timeout']);
  });
});

test('timeout-in-milliseconds: a timeout of 5000 is reported, and a timeout of one hour is not', async () => {
  expect((await getFirstFinding(createCommandHandler(GUARD_PATH, { timeout: 5000 }))).message).toContain('83 minutes');
  for (const timeout of [900, 1800, 3600, 86_400])
    expect(await listFindingLabels(createCommandHandler(GUARD_PATH, { timeout }))).toEqual([]);
});

test('async-gate: an async guard is an error, and an async logger is a note', async () => {
  expect(await listFindingLabels(createCommandHandler(GUARD_PATH, { async: true }))).toEqual(['error async-gate']);
  expect(await listFindingLabels(createCommandHandler('npx some-hook', { async: true }))).toEqual([
    'warning async-gate',
  ]);
  expect(await listFindingLabels(createCommandHandler('cat >> ~/calls.log', { async: true }))).toEqual([
    'note async-gate',
  ]);
  expect(await listFindingLabels(createCommandHandler(GUARD_PATH, { async: true }), { event: 'PostToolUse' })).toEqual(
    [],
  );
});

describe('dead-matcher', () => {
  test.each([
    ['bash', '"Bash"'],
    ['^bash$', '"Bash"'],
    ['Edit|Wirte', '"Write"'],
    ['Edit Write', '"Edit|Write"'],
    ['Bash(git *)', 'add "Bash(git *)" to permissions.deny'],
    ['Write|Bash(rm:*)', '"if": "Bash(rm:*)"'],
    ['mcp__github', '"mcp__github__.*"'],
    ['*.py', 'not a valid regular expression'],
    ['tool == "Bash" && tool_input.command matches "git"', 'only the name of a tool'],
  ])('suggests a fix for %s', async (matcher, expectedFix) => {
    expect((await auditHook(GUARD_PATH, { matcher })).findings).toMatchObject([
      { check: 'dead-matcher', severity: 'error', line: 5, fix: expect.stringContaining(expectedFix) },
    ]);
  });

  test.each([
    ...['', '*', '.*', 'Edit|MultiEdit|Write', 'Edit, Write', '^(Bash|Read)$', 'Notebook.*', 'Task', 'Bash(.*)'],
    ...['mcp__.*', 'mcp__db__query', 'mcp__db__*', 'mcp__.*__(read|write|edit).*', '.*__delete_.*', '^(?!Read$).*'],
    ...['Bash|bash|apply_patch', 'Task(Create|Update)', 'Edit|Write|Shell'],
  ])('%j has no findings', async (matcher) => {
    expect(await listFindingLabels(GUARD_PATH, { matcher })).toEqual([]);
  });

  test('an unknown name is a note, unless a transcript has that tool', async () => {
    expect(await listFindingLabels(GUARD_PATH, { matcher: 'Teleport' })).toEqual(['note dead-matcher']);
    expect(await listFindingLabels(GUARD_PATH, { matcher: 'Teleport', input: { tools: ['Teleport'] } })).toEqual([]);
    expect(await listFindingLabels(GUARD_PATH, { matcher: 'startup', event: 'SessionStart' })).toEqual([]);
  });
});

test('dead-if: an if filter requires a tool event, a single rule, and a tool that the matcher covers', async () => {
  const auditWithFilter = (rule, options) => listFindingLabels(createCommandHandler(GUARD_PATH, { if: rule }), options);
  expect(await auditWithFilter('Bash(git *)', { event: 'Stop' })).toEqual(['warning dead-if']);
  for (const rule of ['git push *', 'Bash(a *)|Bash(b *)', 'Read(.env)']) {
    expect(await auditWithFilter(rule)).toEqual(['error dead-if']);
  }
  expect(await auditWithFilter('Bash(git *)')).toEqual([]);
});

describe('exit-1-refusal', () => {
  test.each([
    createScriptCase('echo "BLOCKED: not on main" >&2\nexit 1'),
    createScriptCase('if echo "$cmd" | grep -q "npm install"; then\n  echo "use pnpm" >&2\n  exit 1\nfi'),
    createScriptCase('case "$c" in\n  *"rm -rf"*) echo no >&2; exit 1;;\nesac'),
    createScriptCase('[ "$a" ] && exit 2\nif bad; then\n  echo "Refusing to push"\n  exit 1\nfi'),
    createScriptCase("if (risky(c)) {\n  console.error('Command not allowed');\n  process.exit(1);\n}", 'a.js'),
    ["jq -r .tool_input.command | grep -q 'rm -rf' && exit 1 || exit 0", {}],
  ])('a refusal that exits 1 is an error (%#)', async (commandLine, options) => {
    expect(await listFindingLabels(commandLine, options)).toEqual(['error exit-1-refusal']);
  });

  test.each([
    createScriptCase('echo no >&2\nexit 1'),
    createScriptCase('npm test || exit 1'),
    createScriptCase('if [ "$branch" = main ]; then\n  echo "Use a branch" >&2\n  exit 1\nfi'),
    createScriptCase("if (c.startsWith('rm')) {\n  console.error('Use trash');\n  process.exit(1);\n}", 'a.js'),
  ])('an exit 1 in a gate with no way to block is a warning (%#)', async (commandLine, options) => {
    expect(await listFindingLabels(commandLine, options)).toEqual(['warning exit-1-refusal']);
  });

  test.each([
    createScriptCase('[ -z "$input" ] && exit 1'),
    createScriptCase('rewrite || exit 1\necho "$updatedInput"'),
    createScriptCase('cd "$dir" || exit 1\ncat >> log'),
    createScriptCase('command -v jq >/dev/null || { echo "jq is needed to block commands"; exit 1; }'),
    createScriptCase('# exit 1 would not block\nif ! grep -q tool_name; then\n  exit 1\nfi'),
    createScriptCase('if bad; then\n  echo BLOCKED\n  exit 2\nfi\nwrite_log || exit 1'),
    createScriptCase('echo "warning (non-blocking)" >&2\nexit 1'),
    createScriptCase(
      `echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}'\nexit 1`,
    ),
    createScriptCase(
      "try {\n  block();\n} catch (error) {\n  console.error('cannot block');\n  process.exit(1);\n}",
      'a.js',
    ),
    [`bash ${HOOKS_DIRECTORY}/a.sh || exit 2`, { scripts: { 'a.sh': 'echo BLOCKED; exit 1' } }],
  ])('an exit 1 on an internal error is not reported (%#)', async (commandLine, options) => {
    expect(await listFindingLabels(commandLine, options)).toEqual([]);
  });
});

test.each([
  ['error dropped-file', `// note\n${serializeHookSettings(createCommandHandler(GUARD_PATH))}`],
  ['warning ignored-entry', serializeHookSettings(createCommandHandler(GUARD_PATH), { event: 'Stopp' })],
  ['error unreadable-file', '\0'],
  ['error hooks-disabled', serializeHookSettings(createCommandHandler(GUARD_PATH), { disableAllHooks: true })],
])('%s is reported for an invalid file and not for a valid file', async (expectedLabel, settingsText) => {
  expect(await listFindingLabels(GUARD_PATH, { settingsText })).toEqual([expectedLabel]);
  expect(await listFindingLabels(GUARD_PATH, { disableAllHooks: false })).toEqual([]);
});

test('a malformed hook on a non-gate event drops the file, unless the release is known to load it', async () => {
  const auditZeroTimeout = (release) =>
    listFindingLabels(createCommandHandler(GUARD_PATH, { timeout: 0 }), { event: 'PostToolUse', release });
  expect(await auditZeroTimeout(undefined)).toEqual(['error dropped-file']);
  expect(await auditZeroTimeout('2.1.196')).toEqual(['error dropped-file']);
  expect(await auditZeroTimeout('2.1.358')).toEqual(['warning ignored-entry']);
});

describe('ignored-entry', () => {
  const validSettings = serializeHookSettings(createCommandHandler(GUARD_PATH));

  test.each([
    [
      serializeHookSettings(createCommandHandler(GUARD_PATH, { on_failure: 'block' })),
      'warning',
      'Rename it to "onFailure"',
    ],
    [
      serializeHookSettings(createCommandHandler(GUARD_PATH, { timeoutMs: 20_000 })),
      'warning',
      'Rename it to "timeout", which is in seconds',
    ],
    [serializeHookSettings(createCommandHandler(GUARD_PATH, { matcher: 'Bash' })), 'warning', 'Move it up'],
    [validSettings.replace('"matcher"', '"timeout": 20, "matcher"'), 'warning', 'Move it into each hook'],
    [validSettings.replace('"matcher"', '"matchers"'), 'warning', 'Rename it to "matcher"'],
    [validSettings.replace('"hooks"', '"Hooks"'), 'error', 'Rename it to "hooks"'],
  ])('a misspelt or misplaced key is reported (%#)', async (settingsText, severity, expectedFix) => {
    expect((await auditHook(GUARD_PATH, { settingsText })).findings).toMatchObject([
      { check: 'ignored-entry', severity, fix: expect.stringContaining(expectedFix) },
    ]);
  });

  test('a key that serves as a comment is not reported', async () => {
    expect(
      await listFindingLabels(createCommandHandler(GUARD_PATH, { description: 'x', id: 'a', _timeout: 5, sync: true })),
    ).toEqual([]);
  });
});

test("a dropped file's hooks are audited too", async () => {
  const settingsText = `// note\n${serializeHookSettings(createCommandHandler(`${HOOKS_DIRECTORY}/none.sh`))}`;
  expect(await listFindingLabels(GUARD_PATH, { settingsText })).toEqual(['error dropped-file', 'error missing-script']);
});
