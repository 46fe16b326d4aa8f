// The edits that the `setup` command makes to the text of a settings file.
import type { KeyPath } from '../../settings/document.ts';
import { isEffectiveSessionHook } from '../../settings/session-hook.ts';
import {
  addTimingWrapper,
  hasLegacyTimingWrapper,
  hasTimingWrapper,
  removeTimingWrapper,
} from '../../settings/timed-command.ts';
import { parseShell } from '../../shell/parse-shell.ts';
import { asObject, type JsonObject, parseJson } from '../../transcript/json.ts';
import { RELEASES } from '../../transcript/releases.ts';
import { identifySessionHook, SESSION_HOOK_BY_EVENT } from '../../transcript/witness.ts';
import { appendJsonMember, removeJsonMember, replaceJsonValue } from './json-edits.ts';
import { hasOutdatedLauncher, isMissingPath, runsOutdatedPackage } from './launcher.ts';

export interface HookEntry {
  path: KeyPath;
  entry: JsonObject;
  /** The `matcher` of its group. */
  matcher: unknown;
  /** No other hook is in its group. */
  isOnlyHookInGroup: boolean;
}

interface CommandHookEntry extends HookEntry {
  command: string;
}

export function listHookEntries(text: string, event: string): HookEntry[] {
  const asArrayOrEmpty = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  return asArrayOrEmpty(asObject(JSON.parse(text).hooks)?.[event]).flatMap((group, groupIndex) =>
    asArrayOrEmpty(asObject(group)?.hooks).flatMap((hook, hookIndex, groupHooks) => {
      const entry = asObject(hook);
      if (!entry) return [];
      return [
        {
          path: ['hooks', event, groupIndex, 'hooks', hookIndex],
          entry,
          matcher: asObject(group)?.matcher,
          isOnlyHookInGroup: groupHooks.length === 1,
        },
      ];
    }),
  );
}

function listCommandHooks(text: string, event: string): CommandHookEntry[] {
  return listHookEntries(text, event).flatMap((hook) => {
    const { type, command } = hook.entry;
    return type === 'command' && typeof command === 'string' ? [{ ...hook, command }] : [];
  });
}

const listArguments = ({ command, entry }: CommandHookEntry): string[] =>
  [command, entry.args ?? []].flat().map(String);

const listSessionHooks = (text: string, event: string, name: string) =>
  listCommandHooks(text, event).filter((hook) => identifySessionHook(listArguments(hook).join(' ')) === name);

