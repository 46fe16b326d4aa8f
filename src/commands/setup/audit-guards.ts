import { computeHookHealth, type HookHealth } from '../../analysis/hooks/hook-health.ts';
import { createHistoryReader } from '../../history/history-reader.ts';
import { findDefaultPaths } from '../../history/scan/default-paths.ts';
import { listSettingsEnvironments, type PrimarySettings } from '../../history/settings-context.ts';
import { type HookInspection, inspectHooks } from '../../settings/inspect-hooks.ts';
import type { Io } from '../io.ts';
import { createProgressLine } from '../progress.ts';

/** The evidence from which `--fail-closed` selects hooks. */
export interface GuardAudit extends Pick<PrimarySettings, 'settings' | 'release'> {
  inspections: HookInspection[];
  health: HookHealth;
}

/**
 * Audits this host's settings against its transcripts. `.ungated.json` is not applied, because an accepted finding or a
 * skipped hook would still deny every call.
 */
export async function auditGuards(io: Io): Promise<GuardAudit> {
  const progress = createProgressLine(io);
  using reader = createHistoryReader({
    scan: { ...findDefaultPaths(io.env), detail: 'hooks', onProgress: progress.update },
    requiresSettings: true,
    env: io.env,
    cwd: io.cwd(),
  });
  const snapshot = await reader.readAll().finally(progress.clear);
  for (const env of listSettingsEnvironments(snapshot.settings)) io.redactor?.addEnvSecrets(env);
  // `requiresSettings` guarantees that `primary` is loaded.
  const { settings, release } = snapshot.settings.primary as PrimarySettings;
  const inspections = inspectHooks(settings, snapshot.settings.host);
  const health = computeHookHealth(snapshot, {
    filter: {},
    inputs: snapshot.evidence,
    inspectHooks: () => inspections,
    release,
  });
  return { settings, release, inspections, health };
}
