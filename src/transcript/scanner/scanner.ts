import { readFileSync } from 'node:fs';
import type { FieldKind, FieldTable, FieldView } from './field-table.ts';
import * as layout from './layout.ts';

/** The exports of assembly/index.ts. */
interface ScannerExports {
  memory: { buffer: ArrayBuffer };
  addNode(): number;
  addField(parent: number, keyLength: number, kind: number, node: number): number;
  prepareInput(start: number, end: number): number;
  scanLine(start: number, root: number): number;
  rewindLine(): void;
  resetNamesIfFull(): number;
  decodeString(start: number, end: number): number;
  findBytes(start: number, end: number, length: number): number;
}

declare const WebAssembly: {
  Module: new (code: Buffer) => object;
  Instance: new (module: object) => { exports: ScannerExports };
};

/**
 * A buffer with the internal methods behind `toString`, whose argument handling costs more than copying a short range.
 */
type SlicingBuffer = Buffer & Record<'latin1Slice' | 'ucs2Slice' | 'utf8Slice', (start: number, end: number) => string>;

function instantiateScanner(): ScannerExports | undefined {
  try {
    const code = readFileSync(new URL('./scanner.wasm', import.meta.url));
    return new WebAssembly.Instance(new WebAssembly.Module(code)).exports;
  } catch {
    // WebAssembly is unavailable under `--jitless` or `ulimit -v`, or on a CPU without SIMD. Every line is then parsed
    // with `JSON.parse`.
    return undefined;
  }
}

const wasm = instantiateScanner();
const memory = wasm?.memory.buffer ?? new ArrayBuffer(layout.MEMORY_PAGE_COUNT << 16);
const bytes = Buffer.from(memory) as SlicingBuffer;
const words = new Int32Array(memory);
const doubles = new Float64Array(memory);

/** False without WebAssembly, in which case `findWord` reports a candidate at every offset. */
export const isScannerAvailable = wasm !== undefined;

/** The only buffer that the scanner can read. All offsets that this module accepts and returns are relative to it. */
export const scannerInput = bytes.subarray(layout.INPUT_ADDRESS, layout.INPUT_ADDRESS + layout.INPUT_BYTES);

const KIND_CODES: Record<FieldKind, number> = {
  value: layout.KIND_VALUE,
  name: layout.KIND_NAME,
  time: layout.KIND_TIME,
  hash: layout.KIND_HASH,
};
const MAX_KEY_COUNT = 256;
/** Maps each key of every table to an ID. `slots` maps a node and a key ID to that field's slot in a tape entry. */
const keyIds = new Map<string, number>();
const slots = new Uint8Array((layout.FIELDS_ADDRESS / layout.NODE_BYTES) * MAX_KEY_COUNT);
const getSlotTableOffset = (node: number) => (node / (layout.NODE_BYTES / MAX_KEY_COUNT)) | 0;
/** The value of each non-negative code, indexed by code: undefined, true, false, and then the interned names. */
const internedValues: unknown[] = [undefined, true, false];

/** A cache for `indexKeyValuePairs` that maps each name ID to its index in `indexByKey`, or to -1. */
const pairIndexByName: number[] = [];

/** An object on the tape, with a getter for every registered key. Using one class keeps V8's lookups monomorphic. */
class TapeView {
  readonly $entry: number;
  readonly $slotTableOffset: number;

  constructor($entry: number, $slotTableOffset: number) {
    this.$entry = $entry;
    this.$slotTableOffset = $slotTableOffset;
  }
}

function registerKey(key: string): number {
  const existingId = keyIds.get(key);
  if (existingId !== undefined) return existingId;
  const keyId = keyIds.size;
  if (keyId === MAX_KEY_COUNT || key.length > layout.MAX_KEY_BYTES)
    throw new Error(`cannot register field ${key}: MAX_KEY_COUNT or MAX_KEY_BYTES exceeded`);
  keyIds.set(key, keyId);
  // V8 treats local constants as compile-time constants when it inlines the getter. Bundled module variables are not.
  const [tape, slotTable, values, entryDecoders] = [words, slots, internedValues, ENTRY_DECODERS];
  Object.defineProperty(TapeView.prototype, key, {
    get(this: TapeView) {
      const code = tape[this.$entry + (slotTable[this.$slotTableOffset + keyId] as number)] as number;
      return code >= 0 ? values[code] : (entryDecoders[tape[-code] as number] as EntryDecoder)(-code);
    },
  });
  return keyId;
}

type EntryDecoder = (entry: number) => unknown;

/**
 * The function that decodes a tape entry, by tag. V8 would inline a `switch` into every field access of the decoder,
 * and compiling that code in each thread takes longer than the indirect calls do.
 */
