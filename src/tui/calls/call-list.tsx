import { type ReactNode, useCallback, useMemo, useRef, useState } from 'react';
import type { Call } from '../../calls/model.ts';
import { type Blocks, createSentence } from '../../document/blocks.ts';
import { countUncheckedReasons } from '../../history/coverage.ts';
import type { Filter } from '../../history/filter.ts';
import { formatFoldSummary, getFaultGroupKey } from '../../views/calls/fold-calls.ts';
import { formatOtherVerdictCounts } from '../../views/calls/summary-messages.ts';
import { formatUncheckedCalls } from '../../views/calls/unchecked-messages.ts';
import { Prose } from '../components/prose.tsx';
import { Rule } from '../components/rule.tsx';
import { Screen } from '../components/screen.tsx';
import { computeListWidth, Split } from '../components/split.tsx';
import type { KeyHandlers } from '../keys.ts';
import { memoizeByItem, renderTextLine } from '../lines.ts';
import { createRowTable } from '../row-table.ts';
import { isFaulted } from '../snapshot.ts';
import { useBrowser } from '../state/browser.ts';
import { useCursor } from '../state/use-cursor.ts';
import { useJob } from '../state/use-job.ts';
import type { Query } from '../state/use-query.ts';
import { createCallListColumns } from './call-columns.ts';
import { buildCallPreview } from './call-preview.ts';
import { buildFoldedRows, type CallRow, createCallMatcher, findMatchingCalls, getRowKey, isRun } from './call-rows.ts';
import { formatFaultFilters, formatListedCallCount, NO_MATCH_MESSAGE } from './filter-labels.ts';

interface Props {
  /** The unfiltered calls, oldest first. */
  allCalls: readonly Call[];
  filter: Filter;
  query: Query;
  title?: string;
  keys: KeyHandlers;
  /** The height that remains below `children`, which are rendered above the list. */
  height: number;
  children: ReactNode;
}

const NO_CALLS: Call[] = [];

