import { findSimilarPaths } from '../../analysis/file-changes.ts';
import { type Grouping, groupCalls } from '../../analysis/groups.ts';
import { createSourceIndex } from '../../analysis/sources.ts';
import type { HistorySnapshot, VerdictSnapshot } from '../../history/history-snapshot.ts';
import { STDIN_PATH } from '../../history/scan/find-files.ts';
import { hasCheckFailure, type Selection, selectCalls } from '../../history/select-calls.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { runToCompletion } from '../../util/pausable-task.ts';
import {
  buildCallListing,
  buildFollowOutput,
  buildListOutput,
  type CallListing,
  EMPTY_CALL_LISTING,
} from '../../views/calls/list-output.ts';
import type { PathSuggestions } from '../../views/calls/similar-paths.ts';
import { formatOtherVerdictsHint } from '../../views/calls/summary-messages.ts';
import { formatUncheckedCalls } from '../../views/calls/unchecked-messages.ts';
import { type OutputOptions, printOutput, shouldExpand } from '../formats.ts';
import { CommandError, type Io, printWarning } from '../io.ts';
import { needsOtherSessions } from '../open-command-history.ts';
import { type CommandContext, type CommandResult, runHistoryCommand } from '../run-history-command.ts';
import type { CheckOptions, SharedOptions } from '../shared-options.ts';
import { formatFilterArguments } from './filter-arguments.ts';
import { selectPrintedCalls } from './select-printed-calls.ts';

export interface ListCommandOptions extends SharedOptions, CheckOptions, OutputOptions {
  groupBy?: Grouping;
  follow?: boolean;
}

export async function runListCommand(paths: string[], options: ListCommandOptions, io: Io): Promise<number> {
  const { format, groupBy, follow } = options;
  if (follow && (format === 'json' || format === 'markdown' || groupBy || options.check || options['check=strict'])) {
    throw new CommandError(
      '--follow never ends, so it cannot be combined with --format json or markdown, --group-by or --check; try --format jsonl',
    );
  }
  if (follow && paths.includes(STDIN_PATH))
    throw new CommandError('--follow cannot read stdin; write the input to a file and pass its path');

  const printSelection = async (
    snapshot: VerdictSnapshot,
    context: CommandContext,
    selection: Selection,
    listing: CallListing,
    otherVerdictsMessage?: string,
    pathSuggestions?: PathSuggestions,
  ): Promise<CommandResult> => {
    const { sessions, settings } = snapshot;
    const grouping = groupBy && {
      groupBy,
      groups: groupCalls(
        selection,
        groupBy,
        createSourceIndex(context.transcriptPaths, settings.userDirectories, sessions),
        sessions,
      ),
    };
    const content = {
      selection,
      listing,
      grouping,
      otherVerdictsMessage,
      pathSuggestions,
      isExpanded: shouldExpand(options),
      showsWarnings: format === 'table' && io.stdout.isTTY && io.stderr.isTTY,
    };
    await printOutput(buildListOutput(snapshot, content), { ...options, inputPaths: paths }, io);
    if (format === 'json' && otherVerdictsMessage) printWarning(io, otherVerdictsMessage);
    // The answer about a file omits this count, which would otherwise leave the exit code unexplained.
    const blindCount = selection.coverage.uncheckedReasons.blind;
    if (options.file && options['check=strict'] && blindCount)
      printWarning(
        io,
        `--check=strict: ${formatCountWithNoun(blindCount, 'call')} could not be checked for a hook failure`,
      );
    if (follow) await followCalls(context, selection, options, io);
    return { status: 'completed', coverage: selection.coverage, failsCheck: hasCheckFailure(selection) };
  };
  const executeWithEvidence = (snapshot: HistorySnapshot, context: CommandContext) => {
    const { evidence } = snapshot;
    const selection =
      options.grep && options.all && !groupBy
        ? selectPrintedCalls(snapshot, context.filter)
        : selectCalls(snapshot, context.filter, evidence);
    const otherVerdictsMessage = formatOtherVerdictsHint(selection, snapshot, evidence);
    const [firstPath, ...otherPaths] = runToCompletion(findSimilarPaths(snapshot, selection, evidence));
    const pathSuggestions: PathSuggestions | undefined = firstPath && {
      similarPaths: [firstPath, ...otherPaths],
      filterArguments: formatFilterArguments(options),
    };
    const listing = buildCallListing(selection, evidence);
    return printSelection(snapshot, context, selection, listing, otherVerdictsMessage, pathSuggestions);
  };
  const executeWithoutFindings = (snapshot: VerdictSnapshot, context: CommandContext) =>
    printSelection(snapshot, context, selectCalls(snapshot, context.filter, undefined), EMPTY_CALL_LISTING);
  // Session titles are decoded only at detail level `hooks` or above.
  const detail = groupBy === 'session' || options.file ? 'hooks' : 'gates';
  const ids = needsOtherSessions(options) ? undefined : options.session;
  return runHistoryCommand(
    { paths, options, io, scan: { detail, follow, ids }, executeWithoutFindings },
    executeWithEvidence,
  );
}

/** Prints each call that starts to match, and again if its verdict changes, until stdout is closed or Ctrl-C. */
async function followCalls(
  context: CommandContext,
  initialSelection: Selection,
  { format }: OutputOptions,
  io: Io,
): Promise<void> {
  const printedVerdicts = new Map(initialSelection.calls.map((call) => [call, call.verdict]));
  let uncheckedCallCount = initialSelection.coverage.uncheckedCalls;
  printWarning(io, 'following the transcripts for new calls; Ctrl-C stops');
  for await (const snapshot of context.watchChanges()) {
    const selection = selectCalls(snapshot, context.filter, snapshot.evidence);
    const { calls, coverage } = selection;
    const uncheckedMessage = formatUncheckedCalls(coverage);
    if (uncheckedMessage && coverage.uncheckedCalls > uncheckedCallCount)
      printWarning(io, `${uncheckedMessage}${coverage.uncheckedReasons.blind ? '; --verdict blind lists them' : ''}`);
    uncheckedCallCount = coverage.uncheckedCalls;
    const changedCalls = calls.filter((call) => printedVerdicts.get(call) !== call.verdict);
    for (const call of changedCalls) printedVerdicts.set(call, call.verdict);
    const output = buildFollowOutput({ ...selection, calls: changedCalls }, snapshot.evidence);
    if (!(await printOutput(output, { format, expand: true }, io))) return;
  }
}
