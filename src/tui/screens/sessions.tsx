import { useMemo, useState } from 'react';
import type { SessionFileChanges } from '../../analysis/file-changes.ts';
import { getProjectName } from '../../analysis/groups.ts';
import { parseSearchQuery } from '../../analysis/search/query.ts';
import { asStyled, asVerbatim, createSentence } from '../../document/blocks.ts';
import type { Redactor } from '../../document/redact/redactor.ts';
import type { Line } from '../../document/terminal/line.ts';
import { padText } from '../../document/terminal/width.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { extractExcerpt, formatExcerpt, formatMatchLabel } from '../../views/search/match-text.ts';
import { formatScopeFilters } from '../calls/filter-labels.ts';
import { EntryList } from '../components/entry-list.tsx';
import { Lines } from '../components/text-line.tsx';
import { type ListEntry, type ListLayout, useListLayout } from '../entries.ts';
import { getNextInCycle } from '../keys.ts';
import { justifyLine, renderFirstLines, renderTextLine } from '../lines.ts';
import { formatShortTime } from '../row-table.ts';
import {
  buildSessionDetails,
  createSessionEntries,
  getDisplayTitle,
  listSessionOrders,
  listSessionRows,
  ORDER_LABELS,
  type SessionOrder,
} from '../session/session-rows.ts';
import { buildFileSearchSummary, useFileChanges } from '../session/use-file-changes.ts';
import { useIndexedSessions } from '../session/use-indexed-sessions.ts';
import { type SessionMatches, useMatches } from '../session/use-matches.ts';
import { useBrowser } from '../state/browser.ts';
import { useQuery } from '../state/use-query.ts';

/** A query with this prefix is a path, as for `--file`. */
const FILE_QUERY_PREFIX = 'file:';

const hasNoCertainChange = ({ fileChanges }: { fileChanges?: SessionFileChanges }) => fileChanges?.counts.certain === 0;

