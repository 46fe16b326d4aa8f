import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isGateEvent } from '../../transcript/gate-events.ts';
import type { Plugin } from '../configured-hook.ts';
import { isObject } from '../document.ts';
import { isModProblem, type SettingsProblem } from '../settings.ts';
import { PluginFinder, type PluginLocation } from './find-plugin.ts';
import { listDirectoryEntries } from './list-directory.ts';
import { findPolicyViolation } from './marketplace-policy.ts';
import { formatModMessage } from './mods.ts';
import {
  createUnreadableLayer,
  getSettingsSource,
  isManagedFile,
  type Layer,
  mergeLayerEntries,
} from './read-layer.ts';
import { PLUGIN_MANIFEST_PATH, type PluginFiles, type PluginLoadError, readPlugin } from './read-plugin.ts';
import { listSyncedPlugins, SYNCED_MARKETPLACE_NAME } from './synced-plugins.ts';

/** The marketplace name of a plugin that is installed by copying it into a `skills` directory. */
const SKILLS_MARKETPLACE_NAME = 'skills-dir';

export interface PluginLayers {
  plugins: Layer[];
  /** The layers of the plugins that managed settings enable. */
  managedPlugins: Layer[];
}

/**
 * Creates a function that returns the layers of the plugins that a session loads. Each plugin is read once, and
 * projects with the same load result for it share its layers.
 */
export function createPluginReader(pluginsDirectory: string, release: string, isCollected: boolean) {
  const finder = new PluginFinder(pluginsDirectory, isCollected);
  const syncedPlugins = listSyncedPlugins(pluginsDirectory);
  const [pluginFilesCache, layerCache] = [new Map<string, PluginFiles>(), new Map<string, Layer[]>()];

  return async (settingsLayers: Layer[], skillDirectories: string[], projectDir?: string): Promise<PluginLayers> => {
    const enabledStates = new Map(mergeLayerEntries(settingsLayers, 'enabledPlugins'));
    const managedLayers = settingsLayers.filter(isManagedFile);
    const managedEnabledStates = new Map(mergeLayerEntries(managedLayers, 'enabledPlugins'));
    const enabledIds = [...enabledStates].flatMap(([id, enabledState]) => (enabledState === false ? [] : [id]));
    const locations = new Map(enabledIds.map((id) => [id, finder.findPlugin(id, projectDir)]));
    for (const directory of skillDirectories) {
      for (const { name } of listDirectoryEntries(directory).filter(({ name }) =>
        existsSync(join(directory, name, PLUGIN_MANIFEST_PATH)),
      )) {
        locations.set(`${name}@${SKILLS_MARKETPLACE_NAME}`, { root: join(directory, name) });
      }
    }

    for (const [id] of syncedPlugins) locations.delete(id);
    // The shared project settings cannot turn off syncing.
    const isSyncDisabled = settingsLayers.some(
      ({ scope, values }) => scope !== 'project' && values.syncClaudeAiPlugins === false,
    );

    const pluginLayers: PluginLayers = {
      plugins: enabledIds.length > 0 ? [...finder.unreadableLayers] : [],
      managedPlugins: [],
    };
    for (const [id, location] of [...locations, ...(isSyncDisabled ? [] : syncedPlugins)]) {
      const pluginKey = JSON.stringify([id, location?.root]);
      const pluginFiles =
        pluginFilesCache.get(pluginKey) ??
        (location ? await readPlugin(location, release) : createMissingPluginFiles(id, pluginsDirectory, isCollected));
      pluginFilesCache.set(pluginKey, pluginFiles);
      if ((enabledStates.get(id) ?? pluginFiles.manifest.defaultEnabled) === false) continue;
      const loadError =
        pluginFiles.loadError ??
        (location && findSettingsLoadError(id, location, pluginFiles, settingsLayers, enabledStates));
      const variantKey = JSON.stringify([pluginKey, loadError]);
      const plugin = {
        id,
        dataDir: join(pluginsDirectory, 'data', id.replace(/[^\w-]/g, '-')),
        options: getPluginOptions(id, settingsLayers),
      };
      const layers = layerCache.getOrInsertComputed(variantKey, () =>
        createPluginLayers(pluginFiles, plugin, loadError),
      );
      pluginLayers[managedEnabledStates.get(id) === true ? 'managedPlugins' : 'plugins'].push(...layers);
    }
    return pluginLayers;
  };
}

