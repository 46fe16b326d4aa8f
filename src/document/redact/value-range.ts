/**
 * How surely a value's context marks it as a secret. A `doubtful` value may be an ID or a hash. A `certain` value is a
 * secret even if it consists of words.
 */
export type Confidence = 'doubtful' | 'likely' | 'certain';

/** The offsets of a secret in a text. `start` is inclusive and `end` is exclusive. `confidence` defaults to `likely`. */
export type SecretRange = [start: number, end: number, confidence?: Confidence];

/** Patterns that match the end of an unquoted value, by context. */
export const VALUE_END_PATTERNS = {
  /** As in the shell, a quote that is followed by more word characters does not end the word. */
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with the escape character.
  word: /(?<!\\)[ \t]|[\r\n;]|\x1b\[|&&|\|\||,\\{0,7}"\w{1,40}\\{0,7}":|&?>{1,2}(?:\/dev\/|&\d)|&[\w.-]{1,40}=|[,)}\]]{1,8}(?=[\s"';]|$)|\\{0,7}["'`](?![\w!@#$%^*+=-])/g,
  parameter: /[\s&#"'<>]|\\{1,7}["']/g,
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with the escape character.
  line: /[\r\n]|\x1b\[|; | &&| \|/g,
  pair: /[\r\n]|&[\w.-]{1,40}=|\\{0,7}["'](?=[\s;)]|$)/g,
  quote: /[\r\n`]|\\{0,7}["'](?=[\s,;)}\]]|$)/g,
  backtick: /`/g,
};

const OPENING_QUOTE_PATTERN = /[$Nbr]?(\\{0,7})("""|'''|["'])/y;
/** Matches a variable or a placeholder, which refers to a secret without containing it. */
const REFERENCE_PATTERN =
  /^(?:\$(?:[A-Z_][A-Z\d_]*|[a-z_]+)(?: \w+=\$\w+)*|\$\(\([\w +*-]+\)*|\$\d|\$env:\w+|\$\{\w+(?::?[-?])?\}?|\$\{#?\w+(?::\d+){0,2}\}[.`]*|\\\$(?:\{\{?|[A-Z_]+|\{\w+\})|\$\{\{|<[A-Z_]+>?|\$?\{\{[\w. ]+\}\}|\{[a-z_.]+\}?|%\w+%|%[sqvw]|<[a-z_ -]+>|(?:process\.env|os\.environ|import\.meta\.env)\b.{0,100}|\[REDACTED\]?)$/;
/** Matches a command substitution. It is never redacted, so that a secret's name cannot hide a command from review. */
const SUBSTITUTION_PATTERN = /\$\((?=[a-z./][\w./-]{0,100}[ )]|<)/;
/**
 * Only this many characters of a value are classified, so that a long non-secret value is not read again for each name
 * in it.
 */
const MAX_INSPECTED_LENGTH = 300;

/**
 * Returns the range of the value that starts at `offset`, excluding its quotes. Returns no range if the value is only a
 * reference to a secret, or if `isSecret` returns false.
 */
export function findValueRanges(
  text: string,
  offset: number,
  endPattern: RegExp = VALUE_END_PATTERNS.word,
  isSecret: (value: string) => boolean = () => true,
): SecretRange[] {
  OPENING_QUOTE_PATTERN.lastIndex = offset;
  const [openingQuote = '', backslashes = '', quote = ''] = OPENING_QUOTE_PATTERN.exec(text) ?? [];
  const start = offset + openingQuote.length;
  const isSingleQuoted = quote === "'";
  if (!isSingleQuoted && text[start] === '`') return [];
  if (quote ? isClosingQuote(text, offset, start, quote) : isCommandSyntax(text, offset, endPattern)) return [];
  const findValueEnd = (remainingText: string) =>
    quote ? findClosingQuote(remainingText, backslashes + quote) : findPatternOrEnd(remainingText, endPattern);
  const inspectedText = text.slice(start, start + MAX_INSPECTED_LENGTH);
  const value = inspectedText.slice(0, findValueEnd(inspectedText));
  const substitutionIndex =
    isSingleQuoted && !/^\$\([a-z]+ /.test(value)
      ? -1
      : inspectedText.slice(0, value.length + 1).search(SUBSTITUTION_PATTERN);
  if (!value || substitutionIndex === 0 || (!isSingleQuoted && REFERENCE_PATTERN.test(value)) || !isSecret(value))
    return [];
  const remainingText = text.slice(start);
  const length = findCommandSeparator(
    remainingText.slice(0, substitutionIndex > 0 ? substitutionIndex : findValueEnd(remainingText)),
  );
  return length > 0 && !(substitutionIndex > 0 && REFERENCE_PATTERN.test(value.slice(0, substitutionIndex)))
    ? [[start, start + length]]
    : [];
}

function getPrecedingLineText(text: string, offset: number): string {
  const precedingText = text.slice(Math.max(0, offset - MAX_INSPECTED_LENGTH), offset);
  return precedingText.slice(precedingText.lastIndexOf('\n') + 1);
}

/** Returns true if the quote from `offset` to `end` closes a string, as in `grep '^TOKEN=' .env`. */
function isClosingQuote(text: string, offset: number, end: number, quote: string): boolean {
  if (!/^(?:[\s;|)]\s|\s|$)/.test(text.slice(end, end + 2)) || quote.length > 1) return false;
  const lineText = getPrecedingLineText(text, offset);
  const quoteIndex = lineText.lastIndexOf(quote);
  return quoteIndex >= 0 && /(?:^|[\s(=])\\*$/.test(lineText.slice(Math.max(0, quoteIndex - 8), quoteIndex));
}

/** Matches a redirection, a pipe, a background operator, a comment or a long option, as a separate shell word. */
const SHELL_SYNTAX_PATTERN = /^(?:[\d&]?>|\d?<[\s<(/$]|[|&#]\s|--[a-z][a-z-]*(?:[\s=]|$))/;
/** Matches a value that is part of a regular expression: an alternation, a wildcard, a class or an `s///` delimiter. */
const REGEX_SYNTAX_PATTERN = /^(?:\||\\?\)?\.[*+{]|\\?\(?\[[^\]\s]{1,20}\]|\\[sSwd.(]|\/[A-Z_]+=|[^\s"']{0,40}\\\|)/;

/** Returns true if the unquoted text at `offset` is part of the command's syntax, and therefore not a value. */
function isCommandSyntax(text: string, offset: number, endPattern: RegExp): boolean {
  const followingText = text.slice(offset, offset + 50);
  if (endPattern === VALUE_END_PATTERNS.word && text[offset - 1] === ' ' && SHELL_SYNTAX_PATTERN.test(followingText))
    return true;
  return (
    REGEX_SYNTAX_PATTERN.test(followingText) && /\b(?:[ef]?grep|rg|sed|awk) /.test(getPrecedingLineText(text, offset))
  );
}

/**
 * Returns the index of a quote that is followed by a shell command separator, or else the length of `value`. Such a
 * quote occurs when the value's opening quote was inside another quoted string.
 */
function findCommandSeparator(value: string): number {
  return findPatternOrEnd(value, /["'] ?(?:;|&&|\|\|?) /g);
}

function findPatternOrEnd(text: string, endPattern: RegExp): number {
  endPattern.lastIndex = 0;
  return endPattern.exec(text)?.index ?? text.length;
}

const MAX_INNER_QUOTE_COUNT = 100;

function findClosingQuote(text: string, quote: string): number {
  let offset = text.indexOf(quote);
  for (
    let skippedCount = 0;
    offset >= 0 && skippedCount < MAX_INNER_QUOTE_COUNT;
    skippedCount++, offset = text.indexOf(quote, offset + 1)
  ) {
    // An escaped quote does not end the value, and neither does a quote in the middle of a word, as in 'it'\''s'.
    const wordContinues = /^(?:\w|\\'|['"]['"\w])/.test(text.slice(offset + quote.length, offset + quote.length + 2));
    if ((text[offset - 1] !== '\\' || text[offset - 2] === '\\') && !wordContinues) return offset;
  }
  // The text was truncated, or `quote` did not open a string. Ending at the line keeps later commands visible.
  return findPatternOrEnd(text, VALUE_END_PATTERNS.line);
}

/** Returns `ranges` sorted, with the overlapping ones merged, and the adjacent ones too if `mergesAdjacent` is set. */
export function mergeRanges(ranges: SecretRange[], { mergesAdjacent = true } = {}): SecretRange[] {
  if (ranges.length < 2) return ranges;
  const mergedRanges: SecretRange[] = [];
  for (const [start, end, confidence = 'likely'] of ranges.sort((a, b) => a[0] - b[0])) {
    const lastRange = mergedRanges.at(-1);
    if (lastRange && (start < lastRange[1] || (mergesAdjacent && start === lastRange[1]))) {
      lastRange[1] = Math.max(lastRange[1], end);
      if (confidence === 'certain' || lastRange[2] === 'doubtful') lastRange[2] = confidence;
    } else mergedRanges.push([start, end, confidence]);
  }
  return mergedRanges;
}
