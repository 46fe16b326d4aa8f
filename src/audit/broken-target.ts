import type { HookInspection } from '../settings/inspect-hooks.ts';
import type { HookTarget, TargetState } from '../settings/inspect-target.ts';
import { isGateEvent } from '../transcript/gate-events.ts';
import { getFailClosedAdvice } from './advice.ts';
import { getBrokenHookSeverity, type HookViolation, joinSentences } from './define-check.ts';
import type { AuditInput } from './finding.ts';

type TargetInState<StateName> = HookTarget & { state: Extract<TargetState, { kind: StateName }> };

/** Returns a violation for the first of a hook's targets whose state is `stateName`, including the effect on calls. */
export function findBrokenTarget<StateName extends TargetState['kind']>(
  stateName: StateName,
  { hook, targets }: HookInspection,
  input: AuditInput,
  describeTarget: (target: TargetInState<StateName>) => { message: string; fix: string },
): HookViolation | undefined {
  const isGateHook = isGateEvent(hook.event);
  // On an event that is not a gate, `|| true` shows that the hook's author accepts the failure.
  const brokenTargets = targets.filter(
    (target) => target.state.kind === stateName && !target.isOptional && (isGateHook || !target.isFailureSuppressed),
  );
  const [target] = brokenTargets as TargetInState<StateName>[];
  if (!target) return undefined;
  const { message, fix } = describeTarget(target);
  const otherPathCount = new Set(brokenTargets.map(({ path, word }) => path ?? word)).size - 1;
  return {
    field: 'command',
    severity: getBrokenHookSeverity(hook),
    message: joinSentences(
      message,
      otherPathCount > 0 &&
        `The hook has the same problem with ${otherPathCount === 1 ? 'one more path' : `${otherPathCount} more paths`}.`,
      isGateHook ? describeEffectOnCalls(target, { hook, targets }) : `This ${hook.event} hook cannot run.`,
    ),
    fix: joinSentences(
      fix,
      isGateHook && target.isFailureSuppressed
        ? 'End the command with "|| exit 2", so that a failure stops the call.'
        : getFailClosedAdvice(hook, input),
    ),
  };
}

function describeEffectOnCalls(
  target: HookTarget,
  { hook, targets }: Pick<HookInspection, 'hook' | 'targets'>,
): string {
  if (target.isFailureSuppressed) return 'The command hides the failure, so calls run and no transcript records it.';
  // Python exits with code 2 when its script is missing, and exit code 2 blocks the call.
  const isPythonScript = target.role === 'script' && targets.some(({ word }) => /(^|\/)python[\d.]*$/.test(word));
  const blocksCalls =
    hook.failsClosed ||
    isPythonScript ||
    (hook.handler.type === 'command' && OR_EXIT_2_PATTERN.test(hook.handler.command));
  return blocksCalls ? 'Every call that it matches is denied.' : 'The hook cannot check any call that it matches.';
}

/** Matches a command that ends in `|| exit 2`, which turns any failure into a denial. */
export const OR_EXIT_2_PATTERN = /\|\|\s*exit 2\s*$/;
