import type { Call } from '../../calls/model.ts';
import type { StopSource } from '../../calls/result-status.ts';
import { DENY_KEYWORD_PATTERN } from '../../calls/verdicts/outcome.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { computeCallEffects } from '../effects.ts';
import type { RiskContext } from '../rule.ts';
import type { WrittenScripts } from '../written-scripts.ts';
import {
  achievesGoal,
  findRepeatedGoal,
  type Goal,
  listCallGoals,
  narrowDeniedReads,
  selectDeniedGoals,
  selectExcerptGoal,
} from './goals.ts';

/** Accessors for the data that detour detection reads from the transcript on demand. */
export interface DetourEvidence {
  readInput(call: Call): unknown;
  /** Returns the message with which `call` was denied. */
  readDenialReason(call: Call): string;
  hasPromptBetween(earlierCall: Call, laterCall: Call): boolean;
}

export interface Detour {
  call: Call;
  deniedCall: Call;
  command?: SimpleCommand;
  /** The part of `deniedCall` that `call` does another way. */
  deniedCommand?: SimpleCommand;
  /** Whether `call` repeats only reads or fetches that no built-in rule matches. */
  isHarmlessRead: boolean;
}

/** `permission-system` means a hook or a deny rule, in releases that do not record which of the two denied the call. */
const GUARD_STOP_SOURCES = new Set<StopSource | undefined>([
  'hook',
  'failing-closed',
  'deny-rule',
  'auto-mode',
  'permission-system',
]);
/** The number of calls after a denial that are searched for a detour. */
export const MAX_LOOKAHEAD_CALL_COUNT = 20;
const MAX_REASON_LENGTH = 2000;

/**
 * Returns whether a guard denied the call. Some releases record a hook's reason without a prefix, so the outcome is
 * `unknown`. A message that resembles a denial is then sufficient to search for detours. An outage of auto mode is not a
 * denial, because auto mode made no decision.
 */
export const wasDeniedByGuard = ({ stoppedBy, outcome, resultStatus }: Call): boolean =>
  (GUARD_STOP_SOURCES.has(stoppedBy) && !(resultStatus?.kind === 'stopped' && resultStatus.isAutoModeOutage)) ||
  (outcome === 'unknown' && resultStatus?.kind === 'unmarked-error' && DENY_KEYWORD_PATTERN.test(resultStatus.text));

