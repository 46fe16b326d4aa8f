import { isGateEvent } from '../../transcript/gate-events.ts';
import { isSameEnvelope } from '../../transcript/record-header.ts';
import type {
  CallRecord,
  Envelope,
  PromptRecord,
  RecordLocation,
  ResultRecord,
  StopSummaryRecord,
} from '../../transcript/records.ts';
import type { Call, Context, Damage, TranscriptFile } from '../model.ts';
import { getCopyRank } from '../model.ts';
import { parseResultNotice } from '../parse-result-notice.ts';
import { computeNoticeKey, createNoticeReport, type NoticeEntry, type StoreEntry } from '../read-notice.ts';
import { classifyResultError, SUCCEEDED_STATUS } from '../result-status.ts';
import type { RecordStore } from './record-store.ts';
import { SessionInFile } from './session-in-file.ts';

/**
 * A snapshot's timestamp follows its prompt's by the duration of the prompt's hooks. Creating a fork takes longer than
 * this.
 */
const SNAPSHOT_LAG_MS = 1000;

/** Adds one file's entries to the `RecordStore` in order, and tracks the state that earlier lines have set. */
export class FileStore {
  /** The damaged lines in this file that may have been notices. */
  readonly damage: Damage[] = [];
  /** The line number of each call that has no result in this file yet and was first read from another file. */
  private openCopyLines: Map<Call, number> | undefined;
  private readonly sessions = new Map<string, SessionInFile>();
  private session: SessionInFile | undefined;
  private envelope: Envelope | undefined;
  private lastCall: Call | undefined;
  /** The snapshots before the file's first prompt. Undefined once that prompt has been read. */
  private initialSnapshots: { time: number; promptUuid: number }[] | undefined = [];
  private readonly store: RecordStore;
  readonly file: TranscriptFile;

  constructor(store: RecordStore, file: TranscriptFile) {
    this.store = store;
    this.file = file;
    // A file that was rewritten gets a new store, and is read again from its start.
    if (file.userPrompts) file.userPrompts = undefined;
  }

  add(entry: StoreEntry, location: RecordLocation): void {
    if (entry.kind === 'damage') {
      const { reason, lineCount, mayBeNotice, callId, lostNoticeKind } = entry;
      const damage: Damage = {
        file: this.file,
        line: location.line,
        reason,
        lineCount,
        mayBeNotice,
        callId,
        lostNoticeKind,
      };
      if (lostNoticeKind) damage.precedingEnvelope = this.envelope;
      if (entry.mayBeWitness) damage.mayBeWitness = true;
      this.store.damage.push(damage);
      if (mayBeNotice) this.damage.push(damage);
      return;
    }
    if (entry.kind === 'event' || entry.kind === 'sequence') {
      this.file.isTelemetryOnly ??= true;
      this.store.getSessionEvents(entry.envelope.session ?? '').addRecord(entry, this.file, location);
      return;
    }
    this.file.isTelemetryOnly = false;
    if (entry.kind === 'user-prompt') {
      this.file.userPrompts ??= [];
      this.file.userPrompts.push({ ...location, envelope: entry.envelope, time: entry.time });
      return;
    }
    if (entry.kind === 'snapshot') {
      if (entry.time > 0) this.initialSnapshots?.push(entry);
      return;
    }
    const session = this.getSession(entry.envelope);
    switch (entry.kind) {
      case 'call':
        this.addCall(entry, location, session);
        break;
      case 'result':
        this.addResult(entry, location, session);
        break;
      case 'notice':
        this.addNotice(entry, location, session);
        break;
      case 'started':
        this.store
          .getOrCreateCall(entry.id, session.resolveContext(entry), location, entry.time, entry.tool)
          .markStarted(entry.time);
        break;
      case 'prompt':
        this.addPrompt(entry, session);
        break;
      case 'stop-summary':
        this.addStopSummary(entry, location, session);
        break;
      case 'turn-ended':
        session.recordTurnEnd(entry, location.line);
        break;
      case 'alarm-ran':
        session.recordAlarmRun(entry.time);
        break;
      default:
        session.addMetadata(entry);
    }
  }

  /** Marks the file as filtered, citing the line and reason in `evidence`. Undefined clears the mark. */
  setFilteringEvidence(evidence: Pick<Damage, 'line' | 'reason' | 'linkProblem'> | undefined): void {
    const { file, store } = this;
    if (!evidence) store.filteredFiles.delete(file);
    else store.filteredFiles.set(file, { file, ...evidence, lineCount: 1, mayBeNotice: true, callId: undefined });
  }

  private getSession(envelope: Envelope): SessionInFile {
    if (this.session && this.envelope && isSameEnvelope(envelope, this.envelope)) return this.session;
    const id = envelope.session ?? this.session?.log.session.id ?? this.file.path;
    const session = this.sessions.getOrInsertComputed(id, () => new SessionInFile(this.store, this.file, id));
    if (session !== this.session) this.lastCall = undefined;
    this.envelope = envelope;
    this.session = session;
    return session;
  }

  private getOrCreateCall(id: string, context: Context, location: RecordLocation, time: number, tool?: string): Call {
    // Most results immediately follow their call, which avoids an index lookup.
    const lastCall = this.lastCall;
    return lastCall?.id === id &&
      lastCall.hasTimestamp &&
      (lastCall.context.agent === context.agent || context.isHeadless)
      ? lastCall
      : this.store.getOrCreateCall(id, context, location, time, tool);
  }

