// The scanner validates that a line is JSON, and writes the locations of the requested fields to the tape. It does not
// interpret the fields. It rejects all input that `JSON.parse` rejects, and some rare valid input, such as a tab or an
// escape in a key.
// A function that scans a value returns the address after the value, or 0 to reject the line. The bytes at address 0
// are zero, which is invalid anywhere in JSON, so every later step also fails if a 0 is passed on unchecked.
import {
  ARRAY_TAG,
  KIND_HASH,
  KIND_NAME,
  KIND_TIME,
  ASCII_TAG,
  DOUBLE_TAG,
  FALSE_CODE,
  INTEGER_TAG,
  LINE_END_ADDRESS,
  NULL_CODE,
  RAW_JSON_TAG,
  STOPS_ADDRESS,
  TAPE_ADDRESS,
  TRUE_CODE,
} from '../layout';
import { hasEscape, isUnescapedAscii } from './bytes';
import { Field, Node } from './fields';
import { buildStopList } from './stops';
import { hashBytes, internName, parseIsoTime } from './strings';

export { decodeString } from './decode-string';
export { addField, addNode } from './fields';
export { findBytes } from './find';
export { resetNamesIfFull } from './strings';

const NEWLINE = 0x0a;
const QUOTE = 0x22;
const COMMA = 0x2c;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
// These constants are byte sequences as a little-endian load reads them.
const QUOTE_COLON = 0x3a22;
const COMMA_QUOTE = 0x222c;
const NULL_BYTES = 0x6c6c756e;
const TRUE_BYTES = 0x65757274;
const FALS_BYTES = 0x736c6166;
/** At most `MAX_INPUT_DEPTH`, so that a scanned line has no input that `limitNestingDepth` would truncate. */
const MAX_NESTING_DEPTH = 100;
const MAX_ASCII_STRING_BYTES: usize = 128;
/** The tape limit. It reserves space for the entries that are written between two bounds checks. */
const TAPE_LIMIT_ADDRESS: usize = STOPS_ADDRESS - (1 << 16);

/** Pointers into the stop list: to the next stop, and to a stop at or before the start of the next line. */
let stopPointer: usize = STOPS_ADDRESS;
let lineStopPointer: usize = STOPS_ADDRESS;
/** The pointer to the first stop of the last scanned line. */
let lastLineStopPointer: usize = STOPS_ADDRESS;
let tapePointer: usize = TAPE_ADDRESS;
/** The code of the last scanned value, if that value was requested. */
let lastValueCode: i32 = 0;

@inline function skipSpaces(address: usize): usize {
  // The `if` avoids the stack check that a loop incurs even when it has no iterations.
  if (load<u8>(address) == 0x20) while (load<u8>(++address) == 0x20);
  return address;
}

@inline function isDigit(address: usize): bool {
  return <u32>load<u8>(address) - 0x30 < 10;
}

/** Returns the address after the digits at `address`, or 0 if there is no digit. */
@inline function skipDigits(address: usize): usize {
  if (!isDigit(address)) return 0;
  do address++;
  while (isDigit(address));
  return address;
}

/** Writes a four-word entry to the tape and returns its code. */
@inline function writeEntry(tag: i32, firstWord: usize, secondWord: usize): i32 {
  const address = tapePointer;
  store<i32>(address, tag);
  store<u32>(address, firstWord, 4);
  store<u32>(address, secondWord, 8);
  tapePointer = address + 16;
  return -(<i32>(address >> 2));
}

/** Returns the code of the string from `start` to `end`, including its quotes, encoded as `kind` specifies. */
function encodeString(kind: i32, start: usize, end: usize): i32 {
  if (kind == KIND_NAME) {
    const nameId = internName(start, end);
    if (nameId) return nameId;
  } else if (kind == KIND_TIME && end - start == 26) {
    const time = parseIsoTime(start + 1);
    if (time >= 0) {
      const timeCode = writeEntry(DOUBLE_TAG, 0, 0);
      store<f64>(tapePointer - 8, time);
      return timeCode;
    }
  }
  if (end - start > MAX_ASCII_STRING_BYTES || !isUnescapedAscii(start, end))
    return writeEntry(RAW_JSON_TAG, start, end);
  return kind == KIND_HASH
    ? writeEntry(INTEGER_TAG, hashBytes(start + 1, end - 1), 0)
    : writeEntry(ASCII_TAG, start + 1, end - 1);
}

