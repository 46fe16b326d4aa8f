import { parseShellArguments } from './arguments.ts';
import { getProgramName, type SimpleCommand } from './command.ts';
import { findRunnerCommand } from './runners.ts';

/** A command that another command runs. `code` is either shell source code or a program with its arguments. */
export interface InnerCommand {
  code: string | string[];
  isRemote?: boolean;
  isLoginShell?: boolean;
  /** Whether `code` is the standard input of the outer command, so that the inner commands do not inherit that input. */
  isFromStdin?: boolean;
  /** The positional parameters of `code`, from `$1`. */
  parameters?: string[];
}

export const SHELL_NAME_PATTERN = /^(?:ba|z|da|k|a)?sh$/;

/** Returns the standard input of `command` if the command line contains it as literal text. */
export function findStdinText(command: SimpleCommand): string | undefined {
  const { stdin, pipedFrom } = command;
  if (stdin !== undefined || !pipedFrom) return stdin;
  const [program, ...argumentWords] = pipedFrom.words;
  if (program === 'echo' || program === 'printf')
    return argumentWords.filter((word) => !/^-[neE]+$|^%s/.test(word)).join(' ');
  return program === 'cat' && argumentWords.every((word) => word === '-') ? pipedFrom.stdin : undefined;
}

/** Returns the commands that `command` runs, for example through `sh -c`, `ssh`, `docker exec` or `find -exec`. */
export function listInnerCommands(command: SimpleCommand): InnerCommand[] {
  const program = getProgramName(command.words[0]);
  const argumentWords = command.words.slice(1);
  if (SHELL_NAME_PATTERN.test(program)) {
    const parsedArguments = parseShellArguments(argumentWords, '-o -O --rcfile', true);
    const { operands, hasOption } = parsedArguments;
    if (hasOption('-n')) return [];
    const isLoginShell = hasOption('-l', '-i', '--login');
    if (hasOption('-c'))
      return operands.slice(0, 1).map((code) => ({ code, isLoginShell, parameters: operands.slice(2) }));
    const readsStdin = operands.length === 0 || operands[0] === '-' || hasOption('-s');
    return readsStdin ? listStdinCommands(command, { isLoginShell, parameters: operands }) : [];
  }
  switch (program) {
    case 'eval':
      return [{ code: argumentWords.join(' ') }];
    case 'watch':
      return [{ code: parseShellArguments(argumentWords, '-n --interval', true).operands.join(' ') }];
    case 'git': {
      const foreachIndex = argumentWords.indexOf('foreach');
      if (foreachIndex < 0 || !argumentWords.includes('submodule')) return [];
      return [{ code: parseShellArguments(argumentWords.slice(foreachIndex + 1), '', true).operands.join(' ') }];
    }
    case 'nix-shell':
      return parseShellArguments(argumentWords, '--run --command')
        .getOptionValues('--run', '--command')
        .map((code) => ({ code }));
    case 'su':
    case 'runuser': {
      const { getOptionValues, hasOption, operands } = parseShellArguments(argumentWords, '-c --command -u -s -g');
      if (hasOption('-u') && program === 'runuser') return [{ code: operands }];
      const [code] = getOptionValues('-c', '--command');
      return code === undefined ? listStdinCommands(command, { isLoginShell: true }) : [{ code, isLoginShell: true }];
    }
    case 'sudo':
      // `sudo` remains the program only if it has no command, as in `sudo -i`.
      return argumentWords.some((word) => /^-[is]$/.test(word))
        ? listStdinCommands(command, { isLoginShell: true })
        : [];
    case 'find':
      return listFindActions(argumentWords);
    default: {
      const runnerCommand = findRunnerCommand(program, argumentWords);
      if (!runnerCommand) return [];
      const { code, isRemote } = runnerCommand;
      return code === undefined ? listStdinCommands(command, { isRemote }) : [{ code, isRemote }];
    }
  }
}

function listStdinCommands(command: SimpleCommand, properties: Omit<InnerCommand, 'code'>): InnerCommand[] {
  const code = findStdinText(command);
  return code === undefined ? [] : [{ ...properties, code, isFromStdin: true }];
}

function listFindActions(words: string[]): InnerCommand[] {
  const actions: string[][] = [];
  let currentAction: string[] | undefined;
  for (const word of words) {
    if (word === ';' || word === '+') currentAction = undefined;
    else if (currentAction) currentAction.push(word);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      currentAction = [];
      actions.push(currentAction);
    }
  }
  return actions.map((code) => ({ code }));
}
