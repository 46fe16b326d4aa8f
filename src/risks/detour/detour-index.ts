import type { Call } from '../../calls/model.ts';
import { type Detour, MAX_LOOKAHEAD_CALL_COUNT, wasDeniedByGuard } from './find-detours.ts';

/**
 * Looks up the detours of one session by call. Finding detours parses commands, so it is done only for the ranges of
 * calls that are queried. A range consists of denied calls and their lookahead windows, merged where they overlap.
 */
export class DetourIndex {
  private readonly pendingRangesByCall = new Map<Call, Call[]>();
  private readonly detoursByCall = new Map<Call, Detour[]>();
  private readonly findRangeDetours: (range: Call[]) => Detour[];

  /** `calls` must be in chronological order. `findRangeDetours` is called at most once for each range. */
  constructor(calls: readonly Call[], findRangeDetours: (range: Call[]) => Detour[]) {
    this.findRangeDetours = findRangeDetours;
    let range: Call[] = [];
    let lastIndexInRange = -1;
    calls.forEach((call, index) => {
      if (wasDeniedByGuard(call)) {
        if (index > lastIndexInRange) range = [];
        lastIndexInRange = index + MAX_LOOKAHEAD_CALL_COUNT;
      }
      if (index > lastIndexInRange) return;
      range.push(call);
      this.pendingRangesByCall.set(call, range);
    });
  }

  /** Returns the detours in which `call` is either the denied call or the detour call. */
  get(call: Call): readonly Detour[] | undefined {
    const range = this.pendingRangesByCall.get(call);
    if (range) this.indexRange(range);
    return this.detoursByCall.get(call);
  }

  private indexRange(range: Call[]): void {
    for (const detour of this.findRangeDetours(range)) {
      for (const call of [detour.call, detour.deniedCall]) this.detoursByCall.getOrInsert(call, []).push(detour);
    }
    for (const call of range) this.pendingRangesByCall.delete(call);
  }
}
