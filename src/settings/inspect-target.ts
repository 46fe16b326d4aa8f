import { accessSync, constants, existsSync, type Stats, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path';
import { UNKNOWN_EXPANSION } from '../shell/command.ts';
import type { CommandReference, Invocation, KnownVariables } from './invocations.ts';
import { findNearestFile } from './nearest-file.ts';
import { readTextFile } from './read-text.ts';

export type TargetState =
  | { kind: 'valid' }
  | { kind: 'unknown'; reason: string }
  | { kind: 'missing'; nearestPath?: string }
  | { kind: 'split'; fullPath: string }
  | { kind: 'not-executable' }
  | { kind: 'crlf' }
  /** `program` is the target's `word`, or the interpreter in its shebang line. */
  | { kind: 'not-installed'; program: string; alternative?: string };

/** A file or program that a hook references, with its current state on disk. */
export interface HookTarget extends CommandReference {
  path?: string;
  /** Whether the path is resolved against the session's working directory. */
  isRelative: boolean;
  state: TargetState;
  /** The first `MAX_SCRIPT_BYTES` of the file, if it is a text file. */
  text?: string;
  /** Whether the file is longer than `text`. */
  isTextTruncated?: boolean;
}

export interface TargetSearchContext {
  variables: KnownVariables;
  searchPath: string | undefined;
  platform: NodeJS.Platform;
  /** The conventional directories for hook scripts. */
  scriptDirectories: string[];
}

export const MAX_SCRIPT_BYTES = 256 * 1024;

export function inspectTarget(invocation: Invocation, searchContext: TargetSearchContext): HookTarget {
  const { word, role, followingWords, isOptional, isFailureSuppressed, directory } = invocation;
  const usesPathLookup = role === 'program' && !word.includes('/');
  const configuredPath = isAbsolute(word) ? word : join(directory, word);
  const isDynamic =
    (isAbsolute(word) || usesPathLookup ? word : directory + word).includes(UNKNOWN_EXPANSION) || /[*?]/.test(word);
  const isRelative = !usesPathLookup && !isDynamic && !isAbsolute(configuredPath) && !/^[~$]/.test(word);
  const target = { word, role, followingWords, isOptional, isFailureSuppressed, isRelative };
  const createUnknownTarget = (reason: string): HookTarget => ({ ...target, state: { kind: 'unknown', reason } });

  if (isDynamic) return createUnknownTarget('it names a path that is known only when it runs');
  if (searchContext.platform === 'win32' && (usesPathLookup || word.startsWith('/'))) {
    return createUnknownTarget('on Windows only the shell knows where its programs are');
  }
  if (usesPathLookup) {
    if (invocation.mayHaveCustomPath || searchContext.searchPath === undefined)
      return createUnknownTarget(`${word} is looked up in a PATH that the command sets`);
    return { ...target, state: inspectProgram(word, searchContext) };
  }
  const projectDirectory = searchContext.variables.CLAUDE_PROJECT_DIR;
  if (isRelative && projectDirectory === undefined)
    return createUnknownTarget('its path is relative to an unknown project directory');
  const path = resolve(projectDirectory ?? '/', configuredPath);
  const fileInspection = inspectFile(path, invocation, searchContext);
  return { ...target, path: /^[~$]/.test(word) ? word : path, ...fileInspection };
}

function inspectFile(
  path: string,
  invocation: Invocation,
  searchContext: TargetSearchContext,
): Pick<HookTarget, 'state' | 'text' | 'isTextTruncated'> {
  const { role, word } = invocation;
  let stats: Stats | undefined;
  try {
    stats = statSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EACCES') {
      return { state: { kind: 'unknown', reason: `there is no permission to access ${path}` } };
    }
  }
  const fullPath = stats?.isFile() ? undefined : findUnsplitPath(path, invocation, searchContext.variables);
  if (fullPath) return { state: { kind: 'split', fullPath } };
  if (role === 'directory') return { state: stats ? { kind: 'valid' } : { kind: 'missing' } };
  if (!stats || (stats.isDirectory() && role === 'program')) {
    // Node.js and similar runtimes resolve a script path that has no extension.
    const mayOmitExtension = role === 'script' && !basename(word).includes('.');
    if (mayOmitExtension && ['.js', '.ts'].some((extension) => existsSync(path + extension)))
      return { state: { kind: 'valid' } };
    return {
      state: {
        kind: 'missing',
        nearestPath: stats ? undefined : findNearestFile(path, searchContext.scriptDirectories),
      },
    };
  }

  const readResult = readTextFile(path, MAX_SCRIPT_BYTES);
  const text = readResult.status === 'read' && !readResult.text.includes('\0') ? readResult.text : undefined;
  const content = {
    text,
    isTextTruncated: text !== undefined && readResult.status === 'read' && readResult.isTruncated,
  };
  if (searchContext.platform === 'win32') return { state: { kind: 'valid' }, ...content };
  if (role === 'script') return { state: { kind: isCrlfShellScript(path, text ?? '') ? 'crlf' : 'valid' }, ...content };
  return {
    state: isExecutable(path) ? inspectShebang(text ?? '', searchContext) : { kind: 'not-executable' },
    ...content,
  };
}

