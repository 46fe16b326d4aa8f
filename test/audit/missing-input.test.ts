import { describe, expect, test } from 'vitest';
import { devStdinCheck } from '../../src/audit/checks/dev-stdin.ts';
import { auditHook, GUARD_PATH } from './audit-fixture.ts';

const CHECK_PATTERN = /^(?:dev-stdin|stdin-consumed|wrong-input-field|dead-tool-test)$/;
const createShellScript = (code) => `#!/usr/bin/env bash\n${code}\n[ -n "$c" ] && exit 2\n`;
const createPythonScript = (code) => `#!/usr/bin/env python3\nimport json, sys\n${code}\nif c: sys.exit(2)\n`;
const createNodeScript = (code) => `#!/usr/bin/env node\n${code}\nif (c) process.exit(2);\n`;
const createFieldScript = (filter) => createShellScript(`input=$(cat)\nc=$(echo "$input" | jq -r '${filter}')`);
const createToolScript = (code) => createShellScript(`tool=$(jq -r .tool_name)\n${code}`);

/** Audits `script` with one settings entry for each of `matchers`, and returns the findings about its input. */
async function listFindings(script, matchers = ['Bash'], { command = GUARD_PATH, release = '2.1.361' } = {}) {
  const entries = matchers.map((matcher) => ({ matcher, hooks: [{ type: 'command', command }] }));
  const settingsText = JSON.stringify({ hooks: { PreToolUse: entries } });
  const { findings } = await auditHook(command, { scripts: { 'guard.sh': script }, settingsText, release });
  return findings.filter(({ check }) => CHECK_PATTERN.test(check));
}

async function listLabels(script, matchers = ['Bash'], options = {}) {
  const findings = await listFindings(script, matchers, options);
  return findings.map(({ severity, check }) => `${severity} ${check}`);
}

describe('dev-stdin', () => {
  test.each([
    createShellScript('c=$(jq -r .tool_input.command </dev/stdin)'),
    createShellScript('c=$(cat /dev/stdin 2>/dev/null || echo "{}")'),
    createShellScript('c=$(</dev/stdin)'),
    createShellScript(`c=$(cat "\${1:-/dev/stdin}")`),
    createShellScript('if [ -p /dev/stdin ]; then c=$(cat); fi'),
    createShellScript(`c=$(node -e "console.log(fs.readFileSync('/dev/stdin', 'utf8'))")`),
    createPythonScript('c = json.load(open("/dev/stdin"))'),
    createNodeScript("const c = fs.readFileSync('/dev/stdin', 'utf8');"),
    createNodeScript("const c = fs.readFileSync(process.platform === 'win32' ? 0 : '/dev/stdin', 'utf8');"),
  ])('reports %j', async (script) => {
    expect(await listLabels(script)).toEqual(['error dev-stdin']);
  });

  test.each([
    createShellScript('c=$(cat /dev/stdin 2>/dev/null || cat)'),
    createShellScript(`input=$(cat)\nc=$(echo "$input" | node -e "fs.readFileSync('/dev/stdin')")`),
    createShellScript('# Do not use /dev/stdin.\nc=$(cat)'),
    createShellScript("c=$(awk '{ print }' /dev/stdin)"),
    createNodeScript("let c;\ntry { c = fs.readFileSync('/dev/stdin'); } catch { c = fs.readFileSync(0); }"),
    createNodeScript("//readFileSync('/dev/stdin')\nconst c = await text(process.stdin);"),
    createPythonScript('SAFE_PATHS = ["/dev/stdin"]\nc = json.load(sys.stdin)'),
  ])('accepts %j', async (script) => {
    expect(await listLabels(script)).toEqual([]);
  });

  test('accepts a script whose stdin is a pipe', async () => {
    const script = createShellScript('c=$(cat /dev/stdin)');
    expect(await listLabels(script, ['Bash'], { command: `cat | ${GUARD_PATH}` })).toEqual([]);
  });

  test('is a note on macOS', async () => {
    const [{ hook }] = await listFindings('', ['Bash'], { command: 'grep -q push /dev/stdin && exit 2' });
    const findings = devStdinCheck.run({ inspections: [{ hook, targets: [], platform: 'darwin' }] });
    expect(findings.map(({ severity }) => severity)).toEqual(['note']);
  });
});

