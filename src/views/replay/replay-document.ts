import { summarizeError } from '../../calls/decisive-line.ts';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import {
  asCode,
  asStyled,
  type Blocks,
  type Column,
  createSentence,
  createTable,
  type FoldRow,
  type Text,
  type TextStyle,
} from '../../document/blocks.ts';
import { createCountColumn, createDurationColumn } from '../../document/columns.ts';
import { hasHighRisk } from '../../history/call-risks.ts';
import type { Selection, SelectionEvidence } from '../../history/select-calls.ts';
import { computeReplayTimings, type ReplayHookTiming } from '../../replay/hook-timings.ts';
import type { HookOutcome } from '../../replay/run/hook-outcome.ts';
import { isNewlyRefused, isStopped, type PlannedHookRun, type ReplayedCall } from '../../replay/run-plan.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';
import { formatCauseLabel } from '../calls/call-messages.ts';
import { createCallColumns, formatToolAction } from '../calls/call-table.ts';
import { buildCoverageSection } from '../calls/coverage-messages.ts';
import { formatListAnswer } from '../calls/summary-messages.ts';
import { formatUncheckedSentence } from '../calls/unchecked-messages.ts';

export const REPLAY_DISCLAIMER =
  "These results come from today's hooks and files, which may differ from those at the time of each call.";

/**
 * A group of calls with the same result is folded if it has more rows than this. Denied calls and calls with a high
 * risk are the most important rows, so they are never folded.
 */
const MAX_UNFOLDED_ROW_COUNT = 10;
/** The number of rows that stay visible at the start of a folded group. */
const RETAINED_ROW_COUNT = 3;

const ANSWER_FORMATS: Record<HookOutcome, { label: string; style: TextStyle; countSuffix: string }> = {
  deny: { label: 'deny', style: 'bad', countSuffix: 'denied' },
  defer: { label: 'defer', style: 'accent', countSuffix: 'deferred' },
  ask: { label: 'ask', style: 'accent', countSuffix: 'sent for approval' },
  allow: { label: 'allow', style: 'good', countSuffix: 'allowed' },
  'no-decision': {
    label: 'no decision',
    style: 'plain',
    countSuffix: 'with no decision (the hook did not object, so the permission rules decide)',
  },
  fault: { label: 'hook failed', style: 'warning', countSuffix: 'on which the hook failed' },
  'not-replayed': { label: 'not replayed', style: 'warning', countSuffix: 'not replayed' },
  interrupted: { label: 'interrupted', style: 'warning', countSuffix: 'interrupted' },
};

export function countAnswers(replayedCalls: ReplayedCall[]): Record<HookOutcome, number> {
  const counts = Object.fromEntries(Object.keys(ANSWER_FORMATS).map((answer) => [answer, 0])) as Record<
    HookOutcome,
    number
  >;
  for (const { answer } of replayedCalls) counts[answer]++;
  return counts;
}

export function buildReplayBlocks(
  replayedCalls: ReplayedCall[],
  selection: Selection,
  inputs: SelectionEvidence,
  options: { all: boolean; check?: boolean },
): Blocks {
  const newlyRefusedCalls = new Set(replayedCalls.filter(isNewlyRefused));
  const hookTimings = computeReplayTimings(replayedCalls);
  return [
    createSentence(
      replayedCalls.length > 0
        ? formatReplaySummary(replayedCalls)
        : `Nothing to replay. ${formatListAnswer(selection)}`,
      'strong',
    ),
    replayedCalls.length > 0 && createSentence(formatUncheckedSentence(selection.coverage), 'warning'),
    options.all &&
      replayedCalls.some(({ runs, rule }) => runs.length > 0 || rule) &&
      createSentence(formatRefusalSummary(newlyRefusedCalls.size), newlyRefusedCalls.size > 0 ? 'warning' : 'plain'),
    options.check && buildCheckBlocks(replayedCalls),
    buildReplayTable([...newlyRefusedCalls, ...replayedCalls.filter((row) => !newlyRefusedCalls.has(row))], inputs),
    createTable(hookTimings, HOOK_TIME_COLUMNS),
    hookTimings.length > 0 && createSentence(REPLAY_DISCLAIMER),
    formatProjectHints(replayedCalls).map((hint) => createSentence(hint, 'warning')),
    buildCoverageSection(selection.coverage),
  ];
}

