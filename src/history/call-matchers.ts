import type { Call, Notice, Verdict } from '../calls/model.ts';
import type { StopSource } from '../calls/result-status.ts';
import type { HookRegistry, IdentifiedHook } from '../hooks/hook.ts';
import { isSentence } from '../hooks/is-sentence.ts';
import { testPatternBounded } from '../settings/bounded-pattern.ts';
import { getSearchableText } from '../transcript/tool-input.ts';
import { isRiskRequested } from './call-risks.ts';
import type { Evidence } from './evidence/evidence.ts';
import { findInputGap, mayHaveNestedCalls } from './evidence/input-completeness.ts';
import type { FileChange } from './file-change.ts';
import { createFaultPredicate, type Filter } from './filter.ts';
import { isExcludedByScan } from './input-prefilter.ts';
import { combineMatchers, type Match, type TernaryMatcher } from './match.ts';
import type { ScanResult } from './scan/scan.ts';

export type SelectionEvidence = Pick<Evidence, 'readInput' | 'readUpdatedInput' | 'risks' | 'createFileMatcher'>;

/** The number of timeouts of one pattern after which texts of a similar or greater length are no longer tested. */
const MAX_GREP_TIMEOUT_COUNT = 3;
const timeoutsByPattern = new WeakMap<RegExp, { count: number; minTextLength: number }>();

/** Returns why the records of `call` may omit a fault, or undefined if they cannot. */
export function findFaultGap(call: Call): 'blind' | 'code-mode' | undefined {
  if (call.verdict === 'blind') return 'blind';
  return mayHaveNestedCalls(call) ? 'code-mode' : undefined;
}

/** Returns a matcher for `verdicts`. A blind call may have had any verdict, and an unresolved one ran or was caught. */
export function createVerdictMatcher(verdicts: readonly Verdict[]): TernaryMatcher<Call> {
  const dependsOnOutcome = verdicts.includes('ungated') || verdicts.includes('caught');
  return (call) => {
    const { verdict } = call;
    if (verdicts.includes(verdict)) return 'match';
    const faultGap = findFaultGap(call);
    if (faultGap) return faultGap;
    return verdict === 'unresolved' && dependsOnOutcome ? 'unknown-outcome' : 'no-match';
  };
}

/** Returns whether the records give neither the hook's command nor its settings entry, so `--hook` cannot exclude it. */
export const isUnidentifiedHook = ({ configuredEntry, command }: IdentifiedHook): boolean =>
  !configuredEntry && (command === undefined || isSentence(command));

/** Returns a matcher for the `hooks` and `causes` filters, or undefined if neither is set. */
export function createFaultMatcher(filter: Filter, registry: HookRegistry): TernaryMatcher<Call> | undefined {
  const { hooks, causes } = filter;
  if (!hooks && !causes) return undefined;
  const matchesFault = createFaultPredicate(filter);
  const unidentifiedNames = new Set(registry.allHooks.filter(isUnidentifiedHook).map(({ hook }) => hook));
  const mayBeRequestedHook = (notice: Notice) => notice.isOneOfSeveralHooks || unidentifiedNames.has(notice.hook);
  return (call) => {
    if (matchesFault(call)) return 'match';
    if (call.faults.some(({ cause, notice }) => (causes?.includes(cause) ?? true) && mayBeRequestedHook(notice)))
      return 'unknown-hook';
    return findFaultGap(call) ?? 'no-match';
  };
}

/**
 * Returns a matcher for the filters that depend on neither the verdict nor a single fault. The cheapest filters are
 * evaluated first. Without `evidence`, the filters that read the input are unknown.
 * `inputPattern` and `flagPattern` are the patterns that the scan has already tested. The matcher adds to
 * `fileChanges` each call that matches `filter.files`.
 */
export function createAttributeMatcher(
  filter: Filter,
  evidence: SelectionEvidence | undefined,
  { inputPattern, flagPattern }: Pick<ScanResult, 'inputPattern' | 'flagPattern'> = {},
  fileChanges?: Map<Call, FileChange>,
): TernaryMatcher<Call> {
  const { gates, outcomes, stoppedBy, grep, risks, files } = filter;
  const matchFiles = files && evidence?.createFileMatcher(filter, flagPattern);
  return combineMatchers<Call>(
    outcomes &&
      (({ outcome }) =>
        outcomes.includes(outcome) ? 'match' : outcome === 'unknown' ? 'unknown-outcome' : 'no-match'),
    stoppedBy && ((call) => matchStopSource(call, stoppedBy)),
    gates &&
      (({ gateState }) =>
        gates.includes(gateState) ? 'match' : gateState === 'unknown' ? 'unknown-gate' : 'no-match'),
    files &&
      ((call) => {
        const match = matchFiles?.(call) ?? 'no-input';
        if (typeof match === 'string') return match;
        fileChanges?.set(call, match);
        return 'match';
      }),
    risks && ((call) => (evidence ? matchRisks(call, risks, evidence) : 'no-input')),
    grep && ((call) => (evidence ? matchGrep(call, grep, evidence, grep === inputPattern) : 'no-input')),
  );
}

function matchStopSource({ outcome, stoppedBy }: Call, stopSources: readonly StopSource[]): Match {
  if (stoppedBy && stopSources.includes(stoppedBy)) return 'match';
  if (outcome === 'unknown') return 'unknown-outcome';
  // `permission-system` means that the transcript does not name the source. Input validation precedes that system.
  return stoppedBy === 'permission-system' && stopSources.some((stopSource) => stopSource !== 'validation')
    ? 'unknown-stop-source'
    : 'no-match';
}

function matchRisks(call: Call, requestedNames: readonly string[], { risks }: SelectionEvidence): Match {
  if (risks.getRisks(call).some((risk) => isRiskRequested(risk, requestedNames))) return 'match';
  return risks.findUncheckedReason(call) ?? 'no-match';
}

/** Returns the texts that `--grep` searches: the requested input, the rewritten input and the fault messages. */
export function listGrepTexts(call: Call, input: unknown, evidence: SelectionEvidence): string[] {
  const inputTexts = [input, evidence.readUpdatedInput(call)?.input].map(getSearchableText);
  return [...inputTexts, ...call.faults.map(({ message }) => message ?? '')].filter(Boolean);
}

function matchGrep(call: Call, grep: RegExp, evidence: SelectionEvidence, isScanned: boolean): Match {
  if (isScanned && call.faults.length === 0 && isExcludedByScan(call)) return 'no-match';
  const input = evidence.readInput(call);
  let hasTimedOut = false;
  for (const text of listGrepTexts(call, input, evidence)) {
    const match = matchText(grep, text);
    if (match === 'match') return match;
    hasTimedOut ||= match === 'grep-timeout';
  }
  return hasTimedOut ? 'grep-timeout' : (findInputGap(call, input) ?? 'no-match');
}

/** Tests `text` against `pattern`. The number of timeouts of one pattern is at most logarithmic in the text length. */
export function matchText(pattern: RegExp, text: string): Match {
  const { count = 0, minTextLength = Number.POSITIVE_INFINITY } = timeoutsByPattern.get(pattern) ?? {};
  if (count >= MAX_GREP_TIMEOUT_COUNT && text.length >= minTextLength / 2) return 'grep-timeout';
  try {
    return testPatternBounded(pattern, text) ? 'match' : 'no-match';
  } catch (error) {
    const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    if (code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    timeoutsByPattern.set(pattern, { count: count + 1, minTextLength: Math.min(minTextLength, text.length) });
    return 'grep-timeout';
  }
}
