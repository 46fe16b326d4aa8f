import type { Call } from '../../calls/model.ts';
import { asVerbatim, type Blocks, createSentence, joinText, type Text } from '../../document/blocks.ts';
import { type CallRisks, hasHighRisk } from '../../history/call-risks.ts';
import type { Risk } from '../../risks/risk.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';

export const RISK_STYLES = { high: 'bad', medium: 'warning', low: 'dim' } as const;

export function formatRiskLabel(risks: readonly Risk[]): Text {
  return joinText(
    risks.map(({ rule, level }) => asVerbatim(rule, RISK_STYLES[level])),
    ', ',
  );
}

/** Splits `calls` into those with a high risk and the others, and preserves their order. */
export function partitionByHighRisk(
  calls: readonly Call[],
  risks: CallRisks,
): [highRiskCalls: Call[], otherCalls: Call[]] {
  const groups = Map.groupBy(calls, (call) => hasHighRisk(risks.getRisks(call)));
  return [groups.get(true) ?? [], groups.get(false) ?? []];
}

/** Builds the sentence that follows the summary and names the high-risk rules that `calls` match. */
export function buildHighRiskBlocks(calls: readonly Call[], risks: CallRisks): Blocks {
  const [highRiskCalls] = partitionByHighRisk(calls, risks);
  const highRisks = highRiskCalls.flatMap((call) => risks.getRisks(call).filter(({ level }) => level === 'high'));
  const ruleLabels = [...Map.groupBy(highRisks, ({ rule }) => rule)].map(([rule, ruleRisks]) =>
    ruleRisks.length > 1 ? `${rule} (${formatCount(ruleRisks.length)})` : rule,
  );
  const partialSubject = formatCountWithNoun(highRiskCalls.length, 'of these calls has', 'of these calls have');
  const subject = calls.length === 1 ? 'It has' : highRiskCalls.length === calls.length ? 'Each has' : partialSubject;
  return highRiskCalls.length > 0 && createSentence(`${subject} a high risk: ${ruleLabels.join(', ')}.`, 'bad');
}

/** Builds the sentence that explains the row order, if listing high-risk calls first changes the order of `calls`. */
export function buildSortOrderBlocks(calls: readonly Call[], risks: CallRisks): Blocks {
  const [highRiskCalls] = partitionByHighRisk(calls, risks);
  const isReordered = highRiskCalls.some((call, index) => call !== calls[index]);
  return (
    isReordered &&
    createSentence('High-risk calls are listed first, then the others in order of time, with repeats folded.')
  );
}
