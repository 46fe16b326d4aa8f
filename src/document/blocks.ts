// The format-independent model of a command's output. Each writer redacts and sanitizes the text in it.

/** The semantic style of text, which each writer maps to a colour or a font weight. */
export type TextStyle = 'plain' | 'strong' | 'dim' | 'bad' | 'warning' | 'unsure' | 'good' | 'accent';

/** A value that is skipped in a `Text` or in a list of blocks. */
type Falsy = false | undefined | null;

export type TextRange = [start: number, end: number];

/** A run of text with one style. */
export interface TextSpan {
  text: string;
  style?: TextStyle;
  /** Marks a command, path or name. It is truncated in the middle, so that its end stays visible. */
  isCode?: boolean;
  /** Marks an ID, a time or a count, which is exempt from redaction and from `ViewOptions.maxLengths`. */
  isVerbatim?: boolean;
  /** Marks a command line that the user may paste, into which no line break is inserted. */
  isCommandLine?: boolean;
  /** Marks an annotation that is omitted entirely, instead of truncated, if the text does not fit its width. */
  isOptional?: boolean;
  /** Returns ranges of the redacted `text` in order of preference. Truncation keeps the first one that fits. */
  findKeptRanges?(text: string): TextRange[];
  /** Returns the redacted `text` without its redundant parts, for a table in a terminal. A pipe gets the full text. */
  shorten?(text: string): string;
}

export interface Citation {
  file: string;
  line: number;
}

/** Unsanitized text. The elements of an array are concatenated without a separator. */
export type Text =
  | string
  | TextSpan
  | { citation: Citation }
  /**
   * The arguments of a suggested `ungated` command. `untrustedArguments` are redacted and appended to them, followed by
   * `ViewOptions.inputArguments`.
   */
  | { suggestedCommand: string; untrustedArguments?: string }
  /** A JSON value. It is redacted before it is serialized, since escaping hides secrets from the redaction rules. */
  | { json: unknown }
  /** Text that is shown on one line of at most `maxWidth` columns. It is truncated only after redaction. */
  | { singleLine: Text; maxWidth: number }
  | Falsy
  | readonly Text[];

export interface ColumnHeading {
  title: string;
  align?: 'right';
  /**
   * The width to which the column may be truncated when the table does not fit. If it is unset, the column is never
   * truncated or wrapped.
   */
  minWidth?: number;
  /** Whether the column takes the remaining width of an HTML page. */
  fillsWidth?: boolean;
  /** If it is set, a narrow terminal may omit the column. Columns with the highest value are omitted first. */
  dropPriority?: number;
  /** Returns a shorter form of a cell, which a terminal table uses before it truncates the cell or adds a line. */
  abbreviate?(spans: TextSpan[]): TextSpan[];
  /** Replaces `title` when the cells are abbreviated. */
  abbreviatedTitle?: string;
  /** Returns the value that all rows share, if any. A terminal that lacks the width states it once, above the table. */
  findCommonValue?(): Text;
  /** On a row's second or later line, this prefix of the cell replaces the title. It is empty if the cell needs none. */
  inlineLabel?: string;
}

export interface Column<Item> extends ColumnHeading {
  getCell(item: Item): Text;
}

/** A table row that summarizes the rows which are hidden without `--expand`. */
export interface FoldRow {
  foldSummary: Text;
}

export const isFoldRow = (row: unknown): row is FoldRow =>
  (row as Partial<FoldRow> | undefined)?.foldSummary !== undefined;

export type Row = { cells: Text[]; detail?: Text } | FoldRow;

/** Creates rows on demand, since computing a cell can require reading a transcript again. */
export interface RowList {
  length: number;
  at(index: number): Row;
}

export interface Table {
  kind: 'table';
  headings: ColumnHeading[];
  getRows(isExpanded: boolean): RowList;
  /** Alternative multi-line layouts of a row for a narrow terminal. Each lists its lines as indexes into `headings`. */
  narrowLayouts: number[][][];
  /** Whether the table continues an earlier table, in which case it has no header. */
  isContinuation?: boolean;
}

/** A chart with one lane per series, over the period between the timestamps `from` and `to`. */
export interface TimelineChart {
  kind: 'timeline';
  from: number;
  to: number;
  caption: string;
  /** For `bars`, `counts` holds the call count of each column. For a `band`, it is nonzero in the covered columns. */
  lanes: { label: string; style: TextStyle; shape: 'bars' | 'band'; counts: number[] }[];
}

export interface Section {
  /** An `entry` is one item of a series, such as a call, an outage or a finding. */
  kind: 'section' | 'entry';
  title: Text;
  style?: TextStyle;
  source?: Citation;
  blocks: Block[];
}

/** A block as a writer receives it, after `DocumentView.resolveBlocks` has resolved folds and JSON values. */
export type ResolvedBlock =
  | { kind: 'sentence'; text: Text; style: TextStyle }
  | { kind: 'list'; items: Text[] }
  | { kind: 'fields'; fields: [name: string, value: Text][] }
  /**
   * Lines beyond `maxLineCount` are shown only with `--expand`. `isResolved` means that a view has already redacted and
   * truncated `text`. In a terminal, an unindented line continues at `hangingIndent` columns when it wraps.
   */
  | { kind: 'code'; text: string; language?: string; maxLineCount?: number; hangingIndent?: number; isResolved?: true }
  | { kind: 'metrics'; metrics: { count: string; label: string; style: TextStyle }[] }
  | TimelineChart
  | Table
  | Section;

