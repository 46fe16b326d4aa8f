import { ARGUMENT_ADDRESS } from '../layout';
import { loadThroughMemory } from './bytes';

/**
 * Setting this bit converts a letter to lowercase. It also maps some punctuation together, so a match is only a
 * candidate.
 */
const LOWERCASE_BIT: u8 = 0x20;

@inline function matchLetter(address: usize, letter: v128, lowercaseBits: v128): v128 {
  return i8x16.eq(v128.or(v128.load(address), lowercaseBits), letter);
}

@inline function splatLetter(index: usize): v128 {
  return i8x16.splat(load<u8>(ARGUMENT_ADDRESS + index) | LOWERCASE_BIT);
}

/**
 * Returns the first address from `start` to `end` that matches the `length` bytes at `ARGUMENT_ADDRESS`, ignoring ASCII
 * case, or 0 if there is none.
 */
export function findBytes(start: usize, end: usize, length: usize): usize {
  const middleIndex = length >> 1;
  const firstLetter = splatLetter(0);
  const middleLetter = splatLetter(middleIndex);
  const lastLetter = splatLetter(length - 1);
  const lowercaseBits = loadThroughMemory(i8x16.splat(LOWERCASE_BIT));
  for (let block = start; block + length <= end; block += 16) {
    const endMatches = v128.and(
      matchLetter(block, firstLetter, lowercaseBits),
      matchLetter(block + length - 1, lastLetter, lowercaseBits),
    );
    const middleMatches = matchLetter(block + middleIndex, middleLetter, lowercaseBits);
    let candidateMask = i8x16.bitmask(v128.and(endMatches, middleMatches));
    for (; candidateMask; candidateMask &= candidateMask - 1) {
      const address = block + ctz(candidateMask);
      let matchedBytes: usize = 1;
      while (
        matchedBytes < length &&
        (load<u8>(address + matchedBytes) | LOWERCASE_BIT) ==
          (load<u8>(ARGUMENT_ADDRESS + matchedBytes) | LOWERCASE_BIT)
      )
        matchedBytes++;
      if (matchedBytes == length && address + length <= end) return address;
    }
  }
  return 0;
}
