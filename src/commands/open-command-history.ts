import { dirname, resolve } from 'node:path';
import { loadNearestConfig } from '../audit/load-nearest-config.ts';
import type { Filter } from '../history/filter.ts';
import { createHistoryReader, type HistoryReader } from '../history/history-reader.ts';
import { findDefaultPaths } from '../history/scan/default-paths.ts';
import { STDIN_PATH } from '../history/scan/find-files.ts';
import type { ScanOptions } from '../history/scan/scan.ts';
import { needsRisksOfManyCalls } from '../history/select-calls.ts';
import type { SettingsOptions } from '../history/settings-context.ts';
import { CommandError, type Io } from './io.ts';
import { parseFilterOptions } from './parse-filter.ts';
import type { CheckOptions, SharedOptions } from './shared-options.ts';

/** Specifies which transcripts and settings a command needs to read. */
export interface CommandRequest extends Pick<SettingsOptions, 'requiresSettings' | 'projectDirectories'> {
  /** The paths on the command line. If there are none, this host's transcripts are read. */
  paths: string[];
  options: SharedOptions & CheckOptions & { groupBy?: string };
  io: Io;
  scan: Partial<ScanOptions> & Pick<ScanOptions, 'detail'>;
  /** The command requests the risks of calls of every verdict, whatever the filter is. */
  needsAllRisks?: boolean;
  /** The command reports the settings' problems as findings, and can do so without a transcript. */
  auditsSettings?: boolean;
  /** The advice to print if `paths` hold no transcript. */
  noTranscriptAdvice?: string;
}

/** A reader for a command line, with the filter and the transcript paths that the command line gives. */
export interface CommandHistory extends Disposable {
  readonly reader: HistoryReader;
  readonly filter: Filter;
  readonly transcriptPaths: string[];
}

/** Parses the filters, reads `.ungated.json` and creates the reader. It reads no transcript yet. */
export async function openCommandHistory(request: CommandRequest): Promise<CommandHistory> {
  const { paths, options, io } = request;
  const { paths: transcriptPaths, coworkDirectories } = findTranscriptPaths(request);
  const settingsDirectories = (options.settings ?? []).map((file) => dirname(resolve(io.cwd(), file)));
  const config = await loadNearestConfig([...settingsDirectories, io.cwd()]);
  const filter = await parseFilterOptions(options, io, config?.rules);
  const screensRisks = request.needsAllRisks || needsRisksOfManyCalls(filter);
  const reader = createHistoryReader({
    scan: {
      paths: transcriptPaths,
      coworkDirectories,
      // With `--group-by source`, a user's last session may be long before `--since`.
      since: options.groupBy === 'source' ? undefined : filter.since,
      stdin: paths.includes(STDIN_PATH) ? io.stdin : undefined,
      // The offsets of a file's matches become invalid if it is rewritten while it is followed.
      inputPattern: request.scan.follow ? undefined : filter.grep,
      // The risk screener sets the flags with its own pattern.
      flagPattern:
        filter.files && !screensRisks
          ? (await import('../history/file-flag.ts')).createFileFlagPattern(filter.files)
          : undefined,
      ...request.scan,
    },
    riskScreener: screensRisks ? (await import('../history/risk-screener.ts')).RISK_SCREENER : undefined,
    namedPaths: paths.length > 0 ? paths : undefined,
    settingsFiles: options.settings,
    requiresSettings: request.requiresSettings,
    projectDirectories: request.projectDirectories,
    skipHooks: options.skipHook,
    config,
    usesConfigRules: request.needsAllRisks || request.auditsSettings || filter.risks !== undefined,
    env: io.env,
    cwd: io.cwd(),
  });
  return { reader, filter, transcriptPaths, [Symbol.dispose]: () => reader[Symbol.dispose]() };
}

/**
 * Returns whether a command about one session depends on the calls or the damage of the others. Every call is used to
 * detect a filter value that matches nothing, every session can be a group, and any damage fails `--check=strict`.
 */
export function needsOtherSessions(options: CommandRequest['options']): boolean {
  const { project, tool, mode, groupBy } = options;
  return Boolean(project || tool || mode || groupBy || options['check=strict']);
}

export function createNoTranscriptError(request: CommandRequest): CommandError {
  const { paths, noTranscriptAdvice = 'pass a transcript (.jsonl) or a directory of transcripts; see ungated --help' } =
    request;
  const advice =
    paths.length === 0
      ? 'Claude Code writes one there for each session. If yours are elsewhere, pass their directory, or set CLAUDE_CONFIG_DIR'
      : noTranscriptAdvice;
  const pathNames = findTranscriptPaths(request).paths.map((path) => (path === STDIN_PATH ? 'stdin' : path));
  return new CommandError(`no transcript found in ${pathNames.join(', ')}; ${advice}`);
}

function findTranscriptPaths({ paths, io }: CommandRequest): Pick<ScanOptions, 'paths' | 'coworkDirectories'> {
  return paths.length > 0 ? { paths } : findDefaultPaths(io.env);
}