const ENTRY_DECODERS: EntryDecoder[] = [];
ENTRY_DECODERS[layout.OBJECT_TAG] = (entry) =>
  entry === -layout.NULL_CODE ? null : new TapeView(entry, getSlotTableOffset(words[entry + 1] as number));
ENTRY_DECODERS[layout.ARRAY_TAG] = (entry) => decodeItems(words[entry + 1] as number);
ENTRY_DECODERS[layout.INTEGER_TAG] = (entry) => words[entry + 1];
ENTRY_DECODERS[layout.DOUBLE_TAG] = (entry) => doubles[(entry + 2) >> 1];
ENTRY_DECODERS[layout.ASCII_TAG] = (entry) => {
  const start = words[entry + 1] as number;
  const end = words[entry + 2] as number;
  return start === end ? '' : bytes.latin1Slice(start, end);
};
ENTRY_DECODERS[layout.RAW_JSON_TAG] = (entry) => {
  const start = words[entry + 1] as number;
  const end = words[entry + 2] as number;
  const isDecodable = bytes[start] === 0x22 && end - start <= layout.MAX_DECODED_BYTES;
  const decodedEnd = isDecodable ? (wasm as ScannerExports).decodeString(start + 1, end - 1) : 0;
  return decodedEnd ? bytes.ucs2Slice(layout.DECODED_ADDRESS, decodedEnd) : JSON.parse(bytes.utf8Slice(start, end));
};

function decodeValue(code: number): unknown {
  return code >= 0 ? internedValues[code] : (ENTRY_DECODERS[words[-code] as number] as EntryDecoder)(-code);
}

function decodeItems(firstItemIndex: number): unknown[] {
  if (firstItemIndex === 0) return [];
  const items = [decodeValue(words[firstItemIndex] as number)];
  for (let itemIndex = words[firstItemIndex + 1]; itemIndex; itemIndex = words[itemIndex + 1])
    items.push(decodeValue(words[itemIndex] as number));
  return items;
}

function decodeName(code: number): string {
  const wordIndex = (layout.NAME_RANGES_ADDRESS >> 2) + code * 2;
  const name: string = JSON.parse(bytes.utf8Slice(words[wordIndex] as number, words[wordIndex + 1] as number));
  // V8 internalizes property keys, and compares two internalized strings by identity instead of by content.
  return name.length < 32 ? (Object.keys({ __proto__: null, [name]: 0 })[0] as string) : name;
}

function registerTable(exports: ScannerExports, table: FieldTable): number {
  const node = exports.addNode();
  for (const [key, field] of Object.entries(table)) {
    const isLeaf = typeof field === 'string';
    const childNode = isLeaf ? 0 : registerTable(exports, Array.isArray(field) ? field[0] : field);
    const length = bytes.write(`${key}"`, layout.ARGUMENT_ADDRESS, 'latin1');
    slots[getSlotTableOffset(node) + registerKey(key)] = exports.addField(
      node,
      length,
      KIND_CODES[isLeaf ? field : 'value'],
      childNode,
    );
  }
  return node;
}

/** Extracts the fields in `table` from lines of JSON, without decoding the other fields. */
export class Scanner<Table extends FieldTable> {
  private rootNode = 0;
  private readonly table: Table;

  constructor(table: Table) {
    this.table = table;
  }

  /** Indexes `scannerInput` up to `end`, which must follow a newline. Returns false if the lines cannot be scanned. */
  prepareInput(end: number): boolean {
    if (!wasm) return false;
    this.rootNode ||= registerTable(wasm, this.table);
    if (wasm.resetNamesIfFull()) {
      internedValues.length = layout.FIRST_NAME_ID;
      pairIndexByName.length = 0;
    }
    return wasm.prepareInput(layout.INPUT_ADDRESS, layout.INPUT_ADDRESS + end) !== 0;
  }

  /**
   * Returns a view of the object from `start` to the end of the line. Returns undefined if the text is not a JSON
   * object, or if it requires `JSON.parse`.
   */
  scanLine(start: number): FieldView<Table> | undefined {
    const code = (wasm as ScannerExports).scanLine(layout.INPUT_ADDRESS + start, this.rootNode);
    while (internedValues.length < (words[layout.NEXT_NAME_ID_ADDRESS >> 2] as number))
      internedValues.push(decodeName(internedValues.length));
    return code === 0 ? undefined : (new TapeView(-code, getSlotTableOffset(this.rootNode)) as object);
  }

  /** Does what `scanLine` does for the line at `start` that another scanner has just scanned, and invalidates its view. */
  rescanLine(start: number): FieldView<Table> | undefined {
    this.rootNode ||= registerTable(wasm as ScannerExports, this.table);
    (wasm as ScannerExports).rewindLine();
    return this.scanLine(start);
  }

