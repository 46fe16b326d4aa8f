import { getCharCode } from '../../util/char-code.ts';

/** Returns a table that has 1 at the code of each ASCII character that matches `pattern`. */
const createAlphabet = (pattern: RegExp) =>
  Uint8Array.from({ length: 128 }, (_, charCode) => Number(pattern.test(String.fromCharCode(charCode))));
const BASE64_ALPHABET = createAlphabet(/[A-Za-z\d+/]/);
/** The characters of Base64 and of Base64url. */
export const BASE64_OR_URL_ALPHABET = createAlphabet(/[\w+/-]/);

function isInAlphabet(charCode: number, alphabet: Uint8Array): boolean {
  return charCode < 128 && alphabet[charCode] === 1;
}

/**
 * Returns the offset of the first run of `minLength` Base64 characters that starts at or after `searchOffset`, or -1.
 * It tests each window from its end, and so skips most characters of other text.
 */
export function findBase64Run(text: string, minLength: number, searchOffset = 0, alphabet = BASE64_ALPHABET): number {
  for (let start = searchOffset, lastStart = text.length - minLength; start <= lastStart;) {
    let offset = start + minLength - 1;
    while (offset >= start && isInAlphabet(getCharCode(text, offset), alphabet)) offset--;
    if (offset < start) return start;
    start = offset + 1;
  }
  return -1;
}

/** Returns the offset after the run of Base64 characters that starts at `start`. */
export function findBase64RunEnd(text: string, start: number, alphabet = BASE64_ALPHABET): number {
  const { length } = text;
  let end = start;
  while (end < length && isInAlphabet(getCharCode(text, end), alphabet)) end++;
  return end;
}

/** Returns the start of each run of at least `minLength` Base64 characters. */
export function listBase64Runs(text: string, minLength: number): number[] {
  const offsets: number[] = [];
  for (let offset = findBase64Run(text, minLength); offset >= 0; offset = findBase64Run(text, minLength, offset)) {
    offsets.push(offset);
    offset = findBase64RunEnd(text, offset);
  }
  return offsets;
}
