import { stripVTControlCharacters } from 'node:util';
import { truncateAtWord } from '../transcript/truncate-at-word.ts';
import { LAUNCHER_ERROR_PATTERNS, SHELL_STARTUP_FILE_PATTERN } from './faults/shell-patterns.ts';

/** Lines are truncated to this length, which bounds the matching time of the patterns. */
const MAX_LINE_LENGTH = 500;
/** Only this many lines at each end of the output are searched. */
const MAX_LINE_COUNT = 200;

/** Patterns for a line that states an error, by priority. A match of a later group is often only a consequence. */
const ERROR_LINE_PATTERNS: RegExp[][] = [
  [/^(?:Hook JSON output validation failed|Hook output looks like|Failed to run: )/],
  [
    // JavaScript, Python and the JVM print the exception's class name, after a source excerpt or a trace.
    /^(?:Uncaught |Exception in thread "[^"]*" )?(?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: \S/,
    /^dyld(?:\[\d+\])?: |^panic: |^(?:PHP )?(?:Fatal|Parse) error: |^\S+:\d+:in [`']/,
  ],
  [
    ...LAUNCHER_ERROR_PATTERNS.filter(({ source }) => !source.includes('CommandNotFoundException')),
    /^(?:error|fatal): |^\s*× |is not recognized as |^(?:Unexpected token|Missing .* in) /,
    /: (?:(?:command )?not found|no such file or directory|permission denied|syntax error|unbound variable|bad substitution|cannot execute)/i,
  ],
  [/^(?![\s+]|.*\bwarn(?:ing)?\b).*\b(?:error|failed|fatal|cannot|blocked|denied)\b/i],
];

/** Returns the last line of the last Python traceback in `lines`, which names the exception. */
function findPythonException(lines: string[]): string | undefined {
  const startIndex = lines.findIndex((line) => line.endsWith('Traceback (most recent call last):'));
  if (startIndex < 0) return undefined;
  return lines.findLast(
    (line, index) =>
      index > startIndex && /^[A-Za-z_][\w.]*(?::|$)/.test(line) && /^\s|…$/.test(lines[index - 1] ?? ''),
  );
}

/** Returns the message of a PowerShell 7 error, which is wrapped below the underlined source excerpt. */
function findPowerShellMessage(lines: string[]): string | undefined {
  const startIndex = lines.findIndex((line) => /^\s+\|\s+~+$/.test(line)) + 1;
  if (startIndex === 0) return undefined;
  const endIndex = lines.findIndex((line, index) => index >= startIndex && !/^\s+\| /.test(line));
  const messageLines = lines.slice(startIndex, endIndex < 0 ? undefined : endIndex);
  return messageLines.map((line) => line.replace(/^\s+\| /, '')).join(' ') || undefined;
}

/** Returns the first line that matches `ERROR_LINE_PATTERNS`, with the reason that uv and Rust print below it. */
function findErrorLine(lines: string[]): string | undefined {
  for (const patterns of ERROR_LINE_PATTERNS) {
    const index = lines.findIndex(
      (line) => patterns.some((pattern) => pattern.test(line)) && !SHELL_STARTUP_FILE_PATTERN.test(line),
    );
    if (index < 0) continue;
    const nextLine = lines[index + 1] ?? '';
    return /^\s+(?:Caused by: |[╰├]─▶ )/.test(nextLine) ? `${lines[index]} ${nextLine.trim()}` : lines[index];
  }
  return undefined;
}

/** Returns the line of `output` that states the error, or undefined if no line is recognized as one. */
export function findDecisiveLine(output: string): string | undefined {
  const allLines = output.split('\n');
  const lines = allLines
    .toSpliced(MAX_LINE_COUNT, Math.max(0, allLines.length - 2 * MAX_LINE_COUNT))
    .map((line) => stripVTControlCharacters(truncateAtWord(line, MAX_LINE_LENGTH)).trimEnd());
  const line = findPythonException(lines) ?? findPowerShellMessage(lines) ?? findErrorLine(lines);
  return line && truncateAtWord(line.trim(), MAX_LINE_LENGTH);
}

/** Returns the text to show for the error `message` where only one line fits. */
export function summarizeError(message: string): string {
  return findDecisiveLine(message) ?? message;
}
