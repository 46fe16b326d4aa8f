import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RISK_RULES } from '../../src/risks/registry.ts';
import { AdaptiveRegexSet } from '../../src/util/adaptive-regex-set.ts';
import { splitIntoKeywordBranches } from '../../src/util/regex-keywords.ts';
import { RegexSet } from '../../src/util/regex-set.ts';

test.each([
  [/\b(?:rm|del)\b|Trash/, [['rm', 'del'], ['trash']]],
  [/\.env(?:rc)?\b/, [['.envrc', '.env']]],
  [/\w{1,9}_key/, [['_key']]],
  [/(?<!un)pushe?s/, [['pushes', 'pushs']]],
  [/[a-z]\d/, [['']]],
])('splitIntoKeywordBranches finds the keywords of %s', (pattern, expectedKeywords) => {
  expect(splitIntoKeywordBranches(pattern.source).map(({ keywords }) => keywords)).toEqual(expectedKeywords);
});

test.each([/(a)\1/, /(?<name>a)/, /\x41/])('RegexSet rejects the unsupported syntax of %s', (pattern) => {
  expect(() => new RegexSet([pattern])).toThrow(SyntaxError);
});

/** Asserts that a set of `pattern` alone agrees with `pattern` on random sequences of `tokens`. */
function expectSameResults(pattern, tokens) {
  const texts = fc.array(fc.constantFrom(...tokens), { maxLength: 8 }).map((parts) => parts.join(''));
  const regexSet = new RegexSet([pattern]);
  const reference = new RegExp(pattern, 'i');
  fc.assert(
    fc.property(texts, (text) => regexSet.test(text) === reference.test(text)),
    { numRuns: 500 },
  );
}

test.each([/abab|bab\b/, /^a?b|c$/, /[ac]{1,2}b(?!c)/, /(?:a|b+)c\./, /(?<=\s)(?:ab)?c|[^ab]\s/, /a*b.c/])(
  'RegexSet agrees with %s',
  (pattern) => expectSameResults(pattern, ['a', 'B', 'ab', 'c', '.', ' ', 'é']),
);

test.each(RISK_RULES)('RegexSet agrees with the trigger of $name', ({ trigger }) => {
  const words = trigger.source.replaceAll(/\\[bsw]/g, ' ').match(/[a-z-]{2,}/gi) ?? [];
  expectSameResults(trigger, [...words, ...words.map((word) => `${word} `), ...' ./$"\n']);
});

test.each([0, 20, 1000])('AdaptiveRegexSet returns the same results with a characterLimit of %i', (characterLimit) => {
  const regexSet = new AdaptiveRegexSet([/\brm\b/, /push.*-f/g], characterLimit);
  const texts = ['RM file', 'format', 'git push -f', 'git push -f', 'git push', 'rm file'];
  expect(texts.map((text) => regexSet.test(text))).toEqual([true, false, true, true, false, true]);
});
