import { createHookNameMatcher } from '../history/filter.ts';
import { getHookNames } from '../hooks/name.ts';
import type { Acceptance } from '../settings/config-file.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { asyncGateCheck } from './checks/async-gate.ts';
import { bashTestInDashCheck } from './checks/bash-test-in-dash.ts';
import { bashWritesPastCheck } from './checks/bash-writes-past.ts';
import { crlfShebangCheck } from './checks/crlf-shebang.ts';
import { deadIfCheck } from './checks/dead-if.ts';
import { deadMatcherCheck } from './checks/dead-matcher.ts';
import { deadRuleCheck } from './checks/dead-rule.ts';
import { deadToolTestCheck } from './checks/dead-tool-test.ts';
import { devStdinCheck } from './checks/dev-stdin.ts';
import { discardedExit2Check } from './checks/discarded-exit-2.ts';
import { droppedFileCheck } from './checks/dropped-file.ts';
import { exit1RefusalCheck } from './checks/exit-1-refusal.ts';
import { forbiddenUrlCheck } from './checks/forbidden-url.ts';
import { hooksDisabledCheck } from './checks/hooks-disabled.ts';
import { ignoredDecisionCheck } from './checks/ignored-decision.ts';
import { ignoredEntryCheck } from './checks/ignored-entry.ts';
import { missingDependencyCheck } from './checks/missing-dependency.ts';
import { missingInterpreterCheck } from './checks/missing-interpreter.ts';
import { missingScriptCheck } from './checks/missing-script.ts';
import { narrowIfCheck } from './checks/narrow-if.ts';
import { notExecutableCheck } from './checks/not-executable.ts';
import { notLoadedThereCheck } from './checks/not-loaded-there.ts';
import { notSetUpCheck } from './checks/not-set-up.ts';
import { otherShellCheck } from './checks/other-shell.ts';
import { otherToolCheck } from './checks/other-tool.ts';
import { outdatedWrapperCheck } from './checks/outdated-wrapper.ts';
import { outputBeforeDecisionCheck } from './checks/output-before-decision.ts';
import { pluginAgentHooksCheck } from './checks/plugin-agent-hooks.ts';
import { pluginModCheck } from './checks/plugin-mod.ts';
import { pluginNotLoadedCheck } from './checks/plugin-not-loaded.ts';
import { relativePathCheck } from './checks/relative-path.ts';
import { removedGuardCheck } from './checks/removed-guard.ts';
import { rewriteSkipsRuleCheck } from './checks/rewrite-skips-rule.ts';
import { shortRetentionCheck } from './checks/short-retention.ts';
import { shortTimeoutCheck } from './checks/short-timeout.ts';
import { stdinConsumedCheck } from './checks/stdin-consumed.ts';
import { timeoutInMillisecondsCheck } from './checks/timeout-in-milliseconds.ts';
import { unquotedPathCheck } from './checks/unquoted-path.ts';
import { unreadableFileCheck } from './checks/unreadable-file.ts';
import { unsetInputCheck } from './checks/unset-input.ts';
import { windowsPathCheck } from './checks/windows-path.ts';
import { wrongFileCheck } from './checks/wrong-file.ts';
import { wrongInputFieldCheck } from './checks/wrong-input-field.ts';
import type { AuditInput, Check, Finding, Severity } from './finding.ts';

export const AUDIT_CHECKS: readonly Check[] = [
  droppedFileCheck,
  ignoredEntryCheck,
  unreadableFileCheck,
  hooksDisabledCheck,
  pluginNotLoadedCheck,
  pluginModCheck,
  pluginAgentHooksCheck,
  notLoadedThereCheck,
  wrongFileCheck,
  removedGuardCheck,
  deadRuleCheck,
  missingScriptCheck,
  notExecutableCheck,
  crlfShebangCheck,
  missingInterpreterCheck,
  missingDependencyCheck,
  bashTestInDashCheck,
  unquotedPathCheck,
  windowsPathCheck,
  relativePathCheck,
  unsetInputCheck,
  devStdinCheck,
  stdinConsumedCheck,
  wrongInputFieldCheck,
  forbiddenUrlCheck,
  shortTimeoutCheck,
  timeoutInMillisecondsCheck,
  asyncGateCheck,
  deadMatcherCheck,
  deadIfCheck,
  deadToolTestCheck,
  exit1RefusalCheck,
  discardedExit2Check,
  outputBeforeDecisionCheck,
  ignoredDecisionCheck,
  outdatedWrapperCheck,
  bashWritesPastCheck,
  otherShellCheck,
  otherToolCheck,
  rewriteSkipsRuleCheck,
  narrowIfCheck,
  notSetUpCheck,
  shortRetentionCheck,
];

export const CHECK_NAMES: readonly string[] = AUDIT_CHECKS.map(({ name }) => name);

export interface AuditResult {
  /** The findings that are not accepted, most severe first. */
  findings: Finding[];
  acceptedFindings: Finding[];
  /** The acceptances that match no finding. */
  unusedAcceptances: Acceptance[];
  uncheckedHooks: { hook: ConfiguredHook; reason: string }[];
}

const SEVERITY_ORDER: Severity[] = ['error', 'warning', 'note'];

export function auditSettings(input: AuditInput, acceptances: readonly Acceptance[] = []): AuditResult {
  // A hook that is enabled in several projects has one definition to fix, so it is reported once.
  const getHookKey = ({ source, handler }: ConfiguredHook) => JSON.stringify([source, handler]);
  const allFindings = deduplicateByKey(
    AUDIT_CHECKS.flatMap((check) => check.run(input)),
    ({ check, file, line, message, hook }) => JSON.stringify([check, file, line, message, hook && getHookKey(hook)]),
  )
    .map(
      (finding): Finding => ({
        ...finding,
        acceptance: acceptances.find((acceptance) => matchesAcceptance(acceptance, finding)),
      }),
    )
    .sort(compareFindings);
  const uncheckedHooks = input.inspections.flatMap(({ hook, uncheckedReason: reason }) =>
    reason ? [{ hook, reason }] : [],
  );
  return {
    findings: allFindings.filter(({ acceptance }) => !acceptance),
    acceptedFindings: allFindings.filter(({ acceptance }) => acceptance),
    unusedAcceptances: acceptances.filter(
      (acceptance) => !allFindings.some((finding) => matchesAcceptance(acceptance, finding)),
    ),
    uncheckedHooks: deduplicateByKey(uncheckedHooks, ({ hook }) => getHookKey(hook)),
  };
}

export function compareFindings(a: Finding, b: Finding): number {
  // `localeCompare` is avoided, since loading its collation tables takes longer than running the checks.
  const fileOrder = Number(a.file > b.file) - Number(a.file < b.file);
  return SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity) || fileOrder || a.line - b.line;
}

function deduplicateByKey<Item>(items: Item[], getKey: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [getKey(item), item])).values()];
}

function matchesAcceptance({ check, hook: hookName, scopeDirectory = '' }: Acceptance, finding: Finding): boolean {
  if (check !== finding.check || !finding.file.startsWith(scopeDirectory)) return false;
  if (hookName === undefined) return true;
  const { hook, file, hookNames = { hook: file, command: undefined } } = finding;
  return createHookNameMatcher([hookName])(hook ? getHookNames(hook) : hookNames);
}
