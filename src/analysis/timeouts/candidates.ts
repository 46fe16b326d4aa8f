import { type Call, compareByTime, type Notice } from '../../calls/model.ts';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import type { Gap } from '../../calls/verdicts/gaps.ts';
import type { SelectionEvidence } from '../../history/select-calls.ts';
import { type ActiveSettings, getGateSettingsAt } from '../../hooks/hook.ts';
import { getHookName } from '../../hooks/name.ts';
import { getMaxHookDurationMs, hasResponded, isTracelessHook } from '../../hooks/traceless-hooks.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import { matchHook } from '../../settings/match-hooks.ts';
import { listSessionHooks } from '../../settings/session-settings.ts';
import { findPartitionPoint } from '../../util/sorting.ts';
import { computeLimitRange, type HookLog, isSelfTimeout, TYPICAL_OVERSHOOT_MS } from './hits.ts';
import type { LimitEstimate, PossibleTimeout, TimeoutHit, UncertaintyReason } from './model.ts';

type LimitRange = Pick<LimitEstimate, 'minMs' | 'maxMs'>;

/** A call that may have timed out, with the reason and the range of limits for which the reason applies. */
export interface TimeoutCandidate extends PossibleTimeout, LimitRange {}

/** If no limit is requested, a timeout at any limit counts. */
const UNBOUNDED_RANGE: LimitRange = { minMs: 0, maxMs: Number.POSITIVE_INFINITY };

/** Returns whether the range includes any of the ascending `limits`. An empty `limits` means every limit. */
export function includesAnyLimit({ minMs, maxMs }: LimitRange, limits: number[]): boolean {
  if (limits.length === 0) return minMs <= maxMs;
  const firstLimit = limits[findPartitionPoint(limits, (limit) => limit >= minMs)];
  return firstLimit !== undefined && firstLimit <= maxMs;
}

function createCandidate(
  call: Call,
  reason: UncertaintyReason,
  hook: string | undefined,
  range?: LimitRange,
): TimeoutCandidate {
  const maxMs = Math.min(range?.maxMs ?? Number.POSITIVE_INFINITY, getMaxHookDurationMs(call));
  return { call, reason, hook, minMs: range?.minMs ?? 0, maxMs };
}

/** Omits the gap `prompt-hook`, for which `findTracelessCandidates` returns the hook and its limit. */
export const findGapCandidates = (calls: readonly Call[]): TimeoutCandidate[] =>
  calls
    .filter(({ gap }) => gap && gap !== 'prompt-hook')
    .map((call) => createCandidate(call, call.gap as Gap, undefined));

/** Returns candidates for `hits` without a recorded limit, and for `ambiguousHits`, which may pass the filters. */
export function findHitCandidates(
  hits: TimeoutHit[],
  ambiguousHits: TimeoutHit[],
  requestedLimitMs: number | undefined,
): TimeoutCandidate[] {
  const candidates: TimeoutCandidate[] = [];
  for (const hit of hits) {
    const reason = hit.basis === 'unknown' ? 'unknown-limit' : 'uncertain-limit';
    if (hit.call && hit.basis !== 'recorded') candidates.push(createCandidate(hit.call, reason, hit.hook, hit));
  }
  for (const { call, hook, minMs, maxMs } of ambiguousHits) {
    const range = requestedLimitMs === undefined ? UNBOUNDED_RANGE : { minMs, maxMs };
    if (call) candidates.push({ call, reason: 'may-match', hook, ...range });
  }
  return candidates;
}