describe('stdin-consumed', () => {
  test.each([
    createShellScript('t=$(jq -r .tool_name)\nc=$(jq -r .tool_input.command)'),
    createShellScript('cat >> /tmp/calls.log\nc=$(cat)'),
    createShellScript('get_field() { jq -r "$1"; }\nt=$(get_field .tool_name)\nc=$(get_field .tool_input.command)'),
    createShellScript(`input=$(cat)\nc=$(echo "$input" | python3 - <<'END'\nprint(json.load(sys.stdin))\nEND\n)`),
    createPythonScript('log(sys.stdin.read())\nc = json.load(sys.stdin)'),
    createNodeScript('log(fs.readFileSync(0));\nconst c = fs.readFileSync(0);'),
  ])('reports %j', async (script) => {
    expect(await listLabels(script)).toEqual(['error stdin-consumed']);
  });

  test.each([
    createShellScript('if command -v jq; then c=$(jq -r .tool_input.command); else c=$(cat); fi'),
    createShellScript('c=$(cat)\nif [ -z "$c" ]; then read -r c; fi'),
    createShellScript('c=$(cat)\nread -r rule <&3'),
    createShellScript('c=$(timeout 2 cat || cat)'),
    createShellScript('c=$(cat)\nlimit=$(jq .limit config.json)\njq -n --arg a b "{}"\ncat <<END\ntext\nEND'),
    createShellScript('c=$(cat)\nunused() { cat; }\nwhile read -r line; do :; done < rules.txt'),
    createPythonScript('if DEBUG:\n    c = sys.stdin.read()\nelse:\n    c = json.load(sys.stdin)'),
  ])('accepts %j', async (script) => {
    expect(await listLabels(script)).toEqual([]);
  });

  test('reports a script that runs after another read in the command', async () => {
    const command = `jq -c . >> calls.log; ${GUARD_PATH}`;
    expect(await listLabels(createShellScript('c=$(cat)'), ['Bash'], { command })).toEqual(['error stdin-consumed']);
  });
});

describe('wrong-input-field', () => {
  test.each([
    ['Bash', createFieldScript('.command // empty'), 'tool_input.command'],
    ['Bash', createFieldScript('.parameters.command'), 'tool_input'],
    [
      'Bash',
      createPythonScript('def load():\n    return json.load(sys.stdin)\nevent = load()\nc = event["params"]'),
      'tool_input',
    ],
    ['Bash', createNodeScript('const raw = fs.readFileSync(0);\nconst c = JSON.parse(raw).args;'), 'tool_input'],
    ['Bash', createFieldScript('.toolName'), 'tool_name'],
    ['Bash', createFieldScript('.tool_input.cmd'), 'tool_input.command'],
    ['Write', createFieldScript('.tool_input.path'), 'tool_input.file_path'],
    ['Write', createFieldScript('.tool_input.command'), 'tool_input.file_path'],
    ['Bash', createShellScript(`read -r input\nc=$(jq -r .input.command <<<"$input")`), 'tool_input'],
    [
      'Bash',
      createPythonScript('tool_input = json.load(sys.stdin)\nc = tool_input.get("command")'),
      'tool_input.command',
    ],
    ['Bash', createPythonScript('raw = sys.stdin.read()\ndata = json.loads(raw)\nc = data["input"]'), 'tool_input'],
    [
      'Edit',
      createPythonScript('data = json.load(sys.stdin)\nargs = data.get("tool_input", {})\nc = args.get("path")'),
      'tool_input.file_path',
    ],
    ['Bash', createNodeScript('const { toolName: c } = JSON.parse(fs.readFileSync(0));'), 'tool_name'],
    [
      'Bash',
      createNodeScript(
        "process.stdin.on('data', (chunk) => raw += chunk);\nconst data = JSON.parse(raw);\nconst c = data.command;",
      ),
      'tool_input.command',
    ],
  ])('reports for %s: %j', async (matcher, script, expectedPath) => {
    expect(await listFindings(script, [matcher])).toMatchObject([
      { check: 'wrong-input-field', severity: 'error', fix: `Read ${expectedPath} instead.` },
    ]);
  });

  test.each([
    ['Bash', createFieldScript('.tool_input.command // .command')],
    ['Bash', createFieldScript('.tool_input | .command')],
    ['Bash', createFieldScript('(.tool_input // .input).command')],
    ['Write', createFieldScript('.tool_input.path // .tool_input.file_path')],
    [
      'Bash',
      createShellScript(`input=$(cat)\nc=$(jq -r .command <<<"$input")\nc=$(grep -o '"command":.*' <<<"$input")`),
    ],
    ['Grep', createFieldScript('.tool_input.path')],
    ['mcp__files__.*', createFieldScript('.tool_input.path')],
    ['Bash', createShellScript('args=$(jq -c .tool_input)\nc=$(jq -r .command <<<"$args")')],
    ['Bash', createShellScript('c=$(jq -r .command config.json)')],
    [
      'Bash',
      createPythonScript('data = json.load(sys.stdin)\ndata = data.get("tool_input", data)\nc = data["command"]'),
    ],
    [
      'Bash',
      createNodeScript(
        'const data = JSON.parse(fs.readFileSync(0));\nconst { tool_input } = data;\nconst c = tool_input ?? data.input;',
      ),
    ],
  ])('accepts for %s: %j', async (matcher, script) => {
    expect(await listLabels(script, [matcher])).toEqual([]);
  });

  test('warns if only one of the matched tools has the field', async () => {
    expect(await listFindings(createFieldScript('.tool_input.content'), ['Write|Edit'])).toMatchObject([
      { severity: 'warning', fix: 'Also read tool_input.new_string.' },
    ]);
  });
});

