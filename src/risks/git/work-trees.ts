import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, resolveShellPath, type SimpleCommand } from '../../shell/command.ts';
import { type GitCommand, parseGitCommand, splitCheckoutOperands } from '../../shell/git.ts';
import { memoizeLast } from '../../util/memoize-last.ts';
import { isScratchPath } from '../disposable-paths.ts';
import { type CallEffects, resolveCallPath } from '../effects.ts';
import type { RiskContext } from '../rule.ts';

/** What is known about a Git working tree when a command runs. */
export interface WorkTree {
  path: string;
  /** The checked-out branch, or undefined if it is unknown or `HEAD` is detached. */
  branch?: string;
  /** Whether the directory is temporary, was created by the same call, or is a subagent's worktree. */
  isDisposable: boolean;
  /** Whether the directory is known to be a linked worktree, which shares its history with another directory. */
  isLinked: boolean;
  /** Whether the same call ran `git init` here. */
  isInitialized?: boolean;
  /** Whether the same call stashed or committed all changes here. */
  hasSavedChanges?: boolean;
  /** Whether the same call staged all changes here. */
  hasStagedChanges?: boolean;
}

/** A `git` command with the working tree that it applies to, which for `git worktree remove` is the removed one. */
export interface GitInvocation extends GitCommand {
  workTree: WorkTree;
}

const LINKED_WORKTREE_PATTERN = /(?:^|\/)\.?worktrees\/[^/]/;
const CLAUDE_WORKTREE_PATTERN = /(?:^|\/)\.claude\/worktrees\/[^/]/;
const SUBAGENT_WORKTREE_PATTERN = /(?:^|\/)\.claude\/worktrees\/agent-/;
const REPOSITORY_ROOT_PATTERN = /^\$\(git rev-parse --show-toplevel\)|^\$\{?CLAUDE_PROJECT_DIR\}?/;

const getInvocations = memoizeLast(trackWorkTrees);

/** Returns the parsed `git` command with its working tree, or undefined if `command` runs another program. */
export function findGitInvocation(
  command: SimpleCommand,
  effects: CallEffects,
  context: RiskContext,
): GitInvocation | undefined {
  if (getProgramName(command.words[0]) !== 'git') return undefined;
  return getInvocations(effects, context).get(command);
}

/** Returns `path` relative to `directory`, or undefined if it is outside `directory`. */
const findRelativePath = (directory: string, path: string) =>
  directory && `${path}/`.startsWith(`${directory}/`) ? path.slice(directory.length + 1) : undefined;

/** Follows the commands of a call in order, and records the state of the working tree at each `git` command. */
function trackWorkTrees({ commands, cwd }: CallEffects, context: RiskContext): Map<SimpleCommand, GitInvocation> {
  const invocations = new Map<SimpleCommand, GitInvocation>();
  const workTrees = new Map<string, WorkTree>();
  const callDirectory = resolveCallPath(cwd, '.');
  for (const command of commands) {
    const git = parseGitCommand(command);
    const getWorkTree = (relativePath = '.') => {
      const shellPath = resolveShellPath(git?.directory ?? command.directory, relativePath);
      const path = command.isRemote
        ? shellPath || '.'
        : resolveCallPath(cwd, shellPath.replace(REPOSITORY_ROOT_PATTERN, '.'));
      return workTrees.getOrInsertComputed(`${command.isRemote} ${path}`, () => ({
        path,
        branch: command.isRemote ? undefined : findRecordedBranch(path, callDirectory, context),
        isLinked: LINKED_WORKTREE_PATTERN.test(path),
        isDisposable: isDisposableDirectory(path, context),
      }));
    };
    if (git) {
      const [action, path] = git.subcommand === 'worktree' ? parseShellArguments(git.argumentWords).operands : [];
      invocations.set(command, { ...git, workTree: { ...getWorkTree(action === 'remove' ? path : '.') } });
      applyGitCommand(git, getWorkTree);
    } else if (command.words.slice(0, 3).join(' ') === 'gh pr checkout') getWorkTree().branch = undefined;
    else if (command.words[0] === 'mkdir') {
      const { operands, hasOption } = parseShellArguments(command.words.slice(1), '-m');
      // `mkdir -p` also succeeds if the directory exists.
      if (!hasOption('-p', '--parents')) for (const path of operands) getWorkTree(path).isDisposable = true;
    }
  }
  return invocations;
}

/** The project itself may be under a temporary directory, so only the path within the project is tested. */
function isDisposableDirectory(path: string, { projectDirectory }: RiskContext): boolean {
  const relativePath = findRelativePath(projectDirectory, path) ?? path;
  return (
    SUBAGENT_WORKTREE_PATTERN.test(path) || CLAUDE_WORKTREE_PATTERN.test(relativePath) || isScratchPath(relativePath)
  );
}

