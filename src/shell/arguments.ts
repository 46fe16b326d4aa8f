/**
 * The maximum number of characters parsed in a word of short options, such as `-rf`. There are fewer distinct
 * option letters than this limit.
 */
const MAX_SHORT_OPTION_WORD_LENGTH = 64;

const NO_OP_OPTION_PATTERN =
  /^(?:--?help|-\?|--dry[-_]?[rR]un(?:=(?:true|client|server))?|--(?:pretend|what-if|preview-only|generate-cli-skeleton))$/;
/** The programs for which `-h` without a value does not print help. */
const NON_HELP_SHORT_OPTION_PROGRAM_PATTERN = /(?:^|\/)(?:rsync|shutdown|chown|chgrp)$/;

/** Returns whether the command `words` only prints help or previews its changes. */
export function isHelpOrDryRun(words: readonly string[]): boolean {
  if (words[1] === 'help' || words.some((word) => NO_OP_OPTION_PATTERN.test(word))) return true;
  if (words[0] === 'aws' && words.at(-1) === 'help') return true;
  // If a value follows `-h`, the option usually names a host.
  const index = words.indexOf('-h');
  const hasValue = !(words[index + 1] ?? '-').startsWith('-');
  return index > 0 && !hasValue && !NON_HELP_SHORT_OPTION_PROGRAM_PATTERN.test(words[0] ?? '');
}

export interface ParsedArguments {
  /** The options, such as `-f` or `--force`, each with its value or an empty string. `-rf` yields two options. */
  options: [name: string, value: string][];
  operands: string[];
  /** Returns whether any option in `names` is present. */
  hasOption(...names: string[]): boolean;
  /** Returns the values of all options in `names`, in command-line order. */
  getOptionValues(...names: string[]): string[];
}

/**
 * Parses `words` as getopt does. `valueOptions` is a space-separated list of the options that take a value. With
 * `stopsAtFirstOperand`, which suits a program that runs another program, the first operand and all later words are
 * returned unparsed as operands.
 */
export function parseShellArguments(
  words: readonly string[],
  valueOptions = '',
  stopsAtFirstOperand = false,
): ParsedArguments {
  const takesValue = (name: string) => valueOptions.includes(name) && ` ${valueOptions} `.includes(` ${name} `);
  const options: ParsedArguments['options'] = [];
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    const isOption = word.length > 1 && word.startsWith('-');
    if (word === '--' || (stopsAtFirstOperand && !isOption)) {
      for (const operand of words.slice(word === '--' ? index + 1 : index)) operands.push(operand);
      break;
    }
    if (!isOption) operands.push(word);
    else if (takesValue(word)) options.push([word, words[++index] ?? '']);
    else if (word.startsWith('--')) {
      const equalsIndex = word.indexOf('=');
      options.push(equalsIndex < 0 ? [word, ''] : [word.slice(0, equalsIndex), word.slice(equalsIndex + 1)]);
    } else {
      for (let letterIndex = 1; letterIndex < Math.min(word.length, MAX_SHORT_OPTION_WORD_LENGTH); letterIndex++) {
        const name = `-${word[letterIndex]}`;
        const hasValue = takesValue(name);
        options.push([name, hasValue ? word.slice(letterIndex + 1) || (words[++index] ?? '') : '']);
        if (hasValue) break;
      }
    }
  }
  const getOptionValues = (...names: string[]) =>
    options.filter(([name]) => names.includes(name)).map(([, value]) => value);
  return {
    options,
    operands,
    getOptionValues,
    hasOption: (...names) => options.some(([name]) => names.includes(name)),
  };
}
