// Splits text into the parts that can be a bare secret, or that can contain one.
import { listDigitlessRuns, listDigitlessSecrets } from './digitless-secrets.ts';
import { listEncodedLines } from './secret-encodings.ts';
import { isPath, isRandomLooking } from './secret-value.ts';

// An unbounded quantifier such as {8,} overflows the stack on a word that is megabytes long.
const WORD_PATTERN = /[^\s"'`]{8}[^\s"'`]*/g;
/**
 * These patterns match the parts of a word that can be a secret: the word without surrounding punctuation, Base64, an
 * identifier, or the text after a one-letter option or an escape sequence, as in `-k…` and `\n…`.
 */
const WORD_PART_PATTERNS = [
  /[^()[\]{}<>,.:;=]\S{6,8000}[^()[\]{}<>,.:;]/g,
  /[^()[\]{}<>,:;=]{8,8000}/g,
  /(?<![\w+/.~-])[\w+/.~-]{7,8000}[\w+/~-]=*/g,
  /[\w-]{8,8000}/g,
  /(?<=^-[A-Za-z]|\\[nrt])[\w+/-]{8,8000}=*/g,
];
/** The first pattern matches a segment of a path or one side of an assignment. The second is for a secret that spans them. */
const CONTAINER_PATTERNS = [/[^\s"'`/=]{8}[^\s"'`/=]*/g, /\S{8}\S*/g];
const MAX_CANDIDATE_WORD_LENGTH = 8000;
/** Comparing the parts of a word takes quadratic time, so a word with more parts keeps all of them. */
const MAX_COMPARED_PART_COUNT = 32;
/**
 * Matches words with letters and digits that are too frequent to search for: a redirection, an option, a URL or its port, a path, a
 * dated name, a version, a call with a numeric argument, or a Claude Code ID.
 */
const FREQUENT_WORD_PATTERN =
  /^\d?>|^--?[a-z][a-z-]*(?:=|\d{0,4}$)|:\/\/|^\d{2,5}\/[a-z]+$|(?:^|\/)[a-z]{3,20}\/|\d{4}-\d\d-\d\d|^v?\d+\.\d+\.\d|^[\w.]+[([]\d+\W*$|^(?:toolu_|msg_|agent-)/;

/** Returns true if a session is searched for a record that marks `word` as a secret. */
function isSecretCandidate(word: string): boolean {
  return isRandomLooking(word) && !FREQUENT_WORD_PATTERN.test(word) && !isPath(word);
}

/**
 * Returns the substrings of `text` that can be a bare secret, or the encoded form of one. A part of a word is omitted if
 * it contains a shorter candidate.
 */
export function listSecretCandidates(text: string): string[] {
  if (text.length < 8) return [];
  const hasCandidate = (decodedText: string) => listPlainCandidates(decodedText).length > 0;
  return listPlainCandidates(text).concat(listEncodedLines(text, hasCandidate));
}

/** Returns the paths, names and phrases of `text` that can contain a secret as a part. Most commands have one. */
export function listSecretContainers(text: string): string[] {
  const containers = listDigitlessRuns(text).concat(listEncodedLines(text));
  for (const pattern of CONTAINER_PATTERNS)
    for (const part of text.match(pattern) ?? [])
      if (/\d/.test(part) && !/^\d?>\/dev\//.test(part)) containers.push(part);
  return containers;
}

function listPlainCandidates(text: string): string[] {
  const candidates = listDigitlessSecrets(text);
  if (!/\d/.test(text)) return candidates;
  for (const word of text.match(WORD_PATTERN) ?? []) {
    if (word.length > MAX_CANDIDATE_WORD_LENGTH || !isRandomLooking(word)) continue;
    const parts = new Set([word, ...WORD_PART_PATTERNS.flatMap((pattern) => word.match(pattern) ?? [])]);
    const randomParts = [...parts].filter(isSecretCandidate);
    const comparedParts = randomParts.length > MAX_COMPARED_PART_COUNT ? [] : randomParts;
    for (const part of randomParts)
      if (!comparedParts.some((otherPart) => otherPart !== part && part.includes(otherPart))) candidates.push(part);
  }
  return candidates;
}
