import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import {
  formatLocation,
  getMissingInputSeverity,
  type HookProgram,
  listHookPrograms,
  listInlineLines,
} from '../input/hook-programs.ts';
import { consumesStdin, DESCRIPTOR_READ_PATTERN, inheritsStdin, STDIN_PATH_PATTERN } from '../input/stdin-reads.ts';

const METADATA: CheckMetadata = {
  name: 'dev-stdin',
  category: 'commands',
  summary: 'A hook opens /dev/stdin, which fails on Linux.',
  explanation: [
    "A hook's stdin is a socket, and Linux cannot open a socket by path. `< /dev/stdin`, `cat /dev/stdin` and",
    "`readFileSync('/dev/stdin')` fail with ENXIO, and `[ -p /dev/stdin ]` is false, so the hook has no input to",
    'check. The same script works in a terminal, where its stdin is a pipe.',
    '',
    'The finding is a note on other operating systems. Code that reads from a pipe, or that falls back to reading',
    'stdin directly, is not reported.',
  ],
  fix: 'Read stdin without a path: `$(cat)` in a shell, `sys.stdin` in Python, `readFileSync(0)` in JavaScript.',
  example: {
    kind: 'script',
    before: '#!/bin/sh\njq -r .tool_input.command < /dev/stdin | grep -q "push --force" && exit 2\nexit 0',
    after: '#!/bin/sh\njq -r .tool_input.command | grep -q "push --force" && exit 2\nexit 0',
  },
};

const OPEN_CALL_PATTERN = new RegExp(
  String.raw`\b(?:open\w*|readFile\w*|readTextFile\w*|createReadStream|file|Path)\((?:[^()]{0,80}[?:|] ?)?\s*["'\x60]${STDIN_PATH_PATTERN.source}`,
);
const STREAM_READ_PATTERN = /\bstdin\.(?:on|once|read)\(|\bof process\.stdin|\b(?:readSync|open)\(0\b/;

export const devStdinCheck = defineHookCheck(METADATA, (inspection, input) => {
  const program = listHookPrograms(inspection).find(opensStdinByPath);
  if (!program) return undefined;
  const lineIndex = program.lines.findIndex((line) => STDIN_PATH_PATTERN.test(line));
  const path = STDIN_PATH_PATTERN.exec(program.lines[lineIndex] ?? '')?.[0] ?? '/dev/stdin';
  return {
    field: 'command',
    severity: inspection.platform === 'linux' ? getMissingInputSeverity(inspection, input) : 'note',
    message: `${formatLocation(program, lineIndex)} gets its input through ${path}. That fails on Linux, where a hook's stdin is a socket, so the hook receives no input there.`,
    fix: `Read stdin without the path, as in: ${formatStdinRead(program)}`,
  };
});

function formatStdinRead({ lines, commands }: HookProgram): string {
  if (lines.some((line) => /\breadFile|\bcreateReadStream|\bBun\./.test(line))) return "readFileSync(0, 'utf8')";
  return commands ? 'input=$(cat)' : 'json.load(sys.stdin)';
}

function opensStdinByPath({ lines, commands, invocation }: HookProgram): boolean {
  if (invocation && !inheritsStdin(invocation)) return false;
  if (!commands) return hasOnlyPathRead(lines);
  const candidates = commands.filter(inheritsStdin);
  const testsFileType = (operator: RegExp) =>
    candidates.some(({ words }) => /^(?:\[\[?|test)$/.test(words[0] ?? '') && operator.test(words.join(' ')));
  if (testsFileType(/-p \/dev\/stdin/) && !testsFileType(/-S \/dev\/stdin|-t 0/)) return true;
  if (candidates.some((command) => consumesStdin(command) && !namesStdinPath(command))) return false;
  return candidates.some((command) => namesStdinPath(command) || hasOnlyPathRead(listInlineLines(command)));
}

/** Returns true if `command` opens stdin by path. `awk` is excluded because it maps the path to the descriptor. */
const namesStdinPath = ({ words, redirects }: SimpleCommand): boolean =>
  redirects.some(({ operation, path }) => operation === 'read' && STDIN_PATH_PATTERN.test(path)) ||
  (/^(?:cat|jq|grep|head|tail|sed)$/.test(getProgramName(words[0])) &&
    words.some((word) => /^(?:\$\{\w+:?-)?\//.test(word) && STDIN_PATH_PATTERN.test(word)));

const hasOnlyPathRead = (lines: string[]): boolean =>
  lines.some((line) => OPEN_CALL_PATTERN.test(line)) &&
  !lines.some((line) => DESCRIPTOR_READ_PATTERN.test(line) || STREAM_READ_PATTERN.test(line));
