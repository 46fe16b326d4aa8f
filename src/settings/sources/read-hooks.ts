import { closest, distance } from 'fastest-levenshtein';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { hasReleaseFeature, RELEASES } from '../../transcript/releases.ts';
import type { ConfiguredHook, Handler, SettingsScope } from '../configured-hook.ts';
import { isNullOrEmptyArray, isObject, type KeyPath, type SettingsDocument } from '../document.ts';
import { getDefaultTimeoutMs, HOOK_EVENTS } from '../events.ts';
import { findMisplacedKeys } from './misplaced-keys.ts';
import { readHandler } from './read-handler.ts';

/** The path, scope and owner of a settings file. */
export interface LayerOrigin {
  file: string;
  scope: SettingsScope;
  projectDir?: string;
  pluginRoot?: string;
}

export interface SettingsViolation {
  line: number;
  message: string;
  fix: string;
  dropsFile: boolean;
  /** The first release that ignores the invalid entry instead of dropping the file. */
  toleratedSinceRelease?: string;
  /** Whether the violation is outside "hooks", in which case the hooks of a managed file are still loaded. */
  isOutsideHooks?: boolean;
  /** Whether only the invalid key is ignored and the rest of the entry is loaded. */
  isKeyOnly?: boolean;
  affectsGate: boolean;
}

const HOOK_GROUP_EXAMPLE = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "…" }] }';
const MAX_RECOVERY_DEPTH = 6;
const LOCATED_FIELDS = ['command', 'timeout', 'async', 'asyncRewake', 'if', 'url'] as const;

