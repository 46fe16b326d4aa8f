// The first pass builds the stop list: the address of every byte that can terminate a string, which is an unescaped
// quote, a control character or an invalid escape. The second pass can then skip a string of any length with one load.
import { INPUT_ADDRESS, STOPS_ADDRESS } from '../layout';
import { loadThroughMemory } from './bytes';

const ODD_BITS: u64 = 0xaaaaaaaaaaaaaaaa;

@inline function combineBitmasks(vector0: v128, vector1: v128, vector2: v128, vector3: v128): u64 {
  const low = <u32>(i8x16.bitmask(vector0) | (i8x16.bitmask(vector1) << 16));
  const high = <u32>(i8x16.bitmask(vector2) | (i8x16.bitmask(vector3) << 16));
  return <u64>low | (<u64>high << 32);
}

/**
 * Matches quotes and control characters. XOR with `flipBit` maps the quote, 0x22, to 0x20, so one comparison finds
 * both.
 */
@inline function matchQuoteOrControl(bytes: v128, flipBit: v128, space: v128): v128 {
  const flippedBytes = v128.xor(bytes, flipBit);
  return i8x16.eq(i8x16.min_u(flippedBytes, space), flippedBytes);
}

@inline function matchCommonEscapes(bytes: v128, escapeTable: v128, lowNibbleMask: v128): v128 {
  return i8x16.eq(i8x16.swizzle(escapeTable, v128.and(bytes, lowNibbleMask)), bytes);
}

@inline function isHexDigit(byte: u32): bool {
  return byte - 0x30 < 10 || (byte | 0x20) - 0x61 < 6;
}

@inline function isRareEscape(address: usize): bool {
  const letter = load<u8>(address);
  if (letter != 0x75) return letter == 0x72 || letter == 0x62;
  return (
    isHexDigit(load<u8>(address, 1)) &&
    isHexDigit(load<u8>(address, 2)) &&
    isHexDigit(load<u8>(address, 3)) &&
    isHexDigit(load<u8>(address, 4))
  );
}

/** Writes the stops from `start` to `end` to `STOPS_ADDRESS`. Returns false if they do not fit. */
export function buildStopList(start: usize, end: usize): bool {
  const backslash = loadThroughMemory(i8x16.splat(0x5c));
  const flipBit = loadThroughMemory(i8x16.splat(2));
  const space = loadThroughMemory(i8x16.splat(0x20));
  const lowNibbleMask = loadThroughMemory(i8x16.splat(15));
  // This lookup table has the characters of the common escapes, indexed by their low four bits: " t f \ n /
  const escapeTable =
    loadThroughMemory(i8x16(-1, -1, 0x22, -1, 0x74, -1, 0x66, -1, -1, -1, -1, -1, 0x5c, -1, 0x6e, 0x2f));
  let outputPointer: usize = STOPS_ADDRESS;
  /** The carry is 1 if the first byte of the current block is escaped. */
  let carry: u64 = 0;
  for (let address = start; address < end; address += 64) {
    const vector0 = v128.load(address);
    const vector1 = v128.load(address, 16);
    const vector2 = v128.load(address, 32);
    const vector3 = v128.load(address, 48);
    let stopMask = combineBitmasks(
      matchQuoteOrControl(vector0, flipBit, space),
      matchQuoteOrControl(vector1, flipBit, space),
      matchQuoteOrControl(vector2, flipBit, space),
      matchQuoteOrControl(vector3, flipBit, space),
    );
    const backslashMask = combineBitmasks(
      i8x16.eq(vector0, backslash),
      i8x16.eq(vector1, backslash),
      i8x16.eq(vector2, backslash),
      i8x16.eq(vector3, backslash),
    );
    if (backslashMask | carry) {
      // The subtraction's borrow propagates through each run of backslashes, which yields the parity of its length.
      const unescapedBackslashMask = backslashMask & ~carry;
      const runParityMask = (((unescapedBackslashMask << 1) | ODD_BITS) - unescapedBackslashMask) ^ ODD_BITS;
      const escapedMask = runParityMask ^ (backslashMask | carry);
      carry = (runParityMask & backslashMask) >> 63;
      stopMask &= ~escapedMask;
      const commonEscapeMask = combineBitmasks(
        matchCommonEscapes(vector0, escapeTable, lowNibbleMask),
        matchCommonEscapes(vector1, escapeTable, lowNibbleMask),
        matchCommonEscapes(vector2, escapeTable, lowNibbleMask),
        matchCommonEscapes(vector3, escapeTable, lowNibbleMask),
      );
      let rareEscapeMask = escapedMask & ~commonEscapeMask;
      for (; rareEscapeMask; rareEscapeMask &= rareEscapeMask - 1)
        if (!isRareEscape(address + <usize>ctz(rareEscapeMask))) stopMask |= rareEscapeMask & -rareEscapeMask;
    }
    if (!stopMask) continue;
    const nextOutputPointer = outputPointer + (<usize>popcnt(stopMask) << 2);
    if (nextOutputPointer > <usize>INPUT_ADDRESS - 512) return false;
    // Writing a few extra entries is faster than one branch per entry.
    do {
      store<u32>(outputPointer, address + <usize>ctz(stopMask));
      store<u32>(outputPointer, address + <usize>ctz((stopMask &= stopMask - 1)), 4);
      store<u32>(outputPointer, address + <usize>ctz((stopMask &= stopMask - 1)), 8);
      store<u32>(outputPointer, address + <usize>ctz((stopMask &= stopMask - 1)), 12);
      store<u32>(outputPointer, address + <usize>ctz((stopMask &= stopMask - 1)), 16);
      store<u32>(outputPointer, address + <usize>ctz((stopMask &= stopMask - 1)), 20);
      outputPointer += 24;
    } while ((stopMask &= stopMask - 1));
    outputPointer = nextOutputPointer;
  }
  return true;
}
