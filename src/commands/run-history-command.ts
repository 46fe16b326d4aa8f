import { type Coverage, isConclusive } from '../history/coverage.ts';
import { FINDING_VERDICTS, type Filter } from '../history/filter.ts';
import type { HistorySnapshot, VerdictSnapshot } from '../history/history-snapshot.ts';
import { hasNoTranscripts } from '../history/scan/scan.ts';
import { getSelectedVerdicts } from '../history/select-calls.ts';
import { listSettingsEnvironments } from '../history/settings-context.ts';
import { findUnmatchedFilters } from '../history/unmatched-filters.ts';
import { HistoryWarnings } from './history-warnings.ts';
import { EXIT_CODES } from './io.ts';
import { type CommandRequest, createNoTranscriptError, openCommandHistory } from './open-command-history.ts';
import { createProgressLine } from './progress.ts';

/** The values that a command receives in addition to its snapshot. */
export interface CommandContext {
  readonly filter: Filter;
  /** The paths on the command line, or else Claude Code's own directory. */
  readonly transcriptPaths: string[];
  /** Yields each later snapshot, once the redactor has its secrets. Its warnings follow its output. */
  watchChanges(): AsyncIterable<HistorySnapshot>;
}

export type CommandResult =
  | {
      status: 'completed';
      coverage: Coverage;
      /** Whether the command found what `--check` fails on. */
      failsCheck: boolean;
      /** Replaces the computed exit code, as after a signal. */
      exitCode?: number;
    }
  | { status: 'cancelled'; exitCode: number };

type Executor<Snapshot> = (snapshot: Snapshot, context: CommandContext) => Promise<CommandResult>;

export interface HistoryCommandRequest extends CommandRequest {
  /**
   * Runs instead of `executeWithEvidence` if the filter selects only ungated and unresolved calls and there is none.
   * The risk rules are then never loaded.
   */
  executeWithoutFindings?: Executor<VerdictSnapshot>;
}

/**
 * Reads the history with a progress line, passes it to `executeWithEvidence`, prints the warnings and returns the exit
 * code.
 */
export async function runHistoryCommand(
  request: HistoryCommandRequest,
  executeWithEvidence: Executor<HistorySnapshot>,
): Promise<number> {
  const { options, io, auditsSettings, executeWithoutFindings } = request;
  const progress = createProgressLine(io);
  using history = await openCommandHistory({ ...request, scan: { onProgress: progress.update, ...request.scan } });
  const { reader, filter, transcriptPaths } = history;
  const warnings = new HistoryWarnings(io);
  const prepareOutput = async (snapshot: VerdictSnapshot | HistorySnapshot) => {
    for (const env of listSettingsEnvironments(snapshot.settings)) io.redactor?.addEnvSecrets(env);
    if ('evidence' in snapshot && io.redactor)
      (await import('../document/redact/session-secrets.ts')).trackSessionSecrets(io.redactor, snapshot);
  };
  const context: CommandContext = {
    filter,
    transcriptPaths,
    async *watchChanges() {
      reportInitialWarnings();
      for await (const snapshot of reader.watchChanges()) {
        await prepareOutput(snapshot);
        yield snapshot;
        warnings.reportScanProblems(snapshot);
      }
    },
  };
  const readSnapshot = async () => {
    // `--grep` also counts its matches among the other verdicts, and `--follow` may list calls later.
    if (
      executeWithoutFindings &&
      getSelectedVerdicts(filter) === FINDING_VERDICTS &&
      !filter.grep &&
      !reader.isFollowing
    ) {
      const snapshot = await reader.readFindings();
      const executeCommand = () =>
        'evidence' in snapshot ? executeWithEvidence(snapshot, context) : executeWithoutFindings(snapshot, context);
      return { snapshot, executeCommand };
    }
    const snapshot = await reader.readAll();
    return { snapshot, executeCommand: () => executeWithEvidence(snapshot, context) };
  };

  const { snapshot, executeCommand } = await readSnapshot().finally(progress.clear);
  await prepareOutput(snapshot);
  let hasReportedWarnings = false;
  /** Prints the warnings about the first snapshot, once. They follow the answer, so that it is the first line. */
  const reportInitialWarnings = () => {
    if (hasReportedWarnings) return;
    hasReportedWarnings = true;
    warnings.reportScanProblems(snapshot);
    warnings.reportUnmatchedFilters(findUnmatchedFilters(filter, snapshot), snapshot.calls.length);
    if (!auditsSettings) warnings.reportDroppedSettings(snapshot.settings);
  };
  const lacksTranscript = hasNoTranscripts(snapshot) && !reader.isFollowing;
  // The "no transcript found" error names the default directory, which does not exist before the first session.
  if (lacksTranscript && request.paths.length === 0) warnings.suppressMissingPaths(snapshot, transcriptPaths);
  const canAudit = auditsSettings && snapshot.settings.ownedSettings.some(({ settings }) => settings.files.length > 0);
  let result: CommandResult;
  try {
    if (lacksTranscript && !canAudit) throw createNoTranscriptError(request);
    result = await executeCommand();
  } finally {
    reportInitialWarnings();
  }
  if (result.status === 'cancelled') return result.exitCode;
  const isAllReadable = warnings.reportFinalProblems(snapshot, result.coverage);
  // The audit has been printed, but it is still an error that the paths which were scanned hold no transcript.
  if (lacksTranscript && request.scan.paths?.length !== 0) throw createNoTranscriptError(request);
  if (result.exitCode !== undefined) return result.exitCode;
  if (!isAllReadable) return EXIT_CODES.error;
  const isStrict = options['check=strict'];
  const { coverage } = result;
  const isUncertain = !isConclusive(coverage) || snapshot.settings.skips.mayDependOnConfigChange(coverage.skippedCalls);
  return (isStrict && isUncertain) || (result.failsCheck && (isStrict || options.check))
    ? EXIT_CODES.checkFailed
    : EXIT_CODES.success;
}
