import { createSearchScanOptions } from '../../analysis/search/matches.ts';
import { parseSearchQuery } from '../../analysis/search/query.ts';
import { searchHistory } from '../../analysis/search/search-history.ts';
import { buildSearchOutput } from '../../views/search/search-output.ts';
import { type OutputOptions, printOutput } from '../formats.ts';
import { CommandError, type Io } from '../io.ts';
import { runHistoryCommand } from '../run-history-command.ts';
import type { SharedOptions } from '../shared-options.ts';

export interface SearchCommandOptions extends SharedOptions, OutputOptions {
  results?: boolean;
}

export async function runSearchCommand(
  text: string,
  paths: string[],
  options: SearchCommandOptions,
  io: Io,
): Promise<number> {
  if (text.trim() === '') throw new CommandError('the text to search for is empty');
  const query = parseSearchQuery(text);
  const mayBeUnquotedWords = paths.every((path) => /^[\p{L}\d]+$/u.test(path));
  const noTranscriptAdvice = mayBeUnquotedWords ? 'to search for several words, put them in quotes' : undefined;
  return runHistoryCommand(
    { paths, options, io, scan: createSearchScanOptions(query, options.results), noTranscriptAdvice },
    async (snapshot, { filter }) => {
      const result = await searchHistory(snapshot, query, filter, options.results === true);
      await printOutput(buildSearchOutput(snapshot, result, io.redactor), { ...options, inputPaths: paths }, io);
      return { status: 'completed', coverage: result.coverage, failsCheck: false };
    },
  );
}
