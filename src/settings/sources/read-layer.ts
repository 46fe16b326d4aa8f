import { basename } from 'node:path';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { hasReleaseFeature } from '../../transcript/releases.ts';
import type { ConfiguredHook, SettingsSource } from '../configured-hook.ts';
import {
  type DocumentReadFailure,
  isNullOrEmptyArray,
  isObject,
  type KeyPath,
  type SettingsDocument,
} from '../document.ts';
import { HOOK_EVENTS } from '../events.ts';
import { readSettingsDocument } from '../read-document.ts';
import { readTextFile } from '../read-text.ts';
import type { SettingsProblem } from '../settings.ts';
import { findMisplacedKeys } from './misplaced-keys.ts';
import { findModProblem } from './mods.ts';
import { parseFrontMatter } from './parse-front-matter.ts';
import { findPluginDirectoriesProblem } from './plugin-directories.ts';
import { type LayerOrigin, readHookDefinitions, type SettingsViolation } from './read-hooks.ts';
import { findInvalidValues } from './validate-values.ts';

/** The settings that one file contributes. */
export interface Layer extends LayerOrigin {
  hooks: ConfiguredHook[];
  problems: SettingsProblem[];
  /** Whether Claude Code skips the file's hooks. */
  isDropped: boolean;
  /** Returns the value that `isDropped` would have under the rules of `release`. It is unset if the file was not parsed. */
  isDroppedIn?(release: string): boolean;
  /** The top-level values that take effect. */
  values: Record<string, unknown>;
  getLine(path: KeyPath): number;
}

const MAX_FRONT_MATTER_BYTES = 256 * 1024;

/** Reads a settings file, a plugin's hooks or manifest, or a skill's or agent's front matter. */
export async function readLayer(origin: LayerOrigin, release: string): Promise<Layer | undefined> {
  const document = /\.md$/i.test(origin.file) ? await readMarkdown(origin) : readSettingsDocument(origin.file);
  if (!document) return undefined;
  return 'failureReason' in document
    ? createUnreadableLayer(origin, document.failureReason)
    : createLayer(document, origin, release);
}

export function createUnreadableLayer(origin: LayerOrigin, reason: string): Layer {
  const problem: SettingsProblem = {
    kind: 'unreadable',
    source: { scope: origin.scope, file: origin.file, line: 1 },
    message: `Could not be read: ${reason}. Its hooks are unknown.`,
    fix: 'Check the path, and that it is a UTF-8 text file that you may read.',
    reason,
    affectsGate: true,
  };
  return { ...origin, hooks: [], problems: [problem], isDropped: false, values: {}, getLine: () => 1 };
}

async function readMarkdown({ file, scope }: LayerOrigin): Promise<SettingsDocument | DocumentReadFailure | undefined> {
  const readResult = readTextFile(file, MAX_FRONT_MATTER_BYTES);
  if (readResult.status !== 'read')
    return readResult.status === 'absent' ? undefined : { failureReason: readResult.reason };
  const document = await parseFrontMatter(readResult.text);
  return document ?? (scope === 'named' ? { failureReason: 'it has no "hooks" in its front matter' } : undefined);
}

/** Returns whether `file` holds managed settings. A file passed with `--settings` is classified by its path. */
export const isManagedFile = ({ scope, file }: Pick<LayerOrigin, 'scope' | 'file'>): boolean =>
  scope === 'managed' || (scope === 'named' && /managed-settings(\.json$|\.d[\\/])/.test(file));

