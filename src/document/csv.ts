import { escapeWorkflowCommands, type SafeText, sanitizeMultilineText } from './safe-text.ts';

type CsvCell = string | number | boolean | null | undefined;
export type CsvColumns<Json> = Record<string, (row: Json) => CsvCell>;

/**
 * Matches a cell that a spreadsheet evaluates as a formula. It allows leading whitespace, since a spreadsheet trims a
 * cell before it detects a formula.
 */
const FORMULA_PATTERN = /^\s*[=+\-@＝＋－＠]/;
/** Semicolons are quoted too, since an unquoted one starts a new cell in locales where it is the list separator. */
const QUOTED_CHARACTER_PATTERN = /[",;\n]/;

/** Sanitizes `cell`, and quotes it as RFC 4180 specifies. */
function formatCsvCell(cell: CsvCell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const safeText = sanitizeMultilineText(cell);
  const text = FORMULA_PATTERN.test(safeText) ? `'${safeText}` : safeText;
  return QUOTED_CHARACTER_PATTERN.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function formatCsvLine(cells: CsvCell[]): SafeText {
  return escapeWorkflowCommands(cells.map(formatCsvCell).join(','));
}

export function* renderCsv<Json>(
  rows: Iterable<Json>,
  columns: CsvColumns<Json>,
  includesHeader: boolean,
): Generator<SafeText> {
  if (includesHeader) yield formatCsvLine(Object.keys(columns));
  const cellGetters = Object.values(columns);
  for (const row of rows) yield formatCsvLine(cellGetters.map((getCell) => getCell(row)));
}
