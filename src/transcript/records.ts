/**
 * How much of a transcript is decoded. Each level includes the previous one. `gates` is sufficient for verdicts.
 * `hooks` adds successful hook runs on other events, titles and prompts. `conversation` adds replies.
 */
export type DetailLevel = 'gates' | 'hooks' | 'conversation';

/** The location of a record in its file. `line` is 1-based; `offset` and `length` are in bytes. */
export interface RecordLocation {
  line: number;
  offset: number;
  length: number;
}

/** The session metadata that most records repeat. */
export interface Envelope {
  session: string | undefined;
  cwd: string | undefined;
  release: string | undefined;
  /** The ID of the subagent that wrote the record, or `UNNAMED_AGENT`. */
  agent: string | undefined;
  /** Whether the record is from a `stream-json` log. */
  isHeadless: boolean;
  /** Whether the record is marked as copied from another session. */
  isForked: boolean;
  /** Whether the record is a subagent's, and was copied into a `progress` record of its session's transcript. */
  isProgressCopy?: boolean;
  /** Whether an SDK host ran the session. The host chooses which settings load. */
  isSdkHosted?: true;
  /** Claude Code's anonymous ID for one installation. Only telemetry has it. */
  installationId?: string;
  /** The email address of the logged-in user. Only telemetry has it. */
  account?: string;
}

/** The agent ID used for release 1.0, which marks a subagent's records without identifying the subagent. */
export const UNNAMED_AGENT = 'subagent';

export interface RecordHeader {
  envelope: Envelope;
  /** Milliseconds since the Unix epoch, or NaN if the record has no timestamp. */
  time: number;
}

/** The result of `CallScreener.screenCall`. The decoder and the store do not interpret it. */
export interface ScreeningResult {
  /** 0 if the call was not screened. */
  screening: number;
  /** The risks that the screener found, if there are any. */
  scannedRisks?: readonly unknown[];
  /** Set if a worker leaves the call for the main thread to screen. */
  deferredCall?: ScannedCall;
}

export interface CallRecord extends RecordHeader, ScreeningResult {
  kind: 'call';
  id: string;
  tool: string;
  /** A hash of the record's `uuid`, which is the same in copies of the record, or 0 if the record has none. */
  uuid: number;
  /** Whether the call's input matches `Decoder.flagPattern`, or lacks the field that its tool requires. */
  isFlagged: boolean;
}

export interface ResultError {
  text: string;
  denialKind: string | undefined;
  /** Whether the tool started running. Only some releases record this. */
  hasStarted: boolean | undefined;
  /** The `permissionDecision.source` of a rejection. */
  deniedBy: string | undefined;
  /** The `permissionDecision.ruleSource` of a rejection. */
  ruleSource: string | undefined;
}

/** A subagent, as described by the result of the call that started it. */
export interface Subagent {
  id: string;
  /** The number of calls that the subagent made. It is not recorded for a background subagent. */
  callCount: number | undefined;
}

export interface ResultRecord extends RecordHeader {
  kind: 'result';
  id: string;
  error: ResultError | undefined;
  subagent: Subagent | undefined;
}

export type NoticeType =
  | 'started'
  | 'success'
  | 'cancelled'
  | 'error'
  | 'blocked'
  | 'async'
  /** The hook succeeded and returned additional output, such as context. */
  | 'message'
  /** A headless log record that identifies the call whose hook has just failed. */
  | 'no-verdict'
  | 'unknown';

export interface NoticeRecord extends RecordHeader {
  kind: 'notice';
  type: NoticeType;
  uuid: number;
  event: string;
  /** The part of `hookName` after the event: the tool name, or the source of a SessionStart event. */
  subject: string | undefined;
  callId: string | undefined;
  command: string | undefined;
  stdout: string;
  stderr: string;
  exitCode: number | undefined;
  durationMs: number | undefined;
  timeoutMs: number | undefined;
  timedOut: boolean | undefined;
  /** In a headless log, the ID that links a gate's start record to its response record. */
  runId?: string;
}

/** Records that a tool started running. */
export interface StartedRecord extends RecordHeader {
  kind: 'started';
  id: string;
  tool: string | undefined;
}

/** A user message that is not a tool result. */
export interface PromptRecord extends RecordHeader {
  kind: 'prompt';
  uuid: number;
  mode: string | undefined;
  /** Whether a program sent the prompt, in which case it may have gone to a new process. */
  isScripted: boolean;
  /** The prompt's author. This field, the truncated `text` and the Git `branch` are absent at detail level `gates`. */
  author?: 'person' | 'interrupt' | 'other';
  text?: string;
  branch?: string;
}

