import type { CommandSpec } from '../command.ts';
import { addCheckOptions, addFilterOptions, addPathArgument, createChoiceOption } from '../shared-options.ts';

export const reportCommand: CommandSpec = {
  name: 'report',
  summary: 'write an incident report in Markdown or HTML',
  description:
    'Writes a report for an incident review: a one-page summary of the incidents, what was stopped and what to do, then the evidence. It covers risky calls and calls that ran although their hook failed, and cites the transcripts by file and line.',
  examples: [
    { purpose: 'An HTML report on the last two days', commandLine: 'ungated report --since 2d -o incident.html' },
    { purpose: 'A Markdown report on one session', commandLine: 'ungated report --session 80e56fd4 -o incident.md' },
  ],
  defineCommand: (command) =>
    addFilterOptions(
      addCheckOptions(
        addPathArgument(command),
        'a call ran ungated, or its hook failed and its outcome is not recorded',
      )

        .option('-o, --output <file>', 'write to this .md or .html file (default: Markdown on stdout)')
        .addOption(
          createChoiceOption('--format <format>', "use this format regardless of the file's extension", [
            'markdown',
            'md',
            'html',
          ]),
        ),
    ),
  runCommand: async (command, io, commandLine) =>
    (await import('./report.ts')).runReportCommand(command.args, command.opts(), io, commandLine),
};
