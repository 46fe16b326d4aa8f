// Tests the name around a keyword and the words after it, for markers.ts.
import {
  ALWAYS,
  BASE64,
  CACHE_SLOT_BITS,
  DELIMITER,
  DIGIT,
  FLAGS_ADDRESS,
  IF_SECRET_NAME,
  IF_TOKEN_FOLLOWS,
  IF_UPPER_CASE,
  LETTER,
  NAME,
  NAME_CACHE_ADDRESS,
  NEVER,
  OPERATOR,
  PERCENT,
  RUN_CACHE_ADDRESS,
  TEXT_ADDRESS,
  WHITESPACE,
} from '../marker-layout';

/** Returns true if the Base64 characters from `start` to `end` contain a token of only letters, or encode a text. */
@external('host', 'isDigitlessRun') declare function isDigitlessRun(start: i32, end: i32): bool;
/** Returns `NEVER`, `ALWAYS` or `IF_TOKEN_FOLLOWS` for the name from `start` to `end`. */
@external('host', 'getNameCondition') declare function getNameCondition(start: i32, end: i32): i32;

/** The longest distance is in prose such as "token for the staging database is X". Words without letters do not count. */
const MAX_WORD_COUNT = 8;
/** This many words with a digit can be the bytes of a token in hexadecimal, with spaces between them. */
const MIN_HEX_WORD_COUNT = 6;
/** The search for a token ends after this many code units, and then assumes that there is one. */
const MAX_SEARCH_LENGTH = 400;
/** A longer name or table cell is not inspected. With `MAX_SEARCH_LENGTH`, it must not exceed `MARGIN_LENGTH`. */
const MAX_NAME_LENGTH = 100;
/** The shortest Base64 value that is decoded. A token of only letters is longer. */
const MIN_DIGITLESS_LENGTH = 11;
const TAB = 0x09;
const SPACE = 0x20;
const OPEN_PARENTHESIS = 0x28;
const CLOSE_PARENTHESIS = 0x29;
const COMMA = 0x2c;
const DASH = 0x2d;
const UPPER_CASE_Z = 0x5a;
const BACKSLASH = 0x5c;
const VERTICAL_BAR = 0x7c;
const FULLWIDTH_COLON = 0xff1a;
/** The three code units of `or `, as a little-endian load reads them. */
const OR_UNITS: u64 = 0x0020_0072_006f;
/** The Read tool puts this character between a line's number and its text. */
const LINE_NUMBER_ARROW = 0x2192;

@inline export function getCodeUnit(index: i32): i32 {
  return load<u16>(TEXT_ADDRESS + (index << 1));
}

@inline function getFlags(index: i32): i32 {
  return load<u8>(getCodeUnit(index), FLAGS_ADDRESS);
}

/** Returns the index of the first code unit from `start` that lacks `flag`, or `limit`. */
@inline function skipCharacters(start: i32, limit: i32, flag: i32): i32 {
  let index = start;
  while (index < limit && getFlags(index) & flag) index++;
  return index;
}

@inline function hashRange(start: i32, end: i32): u64 {
  let hash: u64 = 1;
  for (let index = start; index < end; index++) hash = (rotl<u64>(hash, 5) ^ getCodeUnit(index)) * 0x9e3779b97f4a7c15;
  return hash;
}

@inline function getSlotOffset(hash: u64): usize {
  return <usize>(hash >> <u64>(64 - CACHE_SLOT_BITS)) << 3;
}

/** Returns true if the keyword from `start` to `end` meets `condition`. */
@inline export function isConditionMet(condition: i32, start: i32, end: i32, unitCount: i32): bool {
  if (condition == IF_SECRET_NAME) return canNameMarkSecret(start, end, unitCount);
  if (condition == IF_UPPER_CASE) return getCodeUnit(start) <= UPPER_CASE_Z;
  return condition == ALWAYS || isTokenNear(end, unitCount);
}

function canNameMarkSecret(keywordStart: i32, keywordEnd: i32, unitCount: i32): bool {
  const end = skipCharacters(keywordEnd, keywordStart + MAX_NAME_LENGTH, NAME);
  let start = keywordStart;
  while (end - start < MAX_NAME_LENGTH && getFlags(start - 1) & NAME) start--;
  if (end - start >= MAX_NAME_LENGTH) return true;
  const hasOperator = isOperatorNext(start, end);
  const closingIndex = findClosingDelimiter(end);
  if (!hasOperator && closingIndex < 0) return false;
  const condition = getCachedNameCondition(getCodeUnit(start - 1) == BACKSLASH ? start - 1 : start, end);
  if (condition != IF_TOKEN_FOLLOWS) return condition != NEVER;
  return (hasOperator && isTokenNear(end, unitCount)) || (closingIndex >= 0 && isTokenNear(closingIndex, unitCount));
}