/** Returns the hooks and violations in `events`, which is the value at `basePath` in `document`. */
export function readHookDefinitions(
  events: unknown,
  basePath: KeyPath,
  document: SettingsDocument,
  origin: LayerOrigin,
  release: string,
) {
  const hooks: ConfiguredHook[] = [];
  const violations: SettingsViolation[] = [];
  const { file, scope, projectDir, pluginRoot } = origin;
  const getLine = (...path: KeyPath) => document.getLine([...basePath, ...path]);

  const reportMalformedEntry = (path: KeyPath, message: string, fix: string) => {
    const affectsGate = path.length === 0 || isGateEvent(String(path[0]));
    const dropsFile = affectsGate || !hasReleaseFeature(release, 'malformedEntryIgnored');
    violations.push({
      line: getLine(...path),
      message,
      fix,
      dropsFile,
      affectsGate,
      toleratedSinceRelease: RELEASES.malformedEntryIgnored,
    });
  };

  const checkKeys = (object: Record<string, unknown>, path: KeyPath, level: 'group' | 'hook') => {
    for (const { key, ...description } of findMisplacedKeys(object, level)) {
      violations.push({
        line: getLine(...path, key),
        ...description,
        dropsFile: false,
        isKeyOnly: true,
        affectsGate: false,
      });
    }
  };

  // A malformed entry on a gate event drops the file, so a recovered hook is inactive. It is listed to be audited.
  const recoverCommands = (value: unknown, event: string, path: KeyPath, outerMatcher?: string): void => {
    if (!isGateEvent(event) || path.length > MAX_RECOVERY_DEPTH) return;
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) recoverCommands(item, event, [...path, index], outerMatcher);
      return;
    }
    const {
      command,
      args,
      shell,
      hooks: entries,
      matcher: declaredMatcher,
    } = isObject(value) ? value : ({ command: value } as Record<string, unknown>);
    const matcher = typeof declaredMatcher === 'string' ? declaredMatcher : outerMatcher;
    const entry = { type: 'command', command, args, shell };
    if (entries !== undefined) recoverCommands(entries, event, [...path, 'hooks'], matcher);
    else if (!('message' in readHandler(entry, release))) readEntry(entry, event, path, matcher);
  };

  const readEntry = (entry: unknown, event: string, path: KeyPath, matcher?: string): void => {
    if (!isObject(entry)) {
      recoverCommands(entry, event, path, matcher);
      reportMalformedEntry(path, 'a hook is not an object', `Write each entry as ${HOOK_GROUP_EXAMPLE}.`);
      return;
    }
    const handler = readHandler(entry, release);
    if ('message' in handler) {
      reportMalformedEntry(handler.field ? [...path, handler.field] : path, handler.message, handler.fix);
      recoverCommands(entry, event, path, matcher);
      return;
    }
    if (handler.type === 'http' && (event === 'SessionStart' || event === 'Setup')) {
      const [message, fix] = [`${event} cannot have an http hook`, 'Send the request from a command hook.'];
      violations.push({ line: getLine(...path), message, fix, dropsFile: false, affectsGate: false });
      return;
    }
    checkKeys(entry, path, 'hook');
    const lines: ConfiguredHook['lines'] = matcher ? { matcher: getLine(...path.slice(0, 2), 'matcher') } : {};
    for (const field of LOCATED_FIELDS) if (field in entry) lines[field] = getLine(...path, field);
    const defaultTimeoutMs = getDefaultTimeoutMs(event, handler.type, release);
    const isAsync = handler.type === 'command' && entry.async === true;
    hooks.push({
      // In an agent's front matter, Stop refers to the end of that subagent.
      event: scope === 'agent' && event === 'Stop' ? 'SubagentStop' : event,
      matcher,
      if: (entry.if as string | undefined) || undefined,
      handler,
      timeoutMs: typeof entry.timeout === 'number' ? Math.round(entry.timeout * 1000) : defaultTimeoutMs,
      defaultTimeoutMs,
      async: isAsync,
      asyncRewake: (handler.type === 'command' && entry.asyncRewake === true) || undefined,
      bindResolvedPaths: entry.bindResolvedPaths === true || undefined,
      rewakeMessage: typeof entry.rewakeMessage === 'string' ? entry.rewakeMessage : undefined,
      statusMessage: entry.statusMessage as string | undefined,
      failsClosed: isFailClosed(entry, handler) && !isAsync && hasReleaseFeature(release, 'onFailure'),
      source: { scope, file, line: getLine(...path) },
      lines,
      projectDir,
      pluginRoot,
    });
  };

  const readGroup = (group: unknown, event: string, groupIndex: number): void => {
    if (!isObject(group) || !Array.isArray(group.hooks)) {
      reportMalformedEntry(
        [event, groupIndex],
        `an entry of ${event} has no "hooks" array`,
        `Write it as ${HOOK_GROUP_EXAMPLE}.`,
      );
      recoverCommands(group, event, [event, groupIndex]);
    } else if (group.matcher !== undefined && typeof group.matcher !== 'string') {
      reportMalformedEntry(
        [event, groupIndex, 'matcher'],
        '"matcher" is not a string',
        'Write it as "Edit|Write", or remove it.',
      );
      recoverCommands(group, event, [event, groupIndex]);
    } else {
      checkKeys(group, [event, groupIndex], 'group');
      for (const [entryIndex, entry] of group.hooks.entries()) {
        readEntry(entry, event, [event, groupIndex, 'hooks', entryIndex], group.matcher);
      }
    }
  };

  const isToleratedEmptyValue = (value: unknown) =>
    isNullOrEmptyArray(value) && hasReleaseFeature(release, 'malformedEntryIgnored');
  if (events === undefined || isToleratedEmptyValue(events)) return { hooks, violations };
  if (!isObject(events)) {
    reportMalformedEntry([], '"hooks" is not an object', `Write it as { "PreToolUse": [${HOOK_GROUP_EXAMPLE}] }.`);
    return { hooks, violations };
  }
  for (const [event, groups] of Object.entries(events)) {
    if (!HOOK_EVENTS.includes(event)) {
      const dropsFile = !hasReleaseFeature(release, 'unknownEventIgnored');
      // A key such as "_comment" contains no hooks, so it is not reported unless it drops the file.
      if (dropsFile || typeof groups === 'object')
        violations.push({ line: getLine(event), dropsFile, ...describeUnknownEvent(event) });
    } else if (Array.isArray(groups)) {
      for (const [groupIndex, group] of groups.entries()) readGroup(group, event, groupIndex);
    } else if (!isToleratedEmptyValue(groups)) {
      reportMalformedEntry([event], `${event} is not an array`, `Write it as [${HOOK_GROUP_EXAMPLE}].`);
      recoverCommands(groups, event, [event]);
    }
  }
  return { hooks, violations };
}

function isFailClosed({ onFailure, asyncRewake }: Record<string, unknown>, { type }: Handler): boolean {
  if (type === 'mcp_tool') return onFailure !== undefined && onFailure !== 'continue';
  return onFailure === 'block' && (type === 'http' || (type === 'command' && !asyncRewake));
}

function describeUnknownEvent(name: string) {
  const normalizeEventName = (event: string) => event.slice(0, 60).toLowerCase().replace(/[-_ ]/g, '');
  const nearestName = closest(normalizeEventName(name), HOOK_EVENTS.map(normalizeEventName));
  const suggestedEvent = HOOK_EVENTS.find(
    (event) => normalizeEventName(event) === nearestName && distance(normalizeEventName(name), nearestName) <= 4,
  );
  return {
    message: `"${name}" is not a hook event`,
    fix: suggestedEvent
      ? `Rename it to "${suggestedEvent}".`
      : 'Use an event that Claude Code has, such as "PreToolUse", or remove it.',
    affectsGate: suggestedEvent !== undefined && isGateEvent(suggestedEvent),
  };
}
