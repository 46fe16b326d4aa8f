import { RegexSet } from './regex-set.ts';

/** Running the patterns directly on this many characters takes about as long as constructing a `RegexSet`. */
const DIRECT_CHARACTER_LIMIT = 100_000;

/** Returns the results of a `RegexSet`, but constructs one only after the tested texts exceed `characterLimit` in total. */
export class AdaptiveRegexSet {
  private readonly patterns: RegExp[];
  private remainingCharacterCount: number;
  private regexSet: RegexSet | undefined;

  constructor(patterns: readonly RegExp[], characterLimit = DIRECT_CHARACTER_LIMIT) {
    this.patterns = patterns.map(({ source }) => new RegExp(source, 'i'));
    this.remainingCharacterCount = characterLimit;
  }

  /** Returns whether any pattern matches `text`. */
  test(text: string): boolean {
    if (!this.regexSet) {
      this.remainingCharacterCount -= text.length;
      if (this.remainingCharacterCount >= 0) return this.patterns.some((pattern) => pattern.test(text));
      this.regexSet = new RegexSet(this.patterns);
    }
    return this.regexSet.test(text);
  }
}
