// The tables of `list --file`.

import { basename } from 'node:path';
import {
  type FileChangeCall,
  groupFileChangesBySession,
  listFileChangeCalls,
  type SessionFileChanges,
} from '../../analysis/file-changes.ts';
import { getEventProjectName } from '../../analysis/groups.ts';
import type { Call } from '../../calls/model.ts';
import {
  asCode,
  asIdentifier,
  asStyled,
  asVerbatim,
  type Blocks,
  type Column,
  createSentence,
  createTable,
  isFoldRow,
  type Text,
} from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { keepFirstRows } from '../../document/folding.ts';
import { isIndirectChange } from '../../history/file-change.ts';
import type { Selection, SelectionEvidence } from '../../history/select-calls.ts';
import { summarizeToolInput } from '../../transcript/tool-input.ts';
import { formatTime } from '../../util/format.ts';
import { formatSessionTitle } from '../show/show-session.ts';
import { VERDICT_LABELS, VERDICT_STYLES } from './call-messages.ts';
import {
  abbreviateTime,
  createCallColumns,
  formatCallCauses,
  formatCallHookNames,
  formatExecutedAction,
} from './call-table.ts';
import { formatFileChangeLabel } from './file-messages.ts';

const MAX_SESSION_ROW_COUNT = 8;
const MAX_CALL_ROW_COUNT = 4;
const MAX_WHOLE_COMMAND_LENGTH = 40;

/** Builds a table with one row per session: first those with a certain change, then the others, each latest first. */
export function buildFileSessionTable(selection: Selection): Blocks {
  const rows = groupFileChangesBySession(selection);
  const isOneProject = new Set(selection.calls.map(getEventProjectName)).size === 1;
  const createOptionalColumn = (title: string, certainty: FileChangeCall['certainty']) =>
    rows.some(({ counts }) => counts[certainty] > 0) &&
    createCountColumn<SessionFileChanges>(title, ({ counts }) => counts[certainty]);
  return createTable(
    rows,
    [
      { title: 'Session', getCell: ({ session }) => asIdentifier(session.id.slice(0, 8)) },
      {
        title: 'Title',
        minWidth: 20,
        getCell: ({ session }) => ({ singleLine: formatSessionTitle(session) ?? '', maxWidth: 60 }),
      },
      {
        title: 'Project',
        minWidth: 10,
        dropPriority: isOneProject ? 3 : 1,
        getCell: ({ latest }) => getEventProjectName(latest.call),
      },
      createCountColumn('Changes', ({ counts }) => counts.certain),
      createOptionalColumn('Possible changes', 'possible'),
      createOptionalColumn('Stopped attempts', 'stopped'),
      {
        title: 'Last change',
        abbreviate: abbreviateTime,
        dropPriority: 2,
        getCell: ({ latest }) => asVerbatim(formatTime(latest.call.time)),
      },
    ],
    { foldItems: keepFirstRows(MAX_SESSION_ROW_COUNT, 'session') },
  );
}

const hasFault = (call: Call) => call.faults.length > 0;

/** Returns the verdict, hooks and causes of `call` if a hook failed or the call was stopped. */
function formatHookDetail(call: Call): Text {
  if (!hasFault(call) && call.outcome !== 'stopped') return undefined;
  const causeText = [formatCallHookNames(call), formatCallCauses(call)].filter(Boolean).join(': ');
  const verdictPrefix = call.outcome === 'stopped' ? '' : `${VERDICT_LABELS[call.verdict]} after a failure of `;
  return asStyled(VERDICT_STYLES[call.verdict], `${verdictPrefix}${causeText}`);
}

/** Returns the action of a call. Of a command line with several commands, it returns the one that changed the file. */
function formatChangingAction({ call, change: { commandText } }: FileChangeCall, inputs: SelectionEvidence): Text {
  const inputUpdate = inputs.readUpdatedInput(call);
  const commandLine = summarizeToolInput(call.tool, inputUpdate?.input ?? inputs.readInput(call));
  if (!commandText || commandLine.trim() === commandText || commandLine.length <= MAX_WHOLE_COMMAND_LENGTH)
    return formatExecutedAction(call, inputs);
  return [
    inputUpdate && '(rewritten) ',
    asCode(commandText, 'strong'),
    { text: ' (part of a longer command)', style: 'dim', isOptional: true },
  ];
}

/**
 * Builds the table of calls. If `isExpanded` is false, it holds only the first few in this order: calls with a fault,
 * certain changes, other calls, each latest first.
 */
export function buildFileCallTable(
  selection: Selection,
  inputs: SelectionEvidence,
  { isExpanded, isContinuation }: { isExpanded: boolean; isContinuation?: boolean },
): Blocks {
  const rows = listFileChangeCalls(selection);
  const columns = createCallColumns(inputs, ({ call }: FileChangeCall) => call);
  const { session, risk, tool } = columns;
  const id = { ...columns.id, title: 'Call' };
  const time = { ...columns.time, abbreviate: abbreviateTime };
  const label: Column<FileChangeCall> = {
    title: 'What happened',
    getCell: (row) => asVerbatim(formatFileChangeLabel(row), row.certainty === 'certain' ? undefined : 'unsure'),
  };
  const requestedPathCount = selection.filter.files?.length ?? 0;
  const file: Column<FileChangeCall> = {
    title: 'File',
    minWidth: 16,
    getCell: ({ change }) => !isIndirectChange(change) && asCode(basename(change.path)),
  };
  const showsFile = requestedPathCount > 1 || rows.some(({ change }) => change.matchedBy === 'child');
  const action: Column<FileChangeCall> = {
    ...columns.action,
    title: 'Command or path',
    getCell: (row) => formatChangingAction(row, inputs),
  };
  const getRank = ({ call, certainty }: FileChangeCall) => (hasFault(call) ? 0 : certainty === 'certain' ? 1 : 2);
  const sortedRows = isExpanded ? rows : rows.toReversed().sort((a, b) => getRank(a) - getRank(b));
  const foldItems = keepFirstRows(MAX_CALL_ROW_COUNT, 'call');
  const visibleRows = isExpanded ? rows : foldItems(sortedRows).filter((row): row is FileChangeCall => !isFoldRow(row));
  // A continuation has no header, so it keeps the columns that may be empty for these rows.
  const showsRisk = isContinuation || visibleRows.some(({ call }) => inputs.risks.getRisks(call).length > 0);
  const isReordered = !isExpanded && selection.calls.some(hasFault) && !selection.calls.every(hasFault);
  return [
    isReordered && createSentence('Calls whose hook failed are listed first, then the latest changes.'),
    createTable(sortedRows, [time, session, id, showsFile && file, label, showsRisk && risk, tool, action], {
      foldItems,
      getDetail: ({ call }) => formatHookDetail(call),
      isContinuation,
      narrowLayouts: [
        [[time, session, id, file, label, tool, action]],
        [
          [time, session, file, label],
          [id, tool, action],
        ],
      ],
    }),
  ];
}
