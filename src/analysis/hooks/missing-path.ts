import { posix } from 'node:path';
import { SHELL_STARTUP_FILE_PATTERN } from '../../calls/faults/shell-patterns.ts';
import { type Diagnosis, EXIT_2_ADVICE, type RunContext } from './diagnosis.ts';

/** The first group of each pattern is the file or program that a shell, launcher or interpreter did not find. */
const MISSING_PATH_PATTERNS = [
  /Cannot find module '([^']+)'/,
  /can't open file '([^']+)'/,
  /^error: (?:Module|Script|File) not found ["'`](?:file:\/\/)?([^"'`]+)/,
  /^error: Failed to spawn: `([^`]+)`/,
  /No such file or directory -- (.+) \(LoadError\)/,
  /^Can't open perl script "([^"]+)"/,
  /^(?:Could not open input file:|Error: Unable to access jarfile) (.+)/,
  /^The argument '([^']+)' (?:to the -File parameter does not exist|is not recognized)/,
  /'([^']+)' is not recognized as /,
  /^(?:pyenv|rbenv|nodenv): (\S+): command not found/,
  /: (?:cannot open|[Cc]an't open(?: input file:)?|can't cd to) ((?:[A-Za-z]:)?[^:]+)(?:$|: No such file)/,
  /\d: (?:command not found|no such file or directory): (.+)/,
  /(?:^stat|:) ['‘]?((?:[A-Za-z]:)?[^:'‘’]+)['’]?: (?:(?:command )?not found$|[Nn]o such file or directory)/,
];
const INTERPRETER_PATTERN =
  /(?:^|\/)(?:node|bun|deno|tsx|npx|uvx?|python[\d.]*|ruby|perl|php|pwsh|(?:ba|z)?sh)(?:\.exe)?$/;
const SCRIPT_EXTENSION_PATTERN = /\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|ps1|go|jar)$/;

/** Normalizes separators and Git Bash drive prefixes, so that the paths of different programs can be compared. */
const normalizePath = (path: string): string =>
  posix
    .normalize(path.replace(/\\+/g, '/').replace(/^\/?([A-Za-z]):/, (_, drive: string) => `/${drive.toLowerCase()}`))
    .replace(/(?<=.)\/$/, '');
const isRelativePath = (path: string): boolean => !/^[/~$%]/.test(path);

/** Splits `command` at unquoted whitespace and operators, and removes the quotes. Variables stay unexpanded. */
function listCommandWords(command: string): string[] {
  const runsInlineCode = /\s-\w*c\s/.test(command);
  const words = command.replaceAll('$(pwd)', '$PWD').match(/(?:"[^"]*"|'[^']*'|[^\s"';&|<>()])+/g) ?? [];
  return words.flatMap((word) => {
    const unquotedWord = word.replace(/["']/g, '');
    const isInlineCode = runsInlineCode && /^(["']).*\1$/.test(word) && /\s/.test(word);
    return isInlineCode ? unquotedWord.split(/[\s;&|]+/) : unquotedWord;
  });
}

function findMissingPath(message: string): string | undefined {
  for (const line of message.split(/\r?\n/)) {
    if (SHELL_STARTUP_FILE_PATTERN.test(line)) continue;
    for (const pattern of MISSING_PATH_PATTERNS) {
      const path = pattern.exec(line)?.[1];
      if (path) return path;
    }
  }
  return undefined;
}

/** Returns the working directory against which the missing `path` was resolved, or undefined if it was not relative. */
function findBaseDirectory(path: string, words: string[], cwd: string | undefined): string | undefined {
  const cdTarget = words.includes('cd') ? normalizePath(words[words.indexOf('cd') + 1] ?? '') : undefined;
  // After a `cd` to an absolute path, the rest of the command does not depend on the session's directory.
  if (cdTarget !== undefined && !isRelativePath(cdTarget)) return undefined;
  const relativeWords = words.map((word) => normalizePath(word.replace(/^\$\{?PWD\}?\//, ''))).filter(isRelativePath);
  if (isRelativePath(path)) {
    // A name without a directory or a script's extension is looked up in PATH.
    return path.includes('/') || SCRIPT_EXTENSION_PATTERN.test(path) || path === cdTarget ? cwd : undefined;
  }
  if (cwd && relativeWords.some((word) => posix.join(cwd, word) === path)) return cwd;
  // The recorded directory can differ from the one in the error, for example if a parallel call changed it.
  const word = relativeWords.find((candidate) => candidate.includes('/') && path.endsWith(`/${candidate}`));
  if (word && cdTarget === undefined) return path.slice(0, -word.length - 1);
  // A status message can be recorded instead of the command.
  const namesScript = words.some((candidate) => candidate.includes(posix.basename(path)));
  return !namesScript && cwd && path.startsWith(`${cwd}/.claude/`) ? cwd : undefined;
}

/** Returns the diagnosis for a `path` that a variable in the command did not expand to as intended. */
function diagnoseExpansion(path: string, words: string[], projectDirectory = ''): Diagnosis | undefined {
  const literalVariable = /\$\{?[A-Z_]{2,}\}?|%[A-Z_]{2,}%|(?<=^|\/)~(?=\/)/.exec(path)?.[0];
  if (literalVariable)
    return {
      likelyCause: `${literalVariable} in its path was not expanded.`,
      fix: `Use the variable syntax of the hook's shell, such as "$HOME" or "$CLAUDE_PROJECT_DIR" in double quotes, or use an absolute path.`,
      isPersistent: true,
    };
  for (const word of words) {
    const [, variable, suffix] = /^\$\{?(\w+)\}?([/\\].+)/.exec(word) ?? [];
    if (suffix && [path, path.replace(/^\/[a-z](?=\/)/, '')].includes(normalizePath(suffix)))
      return {
        likelyCause: `the variable ${variable} in its path was empty.`,
        fix: 'Use an absolute path, or a variable that is set for this hook. CLAUDE_PLUGIN_ROOT is set only for the hooks of a plugin, and PowerShell needs $env:NAME.',
      };
  }
  return projectDirectory.startsWith(`${path} `) && path !== normalizePath(posix.dirname(projectDirectory))
    ? {
        likelyCause: 'its path contains a space and is not quoted, so the shell split it.',
        fix: 'Put the path in double quotes, as in "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh.',
        isPersistent: true,
      }
    : undefined;
}

