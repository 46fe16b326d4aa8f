import { createUnknownGate, type Gate, NO_EVIDENCE_GATE, toGateEvidence } from '../../calls/gate.ts';
import type { Call, Damage, Notice, Session, VerdictHistory } from '../../calls/model.ts';
import { findRelocation, listProjectDirectories } from '../../calls/project-directory.ts';
import type { SessionLog } from '../../calls/store/session-log.ts';
import type { ActiveSettings, HookRegistry } from '../../hooks/hook.ts';
import { getHookName } from '../../hooks/name.ts';
import { listSessionHooks } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { PayloadReader } from '../evidence/payload-reader.ts';
import { confirmLoadedHooks, listLoadedFiles } from './confirm-loaded-hooks.ts';
import { createDamagedRecordResolver } from './damaged-record.ts';
import { mayChangeSettings } from './detect-settings-change.ts';
import { createGateResolver, type GateResolverContext } from './gate-resolver.ts';
import { restrictGateToSdkHost } from './sdk-host.ts';
import { createSettingsEvidenceLookup, type SettingsFileEvidence } from './settings-file-evidence.ts';
import { createSilentAlarmResolver } from './silent-alarm.ts';
import { findUnwitnessedSessions } from './unwitnessed-sessions.ts';
import { isOutdatedByRelocation, type RecordPeriod, type WitnessRecords } from './witness-records.ts';

type GateResolver = (call: Call) => Gate;
/** Returns the files whose hooks left a notice in `period` before `resumeTime`, when another process may have started. */
type LoadedFileLookup = (period: RecordPeriod, resumeTime: number) => ReadonlySet<string>;

const NO_RECORD_GATE = createUnknownGate('no-record');
const UNKNOWN_PROJECT_GATE = createUnknownGate('project-changed');

/** Determines whether a gate was active for each call for which no hook left a record. */
export class GateAssigner {
  private readonly evidence = new PayloadReader();
  private readonly resolverContext: GateResolverContext;
  private readonly evidenceLookups = new Map<Settings, (cwd: Session['cwd']) => SettingsFileEvidence>();
  /** For each session, a key of the call count and the other inputs from which its gates were last computed. */
  private readonly assignedStateKeys = new Map<Session, string>();
  /** The damaged lines that may have been witness records. */
  private witnessDamageByFile = new Map<Damage['file'], Damage[]>();
  private readonly activeSettings: ActiveSettings;
  private readonly witnessRecords: WitnessRecords;
  private readonly hooks: HookRegistry;
  /** The time at which the settings files were loaded. */
  private readonly loadedAtMs: number;

  constructor(activeSettings: ActiveSettings, witnessRecords: WitnessRecords, hooks: HookRegistry, loadedAtMs: number) {
    this.activeSettings = activeSettings;
    this.witnessRecords = witnessRecords;
    this.hooks = hooks;
    this.loadedAtMs = loadedAtMs;
    this.resolverContext = {
      getHookName: (hook) => hooks.findHookByEntry(hook)?.hook ?? getHookName(hook),
      readInput: (call) => this.evidence.readInput(call),
    };
  }

