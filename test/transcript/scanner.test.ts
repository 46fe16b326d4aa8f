import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashField } from '../../src/transcript/hash.ts';
import { asObject, parseJson } from '../../src/transcript/json.ts';
import { parseTimestamp } from '../../src/transcript/record-header.ts';
import { MAX_DECODED_BYTES } from '../../src/transcript/scanner/layout.ts';
import { findWord, Scanner, scannerInput } from '../../src/transcript/scanner/scanner.ts';

const PROPERTY_OPTIONS = { seed: 1, numRuns: 1500 };
const LONG_KEY = 'aKeyThatIsLongerThanSixteen';
const FIELD_TABLE = {
  a: 'value',
  name: 'name',
  at: 'time',
  id: 'hash',
  [LONG_KEY]: 'name',
  items: [{ a: 'name', in: { id: 'value' } }],
};
const scanner = new Scanner(FIELD_TABLE);

/** Returns the parts of `value` that a decoder can read through `field`, an entry of a field table. */
function projectFields(value, field) {
  if (field === 'time') return parseTimestamp(value);
  if (field === 'hash') return hashField(value);
  if (typeof field === 'string' || typeof value !== 'object' || value === null) return value;
  const table = Array.isArray(field) ? field[0] : field;
  if (Array.isArray(value)) return value.map((item) => projectFields(item, table));
  return Object.fromEntries(
    Object.entries(table).map(([key, innerField]) => [key, projectFields(value[key], innerField)]),
  );
}

/** Returns the scanned fields of each of `lines`, or undefined for a line that the scanner rejects. */
function scanLines(lines) {
  const end = scannerInput.write(`${lines.join('\n')}\n`);
  expect(scanner.prepareInput(end)).toBe(true);
  const results = [];
  for (let start = 0; start < end; start = scanner.lineEnd + 1)
    results.push(projectFields(scanner.scanLine(start), FIELD_TABLE));
  return results;
}

const textArbitrary = fc.oneof(
  fc.string({ unit: fc.constantFrom(...'"\\\\/{}[],: a\n\t\r\b\0é😀\u2028'), maxLength: 150, size: 'max' }),
  fc.string({ maxLength: 600, size: 'max' }),
  fc.uuid(),
  fc.date({ min: new Date('1960'), max: new Date('2500'), noInvalidDate: true }).map((date) => date.toISOString()),
  fc.stringMatching(/^20\d\d-[01]\d-[0-3]\dT[0-2]\d:[0-6]\d:[0-6]\d\.\d{3}Z$/),
);
const keyArbitrary = fc.constantFrom(
  'a',
  'name',
  'at',
  'id',
  'items',
  'in',
  LONG_KEY,
  `${LONG_KEY}s`,
  LONG_KEY.replace(/n$/, 'N'),
  '',
  'é',
);
const { object: objectArbitrary } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    textArbitrary,
    fc.constantFrom(null, true, false),
    fc.integer(),
    fc.double(),
    tie('object'),
    fc.array(tie('value'), { maxLength: 3 }),
  ),
  object: fc.dictionary(keyArbitrary, tie('value'), { maxKeys: 5 }),
}));
const lineArbitrary = fc
  .tuple(objectArbitrary, fc.boolean())
  .map(([value, hasSpaces]) =>
    hasSpaces ? JSON.stringify(value, null, 1).replaceAll('\n', '') : JSON.stringify(value),
  );

test('the scanner accepts every generated JSON line and returns the same fields as JSON.parse', () =>
  fc.assert(
    fc.property(fc.array(lineArbitrary, { minLength: 1, maxLength: 4 }), (lines) => {
      expect(scanLines(lines)).toEqual(lines.map((line) => projectFields(JSON.parse(line), FIELD_TABLE)));
    }),
    PROPERTY_OPTIONS,
  ));

test('a corrupted line is rejected or matches JSON.parse, and the next line is still scanned', () =>
  fc.assert(
    fc.property(
      lineArbitrary,
      fc.nat(),
      fc.nat(12),
      fc.constantFrom('', ...'"\\{}[],:-.e0u\0\t', '\\u12', '\\u0061', 'nul'),
      (validLine, position, deletedLength, insertedText) => {
        const editIndex = position % validLine.length;
        const corruptLine = Buffer.from(
          validLine.slice(0, editIndex) + insertedText + validLine.slice(editIndex + deletedLength),
        ).toString();
        const [corruptLineFields, nextLineFields] = scanLines([corruptLine, '{"a":1}']);
        if (corruptLineFields)
          expect(corruptLineFields).toEqual(projectFields(asObject(parseJson(corruptLine)), FIELD_TABLE));
        expect(nextLineFields.a).toBe(1);
      },
    ),
    { ...PROPERTY_OPTIONS, numRuns: 6000 },
  ));

test('names are decoded correctly when the name table overflows', () => {
  for (let iteration = 0; iteration < 3; iteration++) {
    const names = Array.from({ length: 5000 }, (_, index) => `name ${iteration} ${index}`);
    expect(scanLines(names.map((name) => JSON.stringify({ name }))).map(({ name }) => name)).toEqual(names);
  }
});

test('a line whose array items overflow the tape is rejected', () => {
  expect(scanLines([`{"items":[${'{},'.repeat(1e6)}{}]}`, '{"a":1}']).map((fields) => fields?.a)).toEqual([
    undefined,
    1,
  ]);
});

test('findWord ignores ASCII case and searches only the given range', () =>
  fc.assert(
    fc.property(
      fc.stringMatching(/^[abAB]{0,80}$/),
      fc.stringMatching(/^[abAB]{1,5}$/),
      fc.nat(80),
      (haystack, word, maxEnd) => {
        const end = Math.min(scannerInput.write(haystack), maxEnd);
        const expectedIndex = haystack.slice(0, end).toLowerCase().indexOf(word.toLowerCase());
        expect(findWord(word, 0, end)).toBe(expectedIndex < 0 ? end : expectedIndex);
      },
    ),
    PROPERTY_OPTIONS,
  ));

test('a string is decoded as JSON.parse decodes it, also with invalid UTF-8', () => {
  const escapes = ['\\n', '\\f', '\\/', '\\\\', '\\"', '\\u00e9', '\\uD83D', '\\uAbCf', '\\u0000'];
  const parts = fc.oneof(
    fc
      .constantFrom(...escapes, 'a', 'sixteen letters.', 'é', '→', '😀', '\ufeff')
      .map((text) => [...Buffer.from(text)]),
    fc.array(fc.constantFrom(0x80, 0x8f, 0x90, 0xa0, 0xbf, 0xc0, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xff), { maxLength: 4 }),
  );
  const assertSameString = (byteArrays) => {
    const line = Buffer.concat([Buffer.from('{"a":"'), Buffer.from(byteArrays.flat()), Buffer.from('"}\n')]);
    expect(scanner.prepareInput(line.copy(scannerInput))).toBe(true);
    expect(scanner.scanLine(0).a).toBe(JSON.parse(line.toString()).a);
  };
  fc.assert(fc.property(fc.array(parts, { maxLength: 6 }), assertSameString), { seed: 1, numRuns: 10_000 });
});

test('strings at and above MAX_DECODED_BYTES are decoded', () => {
  for (const length of [MAX_DECODED_BYTES - 2, MAX_DECODED_BYTES - 1, 2 * MAX_DECODED_BYTES]) {
    const record = { a: 'x'.repeat(length), name: 'after' };
    expect(scanLines([JSON.stringify(record)])).toMatchObject([record]);
  }
});
