import type { Context, Position, Session, TranscriptFile } from '../../calls/model.ts';
import { readRecords } from '../../transcript/read-records.ts';
import type { DetailLevel, Envelope, TranscriptRecord } from '../../transcript/records.ts';
import type { ScannedFile } from '../scan/scanned-file.ts';
import type { PayloadReader } from './payload-reader.ts';

export type RecordWithHeader = Exclude<TranscriptRecord, { kind: 'damage' }>;

export interface SessionRange {
  file: TranscriptFile;
  session: Session;
  detail: DetailLevel;
  /** The byte range defaults to the entire file. Line numbers are relative to `start`. */
  start?: number;
  end?: number;
}

/** The size of one range, which is small enough not to delay keyboard input in the browser. */
const RANGE_BYTES = 2 << 20;

/** Yields the byte ranges of `file` that can be read independently. */
export function* splitIntoRanges(file: TranscriptFile): Generator<{ start: number; end: number }> {
  const { layout, sizeBytes } = file as ScannedFile;
  const stepBytes = layout === 'lines' ? RANGE_BYTES : sizeBytes;
  for (let start = 0; start < sizeBytes; start += stepBytes)
    yield { start, end: Math.min(start + stepBytes, sizeBytes) };
}

export const isSessionRecord = (envelope: Envelope, { id }: Session): boolean => (envelope.session ?? id) === id;

export function createRecordContext(envelope: Envelope, file: TranscriptFile, session: Session): Context {
  return { ...envelope, file, session, copyKind: envelope.isForked ? 'branch' : undefined };
}

/** Reads one session's records from a file range and passes each to `onRecord`. Returns the number of lines read. */
export function readSessionRange(
  evidence: PayloadReader,
  { file, session, detail, start = 0, end = (file as ScannedFile).sizeBytes }: SessionRange,
  onRecord: (record: RecordWithHeader, position: Position) => void,
): number {
  // Telemetry contains no conversation, and one telemetry file can contain thousands of sessions.
  if (file.isTelemetryOnly) return 0;
  let cachedContext: { envelope: Envelope; context: Context } | undefined;
  const summary = evidence.readFile(file, (readBytes) =>
    readRecords(readBytes, { start, end, detail }, (record, { line, offset, length }) => {
      if (record.kind === 'damage' || !isSessionRecord(record.envelope, session)) return;
      const { envelope } = record;
      if (cachedContext?.envelope !== envelope)
        cachedContext = { envelope, context: createRecordContext(envelope, file, session) };
      onRecord(record, { context: cachedContext.context, line, offset, length });
    }),
  );
  return summary?.lineCount ?? 0;
}
