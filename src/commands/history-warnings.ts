import { type ConfigChange, formatConfigChange } from '../history/config-change.ts';
import type { Coverage } from '../history/coverage.ts';
import { listSnapshotProblems, type VerdictSnapshot } from '../history/history-snapshot.ts';
import type { PathProblem } from '../history/scan/problem.ts';
import type { SettingsContext } from '../history/settings-context.ts';
import type { UnmatchedFilter } from '../history/unmatched-filters.ts';
import { formatCountWithNoun } from '../util/format.ts';
import { summarizeDamage, summarizeProblems } from '../views/calls/warning-messages.ts';
import { type Io, printWarning } from './io.ts';

/** Further warnings about paths are only counted. The JSON output holds them all. */
const MAX_WARNING_COUNT = 10;

const formatReviewAdvice = ({ basis }: ConfigChange): string =>
  '--check=strict fails if the result depends on the file. Review the file.' +
  (basis === 'inferred' ? ' If its content is yours, save it again while no call is running.' : '');

/** Prints the warnings about one reader's snapshots. Each path and each damaged line is reported once. */
export class HistoryWarnings {
  private readonly reportedPaths = new Set<string>();
  private readonly reportedRuleFiles = new Set<string>();
  private reportedDamageCount = 0;
  private reportedConfigChangeCount = 0;
  private readonly io: Io;

  constructor(io: Io) {
    this.io = io;
  }

  /** Reports the paths that could not be read, the damaged lines and the sessions that changed `.ungated.json`. */
  reportScanProblems({ problems, damage, settings }: VerdictSnapshot): void {
    this.reportConfigChanges(settings);
    this.reportRuleFileChanges(settings);
    this.reportProblems(problems);
    for (const message of summarizeDamage(damage.slice(this.reportedDamageCount))) printWarning(this.io, message);
    this.reportedDamageCount = damage.length;
  }

  /** Suppresses the warning that a path in `paths` does not exist, for a caller whose error message covers it. */
  suppressMissingPaths({ problems }: VerdictSnapshot, paths: readonly string[]): void {
    for (const { path, reason } of problems)
      if (reason === 'no such file or directory' && paths.includes(path)) this.reportedPaths.add(path);
  }

  /** Reports the filter values that select none of the `callCount` calls. */
  reportUnmatchedFilters(unmatchedFilters: UnmatchedFilter[], callCount: number): void {
    for (const { option } of unmatchedFilters) {
      const candidates = option.startsWith('--hook')
        ? 'no hook that is configured or recorded in a transcript'
        : `none of the ${formatCountWithNoun(callCount, 'call')} read`;
      printWarning(this.io, `${option} matches ${candidates}`);
    }
  }

  /** Reports the settings files that yielded no hooks, so that a result without them is not taken to be complete. */
  reportDroppedSettings({ ownedSettings }: SettingsContext): void {
    const problems = ownedSettings
      .flatMap(({ settings }) => settings.problems)
      .filter(({ kind, isUnobservable }) => kind !== 'entry-ignored' && !isUnobservable);
    const problemsByFile = new Map(problems.map((problem) => [problem.source.file, problem]));
    for (const { kind, source, message } of problemsByFile.values()) {
      const isDropped = kind === 'file-dropped' || (kind === 'unreadable' && source.scope !== 'named');
      if (isDropped) printWarning(this.io, `${source.file}:${source.line}: ${message}`);
    }
  }

  /** Reports the problems that are known only after the output is written. Returns whether every file was readable. */
  reportFinalProblems(snapshot: VerdictSnapshot, coverage: Coverage): boolean {
    const problems = listSnapshotProblems(snapshot);
    this.reportSkippedHooks(snapshot.settings, coverage);
    this.reportProblems(problems);
    return problems.every(({ kind }) => kind !== 'unreadable');
  }

  /** Reports that `.ungated.json` caused the skips. Coverage only counts them, and the user may not expect them. */
  private reportSkippedHooks({ config, skips }: SettingsContext, { skippedCalls }: Coverage): void {
    const { file, skipHooks = [] } = config ?? {};
    if (skipHooks.length === 0 || (skippedCalls === 0 && !skips.hasRejectedSkip)) return;
    const restriction = ' only in sessions that started in its directory; --skip-hook NAME skips a hook in the others';
    printWarning(this.io, `${file} skips ${skipHooks.join(', ')}${skips.hasRejectedSkip ? restriction : ''}`);
  }

  private reportConfigChanges({ skips: { configChanges } }: SettingsContext): void {
    const [change, ...otherChanges] = configChanges.values().drop(this.reportedConfigChangeCount);
    this.reportedConfigChangeCount = configChanges.size;
    if (!change) return;
    const otherSessions = formatCountWithNoun(otherChanges.length, 'other session');
    printWarning(
      this.io,
      `${change.file} was not applied to session ${change.call.context.session.id.slice(0, 8)}, because ` +
        `${formatConfigChange(change)}. ${otherChanges.length > 0 ? `The same is true of ${otherSessions}. ` : ''}` +
        'Its "skipHooks" and "accept" can still apply to the calls of sessions that did not change it, and a rule that was ' +
        `removed from it applies to no session. ${formatReviewAdvice(change)}`,
    );
  }

  private reportRuleFileChanges({ config, skips }: SettingsContext): void {
    for (const change of skips.ruleFileChanges) {
      const isReported = change.file === config?.file && skips.configChanges.size > 0;
      if (isReported || this.reportedRuleFiles.has(change.file)) continue;
      this.reportedRuleFiles.add(change.file);
      printWarning(
        this.io,
        `${change.file} may have lost entries of "rules" or "expectHooks", because ${formatConfigChange(change)}. ` +
          formatReviewAdvice(change),
      );
    }
  }

  private reportProblems(problems: readonly PathProblem[]): void {
    const newProblems = problems.filter(({ path }) => this.reportedPaths.size < this.reportedPaths.add(path).size);
    newProblems.sort((a, b) => Number(a.kind === 'ignored') - Number(b.kind === 'ignored'));
    const messages = summarizeProblems(newProblems);
    for (const message of messages.slice(0, MAX_WARNING_COUNT)) printWarning(this.io, message);
    const omittedCount = messages.length - MAX_WARNING_COUNT;
    if (omittedCount > 0)
      printWarning(
        this.io,
        `and ${formatCountWithNoun(omittedCount, 'more problem')}; list --format json names them all`,
      );
  }
}
