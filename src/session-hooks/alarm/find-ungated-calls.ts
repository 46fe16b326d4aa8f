import { type Call, compareByTime, type Notice } from '../../calls/model.ts';
import { FileStore } from '../../calls/store/file-store.ts';
import { RecordStore } from '../../calls/store/record-store.ts';
import { classifyCalls } from '../../history/classify-calls.ts';
import { type Evidence, loadEvidence } from '../../history/evidence/evidence.ts';
import { FINDING_VERDICTS } from '../../history/filter.ts';
import { loadSettingsContext, type SettingsOptions } from '../../history/settings-context.ts';
import type { LastTurn } from './last-turn.ts';

/** Returns the ungated and unresolved calls of `turn`, including those of subagents, in chronological order. */
export async function findUngatedTurnCalls(
  turn: LastTurn,
  options: SettingsOptions,
): Promise<{ calls: Call[]; evidence: Evidence; notices: readonly Notice[] }> {
  const store = new RecordStore();
  for (const [path, entries] of turn.entriesByPath) {
    const file = { path, source: turn.path, byteSource: { path } };
    const fileStore = new FileStore(store, file);
    for (const { entry, location } of entries) fileStore.add(entry, location);
  }
  const isInTurn = ({ context, result, offset }: Call) =>
    context.file.path === turn.path
      ? (result?.offset ?? offset) >= turn.startOffset
      : result && !(result.time < turn.sinceMs);
  const hasAsyncFaultInTurn = ({ faults }: Call) =>
    faults.some(
      ({ cause, notice }) =>
        cause === 'async' && notice.context.file.path === turn.path && notice.offset >= turn.startOffset,
    );
  const history = await classifyCalls(store, await loadSettingsContext(store, options));
  const ungatedCalls = history.calls.filter(
    (call) => FINDING_VERDICTS.includes(call.verdict) && (isInTurn(call) || hasAsyncFaultInTurn(call)),
  );
  return {
    calls: ungatedCalls.sort(compareByTime),
    evidence: await loadEvidence(() => history, false, options.config?.rules),
    notices: history.notices,
  };
}
