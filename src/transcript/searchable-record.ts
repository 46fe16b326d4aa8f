import { ENVELOPE_FIELDS, PASSAGE_MESSAGE_FIELDS } from './fields.ts';
import type { JsonObject } from './json.ts';
import type { FieldTable } from './scanner/field-table.ts';
import { Scanner } from './scanner/scanner.ts';

const MESSAGE_RECORD_FIELDS = {
  type: 'name',
  uuid: 'value',
  timestamp: 'time',
  message: PASSAGE_MESSAGE_FIELDS,
} as const;

/** The fields that `extractPassages`, `findCallPayload` and `getEnvelope` need for a search. */
const SEARCHABLE_FIELDS = {
  ...MESSAGE_RECORD_FIELDS,
  data: { type: 'name', agentId: 'name', message: MESSAGE_RECORD_FIELDS },
  parentToolUseID: 'value',
  attachment: 'value',
  origin: 'value',
  isMeta: 'value',
  isCompactSummary: 'value',
  isSynthetic: 'value',

  ...ENVELOPE_FIELDS,
  forkedFrom: 'value',
} as const satisfies FieldTable;
const FIELD_NAMES = Object.keys(SEARCHABLE_FIELDS) as (keyof typeof SEARCHABLE_FIELDS)[];
const scanner = new Scanner(SEARCHABLE_FIELDS);

/**
 * Returns the searchable fields of the line that has just been scanned, at `start` in `scannerInput`. The result is valid
 * only until the next line is scanned. Returns undefined if the line requires `JSON.parse`.
 */
export function scanSearchableRecord(start: number): JsonObject | undefined {
  const view = scanner.rescanLine(start);
  // `unwrapProgressCopy` spreads a progress record, and a view cannot be spread.
  return view?.type === 'progress' ? Object.fromEntries(FIELD_NAMES.map((name) => [name, view[name]])) : view;
}