describe('dead-tool-test', () => {
  const BASH_BRANCH = createToolScript('if [ "$tool" = "Bash" ]; then\n  exit 2\nfi');
  const TASK_BRANCH = createToolScript('[ "$tool" != "Task" ] && exit 0');

  test.each([
    BASH_BRANCH,
    createToolScript('case "$tool" in\n  Read) ;;\n  Bash)\n    exit 2 ;;\nesac'),
    createToolScript('[[ "$tool" == Bash ]] || exit 0'),
    createPythonScript(
      'name = json.load(sys.stdin).get("tool_name", "")\nif name not in ("Read", "Bash"):\n    sys.exit(0)',
    ),
    createNodeScript("switch (data.tool_name) {\n  case 'Read':\n  case 'Bash':\n    process.exit(2);\n}"),
  ])('adds Bash to the matcher for %j', async (script) => {
    const [finding] = await listFindings(script, ['Read']);
    expect(finding).toMatchObject({ check: 'dead-tool-test', severity: 'warning' });
    expect(finding.fix).toContain('"Read|Bash"');
  });

  test.each([
    [['Read', 'Bash'], BASH_BRANCH],
    [['*'], BASH_BRANCH],
    [['Bash'], createToolScript('if [ "$tool" = "Read" ]; then\n  exit 0\nfi')],
    [['Edit'], createToolScript('case "$tool" in\n  Edit|MultiEdit) exit 2 ;;\nesac')],
    [['Task'], createToolScript('[ "$tool" != "Task" ] && [ "$tool" != "Agent" ] && exit 0')],
    [['Bash'], createToolScript('case "$tool" in\n  Bash) exit 2 ;;\n  run_shell_command) exit 2 ;;\nesac')],
    [['Bash'], createPythonScript('name = data["tool_name"].lower()\nif name != "bash":\n    sys.exit(0)')],
  ])('accepts for %j: %j', async (matchers, script) => {
    expect(await listLabels(script, matchers)).toEqual([]);
  });

  test('reports Task only from the release that renamed it', async () => {
    expect(await listLabels(TASK_BRANCH, ['Task'])).toEqual(['error dead-tool-test']);
    expect(await listLabels(TASK_BRANCH, ['Task'], { release: '2.1.62' })).toEqual([]);
  });

  test('reports a name that no tool has', async () => {
    expect(await listLabels(createToolScript('[ "$tool" = "shell" ] || exit 0'))).toEqual(['error dead-tool-test']);
  });
});

test('reports each defect of a script that has several', async () => {
  const script = createShellScript('c=$(jq -r .command < /dev/stdin)');
  expect(await listLabels(script)).toEqual(['error dev-stdin', 'error wrong-input-field']);
});