  /** Sets `settingsGate` on every call. Returns the sessions that may have loaded no hooks. */
  assignGates({ sessions, notices, damage }: VerdictHistory, getSessionLog: (id: string) => SessionLog): Session[] {
    const { activeSettings, witnessRecords } = this;
    if (activeSettings.fileSettings.length === 0 && !sessions.some((session) => witnessRecords.hasRecord(session)))
      return [];
    this.evidenceLookups.clear();
    this.witnessDamageByFile = Map.groupBy(
      damage.filter(({ mayBeWitness }) => mayBeWitness),
      ({ file }) => file,
    );
    const sessionsWithCalls = sessions.filter(({ calls }) => calls.length > 0);
    const getFirstContext = ({ calls }: Session) => (calls[0] as Call).context;
    const findSessionEvidence = (session: Session, cwd = session.cwd) =>
      this.findFileEvidence(activeSettings.getCurrentSettings(getFirstContext(session)), cwd, sessions);
    const noticesBySession = Map.groupBy(notices.filter(provesHooksLoaded), ({ context }) => context.session);
    const sessionsWithoutHooks = new Set(
      sessionsWithCalls.filter(
        (session) =>
          !noticesBySession.has(session) &&
          getSessionLog(session.id).hasTranscript &&
          session.calls.some(({ gap }) => !gap),
      ),
    );
    const unwitnessedSessions = findUnwitnessedSessions(
      [...sessionsWithoutHooks].filter((session) => !findSessionEvidence(session)?.hasWitnessOnlyElsewhere),
      sessions.filter((session) => witnessRecords.hasRecord(session)),
    );
    const unwitnessedSet = new Set(unwitnessedSessions);

    for (const session of sessionsWithCalls) {
      const settingsEvidence = findSessionEvidence(session);
      const { witnessEvidence, changedAtMs = 0 } = settingsEvidence ?? {};
      const isWitnessExpected =
        sessionsWithoutHooks.has(session) && witnessEvidence !== undefined && changedAtMs < session.startTime;
      const stateKey = `${session.calls.length} ${session.endTime} ${getSessionLog(session.id).turnsWithoutAlarm.length} ${isWitnessExpected} ${unwitnessedSet.has(session)} ${session.relocations?.length}`;
      if (this.assignedStateKeys.get(session) === stateKey) continue;
      this.assignedStateKeys.set(session, stateKey);
      const notLoadedGate: Gate = { state: 'none', reason: 'not-loaded', basis: 'inferred', evidence: witnessEvidence };
      const inferGate: GateResolver = (call) => {
        const relocation = findRelocation(call);
        // The project's own `witness` hook says nothing about the hooks of a project that the session moved to.
        if (isWitnessExpected) return relocation ? NO_RECORD_GATE : notLoadedGate;
        const evidence = relocation ? findSessionEvidence(session, relocation.directory) : settingsEvidence;
        const gate = evidence?.resolveGate(call) ?? NO_EVIDENCE_GATE;
        const alternativeGate =
          relocation?.alternativeDirectory &&
          findSessionEvidence(session, relocation.alternativeDirectory)?.resolveGate(call);
        if (alternativeGate && gate.state !== 'unknown' && alternativeGate.state !== gate.state)
          return UNKNOWN_PROJECT_GATE;
        return unwitnessedSet.has(session) && gate.state !== 'none' ? NO_RECORD_GATE : gate;
      };
      let confirmedFiles: Set<string> | undefined;
      const sessionNotices = noticesBySession.get(session) ?? [];
      let noticesByPeriod: Map<RecordPeriod | undefined, Notice[]> | undefined;
      const findLoadedFiles: LoadedFileLookup = (period, resumeTime) => {
        noticesByPeriod ??= Map.groupBy(sessionNotices, (notice) => witnessRecords.findPeriod(notice));
        const { settings, project, notice: record } = period;
        const currentSettings = activeSettings.getCurrentSettings(record.context);
        // A record lists only gates. For other events, the files are evidence if they predate the record.
        const areFilesUnchanged = (findSessionEvidence(session, project)?.changedAtMs ?? Number.NaN) < record.time;
        const fileHooks = currentSettings && areFilesUnchanged ? listSessionHooks(currentSettings, project) : [];
        return listLoadedFiles(
          (noticesByPeriod.get(period) ?? []).filter(({ time }) => !(time >= resumeTime)),
          ({ event }) => (isGateEvent(event) && typeof settings !== 'string' ? settings.hooks : fileHooks),
        );
      };
      this.assignSessionGates(getSessionLog(session.id), findLoadedFiles, (call) => {
        if (!call.context.isSdkHosted) return inferGate(call);
        confirmedFiles ??= this.listConfirmedFiles(call, sessionNotices);
        return restrictGateToSdkHost(inferGate(call), confirmedFiles);
      });
    }
    this.evidence.close();
    return unwitnessedSessions;
  }

  /** Returns the files that the session of `call` must have loaded: managed files, and those whose hooks left `notices`. */
  private listConfirmedFiles({ context }: Call, notices: Notice[]): Set<string> {
    const files = this.activeSettings.getCurrentSettings(context)?.files ?? [];
    return new Set([
      ...files.filter(({ scope }) => scope === 'managed').map(({ file }) => file),
      ...notices.flatMap((notice) => this.hooks.findEntry(notice)?.source.file ?? []),
    ]);
  }

  private findFileEvidence(
    settings: Settings | undefined,
    cwd: Session['cwd'],
    sessions: Session[],
  ): SettingsFileEvidence | undefined {
    if (!settings) return undefined;
    let getEvidence = this.evidenceLookups.get(settings);
    if (!getEvidence) {
      const computeEvidence = createSettingsEvidenceLookup(
        settings,
        [...new Set(sessions.flatMap(listProjectDirectories))],
        this.resolverContext,
        this.loadedAtMs,
      );
      const evidenceByDirectory = new Map<Session['cwd'], SettingsFileEvidence>();
      getEvidence = (directory) => evidenceByDirectory.getOrInsertComputed(directory, computeEvidence);
      this.evidenceLookups.set(settings, getEvidence);
    }
    return getEvidence(cwd);
  }

  /** Assigns gates separately for each period of a session: before its first witness record, and after each record. */
  private assignSessionGates(log: SessionLog, findLoadedFiles: LoadedFileLookup, resolveFromFiles: GateResolver): void {
    const { calls } = log.session;
    const hasWitnessRecord = this.witnessRecords.hasRecord(log.session);
    const resolveSilentAlarmGate = hasWitnessRecord ? createSilentAlarmResolver(log) : undefined;
    for (let startIndex = 0; startIndex < calls.length;) {
      const period = this.witnessRecords.findPeriod(calls[startIndex] as Call);
      let endIndex = hasWitnessRecord ? startIndex + 1 : calls.length;
      while (endIndex < calls.length && this.witnessRecords.findPeriod(calls[endIndex] as Call) === period) endIndex++;
      const resolveGate = period ? this.createPeriodResolver(period, log, findLoadedFiles) : resolveFromFiles;
      this.assignCallGates(
        calls.slice(startIndex, endIndex),
        period?.hasAlarm ? (call) => resolveSilentAlarmGate?.(call) ?? resolveGate(call) : resolveGate,
      );
      startIndex = endIndex;
    }
  }

