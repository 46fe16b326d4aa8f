import type { AuditResult } from '../../audit/audit.ts';
import { type AuditOptions, auditAllUsers } from '../../audit/audit-all.ts';
import type { Finding } from '../../audit/finding.ts';
import type { Cause } from '../../calls/failure.ts';
import { type Call, type Notice, VERDICTS } from '../../calls/model.ts';
import { createAttributeMatcher, matchText } from '../../history/call-matchers.ts';
import type { Coverage } from '../../history/coverage.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import {
  createHookNameMatcher,
  createRangePredicate,
  createScopePredicate,
  createToolNameMatcher,
  createWholeWordHookMatcher,
  type Filter,
  matchesProject,
  narrowsScope,
  selectsAnyVerdict,
} from '../../history/filter.ts';
import type { ScannedHistory } from '../../history/scan/scan.ts';
import { createSelectionTask } from '../../history/select-calls.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import { getDefaultTimeoutMs } from '../../settings/events.ts';
import type { Settings } from '../../settings/settings.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { getReleaseRank, RELEASES } from '../../transcript/releases.ts';
import { type PausableTask, runToCompletion } from '../../util/pausable-task.ts';
import { createDescendingComparator } from '../../util/sorting.ts';
import { CallTimelines } from './call-timelines.ts';
import { checkHookExpectation, type HookExpectation } from './expected-hooks.ts';
import { collectHookRecords, type HookFault, type HookRecord } from './hook-records.ts';
import { findOutages, type Outage } from './outages.ts';
import { computeRemedies, type Remedy } from './remedies.ts';

/** The health of one hook. The counts include only what the filters select. */
export interface HookRow extends Omit<HookRecord, 'notices'> {
  /** Whether the hook has ever denied, regardless of the filters. */
  isGuard: boolean;
  /** The configured timeout, or else the limit of the hook's last recorded timeout. */
  timeoutMs: number | undefined;
  defaultTimeoutMs: number;
  /** The number of notices from the hook. A silent pass produces no notice. */
  noticeCount: number;
  /** Whether there is a notice or a fault from this hook, or from a duplicate in another file that runs instead. */
  isObserved: boolean;
  causeCounts: Partial<Record<Cause, number>>;
  /** The calls that have a fault from this hook, oldest first. */
  calls: Call[];
  /** The number of `calls` whose verdict is `ungated`. */
  ungatedCallCount: number;
  outages: Outage[];
  /** The audit findings for this hook, including accepted findings. */
  findings: Finding[];
  uncheckedReason: string | undefined;
}

export interface HookHealth {
  /** Sorted by severity, most severe first. */
  rows: HookRow[];
  /**
   * Ongoing outages first, then the most recent. An outage is included in full if the filters select any fault in it.
   */
  outages: Outage[];
  /** The remedies for the gates that failed open. */
  remedies: Remedy[];
  expectations: HookExpectation[];
  /** `settings` and `audit` are undefined if the transcripts were read without settings. */
  settings: Pick<Settings, 'files' | 'hooks' | 'release'> | undefined;
  audit: AuditResult | undefined;
  /** The hooks, faults and findings that `skipHooks` excluded. */
  skipped: { hooks: string[]; faultCount: number; findingCount: number };
  coverage: Coverage;
  /** Whether a filter selects a subset of the calls that `coverage` counts. */
  hasCallFilter: boolean;
}

export interface HookHealthOptions extends Pick<AuditOptions, 'inspectHooks' | 'release' | 'acceptances'> {
  filter: Filter;
  inputs: Evidence;
  skipHooks?: string[];
  expectHooks?: string[];
}

/** Computes which hooks fail, since when, and which settings leave a gate open. `history` needs detail `hooks`. */
export function computeHookHealth(history: ScannedHistory, options: HookHealthOptions): HookHealth {
  return runToCompletion(createHookHealthTask(history, options));
}