@inline function scanNumber(start: usize, isRequested: bool): usize {
  const digitsStart = start + <usize>(load<u8>(start) == 0x2d);
  const integerEnd = load<u8>(digitsStart) == 0x30 ? digitsStart + 1 : skipDigits(digitsStart);
  let address = integerEnd;
  if (load<u8>(address) == 0x2e) address = skipDigits(address + 1);
  if ((load<u8>(address) | 0x20) == 0x65)
    address = skipDigits(address + 1 + <usize>(load<u8>(address, 1) == 0x2b || load<u8>(address, 1) == 0x2d));
  if (!isRequested || !address) return address;
  if (address != integerEnd || digitsStart != start || address - start > 9)
    lastValueCode = writeEntry(RAW_JSON_TAG, start, address);
  else {
    let integerValue: usize = 0;
    for (let digitAddress = start; digitAddress < address; digitAddress++)
      integerValue = integerValue * 10 + load<u8>(digitAddress) - 0x30;
    lastValueCode = writeEntry(INTEGER_TAG, integerValue, 0);
  }
  return address;
}

/** Scans any value at `address`, after optional spaces. The object scanners inline a string with no space before it. */
function scanValue(address: usize, field: Field | null, depth: i32): usize {
  address = skipSpaces(address);
  const word = load<u32>(address);
  if ((<u8>word | 0x20) == OPEN_OBJECT) {
    if (depth > MAX_NESTING_DEPTH) return 0;
    const node = field ? field.node : null;
    const isObject = <u8>word == OPEN_OBJECT;
    if (node) return isObject ? scanObject(address, node, depth + 1) : scanArray(address, field, depth + 1);
    const end = isObject ? skipObject(address, depth + 1) : scanArray(address, null, depth + 1);
    if (field) lastValueCode = writeEntry(RAW_JSON_TAG, address, end);
    return end;
  }
  if (word == NULL_BYTES || word == TRUE_BYTES) {
    lastValueCode = word == NULL_BYTES ? NULL_CODE : TRUE_CODE;
    return address + 4;
  }
  if (word == FALS_BYTES) {
    lastValueCode = FALSE_CODE;
    return load<u8>(address, 4) == 0x65 ? address + 5 : 0;
  }
  if (<u8>word != QUOTE) return scanNumber(address, field != null);
  const end = <usize>load<u32>(stopPointer, 4) + 1;
  stopPointer += 8;
  if (load<u8>(end - 1) != QUOTE) return 0;
  if (field) lastValueCode = encodeString(field.kind, address, end);
  return end;
}

/**
 * Returns the address of the next key or closing brace after a member, or 0 for invalid JSON such as a trailing comma.
 */
@inline function findNextKey(address: usize): usize {
  address = skipSpaces(address);
  if (load<u8>(address) != COMMA) return load<u8>(address) == CLOSE_OBJECT ? address : 0;
  address = skipSpaces(address + 1);
  return load<u8>(address) == QUOTE ? address : 0;
}

function scanObject(address: usize, node: Node, depth: i32): usize {
  const entryAddress = tapePointer;
  const entryEnd = entryAddress + (((node.wordCount + 15) & ~15) << 2);
  for (let word = entryAddress; word < entryEnd; word += 64) {
    v128.store(word, i32x4.splat(0));
    v128.store(word, i32x4.splat(0), 16);
    v128.store(word, i32x4.splat(0), 32);
    v128.store(word, i32x4.splat(0), 48);
  }
  store<Node>(entryAddress, node, 4);
  tapePointer = entryAddress + (((node.wordCount + 3) & ~3) << 2);
  let localStopPointer = stopPointer;
  for (address = skipSpaces(address + 1); load<u8>(address) == QUOTE; ) {
    const keyEnd = <usize>load<u32>(localStopPointer, 4);
    if (load<u16>(keyEnd) != QUOTE_COLON) return 0;
    const field = node.findField(address + 1, keyEnd);
    if (!field) {
      if (hasEscape(address + 1, keyEnd)) return 0;
    } else if (tapePointer > TAPE_LIMIT_ADDRESS) return 0;
    if (load<u8>(keyEnd, 2) == QUOTE) {
      address = <usize>load<u32>(localStopPointer, 12) + 1;
      localStopPointer += 16;
      if (load<u8>(address - 1) != QUOTE) return 0;
      if (field) store<i32>(entryAddress + field.slotOffset, encodeString(field.kind, keyEnd + 2, address));
    } else {
      stopPointer = localStopPointer + 8;
      address = scanValue(keyEnd + 2, field, depth);
      localStopPointer = stopPointer;
      if (field) store<i32>(entryAddress + field.slotOffset, lastValueCode);
    }
    if (load<u16>(address) == COMMA_QUOTE) address++;
    else address = findNextKey(address);
  }
  stopPointer = localStopPointer;
  lastValueCode = -(<i32>(entryAddress >> 2));
  return load<u8>(address) == CLOSE_OBJECT ? address + 1 : 0;
}

