import { findRequiredRelativePath } from '../../audit/guard-sources.ts';
import { createWholeWordHookMatcher, type Filter } from '../../history/filter.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { STDIN_PATH } from '../../history/scan/find-files.ts';
import { selectCalls, type UncheckedPolicy } from '../../history/select-calls.ts';
import { countUnknownFilterValues } from '../../history/unmatched-filters.ts';
import { willRunHook } from '../../replay/hook-planner.ts';
import { planReplay } from '../../replay/plan.ts';
import { createRecordedInputReader } from '../../replay/recorded-input.ts';
import { isStopped, runPlan } from '../../replay/run-plan.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import type { Host } from '../../settings/host.ts';
import { inspectHooks } from '../../settings/inspect-hooks.ts';
import type { Settings } from '../../settings/settings.ts';
import { formatCount } from '../../util/format.ts';
import { serializeResultHeader } from '../../views/calls/coverage-json.ts';
import type { Output } from '../../views/output.ts';
import { buildPlanBlocks } from '../../views/replay/plan-blocks.ts';
import { buildReplayBlocks } from '../../views/replay/replay-document.ts';
import { serializeReplay } from '../../views/replay/replay-json.ts';
import { type OutputOptions, printOutput } from '../formats.ts';
import { CommandError, type Io } from '../io.ts';
import { type CommandResult, runHistoryCommand } from '../run-history-command.ts';
import {
  confirmHookRuns,
  type HookRunCommandOptions,
  parseHookRunOptions,
  runInterruptibly,
  warnAboutGateProblems,
} from '../run-hooks.ts';
import type { CheckOptions, SharedOptions } from '../shared-options.ts';

export interface ReplayOptions extends CheckOptions, OutputOptions, SharedOptions, HookRunCommandOptions {
  command?: string;
  wholeGate?: boolean;
}

export async function runReplayCommand(paths: string[], options: ReplayOptions, io: Io): Promise<number> {
  const parsedOptions = parseReplayOptions(paths, options, io);
  const requiresSettings = parsedOptions.needsSettings;
  const projectDirectories = [parsedOptions.projectDir ?? io.cwd()];
  return runHistoryCommand(
    { paths, options, io, scan: { detail: 'gates' }, requiresSettings, projectDirectories },
    (snapshot, { filter }) => replayCalls(snapshot, filter, { paths, options, parsedOptions }, io),
  );
}

interface ReplayCommandLine {
  paths: string[];
  options: ReplayOptions;
  parsedOptions: ReturnType<typeof parseReplayOptions>;
}

/** Plans the replay of the calls that pass `filter`, asks for confirmation, runs it and prints the results. */
async function replayCalls(
  history: HistorySnapshot,
  filter: Filter,
  { paths, options, parsedOptions }: ReplayCommandLine,
  io: Io,
): Promise<CommandResult> {
  const { command, wholeGate } = options;
  const { timeoutMs, concurrency, projectDir, needsSettings } = parsedOptions;
  const { evidence } = history;
  const { primary, skipHooks } = history.settings;
  const settings = needsSettings ? primary?.settings : undefined;
  if (settings) warnAboutGateProblems(settings, io);

  // With `--all`, `--hook` names the hook to test. It must not filter the calls, because a call that the hook passed
  // silently has no notice to match.
  const testsHook = filter.all && command === undefined && !filter.causes;
  // A blind call that is selected gets an answer from the replay, so it is unchecked only if a filter is unknown.
  const findUncheckedReason: UncheckedPolicy = (_, filterReason) => filterReason;
  const callFilter = testsHook ? { ...filter, hooks: undefined } : filter;
  const selection = selectCalls(history, callFilter, evidence, findUncheckedReason);
  selection.coverage.unknownFilterValues = countUnknownFilterValues(filter, history);
  const isSkippedHook = skipHooks.length > 0 ? createWholeWordHookMatcher(skipHooks) : undefined;
  const plan = planReplay(selection.calls, evidence, {
    settings,
    timeoutMs,
    projectDir,
    cwd: io.cwd(),
    command,
    wholeGate,
    filter,
    isHookSkipped: isSkippedHook,
    findRelativePath: settings && createRelativePathLookup(settings, history.settings.host),
  });
  const cancellationExitCode = plan.hooks.some(willRunHook)
    ? await confirmHookRuns(
        buildPlanBlocks(plan, io.redactor),
        { yes: options.yes, readsStdin: paths.includes(STDIN_PATH) },
        io,
      )
    : undefined;
  if (cancellationExitCode !== undefined) return { status: 'cancelled', exitCode: cancellationExitCode };

  const totalCallCount = plan.calls.filter(({ hooks }) => hooks.length > 0).length;
  const { result: replayedCalls, exitCode } = await runInterruptibly(io, (signal, showProgress) => {
    let replayedCallCount = 0;
    const advanceProgress = () =>
      showProgress(`Replayed ${formatCount(replayedCallCount++)} of ${formatCount(totalCallCount)}`);
    if (totalCallCount > 0) advanceProgress();
    return runPlan(plan, createRecordedInputReader(history, evidence), {
      env: io.env,
      permissionSettings: wholeGate ? settings : undefined,
      concurrency,
      signal,
      onReplayed: advanceProgress,
    });
  });

  const output: Output = {
    buildDocument: () => ({
      title: 'Replay',
      blocks: buildReplayBlocks(replayedCalls, selection, evidence, {
        all: filter.all === true,
        check: options.check || options['check=strict'],
      }),
    }),
    serializeJson: () => serializeReplay(serializeResultHeader(selection.coverage, history), replayedCalls, evidence),
  };
  // `--all` does not expand the output here: it replays a whole history, in which only the few differing calls matter.
  await printOutput(output, { format: options.format, expand: options.expand }, io);
  // `--check` also fails if no call was replayed, because an empty replay verifies nothing.
  const failsCheck = replayedCalls.length === 0 || !replayedCalls.every(isStopped);
  return { status: 'completed', coverage: selection.coverage, failsCheck, exitCode };
}

function parseReplayOptions(paths: string[], options: ReplayOptions, io: Io) {
  const { command, wholeGate } = options;
  if (command?.trim() === '') throw new CommandError('--command is empty; give the shell command to run as the hook');
  const needsSettings = command === undefined || wholeGate === true;
  if (needsSettings && paths.length > 0 && !options.settings) {
    const alternativeAdvice = wholeGate ? '' : ', or name the hook with --command CMD';
    throw new CommandError(
      `replay does not use this computer's settings for transcripts given by path: add --settings FILE (such as ~/.claude/settings.json)${alternativeAdvice}`,
    );
  }
  return { ...parseHookRunOptions(options, io), needsSettings };
}

/** Returns a function that inspects a hook of `settings` once, for a path that depends on the working directory. */
function createRelativePathLookup(settings: Settings, host: Host): (hook: ConfiguredHook) => string | undefined {
  const pathsByHook = new Map<ConfiguredHook, string | undefined>();
  return (hook) =>
    pathsByHook.getOrInsertComputed(hook, () =>
      inspectHooks({ ...settings, hooks: [hook], inactiveHooks: [] }, host)
        .map(findRequiredRelativePath)
        .at(0),
    );
}
