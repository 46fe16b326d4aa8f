import type { GateState } from '../calls/gate.ts';
import type { Call, Session, Verdict } from '../calls/model.ts';
import type { SessionEvent } from '../calls/project-directory.ts';
import { findDetachedRepositories, getEventRepository, getRepositoryDirectory } from '../calls/worktree.ts';
import { computeTimeRange, countGates, countSessions, countVerdicts, listCallReleases } from '../history/coverage.ts';
import { narrowsScope } from '../history/filter.ts';
import type { Selection } from '../history/select-calls.ts';
import { formatLocalDate } from '../util/format.ts';
import type { SourceIndex } from './sources.ts';

export const GROUPINGS = ['hook', 'session', 'project', 'day', 'source'] as const;
export type Grouping = (typeof GROUPINGS)[number];
export const RISK_GROUPINGS = ['target', 'rule', ...GROUPINGS] as const;
export type RiskGrouping = (typeof RISK_GROUPINGS)[number];

export interface CallGroup {
  key: string;
  /** The group's session, if the calls are grouped by session. */
  session: Session | undefined;
  /** The number of calls in the group that pass every filter. */
  matchingCallCount: number;
  /** The number of calls in scope. The following fields also describe all of the group's calls in scope. */
  callCount: number;
  verdictCounts: Record<Verdict, number>;
  gateCounts: Record<GateState, number>;
  sessionCount: number;
  release: string | undefined;
  from: number | undefined;
  to: number | undefined;
  /** For a source group, `lastSeenTime` and `release` come from its latest session, regardless of the filters. */
  lastSeenTime: number | undefined;
}

function formatProjectName(directory: string | undefined): string {
  return directory?.split(/[/\\]/).findLast(Boolean) ?? directory ?? 'unknown';
}

/** Returns the name of the project in which `session` started. */
export const getProjectName = (session: Session): string =>
  formatProjectName(getRepositoryDirectory(session.cwd, session));

/** Returns the name of the project at the time of `event`, which `/cd` can change during a session. */
export const getEventProjectName = (event: SessionEvent): string => formatProjectName(getEventRepository(event));

const SESSION_KEY_GETTERS: Record<Exclude<Grouping, 'hook' | 'source'>, (session: Session) => string> = {
  session: ({ id }) => id,
  project: (session) => getRepositoryDirectory(session.cwd, session) ?? 'unknown',
  day: ({ startTime }) => formatLocalDate(startTime),
};

export function listGroupKeys(call: Call, grouping: Grouping, sources: SourceIndex): string[] {
  const { faults, notices, time, context } = call;
  if (grouping === 'day') return [formatLocalDate(time)];
  if (grouping === 'project') return [getEventRepository(call) ?? 'unknown'];
  if (grouping === 'source') return [sources.getCallKey(call)];
  if (grouping !== 'hook') return [SESSION_KEY_GETTERS[grouping](context.session)];
  return [...new Set((faults.length > 0 ? faults.map(({ notice }) => notice) : notices).map(({ hook }) => hook))];
}

/** Groups the calls of `selection` by `grouping`. Every source gets a group, so that an empty directory is reported. */
export function groupCalls(
  selection: Selection,
  grouping: Grouping,
  sources: SourceIndex,
  sessions: readonly Session[],
): CallGroup[] {
  const { scopedCalls, calls, filter } = selection;
  const matchingCalls = new Set(calls);
  const repositories = findDetachedRepositories(grouping === 'project' ? sessions : []);
  const resolveKey = (key: string) => repositories.get(key) ?? key;
  const keyedCalls = scopedCalls.flatMap((call) =>
    listGroupKeys(call, grouping, sources).map((key) => ({ key: resolveKey(key), call })),
  );
  const keyedCallsByKey = Map.groupBy(keyedCalls, ({ key }) => key);
  // Coverage also counts sessions that have no calls, unless a filter narrows the scope.
  const sessionsByKey =
    grouping === 'hook'
      ? new Map<string, Session[]>()
      : Map.groupBy(
          sessions,
          grouping === 'source'
            ? sources.getSessionKey
            : (session) => resolveKey(SESSION_KEY_GETTERS[grouping](session)),
        );
  const listEmptySessions = (key: string) =>
    narrowsScope(filter) ? [] : (sessionsByKey.get(key) ?? []).filter(({ calls }) => calls.length === 0);
  const keys =
    grouping === 'source' ? new Set(sources.keys) : new Set([...keyedCallsByKey.keys(), ...sessionsByKey.keys()]);
  const groups = Array.from(keys, (key): CallGroup => {
    const callsInGroup = (keyedCallsByKey.get(key) ?? []).map(({ call }) => call);
    const span = computeTimeRange(callsInGroup);
    const candidateSessions =
      grouping === 'source' ? (sessionsByKey.get(key) ?? []) : callsInGroup.length > 0 ? [] : listEmptySessions(key);
    const lastSession = candidateSessions
      .filter(({ endTime }) => endTime > 0)
      .sort((a, b) => a.endTime - b.endTime)
      .at(-1);
    return {
      key,
      session: grouping === 'session' ? sessionsByKey.get(key)?.[0] : undefined,
      matchingCallCount: callsInGroup.filter((call) => matchingCalls.has(call)).length,
      callCount: callsInGroup.length,
      verdictCounts: countVerdicts(callsInGroup),
      gateCounts: countGates(callsInGroup),
      sessionCount: countSessions(callsInGroup) + listEmptySessions(key).length,
      release: lastSession?.release ?? listCallReleases(callsInGroup).at(-1),
      ...span,
      lastSeenTime: lastSession?.endTime ?? span.to,
    };
  });
  if (grouping === 'source') return groups;
  const selectsAllCalls = filter.all && calls.length === scopedCalls.length;
  const visibleGroups = groups.filter(
    (group) => group.matchingCallCount > 0 || (selectsAllCalls && group.sessionCount > 0),
  );
  return visibleGroups.sort(
    (a, b) => (grouping === 'day' ? 0 : b.matchingCallCount - a.matchingCallCount) || (a.key < b.key ? -1 : 1),
  );
}
