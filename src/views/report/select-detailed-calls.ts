import { getToolEffect } from '../../analysis/report/effect.ts';
import type { Call } from '../../calls/model.ts';
import { getFaultGroupKey } from '../calls/fold-calls.ts';

export const MAX_DETAILED_CALL_COUNT = 10;
/** The maximum width of a command or path in a table row without `--expand`. */
export const MAX_ROW_ACTION_WIDTH = 160;

/**
 * Selects the calls that the report shows in detail. The fault groups are sampled round-robin, so that thousands of
 * calls of one broken hook do not displace a call with a different fault. Within a group, calls that can modify state
 * come before reads.
 */
export function selectDetailedCalls(calls: Call[]): Set<Call> {
  const getEffectRank = (call: Call) => Number(getToolEffect(call.tool) === 'read');
  const faultGroups = [...Map.groupBy(calls, getFaultGroupKey).values()].map((faultGroup) =>
    [...Map.groupBy(faultGroup, getEffectRank)].sort(([a], [b]) => a - b),
  );
  const queues = faultGroups.map((faultGroup) =>
    faultGroup.flatMap(([, rankCalls]) => rankCalls.slice(0, MAX_DETAILED_CALL_COUNT)),
  );
  const selectedCalls: Call[] = [];
  for (let round = 0; round < MAX_DETAILED_CALL_COUNT && selectedCalls.length < MAX_DETAILED_CALL_COUNT; round++)
    for (const queue of queues) if (queue[round]) selectedCalls.push(queue[round] as Call);
  return new Set(selectedCalls.slice(0, MAX_DETAILED_CALL_COUNT));
}
