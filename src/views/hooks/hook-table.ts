import type { HookRow } from '../../analysis/hooks/hook-health.ts';
import type { Cause } from '../../calls/failure.ts';
import {
  asCode,
  asStyled,
  asVerbatim,
  type Blocks,
  type Column,
  createTable,
  type FoldRow,
  joinText,
  type Text,
} from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { keepFirstRows } from '../../document/folding.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { formatCount, formatCountWithNoun, formatDuration, formatNameList, formatTime } from '../../util/format.ts';
import { formatCausePhrase, listHookStateLabels } from './hook-messages.ts';
import { MIN_HOOK_NAME_WIDTH } from './hook-names.ts';

const MAX_GATE_ROW_COUNT = 8;
const MAX_NON_GATE_ROW_COUNT = 2;
/** With at least this many gate rows, every non-gate row is folded, so that the output fits one screen. */
const LONG_TABLE_ROW_COUNT = 6;
/** The titles of the columns that a narrow terminal omits, in order of omission. */
const OPTIONAL_COLUMN_TITLES = ['Recorded runs', 'Last failure', 'Configured in', 'Limit', 'Matcher', 'Notes'];

function formatHookLimit({ timeoutMs, defaultTimeoutMs }: HookRow): string {
  const defaultLimitText = formatDuration(defaultTimeoutMs);
  if (timeoutMs === undefined) return 'unknown';
  return timeoutMs === defaultTimeoutMs ? `${defaultLimitText} (default)` : formatDuration(timeoutMs);
}

function formatMatcher({ configuredEntry }: HookRow): string {
  return configuredEntry
    ? `${configuredEntry.matcher || '*'}${configuredEntry.if ? ` if ${configuredEntry.if}` : ''}`
    : 'unknown';
}

const listCauseCounts = (causeCounts: HookRow['causeCounts']) =>
  Object.entries(causeCounts).map(([cause, count]) => `${formatCount(count)} ${formatCausePhrase(cause as Cause)}`);

function formatFaultCounts({ causeCounts, event, faults }: HookRow): Text {
  const countTexts = listCauseCounts(causeCounts);
  if (countTexts.length === 0) return '0';
  // The total comes first, so that it remains visible if the cell is truncated.
  const text = countTexts.length > 1 ? `${formatCount(faults.length)} (${countTexts.join(', ')})` : countTexts.join();
  return asStyled(isGateEvent(event) ? 'bad' : 'warning', text);
}

/** Returns the columns of the hook table, without those for which `rows` have no data. */
export function createHookColumns(rows: HookRow[], hasTranscripts: boolean): Column<HookRow>[] {
  const hasFaults = rows.some(({ faults }) => faults.length > 0);
  const hasConfiguredHooks = rows.some((row) => row.configuredEntry);
  const formatStateLabels = (row: HookRow) => listHookStateLabels(row, hasTranscripts).join(', ');
  const columns: (Column<HookRow> | false)[] = [
    { title: 'Hook', minWidth: MIN_HOOK_NAME_WIDTH, getCell: ({ hook }) => asCode(hook, 'strong') },
    new Set(rows.map(({ userDirectory }) => userDirectory)).size > 1 && {
      title: 'User',
      minWidth: 8,
      getCell: ({ userDirectory }) => asCode(userDirectory ?? '-'),
    },
    { title: 'Event', getCell: ({ event }) => event },
    hasConfiguredHooks && { title: 'Matcher', minWidth: 20, getCell: formatMatcher },
    rows.some(({ timeoutMs }) => timeoutMs !== undefined) && {
      title: 'Limit',
      getCell: formatHookLimit,
    },
    rows.some(({ noticeCount }) => noticeCount > 0) && createCountColumn('Recorded runs', (row) => row.noticeCount),
    hasFaults && { title: 'Failures', getCell: formatFaultCounts },
    rows.some(({ ungatedCallCount }) => ungatedCallCount > 0) &&
      createCountColumn('Ran ungated', (row) => (isGateEvent(row.event) ? row.ungatedCallCount : undefined)),
    hasFaults && {
      title: 'Last failure',
      getCell: ({ faults }) => asVerbatim(faults.length > 0 ? formatTime(faults.at(-1)?.time) : '-'),
    },
    rows.some(formatStateLabels) && { title: 'Notes', getCell: formatStateLabels },
    hasConfiguredHooks && {
      title: 'Configured in',
      minWidth: 24,
      getCell: (row) => (row.configuredEntry ? { citation: row.configuredEntry.source } : 'unknown'),
    },
  ];
  return columns
    .filter((column) => column !== false)
    .map((column) => ({
      ...column,
      dropPriority: OPTIONAL_COLUMN_TITLES.toReversed().indexOf(column.title) + 1 || undefined,
    }));
}

/**
 * Returns the gate rows and the non-gate rows that have faults, up to their limits. The other hooks cannot block a
 * call, so they are folded into a count.
 */
