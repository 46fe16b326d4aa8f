import { basename } from 'node:path';
import { type CommandLine, type SimpleCommand, UNKNOWN_EXPANSION } from '../shell/command.ts';
import { parseArgv, parseShell } from '../shell/parse-shell.ts';
import { removeUnreachableBranches } from './remove-unreachable-branches.ts';
import { findScriptArguments } from './script-arguments.ts';

/** A program, script or directory that a hook's command references. */
export interface CommandReference {
  /** The program name or path as it occurs in the command, after variable expansion. */
  word: string;
  /**
   * A `program` is executed directly, a `script` is passed to an interpreter, and a `directory` is the operand of `cd`.
   */
  role: 'program' | 'script' | 'directory';
  /** The words after `word`. They are the remainder of the path if the path contains an unquoted space. */
  followingWords: string[];
  /** Whether the command tests that `word` exists, has a fallback for it, or runs it only conditionally. */
  isOptional: boolean;
  /** Whether the command ignores a failure of this invocation, as `|| true` does. */
  isFailureSuppressed: boolean;
}

/** A reference with the shell state that is needed to resolve it. */
export interface Invocation extends CommandReference {
  /** The directory set by a preceding `cd`. A relative path is resolved against the hook's working directory. */
  directory: string;
  /** Whether the command may set PATH, in which case a lookup in this process's PATH is inconclusive. */
  mayHaveCustomPath: boolean;
}

export interface InvocationList {
  invocations: Invocation[];
  /** The reason that part of the command could not be analyzed. */
  uncheckedReason?: string;
}

export type KnownVariables = Readonly<Record<string, string | undefined>>;

const SHELL_BUILTINS = new Set(
  (
    ': alias break builtin command continue declare disown echo eval exec exit export false getopts kill let local ' +
    'mapfile popd printf pwd read readarray readonly return set shift shopt time trap true typeset ulimit umask unset wait ' +
    'autoload bg bind caller compgen complete dirs emulate enable fg history jobs print setopt times unalias unsetopt zmodload'
  ).split(' '),
);
const MAX_PATH_LENGTH = 4096;
const PROGRAM_LOOKUP_PATTERN = /^(?:command|hash|type|which)$/;

/** Returns the invocations in `shellCode`, a command or script. `variables` holds the variables with known values. */
export function listShellInvocations(shellCode: string, variables: KnownVariables): InvocationList {
  const commandLine = parseShell(shellCode, { variables });
  const reachableCode = commandLine.parseError ? shellCode : removeUnreachableBranches(shellCode, commandLine.commands);
  return collectInvocations(reachableCode === shellCode ? commandLine : parseShell(reachableCode, { variables }));
}

/**
 * Returns the invocations of a hook that has `args`. No shell is involved, so only `${…}` placeholders are expanded.
 */
export function listDirectInvocations(argv: string[], variables: KnownVariables): InvocationList {
  const expandPlaceholders = (word: string) =>
    word.replace(/\$\{(CLAUDE_\w+|user_config\.\w+)\}/g, (_, name) => variables[name] ?? UNKNOWN_EXPANSION);
  return collectInvocations(parseArgv(argv.map(expandPlaceholders), { variables }));
}

function collectInvocations({ commands, parseError }: CommandLine): InvocationList {
  if (parseError)
    return {
      invocations: [],
      uncheckedReason: `its shell code is ${parseError === 'syntax' ? 'not understood' : 'too large'}`,
    };
  const result: InvocationList = { invocations: [] };
  const evaluatedCommands = new Set(
    commands.flatMap(({ words, substitutions }) => (words[0] === 'eval' ? substitutions : [])),
  );
  /** The programs and paths whose existence a preceding command has tested. */
  const testedNames = new Set<string>();

  for (const command of commands) {
    const [word, ...args] = command.words;
    if (word === undefined || command.isRemote || command.callsFunction) continue;
    if (/^(?:\[\[?|test)$/.test(word) || PROGRAM_LOOKUP_PATTERN.test(word)) {
      const testOperands = args.filter(
        (_, index) => PROGRAM_LOOKUP_PATTERN.test(word) || /^-[fxerds]$/.test(args[index - 1] ?? ''),
      );
      for (const name of testOperands) testedNames.add(name);
      continue;
    }
    const addInvocation = (target: string, role: Invocation['role'], followingWords: string[]) => {
      const { directory, mayHaveCustomPath } = command;
      const { hasAlternative, isFailureSuppressed } = inspectFallback(command);
      // A script in a conditional branch is expected to exist, but a program may be specific to another platform.
      const isConditionalProgram =
        (command.isConditional || (command.precedingOperator === '&&' && testedNames.size > 0)) &&
        !/\.\w+$/.test(target);
      const parentDirectories = [...target.slice(0, MAX_PATH_LENGTH).matchAll(/\//g)].map(({ index }) =>
        target.slice(0, index),
      );
      const isTested = [word, target, ...args, ...parentDirectories].some(
        (name) => !name.startsWith('-') && testedNames.has(name),
      );
      const isOptional =
        isTested || isConditionalProgram || hasAlternative || evaluatedCommands.has(command) || isFallback(command);
      result.invocations.push({
        word: target,
        role,
        followingWords,
        directory,
        mayHaveCustomPath,
        isOptional,
        isFailureSuppressed,
      });
    };

    const [wrapper] = command.wrapperWords;
    if (wrapper && !SHELL_BUILTINS.has(wrapper)) addInvocation(wrapper, 'program', []);
    if (word === 'cd' || word === 'pushd') {
      const [directory = UNKNOWN_EXPANSION, ...followingWords] = args.filter((argument) => !/^-[-LP]$/.test(argument));
      addInvocation(directory, 'directory', followingWords);
    } else if (word === '.' || word === 'source') {
      if (args[0]?.includes('/') || args[0]?.includes(UNKNOWN_EXPANSION))
        addInvocation(args[0], 'script', args.slice(1));
    } else if (!SHELL_BUILTINS.has(word)) {
      addInvocation(word, 'program', args);
      const script = findScriptArguments(command.words);
      if (script === 'unknown')
        result.uncheckedReason ??= `${basename(word)} decides at run time which program to start`;
      else if (script) addInvocation(script[0] as string, 'script', script.slice(1));
    }
  }
  return result;
}

const isFallback = ({ precedingOperator, parent }: SimpleCommand): boolean =>
  precedingOperator === '||' || (parent !== undefined && isFallback(parent));

/** Classifies the `||` fallback of a command: it runs an alternative, or suppresses the failure without blocking. */
function inspectFallback({ fallbackCommands }: SimpleCommand): {
  hasAlternative: boolean;
  isFailureSuppressed: boolean;
} {
  const onlyExitsOrPrints = fallbackCommands?.every(({ words: [word = ''] }) =>
    /^(?:|true|:|exit|return|echo|printf|cat)$/.test(word),
  );
  const blocksCall = fallbackCommands?.some(
    ({ words }) => words.join(' ') === 'exit 2' || /"(?:deny|block)"/.test(words.join(' ')),
  );
  return {
    hasAlternative: onlyExitsOrPrints === false,
    isFailureSuppressed: onlyExitsOrPrints === true && !blocksCall,
  };
}
