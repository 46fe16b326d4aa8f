import { createHash } from 'node:crypto';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';
import {
  type Blocks,
  type Document,
  flattenBlocks,
  isFoldRow,
  type Section,
  type Table,
  type Text,
} from '../blocks.ts';
import { escapeWorkflowCommands, type SafeText } from '../safe-text.ts';
import type { DocumentView } from '../view.ts';
import { renderHtmlSpans, toHtmlLine, toHtmlLines } from './html-text.ts';
import { REPORT_STYLESHEET } from './stylesheet.ts';
import { getMaxBarCount, renderSvgChart } from './svg-chart.ts';

/**
 * Rows beyond this count go into closed `<details>` elements. A browser skips their layout, which keeps a page of
 * 50,000 calls fast.
 */
const VISIBLE_ROW_COUNT = 25;
const ROWS_PER_DETAILS_ELEMENT = 1000;

const getAnchorId = ({ title }: Section, view: DocumentView) =>
  view
    .toPlainText(title)
    .toLowerCase()
    .replace(/[^a-z]+/g, '-');

/** Renders a document as one HTML page that has no scripts and loads no resources. */
export function* renderHtml({ title, subtitle, blocks }: Document, view: DocumentView): Generator<SafeText> {
  const stylesheetHash = createHash('sha256').update(REPORT_STYLESHEET).digest('base64');
  const links = flattenBlocks(blocks).flatMap((block) =>
    block.kind === 'section'
      ? `<a href="#${getAnchorId(block, view)}">${toHtmlLine(view.toPlainText(block.title))}</a>`
      : [],
  );
  const titleHtml = toHtmlLine(view.toPlainText(title));
  yield* [
    '<!doctype html>',
    '<html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${stylesheetHash}'; base-uri 'none'; form-action 'none'">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<meta name="format-detection" content="telephone=no, email=no, address=no">',
    `<title>${titleHtml}</title><style>${REPORT_STYLESHEET}</style></head><body>`,
    `<header><h1>${titleHtml}</h1><p class="note">${toHtmlLine(view.toPlainText(subtitle))}</p></header>`,
    `<nav>${links.join(' ')}</nav><main>`,
  ].map(escapeWorkflowCommands);
  for (const line of renderBlocks(blocks, view, 2)) yield escapeWorkflowCommands(line);
  yield escapeWorkflowCommands('</main></body></html>');
}

/** Renders `blocks`. `headingLevel` is undefined inside an entry, where titles become captions instead of headings. */
function* renderBlocks(blocks: Blocks, view: DocumentView, headingLevel: number | undefined): Generator<string> {
  const renderText = (text: Text) => renderHtmlSpans(view.toSpans(text));
  for (const block of view.resolveBlocks(blocks)) {
    switch (block.kind) {
      case 'section':
      case 'entry': {
        const sourceHtml = renderText(block.source && { citation: block.source });
        if (!headingLevel) {
          yield `<p class="caption"><b>${renderText(block.title)}</b> ${sourceHtml}</p>`;
          yield* renderBlocks(block.blocks, view, undefined);
          break;
        }
        const isEntry = block.kind === 'entry';
        yield isEntry
          ? `<article class="${block.style ?? 'plain'}">`
          : `<section${headingLevel === 2 ? ` id="${getAnchorId(block, view)}"` : ''}>`;
        yield `<h${headingLevel}>${renderText(block.title)}</h${headingLevel}>${sourceHtml && `<p class="note">${sourceHtml}</p>`}`;
        yield* renderBlocks(block.blocks, view, isEntry ? undefined : headingLevel + 1);
        yield isEntry ? '</article>' : '</section>';
        break;
      }
      case 'sentence':
        yield `<p${block.style === 'plain' ? '' : ` class="${block.style}"`}>${renderText(block.text)}</p>`;
        break;
      case 'list':
        yield `<ul>${block.items.map((item) => `<li>${renderText(item)}</li>`).join('')}</ul>`;
        break;
      case 'fields':
        yield `<dl>${block.fields.map(([name, value]) => `<dt>${renderText(name)}</dt><dd>${renderText(value)}</dd>`).join('')}</dl>`;
        break;
      case 'code': {
        const codeHtml = toHtmlLines(block.text);
        const highlightDiff = () =>
          codeHtml.replace(/^\+.*/gm, '<ins class="good">$&</ins>').replace(/^-.*/gm, '<del class="bad">$&</del>');
        yield `<pre><code>${block.language === 'diff' ? highlightDiff() : codeHtml}</code></pre>`;
        break;
      }
      case 'metrics':
        yield `<div class="figures">${block.metrics.map(({ count, label, style }) => `<p class="${style}"><b>${count}</b> ${label}</p>`).join('')}</div>`;
        break;
      case 'timeline':
        yield `<figure>${renderSvgChart(block)}<figcaption class="note">${toHtmlLine(block.caption)} The tallest bar is ${formatCountWithNoun(getMaxBarCount(block), 'call')}.</figcaption></figure>`;
        break;
      case 'table':
        yield* renderTable(block, view);
        break;
    }
  }
}

function* renderTable(table: Table, view: DocumentView): Generator<string> {
  const renderText = (text: Text) => renderHtmlSpans(view.toSpans(text));
  const classAttributes = table.headings.map(({ align, fillsWidth, minWidth }) =>
    align ? ' class="number"' : fillsWidth ? ' class="wide"' : minWidth ? '' : ' class="tight"',
  );
  const headerHtml = table.headings
    .map(({ title }, index) => `<th${classAttributes[index]}>${toHtmlLine(title)}</th>`)
    .join('');
  const renderSpanningRow = (text: Text) =>
    `<tr><td colspan="${classAttributes.length}" class="note">${renderText(text)}`;
  const rows = view.getRows(table);
  for (let start = 0, end = VISIBLE_ROW_COUNT; start < rows.length; start = end, end += ROWS_PER_DETAILS_ELEMENT) {
    const chunkEnd = Math.min(end, rows.length);
    const rangeLabel = `Rows ${formatCount(start + 1)} to ${formatCount(chunkEnd)} of ${formatCount(rows.length)}`;
    if (start > 0) yield `<details><summary>${rangeLabel}</summary>`;
    yield `<div class="table"><table><thead><tr>${headerHtml}</tr></thead><tbody>`;
    for (let index = start; index < chunkEnd; index++) {
      const row = rows.at(index);
      if (isFoldRow(row)) yield renderSpanningRow(view.formatFoldSummary(row.foldSummary));
      else
        yield `<tr>${row.cells.map((cell, columnIndex) => `<td${classAttributes[columnIndex]}>${renderText(cell)}`).join('')}${row.detail ? renderSpanningRow(row.detail) : ''}`;
    }
    yield `</tbody></table></div>${start > 0 ? '</details>' : ''}`;
  }
}
