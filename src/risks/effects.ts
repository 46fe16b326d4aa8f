import {
  type CommandLine,
  EFFECT_SHELL_OPTIONS,
  type FileAccess,
  getProgramName,
  resolveShellPath,
  type SimpleCommand,
} from '../shell/command.ts';
import { listFileAccesses } from '../shell/files.ts';
import { FILE_WRITE_CALL_PATTERN, findInlineCode } from '../shell/inline-code.ts';
import { parseArgv, parseShell } from '../shell/parse-shell.ts';
import { parsePowerShell } from '../shell/powershell.ts';
import { assignSelectedContexts } from '../shell/selected-contexts.ts';
import { INPUT_FIELD_NAMES } from '../transcript/fields.ts';
import { asObject, asText, type JsonObject } from '../transcript/json.ts';
import { findWrittenText, listWrittenScriptCommands, type WrittenScripts } from './written-scripts.ts';

/** The commands, file accesses and requests of a call, in a tool-independent form. */
export interface CallEffects {
  tool: string;
  /** The call's working directory, or an empty string if it is unknown. */
  cwd: string;
  commands: SimpleCommand[];
  /** The accessed files. Their paths use forward slashes, and are absolute where they can be resolved. */
  files: AccessedFile[];
  /** For an MCP tool, the server and tool names in snake case, and the input fields. */
  mcp?: { server: string; name: string; fields: JsonObject };
  url?: string;
  /** Whether the call removes the session's worktree, including any uncommitted changes. */
  discardsWorktree?: boolean;
  /** The reason that part of the call's command was not parsed. */
  unparsedReason?: CommandLine['parseError'];
}

export interface AccessedFile extends FileAccess {
  /** The command that accesses the file. It is undefined if the tool accesses the file directly. */
  command?: SimpleCommand;
}

const ACCESS_KIND_BY_TOOL = new Map<string, FileAccess['operation']>([
  ['Read', 'read'],
  ['Grep', 'read'],
  ['NotebookRead', 'read'],
  ['Write', 'write'],
  ['Edit', 'write'],
  ['MultiEdit', 'write'],
  ['NotebookEdit', 'write'],
]);
/** The operating system's limit on path length. A longer path cannot be opened. */
const MAX_PATH_LENGTH = 4096;
const COMMAND_TOOL_PATTERN = /^(?:Bash|PowerShell|Monitor)$/;
const PATH_FIELDS = INPUT_FIELD_NAMES.filter((name) => name !== 'command' && name !== 'recursive');

/** Returns whether a call of `tool` can match a risk rule. */
export const hasEffects = (tool: string): boolean =>
  ACCESS_KIND_BY_TOOL.has(tool) ||
  COMMAND_TOOL_PATTERN.test(tool) ||
  tool === 'WebFetch' ||
  hasToolSpecificFields(tool);

/** Returns whether a call of `tool` can write, move or delete a file. */
export const mayChangeFiles = (tool: string): boolean =>
  ACCESS_KIND_BY_TOOL.get(tool) === 'write' || COMMAND_TOOL_PATTERN.test(tool) || tool.startsWith('mcp__');

/**
 * Returns whether the risk of `tool` can depend on fields other than a command or path, which triggers do not search.
 */
export const hasToolSpecificFields = (tool: string): boolean => tool === 'ExitWorktree' || tool.startsWith('mcp__');

/**
 * Computes the effects of a call. Adds the text that the call writes to `scripts`. If the call runs a file in
 * `scripts`, the commands of that file are included in the result.
 */
export function computeCallEffects(
  tool: string,
  input: unknown,
  cwd = '',
  scripts: WrittenScripts = new Map(),
): CallEffects {
  const fields = asObject(input) ?? {};
  const mcp = parseMcpTool(tool, fields);
  const runsCommand = mcp
    ? /exec|run|command|shell|bash|terminal|process|ssh/.test(mcp.name)
    : COMMAND_TOOL_PATTERN.test(tool);
  const commandText = runsCommand ? (asText(fields.command) ?? asText(fields.cmd)) : undefined;
  const commandLine = commandText === undefined ? undefined : parseCommandLine(commandText, /powershell/i.test(tool));
  const effects: CallEffects = {
    tool,
    cwd,
    commands: [],
    files: [],
    mcp,
    unparsedReason: commandLine?.parseError,
    url: asText(fields.url),
  };
  if (tool === 'ExitWorktree') effects.discardsWorktree = fields.action === 'remove' && fields.discard_changes === true;
  const recordFileAccess = (access: FileAccess, text: string | undefined, command?: SimpleCommand) => {
    const path =
      command?.isRemote || isRemotePath(access.path, command) ? access.path : resolveCallPath(cwd, access.path);
    if (path.length > MAX_PATH_LENGTH) return;
    effects.files.push({ ...access, path, command });
    if (access.operation === 'write' && text) scripts.set(path, text);
  };
  for (const access of listInputFiles(mcp ? inferMcpAccessKind(mcp.name) : ACCESS_KIND_BY_TOOL.get(tool), fields))
    recordFileAccess(access, asText(fields.content));
  const recordCommand = (command: SimpleCommand) => {
    effects.commands.push(command);
    for (const access of listFileAccesses(command))
      recordFileAccess(access, access.operation === 'write' ? findWrittenText(command) : undefined, command);
  };
  for (const outerCommand of commandLine?.commands ?? []) {
    const consumeScript = (path: string) => {
      const resolvedPath = resolveCallPath(cwd, resolveShellPath(outerCommand.directory, path));
      const text = scripts.get(resolvedPath);
      scripts.delete(resolvedPath);
      return text;
    };
    const scriptCommands = scripts.size > 0 ? listWrittenScriptCommands(outerCommand, consumeScript) : [];
    recordCommand(outerCommand);
    for (const command of listWindowsShellCommands(outerCommand)) recordCommand(command);
    for (const command of listInlineCodeCommands(outerCommand)) recordCommand(command);
    for (const command of scriptCommands) recordCommand(command);
  }
  assignSelectedContexts(effects.commands);
  return effects;
}

