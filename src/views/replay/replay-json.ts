import type { Failure } from '../../calls/failure.ts';
import { JsonRows } from '../../document/json.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import type { PlannedHook } from '../../replay/hook-planner.ts';
import { computeReplayTimings } from '../../replay/hook-timings.ts';
import { isNewlyRefused, isStopped, type ReplayedCall } from '../../replay/run-plan.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import { serializeCall } from '../calls/call-json.ts';
import type { ResultHeaderJson } from '../calls/json-model.ts';
import { serializeSettingsSource } from '../show/current-hooks.ts';
import { countAnswers, REPLAY_DISCLAIMER } from './replay-document.ts';

/** Returns the JSON of `list`, with a `replay` field added at the top level and to each call. */
export function serializeReplay(header: ResultHeaderJson, replayedCalls: ReplayedCall[], evidence: Evidence): object {
  const hooks = computeReplayTimings(replayedCalls).map(
    ({ hook, runCount, faultCount, timeoutCount, medianMs, p95Ms, maxMs }) => ({
      ...serializeHookIdentity(hook),
      timeoutMs: hook.timeoutMs,
      source: hook.source && serializeSettingsSource(hook.source),
      projectDir: hook.projectDir,
      runs: runCount,
      faults: faultCount,
      timeouts: timeoutCount,
      medianMs,
      p95Ms,
      maxMs,
    }),
  );
  const newlyRefusedCount = replayedCalls.filter(isNewlyRefused).length;
  const replay = {
    time: new Date().toISOString(),
    note: REPLAY_DISCLAIMER,
    answers: countAnswers(replayedCalls),
    newlyRefused: newlyRefusedCount,
    hooks,
  };
  const calls = JsonRows.fromItems(replayedCalls, (row) => ({
    ...serializeCall(row.call, evidence),
    replay: serializeReplayedCall(row),
  }));
  return { ...header, replay, calls };
}

function serializeReplayedCall(row: ReplayedCall) {
  const { answer, skipReason, rule, runs } = row;
  return {
    answer,
    stopped: isStopped(row),
    newlyRefused: isNewlyRefused(row),
    skipped: skipReason,
    rule: rule && {
      behavior: rule.behavior,
      rule: rule.rule,
      match: rule.match,
      source: serializeSettingsSource(rule.source),
    },
    runs: runs.map((run) => ({
      ...serializeHookIdentity(run.hook),
      answer: run.answer,
      reason: run.reason,
      updatedInput: run.updatedInput,
      fault: run.fault && serializeFailure(run.fault),
      durationMs: run.durationMs,
    })),
  };
}

export function serializeFailure({
  rule,
  cause,
  message,
  exitCode,
  timeoutMs,
  spawn,
  writtenOnce,
  failedClosed,
}: Failure) {
  return { rule, cause, message, exitCode, timeoutMs, spawn, writtenOnce, failedClosed };
}

function serializeHookIdentity(hook: PlannedHook) {
  return { hook: hook.name, command: formatHookCommand(hook), event: hook.event };
}
