import { isSameEnvelope } from '../../transcript/record-header.ts';
import type { Envelope, PromptRecord, RecordHeader, TranscriptRecord } from '../../transcript/records.ts';
import { hasReleaseFeature } from '../../transcript/releases.ts';
import { appendItem } from '../../util/lists.ts';
import { selectFirstPrompt } from '../first-prompt.ts';
import type { Context, TranscriptFile } from '../model.ts';
import { getSessionRoot } from '../project-directory.ts';
import { findReleaseGap } from '../verdicts/gaps.ts';
import { HeadlessBatches } from './headless-batch.ts';
import type { RecordStore } from './record-store.ts';
import type { SessionLog, TurnEnd } from './session-log.ts';
import { addSessionMove, type MoveCause } from './session-moves.ts';

type SessionMetadataRecord = Extract<
  TranscriptRecord,
  { kind: 'reply' | 'exited' | 'queued' | 'snapshot' | 'mode' | 'init' | 'title' | 'relocated' | 'worktree' }
>;

/** The timestamps of records that are written together can be out of order by up to this many milliseconds. */
const CLOCK_TOLERANCE_MS = 10;

/** Matches the worktree of a subagent. While that subagent runs in the background, its parent can record this `cwd`. */
const AGENT_WORKTREE_PATTERN = /[\\/]\.claude[\\/]worktrees[\\/]agent-a[\da-f]+(?:[\\/]|$)/;

const isInAgentWorktree = ({ cwd = '', session }: Context): boolean =>
  cwd !== session.cwd && AGENT_WORKTREE_PATTERN.test(cwd);

/** Most sessions have a single permission mode. Consecutive sessions with the same mode share this list. */
let cachedModes: SessionLog['modes'] = [];

function getSingleModeList(mode: string): SessionLog['modes'] {
  if (cachedModes[0]?.mode !== mode) cachedModes = [{ time: 0, mode }];
  return cachedModes;
}

/** Tracks the state of one session while one file is read, and provides the context of each record. */
export class SessionInFile {
  readonly log: SessionLog;
  readonly batches: HeadlessBatches;
  /** The commands that have had a Stop notice since the last summary. */
  readonly stopHookCommands = new Set<string | undefined>();
  /** Whether the last hook response was a duplicate of one that was already read. */
  isLastResponseDuplicate = false;
  mode: string | undefined;
  /** The time at which the session was opened. Any older record was copied by a fork. */
  private openTime = 0;
  private hasPrompt = false;
  private latestTime = 0;
  /** The envelope of a headless log's `init` record, the only record with the release and the working directory. */
  private initEnvelope: Envelope | undefined;
  /** The end of the last turn. Cleared when `alarm` runs. */
  private turnEnd: TurnEnd | undefined;
  /** Whether a Stop hook summary has listed `alarm`, which proves that this session does not omit those summaries. */
  private hasAlarmInSummary = false;
  /** The directory of the last `relocated` record, until a record in that directory provides the time of the move. */
  private pendingDirectory: string | undefined;
  private worktreeDirectory: string | undefined;
  /** The time at which the process exited, until a prompt provides the directory in which the session was resumed. */
  private exitTime: number | undefined;
  /** The `cwd` of the main agent's last call, result or prompt. */
  private lastDirectory: string | undefined;
  /** Whether the main agent's last call has no result yet. */
  private isAwaitingResult = false;
  private contextCache: { envelope: Envelope; context: Context } | undefined;
  private readonly contexts = new Map<string, Context>();
  private readonly store: RecordStore;
  private readonly file: TranscriptFile;

  constructor(store: RecordStore, file: TranscriptFile, sessionId: string) {
    this.store = store;
    this.file = file;
    this.log = store.getSessionLog(sessionId);
    this.batches = new HeadlessBatches(this.log);
  }

  resolveContext({ envelope, time }: RecordHeader): Context {
    const copyKind = envelope.isForked ? 'branch' : time < this.openTime ? 'fork' : undefined;
    let context = this.contextCache?.context;
    if (
      !context ||
      context.copyKind !== copyKind ||
      !this.contextCache ||
      !isSameEnvelope(envelope, this.contextCache.envelope)
    ) {
      const previousContext = context;
      context = this.getOrCreateContext(envelope, copyKind);
      this.contextCache = { envelope, context };
      if (previousContext?.release && context.release && previousContext.release !== context.release)
        this.recordResume(context, time);
    }
    if (!copyKind) this.extendSession(context, time);
    if (this.pendingDirectory && this.pendingDirectory === context.cwd && !copyKind)
      this.addMove(this.pendingDirectory, time > 0 ? time : this.latestTime, 'relocated');
    return context;
  }

