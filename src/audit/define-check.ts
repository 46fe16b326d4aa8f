import type { ConfiguredHook } from '../settings/configured-hook.ts';
import type { HookInspection } from '../settings/inspect-hooks.ts';
import type { SettingsProblem } from '../settings/settings.ts';
import { isGateEvent } from '../transcript/gate-events.ts';
import { getIfFilterAdvice } from './advice.ts';
import type { AuditInput, Check, CheckMetadata, Finding } from './finding.ts';
import { isContextOnlyHook } from './hook-code.ts';

export interface HookViolation extends Pick<Finding, 'severity' | 'message' | 'fix' | 'calls'> {
  /** The field of the hook's configuration whose line the finding cites. */
  field: keyof NonNullable<ConfiguredHook['lines']>;
}

/** Returns a check that calls `findViolation` for each hook. It may return several independent violations. */
export function defineHookCheck(
  metadata: CheckMetadata,
  findViolation: (inspection: HookInspection, input: AuditInput) => HookViolation | HookViolation[] | undefined,
): Check {
  const runCheck = (input: AuditInput) =>
    input.inspections.flatMap((inspection) =>
      [findViolation(inspection, input) ?? []].flat().map((violation): Finding => {
        const { hook } = inspection;
        const { field, message, calls } = violation;
        // `error` means that a gate does not block, which does not apply to a hook that only adds context.
        const severity =
          violation.severity === 'error' && isContextOnlyHook(inspection, input) ? 'warning' : violation.severity;
        const location = { file: hook.source.file, line: hook.lines?.[field] ?? hook.source.line };
        const fix = joinSentences(violation.fix, field !== 'if' && !calls && getIfFilterAdvice(hook, input));
        return { check: metadata.name, severity, ...location, message, fix, hook, calls };
      }),
    );
  return { ...metadata, run: runCheck };
}

/** Returns a check that reports the entries of `settings.problems` with the given `kind` and `subject`. */
export function defineProblemCheck(
  metadata: CheckMetadata,
  kind: SettingsProblem['kind'],
  subject?: SettingsProblem['subject'],
): Check {
  const runCheck = ({ settings, release }: AuditInput) =>
    settings.problems
      .map((problem) => (release === undefined ? assumeOlderRelease(problem) : problem))
      .filter((problem) => problem.kind === kind && problem.subject === subject)
      .map(({ source: { file, line }, message, fix, affectsGate, isUnobservable }): Finding => {
        return {
          check: metadata.name,
          severity: isUnobservable ? 'note' : affectsGate ? 'error' : 'warning',
          file,
          line,
          message,
          fix,
        };
      });
  return { ...metadata, run: runCheck };
}

/**
 * Returns `problem` as a dropped file if older releases drop the file for it. It is used when the release is unknown.
 */
function assumeOlderRelease(problem: SettingsProblem): SettingsProblem {
  const message = problem.olderReleaseMessage;
  return message ? { ...problem, kind: 'file-dropped', message, affectsGate: true } : problem;
}

/** Returns the severity of a violation that prevents a hook from working. */
export const getBrokenHookSeverity = ({ event }: ConfiguredHook): Finding['severity'] =>
  isGateEvent(event) ? 'error' : 'warning';

export const joinSentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');
