import type { SessionFileChanges } from '../../analysis/file-changes.ts';
import { getProjectName } from '../../analysis/groups.ts';
import type { Session, Verdict } from '../../calls/model.ts';
import { asCode, asStyled, type Blocks, createSentence } from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { countVerdicts } from '../../history/coverage.ts';
import { narrowsScope } from '../../history/filter.ts';
import { formatTime } from '../../util/format.ts';
import { VERDICT_STYLES } from '../../views/calls/call-messages.ts';
import { formatFileChangeLabel } from '../../views/calls/file-messages.ts';
import { buildSessionMetadataBlocks, formatSessionTitle } from '../../views/show/show-session.ts';
import { formatVerdictTotals } from '../calls/verdict-labels.ts';
import { createEntries, type ListEntry, type ListLayout } from '../entries.ts';
import { createTimeColumn, type RowColumn } from '../row-table.ts';
import type { Snapshot } from '../snapshot.ts';
import { type IndexPredicate, LOADING_TEXT } from './use-indexed-sessions.ts';

interface SessionRow {
  session: Session;
  callCount: number;
  verdicts: Record<Verdict, number>;
  /** The calls that changed the requested file, if the sessions are filtered by file. */
  fileChanges?: SessionFileChanges;
}

export const getDisplayTitle = (session: Session): string => formatSessionTitle(session) || session.id;

/** Returns the time of the last change to the requested file, or else of the session's last record. */
const getRowTime = ({ session, fileChanges }: SessionRow): number => fileChanges?.latest.call.time ?? session.endTime;

/** The function that returns the sort key for each order. Rows are sorted in ascending order of that key. */
const SORT_KEY_GETTERS = {
  time: (row) => -getRowTime(row) || 0,
  ungated: ({ verdicts }) => -verdicts.ungated,
  unchecked: ({ verdicts }) => -verdicts.blind,
  calls: ({ callCount }) => -callCount,
  project: ({ session }) => getProjectName(session).toLowerCase(),
  title: ({ session }) => getDisplayTitle(session).toLowerCase(),
} satisfies Record<string, (row: SessionRow) => number | string>;
export type SessionOrder = keyof typeof SORT_KEY_GETTERS;

export const ORDER_LABELS: Record<SessionOrder, string> = {
  time: 'time',
  ungated: 'calls that ran ungated',
  unchecked: 'calls that could not be checked',
  calls: 'number of calls',
  project: 'project',
  title: 'title',
};

/** Returns the orders that apply to `rows`. An order by a verdict applies only if some row has a call with it. */
export function listSessionOrders(rows: SessionRow[]): SessionOrder[] {
  return (Object.keys(SORT_KEY_GETTERS) as SessionOrder[]).filter(
    (order) => (order !== 'ungated' && order !== 'unchecked') || rows.some((row) => SORT_KEY_GETTERS[order](row) < 0),
  );
}

/**
 * Returns a row for every session. If the command line narrows the scope, only sessions with a call in scope are
 * included. If `changesBySession` is given, only its sessions are.
 */
export function listSessionRows(
  { history, selection }: Snapshot,
  order: SessionOrder,
  changesBySession?: ReadonlyMap<Session, SessionFileChanges>,
): SessionRow[] {
  const callsBySession = narrowsScope(selection.filter)
    ? [...Map.groupBy(selection.scopedCalls, (call) => call.context.session)]
    : history.sessions.map((session) => [session, session.calls] as const);
  const rows = callsBySession.map(([session, calls]) => ({
    session,
    callCount: calls.length,
    verdicts: countVerdicts(calls),
    fileChanges: changesBySession?.get(session),
  }));
  return rows
    .filter(({ fileChanges }) => !changesBySession || fileChanges)
    .map((row) => ({ row, rank: SORT_KEY_GETTERS[order](row) }))
    .sort(
      (a, b) =>
        Number(a.rank > b.rank) - Number(a.rank < b.rank) ||
        SORT_KEY_GETTERS.time(a.row) - SORT_KEY_GETTERS.time(b.row),
    )
    .map(({ row }) => row);
}

/** Returns the details of `session`. Set `includesTitle` only if the screen does not already show the full title. */
export function buildSessionDetails(session: Session, includesTitle = false): Blocks {
  return [
    createSentence(formatVerdictTotals(countVerdicts(session.calls))),
    buildSessionMetadataBlocks(session, includesTitle),
    session.title !== undefined &&
      createSentence(session.firstPrompt && [asStyled('dim', 'First prompt: '), session.firstPrompt], 'accent'),
  ];
}