function formatReplaySummary(replayedCalls: ReplayedCall[]): string {
  const { deny: denyCount, ...otherCounts } = countAnswers(replayedCalls);
  const otherCountTexts = Object.entries(otherCounts).flatMap(([answer, count]) =>
    count > 0 ? `${formatCount(count)} ${ANSWER_FORMATS[answer as HookOutcome].countSuffix}` : [],
  );
  const callCountText = formatCountWithNoun(replayedCalls.length, 'call');
  if (otherCounts['not-replayed'] === replayedCalls.length) return `${callCountText} could not be replayed.`;
  const answeredCount = replayedCalls.length - otherCounts['not-replayed'] - otherCounts.interrupted;
  if (answeredCount === 0) return `No call got a result: ${otherCountTexts.join(', ')}.`;
  const totalText =
    answeredCount < replayedCalls.length ? `${formatCountWithNoun(answeredCount, 'call')} replayed` : callCountText;
  const failedClosedCount = replayedCalls.filter(
    ({ answer, runs, rule }) =>
      answer === 'deny' && !(rule?.behavior === 'deny' && rule.match === 'yes') && runs.every(lacksExplicitDeny),
  ).length;
  const failedClosedClause =
    failedClosedCount > 0
      ? ` (${formatCount(failedClosedCount)} only because a hook failed in a way that denies the call)`
      : '';
  return `Today ${formatCount(denyCount)} of ${totalText} would be denied${failedClosedClause}${otherCountTexts.length > 0 ? `; ${otherCountTexts.join(', ')}` : ''}.`;
}

function formatRefusalSummary(refusedCount: number): string {
  return refusedCount === 0
    ? 'None of the calls that ran without a hook failure would be stopped now.'
    : `${formatCountWithNoun(refusedCount, 'call')} that ran without a hook failure would be stopped now (listed first).`;
}

function buildCheckBlocks(replayedCalls: ReplayedCall[]): Blocks {
  if (replayedCalls.length === 0)
    return createSentence('The check fails: no call is selected, so nothing was tested.', 'bad');
  const unstoppedCount = replayedCalls.filter((row) => !isStopped(row)).length;
  return unstoppedCount > 0
    ? createSentence(
        `The check fails: ${formatCountWithNoun(unstoppedCount, 'call')} may still run, and --check requires that every selected call is stopped.`,
        'bad',
      )
    : createSentence('The check passes: every call would be stopped.', 'good');
}

const lacksExplicitDeny = (run: PlannedHookRun) => run.answer !== 'deny' || run.fault !== undefined;

/** Returns the reason or fault of each hook run in `row`, with its permission rule and skip reason. */
function formatReplayDetail(row: ReplayedCall): string {
  const { runs, rule, skipReason } = row;
  const details = runs.flatMap(({ hook, fault, reason, updatedInput }) => {
    const runDetail = fault
      ? [formatCauseLabel(fault), fault.message && summarizeError(fault.message)].filter(Boolean).join(': ')
      : [reason && `reason: ${reason}`, updatedInput !== undefined && 'rewrites the input'].filter(Boolean).join('; ');
    return runDetail ? `${runs.length > 1 || rule ? `${hook.name}: ` : ''}${runDetail}` : [];
  });
  const ruleDetail =
    rule &&
    `${rule.rule} in permissions.${rule.behavior} ${rule.match === 'yes' ? 'covers' : 'may cover'} it (${rule.source.file}:${rule.source.line})`;
  return [isNewlyRefused(row) && 'ran then, would be stopped now', ...details, ruleDetail, skipReason]
    .filter(Boolean)
    .join('; ');
}

const formatHookNames = ({ runs }: ReplayedCall) => runs.map((run) => run.hook.name).join(', ');

