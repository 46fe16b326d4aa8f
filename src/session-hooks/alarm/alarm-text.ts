import type { Call, Fault } from '../../calls/model.ts';
import { createSentence, type Text } from '../../document/blocks.ts';
import type { Redactor } from '../../document/redact/redactor.ts';
import { renderTerminal } from '../../document/terminal/terminal.ts';
import { DocumentView } from '../../document/view.ts';
import type { CallRisks } from '../../history/call-risks.ts';
import type { SelectionEvidence } from '../../history/select-calls.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';
import { formatFailure } from '../../views/calls/call-messages.ts';
import { formatActionWithRiskPrefix } from '../../views/calls/call-table.ts';
import { formatRiskLabel, partitionByHighRisk } from '../../views/calls/risk-messages.ts';
import { truncateMessageLine } from '../format-message-line.ts';

const MAX_CALL_COUNT = 5;
const MAX_HIGH_RISK_CALL_COUNT = 12;
const MAX_FAULT_COUNT = 3;
/** Claude Code shows the message in a terminal of unknown width. */
const TERMINAL_OPTIONS = { width: 110, isColorEnabled: false };

/**
 * Formats the end-of-turn message. It lists up to `MAX_HIGH_RISK_CALL_COUNT` high-risk calls, then other calls up to a
 * total of `MAX_CALL_COUNT`, and counts the rest.
 */
export function formatAlarmText(
  calls: Call[],
  inputs: SelectionEvidence,
  includesInterruptedTurn: boolean,
  redactor: Redactor | undefined,
): string {
  const turnPhrase = includesInterruptedTurn ? 'in this turn or an interrupted one before it' : 'in this turn';
  const ungatedCount = calls.filter(({ verdict }) => verdict === 'ungated').length;
  const faultLines = [...new Set(calls.flatMap((call) => call.faults.map(formatFaultLine)))];
  const sessionId = calls[0]?.context.session.id ?? '';
  const buildOverflowBlock = (count: number, noun: string, suffix = '') =>
    count > 0 && createSentence(`  … and ${formatCountWithNoun(count, noun)}${suffix}`);
  const [highRiskCalls, otherCalls] = partitionByHighRisk(calls, inputs.risks);
  const visibleCalls = [
    ...selectWorstCalls(highRiskCalls, MAX_HIGH_RISK_CALL_COUNT, inputs.risks),
    ...selectWorstCalls(otherCalls, Math.max(0, MAX_CALL_COUNT - highRiskCalls.length), inputs.risks),
  ];
  const omittedHighRiskCount = highRiskCalls.length - MAX_HIGH_RISK_CALL_COUNT;
  const highRiskSuffix = omittedHighRiskCount > 0 ? `, ${formatCount(omittedHighRiskCount)} with a high risk` : '';
  const formatCallRow = (call: Call): Text => [
    inputs.risks.getRisks(call).length > 0 && ['[', formatRiskLabel(inputs.risks.getRisks(call)), '] '],
    `${call.tool}${call.context.agent ? ' (subagent)' : ''}`,
    ungatedCount > 0 && call.verdict === 'unresolved' ? ' (may have run): ' : ': ',
    formatActionWithRiskPrefix(call, inputs),
  ];
  const blocks = [
    createSentence(formatHeadline(ungatedCount, calls.length - ungatedCount, turnPhrase)),
    faultLines
      .slice(0, MAX_FAULT_COUNT)
      .map((line) => createSentence({ singleLine: line, maxWidth: 2 * TERMINAL_OPTIONS.width })),
    buildOverflowBlock(faultLines.length - MAX_FAULT_COUNT, 'more failure'),
    visibleCalls.map((call) =>
      createSentence(['  ', { singleLine: formatCallRow(call), maxWidth: TERMINAL_OPTIONS.width - 2 }]),
    ),
    buildOverflowBlock(calls.length - visibleCalls.length, 'more call', highRiskSuffix),
    // The user may paste this command into a shell, so it includes the session ID prefix only if that is hexadecimal.
    createSentence(
      `For details, run: ungated list${/^[\da-f]{8}/i.test(sessionId) ? ` --session ${sessionId.slice(0, 8)}` : ''}`,
    ),
  ];
  const view = new DocumentView({ redactor });
  view.previewBlocks(blocks, 0);
  return [...renderTerminal(blocks, view, { ...TERMINAL_OPTIONS, width: Number.POSITIVE_INFINITY })]
    .map(truncateMessageLine)
    .join('\n');
}

function formatHeadline(ungatedCount: number, unresolvedCount: number, turnPhrase: string): string {
  const unresolvedExplanation = `a hook failed, and the transcript does not show whether ${unresolvedCount === 1 ? 'the call' : 'the calls'} ran`;
  if (ungatedCount === 0)
    return `ungated: ${formatCountWithNoun(unresolvedCount, 'call')} may have run ungated ${turnPhrase}: ${unresolvedExplanation}.`;
  const explanation = ungatedCount === 1 ? 'it ran although its hook failed' : 'they ran although their hook failed';
  const headline = `ungated: ${formatCountWithNoun(ungatedCount, 'call')} ran ungated ${turnPhrase}: ${explanation}.`;
  if (unresolvedCount === 0) return headline;
  return `${headline} ${formatCountWithNoun(unresolvedCount, 'more call')} may have run ungated: ${unresolvedExplanation}.`;
}

/**
 * Returns at most `maxCount` of `calls`, in their original order. Calls with a risk take precedence, and each
 * combination of risk rules gets one call before any gets a second, so that a repeated command cannot hide another.
 */
function selectWorstCalls(calls: Call[], maxCount: number, risks: CallRisks): Call[] {
  const callsByRules = Map.groupBy(calls, (call) =>
    risks
      .getRisks(call)
      .map(({ rule }) => rule)
      .join(),
  );
  const rankedCalls = [...callsByRules]
    .flatMap(([rules, group]) => group.map((call, index) => ({ call, rank: rules ? index : calls.length + index })))
    .sort((a, b) => a.rank - b.rank);
  const selectedCalls = new Set(rankedCalls.slice(0, maxCount).map(({ call }) => call));
  return calls.filter((call) => selectedCalls.has(call));
}

function formatFaultLine(fault: Fault): string {
  const { notice, spawn, basis } = fault;
  const inferredSuffix =
    basis === 'inferred' ? ` (inferred${spawn ? ' from earlier in this session' : ', not recorded'})` : '';
  return `${notice.hook} ${formatFailure(fault, undefined)}${inferredSuffix}.`;
}
