// Finds, in one pass over a text, the keywords that pass their filters and the long runs of Base64 characters.
import * as layout from '../../transcript/scanner/marker-layout.ts';
import { instantiateMarkerModule } from '../../transcript/scanner/marker-module.ts';
import type { KeywordMatch } from './keyword-index.ts';
import { getMarkerFilter, getNameCondition, isDigitlessRun, type MarkerFilter } from './marker-filters.ts';

export interface TextMarkers<Owner> {
  keywordMatches: KeywordMatch<Owner>[];
  /** The start of each run of at least `MIN_RUN_LENGTH` Base64 characters. */
  runOffsets: number[];
  /** The start of each run of at least `MIN_LONG_RUN_LENGTH` Base64 characters. */
  longRunOffsets: number[];
}

export interface MarkerScanner<Owner> {
  findMarkers(text: string): TextMarkers<Owner>;
  /** Returns a 53-bit hash of `text`. */
  hashText?(text: string): number;
}

/** A keyword, and those of its owners that have the same filter for it. */
interface Marker<Owner> {
  keyword: string;
  filter: MarkerFilter;
  owners: Owner[];
}

const CHARACTER_CLASSES: [flag: number, pattern: RegExp][] = [
  [layout.LETTER, /[A-Za-z]/g],
  [layout.DIGIT, /\d/g],
  [layout.PERCENT, /%/g],
  [layout.WHITESPACE, /\s/g],
  [layout.NAME, /[\w.-]/g],
  [layout.BASE64, /[\w+/-]/g],
  [layout.OPERATOR, /[\\"'`*<>\]:=?|]/g],
  [layout.DELIMITER, /[\n(),"'`|]/g],
];
/** Column 0 of a row holds a marker ID, and this column is for the characters that no keyword has. */
const OTHER_COLUMN = 1;

/** Returns a scanner for the keywords of `owners`, or undefined without WebAssembly. */
export function createMarkerScanner<Owner extends { keywords: readonly string[] }>(
  owners: readonly Owner[],
): MarkerScanner<Owner> | undefined {
  const readText = (start: number, end: number) => textBytes.toString('utf16le', 2 * start, 2 * end);
  const wasm = instantiateMarkerModule({
    isDigitlessRun: (start, end) => isDigitlessRun(readText(start, end)),
    getNameCondition: (start, end) => getNameCondition(readText(start, end)),
  });
  if (!wasm) return undefined;
  const { buffer } = wasm.memory;
  const textBytes = Buffer.from(buffer, layout.TEXT_ADDRESS);
  const matchWords = new Int32Array(buffer, layout.MATCHES_ADDRESS);
  const markers = listMarkers(owners);
  for (const [flag, pattern] of CHARACTER_CLASSES) setCharacterBit(buffer, layout.FLAGS_ADDRESS, pattern, flag);
  writeMarkers(buffer, markers);
  writeAutomaton(buffer, markers);

  let writtenChunk = '';

  /** Copies the chunk at `chunkOffset` with its margins to the module, and returns the number of code units. */
  const writeChunk = (text: string, chunkOffset: number) => {
    const start = Math.max(0, chunkOffset - layout.MARGIN_LENGTH);
    const chunk = text.slice(start, chunkOffset + layout.CHUNK_LENGTH + layout.MARGIN_LENGTH);
    // Most texts are one chunk, which is hashed and then scanned.
    if (chunk !== writtenChunk) textBytes.write(chunk, 'utf16le');
    writtenChunk = chunk;
    return chunk.length;
  };
  return {
    findMarkers(text) {
      const keywordMatches: KeywordMatch<Owner>[] = [];
      const runOffsets: number[] = [];
      const longRunOffsets: number[] = [];
      for (let chunkOffset = 0; chunkOffset < text.length; chunkOffset += layout.CHUNK_LENGTH) {
        const unitCount = writeChunk(text, chunkOffset);
        const start = Math.min(chunkOffset, layout.MARGIN_LENGTH);
        const matchCount = wasm.scanChunk(start, Math.min(unitCount, start + layout.CHUNK_LENGTH), unitCount);
        for (let index = 0; index < matchCount; index++) {
          const offset = chunkOffset - start + (matchWords[2 * index] as number);
          const id = matchWords[2 * index + 1] as number;
          if (id === layout.RUN_ID) runOffsets.push(offset);
          else if (id === layout.LONG_RUN_ID) longRunOffsets.push(offset);
          else for (const owner of (markers[id - 1] as Marker<Owner>).owners) keywordMatches.push({ owner, offset });
        }
      }
      return { keywordMatches, runOffsets, longRunOffsets };
    },
    hashText(text) {
      let hash = 0;
      for (let chunkOffset = 0; chunkOffset < text.length; chunkOffset += layout.CHUNK_LENGTH)
        hash = wasm.hashChunk(writeChunk(text, chunkOffset), hash);
      return hash;
    },
  };
}

/** Returns the markers of `owners`. The ID of a marker is its index plus 1. */
function listMarkers<Owner extends { keywords: readonly string[] }>(owners: readonly Owner[]): Marker<Owner>[] {
  const ownersByKeyword = new Map<string, Owner[]>();
  for (const owner of owners)
    for (const keyword of new Set(owner.keywords)) ownersByKeyword.getOrInsert(keyword, []).push(owner);
  return [...ownersByKeyword].flatMap(([keyword, keywordOwners]) =>
    Array.from(
      Map.groupBy(keywordOwners, (owner) => getMarkerFilter(owner, keyword)),
      ([filter, filterOwners]) => ({ keyword, filter, owners: filterOwners }),
    ),
  );
}

const ASCII_TEXT = String.fromCharCode(...Array(128).keys());

/** Sets `bit` in the table at `address` for each ASCII character that the global `pattern` matches. */
function setCharacterBit(memory: ArrayBuffer, address: number, pattern: RegExp, bit: number): void {
  const table = new Uint8Array(memory, address);
  for (const character of ASCII_TEXT.match(pattern) ?? []) (table[character.charCodeAt(0)] as number) |= bit;
}

const getMarkerAddress = (id: number) => layout.MARKERS_ADDRESS + id * layout.MARKER_BYTES;

function writeMarkers(memory: ArrayBuffer, markers: Marker<unknown>[]): void {
  const view = new DataView(memory);
  markers.forEach(({ keyword, filter: { notBefore, notAfter, condition } }, index) => {
    const address = getMarkerAddress(index + 1);
    if (notBefore) setCharacterBit(memory, address + layout.NEIGHBORS_OFFSET, notBefore, layout.REJECTS_BEFORE);
    if (notAfter) setCharacterBit(memory, address + layout.NEIGHBORS_OFFSET, notAfter, layout.REJECTS_AFTER);
    view.setUint16(address + layout.LENGTH_OFFSET, keyword.length, true);
    view.setUint16(address + layout.CONDITION_OFFSET, condition, true);
  });
}

/** Writes the tables of a case-insensitive Aho-Corasick automaton. */
function writeAutomaton(memory: ArrayBuffer, markers: Marker<unknown>[]): void {
  const keywords = ['', ...markers.map(({ keyword }) => keyword)];
  const columns = new Uint8Array(memory, layout.COLUMNS_ADDRESS, 1 << 16).fill(OTHER_COLUMN);
  let columnCount = OTHER_COLUMN + 1;
  for (const character of new Set(keywords.join('')))
    columns[character.charCodeAt(0)] = columns[character.toUpperCase().charCodeAt(0)] = columnCount++;
  if (columnCount > layout.COLUMN_COUNT) throw new Error(`the keywords need ${columnCount} columns: over COLUMN_COUNT`);
  const transitions = new Uint16Array(memory, layout.TRANSITIONS_ADDRESS);
  const view = new DataView(memory);
  let [nextState, nextAcceptingState] = [1, layout.FIRST_ACCEPTING_STATE];
  // Each state is a prefix of a keyword. They are added by length, so the row of a suffix is complete when it is copied.
  const prefixes = [{ row: 0, suffixRow: 0, length: 0, ids: [...keywords.keys()] }];
  // This is a function rather than a loop body, because V8 takes longer to optimize the whole loop than to run it.
  const writeRow = ({ row, suffixRow, length, ids }: (typeof prefixes)[number]) => {
    transitions.copyWithin(row + 1, suffixRow + 1, suffixRow + columnCount);
    Map.groupBy(ids, (id) => keywords[id]?.[length]).forEach((childIds, character) => {
      if (character === undefined) return;
      const cellIndex = row + (columns[character.charCodeAt(0)] as number);
      const childSuffixRow = (transitions[cellIndex] as number) * layout.COLUMN_COUNT;
      let firstId = transitions[childSuffixRow] as number;
      for (const id of childIds.filter((childId) => keywords[childId]?.length === length + 1)) {
        view.setUint16(getMarkerAddress(id) + layout.NEXT_ID_OFFSET, firstId, true);
        firstId = id;
      }
      const childState = firstId === 0 ? nextState++ : nextAcceptingState++;
      const childRow = childState * layout.COLUMN_COUNT;
      transitions[cellIndex] = childState;
      transitions[childRow] = firstId;
      prefixes.push({ row: childRow, suffixRow: childSuffixRow, length: length + 1, ids: childIds });
    });
  };
  for (const prefix of prefixes) writeRow(prefix);
}
