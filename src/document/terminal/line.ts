import type { TextSpan, TextStyle } from '../blocks.ts';
import { sanitizeLines } from '../safe-text.ts';
import { wrapText } from './width.ts';

/** A sanitized part of a line that has one style. */
export interface LineSegment {
  text: string;
  style: TextStyle;
}

export type Line = LineSegment[];

/** The constraints for laying out text. */
export interface LayoutOptions {
  /** The available width in columns. It is infinite for a pipe, where nothing is truncated or wrapped. */
  width: number;
  /**
   * Whether a word longer than `width`, such as a path, is left for the terminal to wrap, so that it can be copied
   * without a line break.
   */
  allowsOverflow?: boolean;
  /** Whether code blocks ignore `allowsOverflow`, so that every line of them stays indented. */
  splitsCodeWords?: boolean;
}

export function indentLine(line: Line, margin: number): Line {
  return margin > 0 && line.length > 0 ? [{ text: ' '.repeat(margin), style: 'plain' }, ...line] : line;
}

export const reduceWidth = (layoutOptions: LayoutOptions, margin: number): LayoutOptions => ({
  ...layoutOptions,
  width: layoutOptions.width - margin,
});

/** Sanitizes `spans` and wraps them to `layoutOptions.width`. Spans without a style get `defaultStyle`. */
export function wrapSpans(spans: TextSpan[], defaultStyle: TextStyle, layoutOptions: LayoutOptions): Line[] {
  const lines: Line[] = [[]];
  for (const span of spans) {
    for (const [index, text] of sanitizeLines(span.text).entries()) {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, style: span.style ?? defaultStyle });
    }
  }
  if (layoutOptions.width === Number.POSITIVE_INFINITY) return lines;
  const wrappedLines = lines.flatMap((line) => wrapLine(line, layoutOptions));
  const lastSpan = spans.at(-1);
  if (wrappedLines.length === 1 || !lastSpan?.isCommandLine || !layoutOptions.allowsOverflow) return wrappedLines;
  // A line break would split the pasted command, so it gets its own line, which the terminal wraps.
  const leadingSpans = spans.slice(0, -1);
  return [
    ...wrapSpans(
      leadingSpans.map((span, index) =>
        index === leadingSpans.length - 1 ? { ...span, text: span.text.trimEnd() } : span,
      ),
      defaultStyle,
      layoutOptions,
    ),
    ...wrapSpans([lastSpan], defaultStyle, { width: Number.POSITIVE_INFINITY }),
  ];
}

function wrapLine(line: Line, layoutOptions: LayoutOptions): Line[] {
  const lineText = line.map(({ text }) => text).join('');
  let end = 0;
  return wrapText(lineText, layoutOptions.width, layoutOptions.allowsOverflow).map((part) => {
    // The space at a line break belongs to neither line.
    const start = lineText.startsWith(part, end) ? end : end + 1;
    end = start + part.length;
    return sliceLine(line, start, end);
  });
}

function sliceLine(line: Line, start: number, end: number): Line {
  let offset = 0;
  return line.flatMap(({ text, style }): Line => {
    const part = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += text.length;
    return part ? [{ text: part, style }] : [];
  });
}
