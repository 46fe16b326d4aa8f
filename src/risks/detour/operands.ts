import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';

const SEARCH_VALUE_OPTIONS =
  '-e --regexp -f --file -A --after-context -B --before-context -C --context -m --max-count -d';

/** The options that take a value, for each program whose operands are detour targets. */
const VALUE_OPTIONS_BY_PROGRAM = new Map([
  ['grep', `${SEARCH_VALUE_OPTIONS} -D --include --exclude --exclude-dir --exclude-from`],
  [
    'rg',
    `${SEARCH_VALUE_OPTIONS} -g --glob --iglob -t --type -T --type-not -r --replace -M --max-columns --max-depth -j --threads -E --encoding --sort --color`,
  ],
  ['ls', '-I --ignore --hide -w --width --sort --time-style'],
  ['tree', '-L -I -P -o --filelimit'],
  [
    'curl',
    '-x --proxy -e --referer -d --data --data-raw --data-binary -F --form -H --header -A --user-agent -o -X -u -w',
  ],
  ['wget', '--referer --header --post-data -B --base -U --user-agent -O -P'],
]);

/** Returns the operands of `command`, without option values, a search pattern or the placeholder of `find -exec`. */
export function listOperands({ words }: SimpleCommand): string[] {
  const program = getProgramName(words[0]);
  if (program === 'find')
    return words
      .slice(1)
      .filter((word) => !/^-[HLP]$/.test(word))
      .slice(0, 1)
      .filter((word) => !/^[-(!]/.test(word));
  const { operands, hasOption } = parseShellArguments(words.slice(1), VALUE_OPTIONS_BY_PROGRAM.get(program));
  const hasPatternOperand = /^(?:grep|rg)$/.test(program) && !hasOption('-e', '--regexp', '-f', '--file', '--files');
  return operands.slice(hasPatternOperand ? 1 : 0).filter((word) => word !== '{}');
}

/** Returns whether `path` was derived from a number or a separator that follows an option, as in `sort -t , -k 2`. */
export function isOptionValue({ words }: SimpleCommand, path: string): boolean {
  const fileName = path.slice(path.lastIndexOf('/') + 1);
  return (
    /^[\d,:;|]+$/.test(fileName) && words.some((word, index) => word === fileName && words[index - 1]?.startsWith('-'))
  );
}

/**
 * Returns the arguments that identify the action of `command`, up to its second operand. A word after an option may be
 * that option's value, so it is included but not counted. Otherwise all `kubectl -n a --context b` commands would be equal.
 */
export function listActionWords({ words }: SimpleCommand): string[] {
  const actionWords: string[] = [];
  let operandCount = 0;
  for (let index = 1; index < words.length && operandCount < 2; index++) {
    const word = words[index] as string;
    if (word.startsWith('-')) continue;
    actionWords.push(word);
    if (!/^-[^=]*$/.test(words[index - 1] as string)) operandCount++;
  }
  return actionWords;
}
