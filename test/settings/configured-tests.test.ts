import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import schema from '../../schema/ungated.schema.json' with { type: 'json' };
import { readConfigFile } from '../../src/settings/config-file.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const validateConfig = new Ajv().compile(schema);
const parseConfig = (config) =>
  readConfigFile(join(createTempDirectory({ '.ungated.json': JSON.stringify(config, null, 2) }), '.ungated.json'), []);
const bashTest = { tool: 'Bash', input: { command: 'ls' }, expect: 'allow' };

test('each test is parsed with its file and line', () => {
  const tests = [bashTest, { tool: 'mcp__pay-ments__refund', input: {}, expect: 'deny' }];
  const config = parseConfig({ tests });
  expect(validateConfig({ tests })).toBe(true);
  expect(config.tests).toEqual([
    { ...tests[0], file: config.file, line: 3 },
    { ...tests[1], file: config.file, line: 10 },
  ]);
});

test('tests defaults to an empty array', () => {
  expect(parseConfig({}).tests).toEqual([]);
});

test.each([
  [null, /:2: "tests" must be an array/],
  [['ls'], /:3: expected an object/],
  ...[
    [{ tool: undefined }, /:3: a test needs a "tool"/],
    [{ tool: 'bash' }, /:4: a test needs a "tool"/],
    [{ tool: 'Edit|Write' }, /needs a "tool"/],
    [{ tool: 'Bash(ls)' }, /needs a "tool"/],
    [{ input: 'ls' }, /:5: a test needs an "input"/],
    [{ input: [] }, /needs an "input"/],
    [{ input: { command: 1 } }, /needs a string "command"/],
    [{ tool: 'Read', input: { path: '.env' } }, /needs a string "file_path"/],
    [{ expect: 'block' }, /:8: a test needs an "expect"/],
    [{ expect: undefined }, /needs an "expect"/],
    [{ expected: 'deny' }, /unknown key "expected"/],
  ].map(([fields, message]) => [[Object.assign({}, bashTest, fields)], message]),
])('the schema and the parser both reject the tests %j', (tests, message) => {
  expect(validateConfig({ tests })).toBe(false);
  expect(() => parseConfig({ tests })).toThrow(message);
});
