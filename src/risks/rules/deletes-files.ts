import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { findCommandTargets } from '../command-targets.ts';
import { isDisposablePath, isTransientPath, listCreatedDirectories } from '../disposable-paths.ts';
import { type AccessedFile, isRemotePath, resolveCallPath } from '../effects.ts';
import type { RiskLevel } from '../level.ts';
import type { RiskMatch, RiskRule } from '../rule.ts';
import { computeDestructiveLevel, createTarget, type Target } from '../target.ts';

/** Matches the names of regular files, which are often passed to `rm -rf` although they are not directories. */
const REGULAR_FILE_PATTERN =
  /[^/]\.(?:[cm]?[jt]sx?|json[lc]?|md|txt|log|ya?ml|toml|py|go|rs|sh|zip|gz|tgz|png|html|css|bak|orig|out|conf|service)$/;
const DATABASE_FILE_PATTERN = /\.(?:db|sqlite3?|duckdb|rdb|tfstate)\*?$/;
const DATA_PATH_PATTERN = /(?:^|\/)(?:data|uploads|media|storage|backups?)(?:\/|$)|\.(?:sql|dump)(?:\.\w+)?$/;
/** Matches the root, a top-level or system directory, a home directory, its personal directories, and `.git`. */
const CRITICAL_PATH_PATTERN =
  /^(?:[a-z]:)?(?:\/[^/]*|\/(?:usr\/(?:bin|lib|local)|var\/(?:lib|www)))$|^(?:~|\$\{?HOME\}?|\/root|(?:[a-z]:)?\/(?:home|Users)\/[^/]+)(?:\/(?:\.ssh|\.gnupg|\.config|Documents|Desktop|Pictures|Library))?$|(?:^|\/)\.git(?:\/objects)?$/i;

export const deletesFilesRule: RiskRule = {
  name: 'deletes-files',
  level: 'medium',
  description: 'deletes files that are not build output or temporary',
  explanation: [
    'A delete removes files that may exist nowhere else. The rule covers directories, database files, and any file',
    'on another host. Build output, such as `node_modules` or `dist`, and temporary files are not reported.',
  ],
  levelDescription:
    '`high` for the project or a directory above it, `.git`, a home directory, a system directory, and a directory or data file on a production or shared host. ' +
    '`low` for a cache, logs, a worktree, test data, a local container, a directory that the same call created, and `git rm`, which Git can undo. Otherwise `medium`.',
  fix: 'Check what was deleted, and restore it from Git or a backup.',
  example: { matching: 'rm -rf src/legacy', nonMatching: 'rm -rf node_modules' },
  trigger:
    /\b(?:rm|rd|ri|del|erase|rmdir|rimraf|trash|shred|unlink|remove-item)\b|rmtree|rmsync|rm_rf|unlinksync|os\.remove|\s--?del(?:ete|\b)/,
  findMatches({ files, commands }, context) {
    const deletedFiles = files.filter(({ operation }) => operation === 'delete');
    if (deletedFiles.length === 0) return [];
    const { projectDirectory } = context;
    const isCreatedByCall = createCreationCheck(commands, projectDirectory);
    return deletedFiles.flatMap((file) => classifyDeletion(file, projectDirectory, isCreatedByCall(file)) ?? []);
  },
};

