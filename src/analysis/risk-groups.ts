import type { Call, Session } from '../calls/model.ts';
import { findDetachedRepositories } from '../calls/worktree.ts';
import { computeTimeRange, countSessions } from '../history/coverage.ts';
import { compareByLevel, findMostSevere, type RiskLevel } from '../risks/level.ts';
import type { Target } from '../risks/target.ts';
import { listGroupKeys, type RiskGrouping } from './groups.ts';
import type { Incident } from './incidents.ts';
import type { RiskyCall } from './risk-review.ts';
import type { SourceIndex } from './sources.ts';

export interface RiskGroup {
  key: string;
  /** Set if the calls are grouped by target, except for the group of calls that have no target. */
  target: Target | undefined;
  level: RiskLevel;
  rules: string[];
  /** The number of risky calls, including stopped calls. `levelCounts` sums to it. */
  callCount: number;
  levelCounts: Record<RiskLevel, number>;
  stoppedCount: number;
  ungatedCount: number;
  incidentCount: number;
  sessionCount: number;
  from: number | undefined;
  to: number | undefined;
}

/** A call in one group, with only those of its risks that belong to the group. */
interface GroupMember extends RiskyCall {
  key: string;
  target?: Target;
}

/** The key of the calls that have no target or no hook record. */
const MISSING_KEY = '(not recorded)';

/** The systems that the agent reached are sorted before the more numerous objects within them. */
const TARGET_KIND_RANKS: Record<Target['kind'], number> = {
  host: 0,
  cluster: 0,
  account: 0,
  database: 0,
  container: 1,
  repository: 1,
  resource: 2,
  branch: 3,
  path: 4,
};

const getTargetRank = ({ key, target }: RiskGroup) =>
  key === MISSING_KEY ? 5 : target ? TARGET_KIND_RANKS[target.kind] : 0;

const getMemberIdentity = ({ key, target }: GroupMember) => `${target?.kind}:${key}`;

/** Groups the risky calls of `incidents`. A call counts once in each group that it belongs to. */
export function groupRiskyCalls(
  incidents: readonly Incident[],
  grouping: RiskGrouping,
  sources: SourceIndex,
  sessions: readonly Session[],
): RiskGroup[] {
  const repositories = findDetachedRepositories(grouping === 'project' ? sessions : []);
  const listMembers = ({ call, risks }: RiskyCall): GroupMember[] => {
    if (grouping === 'rule') return risks.map((risk) => ({ key: risk.rule, call, risks: [risk] }));
    if (grouping === 'target')
      return risks.flatMap((risk) =>
        (risk.targets?.length ? risk.targets : [undefined]).map((target) => ({
          key: target?.name ?? MISSING_KEY,
          target,
          call,
          risks: [risk],
        })),
      );
    const keys = listGroupKeys(call, grouping, sources);
    return (keys.length > 0 ? keys : [MISSING_KEY]).map((key) => ({ key: repositories.get(key) ?? key, call, risks }));
  };
  const incidentsByCall = new Map<Call, Incident>(
    incidents.flatMap((incident) => incident.calls.map(({ call }) => [call, incident] as const)),
  );
  const allMembers = incidents.flatMap(({ calls }) =>
    calls.filter(({ risks }) => risks.length > 0).flatMap(listMembers),
  );
  const groups = Array.from(Map.groupBy(allMembers, getMemberIdentity).values(), (members): RiskGroup => {
    const [{ key, target }] = members as [GroupMember];
    const membersByCall = Map.groupBy(members, ({ call }) => call);
    const calls = [...membersByCall.keys()];
    const levelCounts = { high: 0, medium: 0, low: 0 };
    for (const callMembers of membersByCall.values())
      levelCounts[findMostSevere(callMembers.flatMap(({ risks }) => risks))?.level ?? 'low']++;
    const groupRisks = members.flatMap(({ risks }) => risks).sort(compareByLevel);
    return {
      key,
      target,
      level: groupRisks[0]?.level ?? 'low',
      rules: [...new Set(groupRisks.map(({ rule }) => rule))],
      callCount: calls.length,
      levelCounts,
      stoppedCount: calls.filter(({ outcome }) => outcome === 'stopped').length,
      ungatedCount: calls.filter(({ verdict }) => verdict === 'ungated').length,
      incidentCount: new Set(calls.map((call) => incidentsByCall.get(call))).size,
      sessionCount: countSessions(calls),
      ...computeTimeRange(calls),
    };
  });
  const compareBySeverity = (a: RiskGroup, b: RiskGroup) =>
    getTargetRank(a) - getTargetRank(b) ||
    b.levelCounts.high - a.levelCounts.high ||
    compareByLevel(a, b) ||
    b.callCount - a.callCount;
  return groups.sort((a, b) => (grouping === 'day' ? 0 : compareBySeverity(a, b)) || (a.key < b.key ? -1 : 1));
}