/** Returns why a file or program was not found, or undefined if `message` does not name one. */
export function diagnoseMissingPath(message: string, context: RunContext): Diagnosis | undefined {
  const missingPath = findMissingPath(message);
  if (missingPath === undefined) return undefined;
  const path = normalizePath(missingPath);
  const words = listCommandWords(context.command ?? '');
  const [cwd, projectDirectory] = [context.cwd, context.projectDirectory].map((value) => value && normalizePath(value));
  const expansionDiagnosis = diagnoseExpansion(path, words, projectDirectory);
  if (expansionDiagnosis) return expansionDiagnosis;

  const isExplicitlyRelative = /^\.[/\\]/.test(missingPath);
  const baseDirectory = findBaseDirectory(isExplicitlyRelative && !path.includes('/') ? `./${path}` : path, words, cwd);
  // On macOS, /tmp and /var are symbolic links into /private, and an interpreter prints the resolved path.
  if (baseDirectory && projectDirectory && ![projectDirectory, `/private${projectDirectory}`].includes(baseDirectory))
    return {
      likelyCause: 'its path is relative, and the session had changed its working directory.',
      fix: 'Start the path with "$CLAUDE_PROJECT_DIR".',
      isConclusive: true,
    };
  if (!path.includes('/') && !isExplicitlyRelative && !SCRIPT_EXTENSION_PATTERN.test(path))
    return {
      likelyCause: `a program that it needs${/^\w[\w.+-]{0,39}$/.test(path) ? ` (${path})` : ''} is not on the PATH that Claude Code was started with.`,
      fix: `Install it, or give its full path. ${EXIT_2_ADVICE}`,
    };
  if (INTERPRETER_PATTERN.test(path))
    return {
      likelyCause:
        'its interpreter does not exist at the path that it uses, as after an upgrade or on another computer.',
      fix: 'Install the interpreter there, or correct its path.',
      isPersistent: true,
    };
  // Bash and dash start the error with the script's path if the script itself ran.
  if (/^\S*\.(?:ba|z)?sh:(?: line | ?(?:source|\.):| ?)\d+: /m.test(message))
    return {
      likelyCause: 'a file that its script loads or starts does not exist.',
      fix: `Restore the file, or correct its path. ${EXIT_2_ADVICE}`,
    };
  // Dash prints the same message for a script whose #! line names a missing interpreter.
  return /: not found$/m.test(message)
    ? {
        likelyCause: 'its script or interpreter was not found at the path in its command.',
        fix: 'Restore the file, or correct its path or #! line.',
        isPersistent: true,
      }
    : {
        likelyCause: 'its script was not found at the path in its command.',
        fix: 'Restore the file, or correct its path.',
        isPersistent: true,
      };
}
