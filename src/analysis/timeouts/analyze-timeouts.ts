import { type Call, type Context, compareByTime, type Notice } from '../../calls/model.ts';
import { listProjectDirectories } from '../../calls/project-directory.ts';
import { GAPS } from '../../calls/verdicts/gaps.ts';
import { computeCoverage, countCheckedCalls } from '../../history/coverage.ts';
import { mayHaveNestedCalls } from '../../history/evidence/input-completeness.ts';
import { type Filter, narrowsScope } from '../../history/filter.ts';
import type { UncheckedReason } from '../../history/match.ts';
import type { ScannedHistory } from '../../history/scan/scan.ts';
import type { SelectionEvidence } from '../../history/select-calls.ts';
import type { ActiveSettings } from '../../hooks/hook.ts';
import { getHookNames } from '../../hooks/name.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import { getDefaultTimeoutMs } from '../../settings/events.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import { listSessionHooks } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { hasTimingWrapper } from '../../settings/timed-command.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { type PausableTask, runToCompletion } from '../../util/pausable-task.ts';
import { collectSilentPassBounds } from './advice.ts';
import {
  findGapCandidates,
  findHitCandidates,
  findNoticeCandidates,
  findTracelessCandidates,
  includesAnyLimit,
  listPossibleTimeouts,
} from './candidates.ts';
import { groupHits, groupNoticesByHook, listDistinctCalls, sortUniqueNumbers } from './hits.ts';
import type { HookTiming, LimitResult, PossibleTimeout, TimeoutAnalysis, TimeoutAnswer, TimeoutHit } from './model.ts';
import { createTimeoutFilter, filterHits, type TimeoutFilter } from './timeout-filter.ts';
import { findUnobservedData, mayHideTimeout } from './unobserved.ts';

export interface TimeoutOptions {
  /** The limit to check. If undefined, every gate limit in the settings and the notices is checked. */
  limitMs?: number;
  filter?: Filter;
  /** The names of hooks that are not guards, as passed to `--skip-hook`. */
  skipHooks?: string[];
}

/** Determines whether a gate ever hit its limit, and how close each hook came. `history` needs detail `hooks`. */
export function analyzeTimeouts(
  history: ScannedHistory,
  options: TimeoutOptions,
  inputs: SelectionEvidence,
): TimeoutAnalysis {
  return runToCompletion(createTimeoutAnalysisTask(history, options, inputs));
}

