// Returns the decoded forms of a secret, and of the encoded values in a text.
import {
  ASCII_GROUP_PATTERN,
  decodePercentEscapes,
  findEncodedValueViews,
  listEncodedValues,
  MAX_LAYER_COUNT,
  PERCENT_ESCAPE_PATTERN,
} from './encoded-values.ts';
import { applyOmissions } from './text-views.ts';

/** The maximum length of a marked secret that is decoded. */
const MAX_ENCODED_LENGTH = 8000;
/** Only this many decoded characters of a marked secret must be printable. */
const INSPECTED_LENGTH = 32;
const PRINTABLE_TEXT_PATTERN = /^(?:[^\p{Cc}\uFFFD]|[\t\r\n])+$/u;

/** Matches the first bytes of ASCII text in Base64 or hexadecimal, or of UTF-16 text in Base64. */
const ENCODED_TEXT_START_PATTERN = new RegExp(
  String.raw`[nrt]?(?:(?:${ASCII_GROUP_PATTERN.source}){4}|(?:[2-7][\da-fA-F]|0[aA9]){9})`,
  'y',
);

/** Returns true if the run of Base64 characters at `runOffset` can encode a text. It is much cheaper than decoding. */
export function isEncodedTextStart(text: string, runOffset: number): boolean {
  ENCODED_TEXT_START_PATTERN.lastIndex = runOffset;
  return ENCODED_TEXT_START_PATTERN.test(text);
}

function keepPrintableText(text: string): string | undefined {
  return PRINTABLE_TEXT_PATTERN.test(text.slice(0, INSPECTED_LENGTH)) ? text : undefined;
}

/** Returns the text that `value` encodes, or undefined if `value` is not the Base64 of printable UTF-8. */
export function decodeBase64Text(value: string): string | undefined {
  // The Base64 of text has an upper-case letter in practice, unlike most paths, hashes and names.
  if (value.length > MAX_ENCODED_LENGTH || !/[A-Z]/.test(value) || !/^[\w+/-]{11}[\w+/\r\n-]*={0,2}$/.test(value))
    return undefined;
  return keepPrintableText(Buffer.from(value, 'base64').toString());
}

/** Returns the text that `value` encodes, or undefined if `value` is not printable UTF-8 in hexadecimal. */
function decodeHexText(value: string): string | undefined {
  const digits = value.replace(/[\\0]x|[\s:,]/gi, '');
  return /^(?:[\da-f]{2}){8,4000}$/i.test(digits)
    ? keepPrintableText(Buffer.from(digits, 'hex').toString())
    : undefined;
}

/** Returns the result of each decoding of the whole of `value`, from the outermost encoding to the innermost one. */
export function listDecodedLayers(value: string): string[] {
  const layers: string[] = [];
  for (let text = value; layers.length < MAX_LAYER_COUNT; layers.push(text)) {
    const decodedText =
      text.length <= MAX_ENCODED_LENGTH && PERCENT_ESCAPE_PATTERN.test(text)
        ? decodePercentEscapes(text).toString()
        : (decodeHexText(text) ?? decodeBase64Text(text));
    if (decodedText === undefined) break;
    text = decodedText.trim();
  }
  return layers;
}

/** Returns `text` and its views without line prefixes. */
function listViewTexts(text: string): string[] {
  return [text, ...findEncodedValueViews(text).map((omissions) => applyOmissions(text, omissions))];
}

/** Returns the decoded text of each encoded value in `text`, through nested encodings. */
export function listDecodedTexts(text: string): string[] {
  const decodedTexts: string[] = [];
  const addDecodedTexts = (encodedText: string, layerCount: number) => {
    for (const { decodedText } of listEncodedValues(encodedText)) {
      decodedTexts.push(decodedText);
      if (layerCount > 1) addDecodedTexts(decodedText, layerCount - 1);
    }
  };
  for (const viewText of listViewTexts(text)) addDecodedTexts(viewText, MAX_LAYER_COUNT);
  return decodedTexts;
}

/** Returns the first line of each encoded value in `text` of which a decoded text satisfies `isRelevant`. */
export function listEncodedLines(text: string, isRelevant?: (decodedText: string) => boolean): string[] {
  return listViewTexts(text)
    .flatMap(listEncodedValues)
    .filter(({ decodedText }) => !isRelevant || [decodedText].concat(listDecodedTexts(decodedText)).some(isRelevant))
    .map(({ value }) => /.{8}.*/.exec(value)?.[0].trimEnd() ?? value);
}
