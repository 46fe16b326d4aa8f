import { loadNearestConfig } from '../../audit/load-nearest-config.ts';
import { trackSessionSecrets } from '../../document/redact/session-secrets.ts';
import { createHookNameMatcher, createWholeWordHookMatcher } from '../../history/filter.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { STDIN_PATH } from '../../history/scan/find-files.ts';
import { hasNoTranscripts } from '../../history/scan/scan.ts';
import { listSettingsEnvironments, type PrimarySettings } from '../../history/settings-context.ts';
import { failsGuardCheck, passesStrictGuardCheck } from '../../replay/guard-tests/evaluate-guard.ts';
import { planGuardTests, willRunGuard } from '../../replay/guard-tests/plan-guard-tests.ts';
import { listRecordedDenials } from '../../replay/guard-tests/recorded-denials.ts';
import { runGuardTests } from '../../replay/guard-tests/run-guard-tests.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { buildConsentBlocks } from '../../views/replay/plan-blocks.ts';
import { buildTestBlocks } from '../../views/test/test-document.ts';
import { serializeTestReport } from '../../views/test/test-json.ts';
import { type OutputOptions, printOutput } from '../formats.ts';
import { HistoryWarnings } from '../history-warnings.ts';
import { CommandError, EXIT_CODES, type Io } from '../io.ts';
import {
  type CommandHistory,
  type CommandRequest,
  createNoTranscriptError,
  openCommandHistory,
} from '../open-command-history.ts';
import {
  confirmHookRuns,
  type HookRunCommandOptions,
  parseDurationOption,
  parseHookRunOptions,
  runInterruptibly,
  warnAboutGateProblems,
} from '../run-hooks.ts';
import type { CheckOptions, SharedOptions } from '../shared-options.ts';

export interface TestOptions
  extends CheckOptions,
    OutputOptions,
    HookRunCommandOptions,
    Pick<SharedOptions, 'settings' | 'hook' | 'skipHook'> {
  maxWait?: string;
}

/** This is above the common limit of 10 s, so that a timeout at that limit is observed. */
const DEFAULT_MAX_WAIT_MS = 12_000;
/** The local transcripts of this period supply the release in use, which determines whether `onFailure` applies. */
const RELEASE_LOOKBACK_MS = 30 * 24 * 3_600_000;

export async function runTestCommand(paths: string[], options: TestOptions, io: Io): Promise<number> {
  const { timeoutMs, concurrency, projectDir } = parseHookRunOptions(options, io);
  const maxWaitMs = parseDurationOption('--max-wait', options.maxWait) ?? Math.max(DEFAULT_MAX_WAIT_MS, timeoutMs ?? 0);

  // A named file is tested without local transcripts, so that CI and a developer's computer give the same result.
  using localHistory = await openCommandHistory({
    paths: [],
    options,
    io,
    scan: { detail: 'gates', since: Date.now() - RELEASE_LOOKBACK_MS, ...(options.settings && { paths: [] }) },
    requiresSettings: true,
    projectDirectories: [projectDir ?? io.cwd()],
  });
  const { settings: context } = await localHistory.reader.readAll();
  const { settings, release } = context.primary as PrimarySettings;
  for (const env of listSettingsEnvironments(context)) io.redactor?.addEnvSecrets(env);
  const [unreadableFile] = context.problems;
  if (unreadableFile) throw new CommandError(`${unreadableFile.path}: ${unreadableFile.reason}`);
  warnAboutGateProblems(settings, io);

  const transcriptRequest: CommandRequest = { paths, options, io, scan: { detail: 'gates' } };
  using namedHistory = paths.length > 0 ? await openCommandHistory(transcriptRequest) : undefined;
  const transcripts = namedHistory && (await readNamedTranscripts(namedHistory, transcriptRequest));

  const projectDirectory = projectDir ?? (options.settings && settings.projects[0]?.directory) ?? io.cwd();
  const config = projectDir ? await loadNearestConfig([projectDir]) : context.config;
  const plan = planGuardTests({
    settings,
    host: context.host,
    release,
    projectDirectory,
    timeoutMs,
    tests: config?.tests ?? [],
    recordedDenials: transcripts ? listRecordedDenials(transcripts) : [],
    isHookSelected: options.hook ? createHookNameMatcher(options.hook) : () => true,
    isHookSkipped: context.skipHooks.length > 0 ? createWholeWordHookMatcher(context.skipHooks) : () => false,
  });
  if (options.hook && !plan.guards.some(({ isSelected }) => isSelected))
    throw new CommandError(`--hook: no PreToolUse hook matches ${options.hook.join(' or ')}; ungated hooks lists them`);

  const hooks = plan.guards.filter(willRunGuard).map(({ hook }) => hook);
  if (hooks.length > 0) {
    const consentBlocks = buildConsentBlocks('The test will send sample calls', hooks, io.redactor);
    const cancellationExitCode = await confirmHookRuns(
      consentBlocks,
      { yes: options.yes, readsStdin: paths.includes(STDIN_PATH) },
      io,
    );
    if (cancellationExitCode !== undefined) return cancellationExitCode;
  }
  const { result: report, exitCode } = await runInterruptibly(io, (signal, showProgress) => {
    const onProgress = (runCount: number) =>
      showProgress(
        `Testing ${formatCountWithNoun(hooks.length, 'hook')}: ${formatCountWithNoun(runCount, 'run')} finished`,
      );
    if (hooks.length > 0) onProgress(0);
    return runGuardTests(plan, { env: io.env, maxWaitMs, concurrency, signal, onProgress });
  });

  await printOutput(
    {
      buildDocument: () => ({ title: 'Guard test', blocks: buildTestBlocks(report, release) }),
      serializeJson: () => serializeTestReport(report, release),
    },
    options,
    io,
  );
  if (exitCode !== undefined) return exitCode;
  if (transcripts?.problems.some(({ kind }) => kind === 'unreadable')) return EXIT_CODES.error;
  const failsCheck = options['check=strict']
    ? !passesStrictGuardCheck(report)
    : options.check && failsGuardCheck(report);
  return failsCheck ? EXIT_CODES.checkFailed : EXIT_CODES.success;
}

async function readNamedTranscripts({ reader }: CommandHistory, request: CommandRequest): Promise<HistorySnapshot> {
  const { io } = request;
  const snapshot = await reader.readAll();
  if (io.redactor) trackSessionSecrets(io.redactor, snapshot);
  new HistoryWarnings(io).reportScanProblems(snapshot);
  if (hasNoTranscripts(snapshot)) throw createNoTranscriptError(request);
  return snapshot;
}
