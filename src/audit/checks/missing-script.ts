import { formatHookCommand } from '../../settings/hook-command.ts';
import { findBrokenTarget } from '../broken-target.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';

const METADATA: CheckMetadata = {
  name: 'missing-script',
  category: 'commands',
  summary: "A hook's script does not exist.",
  explanation: [
    'The hook fails on every run, and a hook that fails normally lets the call run. The finding names the nearest',
    'existing file, if there is one.',
    '',
    'This check also reports a path that is not expanded, such as `"~/x"` in quotes. A hook in your user settings',
    'whose path starts with `$CLAUDE_PROJECT_DIR` is checked in every known project. A script in a branch that cannot',
    'run, such as the `else` of a test for a file that exists, is not reported.',
  ],
  fix: 'Restore the file, or correct the path.',
  example: {
    kind: 'hook',
    before: { command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/gaurd.sh' },
    after: {},
  },
};

export const missingScriptCheck = defineHookCheck(METADATA, (inspection, input) =>
  findBrokenTarget('missing', inspection, input, ({ word, path, state: { nearestPath } }) => {
    const { hook } = inspection;
    if (!hook.pluginRoot && formatHookCommand(hook).includes('CLAUDE_PLUGIN_ROOT')) {
      return {
        message: 'CLAUDE_PLUGIN_ROOT has a value only in the hooks of a plugin.',
        fix: nearestPath ? `Point it at ${nearestPath}.` : 'Start the path with "$CLAUDE_PROJECT_DIR" or "$HOME".',
      };
    }
    if (/^[~$]/.test(word)) {
      const runsWithoutShell = hook.handler.type === 'command' && hook.handler.args !== undefined;
      return {
        message: `${word} is taken literally, because ${runsWithoutShell ? 'a hook with "args" has no shell' : 'of its quotes'}.`,
        fix: runsWithoutShell
          ? `Write the path out, or start it with \${CLAUDE_PROJECT_DIR}, braces included.`
          : `Use double quotes and a variable: "${word.replace(/^~/, '$HOME')}".`,
      };
    }
    return {
      message: path ? `There is no such file: ${path}.` : `${word} is not on the PATH.`,
      fix: nearestPath
        ? `The nearest existing file is ${nearestPath}; point the hook at it.`
        : 'Restore the file, or correct the path.',
    };
  }),
);
