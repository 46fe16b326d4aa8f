import { existsSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { listDirectoryEntries } from './sources/list-directory.ts';

const MIN_STEM_LENGTH = 3;
const MAX_SHORT_STEM_LENGTH = 5;

/** Returns the existing file most similar to the mistyped `path`. Searches `scriptDirectories` for a moved file. */
export function findNearestFile(path: string, scriptDirectories: string[]): string | undefined {
  const fileName = basename(path);
  const movedFile = scriptDirectories
    .map((directory) => join(directory, fileName))
    .find((candidate) => existsSync(candidate));
  const parentDirectory = findNearestPath(dirname(path), 0);
  const sameNameFile =
    parentDirectory && existsSync(join(parentDirectory, fileName)) ? join(parentDirectory, fileName) : undefined;
  const directories = parentDirectory ? [parentDirectory, ...scriptDirectories] : scriptDirectories;
  return (
    sameNameFile ?? movedFile ?? directories.map((candidate) => findNearestEntry(candidate, fileName)).find(Boolean)
  );
}

function findNearestPath(path: string, depth: number): string | undefined {
  if (existsSync(path)) return path;
  const parent = depth < 8 ? findNearestPath(dirname(path), depth + 1) : undefined;
  return parent && findNearestEntry(parent, basename(path));
}

function findNearestEntry(directory: string, name: string): string | undefined {
  if (name.length > 255) return undefined;
  let bestCandidate = { name: '', editDistance: Infinity };
  for (const entry of listDirectoryEntries(directory)) {
    const editDistance = computeTypoDistance(name.toLowerCase(), entry.name.toLowerCase());
    if (editDistance < bestCandidate.editDistance) bestCandidate = { name: entry.name, editDistance };
  }
  return bestCandidate.name && existsSync(join(directory, bestCandidate.name))
    ? join(directory, bestCandidate.name)
    : undefined;
}

/** Returns the edit distance between two file names, or Infinity if `requestedName` is not a typo of `existingName`. */
function computeTypoDistance(requestedName: string, existingName: string): number {
  const [requestedStem, existingStem] = [parse(requestedName).name, parse(existingName).name];
  if (requestedStem === existingStem) return requestedName === existingName ? 0 : 1;
  const editDistance = distance(requestedName, existingName);
  const stemLength = Math.min(requestedStem.length, existingStem.length);
  if (stemLength > MAX_SHORT_STEM_LENGTH) return editDistance <= stemLength / 3 ? editDistance : Infinity;
  // Short stems are often different words that are one edit apart, such as `gone` and `one`.
  if (stemLength < MIN_STEM_LENGTH) return Infinity;
  const isTransposition = editDistance === 2 && sortCharacters(requestedName) === sortCharacters(existingName);
  return isTransposition || (editDistance === 1 && requestedStem[0] === existingStem[0]) ? editDistance : Infinity;
}

const sortCharacters = (text: string): string => [...text].sort().join('');
