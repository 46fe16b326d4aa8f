import type { Call, Context, Position, Session } from '../../calls/model.ts';
import { createSessionLog } from '../../calls/store/session-log.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { splitIntoRanges } from '../../history/evidence/read-session-range.ts';
import { createRangePredicate, type Filter } from '../../history/filter.ts';
import type { ScannedHistory } from '../../history/scan/scan.ts';
import type { ScannedFile } from '../../history/scan/scanned-file.ts';
import { selectCalls } from '../../history/select-calls.ts';
import { matchPassages, type PassageMatch } from '../../transcript/match-passages.ts';
import type { Passage } from '../../transcript/passages.ts';
import { readRecords } from '../../transcript/read-records.ts';
import type { Envelope } from '../../transcript/records.ts';
import type { SearchQuery } from './query.ts';

/** The position of a match. The passage text is read again for display, so that a common word uses little memory. */
export interface SearchMatch extends Position {
  time: number;
  kind: Passage['kind'];
  /** The index of the passage within its record. */
  passageIndex: number;
  /** Defined if the passage is a tool call or a tool result. */
  call: Call | undefined;
}

export interface SearchOptions {
  query: SearchQuery;
  filter: Filter;
  /** Whether tool results are searched too. */
  includesResults?: boolean;
  /** Whether the scan was given `createSearchScanOptions`, so that no file needs to be scanned again. */
  isPrescanned?: boolean;
  signal?: AbortSignal;
}

const RECORD_BATCH_SIZE = 200;
/** The filters that apply to every passage. All other filters apply only to calls. */
const PASSAGE_FILTER_NAMES = new Set(['since', 'until', 'projects', 'sessions', 'all']);

/** Yields the matches in batches, most recently modified file first. The event loop can run between batches. */
export async function* findMatches(
  history: ScannedHistory,
  evidence: Evidence,
  options: SearchOptions,
): AsyncGenerator<SearchMatch[]> {
  const { query, filter, includesResults, signal } = options;
  const scanOptions = createSearchScanOptions(query, includesResults);
  const sessionsById = new Map(history.sessions.map((session) => [session.id, session]));
  const sessionsByFile = new Map(
    history.sessions.flatMap((session) => session.files.map((file) => [file, session] as const)),
  );
  const hasCallFilter = Object.entries(filter).some(
    ([name, value]) => value !== undefined && !PASSAGE_FILTER_NAMES.has(name),
  );
  const selectedCalls = hasCallFilter
    ? new Set(selectCalls(history, { ...filter, all: true }, evidence).calls)
    : undefined;
  const isInSpan = createRangePredicate(filter);
  const callIndexBySession = new Map<Session, Map<string, Call>>();
  // The first call with an id wins.
  const indexCalls = ({ calls }: Session) => new Map(calls.toReversed().map((call) => [call.id, call]));
  const seenKeysBySession = new Map<Session, Set<string>>();
  let cache: { envelope: Envelope; context: Context } | undefined;

  const createContext = (file: ScannedFile, envelope: Envelope): Context => {
    const id = envelope.session ?? sessionsByFile.get(file)?.id ?? file.path;
    // The record store creates no session for a file that contains only assistant replies.
    const session = sessionsById.getOrInsertComputed(id, () => ({
      ...createSessionLog(id).session,
      cwd: envelope.cwd,
    }));
    return { ...envelope, file, session, copyKind: envelope.isForked ? 'branch' : undefined };
  };

  const resolveMatch = (file: ScannedFile, passageMatch: PassageMatch): SearchMatch | undefined => {
    const { line, offset, length, envelope, time, kind, passageIndex, callId, uuid } = passageMatch;
    if (cache?.context.file !== file || cache.envelope !== envelope)
      cache = { envelope, context: createContext(file, envelope) };
    const { context } = cache;
    const { session } = context;
    const call = callId ? callIndexBySession.getOrInsertComputed(session, indexCalls).get(callId) : undefined;
    const match = { line, offset, length, context, time, kind, passageIndex, call };
    if (!isInSpan(match) || (selectedCalls && !(call && selectedCalls.has(call)))) return undefined;
    const seenKeys = seenKeysBySession.getOrInsertComputed(session, () => new Set());
    const key = `${uuid ?? `${file.path} ${offset}`} ${passageIndex}`;
    // The progress copy of a message with several blocks has a different `uuid` from the original.
    const blockKey = callId && time > 0 ? `${kind} ${callId} ${time}` : key;
    if (seenKeys.has(key) || seenKeys.has(blockKey)) return undefined;
    seenKeys.add(key).add(blockKey);
    return match;
  };

  let lastYieldTime = performance.now();
  for (const file of history.files.toSorted((a, b) => b.metadata.changedAtMs - a.metadata.changedAtMs)) {
    if (file.isTelemetryOnly) continue;
    for (const batch of options.isPrescanned ? [file.passageMatches] : searchFile(file, scanOptions, evidence)) {
      const matches = batch
        .map((passageMatch) => resolveMatch(file, passageMatch))
        .filter((match) => match !== undefined);
      if (matches.length > 0) yield matches;
      if (performance.now() - lastYieldTime < 10) continue;
      await new Promise(setImmediate);
      if (signal?.aborted) return;
      lastYieldTime = performance.now();
    }
  }
}

/** Returns the `ScanOptions` with which a scan finds the matches of `query`. An empty word matches every record. */
export function createSearchScanOptions({ words, pattern }: SearchQuery, includesResults: boolean | undefined) {
  return {
    detail: 'gates',
    words: words.length > 0 ? words : [''],
    passageQuery: { pattern, includesResults },
  } as const;
}

/** Yields the matches in `file` for each `RECORD_BATCH_SIZE` candidate records, and at least once for each range. */
function* searchFile(
  file: ScannedFile,
  scanOptions: ReturnType<typeof createSearchScanOptions>,
  evidence: Evidence,
): Generator<PassageMatch[]> {
  let lineOffset = 0;
  for (const fileRange of splitIntoRanges(file)) {
    const summary = evidence.readFile(file, (readBytes) =>
      readRecords(readBytes, { ...fileRange, ...scanOptions }, () => {}),
    );
    if (!summary) return;
    const locations = summary.matchLocations.map((location) => ({ ...location, line: location.line + lineOffset }));
    do {
      const batch = locations.splice(0, RECORD_BATCH_SIZE);
      yield evidence.readFile(file, (readBytes) => matchPassages(readBytes, batch, scanOptions.passageQuery)) ?? [];
    } while (locations.length > 0);
    lineOffset += summary.lineCount;
  }
}