  /** The offset of the newline that ends the last scanned line. */
  get lineEnd(): number {
    return (words[layout.LINE_END_ADDRESS >> 2] as number) - layout.INPUT_ADDRESS;
  }
}

/**
 * Returns the word index of the field's tape entry if `object` is a view and `key` is an undecoded string, or else 0.
 */
function findUndecodedString(object: object, key: string): number {
  if (!(object instanceof TapeView)) return 0;
  const entry = -(words[
    object.$entry + (slots[object.$slotTableOffset + (keyIds.get(key) as number)] as number)
  ] as number);
  return entry > 1 && words[entry] === layout.RAW_JSON_TAG && bytes[words[entry + 1] as number] === 0x22 ? entry : 0;
}

/** Returns `object[key]`, or an empty string if the value is a string that would be expensive to decode. */
export function getFieldSkippingText<Target extends object, Key extends keyof Target & string>(
  object: Target,
  key: Key,
): Target[Key] | '' {
  return findUndecodedString(object, key) > 0 ? '' : object[key];
}

/**
 * Returns `object[key]` if it is a string. May return undefined without decoding the string if it contains none of
 * `keywords`, ignoring ASCII case.
 */
export function getTextIfKeywordMatches<Target extends object>(
  object: Target,
  key: keyof Target & string,
  keywords?: readonly string[],
): string | undefined {
  const entry = keywords ? findUndecodedString(object, key) : 0;
  if (keywords && entry > 0) {
    const start = (words[entry + 1] as number) - layout.INPUT_ADDRESS;
    const end = (words[entry + 2] as number) - layout.INPUT_ADDRESS;
    if (keywords.every((keyword) => findWord(keyword, start, end) === end)) return undefined;
  }
  const value = object[key];
  return typeof value === 'string' ? value : undefined;
}

/**
 * Returns the first candidate offset of `word` from `start` to `end`, ignoring ASCII case, or `end` if there is none.
 */
export function findWord(word: string, start: number, end: number): number {
  // Outside ASCII, letter case is not a single bit, so callers must search for each case variant separately.
  const length = bytes.write(word, layout.ARGUMENT_ADDRESS, layout.MAX_WORD_BYTES);
  if (!wasm || length === 0) return start;
  const address = wasm.findBytes(layout.INPUT_ADDRESS + start, layout.INPUT_ADDRESS + end, length);
  return address === 0 ? end : address - layout.INPUT_ADDRESS;
}

/**
 * Indexes `object[listKey]`, an array of `{ key, value }` pairs, without decoding the pairs. Such arrays are most of a
 * telemetry file. For each key in `indexByKey`, stores a handle for `decodePairValue` at that index of `handles`.
 * `indexByKey` must be the same map in every call. Returns false if `object` is not a view.
 */
export function indexKeyValuePairs(
  object: object,
  listKey: string,
  indexByKey: ReadonlyMap<unknown, number>,
  handles: unknown[],
): boolean {
  if (!(object instanceof TapeView)) return false;
  const arrayEntry = -getFieldCode(object.$entry, keyIds.get(listKey) as number);
  if (arrayEntry <= 1 || words[arrayEntry] !== layout.ARRAY_TAG) return true;
  while (pairIndexByName.length < internedValues.length)
    pairIndexByName.push(indexByKey.get(internedValues[pairIndexByName.length]) ?? -1);
  const keyFieldId = keyIds.get('key') as number;
  const valueFieldId = keyIds.get('value') as number;
  for (let itemIndex = words[arrayEntry + 1]; itemIndex; itemIndex = words[itemIndex + 1]) {
    const entry = -(words[itemIndex] as number);
    if (entry <= 1 || words[entry] !== layout.OBJECT_TAG) continue;
    const keyCode = getFieldCode(entry, keyFieldId);
    const pairIndex =
      keyCode >= 0 ? (pairIndexByName[keyCode] as number) : (indexByKey.get(decodeValue(keyCode)) ?? -1);
    if (pairIndex >= 0) handles[pairIndex] = -getFieldCode(entry, valueFieldId);
  }
  return true;
}

/** Returns the first non-null value among the first `fieldCount` fields of the object whose handle is `entry`. */
export function decodePairValue(entry: number, fieldCount: number): unknown {
  if (entry <= 1 || words[entry] !== layout.OBJECT_TAG) return undefined;
  for (let slot = entry + layout.FIRST_SLOT; slot < entry + layout.FIRST_SLOT + fieldCount; slot++) {
    const code = words[slot] as number;
    if (code !== layout.MISSING_CODE && code !== layout.NULL_CODE) return decodeValue(code);
  }
  return undefined;
}

function getFieldCode(entry: number, keyId: number): number {
  return words[entry + (slots[getSlotTableOffset(words[entry + 1] as number) + keyId] as number)] as number;
}
