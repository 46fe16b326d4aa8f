// Decodes a JSON string to UTF-16 in one pass, which is several times faster than `JSON.parse` after a UTF-8 decoder.
import { DECODED_ADDRESS } from '../layout';

const BACKSLASH: i8 = 0x5c;

/** Returns the character that a backslash and `letter` stand for. */
@inline function decodeEscape(letter: u32): u32 {
  if (letter == 0x6e) return 0x0a;
  if (letter == 0x74) return 0x09;
  if (letter == 0x72) return 0x0d;
  if (letter == 0x62) return 0x08;
  return letter == 0x66 ? 0x0c : letter;
}

@inline function parseHexDigit(address: usize): u32 {
  const byte: u32 = load<u8>(address);
  return (byte & 15) + 9 * (byte >> 6);
}

/** Returns the code point of the `byteCount` bytes at `address`, or 0 if they are not valid UTF-8. */
@inline function decodeCodePoint(address: usize, byteCount: u32): u32 {
  if (byteCount < 2 || byteCount > 4) return 0;
  let codePoint: u32 = load<u8>(address) & (0x7f >> byteCount);
  for (let index: u32 = 1; index < byteCount; index++) {
    const bits = <u32>load<u8>(address + index) ^ 0x80;
    if (bits > 0x3f) return 0;
    codePoint = (codePoint << 6) | bits;
  }
  const minCodePoint: u32 = byteCount == 2 ? 0x80 : byteCount == 3 ? 0x800 : 0x10000;
  const isSurrogate = codePoint - 0xd800 < 0x800;
  return codePoint < minCodePoint || codePoint > 0x10ffff || isSurrogate ? 0 : codePoint;
}

/**
 * Decodes the contents of a string that the scanner has validated, from `start` to `end`, to `DECODED_ADDRESS`. Returns
 * the address after the output, or 0 if the string is not valid UTF-8.
 */
export function decodeString(start: usize, end: usize): usize {
  let output: usize = DECODED_ADDRESS;
  let address = start;
  while (address < end) {
    const bytes = v128.load(address);
    v128.store(output, i16x8.extend_low_i8x16_u(bytes));
    v128.store(output, i16x8.extend_high_i8x16_u(bytes), 16);
    const specialMask = i8x16.bitmask(v128.or(bytes, i8x16.eq(bytes, i8x16.splat(BACKSLASH))));
    const plainByteCount = min<usize>(ctz(specialMask | 0x10000), end - address);
    address += plainByteCount;
    output += plainByteCount << 1;
    if (!specialMask || address == end) continue;
    const firstByte: u32 = load<u8>(address);
    let codeUnit: u32;
    if (firstByte >= 0x80) {
      const byteCount = clz(~(firstByte << 24));
      codeUnit = decodeCodePoint(address, byteCount);
      if (!codeUnit) return 0;
      address += byteCount;
      if (codeUnit > 0xffff) {
        store<u16>(output, 0xd800 | ((codeUnit - 0x10000) >> 10));
        output += 2;
        codeUnit = 0xdc00 | (codeUnit & 0x3ff);
      }
    } else if (load<u8>(address, 1) == 0x75) {
      codeUnit = 0;
      for (let index: usize = 2; index < 6; index++) codeUnit = (codeUnit << 4) | parseHexDigit(address + index);
      address += 6;
    } else {
      codeUnit = decodeEscape(load<u8>(address, 1));
      address += 2;
    }
    store<u16>(output, codeUnit);
    output += 2;
  }
  return output;
}
