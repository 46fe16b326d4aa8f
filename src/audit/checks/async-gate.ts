import { isGateEvent } from '../../transcript/gate-events.ts';
import { getDenyRuleAdvice } from '../advice.ts';
import { defineHookCheck, joinSentences } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { canBlockCalls, getHookSources, isContextOnlyHook, isLoggingHook } from '../hook-code.ts';

const METADATA: CheckMetadata = {
  name: 'async-gate',
  category: 'fields',
  summary: 'An async hook cannot deny a call.',
  explanation: [
    'Claude Code runs the call without waiting for an `async` hook. It waits for an `asyncRewake` hook only under',
    '`claude -p`. The finding is an error if the hook tries to deny calls, a note if it seems only to log them',
    'or add context, and otherwise a warning.',
  ],
  fix: 'Remove `async` and `asyncRewake` from a hook that must deny calls.',
  example: {
    kind: 'hook',
    before: { async: true },
    after: {},
  },
};

export const asyncGateCheck = defineHookCheck(METADATA, (inspection, input) => {
  const { hook } = inspection;
  if (!(hook.async || hook.asyncRewake) || !isGateEvent(hook.event)) return undefined;
  const key = hook.async ? 'async' : 'asyncRewake';
  const keysToRemove = hook.async && hook.asyncRewake ? '"async" and "asyncRewake"' : `"${key}"`;
  const isLogger = isLoggingHook(inspection, input);
  const isContextOnly = isContextOnlyHook(inspection, input);
  const triesToBlock = input.isGuard?.(hook) || canBlockCalls(getHookSources(inspection));
  return {
    field: key,
    severity: triesToBlock ? 'error' : isLogger || isContextOnly ? 'note' : 'warning',
    message: joinSentences(
      hook.async
        ? 'The call does not wait for an async hook, so the hook can never deny it.'
        : 'In an interactive session the call does not wait for an asyncRewake hook, so the hook can deny calls only under claude -p.',
      (isLogger || isContextOnly) &&
        `That is harmless here, because this hook seems only to ${isContextOnly ? 'add context' : 'log calls'}.`,
    ),
    fix: joinSentences(
      triesToBlock ? `Remove ${keysToRemove}.` : `If it is meant to deny calls, remove ${keysToRemove}.`,
      getDenyRuleAdvice(inspection, input),
    ),
  };
});
