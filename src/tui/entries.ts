import { useMemo } from 'react';
import { type Call, compareByTime } from '../calls/model.ts';
import type { Blocks, Text } from '../document/blocks.ts';
import { REDACTED } from '../document/redact/redactor.ts';
import type { Line } from '../document/terminal/line.ts';
import { DocumentView } from '../document/view.ts';
import type { Evidence } from '../history/evidence/evidence.ts';
import { buildCallPreview } from './calls/call-preview.ts';
import { matchesCallPattern } from './calls/call-rows.ts';
import { computeListWidth } from './components/split.tsx';
import { renderTextLine } from './lines.ts';
import type { Route, RowSubject } from './routes.ts';
import { createRowTable, type RowColumn } from './row-table.ts';
import { isFaulted } from './snapshot.ts';
import { useBrowser } from './state/browser.ts';
import { formatRowPosition } from './state/use-cursor.ts';

export const UNREDACTED_VIEW = new DocumentView({});

/** Describes the subject and the actions of one row in an `EntryList`. */
export interface EntryDescriptor extends RowSubject {
  /** Identifies the row, and stays the same across snapshots. */
  key: unknown;
  title: string;
  hasFault?: boolean;
  buildDetails(width: number): Blocks;
  /** Returns the route that Enter opens. If there is none, Enter opens the details. */
  getRoute?(): Route | undefined;
  /** Returns whether the row matches the filter `pattern`. By default, the title and the cells are searched. */
  matchesPattern?(pattern: RegExp): boolean;
}

export interface ListEntry extends EntryDescriptor {
  /** The table's title and header lines. All rows of one table share the same array. */
  heading: Line[];
  renderLine(): Line;
  /** Returns the row's position within its own table, whose row count a summary may state. */
  formatPosition?(): string;
}

/** The view and the width with which a list's lines are rendered. */
export interface ListLayout {
  view: DocumentView;
  width: number;
}

export function useListLayout(): ListLayout {
  const { view, width } = useBrowser();
  return useMemo(() => ({ view, width: computeListWidth(width) }), [view, width]);
}

/** Returns the entries of one table, with an entry for each of `items` and an optional `title` above the header. */
export function createEntries<Item>(
  { view, width }: ListLayout,
  title: string | undefined,
  items: readonly Item[],
  columns: RowColumn<Item>[],
  describeItem: (item: Item) => EntryDescriptor,
): ListEntry[] {
  const { header, renderRow } = createRowTable(items, columns, view, width);
  const heading = title ? [renderTextLine(title, view, width, 'strong'), header] : [header];
  return items.map((item, index) => {
    const descriptor = describeItem(item);
    const listSearchTexts = (): Text[] => [
      title,
      descriptor.title,
      ...columns.map((column) => (column ? column.getCell(item) : '')),
    ];
    // Redacting a text can index its session, so it is tested without redaction first.
    const matchesPattern = (pattern: RegExp) =>
      listSearchTexts().some(
        (text) =>
          (pattern.test(UNREDACTED_VIEW.toPlainText(text)) || pattern.test(REDACTED)) &&
          pattern.test(view.toPlainText(text)),
      );
    const formatPosition = () => formatRowPosition(index, items.length);
    return { matchesPattern, ...descriptor, heading, formatPosition, renderLine: () => renderRow(item) };
  });
}

/** Returns the entry fields that make Enter open the calls from `getCalls`, if there are any. */
export function createCallsLink(
  title: string,
  getCalls: () => readonly Call[],
): Pick<EntryDescriptor, 'title' | 'getRoute'> {
  const getRoute = (calls = getCalls()): Route | undefined =>
    calls.length > 0 ? { name: 'Calls', subset: { title, calls: calls.toSorted(compareByTime) } } : undefined;
  return { title, getRoute };
}

/** Returns the descriptor for the row of `call` in the table `tableName`. */
export function describeCallEntry(tableName: string, call: Call, evidence: Evidence): EntryDescriptor {
  return {
    key: `${tableName} ${call.id} ${call.uuid}`,
    title: `${call.tool} call`,
    call,
    hasFault: isFaulted(call),
    buildDetails: (width) => buildCallPreview(call, evidence, width),
    getRoute: () => ({ name: 'Call', call }),
    matchesPattern: (pattern) => matchesCallPattern(call, pattern, evidence),
  };
}
