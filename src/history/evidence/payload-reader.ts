import type { Call, Notice, Position, Session, TranscriptFile } from '../../calls/model.ts';
import { findRewriteNotice } from '../../calls/rewrite.ts';
import { extractDenialReason } from '../../transcript/denial-reason.ts';
import type { ReadBytes } from '../../transcript/frame-records.ts';
import { parseHookOutput } from '../../transcript/hook-output.ts';
import { asObject, type JsonObject, parseJson } from '../../transcript/json.ts';
import { extractAllPassages, type Passage } from '../../transcript/passages.ts';
import {
  type CallPayload,
  findCallPayload,
  findResultPayload,
  getHookStreams,
  getMessageText,
  limitNestingDepth,
  type Permission,
  type ResultPayload,
} from '../../transcript/payloads.ts';
import { readRecordText } from '../../transcript/read-record-text.ts';
import { hasReleaseFeature } from '../../transcript/releases.ts';
import { scanCallPayload } from '../../transcript/scan-call-payload.ts';
import { type ByteReader, openByteSource } from '../scan/byte-source.ts';
import { describeFileError, type PathProblem } from '../scan/problem.ts';
import type { ScannedFile } from '../scan/scanned-file.ts';
import { TelemetryTextReader } from './telemetry-text-reader.ts';

/** The limit is high because calls in time order alternate between the files of all concurrent sessions. */
const MAX_OPEN_FILE_COUNT = 128;
const FILE_CHANGED_MESSAGE = 'it changed after it was scanned; run the command again';
const GENERIC_HOOK_DENIAL_PATTERN = /^Hook \S+ denied this tool$/;

/** The fields of a `Position` that locate a record's bytes. */
type RecordRange = Pick<Position, 'offset' | 'length'> & { context: { file: TranscriptFile } };

/** Reads record payloads by position. If a read fails, it returns undefined and adds the file to `problems`. */
export class PayloadReader {
  /** Receives the content that each `read` method returns, except for raw bytes and raw records. */
  onRead: ((session: Session, passages: Passage[], call?: Call) => void) | undefined;
  /** Receives the calls that are about to be read and printed, in that order. */
  onReadAhead: ((calls: readonly Call[], options?: { printsInputs: boolean }) => void) | undefined;
  /** Returns the payload of a call that was passed to `onReadAhead`, if it has been read ahead. */
  findPrefetchedCall: ((call: Call) => CallPayload | undefined) | undefined;
  private readonly openReaders = new Map<TranscriptFile, ByteReader>();
  private readonly problemsByFile = new Map<TranscriptFile, PathProblem>();
  /** The last payload that was read, since a call's JSON and its risks each need it. */
  private lastRead: { call: Call; payload: CallPayload } | undefined;
  private readonly telemetryReader = new TelemetryTextReader((position) => this.parseRecord(position));

  get problems(): PathProblem[] {
    return [...this.problemsByFile.values()];
  }

  /** Returns the record's JSON text. In a record larger than 16 MB, long strings are truncated and marked. */
  readRawRecord({ context, offset, length }: RecordRange): string | undefined {
    return this.readFile(context.file, (readBytes) => readRecordText(readBytes, offset, length));
  }

  readRecord(position: Position): JsonObject | undefined {
    const record = this.parseRecord(position);
    if (record) this.onRead?.(position.context.session, extractAllPassages(record));
    return record;
  }

  readCall(call: Call): CallPayload | undefined {
    const prefetchedPayload = this.findPrefetchedCall?.(call);
    if (prefetchedPayload) this.lastRead = { call, payload: prefetchedPayload };
    const payload = this.peekCall(call);
    this.onRead?.(call.context.session, [{ kind: 'call', content: payload?.input }], call);
    return payload;
  }

  /** Does what `readCall` does without calling `onRead`. The result must not be printed. */
  peekCall(readCall: Call): CallPayload | undefined {
    if (readCall.context.isTelemetry) return { input: this.telemetryReader.readInput(readCall), branch: undefined };
    if (this.lastRead?.call === readCall) return this.lastRead.payload;
    const payload =
      this.readFile(readCall.context.file, (readBytes) => scanCallPayload(readBytes, readCall, readCall.id)) ??
      findCallPayload(this.parseRecord(readCall) ?? {}, readCall.id);
    if (payload && readCall.hasCallRecord) this.lastRead = { call: readCall, payload };
    return readCall.hasCallRecord ? this.reportIfMissing(readCall, payload) : payload;
  }

