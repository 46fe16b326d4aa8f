import { quoteShellWord } from '../../util/quote-shell-word.ts';
import type { SharedOptions } from '../shared-options.ts';

/** Returns the shell-quoted arguments with which a suggested command applies every filter in `options` except `--file`. */
export function formatFilterArguments(options: SharedOptions): string[] {
  const { since, until, project, session, tool, mode, hook, cause, verdict, outcome, risk, gate, grep } = options;
  const valuesByOption = {
    ...{ since, until, project, session, tool, mode, hook, cause, verdict, outcome, risk, gate, grep },
    'skip-hook': options.skipHook,
    'stopped-by': options.stoppedBy,
  };
  const filterArguments = Object.entries(valuesByOption).flatMap(([name, values = []]) =>
    [values].flat().flatMap((value) => [`--${name}`, quoteShellWord(value)]),
  );
  // `--utc` changes the meaning of `--since` and `--until`.
  return options.utc ? [...filterArguments, '--utc'] : filterArguments;
}
