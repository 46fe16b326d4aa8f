// Answers "which session changed this file?" for both `list --file` and the browser.

import type { Call, Session } from '../calls/model.ts';
import { countUncheckedReasons, type UncheckedCounts } from '../history/coverage.ts';
import type { Evidence } from '../history/evidence/evidence.ts';
import {
  type FileChange,
  type FileChangeCertainty,
  getChangeCertainty,
  isIndirectChange,
} from '../history/file-change.ts';
import type { ScannedHistory } from '../history/scan/scan.ts';
import { createSelectionTask, type Selection } from '../history/select-calls.ts';
import type { PausableTask } from '../util/pausable-task.ts';

export interface FileChangeCall {
  call: Call;
  change: FileChange;
  certainty: FileChangeCertainty;
}

export type FileChangeCounts = Record<FileChangeCertainty, number>;

export interface SessionFileChanges {
  session: Session;
  counts: FileChangeCounts;
  /** The session's last certain change, or else its last matching call. */
  latest: FileChangeCall;
}

/** Returns the selected calls with their changes, oldest first. It is empty if the filter has no `files`. */
export function listFileChangeCalls({ calls, fileChanges }: Selection): FileChangeCall[] {
  return calls.flatMap((call) => {
    const change = fileChanges.get(call);
    return change ? { call, change, certainty: getChangeCertainty(call, change) } : [];
  });
}

export function countFileChanges(changeCalls: readonly FileChangeCall[]): FileChangeCounts {
  const counts = { certain: 0, possible: 0, stopped: 0 };
  for (const { certainty } of changeCalls) counts[certainty]++;
  return counts;
}

/** Returns one entry for each session: first those with a certain change, then the others, each latest first. */
export function groupFileChangesBySession(selection: Selection): SessionFileChanges[] {
  const sortedCalls = listFileChangeCalls(selection)
    .reverse()
    .sort((a, b) => Number(a.certainty !== 'certain') - Number(b.certainty !== 'certain'));
  return Array.from(
    Map.groupBy(sortedCalls, ({ call }) => call.context.session),
    ([session, changeCalls]) => ({
      session,
      counts: countFileChanges(changeCalls),
      latest: changeCalls[0] as FileChangeCall,
    }),
  );
}

/** Counts the calls that could not be checked for a change. A selected call's missing hook record does not count. */
export function countUncheckedFileCalls({ calls, uncheckedCalls }: Selection): UncheckedCounts {
  const selectedCalls = new Set(calls);
  return countUncheckedReasons(
    [...uncheckedCalls].flatMap(([call, reason]) => (reason === 'blind' && selectedCalls.has(call) ? [] : reason)),
  );
}

/** A changed path that has the same last segment as a requested path. */
export interface SimilarPath {
  /** The `--file` value that selects it: relative if it is inside the project, and otherwise absolute. */
  path: string;
  /** Whether `path` ends with all segments of a requested path. */
  isSuffixMatch: boolean;
  /** The calls that name `path`, oldest first. */
  changeCalls: FileChangeCall[];
  counts: FileChangeCounts;
}

/**
 * Returns the changed paths that end with one of `filter.files`, or else those with the same name, most often changed
 * first. It reads no call and returns no path if a selected call names one of `filter.files`.
 */
export function* findSimilarPaths(
  history: ScannedHistory,
  selection: Selection,
  evidence: Evidence,
): PausableTask<SimilarPath[]> {
  const { filter, scopedCalls } = selection;
  if (!filter.files || listFileChangeCalls(selection).some(({ change }) => !isIndirectChange(change))) return [];
  const findChanges = evidence.createFileNameMatcher(filter, history.flagPattern);
  const matchesByCall = new Map<Call, ReturnType<typeof findChanges>>();
  for (const call of scopedCalls) {
    const matches = findChanges(call);
    if (matches.length > 0) matchesByCall.set(call, matches);
    yield;
  }
  const { calls } = yield* createSelectionTask(
    { ...history, calls: [...matchesByCall.keys()] },
    { ...filter, files: undefined, all: true },
    evidence,
  );
  const preferredPaths = new Set<string>();
  const changesByPath = new Map<string, Map<Call, FileChangeCall>>();
  for (const call of calls)
    for (const { change, filterPaths } of matchesByCall.get(call) ?? []) {
      preferredPaths.add(filterPaths[0] as string);
      const changeCall = { call, change, certainty: getChangeCertainty(call, change) };
      for (const path of filterPaths) changesByPath.getOrInsertComputed(path, () => new Map()).set(call, changeCall);
    }
  const suffixes = filter.files.map((path) => `/${path.replaceAll('\\', '/').replace(/^\.\/|\/$/g, '')}`);
  const similarPaths = Array.from(preferredPaths, (path): SimilarPath => {
    const changeCalls = [...(changesByPath.get(path)?.values() ?? [])];
    const isSuffixMatch = suffixes.some((suffix) => path.endsWith(suffix));
    return { path, isSuffixMatch, changeCalls, counts: countFileChanges(changeCalls) };
  });
  const suffixPaths = similarPaths.filter(({ isSuffixMatch }) => isSuffixMatch);
  return (suffixPaths.length > 0 ? suffixPaths : similarPaths).sort(
    (a, b) => b.counts.certain - a.counts.certain || a.path.length - b.path.length,
  );
}