export interface StopSummaryRecord extends RecordHeader {
  kind: 'stop-summary';
  uuid: number;
  runs: { command: string; durationMs: number }[];
  hasErrors: boolean;
}

/** Bytes that could not be parsed as a record, or a record with an invalid field. */
export interface DamageRecord {
  kind: 'damage';
  reason: string;
  /** The number of consecutive lines with this damage. */
  lineCount: number;
  mayBeNotice: boolean;
  /** The ID of the call that the damaged text refers to, if the ID is intact. */
  callId: string | undefined;
  /**
   * The kind of notice that the remaining text indicates: `error` for an error notice, which may be one that is written
   * only once per session; `async` for an async hook's delayed response; `either` if both are possible.
   */
  lostNoticeKind?: 'error' | 'async' | 'either';
  /** Whether the remaining text may be part of a witness record. */
  mayBeWitness?: boolean;
}

/** The content of a telemetry event, excluding its time and call ID. Many events have identical content. */
export type TelemetryEventData =
  | { type: 'prompt' }
  | { type: 'decision'; tool: string; isAccepted: boolean; source: string | undefined; mode: string | undefined }
  | { type: 'result'; tool: string; isSuccess: boolean }
  /** The number of hooks that ran together, and the numbers that blocked, failed or were cancelled. */
  | {
      type: 'hooks';
      event: string;
      subject: string | undefined;
      hookCount: number;
      blockedCount: number;
      failedCount: number;
      cancelledCount: number;
    };

/** One telemetry event. A numeric field is NaN if the event lacks it. */
export interface EventRecord extends RecordHeader {
  kind: 'event';
  data: TelemetryEventData;
  id: string | undefined;
  sequence: number;
  durationMs: number;
  isFlagged: boolean;
}

/** A range of one session's telemetry events, of any type, with consecutive sequence numbers. */
export interface SequenceRecord extends RecordHeader {
  kind: 'sequence';
  endTime: number;
  firstSequence: number;
  lastSequence: number;
}

export type TranscriptRecord =
  | EventRecord
  | SequenceRecord
  | CallRecord
  | ResultRecord
  | NoticeRecord
  | StartedRecord
  | PromptRecord
  | StopSummaryRecord
  | DamageRecord
  | (RecordHeader & { kind: 'exited' })
  // Marks a prompt that the user typed, at any detail level. It is emitted only if the decoder has a `screener`.
  | (RecordHeader & { kind: 'user-prompt' })
  // `turn-ended`: the model ended its turn, which triggers the Stop hooks. `alarm-ran`: the Stop hooks included
  // `alarm`.
  | (RecordHeader & { kind: 'turn-ended' | 'alarm-ran' })
  // `isSynthetic`: Claude Code generated the reply instead of the model, for example for an API error.
  | (RecordHeader & { kind: 'reply'; isSynthetic: boolean })
  // If either kind is a file's first record, it gives the file's creation time. An older call was copied by a fork.
  | (RecordHeader & { kind: 'queued' })
  /** `promptUuid` is the `uuid` of the prompt for which the snapshot was taken. */
  | (RecordHeader & { kind: 'snapshot'; promptUuid: number })
  // `relocated`: the session moved to `directory`. `worktree`: `directory` is the worktree that the session is in.
  | (RecordHeader & { kind: 'relocated' | 'worktree'; directory: string; originalDirectory?: string })
  | (RecordHeader & { kind: 'mode'; mode: string })
  | (RecordHeader & { kind: 'init'; mode: string | undefined })
  | (RecordHeader & { kind: 'title'; title: string; isCustom: boolean });

export type TextPattern = Pick<RegExp, 'test'>;

/** The parts of a call's record that a `CallScreener` receives. */
export interface ScannedCall {
  tool: string;
  /** The command and path fields of the input. */
  input: Record<string, unknown>;
  cwd: string | undefined;
  branch: string | undefined;
  isFlagged: boolean;
}

/** Examines each call on the thread that decodes it. */
export interface CallScreener {
  /** Replaces `Decoder.flagPattern`, and must match a superset of it. */
  flagPattern: TextPattern;
  screenCall(call: ScannedCall): ScreeningResult | undefined;
}

/** The decoding options, and the callback that receives each record. */
export interface Decoder {
  detail: DetailLevel;
  /** Flags each call whose input has a command or path that matches this pattern. It must not be global or sticky. */
  flagPattern?: TextPattern;
  /** Every match of `flagPattern` must contain one of these keywords. Text without a keyword is not decoded. */
  flagKeywords?: readonly string[];
  screener?: CallScreener;
  emitRecord: (record: TranscriptRecord) => void;
}
