import { formatOnFailureAdvice } from '../../audit/advice.ts';
import { joinSentences } from '../../audit/define-check.ts';
import type { Finding } from '../../audit/finding.ts';
import type { Failure } from '../../calls/failure.ts';
import { supportsOnFailure } from '../../settings/configured-hook.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { formatDuration } from '../../util/format.ts';
import type { HookFault, HookRecord } from './hook-records.ts';
import { type Diagnosis, diagnoseFailure, isModelOutputFailure } from './likely-cause.ts';
import type { Outage } from './outages.ts';

type AuditedHook = Omit<HookRecord, 'notices'> & { findings: Finding[]; outages: Outage[] };

/** The fix for one cause of gates failing open. It can be computed without settings. */
export interface Remedy extends Diagnosis {
  /** The hooks that failed with this cause. For example, a deleted working directory affects all hooks. */
  hooks: string[];
  faultCount: number;
  /** The number of faults of `hooks` with any cause, which is the sum of their rows in the hook table. */
  totalFaultCount: number;
  lastFault: HookFault;
}

/** Returns the remedies in the order of `rows`. `release` is the user's release, if a transcript records it. */
export function computeRemedies(rows: readonly AuditedHook[], release: string | undefined): Remedy[] {
  const diagnosisCache = new Map<Failure, Diagnosis>();
  const diagnosedFaults = rows
    .filter(({ event }) => isGateEvent(event))
    .flatMap((row) =>
      row.faults
        .filter(({ failure }) => !failure.failedClosed)
        .map((fault) => {
          // An inferred fault has the same failure as its notice.
          const failure = fault.notice.failure ?? fault.failure;
          const diagnosis = diagnosisCache.getOrInsertComputed(failure, diagnoseFailure);
          return {
            row,
            fault,
            diagnosis: (failure.cause === 'failed-to-start' && !failure.spawn && findAuditDiagnosis(row)) || diagnosis,
          };
        }),
    );
  return [...Map.groupBy(diagnosedFaults, ({ diagnosis }) => diagnosis.likelyCause).values()].map((group) => {
    const { fault: lastFault, diagnosis } = group.reduce((a, b) => (b.fault.time > a.fault.time ? b : a));
    const failedHooks = [...new Set(group.map(({ row }) => row))];
    const shouldAdviseOnFailure =
      failedHooks.some(canFailClosed) &&
      isRecognizedFailure(lastFault.failure) &&
      !isModelOutputFailure(lastFault.failure);
    const fix =
      !lastFault.failure.spawn && failedHooks.every(wasRemoved)
        ? 'None is needed for this command, which has since been changed or removed in the settings.'
        : joinSentences(
            describeAppliedFix(group, diagnosis) ?? diagnosis.fix,
            shouldAdviseOnFailure &&
              formatOnFailureAdvice(
                release ?? lastFault.notice.context.release,
                failedHooks.find(canFailClosed)?.configuredEntry,
              ),
          );
    return {
      hooks: [...new Set(failedHooks.map(({ hook }) => hook))],
      faultCount: group.length,
      totalFaultCount: failedHooks.reduce((sum, { faults }) => sum + faults.length, 0),
      likelyCause: diagnosis.likelyCause,
      fix,
      lastFault,
    };
  });
}

/** Returns whether a witness record shows that the hook was in a settings file which no longer contains it. */
const wasRemoved = ({ standing, configuredEntry }: AuditedHook): boolean =>
  standing === 'not-configured' && configuredEntry !== undefined;

/** Returns a sentence that replaces the fix of `diagnosis` if it has been applied for all of `faults`. */
function describeAppliedFix(
  faults: { row: AuditedHook; fault: HookFault }[],
  diagnosis: Diagnosis,
): string | undefined {
  const currentLimits = new Set(faults.map(({ row }) => row.configuredEntry?.timeoutMs));
  const [currentLimitMs] = currentLimits;
  if (
    currentLimits.size === 1 &&
    currentLimitMs !== undefined &&
    faults.every(({ fault }) => fault.cause === 'timeout' && (fault.failure.timeoutMs ?? Infinity) < currentLimitMs)
  )
    return `Its limit has since been raised to ${formatDuration(currentLimitMs)}.`;
  if (!diagnosis.isPersistent) return undefined;
  const recoveredFaults = new Set(
    [...new Set(faults.map(({ row }) => row))]
      .flatMap(({ outages }) => outages)
      .flatMap((outage) => (outage.nextPass?.basis === 'recorded' ? outage.faults : [])),
  );
  return faults.every(({ fault }) => recoveredFaults.has(fault)) ? 'It has since run successfully.' : undefined;
}

/** Returns the cause that the audit found, if any. A shell reports only "not found" for an invalid shebang line. */
function findAuditDiagnosis({ findings }: AuditedHook): Diagnosis | undefined {
  const finding = findings.find(({ check }) => /^(?:crlf-shebang|missing-interpreter|unquoted-path)$/.test(check));
  return finding?.severity === 'error'
    ? { likelyCause: finding.message, fix: `Apply the fix of the ${finding.check} finding.` }
    : undefined;
}

const canFailClosed = ({ configuredEntry }: AuditedHook): boolean =>
  !configuredEntry || (!configuredEntry.failsClosed && supportsOnFailure(configuredEntry.handler));

/** Returns whether Claude Code treats the failure as one. "onFailure" has no effect on a failure treated as a pass. */
function isRecognizedFailure({ rule, exitCode }: Failure): boolean {
  return (
    /^(?:timed-out|rejected-output|could-not-run|not-reached|nothing-to-run|exit-status)$/.test(rule) ||
    (rule !== 'async-block' && Boolean(exitCode))
  );
}
