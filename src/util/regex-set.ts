import { splitIntoKeywordBranches } from './regex-keywords.ts';

const ALPHABET_SIZE = 128;
/** A state must fit in an `Int16Array`. */
const MAX_STATE_COUNT = 2 ** 15;
const ROOT_STATE = 0;

/**
 * Tests a text against several case-insensitive ASCII regular expressions in one pass. An Aho-Corasick automaton finds
 * the keywords of all patterns, and an alternative of a pattern runs only at the offset of one of its keywords. A
 * single regular expression would try every alternative at every offset.
 */
export class RegexSet {
  /** The next state, indexed by `state * ALPHABET_SIZE + charCode`. It is negated if the next state has outputs. */
  private readonly transitions: Int16Array;
  /** For each state, the sticky patterns of the branches that have a keyword which ends in that state. */
  private readonly outputsByState: { pattern: RegExp; keywordLength: number }[][] = [[]];
  /** The branches that have no keyword, and therefore search the whole text. */
  private readonly unanchoredPatterns: RegExp[] = [];

  constructor(patterns: readonly RegExp[]) {
    const trie = [new Map<string, number>()];
    for (const patternSource of new Set(patterns.map(({ source }) => source))) {
      for (const { keywords, source } of splitIntoKeywordBranches(patternSource)) {
        const isAnchored = !keywords.includes('');
        const pattern = new RegExp(source, isAnchored ? 'iy' : 'i');
        if (isAnchored) for (const keyword of keywords) this.addKeyword(trie, keyword, pattern);
        else this.unanchoredPatterns.push(pattern);
      }
    }
    this.transitions = this.buildTransitions(trie);
  }

  /** Returns whether any pattern matches `text`. */
  test(text: string): boolean {
    const { transitions, outputsByState } = this;
    let state = ROOT_STATE;
    for (let offset = 0; offset < text.length; offset++) {
      const charCode = text.charCodeAt(offset);
      state = charCode < ALPHABET_SIZE ? (transitions[state * ALPHABET_SIZE + charCode] as number) : ROOT_STATE;
      if (state >= 0) continue;
      state = -state;
      for (const { pattern, keywordLength } of outputsByState[state] ?? []) {
        pattern.lastIndex = offset + 1 - keywordLength;
        if (pattern.test(text)) return true;
      }
    }
    return this.unanchoredPatterns.some((pattern) => pattern.test(text));
  }

  private addKeyword(trie: Map<string, number>[], keyword: string, pattern: RegExp): void {
    let state = ROOT_STATE;
    for (const char of keyword) {
      state = (trie[state] as Map<string, number>).getOrInsert(char, trie.length);
      trie[state] ??= new Map();
      this.outputsByState[state] ??= [];
    }
    this.outputsByState[state]?.push({ pattern, keywordLength: keyword.length });
  }

  /** Visits `trie` breadth first. Each state inherits the transitions and outputs of its longest proper suffix. */
  private buildTransitions(trie: Map<string, number>[]): Int16Array {
    if (trie.length > MAX_STATE_COUNT)
      throw new RangeError(`The patterns need ${trie.length} states; the maximum is ${MAX_STATE_COUNT}`);
    const transitions = new Int16Array(trie.length * ALPHABET_SIZE);
    const queue = [{ state: ROOT_STATE, suffixState: ROOT_STATE }];
    for (const { state, suffixState } of queue) {
      const rowOffset = state * ALPHABET_SIZE;
      transitions.copyWithin(rowOffset, suffixState * ALPHABET_SIZE, (suffixState + 1) * ALPHABET_SIZE);
      for (const [char, childState] of trie[state] ?? []) {
        const childSuffixState = Math.abs(transitions[rowOffset + char.charCodeAt(0)] as number);
        const outputs = this.outputsByState[childState] ?? [];
        outputs.push(...(this.outputsByState[childSuffixState] ?? []));
        const transition = outputs.length > 0 ? -childState : childState;
        transitions[rowOffset + char.charCodeAt(0)] = transition;
        transitions[rowOffset + char.toUpperCase().charCodeAt(0)] = transition;
        queue.push({ state: childState, suffixState: childSuffixState });
      }
    }
    return transitions;
  }
}