  private assignCallGates(calls: Call[], resolveGate: GateResolver): void {
    let settingsChange: { gate: Gate; call: Call } | undefined;
    let otherHooksGate: Gate | undefined;
    for (const call of calls) {
      // A call that was issued in parallel with the settings change ran its hooks before that change.
      call.settingsGate =
        settingsChange && !(call.time <= settingsChange.call.time) ? settingsChange.gate : resolveGate(call);
      if (call.settingsGate.state === 'unknown' && call.settingsGate.reason === 'settings-newer') continue;
      const [notice] = call.notices;
      if (call.settingsGate.state === 'none' && notice)
        otherHooksGate ??= createUnknownGate('other-hooks', toGateEvidence(notice));
      if (
        !settingsChange &&
        call.settingsGate !== NO_EVIDENCE_GATE &&
        call !== calls.at(-1) &&
        mayChangeSettings(call, this.evidence)
      ) {
        settingsChange = { gate: createUnknownGate('settings-changed', toGateEvidence(call)), call };
      }
    }
    // A hook ran that is not in the settings, so the settings are incomplete and `none` is unreliable.
    if (otherHooksGate)
      for (const call of calls) if (call.settingsGate.state === 'none') call.settingsGate = otherHooksGate;
  }

  private createPeriodResolver(
    period: RecordPeriod,
    { resumeTimes, sessionHookRunTimes }: SessionLog,
    findLoadedFiles: LoadedFileLookup,
  ): GateResolver {
    const { notice, changedPeriod, rewrittenPeriod } = period;
    const changedGate = changedPeriod && createUnknownGate('settings-changed', toGateEvidence(changedPeriod.notice));
    // Calls after `resumeTime` may belong to another process, which wrote no record because it loaded no hooks.
    const firstCallTime = notice.context.session.calls.find(({ time }) => time >= notice.time)?.time ?? Number.NaN;
    const resumeTime = Math.min(...resumeTimes.filter((time) => time > firstCallTime).slice(0, 1000));
    const loadedFiles = period.isCommandLineUnknown ? findLoadedFiles(period, resumeTime) : undefined;
    const [resolveRecordedGate, resolveInferredGate] = [
      this.createRecordResolver(period, period.isCommandLineUnknown ? 'inferred' : 'recorded', loadedFiles),
      this.createRecordResolver(period, 'inferred', loadedFiles),
    ];
    const resolveNextGate = changedPeriod && this.createRecordResolver(changedPeriod, 'recorded', loadedFiles);
    // The settings may have differed between the last alarm run that found them unchanged and `restoreTime`.
    const restoreTime = rewrittenPeriod?.rewrittenAtMs ?? 0;
    const lastUnchangedTime = rewrittenPeriod
      ? sessionHookRunTimes.reduce(
          (latestTime, runTime) => (runTime < restoreTime && runTime > latestTime ? runTime : latestTime),
          0,
        )
      : 0;
    const rewrittenGate =
      rewrittenPeriod && createUnknownGate('settings-changed', toGateEvidence(rewrittenPeriod.notice));
    const resolveDamagedRecordGate = createDamagedRecordResolver(
      notice,
      this.witnessDamageByFile.get(notice.context.file),
    );
    const projectChangedGate = createUnknownGate('project-changed', toGateEvidence(notice));
    return (call) => {
      if (isOutdatedByRelocation(period, call)) return projectChangedGate;
      const unreadableGate = resolveDamagedRecordGate?.(call);
      if (unreadableGate) return unreadableGate;
      if (rewrittenGate && call.time > lastUnchangedTime && call.time < restoreTime) return rewrittenGate;
      const gate = call.time > resumeTime ? resolveInferredGate(call) : resolveRecordedGate(call);
      return changedGate && gate.state !== 'unknown' && resolveNextGate?.(call).state !== gate.state
        ? changedGate
        : gate;
    };
  }

  private createRecordResolver(
    { settings, notice }: RecordPeriod,
    basis: 'recorded' | 'inferred',
    loadedFiles: ReadonlySet<string> | undefined,
  ): GateResolver {
    const witnessEvidence = toGateEvidence(notice);
    if (typeof settings !== 'string') {
      const hooks = loadedFiles ? confirmLoadedHooks(settings.hooks, loadedFiles) : settings.hooks;
      return createGateResolver({ ...settings, hooks, basis, witnessEvidence }, this.resolverContext);
    }
    const gate = createUnknownGate(settings, witnessEvidence);
    return () => gate;
  }
}

/**
 * Returns whether the notice proves that its session loaded hooks. Only notices that are read at every detail level
 * count, so that all commands give the same result.
 */
function provesHooksLoaded({ event, failure, witness }: Notice): boolean {
  return (
    isGateEvent(event) ||
    event === 'SessionStart' ||
    witness !== undefined ||
    (failure !== undefined && failure.cause !== 'timeout')
  );
}
