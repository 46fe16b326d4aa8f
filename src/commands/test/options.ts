import type { CommandSpec } from '../command.ts';
import { addCheckOptions, addFormatOption, addRedactionOption, appendOptionValue } from '../shared-options.ts';

export const testCommand: CommandSpec = {
  name: 'test',
  summary: 'test whether your hooks deny risky calls',
  description:
    'Sends each PreToolUse hook inputs that it should deny, and then sends a denied input again with a program such as jq missing, from a subdirectory, and at 1 MB. The inputs themselves are never run. The hooks do run, so test lists them and asks first.',
  examples: [
    { purpose: 'Test the hooks that apply in the current directory', commandLine: 'ungated test' },
    {
      purpose: "Fail a CI job if one of the project's hooks is broken or can fail open",
      commandLine: 'ungated test --settings .claude/settings.json --yes --check',
    },
  ],
  defineCommand: (command) =>
    addRedactionOption(
      addCheckOptions(
        addFormatOption(
          command.argument(
            '[path...]',
            'transcripts whose denied calls are also sent to the hook that denied them (default: none)',
          ),
        ),
        'a guard is broken or can fail open, or a test in .ungated.json fails',
      ),
    )
      .option('--expand', "show each hook's answer to every input")
      .option(
        '--settings <file>',
        "read this Claude Code settings file instead of this computer's settings; can be repeated",
        appendOptionValue,
      )
      .option(
        '--project-dir <dir>',
        'the project whose settings are read and in which hooks run (default: the current directory)',
      )
      .option('--hook <name>', 'run only the hooks whose name or command contains this text', appendOptionValue)
      .option('--skip-hook <name>', 'do not run this hook, such as one that only logs', appendOptionValue)
      .option(
        '--timeout <limit>',
        "the time limit for each run of a hook, such as 20s (default: the hook's configured limit)",
      )
      .option(
        '--max-wait <duration>',
        'how long to wait for a hook whose limit is longer, before its answer counts as unknown (default: 12s)',
      )
      .option('--jobs <count>', 'how many hooks to run at once (default: 4)')
      .option('-y, --yes', 'run the hooks without asking'),
  runCommand: async (command, io) => (await import('./run-test.ts')).runTestCommand(command.args, command.opts(), io),
};
