// A transcript has no record of PreSkillShellCommand hooks, so a headless log is used even if the transcript was read.
import { SKILL_SHELL_EVENT, SKILL_TOOL } from '../../transcript/gate-events.ts';
import type { Call, Notice } from '../model.ts';
import type { HeadlessBatch } from '../store/headless-batch.ts';
import type { SessionLog } from '../store/session-log.ts';
import type { Findings } from './findings.ts';
import type { GateInspection } from './gate-inspection.ts';

export const isSkillShellNotice = ({ event }: Notice): boolean => event === SKILL_SHELL_EVENT;

/**
 * Links the PreSkillShellCommand responses in a session's headless logs to its Skill calls, and adds a gap to the Skill
 * calls that have such a hook and no log. Returns the failures that belong to no call.
 */
export function matchSkillShellNotices(
  { batches, session }: SessionLog,
  gateInspection: GateInspection | undefined,
  findings: Findings,
): Notice[] {
  const unmatchedNotices = batches.flatMap((batch) => matchBatch(batch, findings));
  if (!gateInspection?.hasSkillShellHook) return unmatchedNotices;
  const loggedCalls = new Set<Call>(batches.flatMap(({ run, calls }) => (run.hasHookEvents ? calls : [])));
  for (const call of session.calls) {
    if (call.tool === SKILL_TOOL && !loggedCalls.has(call) && gateInspection.hasSkillShellHook(call))
      findings.addGap(call, 'skill-shell');
  }
  return unmatchedNotices;
}

function matchBatch(batch: HeadlessBatch, findings: Findings): Notice[] {
  const notices = batch.notices.filter(isSkillShellNotice);
  const lateNotices = batch.lateNotices.filter(isSkillShellNotice);
  const skillCalls = batch.calls.filter(({ tool }) => tool === SKILL_TOOL);
  const [firstCall] = skillCalls;
  if (!firstCall) return [...notices, ...lateNotices].filter(({ failure }) => failure);

  // A response does not identify its command, so the command whose hook failed may be the one that was blocked.
  const wasCommandBlocked = [...notices, ...lateNotices].some(({ state }) => state === 'denied');
  const isAmbiguous = skillCalls.length > 1 || wasCommandBlocked;
  if (isAmbiguous && notices.some(({ failure, state }) => failure || state === 'unknown'))
    for (const call of skillCalls) findings.addGap(call, 'unmatched-skill-shell');
  else if (skillCalls.length === 1) for (const notice of notices) findings.addLink(firstCall, notice, 'recorded');
  return lateNotices.filter(({ failure }) => failure);
}