  addPrompt(record: PromptRecord, openTime: number): void {
    if (!this.hasPrompt) this.openTime = Math.max(this.openTime, openTime);
    const context = this.resolveContext(record);
    // `claude -p --resume` writes no record of the resume, so every scripted prompt counts as a possible resume.
    if (record.isScripted && !context.agent) this.log.resumeTimes = appendItem(this.log.resumeTimes, record.time);
    // A running process writes a result for every call, even after Esc, before it starts another turn.
    if (this.isAwaitingResult && record.mode && !context.agent) this.recordResume(context, record.time);
    if (this.isResumedElsewhere(record, context)) this.exitTime ??= record.time;
    this.recordDirectory(context);
    if (this.exitTime && context.cwd && !context.agent && !context.copyKind && record.author !== 'interrupt') {
      this.addMove(context.cwd, this.exitTime, 'resume');
      this.exitTime = undefined;
    }
    this.hasPrompt = true;
    this.setMode(record.mode);
    if (record.mode) this.log.lastTurnTime = this.latestTime;
    if (record.mode && !context.agent) this.closeTurn();
    if (record.branch && !context.agent) this.log.session.branch = record.branch;
    if (record.author === 'interrupt') this.log.interruptTimes = appendItem(this.log.interruptTimes, record.time);
    if (record.author === 'person' && !context.copyKind)
      this.log.session.firstPrompt = selectFirstPrompt(this.log.session.firstPrompt, record.text);
  }

  addMetadata(record: SessionMetadataRecord): void {
    const { log } = this;
    if (record.kind === 'mode') this.setMode(record.mode);
    else if (record.kind === 'relocated') this.pendingDirectory = record.directory;
    else if (record.kind === 'worktree') {
      this.worktreeDirectory = record.directory;
      if (!record.originalDirectory) return;
      log.session.worktreeOrigins ??= new Map();
      log.session.worktreeOrigins.set(record.directory, record.originalDirectory);
    } else if (record.kind === 'exited') {
      // 2.1.361 also writes this record when a session starts, possibly after the first `call-started` record.
      if (!this.hasPrompt) return;
      log.lastTurnTime = this.latestTime + 1;
      this.isAwaitingResult = false;
      this.exitTime ??= log.lastTurnTime;
      log.resumeTimes = appendItem(log.resumeTimes, log.lastTurnTime);
      this.closeTurn();
    } else if (record.kind === 'queued' && !this.hasPrompt && this.contexts.size === 0)
      this.openTime ||= record.time - CLOCK_TOLERANCE_MS || 0;
    else if (record.kind === 'title' && (record.isCustom || !log.hasCustomTitle)) {
      log.session.title = record.title;
      log.hasCustomTitle = record.isCustom;
    } else if (record.kind === 'init') {
      this.initEnvelope = record.envelope;
      this.batches.beginRun();
      this.contextCache = undefined;
      this.setMode(record.mode);
      this.resolveContext(record);
    }
  }

  /** Records that a new process wrote the record at `time`. The previous one may have been killed without an exit record. */
  recordResume({ agent, copyKind }: Context, time: number): void {
    this.log.resumeTimes = appendItem(this.log.resumeTimes, time);
    if (!agent) this.isAwaitingResult = false;
    // The move must precede the witness record of the new process.
    if (!agent && !copyKind && this.lastDirectory && time > 0) this.exitTime ??= time - 1;
  }

  /** `hasResult` can be true, because Claude Code sometimes writes a fast call's result before the call. */
  recordCall(context: Context, hasResult: boolean): void {
    if (context.agent) return;
    // A process that continues can also write the exit record, so a call before the next prompt rules out a resume.
    this.exitTime = undefined;
    this.isAwaitingResult = !hasResult && !context.copyKind;
    this.recordDirectory(context);
  }

  recordResult(context: Context): void {
    if (context.agent) return;
    this.isAwaitingResult = false;
    this.recordDirectory(context);
  }

