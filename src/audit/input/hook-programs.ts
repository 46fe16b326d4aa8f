import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { EFFECT_SHELL_OPTIONS, getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { findInlineCode } from '../../shell/inline-code.ts';
import { parseArgv, parseShell } from '../../shell/parse-shell.ts';
import { getBrokenHookSeverity } from '../define-check.ts';
import type { AuditInput, Severity } from '../finding.ts';
import { canBlockCalls, getHookSources } from '../hook-code.ts';
import { detectLanguage, formatSourceLocation, listCodeLines } from '../source-text.ts';

/** A hook's command, or a script that the command runs. */
export interface HookProgram {
  /** The script's path, or undefined for the command in the settings file. */
  file?: string;
  /** The source lines, without comments, docstrings and minified code. */
  lines: string[];
  /** The commands of shell code in start order. It is undefined for other languages. */
  commands?: SimpleCommand[];
  /** The command that starts the script. */
  invocation?: SimpleCommand;
}

/** `parseShell` lists the bodies of uncalled functions last. A final command with this name marks where they start. */
const END_MARKER = '__end_of_script__';

const programCache = new WeakMap<HookInspection, HookProgram[]>();

/** Returns the hook's command, followed by its shell, Python and JavaScript scripts. */
export const listHookPrograms = (inspection: HookInspection): HookProgram[] =>
  programCache.getOrInsertComputed(inspection, parseHookPrograms);

function parseHookPrograms({ hook: { handler }, targets }: HookInspection): HookProgram[] {
  if (handler.type !== 'command' || handler.shell === 'powershell') return [];
  const argv = [handler.command, ...(handler.args ?? [])];
  const commands = handler.args ? parseArgv(argv, EFFECT_SHELL_OPTIONS).commands : listCommands(handler.command);
  const scripts = targets.flatMap(({ path: file, text }): HookProgram[] => {
    if (file === undefined || text === undefined) return [];
    const fileName = getProgramName(file);
    const invocation = commands.findLast(({ words }) => words.some((word) => getProgramName(word) === fileName));
    const language = detectLanguage(file, text);
    if (!language) return [];
    const lines = listCodeLines(text, language);
    return [{ file, invocation, lines, commands: language === 'shell' ? listCommands(text) : undefined }];
  });
  return [{ lines: listCodeLines(argv.join(' '), 'shell'), commands }, ...scripts];
}

function listCommands(shellCode: string): SimpleCommand[] {
  const { commands, parseError } = parseShell(`${shellCode}\n\n${END_MARKER}`, EFFECT_SHELL_OPTIONS);
  const endIndex = commands.findIndex(({ words }) => words[0] === END_MARKER);
  return parseError || endIndex < 0 ? [] : commands.slice(0, endIndex);
}

/** Returns the Python or JavaScript lines that `command` passes to an interpreter. */
export const listInlineLines = (command: SimpleCommand): string[] => listCodeLines(findInlineCode(command) ?? '');

/** Returns the location of `lineIndex` in `program`, as the subject of a sentence. */
export const formatLocation = ({ file }: HookProgram, lineIndex: number): string =>
  formatSourceLocation(file, lineIndex + 1);

/** Returns the severity of missing input, which is an error only for a gate's hook that can deny a call. */
export const getMissingInputSeverity = (inspection: HookInspection, { isGuard }: AuditInput): Severity =>
  isGuard?.(inspection.hook) || canBlockCalls(getHookSources(inspection))
    ? getBrokenHookSeverity(inspection.hook)
    : 'warning';
