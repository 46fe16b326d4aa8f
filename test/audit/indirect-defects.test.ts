import { describe, expect, test } from 'vitest';
import { GUARD_PATH, HOOKS_DIRECTORY, listFindingLabels } from './audit-fixture.ts';

const VALID_JSON = '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}';
const INNER_GUARD = 'import json, sys\nif "sudo" in json.load(sys.stdin)["tool_input"]["command"]:\n    sys.exit(2)\n';
const RUN_INNER = 'python3 "$(dirname "$0")/inner.py"';
const DENY_SUDO = 'jq -r .tool_input.command | grep -q sudo && exit 2\nexit 0';

const auditShellScript = (code, handler = GUARD_PATH) =>
  listFindingLabels(handler, {
    scripts: { 'guard.sh': `#!/usr/bin/env bash\n${code}\n`, 'inner.py': INNER_GUARD, 'log.py': 'print(1)\n' },
  });

describe('a decision in a shell variable', () => {
  test.each([
    [`D='${VALID_JSON}'\necho start\necho "$D"`, ['error output-before-decision']],
    [`readonly D='${VALID_JSON}'\necho start\nprintf '%s' "$D"`, ['error output-before-decision']],
    [`D=$(jq -n '${VALID_JSON}')\necho start\necho "$D"`, ['error output-before-decision']],
    [`D='{"decision":"deny"}'\necho "$D"`, ['error ignored-decision']],
    [`D='${VALID_JSON}'\necho start >&2\necho "$D"`, []],
    [`D='${VALID_JSON}'\necho "$D" >&2\necho "$D" | jq -c .`, []],
    [`D='{"decision":"deny"}'\nD=$(printf %s '{"decision":"block"}')\necho "$D"`, []],
  ])('%j has the findings %j', async (code, expectedLabels) => {
    expect(await auditShellScript(code)).toEqual(expectedLabels);
  });
});

describe('a wrapper script', () => {
  test.each([
    `${RUN_INNER} || true`,
    `${RUN_INNER}\nexit 0`,
    `python3 ${HOOKS_DIRECTORY}/inner.py | tee /tmp/log`,
    'DIR=$(cd "$(dirname "$0")" && pwd)\npython3 "$DIR/inner.py" || exit 0',
  ])('reports %j', async (code) => {
    expect(await auditShellScript(code)).toEqual(['error discarded-exit-2']);
  });

  test.each([
    RUN_INNER,
    `exec ${RUN_INNER}`,
    `set -e\n${RUN_INNER}\nexit 0`,
    `${RUN_INNER}\nstatus=$?\nexit $status`,
    `${RUN_INNER} || exit $?\nexit 0`,
    'python3 "$(dirname "$0")/log.py" || true',
  ])('accepts %j', async (code) => {
    expect(await auditShellScript(code)).toEqual([]);
  });
});

describe('a tool name in an unset variable', () => {
  test.each([
    'if [ "$CLAUDE_TOOL_NAME" != "Bash" ]; then\n  exit 0\nfi',
    '[ "$CLAUDE_TOOL_NAME" = "Bash" ] || exit 0',
    '[ -z "$CLAUDE_TOOL_NAME" ] && exit 0',
    'TOOL="$CLAUDE_TOOL_NAME"\n[[ "$TOOL" != "Bash" ]] && exit 0',
  ])('reports %j', async (code) => {
    expect(await auditShellScript(`${code}\n${DENY_SUDO}`)).toEqual(['error unset-input']);
  });

  test.each([
    '[ "$CLAUDE_TOOL_NAME" = "Read" ] && exit 0',
    '[ -n "$CLAUDE_TOOL_NAME" ] && [ "$CLAUDE_TOOL_NAME" != "Bash" ] && exit 0',
    'TOOL_NAME=Bash\n[ "$TOOL_NAME" = "Bash" ] || exit 0',
    'echo "$CLAUDE_TOOL_NAME" >> /tmp/log',
  ])('accepts %j', async (code) => {
    expect(await auditShellScript(`${code}\n${DENY_SUDO}`)).toEqual([]);
  });

  test('accepts a variable that the command sets', async () => {
    const code = `[ "$CLAUDE_TOOL_NAME" = "Bash" ] || exit 0\n${DENY_SUDO}`;
    expect(await auditShellScript(code, `CLAUDE_TOOL_NAME=Bash ${GUARD_PATH}`)).toEqual([]);
  });
});
