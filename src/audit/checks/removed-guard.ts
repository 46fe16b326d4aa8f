import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { type Call, compareByTime } from '../../calls/model.ts';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import { findEntryPoint } from '../../hooks/entry-point.ts';
import { getShortLegacyName } from '../../hooks/name.ts';
import { getNormalizedCommand, isHookNamedBy, splitCommandRoot } from '../../hooks/normalize-command.ts';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { matchHook } from '../../settings/match-hooks.ts';
import { findDenyRule } from '../../settings/rules/skipped-rule.ts';
import { appliesToProject, findProjectSettings, getSessionSettings } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { formatCountWithNoun, formatTime } from '../../util/format.ts';
import type { AuditHistory, AuditInput, Check, CheckMetadata, Finding, ObservedHook } from '../finding.ts';
import { canBlockCalls, getHookSources, isGuardHook, isLoggingHook } from '../hook-code.ts';

const METADATA: CheckMetadata = {
  name: 'removed-guard',
  category: 'files',
  summary: 'A hook that has denied calls is no longer in the settings.',
  explanation: [
    'An installer, a sync tool or a checkout can overwrite a settings file, and Claude Code then runs without the',
    'hook. A hook is not reported if a new hook for the same tool may have replaced it, if deny rules now stop the',
    'calls that it denied, or if its project or settings file was not read. The finding is only a note if the',
    "hook's script was deleted too, which suggests that the removal was deliberate.",
  ],
  fix: 'Restore the hook from version control or a backup. If you removed it on purpose, accept the finding in `.ungated.json`.',
};

export const removedGuardCheck: Check = {
  ...METADATA,
  run(input) {
    const { settings, history } = input;
    if (!history) return [];
    const currentEntries = new Set([...settings.hooks, ...settings.inactiveHooks]);
    return history.hookRecords.flatMap((record): Finding[] => {
      const { hook, command, event, configuredEntry, standing, notices } = record;
      if (!command || !isGateEvent(event) || standing === 'unknown') return [];
      if (configuredEntry && currentEntries.has(configuredEntry)) return [];
      const deniedCalls = notices.flatMap(({ state, call }) => (state === 'denied' && call) || []).sort(compareByTime);
      // The same command can be a separate hook in each project.
      const removals = [...Map.groupBy(deniedCalls, getProjectDirectory).values()].flatMap((calls) => {
        const lastCall = calls.at(-1) as Call;
        const file = findFormerFile(record, lastCall, settings);
        const isUnguarded =
          file !== undefined &&
          !hasReplacement(record, lastCall, input, history) &&
          !calls.every((call) => findDenyRule(settings, call, history.getCallInput(call)));
        return isUnguarded ? [{ file, calls }] : [];
      });
      return Array.from(
        Map.groupBy(removals, ({ file }) => file),
        ([file, fileRemovals]): Finding => {
          const calls = fileRemovals.flatMap((removal) => removal.calls).sort(compareByTime);
          const lastCall = calls.at(-1) as Call;
          const isDeleted = getScriptStatus(command, lastCall, settings) === 'deleted';
          const location = configuredEntry ? 'this file' : 'any settings file that applies to those sessions';
          return {
            check: this.name,
            severity: isDeleted ? 'note' : 'warning',
            file,
            line: 1,
            message: `The ${event} hook ${hook} denied ${formatCountWithNoun(calls.length, 'call')}, most recently at ${formatTime(lastCall.time)}, but it is no longer in ${location}, so new sessions run without it.${isDeleted ? ' Its script is gone too.' : ''}`,
            fix: `Restore the hook for ${configuredEntry?.matcher || lastCall.tool}, and check whether an installer or sync tool overwrites the settings. If you removed it on purpose, accept ${this.name} in .ungated.json.`,
            hookNames: record,
          };
        },
      );
    });
  },
};

/**
 * Returns the settings file from which the hook that denied `call` was removed. Returns undefined if the hook may be
 * defined in a source that was not read, such as another host, a deleted project or `claude --settings`.
 */