export function createLayer(document: SettingsDocument, origin: LayerOrigin, release: string): Layer {
  const rawValues = isObject(document.value) ? document.value : {};
  const { hooks, violations: hookViolations } = readLayerHooks(rawValues, document, origin, release);
  const invalidValues = origin.pluginRoot ? [] : findInvalidValues(rawValues, release);
  // After a syntax error, the parsed value is a best-effort recovery, so other violations would be misleading.
  const violations: SettingsViolation[] = document.syntaxError
    ? [{ ...document.syntaxError, dropsFile: true, affectsGate: false }]
    : [
        ...hookViolations,
        ...invalidValues.map(({ path, ...description }) => ({
          line: document.getLine(path),
          ...description,
          ...INVALID_VALUE_FLAGS,
        })),
        ...findTopLevelViolations(document),
        ...findDuplicateKeyViolations(document),
      ];
  const isLenient = isManagedFile(origin) && !document.syntaxError && isObject(document.value);
  const retainedValues = findRetainedValues(document, origin, release);
  const problems = violations.map((violation) =>
    toSettingsProblem(violation, origin, isLenient, retainedValues !== undefined),
  );
  if (isManagedFile(origin) && !isLenient)
    for (const problem of problems) problem.message += ' Newer releases refuse to start.';
  const isDropped = problems.some(({ kind }) => kind === 'file-dropped');
  const values = isLenient
    ? removeInvalidValues(rawValues, invalidValues)
    : isDropped
      ? (retainedValues ?? {})
      : rawValues;
  const modProblem = findModProblem(document, origin);
  if (modProblem) problems.push(modProblem);
  const pluginDirectoriesProblem = findPluginDirectoriesProblem(values.env, document, origin);
  if (pluginDirectoriesProblem) problems.push(pluginDirectoriesProblem);
  if (isManagedFile(origin) && values.policyHelper) {
    const source = { scope: origin.scope, file: origin.file, line: document.getLine(['policyHelper']) };
    problems.push(
      createUnobservablePolicyProblem(
        source,
        'A policyHelper computes the managed settings',
        'what it prints as "managedSettings"',
      ),
    );
  }
  if (isDropped) {
    // The hooks of an event that is written outside "hooks" are inactive too, and are listed to be audited.
    const misplacedEvents = Object.fromEntries(Object.entries(rawValues).filter(([key]) => isGateEvent(key)));
    hooks.push(...readHookDefinitions(misplacedEvents, [], document, origin, release).hooks);
  }
  const isDroppedIn = (otherRelease: string) => createLayer(document, origin, otherRelease).isDropped;
  return { ...origin, hooks, problems, isDropped, isDroppedIn, values, getLine: document.getLine };
}

/** Returns the values of a settings file that still apply if Claude Code rejects it: its deny and ask rules. */
function findRetainedValues(
  { value, syntaxError, isJsonc }: SettingsDocument,
  origin: LayerOrigin,
  release: string,
): Layer['values'] | undefined {
  const isSettingsFile = !origin.pluginRoot && !/\.md$/i.test(origin.file) && !isManagedFile(origin);
  if (!isSettingsFile || !hasReleaseFeature(release, 'rejectedFileKeepsRules') || (syntaxError && !isJsonc))
    return undefined;
  if (!isObject(value) || !isObject(value.permissions)) return undefined;
  const { deny, ask } = value.permissions;
  return deny || ask ? { permissions: { deny, ask } } : undefined;
}

export function createUnobservablePolicyProblem(
  source: SettingsSource,
  cause: string,
  settingsDescription: string,
): SettingsProblem {
  const [message, fix] = [
    `${cause}, so managed hooks are unknown.`,
    `To check them, pass ${settingsDescription} to --settings.`,
  ];
  return { kind: 'unreadable', isUnobservable: true, source, message, fix, affectsGate: true };
}

const INVALID_VALUE_FLAGS = { dropsFile: true, isOutsideHooks: true, isKeyOnly: true, affectsGate: false };

/**
 * Converts `violation` to a problem. If `isLenient` is true, as for a managed file, Claude Code ignores only the
 * invalid top-level key, which may be "hooks".
 */
function toSettingsProblem(
  violation: SettingsViolation,
  { scope, file }: LayerOrigin,
  isLenient: boolean,
  keepsRules: boolean,
): SettingsProblem {
  const { line, message, fix, toleratedSinceRelease, isKeyOnly, affectsGate } = violation;
  const dropsFile = violation.dropsFile && !(isLenient && violation.isOutsideHooks);
  const olderConsequence = isLenient
    ? 'drops every hook in this file'
    : 'drops this whole file, with every hook and rule in it';
  const consequence = keepsRules
    ? 'drops every hook and setting in this file, and keeps only its deny and ask rules'
    : olderConsequence;
  return {
    kind: dropsFile ? 'file-dropped' : 'entry-ignored',
    source: { scope, file, line },
    message: `Claude Code ${dropsFile ? consequence : `ignores this ${isKeyOnly ? 'key' : 'entry'}`}: ${message}.`,
    olderReleaseMessage:
      toleratedSinceRelease && !dropsFile
        ? `Claude Code before ${toleratedSinceRelease} ${olderConsequence}, and later releases ignore this entry: ${message}.`
        : undefined,
    fix,
    affectsGate: dropsFile || affectsGate,
  };
}

