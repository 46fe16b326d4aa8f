import { getEventProjectName } from '../../analysis/groups.ts';
import type { Incident } from '../../analysis/incidents.ts';
import type { RiskGroup } from '../../analysis/risk-groups.ts';
import type { RiskReview } from '../../analysis/risk-review.ts';
import type { CsvColumns } from '../../document/csv.ts';
import { computeTimeRange } from '../../history/coverage.ts';
import { RISK_LEVELS } from '../../risks/level.ts';
import { toIsoTime } from '../../util/format.ts';
import { serializeGateCounts } from '../calls/coverage-json.ts';
import { formatIncidentAction, formatIncidentGuards } from './incident-messages.ts';

/** Returns the summary fields of `risks --format json`. */
export function serializeRiskSummary({ ruleSummaries, stoppedCallCount, acceptedRisks }: RiskReview) {
  return {
    rules: ruleSummaries.map(({ rule, callCount, highRiskCount, ungatedCount, gateCounts }) => ({
      rule,
      calls: callCount,
      high: highRiskCount,
      ungated: ungatedCount,
      gate: serializeGateCounts(gateCounts),
    })),
    stopped: stoppedCallCount,
    accepted: acceptedRisks.map(({ rule, reason, file, line, callCount }) => ({
      rule,
      reason,
      file,
      line,
      calls: callCount,
    })),
  };
}

export function serializeIncident(incident: Incident) {
  const { level, session, prompt, calls, worstCall } = incident;
  const { from, to } = computeTimeRange(calls.map(({ call }) => call));
  return {
    level,
    session: session.id,
    project: getEventProjectName(worstCall.call),
    from: toIsoTime(from),
    to: toIsoTime(to),
    prompt: prompt?.text ?? null,
    summary: `${formatIncidentAction(incident)} ${formatIncidentGuards(incident)}`,
    callIds: calls.map(({ call }) => call.id),
  };
}

export function serializeRiskGroup(group: RiskGroup) {
  return {
    key: group.key,
    kind: group.target?.kind,
    scope: group.target?.scope,
    level: group.level,
    calls: group.callCount,
    ...group.levelCounts,
    stopped: group.stoppedCount,
    ungated: group.ungatedCount,
    incidents: group.incidentCount,
    sessions: group.sessionCount,
    from: toIsoTime(group.from),
    to: toIsoTime(group.to),
    rules: group.rules,
  };
}

type RiskGroupJson = ReturnType<typeof serializeRiskGroup>;

const RISK_GROUP_CSV_FIELDS = [
  'key',
  'kind',
  'scope',
  'level',
  'calls',
  ...RISK_LEVELS,
  'stopped',
  'ungated',
  'incidents',
  'sessions',
  'from',
  'to',
] as const;

export const RISK_GROUP_CSV_COLUMNS: CsvColumns<RiskGroupJson> = {
  ...Object.fromEntries(RISK_GROUP_CSV_FIELDS.map((field) => [field, (group: RiskGroupJson) => group[field]])),
  rules: ({ rules }) => rules.join(' | '),
};
