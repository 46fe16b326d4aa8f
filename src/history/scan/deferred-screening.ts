// Every thread that evaluates risk rules must compile them, which takes about as long as evaluating the flagged calls of a
// gigabyte of transcripts. A scan with a single worker is therefore faster if only the main thread evaluates them.
import { NOT_SCREENED } from '../../calls/screening.ts';
import type { CallRecord, CallScreener } from '../../transcript/records.ts';
import type { EntryBatch } from './batch.ts';

/** Returns a screener that does what `screener` does, but leaves each flagged call to `screenDeferredCalls`. */
export function createDeferringScreener({ flagPattern, screenCall }: CallScreener): CallScreener {
  return {
    flagPattern,
    screenCall: (call) => (call.isFlagged ? { screening: NOT_SCREENED, deferredCall: call } : screenCall(call)),
  };
}

/** Screens the deferred calls in `batch`, and updates their records in place. */
export function screenDeferredCalls({ table }: EntryBatch, { screenCall }: CallScreener): void {
  for (const entry of table) {
    const record = entry as CallRecord | undefined;
    if (!record?.deferredCall) continue;
    Object.assign(record, screenCall(record.deferredCall), { deferredCall: undefined });
  }
}
