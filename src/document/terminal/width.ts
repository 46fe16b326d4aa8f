import { eastAsianWidth } from 'get-east-asian-width';
import stringWidth from 'string-width';
import type { TextRange, TextSpan } from '../blocks.ts';

/** Matches a character that is not known to be one column wide. Most text has none, and needs no segmentation. */
const NON_NARROW_PATTERN = /[^ -~\xa1-\xac\xae-\u02ff·…↵–—‘’“”•→─-▟␀-␡]/;
/**
 * Matches characters that can join an adjacent character in a grapheme cluster. In text without them, each code point
 * is a separate cluster.
 */
const JOINING_PATTERN_SOURCE = String.raw`[\p{M}\p{Lm}\p{Sk}\p{Cf}\p{RI}\r\u0d4e\u0e33\u0eb3\u1100-\u11ff\ua960-\ua97f\ud7b0-\ud7ff\u{11000}-\u{11fff}\u{16d40}-\u{16d7f}]`;
/**
 * The size limit of `clusterWidthCache`, which is needed since a transcript can contain any number of distinct grapheme
 * clusters. No language uses this many.
 */
const MAX_CACHED_CLUSTER_COUNT = 50_000;
const clusterWidthCache = new Map<string, number>();
let joiningPattern: RegExp | undefined;
let segmenter: Intl.Segmenter | undefined;

/**
 * Returns the width of `cluster`. The result is cached, since string-width takes microseconds per cluster, or many
 * seconds for a megabyte of Japanese.
 */
function measureCluster(cluster: string): number {
  let width = clusterWidthCache.get(cluster);
  if (width === undefined) {
    // `eastAsianWidth` is sufficient for a standalone character, and avoids the 30 ms that string-width takes to load.
    const codePoint = cluster.codePointAt(0) ?? 0;
    const isStandalone =
      cluster === String.fromCodePoint(codePoint) &&
      !hasJoiningCharacter(cluster) &&
      !/[\p{DI}\p{Cc}\p{Cs}]/u.test(cluster);
    width = isStandalone ? eastAsianWidth(codePoint) : stringWidth(cluster);
    if (clusterWidthCache.size < MAX_CACHED_CLUSTER_COUNT) clusterWidthCache.set(cluster, width);
  }
  return width;
}

function hasJoiningCharacter(text: string): boolean {
  joiningPattern ??= new RegExp(JOINING_PATTERN_SOURCE, 'u');
  return joiningPattern.test(text);
}