/** Creates a pausable task that computes the same result as `computeHookHealth`. */
export function* createHookHealthTask(history: ScannedHistory, options: HookHealthOptions): PausableTask<HookHealth> {
  const { filter, release, skipHooks = [], expectHooks = [] } = options;
  const recordsByHook = collectHookRecords(history);
  const records = [...recordsByHook.values()];
  const guards = new Set(records.filter(isGuard));
  const getRecord = (hook: ConfiguredHook) => recordsByHook.get(history.hooks.findHookByEntry(hook)) as HookRecord;
  yield;
  const auditResult = auditAllUsers(history, {
    ...options,
    getCallInput: (call) => options.inputs.readInput(call),
    listDeniedCalls: (hook) =>
      getRecord(hook)?.notices.flatMap(({ state, call }) => (state === 'denied' && call) || []) ?? [],
    listNotices: (hook) => getRecord(hook)?.notices ?? [],
    hookRecords: records,
    getRecordedSettings: (call) => history.activeSettings.getRecordedSettings(call),
    getUpdatedInput: (call) => options.inputs.readUpdatedInput(call)?.input,
    getResultText: (call) => options.inputs.readDenialReason(call) ?? options.inputs.readResult(call)?.text ?? '',
    listDetours: (call) => options.inputs.risks.getDetours(call),
    isGuard: (hook) => guards.has(getRecord(hook)),
  });
  const allSettings = history.activeSettings.fileSettings.map((entry) => entry.settings);
  const settings = allSettings[0] && {
    files: allSettings.flatMap(({ files }) => files),
    hooks: allSettings.flatMap(({ hooks }) => hooks),
    release: allSettings
      .map((userSettings) => userSettings.release)
      .reduce((a, b) => (getReleaseRank(a) > getReleaseRank(b) ? a : b)),
  };
  const groupByRecord = <Item extends { hook?: ConfiguredHook }>(items: Item[]) =>
    Map.groupBy(items, ({ hook }) => hook && getRecord(hook));
  const findingsByRecord = groupByRecord(auditResult ? [...auditResult.findings, ...auditResult.acceptedFindings] : []);
  const uncheckedHooksByRecord = groupByRecord(auditResult?.uncheckedHooks ?? []);

  const isSkipped = skipHooks.length > 0 ? createWholeWordHookMatcher(skipHooks) : () => false;
  const matchesHookFilter = filter.hooks ? createHookNameMatcher(filter.hooks) : () => true;
  const matchesProjectFilter = (directory: string | undefined) =>
    !directory || (filter.projects?.some((name) => matchesProject(directory, name)) ?? true);
  const requestedRecords = records.filter(matchesHookFilter);
  const skippedRecords = requestedRecords.filter(isSkipped);
  const predicates = createFilterPredicates(options);
  const timelines = new CallTimelines(history.sessions);
  const witnessNotices = history.notices.filter(({ witness }) => witness);
  const rows: HookRow[] = [];
  for (const record of requestedRecords.filter((candidate) => !isSkipped(candidate))) {
    yield;
    const outages = record.faults.some(predicates.matchesFault)
      ? yield* findOutages(record, timelines, witnessNotices, options.inputs)
      : [];
    const row = createHookRow(record, predicates, outages, settings?.release ?? release);
    const isListed =
      row.isObserved ||
      (record.configuredEntry !== undefined && matchesProjectFilter(record.configuredEntry.projectDir));
    if (!isListed || (row.faults.length === 0 && (filter.causes || filter.verdicts || filter.grep))) continue;
    const uncheckedReason = uncheckedHooksByRecord.get(record)?.[0]?.reason;
    rows.push({ ...row, isGuard: guards.has(record), findings: findingsByRecord.get(record) ?? [], uncheckedReason });
  }
  yield;
  markDuplicatesObserved(rows);

  const visibleRecords = new Set(
    rows.flatMap(({ configuredEntry }) => (configuredEntry ? [getRecord(configuredEntry)] : [])),
  );
  const projectByFile = new Map(settings?.files.map(({ file, projectDir }) => [file, projectDir]));
  const isVisible = ({ hook, hookNames, file = '' }: Partial<Pick<Finding, 'hook' | 'hookNames' | 'file'>>) =>
    hook
      ? visibleRecords.has(getRecord(hook))
      : matchesProjectFilter(projectByFile.get(file)) &&
        (!hookNames || (matchesHookFilter(hookNames) && !isSkipped(hookNames)));
  // A clear call has no fault, so it cannot change a row even if a filter is unknown for it.
  const verdicts = (filter.verdicts ?? VERDICTS).filter((verdict) => verdict !== 'clear');
  const { scopedCalls: scope, coverage } = yield* createSelectionTask(history, { ...filter, verdicts }, options.inputs);
  const uncheckedHooks = auditResult?.uncheckedHooks.filter(isVisible) ?? [];
  const skippedNotices = skippedRecords
    .flatMap(({ notices }) => notices)
    .filter((notice) => notice.failure && predicates.matchesNotice(notice));
  return {
    rows: rows.sort(compareBySeverity),
    outages: rows
      .flatMap((row) => row.outages)
      .sort((a, b) => Number(b.isOngoing) - Number(a.isOngoing) || b.endTime - a.endTime),
    remedies: computeRemedies(rows, history.sessions),
    expectations: [...new Set(expectHooks)].map((name) =>
      checkHookExpectation(name, records, scope, history.activeSettings),
    ),
    settings,
    audit: auditResult && {
      findings: auditResult.findings.filter(isVisible),
      acceptedFindings: auditResult.acceptedFindings.filter(isVisible),
      uncheckedHooks,
      unusedAcceptances: auditResult.unusedAcceptances,
    },
    skipped: {
      hooks: [...new Set(skippedRecords.map(({ hook }) => hook))],
      faultCount: skippedNotices.length,
      findingCount: skippedRecords.flatMap((record) => findingsByRecord.get(record) ?? []).length,
    },
    coverage: {
      ...coverage,
      audit: { settingsFileCount: settings?.files.length ?? 0, uncheckedHookCount: uncheckedHooks.length },
    },
    hasCallFilter: Boolean(filter.verdicts || filter.causes || filter.grep) || selectsAnyVerdict(filter),
  };
}

