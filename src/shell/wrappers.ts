import { parseShellArguments } from './arguments.ts';
import { getProgramName } from './command.ts';

/**
 * The programs that run their remaining arguments as a command. Each entry lists the options that take a value, and the
 * number of operands that precede the command.
 */
const WRAPPER_SYNTAX_BY_PROGRAM = new Map<string, [valueOptions: string, operandCount?: number]>(
  Object.entries({
    builtin: [''],
    caffeinate: ['-t -w'],
    command: [''],
    doas: ['-u -C'],
    env: ['-u --unset -C --chdir -S --split-string'],
    exec: ['-a'],
    flock: ['-w --timeout -E', 1],
    gtimeout: ['-s --signal -k --kill-after', 1],
    ionice: ['-c -n'],
    nice: ['-n --adjustment'],
    nohup: [''],
    setsid: [''],
    sshpass: ['-p -f -d -P'],
    stdbuf: ['-i -o -e'],
    sudo: ['-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U'],
    time: ['-f --format -o --output'],
    timeout: ['-s --signal -k --kill-after', 1],
    xargs: ['-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file'],
  }),
);
const MAX_WRAPPER_COUNT = 16;

export interface UnwrappedCommand {
  words: string[];
  /** The variables that a wrapper such as `env` assigns. */
  env?: Record<string, string>;
  /** The working directory that `env -C` or `sudo -D` sets. */
  directory?: string;
}

/** Removes the wrappers that precede the program in `allWords`. A wrapper with no command is treated as the program. */
export function stripWrappers(allWords: string[]): UnwrappedCommand {
  const command: UnwrappedCommand = { words: allWords, env: undefined, directory: undefined };
  for (let wrapperCount = 0; wrapperCount < MAX_WRAPPER_COUNT; wrapperCount++) {
    const name = getProgramName(command.words[0]);
    const wrapper = WRAPPER_SYNTAX_BY_PROGRAM.get(name);
    if (!wrapper) break;
    const parsedArguments = parseShellArguments(command.words.slice(1), wrapper[0], true);
    if (name === 'command' && parsedArguments.hasOption('-v', '-V')) break;
    const splitWords =
      name === 'env'
        ? parsedArguments.getOptionValues('-S', '--split-string').flatMap((text) => text.split(/\s+/))
        : [];
    const remainingWords = [...splitWords, ...parsedArguments.operands.slice(wrapper[1])];
    const programIndex = remainingWords.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
    if (programIndex < 0 || remainingWords[programIndex]?.startsWith('-')) break;
    for (const assignment of remainingWords.slice(0, programIndex)) {
      command.env ??= {};
      command.env[assignment.split('=', 1).join()] = assignment.slice(assignment.indexOf('=') + 1);
    }
    command.directory =
      parsedArguments.getOptionValues('--chdir', name === 'env' ? '-C' : '-D')[0] ?? command.directory;
    command.words = remainingWords.slice(programIndex);
  }
  return command;
}
