import type { Notice } from '../../calls/model.ts';
import { isHookNamedBy } from '../../hooks/normalize-command.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';

/**
 * Returns the files that `notices` prove were loaded. `listHooks` returns the hooks that may have written a notice. A
 * command that several files define proves none of them.
 */
export function listLoadedFiles(notices: Notice[], listHooks: (notice: Notice) => ConfiguredHook[]): Set<string> {
  const loadedFiles = new Set<string>();
  const visitedKeys = new Set<string>();
  for (const notice of notices) {
    const { event, recordedCommand } = notice;
    const key = `${event}\0${recordedCommand}`;
    if (recordedCommand === undefined || visitedKeys.has(key)) continue;
    visitedKeys.add(key);
    const [file, otherFile] = new Set(
      listHooks(notice)
        .filter((hook) => hook.event === event && isHookNamedBy(hook, recordedCommand))
        .map(({ source }) => source.file),
    );
    if (file !== undefined && otherFile === undefined) loadedFiles.add(file);
  }
  return loadedFiles;
}

/** Returns `hooks` with `isUnconfirmed` cleared for each hook that is defined in one of `loadedFiles`. */
export const confirmLoadedHooks = (hooks: ConfiguredHook[], loadedFiles: ReadonlySet<string>): ConfiguredHook[] =>
  hooks.map((hook) =>
    hook.isUnconfirmed && loadedFiles.has(hook.source.file) ? { ...hook, isUnconfirmed: false } : hook,
  );