/** Returns candidates for hook runs that may have timed out although their notice does not record a timeout. */
export function findNoticeCandidates(logs: HookLog[], requestedLimitMs: number | undefined): TimeoutCandidate[] {
  const isPossiblyUserCancelled = ({ isCancelReasonUnknown, state }: Notice) =>
    isCancelReasonUnknown && state === 'interrupted';
  const findCandidate = (notice: Notice, hook: string): TimeoutCandidate | [] => {
    const { call, durationMs } = notice;
    if (!call || !(isSelfTimeout(notice) || isPossiblyUserCancelled(notice))) return [];
    const range = durationMs === undefined ? undefined : computeLimitRange(durationMs);
    if (isSelfTimeout(notice)) {
      return requestedLimitMs === undefined
        ? { call, reason: 'own-timeout', hook, ...UNBOUNDED_RANGE }
        : createCandidate(call, 'own-timeout', hook, range);
    }
    // In old releases, Esc marks all cancelled hooks of a call as interrupted, even a hook that ended much earlier.
    const hasRunLonger = (otherNotice: Notice) =>
      isPossiblyUserCancelled(otherNotice) &&
      (otherNotice.durationMs ?? 0) > (durationMs ?? Number.NaN) + TYPICAL_OVERSHOOT_MS;
    return call.notices.some(hasRunLonger) ? createCandidate(call, 'timeout-or-esc', hook, range) : [];
  };
  return logs.flatMap(({ hook, notices }) => notices.flatMap((notice) => findCandidate(notice, hook)));
}

/**
 * Returns candidates for slow calls that match one of `hooks` whose timeouts appear only in telemetry. The configured
 * limit may have changed since the call, so `requestedLimitMs` is applied to every such hook. If it is undefined, each
 * hook's configured limit is used.
 */
export function findTracelessCandidates(
  calls: readonly Call[],
  hooks: ConfiguredHook[],
  activeSettings: ActiveSettings,
  inputs: SelectionEvidence,
  requestedLimitMs: number | undefined,
): TimeoutCandidate[] {
  const namesByHook = new Map(hooks.filter(isTracelessHook).map((hook) => [hook, getHookName(hook)]));
  if (namesByHook.size === 0) return [];
  const minLimitMs =
    requestedLimitMs ?? [...namesByHook.keys()].reduce((minMs, hook) => Math.min(minMs, hook.timeoutMs), Infinity);
  // The tool's input validation runs before any hook.
  const slowCalls = calls.filter(
    (call) =>
      getMaxHookDurationMs(call) >= minLimitMs && !call.verdictDetails.telemetryGate && call.stoppedBy !== 'validation',
  );
  return slowCalls.flatMap((call) => {
    const settings = getGateSettingsAt(activeSettings, call);
    if (!settings) return [];
    const [tool, cwd] = [
      call.tool === 'unknown' ? undefined : call.tool,
      getProjectDirectory(call) ?? call.context.cwd,
    ];
    const matchesCall = (hook: ConfiguredHook, input?: unknown) =>
      matchHook(hook, { event: hook.event, tool, input, cwd }, settings.release) !== 'no';
    return listSessionHooks(settings, cwd).flatMap((hook) => {
      if (!namesByHook.has(hook) || !matchesCall(hook) || hasResponded(hook, call)) return [];
      if (hook.if && !matchesCall(hook, inputs.readInput(call))) return [];
      const limitMs = requestedLimitMs ?? hook.timeoutMs;
      return createCandidate(call, 'traceless-hook', namesByHook.get(hook), { minMs: limitMs, maxMs: limitMs });
    });
  });
}

/** Returns the calls that may have hit one of `limits`, each with its first reason, excluding the calls in `hits`. */
export function listPossibleTimeouts(
  candidates: TimeoutCandidate[],
  limits: number[],
  hits: TimeoutHit[],
): PossibleTimeout[] {
  const seenCalls = new Set(hits.map((hit) => hit.call));
  const possibleTimeouts: PossibleTimeout[] = [];
  for (const candidate of candidates) {
    const { call, reason, hook } = candidate;
    if (includesAnyLimit(candidate, limits) && seenCalls.size < seenCalls.add(call).size)
      possibleTimeouts.push({ call, reason, hook });
  }
  return possibleTimeouts.sort((a, b) => compareByTime(a.call, b.call));
}
