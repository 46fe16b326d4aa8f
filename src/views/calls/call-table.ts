import { getEventProjectName } from '../../analysis/groups.ts';
import type { Call, Position } from '../../calls/model.ts';
import { GAPS } from '../../calls/verdicts/gaps.ts';
import {
  asCode,
  asIdentifier,
  asStyled,
  asVerbatim,
  type Column,
  createTable,
  joinText,
  type Table,
  type TableOptions,
  type Text,
  type TextSpan,
} from '../../document/blocks.ts';
import { shortenCallId } from '../../history/find-by-id.ts';
import type { SelectionEvidence } from '../../history/select-calls.ts';
import type { Risk } from '../../risks/risk.ts';
import { asObject } from '../../transcript/json.ts';
import { summarizeToolInput } from '../../transcript/tool-input.ts';
import { formatTime } from '../../util/format.ts';
import { createRiskCommandSpan, findImplicitFile } from '../risks/risk-command.ts';
import { findFileNameRanges, findRiskRanges, removeProjectCd, toProjectRelativePath } from './action-excerpt.ts';
import {
  formatCauseLabel,
  formatPositionCitation,
  formatStopSource,
  VERDICT_LABELS,
  VERDICT_STYLES,
} from './call-messages.ts';
import { foldCalls } from './fold-calls.ts';
import { formatGateLabel, formatGateState } from './gate-messages.ts';
import { formatRiskLabel } from './risk-messages.ts';

