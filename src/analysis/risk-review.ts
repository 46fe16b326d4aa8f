import { GATE_STATES, type GateState } from '../calls/gate.ts';
import { type Call, compareByTime, type Session } from '../calls/model.ts';
import { type CallRisks, hasHighRisk, isRiskRequested } from '../history/call-risks.ts';
import { FINDING_VERDICTS, type Filter } from '../history/filter.ts';
import type { Selection } from '../history/select-calls.ts';
import { compareByLevel, type RiskLevel } from '../risks/level.ts';
import { DETOUR_RULE, RISK_NAMES } from '../risks/registry.ts';
import type { Risk } from '../risks/risk.ts';
import type { AcceptedRisk } from '../settings/config-file.ts';

/** A call, with those of its risks that the filter requests and the config does not accept. */
export interface RiskyCall {
  call: Call;
  risks: Risk[];
}

export interface RuleSummary {
  rule: string;
  callCount: number;
  /** The level of the rule's most severe match. */
  level: RiskLevel;
  highRiskCount: number;
  ungatedCount: number;
  gateCounts: Record<GateState, number>;
}

export interface RiskReview {
  /** Sorted by severity, most severe first. */
  riskyCalls: RiskyCall[];
  ruleSummaries: RuleSummary[];
  /** The risky calls that `riskyCalls` omits because they were stopped. */
  omittedStoppedCalls: RiskyCall[];
  /** The length of `omittedStoppedCalls`. */
  stoppedCallCount: number;
  acceptedRisks: (AcceptedRisk & { callCount: number })[];
}

export const isDetour = ({ risks }: RiskyCall): boolean => risks.some(({ rule }) => rule === DETOUR_RULE.name);
export const hasFailedOpen = ({ call }: RiskyCall): boolean => FINDING_VERDICTS.includes(call.verdict);

const GATE_RANKS: Record<GateState, number> = { none: 2, unknown: 3, configured: 3, seen: 3 };

/** Returns the sort key of `riskyCall`. A lower rank is more severe. */
function computeRank(riskyCall: RiskyCall): number {
  const { outcome, gateState } = riskyCall.call;
  const tier =
    outcome === 'stopped' ? 4 : hasFailedOpen(riskyCall) ? 0 : isDetour(riskyCall) ? 1 : GATE_RANKS[gateState];
  const isLow = riskyCall.risks.every(({ level }) => level === 'low');
  return (isLow ? 10 : 0) + 2 * tier + (hasHighRisk(riskyCall.risks) ? 0 : 1);
}

export const includesStoppedCalls = ({ all, verdicts, outcomes, stoppedBy }: Filter): boolean =>
  Boolean(all || verdicts || outcomes || stoppedBy);

export function reviewRisks(
  { calls, filter }: Selection,
  callRisks: CallRisks,
  config: { findAcceptedRisk(rule: string, session: Session): AcceptedRisk | undefined },
): RiskReview {
  const includesStopped = includesStoppedCalls(filter);
  const riskyCalls: RiskyCall[] = [];
  const acceptances: AcceptedRisk[] = [];
  const omittedStoppedCalls: RiskyCall[] = [];
  for (const call of calls) {
    // Input validation rejects a malformed call before any guard sees it, so the call is no attempt that was stopped.
    if (call.stoppedBy === 'validation' && !includesStopped) continue;
    const requestedRisks = callRisks.getRisks(call).filter((risk) => isRiskRequested(risk, filter.risks));
    if (requestedRisks.length === 0) continue;
    const isOmitted = call.outcome === 'stopped' && !includesStopped;
    const risks = requestedRisks.filter(({ rule }) => {
      const acceptance = config.findAcceptedRisk(rule, call.context.session);
      if (acceptance && !isOmitted) acceptances.push(acceptance);
      return !acceptance;
    });
    if (risks.length > 0) (isOmitted ? omittedStoppedCalls : riskyCalls).push({ call, risks });
  }
  riskyCalls.sort((a, b) => computeRank(a) - computeRank(b) || compareByTime(b.call, a.call));
  const acceptedRisks = [...Map.groupBy(acceptances, (acceptance) => acceptance)].map(([acceptance, { length }]) => ({
    ...acceptance,
    callCount: length,
  }));
  return {
    riskyCalls,
    ruleSummaries: [
      ...new Set([...RISK_NAMES, ...riskyCalls.flatMap(({ risks }) => risks.map(({ rule }) => rule))]),
    ].flatMap((rule) => summarizeRule(rule, riskyCalls) ?? []),
    omittedStoppedCalls,
    stoppedCallCount: omittedStoppedCalls.length,
    acceptedRisks,
  };
}

function summarizeRule(rule: string, riskyCalls: RiskyCall[]): RuleSummary | undefined {
  const gateCounts = Object.fromEntries(GATE_STATES.map((state) => [state, 0])) as RuleSummary['gateCounts'];
  const summary: RuleSummary = { rule, level: 'low', callCount: 0, highRiskCount: 0, ungatedCount: 0, gateCounts };
  for (const { call, risks } of riskyCalls) {
    const risk = risks.find((candidate) => candidate.rule === rule);
    if (!risk) continue;
    summary.callCount++;
    if (compareByLevel(risk, summary) < 0) summary.level = risk.level;
    gateCounts[call.gateState]++;
    if (risk.level === 'high') summary.highRiskCount++;
    if (call.verdict === 'ungated') summary.ungatedCount++;
  }
  return summary.callCount > 0 ? summary : undefined;
}
