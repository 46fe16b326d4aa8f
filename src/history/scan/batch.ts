import { isSameReport, type NoticeReport, readNotice, type StoreEntry } from '../../calls/read-notice.ts';
import { isSameEnvelope } from '../../transcript/record-header.ts';
import type { Envelope, RecordLocation, TelemetryEventData, TranscriptRecord } from '../../transcript/records.ts';

/**
 * A sequence of store entries, encoded for cheap transfer between threads. Cloning one object per entry costs more than
 * decoding, so common kinds are numeric `rows`, with ids concatenated in `ids` and repeated values in `table`.
 */
export interface EntryBatch {
  rows: Float64Array<ArrayBuffer>;
  ids: string;
  table: (Envelope | TelemetryEventData | NoticeReport | StoreEntry | string | undefined)[];
}

type InternedValue = Envelope | TelemetryEventData | string | undefined;

// A row is: kind, line, offset, length, time, envelope, id length, and three numbers that depend on the kind.
const ROW_LENGTH = 10;
const [
  OTHER_ROW,
  CALL_ROW,
  RESULT_ROW,
  NOTICE_ROW,
  MODE_ROW,
  PROMPT_ROW,
  EVENT_ROW,
  STARTED_ROW,
  HEADER_ROW,
  SEQUENCE_ROW,
] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const MAX_RECENT_REPORT_COUNT = 32;
const NO_ID = -1;
const SAME_ID = -2;

/** The buffer shared by all writers on this thread. Only one writer is in use at a time. */
let rowBuffer = new Float64Array(ROW_LENGTH * 4096);

export class BatchWriter {
  private usedLength = 0;
  private readonly pendingIds: string[] = [];
  private lastId: string | undefined;
  private readonly table: EntryBatch['table'] = [undefined];
  private readonly tableIndexes = new Map<InternedValue, number>([[undefined, 0]]);
  private readonly recentReportIndexes: number[] = [];
  private envelope: Envelope | undefined;
  private envelopeIndex = 0;

  get entryCount(): number {
    return this.usedLength / ROW_LENGTH;
  }

  readonly addRecord = (record: TranscriptRecord, location: RecordLocation): void => {
    switch (record.kind) {
      case 'call':
        if (record.scannedRisks || record.deferredCall) break;
        this.writeRow(
          CALL_ROW,
          record.envelope,
          record.time,
          location,
          record.id,
          this.internValue(record.tool),
          record.uuid,
          (record.screening << 1) | Number(record.isFlagged),
        );
        return;
      case 'result':
        if (record.error || record.subagent) break;
        this.writeRow(RESULT_ROW, record.envelope, record.time, location, record.id, 0, 0, 0);
        return;
      case 'mode':
        this.writeRow(MODE_ROW, record.envelope, record.time, location, undefined, this.internValue(record.mode), 0, 0);
        return;
      case 'prompt':
        if (record.author) break;
        this.writeRow(
          PROMPT_ROW,
          record.envelope,
          record.time,
          location,
          undefined,
          this.internValue(record.mode),
          Number(record.isScripted),
          record.uuid,
        );
        return;
      case 'event':
        if (record.isFlagged) break;
        this.writeRow(
          EVENT_ROW,
          record.envelope,
          record.time,
          location,
          record.id,
          this.internValue(record.data),
          record.sequence,
          record.durationMs,
        );
        return;
      case 'started':
        this.writeRow(
          STARTED_ROW,
          record.envelope,
          record.time,
          location,
          record.id,
          this.internValue(record.tool),
          0,
          0,
        );
        return;
      case 'queued':
      case 'snapshot':
      case 'turn-ended':
        this.writeRow(
          HEADER_ROW,
          record.envelope,
          record.time,
          location,
          undefined,
          this.internValue(record.kind),
          record.kind === 'snapshot' ? record.promptUuid : 0,
          0,
        );
        return;
      case 'sequence':
        this.writeRow(
          SEQUENCE_ROW,
          record.envelope,
          record.time,
          location,
          undefined,
          record.firstSequence,
          record.lastSequence,
          record.endTime,
        );
        return;
      case 'notice': {
        const entry = readNotice(record);
        if (!entry) return;
        const { envelope, time, callId, report, key, durationMs = Number.NaN } = entry;
        this.writeRow(NOTICE_ROW, envelope, time, location, callId, this.internReport(report), key, durationMs);
        return;
      }
    }
    this.writeRow(OTHER_ROW, this.envelope, 0, location, undefined, this.table.push(record) - 1, 0, 0);
  };

  toBatch(): EntryBatch {
    return { rows: rowBuffer.slice(0, this.usedLength), ids: this.pendingIds.join(''), table: this.table };
  }

  private internValue(value: InternedValue): number {
    let tableIndex = this.tableIndexes.get(value);
    if (tableIndex === undefined) {
      tableIndex = this.table.push(value) - 1;
      this.tableIndexes.set(value, tableIndex);
    }
    return tableIndex;
  }

  private internReport(internReport: NoticeReport): number {
    for (let index = this.recentReportIndexes.length - 1; index >= 0; index--) {
      const tableIndex = this.recentReportIndexes[index] as number;
      if (isSameReport(this.table[tableIndex] as NoticeReport, internReport)) return tableIndex;
    }
    if (this.recentReportIndexes.push(this.table.length) > MAX_RECENT_REPORT_COUNT) this.recentReportIndexes.shift();
    return this.table.push(internReport) - 1;
  }

