import type { SimpleCommand } from '../../shell/command.ts';
import { findInlineCode } from '../../shell/inline-code.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { getIndentation, listBlockLines } from '../input/code-blocks.ts';
import {
  formatLocation,
  getMissingInputSeverity,
  type HookProgram,
  listHookPrograms,
  listInlineLines,
} from '../input/hook-programs.ts';
import { consumesStdin, DESCRIPTOR_READ_PATTERN, inheritsStdin } from '../input/stdin-reads.ts';

const METADATA: CheckMetadata = {
  name: 'stdin-consumed',
  category: 'commands',
  summary: 'A hook reads stdin after it has already been read or replaced.',
  explanation: [
    'Stdin can be read only once. A second `jq`, `cat` or `json.load(sys.stdin)` receives nothing, and so does the',
    "second of two scripts in one command. A program that is passed as a here-document, as in `python3 - <<'EOF'`,",
    "has that document as its stdin and never receives the hook's input.",
    '',
    'Reads in alternative branches, and a read that is the `||` fallback of another, are not reported.',
  ],
  fix: 'Read stdin once into a variable, and pass that variable to each command that needs it.',
  example: {
    kind: 'script',
    before: '#!/bin/sh\ncwd=$(jq -r .cwd)\njq -r .tool_input.command | grep -q "push --force" && exit 2\nexit 0',
    after:
      '#!/bin/sh\ninput=$(cat)\ncwd=$(printf %s "$input" | jq -r .cwd)\nprintf %s "$input" | jq -r .tool_input.command | grep -q "push --force" && exit 2\nexit 0',
  },
};

export const stdinConsumedCheck = defineHookCheck(METADATA, (inspection, input) => {
  const programs = listHookPrograms(inspection);
  const createViolation = (message: string, fix: string) => ({
    field: 'command' as const,
    severity: getMissingInputSeverity(inspection, input),
    message,
    fix,
  });
  for (const program of programs) {
    const { lines, commands } = program;
    if (commands?.some(readsOwnHereDocument)) {
      const lineIndex = lines.findIndex((line) => /\b(?:python[\d.]*|node)\b.{0,500}(?<!<)<<(?!<)/.test(line));
      return createViolation(
        `${formatLocation(program, lineIndex)} passes a program as a here-document, which replaces stdin. The program then reads stdin and receives nothing.`,
        'Move the program to its own file, or pass it as an argument with python3 -c or node -e.',
      );
    }
    const lineIndex = commands ? findSecondShellRead(program, programs) : findSecondRead(lines);
    if (lineIndex === undefined) continue;
    return createViolation(
      `${formatLocation(program, lineIndex)} reads stdin a second time. The first read consumed the input, so this one receives nothing.`,
      commands
        ? 'Read stdin once with input=$(cat), and pass it to each command, as in: printf %s "$input" | jq -r .tool_input.command'
        : 'Read stdin once into a variable, and use that variable in both expressions.',
    );
  }
  return undefined;
});

const readsOwnHereDocument = (command: SimpleCommand): boolean =>
  command.stdin !== undefined &&
  findInlineCode(command) === command.stdin &&
  !/\bsys\.stdin ?=|\bdup2\(/.test(command.stdin) &&
  listInlineLines(command).some((line) => DESCRIPTOR_READ_PATTERN.test(line));

const alwaysRuns = ({ isConditional, precedingOperator }: SimpleCommand): boolean =>
  !isConditional && precedingOperator !== '&&' && precedingOperator !== '||';

/** Returns the line index of a read that always follows another, or -1 if its line is unknown. */
function findSecondShellRead({ lines, commands = [] }: HookProgram, programs: HookProgram[]): number | undefined {
  // `exec` can replace the stdin of all later commands.
  if (lines.some((line) => /\bexec +0?</.test(line))) return undefined;
  const runsReadingScript = (command: SimpleCommand) =>
    programs.some(
      (script) =>
        script.invocation === command &&
        inheritsStdin(command) &&
        (script.commands?.some(consumesStdin) ?? script.lines.some((line) => DESCRIPTOR_READ_PATTERN.test(line))),
    );
  const reads = commands.filter((command) => consumesStdin(command) || runsReadingScript(command));
  const firstIndex = reads.findIndex(alwaysRuns);
  const storesWholeInput = (command?: SimpleCommand) =>
    command?.words[0] === 'read' || (command?.words[0] === 'cat' && command.isInSubstitution);
  const isFallback = (command: SimpleCommand) =>
    command.precedingOperator === '||' ||
    (!alwaysRuns(command) && storesWholeInput(command) && storesWholeInput(reads[firstIndex]));
  const onlyDrainsStdin = ({ words, redirects, isInSubstitution }: SimpleCommand) =>
    words[0] === 'cat' && !isInSubstitution && redirects.some(({ path }) => path === '/dev/null');
  const secondRead = reads.slice(firstIndex + 1).find((command) => !isFallback(command) && !onlyDrainsStdin(command));
  if (firstIndex < 0 || !secondRead) return undefined;
  const [firstLine = ''] = secondRead.text.split('\n');
  return lines.findLastIndex((line) => line.includes(firstLine));
}

/** Returns the line index of a Python or JavaScript read that is in the same block as an earlier read. */
function findSecondRead(lines: string[]): number | undefined {
  for (const [lineIndex, line] of lines.entries()) {
    if (!DESCRIPTOR_READ_PATTERN.test(line) || /\b(?:if|else|return|def|function|lambda)\b|=>|\?/.test(line)) continue;
    const isInTryBlock = /^\s*try\b/.test(lines[lineIndex - 1] ?? '');
    const indentation = getIndentation(isInTryBlock ? lines[lineIndex - 1] : line);
    let isInErrorHandler = false;
    for (const [offset, laterLine] of listBlockLines(lines, lineIndex, indentation).entries()) {
      if (getIndentation(laterLine) === indentation) isInErrorHandler = /\b(?:except|catch)\b/.test(laterLine);
      if (!isInErrorHandler && DESCRIPTOR_READ_PATTERN.test(laterLine)) return lineIndex + 1 + offset;
    }
  }
  return undefined;
}
