import { expect, test } from 'vitest';
import { TextCache } from '../../src/util/text-cache.ts';

test('never returns the value of another text that has the same slot', () => {
  const cache = new TextCache({ slotCount: 1, maxTextLength: 10 });
  cache.set('first', 1);
  expect([cache.get('first'), cache.get('other')]).toEqual([1, undefined]);
  cache.set('other', 2);
  expect([cache.get('first'), cache.get('other')]).toEqual([undefined, 2]);
});

test('does not store a text that exceeds `maxTextLength`', () => {
  const cache = new TextCache({ slotCount: 1, maxTextLength: 4 });
  cache.set('longer', 1);
  expect(cache.get('longer')).toBeUndefined();
});
