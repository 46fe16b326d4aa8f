import { type ReactNode, useMemo } from 'react';
import type { Blocks, Text } from '../../document/blocks.ts';
import { NO_MATCH_MESSAGE } from '../calls/filter-labels.ts';
import type { ListEntry } from '../entries.ts';
import type { KeyHandlers } from '../keys.ts';
import { memoizeByItem } from '../lines.ts';
import { useBrowser } from '../state/browser.ts';
import { useCursor } from '../state/use-cursor.ts';
import { filterInBatches, useJob } from '../state/use-job.ts';
import type { Query } from '../state/use-query.ts';
import { Prose } from './prose.tsx';
import { Rule } from './rule.tsx';
import { Screen } from './screen.tsx';
import { Split } from './split.tsx';

interface Props {
  entries: ListEntry[];
  title: Text[];
  query: Query;
  keys?: KeyHandlers;
  /** The label of the work in progress, if any. */
  progressLabel?: string | false;
  /** The content that is shown if `entries` is empty. */
  emptyMessage: Blocks;
  noMatchMessage?: Blocks;
  /** When this value changes, the selection resets to the first row. */
  resetKey?: string;
  /** The height that remains below `children`, which are rendered above the list. */
  height: number;
  children?: ReactNode;
}

const getKey = ({ key }: ListEntry) => key;
const buildDetails = (entry: ListEntry, width: number) => entry.buildDetails(width);
const renderHeader = ({ heading }: ListEntry) => heading;
const renderSeparator = ({ heading }: ListEntry, previousEntry: ListEntry) =>
  heading === previousEntry.heading ? [] : [[], ...heading];
const renderLines = memoizeByItem((entry: ListEntry) => [entry.renderLine()]);

/** Renders vertically stacked tables with a shared selection, a details pane and a filter. */
export function EntryList({
  entries,
  title,
  query,
  keys,
  progressLabel,
  emptyMessage,
  noMatchMessage = NO_MATCH_MESSAGE,
  resetKey,
  height,
  children,
}: Props) {
  const { snapshot, openRoute, width } = useBrowser();
  const { pattern } = query;
  const matchJob = useJob(
    useMemo(
      () => filterInBatches(pattern ? entries : [], (entry) => pattern && entry.matchesPattern?.(pattern)),
      [entries, pattern],
    ),
  );
  const rows = pattern ? (matchJob.value ?? []) : entries;
  const note = progressLabel || (matchJob.isLoading && 'filtering…');
  const cursor = useCursor(rows, { getKey, isLoading: !!note || !snapshot.isComplete, resetKey: pattern ?? resetKey });
  const entry = cursor.selectedRow;

  const openDetails = () =>
    entry && openRoute({ name: 'Details', title: entry.title, blocks: entry.buildDetails(width - 1), subject: entry });
  const openEntry = () => {
    cursor.jumpToRow(cursor.index);
    const route = entry?.getRoute?.();
    return route ? openRoute(route) : openDetails();
  };
  const screenKeys: KeyHandlers = {
    open: entry && { hint: 'open', onPress: openEntry },
    ...keys,
    details: openDetails,
    fault: cursor.createSeekHandler('hook failures', ({ hasFault }) => hasFault),
    match: pattern && cursor.createSeekHandler('matches', Boolean),
    ...cursor.keys,
  };
  return (
    <Screen keys={screenKeys} query={query} subject={entry}>
      {children}
      <Rule
        parts={[...title, query.text && `/${query.text}`]}
        note={note || (!query.text && entry?.formatPosition?.()) || cursor.positionLabel}
      />
      {entry ? (
        <Split {...{ cursor, renderLines, renderSeparator, renderHeader, buildDetails, pattern }} height={height - 1} />
      ) : (
        <Prose blocks={!note && (pattern ? noMatchMessage : emptyMessage)} height={height - 1} />
      )}
    </Screen>
  );
}
