import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isGateEvent } from '../transcript/gate-events.ts';
import type { ConfiguredHook } from './configured-hook.ts';
import { findBashTestInDash } from './dash-scripts.ts';
import { formatHookCommand } from './hook-command.ts';
import { getConfigDirectory, type Host } from './host.ts';
import { type HookTarget, inspectTarget, MAX_SCRIPT_BYTES, type TargetSearchContext } from './inspect-target.ts';
import {
  type InvocationList,
  type KnownVariables,
  listDirectInvocations,
  listShellInvocations,
} from './invocations.ts';
import { findMissingDependencies, type MissingDependency } from './script-dependencies.ts';
import { getSessionEnv } from './session-settings.ts';
import type { Settings } from './settings.ts';

/** The result of inspecting the files and programs that one hook references. */
export interface HookInspection {
  hook: ConfiguredHook;
  /** The referenced files and programs. A global hook has one target for each distinct path in the projects. */
  targets: HookTarget[];
  /** The missing dependencies of the hook's scripts. They are computed only for gates. */
  missingDependencies: MissingDependency[];
  /** Whether the shell would split a path in the command if the project directory contained a space. */
  splitsOnSpace: boolean;
  /** Set if dash would run a `[[` test: in `script`, or in the hook's command if `script` is undefined. */
  bashTest?: { script?: string };
  /** The operating system that runs the hook. It is undefined if the hook's files were not inspected. */
  platform?: NodeJS.Platform;
  /** The reason that part or all of the hook could not be checked. */
  uncheckedReason?: string;
}

/**
 * Inspects the files that hooks reference, without executing anything. The hooks of dropped files are included, so that
 * one pass reports all of a file's errors. Global hooks are inspected in each of `projects` that still exists.
 */
export function inspectHooks(
  settings: Settings,
  host: Host,
  projects: readonly string[] = settings.projects.map(({ directory }) => directory),
): HookInspection[] {
  const existingProjectDirectories = projects.filter((directory) => existsSync(directory));
  const droppedFiles = new Set(settings.files.filter((file) => file.isDropped).map(({ file }) => file));
  const hooks = [...settings.hooks, ...settings.inactiveHooks.filter(({ source }) => droppedFiles.has(source.file))];
  return hooks.map((hook) => {
    const projectDirectories = hook.projectDir
      ? [hook.projectDir]
      : existingProjectDirectories.filter((directory) => !hook.excludedProjects?.includes(directory));
    return inspectHook(hook, projectDirectories, settings, host);
  });
}

/**
 * Returns whether the hook is known to have no plugin root. A skill also has a root, and a file passed with
 * `--settings` may belong to a plugin unless its name ends in `settings.json` or `settings.local.json`.
 */
export const isOutsidePlugins = ({ pluginRoot, source }: ConfiguredHook): boolean =>
  !pluginRoot &&
  source.scope !== 'skill' &&
  (source.scope !== 'named' || /settings(?:\.local)?\.json$/.test(source.file));

function inspectHook(hook: ConfiguredHook, projects: string[], settings: Settings, host: Host): HookInspection {
  const { handler, pluginRoot } = hook;
  const inspection: HookInspection = { hook, targets: [], missingDependencies: [], splitsOnSpace: false };
  if (handler.type === 'http') return { ...inspection, uncheckedReason: 'ungated does not contact its server' };
  if (handler.type === 'mcp_tool') return { ...inspection, uncheckedReason: 'ungated does not start its MCP server' };
  if (handler.type !== 'command') return inspection;
  if (settings.home === undefined) return { ...inspection, uncheckedReason: 'its files are on another computer' };
  if (handler.shell === 'powershell' || /^"?([A-Za-z]:\\|%\w+%)| "?([A-Z]:\\|%\w+%\\)/.test(handler.command)) {
    return { ...inspection, uncheckedReason: 'it is written for a Windows shell' };
  }

  const listInvocations = (variables: KnownVariables): InvocationList =>
    handler.args
      ? listDirectInvocations([handler.command, ...handler.args], variables)
      : listShellInvocations(handler.command, variables);
  inspection.platform = host.platform;
  const configDirectory = getConfigDirectory(host);
  const visitedInvocationKeys = new Set<string>();
  const visitedEnvironments = new Set<string>();
  for (const projectDirectory of projects.length > 0 ? projects : [undefined]) {
    const env = getSessionEnv(settings, projectDirectory);
    const isProjectIndependent =
      !formatHookCommand(hook).includes('PROJECT_DIR') && !inspection.targets.some(({ isRelative }) => isRelative);
    if (isProjectIndependent && visitedEnvironments.has(JSON.stringify(env))) continue;
    visitedEnvironments.add(JSON.stringify(env));
    const variables = {
      HOME: host.home,
      CLAUDE_CONFIG_DIR: host.env.CLAUDE_CONFIG_DIR,
      ...env,
      CLAUDE_PROJECT_DIR: projectDirectory,
      CLAUDE_PLUGIN_DATA: hook.plugin?.dataDir,
      CLAUDE_PLUGIN_ROOT: isOutsidePlugins(hook) ? '' : pluginRoot,
    };
    const rootDirectories = pluginRoot
      ? [pluginRoot]
      : [...(projectDirectory ? [join(projectDirectory, '.claude'), projectDirectory] : []), configDirectory];
    const searchContext: TargetSearchContext = {
      variables,
      searchPath: env.PATH ?? host.env.PATH,
      platform: host.platform,
      scriptDirectories: [
        ...rootDirectories.flatMap((root) => [join(root, 'hooks'), join(root, 'scripts')]),
        dirname(hook.source.file),
      ],
    };
    const { invocations, uncheckedReason } = listInvocations(variables);
    inspection.uncheckedReason ??= uncheckedReason;
    for (const invocation of invocations) {
      const { word, directory, role } = invocation;
      const isDirectoryIndependent = word.startsWith('/') || (role === 'program' && !word.includes('/'));
      const key = JSON.stringify([
        word,
        role,
        isDirectoryIndependent || [directory, projectDirectory],
        searchContext.searchPath,
      ]);
      if (visitedInvocationKeys.has(key)) continue;
      visitedInvocationKeys.add(key);
      const target = inspectTarget(invocation, searchContext);
      inspection.targets.push(target);
      if (isGateEvent(hook.event) && !invocation.mayHaveCustomPath && target.state.kind === 'valid')
        inspection.missingDependencies.push(...findMissingDependencies(target, searchContext));
    }
  }

  const needsProject = formatHookCommand(hook).includes('CLAUDE_PROJECT_DIR') && projects.length === 0;
  if (needsProject && inspection.targets.some(({ state }) => state.kind === 'unknown')) {
    inspection.uncheckedReason ??= "it needs CLAUDE_PROJECT_DIR, and this file is in no project's .claude directory";
  }
  for (const { state, word, isOptional, isTextTruncated } of inspection.targets) {
    if (state.kind === 'unknown') inspection.uncheckedReason ??= state.reason;
    else if (state.kind !== 'valid' && isOptional)
      inspection.uncheckedReason ??= `${word} cannot run, but the command may handle that`;
    else if (isTextTruncated && isGateEvent(hook.event))
      inspection.uncheckedReason ??= `only the first ${MAX_SCRIPT_BYTES / 1024} KiB of ${word} were read`;
  }
  if (host.platform !== 'win32' && !handler.args && !handler.shell)
    inspection.bashTest = findBashTestInDash(handler.command, inspection.targets);
  inspection.splitsOnSpace = listInvocations({ CLAUDE_PROJECT_DIR: '/with space' }).invocations.some(
    ({ word }) => word === '/with',
  );
  return inspection;
}
