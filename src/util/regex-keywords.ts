// Finds the literal text that every match of a regular expression contains.

/** One top-level alternative of a regular expression, rewritten to match at the offset of one of its keywords. */
export interface KeywordBranch {
  /** Lowercase literals, one of which starts at every offset where `source` matches. A literal may be empty. */
  keywords: string[];
  source: string;
}

interface Term {
  source: string;
  isZeroWidth: boolean;
  quantifier: string;
  /** The character of a literal, or the alternatives of a group. Undefined for a character class. */
  content?: string | Term[][];
}

/** A keyword of this length is selective enough, so it is not extended. */
const MAX_KEYWORD_LENGTH = 6;
/** The first term whose keywords all have this length is chosen without a comparison with the later terms. */
const SUFFICIENT_KEYWORD_LENGTH = 3;
const ATOM_PATTERN = /\((?:\?<?[:=!])?|\[(?:\\.|[^\]\\])*\]|\\?./sy;
const QUANTIFIER_PATTERN = /(?:(?:[?*+]|\{\d+,?\d*\})\??)?/y;
const LITERAL_PATTERN = /^(?:\\[^\w]|[^.])$/;

function parseAlternatives(source: string): Term[][] {
  let offset = 0;
  const readToken = (pattern: RegExp) => {
    pattern.lastIndex = offset;
    const token = pattern.exec(source)?.[0] ?? '';
    offset += token.length;
    return token;
  };
  const parseGroup = (): Term[][] => {
    const alternatives: Term[][] = [[]];
    for (let atom = readToken(ATOM_PATTERN); atom !== '' && atom !== ')'; atom = readToken(ATOM_PATTERN)) {
      if (atom === '|') {
        alternatives.push([]);
        continue;
      }
      if (/^\\[\dcukx]|^\?/.test(atom)) throw new SyntaxError(`Unsupported syntax at offset ${offset} of /${source}/`);
      const startOffset = offset - atom.length;
      const content = atom.startsWith('(') ? parseGroup() : LITERAL_PATTERN.test(atom) ? atom.at(-1) : undefined;
      const quantifier = readToken(QUANTIFIER_PATTERN);
      const isZeroWidth = /^(?:[$^]|\\[bB]|\(\?<?[=!])$/.test(atom);
      alternatives.at(-1)?.push({ source: source.slice(startOffset, offset), isZeroWidth, quantifier, content });
    }
    return alternatives;
  };
  return parseGroup();
}

/** Returns strings that start with `prefix`, one of which starts every match of `prefix` followed by `terms`. */
function listPrefixes(terms: Term[], prefix = ''): string[] {
  let text = prefix;
  for (const [index, { isZeroWidth, quantifier, content }] of terms.entries()) {
    if (isZeroWidth) continue;
    const isOptional = quantifier === '?';
    if (content === undefined || text.length >= MAX_KEYWORD_LENGTH || (quantifier && !isOptional)) break;
    if (typeof content === 'string' && !isOptional) {
      text += content;
      continue;
    }
    const laterTerms = terms.slice(index + 1);
    const prefixes =
      typeof content === 'string'
        ? listPrefixes(laterTerms, text + content)
        : content.flatMap((alternative) => listPrefixes([...alternative, ...laterTerms], text));
    return isOptional ? [...prefixes, ...listPrefixes(laterTerms, text)] : prefixes;
  }
  return [text.toLowerCase()];
}

const joinTerms = (terms: Term[]): string => terms.map(({ source }) => source).join('');

/**
 * Splits the regular expression `source` into branches. A text matches `source` if and only if it matches a branch.
 * Throws a `SyntaxError` for a backreference, a named group or a numeric escape.
 */
export function splitIntoKeywordBranches(source: string): KeywordBranch[] {
  return parseAlternatives(source).map((terms) => {
    let best = { index: 0, keywords: [''], minLength: 0 };
    for (let index = 0; index < terms.length && best.minLength < SUFFICIENT_KEYWORD_LENGTH; index++) {
      const keywords = listPrefixes(terms.slice(index));
      const minLength = Math.min(...keywords.map(({ length }) => length));
      if (minLength > best.minLength) best = { index, keywords, minLength };
    }
    const tailSource = joinTerms(terms.slice(best.index));
    // The terms before the keyword become a lookbehind. It runs last, because it is usually the less selective part.
    const source = best.index > 0 ? `(?=${tailSource})(?<=${joinTerms(terms.slice(0, best.index))})` : tailSource;
    return { keywords: [...new Set(best.keywords)], source };
  });
}
