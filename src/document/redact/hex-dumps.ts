// Reads the output of `xxd`, `hexdump` and `od`.

/** A range of an encoded text, and the number of bytes that it encodes. */
export interface EncodedUnit {
  start: number;
  end: number;
  byteCount: number;
}

/**
 * Matches an offset, and captures the bytes after it in one of four formats: that of `xxd`, single bytes, little-endian
 * words, or the characters of `od -c`.
 */
const DUMP_LINE_PATTERN =
  /\b00[\da-f]{3,5}0(?::((?: (?:[\da-f]{2}){1,4}\b){1,16})|((?: {1,2}[\da-f]{2}\b){1,16})|((?: {1,4}[\da-f]{4}\b){1,8})|((?: {3}[ -~]| {2}\\[a-z0]| [0-3][0-7]{2}){1,16}))/g;
const TEXT_COLUMN_START_PATTERN = /^ {2,60}([|>]?)/;
const MAX_TEXT_COLUMN_LENGTH = 120;
const PLACEHOLDER = '[REDACTED]';

function decodeDumpLine([, groups, bytes, words, characters = '']: RegExpExecArray): Buffer {
  const digits = (groups ?? bytes ?? words)?.replaceAll(' ', '');
  if (digits) return words ? Buffer.from(digits, 'hex').swap16() : Buffer.from(digits, 'hex');
  const decodeCell = (cell: string) =>
    /^ \d/.test(cell) ? Number.parseInt(cell, 8) : cell[2] === '\\' ? 0x0a : cell.charCodeAt(3);
  return Buffer.from((characters.match(/.{4}/g) ?? []).map(decodeCell));
}

/** Returns the length of the column at `offset` that shows `bytes` as text, or 0 if there is none. */
function getTextColumnLength(text: string, offset: number, bytes: Buffer): number {
  const [lineEnd = ''] = text.slice(offset, offset + MAX_TEXT_COLUMN_LENGTH).split(/[\r\n]/, 1);
  const [padding, delimiter = ''] = TEXT_COLUMN_START_PATTERN.exec(lineEnd) ?? [];
  if (!padding) return 0;
  const columnEnd = padding.length + bytes.length;
  const placeholderOffset = lineEnd.lastIndexOf(PLACEHOLDER, columnEnd - 1);
  if (placeholderOffset < 0) return Math.min(lineEnd.length, columnEnd + delimiter.length);
  // A placeholder changes the length of the column, which then ends with a suffix of the original column.
  const placeholderEnd = placeholderOffset + PLACEHOLDER.length;
  let suffix = bytes.toString('latin1').replace(/[^ -~]/g, '.') + delimiter.replace('>', '<');
  while (!lineEnd.startsWith(suffix, placeholderEnd)) suffix = suffix.slice(1);
  return placeholderEnd + suffix.length;
}

/** Returns the lines of the dumps in `text`, each from its offset to the end of its text column. */
export function listDumpLines(text: string): (EncodedUnit & { bytes: Buffer })[] {
  const lines = [];
  DUMP_LINE_PATTERN.lastIndex = 0;
  for (let match = DUMP_LINE_PATTERN.exec(text); match; match = DUMP_LINE_PATTERN.exec(text)) {
    const bytes = decodeDumpLine(match);
    DUMP_LINE_PATTERN.lastIndex += getTextColumnLength(text, DUMP_LINE_PATTERN.lastIndex, bytes);
    lines.push({ start: match.index, end: DUMP_LINE_PATTERN.lastIndex, byteCount: bytes.length, bytes });
  }
  return lines;
}

/** Replaces each dump in `text` with the text that it shows. */
export function decodeHexDumps(text: string): string {
  const chunks: Buffer[] = [];
  let copiedOffset = 0;
  for (const { start, end, bytes } of listDumpLines(text)) {
    const gap = text.slice(copiedOffset, start);
    if (copiedOffset === 0 || gap.trim()) chunks.push(Buffer.from(gap));
    chunks.push(bytes);
    copiedOffset = end;
  }
  if (copiedOffset === 0) return text;
  // `od` and `hexdump` end with the length of their input, and pad the last word with a null byte.
  const remainingText = text.slice(copiedOffset).replace(/^\s{1,80}00[\da-f]{4,6}$/m, '');
  return Buffer.concat(chunks).toString().replaceAll('\0', '') + remainingText;
}
