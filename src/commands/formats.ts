import type { Document } from '../document/blocks.ts';
import { renderJson, serializeRow } from '../document/json.ts';
import type { Redactor } from '../document/redact/redactor.ts';
import type { SafeText } from '../document/safe-text.ts';
import { getTerminalOptions, renderTerminalDocument, type TerminalOptions } from '../document/terminal/terminal.ts';
import { DocumentView } from '../document/view.ts';
import type { Output, OutputRecords } from '../views/output.ts';
import { formatInputArguments, type InputOptions } from './input-arguments.ts';
import { type Io, printLines, printWarning } from './io.ts';

interface WriterContext {
  view: DocumentView;
  terminalOptions: TerminalOptions;
  redactor: Redactor | undefined;
  /** The output's records, if the format has one line for each item. */
  records: OutputRecords | undefined;
}

/** The number of table rows that are scanned for secrets before the first row is printed. */
const PREVIEW_ROW_COUNT = 200;

function buildPreviewedDocument(output: Output, view: DocumentView): Document {
  const document = output.buildDocument();
  return { ...document, blocks: view.previewBlocks(document.blocks, PREVIEW_ROW_COUNT) };
}

type Writer = (output: Output, context: WriterContext) => Iterable<SafeText> | Promise<Iterable<SafeText>>;

/** The writer for each `--format` value. To add a format, add an entry here and add its name to a command's choices. */
const WRITERS = {
  table: (output, { view, terminalOptions }) =>
    renderTerminalDocument(buildPreviewedDocument(output, view), view, terminalOptions),
  markdown: async (output, { view }) =>
    (await import('../document/markdown/markdown.ts')).renderMarkdown(buildPreviewedDocument(output, view), view),
  json: (output, { redactor }) => renderJson(output.serializeJson(), redactor),
  sarif: async (output, { redactor }) => renderJson((await output.serializeSarif?.()) ?? {}, redactor),
  *jsonl(_, { records, redactor }) {
    for (const row of records?.rows.redactItems(redactor) ?? []) yield serializeRow(row, redactor);
  },
  async csv(_, { records, redactor }) {
    const { renderCsv } = await import('../document/csv.ts');
    return records ? renderCsv(records.rows.redactItems(redactor), records.csvColumns, !records.isContinuation) : [];
  },
} satisfies Record<string, Writer>;

export type Format = keyof typeof WRITERS;

export interface OutputOptions {
  format: Format;
  expand?: boolean;
  all?: boolean;
}

export const shouldExpand = ({ expand, all }: Omit<OutputOptions, 'format'>): boolean =>
  expand === true || all === true;

/** Prints `output` in `options.format`. Resolves to false if stdout was closed. */
export async function printOutput(output: Output, options: OutputOptions & InputOptions, io: Io): Promise<boolean> {
  const { redactor } = io;
  const view = new DocumentView({
    redactor,
    expandsFolds: shouldExpand(options),
    inputArguments: formatInputArguments(options),
  });
  const records = options.format === 'jsonl' || options.format === 'csv' ? output.buildRecords?.() : undefined;
  const lines = await WRITERS[options.format](output, {
    view,
    redactor,
    records,
    terminalOptions: getTerminalOptions(io.stdout, io.env),
  });
  const isStdoutOpen = await printLines(io, lines);
  if (records?.summary) printWarning(io, view.toPlainText(records.summary));
  return isStdoutOpen;
}