/** Unsets the invalid top-level keys in `values`, except that an invalid `allowManaged*` restriction becomes true. */
function removeInvalidValues(
  values: Record<string, unknown>,
  invalidValues: { path: KeyPath }[],
): Record<string, unknown> {
  const retainedValues = { ...values };
  for (const [key = '', nestedKey] of invalidValues.map(({ path }) => path)) {
    if (nestedKey === undefined) retainedValues[key] = /^allowManaged/.test(String(key)) || undefined;
  }
  return retainedValues;
}

function readLayerHooks(
  values: Record<string, unknown>,
  document: SettingsDocument,
  origin: LayerOrigin,
  release: string,
) {
  if (basename(origin.file) !== 'plugin.json')
    return readHookDefinitions(values.hooks, ['hooks'], document, origin, release);
  // In a manifest, "hooks" is a path to another file, an object of events, or an array of either.
  const results = [values.hooks].flat().map((entry, index) => {
    const basePath = Array.isArray(values.hooks) ? ['hooks', index] : ['hooks'];
    return readHookDefinitions(typeof entry === 'string' ? undefined : entry, basePath, document, origin, release);
  });
  return {
    hooks: results.flatMap((result) => result.hooks),
    violations: results.flatMap((result) => result.violations),
  };
}

/** Returns violations for a document that is not an object, and for hooks that are defined outside "hooks". */
function findTopLevelViolations({ value, getLine }: SettingsDocument): SettingsViolation[] {
  if (!isObject(value)) {
    const fix = 'Write it as { "hooks": { … } }.';
    return [{ line: getLine([]), message: 'it is not a JSON object', fix, dropsFile: true, affectsGate: true }];
  }
  const violations: SettingsViolation[] = HOOK_EVENTS.filter(
    (name) => name in value && !isNullOrEmptyArray(value[name]),
  ).map((event) => ({
    line: getLine([event]),
    message: `${event} stands outside "hooks"`,
    fix: `Move it into "hooks": { "${event}": … }.`,
    dropsFile: isGateEvent(event),
    isOutsideHooks: true,
    affectsGate: isGateEvent(event),
  }));
  for (const { key, message, fix } of findMisplacedKeys(value, 'file')) {
    const events = value[key];
    if (!isObject(events) || !HOOK_EVENTS.some((event) => event in events)) continue;
    violations.push({
      line: getLine([key]),
      message,
      fix,
      dropsFile: false,
      affectsGate: Object.keys(events).some(isGateEvent),
    });
  }
  return violations;
}

function findDuplicateKeyViolations({ duplicateKeys }: SettingsDocument): SettingsViolation[] {
  return duplicateKeys
    .filter(({ path }) => path[0] === 'hooks' && (path.length <= 2 || path.at(-1) === 'hooks'))
    .filter(({ path }) => path.length === 1 || HOOK_EVENTS.includes(String(path[1])))
    .map(({ path, line }) => ({
      line,
      message: `"${path.at(-1)}" appears again later in the file, and only the last value is used`,
      fix: 'Merge the two.',
      dropsFile: false,
      affectsGate: path.length === 1 || isGateEvent(String(path[1])),
    }));
}

/** Merges the entries of the object at `key` across `layers`. Later layers override earlier ones. */
export function mergeLayerEntries(layers: Layer[], key: string): [string, unknown][] {
  return [...new Map(layers.flatMap(({ values }) => (isObject(values[key]) ? Object.entries(values[key]) : [])))];
}

/** Returns the last of `layers` that sets `key`, which has the highest precedence. */
export const findEffectiveLayer = (layers: Layer[], key: string): Layer | undefined =>
  layers.findLast(({ values }) => values[key] !== undefined);

export const getSettingsSource = ({ scope, file, getLine }: Layer, path: KeyPath): SettingsSource => ({
  scope,
  file,
  line: getLine(path),
});
