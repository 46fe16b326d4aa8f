// A separate module that finds keywords and runs of Base64 characters in UTF-16 text.
// src/document/redact/marker-scanner.ts fills its tables.
import {
  COLUMN_COUNT,
  COLUMNS_ADDRESS,
  CONDITION_OFFSET,
  FIRST_ACCEPTING_STATE,
  LENGTH_OFFSET,
  LONG_RUN_ID,
  MARKER_BYTES,
  MARKERS_ADDRESS,
  MATCHES_ADDRESS,
  MIN_LONG_RUN_LENGTH,
  MIN_RUN_LENGTH,
  NEIGHBORS_OFFSET,
  NEXT_ID_OFFSET,
  REJECTS_AFTER,
  REJECTS_BEFORE,
  RUN_ID,
  STATES_ADDRESS,
  TEXT_ADDRESS,
  TRANSITIONS_ADDRESS,
} from '../marker-layout';
import { getCodeUnit, isConditionMet } from './marker-conditions';

const NEWLINE: i16 = 0x0a;

let matchCount = 0;

/**
 * Finds the markers that end from `start` to `end` among the `unitCount` code units at `TEXT_ADDRESS`, and returns the
 * number of matches that it has written to `MATCHES_ADDRESS`. `start` is a multiple of 16.
 */
export function scanChunk(start: i32, end: i32, unitCount: i32): i32 {
  padText(unitCount);
  computeStates((end + 15) & ~15);
  matchCount = 0;
  // Each bit tells whether a code unit is a Base64 character. The top 16 bits are for the current block.
  let base64Bits: u64 = 0;
  for (let index = 0; index < end; index += 16) {
    base64Bits = (base64Bits >> 16) | (<u64>getBase64Mask(index) << 48);
    if (index < start) continue;
    for (let mask = getNewRunMask(base64Bits); mask; mask &= mask - 1)
      addRunMatches(index + ctz(mask) + 1 - MIN_RUN_LENGTH);
    for (let mask = getAcceptingMask(index); mask; mask &= mask - 1) addKeywordMatches(index + ctz(mask) + 1, unitCount);
  }
  return matchCount;
}

/** Returns a 53-bit hash of `seed` and the `unitCount` code units at `TEXT_ADDRESS`. */
export function hashChunk(unitCount: i32, seed: f64): f64 {
  padText(unitCount);
  let evenHash = <u64>seed;
  let oddHash = <u64>unitCount;
  for (let index = 0; index < unitCount; index += 8) {
    evenHash = mixHash(evenHash, load<u64>(index << 1, TEXT_ADDRESS));
    oddHash = mixHash(oddHash, load<u64>(index << 1, TEXT_ADDRESS + 8));
  }
  return <f64>(mixHash(mixHash(evenHash, 1), oddHash) >> 11);
}

@inline function mixHash(hash: u64, word: u64): u64 {
  const product = (hash ^ word) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 29);
}

/** Writes one newline before the text and 16 after it, so that a loop needs no bounds check. */
function padText(unitCount: i32): void {
  store<u16>(TEXT_ADDRESS - 2, NEWLINE);
  v128.store(unitCount << 1, i16x8.splat(NEWLINE), TEXT_ADDRESS);
  v128.store(unitCount << 1, i16x8.splat(NEWLINE), TEXT_ADDRESS + 16);
}

@inline function getState(index: i32): i32 {
  return load<u16>(index << 1, STATES_ADDRESS);
}

/** Stores and returns the state that follows `state` after the code unit at `index`. */
@inline function advanceState(state: i32, index: i32): i32 {
  const column: i32 = load<u8>(load<u16>(index << 1, TEXT_ADDRESS), COLUMNS_ADDRESS);
  const nextState: i32 = load<u16>((state * COLUMN_COUNT + column) << 1, TRANSITIONS_ADDRESS);
  store<u16>(index << 1, nextState, STATES_ADDRESS);
  return nextState;
}

