import type { CommandSpec } from '../command.ts';
import { addRedactionOption, createChoiceOption } from '../shared-options.ts';

const SCOPES = ['user', 'project', 'local'] as const;

export interface SetupOptions {
  scope: (typeof SCOPES)[number];
  yes?: boolean;
  remove?: boolean;
  timeGates?: boolean;
  failClosed?: boolean;
}

export const setupCommand: CommandSpec = {
  name: 'setup',
  summary: 'get warned in the session when a hook fails',
  description:
    'Adds two hooks to your Claude Code settings: witness records which hooks each session has, and alarm warns you when a call ran although its hook failed. It can also keep Claude Code from deleting transcripts after 30 days. It explains each change and asks before writing.',
  examples: [
    { purpose: 'Set up for all of your projects', commandLine: 'ungated setup' },
    { purpose: 'Also record how long your hooks take', commandLine: 'ungated setup --time-gates' },
    { purpose: 'Also deny a call when its guard fails', commandLine: 'ungated setup --fail-closed' },
    { purpose: 'Remove the two hooks and the timing', commandLine: 'ungated setup --remove' },
  ],
  defineCommand: (command) =>
    addRedactionOption(command)

      .addOption(
        createChoiceOption(
          '--scope <scope>',
          "the settings to edit (yours, this project's shared file, or your own file in this project)",
          SCOPES,
        ).default('user'),
      )
      .option(
        '--time-gates',
        "wrap the file's PreToolUse shell hooks, so that Claude Code records the duration of every run",
      )
      .option(
        '--fail-closed',
        'add "onFailure": "block" to the working guards in the file, so that a call is denied when its guard fails',
      )
      .option('--remove', 'remove the two hooks and the timing wrappers; with --time-gates, remove only the wrappers')
      .option('-y, --yes', 'make the change without asking'),
  runCommand: async (command, io) => (await import('./setup.ts')).runSetupCommand(command.opts(), io),
};
