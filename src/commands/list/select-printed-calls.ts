import type { Call } from '../../calls/model.ts';
import type { Filter } from '../../history/filter.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { type Selection, selectCalls } from '../../history/select-calls.ts';

/**
 * Does what `selectCalls` does, for a command that prints every selected call. The redactor receives the inputs that
 * `filter.grep` has tested only after their sessions have been queued for indexing, so it need not track their origins.
 */
export function selectPrintedCalls(snapshot: HistorySnapshot, filter: Filter): Selection {
  const { evidence } = snapshot;
  const testedCalls: Call[] = [];
  const selection = selectCalls(snapshot, filter, {
    risks: evidence.risks,
    createFileMatcher: evidence.createFileMatcher,
    readUpdatedInput: (call) => evidence.readUpdatedInput(call),
    readInput(call) {
      testedCalls.push(call);
      return evidence.peekInput(call);
    },
  });
  evidence.onReadAhead?.(selection.calls);
  for (const call of testedCalls) evidence.readCall(call);
  return selection;
}
