import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SecretSet } from '../../src/document/redact/secret-set.ts';

test('finds the same secrets as `includes`, at any offset and when they overlap', () => {
  const character = fc.constantFrom('a', 'b', 'й');
  const secret = fc.string({ unit: character, minLength: 8, maxLength: 12 });
  fc.assert(
    fc.property(fc.array(secret, { minLength: 1 }), fc.array(fc.oneof(character, fc.nat())), (secrets, parts) => {
      const text = parts.map((part) => (typeof part === 'number' ? secrets[part % secrets.length] : part)).join('');
      const secretSet = new SecretSet();
      for (const value of secrets) secretSet.add(value);
      const expectedSecrets = [...new Set(secrets)].filter((value) => text.includes(value));
      expect(secretSet.findAll(text).sort()).toEqual(expectedSecrets.sort());
    }),
    { numRuns: 500 },
  );
});

test.each(['Zx81Qw72', 'пароль-Zx81Qw72'])('returns the offset of the secret %s at the end of a text', (secret) => {
  const secrets = new SecretSet();
  secrets.add(secret);
  for (let offset = 0; offset < 20; offset++)
    expect(secrets.findMatches(' '.repeat(offset) + secret)).toEqual([{ offset, secret }]);
});
