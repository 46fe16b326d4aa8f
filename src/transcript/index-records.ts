import type { ReadBytes } from './frame-records.ts';
import { hashText } from './hash.ts';
import { LineDecoder, NEWLINE, type RecordSink } from './line-decoder.ts';
import { type ReadOptions, readRecords } from './read-records.ts';
import { findWord, scannerInput } from './scanner/scanner.ts';
import { WordFinder } from './word-finder.ts';

/** The ids in a byte range, from which the files that belong together are determined without decoding them. */
export interface RangeIndex {
  /** Whether the range may contain one of the requested ids. */
  mayContainId: boolean;
  /** The hashes of the range's session ids and call ids. A copy of a record repeats them. */
  idHashes: number[];
  /** The number of records that were decoded. */
  recordCount: number;
}

const NOTICE_KEY = '"hookEvent"';
const DIRECTORY_KEY = '"cwd"';
const CALL_ID_KEY = 'tool_use_id"';
const CALL_ID_VALUE_PATTERN = /^\s*:\s*"([^"]+)/;
/** The number of bytes after `CALL_ID_KEY` in which the id is expected. */
const CALL_ID_WINDOW_BYTES = 64;

/**
 * Searches the bytes of a range for `ids`. It decodes only what can affect the calls of other sessions, and passes that
 * to `onRecord`: the hook notices, and the directory, release and time of the first and last record. The locations
 * that `onRecord` receives are not file positions.
 */
export function indexRecords(
  readBytes: ReadBytes,
  options: ReadOptions,
  ids: string[],
  onRecord: RecordSink,
): RangeIndex {
  const idHashes = new Set<number>();
  const noticeKeys = new Set<string>();
  const addRecord: RecordSink = (record, location) => {
    if (record.kind === 'damage') return;
    const { envelope, time } = record;
    if (envelope.session) idHashes.add(hashText(envelope.session));
    if ('id' in record && record.id) idHashes.add(hashText(record.id));
    if (record.kind !== 'notice') return onRecord({ kind: 'init', envelope, time, mode: undefined }, location);
    // One successful run identifies a hook. A SessionStart notice can be a witness record, so each is kept.
    const key = `${record.event}\0${record.subject}\0${record.command}\0${envelope.cwd}`;
    if (record.type === 'success' && record.event !== 'SessionStart' && noticeKeys.has(key)) return;
    noticeKeys.add(key);
    onRecord({ ...record, callId: undefined }, location);
  };
  const selector = new LineSelector(options, ids, idHashes, addRecord);
  const summary = readRecords(readBytes, options, addRecord, selector);
  const selectedBytes = Buffer.concat(selector.selectedLines);
  const { recordCount } = readRecords(
    (buffer, offset, length, position) => selectedBytes.copy(buffer, offset, position, position + length),
    { ...options, start: 0, end: selectedBytes.length, skipsOtherAgentLogs: false },
    addRecord,
  );
  return {
    // The records of a document and of an oversized line are decoded without a search.
    mayContainId: selector.mayContainId || summary.recordCount > 0,
    idHashes: [...idHashes],
    recordCount,
  };
}

/** Searches lines instead of decoding them, and copies the few that have to be decoded. */
class LineSelector extends LineDecoder {
  mayContainId = false;
  readonly selectedLines: Buffer[] = [];
  private hasDirectory = false;
  private readonly rangeEnd: number;
  private readonly ids: string[];
  private readonly idHashes: Set<number>;

  constructor(options: ReadOptions, ids: string[], idHashes: Set<number>, onRecord: RecordSink) {
    super(options, onRecord);
    this.rangeEnd = options.end;
    this.ids = ids;
    this.idHashes = idHashes;
  }

  override decodeLines(baseOffset: number, inputEnd: number, limit: number): number {
    const end = limit < inputEnd ? scannerInput.indexOf(NEWLINE, limit - 1) + 1 : inputEnd;
    const lines = scannerInput.subarray(0, end);
    const selectedOffsets = [];
    if (!this.hasDirectory) {
      const offset = lines.indexOf(DIRECTORY_KEY);
      this.hasDirectory = offset >= 0;
      selectedOffsets.push(offset);
    }
    if (baseOffset + end >= this.rangeEnd) selectedOffsets.push(lines.lastIndexOf(DIRECTORY_KEY));
    // The line that contains an id names its session, which matters if the file has several sessions.
    const idOffset = new WordFinder(this.ids, end).findNextOffset(0);
    if (idOffset < end) {
      this.mayContainId = true;
      selectedOffsets.push(idOffset);
    }
    for (let offset = findWord(NOTICE_KEY, 0, end); offset < end;) {
      selectedOffsets.push(offset);
      offset = findWord(NOTICE_KEY, lines.indexOf(NEWLINE, offset) + 1, end);
    }
    let lineEnd = 0;
    for (const offset of selectedOffsets.sort((a, b) => a - b)) {
      if (offset < lineEnd) continue;
      lineEnd = lines.indexOf(NEWLINE, offset) + 1;
      this.selectedLines.push(Buffer.from(lines.subarray(lines.lastIndexOf(NEWLINE, offset) + 1, lineEnd)));
    }
    this.addCallIds(lines);
    return end;
  }

  override decodeLastLine(bytes: Buffer, offset: number): void {
    scannerInput[bytes.length] = NEWLINE;
    this.decodeLines(offset, bytes.length + 1, bytes.length + 1);
  }

  private addCallIds(lines: Buffer): void {
    const { length: end } = lines;
    for (let offset = findWord(CALL_ID_KEY, 0, end); offset < end; offset = findWord(CALL_ID_KEY, offset, end)) {
      offset += CALL_ID_KEY.length;
      const id = CALL_ID_VALUE_PATTERN.exec(lines.toString('latin1', offset, offset + CALL_ID_WINDOW_BYTES))?.[1];
      if (id) this.idHashes.add(hashText(id));
    }
  }
}
