import markdownIt, { type Token } from 'markdown-it';
import { createFieldList, type Text, type TextSpan, type TextStyle } from '../../document/blocks.ts';
import { layOutBlocks } from '../../document/terminal/block-layout.ts';
import { type Line, wrapSpans } from '../../document/terminal/line.ts';
import type { DocumentView } from '../../document/view.ts';
import { decodeBasicEntities, highlightCode } from './highlight.ts';
import { layOutWrappedTable } from './markdown-table.ts';

export { highlightCode };

/** A longer reply is displayed as plain text. */
const MAX_MARKDOWN_LENGTH = 100_000;
/** Nested content is not indented further once the available width is below this value. */
const MIN_INDENTABLE_WIDTH = 16;
/** These options preserve text that the parser would otherwise drop: link definitions and deeply nested content. */
const parser = markdownIt({ maxNesting: 1000 }).disable(['reference', 'entity']);

interface Node {
  token: Token;
  children: Node[];
}

/** Renders `markdown` as sanitized, redacted lines. A top-level table may use `tableWidth` instead of `width`. */
export function renderMarkdownLines(markdown: string, view: DocumentView, width: number, tableWidth = width): Line[] {
  const text = view.toPlainText(markdown);
  const tokens = text.length <= MAX_MARKDOWN_LENGTH ? parser.parse(text, {}) : undefined;
  if (!tokens || tokens.some(({ level }) => level > 100)) return wrapSpans([{ text }], 'plain', { width });
  const nodeStack: Node[][] = [[]];
  for (const token of tokens) {
    const node = { token, children: [] };
    if (token.nesting < 0) nodeStack.pop();
    else nodeStack.at(-1)?.push(node);
    if (token.nesting > 0) nodeStack.push(node.children);
  }
  return renderNodes(nodeStack[0] ?? [], view, width, tableWidth);
}

function renderNodes(nodes: Node[], view: DocumentView, width: number, tableWidth = width): Line[] {
  // The items of a tight list have no blank line between them.
  const isTight = (node: Node, previousNode: Node) =>
    previousNode.token.hidden || (node.token.tag === 'li' && node.children[0]?.token.hidden);
  return nodes.flatMap((node, index) => [
    ...(index === 0 || isTight(node, nodes[index - 1] as Node) ? [] : [[]]),
    ...renderNode(node, view, node.token.type === 'table_open' ? tableWidth : width),
  ]);
}

function renderNode({ token, children }: Node, view: DocumentView, width: number): Line[] {
  const renderProse = (style: TextStyle, availableWidth: number) =>
    wrapSpans(view.toSpans(toInlineSpans(children[0]?.token)), style, { width: availableWidth });
  const renderIndented = (
    firstPrefix: string,
    continuationPrefix: string,
    renderContent: (availableWidth: number) => Line[],
  ) => {
    if (width < MIN_INDENTABLE_WIDTH) return renderContent(width);
    const lines = renderContent(width - firstPrefix.length);
    return (lines.length > 0 ? lines : [[]]).map(
      (line, index): Line => [{ text: index === 0 ? firstPrefix : continuationPrefix, style: 'dim' }, ...line],
    );
  };
  const renderChildren = (availableWidth: number) => renderNodes(children, view, availableWidth);
  switch (token.type) {
    case 'paragraph_open':
      return renderProse('plain', width);
    case 'heading_open':
      return renderIndented(`${token.markup[0] === '#' ? token.markup : '#'} `, '  ', (availableWidth) =>
        renderProse('strong', availableWidth),
      );
    case 'list_item_open': {
      const bullet = token.info ? `${token.info}. ` : '• ';
      return renderIndented(bullet, ' '.repeat(bullet.length), renderChildren);
    }
    case 'blockquote_open':
      return renderIndented('▏ ', '▏ ', renderChildren);
    case 'fence':
    case 'code_block': {
      const spans = highlightCode(token.content.trimEnd(), token.info.trim().split(/\s/, 1)[0] ?? '');
      return renderIndented('│ ', '│ ', (availableWidth) => wrapSpans(spans, 'plain', { width: availableWidth }));
    }
    case 'hr':
      return [[{ text: '─'.repeat(Math.min(width, 40)), style: 'dim' }]];
    case 'table_open':
      return renderTable(
        children.flatMap((part) => part.children),
        view,
        width,
      );
    default:
      return renderChildren(width);
  }
}

/** Renders a table. If its wrapped columns exceed `width`, each row becomes a field list, so that no cell is truncated. */
function renderTable(rowNodes: Node[], view: DocumentView, width: number): Line[] {
  const [headerCells = [], ...rows] = rowNodes.map((row) =>
    row.children.map((cell) => toInlineSpans(cell.children[0]?.token).map(replaceBreakTags)),
  );
  const tableLines = layOutWrappedTable(
    [headerCells, ...rows].map((row) => row.map((cell) => view.toSpans(cell))),
    width,
  );
  if (tableLines) return tableLines;
  const titles = headerCells.map((cell) => view.toPlainText(cell));
  const blocks = (rows.length > 0 ? rows : [headerCells]).map((row) =>
    createFieldList(...titles.map((title, index): [string, Text] => [title, row[index]])),
  );
  return [...layOutBlocks(blocks, view, { width })];
}

/** Replaces each `<br>` outside inline code with a line break, which a table cell cannot express in any other way. */
function replaceBreakTags(span: TextSpan): TextSpan {
  return span.style === 'accent' ? span : { ...span, text: span.text.replace(/ ?<br ?\/?> ?/gi, '\n') };
}

function toInlineSpans(parent: Token | undefined): TextSpan[] {
  let [emphasisDepth, linkUrl] = [0, ''];
  return (parent?.children ?? []).flatMap((token, index, siblings): TextSpan | TextSpan[] => {
    if (token.tag === 'strong' || token.tag === 'em') emphasisDepth += token.nesting;
    else if (token.type === 'link_open') linkUrl = String(token.attrGet('href'));
    else if (token.type === 'link_close')
      return siblings[index - 1]?.content === linkUrl ? [] : { text: ` (${linkUrl})`, style: 'dim' };
    else if (token.type === 'image') return { text: `[${token.content}] (${token.attrGet('src')})`, style: 'dim' };
    else if (token.tag === 'br') return { text: '\n' };
    else if (token.tag === 's') return { text: '~~', style: 'dim' };
    else
      return {
        text: token.type === 'text' ? decodeBasicEntities(token.content) : token.content,
        style: token.type === 'code_inline' ? 'accent' : emphasisDepth > 0 ? 'strong' : undefined,
      };
    return [];
  });
}
