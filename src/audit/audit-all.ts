import type { Session } from '../calls/model.ts';
import { listProjectDirectories } from '../calls/project-directory.ts';
import type { ScannedHistory } from '../history/scan/scan.ts';
import type { Acceptance } from '../settings/config-file.ts';
import { findProjectSettings } from '../settings/session-settings.ts';
import type { Settings } from '../settings/settings.ts';
import { type AuditResult, auditSettings, compareFindings } from './audit.ts';
import type { AuditHistory, AuditInput } from './finding.ts';

export interface AuditOptions extends Pick<AuditInput, 'isGuard'>, Omit<AuditHistory, 'sessionsByProject'> {
  inspectHooks?(settings: Settings): AuditInput['inspections'];
  /** The user's Claude Code release, if a transcript records it. */
  release?: string;
  acceptances?: readonly Acceptance[];
}

/** Audits each user's settings against that user's calls. Returns undefined if no settings were read. */
export function auditAllUsers(
  { activeSettings, sessions }: ScannedHistory,
  options: AuditOptions,
): AuditResult | undefined {
  const { inspectHooks, isGuard, acceptances = [] } = options;
  const audits = activeSettings.fileSettings.map(({ settings, userDirectory }) => {
    const userSessions = sessions.filter(({ files }) =>
      userDirectory === undefined ? !files[0]?.isCowork : files[0]?.userDirectory === userDirectory,
    );
    const tools = new Set<string>();
    for (const { calls } of userSessions) for (const { tool } of calls) tools.add(tool);
    const release =
      userDirectory === undefined
        ? options.release
        : userSessions.some((session) => session.release)
          ? settings.release
          : undefined;
    const sessionsByProject = new Map<string | undefined, Session[]>();
    for (const session of userSessions) {
      const projects = listProjectDirectories(session).map((cwd) => findProjectSettings(settings, cwd)?.directory);
      for (const project of new Set(projects)) sessionsByProject.getOrInsert(project, []).push(session);
    }
    const history: AuditHistory = {
      ...options,
      sessionsByProject,
      hookRecords: options.hookRecords.filter((record) => record.userDirectory === userDirectory),
    };
    return auditSettings(
      { settings, inspections: inspectHooks?.(settings) ?? [], release, tools: [...tools], isGuard, history },
      acceptances,
    );
  });
  if (audits.length === 0) return undefined;
  return {
    findings: audits.flatMap(({ findings }) => findings).sort(compareFindings),
    acceptedFindings: audits.flatMap(({ acceptedFindings }) => acceptedFindings),
    uncheckedHooks: audits.flatMap(({ uncheckedHooks }) => uncheckedHooks),
    unusedAcceptances: acceptances.filter((acceptance) =>
      audits.every(({ unusedAcceptances }) => unusedAcceptances.includes(acceptance)),
    ),
  };
}
