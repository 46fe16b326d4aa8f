import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const CONFIG_FILE_NAME = '.ungated.json';

/** Returns the path of the nearest `.ungated.json` in `directory` or its ancestors. */
export function findConfigFile(directory: string): string | undefined {
  const file = join(directory, CONFIG_FILE_NAME);
  if (existsSync(file)) return file;
  return dirname(directory) === directory ? undefined : findConfigFile(dirname(directory));
}

/** Returns the `.ungated.json` files in the directories above that of `file`, nearest first. */
export function listAncestorConfigFiles(file: string): string[] {
  const parentDirectory = dirname(dirname(file));
  const ancestorFile = parentDirectory === dirname(file) ? undefined : findConfigFile(parentDirectory);
  return ancestorFile ? [ancestorFile, ...listAncestorConfigFiles(ancestorFile)] : [];
}
