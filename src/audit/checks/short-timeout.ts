import { isGateEvent } from '../../transcript/gate-events.ts';
import { getDenyRuleAdvice, getFailClosedAdvice } from '../advice.ts';
import { defineHookCheck, joinSentences } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { canHookBlock, isContextOnlyHook } from '../hook-code.ts';

const METADATA: CheckMetadata = {
  name: 'short-timeout',
  category: 'fields',
  summary: 'A hook has a short timeout, and the call runs if the hook times out.',
  explanation: [
    'The hook is on an event that can deny a call, its `timeout` is under 60 s and under half of the default, and',
    'it does not have `"onFailure": "block"`. One slow run, on a busy computer for example, lets the call run',
    "without the hook's decision.",
    '',
    'The finding is only a note if the hook seems only to log calls or add context: its name or code says so, its',
    'code cannot deny a call, and no transcript shows it denying one.',
  ],
  fix: 'Raise or remove `timeout`, or add `"onFailure": "block"` so that a timeout denies the call.',
  example: {
    kind: 'hook',
    before: { timeout: 5 },
    after: { timeout: 5, onFailure: 'block' },
  },
};

export const shortTimeoutCheck = defineHookCheck(METADATA, (inspection, input) => {
  const { event, timeoutMs, defaultTimeoutMs, failsClosed, async } = inspection.hook;
  // The default was 60 s before Claude Code 2.1.3, and many settings files still specify that value.
  const isShort = timeoutMs < Math.min(60_000, defaultTimeoutMs / 2);
  if (!isShort || !isGateEvent(event) || failsClosed || async) return undefined;
  const canBlock = canHookBlock(inspection, input);
  const harmlessEffect = isContextOnlyHook(inspection, input)
    ? 'The hook only adds context, so a timeout loses only that context.'
    : 'The hook seems only to log calls, so a timeout loses only a log entry.';
  return {
    field: 'timeout',
    severity: canBlock ? 'warning' : 'note',
    message: joinSentences(
      `The timeout is ${timeoutMs / 1000} s (the default is ${defaultTimeoutMs / 1000} s).`,
      canBlock ? 'If the hook takes longer, the call runs without its decision.' : harmlessEffect,
    ),
    fix: joinSentences(
      'Raise or remove "timeout", or accept this finding with a reason in .ungated.json.',
      getFailClosedAdvice(inspection.hook, input),
      getDenyRuleAdvice(inspection, input),
    ),
  };
});
