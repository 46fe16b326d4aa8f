import { renderAsciiChart } from '../ascii-chart.ts';
import type { Blocks, ResolvedBlock, Text, TextStyle } from '../blocks.ts';
import { sanitizeLines } from '../safe-text.ts';
import type { DocumentView } from '../view.ts';
import { indentLine, type LayoutOptions, type Line, reduceWidth, wrapSpans } from './line.ts';
import { layOutTable } from './table.ts';
import { measureWidth, padText } from './width.ts';

const INDENT_WIDTH = 2;
/** A longer field name gets its own line, so that it does not increase the indentation of all values. */
const MAX_FIELD_NAME_WIDTH = 16;

/** Lays out `blocks` as sanitized, styled lines for terminal output or the TUI. */
export function* layOutBlocks(
  blocks: Blocks,
  view: DocumentView,
  layoutOptions: LayoutOptions,
  isTopLevel = true,
): Generator<Line> {
  let previousBlock: ResolvedBlock | undefined;
  for (const block of view.resolveBlocks(blocks)) {
    if (previousBlock && needsBlankLine(previousBlock, block, isTopLevel)) yield [];
    previousBlock = block;
    yield* layOutBlock(block, view, layoutOptions);
  }
}

function needsBlankLine(
  { kind: previousKind }: ResolvedBlock,
  { kind: nextKind }: ResolvedBlock,
  isTopLevel: boolean,
): boolean {
  if (previousKind === 'sentence' && nextKind === 'sentence') return false;
  return isTopLevel || previousKind === 'table' || previousKind === 'section' || nextKind === 'section';
}

/**
 * Wraps one line of code, and repeats its indentation on each continuation line. The continuation lines of an unindented
 * `text` are indented by `hangingIndent` columns.
 */
function wrapCodeLine(text: string, style: TextStyle, layoutOptions: LayoutOptions, hangingIndent = 0): Line[] {
  const lines = wrapSpans([{ text }], style, layoutOptions);
  if (lines.length === 1) return lines;
  const content = text.replace(/^[ \t]+/, '');
  const indentWidth = sanitizeLines(text.slice(0, text.length - content.length)).join('').length;
  if (indentWidth > layoutOptions.width / 2) return lines;
  const margin = indentWidth || hangingIndent;
  return wrapSpans([{ text: content }], style, reduceWidth(layoutOptions, margin)).map((line, index) =>
    indentLine(line, index === 0 ? indentWidth : margin),
  );
}

function* layOutBlock(block: ResolvedBlock, view: DocumentView, layoutOptions: LayoutOptions): Generator<Line> {
  const layOutText = (text: Text, style: TextStyle = 'plain', margin = 0) =>
    wrapSpans(view.toSpans(text), style, reduceWidth(layoutOptions, margin)).map((line) => indentLine(line, margin));

  switch (block.kind) {
    case 'sentence':
      return yield* layOutText(block.text, block.style);
    case 'list':
      for (const item of block.items) yield* layOutText(item);
      return;
    case 'fields': {
      const names = block.fields.map(
        ([name]) => wrapSpans(view.toSpans(name), 'dim', { width: Infinity })[0]?.[0]?.text ?? '',
      );
      const margin =
        Math.max(0, ...names.map(measureWidth).filter((width) => width <= MAX_FIELD_NAME_WIDTH)) + INDENT_WIDTH;
      for (const [index, [name, value]] of block.fields.entries()) {
        const [firstLine = [], ...remainingLines] = layOutText(value, 'plain', margin);
        // A path that would overflow beside the name starts below it instead.
        const isOverflowing = [firstLine, ...remainingLines].some(
          (line) => measureWidth(line.map(({ text }) => text).join('')) > layoutOptions.width,
        );
        if (isOverflowing) {
          yield* [...layOutText(name, 'dim'), ...layOutText(value, 'plain', INDENT_WIDTH)];
          continue;
        }
        const nameFits = measureWidth(names[index] ?? '') < margin;
        if (nameFits) yield [{ text: padText(names[index] ?? '', margin), style: 'dim' }, ...firstLine.slice(1)];
        else yield* [...layOutText(name, 'dim'), firstLine];
        yield* remainingLines;
      }
      return;
    }
    case 'code':
      for (const line of block.text.split('\n')) {
        const style = block.language !== 'diff' ? 'plain' : line[0] === '+' ? 'good' : line[0] === '-' ? 'bad' : 'dim';
        // Each wrapped line repeats the diff sign, so that its first character cannot be mistaken for a sign.
        const diffSign = block.language === 'diff' ? (/^[-+ ] /.exec(line)?.[0] ?? '') : '';
        const content = line.slice(diffSign.length).replace(/\r$/, '');
        for (const wrappedLine of wrapCodeLine(
          content,
          style,
          {
            ...reduceWidth(layoutOptions, diffSign.length),
            ...(layoutOptions.splitsCodeWords && { allowsOverflow: false }),
          },
          block.hangingIndent,
        ))
          yield diffSign ? [{ text: diffSign, style }, ...wrappedLine] : wrappedLine;
      }
      return;
    case 'metrics':
      return yield* layOutText(block.metrics.map(({ count, label }) => `${count} ${label}`).join(', '));
    case 'timeline':
      return yield* layOutText(`${block.caption}\n${renderAsciiChart(block)}`);
    case 'table': {
      const { header, layOutRow } = layOutTable(block, view, layoutOptions);
      const rows = view.getRows(block);
      if (!block.isContinuation) yield* header;
      for (let index = 0; index < rows.length; index++) yield* layOutRow(rows.at(index));
      return;
    }
    case 'section':
    case 'entry':
      yield* layOutText(block.title, block.style ?? 'strong');
      if (block.source) yield* layOutText({ citation: block.source }, 'dim', INDENT_WIDTH);
      for (const line of layOutBlocks(block.blocks, view, reduceWidth(layoutOptions, INDENT_WIDTH), false))
        yield indentLine(line, INDENT_WIDTH);
      return;
  }
}