export type Block =
  | ResolvedBlock
  /** Blocks that are shown only with `--expand`. Otherwise `summary` replaces them. */
  | { kind: 'fold'; summary: Text; buildBlocks(): Blocks }
  /** Blocks that are built from the JSON `value` after the whole value has been redacted. */
  | { kind: 'value'; value: unknown; buildBlocks(value: unknown): Blocks };

export type Blocks = Block | Falsy | readonly Blocks[];

export interface Document {
  /** The HTML and Markdown writers show `title` and `subtitle`. The terminal writer shows neither. */
  title: string;
  subtitle?: string;
  /** The answer, which a terminal repeats at the end if the first line has scrolled off the screen. */
  recap?: Text;
  /** Whether a terminal splits a long word in a code block to keep its indentation, unless the folds are expanded. */
  splitsCodeWords?: boolean;
  blocks: Blocks;
}

export function flattenBlocks(blocks: Blocks): Block[] {
  return Array.isArray(blocks) ? blocks.flatMap(flattenBlocks) : blocks ? [blocks as Block] : [];
}

export const asStyled = (style: TextStyle, text: string): TextSpan => ({ text, style });
export const asCode = (text: string, style?: TextStyle): TextSpan => ({ text, style, isCode: true });
export const asVerbatim = (text: string, style?: TextStyle): TextSpan => ({ text, style, isVerbatim: true });
export const asIdentifier = (text: string, style?: TextStyle): TextSpan => ({
  text,
  style,
  isCode: true,
  isVerbatim: true,
});

/** Returns an `ungated` command that reads the same input as the current one. `argumentText` must be shell-quoted. */
export const suggestCommand = (argumentText: string): Text => ({ suggestedCommand: argumentText });

/** Returns the truthy elements of `parts`, with `separator` between them. */
export function joinText(parts: readonly Text[], separator = ' '): Text[] {
  return parts.filter(Boolean).flatMap((part, index) => (index > 0 ? [separator, part] : [part]));
}

/** Returns a paragraph, or undefined if `text` is empty. */
export function createSentence(text: Text, style: TextStyle = 'plain'): ResolvedBlock | undefined {
  return text && !(Array.isArray(text) && text.length === 0) ? { kind: 'sentence', text, style } : undefined;
}

/** Returns a list of the truthy `items`, or undefined if there are none. */
export function createList(items: Text[]): ResolvedBlock | undefined {
  return items.some(Boolean) ? { kind: 'list', items: items.filter(Boolean) } : undefined;
}

/** Returns a list of name-value pairs. Pairs with a falsy value are omitted. */
export function createFieldList(...fields: [name: string, value: Text][]): ResolvedBlock {
  return { kind: 'fields', fields: fields.filter(([, value]) => value) };
}

export function createCodeBlock(
  text: string,
  options: { language?: string; maxLineCount?: number; hangingIndent?: number } = {},
): ResolvedBlock {
  return { kind: 'code', text, ...options };
}

/** Returns a section, or undefined if `content` has no blocks. */
export function createSection(title: Text, ...content: Blocks[]): Section | undefined {
  const blocks = flattenBlocks(content);
  return blocks.length > 0 ? { kind: 'section', title, blocks } : undefined;
}

export function createEntry(header: Omit<Section, 'kind' | 'blocks'>, ...content: Blocks[]): Section {
  return { kind: 'entry', ...header, blocks: flattenBlocks(content) };
}

/** Returns a fold, whose blocks are built only with `--expand`. A collapsed fold with no `summary` prints nothing. */
export function createFold(summary: Text, buildBlocks: () => Blocks): Block {
  return { kind: 'fold', summary, buildBlocks };
}

export interface TableOptions<Item> {
  /** Returns the rows to show without `--expand`. */
  foldItems?(items: readonly Item[]): readonly (Item | FoldRow)[];
  /** Returns the text to show below the row of `item`. */
  getDetail?(item: Item): Text;
  narrowLayouts?: Column<Item>[][][];
  isContinuation?: boolean;
}

/** Returns a table with one row per item, or undefined if `items` is empty. Falsy columns are skipped. */
export function createTable<Item>(
  items: readonly Item[],
  optionalColumns: readonly (Column<Item> | Falsy)[],
  { foldItems, getDetail, narrowLayouts = [], isContinuation }: TableOptions<Item> = {},
): Table | undefined {
  if (items.length === 0) return undefined;
  const columns = optionalColumns.filter((column) => !!column);
  const createRow = (item: Item | FoldRow): Row =>
    isFoldRow(item) ? item : { cells: columns.map((column) => column.getCell(item)), detail: getDetail?.(item) };
  return {
    kind: 'table',
    headings: columns,
    isContinuation,
    narrowLayouts: narrowLayouts.map((lines) =>
      lines.map((line) => line.map((column) => columns.indexOf(column)).filter((index) => index >= 0)),
    ),
    getRows(isExpanded) {
      const visibleItems = isExpanded || !foldItems ? items : foldItems(items);
      return { length: visibleItems.length, at: (index) => createRow(visibleItems[index] as Item | FoldRow) };
    },
  };
}

/** Returns a span that has `text` and the other fields of `span`. Most calls need no copy, and return `span` itself. */
export function replaceSpanText(span: TextSpan, text: string): TextSpan {
  return text === span.text ? span : { ...span, text };
}
