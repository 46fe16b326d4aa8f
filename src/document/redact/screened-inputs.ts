// An export prints the input of every call. The thread that indexes a file already holds those inputs, so it also runs
// the redaction rules on them and serializes them. The main thread then searches each only for known secrets.
import type { CallPayload } from '../../transcript/payloads.ts';
import { listJsonTexts } from '../../util/list-json-texts.ts';
import { toSafeJson } from '../safe-text.ts';
import { findSecrets } from './find-secrets.ts';
import { Redactor } from './redactor.ts';
import { listDecodedTexts } from './secret-encodings.ts';

/** The inputs of one file beyond this size are not retained, and the main thread reads them itself. */
const MAX_FILE_INPUT_BYTES = 16 << 20;

/** The screened inputs of one file, in a form that is cheap to transfer between threads. */
export interface EncodedInputs {
  /** For each input, the UTF-8 of an `InputHeader` as JSON, a newline, and the input as JSON. */
  bytes: Uint8Array<ArrayBuffer>;
  /** For each input, the offset of its record in the file, in ascending order. */
  recordOffsets: number[];
  /** For each input, the offset in `bytes` after it. */
  endOffsets: number[];
}

export type InputHeader = [callId: string, branch: string | null, ...decodedTexts: string[]];

/** Collects the inputs of the records at `requestedOffsets` in which the rules find no secret. */
export class InputScreener {
  private readonly redactor = new Redactor();
  private readonly requestedOffsets: Set<number>;
  private buffer = Buffer.allocUnsafeSlow(1 << 16);
  private readonly recordOffsets: number[] = [];
  private readonly endOffsets: number[] = [];

  constructor(requestedOffsets: number[]) {
    this.requestedOffsets = new Set(requestedOffsets);
  }

  /** Returns true if the input was requested and has been added, which means that it marks no secret. */
  addInput(recordOffset: number, callId: string, { input, branch }: CallPayload): boolean {
    const usedBytes = this.endOffsets.at(-1) ?? 0;
    if (!this.requestedOffsets.has(recordOffset) || usedBytes > MAX_FILE_INPUT_BYTES) return false;
    if (typeof input !== 'object' || this.redactor.redactValue(input) !== input) return false;
    const decodedTexts = listJsonTexts(input).flatMap((text) => (text.length < 8 ? [] : listDecodedTexts(text)));
    if (decodedTexts.some((text) => findSecrets(text).length > 0)) return false;
    const header: InputHeader = [callId, branch ?? null, ...decodedTexts];
    const entry = `${JSON.stringify(header)}\n${toSafeJson(input)}`;
    // A UTF-16 code unit takes at most three bytes in UTF-8.
    this.reserveBytes(usedBytes + 3 * entry.length);
    this.recordOffsets.push(recordOffset);
    this.endOffsets.push(usedBytes + this.buffer.write(entry, usedBytes));
    return true;
  }

  toEncodedInputs(): EncodedInputs {
    const { buffer, recordOffsets, endOffsets } = this;
    return {
      bytes: new Uint8Array(buffer.buffer.transferToFixedLength(endOffsets.at(-1) ?? 0)),
      recordOffsets,
      endOffsets,
    };
  }

  private reserveBytes(byteCount: number): void {
    if (byteCount > this.buffer.length)
      this.buffer = Buffer.from(this.buffer.buffer.transferToFixedLength(Math.max(byteCount, 2 * this.buffer.length)));
  }
}
