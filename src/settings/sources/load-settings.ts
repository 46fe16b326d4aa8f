import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { getReleaseRank, RELEASES } from '../../transcript/releases.ts';
import type { SettingsScope } from '../configured-hook.ts';
import { getConfigDirectory, getManagedDirectory, type Host } from '../host.ts';
import { readSettingsDocument } from '../read-document.ts';
import type { Settings } from '../settings.ts';
import { inspectCheckout } from './checkout.ts';
import { readFrontMatterLayers } from './front-matter-layers.ts';
import { listDirectoryEntries } from './list-directory.ts';
import { mergeLayers } from './merge-layers.ts';
import { createPluginReader } from './plugin-layers.ts';
import type { LayerOrigin } from './read-hooks.ts';
import { createUnobservablePolicyProblem, createUnreadableLayer, type Layer, readLayer } from './read-layer.ts';
import type { LayerStack } from './stack.ts';

export interface SettingsRequest extends Host {
  /** The files to read instead of the host's settings. */
  files?: readonly string[];
  /** A copy of a user's `~/.claude` to read instead of the host's settings. No file outside it is read. */
  collectedDirectory?: string;
  /** The project directories whose settings are read in addition to the host's settings. */
  projects?: readonly string[];
  /**
   * The user's Claude Code release, which determines default values and which errors drop a file. It defaults to the
   * newest verified release.
   */
  release?: string;
  /** Returns whether the session loads settings of `scope`, as `--setting-sources` selects. By default it loads all. */
  loadsScope?: (scope: SettingsScope) => boolean;
}

/**
 * Loads the current hook configuration without executing anything. An invalid file is reported in `problems` and never
 * causes an exception.
 */
export async function loadSettings(request: SettingsRequest): Promise<Settings> {
  const release = request.release && getReleaseRank(request.release) >= 0 ? request.release : RELEASES.newestVerified;
  const [baseStack, projectStacks] = await loadStacks(request, release);
  return {
    ...mergeLayers(baseStack, projectStacks, release),
    home: request.collectedDirectory ? undefined : request.home,
    configDirectory: request.collectedDirectory || request.files?.length ? undefined : getConfigDirectory(request),
  };
}

async function loadStacks(request: SettingsRequest, release: string): Promise<[LayerStack, LayerStack[]]> {
  if (!request.files?.length) return loadLocalStacks(request, release);
  const [namedStack, projectStacks] = await loadNamedStacks(request.files, request, release);
  if (!request.collectedDirectory) return [namedStack, projectStacks];
  // A collected directory contains no project settings, so `request.files` supplies them.
  const [collectedStack] = await loadLocalStacks(request, release);
  const addCollectedLayers = ({ projectDir, settingsLayers }: LayerStack): LayerStack => ({
    ...collectedStack,
    projectDir,
    settingsLayers: [...collectedStack.settingsLayers, ...settingsLayers],
  });
  return [addCollectedLayers(namedStack), projectStacks.map(addCollectedLayers)];
}

