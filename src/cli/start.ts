import { loadBundle } from './load-bundle.ts';
import type * as program from './program.ts';

/** Loading bytecode also takes time, so `list` and the help have smaller bytecode files that omit the other commands. */
function selectBytecodeName(firstArgument = ''): string {
  if (/^(?:-[hV]|--help|--version|help)$/.test(firstArgument)) return 'help';
  return /^(?:show|risks|search|timeouts|hooks|replay|report)$/.test(firstArgument) ? 'commands' : 'list';
}

export const cliBundle = loadBundle<typeof program>('cli', selectBytecodeName(process.argv[2]));
export const startCli = cliBundle.exports.runCli;
