import { analyzeTimeouts } from '../../analysis/timeouts/analyze-timeouts.ts';
import { parseDuration } from '../../util/parse-duration.ts';
import { buildTimeoutsOutput } from '../../views/timeouts/timeouts-output.ts';
import { type OutputOptions, printOutput } from '../formats.ts';
import { CommandError, type Io } from '../io.ts';
import { runHistoryCommand } from '../run-history-command.ts';
import type { CheckOptions, SharedOptions } from '../shared-options.ts';

export interface TimeoutsOptions extends OutputOptions, SharedOptions, CheckOptions {
  limit?: string;
}

export async function runTimeoutsCommand(paths: string[], options: TimeoutsOptions, io: Io): Promise<number> {
  const limitMs = options.limit === undefined ? undefined : parseLimit(options.limit);
  return runHistoryCommand(
    { paths, options, io, scan: { detail: 'hooks' }, requiresSettings: true },
    async (snapshot, { filter }) => {
      const { settings, evidence } = snapshot;
      const result = analyzeTimeouts(snapshot, { limitMs, filter, skipHooks: settings.skipHooks }, evidence);
      await printOutput(
        buildTimeoutsOutput(snapshot, result, options.expand === true),
        { ...options, inputPaths: paths },
        io,
      );
      const failsCheck =
        result.answer === 'yes' || (result.answer === 'cannot-rule-out' && options['check=strict'] === true);
      return { status: 'completed', coverage: result.coverage, failsCheck };
    },
  );
}

/** Parses `text` as a duration in milliseconds. A bare number is in seconds, as it is in settings. */
function parseLimit(text: string): number {
  const limitMs = parseDuration(/^\s*[\d.]+\s*$/.test(text) ? `${text.trim()}s` : text);
  if (!limitMs)
    throw new CommandError(`--limit: "${text}" is not a duration above zero; use a value such as 20s, 500ms or 10m`);
  return limitMs;
}
