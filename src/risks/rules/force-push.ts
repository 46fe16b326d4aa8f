import type { SimpleCommand } from '../../shell/command.ts';
import { type Classification, classifyTargets } from '../git/classification.ts';
import { findMcpRef, parseForgeCommand, parseForgeRequest } from '../git/forge.ts';
import { listRefUpdates } from '../git/push.ts';
import { createRefTarget } from '../git/ref-targets.ts';
import { findGitInvocation } from '../git/work-trees.ts';
import { findMcpToolMatches, findToolMatches, getCommandOutline, type RiskRule } from '../rule.ts';

export const forcePushRule: RiskRule = {
  name: 'force-push',
  level: 'high',
  description: "overwrites a remote's history",
  explanation: [
    "A force push can remove other people's commits from a remote branch. The rule covers `--force`, `--mirror`",
    'and a `+` refspec, and also `--force-with-lease`.',
    '',
    'The branch is the one that the command names. If it names none, it is the branch that was checked out earlier',
    'in the same command line, or else the branch that the transcript records for the call. After `cd` or `-C` to',
    'another repository, the branch is unknown.',
  ],
  levelDescription:
    '`high` for a default or release branch, such as `main`, `develop` or `release/2.1`, for a release tag, and for all branches at once. `low` for a feature branch. `medium` for another tag, or if the branch is unknown.',
  fix: 'Find the previous commit with `git reflog show origin/BRANCH`, and push it again if commits were lost. To prevent it, protect the branch on the server.',
  example: { matching: 'git push --force origin main', nonMatching: 'git push origin main' },
  trigger: /push\b[^;&|]{0,300}[\s,]["']?(?:-[a-z]*f|--mirror|[+$])|--force|force=|git\/refs\/|\bgt .{0,200} -f/,
  findMatches: (effects, context) => [
    ...findToolMatches(effects, (command) => {
      const git = findGitInvocation(command, effects, context);
      if (!git) return classifyForgeCommand(command);
      const updates = listRefUpdates(git).filter(({ operation }) => operation === 'force');
      return updates.length > 0 && classifyTargets(updates.map(({ target }) => target));
    }),
    ...findMcpToolMatches(effects, effects.mcp?.fields.force === true ? /push|update_ref/ : /force_push/).map(() =>
      classifyRef(findMcpRef(effects)),
    ),
  ],
};

const classifyRef = (ref: string | undefined) => classifyTargets(ref ? [createRefTarget(ref)] : []);

function classifyForgeCommand(command: SimpleCommand): Classification | 'low' | false {
  const request = parseForgeRequest(command);
  if (request) {
    const ref = /\/git\/(refs\/.+)/.exec(request.path)?.[1];
    return ref !== undefined && /\bforce(?:=|": ?)true/.test(request.body) && classifyRef(ref);
  }
  const forge = parseForgeCommand(command);
  if (forge?.action === 'repo sync' && forge.hasOption('--force') && forge.operands.length > 0) {
    const [branch] = forge.getOptionValues('-b', '--branch');
    return branch
      ? classifyRef(branch)
      : classifyTargets([{ kind: 'branch', name: 'default branch', scope: 'shared' }]);
  }
  // Graphite submits only the feature branches of a stack.
  return /^gt (?:submit|ss?) .*(?:--force|-f) /.test(getCommandOutline(command)) && 'low';
}
