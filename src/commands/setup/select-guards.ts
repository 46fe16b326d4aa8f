// Selects the hooks of a settings file to which `--fail-closed` adds `"onFailure": "block"`.
import { removeOnFailureAdvice } from '../../audit/advice.ts';
import { AUDIT_CHECKS } from '../../audit/audit.ts';
import type { Finding } from '../../audit/finding.ts';
import { canBlockCalls, canHookBlock, getHookSources, hasStopDecision, isGuardHook } from '../../audit/hook-code.ts';
import { getHookName, getShortHookName } from '../../hooks/name.ts';
import { getNormalizedCommand } from '../../hooks/normalize-command.ts';
import { type ConfiguredHook, supportsOnFailure } from '../../settings/configured-hook.ts';
import type { KeyPath } from '../../settings/document.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { getSessionEnv } from '../../settings/session-settings.ts';
import { readHandler } from '../../settings/sources/read-handler.ts';
import { RELEASES } from '../../transcript/releases.ts';
import { identifySessionHook } from '../../transcript/witness.ts';
import { formatDuration } from '../../util/format.ts';
import type { GuardAudit } from './audit-guards.ts';
import { type HookEntry, listHookEntries } from './edit-settings.ts';
import { type FailureHazard, findFailureHazard } from './failure-hazards.ts';
import type { SettingsFile } from './settings-file.ts';

export type GuardDecision = { name: string } & (
  | { action: 'add'; path: KeyPath; caveats: string[] }
  /** The hook already has `"onFailure": "block"`. */
  | { action: 'keep'; hazards: FailureHazard[] }
  | { action: 'exclude'; hazards: FailureHazard[] }
  /** Nothing shows that the hook can deny a call. */
  | { action: 'ignore' }
);

export interface GuardSelection {
  decisions: GuardDecision[];
  /** The Claude Code release of the latest session, if a transcript records it. */
  release: string | undefined;
}

/** The checks whose warnings also mean that the hook may fail on every call. */
const HAZARDOUS_WARNING_CHECKS = new Set(['relative-path', 'unset-input', 'missing-dependency']);
/** The checks that do not make a hook fail: bypasses, an async duplicate, and the wrapper that `setup` replaces. */
const HARMLESS_CHECKS = new Set([
  'async-gate',
  'outdated-wrapper',
  ...AUDIT_CHECKS.filter(({ category }) => category === 'bypasses').map(({ name }) => name),
]);

/** Returns a decision for each synchronous PreToolUse hook in `file`. */
export function selectGuards(file: SettingsFile, audit: GuardAudit): GuardSelection {
  const entries = file.text.trim() ? listHookEntries(file.text, 'PreToolUse') : [];
  return { decisions: entries.flatMap((entry) => decideHook(entry, file.path, audit) ?? []), release: audit.release };
}

function decideHook(
  { entry, path, matcher }: HookEntry,
  filePath: string,
  audit: GuardAudit,
): GuardDecision | undefined {
  const { onFailure, ...otherFields } = entry;
  const handler = readHandler(otherFields, audit.settings.release);
  if ('message' in handler) {
    const hazard = { message: `Claude Code rejects it, because ${handler.message}.`, fix: handler.fix };
    return { name: path.join('.'), action: 'exclude', hazards: [hazard] };
  }
  const command = formatHookCommand({ handler });
  if (identifySessionHook(command) || (handler.type === 'command' && (entry.async || entry.asyncRewake)))
    return undefined;
  const isSameHook = (hook: ConfiguredHook) =>
    hook.event === 'PreToolUse' &&
    hook.source.file === filePath &&
    hook.matcher === matcher &&
    hook.if === (entry.if || undefined) &&
    !hook.async &&
    !hook.asyncRewake &&
    formatHookCommand(hook) === command;
  const inspection = audit.inspections.find(({ hook }) => isSameHook(hook) && audit.settings.hooks.includes(hook));
  const name = inspection ? getHookName(inspection.hook) : getShortHookName(command);
  const excludeHook = (message: string, fix: string): GuardDecision => ({
    name,
    action: 'exclude',
    hazards: [{ message, fix }],
  });

  if (!supportsOnFailure(handler))
    return excludeHook(
      `Claude Code ignores "onFailure" on ${handler.type} hooks.`,
      'Use a command hook for this check.',
    );
  if (onFailure === 'continue')
    return excludeHook('It has "onFailure": "continue".', 'Remove that field if the hook should fail closed.');
  if (onFailure !== undefined && onFailure !== 'block') {
    if (handler.type === 'mcp_tool') return { name, action: 'keep', hazards: [] };
    return excludeHook(
      `Claude Code ${RELEASES.onFailure} and later reject its "onFailure" value, and then run no hook of this file.`,
      'Remove that field.',
    );
  }
  if (!inspection) {
    const { problems } = audit.settings;
    const problem =
      problems.find(({ kind, source }) => kind === 'file-dropped' && source.file === filePath) ??
      problems.find(({ kind }) => kind === 'hooks-disabled');
    return excludeHook(
      `Claude Code does not load it.${problem ? ` ${problem.source.file}:${problem.source.line}: ${problem.message}` : ''}`,
      problem?.fix ?? 'Run ungated hooks to see why.',
    );
  }

  const findings = (audit.health.audit?.findings ?? []).filter(
    ({ hook }) =>
      hook?.event === 'PreToolUse' &&
      hook.source.file === filePath &&
      hook.source.line === inspection.hook.source.line &&
      formatHookCommand(hook) === command,
  );
  const hazards = listHazards(inspection, findings, audit);
  if (onFailure === 'block') return { name, action: 'keep', hazards };
  const isGuard = canDenyCalls(inspection, audit);
  // A broken hook, or one whose script could not be read, is reported even if it is not known to be a guard.
  const mayBeGuard =
    findings.some(({ severity }) => severity === 'error') ||
    inspection.targets.some(({ state }) => state.kind !== 'valid');
  if (hazards.length > 0 && (isGuard || mayBeGuard)) return { name, action: 'exclude', hazards };
  if (!isGuard) return { name, action: 'ignore' };
  return { name, action: 'add', path, caveats: listCaveats(inspection, findings) };
}

