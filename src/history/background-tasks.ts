import type { Call, TranscriptFile } from '../calls/model.ts';
import { asObject, parseJson } from '../transcript/json.ts';
import { readRecords } from '../transcript/read-records.ts';
import type { PayloadReader } from './evidence/payload-reader.ts';
import type { ScannedFile } from './scan/scanned-file.ts';

/** Matches the notification that Claude Code enqueues when a background task ends, and captures the call's id. */
const TASK_END_PATTERN = /^<task-notification>\n<task-id>[^<]*<\/task-id>\n<tool-use-id>([^<]+)<.*?<status>/s;

/** Reads when the commands that Claude Code ran as background tasks ended. */
export class BackgroundTaskReader {
  private readonly endTimesByFile = new Map<TranscriptFile, Map<string, number>>();
  private readonly reader: PayloadReader;

  constructor(reader: PayloadReader) {
    this.reader = reader;
  }

  /**
   * Returns the time at which the background task of `call` ended, or the session's end time if that is not recorded.
   * Returns undefined if `call` started no background task.
   */
  readEndTime(call: Call): number | undefined {
    if (!this.hasBackgroundTask(call)) return undefined;
    const { files, endTime } = call.context.session;
    const recordedTimes = files.flatMap(
      (file) => this.endTimesByFile.getOrInsertComputed(file, () => this.readEndTimes(file)).get(call.id) ?? [],
    );
    return recordedTimes[0] ?? endTime;
  }

  /** `backgroundTaskId` is also set if a timeout or Ctrl-B moved the command to the background. */
  private hasBackgroundTask(call: Call): boolean {
    if (call.resultStatus?.kind !== 'succeeded' || !call.result || call.context.isTelemetry) return false;
    if (call.tool === 'Monitor') return true;
    if (call.tool !== 'Bash' && call.tool !== 'PowerShell') return false;
    return (
      asObject(this.reader.readRecord(call.result)?.toolUseResult)?.backgroundTaskId !== undefined ||
      asObject(this.reader.peekInput(call))?.run_in_background === true
    );
  }

  /** Returns the end time of each background task in `file`, by call id. */
  private readEndTimes(file: TranscriptFile): Map<string, number> {
    const endTimesByCallId = new Map<string, number>();
    const summary = this.reader.readFile(file, (readBytes) =>
      readRecords(
        readBytes,
        { start: 0, end: (file as ScannedFile).sizeBytes, detail: 'gates', words: ['tool-use-id'] },
        () => {},
      ),
    );
    for (const location of summary?.matchLocations ?? []) {
      const record = asObject(parseJson(this.reader.readRawRecord({ ...location, context: { file } }) ?? ''));
      if (record?.type !== 'queue-operation' || typeof record.content !== 'string') continue;
      const callId = TASK_END_PATTERN.exec(record.content)?.[1];
      const endTime = Date.parse(String(record.timestamp));
      if (callId && endTime) endTimesByCallId.getOrInsert(callId, endTime);
    }
    return endTimesByCallId;
  }
}
