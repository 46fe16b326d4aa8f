import { listPrintedDecisions } from '../decisions/list-printed-decisions.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { formatSourceLocation } from '../source-text.ts';

const DECISION_COMMAND = `echo '{"decision": "block", "reason": "The tests fail"}'`;

const METADATA: CheckMetadata = {
  name: 'output-before-decision',
  category: 'fields',
  summary: 'A hook prints other output next to its JSON decision, so the decision is ignored.',
  explanation: [
    "Claude Code reads a decision only if the hook's whole stdout is one JSON object. A progress message, a line that",
    "`grep` matched or a test runner's report makes it plain text, and the call runs.",
    '',
    'In a shell script, the check reports output that comes before or after a deny decision on every path. In Python',
    'and JavaScript, it reports a print statement before the decision in the same function. It skips a decision that',
    'is followed by exit code 2, which denies the call whatever the output is.',
  ],
  fix: 'Send all other output to stderr, or deny the call with exit code 2.',
  example: {
    kind: 'script',
    before: `#!/bin/sh\nif ! node --test; then\n  ${DECISION_COMMAND}\nfi`,
    after: `#!/bin/sh\nif ! node --test >&2; then\n  ${DECISION_COMMAND}\nfi`,
  },
};

const STDERR_SYNTAX_BY_WRITER = new Map([
  ['print', 'file=sys.stderr'],
  ['console.log', 'console.error'],
  ['console.info', 'console.error'],
]);

export const outputBeforeDecisionCheck = defineHookCheck(METADATA, (inspection) => {
  const decision = listPrintedDecisions(inspection).find(({ extraOutput, isOnStderr }) => extraOutput && !isOnStderr);
  if (!decision?.extraOutput) return undefined;
  const { file, line, extraOutput } = decision;
  const writer = file ? `${extraOutput.text} on line ${extraOutput.line}` : extraOutput.text;
  return {
    field: 'command',
    severity: 'error',
    message: `${formatSourceLocation(file, line)} prints a deny decision, but ${writer} also writes to stdout. Claude Code reads a decision only if stdout is one JSON object, so the call still runs.`,
    fix: `Send the output of ${writer}, and any other output, to stderr with "${STDERR_SYNTAX_BY_WRITER.get(extraOutput.text) ?? '>&2'}". Alternatively, exit 2 with the reason on stderr.`,
  };
});
