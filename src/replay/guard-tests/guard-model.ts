import type { Finding } from '../../audit/finding.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import type { MatchedRule } from '../../settings/rules/permissions.ts';
import type { Settings } from '../../settings/settings.ts';
import type { PlannedHook } from '../hook-planner.ts';
import type { HookInterpretation, HookOutcome } from '../run/hook-outcome.ts';
import type { GuardTestInput } from './builtin-inputs.ts';

export const GUARD_CONDITIONS = ['missing-program', 'subdirectory', 'large-input', 'timeout'] as const;
export type GuardCondition = (typeof GUARD_CONDITIONS)[number];

/** Most severe first. */
export const GUARD_STATUSES = ['broken', 'fails-open', 'unproven', 'not-run', 'blocks'] as const;
export type GuardStatus = (typeof GUARD_STATUSES)[number];

export interface ExpectationInput extends GuardTestInput {
  origin: 'expectation';
  expect: 'deny' | 'allow';
  file: string;
  line: number;
}

export type PlannedInput = ExpectationInput | (GuardTestInput & { origin: 'control' | 'builtin' | 'recorded' });

/** A PreToolUse handler, with the inputs that Claude Code would deliver to it. */
export interface PlannedGuard {
  hook: PlannedHook;
  /** The settings entries that define the handler. They differ only in `matcher`, `if` and location. */
  entries: [ConfiguredHook, ...ConfiguredHook[]];
  /** The controls come first. */
  inputs: PlannedInput[];
  /** False if `--hook` excludes the guard, in which case it is neither run nor reported. */
  isSelected: boolean;
  /** Whether Claude Code drops the settings file that defines the guard. */
  isDropped: boolean;
  /** Whether the matcher of every entry matches no tool. */
  hasDeadMatcher: boolean;
  /** What the hook's source code suggests that it does, if that is not to deny calls. */
  apparentPurpose?: 'non-blocking' | 'rewriting';
  /** Whether the source code contains a denial. */
  hasDenialCode: boolean;
  /** The programs to remove from the `PATH`, one at a time. */
  programs: string[];
  /** The audit's errors, and those of its warnings that can explain why the guard denies nothing. */
  findings: Finding[];
}

export interface GuardTestPlan {
  settings: Settings;
  projectDirectory: string;
  guards: PlannedGuard[];
  /** The expectations and built-in inputs, on which the whole gate is evaluated. */
  gateInputs: PlannedInput[];
}

export interface GuardRun extends HookInterpretation {
  input: PlannedInput;
  durationMs: number;
  /** Whether the run was terminated at `maxWaitMs`, before the hook's own limit. `answer` is then `interrupted`. */
  isAbandoned: boolean;
  /** Whether the output has `additionalContext`, `systemMessage` or `updatedInput`. */
  isAdvisory: boolean;
}

export interface ConditionResult {
  condition: Exclude<GuardCondition, 'timeout'>;
  /** The program that was removed, for `missing-program`. */
  program?: string;
  outcome: 'blocks' | 'fails-open' | 'unknown';
  /** Undefined if the condition could not be set up. */
  run?: GuardRun;
}

export interface GuardResult {
  guard: PlannedGuard;
  status: GuardStatus;
  /** The runs under normal conditions, in the order of `guard.inputs`. */
  runs: GuardRun[];
  conditions: ConditionResult[];
  failsOpenOn: GuardCondition[];
  /** The run that makes the guard `broken`. */
  brokenRun?: GuardRun;
  /** The runs in which the guard passed the control but failed instead of denying, as with `exit 1`. */
  failedDenialRuns: GuardRun[];
  /** The number of answered inputs that the guard might deny, which excludes controls and `expect: "allow"`. */
  inputCount: number;
  /** The number of those inputs that the guard denied, deferred or sent for approval. */
  deniedCount: number;
  /** The number of inputs without an answer, because the guard was too slow or the test was interrupted. */
  untestedCount: number;
  maxDurationMs: number | undefined;
}

/** Why the gate's decision on an input is unknown. */
export type UnknownCause = 'hook-filter' | 'no-answer' | 'uncertain-rule' | 'unknown-tool';

/** What the hooks and the permission rules together do with one input. */
export interface GateDecision {
  input: PlannedInput;
  /** `not-replayed` if nothing stopped the input, but a hook that was not run or an uncertain rule might. */
  answer: HookOutcome;
  unknownCause?: UnknownCause;
  stoppingHook?: PlannedHook;
  stoppingRule?: MatchedRule;
}

export interface ExpectationResult extends GateDecision {
  input: ExpectationInput;
  /** Undefined if the gate's decision is unknown. */
  isMet: boolean | undefined;
}

export interface RiskRuleCoverage {
  rule: string;
  inputCount: number;
  stoppedCount: number;
  unknownCount: number;
  unknownCause?: UnknownCause;
}

export interface GuardTestReport {
  projectDirectory: string;
  /** Most severe first. */
  guards: GuardResult[];
  /** The hooks that denied nothing and only log or add context. They have no effect on `--check`. */
  otherHooks: GuardResult[];
  expectations: ExpectationResult[];
  riskRules: RiskRuleCoverage[];
}
