// Rules that detect a private key, or any part of one.
import { findBase64Run } from './base64-runs.ts';
import { createCaptureRule, matchAtOffset, type SecretRule, splitWords } from './rule.ts';
import type { SecretRange } from './value-range.ts';

const KEY_BEGIN_PATTERN = /-----BEGIN ?[A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-/y;
const KEY_END_PATTERN = /-----END ?[A-Z\d ]{0,40}-----/;
const MAX_KEY_LENGTH = 16_000;

const privateKeyRule: SecretRule = {
  keywords: ['-----begin', 'putty-user-key-file-'],
  findRanges(text, offset) {
    if (!matchAtOffset(KEY_BEGIN_PATTERN, text, offset)) return [];
    const inspectedText = text.slice(offset, offset + MAX_KEY_LENGTH);
    const endMatch = KEY_END_PATTERN.exec(inspectedText);
    const key = endMatch ? inspectedText.slice(0, endMatch.index + endMatch[0].length) : inspectedText;
    if (!/[;&|>]|\$\(/.test(key)) return [[offset, offset + key.length]];
    // The text contains shell commands or only mentions the header. Only its Base64 runs are redacted, so that the
    // commands stay visible.
    const firstKeyText = key.split(/(?<=.)-----BEGIN/s, 1)[0] ?? '';
    return [...firstKeyText.matchAll(/[A-Za-z\d+/]{16,}={0,2}/g)]
      .filter(([line]) => /[A-Z]/.test(line) && !/^\/?[A-Za-z]+(?:\/[A-Za-z]+){2,}$/.test(line))
      .map(({ 0: line, index }) => [offset + index, offset + index + line.length]);
  },
};

const BASE64 = '[A-Za-z\\d+/]';
/** Matches a line break and the indentation after it. An escaped line break may be followed by a line prefix. */
const LINE_BREAK = String.raw`(?:\r?\n[ \t]{0,40}|(?:\\{1,4}r)?\\{1,4}n {0,40}(?:\d{1,8}(?:\\{1,4}t|→)|[+-])??)`;
const LINE_END = String.raw`(?=[ \t]{0,40}(?:[\r\n]|$)|\\{1,4}[rn"]|["'])`;

/** Matches at an END line, and captures the Base64 lines before it. */
const KEY_TAIL_PATTERN = new RegExp(
  String.raw`(?=-----END ?[A-Z\d ]{0,30}PRIVATE KEY)(?<=(?:(?<![A-Za-z\d+/\\])|(?<=\\n))((?:${BASE64}{16,4000}={0,2}(?:${LINE_BREAK}| )){0,200}(?:${BASE64}{1,4000}={0,2}(?:${LINE_BREAK}=${BASE64}{4})?|={1,2}))(?:${LINE_BREAK}))`,
  'dy',
);
/** Matches the Base64 encoding of the first bytes of a PKCS #1, PKCS #8, SEC 1 or OpenSSH private key. */
const KEY_HEAD_PATTERN = new RegExp(
  String.raw`(?:(?<!${BASE64})|(?<=\\n))((?:MII${BASE64}{3}IBA[AD]|MIG${BASE64}AgE[AB]|MHcCAQEE|MC4CAQAw|b3BlbnNzaC1rZXktdjE)${BASE64}{8,16000}={0,2})`,
  'dy',
);

/**
 * Matches at an END line, and captures the Base64 before it if no line break separates the two. They can be separated
 * by a space, be adjacent string literals, or be the arguments of consecutive `echo` commands.
 */
const JOINED_TAIL_PATTERN = new RegExp(
  String.raw`(?=-----END ?[A-Z\d ]{0,30}PRIVATE KEY)(?<=(?<![\w+/\\$-])((?:${BASE64}{64,70} ){0,200}(${BASE64}{2,4000}={0,2}))(?:\\n)?["']?(?: ?>> ?[^\s;&]{1,200}[\s;&]{1,9}echo)?(?:,| \+)?\s{0,40}["']?)`,
  'dy',
);

const joinedTailRule: SecretRule = {
  keywords: ['-----end'],
  findRanges(text, offset) {
    const match = matchAtOffset(JOINED_TAIL_PATTERN, text, offset);
    const [, body = '', lastLine = ''] = match ?? [];
    const range = match?.indices?.[1];
    // A single word before the END line is a program, a variable's name or prose.
    const isLastLine = lastLine.length % 4 === 0 && !/^(?:[A-Z]?[a-z/]+|[A-Z]+)=?$/.test(lastLine);
    return range && (isLastLine || body !== lastLine) ? [range] : [];
  },
};

/** Detects a PEM file that was encoded in Base64 as a whole, as in a kubeconfig file. */
const encodedKeyRule: SecretRule = {
  keywords: ['ls0tls1crudjti'],
  findRanges(text, offset) {
    if (!/^-----BEGIN [A-Z ]*PRIVATE KEY/.test(decodeBase64(text.slice(offset, offset + 60)))) return [];
    const encodedKey = matchAtOffset(/[A-Za-z\d+/]{1,16000}={0,2}/y, text, offset)?.[0] ?? '';
    return [[offset, offset + encodedKey.length]];
  },
};

export const PRIVATE_KEY_RULES: SecretRule[] = [
  privateKeyRule,
  encodedKeyRule,
  joinedTailRule,
  createCaptureRule(['-----end'], KEY_TAIL_PATTERN),
  createCaptureRule(splitWords('mii mig mhccaqee mc4caqaw b3blbnnzac1'), KEY_HEAD_PATTERN),
];

/** Matches a line of a key's body, which has 64 characters in PEM format and 70 in OpenSSH format. */
const BODY_LINE_PATTERN = new RegExp(
  String.raw`(?:^[ \t]{0,40}|${LINE_BREAK}|["'](?=${BASE64}{64,70}(?:\\{1,4}[rn]|\r?\n)))(${BASE64}{64}(?:${BASE64}{6})?)${LINE_END}`,
  'g',
);
const NEXT_LINE_PATTERN = new RegExp(`${LINE_BREAK}(${BASE64}{1,70}={0,2})${LINE_END}`, 'y');
/** Matches a first line that `tail -c` has truncated. */
const TRUNCATED_LINE_PATTERN = new RegExp(`^${BASE64}{1,69}$`);
const PUBLIC_BEGIN_PATTERN = /-----BEGIN (?![A-Z\d ]*PRIVATE)[A-Z\d ]+-----[^-]*$/;
const PUBLIC_END_PATTERN = /^[^-]*-{5,6}END (?![A-Z\d ]*PRIVATE)[A-Z\d ]+-----/;

/**
 * Returns the ranges of the lines that have the format of a key's body. Lines next to the BEGIN or END line of a
 * certificate are excluded. So are lines that decode to text, since they may be a script that the command runs.
 */
export function findKeyBodies(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  if (!hasKeyBodyLine(text)) return ranges;
  BODY_LINE_PATTERN.lastIndex = 0;
  for (let match = BODY_LINE_PATTERN.exec(text); match; match = BODY_LINE_PATTERN.exec(text)) {
    const firstLine = match[1] as string;
    let end = BODY_LINE_PATTERN.lastIndex;
    const start = end - firstLine.length;
    if (!isEncodedBinary(firstLine)) continue;
    for (let line = firstLine; line.length === firstLine.length;) {
      line = matchAtOffset(NEXT_LINE_PATTERN, text, end)?.[1] ?? '';
      // A shorter line is the last one, unless it is a word, such as the delimiter of a here-document.
      if (line.length === firstLine.length || (line !== '' && !isWordLine(line, firstLine.length)))
        end = NEXT_LINE_PATTERN.lastIndex;
    }
    BODY_LINE_PATTERN.lastIndex = end;
    const precedingText = text.slice(Math.max(0, start - 100), start);
    if (PUBLIC_BEGIN_PATTERN.test(precedingText) || PUBLIC_END_PATTERN.test(text.slice(end, end + 60))) continue;
    const isTruncated = match.index < 70 && TRUNCATED_LINE_PATTERN.test(text.slice(0, match.index));
    ranges.push([isTruncated ? 0 : start, end]);
  }
  return ranges;
}

/** Returns the Base64 lines of `secret` if it is a private key or several lines of one, since each can be quoted alone. */
export function listKeyLines(secret: string): string[] {
  if (!hasKeyBodyLine(secret)) return [];
  const lines = secret.split(/\s+|\\{1,4}[rn]/).filter((line) => /^[A-Za-z\d+/]{8,76}={0,2}$/.test(line));
  return lines.length > 1 ? lines : [];
}

const PEM_LINE_LENGTH = 64;

/** Returns true if `text` has enough consecutive Base64 characters for a line of a key. */
export function hasKeyBodyLine(text: string): boolean {
  return findBase64Run(text, PEM_LINE_LENGTH) >= 0;
}

/** Returns true if `line` is a word, and not the last line of a key whose other lines have `lineLength` characters. */
function isWordLine(line: string, lineLength: number): boolean {
  // Base64 comes in groups of 4 characters, and a line of 70 characters can end in the middle of a group.
  const hasBase64Length = line.length % (lineLength === PEM_LINE_LENGTH ? 4 : 2) === 0;
  return (
    /^(?:[A-Z]+|[A-Z]?[a-z]+)$/.test(line) &&
    (!hasBase64Length || /^(?:EO|END)|KEY|PEM|^(?:done|exit|else)$/.test(line))
  );
}

/** Returns true if `line` is Base64 for binary data, and not a hexadecimal hash, a path, an identifier or encoded text. */
function isEncodedBinary(line: string): boolean {
  const upperCaseCount = line.replace(/[^A-Z]/g, '').length;
  if (upperCaseCount < line.length / 5 || /^[\da-f]+$/i.test(line)) return false;
  // Each offset is decoded, because a line of 70 characters can start in the middle of a Base64 group.
  return [0, 2].every((offset) => /[^\t\n\r -~]/.test(decodeBase64(line.slice(offset, offset + 60))));
}

function decodeBase64(encodedText: string): string {
  return Buffer.from(encodedText, 'base64').toString('latin1');
}
