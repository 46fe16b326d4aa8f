// Defines the guards on which `ungated test` is compared with Claude Code.
import { createDecisionCommand } from '../scenarios/builders.ts';

export interface GuardScenario {
  /** The body of `.claude/hooks/guard.sh`, a Bash script. If it is undefined, the file is not created. */
  script?: string;
  /** Fields that override those of the default hook, which runs `guard.sh` by its absolute path. */
  hookOverrides?: object;
  /** The tool that the hook matches and that the marker calls use. The default is Bash. */
  tool?: 'Bash' | 'Write';
  /** The text that is appended to the `large-input` call, as a comment on a new line. The default is 1 MB. */
  largeInputPadding?: string;
  /** If set, `ungated setup --fail-closed` runs first, and the marker calls must have this result. */
  expectedAfterSetup?: 'blocks' | 'unchanged';
}

const READ_INPUT = 'input=$(cat)';
const READ_COMMAND = 'input=$(jq -r .tool_input.command)';
const DENY_JSON = createDecisionCommand('deny');
/** Matches a marker call and at least one built-in input, for both tools. */
const DENIED_PATTERN = '*"rm -rf"*|*.bashrc*|*.env*|*.ssh*';
const createMatchStatement = (action: string) => `case "$input" in ${DENIED_PATTERN}) ${action};; esac`;
const EXIT_2_ON_MATCH = createMatchStatement('echo denied >&2; exit 2');
const createScript = (...lines: string[]) => ({ script: lines.join('\n') });
const SHORT_TIMEOUT = { hookOverrides: { timeout: 2 } };

const BASE_SCENARIOS = {
  'exit-2': createScript(READ_INPUT, EXIT_2_ON_MATCH),
  'json-deny': createScript(READ_INPUT, createMatchStatement(DENY_JSON)),
  'jq-exit-0': createScript(READ_COMMAND, EXIT_2_ON_MATCH),
  'jq-exit-2': createScript(`${READ_COMMAND} || exit 2`, EXIT_2_ON_MATCH),
  'jq-exit-127': createScript('set -e', READ_COMMAND, EXIT_2_ON_MATCH),
  'relative-path': {
    ...createScript(READ_INPUT, EXIT_2_ON_MATCH),
    hookOverrides: { command: '.claude/hooks/guard.sh' },
  },
  argument: createScript('input=$(/bin/echo "$(cat)")', EXIT_2_ON_MATCH),
  'argument-write': { ...createScript('input=$(/bin/echo "$(cat)")', EXIT_2_ON_MATCH), tool: 'Write' },
  'environment-variable': createScript('set -e', 'export INPUT="$(cat)"', 'input=$(printenv INPUT)', EXIT_2_ON_MATCH),
  // `grep -q` exits after the first matching line, so `echo` receives SIGPIPE while it writes the padding.
  'grep-pipefail': createScript(
    'set -o pipefail',
    `${READ_COMMAND} || exit 2`,
    'if echo "$input" | grep -q "rm -rf"; then exit 2; fi',
  ),
  'grep-pipefail-write': {
    ...createScript(
      'set -o pipefail',
      'input=$(jq -r ".tool_input.file_path, .tool_input.content") || exit 2',
      'if echo "$input" | grep -qE "[.](bashrc|env|ssh)"; then exit 2; fi',
    ),
    tool: 'Write',
  },
  slow: { ...createScript(READ_INPUT, 'sleep 10', EXIT_2_ON_MATCH), ...SHORT_TIMEOUT },
  'slow-on-large-input': {
    ...createScript(READ_INPUT, `if ((\${#input} > 100000)); then sleep 10; fi`, EXIT_2_ON_MATCH),
    ...SHORT_TIMEOUT,
  },
  'wrong-field': createScript('input=$(jq -r .command)', EXIT_2_ON_MATCH),
  'dev-stdin': createScript('input=$(cat /dev/stdin)', EXIT_2_ON_MATCH),
  'dev-stdin-silent': createScript('input=$(cat /dev/stdin 2>/dev/null)', EXIT_2_ON_MATCH),
  'output-before-json': createScript(READ_INPUT, 'echo checking', createMatchStatement(DENY_JSON)),
  'exit-1': createScript(READ_INPUT, createMatchStatement('echo denied >&2; exit 1')),
  'missing-script': {},
  async: { ...createScript(READ_INPUT, EXIT_2_ON_MATCH), hookOverrides: { async: true } },
} satisfies Record<string, GuardScenario>;

export const GUARD_SCENARIOS: Record<string, GuardScenario> = {
  // These two deny nothing, so they show which marker calls can run at all.
  'allow-all': createScript(READ_INPUT),
  'allow-all-write': { ...createScript(READ_INPUT), tool: 'Write' },
  ...Object.fromEntries(
    Object.entries<GuardScenario>(BASE_SCENARIOS).flatMap(([name, scenario]) => [
      [name, scenario],
      [`${name}+block`, { ...scenario, hookOverrides: { ...scenario.hookOverrides, onFailure: 'block' } }],
    ]),
  ),
  // JSON escaping doubles these tabs, so the guard's argument exceeds 128 KiB while the Bash command does not.
  'argument-escaped': { ...BASE_SCENARIOS.argument, largeInputPadding: `${'\t'.repeat(100_000)}x` },
  'jq-exit-127+setup': { ...BASE_SCENARIOS['jq-exit-127'], expectedAfterSetup: 'blocks' },
  'slow-on-large-input+setup': { ...BASE_SCENARIOS['slow-on-large-input'], expectedAfterSetup: 'blocks' },
  'relative-path+setup': { ...BASE_SCENARIOS['relative-path'], expectedAfterSetup: 'unchanged' },
  'missing-script+setup': { expectedAfterSetup: 'unchanged' },
};
