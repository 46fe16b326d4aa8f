import type { CommandSpec } from '../command.ts';
import { addFilterOptions, addFormatOption, addPathArgument } from '../shared-options.ts';

export const timeoutsCommand: CommandSpec = {
  name: 'timeouts',
  summary: 'check whether a hook hit its time limit',
  description:
    'Says whether a hook ever hit its time limit, and shows how long each hook takes where that is recorded. Claude Code records no duration for a hook that passes silently; ungated setup --time-gates makes it do so.',
  examples: [
    { purpose: 'Did any hook hit a 20 s limit?', commandLine: 'ungated timeouts --limit 20s' },
    { purpose: "One hook's durations in the last week", commandLine: 'ungated timeouts --hook guard.sh --since 7d' },
  ],
  defineCommand: (command) =>
    addFilterOptions(
      addFormatOption(addPathArgument(command))

        .option('--limit <time>', 'the limit to check, such as 20s (default: report a timeout at any limit)')
        .option('--check', 'exit 1 if a hook hit the limit')
        .option(
          '--check=strict',
          'like --check, but also exit 1 if a timeout cannot be ruled out, or anything could not be checked',
        ),
    ),
  runCommand: async (command, io) =>
    (await import('./timeouts.ts')).runTimeoutsCommand(command.args, command.opts(), io),
};
