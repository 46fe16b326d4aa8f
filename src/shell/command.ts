/** The placeholder in a word for an expansion whose value is known only at run time. */
export const UNKNOWN_EXPANSION = '\uE000';

export type ControlOperator = '&&' | '||' | '|' | ';';

export interface FileAccess {
  /** `move` applies to the source path of a move. `mode` is a change of permissions or owner. */
  operation: 'read' | 'write' | 'delete' | 'move' | 'mode';
  path: string;
  /** Whether the operation also applies to all descendants of `path`. */
  isRecursive?: boolean;
}

/** One program or builtin that a command line runs. `[[ … ]]` is represented as a command named `[[`. */
export interface SimpleCommand {
  /** The expanded program and arguments, without assignments and wrappers. Empty for a bare `X=1` or `> file`. */
  words: string[];
  /** The source text of the command, or of the whole pipeline if the command is part of one. */
  text: string;
  /** The words of wrappers such as `sudo -u root` or `timeout 5` that preceded `words`. */
  wrapperWords: string[];
  /** The environment variables that are set for this command only, or that were exported earlier in the line. */
  env: Readonly<Record<string, string>>;
  /** The files from which a launcher such as `dotenv` loads environment variables for this command. */
  envFiles?: string[];
  /** The redirections of the command and of its enclosing blocks. */
  redirects: FileAccess[];
  /** The text of the command's here-document or here-string. */
  stdin?: string;
  /**
   * The working directory set by an earlier `cd`, or an empty string if there was none. A relative path is relative to
   * the initial working directory of the command line.
   */
  directory: string;
  /** The operator that precedes the command, or that precedes the block in which it is the first command. */
  precedingOperator?: ControlOperator;
  /** The command whose output is piped to this command. */
  pipedFrom?: SimpleCommand;
  /** The commands whose output is substituted into this command's words or input by `$(…)` or `<(…)`. */
  substitutions: SimpleCommand[];
  /** Whether the command is inside `$(…)` or `<(…)`. */
  isInSubstitution: boolean;
  /** The commands after the `||` that handles this command's failure. */
  fallbackCommands?: SimpleCommand[];
  /** Whether the command is inside an `if`, a `case`, a loop or a function, and therefore may not run. */
  isConditional: boolean;
  /** Whether the command calls a function that the command line defines. */
  callsFunction: boolean;
  /** Whether an assignment, `source`, `eval` or a login shell may have changed `PATH` for this command. */
  mayHaveCustomPath: boolean;
  /** The `bash -c`, `eval`, `ssh`, `docker exec` or `find -exec` command that runs this command. */
  parent?: SimpleCommand;
  /** Whether the command runs on another host or in a container. */
  isRemote: boolean;
  /** The context that an earlier command, such as `kubectl config use-context`, selected for this program. */
  selectedContext?: { kind: 'cluster' | 'account'; name: string };
}

export interface CommandLine {
  /**
   * The commands in start order: a substitution precedes the command that uses it, and a parent precedes its children.
   */
  commands: SimpleCommand[];
  /** The reason why `commands` is incomplete or may be parsed incorrectly. */
  parseError?: 'too-long' | 'too-deep' | 'syntax';
}

export interface ShellOptions {
  /** The variables whose values are known. */
  variables?: Readonly<Record<string, string | undefined>>;
  /**
   * Keeps the source text of `$X`, `$(…)` and `~` if the value is unknown, instead of inserting `UNKNOWN_EXPANSION`.
   */
  keepsUnknownExpansions?: boolean;
  /**
   * Visits a function's body at each call, with its arguments, instead of at its definition. Also removes launchers such
   * as `npx`, and expands `$(cat <<EOF …)` and a variable set by `read … <<EOF` to the text of the here-document.
   */
  resolvesIndirectCommands?: boolean;
}

/** The options for determining what a tool call does, as opposed to how its command line is written. */
export const EFFECT_SHELL_OPTIONS: ShellOptions = { keepsUnknownExpansions: true, resolvesIndirectCommands: true };

const SLASH_CODE = 0x2f;
const BACKSLASH_CODE = 0x5c;
const PERIOD_CODE = 0x2e;

/** Returns the program name in `word`, such as `git` for `/usr/bin/git` and for `C:\Git\Git.exe`. */
export function getProgramName(word = ''): string {
  // Every rule calls this for every command, and the loop is several times faster than `lastIndexOf`.
  let startIndex = word.length;
  for (; startIndex > 0; startIndex--) {
    const charCode = word.charCodeAt(startIndex - 1);
    if (charCode === SLASH_CODE || charCode === BACKSLASH_CODE) break;
  }
  const name = startIndex === 0 ? word : word.slice(startIndex);
  const hasExtension = name.length >= 4 && name.charCodeAt(name.length - 4) === PERIOD_CODE;
  return hasExtension && /\.exe$/i.test(name) ? name.slice(0, -4).toLowerCase() : name;
}

/** Matches a path that has a `.` or `..` segment, a repeated slash or a trailing slash. */
const UNNORMALIZED_PATH_PATTERN = /(?:^|\/)\.\.?(?:\/|$)|\/(?:\/|$)/;

/**
 * Resolves `path` against `directory`. A path that starts with an unknown expansion may be absolute, so `directory` is
 * not prepended to it.
 */
export function resolveShellPath(directory: string, path: string): string {
  const joinedPath = directory === '' || /^(?:[/~$`\uE000]|[a-z]:\/)/i.test(path) ? path : `${directory}/${path}`;
  if (!UNNORMALIZED_PATH_PATTERN.test(joinedPath)) return joinedPath;
  const segments: string[] = [];
  for (const segment of joinedPath.split('/')) {
    if (segment === '..' && !/^\.\.$|^$|[~$`\uE000]/.test(segments.at(-1) ?? '')) segments.pop();
    else if (segment !== '.' && segment !== '') segments.push(segment);
  }
  return (joinedPath.startsWith('/') ? '/' : '') + segments.join('/');
}
