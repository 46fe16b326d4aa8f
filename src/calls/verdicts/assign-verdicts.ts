import { isGateEvent } from '../../transcript/gate-events.ts';
import { appendItem } from '../../util/lists.ts';
import { findPartitionPoint } from '../../util/sorting.ts';
import { type Call, compareByTime, type Notice, type VerdictHistory } from '../model.ts';
import type { RecordStore } from '../store/record-store.ts';
import type { SessionLog } from '../store/session-log.ts';
import { collectTelemetryOnlyCalls, joinTelemetry } from '../telemetry/join-telemetry.ts';
import { assignVerdict, resolveCancelledNotice } from './assign-verdict.ts';
import { markDamagedCalls } from './damaged-calls.ts';
import {
  checkSameTool,
  type HookApplicabilityTest,
  isWrittenOnce,
  markCallsAfterMissingNotice,
  propagateDeadHookFaults,
} from './dead-hooks.ts';
import { Findings } from './findings.ts';
import type { GateInspection } from './gate-inspection.ts';
import { isUnattributedRewake, markCallsBeforeRewakes, matchAsyncNotices } from './match-async.ts';
import { matchBatches } from './match-batches.ts';
import { isSkillShellNotice, matchSkillShellNotices } from './match-skill-shell.ts';
import { findMissingCalls } from './missing-calls.ts';
import { createRecordedDeadHookTest, createSilentHookTest } from './recorded-gates.ts';

export interface VerdictOptions {
  gateInspection?: GateInspection;
  /** Returns true for a notice whose hook is not a guard. The faults of such hooks are excluded from verdicts. */
  shouldSkipHook?: (notice: Notice) => boolean;
  /** Determines which calls a hook that could not be spawned applies to. Defaults to the calls of the same tool. */
  checkApplicability?: HookApplicabilityTest;
  /** Returns the `calls` that took long enough for a matching `prompt` or `agent` hook to time out without a notice. */
  findPossiblePromptTimeouts?: (calls: readonly Call[]) => Call[];
  /** Returns the `calls` that a plugin's mod may have checked. */
  findCallsUnderMods?: (calls: readonly Call[]) => Call[];
  /** Returns true for a call whose result may still arrive. Such a call is omitted unless it is already `ungated`. */
  isRunning?: (call: Call) => boolean;
}

/** The maximum time between "[Request interrupted by user]" and the notice of the hook that Esc cancelled. */
const MAX_INTERRUPT_DISTANCE_MS = 1500;

/**
 * Assigns a verdict to every call in `store`. Calls keep their identity, and a later invocation updates them in place.
 */
