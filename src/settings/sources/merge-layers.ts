import { dirname } from 'node:path';
import { isGateEvent } from '../../transcript/gate-events.ts';
import type { ConfiguredHook } from '../configured-hook.ts';
import { isObject, isStringArray } from '../document.ts';
import { formatHookCommand } from '../hook-command.ts';
import type { AllowList, ConfiguredRule, ProjectSettings, SessionSettings, Settings } from '../settings.ts';
import { computeActiveLayers } from './active-layers.ts';
import { findEffectiveLayer, getSettingsSource, isManagedFile, type Layer, mergeLayerEntries } from './read-layer.ts';
import { createReleaseDependentFileLookup } from './release-dependent-files.ts';
import { type LayerStack, listStackLayers } from './stack.ts';

/** Merges `projectStacks` with `baseStack`, which applies to sessions outside all known projects. */
export function mergeLayers(baseStack: LayerStack, projectStacks: LayerStack[], release: string): Settings {
  const stacks = [baseStack, ...projectStacks];
  const layers = [...new Set(stacks.flatMap(listStackLayers))];
  const states = stacks.map((stack) => ({ ...stack, ...computeActiveLayers(stack, release) }));
  const [baseState, ...projectStates] = states;

  const listActiveHooks = (layer: Layer): ConfiguredHook[] => {
    if (layer.hooks.length === 0) return [];
    const listProjects = (isActive: boolean) =>
      projectStates.flatMap((state) =>
        state.activeLayers.has(layer) === isActive && state.projectDir ? [state.projectDir] : [],
      );
    if (!baseState?.activeLayers.has(layer)) {
      return listProjects(true).flatMap((projectDir) => layer.hooks.map((hook) => ({ ...hook, projectDir })));
    }
    const excludedProjects = listProjects(false);
    return excludedProjects.length > 0
      ? layer.hooks.map((hook): ConfiguredHook => ({ ...hook, excludedProjects }))
      : layer.hooks;
  };

  const disablingProblems = new Map(states.flatMap(({ problem }) => (problem ? [[problem.source.file, problem]] : [])));
  // Any session deletes the expired transcripts of every project on startup, so the shortest period takes effect.
  const getCleanupDays = (layer: Layer) => layer.values.cleanupPeriodDays as number;
  const [shortestPeriodLayer] = stacks
    .flatMap(({ settingsLayers }) => findEffectiveLayer(settingsLayers, 'cleanupPeriodDays') ?? [])
    .sort((a, b) => getCleanupDays(a) - getCleanupDays(b));
  return {
    hooks: layers.flatMap(listActiveHooks),
    inactiveHooks: layers
      .filter((layer) => !states.some(({ activeLayers }) => activeLayers.has(layer)))
      .flatMap(({ hooks }) => hooks),
    files: layers.map(({ file, scope, projectDir, isDropped }) => ({ file, scope, projectDir, isDropped })),
    problems: [...layers.flatMap(({ problems }) => problems), ...disablingProblems.values()],
    cleanupPeriodDays: shortestPeriodLayer && getCleanupDays(shortestPeriodLayer),
    cleanupSource: shortestPeriodLayer && {
      scope: shortestPeriodLayer.scope,
      file: shortestPeriodLayer.file,
      line: shortestPeriodLayer.getLine(['cleanupPeriodDays']),
    },
    ...computeSessionSettings(baseStack),
    projects: projectStacks.flatMap((stack): ProjectSettings[] =>
      stack.projectDir
        ? [{ directory: stack.projectDir, ...computeSessionSettings(stack), unloadedGates: listUnloadedGates(stack) }]
        : [],
    ),
    release,
    listReleaseDependentFiles: createReleaseDependentFileLookup(layers, release),
  };
}

function listUnloadedGates(stack: LayerStack): ConfiguredHook[] {
  const gates = stack.ancestorHooks?.filter(({ event }) => isGateEvent(event)) ?? [];
  if (gates.length === 0) return [];
  const loadedCommands = new Set(listStackLayers(stack).flatMap(({ hooks }) => hooks.map(formatHookCommand)));
  return gates.filter((hook) => !loadedCommands.has(formatHookCommand(hook)));
}

function computeSessionSettings(stack: LayerStack): SessionSettings {
  const { settingsLayers } = stack;
  const managedLayers = settingsLayers.filter(isManagedFile);
  const managedOnlyKey = 'allowManagedPermissionRulesOnly';
  const envEntries = mergeLayerEntries(settingsLayers, 'env').filter(([, value]) => typeof value !== 'object');
  const collectAllowLists = (key: string) =>
    settingsLayers.flatMap((layer): AllowList[] => {
      const entries = layer.values[key];
      return isStringArray(entries) ? [{ entries, source: getSettingsSource(layer, [key]) }] : [];
    });
  return {
    env: Object.fromEntries(envEntries.map(([name, value]) => [name, String(value)])),
    rules: (findEffectiveLayer(managedLayers, managedOnlyKey)?.values[managedOnlyKey] === true
      ? managedLayers
      : settingsLayers
    ).flatMap(listPermissionRules),
    httpUrlAllowLists: collectAllowLists('allowedHttpHookUrls'),
    httpEnvVarAllowLists: collectAllowLists('httpHookAllowedEnvVars'),
    loadedFiles: listStackLayers(stack).map(({ file }) => file),
  };
}

function listPermissionRules(layer: Layer): ConfiguredRule[] {
  const { permissions } = layer.values;
  const root = layer.scope === 'user' ? dirname(layer.file) : undefined;
  return (['deny', 'ask'] as const).flatMap((behavior) => {
    const rules: unknown[] = isObject(permissions) && Array.isArray(permissions[behavior]) ? permissions[behavior] : [];
    return rules.flatMap((rule, index) =>
      typeof rule === 'string'
        ? [{ behavior, rule, root, source: getSettingsSource(layer, ['permissions', behavior, index]) }]
        : [],
    );
  });
}
