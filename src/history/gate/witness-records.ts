import { compareByTime, type Notice, type Session } from '../../calls/model.ts';
import { findRelocation } from '../../calls/project-directory.ts';
import type { ActiveSettings, TimePoint } from '../../hooks/hook.ts';
import type { Settings } from '../../settings/settings.ts';
import { RELEASES } from '../../transcript/releases.ts';
import { findPartitionPoint } from '../../util/sorting.ts';
import { convertWitnessToSettings } from './witnessed-settings.ts';

/** The period from one witness record to the next. */
export interface RecordPeriod {
  notice: Notice;
  /** The recorded settings. Records with identical content share one object. */
  settings: Settings | 'record-unreadable' | 'records-conflict';
  /** The directory whose project settings the record describes. */
  project?: string;
  /** Whether the record lists the gates of every scope, since Claude Code's command line could not be read. */
  isCommandLineUnknown?: boolean;
  /** Whether `alarm` was configured to run at the end of each turn. */
  hasAlarm?: boolean;
  /** The next period, if its record shows that the settings changed while the session was running. */
  changedPeriod?: RecordPeriod;
  rewrittenAtMs?: number;
  /** The next period, if its record shows that the settings files were rewritten with the same final content. */
  rewrittenPeriod?: RecordPeriod;
}

/** The hooks of one event run in parallel, so records within this interval belong to the same event. */
const SIMULTANEOUS_WINDOW_MS = { sessionStart: 5000, stop: 200 };

/** The witness records of all sessions. */
export class WitnessRecords {
  distinctSettings: ActiveSettings['witnessedSettings'] = [];
  private periodsBySession = new Map<Session, RecordPeriod[]>();
  private readonly entriesByKey = new Map<string, ActiveSettings['witnessedSettings'][number]>();
  private recordCount = 0;

  /** Indexes the witness records in `notices`. Returns whether any record is new. */
  update(notices: readonly Notice[]): boolean {
    const records = notices.filter(({ witness }) => witness);
    if (records.length === this.recordCount) return false;
    this.recordCount = records.length;
    const latestEntryByProject = new Map<string, unknown>();
    const allPeriods = records.sort(compareByTime).map((notice): RecordPeriod => {
      const { witness: parsedWitness, context } = notice;
      if (!parsedWitness || 'parseError' in parsedWitness) return { notice, settings: 'record-unreadable' };
      const { rewrittenAt, ...witness } = parsedWitness.witness;
      const [userDirectory, release] = [context.file.userDirectory, context.release ?? RELEASES.newestVerified];
      const key = JSON.stringify([userDirectory, release, witness]);
      const entry = this.entriesByKey.get(key) ?? {
        settings: convertWitnessToSettings(witness, release),
        userDirectory,
        isLatest: true,
      };
      // Reinsert the entry so that the newest is last, since the newest entry's timeouts are reported for the hook.
      this.entriesByKey.delete(key);
      this.entriesByKey.set(key, entry);
      latestEntryByProject.set(`${userDirectory}\0${witness.project}`, entry);
      return {
        notice,
        settings: entry.settings,
        project: witness.project,
        isCommandLineUnknown: witness.commandLineUnknown,
        hasAlarm: witness.alarm,
        rewrittenAtMs: rewrittenAt,
      };
    });
    const latestEntries = new Set(latestEntryByProject.values());
    this.distinctSettings = [...this.entriesByKey.values()]
      .map((entry) => ({ ...entry, isLatest: latestEntries.has(entry) }))
      .reverse();
    this.periodsBySession = Map.groupBy(allPeriods, ({ notice }) => notice.context.session);
    for (const periods of this.periodsBySession.values()) linkPeriods(periods);
    return true;
  }

  hasRecord(session: Session): boolean {
    return this.periodsBySession.has(session);
  }

  findPeriod({ context, time }: TimePoint): RecordPeriod | undefined {
    const periods = this.periodsBySession.get(context.session);
    if (!periods) return undefined;
    // In a log without timestamps all records count as simultaneous, so differing records conflict.
    const period = Number.isNaN(time)
      ? periods.at(-1)
      : periods[findPartitionPoint(periods, ({ notice }) => notice.time > time) - 1];
    // A different release implies a different process, which wrote no record.
    const release = period?.notice.context.release;
    return release && context.release && release !== context.release ? undefined : period;
  }
}

/** Returns whether the session had moved, by `timePoint`, to a project that the record of `period` does not describe. */
export function isOutdatedByRelocation({ project, notice }: RecordPeriod, timePoint: TimePoint): boolean {
  const relocation = findRelocation(timePoint);
  if (!relocation || project === undefined || relocation.directory === project) return false;
  // A resumed session loads the settings of the directory in which its new process starts.
  return !(notice.subject === 'resume' && notice.time > relocation.time);
}

function linkPeriods(periods: RecordPeriod[]): void {
  const groups: RecordPeriod[][] = [];
  for (const period of periods) {
    const groupNotice = groups.at(-1)?.[0]?.notice;
    if (groupNotice && areSimultaneous(groupNotice, period.notice)) groups.at(-1)?.push(period);
    else groups.push([period]);
  }
  for (const [index, group] of groups.entries()) {
    if (new Set(group.map(({ settings }) => settings)).size > 1) {
      for (const period of group) period.settings = 'records-conflict';
    }
    const firstPeriod = group[0] as RecordPeriod;
    const isMidSession = firstPeriod.notice.event === 'Stop' || firstPeriod.notice.subject === 'compact';
    const previousPeriod = groups[index - 1]?.at(-1);
    // A record of another project does not show that the previous project's settings changed.
    const isRelocated = previousPeriod && isOutdatedByRelocation(previousPeriod, firstPeriod.notice);
    if (isMidSession && previousPeriod && !isRelocated && previousPeriod.settings !== firstPeriod.settings)
      previousPeriod.changedPeriod = firstPeriod;
    if (previousPeriod && firstPeriod.rewrittenAtMs) previousPeriod.rewrittenPeriod = firstPeriod;
  }
}

function areSimultaneous(earlierNotice: Notice, laterNotice: Notice): boolean {
  const intervalMs = laterNotice.time - earlierNotice.time;
  if (Number.isNaN(intervalMs)) return true;
  if (earlierNotice.event !== laterNotice.event || earlierNotice.subject !== laterNotice.subject) return false;
  // A session has only one startup event, whereas consecutive `Stop` events can be close together.
  return (
    earlierNotice.subject === 'startup' ||
    intervalMs < (earlierNotice.event === 'Stop' ? SIMULTANEOUS_WINDOW_MS.stop : SIMULTANEOUS_WINDOW_MS.sessionStart)
  );
}