/** Returns the branch in the call's record if `path` is in the same working tree as `callDirectory`. */
function findRecordedBranch(path: string, callDirectory: string, context: RiskContext): string | undefined {
  const { branch, projectDirectory } = context;
  // The records of a subagent in a worktree can name the branch of the session's directory instead of its own.
  if (branch === 'HEAD' || (SUBAGENT_WORKTREE_PATTERN.test(callDirectory) && /^(?:main|master)$/.test(branch ?? '')))
    return undefined;
  const isInWorkTree = (root: string, directory: string) => {
    const relativePath = findRelativePath(root, directory);
    return relativePath !== undefined && !LINKED_WORKTREE_PATTERN.test(relativePath) && !/[$`]/.test(relativePath);
  };
  const isSameWorkTree =
    path === callDirectory ||
    isInWorkTree(callDirectory, path) ||
    (isInWorkTree(projectDirectory, callDirectory) && isInWorkTree(projectDirectory, path));
  return (isSameWorkTree && branch) || undefined;
}

/** Updates the working trees that `git` changes or creates. */
function applyGitCommand({ subcommand, argumentWords }: GitCommand, getWorkTree: (path?: string) => WorkTree): void {
  const workTree = getWorkTree();
  const parseArguments = (valueOptions = '') => parseShellArguments(argumentWords, valueOptions);
  switch (subcommand) {
    case 'checkout':
    case 'switch': {
      const creationOptions = '-b -B -c -C --create --force-create --orphan';
      const { operands, getOptionValues, hasOption } = parseArguments(creationOptions);
      const [newBranch] = getOptionValues(...creationOptions.split(' '));
      const { revision, paths } =
        subcommand === 'switch' ? { revision: operands[0], paths: [] } : splitCheckoutOperands(argumentWords);
      if (newBranch) workTree.branch = newBranch;
      else if (revision && paths.length === 0) {
        const name = hasOption('-t', '--track') ? revision.replace(/^[^/]+\//, '') : revision;
        workTree.branch = hasOption('-d', '--detach') ? undefined : parseBranchName(name);
      }
      break;
    }
    case 'branch': {
      const { operands, hasOption } = parseArguments();
      if (hasOption('-m', '-M', '--move') && (operands.length === 1 || operands[0] === workTree.branch))
        workTree.branch = operands.at(-1);
      break;
    }
    case 'rebase': {
      const [, branch] = parseArguments('--onto -x --exec -s --strategy -X --strategy-option').operands;
      if (branch) workTree.branch = parseBranchName(branch);
      break;
    }
    case 'worktree': {
      const { operands, getOptionValues, hasOption } = parseArguments('-b -B --reason');
      const [action, path, revision] = operands;
      if (action !== 'add' || !path) break;
      const branch =
        getOptionValues('-b', '-B')[0] ?? (hasOption('-d', '--detach') ? undefined : parseBranchName(revision));
      Object.assign(getWorkTree(path), { branch, isDisposable: true, isLinked: true });
      break;
    }
    case 'clone': {
      const { operands, getOptionValues } = parseArguments('-b --branch -o --origin -c --depth --filter --reference');
      const path = operands[1] ?? getProgramName(operands[0]).replace(/\.git$/, '');
      if (path) Object.assign(getWorkTree(path), { branch: getOptionValues('-b', '--branch')[0], isDisposable: true });
      break;
    }
    case 'add': {
      const { operands, hasOption } = parseArguments();
      if (operands.length === 0 ? hasOption('-A', '--all', '-u', '--update') : operands.includes('.'))
        workTree.hasStagedChanges = true;
      break;
    }
    case 'commit':
      if (workTree.hasStagedChanges || parseArguments('-m --message -F --file').hasOption('-a', '--all'))
        workTree.hasSavedChanges = true;
      break;
    case 'init':
      getWorkTree(parseArguments('-b --initial-branch').operands[0]).isInitialized = true;
      break;
    case 'stash': {
      const [action = 'push', ...paths] = parseArguments('-m --message').operands;
      if (action === 'save' || (action === 'push' && paths.length === 0)) workTree.hasSavedChanges = true;
      else if (action === 'pop' || action === 'apply') workTree.hasSavedChanges = false;
      break;
    }
  }
}

/** Returns `revision` unless checking it out detaches `HEAD` or selects the previous branch. */
const parseBranchName = (revision: string | undefined) =>
  revision && !/^(?:-|[\da-f]{7,40}|(?:\w+_)?HEAD)$|^(?:origin|upstream)\/|[~^@]/.test(revision) ? revision : undefined;
