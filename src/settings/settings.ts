import type { ConfiguredHook, SettingsScope, SettingsSource } from './configured-hook.ts';

/** An error in a settings file as a whole, or in an entry that could not be loaded as a hook. */
export interface SettingsProblem {
  /**
   * `unreadable` means that ungated could not read the file. The other kinds describe what Claude Code does with it.
   */
  kind: 'unreadable' | 'file-dropped' | 'entry-ignored' | 'hooks-disabled';
  /** Set for problems that a dedicated audit check reports. */
  subject?: 'plugin' | 'plugin-agent' | 'mod';
  source: SettingsSource;
  message: string;
  fix: string;
  /** For an `unreadable` problem, the cause without the rest of `message`. */
  reason?: string;
  /**
   * The message to use if the release is unknown. It is set if older releases drop the file because of this problem.
   */
  olderReleaseMessage?: string;
  /** Whether the settings are valid, but the hooks come from a source that ungated cannot read. */
  isUnobservable?: boolean;
  /** Whether the problem disables, or may disable, a gate. */
  affectsGate: boolean;
}

/** A rule of `permissions.deny` or `permissions.ask`. */
export interface ConfiguredRule {
  behavior: 'deny' | 'ask';
  rule: string;
  source: SettingsSource;
  /** The base directory for a path pattern with one leading slash. It defaults to the session's working directory. */
  root?: string;
}

/** The value of `allowedHttpHookUrls` or `httpHookAllowedEnvVars` in one file. */
export interface AllowList {
  entries: string[];
  source: SettingsSource;
}

/** The settings, other than hooks, that apply to a session. */
export interface SessionSettings {
  env: Record<string, string>;
  rules: ConfiguredRule[];
  httpUrlAllowLists: AllowList[];
  httpEnvVarAllowLists: AllowList[];
  /** The paths of the settings files that the session loads. */
  loadedFiles: string[];
}

export interface ProjectSettings extends SessionSettings {
  directory: string;
  /**
   * The gates of ancestor directories, or of a worktree's main checkout, that a session in `directory` does not load.
   */
  unloadedGates: ConfiguredHook[];
}

/** The current hook configuration. It is not evidence of the configuration at the time of a past call. */
export interface Settings extends SessionSettings {
  /** The hooks that Claude Code would run. */
  hooks: ConfiguredHook[];
  /** The hooks that are defined but are disabled or belong to a dropped file. */
  inactiveHooks: ConfiguredHook[];
  files: { file: string; scope: SettingsScope; projectDir?: string; isDropped: boolean }[];
  problems: SettingsProblem[];
  cleanupPeriodDays?: number;
  cleanupSource?: SettingsSource;
  /** The projects that were searched for settings, each with the merged settings for its sessions. */
  projects: ProjectSettings[];
  /** The expansion of `~`. It is undefined for a collected directory, whose hooks reference files on another host. */
  home?: string;
  /** The host's `~/.claude`. It is undefined if named files or a collected directory were read instead. */
  configDirectory?: string;
  /** The Claude Code release whose rules were used to interpret the files. */
  release: string;
  /** Returns the files whose hooks `otherRelease` loads and `release` does not, or the reverse. Unset for a witness record. */
  listReleaseDependentFiles?(otherRelease: string): string[];
}

/** Returns whether a problem reports a plugin's mod. */
export const isModProblem = ({ subject }: SettingsProblem): boolean => subject === 'mod';