/** Creates a pausable task that computes the same result as `analyzeTimeouts`. */
export function* createTimeoutAnalysisTask(
  history: ScannedHistory,
  options: TimeoutOptions,
  inputs: SelectionEvidence,
): PausableTask<TimeoutAnalysis> {
  const { limitMs, filter = {} } = options;
  const { activeSettings } = history;
  const timeoutFilter = createTimeoutFilter(history, filter, options.skipHooks, inputs);
  const isScopeNarrowed = narrowsScope(filter);
  const possibleCalls = isScopeNarrowed
    ? history.calls.filter((call) => timeoutFilter.matchScope(call) !== 'no')
    : history.calls;
  const scope = isScopeNarrowed
    ? possibleCalls.filter((call) => timeoutFilter.matchScope(call) === 'yes')
    : possibleCalls;
  const coverage = computeCoverage(history, filter, scope, new Map());
  yield;

  const configuredHooks = listActiveHooks(history, timeoutFilter);
  const notices = history.notices.filter(
    (notice) =>
      (isHookRun(notice) || isGateStart(notice)) && (!isScopeNarrowed || timeoutFilter.isNoticeInScope(notice)),
  );
  // A start notice can duplicate a run's final notice, so it is kept only for a hook that has no other notice.
  const logs = groupNoticesByHook(notices, configuredHooks, history.hooks).map((log) =>
    log.notices.some(isHookRun) ? { ...log, notices: log.notices.filter(isHookRun) } : log,
  );
  yield;
  const timingContext = {
    requestedLimitMs: limitMs,
    boundsByHook: collectSilentPassBounds(scope),
    release: coverage.releases.at(-1),
  };
  const { timings, ambiguousHits, filteredHits, skippedHits } = yield* filterHits(logs, timeoutFilter, timingContext);
  const gateTimings = timings.filter((timing) => timing.isGate);
  const gateHits = gateTimings.flatMap((timing) => timing.hits).sort(compareByTime);
  const isAtRequestedLimit = (hit: TimeoutHit) => limitMs === undefined || hit.limitMs === limitMs;
  const hits = gateHits.filter(isAtRequestedLimit);
  const hooksByLimit = groupHooksByLimit(gateTimings, coverage.releases);
  const requestedLimits = limitMs === undefined ? [] : [limitMs];
  const limits = limitMs === undefined ? sortUniqueNumbers(hooksByLimit.keys()) : requestedLimits;

  // A filter can exclude a confirmed timeout, which `excludedHits` counts. It never excludes a possible timeout.
  const uncertainHits = gateHits.concat(filteredHits.filter((hit) => !isAtRequestedLimit(hit)));
  const includedHooks = configuredHooks.filter((hook) => !timeoutFilter.isHookSkipped(getHookNames(hook)));
  const gateLogs = logs.filter((log) => isGateEvent(log.event) && !timeoutFilter.isHookSkipped(log));
  yield;
  const gapCandidates = findGapCandidates(possibleCalls);
  const candidates = findHitCandidates(uncertainHits, ambiguousHits, limitMs).concat(
    gapCandidates,
    findNoticeCandidates(gateLogs, limitMs),
    findTracelessCandidates(possibleCalls, includedHooks, activeSettings, inputs, limitMs),
  );
  yield;
  const possibleTimeouts = listPossibleTimeouts(candidates, limits, hits);
  // A blind call that ended before the limit cannot have hit it, so only the possible timeouts are unchecked.
  const uncheckedCalls = new Map<Call, UncheckedReason>(
    possibleTimeouts.map(({ call, reason }) => [call, reason in GAPS ? 'blind' : 'possible-timeout']),
  );
  for (const call of scope) if (mayHaveNestedCalls(call)) uncheckedCalls.getOrInsert(call, 'code-mode');
  const unconfirmedHits = uncertainHits.filter((hit) => !isAtRequestedLimit(hit)).concat(ambiguousHits);
  const orphanHits = unconfirmedHits.filter((hit) => !hit.call && includesAnyLimit(hit, requestedLimits));
  const unobservedData = findUnobservedData(history, filter, timeoutFilter, coverage, orphanHits, limits[0] ?? 0);
  const computeAnswer = (limitHits: TimeoutHit[], limitCandidates: PossibleTimeout[] = []): TimeoutAnswer =>
    limitHits.length > 0
      ? 'yes'
      : limitCandidates.length > 0 || mayHideTimeout(unobservedData)
        ? 'cannot-rule-out'
        : 'no';
  const hitsByLimit = Map.groupBy(gateHits, (hit) => hit.limitMs);
  const computeLimitResult = (limit: number): LimitResult => {
    const [limitHits, hooks] = [hitsByLimit.get(limit) ?? [], [...(hooksByLimit.get(limit) ?? [])]];
    // The search is skipped for limits that were hit. Notices can add any number of those, and only settings add
    // others.
    const limitCandidates = limitHits.length > 0 ? undefined : listPossibleTimeouts(candidates, [limit], []);
    return {
      limitMs: limit,
      answer: computeAnswer(limitHits, limitCandidates),
      hooks,
      hits: limitHits,
      possibleTimeouts: limitCandidates,
      calls: listDistinctCalls(limitCandidates ?? limitHits),
    };
  };

  return {
    answer: computeAnswer(hits, possibleTimeouts),
    limitMs,
    hits,
    groups: groupHits(hits),
    otherLimitGroups: groupHits(gateHits.filter((hit) => !isAtRequestedLimit(hit))),
    otherEventGroups: groupHits(timings.flatMap((timing) => (timing.isGate ? [] : timing.hits)).sort(compareByTime)),
    possibleTimeouts,
    unobservedData,
    ruledOutCallCount: gapCandidates.filter((gap) => !includesAnyLimit(gap, limits)).length,
    limits: limits.map(computeLimitResult),
    isLimitKnown:
      [gateHits, ambiguousHits, filteredHits, skippedHits].some((hitList) => hitList.some(isAtRequestedLimit)) ||
      hooksByLimit.has(limitMs ?? Number.NaN) ||
      configuredHooks.some((hook) => isGateEvent(hook.event) && hook.timeoutMs === (limitMs ?? hook.timeoutMs)),
    latePasses: limitMs === undefined ? [] : gateTimings.flatMap((timing) => listLatePasses(timing, limitMs)),
    excludedHits: {
      filteredCount: filteredHits.filter(isAtRequestedLimit).length,
      skippedCount: skippedHits.filter(isAtRequestedLimit).length,
    },
    hooks: timings
      .filter((timing) => timing.isGate || timing.durations || timing.hits.length > 0)
      .sort(compareBySeverity),
    otherUngatedCallCount: scope.filter(isOtherwiseUngated).length,
    settings: summarizeSettings(activeSettings),
    filter,
    coverage: { ...coverage, ...countCheckedCalls(filter, scope, uncheckedCalls) },
  };
}

