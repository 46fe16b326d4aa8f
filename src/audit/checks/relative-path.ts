import { join } from 'node:path/posix';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { getFailClosedAdvice } from '../advice.ts';
import { defineHookCheck, joinSentences } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { isContextOnlyHook } from '../hook-code.ts';

/** These events occur before any call can change the working directory. */
const STARTUP_EVENTS = ['SessionStart', 'Setup'];

const METADATA: CheckMetadata = {
  name: 'relative-path',
  category: 'commands',
  summary: "A hook's relative path stops working when the session changes directory.",
  explanation: [
    "A hook runs in the session's current directory, so its script is no longer found after the first `cd`. The",
    'finding is a warning on an event that can deny a call, and a note on other events or if the hook only adds',
    'context.',
  ],
  fix: 'Start the path with `"$CLAUDE_PROJECT_DIR"`, or with `"$CLAUDE_PLUGIN_ROOT"` in a plugin.',
  example: {
    kind: 'hook',
    before: { command: '.claude/hooks/guard.sh' },
    after: {},
  },
};

export const relativePathCheck = defineHookCheck(METADATA, (inspection, input) => {
  const { hook, targets } = inspection;
  const target = targets.find(({ isRelative, isOptional }) => isRelative && (!isOptional || isGateEvent(hook.event)));
  if (!target || STARTUP_EVENTS.includes(hook.event)) return undefined;
  const rootVariable = hook.pluginRoot ? 'CLAUDE_PLUGIN_ROOT' : 'CLAUDE_PROJECT_DIR';
  const runsWithoutShell = hook.handler.type === 'command' && hook.handler.args !== undefined;
  return {
    field: 'command',
    severity: isGateEvent(hook.event) && !isContextOnlyHook(inspection, input) ? 'warning' : 'note',
    message: `${target.word} is a relative path, so the hook fails once the session changes directory with cd.`,
    fix: joinSentences(
      `Write ${runsWithoutShell ? `\${${rootVariable}}` : `"$${rootVariable}"`}/${join(target.word)}.`,
      getFailClosedAdvice(hook, input),
    ),
  };
});
