import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createUnknownGate, type Gate, type GateEvidence } from '../../calls/gate.ts';
import type { Call, Session } from '../../calls/model.ts';
import { getNormalizedCommand } from '../../hooks/normalize-command.ts';
import { runsOnlyWhileActive } from '../../settings/match-hooks.ts';
import { isEffectiveSessionHook } from '../../settings/session-hook.ts';
import { findProjectSettings, listSessionHooks } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { getProgramName } from '../../shell/command.ts';
import { getReleaseRank } from '../../transcript/releases.ts';
import { createGateResolver, type GateResolverContext, type HookConfiguration } from './gate-resolver.ts';

/** The gate evidence that the current settings files provide for the sessions in one directory. */
export interface SettingsFileEvidence {
  /** The latest change time of the settings files. They are not evidence for an earlier call. */
  changedAtMs: number;
  resolveGate(call: Call): Gate;
  /** The location at which the settings configure the `witness` hook. */
  witnessEvidence: GateEvidence | undefined;
  /** Whether the settings configure the `witness` hook only for other projects. */
  hasWitnessOnlyElsewhere: boolean;
}

/**
 * Returns a function that computes the evidence for one session directory. `sessionDirectories` lists the directories
 * of all sessions to which `settings` apply.
 */
export function createSettingsEvidenceLookup(
  settings: Settings,
  sessionDirectories: Session['cwd'][],
  resolverContext: GateResolverContext,
  loadedAtMs: number,
) {
  const changeTimesByFile = new Map<string, number>();
  const getCachedChangeTime = (file: string) => changeTimesByFile.getOrInsertComputed(file, readChangeTime);
  const hasNamedFiles = settings.files.some(({ scope }) => scope === 'named');
  // The transcripts of a named project may come from another host, where the project had a different path.
  const hasSameBasename = (directory: string, cwd: Session['cwd']) => getProgramName(directory) === getProgramName(cwd);
  const hasMatchingProject =
    hasNamedFiles &&
    settings.projects.some(({ directory }) => sessionDirectories.some((cwd) => hasSameBasename(directory, cwd)));

  const witnessHooks = settings.hooks.filter(
    (hook) =>
      hook.event === 'SessionStart' &&
      !runsOnlyWhileActive(hook) &&
      isEffectiveSessionHook({ ...hook, command: getNormalizedCommand(hook) }, settings.release),
  );

  return (cwd: Session['cwd']): SettingsFileEvidence => {
    const sessionProject = findProjectSettings(settings, cwd);
    const project =
      sessionProject ??
      settings.projects.find(
        ({ directory }) => hasNamedFiles && (!hasMatchingProject || hasSameBasename(directory, cwd)),
      );
    const appliesToProject = ({ projectDir }: { projectDir?: string }) =>
      projectDir === undefined || projectDir === project?.directory;
    const { loadedFiles } = project ?? settings;
    const files = settings.files.filter(
      (settingsFile) => appliesToProject(settingsFile) || loadedFiles.includes(settingsFile.file),
    );
    const isFromLoadedFile = ({ source }: { source: { file: string } }) =>
      files.some(({ file }) => file === source.file);
    const newestFile = files.toSorted((a, b) => getCachedChangeTime(b.file) - getCachedChangeTime(a.file))[0]?.file;
    const newestChangeMs = newestFile === undefined ? 0 : getCachedChangeTime(newestFile);
    // In follow mode, a settings file can change after it was loaded.
    const changedAtMs = newestChangeMs > loadedAtMs ? Number.POSITIVE_INFINITY : newestChangeMs;
    const hooks = listSessionHooks(settings, cwd).filter(appliesToProject);
    const isProjectLoaded = hasNamedFiles
      ? project !== undefined
      : sessionProject?.directory === cwd && cwd !== undefined;
    const configuration: HookConfiguration = {
      hooks,
      inactiveHooks: settings.inactiveHooks.filter(isFromLoadedFile),
      problems: settings.problems.filter(isFromLoadedFile),
      unloadedGates: project?.unloadedGates,
      release: settings.release,
      basis: 'inferred',
      fallbackFile: (files.findLast(({ projectDir, scope }) => projectDir && scope !== 'skill') ?? files[0])?.file,
      fallbackGate: isProjectLoaded ? undefined : createUnknownGate('project-not-read'),
    };
    const resolversByRelease = new Map<string, (call: Call) => Gate>();
    const createReleaseResolver = (release: string) => {
      if (Number.isNaN(getReleaseRank(release))) return createGateResolver(configuration, resolverContext);
      const file = settings
        .listReleaseDependentFiles?.(release)
        .find((path) => isFromLoadedFile({ source: { file: path } }));
      if (file === undefined) return createGateResolver({ ...configuration, release }, resolverContext);
      const otherReleaseGate = createUnknownGate('other-release', { file, line: 1 });
      return () => otherReleaseGate;
    };
    const settingsNewerGate = createUnknownGate(
      'settings-newer',
      newestFile === undefined ? undefined : { file: newestFile, line: 1 },
    );
    // The deletion of a settings file is detectable only from the change time of its directory.
    const directoryChangedAtMs =
      isProjectLoaded && !hasNamedFiles
        ? readChangeTime(join(cwd as string, '.claude'), readChangeTime(cwd as string))
        : 0;
    const witnessHook = hooks.find((hook) => witnessHooks.includes(hook));
    return {
      changedAtMs,
      witnessEvidence: witnessHook && { file: witnessHook.source.file, line: witnessHook.source.line },
      hasWitnessOnlyElsewhere:
        !witnessHook && witnessHooks.length > 0 && witnessHooks.every(({ projectDir }) => projectDir),
      resolveGate(call) {
        if (!(call.time > changedAtMs)) return settingsNewerGate;
        const release = call.context.release ?? settings.release;
        const gate = resolversByRelease.getOrInsertComputed(release, createReleaseResolver)(call);
        return gate.state === 'none' && !(call.time > directoryChangedAtMs && directoryChangedAtMs <= loadedAtMs)
          ? settingsNewerGate
          : gate;
      },
    };
  };
}

/**
 * Returns the latest mtime or ctime of `path`, or `fallbackTimeMs` if it is missing. Extracting an archive restores
 * mtime but never ctime. `lstat` is included because a symbolic link may have been retargeted.
 */
function readChangeTime(path: string, fallbackTimeMs = Number.POSITIVE_INFINITY): number {
  try {
    return Math.max(...[statSync(path), lstatSync(path)].flatMap(({ mtimeMs, ctimeMs }) => [mtimeMs, ctimeMs]));
  } catch {
    return fallbackTimeMs;
  }
}