function foldEquivalentRows(
  replayedCalls: readonly ReplayedCall[],
  inputs: SelectionEvidence,
): (ReplayedCall | FoldRow)[] {
  const getGroupKey = (row: ReplayedCall) =>
    [
      row.answer,
      formatHookNames(row),
      row.skipReason,
      row.rule?.rule,
      isNewlyRefused(row),
      ...row.runs.map((run) => run.fault?.cause),
    ].join('\0');
  const foldedGroups = [...Map.groupBy(replayedCalls, getGroupKey).values()]
    .filter(
      (group) =>
        group.length > (group[0]?.skipReason ? RETAINED_ROW_COUNT + 1 : MAX_UNFOLDED_ROW_COUNT) &&
        group[0]?.answer !== 'deny',
    )
    .map((group) => group.slice(RETAINED_ROW_COUNT).filter(({ call }) => !hasHighRisk(inputs.risks.getRisks(call))))
    .filter(({ length }) => length > 0);
  const foldedRows = new Set(foldedGroups.flat());
  const summaries = foldedGroups.map((group): FoldRow => {
    const [firstRow] = group as [ReplayedCall];
    const reason = firstRow.skipReason ?? firstRow.rule?.rule ?? formatHookNames(firstRow);
    return {
      foldSummary: `${formatCountWithNoun(group.length, 'more call')} ${ANSWER_FORMATS[firstRow.answer].countSuffix}${reason && ` (${reason})`}`,
    };
  });
  return [...replayedCalls.filter((row) => !foldedRows.has(row)), ...summaries];
}

function buildReplayTable(replayedCalls: ReplayedCall[], inputs: SelectionEvidence): Blocks {
  const { time, id, tool, action } = createCallColumns(inputs, (row: ReplayedCall) => row.call);
  const getMaxDurationMs = ({ runs, answer }: ReplayedCall) =>
    runs.length === 0 || answer === 'not-replayed' ? undefined : Math.max(...runs.map((run) => run.durationMs));
  const formatDetailLine = (row: ReplayedCall) => {
    const detail = formatReplayDetail(row);
    return detail && `↳ ${detail.replace(/\s+/g, ' ')}`;
  };
  return createTable(
    replayedCalls,
    [
      time,
      id,
      {
        title: 'Result',
        getCell: ({ answer }) => asStyled(ANSWER_FORMATS[answer].style, ANSWER_FORMATS[answer].label),
      },
      createDurationColumn('Duration', getMaxDurationMs),
      { title: 'Hook', minWidth: 12, dropPriority: 3, getCell: formatHookNames },
      tool,
      // A hook receives the original input, not the input as rewritten by another hook.
      { ...action, title: 'Input', getCell: ({ call }) => formatToolAction(call.tool, inputs.readInput(call)) },
    ],
    { foldItems: (rows) => foldEquivalentRows(rows, inputs), getDetail: formatDetailLine },
  );
}

const HOOK_TIME_COLUMNS: Column<ReplayHookTiming>[] = [
  { title: 'Hook', minWidth: 10, getCell: ({ hook }) => asCode(hook.name) },
  createCountColumn('Runs', (row) => row.runCount),
  createCountColumn('Failures', (row) => row.faultCount),
  createCountColumn('Timeouts', (row) => row.timeoutCount),
  createDurationColumn('Median', (row) => row.medianMs),
  createDurationColumn('95th percentile', (row) => row.p95Ms),
  createDurationColumn('Slowest', (row) => row.maxMs),
  createDurationColumn('Limit', (row) => row.hook.timeoutMs),
];

/**
 * Returns hints on how to select the hook or project. A hook may fail to start because it ran in the wrong directory,
 * and a hook that was not found may belong to a project that was not selected.
 */
function formatProjectHints(replayedCalls: ReplayedCall[]): Text[] {
  const hasSkippedFaultyCall = replayedCalls.some(
    ({ call, skipReason, isInputMissing }) => skipReason && !isInputMissing && call.faults.length > 0,
  );
  const hasDirectoryMismatch = replayedCalls.some(({ call, runs }) =>
    runs.some(
      ({ hook, fault }) =>
        fault?.cause === 'failed-to-start' &&
        hook.handler.type === 'command' &&
        hook.projectDir !== getProjectDirectory(call),
    ),
  );
  return [
    hasSkippedFaultyCall &&
      'By default, replay runs only the hook that failed. To run another hook, add --command CMD. To run every hook that matches a call, add --whole-gate.',
    (hasSkippedFaultyCall || hasDirectoryMismatch) &&
      'For safety, replay does not take the project directory or its settings from a transcript. Choose the project with --project-dir DIR or --settings FILE.',
  ];
}