function createMissingPluginFiles(id: string, pluginsDirectory: string, isCollected: boolean): PluginFiles {
  if (!isCollected || /@(builtin|inline)$/.test(id)) return { layers: [], manifest: {} };
  const layer = createUnreadableLayer(
    { file: pluginsDirectory, scope: 'plugin' },
    `the enabled plugin ${id} was not collected`,
  );
  const fix = 'Collect the plugins directory along with settings.json.';
  return {
    layers: [{ ...layer, problems: layer.problems.map((problem) => ({ ...problem, fix, affectsGate: false })) }],
    manifest: {},
  };
}

/** Returns a load error that is caused by `settingsLayers` rather than by the plugin's files. */
function findSettingsLoadError(
  id: string,
  { marketplaceSource, isNotInstalled }: PluginLocation,
  { manifest }: PluginFiles,
  settingsLayers: Layer[],
  enabledStates: Map<string, unknown>,
): PluginLoadError | undefined {
  const policyViolation =
    marketplaceSource && findPolicyViolation(marketplaceSource, settingsLayers.filter(isManagedFile));
  if (policyViolation) return policyViolation;
  const layer = settingsLayers.findLast(({ values }) => isObject(values.enabledPlugins) && id in values.enabledPlugins);
  if (!layer) return undefined;
  const source = getSettingsSource(layer, ['enabledPlugins', id]);
  if (enabledStates.get(id) !== true) return { source, cause: 'only true turns a plugin on', fix: 'Set it to true.' };
  if (isNotInstalled) return { source, cause: 'it is not installed', fix: `Run: claude plugin install ${id}` };
  const marketplaceName = id.slice(id.indexOf('@') + 1);
  const missingDependency = [manifest.dependencies ?? []]
    .flat()
    .map((dependency) =>
      isObject(dependency) ? `${dependency.name}@${dependency.marketplace ?? marketplaceName}` : String(dependency),
    )
    .map((dependency) =>
      dependency.includes('@') ? dependency.split('@', 2).join('@') : `${dependency}@${marketplaceName}`,
    )
    .find((dependency) => enabledStates.get(dependency) !== true);
  return missingDependency
    ? {
        source,
        cause: `it depends on ${missingDependency}, which is not enabled`,
        fix: `Install and enable ${missingDependency}.`,
      }
    : undefined;
}

/**
 * Returns the options of the plugin `id`. Project and local settings cannot set them, and the defaults in the manifest
 * are not passed to hooks.
 */
function getPluginOptions(id: string, settingsLayers: Layer[]): Plugin['options'] {
  const optionEntries = settingsLayers
    .filter(({ scope }) => scope !== 'project' && scope !== 'local')
    .map((layer) => new Map(mergeLayerEntries([layer], 'pluginConfigs')).get(id))
    .flatMap((config) => (isObject(config) && isObject(config.options) ? Object.entries(config.options) : []));
  return Object.fromEntries(optionEntries);
}

function createPluginLayers({ layers }: PluginFiles, plugin: Plugin, loadError: PluginLoadError | undefined): Layer[] {
  // A synced plugin loads only in a session that is signed in to the account that it belongs to.
  const isUnconfirmed = plugin.id.endsWith(`@${SYNCED_MARKETPLACE_NAME}`) || undefined;
  const pluginLayers = layers.map((layer) => ({
    ...layer,
    hooks: layer.hooks.map((hook) => ({ ...hook, plugin, isUnconfirmed })),
    problems: layer.problems.map((problem) =>
      isModProblem(problem) ? { ...problem, message: formatModMessage(plugin.id) } : problem,
    ),
  }));
  const hasMod = pluginLayers.some(({ problems }) => problems.some(isModProblem));
  const hooks = pluginLayers.flatMap((layer) => layer.hooks);
  if (!loadError || (hooks.length === 0 && !hasMod)) return pluginLayers;
  const problem: SettingsProblem = {
    kind: 'file-dropped',
    subject: 'plugin',
    source: loadError.source,
    message: `Claude Code does not load the plugin ${plugin.id}, or any of its hooks: ${loadError.cause}.`,
    fix: loadError.fix,
    affectsGate: hasMod || hooks.some(({ event }) => isGateEvent(event)),
  };
  return pluginLayers.map(
    (layer, index): Layer => ({
      ...layer,
      isDropped: true,
      problems: [...(index === 0 ? [problem] : []), ...layer.problems.filter((other) => !isModProblem(other))],
    }),
  );
}
