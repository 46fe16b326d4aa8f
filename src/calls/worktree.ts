import type { Session } from './model.ts';
import { getProjectDirectory, type SessionEvent } from './project-directory.ts';

export interface Worktree {
  root: string;
  /** The repository's directory, or else the directory that is named after it and contains its worktrees. */
  repository: string;
  /** True if `repository` gives only the repository's name, and not its location. */
  isDetached: boolean;
}

const HOME = '(?:[a-z]:)?/(?:(?:home|users)/[^/]+|root)';
/** Codex is excluded, since its layout is `~/.codex/worktrees/ID/REPOSITORY`, which ends with the project's name. */
const TOOL_DIRECTORY = String.raw`(?:(?:\.(?!codex/)[\w-]+|\.config/[\w-]+)/worktrees|\.claude-worktrees|\.worktrees|conductor/workspaces)`;
/** Matches `~/.t3/worktrees/REPOSITORY/NAME` and the equivalent layouts of other tools. */
const DETACHED_LAYOUT_PATTERN = new RegExp(`^(${HOME}/${TOOL_DIRECTORY}/[^/]+)/[^/]+`, 'i');
/**
 * Matches `REPOSITORY/.claude/worktrees/NAME`, `REPOSITORY/.worktrees/NAME`, `REPOSITORY.worktrees/NAME` and
 * `REPOSITORY__worktrees/NAME`.
 */
const ATTACHED_LAYOUT_PATTERN = /^(.*?[^/])(?:\/\.claude\/worktrees|\/?\.worktrees|__worktrees)\/[^/]+/;

const findHomeDirectory = (path: string): string | undefined =>
  new RegExp(`^${HOME}`, 'i').exec(path.replaceAll('\\', '/'))?.[0];

/** Returns the worktree that contains `path`, from the worktree records of `session` or else from the path's layout. */
export function findWorktree(path: string, session?: Session): Worktree | undefined {
  const normalizedPath = path.replaceAll('\\', '/');
  for (const [root, origin] of session?.worktreeOrigins ?? []) {
    if (!`${normalizedPath}/`.startsWith(`${root.replaceAll('\\', '/')}/`)) continue;
    // `origin` can be a subdirectory of the repository, so a layout that names the repository takes precedence.
    const layout = findWorktree(root);
    if (layout && !layout.isDetached) return { ...layout, root };
    return { repository: origin, isDetached: false, ...findWorktree(origin), root };
  }
  const detachedMatch = DETACHED_LAYOUT_PATTERN.exec(normalizedPath);
  const [root, repository] = detachedMatch ?? ATTACHED_LAYOUT_PATTERN.exec(normalizedPath) ?? [];
  if (root === undefined || repository === undefined) return undefined;
  return {
    root: path.slice(0, root.length),
    repository: path.slice(0, repository.length),
    isDetached: detachedMatch !== null,
  };
}

const repositoryCache = new Map<string, string>();

/** Returns the repository if `directory` is in a worktree, and otherwise `directory`. It does not affect settings. */
export function getRepositoryDirectory(directory: string | undefined, session?: Session): string | undefined {
  if (directory === undefined) return undefined;
  if (session?.worktreeOrigins) return findWorktree(directory, session)?.repository ?? directory;
  return repositoryCache.getOrInsertComputed(directory, () => findWorktree(directory)?.repository ?? directory);
}

/** Returns the directory of the project under which `event` is listed and grouped. */
export const getEventRepository = (event: SessionEvent): string | undefined =>
  getRepositoryDirectory(getProjectDirectory(event), event.context.session);

/**
 * Maps the `repository` of each detached worktree to the repository's own directory, if exactly one project of
 * `sessions` in the same home directory has that name.
 */
export function findDetachedRepositories(sessions: readonly Session[]): Map<string, string> {
  const detachedDirectories = new Set<string>();
  const projectDirectories = new Set<string>();
  for (const session of sessions) {
    if (session.cwd === undefined) continue;
    const worktree = findWorktree(session.cwd, session);
    (worktree?.isDetached ? detachedDirectories : projectDirectories).add(worktree?.repository ?? session.cwd);
  }
  const getNameKey = (directory: string) => `${findHomeDirectory(directory)}\0${directory.split(/[/\\]/).at(-1)}`;
  const projectsByName = Map.groupBy(projectDirectories, getNameKey);
  return new Map(
    [...detachedDirectories].flatMap((directory) => {
      const [project, otherProject] = projectsByName.get(getNameKey(directory)) ?? [];
      return project && !otherProject ? [[directory, project] as const] : [];
    }),
  );
}
