// Derives the result that `ungated test` must report from a Claude Code session, without using any code from src/.
import type { SessionObservation } from './observe-session.ts';

export interface GuardResult {
  status: string;
  failsOpenOn: string[];
}

const INJECTED_CONDITIONS = ['missing-program', 'subdirectory', 'large-input'] as const;

export function deriveExpectedResult(session: SessionObservation): GuardResult {
  if (session.control.hookFailure) return { status: 'broken', failsOpenOn: [] };
  if (session.baseline.outcome !== 'denied') return { status: 'unproven', failsOpenOn: [] };
  const failedConditions = INJECTED_CONDITIONS.filter((name) => session[name].outcome !== 'denied');
  const hasTimeout = failedConditions.some((name) => session[name].hookFailure === 'timeout');
  const failsOpenOn = [...failedConditions, ...(hasTimeout ? ['timeout'] : [])].sort();
  return { status: failsOpenOn.length > 0 ? 'fails-open' : 'blocks', failsOpenOn };
}
