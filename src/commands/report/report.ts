import { extname } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { analyzeRisks } from '../../analysis/analyze-risks.ts';
import { analyzeHookHealth } from '../../analysis/hooks/analyze-hook-health.ts';
import { computeFileDigest, createHashingStream, type Digest } from '../../analysis/report/digest.ts';
import { DigestQueue } from '../../analysis/report/digest-queue.ts';
import { computeReportScope } from '../../analysis/report/report-scope.ts';
import { analyzeTimeouts } from '../../analysis/timeouts/analyze-timeouts.ts';
import type { TranscriptFile } from '../../calls/model.ts';
import { renderHtml } from '../../document/html/html.ts';
import { renderMarkdown } from '../../document/markdown/markdown.ts';
import { FINDING_VERDICTS, selectsAnyVerdict } from '../../history/filter.ts';
import { STDIN_PATH } from '../../history/scan/find-files.ts';
import type { ScannedFile } from '../../history/scan/scanned-file.ts';
import { hasCheckFailure, selectCalls } from '../../history/select-calls.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { runToCompletion } from '../../util/pausable-task.ts';
import { formatListAnswer } from '../../views/calls/summary-messages.ts';
import { buildReportDocument } from '../../views/report/report-document.ts';
import { formatInputArguments } from '../input-arguments.ts';
import { CommandError, EXIT_CODES, type Io, printLines, printWarning } from '../io.ts';
import { runHistoryCommand } from '../run-history-command.ts';
import type { CheckOptions, SharedOptions } from '../shared-options.ts';
import { OutputFile } from './output-file.ts';

export interface ReportOptions extends SharedOptions, CheckOptions {
  format?: 'markdown' | 'md' | 'html';
  output?: string;
  expand?: boolean;
}

/** Writes the report and returns the exit code. `args` is the whole command line, which the report records. */
export async function runReportCommand(
  paths: string[],
  options: ReportOptions,
  io: Io,
  args: string[],
): Promise<number> {
  const startTimeMs = Date.now();
  if (options.output?.trim() === '') throw new CommandError('--output is empty; name a file, such as report.html');
  const outputFile = options.output && options.output !== '-' ? new OutputFile(options.output) : undefined;
  outputFile?.assertNotInput([...paths.map((path) => (path === STDIN_PATH ? 0 : path)), ...(options.settings ?? [])]);
  const renderDocument =
    (options.format ?? inferReportFormat(outputFile?.path ?? '')) === 'html' ? renderHtml : renderMarkdown;

  const stdin = createHashingStream(() => io.stdin);
  const scan = { detail: 'hooks', stdin: stdin.stream } as const;
  return runHistoryCommand(
    { paths, options, io, scan, needsAllRisks: true, requiresSettings: true },
    async (history, { filter }) => {
      const { evidence } = history;
      outputFile?.assertNotInput([
        ...history.files.map(({ path }) => path),
        ...history.activeSettings.fileSettings.flatMap(({ settings }) => settings.files.map(({ file }) => file)),
      ]);
      const verdicts =
        filter.verdicts ??
        (filter.all || selectsAnyVerdict(filter) ? undefined : [...FINDING_VERDICTS, 'caught' as const]);
      const selection = selectCalls(history, { ...filter, verdicts }, evidence);
      const riskAnalysis = analyzeRisks(history, filter);
      const scope = computeReportScope(selection, riskAnalysis);
      const inputArguments = formatInputArguments({ ...options, inputPaths: paths });
      const timeouts = analyzeTimeouts(history, { filter, skipHooks: history.settings.skipHooks }, evidence);
      const health = runToCompletion(analyzeHookHealth(history, filter, (message) => printWarning(io, message)));

      evidence.onReadAhead?.(scope.calls);
      const hasher = createFileHasher(history.files.length, stdin.getDigest, io);
      const { document, view, redactionSummary } = await buildReportDocument(
        {
          history,
          selection,
          riskAnalysis,
          scope,
          timeouts,
          health,
          evidence,
          inputArguments,
          isExpanded: options.expand === true,
        },
        { args, cwd: io.cwd(), version: manifest.version, time: startTimeMs, hasher },
        io.redactor,
      );

      if (outputFile) {
        await outputFile.write(renderDocument(document, view));
        printWarning(
          io,
          `wrote ${outputFile.path}. It covers ${formatCountWithNoun(riskAnalysis.incidents.length, 'incident')}. ${formatListAnswer(selection)} ${redactionSummary}`,
        );
      } else await printLines(io, renderDocument(document, view));
      // The report includes risky calls and caught calls by default, but they do not fail `--check`.
      const failsCheck = hasCheckFailure({ ...selection, filter });
      const exitCode = hasher.hasFailed ? EXIT_CODES.error : undefined;
      return { status: 'completed', coverage: selection.coverage, failsCheck, exitCode };
    },
  );
}

/**
 * Creates the hasher for the report's input files. If a transcript cannot be hashed, the hasher prints its path on
 * stderr and sets `hasFailed`, which makes the command fail.
 */
function createFileHasher(maxFileCount: number, getStdinDigest: () => Digest, io: Io) {
  const queue = new DigestQueue(maxFileCount);
  const queuedPaths: string[] = [];
  const digests = new Map<string, Digest>();
  const hasher = {
    hasFailed: false,
    startFile(file: TranscriptFile): void {
      if (file.path === STDIN_PATH) digests.set(STDIN_PATH, getStdinDigest());
      else {
        queuedPaths.push(file.path);
        queue.add(file as ScannedFile);
      }
    },
    async collectDigests(settingsPaths: string[]): Promise<Map<string, Digest>> {
      for (const [index, digest] of (await queue.collectDigests()).entries())
        digests.set(queuedPaths[index] as string, digest);
      for (const [path, digest] of digests) {
        if (!('failure' in digest)) continue;
        printWarning(io, `${path}: cannot be hashed: ${digest.failure}`);
        hasher.hasFailed = true;
      }
      // An unreadable settings file does not set `hasFailed`, because the report cites it as a finding.
      for (const path of settingsPaths) digests.set(path, computeFileDigest(path));
      return digests;
    },
  };
  return hasher;
}

function inferReportFormat(path: string): 'markdown' | 'html' {
  const extension = extname(path).toLowerCase();
  if (['.html', '.htm'].includes(extension)) return 'html';
  if (['', '.md', '.markdown', '.txt'].includes(extension)) return 'markdown';
  throw new CommandError(
    `cannot tell the format of ${path}; end it in .md or .html, or give --format. For a PDF, print the HTML from a browser`,
  );
}