@inline function isQuote(codeUnit: i32): bool {
  return codeUnit == 0x22 || codeUnit == 0x27 || codeUnit == 0x60;
}

/** Returns true if the name from `start` to `end` can be an option, or be followed by an operator or an argument. */
@inline function isOperatorNext(start: i32, end: i32): bool {
  let index = end;
  while (index < end + MAX_NAME_LENGTH && (getCodeUnit(index) == SPACE || getCodeUnit(index) == TAB)) index++;
  const codeUnit = getCodeUnit(index);
  if (getFlags(index) & OPERATOR || codeUnit == FULLWIDTH_COLON) return true;
  if (index == end) return codeUnit == OPEN_PARENTHESIS && isQuote(getCodeUnit(index + 1));
  return getCodeUnit(start) == DASH || load<u64>(index << 1, TEXT_ADDRESS) << 16 == OR_UNITS << 16;
}

/** Returns the index of the bar that ends the table cell at `start`, or of the quote that ends the argument, or -1. */
@inline function findClosingDelimiter(start: i32): i32 {
  for (let index = start; index < start + MAX_NAME_LENGTH; index++) {
    if (!(getFlags(index) & DELIMITER)) continue;
    const codeUnit = getCodeUnit(index);
    if (codeUnit == VERTICAL_BAR) return index;
    if (!isQuote(codeUnit)) break;
    const nextUnit = getCodeUnit(skipCharacters(index + 1, index + MAX_NAME_LENGTH, WHITESPACE));
    // A character outside ASCII can be whitespace.
    if (nextUnit == COMMA || nextUnit == CLOSE_PARENTHESIS || nextUnit >= 128) return index;
  }
  return -1;
}

/** A slot holds the hash of a name, with the condition in its two low bits. */
@inline function getCachedNameCondition(start: i32, end: i32): i32 {
  const hash = hashRange(start, end);
  const slotAddress = NAME_CACHE_ADDRESS + getSlotOffset(hash);
  if ((load<u64>(slotAddress) ^ hash) >> 2) store<u64>(slotAddress, ((hash >> 2) << 2) | getNameCondition(start, end));
  return load<u8>(slotAddress) & 3;
}

/** Returns true if one of the words after the name that continues at `start` can contain a learnable secret. */
function isTokenNear(start: i32, unitCount: i32): bool {
  const limit = start + MAX_SEARCH_LENGTH;
  let index = skipCharacters(start, limit, NAME);
  for (let wordCount = 0, digitWordCount = 0; wordCount < MAX_WORD_COUNT && index < unitCount; index++) {
    let wordStart = index;
    let flags = 0;
    for (; index < limit && !(getFlags(index) & WHITESPACE); index++) {
      flags |= getFlags(index);
      if (getCodeUnit(index) != LINE_NUMBER_ARROW || flags & LETTER) continue;
      wordStart = index + 1;
      flags = 0;
    }
    if (index >= limit || (flags & DIGIT && ++digitWordCount == MIN_HEX_WORD_COUNT)) return true;
    if (flags & LETTER) wordCount++;
    const length = index - wordStart;
    if (length < 8) continue;
    if (flags & PERCENT || (flags & DIGIT && (flags & LETTER || length >= 16))) return true;
    if (length >= MIN_DIGITLESS_LENGTH && hasDigitlessRun(wordStart, index)) return true;
  }
  return false;
}

/** Returns true if `isDigitlessRun` accepts one of the runs of Base64 characters in the word from `start` to `end`. */
function hasDigitlessRun(start: i32, end: i32): bool {
  for (let index = start; index < end; index++) {
    const runStart = index;
    index = skipCharacters(index, end, BASE64);
    if (index - runStart < MIN_DIGITLESS_LENGTH) continue;
    const hash = hashRange(runStart, index);
    const slotAddress = RUN_CACHE_ADDRESS + getSlotOffset(hash);
    if (load<u64>(slotAddress) == hash) continue;
    if (isDigitlessRun(runStart, index)) return true;
    store<u64>(slotAddress, hash);
  }
  return false;
}