const isHookRun = ({ state }: Notice) => state !== 'started' && state !== 'message';
const isGateStart = ({ state, event, command }: Notice) =>
  state === 'started' && command !== undefined && isGateEvent(event);
const isOtherwiseUngated = ({ verdict, faults }: Call) =>
  verdict === 'ungated' && faults.some(({ cause }) => cause !== 'timeout');
const listLatePasses = ({ measuredRuns }: HookTiming, limitMs: number) =>
  measuredRuns.filter(({ durationMs = 0, failure, state }) => durationMs > limitMs && !failure && state !== 'denied');

/** Returns the current and the recorded hooks of the sessions in scope, except `async` hooks, which are not awaited. */
function listActiveHooks({ sessions, activeSettings }: ScannedHistory, timeoutFilter: TimeoutFilter): ConfiguredHook[] {
  const directoriesBySettings = new Map<Settings, Set<string | undefined>>();
  for (const session of sessions.filter(timeoutFilter.isSessionInScope)) {
    const currentSettings = activeSettings.getCurrentSettings(
      session.calls[0]?.context ?? ({ session, file: session.files[0] } as Context),
    );
    const recordedSettings =
      activeSettings.witnessedSettings.length > 0
        ? session.calls.map((call) => activeSettings.getRecordedSettings(call))
        : [];
    for (const settings of new Set([currentSettings, ...recordedSettings])) {
      if (!settings) continue;
      for (const cwd of listProjectDirectories(session))
        directoriesBySettings.getOrInsert(settings, new Set()).add(cwd);
    }
  }
  const hooks = [...directoriesBySettings].flatMap(([settings, directories]) =>
    [...directories].flatMap((cwd) => listSessionHooks(settings, cwd)),
  );
  return [...new Set(hooks)].filter((hook) => !hook.async);
}

/** Summarizes the settings. Settings for which no file was found are treated as absent. */
function summarizeSettings({ fileSettings, witnessedSettings }: ActiveSettings): TimeoutAnalysis['settings'] {
  const allSettings = fileSettings.map(({ settings }) => settings).filter((settings) => settings.files.length > 0);
  if (allSettings.length + witnessedSettings.length === 0) return undefined;
  return {
    cleanupPeriodDays: allSettings.length === 1 ? allSettings[0]?.cleanupPeriodDays : undefined,
    unreadableFileCount: allSettings.flatMap(({ problems }) => problems).filter(({ kind }) => kind === 'unreadable')
      .length,
    droppedFileCount: allSettings.flatMap((settings) => settings.files).filter((file) => file.isDropped).length,
    inactiveGateCount: allSettings
      .flatMap(({ inactiveHooks }) => inactiveHooks)
      .filter((hook) => isGateEvent(hook.event)).length,
    hasTimingWrapper: allSettings
      .flatMap(({ hooks, inactiveHooks }) => [...hooks, ...inactiveHooks])
      .some((hook) => hasTimingWrapper(formatHookCommand(hook))),
  };
}

function compareBySeverity(a: HookTiming, b: HookTiming): number {
  return (
    Number(b.isGate) - Number(a.isGate) ||
    b.hits.length - a.hits.length ||
    b.nearMisses.notices.length - a.nearMisses.notices.length ||
    (b.durations?.maxMs ?? -1) - (a.durations?.maxMs ?? -1)
  );
}

/**
 * Returns the hook names for each limit in the notices and settings. A hook with no `timeout` has each release's
 * default.
 */
function groupHooksByLimit(gateTimings: HookTiming[], releases: string[]): Map<number, Set<string>> {
  const hooksByLimit = new Map<number, Set<string>>();
  for (const { hook, hits, configuredEntry: entry } of gateTimings) {
    const usesDefault = entry?.lines?.timeout === undefined && entry?.timeoutMs === entry?.defaultTimeoutMs;
    const defaultLimits =
      entry && usesDefault
        ? releases.map((release) => getDefaultTimeoutMs(entry.event, entry.handler.type, release))
        : [];
    for (const limitMs of [entry?.timeoutMs, ...defaultLimits, ...hits.map((hit) => hit.limitMs)]) {
      if (limitMs !== undefined) hooksByLimit.getOrInsert(limitMs, new Set()).add(hook);
    }
  }
  return hooksByLimit;
}
