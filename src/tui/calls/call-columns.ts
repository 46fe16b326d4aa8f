import { getEventProjectName } from '../../analysis/groups.ts';
import type { Call } from '../../calls/model.ts';
import { asCode, asStyled, type Text } from '../../document/blocks.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { summarizeToolInput } from '../../transcript/tool-input.ts';
import {
  findFileNameRanges,
  findRiskRanges,
  removeProjectCd,
  toProjectRelativePath,
} from '../../views/calls/action-excerpt.ts';
import { CAUSE_LABELS, VERDICT_STYLES } from '../../views/calls/call-messages.ts';
import {
  createCallColumns,
  formatCallAction,
  formatCallCauses,
  formatCallHookNames,
} from '../../views/calls/call-table.ts';
import { findImplicitFile } from '../../views/risks/risk-command.ts';
import { createTimeColumn, type RowColumn } from '../row-table.ts';
import { isFaulted } from '../snapshot.ts';
import { getEffectiveInput, truncateValue } from './call-preview.ts';
import { formatRiskLabels } from './risk-labels.ts';
import { formatOutcomeLabel } from './verdict-labels.ts';

/** The minimum list widths for showing seconds, and for showing each cause's limit or exit code. */
const [SECONDS_MIN_WIDTH, CAUSE_DETAIL_MIN_WIDTH] = [110, 150];

/** Formats the action of `call` for a list row. */
export function formatRowAction(call: Call, evidence: Evidence): Text {
  const input = truncateValue(getEffectiveInput(call, evidence));
  const action = summarizeToolInput(call.tool, input);
  const relativeAction = call.tool === 'Bash' ? removeProjectCd(action, call) : toProjectRelativePath(action, call);
  const [risk] = evidence.risks.getRisks(call);
  const implicitFile = risk && findImplicitFile(risk, call);
  const findKeptRanges =
    call.tool === 'Bash' ? risk && ((text: string) => findRiskRanges(text, risk)) : findFileNameRanges;
  return [
    evidence.readUpdatedInput(call) && '(rewritten) ',
    implicitFile && [implicitFile, ', by: '],
    relativeAction === action
      ? formatCallAction(call, input, risk)
      : { ...asCode(relativeAction, 'strong'), findKeptRanges },
  ];
}

/**
 * Returns the columns for `calls`, sized for one line per call. The action and the hook have priority, and a column
 * that has the same value for every call is omitted.
 */
export function createCallListColumns(calls: readonly Call[], evidence: Evidence, width: number): RowColumn<Call>[] {
  const { project, action, hook, cause } = createCallColumns(evidence, (call: Call) => call);
  const labels = [...new Set(calls.map(formatOutcomeLabel))];
  const firstProjectName = calls[0] && getEventProjectName(calls[0]);
  const hookWidth = estimateColumnWidth(calls, formatCallHookNames);
  // The tool name shows whether a path was read or written. A shell command needs none.
  const formatActionCell = (call: Call) => {
    const risks = evidence.risks.getRisks(call);
    return [
      risks.length > 0 && [asStyled('dim', '['), formatRiskLabels(risks), asStyled('dim', '] ')],
      call.tool !== 'Bash' && `${call.tool} `,
      formatRowAction(call, evidence),
    ];
  };
  // The outcome column says what stopped a call. A narrow list leaves exit codes and other details to the preview.
  const formatCauseCell = (call: Call) => {
    if (width >= CAUSE_DETAIL_MIN_WIDTH && call.outcome !== 'stopped') return formatCallCauses(call);
    return [...new Set(call.faults.map((fault) => CAUSE_LABELS[fault.cause]))].join(', ');
  };
  const causeWidth = Math.max('Hook failure'.length, estimateColumnWidth(calls, formatCauseCell));
  return [
    createTimeColumn(calls, (call) => call.time, width >= SECONDS_MIN_WIDTH),
    (labels.length > 1 || calls[0]?.outcome === 'stopped') && {
      title: 'Outcome',
      getCell: (call) => asStyled(VERDICT_STYLES[call.verdict], formatOutcomeLabel(call)),
      preferredWidth: Math.max(...labels.map(({ length }) => length)),
    },
    calls.some((call) => getEventProjectName(call) !== firstProjectName) && { ...project, dropPriority: 4 },
    { ...action, getCell: formatActionCell, preferredWidth: 100, minWidth: Math.floor(width * 0.55) },
    calls.some(formatCallHookNames) && {
      ...hook,
      minWidth: Math.min(hookWidth, Math.floor(width / 6)),
      dropPriority: 1,
      preferredWidth: hookWidth,
    },
    calls.some(formatCauseCell) && {
      ...cause,
      title: width < CAUSE_DETAIL_MIN_WIDTH || calls.every(isFaulted) ? 'Hook failure' : 'Details',
      getCell: (call) => asStyled(VERDICT_STYLES[call.verdict], formatCauseCell(call)),
      minWidth: width < CAUSE_DETAIL_MIN_WIDTH ? 15 : 28,
      dropPriority: 2,
      preferredWidth: causeWidth,
    },
  ];
}

/**
 * Estimates a column's width. Calls that are stopped or not clear are sampled separately, because few other calls have
 * a hook or a cause.
 */
function estimateColumnWidth(calls: readonly Call[], getText: (call: Call) => string): number {
  const notableCalls = calls.filter((call) => call.verdict !== 'clear' || call.outcome === 'stopped').slice(0, 500);
  return Math.min(32, Math.max(4, ...[...notableCalls, ...calls.slice(0, 200)].map((call) => getText(call).length)));
}