  private writeRow(
    kind: number,
    envelope: Envelope | undefined,
    time: number,
    location: RecordLocation,
    id: string | undefined,
    firstField: number,
    secondField: number,
    thirdField: number,
  ): void {
    if (this.usedLength === rowBuffer.length) {
      const largerBuffer = new Float64Array(this.usedLength * 2);
      largerBuffer.set(rowBuffer);
      rowBuffer = largerBuffer;
    }
    if (envelope && envelope !== this.envelope) {
      if (!this.envelope || !isSameEnvelope(envelope, this.envelope)) this.envelopeIndex = this.internValue(envelope);
      this.envelope = envelope;
    }
    const idLength = id === undefined ? NO_ID : id === this.lastId ? SAME_ID : id.length;
    if (id !== undefined && idLength !== SAME_ID) {
      this.pendingIds.push(id);
      this.lastId = id;
    }
    const rows = rowBuffer;
    const rowOffset = this.usedLength;
    rows[rowOffset] = kind;
    rows[rowOffset + 1] = location.line;
    rows[rowOffset + 2] = location.offset;
    rows[rowOffset + 3] = location.length;
    rows[rowOffset + 4] = time;
    rows[rowOffset + 5] = this.envelopeIndex;
    rows[rowOffset + 6] = idLength;
    rows[rowOffset + 7] = firstField;
    rows[rowOffset + 8] = secondField;
    rows[rowOffset + 9] = thirdField;
    this.usedLength += ROW_LENGTH;
  }
}

/** Decodes the entries of a batch in order. */
export class BatchReader {
  private nextRowOffset = 0;
  private idOffset = 0;
  private currentId = '';
  private readonly location: RecordLocation = { line: 0, offset: 0, length: 0 };
  private readonly batch: EntryBatch;

  constructor(batch: EntryBatch) {
    this.batch = batch;
  }

  /** Passes the next `entryCount` entries to `sink`, and adds `precedingLineCount` to their line numbers. */
  readEntries(
    entryCount: number,
    precedingLineCount: number,
    sink: { add(entry: StoreEntry, location: RecordLocation): void },
  ): void {
    const { rows, ids } = this.batch;
    const { location } = this;
    for (
      const endOffset = this.nextRowOffset + entryCount * ROW_LENGTH;
      this.nextRowOffset < endOffset;
      this.nextRowOffset += ROW_LENGTH
    ) {
      const rowOffset = this.nextRowOffset;
      // `| 0` makes these values small integers, so V8 allocates no heap number in each `Call` that copies them.
      location.line = (precedingLineCount + (rows[rowOffset + 1] as number)) | 0;
      const offset = rows[rowOffset + 2] as number;
      location.offset = offset < 2 ** 31 ? offset | 0 : offset;
      location.length = Math.min(rows[rowOffset + 3] as number, 2 ** 31 - 1) | 0;
      const idLength = (rows[rowOffset + 6] as number) | 0;
      if (idLength >= 0) {
        this.currentId = ids.slice(this.idOffset, this.idOffset + idLength);
        this.idOffset += idLength;
      }
      sink.add(this.decodeEntry(rowOffset, idLength !== NO_ID), location);
    }
  }

  private decodeEntry(rowOffset: number, hasId: boolean): StoreEntry {
    const { rows, table } = this.batch;
    const { currentId } = this;
    const time = rows[rowOffset + 4] as number;
    const envelope = table[(rows[rowOffset + 5] as number) | 0] as Envelope;
    const tableValue = table[(rows[rowOffset + 7] as number) | 0];
    const integerField = (rows[rowOffset + 8] as number) | 0;
    switch (rows[rowOffset]) {
      case CALL_ROW:
        return {
          kind: 'call',
          envelope,
          time,
          id: currentId,
          tool: tableValue as string,
          uuid: integerField,
          isFlagged: ((rows[rowOffset + 9] as number) & 1) === 1,
          screening: (rows[rowOffset + 9] as number) >> 1,
          scannedRisks: undefined,
          deferredCall: undefined,
        };
      case RESULT_ROW:
        return { kind: 'result', envelope, time, id: currentId, error: undefined, subagent: undefined };
      case NOTICE_ROW: {
        const rawDurationMs = rows[rowOffset + 9] as number;
        const durationMs = Number.isNaN(rawDurationMs) ? undefined : rawDurationMs;
        const callId = hasId ? currentId : undefined;
        return {
          kind: 'notice',
          envelope,
          time,
          report: tableValue as NoticeReport,
          callId,
          durationMs,
          key: integerField,
        };
      }
      case EVENT_ROW: {
        const [sequence, durationMs] = [rows[rowOffset + 8] as number, rows[rowOffset + 9] as number];
        const eventData = tableValue as TelemetryEventData;
        return {
          kind: 'event',
          envelope,
          time,
          id: hasId ? currentId : undefined,
          sequence,
          durationMs,
          isFlagged: false,
          data: eventData,
        };
      }
      case STARTED_ROW:
        return { kind: 'started', envelope, time, id: currentId, tool: tableValue as string | undefined };
      case HEADER_ROW:
        return tableValue === 'snapshot'
          ? { kind: 'snapshot', envelope, time, promptUuid: integerField }
          : { kind: tableValue as 'queued' | 'turn-ended', envelope, time };
      case SEQUENCE_ROW: {
        const [firstSequence, lastSequence, endTime] = [
          rows[rowOffset + 7] as number,
          rows[rowOffset + 8] as number,
          rows[rowOffset + 9] as number,
        ];
        return { kind: 'sequence', envelope, time, endTime, firstSequence, lastSequence };
      }
      case MODE_ROW:
        return { kind: 'mode', envelope, time, mode: tableValue as string };
      case PROMPT_ROW:
        return {
          kind: 'prompt',
          envelope,
          time,
          uuid: (rows[rowOffset + 9] as number) | 0,
          mode: tableValue as string | undefined,
          isScripted: integerField === 1,
        };
      default:
        return tableValue as StoreEntry;
    }
  }
}
