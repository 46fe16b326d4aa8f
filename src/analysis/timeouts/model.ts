import type { Basis } from '../../calls/failure.ts';
import type { Call, Damage, MissingCalls, Notice } from '../../calls/model.ts';
import type { Gap } from '../../calls/verdicts/gaps.ts';
import type { Coverage } from '../../history/coverage.ts';
import type { Filter } from '../../history/filter.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';

export type TimeoutAnswer = 'yes' | 'no' | 'cannot-rule-out';

/** The recorded or inferred limit at which a hook timed out. */
export interface LimitEstimate {
  /** Undefined if the limit is not recorded and cannot be inferred. */
  limitMs: number | undefined;
  basis: Basis | 'unknown';
  /** The inclusive range of limits that are consistent with the records. */
  minMs: number;
  maxMs: number;
}

/** One timeout of one hook. */
export interface TimeoutHit extends LimitEstimate {
  notice: Notice;
  /** Undefined on non-gate events, and if a log does not identify the call. */
  call: Call | undefined;
  /** The hook's short name. It is resolved from the settings if the notice has only a `statusMessage`. */
  hook: string;
  time: number;
}

/** One hook's timeouts at one limit. */
export interface TimeoutHitGroup {
  hook: string;
  event: string;
  limitMs: number | undefined;
  /** The number of `hits` whose limit is inferred. */
  inferredCount: number;
  /** `hits` and `calls` are sorted oldest first. */
  hits: TimeoutHit[];
  calls: Call[];
}

/** The reason why a call may have hit a limit although no notice records it. */
export type UncertaintyReason =
  Gap | 'unknown-limit' | 'uncertain-limit' | 'timeout-or-esc' | 'own-timeout' | 'traceless-hook' | 'may-match';

/** A call for which a timeout cannot be ruled out. */
export interface PossibleTimeout {
  call: Call;
  reason: UncertaintyReason;
  /** The hook to which `reason` applies, if any. */
  hook?: string;
}

/** Data that could contain a timeout but does not belong to any scanned call. */
export interface UnobservedData {
  missingCalls: MissingCalls[];
  /** Timeouts that may be at the requested limit, and whose call is unknown. */
  orphanHits: TimeoutHit[];
  /** Hook runs in telemetry that lasted at least as long as the limit and were cancelled, by Esc or by a timeout. */
  cancelledNotices: Notice[];
  /** Damaged lines that may have held the notice of a call with no remaining records. */
  damage: Damage[];
  unreadableFileCount: number;
  hasNoCalls: boolean;
}

/** The answer for one limit. */
export interface LimitResult {
  limitMs: number;
  answer: TimeoutAnswer;
  /** The gate hooks that have this limit in the current settings, or had it when they timed out. */
  hooks: string[];
  hits: TimeoutHit[];
  /** Undefined if the limit was hit, because the answer is then already `yes`. */
  possibleTimeouts: PossibleTimeout[] | undefined;
  /** The calls of `hits`, or else of `possibleTimeouts`. */
  calls: Call[];
}

export interface HistogramBin {
  notices: Notice[];
  kind: 'within' | 'near' | 'over' | 'timed-out';
  fromMs: number;
  /** Infinite for `over` and `timed-out`. */
  toMs: number;
}

/** The effect that one limit would have had. A timed-out hook's full duration is unknown, so some values are ranges. */
export interface LimitCost {
  limitMs: number;
  /** The calls that would have run without this hook's decision. */
  ungatedCalls: Call[];
  /** The calls that might have run without this hook's decision. */
  possiblyUngatedCalls: Call[];
  /** The number of `ungatedCalls` that this hook actually denied. */
  lostDenialCount: number;
  minWaitMs: number;
  maxWaitMs: number;
}

export interface DurationStats {
  count: number;
  medianMs: number;
  p95Ms: number;
  maxMs: number;
}

/** The advice for a gate. `action` is `set` if its limit is unknown, and `measure` if no completed run was timed. */
export interface TimeoutAdvice {
  action: 'fail-closed' | 'raise' | 'keep' | 'set' | 'measure';
  /** Undefined if no completed run has a duration or a bound. */
  limitMs: number | undefined;
  /** The number of runs behind the advice. `boundedRunCount` of them are known only from their call's start delay. */
  runCount: number;
  boundedRunCount: number;
}

/** The durations and timeouts of one hook on one event. */
export interface HookTiming {
  hook: string;
  command: string | undefined;
  event: string;
  isGate: boolean;
  /** The hook's entry in the current settings, if any. */
  configuredEntry: ConfiguredHook | undefined;
  /** Whether the hook's timeouts produce no notice. */
  isTraceless: boolean;
  /**
   * The reference limit for `histogram`, `nearMisses` and `costs`. If `limitSource` is `asked`, it may not be the
   * hook's.
   */
  limitMs: number | undefined;
  limitSource: 'settings' | Basis | 'asked' | undefined;
  /** The runs that completed and recorded a duration, shortest first. */
  measuredRuns: Notice[];
  /** Computed from `measuredRuns` only, because the duration of a timeout is only a lower bound. */
  durations: DurationStats | undefined;
  /** The number of runs with a notice but no usable duration: denials, start failures and interrupts. */
  unmeasuredRunCount: number;
  hits: TimeoutHit[];
  nearMisses: Pick<HistogramBin, 'notices'>;
  histogram: HistogramBin[];
  /** Empty unless the hook is a gate. */
  costs: LimitCost[];
  advice: TimeoutAdvice | undefined;
  /** Every call on which the hook was measured or timed out, oldest first. */
  calls: Call[];
}

export interface TimeoutAnalysis {
  answer: TimeoutAnswer;
  /** The requested limit. If undefined, `answer` covers every entry of `limits`, and any timeout makes it `yes`. */
  limitMs: number | undefined;
  /** The gate timeouts that make `answer` a `yes`, oldest first. `groups` has the same hits by hook and limit. */
  hits: TimeoutHit[];
  groups: TimeoutHitGroup[];
  /** Gate timeouts at a different or unknown limit. */
  otherLimitGroups: TimeoutHitGroup[];
  /** Timeouts on non-gate events, at any limit. */
  otherEventGroups: TimeoutHitGroup[];
  /** Sorted oldest first. The list can be non-empty even if `answer` is `yes`. */
  possibleTimeouts: PossibleTimeout[];
  unobservedData: UnobservedData;
  /** The number of calls whose notices may be missing, but whose result arrived before any checked limit. */
  ruledOutCallCount: number;
  /** The result for the requested limit, or for every gate limit in the settings and the notices, shortest first. */
  limits: LimitResult[];
  /** Whether any gate hook is known to have the requested limit, regardless of the filters. */
  isLimitKnown: boolean;
  /** Gate runs that passed after more than the requested limit, which shows that their limit was different. */
  latePasses: Notice[];
  /** The counts of gate timeouts at the requested limit that a filter or a skipped hook excluded. */
  excludedHits: { filteredCount: number; skippedCount: number };
  /** Sorted with gates first, then by timeout count, near-miss count and maximum duration. */
  hooks: HookTiming[];
  /** The number of calls that ran ungated for a cause other than a timeout. */
  otherUngatedCallCount: number;
  /** Undefined if no settings were read. */
  settings?: {
    cleanupPeriodDays: number | undefined;
    unreadableFileCount: number;
    droppedFileCount: number;
    inactiveGateCount: number;
    /** Whether any hook has the wrapper that `setup --time-gates` adds. */
    hasTimingWrapper: boolean;
  };
  filter: Filter;
  coverage: Coverage;
}
