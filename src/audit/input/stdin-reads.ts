import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { listInlineLines } from './hook-programs.ts';

export const STDIN_PATH_PATTERN = /\/(?:dev\/stdin|dev\/fd\/0|proc\/self\/fd\/0)\b/;

/** Matches a Python or JavaScript expression that reads file descriptor 0 to its end. */
export const DESCRIPTOR_READ_PATTERN =
  /\bjson\.load\(\s*(?:sys\.)?stdin\b|\bstdin\.(?:buffer\.)?read\(\)|\breadFileSync\(\s*(?:0|process\.stdin\.fd)\s*[,)]|\bBun\.stdin\.(?:text|json)\(/;

const JQ_OPTION_ARITY = new Map([
  ...['--arg', '--argjson', '--slurpfile', '--rawfile'].map((option) => [option, 2] as const),
  ['--indent', 1],
  ['-L', 1],
]);

/** Returns true if `command` has the same stdin as the code that contains it. */
export const inheritsStdin = ({ pipedFrom, stdin, redirects, parent, wrapperWords }: SimpleCommand): boolean =>
  !pipedFrom &&
  stdin === undefined &&
  !wrapperWords.includes('xargs') &&
  redirects.every(({ operation, path }) => operation !== 'read' || STDIN_PATH_PATTERN.test(path)) &&
  (!parent || (/^(?:ba|z|da)?sh$/.test(getProgramName(parent.words[0])) && inheritsStdin(parent)));

/** Returns the filter of a `jq` command that applies it to stdin. */
export function findJqFilter({ words }: SimpleCommand): string | undefined {
  if (getProgramName(words[0]) !== 'jq') return undefined;
  const operands: string[] = [];
  for (let index = 1; index < words.length; index++) {
    const word = words[index] ?? '';
    if (/^-[a-zA-Z]*[nf]|^--(?:null-input|from-file|version|help)$/.test(word)) return undefined;
    if (word.startsWith('-')) index += JQ_OPTION_ARITY.get(word) ?? 0;
    else if (!STDIN_PATH_PATTERN.test(word) || operands.length === 0) operands.push(word);
  }
  return operands.length === 1 ? operands[0] : undefined;
}

/** Returns true if `command` is a `cat` that copies its stdin. */
export const copiesStdin = ({ words: [program, ...args] }: SimpleCommand): boolean =>
  getProgramName(program) === 'cat' && args.every((word) => word === '-' || STDIN_PATH_PATTERN.test(word));

/** Returns true if `command` consumes the stdin that it inherits. The hook's input is a single line. */
export function consumesStdin(command: SimpleCommand): boolean {
  // `redirects` omits the duplication of a descriptor, such as `<&3`.
  if (command.callsFunction || !inheritsStdin(command) || /<&[1-9$]/.test(command.text)) return false;
  const [program, ...args] = command.words;
  if (program === 'read') return !args.some((word) => /^-\w*[nNutp]/.test(word));
  if (program === 'grep')
    return args.filter((word) => !/^-[qEFiPowv]+$/.test(word)).length === 1 && !args.at(-1)?.startsWith('-');
  return (
    copiesStdin(command) ||
    findJqFilter(command) !== undefined ||
    listInlineLines(command).some((line) => DESCRIPTOR_READ_PATTERN.test(line))
  );
}