/** Fills `STATES_ADDRESS`. Each transition waits for the previous load, so the four quarters are run interleaved. */
function computeStates(length: i32): void {
  const quarterLength = length >> 2;
  for (let index = 0, first = 0, second = 0, third = 0, fourth = 0; index < quarterLength; index++) {
    first = advanceState(first, index);
    second = advanceState(second, index + quarterLength);
    third = advanceState(third, index + 2 * quarterLength);
    fourth = advanceState(fourth, index + 3 * quarterLength);
  }
  // Each quarter started in the initial state, so its states are recomputed until they agree with the stored ones.
  for (let quarterStart = quarterLength; quarterStart < length; quarterStart += quarterLength)
    for (let index = quarterStart; index < quarterStart + quarterLength; index++) {
      const storedState = getState(index);
      if (advanceState(getState(index - 1), index) == storedState) break;
    }
}

/** Returns a bit for each of the 16 code units from `index` at which a keyword ends. */
@inline function getAcceptingMask(index: i32): i32 {
  const threshold = i16x8.splat(<i16>(FIRST_ACCEPTING_STATE - 1));
  const low = i16x8.gt_s(v128.load(index << 1, STATES_ADDRESS), threshold);
  const high = i16x8.gt_s(v128.load(index << 1, STATES_ADDRESS + 16), threshold);
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
}

@inline function matchRange(bytes: v128, first: i8, last: i8): v128 {
  return i8x16.le_u(i8x16.sub(bytes, i8x16.splat(first)), i8x16.splat(last - first));
}

/** Returns a bit for each of the 16 code units from `index` that is a letter, a digit, `/` or `+`. */
@inline function getBase64Mask(index: i32): i32 {
  // A code unit above 255 saturates to 0 or 255.
  const bytes = i8x16.narrow_i16x8_u(v128.load(index << 1, TEXT_ADDRESS), v128.load(index << 1, TEXT_ADDRESS + 16));
  const letters = matchRange(v128.or(bytes, i8x16.splat(0x20)), 0x61, 0x7a);
  return i8x16.bitmask(v128.or(v128.or(letters, matchRange(bytes, 0x2f, 0x39)), i8x16.eq(bytes, i8x16.splat(0x2b))));
}

/** Returns a bit for each of the top 16 `bits` at which a run of set bits reaches `MIN_RUN_LENGTH`. */
@inline function getNewRunMask(bits: u64): i32 {
  bits &= bits << 1;
  bits &= bits << 2;
  bits &= bits << 4;
  bits &= bits << 8;
  bits &= bits << <u64>(MIN_RUN_LENGTH - 16);
  return <i32>((bits & ~(bits << 1)) >> 48);
}

function addRunMatches(start: i32): void {
  addMatch(start, RUN_ID);
  for (let index = start; index < start + MIN_LONG_RUN_LENGTH; index += 16) if (getBase64Mask(index) != 0xffff) return;
  addMatch(start, LONG_RUN_ID);
}

@inline function isNeighborRejected(markerAddress: usize, index: i32, rejectionBit: i32): bool {
  const codeUnit = getCodeUnit(index);
  return codeUnit < 128 && (load<u8>(markerAddress + codeUnit, NEIGHBORS_OFFSET) & rejectionBit) != 0;
}

/** Reports each marker whose keyword ends before `end` and whose filter accepts it. */
@inline function addKeywordMatches(end: i32, unitCount: i32): void {
  for (let id: i32 = load<u16>((getState(end - 1) * COLUMN_COUNT) << 1, TRANSITIONS_ADDRESS); id != 0; ) {
    const address: usize = MARKERS_ADDRESS + id * MARKER_BYTES;
    const start = end - <i32>load<u16>(address, LENGTH_OFFSET);
    if (
      !isNeighborRejected(address, end, REJECTS_AFTER) &&
      !isNeighborRejected(address, start - 1, REJECTS_BEFORE) &&
      isConditionMet(load<u16>(address, CONDITION_OFFSET), start, end, unitCount)
    )
      addMatch(start, id);
    id = load<u16>(address, NEXT_ID_OFFSET);
  }
}

@inline function addMatch(start: i32, id: i32): void {
  store<i32>(matchCount << 3, start, MATCHES_ADDRESS);
  store<i32>(matchCount++ << 3, id, MATCHES_ADDRESS + 4);
}
