import { createHookAliases } from './describe-command.ts';
import type { IdentifiedHook } from './hook.ts';
import { type CandidateName, computeHashSuffix, formatCandidateName, listCandidateNames } from './name.ts';

interface NameCandidates {
  hook: IdentifiedHook;
  command: string;
  candidateNames: CandidateName[];
  /** The `legacyName` of each of `candidateNames`. */
  names: string[];
}

/** Assigns to each hook that has a command the shortest name that is unique among the hooks of its event. */
export function assignHookNames(hooks: IdentifiedHook[], nameCache: Map<unknown, CandidateName[]>): void {
  const candidateSets = hooks.flatMap((hook): NameCandidates[] => {
    const { command, configuredEntry } = hook;
    if (command === undefined) return [];
    const candidateNames = nameCache.getOrInsertComputed(configuredEntry ?? command, () =>
      listCandidateNames(command, configuredEntry),
    );
    return [{ hook, command, candidateNames, names: candidateNames.map(({ legacyName }) => legacyName) }];
  });
  // A `file:line` name identifies one location, so it must be unique across all events.
  const getCollisionKey = ({ hook, names: [name = ''] }: NameCandidates) =>
    `${hook.userDirectory} ${/\.\w+:\d+$/.test(name) ? '' : hook.event} ${name}`;
  for (const nameCollisions of Map.groupBy(candidateSets, getCollisionKey).values())
    disambiguateNames(nameCollisions, 0);
  replaceLegacyNames(candidateSets);
  for (const { configuredEntry, hook, aliases } of hooks)
    if (configuredEntry) Object.assign(configuredEntry, { name: hook, aliases });
}

/**
 * Sets each hook's aliases, and replaces its legacy name by the printed form. A name with a hash suffix is replaced by
 * the first descriptive name that is unique.
 */
function replaceLegacyNames(candidateSets: NameCandidates[]): void {
  const commandsByName = new Map<string, Set<string>>();
  const getCommands = ({ hook, command, names: [shortName = ''] }: NameCandidates, name: string) => {
    // Inline hooks that start with the same program are unrelated, so their names must be unique across all events.
    const event = hasHashSuffix(shortName, command) ? '' : hook.event;
    return commandsByName.getOrInsertComputed(`${hook.userDirectory}\0${event}\0${name}`, () => new Set());
  };
  for (const candidates of candidateSets) {
    const { hook, command } = candidates;
    if (hook.aliases?.legacyName !== hook.hook)
      hook.aliases = createHookAliases(hook.hook, command, hook.configuredEntry);
    for (const name of hook.aliases.descriptiveNames) getCommands(candidates, name).add(command);
  }
  for (const candidates of candidateSets) {
    const { hook, command, candidateNames } = candidates;
    if (!hasHashSuffix(hook.hook, command)) {
      const candidateName = candidateNames.find(({ legacyName }) => legacyName === hook.hook);
      if (candidateName) hook.hook = formatCandidateName(candidateName);
      continue;
    }
    const names = hook.aliases?.descriptiveNames ?? [];
    hook.hook = names.find((name) => getCommands(candidates, name).size === 1) ?? names.at(-1) ?? hook.hook;
  }
}

const hasHashSuffix = (name: string, command: string) =>
  name.includes('#') && name.endsWith(computeHashSuffix(command));

function disambiguateNames(nameCollisions: NameCandidates[], level: number): void {
  const createNameGetter = (index: number) => (candidates: NameCandidates) =>
    candidates.names[index] ?? (candidates.names.at(-1) as string);
  for (const candidates of nameCollisions) candidates.hook.hook = createNameGetter(level)(candidates);
  if (!hasDistinctCommands(nameCollisions)) return;
  for (let nextLevel = level + 1; nameCollisions.some(({ names }) => nextLevel < names.length); nextLevel++) {
    const groups = Map.groupBy(nameCollisions, createNameGetter(nextLevel));
    if (groups.size === 1) continue;
    for (const group of groups.values()) disambiguateNames(group, nextLevel);
    return;
  }
  // A hook whose command was later edited gets no hash suffix, and neither does its current version.
  const currentHooks = nameCollisions.filter(({ hook }) => hook.configuredEntry && hook.standing !== 'not-configured');
  const hooksToSuffix = hasDistinctCommands(currentHooks)
    ? nameCollisions
    : nameCollisions.filter((candidates) => !currentHooks.includes(candidates));
  if (hasDistinctCommands(hooksToSuffix))
    for (const { hook, command } of hooksToSuffix) hook.hook += computeHashSuffix(command);
}

function hasDistinctCommands(candidateSets: NameCandidates[]): boolean {
  const getCommandKey = ({ hook, command }: NameCandidates) => `${hook.configuredEntry?.pluginRoot}\0${command}`;
  return new Set(candidateSets.map(getCommandKey)).size > 1;
}
