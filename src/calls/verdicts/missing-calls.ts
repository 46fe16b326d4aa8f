import { type Subagent, UNNAMED_AGENT } from '../../transcript/records.ts';
import type { Call, MissingCalls } from '../model.ts';

/**
 * Returns the subagents for which fewer calls were read than their Agent call reports. `agentIds` is `RecordStore.agents`.
 */
export function findMissingCalls(calls: Call[], subagents: Map<Call, Subagent>, agentIds: Set<string>): MissingCalls[] {
  const getAgentKey = (agent: string, call: Call) => (agent === UNNAMED_AGENT ? call.context.session : agent);
  const remainingCallCounts = new Map<unknown, number>();
  calls.forEach((call) => {
    const key = call.context.agent && getAgentKey(call.context.agent, call);
    if (key) remainingCallCounts.set(key, (remainingCallCounts.get(key) ?? 0) + 1);
  });

  const hasRecords = (agent: string) => agentIds.has(agent) || remainingCallCounts.has(agent);
  const missingCalls: MissingCalls[] = [];
  for (const [parentCall, { id, callCount: reportedCount }] of subagents) {
    // A headless log, or a progress copy without `agentId`, identifies a subagent by the id of the call that started it.
    const agent = hasRecords(id) || !hasRecords(parentCall.id) ? id : parentCall.id;
    if (reportedCount === undefined) {
      if (!agentIds.has(agent)) missingCalls.push({ parentCall, missingCount: undefined });
      continue;
    }
    const key = getAgentKey(agent, parentCall);
    const readCount = remainingCallCounts.get(key) ?? 0;
    if (agent === UNNAMED_AGENT) remainingCallCounts.set(key, Math.max(0, readCount - reportedCount));
    if (reportedCount > readCount)
      missingCalls.push({ parentCall, missingCount: Math.floor(reportedCount - readCount) });
  }
  return missingCalls;
}
