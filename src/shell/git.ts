import { parseShellArguments } from './arguments.ts';
import { getProgramName, resolveShellPath, type SimpleCommand } from './command.ts';

export interface GitCommand {
  subcommand: string;
  argumentWords: string[];
  /** The `name=value` argument of each `-c` option. */
  configOverrides: string[];
  directory: string;
}

/** Splits a `git` command into its global options, subcommand and arguments. Returns undefined for other programs. */
export function parseGitCommand({ words, directory }: SimpleCommand): GitCommand | undefined {
  if (getProgramName(words[0]) !== 'git') return undefined;
  const globalArguments = parseShellArguments(words.slice(1), '-C -c --git-dir --work-tree --namespace', true);
  const [subcommand = '', ...argumentWords] = globalArguments.operands;
  return {
    subcommand,
    argumentWords,
    configOverrides: globalArguments.getOptionValues('-c'),
    directory: globalArguments.getOptionValues('-C').reduce(resolveShellPath, directory),
  };
}

/** Matches an operand that is a file path rather than a branch name. */
const FILE_PATH_PATTERN =
  /^[./]|^:\/|\*|\/$|\.[a-z][a-z\d]{1,5}$|\.[ch]$|(?:^|\/)(?:Makefile|Dockerfile|Gemfile|LICENSE)$/i;

/** Splits the operands of `git checkout` into the revision and the paths, by their form if there is no `--`. */
export function splitCheckoutOperands(argumentWords: string[]): { revision?: string; paths: string[] } {
  const { operands, hasOption } = parseShellArguments(argumentWords, '-b -B --orphan');
  const [firstOperand] = operands;
  if (hasOption('-b', '-B', '--orphan')) return { revision: firstOperand, paths: [] };
  const separatorIndex = argumentWords.indexOf('--');
  const hasRevision =
    separatorIndex < 0
      ? !FILE_PATH_PATTERN.test(firstOperand ?? '')
      : operands.length > argumentWords.length - separatorIndex - 1;
  return hasRevision ? { revision: firstOperand, paths: operands.slice(1) } : { paths: operands };
}
