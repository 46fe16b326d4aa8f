import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Session } from '../calls/model.ts';
import { listProjectDirectories } from '../calls/project-directory.ts';
import type { RecordStore } from '../calls/store/record-store.ts';
import type { OwnedSettings } from '../hooks/hook.ts';
import type { UngatedConfig } from '../settings/config-file.ts';
import type { Host } from '../settings/host.ts';
import { listEnvironments } from '../settings/list-environments.ts';
import type { Settings } from '../settings/settings.ts';
import type { SettingsRequest } from '../settings/sources/load-settings.ts';
import { getReleaseRank } from '../transcript/releases.ts';
import { existsLocally } from '../util/local-path.ts';
import type { PathProblem } from './scan/problem.ts';
import { SkipPolicy } from './skip-policy.ts';
import { getUserDirectorySettingsPath, UserDirectoryIndex } from './user-directory-index.ts';

export interface SettingsOptions {
  /** The paths that the user named, which may be user directories. If unset, the transcripts belong to this host. */
  namedPaths?: readonly string[];
  /** Settings files to read in place of this host's. */
  settingsFiles?: readonly string[];
  /** Load this host's settings for its own transcripts even if they hold no call and no notice. */
  requiresSettings?: boolean;
  /** The projects to load instead of those in the transcripts. `replay` sets this option, since it runs their hooks. */
  projectDirectories?: string[];
  skipHooks?: readonly string[];
  /** The contents of `.ungated.json`. */
  config?: UngatedConfig;
  /** Whether the result depends on the `rules` or `expectHooks` of `config`, from which a session can remove entries. */
  usesConfigRules?: boolean;
  env: Host['env'];
  cwd: string;
  /** Whether `cwd` is the directory of the only session that is read, which is the case inside a hook. */
  isInSession?: boolean;
}

/** This host's settings, or those of the named files. */
export interface PrimarySettings {
  readonly settings: Settings;
  /** The release of the latest session. */
  readonly release: string | undefined;
  /** The project directories that were loaded. */
  readonly projectDirectories: string[];
}

/** The settings and the `.ungated.json` that belong to the transcripts in one store. */
export interface SettingsContext {
  readonly host: Host;
  readonly config: UngatedConfig | undefined;
  readonly skips: SkipPolicy;
  /** Whether the transcripts are this host's own, as opposed to named paths. */
  readonly areSessionsLocal: boolean;
  /** The hooks that are skipped in every session: by option, or by a `.ungated.json` that applies to all sessions. */
  readonly skipHooks: string[];
  readonly userDirectories: UserDirectoryIndex;
  /** The primary settings, if any apply. They never come from a user directory, since `replay` runs their hooks. */
  readonly primary: PrimarySettings | undefined;
  /** The settings by which calls are classified, including those of user directories. */
  readonly ownedSettings: readonly OwnedSettings[];
  /** A time that is later than every file change which the loaded settings include. */
  readonly loadedAtMs: number;
  /** The named settings files that could not be read. */
  readonly problems: readonly PathProblem[];
}

/** Matches a project settings file, which extends each user directory's settings. Any other file replaces them. */
const PROJECT_FILE_PATTERN = /(?:^|[\\/])\.claude[\\/]settings(?:\.local)?\.json$/;

/**
 * Loads the settings for the sessions in `store`. `previousContext` is an earlier context for the same store. Its
 * settings are reused unless a session has a new project, and it is returned as is if nothing has changed.
 */
