import { existsSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Host } from '../../settings/host.ts';
import type { Settings } from '../../settings/settings.ts';
import { resolveSymlinks } from '../../util/resolve-symlinks.ts';
import { CommandError } from '../io.ts';
import {
  addGateTiming,
  addRetentionDays,
  addSessionHooks,
  hasSessionHookLauncher,
  removeGateTiming,
  removeSessionHooks,
  upgradeTimingWrappers,
} from './edit-settings.ts';
import { runsHooksInPowerShell } from './hook-shell.ts';
import { appendJsonMember } from './json-edits.ts';
import { createLocalLauncher, createPortableLauncher, getLauncherPaths, type Launcher } from './launcher.ts';
import type { SetupOptions } from './options.ts';
import { getSettingsPath, planRetention, RETENTION_DAYS, type RetentionPlan } from './retention.ts';
import type { GuardSelection } from './select-guards.ts';
import { readSettingsFile, type SettingsFile } from './settings-file.ts';

export interface SetupPlan {
  options: SetupOptions;
  file: SettingsFile;
  /** Whether a symbolic link leads out of the project, or for the user scope out of the configuration directory. */
  hasExternalTarget: boolean;
  /** The new content of the settings file. */
  text: string;
  /** The launcher, if `text` refers to it. */
  launcher?: Launcher;
  /** The launcher's files that no hook refers to after the change. */
  stalePaths?: string[];
  retention?: RetentionPlan;
  /** Whether Claude Code runs hooks in PowerShell, in which case timing wrappers are removed. */
  usesPowerShell?: boolean;
  /** The decisions of `--fail-closed`. */
  guardSelection?: GuardSelection;
}

/** Plans the change to the settings file of `options.scope`. `settings` are the settings as loaded before it. */
export function planSetup(options: SetupOptions, projectDirectory: string, host: Host, settings: Settings): SetupPlan {
  const { scope, remove, timeGates } = options;
  const file = readSettingsFile(getSettingsPath(scope, projectDirectory, host));
  const rootDirectory = resolveSymlinks(scope === 'user' ? dirname(file.path) : projectDirectory);
  const hasExternalTarget = !file.targetPath.startsWith(
    rootDirectory.endsWith(sep) ? rootDirectory : rootDirectory + sep,
  );
  const basePlan = { options, file, hasExternalTarget };
  const isBlank = file.text.trim() === '';

  if (remove) {
    const untimedText = isBlank ? file.text : removeGateTiming(file.text);
    if (timeGates || isBlank) return { ...basePlan, text: untimedText };
    const stalePaths = Object.values(getLauncherPaths(file.path, host)).filter((path) => existsSync(path));
    return { ...basePlan, text: removeSessionHooks(untimedText), stalePaths };
  }

  const usesPowerShell = runsHooksInPowerShell(host, { ...settings.env, ...settings.projects[0]?.env });
  if (timeGates && usesPowerShell)
    throw new CommandError(
      'nothing was changed: Git Bash was not found, so Claude Code runs hooks in PowerShell, which cannot parse the wrapper of --time-gates. Install Git for Windows, or run setup without --time-gates',
    );
  const launcher =
    scope === 'project' ? createPortableLauncher(projectDirectory, host) : createLocalLauncher(file.path, host);
  const copyDirectory = scope === 'project' ? undefined : getLauncherPaths(file.path, host).copyDirectory;
  let text = addSessionHooks(isBlank ? '{}\n' : file.text, launcher.command, host.platform, copyDirectory);
  // In PowerShell a wrapped gate fails with a syntax error, which lets every call run.
  text = usesPowerShell ? removeGateTiming(text) : upgradeTimingWrappers(text);
  if (timeGates) text = addGateTiming(text);
  const retention = planRetention(scope, projectDirectory, host, settings);
  if (retention.shouldSet) text = addRetentionDays(text, RETENTION_DAYS);
  const usesLauncher = hasSessionHookLauncher(text, launcher.command);
  return { ...basePlan, text, launcher: usesLauncher ? launcher : undefined, retention, usesPowerShell };
}

/** Returns `plan` with `"onFailure": "block"` added to the selected guards. No other edit moves a PreToolUse hook. */
export function addFailClosedChanges(plan: SetupPlan, guardSelection: GuardSelection): SetupPlan {
  const text = guardSelection.decisions
    .filter((decision) => decision.action === 'add')
    .reduce((currentText, { path }) => appendJsonMember(currentText, path, 'onFailure', 'block'), plan.text);
  return { ...plan, text, guardSelection };
}