/** Returns the intended path if the shell's word splitting truncated it to `path` at a space. */
function findUnsplitPath(
  path: string,
  { word, followingWords }: Invocation,
  variables: KnownVariables,
): string | undefined {
  const candidatePaths = followingWords
    .slice(0, 8)
    .map((_, lastIndex) => [path, ...followingWords.slice(0, lastIndex + 1)].join(' '));
  const variableValue = Object.values(variables).find((text) =>
    text?.startsWith(`${word} ${followingWords[0]?.split('/')[0]}`),
  );
  const startsWithVariableValue = (candidate: string) =>
    variableValue !== undefined && candidate.startsWith(variableValue);
  return candidatePaths.find((candidate) => startsWithVariableValue(candidate) || existsSync(candidate));
}

export const isShellScript = (path: string, text: string): boolean =>
  text.startsWith('#!') ? /^#![^\n]{0,100}\b(ba|da|z)?sh\b/.test(text) : /\.(ba|z)?sh$/.test(path);

/**
 * Detects a shell script with CRLF line endings. Python and Node.js accept CRLF, but a shell treats the CR as part of
 * the last word on the line.
 */
const isCrlfShellScript = (path: string, text: string) => isShellScript(path, text) && /^[^\n]*\r\n/.test(text);

function inspectShebang(text: string, searchContext: TargetSearchContext): TargetState {
  const shebangLine = /^#![^\n]{0,500}/.exec(text)?.[0];
  if (shebangLine === undefined) return { kind: 'valid' };
  if (shebangLine.endsWith('\r')) return { kind: 'crlf' };
  const [interpreter = '', ...args] = shebangLine.slice(2).trim().split(/\s+/);
  if (interpreter && isAbsolute(interpreter) && !isExecutable(interpreter)) {
    const isOnSearchPath = searchContext.searchPath !== undefined && isInstalled(basename(interpreter), searchContext);
    return {
      kind: 'not-installed',
      program: interpreter,
      alternative: isOnSearchPath ? `/usr/bin/env ${basename(interpreter)}` : undefined,
    };
  }
  const program = basename(interpreter) === 'env' ? args.find((arg) => /^\w[\w.-]*$/.test(arg)) : undefined;
  return program && searchContext.searchPath !== undefined
    ? inspectProgram(program, searchContext, false)
    : { kind: 'valid' };
}

function inspectProgram(program: string, searchContext: TargetSearchContext, mayBeScript = true): TargetState {
  if (isInstalled(program, searchContext)) return { kind: 'valid' };
  const script = searchContext.scriptDirectories
    .map((directory) => join(directory, program))
    .find((path) => existsSync(path));
  if (mayBeScript && script) return { kind: 'missing', nearestPath: script };
  return {
    kind: 'not-installed',
    program,
    alternative: isInstalled(`${program}3`, searchContext) ? `${program}3` : undefined,
  };
}

function isInstalled(program: string, { searchPath = '' }: TargetSearchContext): boolean {
  return searchPath
    .split(delimiter)
    .some((directory) => isAbsolute(directory) && isExecutable(join(directory, program)));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
