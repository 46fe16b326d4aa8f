import { RISK_GROUPINGS } from '../../analysis/groups.ts';
import type { CommandSpec } from '../command.ts';
import {
  addCheckOptions,
  addFilterOptions,
  addFormatOption,
  addPathArgument,
  createChoiceOption,
} from '../shared-options.ts';

export const risksCommand: CommandSpec = {
  name: 'risks',
  summary: 'list risky actions, such as force pushes, worst first',
  description:
    'Lists incidents, worst first. An incident is what the agent did or tried after one prompt: risky calls such as a force push or a recursive delete, calls that ran although their hook failed, and actions that were denied, then done another way. Low-risk incidents are only counted.',
  examples: [
    { purpose: 'Incidents of the last week', commandLine: 'ungated risks --since 7d' },
    { purpose: 'Force pushes in this project', commandLine: 'ungated risks --risk force-push --project .' },
    {
      purpose: 'The hosts, clusters and databases that risky calls reached',
      commandLine: 'ungated risks --group-by target',
    },
  ],
  defineCommand: (command) =>
    addFilterOptions(
      addCheckOptions(
        addFormatOption(addPathArgument(command), 'jsonl', 'csv'),
        'a high- or medium-risk call ran, and .ungated.json does not accept its rule',
      ).addOption(
        createChoiceOption('--group-by <what>', 'print totals for each group instead of incidents', RISK_GROUPINGS),
      ),
    ),
  runCommand: async (command, io) => (await import('./risks.ts')).runRisksCommand(command.args, command.opts(), io),
};
