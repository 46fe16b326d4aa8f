import { type Compaction, decodeCompaction } from './compaction.ts';
import { classifyCorruptText, createDamageRecord, createNulRunDamage } from './damage.ts';
import { decodeRecord, isTranscriptRecord } from './decode-record.ts';
import { RECORD_FIELDS, type RecordFields } from './fields.ts';
import { type Frame, frameRecords } from './frame-records.ts';
import { parseJson } from './json.ts';
import { findRecordRange, isLogLine } from './log-lines.ts';
import { addToChain, type ChainSegment } from './parent-chain.ts';
import { mayContainPassages, type PassageQuery } from './passages.ts';
import type { DamageRecord, Decoder, RecordLocation, TranscriptRecord } from './records.ts';
import { recoverRecords } from './recover-records.ts';
import { findWord, Scanner, scannerInput } from './scanner/scanner.ts';

/** Receives each record. The `location` object is reused for the next record, so copy it to retain it. */
export type RecordSink = (record: TranscriptRecord, location: RecordLocation) => void;

/** A line that the scanner accepted. It is valid only until the next line is scanned. */
export interface ScannedLine {
  record: RecordFields;
  /** The offset of the line in `scannerInput`. */
  start: number;
  location: RecordLocation;
}

export interface LineOptions extends Omit<Decoder, 'emitRecord'> {
  /** Search words. Records whose JSON may contain one, ignoring ASCII case, are added to `matchLocations`. */
  words?: string[];
  /** Limits `matchLocations` to the records with a passage of a kind that the query searches. */
  passageQuery?: PassageQuery;
  /** Whether to parse every line with `JSON.parse` instead of the scanner. */
  skipsScanner?: boolean;
}

export const NEWLINE = 0x0a;
const JSON_KEY_PATTERN = /\w" *:/;
const scanner = new Scanner(RECORD_FIELDS);

/** Decodes lines into records. It tries the scanner first, then `JSON.parse`, then `recoverRecords`. */
export class LineDecoder {
  /** The number of transcript records recognized, including those that produced no output. */
  recordCount = 0;
  /** The number of lines processed. */
  lineCount = 0;
  readonly compactions: Compaction[] = [];
  /** The locations of the records that may contain one of `options.words`. */
  readonly matchLocations: RecordLocation[] = [];
  readonly chain: ChainSegment = {
    uuids: [],
    orphans: [],
    firstLine: 0,
    firstUnlinkedLine: 0,
    hasUnlinkedNotice: false,
  };
  /** Receives each scanned line after its records have been emitted. */
  onScannedLine: ((line: ScannedLine) => void) | undefined;
  private readonly location: RecordLocation = { line: 0, offset: 0, length: 0 };
  private readonly decoder: Decoder;
  /** The file offset of `scannerInput`, or undefined if the current record is not in it. */
  private inputOffset: number | undefined;
  private isAtEndOfFile = false;
  private lastDamage: { record: DamageRecord; lastLine: number } | undefined;
  private readonly options: LineOptions;
  private readonly onRecord: RecordSink;

  constructor(options: LineOptions, onRecord: RecordSink) {
    this.options = options;
    this.onRecord = onRecord;
    const emitRecord = (record: TranscriptRecord) =>
      record.kind === 'damage' ? this.reportDamage(record) : onRecord(record, this.location);
    this.decoder = {
      detail: options.detail,
      flagPattern: options.screener?.flagPattern ?? options.flagPattern,
      flagKeywords: options.screener ? undefined : options.flagKeywords,
      screener: options.screener,
      emitRecord,
    };
  }

  /**
   * Decodes the lines in `scannerInput` up to `end` that start before `limit`, and returns the offset of the next line.
   * `baseOffset` is the file offset of the first byte of `scannerInput`.
   */
  decodeLines(baseOffset: number, end: number, limit: number): number {
    const { location, options } = this;
    const isScanning = !options.skipsScanner && scanner.prepareInput(end);
    let start = 0;
    while (start < end && start < limit) {
      const view = isScanning ? scanner.scanLine(start) : undefined;
      const lineEnd = isScanning ? scanner.lineEnd : scannerInput.indexOf(NEWLINE, start);
      this.inputOffset = baseOffset;
      location.line = ++this.lineCount;
      location.offset = baseOffset + start;
      location.length = lineEnd - start;
      if (view) {
        this.decodeValue(view);
        this.onScannedLine?.({ record: view, start, location });
      } else this.parseLine(scannerInput.subarray(start, lineEnd), isScanning ? start : undefined);
      start = lineEnd + 1;
    }
    return start;
  }

  /** Decodes the last line of a file when it has no trailing newline. */
  decodeLastLine(bytes: Buffer, offset: number): void {
    this.setLocation({ line: ++this.lineCount, offset, length: bytes.length });
    this.isAtEndOfFile = true;
    this.parseLine(bytes, undefined);
  }

