import type { Call, Session } from '../../calls/model.ts';
import { sanitizeLine } from '../../document/safe-text.ts';
import { createScopePredicate } from '../../history/filter.ts';
import { findById } from '../../history/find-by-id.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { selectCalls } from '../../history/select-calls.ts';
import { formatCountWithNoun, formatTime } from '../../util/format.ts';
import { serializeResultHeader } from '../../views/calls/coverage-json.ts';
import { buildCallOutput, buildSessionOutput } from '../../views/show/show-output.ts';
import { type OutputOptions, printOutput } from '../formats.ts';
import { CommandError, type Io } from '../io.ts';
import { needsOtherSessions } from '../open-command-history.ts';
import { type CommandContext, runHistoryCommand } from '../run-history-command.ts';
import type { SharedOptions } from '../shared-options.ts';

export interface ShowOptions extends SharedOptions, OutputOptions {
  full?: boolean;
}

const MAX_CANDIDATE_COUNT = 8;

export async function runShowCommand(id: string, paths: string[], options: ShowOptions, io: Io): Promise<number> {
  if (id.trim() === '') throw new CommandError('the ID is empty; ungated list prints each call with its ID');
  const showsConversation = options.format === 'markdown';
  const detail = showsConversation ? 'hooks' : 'gates';
  const ids = needsOtherSessions(options) ? undefined : [id.trim(), ...(options.session ?? [])];
  return runHistoryCommand(
    { paths, options, io, scan: { detail, ids }, requiresSettings: true },
    async (snapshot, context) => {
      const target = resolveId(id.trim(), snapshot, context, io);
      const session = 'calls' in target ? target : target.context.session;
      const selection = selectCalls(
        snapshot,
        { ...context.filter, all: true, sessions: [session.id] },
        snapshot.evidence,
      );
      const output =
        'calls' in target
          ? buildSessionOutput(snapshot, target, selection, showsConversation)
          : buildCallOutput(snapshot, target, options.format === 'table' && io.stdout.isTTY);
      const serializeOutput = () => ({
        ...serializeResultHeader(selection.coverage, snapshot),
        ...output.serializeJson(),
      });
      await printOutput(
        { ...output, serializeJson: serializeOutput },
        { format: options.format, expand: options.expand || options.full },
        io,
      );
      return { status: 'completed', coverage: selection.coverage, failsCheck: false };
    },
  );
}

/** Returns the only call or session that `id` names. Throws a `CommandError` if it names none or several. */
function resolveId(
  id: string,
  snapshot: HistorySnapshot,
  { filter, transcriptPaths }: CommandContext,
  { redactor }: Io,
): Call | Session {
  const isInScope = createScopePredicate(filter);
  const unfilteredMatches = findById(id, snapshot.calls, snapshot.sessions);
  const matches = unfilteredMatches.filter((item) => 'calls' in item || isInScope(item));
  const [firstMatch] = matches;
  if (unfilteredMatches.length > 0 && !firstMatch)
    throw new CommandError(`the call ${id} exists, but the filters exclude it; remove them to show it`);
  if (!firstMatch)
    throw new CommandError(
      `no call or session has an ID that begins with ${id} in ${transcriptPaths.join(', ')}; if it is in another transcript, add that path after the ID`,
    );
  if (matches.length === 1) return firstMatch;
  const candidateLines = matches.slice(0, MAX_CANDIDATE_COUNT).map((item) => {
    const description =
      'calls' in item
        ? `session of ${formatTime(item.startTime)}`
        : `${item.tool} at ${formatTime(item.time)} in session ${item.context.session.id}`;
    const line = `  ${item.id}  ${description}`;
    return sanitizeLine(redactor?.redactAllSecrets(line) ?? line);
  });
  const advice = 'give more characters of the ID, or narrow it with --session, --since or --until';
  throw new CommandError(
    [`${id} matches ${formatCountWithNoun(matches.length, 'ID')}; ${advice}`, ...candidateLines].join('\n'),
  );
}