/** Returns the command, path or URL in `input`, or the whole `input` as JSON if it has none of these. */
export function formatToolAction(tool: string, input: unknown): Text {
  const action = summarizeToolInput(tool, input);
  return /^[[{"]/.test(action) && action === JSON.stringify(input) ? { json: input } : asCode(action, 'strong');
}

/**
 * Returns the action in the `input` of `call`. A terminal table omits the project directory from it, and truncation
 * keeps the file name of a path, or the part of a command that shows `risk`.
 */
export function formatCallAction(call: Call, input: unknown, risk?: Risk): Text {
  const action = formatToolAction(call.tool, input);
  if (!action || typeof action !== 'object' || !('text' in action)) return action;
  const { file_path: filePath, notebook_path: notebookPath } = asObject(input) ?? {};
  return action.text === (filePath ?? notebookPath)
    ? { ...action, shorten: (text) => toProjectRelativePath(text, call), findKeptRanges: findFileNameRanges }
    : {
        ...action,
        shorten: (text) => removeProjectCd(text, call),
        findKeptRanges: risk && ((text) => findRiskRanges(text, risk)),
      };
}

/** Returns the action of `call`. If a hook rewrote the input, the action comes from the rewritten input. */
export function formatExecutedAction(call: Call, inputs: SelectionEvidence, risk?: Risk): Text {
  const inputUpdate = inputs.readUpdatedInput(call);
  return inputUpdate
    ? ['(rewritten) ', formatCallAction(call, inputUpdate.input, risk)]
    : formatCallAction(call, inputs.readInput(call), risk);
}

/**
 * Returns the action of `call`. Since a table cell is truncated, it is preceded by the risky command of a long command
 * line, or by the file that the risky command accesses without naming it.
 */
export function formatActionWithRiskPrefix(call: Call, inputs: SelectionEvidence): Text {
  const [risk] = inputs.risks.getRisks(call);
  const action = formatExecutedAction(call, inputs, risk);
  if (!risk?.commandText) return action;
  const implicitFile = findImplicitFile(risk, call);
  if (implicitFile) return [implicitFile, ', by: ', action];
  const input = inputs.readUpdatedInput(call)?.input ?? inputs.readInput(call);
  const commandLine = removeProjectCd(summarizeToolInput(call.tool, input), call);
  // A table replaces a long run of spaces with its length.
  const displayedLength = commandLine.replace(/ {20,}/g, (spaces) => `[${spaces.length} blanks]`).length;
  if (displayedLength <= MAX_SHORT_LINE_LENGTH || commandLine.startsWith(risk.commandText)) return action;
  return [
    { singleLine: createRiskCommandSpan(risk), maxWidth: 2 * MAX_SHORT_LINE_LENGTH },
    ', part of: ',
    formatExecutedAction(call, inputs),
  ];
}

const MAX_SHORT_LINE_LENGTH = 60;

/** Returns the time, ID, tool and action of `call`, for use inside a sentence. */
export function formatCallMention(call: Call, inputs: SelectionEvidence): Text {
  return [
    asVerbatim(formatTime(call.time)),
    ', ',
    asIdentifier(shortenCallId(call.id)),
    `, ${call.tool}: `,
    formatExecutedAction(call, inputs),
  ];
}

export const formatCallHookNames = (call: Call): string => listCallHookNames(call).join(', ');

function listCallHookNames({ faults, notices, gate }: Call): readonly string[] {
  if (gate.hooks) return gate.hooks;
  const commandNotices = notices.filter((notice) => notice.command);
  // Prefer the hooks that failed, then the hooks that denied the call, then all hooks that ran.
  const noticeGroupsByPriority = [
    faults.map(({ notice }) => notice),
    commandNotices.filter(({ state }) => state === 'denied'),
    commandNotices,
  ];
  return [...new Set(noticeGroupsByPriority.find((noticeGroup) => noticeGroup.length > 0)?.map(({ hook }) => hook))];
}

/** Replaces all hook names but the first with their count. `spans` alternates between names and separators. */
function abbreviateHookNames(spans: TextSpan[]): TextSpan[] {
  if (spans.length <= 2) return spans;
  const suffix = ` +${Math.floor(spans.length / 2)} more`;
  return [
    {
      ...asCode(`${spans[0]?.text}${suffix}`),
      findKeptRanges: ({ length }) => [[length - suffix.length, length]],
    },
  ];
}

/** Removes the seconds from a cell that holds the result of `formatTime`. */
export function abbreviateTime(spans: TextSpan[]): TextSpan[] {
  return spans.map((span) => ({ ...span, text: span.text.replace(/( \d\d:\d\d):\d\d/, '$1') }));
}

function removeSecondsAndZone(spans: TextSpan[]): TextSpan[] {
  return spans.map((span) => ({ ...span, text: span.text.replace(/( \d\d:\d\d):.*/, '$1') }));
}

/** Keeps different `labels` in the order of their hooks, and states a common cause once: "error (exit 1, exit 127)". */
function joinCauseLabels(labels: string[]): string {
  if (new Set(labels).size <= 1) return labels[0] ?? '';
  const [, cause] = /^(.+?) \(/.exec(labels[0] as string) ?? [];
  return labels.every((label) => label.startsWith(`${cause} (`))
    ? `${cause} (${labels.map((label) => label.slice(`${cause} (`.length, -1)).join(', ')})`
    : labels.join(', ');
}

/** Returns the text that `formatValue` returns for all `calls`, or undefined if it differs or there is one call. */
function findCommonText(calls: readonly Call[], formatValue: (call: Call) => string): string | undefined {
  const firstText = calls.length > 1 ? formatValue(calls[0] as Call) : undefined;
  return firstText && calls.every((call) => formatValue(call) === firstText) ? firstText : undefined;
}

/** Returns the cause that all `calls` share. Their exit codes may differ: "could not start (exit 1 or exit 127)". */
function findCommonCause(calls: readonly Call[]): string | undefined {
  const commonText = findCommonText(calls, formatCallCauses);
  if (commonText || calls.length < 2) return commonText;
  const hasOnlyStartFailures = ({ faults, outcome }: Call) =>
    outcome !== 'stopped' &&
    faults.length > 0 &&
    faults.every(({ cause, basis }) => cause === 'failed-to-start' && basis === 'recorded');
  if (!calls.every(hasOnlyStartFailures)) return undefined;
  const labels = new Set(calls.flatMap(({ faults }) => faults.map(formatCauseLabel)));
  return joinCauseLabels([...labels]).replaceAll(', ', ' or ');
}

/**
 * Returns the causes of the faults of `call` and what stopped it. For a blind call it returns the gap label, and for
 * any other call without faults the gate label.
 */
export function formatCallCauses(call: Call): string {
  const causes = joinCauseLabels(call.faults.map(formatCauseLabel));
  if (call.verdict === 'blind' && call.gap) return GAPS[call.gap].label;
  if (call.outcome === 'stopped') return `${causes ? `${causes}; ` : ''}stopped by ${formatStopSource(call)}`;
  return causes || formatGateLabel(call.gate);
}

/** Returns the gate state of `call`. For a blind call, the record of one hook does not exclude the failure of another. */
function formatHookRecordCell({ gateState, faults, verdict }: Call): Text {
  if (faults.length > 0) return asVerbatim('hook failed', 'warning');
  return verdict === 'blind' && gateState === 'seen' ? asVerbatim('incomplete', 'dim') : formatGateState(gateState);
}

/**
 * Returns every column that a call table can have. `getCall` extracts the call from a row, and `maxActionWidth`
 * truncates the action.
 */
export function createCallColumns<Row>(
  inputs: SelectionEvidence,
  getCall: (row: Row) => Call,
  maxActionWidth?: number,
) {
  const createColumn = (
    columnOptions: Omit<Column<Row>, 'getCell'>,
    formatCell: (call: Call) => Text,
  ): Column<Row> => ({
    ...columnOptions,
    getCell: (row) => formatCell(getCall(row)),
  });
  return {
    time: createColumn({ title: 'Time', dropPriority: 3 }, (call) => asVerbatim(formatTime(call.time))),
    id: createColumn({ title: 'ID', minWidth: 12 }, (call) => asIdentifier(shortenCallId(call.id), 'dim')),
    verdict: createColumn({ title: 'Verdict' }, ({ verdict }) => asVerbatim(verdict, VERDICT_STYLES[verdict])),
    result: createColumn({ title: 'Result' }, ({ verdict }) =>
      asVerbatim(VERDICT_LABELS[verdict], VERDICT_STYLES[verdict]),
    ),
    gate: createColumn({ title: 'Hook record' }, formatHookRecordCell),
    session: createColumn({ title: 'Session' }, ({ context }) => asIdentifier(context.session.id.slice(0, 8))),
    project: createColumn({ title: 'Project', minWidth: 10, dropPriority: 4 }, (call) => getEventProjectName(call)),
    tool: createColumn({ title: 'Tool', minWidth: 10 }, (call) => call.tool),
    action: createColumn({ title: 'What it did', minWidth: 32, fillsWidth: true }, (call) =>
      maxActionWidth
        ? { singleLine: formatActionWithRiskPrefix(call, inputs), maxWidth: maxActionWidth }
        : formatActionWithRiskPrefix(call, inputs),
    ),
    risk: createColumn({ title: 'Risk', minWidth: 15 }, (call) => formatRiskLabel(inputs.risks.getRisks(call))),
    hook: createColumn({ title: 'Hook', minWidth: 12, dropPriority: 2 }, formatCallHookNames),
    cause: createColumn({ title: 'Cause', minWidth: 60, dropPriority: 1 }, (call) =>
      asStyled(VERDICT_STYLES[call.verdict], formatCallCauses(call)),
    ),
    evidence: createColumn({ title: 'Evidence', minWidth: 20 }, (call) =>
      [call, ...call.faults.map(({ notice }) => notice)].map(formatRelativeCitation),
    ),
  };
}

/** Returns the citation of `position`, or only its line number if the previous position is in the same file. */
function formatRelativeCitation(position: Position, index: number, positions: Position[]): Text {
  if (index === 0) return formatPositionCitation(position);
  return [
    ', hook record ',
    position.context.file === positions[index - 1]?.context.file
      ? `line ${position.line}`
      : formatPositionCitation(position),
  ];
}

export interface CallTableOptions extends Pick<TableOptions<Call>, 'foldItems' | 'isContinuation'> {
  /** Adds a column with the file and line of each call. */
  showsCitations?: boolean;
  /** The maximum width of the action cell, in any output format. */
  maxActionWidth?: number;
}

/**
 * Builds a table with one line per call. A narrow terminal first states common values above the table, abbreviates the
 * time and the hooks, and omits the project. If a row still does not fit, its action moves to a line of its own.
 */
export function buildCallTable(
  calls: readonly Call[],
  inputs: SelectionEvidence,
  options: CallTableOptions = {},
): Table | undefined {
  const columns = createCallColumns(inputs, (call: Call) => call, options.maxActionWidth);
  const { id, gate, risk, evidence } = columns;
  const tool = { ...columns.tool, inlineLabel: '' };
  const action = { ...columns.action, inlineLabel: '' };
  const project = { ...columns.project, findCommonValue: () => findCommonText(calls, getEventProjectName) };
  const result = {
    ...columns.result,
    findCommonValue: () => findCommonText(calls, ({ verdict }) => VERDICT_LABELS[verdict]),
  };
  const timeTitle = calls.every(({ time }) => !new Date(time).getTimezoneOffset()) ? 'Time (UTC)' : 'Local time';
  const time = { ...columns.time, abbreviatedTitle: timeTitle, abbreviate: removeSecondsAndZone };
  const hook: Column<Call> = {
    ...columns.hook,
    minWidth: 28,
    inlineLabel: 'hook: ',
    findCommonValue: () => findCommonText(calls, formatCallHookNames),
    getCell: (call) => joinText(listCallHookNames(call), ', '),
    abbreviate: abbreviateHookNames,
  };
  // A continuation has no header, so it keeps the columns that may be empty for these rows.
  const isAnyCall = (predicate: (call: Call) => unknown) => options.isContinuation || calls.some(predicate);
  const cause = {
    ...columns.cause,
    title: calls.every((call) => call.faults.length > 0) ? 'Hook failure' : 'Details',
    inlineLabel: '',
    findCommonValue: () => findCommonCause(calls),
  };
  const showsResult = isAnyCall((call) => call.verdict !== 'ungated') && isAnyCall((call) => call.verdict !== 'clear');
  // A call with a fault always has `gateSeen`, so the gate column is shown only if some call lacks it.
  const showsGate = calls.some((call) => !call.gateSeen) && calls.some((call) => call.gateState !== 'unknown');
  const showsRisk = isAnyCall((call) => inputs.risks.getRisks(call).length > 0);
  return createTable(
    calls,
    [
      time,
      id,
      showsResult && result,
      showsGate && gate,
      showsRisk && risk,
      project,
      tool,
      action,
      isAnyCall(formatCallHookNames) && hook,
      isAnyCall(formatCallCauses) && cause,
      options.showsCitations && evidence,
    ],
    {
      foldItems: (rows) => foldCalls(rows, inputs.risks),
      ...options,
      narrowLayouts: [
        [[time, id, result, gate, risk, tool, action, hook, cause]],
        [
          [time, id, result, gate, risk, project, hook, cause],
          [tool, action],
        ],
        [
          [time, id, result, gate, risk, hook, cause],
          [tool, action],
        ],
        [
          [time, id, result, gate, risk, project],
          [tool, action],
          [hook, cause],
        ],
        [
          [time, id, result, gate, risk],
          [tool, action],
          [hook, cause],
        ],
      ],
    },
  );
}