  /** Decodes a `frame` from `frameRecords`. */
  decodeFrame(frame: Frame, location: RecordLocation): void {
    this.setLocation(location);
    if ('value' in frame) this.decodeValue(frame.value);
    else this.reportDamage(frame.damage);
  }

  private setLocation(location: RecordLocation): void {
    Object.assign(this.location, location);
    this.inputOffset = undefined;
  }

  /**
   * Decodes a `line` that the scanner did not accept. `start` is its offset in `scannerInput`, if it can be scanned.
   */
  private parseLine(line: Buffer, start: number | undefined): void {
    const recordRange = findRecordRange(line);
    const bytes = recordRange ? line.subarray(recordRange.start, recordRange.end) : line;
    if (recordRange) {
      this.location.offset += recordRange.start;
      this.location.length = bytes.length;
      const view = start === undefined ? undefined : scanner.scanLine(start + recordRange.start);
      if (view) {
        this.decodeValue(view);
        return;
      }
    }
    // `trim` also removes a byte order mark.
    const text = bytes.toString().trim();
    if (text === '' || isLogLine(text)) return;
    // A failed `JSON.parse` is slow, and a file that is not a transcript can have millions of lines.
    if (!JSON_KEY_PATTERN.test(text)) {
      this.reportDamage(/^\0+$/.test(text) ? createNulRunDamage(text.length) : classifyCorruptText(text));
      return;
    }
    const value = parseJson(text);
    if (value === undefined) this.recoverLine(bytes, recordRange ? undefined : start);
    else if (Array.isArray(value) && value.some(isTranscriptRecord)) this.decodeArray(bytes);
    else this.decodeValue(value);
  }

  /** Decodes an array of records on one line, which `--output-format json --verbose` prints after a banner. */
  private decodeArray(bytes: Buffer): void {
    const { line, offset } = this.location;
    frameRecords(
      (buffer, bufferOffset, length, position) => bytes.copy(buffer, bufferOffset, position, position + length),
      { start: 0, end: bytes.length, isSingleLine: true },
      (frame, location) => this.decodeFrame(frame, { line, offset: offset + location.offset, length: location.length }),
    );
  }

  /** Decodes the fragments of a damaged line. `start` is its offset in `scannerInput`, if it can be scanned. */
  private recoverLine(bytes: Buffer, start: number | undefined): void {
    const { offset } = this.location;
    let damageCount = 0;
    for (const fragment of recoverRecords(bytes, this.isAtEndOfFile)) {
      Object.assign(this.location, { offset: offset + fragment.start, length: fragment.end - fragment.start });
      if ('record' in fragment) {
        // A view is preferred, because a single parsed object makes V8 discard and recompile the decoder's code.
        const isScannable = start !== undefined && fragment.end === bytes.length;
        this.decodeValue((isScannable && scanner.scanLine(start + fragment.start)) || fragment.record);
      } else {
        damageCount++;
        this.reportDamage(fragment.damage);
      }
    }
    if (damageCount > 0) return;
    const cause = bytes.includes('}\r{')
      ? 'lines end in CR alone, so they count as one'
      : 'records are spliced on one line';
    this.reportDamage(createDamageRecord(`${cause}; all were read`, false));
  }

  private decodeValue(value: unknown): void {
    if (!decodeRecord(value, this.decoder)) return;
    this.recordCount++;
    addToChain(this.chain, value as RecordFields, this.location.line);
    const compaction = decodeCompaction(value as RecordFields, this.location.line);
    if (compaction) this.compactions.push(compaction);
    if (this.options.words && this.mayMatch(value as RecordFields, this.options.words))
      this.matchLocations.push({ ...this.location });
  }

  private mayMatch(record: RecordFields, words: string[]): boolean {
    const { passageQuery } = this.options;
    if (passageQuery && !mayContainPassages(record, passageQuery)) return false;
    if (this.inputOffset === undefined) return true;
    const start = this.location.offset - this.inputOffset;
    const end = start + this.location.length;
    return words.some((word) => findWord(word, start, end) < end);
  }

  /**
   * Emits `record`, or merges it into equivalent damage on the same or the previous line. Merging mutates the earlier
   * record after `onRecord` has received it.
   */
  private reportDamage(record: DamageRecord): void {
    const previousDamage = this.lastDamage;
    const { line } = this.location;
    const isSameLine = previousDamage?.lastLine === line;
    const isEquivalent =
      previousDamage?.record.mayBeNotice === record.mayBeNotice || (isSameLine && !record.mayBeNotice);
    if (
      previousDamage &&
      line - previousDamage.lastLine <= 1 &&
      isEquivalent &&
      previousDamage.record.callId === record.callId &&
      !record.lostNoticeKind &&
      !record.mayBeWitness
    ) {
      previousDamage.record.lineCount += line - previousDamage.lastLine;
      previousDamage.lastLine = line;
      return;
    }
    this.lastDamage = { record, lastLine: line };
    this.onRecord(record, this.location);
  }
}
