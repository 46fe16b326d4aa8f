// Calls, sessions and notices reference each other, so they are declared in one module.
import type { DamageRecord, Envelope, RecordHeader, RecordLocation, Subagent } from '../transcript/records.ts';
import { EMPTY_LIST } from '../util/lists.ts';
import type { Basis, Failure } from './failure.ts';
import { type Gate, type GateState, NO_EVIDENCE_GATE, TELEMETRY_SEEN_GATE, toGateEvidence } from './gate.ts';
import type { HookAliases } from './hook-aliases.ts';
import type { NoticeReport } from './read-notice.ts';
import type { ResultStatus, StopSource } from './result-status.ts';
import type { Gap } from './verdicts/gaps.ts';

export const VERDICTS = ['ungated', 'unresolved', 'caught', 'blind', 'clear'] as const;
export type Verdict = (typeof VERDICTS)[number];
export const OUTCOMES = ['ran', 'stopped', 'unknown'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface TranscriptFile {
  /** A path that can be opened from the working directory, or `-` for stdin. */
  path: string;
  /** The PATH argument under which the file was found. */
  source: string;
  /** Whether all records read from the file so far are OpenTelemetry logs. */
  isTelemetryOnly?: boolean;
  /** The collected directory, belonging to one user, that contains the file. Set by `loadSettingsContext`. */
  userDirectory?: string;
  /** Set for a Cowork transcript that was found by default. Its `userDirectory` is Cowork's session directory. */
  isCowork?: true;
  /** The prompts that the user typed, in line order. Only a scan with a `screener` records them. */
  userPrompts?: (RecordLocation & RecordHeader)[];
}

/** A move of a session to another project, by `/cd` or a resume. From `time` on, that project's hooks apply. */
export interface Relocation {
  time: number;
  directory: string;
  /** The previous project, if `directory` may only be the shell's working directory inside that project. */
  alternativeDirectory?: string;
}

/** A change of the directory that a session works from, by `/cd`, a worktree tool or a resume. */
export interface RootChange {
  time: number;
  directory: string;
  /** The directory in which the resumed Claude Code process started. Undefined until the session is resumed. */
  launchDirectory: string | undefined;
}

export interface Session {
  id: string;
  /** The session's initial working directory, which identifies its project. */
  cwd: string | undefined;
  /** The session's moves to other projects, in time order. */
  relocations?: Relocation[];
  /** Every change of the session's root directory, in time order, including those that keep the project's hooks. */
  rootChanges?: RootChange[];
  /** For each worktree that the session's records name, the directory from which the session entered it. */
  worktreeOrigins?: Map<string, string>;
  /** The anonymous id of the Claude Code installation that ran the session. Only telemetry has it. */
  installationId?: string;
  /** The user's email address, if telemetry contains one. */
  account?: string;
  /** The release that wrote the session's latest record. */
  release: string | undefined;
  /**
   * The git branch of the last prompt. `branch`, `title` and `firstPrompt` are set only at detail level `hooks` or
   * above.
   */
  branch: string | undefined;
  title: string | undefined;
  firstPrompt: string | undefined;
  /** The time of the earliest record, or NaN if no record has a timestamp. */
  startTime: number;
  endTime: number;
  /** Every file that contains records of the session, with its own transcript first. */
  files: TranscriptFile[];
  /** The calls in time order, excluding those copied from another session that was also read. */
  calls: Call[];
}

/** The fields that a range of records in a file have in common. Calls share one instance by reference. */
export interface Context extends Omit<Envelope, 'session' | 'isForked'> {
  file: TranscriptFile;
  session: Session;
  /**
   * How the records were copied from another session: by `/branch`, which marks each record, or by a fork, which does
   * not.
   */
  copyKind: 'branch' | 'fork' | undefined;
  /** The gap that the release causes for all calls in this context. */
  gap?: Gap;
  /** Set for records from OpenTelemetry logs, where a position refers to a whole request that contains many events. */
  isTelemetry?: true;
}

/** The location of a record in `context.file`. It is stored instead of the record's payload. */
export interface Position extends RecordLocation {
  context: Context;
}

export interface Notice extends Position, NoticeReport {
  /** The name of the notice's hook. `classifyCalls` sets it, and replaces `command` with that hook's command. */
  hook: string;
  /** The command exactly as recorded, if the record has one. */
  readonly recordedCommand: string | undefined;
  /** The status message that was recorded instead of `command`, if the current settings map it to a command. */
  statusMessage?: string;
  aliases?: HookAliases;
  /** The record's timestamp, or NaN if it has none. */
  time: number;
  durationMs: number | undefined;
  /** Set for a telemetry notice of hooks that ran together. Telemetry does not identify which hook it refers to. */
  isOneOfSeveralHooks?: true;
  /** The call that the notice refers to, if it is a gate's notice. */
  call: Call | undefined;
}

export interface Fault extends Failure {
  basis: Basis;
  /** The notice that is the evidence for the fault. For an inferred fault, it can belong to an earlier call. */
  notice: Notice;
}

export interface Result extends Position {
  time: number;
  resultStatus: ResultStatus;
}

/** The result of `assignVerdicts` for one call. */
export interface VerdictDetails {
  verdict: Verdict;
  outcome: Outcome;
  stoppedBy: StopSource | undefined;
  faults: readonly Fault[];
  /**
   * The reason why the call's notices could be missing. Any call can have a gap. A call with a gap is `blind` if it has
   * no fault and was not stopped.
   */
  gap: Gap | undefined;
  /** Whether there is a record of a gate hook running for the call. */
  gateSeen: boolean;
  /** The gate according to telemetry, if known. It overrides the settings, but `gateSeen` overrides it. */
  telemetryGate?: Gate;
}

const INITIAL_VERDICT_DETAILS: VerdictDetails = {
  verdict: 'blind',
  outcome: 'unknown',
  stoppedBy: undefined,
  faults: EMPTY_LIST,
  gap: 'no-result',
  gateSeen: false,
};
const [CALL_RECORD_BIT, TIMESTAMP_BIT, STARTED_BIT, FLAGGED_BIT] = [1, 2, 4, 8];
/** The bits of `Call.flags` above this many hold the screening. */
const FLAG_BIT_COUNT = 4;

/**
 * One tool use, deduplicated across files. Its position is that of the original `tool_use` record. Ten gigabytes of
 * transcripts contain 800,000 calls, so to save memory the result is stored inline and calls with equal verdict details
 * share one object.
 */
export class Call implements Position, VerdictDetails {
  line: number;
  offset: number;
  length: number;
  uuid = 0;
  tool = 'unknown';
  /** The permission mode that was active for the call. */
  mode: string | undefined = undefined;
  /** The gate notices that contain the call's id. */
  notices: readonly Notice[] = EMPTY_LIST;
  /** The current verdict details, which can change as more records are read. */
  verdictDetails = INITIAL_VERDICT_DETAILS;
  /** The status of the call's result, or undefined if it has no result. */
  resultStatus: ResultStatus | undefined = undefined;
  /** The gate according to the settings that were active at the time of the call. `gate` combines all sources. */
  settingsGate: Gate = NO_EVIDENCE_GATE;
  /** The time of the `call-started` record minus `time`. That record is often written before the `tool_use` record. */
  private rawStartDelayMs: number | undefined = undefined;
  private flags = 0;
  private resultContext: Context | undefined = undefined;
  private resultLine = 0;
  private resultOffset = 0;
  private resultLength = 0;
  /**
   * The result's time minus `time`, or undefined if the result has no time. A small integer needs no heap allocation.
   */
  private resultDelayMs: number | undefined = undefined;
  readonly id: string;
  public context: Context;
  public time: number;

  /** `time` is when the call was issued. Without `hasTimestamp`, it is the time of the call's next record, or NaN. */
  constructor(id: string, context: Context, location: RecordLocation, time: number) {
    this.id = id;
    this.context = context;
    this.time = time;
    this.line = location.line;
    this.offset = location.offset;
    this.length = location.length;
  }

  /** False if only the call's result or notices were found. The position is then that of one of those records. */
  get hasCallRecord(): boolean {
    return (this.flags & CALL_RECORD_BIT) > 0;
  }

  get hasTimestamp(): boolean {
    return (this.flags & TIMESTAMP_BIT) > 0;
  }

  /** Whether a `call-started` record shows that the tool started. */
  get hasStarted(): boolean {
    return (this.flags & STARTED_BIT) > 0;
  }

  /** Whether the call's input matched the scan's flag pattern. */
  get isFlagged(): boolean {
    return (this.flags & FLAGGED_BIT) > 0;
  }

  /** The screening of the record at the call's position. See screening.ts. */
  get screening(): number {
    return this.flags >> FLAG_BIT_COUNT;
  }

  set screening(screening: number) {
    this.flags = (screening << FLAG_BIT_COUNT) | (this.flags & ((1 << FLAG_BIT_COUNT) - 1));
  }

  /** The call's result. Each access allocates a new object. */
  get result(): Result | undefined {
    const { resultContext: context, resultStatus } = this;
    if (!context || !resultStatus) return undefined;
    const time = (this.time || 0) + (this.resultDelayMs ?? Number.NaN);
    return { context, line: this.resultLine, offset: this.resultOffset, length: this.resultLength, time, resultStatus };
  }

  /** The context in which the call's notices would be. Claude Code writes them together with the result. */
  get lastContext(): Context {
    return this.resultContext ?? this.context;
  }

  get verdict(): Verdict {
    return this.verdictDetails.verdict;
  }

  get outcome(): Outcome {
    return this.verdictDetails.outcome;
  }

  get stoppedBy(): StopSource | undefined {
    return this.verdictDetails.stoppedBy;
  }

  get faults(): readonly Fault[] {
    return this.verdictDetails.faults;
  }

  get gap(): Gap | undefined {
    return this.verdictDetails.gap;
  }

  get gateSeen(): boolean {
    return this.gateState === 'seen';
  }

  /** Equal to `gate.state`, but does not allocate an object. */
  get gateState(): GateState {
    return this.verdictDetails.gateSeen ? 'seen' : (this.getTelemetryGate() ?? this.settingsGate).state;
  }

  /** Telemetry counts hooks, so it cannot show that a call under a mod had no gate. */
  private getTelemetryGate(): Gate | undefined {
    const { telemetryGate } = this.verdictDetails;
    return telemetryGate?.state === 'none' && this.settingsGate.reason === 'mod' ? undefined : telemetryGate;
  }

  get gate(): Gate {
    const { gateSeen, faults } = this.verdictDetails;
    const telemetryGate = this.getTelemetryGate();
    if (!gateSeen)
      return telemetryGate
        ? { ...telemetryGate, evidence: telemetryGate.evidence ?? toGateEvidence(this) }
        : this.settingsGate;
    const [firstNotice] = this.notices;
    const notice = firstNotice ?? faults[0]?.notice;
    if (firstNotice?.context.isTelemetry) return { ...TELEMETRY_SEEN_GATE, evidence: toGateEvidence(firstNotice) };
    const isDenied = !notice && (this.stoppedBy === 'hook' || this.stoppedBy === 'failing-closed');
    const basis = firstNotice || isDenied ? 'recorded' : (faults[0]?.basis ?? 'inferred');
    return {
      state: 'seen',
      reason: isDenied ? 'deny' : firstNotice || !notice ? 'notice' : 'inferred-notice',
      basis,
      evidence: toGateEvidence(notice ?? this.result ?? this),
    };
  }

  /** Applies the fields of a `tool_use` record. Values from an earlier copy of the record are not overwritten. */
  applyCallRecord(uuid: number, tool: string, time: number): void {
    if (!this.hasCallRecord) {
      this.uuid = uuid;
      this.tool = tool;
    }
    this.flags |= CALL_RECORD_BIT;
    if (this.hasTimestamp || Number.isNaN(time)) return;
    this.flags |= TIMESTAMP_BIT;
    this.setTime(time);
  }

  setTime(time: number): void {
    const { result, rawStartDelayMs, time: previousTime } = this;
    this.time = time;
    if (rawStartDelayMs !== undefined) this.markStarted(previousTime + rawStartDelayMs);
    if (result) this.setResult(result.context, result, result.time, result.resultStatus);
  }

  markFlagged(): void {
    this.flags |= FLAGGED_BIT;
  }

  markStarted(time: number): void {
    this.flags |= STARTED_BIT;
    if (Math.abs(time - this.time) < 2 ** 30) this.rawStartDelayMs = (time - this.time) | 0;
  }

  /**
   * The time from the call to its `call-started` record. It is a tighter bound on the gate's duration than the result
   * is.
   */
  get startDelayMs(): number | undefined {
    return this.hasTimestamp && (this.rawStartDelayMs ?? -1) >= 0 ? this.rawStartDelayMs : undefined;
  }

  setResult(context: Context, location: RecordLocation, time: number, resultStatus: ResultStatus): void {
    const delayMs = time - (this.time || 0);
    this.resultContext = context;
    this.resultLine = location.line;
    this.resultOffset = location.offset;
    this.resultLength = location.length;
    this.resultDelayMs = Math.abs(delayMs) < 2 ** 31 ? delayMs | 0 : delayMs || undefined;
    this.resultStatus = resultStatus;
  }
}

export interface Damage extends Omit<DamageRecord, 'kind'> {
  file: TranscriptFile;
  line: number;
  /**
   * The envelope of the record before the damaged line. Set only if the line may have been an error or an async
   * response.
   */
  precedingEnvelope?: Envelope | undefined;
  /** Set if the line is intact, and its `parentUuid` is absent, cleared or names a record that is not in the file. */
  linkProblem?: 'missing-parent' | 'no-parent-field' | undefined;
}

/**
 * A subagent with calls that are not in the input files. `missingCount` is undefined if its call count is not recorded.
 */
export interface MissingCalls {
  parentCall: Call;
  missingCount: number | undefined;
}

/** All calls, sessions and notices that were read, with verdicts assigned. */
export interface VerdictHistory {
  /** The calls in the order in which they were read. */
  calls: Call[];
  sessions: Session[];
  /** The deduplicated notices of all events, in the order read. Complete only at detail level `hooks` or above. */
  notices: Notice[];
  damage: Damage[];
  missingCalls: MissingCalls[];
  /** The subagent that each Agent call started. */
  subagents: ReadonlyMap<Call, Subagent>;
  /** The gate runs in telemetry that failed or were cancelled and that match no call. */
  unmatchedNotices: Notice[];
  /** The notices of the faults that `VerdictOptions.shouldSkipHook` excluded, by call. */
  skippedNotices: ReadonlyMap<Call, Notice[]>;
}

export function compareByTime(a: { time: number }, b: { time: number }): number {
  return (a.time || 0) - (b.time || 0);
}

/**
 * Returns the time from `call` to its result, an upper bound on the duration of its hooks. Returns undefined if either
 * timestamp is missing.
 */
export function computeCallElapsedMs(call: Call): number | undefined {
  // In telemetry a call's time is that of its decision, which is made after its hooks have run.
  const durationMs =
    call.hasTimestamp && !call.context.isTelemetry ? (call.result?.time ?? Number.NaN) - call.time : Number.NaN;
  return durationMs >= 0 ? durationMs : undefined;
}

/**
 * Returns a rank that is lower for contexts closer to the original: a session's transcript, its headless log, the
 * progress copies of a subagent's records, then copies in other sessions.
 */
export function getCopyRank(context: Context): number {
  return (
    (context.copyKind === 'fork' ? 8 : context.copyKind ? 4 : 0) +
    (context.isProgressCopy ? 2 : context.isHeadless ? 1 : 0)
  );
}

export function updatePosition(position: Position, context: Context, location: RecordLocation): void {
  position.context = context;
  position.line = location.line;
  position.offset = location.offset;
  position.length = location.length;
}
