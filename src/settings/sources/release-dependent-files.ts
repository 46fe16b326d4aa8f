import { hasReleaseFeature, type ReleaseFeature } from '../../transcript/releases.ts';
import { isManagedFile, type Layer } from './read-layer.ts';

/** The features that determine whether Claude Code loads the hooks of a settings file. */
const LOADING_FEATURES: ReleaseFeature[] = [
  'unknownEventIgnored',
  'malformedEntryIgnored',
  'onFailure',
  'userDisableAllHooksPrecedence',
];

const getFeatureKey = (release: string): string =>
  LOADING_FEATURES.filter((feature) => hasReleaseFeature(release, feature)).join();

/** Returns a function that lists the files of `layers` which another release loads differently from `loadedRelease`. */
export function createReleaseDependentFileLookup(
  layers: Layer[],
  loadedRelease: string,
): (release: string) => string[] {
  const filesByFeatureKey = new Map<string, string[]>([[getFeatureKey(loadedRelease), []]]);
  const isLoadedDifferently = (layer: Layer, release: string) => {
    if (!layer.pluginRoot && !isManagedFile(layer) && layer.isDroppedIn?.(release) === !layer.isDropped) return true;
    return (
      layer.scope === 'project' &&
      layer.values.disableAllHooks === false &&
      layers.some(({ scope, values }) => scope === 'user' && values.disableAllHooks === true) &&
      hasReleaseFeature(release, 'userDisableAllHooksPrecedence') !==
        hasReleaseFeature(loadedRelease, 'userDisableAllHooksPrecedence')
    );
  };
  return (release) =>
    filesByFeatureKey.getOrInsertComputed(getFeatureKey(release), () =>
      layers.filter((layer) => isLoadedDifferently(layer, release)).map(({ file }) => file),
    );
}