function findFormerFile({ configuredEntry, command = '' }: ObservedHook, call: Call, settings: Settings) {
  const { configDirectory } = settings;
  const directory = getProjectDirectory(call);
  const { loadedFiles } = getSessionSettings(settings, directory);
  const hasUnparsedFile = settings.problems.some(
    ({ kind, source }) => (kind === 'unreadable' || kind === 'file-dropped') && loadedFiles.includes(source.file),
  );
  if (!configDirectory || !directory || hasUnparsedFile) return undefined;
  const isKnownProject = findProjectSettings(settings, directory)?.directory === directory && existsSync(directory);
  const userFile = join(configDirectory, 'settings.json');
  const projectFiles = ['settings.json', 'settings.local.json'].map((name) => join(directory, '.claude', name));
  if (configuredEntry) {
    const { file } = configuredEntry.source;
    if (file === userFile) return file;
    const isInstalledPlugin = file.startsWith(join(configDirectory, 'plugins') + sep);
    return isKnownProject && (isInstalledPlugin || [...loadedFiles, ...projectFiles].includes(file)) ? file : undefined;
  }
  // A plugin or skill can be loaded for a single session.
  if (!isKnownProject || splitCommandRoot(command).rootlessCommand.includes('\0')) return undefined;
  const isUserCommand = command.includes(configDirectory) || /(?:~|HOME\}?"?)\/\.claude\//.test(command);
  const candidateFiles = isUserCommand ? [userFile, ...projectFiles] : [...projectFiles, userFile];
  // A hook cannot have been removed from a file that has not changed since the denial.
  return (
    candidateFiles.find((file) => isChangedAfter(file, call.time)) ??
    projectFiles.slice(0, 1).find((file) => !existsSync(file) && isChangedAfter(dirname(file), call.time))
  );
}

function isChangedAfter(path: string, timeMs: number): boolean {
  try {
    return statSync(path).ctimeMs > timeMs;
  } catch {
    return false;
  }
}

/** Returns whether a current hook is, calls, or may be a renamed version of the hook that denied `call`. */
function hasReplacement(record: ObservedHook, call: Call, input: AuditInput, history: AuditHistory): boolean {
  const { settings, inspections } = input;
  const directory = findProjectSettings(settings, getProjectDirectory(call))?.directory;
  const name = getShortLegacyName(record.command ?? '');
  const getStem = (text: string) => text.replace(/\.\w+$/, '');
  const hasSameName = [...settings.hooks, ...settings.inactiveHooks].some(
    (hook) =>
      isGateEvent(hook.event) &&
      (hook.projectDir === undefined || hook.projectDir === directory) &&
      getStem(getShortLegacyName(getNormalizedCommand(hook))) === getStem(name),
  );
  if (hasSameName) return true;
  const recordedHooks = history.getRecordedSettings(call)?.hooks;
  const isScriptPresent = getScriptStatus(record.command ?? '', call, settings) === 'present';
  const isReplacement = (inspection: HookInspection) => {
    const { hook } = inspection;
    if (!isGateEvent(hook.event) || !appliesToProject(hook, directory)) return false;
    if (matchHook(hook, { event: hook.event, tool: call.tool }, settings.release) === 'no') return false;
    const sources = getHookSources(inspection);
    if (sources.some(({ lines }) => lines.some((line) => line.includes(name)))) return true;
    const existedAtDenial =
      recordedHooks?.some((recordedHook) => isHookNamedBy(recordedHook, getNormalizedCommand(hook))) ||
      history.listNotices(hook).some(({ time }) => time <= call.time);
    if (existedAtDenial) return false;
    if (isGuardHook(inspection, input)) return true;
    // A rename moves the script. An installer that overwrites the settings leaves the script, and adds its own hooks.
    return !isScriptPresent && (sources.length > 1 ? canBlockCalls(sources) : !isLoggingHook(inspection, input));
  };
  return inspections.some(isReplacement);
}

/** Returns whether the script of `command` still exists, or `unknown` if `command` has no resolvable script path. */
function getScriptStatus(command: string, call: Call, { home = '' }: Settings): 'present' | 'deleted' | 'unknown' {
  const directory = getProjectDirectory(call) ?? '';
  const { path, isInline } = findEntryPoint(command);
  const expandedPath = path
    .replace(/^\$\{?CLAUDE_PROJECT_DIR\}?/, () => directory)
    .replace(/^(?:~|\$\{?HOME\}?)(?=\/)/, () => home);
  if (isInline || basename(expandedPath) === expandedPath || expandedPath.includes('$')) return 'unknown';
  return existsSync(resolve(directory, expandedPath)) ? 'present' : 'deleted';
}
