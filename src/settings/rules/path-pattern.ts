import { posix } from 'node:path';
import ignore from 'ignore';
import { asObject } from '../../transcript/json.ts';
import { estimateBacktrackingSteps } from '../../util/backtracking.ts';
import type { RuleMatch, RuleQuery } from './rule.ts';

/** Above this step count, the regular expressions of the `ignore` package could backtrack excessively. */
const MAX_STEP_COUNT = 1e8;
const HOME_DIRECTORY_PATTERN = /^(?:\/[a-z])?\/(?:(?:home|Users)\/[^/]+|root(?=\/|$))/;

/** Converts a Windows path such as `C:\a` to the form that rules use, `/c/a`. */
const toPosixPath = (path: string): string =>
  /^[a-z]:[\\/]/i.test(path) ? `/${path[0]?.toLowerCase()}${path.slice(2).replaceAll('\\', '/')}` : path;

/** Returns the file path in the `input` of a file tool. */
export function findInputFilePath(input: unknown): string | undefined {
  const { file_path, notebook_path } = asObject(input) ?? {};
  const path = file_path ?? notebook_path;
  return typeof path === 'string' ? path : undefined;
}

/** Infers the home directory from `cwd`, because the transcript and the settings may come from different hosts. */
function inferHomeDirectory({ cwd = '', home }: RuleQuery): string | undefined {
  return home !== undefined && cwd.startsWith(home)
    ? home
    : (HOME_DIRECTORY_PATTERN.exec(toPosixPath(cwd))?.[0] ?? home);
}

/**
 * Matches `file` against the path pattern `content`, which has case-insensitive `.gitignore` syntax: there is no brace
 * expansion, and `[id]` is a character class. `//` is relative to the file system root, `~/` to the home directory, `/`
 * to `permissionRule.root`, and any other pattern to `query.cwd`. A permission rule, unlike an `if` filter, matches
 * `src/**` at any depth.
 */
export function matchPathPattern(
  content: string,
  file: string,
  query: RuleQuery,
  permissionRule?: { root?: string },
): RuleMatch {
  const [, prefix = '', glob = ''] = /^(\/\/|~\/|\.?\/)?(.*)$/s.exec(content) ?? [];
  const baseDirectory =
    prefix === '//'
      ? '/'
      : prefix === '~/'
        ? inferHomeDirectory(query)
        : (prefix === '/' && permissionRule?.root) || query.cwd;
  // The last wildcard can end at only one offset, so it adds no backtracking.
  const wildcardCount = glob.split(/\*+/).length - 1;
  if (
    baseDirectory === undefined ||
    estimateBacktrackingSteps(Math.max(wildcardCount - 1, 1), file.length) > MAX_STEP_COUNT
  )
    return 'maybe';
  const expandedPath = toPosixPath(file).replace(/^~(?=\/)/, () => toPosixPath(inferHomeDirectory(query) ?? '~'));
  const relativePath = posix.relative(
    toPosixPath(baseDirectory),
    posix.resolve(toPosixPath(query.cwd ?? '/'), expandedPath),
  );
  if (!ignore.isPathValid(relativePath)) return 'no';
  const isAnchored = prefix !== '' && prefix !== './';
  const gitignoreLine = isAnchored ? `/${glob}` : permissionRule ? glob.replace(/^([^/]+)\/\*\*$/, '$1') : glob;
  try {
    return ignore().add(gitignoreLine).ignores(relativePath) ? 'yes' : 'no';
  } catch {
    return 'no';
  }
}
