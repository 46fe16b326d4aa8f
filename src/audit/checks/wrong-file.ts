import { basename } from 'node:path';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import { getShortHookName, getShortLegacyName } from '../../hooks/name.ts';
import { getNormalizedCommand } from '../../hooks/normalize-command.ts';
import { listUnloadedFiles } from '../../settings/sources/unloaded-files.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { formatNameList } from '../../util/format.ts';
import type { Check, CheckMetadata, Finding, ObservedHook } from '../finding.ts';
import { getHookSources } from '../hook-code.ts';

const MAX_LISTED_HOOK_COUNT = 3;

const METADATA: CheckMetadata = {
  name: 'wrong-file',
  category: 'files',
  summary: 'Hooks are defined in a file from which Claude Code does not load hooks.',
  explanation: [
    'The hooks never run, and Claude Code does not say so. The files that are searched include',
    '`.claude/hooks.json`, `.claude/hooks/hooks.json` outside a plugin, `~/.claude.json`,',
    '`~/.claude/settings.local.json` and misspellings such as `.claude/setting.json`. A hook is not reported if a',
    'settings file defines it too, if a configured hook refers to the file, or if a transcript shows it running, as',
    'with `claude --settings FILE`.',
  ],
  fix: 'Move the hooks to the `"hooks"` key of `.claude/settings.json` or `~/.claude/settings.json`.',
};

export const wrongFileCheck: Check = {
  ...METADATA,
  run({ settings, inspections, history }) {
    // Only a transcript can show that a session loads such a file with `claude --settings`.
    if (!history) return [];
    return listUnloadedFiles(settings).flatMap(({ file, expectedFile, projectDir, hooks }): Finding[] => {
      const isInScope = (hook: { projectDir?: string }) =>
        projectDir === undefined || hook.projectDir === undefined || hook.projectDir === projectDir;
      const hasRunInScope = ({ configuredEntry, notices }: ObservedHook) =>
        !configuredEntry && notices.some((notice) => isInScope({ projectDir: getProjectDirectory(notice) }));
      const loadedNames = new Set(
        [
          ...[...settings.hooks, ...settings.inactiveHooks].filter(isInScope).map(getNormalizedCommand),
          ...history.hookRecords.filter(hasRunInScope).flatMap(({ command }) => command ?? []),
        ].map(getShortLegacyName),
      );
      const codeLines = inspections
        .filter(({ hook }) => isInScope(hook))
        .flatMap((inspection) => getHookSources(inspection).flatMap(({ lines }) => lines));
      const isReferenced = (name: string) => name.includes('.') && codeLines.some((line) => line.includes(name));
      // A configured hook can be a dispatcher that runs the hooks in this file.
      if (basename(file).startsWith('hooks.') && isReferenced(basename(file))) return [];
      const unloadedHooks = hooks
        .map((hook) => ({
          ...hook,
          name: getShortHookName(hook.command),
          legacyName: getShortLegacyName(hook.command),
        }))
        .filter(({ legacyName }) => !loadedNames.has(legacyName) && !isReferenced(legacyName))
        .sort((a, b) => Number(isGateEvent(b.event)) - Number(isGateEvent(a.event)));
      const [firstHook] = unloadedHooks;
      if (!firstHook) return [];
      const labels = [...new Set(unloadedHooks.map(({ name, event }) => `${name} on ${event}`))];
      const overflowCount = labels.length - MAX_LISTED_HOOK_COUNT;
      if (overflowCount > 0) labels.splice(MAX_LISTED_HOOK_COUNT, overflowCount, `${overflowCount} more`);
      const isHomeLocalFile = basename(file) === 'settings.local.json';
      return [
        {
          check: this.name,
          severity: isGateEvent(firstHook.event) ? 'error' : 'warning',
          file,
          line: firstHook.line,
          message: `Claude Code does not load hooks from ${basename(file)} in this directory${isHomeLocalFile ? ' unless a session starts in the home directory' : ''}, so ${formatNameList(labels)} ${labels.length === 1 ? 'does' : 'do'} not run.`,
          fix: `Move the hooks to the "hooks" key of ${expectedFile}, then run ungated hooks again to check them.`,
        },
      ];
    });
  },
};
