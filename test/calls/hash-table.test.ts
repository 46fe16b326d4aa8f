import { expect, test } from 'vitest';
import { HashTable } from '../../src/calls/store/hash-table.ts';
import { hashText } from '../../src/transcript/hash.ts';

test.each([
  ['distributed', (index) => hashText(`toolu_${index}`)],
  ['colliding in the last bucket', (index) => (index << 16) | 0xffff],
])('a table agrees with a Map as it grows, with %s hashes', (_, getHash) => {
  const [table, expected] = [new HashTable(), new Map()];
  for (let index = 0; index < 3000; index++) {
    const [hash, value] = [getHash(index % 2000), index % 7 === 0 ? null : index];
    table.set(hash, value);
    expected.set(hash, value);
  }
  const hashes = Array.from({ length: 2500 }, (_, index) => getHash(index));
  expect(hashes.map((hash) => table.get(hash))).toEqual(hashes.map((hash) => expected.get(hash)));
});