function splitClusters(text: string): Iterable<string> {
  if (!hasJoiningCharacter(text)) return text;
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** Returns the width of plain `text` in terminal columns. */
export function measureWidth(text: string): number {
  if (!NON_NARROW_PATTERN.test(text)) return text.length;
  let width = 0;
  for (const cluster of splitClusters(text)) width += measureCluster(cluster);
  return width;
}

/** Returns the longest prefix of `text` that fits in `width` columns. */
function getFittingPrefix(text: string, width: number): string {
  if (!NON_NARROW_PATTERN.test(text.slice(0, width + 1))) return text.slice(0, width);
  // Segmentation time grows with the input length, so the slice starts short. Only long emoji sequences need more.
  for (let length = width + 16; ; length *= 2) {
    let [usedWidth, end] = [0, 0];
    for (const cluster of splitClusters(text.slice(0, length))) {
      usedWidth += measureCluster(cluster);
      if (usedWidth > width) break;
      end += cluster.length;
    }
    // A cluster near the end of the slice may be incomplete, so a result that ends there needs a longer slice.
    if (end + 16 < length || length >= Math.min(text.length, width * 12 + 12)) return text.slice(0, end);
  }
}

/** Truncates plain `text` to `width` columns, and ends it with an ellipsis if characters were removed. */
export function truncateEnd(text: string, width: number): string {
  if (width <= 0) return '';
  if (width === Number.POSITIVE_INFINITY || getFittingPrefix(text, width).length === text.length) return text;
  return `${getFittingPrefix(text, width - 1)}…`;
}

/** Truncates `text` in the middle, since the end of a command or a path can be its most important part. */
function truncateMiddle(text: string, width: number): string {
  const prefix = truncateEnd(text, width);
  if (prefix === text || width < 12) return prefix;
  const suffixWidth = Math.floor(width / 3);
  const suffix = getFittingSuffix(text.slice(-suffixWidth * 4), suffixWidth);
  return truncateEnd(text, width - measureWidth(suffix)) + suffix;
}

/** The columns before a kept range, which show the name of the program. */
const MIN_HEAD_WIDTH = 4;

/** Truncates `text` to `width` columns, and keeps the first of `ranges` that fits. */
function truncateAroundRange(text: string, width: number, ranges: TextRange[]): string {
  const prefix = truncateEnd(text, width);
  const middleTruncatedText = truncateMiddle(text, width);
  for (const [start, end] of ranges) {
    if (middleTruncatedText.startsWith(text.slice(0, end))) return middleTruncatedText;
    if (end < prefix.length) return prefix;
    // The range is followed by an ellipsis unless it ends the text, and is preceded by one.
    const minTailWidth = measureWidth(text.slice(start, Math.min(end, start + width * 4))) + Number(end < text.length);
    if (minTailWidth + Math.min(start, MIN_HEAD_WIDTH) >= width) continue;
    const tail = truncateEnd(text.slice(start), Math.max(minTailWidth, Math.floor(width / 3)));
    return truncateEnd(text, width - measureWidth(tail)) + tail;
  }
  return middleTruncatedText;
}

function truncateSpanText({ text, isCode, isVerbatim, findKeptRanges }: TextSpan, width: number): string {
  const prefix = truncateEnd(text, width);
  if (prefix === text || !isCode || isVerbatim) return prefix;
  return truncateAroundRange(text, width, findKeptRanges?.(text) ?? []);
}

/**
 * Returns the longest suffix of `text` that fits in `width` columns and has at most `width` of the segments that
 * `splitText` yields. A leading low surrogate, left by slicing `text`, is dropped.
 */
export function getFittingSuffix(text: string, width: number, splitText = splitClusters): string {
  const segments = [...splitText(text.replace(/^[\udc00-\udfff]/, ''))].slice(-width);
  while (measureWidth(segments.join('')) > width) segments.shift();
  return segments.join('');
}

export function padText(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const padding = ' '.repeat(Math.max(0, width - measureWidth(text)));
  return align === 'left' ? text + padding : padding + text;
}

/** Wraps one line of plain `text` to at most `width` columns per line, breaking at a space where possible. */
export function wrapText(text: string, width: number, keepsWordsWhole = false): string[] {
  if (width === Number.POSITIVE_INFINITY) return [text];
  const lines: string[] = [];
  let remainingText = text;
  do {
    let length = getFittingPrefix(remainingText, Math.max(width, 2)).length || 1;
    const spaceIndex = length < remainingText.length ? remainingText.slice(0, length + 1).lastIndexOf(' ') : -1;
    const isOverflowing = keepsWordsWhole && spaceIndex <= 0 && length < remainingText.length;
    const breaksAtSpace = isOverflowing || spaceIndex > (keepsWordsWhole ? 0 : length / 3);
    if (breaksAtSpace) length = isOverflowing ? length + remainingText.slice(length).search(/ |$/) : spaceIndex;
    lines.push(remainingText.slice(0, length));
    remainingText = remainingText.slice(length + Number(breaksAtSpace));
  } while (remainingText !== '');
  return lines;
}

/** Truncates `spans` to a total of `width` columns. */
export function truncateSpans(spans: TextSpan[], width: number): TextSpan[] {
  if (spans.some(({ isOptional }) => isOptional)) {
    const fullText = spans.map(({ text }) => text).join('');
    if (truncateEnd(fullText, width) === fullText) return spans;
    return truncateSpans(
      spans.filter(({ isOptional }) => !isOptional),
      width,
    );
  }
  let remainingWidth = width;
  const lastTextIndex = spans.findLastIndex(({ text }) => text !== '');
  return spans.map((span, index) => {
    let text = truncateSpanText(span, remainingWidth);
    // If this span fills the width exactly, no column remains for the ellipsis of the next span.
    if (index < lastTextIndex && text === span.text && measureWidth(text) === remainingWidth)
      text = truncateEnd(`${text}…`, remainingWidth);
    remainingWidth = text === span.text ? remainingWidth - measureWidth(text) : 0;
    return { ...span, text };
  });
}
