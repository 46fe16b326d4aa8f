import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { isShellScript } from '../../settings/inspect-target.ts';
import { getSessionEnv } from '../../settings/session-settings.ts';
import { defineHookCheck, getBrokenHookSeverity, type HookViolation } from '../define-check.ts';
import type { AuditInput, CheckMetadata } from '../finding.ts';
import { getHookSources } from '../hook-code.ts';
import { formatLocation, getMissingInputSeverity, listHookPrograms } from '../input/hook-programs.ts';
import { findToolVariableTest } from '../input/unset-tool-variable.ts';
import { sourcesOtherFile } from '../source-text.ts';

const METADATA: CheckMetadata = {
  name: 'unset-input',
  category: 'commands',
  summary: 'A hook reads its input from a variable that Claude Code never sets.',
  explanation: [
    'Claude Code passes the call to a hook as JSON on stdin. This hook reads `$CLAUDE_TOOL_INPUT`, `$1` or a',
    'similar variable, and no code that reads stdin was found in it. It therefore checks an empty string.',
    '',
    'The check also reports a script that reads stdin, but skips its checks unless `$CLAUDE_TOOL_NAME` names a tool.',
  ],
  fix: 'Read the JSON on stdin.',
  example: {
    kind: 'script',
    before: '#!/bin/sh\necho "$CLAUDE_TOOL_INPUT" | grep -q "push --force" && exit 2\nexit 0',
    after: '#!/bin/sh\njq -r .tool_input.command | grep -q "push --force" && exit 2\nexit 0',
  },
};

/** Matches a shell or program reference to an input variable that guides and models use but Claude Code never sets. */
const NONEXISTENT_VARIABLE_PATTERN =
  /(?:\$ENV\{["']?|\$\{?|\$env:|\{ ?(?=[^\n}]*\} ?= ?process\.env)|\benv\.|\b(?:environ|env|getenv)(?:\.get)?[[(]["'])((?:CLAUDE_)?(?:HOOK_)?TOOL_(?:INPUT|NAME|ARGS|PARAMS|ARGUMENTS|OUTPUT|RESULT|COMMAND|FILE)\w*|CLAUDE_(?:FILE_PATHS?|FILE|COMMAND|BASH_COMMAND|HOOK_INPUT|INPUT))\b/gi;
/**
 * Matches variable names in which scripts typically store their input. Only upper-case names are treated as environment
 * variables.
 */
const INPUT_VARIABLE_PATTERN = /\$\{?((?:HOOK_)?(?:INPUT|PAYLOAD)(?:_JSON)?|HOOK_DATA|FILE_PATH|COMMAND|ARGUMENTS)\b/g;
const PLACEHOLDER_PATTERN = /\{\{ ?(?:tool|file|command|input)[\w.]* ?\}\}/;
/** Matches `$input`, which is PowerShell's variable for stdin. The upper-case `$INPUT` is not matched. */
const POWERSHELL_STDIN_PATTERN = /\$[Ii]nput\b/;
const STDIN_READ_PATTERN =
  /stdin|\b(?:input\(\)|open\(0\b)|\bread\b|readFileSync\(0|fileinput|\bARGF\b|Console\]?(?:::|\.)In\b|\bcat *(?:-? *(?:[)|`;]|2>|$))|(?:^|[;&({`]|\b(?:if|then))[ !]*(?:jq|grep|sed|awk|head|tee)\b(?![^\n]*<)/im;

export const unsetInputCheck = defineHookCheck(METADATA, (inspection, input) => {
  const { hook } = inspection;
  if (hook.handler.type !== 'command') return undefined;
  const sourceText = getHookSources(inspection)
    .flatMap(({ lines }) => lines)
    .join('\n');
  // A file that the script sources may read stdin instead of the script.
  if (sourcesOtherFile(sourceText)) return undefined;
  const env = getSessionEnv(input.settings, hook.projectDir);
  if (STDIN_READ_PATTERN.test(sourceText) || POWERSHELL_STDIN_PATTERN.test(sourceText))
    return findToolVariableViolation(inspection, input, Object.keys(env));
  const variableNames = new Set(
    [...sourceText.matchAll(NONEXISTENT_VARIABLE_PATTERN), ...sourceText.matchAll(INPUT_VARIABLE_PATTERN)].map(
      ([, name = '']) => name,
    ),
  );
  const isVariableSet = (name: string) =>
    name in env || new RegExp(String.raw`\b${name}(?: ?=(?!"?\$\{?${name}\b|.*\benv)| in\b)`).test(sourceText);
  const unsetVariable = [...variableNames].slice(0, 20).find((name) => !isVariableSet(name));
  const unsetReference = unsetVariable
    ? `$${unsetVariable}`
    : (PLACEHOLDER_PATTERN.exec(hook.handler.command)?.[0] ?? findMissingArgument(inspection));
  if (!unsetReference) return undefined;
  return {
    field: 'command',
    // A program whose source code could not be inspected may also read stdin.
    severity: inspection.uncheckedReason ? 'warning' : getBrokenHookSeverity(hook),
    message: `The hook takes its input from ${unsetReference}, which Claude Code never sets, and does not seem to read stdin.`,
    fix: "Read the JSON on stdin, as in: command=$(jq -r '.tool_input.command')",
  };
});

/** Returns a violation if a hook that reads stdin takes the tool's name from a variable that is not in `envNames`. */
function findToolVariableViolation(
  inspection: HookInspection,
  input: AuditInput,
  envNames: string[],
): HookViolation | undefined {
  const programs = listHookPrograms(inspection);
  for (const program of programs) {
    // The hook's command or another of its scripts can export the variable.
    const assignedNames = programs
      .filter((other) => other !== program)
      .flatMap(({ lines }) => lines.join('\n').match(/\b\w+(?==)/g) ?? []);
    const test = findToolVariableTest(program, [...envNames, ...assignedNames]);
    if (!test) continue;
    return {
      field: 'command',
      severity: getMissingInputSeverity(inspection, input),
      message: `${formatLocation(program, test.lineIndex)} takes the tool's name from $${test.variable}, which Claude Code never sets, so the checks that depend on that name never run.`,
      fix: 'Read tool_name from the JSON on stdin, or remove the test and select the tool with the matcher.',
    };
  }
  return undefined;
}

const SHELL_ARGUMENT_PATTERN = /^\w+="?\$(?:1|\{1(?::?-)?\})"?$/m;
const ARGV_PATTERN = /\b(?:command|cmd|file_?path|(?:tool_?)?input) ?= ?(sys\.argv\[1\]|process\.argv\[2\])/i;

/**
 * Returns the expression with which a script reads the call from its first argument, if the hook passes no argument.
 */
function findMissingArgument({ targets }: HookInspection): string | undefined {
  return targets
    .filter(({ followingWords }) => followingWords.length === 0)
    .map(({ path = '', text = '' }) =>
      isShellScript(path, text) ? SHELL_ARGUMENT_PATTERN.test(text) && '$1' : ARGV_PATTERN.exec(text)?.[1],
    )
    .find((name) => typeof name === 'string');
}
