// This module is a separate bundle that bin/ungated.js loads. Its run time delays the start of every session.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { describeFileError } from '../../history/scan/problem.ts';
import type { ConfiguredHook, SettingsScope } from '../../settings/configured-hook.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import { createHost } from '../../settings/host.ts';
import { inspectHooks } from '../../settings/inspect-hooks.ts';
import { listSessionHooks } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { loadSettings } from '../../settings/sources/load-settings.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { asText, type JsonObject } from '../../transcript/json.ts';
import { identifySessionHook, isSameWitness, serializeWitness } from '../../transcript/witness.ts';
import {
  findTranscriptPath,
  flushHookWarnings,
  readHookInput,
  writeFully,
  writeHookWarning,
  writeSystemMessage,
} from '../hook-io.ts';
import type { HookProcess } from '../hook-process.ts';
import { buildBrokenGatesMessage } from './broken-gates.ts';
import { createWitnessRecord } from './create-record.ts';
import type { LastWitnessRecord } from './last-record.ts';
import { createSettingsRedactor, redactWitnessRecord } from './redact-record.ts';
import { detectSessionLaunch } from './session-launch.ts';

/** Runs the SessionStart hook. It never throws or sets an exit code, so that it cannot block a session. */
export async function runWitness(args: string[], hookProcess: HookProcess): Promise<void> {
  for (const arg of args)
    if (arg !== '--no-redact') writeHookWarning(`${arg} is ignored: witness takes only --no-redact`);
  try {
    writeSystemMessage(
      await recordGates(readHookInput(), { shouldRedact: !args.includes('--no-redact') }, hookProcess),
    );
  } catch (error) {
    writeHookWarning(describeFileError(error));
  }
  await flushHookWarnings(args, hookProcess.env);
}

/**
 * Returns the ctime of the project settings file if it is later than `sinceMs`. A Git checkout or stash can remove and
 * restore that file within one turn. Other settings files are ignored, because Claude Code itself rewrites them to save
 * a permission or a model.
 */
function findSettingsRewriteTime(sinceMs: number, { files }: Settings): number | undefined {
  const projectFile = files.find(({ scope }) => scope === 'project');
  if (!projectFile) return undefined;
  try {
    const { ctimeMs } = statSync(projectFile.file);
    return ctimeMs > sinceMs ? Math.ceil(ctimeMs) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether the transcript will identify `hook` as the alarm at the end of every turn. */
function isIdentifiableAlarm(hook: ConfiguredHook): boolean {
  const runsEveryTurn =
    hook.event === 'Stop' && hook.source.scope !== 'skill' && hook.source.scope !== 'agent' && !hook.if;
  return (
    runsEveryTurn && !hook.async && !hook.statusMessage && identifySessionHook(formatHookCommand(hook)) === 'alarm'
  );
}

/**
 * Returns the scopes that the session must have loaded. Managed settings always load. This process is running, so the
 * scope that defines the session hooks has loaded too, provided that only one scope defines them.
 */
function listConfirmedScopes(sessionHooks: ConfiguredHook[]): SettingsScope[] {
  const scopes = new Set(
    sessionHooks.filter((hook) => identifySessionHook(formatHookCommand(hook))).map(({ source }) => source.scope),
  );
  return scopes.size === 1 && !scopes.has('plugin') ? ['managed', ...scopes] : ['managed'];
}

/**
 * Returns the directory whose project settings apply now. After `/cd`, a user's hook still gets the initial project as
 * `CLAUDE_PROJECT_DIR`. `session_root_dir` changes, but it also does on entering a worktree, so the transcript decides.
 */
function findCurrentProject(
  input: JsonObject | undefined,
  lastRecord: LastWitnessRecord | undefined,
  hookProcess: HookProcess,
): string {
  const initialProject = resolve(hookProcess.env.CLAUDE_PROJECT_DIR || asText(input?.cwd) || hookProcess.cwd());
  const sessionRoot = asText(input?.session_root_dir);
  // A path from the transcript is untrusted, so it only selects between the two paths that Claude Code passed.
  const recordedProject = lastRecord?.relocatedDirectory ?? lastRecord?.witness?.project;
  return sessionRoot && sessionRoot === recordedProject ? resolve(sessionRoot) : initialProject;
}

/**
 * Writes a witness record unless `lastRecord` is up to date. Resolves to a message about broken gates, if there are any
 * to report.
 */
export async function recordGates(
  input: JsonObject | undefined,
  {
    shouldRedact,
    skippedHooks = [],
    lastRecord,
  }: { shouldRedact: boolean; skippedHooks?: string[]; lastRecord?: LastWitnessRecord },
  hookProcess: HookProcess,
): Promise<string | undefined> {
  const { env } = hookProcess;
  const host = createHost(env);
  const project = findCurrentProject(input, lastRecord, hookProcess);
  const launch = await detectSessionLaunch(env);
  const allSettings = await loadSettings({
    ...host,
    projects: [project],
    release: launch.release,
    loadsScope: launch.loadsScope,
  });
  const filterGateHooks = (hooks: ConfiguredHook[]) => hooks.filter(({ event }) => isGateEvent(event));
  const settings = {
    ...allSettings,
    hooks: filterGateHooks(allSettings.hooks),
    inactiveHooks: filterGateHooks(allSettings.inactiveHooks),
  };
  const inspections = inspectHooks(settings, host);
  const sessionHooks = listSessionHooks(allSettings, project);
  const unredactedRecord = createWitnessRecord(
    { settings, inspections, project, launch },
    sessionHooks.some(isIdentifiableAlarm),
    launch.isCommandLineUnknown ? listConfirmedScopes(sessionHooks) : undefined,
  );
  const redactor = createSettingsRedactor(allSettings, env);
  const record = redactWitnessRecord(unredactedRecord, redactor);

  const hasChanged = !lastRecord?.witness || !isSameWitness(lastRecord.witness, record);
  const rewrittenAt = hasChanged ? undefined : findSettingsRewriteTime(lastRecord.timeMs, allSettings);
  if (hasChanged || lastRecord.isStale || rewrittenAt) writeFully(2, serializeWitness({ ...record, rewrittenAt }));
  // After a compaction, the message has already been shown to the user.
  if (!hasChanged || input?.source === 'compact') return undefined;
  return buildBrokenGatesMessage(
    { settings, inspections, project, launch },
    findTranscriptPath(input, env),
    skippedHooks,
    shouldRedact ? redactor : undefined,
  );
}
