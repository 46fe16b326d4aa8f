import type { ReadBytes } from './frame-records.ts';
import type { JsonObject } from './json.ts';
import { extractPassages, type Passage, type PassageQuery } from './passages.ts';
import { unwrapProgressCopy } from './progress-copy.ts';
import { readRecordObject } from './read-record-text.ts';
import { getEnvelope, parseTimestamp } from './record-header.ts';
import type { RecordHeader, RecordLocation } from './records.ts';
import { getSearchableText } from './tool-input.ts';

/** A passage that matches a `PassageQuery`, without its text. */
export interface PassageMatch extends RecordLocation, RecordHeader {
  kind: Passage['kind'];
  /** The index of the passage within its record. */
  passageIndex: number;
  callId: string | undefined;
  /** The `uuid` of the record, which a copy of it repeats. */
  uuid: string | undefined;
}

/** Returns the passages that match `query` in the records at `locations`. */
export function matchPassages(
  readBytes: ReadBytes,
  locations: readonly RecordLocation[],
  query: PassageQuery,
): PassageMatch[] {
  return locations.flatMap((location) => {
    // The scan reports an unparsable line as damage.
    const record = readRecordObject(readBytes, location);
    return record ? matchRecordPassages(record, location, query) : [];
  });
}

/** Returns the passages of `rawRecord`, the record at `location`, that match `query`. */
export function matchRecordPassages(
  rawRecord: JsonObject,
  { line, offset, length }: RecordLocation,
  { pattern, includesResults }: PassageQuery,
): PassageMatch[] {
  const matches: PassageMatch[] = [];
  const record = unwrapProgressCopy(rawRecord);
  for (const [passageIndex, { kind, content, callId }] of extractPassages(record).entries()) {
    if ((kind === 'result' && !includesResults) || !pattern.test(getSearchableText(content).normalize())) continue;
    const [envelope, time] = [getEnvelope(record), parseTimestamp(record.timestamp)];
    const uuid = record.uuid === undefined || record.uuid === null ? undefined : String(record.uuid);
    matches.push({ line, offset, length, envelope, time, kind, passageIndex, callId, uuid });
  }
  return matches;
}
