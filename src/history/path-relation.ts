/** How a changed path relates to a requested path. `ancestor` means that the changed path contains the requested one. */
export type PathRelation = 'same' | 'descendant' | 'ancestor';

/** Returns whether `name` matches `pattern`, in which `*` and `?` are wildcards, without exponential backtracking. */
export function matchesNameGlob(pattern: string, name: string): boolean {
  let [patternIndex, nameIndex, starIndex, retryIndex] = [0, 0, -1, 0];
  while (nameIndex < name.length) {
    const character = pattern[patternIndex];
    if (character === '*') [starIndex, retryIndex] = [patternIndex++, nameIndex];
    else if (character === '?' || character === name[nameIndex])
      [patternIndex, nameIndex] = [patternIndex + 1, nameIndex + 1];
    else if (starIndex < 0) return false;
    else [patternIndex, nameIndex] = [starIndex + 1, ++retryIndex];
  }
  return /^\**$/.test(pattern.slice(patternIndex));
}

export const isRelativePath = (path: string): boolean => !/^(?:[/\\~]|[a-z]:)/i.test(path);

/** Splits `path` into segments, in lower case if it is a Windows path. */
function splitPath(path: string): string[] {
  return (/^[a-z]:/i.test(path) ? path.toLowerCase() : path).replace(/\/$/, '').split('/');
}

/** Returns whether `changedPath` is literally `requestedPath` or a path below it. */
export function namesPath(changedPath: string, requestedPath: string): boolean {
  const relation = findPathRelation(changedPath, requestedPath, false);
  return relation === 'same' || relation === 'descendant';
}

/** Returns the relation of `changedPath` to `requestedPath`. If `isGlob` is true, `changedPath` can have wildcards. */
export function findPathRelation(
  changedPath: string,
  requestedPath: string,
  isGlob: boolean,
): PathRelation | undefined {
  const [changedSegments, requestedSegments] = [splitPath(changedPath), splitPath(requestedPath)];
  const { length } = requestedSegments;
  // Each value is a number of leading segments of `requestedPath` that the segments so far can match.
  let matchedCounts = [0];
  for (const [index, segment] of changedSegments.entries()) {
    const [minCount] = matchedCounts;
    if (minCount === undefined) return undefined;
    // Only a literal segment shows that `requestedPath` is a directory: `*/*.log` is not below `README.md`.
    if (matchedCounts.includes(length) && changedSegments[index - 1] === requestedSegments.at(-1)) return 'descendant';
    if (isGlob && segment === '**') {
      matchedCounts = Array.from({ length: length - minCount + 1 }, (_, offset) => minCount + offset);
      continue;
    }
    // The shell's wildcards do not match a leading dot, but those of `find -name`, which follow `**`, do.
    const matchesDotFiles = segment.startsWith('.') || changedSegments[index - 1] === '**';
    const matchesName = (name: string | undefined) =>
      name === segment ||
      (isGlob && !!name && (matchesDotFiles || !name.startsWith('.')) && matchesNameGlob(segment, name));
    matchedCounts = matchedCounts.filter((count) => matchesName(requestedSegments[count])).map((count) => count + 1);
  }
  if (matchedCounts.length === 0) return undefined;
  return matchedCounts.includes(length) ? 'same' : 'ancestor';
}
