import {
  type ColumnHeading,
  isFoldRow,
  joinText,
  type Row,
  replaceSpanText,
  type Table,
  type TextSpan,
} from '../blocks.ts';
import { sanitizeRow } from '../safe-text.ts';
import type { DocumentView } from '../view.ts';
import { indentLine, type LayoutOptions, type Line, reduceWidth, wrapSpans } from './line.ts';
import { measureWidth, truncateSpans } from './width.ts';

export interface TableLayout {
  header: Line[];
  /** Lays out `row`, which does not have to be one of the rows that were sampled for the column widths. */
  layOutRow(row: Row): Line[];
}

const GUTTER_WIDTH = 2;
/** The indentation of a row's second and later lines. */
const CONTINUATION_INDENT = 2;
/** Column widths are computed from at most this many rows, so that a long table can be printed incrementally. */
const MAX_SAMPLED_ROW_COUNT = 500;
/** In a pipe, a wider cell shifts only its own row instead of widening the column for all rows. */
const MAX_PIPED_COLUMN_WIDTH = 60;
/** Longer text is always truncated in a terminal table, so the excess does not need to be measured. */
const MAX_MEASURED_LENGTH = 1000;

/** The layout of one line of a row: its columns and their widths. */
type LineLayout = { columnIndexes: number[]; widths: number[]; fitsWidth: boolean };

/**
 * Computes the column widths of `table`. If `isSingleLine` is true, a row that does not fit omits columns by
 * `dropPriority` instead of taking more lines.
 */
export function layOutTable(
  table: Table,
  view: DocumentView,
  layoutOptions: LayoutOptions,
  isSingleLine = false,
): TableLayout {
  const { headings } = table;
  const isPiped = layoutOptions.width === Number.POSITIVE_INFINITY;
  const sanitizeSpans = (spans: TextSpan[]) =>
    spans.map((span) => {
      const text = sanitizeRow(span.text);
      return replaceSpanText(span, !isPiped && span.shorten ? span.shorten(text) : text);
    });
  const contentWidths = headings.map(({ title }) => measureWidth(title));
  const abbreviatedWidths = headings.map(({ title, abbreviatedTitle = title }) => measureWidth(abbreviatedTitle));
  const rows = view.getRows(table);
  // A column can be known to be empty only if every row is sampled and no rows are added later.
  const omitsEmptyColumns = !isSingleLine && !table.isContinuation && rows.length <= MAX_SAMPLED_ROW_COUNT;
  const emptyIndexes = new Set(omitsEmptyColumns ? headings.keys() : []);
  const maxColumnWidth = isPiped ? MAX_PIPED_COLUMN_WIDTH : layoutOptions.width;
  for (let index = 0; index < rows.length; index += Math.ceil(rows.length / MAX_SAMPLED_ROW_COUNT)) {
    const row = rows.at(index);
    for (const [columnIndex, cell] of (isFoldRow(row) ? [] : row.cells).entries()) {
      const spans = sanitizeSpans(view.toSpans(cell));
      const width = Math.min(measureSpans(spans), maxColumnWidth);
      const abbreviatedSpans = headings[columnIndex]?.abbreviate?.(spans);
      const abbreviatedWidth = abbreviatedSpans ? Math.min(measureSpans(abbreviatedSpans), maxColumnWidth) : width;
      contentWidths[columnIndex] = Math.max(contentWidths[columnIndex] ?? 0, width);
      abbreviatedWidths[columnIndex] = Math.max(abbreviatedWidths[columnIndex] ?? 0, abbreviatedWidth);
      if (width > 0) emptyIndexes.delete(columnIndex);
    }
  }

  const fullWidth = contentWidths.reduce(
    (sum, width, index) => (emptyIndexes.has(index) ? sum : sum + width + GUTTER_WIDTH),
    -GUTTER_WIDTH,
  );
  const statesCommonValues = fullWidth > layoutOptions.width && !isSingleLine && !table.isContinuation;
  const commonValues = headings.map((heading) => statesCommonValues && heading.findCommonValue?.());

  let lineLayouts: LineLayout[] = [];
  let isAbbreviated = false;
  const unabbreviatedHeadings = headings.map((heading) => (heading.abbreviate ? { title: heading.title } : heading));
  const candidates = listRowLayouts(table, isSingleLine).flatMap((layout) =>
    [false, true].map((abbreviates) => ({ layout, abbreviates })),
  );
  for (const { layout, abbreviates } of candidates) {
    isAbbreviated = abbreviates;
    lineLayouts = layout.map((columnIndexes, lineIndex) =>
      fitColumns(
        columnIndexes.filter((columnIndex) => !emptyIndexes.has(columnIndex) && !commonValues[columnIndex]),
        abbreviates ? headings : unabbreviatedHeadings,
        abbreviates ? abbreviatedWidths : contentWidths,
        layoutOptions.width - (lineIndex > 0 ? CONTINUATION_INDENT : 0),
      ),
    );
    if (lineLayouts.every((lineLayout) => lineLayout.fitsWidth)) break;
  }

  const getInlineLabel = (columnIndex: number, lineIndex: number) =>
    lineIndex > 0 ? headings[columnIndex]?.inlineLabel : undefined;
  const layOutCells = (getCellSpans: (columnIndex: number, inlineLabel?: string) => TextSpan[]) =>
    lineLayouts.flatMap(({ columnIndexes, widths }, lineIndex) => {
      const margin = lineIndex > 0 ? CONTINUATION_INDENT : 0;
      let [remainingWidth, gapWidth] = [layoutOptions.width - margin, margin];
      const segments: Line = [];
      for (const [index, columnIndex] of columnIndexes.entries()) {
        const { align } = headings[columnIndex] as ColumnHeading;
        const inlineLabel = getInlineLabel(columnIndex, lineIndex);
        const cellSpans = getCellSpans(columnIndex, inlineLabel);
        const width =
          index === columnIndexes.length - 1 && !align && !isPiped
            ? remainingWidth
            : Math.min((widths[index] ?? 0) + (inlineLabel?.length ?? 0), remainingWidth);
        const spans = isPiped ? cellSpans : truncateSpans(cellSpans, width);
        const paddingWidth = Math.max(0, width - measureSpans(spans));
        gapWidth += align ? paddingWidth : 0;
        for (const { text, style = 'plain' } of spans) {
          if (text === '') continue;
          if (gapWidth > 0) segments.push({ text: ' '.repeat(gapWidth), style: 'plain' });
          segments.push({ text, style });
          gapWidth = 0;
        }
        gapWidth += GUTTER_WIDTH + (align ? 0 : paddingWidth);
        remainingWidth -= width + GUTTER_WIDTH;
      }
      return segments.length > 0 ? [segments] : [];
    });

  const commonValueTexts = commonValues.map(
    (value, index) => value && [`${headings[index]?.title.toUpperCase()} = `, value],
  );
  const captionLines = commonValues.some(Boolean)
    ? wrapSpans(
        sanitizeSpans(view.toSpans(['In every row: ', joinText(commonValueTexts, '; ')])),
        'plain',
        layoutOptions,
      )
    : [];
  const titleLines = layOutCells((columnIndex, inlineLabel) => {
    const { title, abbreviatedTitle = title } = headings[columnIndex] as ColumnHeading;
    const text = (isAbbreviated ? abbreviatedTitle : title).toUpperCase();
    return inlineLabel === undefined ? [{ text, style: 'dim' }] : [];
  });

  return {
    header: [...captionLines, ...titleLines],
    layOutRow(row) {
      if (isFoldRow(row)) {
        const spans = view.toSpans(view.formatFoldSummary(row.foldSummary));
        return wrapSpans(spans, 'accent', reduceWidth(layoutOptions, CONTINUATION_INDENT)).map((line, index) =>
          indentLine(line, index > 0 ? CONTINUATION_INDENT : 0),
        );
      }
      const lines = layOutCells((columnIndex, inlineLabel) => {
        const fullSpans = sanitizeSpans(view.toSpans(row.cells[columnIndex]));
        const spans = (isAbbreviated && headings[columnIndex]?.abbreviate?.(fullSpans)) || fullSpans;
        return inlineLabel && measureSpans(spans) > 0 ? [{ text: inlineLabel, style: 'dim' }, ...spans] : spans;
      });
      if (!row.detail || isSingleLine) return lines;
      const detailLines = wrapSpans(
        sanitizeSpans(view.toSpans(row.detail)),
        'plain',
        reduceWidth(layoutOptions, CONTINUATION_INDENT),
      );
      return lines.concat(detailLines.map((line) => indentLine(line, CONTINUATION_INDENT)));
    },
  };
}

