import { analyzeHookHealth } from '../analysis/hooks/analyze-hook-health.ts';
import type { HookHealth } from '../analysis/hooks/hook-health.ts';
import type { Call } from '../calls/model.ts';
import type { Redactor } from '../document/redact/redactor.ts';
import { trackSessionSecrets } from '../document/redact/session-secrets.ts';
import type { Evidence } from '../history/evidence/evidence.ts';
import type { Filter } from '../history/filter.ts';
import type { HistoryReader } from '../history/history-reader.ts';
import type { HistorySnapshot } from '../history/history-snapshot.ts';
import { type Selection, selectCalls } from '../history/select-calls.ts';
import { listSettingsEnvironments } from '../history/settings-context.ts';
import type { PausableTask } from '../util/pausable-task.ts';

/** The browser's data that does not change between snapshots. */
export interface Source {
  reader: HistoryReader;
  /** The snapshot for the first frame. */
  initialHistory: HistorySnapshot;
  /** Every snapshot shares this object, so a memo that depends on it stays valid. */
  evidence: Evidence;
  /** The filter from the command line. */
  filter: Filter;
  /** Holds the secrets from the environment and from every snapshot so far, even while secrets are revealed. */
  redactor: Redactor;
  analyzeHooks(history: HistorySnapshot): PausableTask<HookHealth>;
  /** The warnings that a command would write to stderr, excluding the problems in the history. */
  warnings: ReadonlySet<string>;
}

/** The history that had been read at one point in time. */
export interface Snapshot {
  history: HistorySnapshot;
  /** Every call in scope, oldest first. Each screen applies its own additional filters. */
  selection: Selection;
  /** Whether the initial scan has finished. Until then, an empty result is inconclusive. */
  isComplete: boolean;
}

export async function createSource(reader: HistoryReader, filter: Filter, redactor: Redactor): Promise<Source> {
  const initialHistory = await reader.getPartialSnapshot();
  const warnings = new Set<string>();
  return {
    reader,
    initialHistory,
    evidence: initialHistory.evidence,
    filter,
    redactor,
    warnings,
    analyzeHooks: (history) => analyzeHookHealth(history, filter, (message) => warnings.add(message)),
  };
}

/**
 * Returns the snapshot for `history`. Screens have no other data source, so its secrets are registered with the
 * redactor here.
 */
export function createBrowserSnapshot(source: Source, history: HistorySnapshot): Snapshot {
  for (const env of listSettingsEnvironments(history.settings)) source.redactor.addEnvSecrets(env);
  trackSessionSecrets(source.redactor, history);
  const { since, until, projects, sessions, tools, modes } = source.filter;
  const selection = selectCalls(
    history,
    { since, until, projects, sessions, tools, modes, all: true },
    history.evidence,
  );
  return { history, selection, isComplete: history.isFullyRead };
}

export function isFaulted(call: Call): boolean {
  return call.faults.length > 0;
}
