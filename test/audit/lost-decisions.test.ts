import { describe, expect, test } from 'vitest';
import { createCommandHandler } from '../support/settings.ts';
import { auditHook, GUARD_PATH, HOOKS_DIRECTORY, listFindingLabels } from './audit-fixture.ts';

const VALID_JSON = '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}';
const DENY = `echo '${VALID_JSON}'`;
const MISSING_PATH = `${HOOKS_DIRECTORY}/absent.sh`;

const auditShellScript = (code, handler = GUARD_PATH) =>
  listFindingLabels(handler, { scripts: { 'guard.sh': `#!/usr/bin/env bash\n${code}\n` } });
const auditPythonScript = (code) =>
  listFindingLabels(`python3 ${HOOKS_DIRECTORY}/guard.py`, { scripts: { 'guard.py': code } });

describe('output-before-decision', () => {
  test.each([
    `echo "Checking the call"\nif grep -q push; then ${DENY}; fi`,
    `if grep push; then ${DENY}; fi`,
    `if ! npx tsc --noEmit; then ${DENY}; fi`,
    `node --test 2>&1 | tee /tmp/log\n${DENY}`,
    `deny() { ${DENY}; exit 0; }\nnode --test || deny`,
    `echo start\ncat <<EOF\n${VALID_JSON}\nEOF`,
    `echo start\njq -n --arg r x '{decision: "block", reason: $r}'`,
    `if grep -q push; then ${DENY}; fi\necho '{}'`,
  ])('reports %j', async (code) => {
    expect(await auditShellScript(code)).toEqual(['error output-before-decision']);
  });

  test.each([
    `echo start >&2\n${DENY}`,
    `echo start\n${DENY}\nexit 2`,
    `echo ""\necho "$empty"\n${DENY}`,
    `if [ -n "$DEBUG" ]; then echo start; fi\n${DENY}`,
    `if grep -q ls; then echo allowed; exit 0; fi\n${DENY}`,
    `if grep -q push; then ${DENY}; else echo allowed; fi`,
    `grep -q push && ${DENY} || echo '{}'`,
    `grep allowed || ${DENY}`,
    `output=$(node --test) || ${DENY}`,
    `{ echo start; node --test; } >/dev/null || ${DENY}`,
    `echo "$input" | grep -q push && ${DENY}`,
    `exec 3>&1 1>&2\necho start\n${DENY} >&3`,
    `get_name() { echo name; }\nname=$(get_name)\n${DENY}`,
  ])('accepts %j', async (code) => {
    expect(await auditShellScript(code)).toEqual([]);
  });

  test.each([
    ['print("Checking")', ['error output-before-decision']],
    ['print("Checking", file=sys.stderr)', []],
    ['if debug:\n    print("Checking")', []],
  ])('a Python guard that starts with %j has the findings %j', async (code, expectedLabels) => {
    expect(await auditPythonScript(`${code}\nif bad:\n    print(json.dumps(${VALID_JSON}))\n`)).toEqual(expectedLabels);
  });
});

describe('ignored-decision', () => {
  test.each([
    '{"decision":"deny"}',
    '{"permissionDecision":"deny"}',
    '{"hookSpecificOutput":{"permissionDecision":"deny"}}',
    '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"block"}}',
    '{"action":"block"}',
  ])('reports %s unless exit code 2 follows it', async (json) => {
    expect(await auditShellScript(`echo '${json}'`)).toEqual(['error ignored-decision']);
    expect(await auditShellScript(`echo '${json}'\nexit 2`)).toEqual([]);
    expect(await auditPythonScript(`print(json.dumps(${json}))`)).toEqual(['error ignored-decision']);
    expect(await auditPythonScript(`print(json.dumps(${json}))\nsys.exit(2)`)).toEqual([]);
  });

  test.each([
    [`${DENY} >&2`, ['error ignored-decision']],
    [`echo '{"decision":"block"}'`, []],
    [`echo '{"decision":"deny"}' >> /tmp/log\n${DENY}`, []],
    [`if [ -n "$OTHER_AGENT" ]; then echo '{"permission":"deny"}'; else ${DENY}; fi`, []],
  ])('the script %j has the findings %j', async (code, expectedLabels) => {
    expect(await auditShellScript(code)).toEqual(expectedLabels);
  });
});