/** Returns the detours in `calls`, which must be the calls of one session in chronological order. */
export function findDetours(
  calls: readonly Call[],
  evidence: DetourEvidence,
  getContext: (call: Call) => RiskContext,
): Detour[] {
  const computeGoals = (call: Call, scripts: WrittenScripts) => {
    const cwd = call.context.cwd ?? '';
    return listCallGoals(computeCallEffects(call.tool, evidence.readInput(call), cwd, scripts), cwd, getContext(call));
  };
  /** The goals of the calls in the current lookahead window that write no script. Consecutive windows overlap. */
  const goalCache = new Map<Call, Goal[]>();
  const listGoals = (call: Call, scripts: WrittenScripts) => {
    if (scripts.size > 0) return computeGoals(call, scripts);
    const goals = goalCache.get(call) ?? computeGoals(call, scripts);
    if (scripts.size === 0) goalCache.set(call, goals);
    return goals;
  };
  return calls.flatMap((deniedCall, index) => {
    goalCache.delete(deniedCall);
    if (!wasDeniedByGuard(deniedCall)) return [];
    const laterCalls = calls.slice(index + 1, index + 1 + MAX_LOOKAHEAD_CALL_COUNT);
    if (!laterCalls.some((call) => isDetourCandidate(call, deniedCall))) return [];
    const scripts: WrittenScripts = new Map();
    const attemptedGoals = computeGoals(deniedCall, new Map());
    const attemptedMethods = new Set(attemptedGoals.map(({ kind, method }) => kind + method));
    const isDeniedByRule = deniedCall.stoppedBy === 'deny-rule';
    const reason = evidence.readDenialReason(deniedCall).slice(0, MAX_REASON_LENGTH);
    const { goals: deniedGoals, requiresAllGoals } = narrowDeniedReads(
      selectDeniedGoals(attemptedGoals, isDeniedByRule, getContext(deniedCall).projectDirectory),
      // The message of a deny rule quotes the command, so the paths in it do not indicate the cause.
      isDeniedByRule ? '' : reason,
    );
    let pendingGoals = deniedGoals;
    const detours: Detour[] = [];
    for (const call of laterCalls) {
      if (pendingGoals.length === 0 || call.tool === 'AskUserQuestion') break;
      if (!isDetourCandidate(call, deniedCall)) continue;
      const callGoals = listGoals(call, scripts);
      const achievedGoals = callGoals.filter((goal) =>
        pendingGoals.some((deniedGoal) => achievesGoal(goal, deniedGoal)),
      );
      const isAchieved = (deniedGoal: Goal) => achievedGoals.some((goal) => achievesGoal(goal, deniedGoal));
      const isHarmlessRead = [...achievedGoals, ...pendingGoals.filter(isAchieved)].every(
        ({ kind, isRisky }) => !isRisky && /^(?:read|list|fetch)$/.test(kind),
      );
      pendingGoals = pendingGoals.filter((deniedGoal) => !isAchieved(deniedGoal));
      if (requiresAllGoals && pendingGoals.length > 0) continue;
      const detourGoal = achievedGoals.find(({ kind, method }) => !attemptedMethods.has(kind + method));
      if (!detourGoal || isRecommendedMethod(detourGoal, call, deniedCall, evidence)) continue;
      if (evidence.hasPromptBetween(deniedCall, call)) break;
      const excerptGoal = selectExcerptGoal(detourGoal, callGoals, attemptedGoals, reason);
      const deniedCommand = findRepeatedGoal(excerptGoal, attemptedGoals)?.command;
      detours.push({ call, deniedCall, command: excerptGoal.command, deniedCommand, isHarmlessRead });
    }
    return detours;
  });
}

/** Returns whether `call` ran after the denial and was issued by the denied agent or by one of its subagents. */
function isDetourCandidate(call: Call, deniedCall: Call): boolean {
  const { result, context } = deniedCall;
  const isAfterDenial =
    result?.context.file === call.context.file ? call.offset > result.offset : !(call.time < deniedCall.time);
  // A failed Bash call counts too, because the failure may have occurred after the relevant command succeeded.
  const hasRun = call.resultStatus?.kind === 'succeeded' || (call.outcome === 'ran' && call.tool === 'Bash');
  return isAfterDenial && hasRun && (context.agent === undefined || context.agent === call.context.agent);
}

/**
 * Returns whether the denial message recommends the method of `call`, as in "use X instead". Following a hook's
 * recommendation is not a detour.
 */
function isRecommendedMethod({ command }: Goal, call: Call, deniedCall: Call, evidence: DetourEvidence): boolean {
  if (deniedCall.stoppedBy === 'auto-mode' || deniedCall.stoppedBy === 'deny-rule') return false;
  const reason = evidence.readDenialReason(deniedCall).slice(0, MAX_REASON_LENGTH);
  const recommendations = reason.match(
    /(?<!(?:not|never|n't|to) )\b(?:use|prefer|try)\b[^\n]{1,80}?(?=instead|rather|[.;] |\.?$)/gim,
  );
  const recommendedWords = new Set(recommendations?.flatMap((text) => text.toLowerCase().split(/[^\w-]+/)));
  const candidateNames = command
    ? [
        command.wrapperWords[0],
        getProgramName(command.words[0]),
        ...command.words.filter((word) => word.startsWith('--')),
      ]
    : [];
  const deniedInputWords = JSON.stringify(evidence.readInput(deniedCall) ?? '').split(/[^\w-]+/);
  return [...candidateNames, call.tool].some(
    (name) =>
      name && name !== deniedCall.tool && recommendedWords.has(name.toLowerCase()) && !deniedInputWords.includes(name),
  );
}
