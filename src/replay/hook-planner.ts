import { dirname } from 'node:path';
import type { Call, Fault } from '../calls/model.ts';
import { getLaunchDirectory, getProjectDirectory } from '../calls/project-directory.ts';
import { computeHashSuffix, getHookName, getShortHookName } from '../hooks/name.ts';
import { isHookNamedBy } from '../hooks/normalize-command.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { getHttpLimits } from '../settings/rules/http-limits.ts';
import { findProjectSettings, getSessionEnv } from '../settings/session-settings.ts';
import type { Settings } from '../settings/settings.ts';
import type { HookInput } from './run/hook-input.ts';
import { canReplayHandler, DEFAULT_TIMEOUT_MS } from './run/run-hook.ts';

/** A hook and its execution parameters. Only `replacedHookNames` contains transcript data. */
export interface PlannedHook
  extends Pick<
    ConfiguredHook,
    'handler' | 'timeoutMs' | 'pluginRoot' | 'plugin' | 'asyncRewake' | 'bindResolvedPaths'
  > {
  name: string;
  event: HookInput['hook_event_name'];
  async?: boolean;
  failsClosed?: boolean;
  /** The reason why the settings forbid Claude Code to post to the hook's URL. */
  forbidden?: string;
  /** Undefined for a hook passed with `--command`. */
  source?: ConfiguredHook['source'];
  /** The value of `CLAUDE_PROJECT_DIR`. */
  projectDir: string;
  /** Differs from `projectDir` only after `/cd`, for a hook that belongs to no project. */
  workingDirectory: string;
  /** The `env` object from the settings. */
  env: Record<string, string>;
  callCount: number;
  /** The names of failed hooks that were matched to this hook although their recorded commands differ. */
  replacedHookNames: Set<string>;
}

export interface HookPlannerOptions {
  settings?: Settings;
  timeoutMs?: number;
  /** The working directory of every hook, if the user specified one. */
  projectDir?: string;
  /** The working directory of a hook that belongs to no project. */
  cwd: string;
}

/** Returns whether replaying the hook starts a process or sends a request. */
export const willRunHook = ({ handler, forbidden }: PlannedHook): boolean => canReplayHandler(handler) && !forbidden;

function applyHttpLimits(
  settings: Settings,
  hook: ConfiguredHook,
  sessionProjectDirectory: string | undefined,
): Partial<PlannedHook> {
  if (hook.handler.type !== 'http') return {};
  const { forbiddenBy, allowedEnvVars } = getHttpLimits(settings, hook, sessionProjectDirectory);
  const forbidden =
    forbiddenBy && `allowedHttpHookUrls in ${forbiddenBy.file}:${forbiddenBy.line} does not allow its URL`;
  return { handler: { ...hook.handler, allowedEnvVars }, forbidden };
}

/** Creates and caches one `PlannedHook` for each pair of configured hook and project, or of command and event. */
export class HookPlanner {
  private readonly variantsByHook = new Map<ConfiguredHook | string, Map<string | undefined, PlannedHook>>();
  private readonly options: HookPlannerOptions;

  constructor(options: HookPlannerOptions) {
    this.options = options;
  }

  listHooks(): PlannedHook[] {
    return [...this.variantsByHook.values()].flatMap((variants) => [...variants.values()]);
  }

  planCommandHook(command: string, event: string): PlannedHook {
    const { projectDir, cwd, timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    const name = getShortHookName(command);
    return this.getOrCreateHook(command, event, () => ({
      // The short name of inline code ends in a hash, which is unnecessary here because there is only one such hook.
      name: name.endsWith(computeHashSuffix(command)) ? '--command' : name,
      event: event as PlannedHook['event'],
      handler: { type: 'command', command },
      timeoutMs,
      projectDir: projectDir ?? cwd,
      workingDirectory: projectDir ?? cwd,
      env: {},
    }));
  }

  planConfiguredHook(hook: ConfiguredHook, call: Call, fault?: Fault): PlannedHook {
    const plannedHook = this.planSessionHook(hook, getProjectDirectory(call), getLaunchDirectory(call));
    if (fault?.notice.command && !isHookNamedBy(hook, fault.notice.command))
      plannedHook.replacedHookNames.add(fault.notice.hook);
    return plannedHook;
  }

  /** Plans `hook` for a session in `sessionDirectory` that was started in `launchDirectory`. */
  planSessionHook(
    hook: ConfiguredHook,
    sessionDirectory: string | undefined,
    launchDirectory: string | undefined,
  ): PlannedHook {
    const { projectDir, cwd, timeoutMs } = this.options;
    const settings = this.options.settings as Settings;
    // The session's working directory only selects among the projects that the user specified.
    const sessionProjectDirectory = findProjectSettings(settings, sessionDirectory)?.directory;
    const workingDirectory = projectDir ?? hook.projectDir ?? sessionProjectDirectory ?? cwd;
    // After `/cd`, a hook that belongs to no project keeps the launch directory as its `CLAUDE_PROJECT_DIR`.
    const launchProjectDirectory = findProjectSettings(settings, launchDirectory)?.directory;
    const hookProjectDirectory = projectDir ?? hook.projectDir ?? launchProjectDirectory ?? workingDirectory;
    return this.getOrCreateHook(hook, `${sessionProjectDirectory}\0${hookProjectDirectory}`, () => ({
      ...hook,
      // For a skill's hook, the skill directory is used as `pluginRoot`.
      pluginRoot: hook.pluginRoot ?? (hook.source.scope === 'skill' ? dirname(hook.source.file) : undefined),
      ...applyHttpLimits(settings, hook, sessionProjectDirectory),
      name: getHookName(hook),
      event: hook.event as PlannedHook['event'],
      timeoutMs: timeoutMs ?? hook.timeoutMs,
      projectDir: hookProjectDirectory,
      workingDirectory,
      env: getSessionEnv(settings, sessionProjectDirectory),
    }));
  }

  private getOrCreateHook(
    key: ConfiguredHook | string,
    variant: string | undefined,
    createHook: () => Omit<PlannedHook, 'callCount' | 'replacedHookNames'>,
  ): PlannedHook {
    return this.variantsByHook
      .getOrInsertComputed(key, () => new Map())
      .getOrInsertComputed(variant, () => ({ ...createHook(), callCount: 0, replacedHookNames: new Set<string>() }));
  }
}
