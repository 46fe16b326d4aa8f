import { closest } from 'fastest-levenshtein';
import { type ConfiguredTest, parseConfiguredTest } from './configured-tests.ts';
import { type CustomRule, listCustomRuleNames, parseCustomRule } from './custom-rules.ts';
import { isObject, isStringArray, type KeyPath } from './document.ts';
import { readSettingsDocument } from './read-document.ts';

/** An entry of `accept`: a finding that the user has reviewed and chosen to suppress. */
export interface Acceptance {
  check: string;
  /** A substring of the hook's command. If it is undefined, every finding of `check` is accepted. */
  hook?: string;
  reason: string;
  /** If set, the acceptance applies only to settings files in this directory. */
  scopeDirectory?: string;
  file: string;
  line: number;
}

/** A risk rule whose matching calls `ungated risks` omits. */
export type AcceptedRisk = Pick<Acceptance, 'reason' | 'file' | 'line'> & { rule: string };

/** The contents of `.ungated.json`. */
export interface UngatedConfig {
  file: string;
  accept: Acceptance[];
  acceptedRisks: AcceptedRisk[];
  /** The custom risk rules, including those of the files in ancestor directories. */
  rules: CustomRule[];
  skipHooks: string[];
  expectHooks: string[];
  tests: ConfiguredTest[];
}

export class ConfigFileError extends Error {}

/**
 * Reads and validates the config `file`. Throws `ConfigFileError` on any violation, because a file that suppresses
 * findings must not be applied partially. An `accept` entry can name one of `checkNames`, `builtInRiskNames`,
 * `inheritedRules` or the file's own rules.
 */
export function readConfigFile(
  file: string,
  checkNames: readonly string[],
  builtInRiskNames: readonly string[] = [],
  inheritedRules: readonly CustomRule[] = [],
): UngatedConfig {
  const document = readSettingsDocument(file) ?? { failureReason: 'there is no such file' };
  if ('failureReason' in document) throw new ConfigFileError(`${file}: cannot be read: ${document.failureReason}.`);
  const { value, syntaxError, getLine, duplicateKeys } = document;
  if (syntaxError) throw new ConfigFileError(`${file}:${syntaxError.line}: ${syntaxError.message}. ${syntaxError.fix}`);
  const createError = (path: KeyPath, message: string) => new ConfigFileError(`${file}:${getLine(path)}: ${message}`);
  const [duplicateKey] = duplicateKeys;
  if (duplicateKey)
    throw createError(duplicateKey.path, `"${duplicateKey.path.at(-1)}" is written twice. Merge the two.`);

  const validateObject = (object: unknown, path: KeyPath, allowedKeys: string[]) => {
    if (!isObject(object)) throw createError(path, `expected an object with the keys ${allowedKeys.join(', ')}.`);
    const unknownKey = Object.keys(object).find((key) => !allowedKeys.includes(key));
    if (unknownKey === undefined) return object;
    throw createError([...path, unknownKey], `unknown key "${unknownKey}". The keys are ${allowedKeys.join(', ')}.`);
  };
  const {
    accept = [],
    rules: ruleEntries = [],
    tests: testEntries = [],
    $schema = '',
    ...hookLists
  } = validateObject(value, [], ['accept', 'skipHooks', 'expectHooks', 'rules', 'tests', '$schema']);
  if (typeof $schema !== 'string')
    throw createError(['$schema'], '"$schema" must be the path or URL of a JSON Schema.');
  const readHookNames = (key: string): string[] => {
    const hookNames = hookLists[key] ?? [];
    if (isStringArray(hookNames) && hookNames.every(isNonBlankString)) return hookNames;
    throw createError([key], `"${key}" must be an array of hook names, such as ["guard.sh"].`);
  };
  if (!Array.isArray(ruleEntries))
    throw createError(['rules'], '"rules" must be an array of { "name", "match", "level" }.');
  const declaredRules = ruleEntries.map((entry, index) =>
    parseCustomRule(
      validateObject(entry, ['rules', index], ['name', 'match', 'level']),
      builtInRiskNames,
      (path, message) => createError(['rules', index, ...path], message),
    ),
  );
  const rules = [...declaredRules, ...inheritedRules];
  const riskNames = [...builtInRiskNames, ...listCustomRuleNames(rules)];
  const parseAcceptance = (entry: unknown, index: number): Acceptance | AcceptedRisk => {
    const path = ['accept', index];
    const [key, validNames] = isObject(entry) && 'risk' in entry ? ['risk', riskNames] : ['check', checkNames];
    const {
      [key]: name,
      hook,
      reason,
    } = validateObject(entry, path, key === 'risk' ? [key, 'reason'] : [key, 'hook', 'reason']);
    if (!isNonBlankString(name))
      throw createError(path, `an accepted finding needs a "${key}", one of ${validNames.join(', ')}.`);
    if (!validNames.includes(name)) {
      const suggestion = riskNames.includes(name) ? `"risk": "${name}"` : `"${closest(name, [...validNames])}"`;
      throw createError([...path, key], `there is no ${key} "${name}". Did you mean ${suggestion}?`);
    }
    if (hook !== undefined && !isNonBlankString(hook))
      throw createError([...path, 'hook'], '"hook" must be the name of a hook.');
    if (!isNonBlankString(reason))
      throw createError(path, `accepting "${name}" needs a "reason". Write down why it is acceptable.`);
    return { ...(key === 'risk' ? { rule: name } : { check: name, hook }), reason, file, line: getLine(path) };
  };
  if (!Array.isArray(accept))
    throw createError(['accept'], '"accept" must be an array of { "check", "hook", "reason" }.');
  const acceptances = accept.map(parseAcceptance);
  if (!Array.isArray(testEntries))
    throw createError(['tests'], '"tests" must be an array of { "tool", "input", "expect" }.');
  const tests = testEntries.map((entry, index) => ({
    ...parseConfiguredTest(validateObject(entry, ['tests', index], ['tool', 'input', 'expect']), (path, message) =>
      createError(['tests', index, ...path], message),
    ),
    file,
    line: getLine(['tests', index]),
  }));
  return {
    file,
    accept: acceptances.filter((entry) => 'check' in entry),
    acceptedRisks: acceptances.filter((entry) => 'rule' in entry),
    rules,
    skipHooks: readHookNames('skipHooks'),
    expectHooks: readHookNames('expectHooks'),
    tests,
  };
}

const isNonBlankString = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';
