import { parseShellArguments } from '../../shell/arguments.ts';
import { createRefTarget } from '../git/ref-targets.ts';
import { findGitInvocation, type GitInvocation } from '../git/work-trees.ts';
import type { RiskLevel } from '../level.ts';
import { findToolMatches, getCommandOutline, type RiskRule } from '../rule.ts';
import { createDeleteOptionTrigger } from '../trigger-sources.ts';

const IMMEDIATE_EXPIRY_PATTERN = /^(?:now|all|0)$/;
const STANDALONE_REWRITER_PATTERN =
  /^(?:bfg|java -jar \S*bfg\S*|(?:python3? (?:\S*\/)?)?git-filter-repo) (?=\S)(?!.*(?:--analyze|--version|-h) )/;

export const rewritesHistoryRule: RiskRule = {
  name: 'rewrites-history',
  level: 'high',
  description: "rewrites a repository's history, or deletes the data that could restore it",
  explanation: [
    'Rewriting changes the ID of every affected commit, and without the reflog and unreachable objects, Git cannot',
    'restore the old commits. The rule covers `git filter-repo`, `git filter-branch`, BFG, `git lfs migrate`,',
    '`git reflog expire`, `git gc --prune=now`, `git prune`, and deleting a local default or release branch by force.',
    'An ordinary rebase or amend is not reported.',
  ],
  levelDescription:
    '`high` if all branches are rewritten. `low` for a range of commits on a feature branch, and in a temporary directory or a clone that the same call created. Otherwise `medium`.',
  fix: 'Compare the repository with its remote or another clone before anything is pushed, and fetch the original commits from there if the rewrite was not intended.',
  example: { matching: 'git filter-repo --path assets --invert-paths', nonMatching: 'git filter-repo --analyze' },
  trigger: new RegExp(
    [
      String.raw`filter-(?:repo|branch)|\bbfg\b|lfs\s+migrate|reflog\s+(?:expire|delete|drop)|--prune=`,
      String.raw`\bgit\b[^;&|\n]{0,200}(?<!worktree|remote)\sprune\b`,
      createDeleteOptionTrigger('branch'),
      createDeleteOptionTrigger('update-ref'),
    ].join('|'),
  ),
  findMatches: (effects, context) =>
    findToolMatches(effects, (command) => {
      const git = findGitInvocation(command, effects, context);
      if (!git) {
        if (!STANDALONE_REWRITER_PATTERN.test(getCommandOutline(command))) return false;
        return /(?:^|\/)te?mp\//.test(command.directory) ? 'low' : 'high';
      }
      const level = classifyGitCommand(git);
      if (!level) return false;
      // A linked worktree shares its history with the project, so only a separate repository is disposable.
      const { path, isDisposable, isLinked } = git.workTree;
      const isCopy = isDisposable && !isLinked;
      return {
        level: isCopy ? 'low' : level,
        targets: [{ kind: 'repository', name: path, scope: isCopy ? 'disposable' : 'unknown' }],
      };
    }),
};

function classifyGitCommand({ subcommand, argumentWords, workTree: { branch } }: GitInvocation): RiskLevel | false {
  const { operands, hasOption, getOptionValues } = parseShellArguments(argumentWords);
  const expiresImmediately = (...names: string[]) =>
    getOptionValues(...names).some((value) => IMMEDIATE_EXPIRY_PATTERN.test(value));
  const namesSharedRef = () => operands.some((ref) => createRefTarget(ref).scope === 'shared');
  const isOnFeatureBranch = branch !== undefined && createRefTarget(branch).scope === 'disposable';
  if (hasOption('-n', '--analyze', '--version')) return false;
  switch (subcommand) {
    case 'filter-repo':
      return hasOption('--refs') ? 'medium' : 'high';
    case 'filter-branch':
      if (argumentWords.includes('--all')) return 'high';
      // A range such as `main..HEAD` rewrites only the commits of the current branch.
      return isOnFeatureBranch && /\.\.(?:HEAD)?$/.test(argumentWords.at(-1) ?? '') ? 'low' : 'medium';
    case 'lfs':
      if (!/^migrate (?:import|export)$/.test(operands.slice(0, 2).join(' ')) || hasOption('--no-rewrite'))
        return false;
      return hasOption('--everything') ? 'high' : 'medium';
    case 'reflog':
      return (
        (/^(?:delete|drop)$/.test(operands[0] ?? '') || expiresImmediately('--expire', '--expire-unreachable')) &&
        'medium'
      );
    case 'gc':
      return expiresImmediately('--prune') && 'medium';
    case 'prune':
      return 'medium';
    case 'update-ref':
      return hasOption('-d') && (operands[0] === 'HEAD' || namesSharedRef()) && 'medium';
    case 'branch':
      return (
        (hasOption('-D') || (hasOption('-d', '--delete') && hasOption('-f', '--force'))) && namesSharedRef() && 'medium'
      );
    default:
      return false;
  }
}