/** Matches the variable assignments that precede the program in a simple command. */
const ASSIGNMENTS_PATTERN = /^(?:\w+=(?:[^\s"'\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")* +)*/;

/** Returns whether a witness or alarm hook runs at every `event`, once its launcher is up to date. */
function isInstalled(hook: CommandHookEntry, event: string): boolean {
  const args = listArguments(hook);
  if (hook.entry.args && args.slice(0, 2).some(isMissingPath)) return false;
  const fields = { ...hook.entry, event, matcher: hook.matcher, command: args.join(' ') };
  return isEffectiveSessionHook(fields, RELEASES.newestVerified);
}

/** Returns whether a witness or alarm hook in `text` starts ungated with `launcherCommand`. */
export function hasSessionHookLauncher(text: string, launcherCommand: string): boolean {
  return Object.entries(SESSION_HOOK_BY_EVENT)
    .flatMap(([event, name]) => listSessionHooks(text, event, name))
    .some(({ command }) => command.replace(ASSIGNMENTS_PATTERN, '').startsWith(`${launcherCommand} `));
}

/**
 * Adds the witness and alarm hooks, unless they already run at every event. An existing hook keeps its options and
 * variable assignments, and keeps its launcher unless that is outdated. With `copyDirectory`, which is where `setup`
 * copies the package for this settings file, a launcher is also outdated if the package that it runs is.
 */
export function addSessionHooks(
  originalText: string,
  launcherCommand: string,
  platform = process.platform,
  copyDirectory?: string,
): string {
  const isOutdated = (command: string) =>
    hasOutdatedLauncher(command, platform) ||
    (copyDirectory !== undefined && runsOutdatedPackage(command, copyDirectory));
  let text = originalText;
  for (const [event, name] of Object.entries(SESSION_HOOK_BY_EVENT)) {
    const existingHooks = listSessionHooks(text, event, name);
    for (const { path, command, entry } of existingHooks) {
      const nameOffset = command.search(new RegExp(`(?<=ungated\\S*) +${name}(?: |$)`));
      if (entry.args || nameOffset < 0 || !isOutdated(command)) continue;
      const repairedCommand = ASSIGNMENTS_PATTERN.exec(command)?.[0] + launcherCommand + command.slice(nameOffset);
      if (repairedCommand !== command)
        text = replaceJsonValue(text, [...path, 'command'], () => JSON.stringify(repairedCommand));
    }
    if (existingHooks.some((hook) => isInstalled(hook, event))) continue;
    const group = { hooks: [{ type: 'command', command: `${launcherCommand} ${name}` }] };
    const { hooks } = JSON.parse(text);
    if (!hooks) text = appendJsonMember(text, [], 'hooks', { [event]: [group] });
    else if (!hooks[event]) text = appendJsonMember(text, ['hooks'], event, [group]);
    else text = appendJsonMember(text, ['hooks', event], undefined, group);
  }
  return text;
}

export function removeSessionHooks(originalText: string): string {
  let text = originalText;
  for (const [event, name] of Object.entries(SESSION_HOOK_BY_EVENT).reverse()) {
    for (let [hook] = listSessionHooks(text, event, name); hook; [hook] = listSessionHooks(text, event, name)) {
      text = removeJsonMember(text, hook.isOnlyHookInGroup ? hook.path.slice(0, -2) : hook.path);
    }
  }
  return text;
}

/** Adds `cleanupPeriodDays`, unless the key exists. */
export function addRetentionDays(text: string, days: number): string {
  return 'cleanupPeriodDays' in JSON.parse(text) ? text : appendJsonMember(text, [], 'cleanupPeriodDays', days);
}

/**
 * Adds the timing wrapper to the PreToolUse hooks. PermissionRequest hooks are not wrapped, because Claude Code never
 * records their passes, regardless of their output.
 */
export function addGateTiming(text: string): string {
  return listCommandHooks(text, 'PreToolUse').filter(canBeTimed).reduce(createCommandRewriter(addTimingWrapper), text);
}

/** Replaces each timing wrapper of 0.2.0 with the current one. */
export function upgradeTimingWrappers(text: string): string {
  const outdatedHooks = listCommandHooks(text, 'PreToolUse').filter(({ command }) => hasLegacyTimingWrapper(command));
  return outdatedHooks.reduce(createCommandRewriter(addTimingWrapper), text);
}

export function removeGateTiming(text: string): string {
  const timedHooks = listCommandHooks(text, 'PreToolUse').filter(({ command }) => hasTimingWrapper(command));
  return timedHooks.reduce(createCommandRewriter(removeTimingWrapper), text);
}

/**
 * Returns whether a hook can be wrapped. It must be a synchronous POSIX shell command that does not continue onto the
 * next line.
 */
function canBeTimed({ command, entry }: CommandHookEntry): boolean {
  if (entry.args || entry.shell === 'powershell' || entry.async || entry.asyncRewake) return false;
  const { commands, parseError } = parseShell(`${command}\necho end`);
  const lastCommand = commands.at(-1);
  return (
    !parseError &&
    commands.length > 1 &&
    lastCommand?.words.join(' ') === 'echo end' &&
    (lastCommand.precedingOperator ?? ';') === ';'
  );
}

/**
 * Returns a reducer that applies `transformCommand` to a hook's command. The transform changes only the prefix and
 * suffix, and the JSON escapes between them are preserved where possible.
 */
function createCommandRewriter(transformCommand: (command: string) => string) {
  return (text: string, { path, command }: CommandHookEntry): string =>
    replaceJsonValue(text, [...path, 'command'], (jsonLiteral) => {
      const escapedCommand = jsonLiteral.slice(1, -1);
      const transformedCommand = transformCommand(
        hasTimingWrapper(command) ? escapedCommand.replace(/\\n(?=[^\\]*$)/, '\n') : escapedCommand,
      );
      const candidateLiteral = `"${transformedCommand.replace('\n', '\\n')}"`;
      return parseJson(candidateLiteral) === transformCommand(command)
        ? candidateLiteral
        : JSON.stringify(transformCommand(command));
    });
}