  private recordDirectory(context: Context): void {
    const { cwd, agent, copyKind } = context;
    if (!cwd || agent || copyKind || cwd === this.lastDirectory || isInAgentWorktree(context)) return;
    this.lastDirectory = cwd;
  }

  /** Returns whether a turn starts outside the session's root and the last call's directory, which implies a new process. */
  private isResumedElsewhere({ mode, isScripted, time }: PromptRecord, context: Context): boolean {
    const { cwd, agent, copyKind } = context;
    if (!cwd || agent || copyKind || !this.lastDirectory || cwd === this.lastDirectory || !(time > 0)) return false;
    if (!isScripted && !mode) return false;
    return cwd !== getSessionRoot({ context, time }) && !isInAgentWorktree(context);
  }

  recordTurnEnd({ envelope, time }: RecordHeader, line: number): void {
    if (!this.hasAlarmInSummary && !hasReleaseFeature(envelope.release, 'silentStopHookSummaries')) return;
    this.turnEnd = { time, evidence: { file: this.file.path, line } };
  }

  recordAlarmRun(time: number): void {
    this.recordSessionHookRun(time);
    this.turnEnd = undefined;
    this.hasAlarmInSummary = true;
  }

  recordSessionHookRun(time: number): void {
    this.log.sessionHookRunTimes = appendItem(this.log.sessionHookRunTimes, time);
  }

  /**
   * Records the last turn if `alarm` did not run. Called at the next turn or at exit, when the Stop hooks must have
   * finished.
   */
  private closeTurn(): void {
    if (this.turnEnd) this.log.turnsWithoutAlarm = appendItem(this.log.turnsWithoutAlarm, this.turnEnd);
    this.turnEnd = undefined;
  }

  private addMove(directory: string, time: number, cause: MoveCause): void {
    this.pendingDirectory = undefined;
    if (directory !== this.worktreeDirectory) this.worktreeDirectory = undefined;
    addSessionMove(this.log.session, { time, directory, cause: this.worktreeDirectory ? 'worktree' : cause });
  }

  private setMode(mode: string | undefined): void {
    if (mode === undefined || mode === this.mode) return;
    this.mode = this.store.internString(mode);
    const { modes } = this.log;
    if (modes.length === 0) this.log.modes = getSingleModeList(this.mode);
    else
      this.log.modes = appendItem(modes.length === 1 ? [...modes] : modes, { time: this.latestTime, mode: this.mode });
  }

  private getOrCreateContext(envelope: Envelope, copyKind: Context['copyKind']): Context {
    const { store, log, file } = this;
    const { agent, isHeadless, isProgressCopy, isSdkHosted } = envelope;
    const cwd = envelope.cwd ?? this.initEnvelope?.cwd;
    const release = envelope.release ?? this.initEnvelope?.release;
    const key = `${cwd}\0${release}\0${agent}\0${isHeadless}\0${isProgressCopy}\0${copyKind}\0${isSdkHosted}`;
    let context = this.contexts.get(key);
    if (context) return context;
    context = {
      file,
      session: log.session,
      cwd: store.internString(cwd),
      release: store.internString(release),
      agent,
      isHeadless,
      isProgressCopy,
      isSdkHosted,
      copyKind,
      gap: findReleaseGap(release, agent),
    };
    if (this.contexts.size === 0) {
      const { files } = log.session;
      log.session.files = agent || isHeadless || log.hasTranscript ? appendItem(files, file) : [file].concat(files);
    }
    this.contexts.set(key, context);
    log.isActive = true;
    log.hasTranscript ||= !isHeadless && !agent;
    log.session.cwd ??= context.cwd;
    // Progress copies end when a subagent is moved to the background, so they do not show that all its calls were read.
    if (agent && !isProgressCopy) store.agents.add(agent);
    return context;
  }

  private extendSession(context: Context, time: number): void {
    const { session } = this.log;
    if (time > this.latestTime) this.latestTime = time;
    // The comparisons are negated so that they are true if either operand is NaN.
    if (!(time >= session.startTime) && time > 0) {
      session.startTime = time;
      session.cwd = context.cwd ?? session.cwd;
    }
    if (!(time < session.endTime)) {
      if (time > 0) session.endTime = time;
      session.release = context.release ?? session.release;
    }
  }
}
