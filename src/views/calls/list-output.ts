import type { CallGroup, Grouping } from '../../analysis/groups.ts';
import { type Blocks, createSentence, joinText } from '../../document/blocks.ts';
import { JsonRows } from '../../document/json.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import type { VerdictSnapshot } from '../../history/history-snapshot.ts';
import type { Selection } from '../../history/select-calls.ts';
import type { Output } from '../output.ts';
import { CALL_CSV_COLUMNS } from './call-csv.ts';
import { serializeCallRows } from './call-json.ts';
import { buildCallTable } from './call-table.ts';
import { serializeResultHeader } from './coverage-json.ts';
import { formatCoverageSentences, getListCoverage } from './coverage-messages.ts';
import { formatProjectCountNote } from './file-messages.ts';
import { GROUP_CSV_COLUMNS, serializeGroup } from './group-json.ts';
import type { CallJson } from './json-model.ts';
import { buildGroupTable, buildListBlocks } from './list-document.ts';
import { buildFileCallTable, buildFileSessionTable } from './list-file-tables.ts';
import { buildHighRiskBlocks, buildSortOrderBlocks } from './risk-messages.ts';
import {
  buildSimilarPathBlocks,
  formatPathSuggestion,
  type PathSuggestions,
  serializeSimilarPath,
} from './similar-paths.ts';
import { formatListSummary } from './summary-messages.ts';

/** The parts of the output of `list` that describe single calls, and therefore need their evidence. */
export interface CallListing {
  rows: JsonRows<CallJson>;
  buildRiskSummary(): Blocks;
  buildTable(isExpanded: boolean): Blocks;
}

/** The listing for a selection that holds no call. */
export const EMPTY_CALL_LISTING: CallListing = {
  rows: JsonRows.fromItems([], (row: CallJson) => row),
  buildRiskSummary: () => undefined,
  buildTable: () => undefined,
};

/** The preview of a table covers this many rows, and indexes only the sessions that they need, in parallel. */
const MAX_SHORT_TABLE_CALL_COUNT = 200;

export function buildCallListing(selection: Selection, evidence: Evidence): CallListing {
  const { calls, fileChanges, findings, filter } = selection;
  return {
    rows: serializeCallRows(calls, evidence, fileChanges),
    buildRiskSummary: () => buildHighRiskBlocks(findings, evidence.risks),
    // An expanded table is in order of time.
    buildTable(isExpanded) {
      if (filter.files)
        return [
          createSentence(formatProjectCountNote(selection)),
          buildFileSessionTable(selection),
          buildFileCallTable(selection, evidence, { isExpanded }),
        ];
      if (isExpanded && calls.length > MAX_SHORT_TABLE_CALL_COUNT) evidence.onReadAhead?.(calls);
      return [!isExpanded && buildSortOrderBlocks(calls, evidence.risks), buildCallTable(calls, evidence)];
    },
  };
}

interface ListContent {
  selection: Selection;
  listing: CallListing;
  grouping: { groupBy: Grouping; groups: CallGroup[] } | undefined;
  /** The hint that is shown if `--grep` matches only calls of other verdicts. */
  otherVerdictsMessage: string | undefined;
  pathSuggestions?: PathSuggestions;
  isExpanded: boolean;
  /** Whether stderr appears on the same screen as the output. */
  showsWarnings?: boolean;
}

export function buildListOutput(snapshot: VerdictSnapshot, content: ListContent): Output {
  const { selection, listing, grouping, otherVerdictsMessage, pathSuggestions, isExpanded } = content;
  const { coverage } = selection;
  const buildTable = () =>
    grouping ? buildGroupTable(grouping.groups, grouping.groupBy, selection) : listing.buildTable(isExpanded);
  return {
    buildDocument: () => ({
      title: 'Ungated calls',
      blocks: pathSuggestions
        ? buildSimilarPathBlocks(selection, pathSuggestions, buildTable)
        : buildListBlocks(
            selection,
            [createSentence(otherVerdictsMessage, 'warning'), buildTable()],
            listing.buildRiskSummary(),
            content.showsWarnings,
          ),
    }),
    serializeJson: () => ({
      ...serializeResultHeader(coverage, snapshot),
      groups: grouping?.groups.map(serializeGroup),
      similarPaths: pathSuggestions?.similarPaths.map(serializeSimilarPath),
      calls: listing.rows,
    }),
    buildRecords: () => ({
      ...(grouping
        ? { rows: JsonRows.fromItems(grouping.groups, serializeGroup), csvColumns: GROUP_CSV_COLUMNS }
        : { rows: listing.rows, csvColumns: CALL_CSV_COLUMNS }),
      summary: joinText([
        ...formatListSummary(selection).map(({ text }) => text),
        otherVerdictsMessage,
        ...formatCoverageSentences(getListCoverage(selection)).map(({ text }) => text),
        pathSuggestions && formatPathSuggestion(pathSuggestions),
      ]),
    }),
  };
}

/** Builds the rows that `--follow` appends to earlier output. */
export function buildFollowOutput(selection: Selection, evidence: Evidence): Output {
  const { calls, fileChanges, filter } = selection;
  return {
    buildDocument: () => ({
      title: '',
      blocks: filter.files
        ? buildFileCallTable(selection, evidence, { isExpanded: true, isContinuation: true })
        : buildCallTable(calls, evidence, { isContinuation: true }),
    }),
    serializeJson: () => ({}),
    buildRecords: () => ({
      rows: serializeCallRows(calls, evidence, fileChanges),
      csvColumns: CALL_CSV_COLUMNS,
      isContinuation: true,
    }),
  };
}
