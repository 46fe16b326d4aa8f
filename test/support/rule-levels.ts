import { expect, test } from 'vitest';
import { computeCallEffects, hasToolSpecificFields } from '../../src/risks/effects.ts';
import { RISK_RULES } from '../../src/risks/registry.ts';
import { findCallRisks } from '../../src/risks/risk.ts';
import { getTriggerText } from '../../src/risks/triggers.ts';

/**
 * Returns the risk that the rule `ruleName` finds in `call`, which is a Bash command or a `[tool, input]` pair.
 * Asserts that the rule's trigger matches a call that has the risk. The project's hook script is `test/guard.py`.
 */
export function findRuleRisk(
  ruleName,
  call,
  { projectDirectory = '/home/dev/shop', cwd = projectDirectory, branch } = {},
) {
  const [tool, input] = typeof call === 'string' ? ['Bash', { command: call }] : call;
  const context = { projectDirectory, hookScripts: new Set([`${projectDirectory}/test/guard.py`]), branch };
  const risk = findCallRisks(computeCallEffects(tool, input, cwd), context).find(({ rule }) => rule === ruleName);
  const { trigger } = RISK_RULES.find(({ name }) => name === ruleName);
  if (risk && !hasToolSpecificFields(tool)) expect(getTriggerText(input)).toMatch(new RegExp(trigger, 'i'));
  return risk;
}

/**
 * Defines a test of the level that the rule `ruleName` gives each of `cases`. `cases` is an array of
 * `[expectedLevel, call, options]` rows, or an object with the calls for each level. `none` means no risk.
 */
export function testRuleLevels(ruleName, cases) {
  const rows = Array.isArray(cases)
    ? cases
    : Object.entries(cases).flatMap(([level, calls]) => calls.map((call) => [level, call]));
  test.each(rows.map(([level, call, options = {}]) => [level, call, options]))(
    'gives the level %s to %j with %j',
    (expectedLevel, call, options) =>
      expect(findRuleRisk(ruleName, call, options)?.level ?? 'none').toBe(expectedLevel),
  );
}
