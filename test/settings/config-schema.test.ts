import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import schema from '../../schema/ungated.schema.json' with { type: 'json' };
import { CHECK_NAMES } from '../../src/audit/audit.ts';
import { readConfig } from '../../src/audit/read-config.ts';
import { RISK_NAMES } from '../../src/risks/registry.ts';
import { ConfigFileError } from '../../src/settings/config-file.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const validateConfig = new Ajv().compile(schema);
const parseConfig = (config) =>
  readConfig(join(createTempDirectory({ '.ungated.json': JSON.stringify(config) }), '.ungated.json'));
const reason = 'Reviewed.';

test.each([
  {},
  { $schema: './node_modules/ungated/schema/ungated.schema.json' },
  { rules: [{ name: 'refunds', match: 'Bash(shopctl *)', level: 'low' }], accept: [{ risk: 'refunds', reason }] },
  { accept: [], skipHooks: [], expectHooks: [] },
  { skipHooks: ['log.sh'], expectHooks: ['guard.sh', 'guard.sh'] },
  { skipHooks: null, expectHooks: null },
  { accept: [{ check: 'short-timeout', hook: 'guard.sh', reason }] },
  { accept: [...CHECK_NAMES.map((check) => ({ check, reason })), ...RISK_NAMES.map((risk) => ({ risk, reason }))] },
])('the schema and the parser both accept valid file %#', (config) => {
  expect(validateConfig(config)).toBe(true);
  expect(parseConfig(config).accept).toHaveLength(config.accept?.filter(({ check }) => check).length ?? 0);
});

test.each(
  [
    [],
    null,
    { skip: [] },
    { $schema: 1 },
    { $schema: null },
    { accept: null },
    { accept: {} },
    { skipHooks: 'log.sh' },
    { skipHooks: [' '] },
    { expectHooks: [1] },
    { rules: {} },
    ...[
      { name: 'force-push' },
      { name: 'A b' },
      { match: 'shopctl *' },
      { match: 'bash(a)' },
      { level: 'severe' },
      { extra: 1 },
    ].map((fields) => ({ rules: [{ name: 'refunds', match: 'Bash', level: 'high', ...fields }] })),
    ...[
      'short-timeout',
      { reason },
      { check: 'short-timeout' },
      { check: 'short-timeout', reason: '\n' },
      { check: 'short-timout', reason },
      { check: 'force-push', reason },
      { check: 'short-timeout', hook: '', reason },
      { check: 'short-timeout', hook: null, reason },
      { check: 'short-timeout', $schema: '', reason },
      { check: 'short-timeout', risk: 'force-push', reason },
      { risk: 'high', reason },
      { risk: 'force-push', hook: 'guard.sh', reason },
    ].map((entry) => ({ accept: [entry] })),
  ].map((config) => [config]),
)('the schema and the parser both reject %j', (config) => {
  expect(validateConfig(config)).toBe(false);
  expect(() => parseConfig(config)).toThrow(ConfigFileError);
});
