import { findPartitionPoint } from '../../util/sorting.ts';
import type { Session } from '../model.ts';

/** `relocated` is `/cd` or leaving a worktree. `worktree` is entering one, which keeps the project's hooks. */
export type MoveCause = 'relocated' | 'worktree' | 'resume';

interface SessionMove {
  time: number;
  directory: string;
  cause: MoveCause;
}

/**
 * Updates the `rootChanges` and `relocations` of `session`. A move that changes nothing is ignored, because Claude Code
 * repeats the last `relocated` record at exit, and most sessions are resumed in their own directory.
 */
export function addSessionMove(session: Session, move: SessionMove): void {
  addRootChange(session, move);
  if (move.cause !== 'worktree') addRelocation(session, move);
}

function addRootChange(session: Session, { time, directory, cause }: SessionMove): void {
  const rootChanges = session.rootChanges ?? [];
  const index = findPartitionPoint(rootChanges, (change) => change.time > time);
  const previousChange = rootChanges[index - 1];
  const launchDirectory = cause === 'resume' ? directory : previousChange?.launchDirectory;
  const isSameLaunch = (launchDirectory ?? session.cwd) === (previousChange?.launchDirectory ?? session.cwd);
  if (isSameLaunch && directory === (previousChange?.directory ?? session.cwd)) return;
  rootChanges.splice(index, 0, { time, directory, launchDirectory });
  session.rootChanges = rootChanges;
}

function addRelocation(session: Session, { time, directory, cause }: SessionMove): void {
  const relocations = session.relocations ?? [];
  const index = findPartitionPoint(relocations, (relocation) => relocation.time > time);
  const previousRelocation = relocations[index - 1];
  const previousDirectory = previousRelocation?.directory ?? session.cwd;
  if (directory === previousDirectory) return;
  // A resume records only `cwd`, which in a subdirectory of the project can also result from a shell's `cd`.
  const alternativeDirectory =
    cause === 'resume'
      ? [previousRelocation?.alternativeDirectory, previousDirectory].find((parent) =>
          isSubdirectory(directory, parent),
        )
      : undefined;
  relocations.splice(index, 0, { time, directory, alternativeDirectory });
  session.relocations = relocations;
}

const isSubdirectory = (directory: string, parent: string | undefined): boolean =>
  parent !== undefined && directory.startsWith(parent) && /^[\\/]/.test(directory.slice(parent.length));