/** Returns whether `path` is a `host:path` operand of `command`. */
export const isRemotePath = (path: string, command: SimpleCommand | undefined): boolean =>
  /^(?:scp|rsync)$/.test(getProgramName(command?.words[0])) && /^[^/:]{2,}:/.test(path);

const inferHomeDirectory = (directory: string): string =>
  /^(?:[a-z]:)?\/(?:home|users)\/[^/]+|^\/root\b/i.exec(directory)?.[0] ?? '~';

/** Resolves `path` against `cwd`, with forward slashes. The home directory for `~` is inferred from `cwd`. */
export function resolveCallPath(cwd: string, path: string): string {
  const directory = cwd.replaceAll('\\', '/');
  const expandedPath = path
    .replaceAll('\\', '/')
    .replace(/^(?:~|\$\{?(?:HOME|USERPROFILE)\}?)(?=\/|$)/, () => inferHomeDirectory(directory))
    .replace(/^(?:\$\{?PWD\}?|\$\(pwd\))(?=\/|$)/, '.');
  return resolveShellPath(directory, expandedPath) || '.';
}

/** Returns `directory` in the form of `RiskContext.projectDirectory`. */
export const normalizeProjectDirectory = (directory: string | undefined): string =>
  directory ? resolveCallPath(directory, '.') : '';

function parseMcpTool(tool: string, fields: JsonObject): CallEffects['mcp'] {
  if (tool !== 'mcp' && !tool.startsWith('mcp__')) return undefined;
  const [, server = '', ...nameParts] = tool.split('__');
  const toSnakeCase = (text: string) => text.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase();
  return { server: toSnakeCase(server), name: toSnakeCase(nameParts.join('_')), fields };
}

function inferMcpAccessKind(name: string): FileAccess['operation'] | undefined {
  if (/(?:^|_)(?:delete|remove)_(?:file|dir|folder|path)/.test(name)) return 'delete';
  if (/(?:^|_)(?:move|rename)_(?:file|dir|folder|path)/.test(name)) return 'move';
  if (/(?:^|_)(?:write|edit|append|replace|insert|patch)(?:_|$)|(?:create|update).*_file/.test(name)) return 'write';
  return /(?:^|_)(?:read|cat|view)(?:_|$)|get_file_(?:text|content)/.test(name) ? 'read' : undefined;
}

function listInputFiles(kind: FileAccess['operation'] | undefined, fields: JsonObject): FileAccess[] {
  if (!kind) return [];
  const listAccesses = (accessKind: FileAccess['operation'], keys: string[]) =>
    keys
      .filter((key) => key in fields)
      .flatMap((key) => fields[key])
      .flatMap((path): FileAccess[] =>
        typeof path === 'string' ? [{ operation: accessKind, path, isRecursive: fields.recursive === true }] : [],
      );
  if (kind !== 'move') return listAccesses(kind, PATH_FIELDS);
  return [...listAccesses('move', ['source', ...PATH_FIELDS]), ...listAccesses('write', ['destination'])];
}

const parseCommandLine = (commandText: string, isPowerShell: boolean): CommandLine =>
  isPowerShell ? parsePowerShell(commandText) : parseShell(commandText, EFFECT_SHELL_OPTIONS);

function listWindowsShellCommands(parent: SimpleCommand): SimpleCommand[] {
  if (!/^(?:pwsh|powershell|cmd)$/.test(getProgramName(parent.words[0]))) return [];
  const flagIndex = parent.words.findIndex((word) => /^(?:-c|-command|\/{1,2}c)$/i.test(word));
  const innerCommands = flagIndex < 0 ? [] : parsePowerShell(parent.words.slice(flagIndex + 1).join(' ')).commands;
  for (const command of innerCommands) command.parent ??= parent;
  return innerCommands;
}

/**
 * Returns the literal commands that the inline code of `parent` spawns. Code that writes files is skipped, because the
 * commands may only be part of the written text.
 */
function listInlineCodeCommands(parent: SimpleCommand): SimpleCommand[] {
  const code = findInlineCode(parent);
  if (!code || FILE_WRITE_CALL_PATTERN.test(code)) return [];
  return [...code.matchAll(PROCESS_SPAWN_PATTERN)].slice(0, 50).flatMap(([, , commandText, argumentList = '']) => {
    const words = [...argumentList.matchAll(/["']([^"']*)["']/g)].map(([, word = '']) => word);
    const { commands } =
      commandText === undefined ? parseArgv(words, EFFECT_SHELL_OPTIONS) : parseCommandLine(commandText, false);
    for (const command of commands) {
      command.parent = parent;
      command.text = parent.text;
      command.isRemote ||= parent.isRemote;
      command.directory ||= parent.directory;
    }
    return commands;
  });
}

const PROCESS_SPAWN_PATTERN =
  /\b(?:subprocess\.\w{1,12}|os\.(?:system|popen)|execSync)\(\s{0,20}(?:f?(["'`])((?:(?!\1).){1,500})\1|\[([^\]]{1,500})\])/g;