function skipObject(address: usize, depth: i32): usize {
  let localStopPointer = stopPointer;
  for (address = skipSpaces(address + 1); load<u8>(address) == QUOTE; ) {
    address = <usize>load<u32>(localStopPointer, 4);
    if (load<u16>(address) != QUOTE_COLON) return 0;
    if (load<u8>(address, 2) == QUOTE) {
      address = <usize>load<u32>(localStopPointer, 12) + 1;
      localStopPointer += 16;
      if (load<u8>(address - 1) != QUOTE) return 0;
    } else {
      stopPointer = localStopPointer + 8;
      address = scanValue(address + 2, null, depth);
      localStopPointer = stopPointer;
    }
    if (load<u16>(address) == COMMA_QUOTE) address++;
    else address = findNextKey(address);
  }
  stopPointer = localStopPointer;
  return load<u8>(address) == CLOSE_OBJECT ? address + 1 : 0;
}

function scanArray(address: usize, field: Field | null, depth: i32): usize {
  const arrayCode = field ? writeEntry(ARRAY_TAG, 0, 0) : 0;
  /** The address of the entry or item whose second word will point to the next item. */
  let linkAddress = tapePointer - 16;
  address = skipSpaces(address + 1);
  if (load<u8>(address) != CLOSE_ARRAY) {
    for (; ; address++) {
      address = skipSpaces(scanValue(address, field, depth));
      if (field) {
        if (tapePointer > TAPE_LIMIT_ADDRESS) return 0;
        store<i32>(linkAddress, -writeEntry(lastValueCode, 0, 0), 4);
        linkAddress = tapePointer - 16;
      }
      if (load<u8>(address) != COMMA) break;
    }
  }
  lastValueCode = arrayCode;
  return load<u8>(address) == CLOSE_ARRAY ? address + 1 : 0;
}

/** Builds the stop list for the lines from `start` to `end`. The last line must end with a newline. */
export function prepareInput(start: usize, end: usize): bool {
  lineStopPointer = STOPS_ADDRESS;
  return buildStopList(start, end);
}

/**
 * Scans from `start` to the end of the line, and stores the line's end address at `LINE_END_ADDRESS`. Returns the code
 * of the object that spans that range, or 0. Lines must be scanned in order, but a rejected line can be scanned again
 * from a later `start`.
 */
export function scanLine(start: usize, rootNode: Node): i32 {
  while (<usize>load<u32>(lineStopPointer) < start) lineStopPointer += 4;
  stopPointer = lastLineStopPointer = lineStopPointer;
  tapePointer = TAPE_ADDRESS;
  let end = load<u8>(start) == OPEN_OBJECT ? skipSpaces(scanObject(start, rootNode, 0)) : 0;
  if (load<u8>(end) == 0x0d) end++;
  if (load<u8>(end) == NEWLINE) {
    lineStopPointer = stopPointer;
    store<u32>(LINE_END_ADDRESS, end);
    return lastValueCode;
  }
  for (stopPointer = lineStopPointer; load<u8>(load<u32>(stopPointer)) != NEWLINE; ) stopPointer += 4;
  store<u32>(LINE_END_ADDRESS, load<u32>(stopPointer));
  return 0;
}

/** Allows the last scanned line to be scanned again. */
export function rewindLine(): void {
  lineStopPointer = lastLineStopPointer;
}