  private addCall(record: CallRecord, location: RecordLocation, session: SessionInFile): void {
    const context = session.resolveContext(record);
    this.lastCall = this.store.addCall(record, context, location, session.mode);
    session.recordCall(context, this.lastCall.result !== undefined);
    if (record.isFlagged) this.lastCall.markFlagged();
    if (this.lastCall.context.file !== this.file && getCopyRank(context) === 0) {
      this.openCopyLines ??= new Map();
      this.openCopyLines.set(this.lastCall, location.line);
    }
    if (context.isHeadless) session.batches.addCall(this.lastCall);
  }

  private addResult(record: ResultRecord, location: RecordLocation, session: SessionInFile): void {
    const { id, time, error } = record;
    const context = session.resolveContext(record);
    session.recordResult(context);
    const call = this.getOrCreateCall(id, context, location, time);
    const resultStatus = error ? classifyResultError(error, context.release) : SUCCEEDED_STATUS;
    this.store.addResult(call, context, location, time, resultStatus);
    if (this.openCopyLines) this.closeCopy(call, this.openCopyLines);
    if (record.subagent) this.store.subagents.set(call, record.subagent);
    if (context.isHeadless) session.batches.recordResult(call);
    const report = error && parseResultNotice(error.text);
    if (report) {
      this.store.addNotice(
        { report, time, durationMs: undefined, key: computeNoticeKey(0, time, id) },
        context,
        location,
        call,
      );
    }
  }

  private closeCopy(call: Call, openCopyLines: Map<Call, number>): void {
    const [startLine, lastDamage] = [openCopyLines.get(call), this.damage.at(-1)];
    openCopyLines.delete(call);
    if (startLine === undefined || (lastDamage && lastDamage.line + lastDamage.lineCount > startLine)) return;
    this.store.intactCopies.getOrInsert(this.file, []).push(call);
  }

  private addNotice(entry: NoticeEntry, location: RecordLocation, session: SessionInFile): void {
    const { event, subject, command } = entry.report;
    const context = session.resolveContext(entry);
    if (event === 'SessionStart' && subject === 'resume') session.recordResume(context, entry.time);
    if (entry.report.witness) session.recordSessionHookRun(entry.time);
    if (event === 'Stop' || event === 'SubagentStop') session.stopHookCommands.add(command);
    if (context.isHeadless) this.addHeadlessNotice(entry, context, location, session);
    else this.store.addNotice(entry, context, location, this.getNoticeCall(entry, context, location));
  }

  private getNoticeCall(
    { callId, time, report }: NoticeEntry,
    context: Context,
    location: RecordLocation,
  ): Call | undefined {
    return callId ? this.getOrCreateCall(callId, context, location, time, report.subject) : undefined;
  }

  private addHeadlessNotice(
    entry: NoticeEntry,
    context: Context,
    location: RecordLocation,
    session: SessionInFile,
  ): void {
    const { event, subject, state, runId } = entry.report;
    const { batches } = session;
    batches.recordHookEvent(event);
    if (state === 'started') {
      if (runId && isGateEvent(event)) batches.recordHookStart(runId, subject);
      return;
    }
    const call = this.getNoticeCall(entry, context, location);
    // A `hook_no_verdict` record is skipped if it follows a response, because the response has more detail.
    if (call && (batches.assignLastFailure(call) || session.isLastResponseDuplicate)) return;
    const notice = this.store.addNotice(entry, context, location, call);
    if (call || !isGateEvent(event)) return;
    session.isLastResponseDuplicate = notice === undefined;
    batches.recordHookResponse(runId, notice);
  }

  private addPrompt(record: PromptRecord, session: SessionInFile): void {
    // An interactive fork starts with its parent's snapshots and then its own. In any other session the last one belongs
    // to the first prompt, and an earlier one to a prompt that was cancelled.
    const lastSnapshot = this.initialSnapshots?.slice(1).at(-1);
    const isForked = lastSnapshot && (record.uuid === 0 || lastSnapshot.promptUuid !== record.uuid);
    session.addPrompt(record, isForked ? lastSnapshot.time - SNAPSHOT_LAG_MS : 0);
    this.initialSnapshots = undefined;
  }

  /**
   * Adds a notice for each Stop hook that passed silently. Such a hook has no attachment, only a duration in the
   * summary.
   */
  private addStopSummary(record: StopSummaryRecord, location: RecordLocation, session: SessionInFile): void {
    const { time } = record;
    const context = session.resolveContext(record);
    const hasUnexplainedFailure = record.hasErrors && session.stopHookCommands.size === 0;
    for (const { command, durationMs } of hasUnexplainedFailure ? [] : record.runs) {
      if (session.stopHookCommands.has(command)) continue;
      const report = createNoticeReport(context.agent ? 'SubagentStop' : 'Stop', 'passed', {
        command: this.store.internString(command),
      });
      const key = computeNoticeKey(record.uuid, time, command);
      this.store.addNotice({ report, time, durationMs, key }, context, location, undefined);
    }
    session.stopHookCommands.clear();
  }
}
