import type { FileChange, FileChangeCertainty } from '../../history/file-change.ts';
import type { UncheckedReason } from '../../history/match.ts';
// The types that `list --format json` prints and the library returns. They are a public API: fields may be added, but
// never renamed.

import type { Basis, Cause } from '../../calls/failure.ts';
import type { GateState } from '../../calls/gate.ts';
import type { Outcome, Verdict } from '../../calls/model.ts';
import type { StopSource } from '../../calls/result-status.ts';
import type { Gap } from '../../calls/verdicts/gaps.ts';
import type { Target } from '../../risks/target.ts';
import type { Permission } from '../../transcript/payloads.ts';

export interface EvidenceJson {
  file: string;
  line: number;
}

export interface FaultJson {
  cause: Cause;
  /** The name of the fault rule that detected the fault. */
  rule: string;
  basis: Basis;
  /** The short display name of the hook. */
  hook: string;
  command?: string;
  /**
   * The status message that the notice recorded instead of a command. If set, `command` comes from the current
   * settings.
   */
  statusMessage?: string;
  event: string;
  timeoutMs?: number;
  durationMs?: number;
  exitCode?: number;
  message?: string;
  evidence: EvidenceJson;
}

export interface RiskJson {
  rule: string;
  level: 'high' | 'medium' | 'low';
  /** What the risky action applies to, if the call names it. */
  targets?: Target[];
  /** For a detour, the ID of the call that was denied. */
  deniedCall?: string;
}

export interface CallJson {
  id: string;
  tool: string;
  /** The tool input that the agent requested, or null if the call's record is missing. */
  input: unknown;
  /** The input with which a hook replaced `input`. The tool ran with this input. */
  updatedInput?: unknown;
  /**
   * Set if the result shows that the tool ran with a different input. That input is known only if `updatedInput` is
   * set.
   */
  inputChanged?: true;
  time: string | null;
  session: string;
  /** The subagent that made the call. */
  agent?: string;
  project: string;
  cwd: string | null;
  branch?: string;
  release?: string;
  /** The permission mode. */
  mode?: string;
  verdict: Verdict;
  outcome: Outcome;
  /** A human-readable explanation of `verdict`. */
  reason: string;
  faults: FaultJson[];
  /** Whether a gate hook applied to the call. */
  gate: GateState;
  gateBasis?: Basis;
  /** A human-readable explanation of `gate`. */
  gateReason: string;
  gateEvidence?: EvidenceJson;
  gateSeen: boolean;
  risks: RiskJson[];
  /** With `list --file`, what the call did to the file. `description` says the same in words. */
  fileChange?: Omit<FileChange, 'commandText'> & { certainty: FileChangeCertainty; description: string };
  /** With `list --file`, set if the call changed a directory or pattern that includes the file, without naming the file. */
  indirectFileMatch?: true;
  /** For a denied call, the IDs of later calls that achieved the same effect by a different method. */
  detours?: string[];
  stoppedBy?: StopSource;
  /** For a stopped call, the reason that it was given, without Claude Code's boilerplate. */
  denialReason?: string;
  /** The permission that allowed an ungated call, if it is recorded. */
  allowedBy?: { by: Permission['by']; source: string | undefined };
  blindReason?: Gap;
  /** The time between the call and its result, in milliseconds. */
  elapsedMs?: number;
  source: string;
  evidence: EvidenceJson;
  resultEvidence?: EvidenceJson;
}

export interface CoverageJson {
  files: number;
  sessions: number;
  calls: number;
  verdicts: Record<Verdict, number>;
  /** The number of calls in scope for which the command's question was answered. */
  checkedCalls: number;
  /** The number of calls that no filter excludes and that lack what a filter, a rule or the command asks about. */
  uncheckedCalls: number;
  /** The counts that sum to `uncheckedCalls`. Each call is counted under its first reason. */
  uncheckedReasons: Partial<Record<UncheckedReason, number>>;
  /** The number of filter values that match no known name, as with a typo. */
  unknownFilterValues: number;
  blindCalls: number;
  blindReasons: Partial<Record<Gap, number>>;
  /** The number of calls for which a gate hook left a record. */
  gateSeenCalls: number;
  gates: Record<GateState, number>;
  /** The IDs of sessions without a witness record, between sessions that have one. */
  unwitnessedSessions: string[];
  /** The number of calls that are recorded only in telemetry. */
  telemetryOnlyCalls: number;
  /** The number of gate runs in telemetry that did not succeed and are not followed by a call's decision. */
  untiedRuns: number;
  /** The number of calls by subagents whose files were not read. */
  missingCalls: number;
  /** The number of background subagents whose files were not read. Their call count is unknown. */
  missingSubagents: number;
  damagedLines: number;
  /** The number of damaged line ranges that may have held a notice or a whole call. */
  possibleLosses: number;
  unreadableFiles: number;
  /** The number of non-transcript files in scanned directories, plus the directories that have no transcript. */
  ignoredFiles: number;
  /** The number of files in scanned directories that were skipped because another agent wrote them. */
  otherAgentFiles: number;
  /** The number of files that were not read because they were last modified before `since`. */
  olderFiles: number;
  /** The number of calls that have a fault of a hook in `skippedHooks`. */
  skippedCalls: number;
  skippedHooks: string[];
  /** The Claude Code releases that the transcripts record, oldest first. */
  releases: string[];
  /** The releases that are newer than the newest verified release. */
  unverifiedReleases: string[];
  /** The times of the first and last call. */
  from: string | null;
  to: string | null;
}

/** The fields at the start of every command's JSON output. */
export interface ResultHeaderJson {
  schema: 1;
  coverage: CoverageJson;
  /** The paths that could not be read or were ignored. */
  problems: { path: string; kind: 'unreadable' | 'ignored'; reason: string }[];
  /** One entry for each range of consecutive damaged lines. */
  damage: (EvidenceJson & { lines: number; reason: string })[];
}
