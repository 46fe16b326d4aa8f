import { escapeCodeUnits } from '../util/escape-code-units.ts';
import { formatCount } from '../util/format.ts';

declare const safeTextBrand: unique symbol;
/** Complete lines that a writer has sanitized. Only values of this type are printed. */
export type SafeText = string & { readonly [safeTextBrand]: true };

/**
 * Matches characters that a terminal interprets or that are invisible: control characters, line separators, direction
 * overrides, zero-width and tag characters, and lone surrogates. Joiners and variation selectors are excluded, since
 * some writing systems and emoji require them.
 */
const UNSAFE_CHARACTER_PATTERN =
  /[\p{Cc}\p{Cs}\u00ad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb\u{e0000}-\u{e007f}]/gu;
const CONTROL_PICTURES_START = 0x2400;

function escapeCharacter(character: string): string {
  const codePoint = character.codePointAt(0) ?? 0;
  if (codePoint < 0x20) return String.fromCodePoint(CONTROL_PICTURES_START + codePoint);
  return `<U+${codePoint.toString(16).toUpperCase().padStart(4, '0')}>`;
}

/** Returns untrusted `text` as one line, with each unsafe character replaced by a visible representation. */
export function sanitizeLine(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/\r?\n/g, '↵').replaceAll('\t', ' ').replace(UNSAFE_CHARACTER_PATTERN, escapeCharacter);
}

/** Splits untrusted `text` into lines and sanitizes each line. */
export function sanitizeLines(text: string): string[] {
  return text.split(/\r?\n/).map((line) => sanitizeLine(line.replaceAll('\t', '    ')));
}

/** Sanitizes each line of untrusted `text`, and keeps the line breaks. */
export function sanitizeMultilineText(text: string): string {
  return /[^\n -~]/.test(text) ? sanitizeLines(text).join('\n') : text;
}

/**
 * Serializes `value` with unsafe characters escaped, since JSON is also printed to terminals. Parsing the result
 * returns the same value.
 */
export function toSafeJson(value: unknown, indent?: number): SafeText {
  // V8's fast serializer requires the replacer to be undefined, not null.
  const json = JSON.stringify(value, undefined, indent).replaceAll('##[', '##\\u005b');
  // `JSON.stringify` has escaped the unsafe characters below U+007F.
  return json.replace(/[\x7f-\uffff]+/g, (characters) =>
    characters.replace(UNSAFE_CHARACTER_PATTERN, escapeCodeUnits),
  ) as SafeText;
}

/** Matches a run of whitespace that is longer than typical indentation, including letters that render as blanks. */
const PADDING_PATTERN = /[\s\u115f\u1160\u2800\u3164\uffa0]{20,}/g;

/**
 * Sanitizes untrusted `text` for a table row or a message. Long padding is replaced by its length, since it could push
 * the end of a command off the screen.
 */
export function sanitizeRow(text: string): string {
  const summarizePadding = (padding: string) =>
    `${padding.includes('\n') ? '\n' : ' '}[${formatCount(padding.length)} blanks] `;
  return sanitizeLine(text.length < 20 ? text : text.replace(PADDING_PATTERN, summarizePadding));
}

/**
 * Escapes GitHub Actions workflow commands with a backslash: `::` at the start of a log line, and `##[` anywhere. This
 * is the last step of output, so every untrusted part of `lines` must already be sanitized.
 */
export function escapeWorkflowCommands(lines: string): SafeText {
  const escapedLines = lines.includes('::') ? lines.replace(/^([^\S\n]*)::/gm, '$1\\::') : lines;
  return escapedLines.replaceAll('##[', '##\\[') as SafeText;
}