/** Renders every session. A query matches session metadata first, followed by messages and calls in all sessions. */
export function SessionsScreen() {
  const { source, snapshot, redactor, view, width, height } = useBrowser();
  const layout = useListLayout();
  const query = useQuery('search');
  const [{ order, isReversed }, setSort] = useState({ order: 'time' as SessionOrder, isReversed: false });
  const [includesResults, setIncludesResults] = useState(false);
  const isFileQuery = query.text.startsWith(FILE_QUERY_PREFIX);
  const typedPath = isFileQuery ? query.text.slice(FILE_QUERY_PREFIX.length).trim() : '';
  const paths = useMemo(() => (typedPath ? [typedPath] : source.filter.files), [typedPath, source]);
  const { search, isLoading: isFindingChanges } = useFileChanges(typedPath);
  const changes = search?.changesBySession;
  const summaryLines = useMemo(
    () =>
      search
        ? renderFirstLines(buildFileSearchSummary(search), view, width - 1, Math.floor(height / 3)).filter(
            (line) => line.length > 0,
          )
        : [],
    [search, view, width, height],
  );
  const rows = useMemo(
    () => (paths && !changes ? [] : listSessionRows(snapshot, order, changes)),
    [snapshot, order, paths, changes],
  );
  const text = isFileQuery ? '' : query.text;
  const tableTitle = text.trim() ? 'Sessions whose title, directory, branch or ID matches' : undefined;
  const isIndexed = useIndexedSessions();
  const sessions = useMemo(() => {
    const sortedRows = (isReversed ? rows.toReversed() : rows).toSorted(
      (a, b) => Number(hasNoCertainChange(a)) - Number(hasNoCertainChange(b)),
    );
    return createSessionEntries(layout, tableTitle, sortedRows, order, isIndexed);
  }, [rows, order, isReversed, layout, isIndexed, tableTitle]);
  const { sessionMatches: allMatches, isLoading } = useMatches(text, includesResults);
  const sessionMatches = useMemo(
    () => (paths ? allMatches.filter(({ session }) => changes?.has(session)) : allMatches),
    [allMatches, paths, changes],
  );
  const entries = useMemo(
    () => [
      ...sessions,
      ...sessionMatches.flatMap((matchGroup) =>
        createMatchEntries(matchGroup, text, layout, source.evidence, redactor),
      ),
    ],
    [sessions, sessionMatches, text, layout, source, redactor],
  );

  const pathList = paths?.join(' or ');
  const sortLabel = `by ${ORDER_LABELS[order]}${isReversed ? ', reversed' : ''}`;
  const sortTitle = paths
    ? `${formatCountWithNoun(sessions.length, 'session')} with a change${rows.some(hasNoCertainChange) ? ' or a possible change' : ''}${order !== 'time' || isReversed ? `, ${sortLabel}` : ''}`
    : `${formatCountWithNoun(sessions.length, 'session')} ${sortLabel}`;
  const matchCount = sessionMatches.reduce((sum, matchGroup) => sum + matchGroup.matchCount, 0);
  const omitsMatches = sessionMatches.some((group) => group.firstMatches.length < group.matchCount);
  const matchTitle = `${formatCountWithNoun(matchCount, 'match', 'matches')} in ${formatCountWithNoun(sessionMatches.length, 'session')}${includesResults ? ', including tool output' : ''}${omitsMatches ? '; the first few of each session are listed' : ''}`;
  return (
    <EntryList
      entries={entries}
      height={height - summaryLines.length}
      query={isFileQuery ? { ...query, pattern: undefined } : query}
      title={[
        text.trim() ? (matchCount > 0 ? matchTitle : 'Sessions') : paths && rows.length === 0 ? 'Sessions' : sortTitle,
        isFileQuery && !typedPath && 'type a file name or path',
        ...formatScopeFilters(source.filter),
      ]}
      resetKey={`${order} ${isReversed} ${pathList}`}
      progressLabel={(isLoading || isFindingChanges) && 'searching…'}
      emptyMessage={createSentence(
        typedPath
          ? "Type a whole file name, or a path from the project's root. Esc shows every session."
          : paths
            ? 'To search by file name, press f.'
            : 'No sessions were found.',
        'dim',
      )}
      noMatchMessage={createSentence(
        `Nothing matches. Esc clears the search${includesResults ? '' : `; ${query.isTyping ? 'Enter, then ' : ''}o also searches tool output`}.`,
        'accent',
      )}
      keys={{
        results: {
          hint: text && (includesResults ? 'skip tool output' : 'search tool output'),
          onPress: () => setIncludesResults(!includesResults),
        },
        changedFile: { hint: !query.text && 'find by file', onPress: () => query.startTypingAfter(FILE_QUERY_PREFIX) },
        sort: {
          hint: !text && 'sort',
          onPress: () =>
            setSort({
              order: getNextInCycle(listSessionOrders(rows), order),
              isReversed: false,
            }),
        },
        reverse: () => setSort({ order, isReversed: !isReversed }),
      }}
    >
      <Lines lines={summaryLines} width={width} />
    </EntryList>
  );
}

function createMatchEntries(
  { session, firstMatches, matchCount }: SessionMatches,
  text: string,
  { view, width }: ListLayout,
  evidence: Evidence,
  redactor: Redactor | undefined,
): ListEntry[] {
  const summary = renderTextLine(
    ` ${getProjectName(session)} · ${formatCountWithNoun(matchCount, 'match', 'matches')}`,
    view,
    width / 2,
    'dim',
  );
  // Drawing a title indexes its session's secrets, so only the visible headings are rendered.
  let heading: Line[] | undefined;
  return firstMatches.map((match) => {
    const formatMatchExcerpt = (contextWidth?: number) =>
      formatExcerpt(extractExcerpt(match, parseSearchQuery(text), evidence, redactor, contextWidth));
    const label = asStyled('dim', padText(formatMatchLabel(match), 7));
    return {
      key: `${match.context.file.path} ${match.offset} ${match.passageIndex}`,
      title: getDisplayTitle(session),
      get heading() {
        heading ??= [justifyLine(renderTextLine(getDisplayTitle(session), view, width, 'strong'), summary, width)];
        return heading;
      },
      renderLine: () =>
        renderTextLine(
          [
            asVerbatim(`${formatShortTime(match.time)}  `, 'dim'),
            label,
            ' ',
            formatMatchExcerpt(Math.floor(width / 4)),
          ],
          view,
          width,
        ),
      matchesPattern: () => true,
      session,
      position: match,
      call: match.call,
      getText: () => evidence.readMessage(match),
      buildDetails: () => [createSentence(formatMatchExcerpt()), buildSessionDetails(session)],
      getRoute: () => ({ name: 'Session', session, target: match.call ?? match, query: text }),
    };
  });
}
