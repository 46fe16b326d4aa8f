import { BUILT_IN_TOOLS } from '../transcript/tools.ts';
import type { KeyPath } from './document.ts';
import { RISK_LEVELS, type RiskLevel } from './risk-levels.ts';
import { parsePermissionRule } from './rules/rule.ts';

/** An entry of `rules` in `.ungated.json`. Several entries can have the same name. */
export interface CustomRule {
  name: string;
  /** A permission rule, such as `Bash(shopctl refund *)`. */
  match: string;
  level: RiskLevel;
}

/** `--risk` converts its value to lower case and splits it at commas. */
export const CUSTOM_RULE_NAME_PATTERN = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** Returns the distinct names of `rules`. */
export const listCustomRuleNames = (rules: readonly CustomRule[] = []): string[] => [
  ...new Set(rules.map(({ name }) => name)),
];

/**
 * Validates the fields of one entry of `rules`. The name must not be one of `builtInNames`, so that an entry cannot
 * replace a built-in rule or lower its level. `createError` receives the key path within the entry.
 */
export function parseCustomRule(
  { name, match, level }: Record<string, unknown>,
  builtInNames: readonly string[],
  createError: (path: KeyPath, message: string) => Error,
): CustomRule {
  const createFieldError = (key: string, value: unknown, requirement: string) =>
    value === undefined
      ? createError([], `the rule has no "${key}", which must be ${requirement}.`)
      : createError([key], `"${key}" is ${JSON.stringify(value)}, but must be ${requirement}.`);
  if (typeof name !== 'string' || !CUSTOM_RULE_NAME_PATTERN.test(name))
    throw createFieldError('name', name, 'up to 64 lower-case letters, digits, "-" and "_", such as "refunds"');
  if ([...builtInNames, ...RISK_LEVELS].includes(name))
    throw createError(['name'], `"${name}" is the name of a built-in risk rule or level. Choose another name.`);
  const tool = typeof match === 'string' ? parsePermissionRule(match)?.tool : undefined;
  if (typeof match !== 'string' || tool === undefined)
    throw createFieldError('match', match, 'one permission rule, such as "Bash(shopctl refund *)"');
  if (!/^(?:[A-Z*]|mcp__)/.test(tool)) {
    const intendedTool = BUILT_IN_TOOLS.find((builtInTool) => builtInTool.toLowerCase() === tool);
    const suggestion = intendedTool ? match.replace(tool, intendedTool) : `Bash(${tool} *)`;
    throw createError(['match'], `"match" must start with a tool name, not "${tool}". Did you mean "${suggestion}"?`);
  }
  const validLevel = RISK_LEVELS.find((candidate) => candidate === level);
  if (!validLevel) throw createFieldError('level', level, `one of ${RISK_LEVELS.join(', ')}`);
  return { name, match, level: validLevel };
}
