import { quoteShellWord } from '../util/quote-shell-word.ts';

/** The arguments of a command line that select its input. */
export interface InputOptions {
  inputPaths?: readonly string[];
  settings?: readonly string[];
}

/** Returns the shell-quoted arguments with which a suggested command reads the same transcripts and settings. */
export function formatInputArguments({ inputPaths = [], settings = [] }: InputOptions): string[] {
  return [
    // A path that starts with a hyphen would be parsed as an option.
    ...inputPaths.map((path) => (/^-./.test(path) ? `./${path}` : path)),
    ...settings.flatMap((path) => ['--settings', path]),
  ].map(quoteShellWord);
}
