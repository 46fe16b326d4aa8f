import { splitIntoKeywordBranches } from './regex-keywords.ts';

/** Each word costs one pass over the searched bytes. */
const MAX_WORD_COUNT = 12;
const MIN_WORD_LENGTH = 2;
/** The number of keywords of a pattern can be exponential in its number of `?` and `|` characters. */
const MAX_BRANCH_COUNT = 12;
const MAX_SOURCE_LENGTH = 500;
/** Matches a run of characters that JSON writes literally or as `\u00XX`. */
const LITERAL_RUN_PATTERN = /[\w .-]+/g;

/**
 * Returns lowercase ASCII words such that every JSON string that matches `pattern` contains one, ignoring ASCII case.
 * Returns undefined if no short list is found.
 */
export function listRequiredWords({ source, flags }: RegExp): string[] | undefined {
  // With Unicode case folding, `k` and `s` also match letters outside ASCII.
  if (/[uv]/.test(flags) || /\P{ASCII}/u.test(source)) return undefined;
  if (source.length > MAX_SOURCE_LENGTH || (source.match(/[?|]/g)?.length ?? 0) > MAX_BRANCH_COUNT) return undefined;
  try {
    const keywords = splitIntoKeywordBranches(source).flatMap((branch) => branch.keywords);
    const words = [...new Set(keywords.map(getLongestRun))];
    // A word without a letter other than `e` can match a number that JSON writes in another notation, such as `1e3`.
    const isUsable = (word: string) => word.length >= MIN_WORD_LENGTH && /[a-df-z]/.test(word);
    return words.length <= MAX_WORD_COUNT && words.every(isUsable) ? words : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

const getLongestRun = (keyword: string): string =>
  keyword.match(LITERAL_RUN_PATTERN)?.toSorted((a, b) => b.length - a.length)[0] ?? '';