/** Returns whether `--check` should fail: there is a fault, a missing expected hook, or a finding above `note`. */
export function isUnhealthy({ rows, audit: auditResult, expectations }: HookHealth): boolean {
  return (
    rows.some(({ faults }) => faults.length > 0) ||
    expectations.some(({ callsMissingHook }) => callsMissingHook.length > 0) ||
    auditResult?.findings.some(({ severity }) => severity !== 'note') === true
  );
}

/**
 * Returns whether the hook has denied a call or a prompt. A block by a Stop hook only requests more work, and a block
 * by a PostToolUse hook occurs after the call, so neither counts.
 */
function isGuard({ event, notices }: HookRecord): boolean {
  return (isGateEvent(event) || event === 'UserPromptSubmit') && notices.some(({ state }) => state === 'denied');
}

function createFilterPredicates({ filter, inputs }: HookHealthOptions) {
  const { causes, verdicts, grep, modes } = filter;
  const [isCallInScope, isInSpan, matchesTool] = [
    createScopePredicate(filter),
    createRangePredicate(filter),
    createToolNameMatcher(filter),
  ];
  const matchAttributes = createAttributeMatcher(filter, inputs);
  const isScopeNarrowed = narrowsScope(filter);
  const matchesNotice = (notice: Notice) =>
    !isScopeNarrowed ||
    (notice.call ? isCallInScope(notice.call) : !modes && isInSpan(notice) && matchesTool(notice.subject));
  const matchesFault = ({ call, cause, failure, notice: evidence }: HookFault) => {
    if (causes && !causes.includes(cause)) return false;
    if (!call)
      return (
        !verdicts &&
        !selectsAnyVerdict(filter) &&
        matchesNotice(evidence) &&
        (!grep || matchText(grep, failure.message ?? '') === 'match')
      );
    return isCallInScope(call) && (!verdicts || verdicts.includes(call.verdict)) && matchAttributes(call) === 'match';
  };
  return { matchesNotice, matchesFault };
}

function createHookRow(
  record: HookRecord,
  predicates: ReturnType<typeof createFilterPredicates>,
  outages: Outage[],
  release?: string,
) {
  const { configuredEntry, event } = record;
  const faults = record.faults.filter(predicates.matchesFault);
  const noticeCount = record.notices.filter(predicates.matchesNotice).length;
  const calls = [...new Set(faults.flatMap(({ call }) => call ?? []))];
  const causeCounts: HookRow['causeCounts'] = {};
  for (const { cause } of faults) causeCounts[cause] = (causeCounts[cause] ?? 0) + 1;
  const selectedFaults = faults.length < record.faults.length ? new Set(faults) : undefined;

  return {
    ...record,
    timeoutMs: configuredEntry?.timeoutMs ?? faults.findLast(({ failure }) => failure.timeoutMs)?.failure.timeoutMs,
    defaultTimeoutMs:
      configuredEntry?.defaultTimeoutMs ?? getDefaultTimeoutMs(event, 'command', release ?? RELEASES.newestVerified),
    noticeCount,
    isObserved: noticeCount + faults.length > 0,
    faults,
    causeCounts,
    calls,
    ungatedCallCount: calls.filter(({ verdict }) => verdict === 'ungated').length,
    outages: selectedFaults
      ? outages.filter((outage) => outage.faults.some((fault) => selectedFaults.has(fault)))
      : outages,
  };
}

/** Sets `isObserved` on duplicates of an observed hook. Identical handlers run once, so only one gets the notices. */
function markDuplicatesObserved(rows: HookRow[]): void {
  const observedRows = rows.filter((row) => row.isObserved && row.configuredEntry);
  for (const row of rows.filter(({ isObserved }) => !isObserved)) {
    const entry = row.configuredEntry;
    row.isObserved = observedRows.some(({ event, command, userDirectory, configuredEntry: otherEntry }) => {
      const hasProjectOverlap =
        !entry?.projectDir || !otherEntry?.projectDir || entry.projectDir === otherEntry.projectDir;
      const hasSameDefinition = entry?.matcher === otherEntry?.matcher && entry?.pluginRoot === otherEntry?.pluginRoot;
      return (
        hasProjectOverlap &&
        hasSameDefinition &&
        userDirectory === row.userDirectory &&
        event === row.event &&
        command === row.command
      );
    });
  }
}

const compareBySeverity = createDescendingComparator((row: HookRow) => [
  Number(isGateEvent(row.event)),
  Number(row.outages.some(({ isOngoing }) => isOngoing)),
  row.ungatedCallCount,
  row.faults.length,
]);
