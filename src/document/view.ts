import { formatCount, formatCountWithNoun } from '../util/format.ts';
import {
  type Blocks,
  type Citation,
  flattenBlocks,
  isFoldRow,
  type ResolvedBlock,
  type RowList,
  replaceSpanText,
  type Table,
  type Text,
  type TextSpan,
} from './blocks.ts';
import { previewItems } from './preview-items.ts';
import type { Redactor } from './redact/redactor.ts';
import { redactJson } from './redact-json.ts';
import { sanitizeRow } from './safe-text.ts';
import { truncateSpans } from './terminal/width.ts';

export interface ViewOptions {
  /** Whether all folds are expanded. */
  expandsFolds?: boolean;
  /** If it is unset, secrets are not redacted. */
  redactor?: Redactor;
  /** Returns the name to show in a citation of `path`. The default is the path itself. */
  getFileName?(path: string): string;
  /** The shell-quoted paths and options that select the input, which each suggested command repeats. */
  inputArguments?: readonly string[];
  /** The maximum character counts of inline text and of code blocks. Longer text is redacted and then truncated. */
  maxLengths?: { line: number; block: number };
}

/** Expands or collapses folds and redacts secrets for all writers. The text that it returns is not yet sanitized. */
export class DocumentView {
  private readonly options: ViewOptions;

  constructor(options: ViewOptions) {
    this.options = options;
  }

  get isExpanded(): boolean {
    return this.options.expandsFolds === true;
  }

  *resolveBlocks(blocks: Blocks): Generator<ResolvedBlock> {
    for (const block of flattenBlocks(blocks)) {
      if (block.kind === 'value') yield* this.resolveBlocks(block.buildBlocks(this.redactToolInput(block.value)));
      else if (block.kind === 'code') yield* this.resolveCodeBlock(block);
      else if (block.kind === 'timeline')
        yield { ...block, lanes: block.lanes.map((lane) => ({ ...lane, label: this.redactText(lane.label) })) };
      else if (block.kind !== 'fold') yield block;
      else if (this.isExpanded) yield* this.resolveBlocks(block.buildBlocks());
      else if (block.summary) yield { kind: 'sentence', text: this.formatFoldSummary(block.summary), style: 'accent' };
    }
  }

  getRows(table: Table): RowList {
    return table.getRows(this.isExpanded);
  }

  formatFoldSummary(summary: Text): Text {
    return ['… ', summary, '; --expand shows all'];
  }

  /** Flattens and redacts `text`, appends the result to `spans`, and returns `spans`. */
  toSpans(text: Text, spans: TextSpan[] = []): TextSpan[] {
    if (!text) return spans;
    if (typeof text === 'string') spans.push({ text: this.redactText(text) });
    else if ('text' in text) spans.push(text.isVerbatim ? text : replaceSpanText(text, this.redactText(text.text)));
    else if ('citation' in text) spans.push({ text: this.formatCitation(text.citation), isCode: true, style: 'dim' });
    else if ('suggestedCommand' in text)
      spans.push(...this.formatSuggestedCommand(text.suggestedCommand, text.untrustedArguments));
    else if ('json' in text)
      spans.push({ text: this.truncateText(JSON.stringify(this.redactToolInput(text.json)), 'line'), isCode: true });
    else if (Symbol.iterator in text) for (const part of text) this.toSpans(part, spans);
    else {
      const sanitizedSpans = this.toSpans(text.singleLine).map((span) => replaceSpanText(span, sanitizeRow(span.text)));
      spans.push(...truncateSpans(sanitizedSpans, text.maxWidth));
    }
    return spans;
  }

  /** Returns `text` as one redacted string. */
  toPlainText(text: Text): string {
    return this.toSpans(text)
      .map((span) => span.text)
      .join('');
  }

  /**
   * Scans `blocks` for secrets without writing them, so that a secret which is identified in a later block is also
   * redacted where it appears without context in an earlier block. Only the first `maxRowCount` rows of each table are
   * scanned. Returns the resolved blocks, with the rows of short tables cached.
   */
  previewBlocks(blocks: Blocks, maxRowCount: number): ResolvedBlock[] {
    return Array.from(this.resolveBlocks(blocks), (block) => {
      if (block.kind === 'sentence') this.toSpans(block.text);
      else if (block.kind === 'list') this.toSpans(block.items);
      else if (block.kind === 'fields') this.toSpans(block.fields.map(([, value]) => value));
      else if (block.kind === 'table') return this.previewTable(block, maxRowCount);
      else if ('blocks' in block) {
        this.toSpans([block.title, block.source && { citation: block.source }]);
        return { ...block, blocks: this.previewBlocks(block.blocks, maxRowCount) };
      }
      return block;
    });
  }

  private previewTable(table: Table, maxRowCount: number): Table {
    const rows = previewItems(this.getRows(table), maxRowCount, this.options.redactor, (row) =>
      this.toSpans(isFoldRow(row) ? row.foldSummary : [row.cells, row.detail]),
    );
    return { ...table, getRows: () => rows };
  }

  private *resolveCodeBlock(block: Extract<ResolvedBlock, { kind: 'code' }>): Generator<ResolvedBlock> {
    const text = block.isResolved
      ? (this.options.redactor?.redactKnownSecrets(block.text) ?? block.text)
      : this.redactText(block.text, 'block');
    const lines = block.maxLineCount === undefined || this.isExpanded ? [] : text.split('\n');
    const foldedLineCount = lines.length - (block.maxLineCount ?? 0);
    yield {
      ...block,
      isResolved: true,
      maxLineCount: undefined,
      text: foldedLineCount > 1 ? lines.slice(0, -foldedLineCount).join('\n') : text,
    };
    if (foldedLineCount > 1)
      yield {
        kind: 'sentence',
        text: this.formatFoldSummary(formatCountWithNoun(foldedLineCount, 'more line')),
        style: 'accent',
      };
  }

  private formatCitation({ file, line }: Citation): string {
    const name = this.options.getFileName?.(file) ?? file;
    // A path is not searched for known secrets, since it contains its session ID and must remain valid.
    return `${this.options.redactor?.redactText(name) ?? name}:${line}`;
  }

  private formatSuggestedCommand(argumentText: string, untrustedArguments?: string): TextSpan[] {
    const { inputArguments = [], redactor } = this.options;
    // As in a citation, a path is not searched for known secrets.
    const redactedArguments = inputArguments.map((argument) => redactor?.redactText(argument) ?? argument);
    const commandSpan = {
      text: [
        'ungated',
        argumentText,
        ...(untrustedArguments ? [this.redactText(untrustedArguments)] : []),
        ...redactedArguments,
      ].join(' '),
      isCode: true,
      isCommandLine: true,
    };
    return inputArguments.includes('-') ? [{ text: '(pipe the same input to it) ' }, commandSpan] : [commandSpan];
  }

  private redactToolInput(value: unknown): unknown {
    return redactJson(value, this.options.redactor, 'input');
  }

  private redactText(text: string, kind: 'line' | 'block' = 'line'): string {
    const { redactor } = this.options;
    return this.truncateText(redactor?.redactAllSecrets(text) ?? text, kind);
  }

  private truncateText(text: string, kind: 'line' | 'block'): string {
    const maxLength = this.options.maxLengths?.[kind];
    if (maxLength === undefined || text.length <= maxLength) return text;
    const prefix = text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, '');
    return `${prefix}… [cut at ${formatCount(maxLength)} characters; the file cited has the rest]`;
  }
}
