import { basename } from 'node:path';
import { formatHookCommand } from '../../settings/hook-command.ts';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { OR_EXIT_2_PATTERN } from '../broken-target.ts';
import { getHookSources, type HookSource, LOCAL_IMPORT_PATTERN } from '../hook-code.ts';
import { getIndentation } from '../input/code-blocks.ts';
import { DENY_PROPERTY_PATTERN } from './command-output.ts';
import { analyzeShellCode, listShellCode } from './shell-source.ts';
import { type PrintedDecision, traceShellOutput } from './trace-shell-output.ts';

const JSON_OUTPUT_PATTERN =
  /(?:print|console\.log|stdout\.write)\(\s*(?:json\.dumps|JSON\.stringify)\(|json\.dump\(.{0,200}stdout/;
/** Matches an exit code that may be 2, and code that replaces the output stream. */
const UNTRACEABLE_PATTERN =
  /\b(?:exit|SystemExit)\((?![01]?\))|exitCode\s*=|(?:stdout|console\.log)\s*=[^=]|redirect_stdout/;
const TEXT_OUTPUT_PATTERN = /^\s*(print|console\.(?:log|info))\(f?["'`](?![{}"'`]|\\n["'`])(?!.*\bfile\s*=).*\);?\s*$/;
const FUNCTION_HEADER_PATTERN = /\b(?:def|function|class)\b|=>/;
const MAX_DECISION_COUNT = 64;

/** Returns the JSON deny decisions that a PreToolUse hook prints, except those that a blocking exit code follows. */
export function listPrintedDecisions(inspection: HookInspection): PrintedDecision[] {
  const { hook } = inspection;
  if (hook.event !== 'PreToolUse' || hook.handler.type !== 'command') return [];
  const command = formatHookCommand(hook);
  const failsClosed = hook.failsClosed || OR_EXIT_2_PATTERN.test(command);
  // The command can filter or capture a script's output before Claude Code reads it.
  const isOutputProcessed = (file: string | undefined) =>
    file !== undefined &&
    (/=["']?\$\(/.test(command) || /(?<!\|)\|(?!\|)/.test(command.split(basename(file))[1] ?? ''));
  const shellCode = listShellCode(inspection);
  const shellDecisions = shellCode
    .filter(({ text }) => DENY_PROPERTY_PATTERN.test(text))
    .flatMap(({ file, text }) => analyzeShellCode(text, file, (source) => traceShellOutput(source, failsClosed)) ?? []);
  const otherDecisions = getHookSources(inspection)
    .filter(({ language }) => language === 'python' || language === 'javascript')
    .flatMap((source) => listScriptDecisions(source, failsClosed));
  return [...shellDecisions, ...otherDecisions].filter(({ file }) => !isOutputProcessed(file));
}

/** Returns the decisions of a self-contained Python or JavaScript file. Each `text` is the whole file. */
function listScriptDecisions({ file, lines }: HookSource, failsClosed: boolean): PrintedDecision[] {
  const text = lines.join('\n');
  if (!JSON_OUTPUT_PATTERN.test(text) || UNTRACEABLE_PATTERN.test(text)) return [];
  if (lines.some((line) => LOCAL_IMPORT_PATTERN.test(line)) || (failsClosed && /exit\(1\)/.test(text))) return [];
  return [...lines.keys()]
    .filter((index) => DENY_PROPERTY_PATTERN.test(lines[index] ?? ''))
    .slice(0, MAX_DECISION_COUNT)
    .map((index) => ({ file, line: index + 1, text, extraOutput: findPrecedingOutput(lines, index) }));
}

/** Returns a print statement in a block that encloses `lines[lineIndex]`, within the same function. */
function findPrecedingOutput(lines: string[], lineIndex: number): PrintedDecision['extraOutput'] {
  let blockIndent = getIndentation(lines[lineIndex]);
  for (let index = lineIndex - 1; index >= 0; index--) {
    const line = lines[index] ?? '';
    const indent = getIndentation(line);
    if (indent > blockIndent) continue;
    if (indent < blockIndent && FUNCTION_HEADER_PATTERN.test(line)) break;
    blockIndent = indent;
    const functionName = TEXT_OUTPUT_PATTERN.exec(line)?.[1];
    if (functionName) return { line: index + 1, text: functionName };
  }
  return undefined;
}