async function loadLocalStacks(request: SettingsRequest, release: string): Promise<[LayerStack, LayerStack[]]> {
  const { collectedDirectory, loadsScope = () => true } = request;
  const configDirectory = collectedDirectory ? resolve(collectedDirectory) : getConfigDirectory(request);
  const managedDirectory = collectedDirectory ? configDirectory : getManagedDirectory(request);
  // Projects can share files, as worktrees share those of the main checkout. The cache reads each file once.
  const layerCache = new Map<string, Promise<Layer[]>>();
  const readSettingsFile = (file: string, scope: SettingsScope, projectDir?: string) =>
    layerCache.getOrInsertComputed(file, async () =>
      loadsScope(scope) ? [(await readLayer({ file, scope, projectDir }, release)) ?? []].flat() : [],
    );
  const readFrontMatter = (root: string, projectDir?: string) =>
    layerCache.getOrInsertComputed(root, () => readFrontMatterLayers(root, { projectDir }, release));

  const userLayers = await readSettingsFile(join(configDirectory, 'settings.json'), 'user');
  const globalFrontMatterLayers = [
    ...(await readFrontMatter(configDirectory)),
    ...(await readFrontMatter(join(managedDirectory, '.claude'))),
  ];
  const managedLayers = [...(await readSettingsFile(join(managedDirectory, 'managed-settings.json'), 'managed'))];
  const dropInDirectory = join(managedDirectory, 'managed-settings.d');
  const onListError = (file: string, reason: string) =>
    managedLayers.push(createUnreadableLayer({ file, scope: 'managed' }, reason));
  for (const { name } of listDirectoryEntries(dropInDirectory, onListError)) {
    if (/^[^.].*\.json$/.test(name))
      managedLayers.push(...(await readSettingsFile(join(dropInDirectory, name), 'managed')));
  }
  managedLayers.push(...readServerPolicy(join(configDirectory, 'remote-settings.json')));

  const pluginsDirectory =
    (!collectedDirectory && request.env.CLAUDE_CODE_PLUGIN_CACHE_DIR) || join(configDirectory, 'plugins');
  const readPlugins = createPluginReader(pluginsDirectory, release, collectedDirectory !== undefined);
  const createStack = async (
    projectLayers: Layer[],
    frontMatterLayers: Layer[],
    projectDir?: string,
  ): Promise<LayerStack> => {
    const settingsLayers = [...userLayers, ...projectLayers, ...managedLayers];
    const skillDirectories = [configDirectory, ...(projectDir ? [join(projectDir, '.claude')] : [])].map((directory) =>
      join(directory, 'skills'),
    );
    const { plugins, managedPlugins } = await readPlugins(settingsLayers, skillDirectories, projectDir);
    return {
      projectDir,
      settingsLayers,
      extensionLayers: [...plugins, ...globalFrontMatterLayers, ...frontMatterLayers],
      managedPlugins,
    };
  };

  const loadProjectStack = async (projectDir: string): Promise<LayerStack> => {
    const { directories, mainWorktree = projectDir } = inspectCheckout(projectDir, resolve(request.home));
    // For a session started in the home directory, the project's settings files are the user's settings files.
    const isProjectDirectory = (directory: string) => join(directory, '.claude') !== configDirectory;
    const collectLayers = async (
      sourceDirectories: string[],
      readLayers: (root: string, directory: string) => Promise<Layer[]> | Layer[],
    ) =>
      (
        await Promise.all(
          [...new Set(sourceDirectories)].map((directory) => readLayers(join(directory, '.claude'), directory)),
        )
      ).flat();
    const readSharedSettings = (sourceDirectories: string[]) =>
      collectLayers(sourceDirectories.filter(isProjectDirectory), (root, directory) =>
        readSettingsFile(join(root, 'settings.json'), 'project', directory),
      );
    const localLayers = await collectLayers([projectDir, mainWorktree], (root, directory) =>
      readSettingsFile(join(root, 'settings.local.json'), 'local', directory),
    );
    const listMainWorktreeFallback = (path: string) =>
      existsSync(join(directories.at(-1) ?? projectDir, path)) ? [] : [mainWorktree];
    // A worktree without a .claude directory inherits the main checkout's skills and agents, but not its settings.
    const frontMatterLayers = await collectLayers(
      [...directories, ...listMainWorktreeFallback('.claude')].filter(isProjectDirectory),
      readFrontMatter,
    );
    const ancestorLayers = await readSharedSettings(
      [...directories, ...listMainWorktreeFallback('.claude/settings.json')].filter(
        (directory) => directory !== projectDir,
      ),
    );
    const stack = await createStack(
      [...(await readSharedSettings([projectDir])), ...localLayers],
      frontMatterLayers,
      projectDir,
    );
    return { ...stack, ancestorHooks: ancestorLayers.flatMap(({ hooks, isDropped }) => (isDropped ? [] : hooks)) };
  };

  const projectStacks: LayerStack[] = [];
  for (const directory of new Set(collectedDirectory ? [] : request.projects?.map((directory) => resolve(directory))))
    projectStacks.push(await loadProjectStack(directory));
  return [await createStack([], []), projectStacks];
}

/** Reads Claude Code's cache of the server-managed settings. Whether they apply depends on the signed-in account. */
function readServerPolicy(file: string): Layer[] {
  const document = readSettingsDocument(file);
  if (!document || 'failureReason' in document || Object.keys(document.value ?? {}).length === 0) return [];
  const origin = { file, scope: 'managed' as const };
  const problem = createUnobservablePolicyProblem(
    { ...origin, line: 1 },
    'Server-managed settings may replace the managed files',
    'this file',
  );
  return [{ ...createUnreadableLayer(origin, ''), problems: [problem] }];
}

async function loadNamedStacks(
  files: readonly string[],
  host: Host,
  release: string,
): Promise<[LayerStack, LayerStack[]]> {
  const layers: Layer[] = [];
  for (const file of new Map(files.map((path) => [resolve(path), path])).values()) {
    const origin: LayerOrigin = { file, scope: 'named', ...inferOwner(resolve(file), getConfigDirectory(host)) };
    layers.push((await readLayer(origin, release)) ?? createUnreadableLayer(origin, 'there is no such file'));
  }
  const createStack = (projectDir?: string): LayerStack => ({
    projectDir,
    settingsLayers: layers.filter((layer) => layer.projectDir === undefined || layer.projectDir === projectDir),
    extensionLayers: [],
    managedPlugins: [],
  });
  return [createStack(), [...new Set(layers.flatMap(({ projectDir }) => projectDir ?? []))].map(createStack)];
}

/** Infers from the path of `file`, which was passed with `--settings`, the project or plugin that it belongs to. */
function inferOwner(file: string, configDirectory: string): Pick<LayerOrigin, 'projectDir' | 'pluginRoot'> {
  const pathSuffix = `${basename(dirname(file))}/${basename(file)}`;
  if (pathSuffix === 'hooks/hooks.json' || pathSuffix === '.claude-plugin/plugin.json')
    return { pluginRoot: dirname(dirname(file)) };
  const claudeDirectoryOffset = file.lastIndexOf(`${sep}.claude${sep}`);
  if (claudeDirectoryOffset < 0) return {};
  const projectDir = file.slice(0, claudeDirectoryOffset) || sep;
  return join(projectDir, '.claude') === configDirectory ? {} : { projectDir };
}
