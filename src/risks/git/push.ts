import { parseShellArguments } from '../../shell/arguments.ts';
import { isTemporaryPath } from '../disposable-paths.ts';
import type { Target } from '../target.ts';
import { createBranchTarget, createRefTarget } from './ref-targets.ts';
import type { GitInvocation } from './work-trees.ts';

/** A change that `git push` makes to a remote ref. */
export interface RefUpdate {
  operation: 'update' | 'force' | 'delete';
  /** The destination as the command names it, if it does. */
  ref?: string;
  /** Undefined if the destination could not be determined. */
  target?: Target;
}

const ALL_BRANCHES_TARGET: Target = { kind: 'branch', name: 'all branches', scope: 'shared' };
const ALL_TAGS_TARGET: Target = { kind: 'resource', name: 'all tags', scope: 'unknown' };

/** Returns the changes that `git` makes to a remote. The list is empty for a dry run or another subcommand. */
export function listRefUpdates(git: GitInvocation | undefined): RefUpdate[] {
  if (git?.subcommand !== 'push') return [];
  const { operands, hasOption } = parseShellArguments(git.argumentWords, '-o --push-option --repo --receive-pack');
  if (hasOption('-n', '-h')) return [];
  const [remote = '', ...refspecs] = operands;
  const { branch } = git.workTree;
  let operation: RefUpdate['operation'] = 'update';
  if (hasOption('-d', '--delete')) operation = 'delete';
  else if (hasOption('-f', '--force', '--force-with-lease', '--mirror')) operation = 'force';
  const currentTarget = branch === undefined ? undefined : createBranchTarget(branch);
  const updates = refspecs.flatMap((refspec, index): RefUpdate[] => {
    if (refspec === 'tag') return [];
    const ref = (refspecs[index - 1] === 'tag' ? 'refs/tags/' : '') + refspec.replace(/^\+?(?:[^:]*:)?/, '');
    const isCurrentBranch = /^(?:HEAD|@|\$\(git (?:branch --show-current|rev-parse --abbrev-ref HEAD)\))$/.test(ref);
    const target = isCurrentBranch ? currentTarget : ref ? createRefTarget(ref) : ALL_BRANCHES_TARGET;
    if (/^\+?:./.test(refspec)) return [{ operation: 'delete', ref, target }];
    return [{ operation: refspec.startsWith('+') ? 'force' : operation, ref, target }];
  });
  if (hasOption('--all', '--branches', '--mirror')) updates.push({ operation, target: ALL_BRANCHES_TARGET });
  if (hasOption('--tags')) updates.push({ operation, ref: 'refs/tags/*', target: ALL_TAGS_TARGET });
  // Without a refspec, `--delete` gets its branches from `xargs`.
  if (updates.length === 0) updates.push({ operation, target: operation === 'delete' ? undefined : currentTarget });
  if (hasOption('--prune')) updates.push({ operation: 'delete' });
  if (!isTemporaryPath(remote.replace(/^file:\/\//, ''))) return updates;
  return updates.map((update) => ({ ...update, target: { kind: 'repository', name: remote, scope: 'disposable' } }));
}