function foldHooks(rows: readonly HookRow[], hasTranscripts: boolean): (HookRow | FoldRow)[] {
  // `rows` already starts with the gates that have faults. Of the other gates, guards are listed first.
  const isNotable = ({ faults, isGuard }: HookRow) => faults.length > 0 || isGuard;
  const gateRows = rows.filter(({ event }) => isGateEvent(event));
  const sortedGateRows = [...gateRows.filter(isNotable), ...gateRows.filter((row) => !isNotable(row))];
  const nonGateRows = rows.filter(({ event }) => !isGateEvent(event));
  const maxNonGateCount = gateRows.length < LONG_TABLE_ROW_COUNT ? MAX_NON_GATE_ROW_COUNT : 0;
  const visibleNonGateRows = nonGateRows.filter(({ faults }) => faults.length > 0).slice(0, maxNonGateCount);
  const foldedRows = nonGateRows.filter((row) => !visibleNonGateRows.includes(row));
  const failedCount = foldedRows.filter(({ faults }) => faults.length > 0).length;
  const eventNames = formatNameList([...new Set(foldedRows.map(({ event }) => event))]);
  const faultsClause = hasTranscripts ? ` (${failedCount > 0 ? formatCount(failedCount) : 'none'} failed)` : '';
  const foldSummary = `${formatCountWithNoun(foldedRows.length, 'more hook')}${faultsClause} on ${eventNames}`;
  return [
    ...keepFirstRows(MAX_GATE_ROW_COUNT, 'hook that checks tool calls', 'hooks that check tool calls')(sortedGateRows),
    ...visibleNonGateRows,
    ...(foldedRows.length > 1 ? [{ foldSummary }] : foldedRows),
  ];
}

function formatAcceptances({ findings }: HookRow): Text {
  const reasons = findings.flatMap(({ check, acceptance }) =>
    acceptance ? `accepted ${check}: ${acceptance.reason}` : [],
  );
  return reasons.length > 0 && asStyled('accent', reasons.join('; '));
}

/** Returns the known values of `row` that the expanded table has no column for, as phrases that need no heading. */
function formatRowDetails(row: HookRow, hasTranscripts: boolean): Text {
  const { faults, causeCounts, configuredEntry, timeoutMs } = row;
  const details = [
    faults.length > 0 && listCauseCounts(causeCounts).join(', '),
    faults.length > 0 && `last failure: ${formatTime(faults.at(-1)?.time)}`,
    timeoutMs !== undefined && `limit: ${formatHookLimit(row)}`,
    configuredEntry && `matcher: ${formatMatcher(row)}`,
    ...listHookStateLabels(row, hasTranscripts),
    configuredEntry && ['configured in ', { citation: configuredEntry.source }],
    formatAcceptances(row),
  ].filter(Boolean);
  return details.length > 0 && joinText(details, '; ');
}

const selectColumns = (columns: Column<HookRow>[], ...titles: string[]) =>
  columns.filter(({ title }) => titles.includes(title));

/** Builds a table with the counts of every hook. The other values of a hook follow below its row. */
function buildExpandedHookTable(rows: HookRow[], hasTranscripts: boolean): Blocks {
  const allColumns = createHookColumns(rows, hasTranscripts);
  const nameColumns = selectColumns(allColumns, 'Hook', 'User');
  const valueColumns = selectColumns(allColumns, 'Event', 'Recorded runs', 'Failures', 'Ran ungated').map((column) =>
    column.title === 'Failures' ? createCountColumn<HookRow>('Failures', ({ faults }) => faults.length, 'bad') : column,
  );
  return createTable(rows, [...nameColumns, ...valueColumns], {
    getDetail: (row) => formatRowDetails(row, hasTranscripts),
    narrowLayouts: [[nameColumns, valueColumns]],
  });
}

/**
 * Builds a table with one line per hook. A narrow terminal omits columns, unless `isExpanded` is set. A name that does
 * not fit beside the required columns gets its own line.
 */
export function buildHookTable(rows: HookRow[], hasTranscripts: boolean, isExpanded: boolean): Blocks {
  if (isExpanded) return buildExpandedHookTable(rows, hasTranscripts);
  const isHookRow = (row: HookRow | FoldRow): row is HookRow => !('foldSummary' in row);
  const columns = createHookColumns(foldHooks(rows, hasTranscripts).filter(isHookRow), hasTranscripts);
  const narrowLayouts = [
    ...OPTIONAL_COLUMN_TITLES.map((_, index) => [
      columns.filter(({ title }) => !OPTIONAL_COLUMN_TITLES.slice(0, index + 1).includes(title)),
    ]),
    [
      selectColumns(columns, 'Hook', 'User'),
      [...selectColumns(columns, 'Event', 'Ran ungated'), ...selectColumns(columns, 'Failures')],
    ],
  ];
  return createTable(rows, columns, {
    foldItems: (allRows) => foldHooks(allRows, hasTranscripts),
    getDetail: formatAcceptances,
    narrowLayouts,
  });
}