export async function loadSettingsContext(
  store: RecordStore,
  options: SettingsOptions,
  previousContext?: SettingsContext,
): Promise<SettingsContext> {
  const { namedPaths, settingsFiles, config, env, cwd } = options;
  const host = previousContext?.host ?? { env, home: env.HOME || homedir(), platform: process.platform };
  const skips = previousContext?.skips ?? createSkips(options, host);
  const userDirectories = previousContext?.userDirectories ?? new UserDirectoryIndex(namedPaths ?? []);
  // A Cowork session has its own configuration directory and release, so this host's settings do not apply to it.
  const sessions = [...store.sessions.values()].flatMap(({ isActive, session }) =>
    isActive && !session.files[0]?.isCowork ? [session] : [],
  );
  if (namedPaths) for (const { files } of sessions) for (const file of files) userDirectories.assignUserDirectory(file);
  // Inside a hook, `store` holds only one turn, so the caller examines the whole session instead.
  if (!options.isInSession) await skips.detectConfigChanges(store, !namedPaths, options.usesConfigRules);
  const readSettings = async (request: Partial<SettingsRequest>) => {
    const { loadSettings } = await import('../settings/sources/load-settings.ts');
    return loadSettings({ ...host, files: settingsFiles, ...request });
  };

  let primarySettings = previousContext?.primary;
  if (settingsFiles || (!namedPaths && (options.requiresSettings || store.calls.length + store.notices.length > 0))) {
    const projectDirectories = options.projectDirectories ?? findProjectDirectories(sessions, cwd, host);
    if (!primarySettings || !new Set(projectDirectories).isSubsetOf(new Set(primarySettings.projectDirectories))) {
      const release = findLatestRelease(sessions);
      primarySettings = {
        settings: await readSettings({ projects: projectDirectories, release }),
        release,
        projectDirectories,
      };
    }
  }

  const usesUserSettings = (settingsFiles ?? []).every((file) => PROJECT_FILE_PATTERN.test(file));
  const configuredDirectories = new Set(
    usesUserSettings
      ? userDirectories.allDirectories.filter((directory) => existsSync(getUserDirectorySettingsPath(directory)))
      : [],
  );
  const hasOnlyUserSessions =
    configuredDirectories.size > 0 &&
    sessions.every(({ files }) => configuredDirectories.has(files[0]?.userDirectory ?? ''));
  const ownedSettings: OwnedSettings[] =
    primarySettings && !hasOnlyUserSessions ? [{ settings: primarySettings.settings, userDirectory: undefined }] : [];
  for (const directory of configuredDirectories) {
    const cachedEntry = previousContext?.ownedSettings.find(({ userDirectory }) => userDirectory === directory);
    const release = cachedEntry
      ? undefined
      : findLatestRelease(sessions.filter(({ files }) => files[0]?.userDirectory === directory));
    ownedSettings.push(
      cachedEntry ?? {
        settings: await readSettings({ collectedDirectory: directory, release }),
        userDirectory: directory,
      },
    );
  }

  const settingsPaths = (settingsFiles ?? []).map((file) => resolve(cwd, file));
  const skipHooks = skips.listSkippedHookNames([...sessions.flatMap(listProjectDirectories), ...settingsPaths]);
  const hasSameSettings =
    previousContext?.ownedSettings.length === ownedSettings.length &&
    previousContext.ownedSettings.every(({ settings }, index) => settings === ownedSettings[index]?.settings);
  if (
    hasSameSettings &&
    previousContext.primary === primarySettings &&
    previousContext.skipHooks.length === skipHooks.length
  )
    return previousContext;
  // Add 1 ms, because file timestamps have sub-millisecond precision and `Date.now()` rounds down.
  const loadedAtMs = hasSameSettings ? previousContext.loadedAtMs : Date.now() + 1;
  const problems = primarySettings ? listUnreadableFiles(primarySettings.settings) : [];
  return {
    host,
    config,
    skips,
    areSessionsLocal: !namedPaths,
    skipHooks,
    userDirectories,
    primary: primarySettings,
    ownedSettings,
    loadedAtMs,
    problems,
  };
}

/** Returns the `env` of every settings file. A hook receives these variables and may print their secrets. */
export function listSettingsEnvironments({ ownedSettings }: SettingsContext): Host['env'][] {
  return ownedSettings.flatMap(({ settings }) => listEnvironments(settings));
}

function createSkips({ skipHooks = [], config, isInSession }: SettingsOptions, host: Host): SkipPolicy {
  const sessionDirectories = isInSession && config ? [dirname(config.file)] : [];
  return new SkipPolicy([...skipHooks], config, [resolve(host.home), ...sessionDirectories]);
}

function listUnreadableFiles({ problems }: Settings): PathProblem[] {
  return problems.flatMap(({ source, reason }) =>
    reason && source.scope === 'named' ? [{ path: source.file, kind: 'unreadable' as const, reason }] : [],
  );
}

/** Returns the sessions' directories that exist on this host, and `cwd` if it is a project. */
function findProjectDirectories(sessions: Session[], cwd: string, host: Host): string[] {
  const directories = [...new Set(sessions.flatMap(listProjectDirectories).map((directory) => directory ?? ''))].filter(
    existsLocally,
  );
  const isNewProject = cwd !== host.home && existsSync(join(cwd, '.claude')) && !directories.includes(cwd);
  return isNewProject ? [...directories, cwd] : directories;
}

function findLatestRelease(sessions: Session[]): string | undefined {
  let latestSession: Session | undefined;
  for (const session of sessions) {
    if (
      getReleaseRank(session.release ?? '') >= 0 &&
      (!latestSession || session.endTime > (latestSession.endTime || 0))
    )
      latestSession = session;
  }
  return latestSession?.release;
}
