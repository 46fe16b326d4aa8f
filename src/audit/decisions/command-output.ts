import type { Assignment, Command, Redirection } from 'unbash';
import { analyzeShellCode, getCommandWords, getHereDocumentText } from './shell-source.ts';

/** Matches a JSON, jq, Python or JavaScript property that is meant to deny a call, whether or not it is valid. */
export const DENY_PROPERTY_PATTERN =
  /\b(?:(?:permission_?[dD]ecision|decision|permission|action|behavior)\\?["']?\s{0,9}:\s{0,9}\\?["'](?:deny|block)|block\\?["']\s{0,9}:\s{0,9}[tT]rue)\b/;

/** What a command is known to print: a deny decision, or other text always or for one kind of exit status. */
export type CommandOutput = { kind: 'decision'; text: string } | { kind: 'text'; on: 'always' | 'success' | 'failure' };

export type OutputStream = 'stdout' | 'stderr' | 'other';

const LAUNCHER_PATTERN = /^(?:npx|bunx|uvx|(?:uv|poetry|pipenv) run|(?:pnpm|bundle) exec|python3? -m) (?:-\S+ )*/;
const TEST_RUNNER_PATTERN =
  /^(?:(?:npm|pnpm) (?:test|run)|(?:cargo|go|dotnet|mix|deno) test|node --test|pytest|vitest|rspec|phpunit|mvn|gradlew?)(?: |$)/;
/** Matches programs that report their diagnostics on stdout. */
const LINTER_PATTERN =
  /^(?:tsc|eslint|ruff check|mypy|pyright|flake8|pylint|shellcheck|rubocop|golangci-lint run)(?: |$)/;
const QUIET_OPTION_PATTERN =
  /^(?:-s|-o|--silent|--quiet|--loglevel|--output-?[fF]ile|--test-reporter-destination)(?:=|$)/;

/**
 * Returns what `command` prints, or undefined if it prints nothing or its output is unknown. `decisionByVariable` has
 * the shell variables that hold a deny decision.
 */
export function classifyCommandOutput(
  command: Command,
  decisionByVariable?: ReadonlyMap<string, string>,
): CommandOutput | undefined {
  const words = getCommandWords(command);
  const [program = '', ...args] = words;
  if (program === 'jq') {
    const filter = args.find((argument) => /^\s*\{/.test(argument) && DENY_PROPERTY_PATTERN.test(argument));
    return filter ? { kind: 'decision', text: filter } : undefined;
  }
  if (program === 'echo' || (program === 'printf' && args[0] !== '-v')) {
    const text = args.filter((argument) => !/^(?:-[neE]+|--|%s(?:\\n)?)$/.test(argument)).join(' ');
    const variable = /^\$\{?(\w+)\}?$/.exec(text)?.[1] ?? '';
    return classifyText(decisionByVariable?.get(variable) ?? text);
  }
  if (program === 'cat' && args.length === 0) return classifyText(getHereDocumentText(command));
  if (/^(?:[ef]?grep|rg)$/.test(program)) {
    const isQuiet = args.some((argument) => /^(?:-[a-zA-Z]*q|--quiet|--silent)/.test(argument));
    return isQuiet ? undefined : { kind: 'text', on: 'success' };
  }
  if (args.some((argument) => QUIET_OPTION_PATTERN.test(argument))) return undefined;
  const commandLine = words.join(' ').replace(LAUNCHER_PATTERN, '');
  if (TEST_RUNNER_PATTERN.test(commandLine)) return { kind: 'text', on: 'always' };
  return LINTER_PATTERN.test(commandLine) ? { kind: 'text', on: 'failure' } : undefined;
}

/** Returns the deny decision that `assignment` stores, as a literal or as the output of one command. */
export function findAssignedDecision({ value, text }: Assignment): string | undefined {
  if (value.type !== 'Word' || !DENY_PROPERTY_PATTERN.test(text)) return undefined;
  const innerCode = /^"?\$\((.*)\)"?$/s.exec(value.text)?.[1];
  const output =
    innerCode === undefined
      ? classifyText(value.value)
      : analyzeShellCode(innerCode, undefined, ({ script: { commands } }) => {
          const command = commands.length === 1 ? commands[0]?.command : undefined;
          return command?.type === 'Command' ? classifyCommandOutput(command) : undefined;
        });
  return output?.kind === 'decision' ? output.text : undefined;
}

function classifyText(rawText: string): CommandOutput | undefined {
  const text = rawText.trim();
  if (text.startsWith('{') && /\}(?:\\n)?(?: |$)/.test(text))
    return DENY_PROPERTY_PATTERN.test(text) ? { kind: 'decision', text } : { kind: 'text', on: 'always' };
  // A script can assemble one JSON object from several fragments, and an expansion can be empty.
  if (/^[{}[\]",]/.test(text)) return undefined;
  const literalText = text.replace(/\$\(.*|\$\{[^}]{0,200}\}|\$[\w@*]+|%\w|\\\w/gs, '');
  return /[^\s,]/.test(literalText) ? { kind: 'text', on: 'always' } : undefined;
}

/** Returns the stream that descriptor 1 refers to after `redirects`, given that it referred to `stream` before. */
export function resolveOutputStream(redirects: readonly Redirection[], stream: OutputStream): OutputStream {
  let currentStream = stream;
  for (const redirect of redirects) {
    if (redirect.type !== 'Redirect' || !redirect.operator.includes('>')) continue;
    const { descriptor, operator, target } = redirect;
    if (descriptor && (descriptor.type !== 'FileDescriptor' || descriptor.value !== 1)) continue;
    const isStderr = target?.value === (operator === '>&' ? '2' : '/dev/stderr');
    currentStream = isStderr ? 'stderr' : 'other';
  }
  return currentStream;
}
