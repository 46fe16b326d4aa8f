import type { Damage } from '../../calls/model.ts';
import { STDIN_PATH } from '../../history/scan/find-files.ts';
import type { PathProblem } from '../../history/scan/problem.ts';
import { isEventlessNotice } from '../../transcript/damage.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';

const formatPath = (path: string) => (path === STDIN_PATH ? 'stdin' : path);

export function formatProblemWarning({ path, reason }: PathProblem): string {
  return `${formatPath(path)}: ${reason}`;
}

const getDamageKind = (damage: Damage): keyof typeof DAMAGE_PREDICATES =>
  damage.linkProblem ?? (isEventlessNotice(damage) ? 'eventless-notice' : 'damaged-line');

export function formatDamageWarning(damage: Damage): string {
  const { file, line, lineCount, reason } = damage;
  const extentText = lineCount > 1 ? ` (lines ${line} to ${line + lineCount - 1})` : '';
  return `${file.path}:${line}: ${getDamageKind(damage) === 'damaged-line' ? 'damaged: ' : ''}${reason}${extentText}`;
}

/** Returns one warning for each distinct `reason` in `problems`. It names only the first path with that reason. */
export function summarizeProblems(problems: readonly PathProblem[]): string[] {
  return Array.from(Map.groupBy(problems, ({ reason }) => reason).values(), (group) => {
    const firstWarning = formatProblemWarning(group[0] as PathProblem);
    return group.length === 1
      ? firstWarning
      : `${formatCount(group.length)} paths could not be used, such as ${firstWarning}`;
  });
}

const DAMAGE_PREDICATES = {
  'damaged-line': ['has damaged lines', 'have damaged lines'],
  'eventless-notice': [
    'has hook records with no event name (none shows a failure, so no result is affected)',
    'have hook records with no event name (none shows a failure, so no result is affected)',
  ],
  'missing-parent': [
    'may be missing records (it refers to an earlier record that it does not contain)',
    'may be missing records (they refer to earlier records that they do not contain)',
  ],
  'no-parent-field': ['has records without parentUuid', 'have records without parentUuid'],
};

/** Returns one warning for each kind of `damage`. It counts the files, and names the first location. */
export function summarizeDamage(damage: readonly Damage[]): string[] {
  return Array.from(Map.groupBy(damage, getDamageKind), ([kind, group]) => {
    const firstDamage = group[0] as Damage;
    if (group.length === 1) return formatDamageWarning(firstDamage);
    const [singular, plural] = DAMAGE_PREDICATES[kind];
    const fileCount = new Set(group.map(({ file }) => file)).size;
    const summary = formatCountWithNoun(fileCount, `file ${singular}`, `files ${plural}`);
    return `${summary}, first at ${firstDamage.file.path}:${firstDamage.line}; list --format json names them all`;
  });
}
