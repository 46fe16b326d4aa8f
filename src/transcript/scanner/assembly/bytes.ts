// These functions process short byte ranges, 32 bytes at a time. A load may read past the end of a range; the extra
// bytes are ignored.
import { SCRATCH_ADDRESS } from '../layout';

/** Returns a bit mask of the 32 bytes at `address` that are backslashes or, with `includesNonAscii`, non-ASCII. */
@inline function getSpecialByteMask(address: usize, includesNonAscii: bool): u64 {
  const low = v128.load(address);
  const high = v128.load(address, 16);
  const backslash = i8x16.splat(0x5c);
  const lowMatches = includesNonAscii ? v128.or(low, i8x16.eq(low, backslash)) : i8x16.eq(low, backslash);
  const highMatches = includesNonAscii ? v128.or(high, i8x16.eq(high, backslash)) : i8x16.eq(high, backslash);
  return <u32>(i8x16.bitmask(lowMatches) | (i8x16.bitmask(highMatches) << 16));
}

@inline function hasSpecialByte(start: usize, end: usize, includesNonAscii: bool): bool {
  let specialMask = getSpecialByteMask(start, includesNonAscii);
  if (end - start > 32)
    while (!specialMask && end - start > 32) specialMask = getSpecialByteMask((start += 32), includesNonAscii);
  return <usize>ctz(specialMask | (<u64>1 << 32)) < min<usize>(end - start, 32);
}

/** Returns whether the range from `start` to `end` is ASCII without escapes. */
@inline export function isUnescapedAscii(start: usize, end: usize): bool {
  return !hasSpecialByte(start, end, true);
}

@inline export function hasEscape(start: usize, end: usize): bool {
  return hasSpecialByte(start, end, false);
}

@inline function getMismatchMask(a: usize, b: usize): u64 {
  const low = i8x16.bitmask(i8x16.eq(v128.load(a), v128.load(b)));
  return <u32>~(low | (i8x16.bitmask(i8x16.eq(v128.load(a, 16), v128.load(b, 16))) << 16));
}

@inline export function areBytesEqual(a: usize, b: usize, length: usize): bool {
  let mismatchMask = getMismatchMask(a, b);
  if (length > 32)
    for (; !mismatchMask && length > 32; length -= 32) mismatchMask = getMismatchMask((a += 32), (b += 32));
  return <usize>ctz(mismatchMask | (<u64>1 << 32)) >= min<usize>(length, 32);
}

/** Returns up to the first 8 bytes at `start` as an integer. `length` must be at least 1. */
@inline export function loadFirstBytes(start: usize, length: usize): u64 {
  return load<u64>(start) << (64 - 8 * <u64>min<usize>(length, 8));
}

/** Returns a multiplicative hash of `word`: the top `bitCount` bits of a product that depends on all of its bits. */
@inline export function hashWord(word: u64, bitCount: u64): usize {
  return <usize>((word * 0x9e3779b97f4a7c15) >> (64 - bitCount));
}

/** Returns `vector` through memory. V8 rebuilds a constant vector at each use, but keeps a loaded one in a register. */
@inline export function loadThroughMemory(vector: v128): v128 {
  v128.store(SCRATCH_ADDRESS, vector);
  return v128.load(SCRATCH_ADDRESS);
}
