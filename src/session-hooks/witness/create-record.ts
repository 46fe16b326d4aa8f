import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { getNormalizedCommand } from '../../hooks/normalize-command.ts';
import type { ConfiguredHook, SettingsScope } from '../../settings/configured-hook.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { listSessionHooks } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { hasTimingWrapper } from '../../settings/timed-command.ts';
import { WITNESS_VERSION, type Witness, type WitnessedGate } from '../../transcript/witness.ts';
import { pickFields } from '../../util/pick-fields.ts';
import type { SessionLaunch } from './session-launch.ts';

/** The settings and hook files on disk for one session. `settings` contains only the gate hooks. */
export interface SessionGateSnapshot {
  settings: Settings;
  inspections: HookInspection[];
  project: string;
  launch: SessionLaunch;
}

/** A larger file is probably a binary rather than a script, and hashing it would add noticeable latency. */
const MAX_HASHED_SCRIPT_BYTES = 4 << 20;

/** Returns the witness record, which must pass through `redactWitnessRecord` before it is written. */
export function createWitnessRecord(
  { settings, inspections, project, launch }: SessionGateSnapshot,
  hasAlarm: boolean,
  /** The only scopes that the session is known to load. If undefined, it loads every scope in `settings`. */
  confirmedScopes?: SettingsScope[],
): Witness {
  const activeHooks = new Set(listSessionHooks(settings, project));
  const dropped = new Set(settings.files.flatMap(({ file, isDropped }) => (isDropped ? [file] : [])));
  const targets = new Map(inspections.map(({ hook, targets }) => [hook, targets]));

  const toWitnessedGate = (hook: ConfiguredHook): WitnessedGate => {
    const paths = targets.get(hook)?.flatMap(({ path, role }) => (path && role !== 'directory' ? [path] : []));
    const { scope, file, line } = hook.source;
    return {
      event: hook.event,
      matcher: hook.matcher,
      if: hook.if,
      type: hook.handler.type,
      command: getNormalizedCommand(hook),
      timed: hasTimingWrapper(formatHookCommand(hook)) || undefined,
      timeoutMs: hook.timeoutMs,
      onFailure: hook.failsClosed ? 'block' : 'continue',
      async: hook.async || undefined,
      statusMessage: hook.statusMessage,
      pluginRoot: hook.pluginRoot,
      source: { scope, file, line },
      scripts: [...new Set(paths)].map((path) => ({
        path,
        sha256: computeFileDigest(path),
      })),
      off: activeHooks.has(hook) ? undefined : dropped.has(file) ? 'file-dropped' : 'hooks-disabled',
      unconfirmed: hook.isUnconfirmed || confirmedScopes?.includes(scope) === false || undefined,
    };
  };

  const problems = settings.problems.filter(({ affectsGate }) => affectsGate);
  return {
    version: WITNESS_VERSION,
    project,
    alarm: hasAlarm || undefined,
    commandLineUnknown: launch.isCommandLineUnknown || undefined,
    scopesChecked: confirmedScopes && true,
    gates: [...settings.hooks, ...settings.inactiveHooks].map(toWitnessedGate),
    problems: [
      ...problems.map(({ kind, subject, source, message }) => ({
        kind,
        mod: subject === 'mod' || undefined,
        source: pickFields(source, ['scope', 'file', 'line']),
        message,
      })),
      ...launch.unobservableSources.map((origin) => ({
        kind: 'unreadable' as const,
        source: { scope: 'named' as const, file: origin, line: 0 },
        message: `Hooks from ${origin} cannot be seen.`,
      })),
    ],
  };
}

function computeFileDigest(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_HASHED_SCRIPT_BYTES) return undefined;
    return createHash('sha256').update(readFileSync(path)).digest('hex');
  } catch {
    return undefined;
  }
}