/** Renders calls, newest first. Filtering and folding run as jobs, so they do not block input. */
export function CallList({ allCalls, filter, query, title, keys, height, children }: Props) {
  const { source, snapshot, view, width, isInitiallyExpanded, openRoute, showMessage } = useBrowser();
  const { evidence } = source;
  const { pattern } = query;
  const { hooks } = snapshot.history;
  const matchCall = useMemo(() => createCallMatcher(filter, pattern, evidence), [filter, pattern, evidence]);
  const isSearching = !!(pattern ?? filter.grep ?? filter.files);
  const matchJob = useJob(
    useMemo(
      () => findMatchingCalls(allCalls, filter, hooks, matchCall, isSearching),
      [allCalls, filter, hooks, matchCall, isSearching],
    ),
  );
  const { calls = NO_CALLS, otherVerdictCalls, uncheckedReasons = [] } = matchJob.value ?? {};

  const [expansionByKey, setExpansionByKey] = useState<ReadonlyMap<string, boolean>>(new Map());
  const selectedKeyRef = useRef<unknown>(undefined);
  const foldJob = useJob(
    useMemo(
      () =>
        buildFoldedRows(
          calls,
          evidence.risks,
          (key) => expansionByKey.get(key) ?? isInitiallyExpanded,
          selectedKeyRef.current,
        ),
      [calls, evidence, expansionByKey, isInitiallyExpanded],
    ),
  );
  const rows = foldJob.value ?? NO_CALLS;
  const isLoading = matchJob.isLoading || foldJob.isLoading;
  const cursor = useCursor<CallRow>(rows, {
    getKey: getRowKey,
    isLoading: isLoading || !snapshot.isComplete,
    resetKey: pattern,
  });
  selectedKeyRef.current = cursor.state.key;
  const { selectedRow } = cursor;
  const call = selectedRow && !isRun(selectedRow) ? selectedRow : undefined;

  const setRunExpanded = (key: string, isExpanded: boolean) =>
    setExpansionByKey((previousExpansion) => new Map(previousExpansion).set(key, isExpanded));
  const toggleRun = () => {
    const key = selectedRow && (isRun(selectedRow) ? selectedRow.key : getFaultGroupKey(selectedRow));
    const run = rows.find((row) => isRun(row) && row.key === key);
    if (!run || !isRun(run)) return showMessage('This call is not in a group that can be folded.');
    selectedKeyRef.current = undefined;
    setRunExpanded(run.key, !run.isExpanded);
    cursor.selectKey(run.key);
  };
  const selectCall = (nextCall: Call) => {
    if (!rows.includes(nextCall)) setRunExpanded(getFaultGroupKey(nextCall), true);
    cursor.selectKey(nextCall);
  };
  const openCall = (selectedCall: Call) => {
    cursor.jumpToRow(cursor.index);
    openRoute({ name: 'Call', call: selectedCall, listContext: { calls, selectCall } });
  };

  const table = useMemo(() => {
    const availableWidth = computeListWidth(width);
    const { header, renderRow } = createRowTable(
      calls,
      createCallListColumns(calls, evidence, availableWidth),
      view,
      availableWidth,
    );
    const renderLines = memoizeByItem((row: CallRow) => [
      isRun(row)
        ? renderTextLine(
            [row.isExpanded ? '[-] ' : '[+] ', formatFoldSummary(row.calls)],
            view,
            availableWidth,
            'accent',
          )
        : renderRow(row),
    ]);
    return { renderHeader: () => [header], renderLines };
  }, [calls, evidence, view, width]);
  const buildDetails = useCallback(
    (row: CallRow, availableWidth: number) =>
      isRun(row)
        ? createSentence(
            `${formatFoldSummary(row.calls)}. Enter ${row.isExpanded ? 'folds' : 'unfolds'} them.`,
            'accent',
          )
        : buildCallPreview(row, evidence, availableWidth),
    [evidence],
  );

  const buildEmptyMessage = (): Blocks => {
    if (otherVerdictCalls?.length)
      return createSentence(
        formatOtherVerdictCounts(otherVerdictCalls, query.isTyping ? 'Enter, then v,' : 'v'),
        'warning',
      );
    if (!snapshot.isComplete) return createSentence('None in what has been read so far.', 'dim');
    const uncheckedClause = formatUncheckedCalls(countUncheckedReasons(uncheckedReasons));
    if (uncheckedClause) return createSentence(`No call is known to match, but ${uncheckedClause}.`, 'warning');
    if (pattern) return NO_MATCH_MESSAGE;
    return createSentence(
      `Nothing to list; ${formatFaultFilters(filter).length > 0 ? 'x resets the filters' : 'v shows other calls'}.`,
      'accent',
    );
  };
  const screenKeys: KeyHandlers = {
    open:
      selectedRow &&
      (isRun(selectedRow)
        ? { hint: selectedRow.isExpanded ? 'fold' : 'unfold', onPress: toggleRun }
        : { hint: 'open', onPress: () => openCall(selectedRow) }),
    ...keys,
    fold: toggleRun,
    fault: {
      hint: call && !isFaulted(call) && 'next failure',
      onPress: cursor.createSeekHandler('hook failures', (row) => isRun(row) || isFaulted(row)),
    },
    match: pattern && cursor.createSeekHandler('matches', Boolean),
    ...cursor.keys,
  };
  return (
    <Screen keys={screenKeys} query={query} subject={{ call }}>
      {children}
      <Rule
        parts={[
          title,
          formatListedCallCount(calls, filter),
          ...formatFaultFilters(filter),
          query.text && `/${query.text}`,
        ]}
        note={isLoading ? 'filtering…' : cursor.positionLabel}
      />
      {selectedRow ? (
        <Split {...table} {...{ cursor, buildDetails, pattern }} height={height - 1} />
      ) : (
        <Prose blocks={!isLoading && buildEmptyMessage()} height={height - 1} />
      )}
    </Screen>
  );
}