function buildFileChangeSummary({ counts, latest }: SessionFileChanges): Blocks {
  const changeName = counts.certain > 0 ? 'change' : latest.certainty === 'possible' ? 'possible change' : 'attempt';
  return createSentence(
    [
      `Enter opens the last ${changeName}, at ${formatTime(latest.call.time)}: `,
      { singleLine: asCode(latest.change.path), maxWidth: 70 },
      `, ${formatFileChangeLabel(latest)}`,
    ],
    'strong',
  );
}

const MAX_BRANCH_WIDTH = 16;

/** Returns the list entries for `rows`. The column for `order` is never dropped. */
export function createSessionEntries(
  layout: ListLayout,
  title: string | undefined,
  rows: SessionRow[],
  order: SessionOrder = 'time',
  canDrawText: IndexPredicate = () => true,
): ListEntry[] {
  const getDropPriority = (name: string, priority: number) => (name === order ? undefined : priority);
  const createVerdictColumn = (
    verdict: Verdict,
    heading: string,
    priority: number,
    sortOrder: string = verdict,
  ): RowColumn<SessionRow> =>
    // Beside the changes to one file, a count for the whole session would be misread.
    (sortOrder === order || rows.some(({ verdicts, fileChanges }) => verdicts[verdict] > 0 && !fileChanges)) && {
      ...createCountColumn(heading, ({ verdicts }) => verdicts[verdict], VERDICT_STYLES[verdict]),
      dropPriority: verdict === 'ungated' ? undefined : getDropPriority(sortOrder, priority),
      preferredWidth: 6,
    };
  const columns: RowColumn<SessionRow>[] = [
    {
      ...createTimeColumn(rows, getRowTime),
      title: rows.some(({ fileChanges }) => fileChanges) ? 'Last change' : 'Last active',
    },
    {
      title: 'Project',
      minWidth: 12,
      dropPriority: getDropPriority('project', 1),
      getCell: ({ session }) => ({ singleLine: getProjectName(session), maxWidth: 20 }),
    },
    {
      title: 'Title',
      preferredWidth: 100,
      minWidth: Math.floor(layout.width * 0.4),
      getCell: ({ session }) =>
        canDrawText(session, [getDisplayTitle(session)]) ? asStyled('strong', getDisplayTitle(session)) : LOADING_TEXT,
    },
    rows.some(({ session }) => session.branch) && {
      title: 'Branch',
      minWidth: 10,
      dropPriority: 6,
      preferredWidth: Math.min(
        MAX_BRANCH_WIDTH,
        rows.reduce((width, { session }) => Math.max(width, session.branch?.length ?? 0), 1),
      ),
      getCell: ({ session, session: { branch = '' } }) =>
        canDrawText(session, [branch]) && { singleLine: asStyled('dim', branch), maxWidth: MAX_BRANCH_WIDTH },
    },
    rows.some(({ fileChanges }) => fileChanges) &&
      createCountColumn('Changes', (row) => row.fileChanges?.counts.certain),
    rows.some(({ fileChanges }) => fileChanges?.counts.possible) &&
      createCountColumn('Possible changes', (row) => row.fileChanges?.counts.possible),
    createVerdictColumn('ungated', 'Ran ungated', 0),
    createVerdictColumn('unresolved', 'May have run', 2),
    createVerdictColumn('blind', 'Could not check', 4, 'unchecked'),
    {
      ...createCountColumn<SessionRow>(
        rows.some(({ fileChanges }) => fileChanges) ? 'All calls' : 'Calls',
        (row) => row.callCount,
      ),
      dropPriority: getDropPriority('calls', 3),
      preferredWidth: 6,
    },
  ];
  const isTitleTruncated = (session: Session): boolean => {
    const line = entries.find(({ key }) => key === session)?.renderLine() ?? [];
    return !line
      .map(({ text }) => text)
      .join('')
      .includes(layout.view.toPlainText(getDisplayTitle(session)));
  };
  const entries = createEntries(layout, title, rows, columns, ({ session, verdicts, fileChanges }) => ({
    key: session,
    title: getDisplayTitle(session),
    session,
    citation: session.files[0] && { file: session.files[0].path, line: 1 },
    hasFault: verdicts.ungated + verdicts.unresolved + verdicts.caught > 0,
    buildDetails: () =>
      canDrawText(session, [getDisplayTitle(session), session.firstPrompt ?? '', session.branch ?? ''])
        ? [fileChanges && buildFileChangeSummary(fileChanges), buildSessionDetails(session, isTitleTruncated(session))]
        : createSentence(LOADING_TEXT),
    getRoute: () => ({ name: 'Session', session, target: fileChanges?.latest.call }),
    matchesPattern: (pattern) =>
      [getDisplayTitle(session), session.cwd, session.branch, session.id].some((text) => pattern.test(text ?? '')),
  }));
  return entries;
}
