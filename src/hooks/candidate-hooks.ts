import type { Notice } from '../calls/model.ts';
import { getProjectDirectory } from '../calls/project-directory.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { findMatchingHooks, matchHook } from '../settings/match-hooks.ts';
import { listSessionHooks } from '../settings/session-settings.ts';
import type { Settings } from '../settings/settings.ts';
import { findHookNameInMessage, listCandidateNames } from './name.ts';
import { getNormalizedCommand, isHookNamedBy } from './normalize-command.ts';

/** Returns the active hooks that could have written `notice`. If some of them match its tool, returns only those. */
export function findCandidateHooks(settings: Settings, notice: Notice): ConfiguredHook[] {
  const { event, subject: tool, recordedCommand, context } = notice;
  const query = { event, tool, cwd: getProjectDirectory(notice) ?? context.cwd };
  if (notice.isOneOfSeveralHooks) return [];
  if (recordedCommand === undefined) {
    const matchingHooks = findMatchingHooks(settings, query).map(({ hook }) => hook);
    return filterUnnamedCandidates(notice, matchingHooks);
  }
  const namedHooks = listSessionHooks(settings, query.cwd).filter(
    (hook) => hook.event === event && isHookNamedBy(hook, recordedCommand),
  );
  const matchingHooks = namedHooks.filter((hook) => matchHook(hook, query, settings.release) !== 'no');
  return matchingHooks.length > 0 ? matchingHooks : namedHooks;
}

/**
 * Returns the `hooks` that could have written a notice without a command. Notices of async hooks, of failed requests
 * and in headless logs have no command.
 */
export function filterUnnamedCandidates(notice: Notice, hooks: ConfiguredHook[]): ConfiguredHook[] {
  const name = findHookNameInMessage(notice);
  if (name === undefined)
    return hooks.filter((hook) => (notice.failure?.cause === 'async' ? hook.async || hook.asyncRewake : !hook.async));
  const remoteHooks = hooks.filter(({ handler }) => handler.type === 'http' || handler.type === 'mcp_tool');
  const filterByAddress = (isMatch: (address: string) => boolean) =>
    remoteHooks.filter((hook) => isMatch(`${listCandidateNames(getNormalizedCommand(hook), hook)[0]?.baseName}/`));
  const addressMatches = filterByAddress((address) => address.startsWith(`${name}/`) || address.startsWith(`${name}:`));
  // The error for a refused connection contains the resolved IP address rather than the host name, so compare ports.
  const port = /^[\da-f.:[\]]+(:\d+)$/.exec(name)?.[1];
  if (addressMatches.length > 0 || !port) return addressMatches;
  return filterByAddress(
    (address) => address.includes(`${port}/`) || (/^:(?:80|443)$/.test(port) && !address.includes(':')),
  );
}

/**
 * Returns the last of `hooks`, which comes from the file with the highest precedence. Returns undefined if `hooks` is
 * empty or has different commands.
 */
export function findUniqueHook(hooks: ConfiguredHook[]): ConfiguredHook | undefined {
  const commandKeys = new Set(hooks.map((hook) => `${hook.pluginRoot}\0${getNormalizedCommand(hook)}`));
  return commandKeys.size === 1 ? hooks.at(-1) : undefined;
}
