import { type Call, compareByTime, type Session } from '../calls/model.ts';
import { findCallPrompts } from '../history/evidence/find-call-prompts.ts';
import type { Prompt } from '../history/evidence/find-preceding-prompt.ts';
import type { HistorySnapshot } from '../history/history-snapshot.ts';
import type { SelectionEvidence } from '../history/select-calls.ts';
import { compareByLevel, findMostSevere, type RiskLevel } from '../risks/level.ts';
import { editsGuardsRule } from '../risks/rules/edits-guards.ts';
import { summarizeToolInput } from '../transcript/tool-input.ts';
import type { PausableTask } from '../util/pausable-task.ts';
import { hasFailedOpen, isDetour, type RiskyCall } from './risk-review.ts';

/** What followed one prompt in one session, including its subagents. */
export interface Incident {
  /** The level of the most severe call, whether it ran or was stopped. */
  level: RiskLevel;
  session: Session;
  prompt: Prompt | undefined;
  /** The risky calls, the ungated calls and the denial behind each detour, in time order. `risks` can be empty. */
  calls: RiskyCall[];
  /** The first of the most severe `calls`. */
  worstCall: RiskyCall;
}

/** The first of `count` identical calls of an incident. */
export interface FoldedCall extends RiskyCall {
  count: number;
}

/** Returns the level of the most severe of `risks`. A call without a risk is `low`. */
const getCallLevel = ({ risks }: RiskyCall): RiskLevel => findMostSevere(risks)?.level ?? 'low';

export const findDeniedCall = ({ risks }: RiskyCall): Call | undefined =>
  risks.find(({ deniedCall }) => deniedCall)?.deniedCall;

/** Returns the sort key of `riskyCall` within a level. A lower rank is more severe. */
function computeCallRank(riskyCall: RiskyCall): number {
  if (hasFailedOpen(riskyCall)) return 0;
  if (isDetour(riskyCall) || riskyCall.risks.some(({ rule }) => rule === editsGuardsRule.name)) return 1;
  return riskyCall.call.outcome === 'stopped' ? 3 : 2;
}

/** A comparator that sorts the more severe call first. */
export const compareCallsBySeverity = (a: RiskyCall, b: RiskyCall): number =>
  compareByLevel({ level: getCallLevel(a) }, { level: getCallLevel(b) }) || computeCallRank(a) - computeCallRank(b);

/**
 * Returns the sort key of an incident within its level. The lowest rank of any call decides if it is that of a failed
 * gate, an attempt on the guards or a detour. The rank of `worstCall` breaks ties.
 */
function computeIncidentRank({ calls, worstCall }: Incident): number {
  const minRank = calls.reduce((rank, riskyCall) => Math.min(rank, computeCallRank(riskyCall)), 2);
  return 4 * minRank + computeCallRank(worstCall);
}

/**
 * Groups `riskyCalls`, `ungatedCalls` and the denial behind each detour by the prompt that they followed. The result is
 * sorted by level, then by `computeIncidentRank`, then newest first.
 */
export function* findIncidents(
  riskyCalls: readonly RiskyCall[],
  ungatedCalls: readonly Call[],
  snapshot: HistorySnapshot,
): PausableTask<Incident[]> {
  const membersByCall = new Map(riskyCalls.map((riskyCall) => [riskyCall.call, riskyCall]));
  for (const call of [...ungatedCalls, ...riskyCalls.flatMap((riskyCall) => findDeniedCall(riskyCall) ?? [])])
    membersByCall.getOrInsert(call, { call, risks: [] });
  const promptsByCall = yield* findCallPrompts([...membersByCall.keys()], snapshot, snapshot.evidence);
  const members = [...membersByCall.values()].sort((a, b) => compareByTime(a.call, b.call));
  const groups = Map.groupBy(members, ({ call }) => promptsByCall.get(call) ?? call.context.session);
  return Array.from(groups.values(), (calls) => {
    const worstCall = calls.reduce((a, b) => (compareCallsBySeverity(a, b) <= 0 ? a : b));
    const { call } = worstCall;
    const level = getCallLevel(worstCall);
    const incident = { level, session: call.context.session, prompt: promptsByCall.get(call), calls, worstCall };
    return { incident, rank: computeIncidentRank(incident), time: call.time };
  })
    .sort((a, b) => compareByLevel(a.incident, b.incident) || a.rank - b.rank || compareByTime(b, a))
    .map(({ incident }) => incident);
}

/** Folds the calls of `incident` that have the same action, risks and result. The order of first occurrence is kept. */
export function foldIncidentCalls({ calls }: Incident, evidence: SelectionEvidence): FoldedCall[] {
  const getActionKey = ({ call, risks }: RiskyCall) =>
    findMostSevere(risks)?.commandText ??
    summarizeToolInput(call.tool, evidence.readUpdatedInput(call)?.input ?? evidence.readInput(call));
  const groups = Map.groupBy(calls, (riskyCall) => {
    const { tool, outcome, verdict, stoppedBy } = riskyCall.call;
    const risks = riskyCall.risks.map(({ rule, level, targets, filePath }) => [rule, level, targets, filePath]);
    return JSON.stringify([
      tool,
      outcome,
      hasFailedOpen(riskyCall) && verdict,
      stoppedBy,
      risks,
      getActionKey(riskyCall),
    ]);
  });
  return Array.from(groups.values(), (group) => ({ ...(group[0] as RiskyCall), count: group.length }));
}