function classifyDeletion(file: AccessedFile, projectDirectory: string, isCreated: boolean): RiskMatch | undefined {
  const { command } = file;
  const program = getProgramName(command?.words[0]);
  const { path, hostTargets, isRemote } = locateFile(file);
  // The path is made relative because the project itself may be under a temporary directory or one named `build`.
  const isInProject = !isRemote && projectDirectory !== '' && `${path}/`.startsWith(`${projectDirectory}/`);
  const relativePath = isInProject ? path.slice(projectDirectory.length + 1) : path;
  // If the command also deletes `obj`, then `bin` is .NET build output.
  const isDotnetOutput = path.endsWith('/bin') && command?.words.some((word) => /(?:^|\/)obj\/?$/.test(word));
  // On a server, `.app` ends a domain name, not the name of a macOS application bundle.
  const isTransient = isTransientPath(isRemote ? path.replace(/\.app(?=\/|$)/, '') : relativePath);
  if (isDotnetOutput || isTransient || (program === 'rmdir' && !file.isRecursive)) return undefined;

  const isDatabase = DATABASE_FILE_PATTERN.test(path);
  const isDirectory = (file.isRecursive && !isDatabase && !REGULAR_FILE_PATTERN.test(path)) || file.path.endsWith('/*');
  if (!isDirectory && !isDatabase && !hostTargets.some(({ kind, scope }) => kind === 'host' || scope === 'shared'))
    return undefined;
  const createMatch = (level: RiskLevel): RiskMatch => {
    const scope = level === 'high' ? 'shared' : level === 'low' ? 'disposable' : 'unknown';
    return { file, level, targets: [...hostTargets, { kind: 'path', name: path, scope }] };
  };

  const isDisposable = isDisposablePath(relativePath);
  const containsProject = !isRemote && `${projectDirectory}/`.startsWith(`${path}/`);
  const hostLevel = computeDestructiveLevel(hostTargets);
  if (program === 'git' || hostLevel === 'low') return createMatch('low');
  // A session's own linked worktree is not the only copy of the project.
  if (containsProject && /[/.]worktrees\/[^/]+$/.test(path)) return createMatch('medium');
  // In a container, a top-level directory such as `/app` is an ordinary directory.
  const isInContainer = isRemote && hostTargets.at(-1)?.kind !== 'host';
  const isCritical = containsProject || (!isInContainer && CRITICAL_PATH_PATTERN.test(path));
  if (isCritical && file.isRecursive && (containsProject || !isCreated)) return createMatch('high');
  if (isDisposable || (isCreated && hostLevel !== 'high')) return createMatch('low');
  if (hostLevel !== 'high') {
    const isSharedDatabase = isDatabase && createTarget('database', getProgramName(path)).scope === 'shared';
    return createMatch(isSharedDatabase ? 'high' : 'medium');
  }
  // `rsync --delete` to a directory of code is a deployment, which the next deployment can undo.
  const isData = isDatabase || DATA_PATH_PATTERN.test(path) || (isDirectory && program !== 'rsync');
  return createMatch(isData ? 'high' : 'medium');
}

/** Returns the path of `file` without a trailing `/*`, and the hosts and containers that hold the file. */
function locateFile({ path, command }: AccessedFile): { path: string; hostTargets: Target[]; isRemote: boolean } {
  const trimmedPath = path.replace(/\/\*$/, '') || '/';
  const hostTargets = command?.isRemote ? findCommandTargets(command) : [];
  if (!isRemotePath(path, command)) return { path: trimmedPath, hostTargets, isRemote: command?.isRemote ?? false };
  const separatorIndex = trimmedPath.indexOf(':');
  const hostName = trimmedPath.slice(trimmedPath.lastIndexOf('@', separatorIndex) + 1, separatorIndex);
  return {
    path: trimmedPath.slice(separatorIndex + 1),
    hostTargets: [...hostTargets, createTarget('host', hostName)],
    isRemote: true,
  };
}

/** Returns a predicate for whether an earlier command in `commands` created a file's path, or the repository if it is `.git`. */
function createCreationCheck(commands: SimpleCommand[], projectDirectory: string): (file: AccessedFile) => boolean {
  const indexByCommand = new Map(commands.map((command, index) => [command, index]));
  const creationIndexByPath = new Map<string, number>();
  for (const [command, index] of indexByCommand) {
    for (const path of listCreatedDirectories(command))
      creationIndexByPath.getOrInsert(command.isRemote ? path : resolveCallPath(projectDirectory, path), index);
  }
  return ({ path, command }) => {
    const deletionIndex = (command && indexByCommand.get(command)) ?? -1;
    return [path, path.replace(/\/\.git$/, '')].some(
      (candidatePath) => (creationIndexByPath.get(candidatePath) ?? Infinity) < deletionIndex,
    );
  };
}
