import { compareByTime } from '../../calls/model.ts';
import type { Coverage } from '../../history/coverage.ts';
import { findInputGap, mayHaveIncompleteInput } from '../../history/evidence/input-completeness.ts';
import type { Filter } from '../../history/filter.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { selectCalls, type UncheckedPolicy } from '../../history/select-calls.ts';
import { getSearchableText } from '../../transcript/tool-input.ts';
import { findMatches, type SearchMatch } from './matches.ts';
import type { SearchQuery } from './query.ts';

export interface SearchResult {
  query: SearchQuery;
  /** Whether tool results were searched too. */
  includesResults: boolean;
  /** The latest session comes first, and each session's matches are in time order. */
  matches: SearchMatch[];
  coverage: Coverage;
}

/** Returns every match of `query`. The scan must have been given `createSearchScanOptions`. */
export async function searchHistory(
  snapshot: HistorySnapshot,
  query: SearchQuery,
  filter: Filter,
  includesResults: boolean,
): Promise<SearchResult> {
  const batches = findMatches(snapshot, snapshot.evidence, { query, filter, includesResults, isPrescanned: true });
  const matches = (await Array.fromAsync(batches)).flat().sort(compareMatches);
  const matchedCalls = new Set(matches.map(({ call }) => call));
  const findUncheckedReason: UncheckedPolicy = (call, filterReason) => {
    if (call.context.isTelemetry) return 'not-searched';
    if (matchedCalls.has(call) || !(filterReason || mayHaveIncompleteInput(call))) return undefined;
    const input = snapshot.evidence.readInput(call);
    const mayMatch = includesResults || query.pattern.test(getSearchableText(input).normalize());
    return findInputGap(call, input) ?? (mayMatch ? filterReason : undefined);
  };
  const { coverage } = selectCalls(snapshot, { ...filter, all: true }, snapshot.evidence, findUncheckedReason);
  return { query, includesResults, matches, coverage };
}

function compareMatches(a: SearchMatch, b: SearchMatch): number {
  const [sessionA, sessionB] = [a.context.session, b.context.session];
  if (sessionA === sessionB) return compareByTime(a, b);
  return (sessionB.endTime || 0) - (sessionA.endTime || 0) || (sessionA.id < sessionB.id ? -1 : 1);
}