/** Returns the candidate layouts of a row in order of preference. */
function listRowLayouts({ headings, narrowLayouts }: Table, isSingleLine: boolean): number[][][] {
  const allIndexes = headings.map((_, index) => index);
  if (narrowLayouts.length > 0 && !isSingleLine) return [[allIndexes], ...narrowLayouts];
  const dropPriorities = [...new Set(headings.flatMap(({ dropPriority }) => dropPriority ?? []))].sort((a, b) => b - a);
  return [
    [allIndexes],
    ...dropPriorities.map((priority) => [
      allIndexes.filter((index) => (headings[index]?.dropPriority ?? 0) < priority),
    ]),
  ];
}

/**
 * Repeatedly shrinks the column that most exceeds its `minWidth`, until the columns fit `availableWidth` or none can
 * shrink further.
 */
function fitColumns(
  columnIndexes: number[],
  headings: ColumnHeading[],
  contentWidths: number[],
  availableWidth: number,
): LineLayout {
  const widths = columnIndexes.map((columnIndex) => contentWidths[columnIndex] ?? 0);
  let excessWidth = widths.reduce((sum, width) => sum + width + GUTTER_WIDTH, -GUTTER_WIDTH) - availableWidth;
  for (; excessWidth > 0; excessWidth--) {
    const shrinkableWidths = widths.map(
      (width, index) => width - (headings[columnIndexes[index] ?? 0]?.minWidth ?? width),
    );
    const shrinkIndex = shrinkableWidths.indexOf(Math.max(...shrinkableWidths));
    if ((shrinkableWidths[shrinkIndex] ?? 0) <= 0) break;
    widths[shrinkIndex] = (widths[shrinkIndex] ?? 0) - 1;
  }
  return { columnIndexes, widths, fitsWidth: excessWidth <= 0 };
}

function measureSpans(spans: TextSpan[]): number {
  return spans.reduce((sum, { text }) => sum + measureWidth(text.slice(0, MAX_MEASURED_LENGTH)), 0);
}
