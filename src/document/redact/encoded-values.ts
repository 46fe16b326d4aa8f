// Finds and decodes the Base64, hexadecimal and escaped values in a text.
import { isUtf8 } from 'node:buffer';
import { getCharCode } from '../../util/char-code.ts';
import { TextCache } from '../../util/text-cache.ts';
import { BASE64_OR_URL_ALPHABET, findBase64Run, findBase64RunEnd } from './base64-runs.ts';
import { type EncodedUnit, listDumpLines } from './hex-dumps.ts';
import { matchAtOffset } from './rule.ts';
import { COLOR_CODE_SOURCE, findLinePrefixViews, type Omissions } from './text-views.ts';

interface Encoding {
  /** Returns the first value at or after `offset` that may have this encoding. */
  findValue(text: string, offset: number): RegExpExecArray | null;
  /** Both the text and a value must satisfy this, if `findValue` returns every word or line. */
  isPresent?(text: string): boolean;
  /** True if the rules cannot read the encoded text. */
  isOpaque: boolean;
  decodeBytes(value: string): Buffer | undefined;
  listUnits(value: string): Iterable<EncodedUnit>;
}

export interface EncodedValue {
  value: string;
  offset: number;
  encoding: Encoding;
  bytes: Buffer;
  charset: BufferEncoding;
  decodedText: string;
}

/** The number of nested encodings that are decoded, as in the Base64 of a URL that has a percent-encoded password. */
export const MAX_LAYER_COUNT = 4;

/** Matches the Base64 of 3 ASCII bytes, whose high bits are 0. It rejects most words without decoding them. */
export const ASCII_GROUP_PATTERN = /[AC-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]/;
/** Matches the further lines of a value that `base64` has wrapped. */
const WRAPPED_LINES_PATTERN = /(?:(?<=[\w+/-]{60})(?:\r?\n|\\n)[ \t]{0,40}[\w+/-]{1,76}){0,10000}/;
/** Matches Base64 or Base64url of 8 or more bytes that start with ASCII, also after a path, `-p` or `\n`. */
const BASE64_PATTERN = new RegExp(
  String.raw`${ASCII_GROUP_PATTERN.source.repeat(2)}(?<=(?:^|[^A-Za-z\d+]|\\[nrt]|\s-[A-Za-z]).{8})[\w+/-]{3}[\w+/-]*${WRAPPED_LINES_PATTERN.source}={0,2}`,
  'y',
);
/** Matches the start of a Base64 group whose first, second or third byte starts a multi-byte UTF-8 sequence. */
const NON_ASCII_GROUP_PATTERN =
  /[w-z0-9][IJKLYZabopqr4567]|[C-Za-f][M-Pc-fs-v8-9+/][CGKOSWaeimquy26+]|[C-Za-f][A-HQ-Xg-nw-z0-3][DHLPTXbfjnrvz37/]/;