  /** Returns the input that the agent requested. */
  readInput(call: Call): unknown {
    return this.readCall(call)?.input;
  }

  /** Does what `readInput` does without calling `onRead`. The result must not be printed. */
  peekInput(call: Call): unknown {
    return this.peekCall(call)?.input;
  }

  /** Returns the input that a hook substituted, which is the input that was executed. */
  readUpdatedInput(call: Call): { input: unknown; notice: Notice } | undefined {
    const update = this.peekUpdatedInput(call);
    if (update) this.onRead?.(call.context.session, [{ kind: 'call', content: update.input }], call);
    return update;
  }

  /** Does what `readUpdatedInput` does without calling `onRead`. The result must not be printed. */
  peekUpdatedInput(call: Call): { input: unknown; notice: Notice } | undefined {
    const notice = findRewriteNotice(call);
    if (!notice || notice.context.isTelemetry) return undefined;
    const input = parseHookOutput(getHookStreams(this.parseRecord(notice) ?? {}).stdout, notice.event).updatedInput;
    return input && { input: limitNestingDepth(input), notice };
  }

  readResult(call: Call): ResultPayload | undefined {
    const payload = this.peekResult(call);
    if (payload) this.onRead?.(call.context.session, [{ kind: 'result', content: payload.text }], call);
    return payload;
  }

  /** Does what `readResult` does without calling `onRead`. The result must not be printed. */
  peekResult(call: Call): ResultPayload | undefined {
    if (call.context.isTelemetry) return this.telemetryReader.readResult(call);
    const { result, id } = call;
    const record = result && this.parseRecord(result);
    return record && this.reportIfMissing(result, findResultPayload(record, id));
  }

  /** Returns the reason for which `call` was stopped, without Claude Code's boilerplate. It is untrusted text. */
  readDenialReason(call: Call): string | undefined {
    if (call.outcome !== 'stopped') return undefined;
    const reason = extractDenialReason(this.readResult(call)?.text ?? '');
    if (reason && !GENERIC_HOOK_DENIAL_PATTERN.test(reason)) return reason;
    const notice = call.notices.find(({ state }) => state === 'denied');
    if (!notice) return reason;
    // `notice.reason` is truncated, so the hook's output is preferred.
    const { stdout, stderr } = this.readHookOutput(notice);
    return parseHookOutput(stdout, notice.event).reason || stderr.trim() || notice.reason || reason;
  }

  /** Returns the source of the permission that allowed `call`, if its release records one. */
  readPermission(call: Call): Permission | undefined {
    return hasReleaseFeature(call.result?.context.release, 'denialKind') ? this.peekResult(call)?.allowedBy : undefined;
  }

  readHookOutput(notice: Notice): { stdout: string; stderr: string } {
    return getHookStreams(notice.context.isTelemetry ? {} : (this.readRecord(notice) ?? {}));
  }

  /** Returns the text of the prompt or reply at `position`. */
  readMessage(position: Position): string | undefined {
    const record = this.readRecord(position);
    return record && getMessageText(record);
  }

  /** Calls `consumeBytes` with a function that reads the uncompressed bytes of `file`. */
  readFile<Value>(file: TranscriptFile, consumeBytes: (readBytes: ReadBytes) => Value): Value | undefined {
    try {
      let reader = this.openReaders.get(file);
      if (!reader) {
        if (this.openReaders.size >= MAX_OPEN_FILE_COUNT) this.close();
        reader = openByteSource((file as ScannedFile).byteSource);
        this.openReaders.set(file, reader);
      }
      return consumeBytes(reader.read);
    } catch (error) {
      return this.recordProblem(file, describeFileError(error));
    }
  }

  /** Closes all open files. The reader remains usable, and reopens files on demand. */
  close(): void {
    for (const reader of this.openReaders.values()) reader.close();
    this.openReaders.clear();
    this.lastRead = undefined;
  }

  private parseRecord(position: Position): JsonObject | undefined {
    const rawRecord = this.readRawRecord(position);
    return rawRecord === undefined ? undefined : this.reportIfMissing(position, asObject(parseJson(rawRecord)));
  }

  private reportIfMissing<Value>({ context }: Position, value: Value | undefined): Value | undefined {
    return value ?? this.recordProblem(context.file, FILE_CHANGED_MESSAGE);
  }

  private recordProblem(file: TranscriptFile, reason: string): undefined {
    if (!this.problemsByFile.has(file)) this.problemsByFile.set(file, { path: file.path, kind: 'unreadable', reason });
    return undefined;
  }
}
