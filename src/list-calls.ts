import { dirname, resolve } from 'node:path';
import { loadNearestConfig } from './audit/load-nearest-config.ts';
import { CAUSES, type Cause } from './calls/failure.ts';
import { GATE_STATES, type GateState } from './calls/gate.ts';
import { OUTCOMES, type Outcome, VERDICTS, type Verdict } from './calls/model.ts';
import { STOP_SOURCES, type StopSource } from './calls/result-status.ts';
import type { Filter } from './history/filter.ts';
import { createHistoryReader } from './history/history-reader.ts';
import { listSnapshotProblems } from './history/history-snapshot.ts';
import { RISK_SCREENER } from './history/risk-screener.ts';
import { findDefaultPaths } from './history/scan/default-paths.ts';
import { hasNoTranscripts } from './history/scan/scan.ts';
import { needsRisksOfManyCalls, selectCalls } from './history/select-calls.ts';
import { RISK_FILTER_VALUES } from './risks/registry.ts';
import { type CustomRule, listCustomRuleNames } from './settings/custom-rules.ts';
import { serializeCall } from './views/calls/call-json.ts';
import { serializeResultHeader } from './views/calls/coverage-json.ts';
import type { CallJson, ResultHeaderJson } from './views/calls/json-model.ts';

/** The filters of `ungated list`. A call must match every option that is set, and at least one value of each array. */
export interface ListOptions {
  since?: Date;
  until?: Date;
  projects?: readonly string[];
  sessions?: readonly string[];
  tools?: readonly string[];
  modes?: readonly string[];
  hooks?: readonly string[];
  skipHooks?: readonly string[];
  causes?: readonly Cause[];
  verdicts?: readonly Verdict[];
  gates?: readonly GateState[];
  outcomes?: readonly Outcome[];
  stoppedBy?: readonly StopSource[];
  /** Risk rule names, such as `force-push` or that of a custom rule, or risk levels. */
  risks?: readonly string[];
  /** Files or directories that a call wrote, moved or deleted. A relative path is relative to each session's project. */
  files?: readonly string[];
  grep?: RegExp;
  /** Selects calls of every verdict, not only `ungated` and `unresolved`. */
  all?: boolean;
  /** Settings files, as with `--settings`. If neither these nor any paths are given, this host's settings are read. */
  settings?: readonly string[];
  signal?: AbortSignal;
}

export interface Listing extends ResultHeaderJson {
  calls: CallJson[];
}

/**
 * Returns the data that `ungated list --format json` prints. Without `inputPaths`, it reads the transcripts of Claude
 * Code and Cowork. It rejects if no transcript is found. If only some paths are unreadable, `problems` lists them.
 */
export async function listCalls(inputPaths?: string | readonly string[], options: ListOptions = {}): Promise<Listing> {
  const { paths, coworkDirectories } =
    inputPaths === undefined || inputPaths === null
      ? findDefaultPaths(process.env)
      : { paths: [inputPaths].flat(), coworkDirectories: [] };
  const { signal } = options;
  const [skipHooks, settings] = [parseArrayOption(options, 'skipHooks'), parseArrayOption(options, 'settings')];
  const config = await loadNearestConfig([...(settings ?? []).map((file) => dirname(resolve(file))), process.cwd()]);
  const filter = parseListOptions(options, config?.rules);
  using reader = createHistoryReader({
    scan: { paths, coworkDirectories, detail: 'gates', since: filter.since, signal },
    riskScreener: needsRisksOfManyCalls(filter) ? RISK_SCREENER : undefined,
    namedPaths: inputPaths === undefined ? undefined : paths,
    settingsFiles: settings,
    skipHooks,
    // The library applies only the custom rules of the file, so the file suppresses nothing.
    config: config && { ...config, accept: [], acceptedRisks: [], skipHooks: [], expectHooks: [] },
    env: process.env,
    cwd: process.cwd(),
  });
  const snapshot = await reader.readAll();
  if (hasNoTranscripts(snapshot)) {
    const reasons = snapshot.problems.map(({ path, reason }) => `; ${path}: ${reason}`);
    throw new Error(`No transcript found in ${paths.join(', ')}${reasons.slice(0, 10).join('')}`);
  }
  const { calls, fileChanges, coverage } = selectCalls(snapshot, filter, snapshot.evidence);
  // Serializing reads the calls again, which can add to the problems, so it comes first.
  const serializedCalls = calls.map((call) => serializeCall(call, snapshot.evidence, fileChanges));
  return {
    ...serializeResultHeader(coverage, { ...snapshot, problems: listSnapshotProblems(snapshot) }),
    calls: serializedCalls,
  };
}

function parseTimeOption(options: ListOptions, optionName: 'since' | 'until'): number | undefined {
  const timeMs = options[optionName] === undefined ? undefined : new Date(options[optionName]).getTime();
  if (Number.isNaN(timeMs)) throw new TypeError(`options.${optionName} is not a valid Date`);
  return timeMs;
}

/**
 * Converts `options` to a `Filter`. Throws on an invalid value, which would otherwise select no calls and be mistaken
 * for a result without findings.
 */
function parseListOptions(options: ListOptions, customRules: readonly CustomRule[] | undefined): Filter {
  const { grep, all } = options;
  const [since, until] = [parseTimeOption(options, 'since'), parseTimeOption(options, 'until')];
  if (since !== undefined && until !== undefined && since > until)
    throw new RangeError('options.since is after options.until');
  if (grep !== undefined && !(grep instanceof RegExp)) throw new TypeError('options.grep must be a RegExp');
  return {
    since,
    until,
    // Timeouts are counted for each `RegExp` object, so a copy keeps calls of `listCalls` independent.
    grep: grep && new RegExp(grep),
    all,
    projects: parseArrayOption(options, 'projects'),
    sessions: parseArrayOption(options, 'sessions'),
    tools: parseArrayOption(options, 'tools'),
    files: parseArrayOption(options, 'files'),
    modes: parseArrayOption(options, 'modes'),
    hooks: parseArrayOption(options, 'hooks'),
    causes: parseArrayOption(options, 'causes', CAUSES),
    outcomes: parseArrayOption(options, 'outcomes', OUTCOMES),
    stoppedBy: parseArrayOption(options, 'stoppedBy', STOP_SOURCES),
    gates: parseArrayOption(options, 'gates', GATE_STATES),
    risks: parseArrayOption(options, 'risks', [...listCustomRuleNames(customRules), ...RISK_FILTER_VALUES]),
    verdicts: parseArrayOption(options, 'verdicts', VERDICTS),
  };
}

/** Validates and returns the array `options[optionName]`. Returns undefined, meaning no filter, if it is empty. */
function parseArrayOption<Value extends string>(
  options: ListOptions,
  optionName: keyof ListOptions,
  choices?: readonly Value[],
): Value[] | undefined {
  const values: unknown = options[optionName] ?? [];
  const isValidValue = (value: unknown) =>
    typeof value === 'string' && value.trim() !== '' && (choices?.includes(value as Value) ?? true);
  if (!Array.isArray(values) || !values.every(isValidValue)) {
    throw new TypeError(
      `options.${optionName} must be an array of ${choices?.join(', ') ?? 'strings that are not empty'}`,
    );
  }
  return values.length > 0 ? values : undefined;
}
