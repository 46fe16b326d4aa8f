import { parseShellArguments } from '../../shell/arguments.ts';
import type { SimpleCommand } from '../../shell/command.ts';
import { splitCheckoutOperands } from '../../shell/git.ts';
import { findCommandTargets } from '../command-targets.ts';
import { isBuildOutputDirectory } from '../disposable-paths.ts';
import { findGitInvocation, type GitInvocation } from '../git/work-trees.ts';
import type { RiskLevel } from '../level.ts';
import { findMcpToolMatches, findToolMatches, type RiskRule } from '../rule.ts';
import { createArgumentTrigger, createDeleteOptionTrigger } from '../trigger-sources.ts';

/** Matches the rest of a `checkout` or `switch` command whose only operand is a branch, and cannot be a path. */
const BRANCH_OPERAND_SOURCE = String.raw` (?:-q )?\w[\w/-]{0,200}(?<!file|license|/)(?: -q| 2>&1| 2?>/dev/null){0,3} ?(?:$|[\n;|]|&&)`;

export const discardsWorkRule: RiskRule = {
  name: 'discards-work',
  level: 'high',
  description: 'throws away uncommitted work or a stash',
  explanation: [
    'Git keeps no copy of changes that were never committed or staged. The rule covers commands such as',
    '`git reset --hard`, `git checkout .`, `git restore`, `git clean -f` and `git stash drop`, removing a',
    'worktree by force, and force-deleting local branches in bulk.',
  ],
  levelDescription:
    '`high` if the call discards all uncommitted work or all stashes. `medium` for named files, one stash, a linked worktree or local branches, or if the same call stashed or committed the changes first. `low` in a temporary directory, in a directory that the same call created, and in a worktree that Claude Code created for the agent.',
  fix: "Look for the lost changes in your editor's local history. `git fsck --lost-found` can recover staged changes and dropped stashes.",
  example: { matching: 'git reset --hard', nonMatching: 'git reset --soft HEAD~1' },
  trigger: new RegExp(
    [
      String.raw`--hard|--discard-changes|stash\s+(?:drop|clear)|worktree\s+remove|read-tree`,
      createArgumentTrigger(
        'git',
        String.raw`(?<![\w/.-])(?:restore|clean|(?:checkout|switch)(?! -[bc] |${BRANCH_OPERAND_SOURCE}))(?![\w/.])`,
      ),
      createDeleteOptionTrigger('branch'),
    ].join('|'),
  ),
  findMatches: (effects, context) => [
    ...findToolMatches(effects, (command) => {
      const git = findGitInvocation(command, effects, context);
      const level =
        git && (deletesBranchesInBulk(git, command, effects.commands) ? 'medium' : classifyCommand(git, command));
      if (!level) return false;
      const { path, isDisposable, isLinked, hasSavedChanges } = git.workTree;
      const hostTargets = findCommandTargets(command);
      // Stashes and branches belong to the repository, and a linked worktree shares them with the project.
      if (isDisposable && !(/^(?:stash|branch)$/.test(git.subcommand) && isLinked))
        return { level: 'low', targets: [...hostTargets, { kind: 'path', name: path, scope: 'disposable' }] };
      const isRecoverable = hasSavedChanges && !/^(?:stash|clean)$/.test(git.subcommand);
      const isSecondaryWorkTree =
        isLinked && git.subcommand !== 'stash' && !isProjectCheckout(path, context.projectDirectory);
      return {
        level: isRecoverable || isSecondaryWorkTree ? 'medium' : level,
        targets: [...hostTargets, { kind: 'path', name: path, scope: 'unknown' }],
      };
    }),
    ...(effects.mcp?.fields.mode === 'hard' ? findMcpToolMatches(effects, /git.*reset$/) : []),
    ...(effects.discardsWorktree ? [{ level: 'medium' as const }] : []),
  ],
};

/** Returns whether `path` is in `projectDirectory`, and not in a linked worktree below it. */
const isProjectCheckout = (path: string, projectDirectory: string): boolean =>
  projectDirectory !== '' &&
  `${path}/`.startsWith(`${projectDirectory}/`) &&
  !path.slice(projectDirectory.length).includes('worktrees/');

/** Returns whether `command` force-deletes the branches of a listing that is not limited to merged or gone branches. */
function deletesBranchesInBulk(
  git: GitInvocation,
  command: SimpleCommand,
  commands: readonly SimpleCommand[],
): boolean {
  if (git.subcommand !== 'branch') return false;
  const { operands, hasOption } = parseShellArguments(git.argumentWords);
  if (!hasOption('-D') && !(hasOption('-d', '--delete') && hasOption('-f', '--force'))) return false;
  if (!command.wrapperWords.includes('xargs') && !operands.some((operand) => /^[$`]/.test(operand))) return false;
  return unfilteredListingCache.getOrInsertComputed(commands, () => {
    const lines = commands.map(({ words }) => `${words.join(' ')} `);
    return (
      lines.some((line) => /^git (?:for-each-ref|branch(?! (?:-[dDmMf]|--delete|--show-current)))/.test(line)) &&
      !lines.some((line) => /\bgone\b|(?<!no-)merged|worktree-/i.test(line))
    );
  });
}

const unfilteredListingCache = new WeakMap<readonly SimpleCommand[], boolean>();

const WHOLE_TREE_PATH_PATTERN = /^(?:\.\/?|\.\.(?:\/\.\.)*\/?|:\/|(?:\.\/)?\*)$/;

function classifyCommand({ subcommand, argumentWords }: GitInvocation, command: SimpleCommand): RiskLevel | false {
  const { operands, hasOption } = parseShellArguments(argumentWords, '-b -B -c -C -s --source -e --exclude');
  const readsPathList = command.wrapperWords.includes('xargs') || hasOption('--pathspec-from-file');
  const classifyPaths = (paths: string[]) =>
    (paths.length > 0 || readsPathList) &&
    (paths.some((path) => WHOLE_TREE_PATH_PATTERN.test(path)) ? 'high' : 'medium');
  const isForced = hasOption('-f', '--force');
  if (hasOption('--ours', '--theirs')) return false;
  switch (subcommand) {
    case 'reset':
      return hasOption('--hard') && 'high';
    case 'checkout': {
      const { paths } = splitCheckoutOperands(argumentWords);
      if (paths.length > 0 || (readsPathList && argumentWords.includes('--'))) return classifyPaths(paths);
      return isForced && 'high';
    }
    case 'restore':
      return (!hasOption('--staged', '-S') || hasOption('--worktree', '-W')) && classifyPaths(operands);
    case 'read-tree':
      return hasOption('--reset') && hasOption('-u') && 'high';
    case 'checkout-index':
      return isForced && !hasOption('--prefix') && (hasOption('-a', '--all') ? 'high' : 'medium');
    case 'switch':
      return (isForced || hasOption('--discard-changes')) && 'high';
    case 'clean':
      if (!isForced || hasOption('-n', '-X')) return false;
      if (operands.length === 0) return readsPathList ? 'medium' : 'high';
      return classifyPaths(operands.filter((path) => !isBuildOutputDirectory(path)));
    case 'stash':
      return operands[0] === 'clear' ? 'high' : operands[0] === 'drop' && 'medium';
    case 'worktree':
      return operands[0] === 'remove' && isForced && 'medium';
    default:
      return false;
  }
}
