import { type RefObject, useEffect, useMemo, useRef, useState } from 'react';
import { formatCount } from '../../util/format.ts';
import type { KeyHandlers } from '../keys.ts';
import { useBrowser } from './browser.ts';
import {
  clampNumber,
  computeRowOffset,
  findNearestIndex,
  type ListMetrics,
  moveByLines,
  moveByRows,
  type ScrollPosition,
} from './scrolling.ts';

/** The scroll state of a list at its last render. */
export interface Viewport extends ScrollPosition {
  metrics: ListMetrics;
  isAtTop: boolean;
}

interface CursorState extends Omit<ScrollPosition, 'offset'> {
  key: unknown;
  /** If undefined, the row is scrolled into view with some preceding context, at its first match if it has one. */
  offset?: number;
}

export interface Cursor<Row> {
  rows: readonly Row[];
  index: number;
  selectedRow: Row | undefined;
  state: CursorState;
  viewportRef: RefObject<Viewport | undefined>;
  /** The selected row's number and the row count, such as "3/120". */
  positionLabel: string;
  keys: KeyHandlers;
  /**
   * Selects the row at `index`. If `line` is given, that line of a row taller than the viewport is scrolled into view.
   */
  jumpToRow(index: number, line?: number): void;
  /** Selects the row identified by `key`, which may be added to `rows` later. */
  selectKey(key: unknown): void;
  /** Returns a key handler that selects the nearest row that satisfies `isMatch`, or reports "No more `pluralNoun`". */
  createSeekHandler(pluralNoun: string, isMatch: (row: Row) => unknown): (direction: number) => void;
}

interface CursorOptions<Row> {
  /** Returns the key that identifies `row` when the rows are replaced. */
  getKey?(row: Row): unknown;
  /** Whether rows are still being added. If so, the first row stays selected until the user selects a row. */
  isLoading?: boolean;
  /** When this changes to a value other than undefined, the selection resets to the first row. */
  resetKey?: unknown;
  initialKey?: unknown;
  /** Whether the selection follows appended rows after the user jumps to the end. */
  followsTail?: boolean;
}

/** Clamps to the largest valid offset, so that a list that is scrolled to the top shows rows that are prepended. */
const TOP_ANCHORED_OFFSET = Number.POSITIVE_INFINITY;
const INITIAL_STATE: CursorState = { key: undefined, index: 0, offset: TOP_ANCHORED_OFFSET, showsWholeRow: true };
const getIdentity = (row: unknown) => row;

export const formatRowPosition = (index: number, rowCount: number): string =>
  `row ${formatCount(index + 1)} of ${formatCount(rowCount)}`;

/** Tracks the selection in a list. The selected row and its viewport line are preserved when `rows` changes. */
export function useCursor<Row>(rows: readonly Row[], options: CursorOptions<Row> = {}): Cursor<Row> {
  const { getKey = getIdentity, isLoading, resetKey, initialKey, followsTail } = options;
  const { showMessage } = useBrowser();
  const [state, setState] = useState<CursorState>(
    initialKey ? { key: initialKey, index: 0, showsWholeRow: true } : INITIAL_STATE,
  );
  const viewportRef = useRef<Viewport>(undefined);
  const [previousResetKey, setPreviousResetKey] = useState(resetKey);
  if (resetKey !== previousResetKey) {
    setPreviousResetKey(resetKey);
    if (resetKey !== undefined) setState(INITIAL_STATE);
  }

  const matchIndex = useMemo(() => {
    if (followsTail && state.offset === -TOP_ANCHORED_OFFSET) return rows.length - 1;
    const hasSelectedKey = (row: Row | undefined) => row !== undefined && getKey(row) === state.key;
    return state.key === undefined
      ? -1
      : hasSelectedKey(rows[state.index])
        ? state.index
        : rows.findIndex(hasSelectedKey);
  }, [rows, getKey, state, followsTail]);
  const index = Math.max(0, matchIndex);
  const selectedRow = rows[index];
  useEffect(() => {
    if (matchIndex >= 0 || isLoading || selectedRow === undefined) return;
    // A key can move the selection between the render and this effect, and that move must not be overwritten.
    setState((latestState) => (latestState === state ? { ...INITIAL_STATE, key: getKey(selectedRow) } : latestState));
  }, [matchIndex, isLoading, selectedRow, getKey, state]);

  const moveCursor = (computePosition: (viewport: Viewport, metrics: ListMetrics) => Omit<CursorState, 'key'>) => {
    if (!viewportRef.current || rows.length === 0) return;
    const position = computePosition(viewportRef.current, viewportRef.current.metrics);
    const staysAtTop =
      viewportRef.current.isAtTop && position.showsWholeRow && position.offset !== undefined && position.offset >= 0;
    setState({
      ...position,
      key: getKey(rows[position.index] as Row),
      ...(staysAtTop && { offset: TOP_ANCHORED_OFFSET }),
    });
  };
  const jumpToRow = (targetIndex: number, line = -1) =>
    moveCursor((viewport, metrics) => {
      if (line >= 0) return { index: targetIndex, showsWholeRow: false, offset: Math.floor(metrics.height / 3) - line };
      const offset = computeRowOffset(targetIndex, viewport, metrics);
      const isVisible = offset === clampNumber(offset, 0, metrics.height - metrics.getRowHeight(targetIndex));
      return {
        index: targetIndex,
        showsWholeRow: true,
        offset: isVisible && metrics.getRowHeight(targetIndex) <= metrics.height ? offset : undefined,
      };
    });
  const createPageHandler = (pageFraction: number) => (delta: number) =>
    moveCursor((viewport, metrics) => moveByLines(viewport, delta * Math.ceil(metrics.height * pageFraction), metrics));

  return {
    rows,
    index,
    selectedRow,
    state,
    viewportRef,
    positionLabel: rows.length > 0 ? formatRowPosition(index, rows.length) : '',
    jumpToRow,
    selectKey: (key) => setState({ key, index: 0, showsWholeRow: true }),
    createSeekHandler: (pluralNoun, isMatch) => (direction) => {
      const nextIndex = findNearestIndex(rows, index, direction, isMatch);
      return nextIndex < 0 ? showMessage(`No more ${pluralNoun}.`) : jumpToRow(nextIndex);
    },
    keys: {
      move: (delta) => moveCursor((viewport, metrics) => moveByRows(viewport, delta, metrics)),
      halfPage: createPageHandler(0.5),
      page: createPageHandler(1),
      end: (delta) =>
        moveCursor(() => ({
          index: delta > 0 ? rows.length - 1 : 0,
          offset: -delta * TOP_ANCHORED_OFFSET,
          showsWholeRow: true,
        })),
    },
  };
}
