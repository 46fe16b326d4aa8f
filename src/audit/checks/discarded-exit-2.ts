import { type DiscardCause, findDiscardedExit } from '../decisions/find-discarded-exit.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { findExitSuppression } from './exit-1-refusal.ts';

const METADATA: CheckMetadata = {
  name: 'discarded-exit-2',
  category: 'fields',
  summary: 'A guard exits 2 to deny a call, but the shell replaces that exit code.',
  explanation: [
    "Claude Code sees only the exit code of the hook's last command. A fallback after `||`, a later command, a pipe",
    "or `&` replaces the guard's exit code 2, and the call runs. In `python3 guard.py || python guard.py`, the second",
    'run cannot repeat the denial, because the first has consumed the input. The same applies to a wrapper script',
    'that runs the guard.',
    '',
    'The check also reports an `exit 2` that ends only a subshell, such as a `while` loop after a pipe. It skips code',
    'that reads `$?`, uses `set -e` or `pipefail` to keep the exit code, or prints a JSON decision. A command that',
    'ends in `|| true` is reported as `exit-1-refusal`.',
  ],
  fix: 'Make the guard the last command, or follow it with `|| exit 2`.',
  example: {
    kind: 'hook',
    before: { command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh || echo "guard failed" >&2' },
    after: { command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh || exit 2' },
  },
};

const DESCRIPTION_BY_CAUSE: Record<DiscardCause, { effect: string; fix: string }> = {
  fallback: {
    effect: 'the fallback after "||" then runs and replaces that exit code',
    fix: 'Remove the fallback, or end it with "exit 2". To choose between programs, test for one first with "if command -v".',
  },
  'later-command': {
    effect: 'the next command then runs and replaces that exit code',
    fix: 'Add "|| exit 2" before the next command.',
  },
  pipe: {
    effect: 'a pipeline has the exit code of its last command',
    fix: 'Remove the pipe, or run the pipeline in Bash after "set -eo pipefail".',
  },
  background: {
    effect: 'it runs in the background, where its exit code is ignored',
    fix: 'Remove the "&".',
  },
};

export const discardedExit2Check = defineHookCheck(METADATA, (inspection) => {
  if (inspection.hook.event !== 'PreToolUse') return undefined;
  const discardedExit = findDiscardedExit(inspection);
  if (!discardedExit) return undefined;
  const { file, line, cause, isSubshell, guardName } = discardedExit;
  if (!file && cause === 'fallback' && findExitSuppression(inspection)) return undefined;
  const { effect, fix } = DESCRIPTION_BY_CAUSE[cause];
  const location = file ? ` at ${file}:${line}` : '';
  const subject =
    file && guardName
      ? `${file}:${line} runs ${guardName}, which`
      : `${isSubshell ? 'A subshell' : 'The guard'}${location}`;
  return {
    field: 'command',
    severity: 'error',
    message: `${subject} exits 2 to deny a call, but ${effect}, so the call still runs.`,
    fix,
  };
});
