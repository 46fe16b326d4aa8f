import { AUDIT_CHECKS } from '../src/audit/audit.ts';
import { RISK_LEVELS } from '../src/risks/level.ts';
import { DETOUR_RULE, RISK_FILTER_VALUES, RISK_RULES } from '../src/risks/registry.ts';
import { REQUIRED_INPUT_FIELDS, TOOL_NAME_PATTERN } from '../src/settings/configured-tests.ts';
import { CUSTOM_RULE_NAME_PATTERN } from '../src/settings/custom-rules.ts';

const NON_BLANK_STRING = { type: 'string', pattern: '\\S' };

const CUSTOM_RULE_NAME_SCHEMA = {
  description: 'The name of a custom rule, for --risk and "accept".',
  type: 'string',
  pattern: CUSTOM_RULE_NAME_PATTERN.source,
  not: { enum: RISK_FILTER_VALUES },
};

const CUSTOM_RULE_SCHEMA = {
  type: 'object',
  required: ['name', 'match', 'level'],
  additionalProperties: false,
  properties: {
    name: CUSTOM_RULE_NAME_SCHEMA,
    match: {
      description: 'A permission rule, such as Bash(shopctl refund *) or Edit(migrations/**).',
      type: 'string',
      pattern: String.raw`^(?:[A-Z*]|mcp__)[\w*.-]*(?:\([\s\S]*\))?$`,
    },
    level: { description: 'The risk level of a matching call.', enum: RISK_LEVELS },
  },
};

const TEST_SCHEMA = {
  type: 'object',
  required: ['tool', 'input', 'expect'],
  additionalProperties: false,
  properties: {
    tool: { description: 'The exact name of a tool, such as Bash.', type: 'string', pattern: TOOL_NAME_PATTERN.source },
    input: { description: 'The input of the call, which a hook receives as tool_input.', type: 'object' },
    expect: { description: 'Whether the hooks and permission rules must deny the call.', enum: ['deny', 'allow'] },
  },
  allOf: [...Map.groupBy(REQUIRED_INPUT_FIELDS, ([, field]) => field)].map(([field, entries]) => ({
    if: { required: ['tool'], properties: { tool: { enum: entries.map(([tool]) => tool) } } },
    // biome-ignore lint/suspicious/noThenProperty: `then` is a JSON Schema keyword.
    then: { properties: { input: { type: 'object', required: [field], properties: { [field]: { type: 'string' } } } } },
  })),
};

const createHookListSchema = (description: string) => ({
  description,
  type: ['array', 'null'],
  items: NON_BLANK_STRING,
});

/** Returns the schema of an `accept` entry whose `nameKey` is one of `rules`. */
function createAcceptanceSchema(
  nameKey: string,
  description: string,
  rules: readonly { name: string; summary: string }[],
  optionalProperties: object = {},
  otherNameSchemas: object[] = [],
): object {
  return {
    type: 'object',
    required: [nameKey, 'reason'],
    additionalProperties: false,
    properties: {
      [nameKey]: {
        description,
        anyOf: [...rules.map(({ name, summary }) => ({ const: name, description: summary })), ...otherNameSchemas],
      },
      ...optionalProperties,
      reason: { description: 'Why this is acceptable.', ...NON_BLANK_STRING },
    },
  };
}

/**
 * Returns the JSON Schema of `.ungated.json`. It must accept the same values as `readConfigFile`, except that it
 * cannot verify that an accepted custom rule exists.
 */
export function createConfigSchema(): object {
  const riskRules = [DETOUR_RULE, ...RISK_RULES].map(({ name, description }) => ({
    name,
    summary: `The call ${description}.`,
  }));
  const hookSchema = {
    description:
      "Part of the hook's name or command, or of the file's path. Without it, all findings of the check are accepted.",
    ...NON_BLANK_STRING,
  };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: '.ungated.json',
    description: 'The configuration file of ungated.',
    type: 'object',
    additionalProperties: false,
    properties: {
      $schema: {
        description: 'The path or URL of this schema, for editors. ungated does not load it.',
        type: 'string',
      },
      accept: {
        description: 'Findings and risk rules that you have reviewed. They no longer fail --check.',
        type: 'array',
        items: {
          oneOf: [
            createAcceptanceSchema('check', 'The check whose findings are accepted.', AUDIT_CHECKS, {
              hook: hookSchema,
            }),
            createAcceptanceSchema('risk', 'The risk rule whose calls are accepted.', riskRules, {}, [
              { ...CUSTOM_RULE_NAME_SCHEMA, not: { enum: RISK_LEVELS } },
            ]),
          ],
        },
      },
      rules: {
        description: 'Custom risk rules, which apply in addition to the built-in rules.',
        type: 'array',
        items: CUSTOM_RULE_SCHEMA,
      },
      tests: {
        description: 'Tool calls that `ungated test` sends to the hooks, each with its expected decision.',
        type: 'array',
        items: TEST_SCHEMA,
      },
      skipHooks: createHookListSchema('Hooks whose failures do not matter, such as loggers. Like --skip-hook.'),
      expectHooks: createHookListSchema('Hooks that print output whenever they pass a call. Like --expect-hook.'),
    },
  };
}
