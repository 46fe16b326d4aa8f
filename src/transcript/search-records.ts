import type { ReadBytes } from './frame-records.ts';
import { LineDecoder, type RecordSink, type ScannedLine } from './line-decoder.ts';
import { InputMatcher } from './match-inputs.ts';
import { matchPassages, matchRecordPassages, type PassageMatch } from './match-passages.ts';
import { readRecordObject } from './read-record-text.ts';
import { type ReadOptions, type ReadSummary, readRecords } from './read-records.ts';
import type { CallRecord, RecordLocation } from './records.ts';
import { scanSearchableRecord } from './searchable-record.ts';

export interface RecordSearchOptions extends ReadOptions {
  /** A pattern that is tested against the input of each call. It must not be global or sticky. */
  inputPattern?: RegExp;
}

export interface RecordSearchSummary extends ReadSummary {
  /** The passages that match `passageQuery`, in file order. They replace `matchLocations`. */
  passageMatches?: PassageMatch[];
  /** The offsets of the records with a call that may match `inputPattern`, in ascending order. */
  inputMatchOffsets?: number[];
}

/** The calls of one record. */
interface RecordCalls extends Pick<RecordLocation, 'offset' | 'length'> {
  calls: CallRecord[];
}

const matcherCache = new WeakMap<RegExp, InputMatcher>();

/**
 * Does what `readRecords` does, and evaluates `options.passageQuery` and `options.inputPattern`. A line that the scanner
 * accepts is searched while it is in the buffer. The other records are read again at the end.
 */
export function searchRecords(
  readBytes: ReadBytes,
  options: RecordSearchOptions,
  onRecord: RecordSink,
): RecordSearchSummary {
  const { passageQuery, inputPattern } = options;
  if (!passageQuery && !inputPattern) return readRecords(readBytes, options, onRecord);
  const matcher = inputPattern && matcherCache.getOrInsertComputed(inputPattern, () => new InputMatcher(inputPattern));
  const pendingRecords: RecordCalls[] = [];
  const inputMatchOffsets: number[] = [];
  const passageMatches: PassageMatch[] = [];

  const collectCalls: RecordSink = (record, location) => {
    if (record.kind === 'call') {
      const { offset, length } = location;
      if (pendingRecords.at(-1)?.offset !== offset) pendingRecords.push({ offset, length, calls: [] });
      pendingRecords.at(-1)?.calls.push(record);
    }
    onRecord(record, location);
  };
  const decoder = new LineDecoder(options, matcher ? collectCalls : onRecord);
  const { matchLocations } = decoder;
  decoder.onScannedLine = (line: ScannedLine) => {
    const { offset } = line.location;
    if (pendingRecords.at(-1)?.offset === offset && !matcher?.mayMatchLine(line)) pendingRecords.pop();
    const hasPendingCalls = pendingRecords.at(-1)?.offset === offset;
    const hasPendingPassages = passageQuery && matchLocations.at(-1)?.offset === offset;
    const record = hasPendingCalls || hasPendingPassages ? scanSearchableRecord(line.start) : undefined;
    if (!record) return;
    if (hasPendingCalls && pendingRecords.pop()?.calls.some((call) => matcher?.mayMatchCall(record, call)))
      inputMatchOffsets.push(offset);
    if (hasPendingPassages)
      for (const match of matchRecordPassages(record, matchLocations.pop() as RecordLocation, passageQuery))
        passageMatches.push(match);
  };
  const summary: RecordSearchSummary = readRecords(readBytes, options, onRecord, decoder);

  if (matcher) {
    for (const pendingRecord of pendingRecords) {
      const record = readRecordObject(readBytes, pendingRecord);
      if (pendingRecord.calls.some((call) => matcher.mayMatchCall(record, call)))
        inputMatchOffsets.push(pendingRecord.offset);
    }
    summary.inputMatchOffsets = inputMatchOffsets.sort((a, b) => a - b);
  }
  if (passageQuery)
    summary.passageMatches = passageMatches
      .concat(matchPassages(readBytes, matchLocations.splice(0), passageQuery))
      .sort((a, b) => a.offset - b.offset);
  return summary;
}