describe('discarded-exit-2', () => {
  const scripts = { 'guard.sh': '#!/bin/sh\njq -r .tool_input.command | grep -q push && exit 2\nexit 0\n' };

  test.each([
    'GUARD || echo failed',
    'bash GUARD || sh GUARD',
    'GUARD; exit 0',
    'GUARD | tee /tmp/log',
    'GUARD &',
    'if [ -x GUARD ]; then GUARD; fi; true',
    "bash -c 'GUARD; echo done'",
    'python3 -c "import sys; sys.exit(2)" || true',
    'cat | while read line; do exit 2; done; exit 0',
  ])('reports %s', async (command) => {
    expect(await listFindingLabels(command.replaceAll('GUARD', GUARD_PATH), { scripts })).toEqual([
      'error discarded-exit-2',
    ]);
  });

  test.each([
    'GUARD || exit',
    'GUARD || { echo failed >&2; exit 2; }',
    'GUARD; code=$?; echo done >&2; exit $code',
    'set -e; GUARD; echo done',
    'cat | GUARD',
    'if ! GUARD; then exit 2; fi; exit 0',
    'test -x GUARD || exit 2; GUARD',
    '[ -x GUARD ] && exec GUARD; exit 0',
    'input=$(cat); echo "$input" | bash GUARD || echo "$input" | sh GUARD',
    'grep -q push && exit 2 || exit 0',
  ])('accepts %s', async (command) => {
    expect(await listFindingLabels(command.replaceAll('GUARD', GUARD_PATH), { scripts })).toEqual([]);
  });
});

test.each([
  [`echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","additionalContext":"x"}}'`, 'note'],
  [`grep -q push && exit 2\necho '{"systemMessage":"x"}'`, 'warning'],
  [`echo '{"systemMessage":"x"}'\nexit "$status"`, 'warning'],
])('a short timeout on %j has the severity %s', async (code, severity) => {
  expect(await auditShellScript(code, createCommandHandler(GUARD_PATH, { timeout: 5 }))).toEqual([
    `${severity} short-timeout`,
  ]);
});

test.each([
  [`if test -x ${GUARD_PATH}; then ${GUARD_PATH}; else ${MISSING_PATH}; fi`, []],
  [`if [ ! -f ${GUARD_PATH} ]; then ${MISSING_PATH}; else ${GUARD_PATH}; fi`, []],
  [`guard=${GUARD_PATH}; [ -x "$guard" ] && exec "$guard"; ${MISSING_PATH}`, []],
  [`if test -x ${GUARD_PATH}; then ${MISSING_PATH}; fi`, ['error missing-script']],
  [`if test -x ${HOOKS_DIRECTORY}/other.sh; then :; else ${MISSING_PATH}; fi`, ['error missing-script']],
])('the branches of %s have the findings %j', async (command, expectedLabels) => {
  expect(await listFindingLabels(command)).toEqual(expectedLabels);
});

test.each([
  { hooks: { PreToolUse: [{ matcher: 'Bash', command: MISSING_PATH }] } },
  { hooks: { PreToolUse: [{ matcher: ['Bash'], hooks: [{ type: 'command', command: MISSING_PATH }] }] } },
  { hooks: { PreToolUse: [{ hooks: [{ command: MISSING_PATH }] }] } },
  { hooks: { PreToolUse: [{ hooks: [MISSING_PATH] }] } },
  { hooks: { PreToolUse: { command: MISSING_PATH } } },
  { PreToolUse: [{ hooks: [{ type: 'command', command: MISSING_PATH }] }] },
])('the command in the malformed settings %j is audited', async (settings) => {
  const labels = await listFindingLabels('', { settingsText: JSON.stringify(settings) });
  expect(labels).toEqual(['error dropped-file', 'error missing-script']);
});

test('an unreachable branch of a script needs no dependency', async () => {
  const code = `if [[ -x ${GUARD_PATH} ]]; then :; else ${MISSING_PATH}; fi`;
  expect(await auditShellScript(code)).toEqual([]);
  expect(await auditShellScript(code.replace('-x', '! -x'))).toEqual(['error missing-dependency']);
});

test('a suppressed exit code does not hide an exit 1 in the script', async () => {
  const scripts = {
    'guard.sh':
      '#!/bin/sh\ninput=$(cat)\necho "$input" | grep -q rm && exit 2\nif echo "$input" | grep -q push; then\necho BLOCKED\nexit 1\nfi\n',
  };
  const { findings } = await auditHook(`${GUARD_PATH} || true`, { scripts });
  expect(findings.map(({ fix }) => fix.split(',')[0])).toEqual(['Remove "|| true".', 'Exit 2 there']);
});
