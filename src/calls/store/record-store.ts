import type { CallRecord, RecordLocation, Subagent } from '../../transcript/records.ts';
import { appendItem } from '../../util/lists.ts';
import type { Session } from '../model.ts';
import {
  Call,
  type Context,
  type Damage,
  getCopyRank,
  type Notice,
  type TranscriptFile,
  updatePosition,
} from '../model.ts';
import type { NoticeEntry } from '../read-notice.ts';
import type { ResultStatus } from '../result-status.ts';
import { NOT_SCREENED } from '../screening.ts';
import { SessionEvents } from '../telemetry/session-events.ts';
import { CallIndex } from './call-index.ts';
import { createSessionLog, type SessionLog } from './session-log.ts';

/** Returns a priority for choosing between two results of one call. A more informative status has a higher priority. */
function getStatusPriority({ kind }: ResultStatus): number {
  return kind === 'succeeded' || kind === 'tool-failed' ? 2 : kind === 'cancelled' ? 0 : 1;
}

/** Returns whether `newCall` is a different call from `existingCall`, which has the same id and session. */
function hasReusedId(newCall: Call, existingCall: Call): boolean {
  // A progress copy can have its own `uuid` and timestamp. Only short ids, such as `call_0`, are known to be reused.
  const isProgressPair = newCall.context.isProgressCopy !== existingCall.context.isProgressCopy;
  if (isProgressPair && newCall.context.agent === existingCall.context.agent && newCall.id.length > 16) return false;
  return newCall.uuid !== existingCall.uuid && Math.abs(newCall.time - existingCall.time) > 0;
}

/**
 * Joins calls, results and notices from all files, in any order, and merges duplicates. Adding a record is idempotent.
 * `assignVerdicts` computes the verdicts from its contents.
 */
export class RecordStore {
  readonly calls: Call[] = [];
  readonly notices: Notice[] = [];
  /** The entries of `calls` and `notices` that were later found to be duplicates. */
  readonly mergedDuplicates = new Set<Call | Notice>();
  readonly sessions = new Map<string, SessionLog>();
  readonly damage: Damage[] = [];
  /** The files from which records were removed, each with the first line that shows a removal. */
  readonly filteredFiles = new Map<TranscriptFile, Damage>();
  /**
   * For each file, the calls that were first read from another file and are undamaged here from `tool_use` to result.
   */
  readonly intactCopies = new Map<TranscriptFile, Call[]>();
  readonly subagents = new Map<Call, Subagent>();
  /** The ids of the subagents of which at least one record other than a progress copy was read. */
  readonly agents = new Set<string>();
  readonly telemetry = new Map<string, SessionEvents>();
  private readonly callIndex = new CallIndex();
  private readonly noticesByKey = new Map<number, Notice>();
  private readonly internedStrings = new Map<string, string>();

  getSessionLog(id: string): SessionLog {
    return this.sessions.getOrInsertComputed(id, createSessionLog);
  }

  getSessionEvents(sessionId: string): SessionEvents {
    let events = this.telemetry.get(sessionId);
    if (!events) {
      events = new SessionEvents(this, this.getSessionLog(sessionId));
      this.telemetry.set(sessionId, events);
    }
    return events;
  }

  /** Returns the shared instance of `text`, so that calls do not each retain a copy of an equal string. */
  internString<Text extends string | undefined>(text: Text): Text {
    if (text === undefined) return text;
    return this.internedStrings.getOrInsert(text, text) as Text;
  }

  addCall(record: CallRecord, context: Context, location: RecordLocation, mode: string | undefined): Call {
    const call = new Call(record.id, context, location, record.time);
    call.applyCallRecord(record.uuid, record.tool, record.time);
    call.mode = mode;
    // A headless log's records lack the working directory, so they were screened without it.
    if (record.screening && record.envelope.cwd === context.cwd) call.screening = record.screening;
    if (!this.callIndex.addIfNew(call)) return this.addCallWithExistingId(call);
    this.calls.push(call);
    return call;
  }

  /**
   * Adds a `tool_use` whose id is already indexed. It can be a copy, the missing record of an earlier result, or a new
   * call.
   */
  private addCallWithExistingId(newCall: Call): Call {
    const { id, uuid, time, context } = newCall;
    const sessionCall = this.callIndex.findInSession(id, context.session);
    const isIdReused = sessionCall?.hasCallRecord && hasReusedId(newCall, sessionCall);
    const call = this.callIndex.findOriginal(id, uuid, time) ?? (isIdReused ? undefined : sessionCall) ?? newCall;
    if (call === newCall) this.calls.push(call);
    if (sessionCall && sessionCall !== call && !sessionCall.hasCallRecord) this.mergeCopy(call, sessionCall);
    const isCloserToOriginal = !call.hasCallRecord || getCopyRank(context) < getCopyRank(call.context);
    call.applyCallRecord(uuid, newCall.tool, time);
    this.callIndex.set(call, context.session);
    if (isCloserToOriginal) {
      updatePosition(call, context, newCall);
      call.mode = newCall.mode;
      call.screening = call.tool === newCall.tool ? newCall.screening : NOT_SCREENED;
    }
    return call;
  }

