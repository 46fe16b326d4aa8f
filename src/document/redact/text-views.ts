// A view is a copy of a text without the characters that hide a secret from the rules, such as line numbers.
import type { Prefilter } from './rule.ts';
import type { SecretRange } from './value-range.ts';

type Omission = [start: number, end: number];
/** The sorted, non-overlapping ranges of a text that a view omits. */
export type Omissions = Omission[];

/** A regex source for an ANSI colour code. */
export const COLOR_CODE_SOURCE = String.raw`\x1b\[[\d;:]{0,40}[mK]`;

/**
 * Matches ANSI colour codes and shell line continuations, which can occur between a name and its value, or inside
 * either.
 */
const IGNORED_SEQUENCE_PATTERN = new RegExp(
  String.raw`${COLOR_CODE_SOURCE}|(?<=[ \t])\\\r?\n[ \t]*|\\\r?\n(?:[ \t]*(?=[ \t]))?`,
  'g',
);

/** The view that `findSequenceViews` returns omits nothing from a text that fails this prefilter. */
export const SEQUENCE_PREFILTER: Prefilter = {
  keywords: ['\x1b[', '\\\n', '\\\r'],
  pattern: new RegExp(IGNORED_SEQUENCE_PATTERN.source, 'y'),
};

/** Returns the view of `text` without colour codes and line continuations, or no view if it has neither. */
export function findSequenceViews(text: string): Omissions[] {
  if (!text.includes('\\\n') && !text.includes('\\\r') && !text.includes('\x1b')) return [];
  return [Array.from(text.matchAll(IGNORED_SEQUENCE_PATTERN), (match) => [match.index, match.index + match[0].length])];
}

/** Matches Markdown quote markers, and the `<` and `>` of `diff`'s default format. */
const QUOTE_PATTERN = /(?: {0,3}> ?|< ){0,5}/;
/** Matches the line number of Read, `cat -n`, `nl` or `bat`, or the file name and line number of `grep`. */
const LOCATION_PATTERN =
  / {0,8}\d{1,8}(?:[\t→:-]| {1,4}[|│] ?)|[\w./~][\w./@~-]{0,200}(?::\d{1,8}:|-\d{1,8}-)|(?![+-])[\w./@~-]{0,200}\.(?:ya?ml|env|json|toml|ini|conf|pem|key)[:-]/;
const COMMENT_PATTERN = /#{1,3}|\/{2,3}|[*;](?= )|--(?= )/;
/** Captures a line's quote markers and location, its first column, and a comment marker after its indentation. */
const LINE_PREFIX_PATTERN = new RegExp(
  `(${QUOTE_PATTERN.source}(?:${LOCATION_PATTERN.source})?)([+ ]|-(?!-[ \\w]|--\\r?(?:\\n|$)|----[A-Z]))?(?:([ \\t]{0,80})((?:${COMMENT_PATTERN.source}) ?))?`,
  'y',
);

interface LinePrefix {
  /** The range of the whole line. */
  start: number;
  end: number;
  /** The first column of a diff, which follows the line's quote markers and location. */
  column: string;
  columnOffset: number;
  comment: Omission | undefined;
}

function listLinePrefixes(text: string): LinePrefix[] {
  const lines: LinePrefix[] = [];
  for (let start = 0, end = 0, { length } = text; start < length; start = end) {
    end = text.indexOf('\n', start) + 1 || length;
    LINE_PREFIX_PATTERN.lastIndex = start;
    // The pattern matches at every offset. Destructuring the match would allocate an iterator for each line.
    const match = LINE_PREFIX_PATTERN.exec(text) as RegExpExecArray;
    const prefixEnd = LINE_PREFIX_PATTERN.lastIndex;
    const comment: Omission | undefined = match[4] ? [prefixEnd - match[4].length, prefixEnd] : undefined;
    lines.push({ start, end, column: match[2] ?? '', columnOffset: start + (match[1] as string).length, comment });
  }
  return lines;
}

/**
 * Returns the views of `text` without line prefixes, or no view if no line has a prefix. A diff that both adds and
 * removes lines has one view for each side, so that the old and the new value each directly follow their name.
 */
export function findLinePrefixViews(text: string): Omissions[] {
  const lines = listLinePrefixes(text);
  const hasPrefix = lines.some(({ start, columnOffset, comment }) => columnOffset > start || comment);
  const additionIndex = lines.findIndex(({ column }) => column === '+');
  const hasAddition = additionIndex >= 0;
  // A dash and one space start a YAML or Markdown item, and are no evidence of a diff.
  const hasRemoval = lines.some(
    ({ column, columnOffset }, index) =>
      column === '-' &&
      ((hasAddition && index > additionIndex) || !/^- \S/.test(text.slice(columnOffset, columnOffset + 3))),
  );
  const isDiff = hasAddition || hasRemoval;
  if (!hasPrefix && !isDiff) return [];
  const buildView = (omittedColumn?: string) => {
    const omissions: Omissions = [];
    for (const { start, end, column, columnOffset, comment } of lines) {
      const isLineOmitted = column === omittedColumn;
      const omissionEnd = isLineOmitted ? end : columnOffset + (isDiff ? column.length : 0);
      if (omissionEnd > start) omissions.push([start, omissionEnd]);
      if (comment && !isLineOmitted) omissions.push(comment);
    }
    return omissions;
  };
  const views = hasAddition && hasRemoval ? [buildView('+'), buildView('-')] : [buildView()];
  // A dash may also start a YAML item, so one view omits only the locations.
  if (isDiff && hasPrefix) {
    // With `filter` and `map` here, V8 deoptimizes this function hundreds of times in a long export.
    const locations: Omissions = [];
    for (const { start, columnOffset } of lines) if (columnOffset > start) locations.push([start, columnOffset]);
    views.push(locations);
  }
  return views.filter((omissions) => omissions.length > 0);
}

/** Returns the length of the prefix of `line`. */
export function getLinePrefixEnd(line: string): number {
  LINE_PREFIX_PATTERN.lastIndex = 0;
  LINE_PREFIX_PATTERN.test(line);
  return LINE_PREFIX_PATTERN.lastIndex;
}

/** Returns `text` without `omissions`. */
export function applyOmissions(text: string, omissions: Omissions): string {
  let [viewText, copiedOffset] = ['', 0];
  for (const [start, end] of omissions) {
    viewText += text.slice(copiedOffset, start);
    copiedOffset = end;
  }
  return viewText + text.slice(copiedOffset);
}

/**
 * Calls `findRanges` on `text` without `omissions`, and maps its ranges, which must be sorted and non-overlapping, to
 * offsets in `text`.
 */
export function findRangesInView(
  text: string,
  omissions: Omissions,
  findRanges: (viewText: string) => SecretRange[],
): SecretRange[] {
  let [omissionIndex, omittedLength] = [0, 0];
  const toOriginalOffset = (offset: number) => {
    for (
      let next = omissions[omissionIndex];
      next && next[0] <= offset + omittedLength;
      next = omissions[++omissionIndex]
    )
      omittedLength += next[1] - next[0];
    return offset + omittedLength;
  };
  return findRanges(applyOmissions(text, omissions)).map(([start, end, confidence = 'likely']) => [
    toOriginalOffset(start),
    toOriginalOffset(end - 1) + 1,
    confidence,
  ]);
}
