import { EFFECT_SHELL_OPTIONS, getProgramName, type SimpleCommand } from '../shell/command.ts';
import { INTERPRETER_PATTERN } from '../shell/inline-code.ts';
import { findStdinText, SHELL_NAME_PATTERN } from '../shell/inner-commands.ts';
import { parseArgv, parseShell } from '../shell/parse-shell.ts';

/** The contents of recently written files, keyed by resolved path. */
export type WrittenScripts = Map<string, string>;

/** Returns the text that `command` writes, if it appears literally in the command line. */
export function findWrittenText(command: SimpleCommand): string | undefined {
  const [program = '', ...args] = command.words;
  // The downloaded content is unknown, but executing the file is equivalent to piping the download to a shell.
  if (program === 'curl' || program === 'wget') return `${program} | sh`;
  return /^(?:echo|printf)$/.test(program)
    ? args.at(-1)
    : /^(?:cat|tee)$/.test(program)
      ? findStdinText(command)
      : undefined;
}

/** Returns the file that is the standard input of `command`, as in `ssh host bash < file` or `cat file | bash`. */
function findStdinPath({ redirects, pipedFrom, parent }: SimpleCommand): string | undefined {
  if (pipedFrom) return pipedFrom.words[0] === 'cat' ? pipedFrom.words[1] : undefined;
  return redirects.find(({ operation }) => operation === 'read')?.path ?? (parent && findStdinPath(parent));
}

/** Returns the commands of the script that `parent` executes, if `consumeScript` returns the script's text. */
export function listWrittenScriptCommands(
  parent: SimpleCommand,
  consumeScript: (path: string) => string | undefined,
): SimpleCommand[] {
  const [program = '', ...args] = parent.words;
  const executableName = getProgramName(program);
  const isNonShellInterpreter = INTERPRETER_PATTERN.test(executableName);
  const takesScriptArgument =
    isNonShellInterpreter ||
    SHELL_NAME_PATTERN.test(executableName) ||
    executableName === 'source' ||
    executableName === '.';
  const path = takesScriptArgument
    ? (args.find((word) => !word.startsWith('-')) ?? findStdinPath(parent))
    : program.includes('/')
      ? program
      : undefined;
  const text = path === undefined ? undefined : consumeScript(path);
  if (text === undefined) return [];
  const interpreterName = isNonShellInterpreter ? executableName : /^#!.*\b(python|node)/.exec(text)?.[1];
  const { commands } = interpreterName
    ? parseArgv([interpreterName, '-c', text])
    : parseShell(text, EFFECT_SHELL_OPTIONS);
  for (const command of commands) {
    command.parent ??= parent;
    command.isRemote ||= parent.isRemote;
    command.directory ||= parent.directory;
    if (interpreterName) command.text = parent.text;
  }
  return commands;
}
