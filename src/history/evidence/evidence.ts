import type { Call } from '../../calls/model.ts';
import type { CustomRule } from '../../settings/custom-rules.ts';
import type { CallRisks, RiskSources } from '../call-risks.ts';
import type { FileNameMatch } from '../file-matcher.ts';
import type { Filter } from '../filter.ts';
import type { FileMatch } from '../match.ts';
import { PayloadReader } from './payload-reader.ts';

/** A `PayloadReader` together with the risks of the calls that it reads. */
export interface Evidence extends PayloadReader {
  readonly risks: CallRisks;
  /** Returns a matcher for `filter.files`. Like `risks`, it needs the shell parser, which is loaded lazily. */
  createFileMatcher(filter: Filter, flagPattern?: RegExp): (call: Call) => FileMatch;
  /** Returns a function that lists a call's changes to any path named like one of `filter.files`. */
  createFileNameMatcher(filter: Filter, flagPattern?: RegExp): (call: Call) => FileNameMatch[];
}

/**
 * Loads the risk rules and returns an `Evidence`, which the caller must close. `getSources` returns the latest
 * classified history. `hasRiskFlags` is true if the scan was given `RISK_SCREENER`.
 */
export async function loadEvidence(
  getSources: () => RiskSources,
  hasRiskFlags = false,
  customRules: readonly CustomRule[] = [],
): Promise<Evidence> {
  const { RiskEvaluator } = await import('../risk-evaluator.ts');
  const { createFileMatcher, createFileNameMatcher } = await import('../file-matcher.ts');
  const customRuleMatcher =
    customRules.length > 0
      ? new (await import('../../risks/custom-rule-matcher.ts')).CustomRuleMatcher(customRules)
      : undefined;
  const payloads = new PayloadReader();
  return Object.assign(payloads, {
    risks: new RiskEvaluator(payloads, getSources, hasRiskFlags, customRuleMatcher),
    createFileMatcher: (filter: Filter, flagPattern?: RegExp) => createFileMatcher(filter, payloads, flagPattern),
    createFileNameMatcher: (filter: Filter, flagPattern?: RegExp) =>
      createFileNameMatcher(filter, payloads, flagPattern),
  });
}