/** Returns the rows of `hook` and of its duplicates. Identical handlers run once, so only one row has the records. */
function listHookRows(hook: ConfiguredHook, { health }: GuardAudit) {
  return health.rows.filter(
    ({ configuredEntry: other }) =>
      other?.event === hook.event &&
      getNormalizedCommand(other) === getNormalizedCommand(hook) &&
      (!other.projectDir || !hook.projectDir || other.projectDir === hook.projectDir),
  );
}

function canDenyCalls(inspection: HookInspection, audit: GuardAudit): boolean {
  const isGuard = (hook: ConfiguredHook) => listHookRows(hook, audit).some((row) => row.isGuard);
  if (!canHookBlock(inspection, { isGuard })) return false;
  if (isGuardHook(inspection, { settings: audit.settings, inspections: audit.inspections, isGuard })) return true;
  // The decision may be passed through a variable, or be a request for confirmation.
  const sources = getHookSources(inspection);
  return canBlockCalls(sources) && hasStopDecision(sources);
}

function listHazards(inspection: HookInspection, findings: Finding[], audit: GuardAudit): FailureHazard[] {
  const auditHazards = findings
    .filter(({ check, severity }) =>
      severity === 'error' ? !HARMLESS_CHECKS.has(check) : HAZARDOUS_WARNING_CHECKS.has(check),
    )
    .map(({ message, fix }) => ({ message, fix: removeOnFailureAdvice(fix) }));
  if (auditHazards.length > 0) return auditHazards;
  const { hook } = inspection;
  const hazard =
    findFailureHazard(inspection, getSessionEnv(audit.settings, hook.projectDir)) ?? findOngoingFailure(hook, audit);
  return hazard ? [hazard] : [];
}

function findOngoingFailure(hook: ConfiguredHook, audit: GuardAudit): FailureHazard | undefined {
  const failingRow = listHookRows(hook, audit).find(({ outages }) => outages.some(({ isOngoing }) => isOngoing));
  return (
    failingRow && {
      message: 'The transcripts show that it failed, and that it has not passed since.',
      fix: 'Run ungated hooks for the cause and its fix. Then let the hook check one call in the project where it failed.',
    }
  );
}

/** Returns the conditions under which a working guard would deny calls that it should allow. */
function listCaveats({ hook, splitsOnSpace, uncheckedReason }: HookInspection, findings: Finding[]): string[] {
  return [
    findings.some(({ check }) => check === 'short-timeout') &&
      `A run that exceeds its limit of ${formatDuration(hook.timeoutMs)} will deny the call.`,
    splitsOnSpace &&
      'Put $CLAUDE_PROJECT_DIR in double quotes, or it will deny every call in a checkout whose path has a space.',
    uncheckedReason !== undefined && `It could not be fully checked, because ${uncheckedReason}.`,
  ].filter((caveat) => caveat !== false);
}