/** Matches Base64 of 15 or more bytes, of which one of the first 6 starts a character that is not ASCII. */
const NON_ASCII_BASE64_PATTERN = new RegExp(
  String.raw`\b(?<![+/-])(?=(?:${ASCII_GROUP_PATTERN.source})?(?:${NON_ASCII_GROUP_PATTERN.source}))[\w+/-]{20}[\w+/-]*${WRAPPED_LINES_PATTERN.source}={0,2}`,
  'y',
);
/** Matches 8 or more ASCII bytes in hexadecimal: adjacent, separated, or written as `\x41` or `0x41`. */
const HEX_PATTERN = /(?:[\\0]x)?[2-7][\da-f](?:[\s:,-]{0,12}(?:[\\0]x)?[2-7][\da-f]){7}[\da-f\s:,x\\-]*/gi;
const HEX_BYTE_PATTERN = /(?:[\\0]x)?[\da-f]{2}/gi;
export const PERCENT_ESCAPE_PATTERN = /%[\da-f]{2}/i;
/** Matches a character that a shell or JSON string escapes with a backslash. */
const BACKSLASH_ESCAPE_PATTERN = /\\[ !"#$&'()*/;<>?`]/;
const ESCAPING_BACKSLASH_PATTERN = new RegExp(String.raw`(?=${BACKSLASH_ESCAPE_PATTERN.source})\\`, 'g');
/** Matches a colour code or a zero-width character, which `grep --color` or a web page can put inside a word. */
const INVISIBLE_SEQUENCE_PATTERN = new RegExp(String.raw`${COLOR_CODE_SOURCE}|[\u200b\u2060\ufeff]`, 'g');
const WORD_PATTERN = /[^\s"'`]+/g;

/** Returns `value` with its percent escapes decoded. Malformed escapes are kept. */
export function decodePercentEscapes(value: string): Buffer {
  const byteText = Buffer.from(value)
    .toString('latin1')
    .replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(Number.parseInt(digits, 16)));
  return Buffer.from(byteText, 'latin1');
}

/** Returns a `findValue` function for the global `pattern`. */
function createPatternFinder(pattern: RegExp): Encoding['findValue'] {
  return (text, offset) => matchAtOffset(pattern, text, offset);
}

const DASH = 0x2d;
const SLASH = 0x2f;
const BACKSLASH = 0x5c;
const UNDERSCORE = 0x5f;

/** Returns false if `offset` is inside a word, unless the word starts with an escape such as `\n` or an option such as `-p`. */
function canStartBase64(text: string, offset: number): boolean {
  if (offset < 2) return true;
  const previous = getCharCode(text, offset - 1);
  const secondPrevious = getCharCode(text, offset - 2);
  return (
    previous === SLASH ||
    previous === UNDERSCORE ||
    previous === DASH ||
    secondPrevious === DASH ||
    secondPrevious === BACKSLASH
  );
}

/**
 * Returns a `findValue` function for the sticky `pattern`, whose matches start with `minLength` Base64 characters. It
 * tests only the few offsets at which a value can start, since a search of the whole text is several times slower.
 */
function createBase64Finder(pattern: RegExp, minLength: number): Encoding['findValue'] {
  return (text, searchOffset) => {
    let start = findBase64Run(text, minLength, searchOffset, BASE64_OR_URL_ALPHABET);
    while (start >= 0) {
      const end = findBase64RunEnd(text, start + minLength, BASE64_OR_URL_ALPHABET);
      for (let offset = start; offset + minLength <= end; offset++) {
        const match = (offset === start || canStartBase64(text, offset)) && matchAtOffset(pattern, text, offset);
        if (match) return match;
      }
      start = findBase64Run(text, minLength, end, BASE64_OR_URL_ALPHABET);
    }
    return null;
  };
}

/** Returns a function that lists the matches of `pattern` in a value as its units. */
function createUnitLister(pattern: RegExp, getByteCount: (unitText: string) => number): Encoding['listUnits'] {
  return (value) =>
    value.matchAll(pattern).map(({ 0: unitText, index }) => ({
      start: index,
      end: index + unitText.length,
      byteCount: getByteCount(unitText),
    }));
}

/** Returns a function that lists the characters of a value, in which a match of `escapePattern` is one byte. */
function createCharacterLister(escapePattern: RegExp): Encoding['listUnits'] {
  return createUnitLister(new RegExp(`${escapePattern.source}|.`, 'gisu'), (unitText) =>
    escapePattern.test(unitText) ? 1 : Buffer.byteLength(unitText),
  );
}

function decodeBase64(value: string): Buffer | undefined {
  return /[A-Z]/.test(value) ? Buffer.from(value.replaceAll('\\n', ''), 'base64') : undefined;
}

const removeInvisibleSequences = (text: string) => text.replace(INVISIBLE_SEQUENCE_PATTERN, '');

const listBase64Units = createUnitLister(/(?<!\\)[\w+/-]/g, () => 6 / 8);

// `includes` rejects most texts faster than a pattern does.
const ENCODINGS: Encoding[] = [
  {
    findValue: createPatternFinder(/.+/gs),
    isPresent: (text) => text.includes('00') && /\b00[\da-f]{3,5}0[: ]/.test(text),
    isOpaque: true,
    decodeBytes: (value) => Buffer.concat(listDumpLines(value).map(({ bytes }) => bytes)),
    listUnits: listDumpLines,
  },
  {
    findValue: createPatternFinder(HEX_PATTERN),
    isOpaque: true,
    decodeBytes: (value) => Buffer.from((value.match(HEX_BYTE_PATTERN) ?? []).join('').replace(/[\\0]x/gi, ''), 'hex'),
    listUnits: createUnitLister(HEX_BYTE_PATTERN, () => 1),
  },
  {
    findValue: createBase64Finder(BASE64_PATTERN, 11),
    isOpaque: true,
    decodeBytes: decodeBase64,
    listUnits: listBase64Units,
  },
  {
    findValue: createBase64Finder(NON_ASCII_BASE64_PATTERN, 20),
    isOpaque: true,
    decodeBytes: (value) => {
      const bytes = decodeBase64(value);
      return bytes && isUtf8(bytes) ? bytes : undefined;
    },
    listUnits: listBase64Units,
  },
  {
    findValue: createPatternFinder(WORD_PATTERN),
    isPresent: (text) => text.includes('%') && PERCENT_ESCAPE_PATTERN.test(text),
    isOpaque: false,
    decodeBytes: decodePercentEscapes,
    listUnits: createCharacterLister(PERCENT_ESCAPE_PATTERN),
  },
  // Form data and query strings encode a space as `+`.
  {
    findValue: createPatternFinder(WORD_PATTERN),
    isPresent: (text) => text.includes('+') && /\w\+\w/.test(text),
    isOpaque: false,
    decodeBytes: (value) => decodePercentEscapes(value.replaceAll('+', ' ')),
    listUnits: createCharacterLister(PERCENT_ESCAPE_PATTERN),
  },
  {
    findValue: createPatternFinder(/.+/g),
    isPresent: (text) => text.includes('\\') && BACKSLASH_ESCAPE_PATTERN.test(text),
    isOpaque: false,
    decodeBytes: (value) => Buffer.from(value.replace(ESCAPING_BACKSLASH_PATTERN, '')),
    listUnits: createCharacterLister(BACKSLASH_ESCAPE_PATTERN),
  },
  {
    findValue: createPatternFinder(/.+/g),
    isPresent: (text) => text.search(INVISIBLE_SEQUENCE_PATTERN) >= 0,
    isOpaque: false,
    decodeBytes: (value) => Buffer.from(removeInvisibleSequences(value)),
    listUnits: createUnitLister(new RegExp(`${INVISIBLE_SEQUENCE_PATTERN.source}|.`, 'gsu'), (unitText) =>
      Buffer.byteLength(removeInvisibleSequences(unitText)),
    ),
  },
];

/** A text is decoded when it is read, and again when it is printed soon afterwards. */
const recentValuesByText = new TextCache<EncodedValue[]>({ slotCount: 61, maxTextLength: 1 << 16 });

/** Returns the values in `text` that may be encoded. They can overlap, and can include the words that follow them. */
export function listEncodedValues(text: string): readonly EncodedValue[] {
  let encodedValues = recentValuesByText.get(text);
  if (!encodedValues) {
    encodedValues = decodeValues(text);
    recentValuesByText.set(text, encodedValues);
  }
  return encodedValues;
}

function decodeValues(text: string): EncodedValue[] {
  const encodedValues: EncodedValue[] = [];
  for (const encoding of ENCODINGS) {
    const { findValue, isPresent } = encoding;
    if (isPresent?.(text) === false) continue;
    for (let match = findValue(text, 0); match; match = findValue(text, match.index + match[0].length)) {
      const value = match[0];
      const bytes = isPresent?.(value) !== false && encoding.decodeBytes(value);
      if (!bytes || bytes.length < 8) continue;
      // PowerShell's `-EncodedCommand` is UTF-16.
      const charset = bytes[1] === 0 && bytes[3] === 0 ? 'utf16le' : 'utf8';
      encodedValues.push({
        value,
        offset: match.index,
        encoding,
        bytes,
        charset,
        decodedText: bytes.toString(charset),
      });
    }
  }
  return encodedValues;
}

/** Returns the views of `text` without line prefixes, which can hide Base64 in an added line of a diff or a wrapped value. */
export function findEncodedValueViews(text: string): Omissions[] {
  const hasAddedLine = text.includes('+') && /^\+/m.test(text);
  const hasWrappedValue =
    findBase64Run(text, 60, 0, BASE64_OR_URL_ALPHABET) >= 0 && /\n(?<=[\w+/-]{60}\r?\n)/.test(text);
  return hasAddedLine || hasWrappedValue ? findLinePrefixViews(text) : [];
}
