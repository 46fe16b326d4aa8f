import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeywordIndex } from '../../src/document/redact/keyword-index.ts';
import { LOW_BYTES_LENGTH } from '../../src/util/low-bytes.ts';

const KEYWORDS = ['<<', '0:', 'key', 'pass', 'requirepass', 'private key'];
const OWNERS = [...KEYWORDS.map((keyword) => ({ keywords: [keyword] })), { keywords: ['key'] }];

/** Returns the expected matches of `OWNERS` in `text`, each as its owner's index and its offset. */
function listExpectedMatches(text) {
  return OWNERS.flatMap(({ keywords: [keyword] }, ownerIndex) =>
    Array.from(text.matchAll(new RegExp(`(?=${keyword})`, 'gi')), ({ index }) => `${ownerIndex}@${index}`),
  );
}

test('finds the same keyword occurrences as a regular expression, across chunk boundaries', () => {
  const keywordIndex = new KeywordIndex(OWNERS);
  // U+016B has the low byte of `k`, and `p` has the low five bits of `0`.
  const fragment = fc.constantFrom(...KEYWORDS, 'KEY', 'Pass', 'ūey', 'p:', 'k', 'ey', '<', '😀');
  const paddingLength = fc.oneof(fc.nat(2), fc.integer({ min: LOW_BYTES_LENGTH - 20, max: LOW_BYTES_LENGTH }));
  fc.assert(
    fc.property(paddingLength, fc.array(fragment), (length, fragments) => {
      const text = ' '.repeat(length) + fragments.join('');
      const matches = keywordIndex.findMatches(text).map(({ owner, offset }) => `${OWNERS.indexOf(owner)}@${offset}`);
      expect(matches.sort()).toEqual(listExpectedMatches(text).sort());
    }),
    { numRuns: 500 },
  );
});
