import type { CallScreener } from '../transcript/records.ts';
import { classifyCalls } from './classify-calls.ts';
import { type Evidence, loadEvidence } from './evidence/evidence.ts';
import { FINDING_VERDICTS } from './filter.ts';
import type { HistorySnapshot, VerdictSnapshot } from './history-snapshot.ts';
import { type ScanOptions, TranscriptScan } from './scan/scan.ts';
import { loadSettingsContext, type SettingsOptions } from './settings-context.ts';

export interface HistoryOptions extends SettingsOptions {
  scan: ScanOptions;
  /** `RISK_SCREENER`, if the risks of many calls will be requested. A call that it clears is not read again. */
  riskScreener?: CallScreener;
}

/** Reads transcripts and returns snapshots of them. It prints nothing. */
export interface HistoryReader extends Disposable {
  readonly progress: Readonly<TranscriptScan['progress']>;
  /** Whether the transcripts may still grow, so that `watchChanges` applies. */
  readonly isFollowing: boolean;
  /** Reads every transcript. */
  readAll(): Promise<HistorySnapshot>;
  /** Does what `readAll` does, but omits `evidence` if no call is ungated or unresolved, so no risk rule is loaded. */
  readFindings(): Promise<HistorySnapshot | VerdictSnapshot>;
  /** Returns what has been read so far, with the settings of those sessions. It may be called during `readAll`. */
  getPartialSnapshot(): Promise<HistorySnapshot>;
  /**
   * Yields a snapshot each time the transcripts have grown after `readAll`, until the scan's signal aborts.
   * `waitUntilReady` can delay each classification, which blocks the thread.
   */
  watchChanges(waitUntilReady?: () => Promise<void>): AsyncIterable<HistorySnapshot>;
}

export function createHistoryReader(options: HistoryOptions): HistoryReader {
  const { riskScreener } = options;
  const scan = new TranscriptScan(riskScreener ? { ...options.scan, screener: riskScreener } : options.scan);
  const store = scan.store;
  let latestSnapshot: VerdictSnapshot | undefined;
  let evidence: Evidence | undefined;

  /** Classifies the store while the scan is paused, so the snapshot has no session whose settings were not loaded. */
  const takeSnapshot = (stage: 'partial' | 'first' | 'update') =>
    scan.runExclusive(async () => {
      // The settings that were loaded for a partial snapshot may be for an earlier release, so they are read again.
      const previousSettings = stage === 'first' ? undefined : latestSnapshot?.settings;
      // An empty partial snapshot is the browser's first frame, which should not wait for settings that it cannot use.
      const requiresSettings = options.requiresSettings && (stage !== 'partial' || store.sessions.size > 0);
      const settings = await loadSettingsContext(store, { ...options, requiresSettings }, previousSettings);
      const history = await classifyCalls(store, settings, scan.verdictOptions);
      latestSnapshot = {
        ...scan.addFileResults(history, settings.userDirectories.allDirectories),
        settings,
        isFullyRead: stage !== 'partial',
      };
      return latestSnapshot;
    });

  const addEvidence = (snapshot: VerdictSnapshot) =>
    scan.runExclusive(async (): Promise<HistorySnapshot> => {
      // A file may have been replaced since the last snapshot, so it must be opened again.
      evidence?.close();
      evidence ??= await loadEvidence(
        () => latestSnapshot ?? snapshot,
        riskScreener !== undefined,
        options.config?.rules,
      );
      return { ...snapshot, evidence };
    });

  const readVerdicts = async () => {
    await scan.readNewRecords();
    return takeSnapshot('first');
  };

  return {
    progress: scan.progress,
    isFollowing: scan.isFollowing,
    readAll: async () => addEvidence(await readVerdicts()),
    async readFindings() {
      const snapshot = await readVerdicts();
      return snapshot.calls.some(({ verdict }) => FINDING_VERDICTS.includes(verdict))
        ? addEvidence(snapshot)
        : snapshot;
    },
    getPartialSnapshot: async () => addEvidence(await takeSnapshot('partial')),
    async *watchChanges(waitUntilReady) {
      for await (const _ of scan.pollForChanges()) {
        await waitUntilReady?.();
        yield addEvidence(await takeSnapshot('update'));
      }
    },
    [Symbol.dispose]() {
      evidence?.close();
      scan.close();
    },
  };
}