export function assignVerdicts(store: RecordStore, options: VerdictOptions = {}): VerdictHistory {
  const { mergedDuplicates } = store;
  const logs = [...store.sessions.values()].filter((log) => log.isActive);
  let calls =
    mergedDuplicates.size === 0 ? store.calls.slice() : store.calls.filter((call) => !mergedDuplicates.has(call));
  if (store.telemetry.size > 0) calls = calls.concat(collectTelemetryOnlyCalls(store));
  let notices = store.notices.filter(
    (notice) =>
      (mergedDuplicates.size === 0 || !mergedDuplicates.has(notice)) &&
      !isUnattributedRewake(notice) &&
      !(
        notice.context.isHeadless &&
        !isSkillShellNotice(notice) &&
        store.getSessionLog(notice.context.session.id).hasTranscript &&
        !notice.call?.context.isHeadless
      ),
  );
  assignCallsToSessions(logs, calls);

  const findings = new Findings();
  const needsSessionRules = (notice: Notice) =>
    notice.isCancelReasonUnknown || notice.failure?.cause === 'async' || isWrittenOnce(notice);
  const affectedSessions = new Set(notices.filter(needsSessionRules).map((notice) => notice.context.session));
  const noticesBySession = Map.groupBy(
    affectedSessions.size > 0 ? notices.filter((notice) => affectedSessions.has(notice.context.session)) : [],
    (notice) => notice.context.session,
  );
  for (const log of logs) applySessionRules(log, noticesBySession.get(log.session) ?? [], options, findings);
  markDamagedCalls(calls, store, findings);
  const { gateInspection, shouldSkipHook } = options;
  const matchesRecordedDeadHook = createRecordedDeadHookTest(
    [...noticesBySession.values()].flat().filter((notice) => isWrittenOnce(notice) && !shouldSkipHook?.(notice)),
    (sessionId) => store.getSessionLog(sessionId),
  );
  if (gateInspection?.matchesDeadHook || matchesRecordedDeadHook) {
    const matchesDeadHook = (call: Call) =>
      gateInspection?.matchesDeadHook?.(call) === true || matchesRecordedDeadHook?.(call) === true;
    const callsWithUnreadSubagent = new Set(
      findMissingCalls(calls, store.subagents, store.agents).map(({ parentCall }) => parentCall),
    );
    for (const { session } of logs)
      markCallsAfterMissingNotice(session.calls, matchesDeadHook, callsWithUnreadSubagent, findings);
  }
  markCallsBeforeRewakes(store.notices.filter(isUnattributedRewake), gateInspection, findings);

  const unmatchedSkillNotices = logs.flatMap((log) => matchSkillShellNotices(log, options.gateInspection, findings));
  for (const call of options.findPossiblePromptTimeouts?.(calls) ?? []) findings.addGap(call, 'prompt-hook');
  for (const call of options.findCallsUnderMods?.(calls) ?? []) findings.addGap(call, 'mod');
  const { duplicateNotices, unmatchedNotices } = joinTelemetry(store, findings);
  if (duplicateNotices.size > 0) notices = notices.filter((notice) => !duplicateNotices.has(notice));

  const skippedNotices = new Map<Call, Notice[]>();
  const hasSilentHook = createSilentHookTest(notices);
  const mayHaveBeenDenied = (call: Call) => gateInspection?.mayHaveDenied(call) === true || hasSilentHook(call);
  calls.forEach((call) => {
    const callSkippedNotices = assignVerdict(call, findings, shouldSkipHook, mayHaveBeenDenied);
    if (callSkippedNotices) skippedNotices.set(call, callSkippedNotices);
  });
  const { isRunning } = options;
  if (isRunning) {
    calls = calls.filter((call) => call.verdict === 'ungated' || !isRunning(call));
    assignCallsToSessions(logs, calls);
  }
  return {
    calls,
    sessions: logs.map((log) => log.session),
    notices,
    damage: [...store.damage, ...store.filteredFiles.values()],
    missingCalls: findMissingCalls(calls, store.subagents, store.agents),
    subagents: store.subagents,
    unmatchedNotices: [...unmatchedNotices, ...unmatchedSkillNotices],
    skippedNotices,
  };
}

function assignCallsToSessions(logs: SessionLog[], calls: Call[]): void {
  for (const { session } of logs) session.calls = [];
  const unsortedLists = new Set<Call[]>();
  calls.forEach((call) => {
    const { session } = call.context;
    const sessionCalls = session.calls;
    if (sessionCalls.length > 0 && !((sessionCalls[sessionCalls.length - 1] as Call).time <= call.time))
      unsortedLists.add(sessionCalls);
    session.calls = appendItem(sessionCalls, call);
  });
  for (const sessionCalls of unsortedLists) sessionCalls.sort(compareByTime);
}

function applySessionRules(log: SessionLog, notices: Notice[], options: VerdictOptions, findings: Findings): void {
  const { calls } = log.session;
  const modes = log.modes.length > 1 ? log.modes.toSorted(compareByTime) : log.modes;
  for (const call of calls) {
    // A subagent's records do not contain the permission mode that it inherits from its session.
    if (call.context.agent) call.mode ??= modes[findPartitionPoint(modes, ({ time }) => time > call.time) - 1]?.mode;
  }
  matchBatches(log.batches, findings);
  if (notices.length === 0) return;

  const interruptTimes = log.interruptTimes.filter((time) => time > 0).sort((a, b) => a - b);
  for (const notice of notices) {
    if (!notice.isCancelReasonUnknown || isGateEvent(notice.event)) continue;
    const nearestTime =
      interruptTimes[findPartitionPoint(interruptTimes, (time) => time >= notice.time - MAX_INTERRUPT_DISTANCE_MS)];
    resolveCancelledNotice(notice, nearestTime !== undefined && nearestTime <= notice.time + MAX_INTERRUPT_DISTANCE_MS);
  }
  const asyncNotices = notices.filter((notice) => notice.failure?.cause === 'async' && !notice.context.isHeadless);
  if (asyncNotices.length > 0) matchAsyncNotices(asyncNotices, calls, findings);
  const { shouldSkipHook, checkApplicability = checkSameTool } = options;
  // A skipped hook is not a guard, so its spawn failure is ignored. A missing shell is kept, because it affects all
  // hooks.
  const relevantNotices = notices.filter(
    (notice) => !isWrittenOnce(notice) || notice.failure?.spawn === 'shell' || !shouldSkipHook?.(notice),
  );
  if (relevantNotices.some(isWrittenOnce)) propagateDeadHookFaults(relevantNotices, log, checkApplicability, findings);
}
