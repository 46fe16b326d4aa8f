import { listPrintedDecisions } from '../decisions/list-printed-decisions.ts';
import type { PrintedDecision } from '../decisions/trace-shell-output.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { formatSourceLocation } from '../source-text.ts';

const VALID_DECISION = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}';
const LEGACY_BLOCK_PATTERN = /\bdecision\\?["']?\s*:\s*\\?["']block\b/;
/** Matches a field that may stop the call although its value is not visible in the source code. */
const DYNAMIC_DECISION_PATTERN = /\bdecision\\?["']?\s*:\s*(?:\\?["'][$%]|[\w$])|\bcontinue\W{1,6}false/i;

const METADATA: CheckMetadata = {
  name: 'ignored-decision',
  category: 'fields',
  summary: 'A hook prints a deny decision in a form that Claude Code ignores.',
  explanation: [
    'Claude Code ignores these decisions from a PreToolUse hook, and runs the call:',
    '',
    '- `permissionDecision` outside `hookSpecificOutput`, or with the value `"block"`.',
    '- `hookSpecificOutput` without `hookEventName`.',
    '- `"decision": "deny"`, or a field that Claude Code does not have, such as `"action": "block"`.',
    '- A decision on stderr.',
    '',
    'The check skips a decision that is followed by exit code 2. It also skips a script that prints a valid decision',
    'elsewhere, because the other form may be meant for another agent.',
  ],
  fix: `Print \`${VALID_DECISION}\` on stdout, or exit 2.`,
  example: {
    kind: 'script',
    before: `#!/bin/sh\nif grep -q "push --force"; then\n  echo '{"decision": "deny"}'\nfi`,
    after: `#!/bin/sh\nif grep -q "push --force"; then\n  echo '${VALID_DECISION}'\nfi`,
  },
};

export const ignoredDecisionCheck = defineHookCheck(METADATA, (inspection) => {
  const decisions = listPrintedDecisions(inspection);
  const defects = decisions.map((decision) => describeDefect(decision, inspection.hook.failsClosed));
  const [decision, defect] = [decisions[0], defects[0]];
  if (!decision || !defect || defects.includes(undefined)) return undefined;
  return {
    field: 'command',
    severity: 'error',
    message: `${formatSourceLocation(decision.file, decision.line)} prints a deny decision ${defect}, so Claude Code ignores it and the call still runs.`,
    fix: `Print ${VALID_DECISION} on stdout, or exit 2 with the reason on stderr.`,
  };
});

/** Returns why Claude Code ignores a decision. If `failsClosed` is true, output that fails validation blocks the call. */
function describeDefect({ text, isOnStderr }: PrintedDecision, failsClosed: boolean): string | undefined {
  if (isOnStderr) return 'on stderr instead of stdout';
  if (DYNAMIC_DECISION_PATTERN.test(text)) return undefined;
  const hasWrapper = text.includes('hookSpecificOutput');
  if (LEGACY_BLOCK_PATTERN.test(text)) return undefined;
  if (!hasWrapper && /permissionDecision\b/.test(text)) return 'with "permissionDecision" outside "hookSpecificOutput"';
  if (failsClosed && (hasWrapper || /\bdecision\b/.test(text))) return undefined;
  if (hasWrapper && !text.includes('hookEventName')) return 'without "hookEventName" in "hookSpecificOutput"';
  if (/permissionDecision\W{1,8}block\b/.test(text)) return 'with "permissionDecision": "block" instead of "deny"';
  if (/permissionDecision\b/.test(text)) return undefined;
  return /\bdecision\W{1,8}deny\b/.test(text)
    ? 'as "decision": "deny", which is not a valid value'
    : 'in an unknown field';
}
