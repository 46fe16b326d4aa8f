import { classifySecretName, SECRET_NAME_KEYWORDS } from '../../risks/secrets/secret-name.ts';
import { getCharCode } from '../../util/char-code.ts';
import { computeConfidence } from './secret-confidence.ts';
import { isSecretValue } from './secret-value.ts';
import { findValueRanges, type SecretRange, VALUE_END_PATTERNS } from './value-range.ts';

/**
 * A rule that detects one kind of secret. It runs only at offsets where one of its keywords occurs, so a text without
 * keywords takes one pass, and an unused pattern is never compiled. `findRanges` reads a bounded number of characters
 * beyond the ranges that it returns, which keeps the total time linear.
 */
export interface SecretRule {
  /** Each keyword has two or more lower-case ASCII characters. Matching is case-insensitive. */
  keywords: readonly string[];
  /** Returns the ranges of the secrets for the keyword that starts at `offset`. */
  findRanges(text: string, offset: number): SecretRange[];
}

/**
 * A precondition of a costly pass over a whole text. It holds if the sticky `pattern` matches at one of `keywords`, so
 * every match of `pattern` must start with a keyword.
 */
export interface Prefilter {
  keywords: readonly string[];
  pattern: RegExp;
}

const NAME_CHARACTER_TABLE = Uint8Array.from({ length: 128 }, (_, charCode) =>
  Number(/[\w.-]/.test(String.fromCharCode(charCode))),
);
const isNameCharacter = (charCode: number) => charCode < 128 && NAME_CHARACTER_TABLE[charCode] === 1;
const MAX_NAME_LENGTH = 100;

/**
 * Returns a rule that calls `finders` when a keyword is inside a word that may be a secret's name. Most words with a
 * keyword, such as `path`, `design` and `encode`, are not.
 */
export function createNameRule(...finders: SecretRule['findRanges'][]): SecretRule {
  return {
    keywords: SECRET_NAME_KEYWORDS,
    findRanges(text, offset) {
      const minStart = Math.max(0, offset - MAX_NAME_LENGTH);
      const maxEnd = Math.min(text.length, offset + MAX_NAME_LENGTH);
      let start = offset;
      let end = offset;
      while (start > minStart && isNameCharacter(getCharCode(text, start - 1))) start--;
      while (end < maxEnd && isNameCharacter(getCharCode(text, end))) end++;
      // After a backslash, the first letter belongs to an escape sequence such as `\n`, so the word cannot be
      // classified.
      const isCandidate =
        (start > 0 && text[start - 1] === '\\') || classifySecretName(text.slice(start, end)) !== 'no';
      if (!isCandidate) return [];
      const ranges: SecretRange[] = [];
      for (const findRanges of finders)
        for (const [from, to] of findRanges(text, offset)) {
          const name = qualifyKeyName(text.slice(start, end), text.slice(Math.max(0, start - 10), start));
          ranges.push([from, to, computeConfidence(name, text.slice(from, to))]);
        }
      return ranges;
    },
  };
}

/** Returns `word` with the last word of `precedingText` if the two form one name, such as "API key". */
export function qualifyKeyName(word: string, precedingText: string): string {
  return (
    (/^key/i.test(word) ? (/\b(?:api|access|secret|private|license) $/i.exec(precedingText)?.[0] ?? '') : '') + word
  );
}

export const splitWords = (text: string): string[] => text.split(' ');

export function matchAtOffset(stickyPattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  stickyPattern.lastIndex = offset;
  return stickyPattern.exec(text);
}

/** Returns a rule whose secret is the first capture group of `pattern`, which must have the flags `dy`. */
export function createCaptureRule(keywords: string[], pattern: RegExp): SecretRule {
  return {
    keywords,
    findRanges(text, offset) {
      const range = matchAtOffset(pattern, text, offset)?.indices?.[1];
      return range ? [range] : [];
    },
  };
}

/**
 * Returns a rule whose secret is the value that follows the sticky `pattern`. If `pattern` captures a name, the name
 * and the value must satisfy `isSecretValue`.
 */
export function createPrefixRule(keywords: string[], pattern: RegExp): SecretRule {
  return {
    keywords,
    findRanges(text, offset) {
      const match = matchAtOffset(pattern, text, offset);
      if (!match) return [];
      const name = match[1] ?? 'password';
      return findValueRanges(text, pattern.lastIndex, VALUE_END_PATTERNS.word, (value) => isSecretValue(name, value));
    },
  };
}
