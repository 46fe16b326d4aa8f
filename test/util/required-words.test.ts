import { expect, test } from 'vitest';
import { listRequiredWords } from '../../src/util/required-words.ts';

test.each([
  [/Force/i, ['force']],
  [/git.*push/, ['git']],
  [/rm -rf|\.env\b/, ['rm -rf', '.env']],
  [/^(?:npm|yarn) /m, ['npm ', 'yarn ']],
  [/colou?r/, ['colour', 'color']],
  [/a\/bin/, ['bin']],
])('every match of %s contains one of %j', (pattern, expectedWords) => {
  expect(listRequiredWords(pattern)).toEqual(expectedWords);
});

test.each([/force|\d+/, /(?:force)?/, /(?!force)/, /1000/, /(push)\1/, /\x66orce/, /größe/, /kill/iu])(
  '%s has no required words',
  (pattern) => {
    expect(listRequiredWords(pattern)).toBeUndefined();
  },
);

test('a pattern with many optional characters is not expanded', () => {
  expect(listRequiredWords(new RegExp(`${'a?'.repeat(100)}force`))).toBeUndefined();
});