  /** Returns the call with `id`. If its `tool_use` has not been read yet, creates a placeholder at `location`. */
  getOrCreateCall(
    id: string,
    context: Context,
    location: RecordLocation,
    time: number,
    tool: string | undefined,
  ): Call {
    let call = this.callIndex.findInContext(id, context);
    if (!call) {
      call = new Call(id, context, location, time);
      this.calls.push(call);
      this.callIndex.set(call, context.session);
    }
    if (!call.hasCallRecord && tool) call.tool = tool;
    if (Number.isNaN(call.time)) call.setTime(time);
    return call;
  }

  /**
   * Returns the transcript call with `id`. A fork's copy in another session matches if `id` is too long to be reused.
   */
  findCall(id: string, session: Session): Call | undefined {
    const call = this.callIndex.findInSession(id, session) ?? this.callIndex.findUnique(id);
    return call?.context.session === session || id.length > 16 ? call : undefined;
  }

  addResult(call: Call, context: Context, location: RecordLocation, time: number, resultStatus: ResultStatus): void {
    const priorityDifference = call.resultStatus
      ? getCopyRank(call.lastContext) - getCopyRank(context) ||
        getStatusPriority(resultStatus) - getStatusPriority(call.resultStatus)
      : 1;
    if (priorityDifference > 0) call.setResult(context, location, time, resultStatus);
  }

  /** Adds and returns a new notice. Returns undefined if `entry` is a duplicate of an existing notice. */
  addNotice(
    entry: Pick<NoticeEntry, 'report' | 'time' | 'durationMs' | 'key'>,
    context: Context,
    location: RecordLocation,
    call: Call | undefined,
  ): Notice | undefined {
    const { report } = entry;
    const notice: Notice = {
      context,
      line: location.line,
      offset: location.offset,
      length: location.length,
      state: report.state,
      event: report.event,
      subject: report.subject,
      command: report.command,
      failure: report.failure,
      reason: report.reason,
      hasRewrittenInput: report.hasRewrittenInput,
      isCancelReasonUnknown: report.isCancelReasonUnknown,
      witness: report.witness,
      hook: '',
      recordedCommand: report.command,
      time: entry.time,
      durationMs: entry.durationMs,
      call,
    };
    let key = entry.key;
    for (let existingNotice = this.noticesByKey.get(key); existingNotice; existingNotice = this.noticesByKey.get(key)) {
      if (existingNotice.call === call && isSameNotice(existingNotice, notice)) {
        if (getCopyRank(context) < getCopyRank(existingNotice.context))
          updatePosition(existingNotice, context, location);
        return undefined;
      }
      key = (key % 0x3fffffff) + 1;
    }
    this.noticesByKey.set(key, notice);
    this.notices.push(notice);
    if (call) call.notices = appendItem(call.notices, notice);
    return notice;
  }

  /**
   * Merges `copy` into `call`. Needed if a fork's result or notice is read before the `tool_use` that identifies it as
   * a copy.
   */
  private mergeCopy(call: Call, copy: Call): void {
    this.mergedDuplicates.add(copy);
    const { result } = copy;
    if (copy.hasStarted) call.markStarted(copy.time + (copy.startDelayMs ?? Number.NaN));
    if (result) this.addResult(call, result.context, result, result.time, result.resultStatus);
    const subagent = this.subagents.get(copy);
    if (subagent) this.subagents.set(call, subagent);
    this.subagents.delete(copy);
    for (const notice of copy.notices) {
      notice.call = call;
      if (call.notices.some((existingNotice) => isSameNotice(existingNotice, notice)))
        this.mergedDuplicates.add(notice);
      else call.notices = appendItem(call.notices, notice);
    }
  }
}

function isSameNotice(a: Notice, b: Notice): boolean {
  return (
    Object.is(a.time, b.time) &&
    a.event === b.event &&
    a.recordedCommand === b.recordedCommand &&
    a.durationMs === b.durationMs &&
    (a.witness === b.witness || JSON.stringify(a.witness) === JSON.stringify(b.witness)) &&
    (a.state === b.state || (a.isCancelReasonUnknown && b.isCancelReasonUnknown))
  );
}
