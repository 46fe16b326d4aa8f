import { previewItems } from './preview-items.ts';
import type { Redactor } from './redact/redactor.ts';
import { redactJson } from './redact-json.ts';
import { type SafeText, toSafeJson } from './safe-text.ts';

/** The number of items that are scanned for secrets before output starts, as in `DocumentView.previewBlocks`. */
const PREVIEW_ITEM_COUNT = 200;

/** A long array whose items are created on demand. As a top-level field, it is written last, one item per line. */
export class JsonRows<Json = unknown> {
  readonly length: number;
  private readonly getItem: (index: number) => Json;

  private constructor(length: number, getItem: (index: number) => Json) {
    this.length = length;
    this.getItem = getItem;
  }

  static fromItems<Item, Json>(items: readonly Item[], toJson: (item: Item, index: number) => Json): JsonRows<Json> {
    return new JsonRows(items.length, (index) => toJson(items[index] as Item, index));
  }

  *redactItems(redactor: Redactor | undefined): Generator<Json> {
    const redactItem = (item: Json) => redactJson(item, redactor) as Json;
    const items = previewItems({ length: this.length, at: this.getItem }, PREVIEW_ITEM_COUNT, redactor, redactItem);
    for (let index = 0; index < items.length; index++) yield redactItem(items.at(index));
  }
}

/** Serializes the redacted `row`, and reuses the JSON of its `input` if another thread has serialized that. */
export function serializeRow(row: unknown, redactor: Redactor | undefined): SafeText {
  const screenedInput = redactor?.findScreenedInput((row as { input?: unknown }).input);
  if (!screenedInput) return toSafeJson(row);
  // A quote inside a string is escaped, so only a field can match.
  return toSafeJson({ ...(row as object), input: 0 }).replace(
    '"input":0',
    () => `"input":${screenedInput.json}`,
  ) as SafeText;
}

/** Yields the lines of `document` as redacted JSON. */
export function* renderJson(document: object, redactor: Redactor | undefined): Generator<SafeText> {
  const fields = Object.entries(document);
  // `instanceof` cannot be used, since each bundle has its own copy of the class.
  const isRowsField = (field: [string, unknown]): field is [string, JsonRows] =>
    typeof (field[1] as JsonRows)?.redactItems === 'function';
  const rowsFields = fields.filter(isRowsField);
  const plainFields = Object.fromEntries(fields.filter((field) => !isRowsField(field)));
  redactJson(plainFields, redactor);
  const plainJson = toSafeJson(redactJson(plainFields, redactor), 2);
  yield (rowsFields.length > 0 ? `${plainJson.slice(0, -2)},` : plainJson) as SafeText;
  for (const [index, [key, rows]] of rowsFields.entries()) {
    yield `  "${key}": [` as SafeText;
    let remainingCount = rows.length;
    for (const row of rows.redactItems(redactor))
      yield `    ${serializeRow(row, redactor)}${--remainingCount > 0 ? ',' : ''}` as SafeText;
    yield (index < rowsFields.length - 1 ? '  ],' : '  ]\n}') as SafeText;
  }
}
