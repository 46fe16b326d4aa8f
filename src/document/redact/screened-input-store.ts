import type { Call, TranscriptFile } from '../../calls/model.ts';
import type { CallPayload } from '../../transcript/payloads.ts';
import { findPartitionPoint } from '../../util/sorting.ts';
import type { ScreenedInput } from './redactor.ts';
import type { EncodedInputs, InputHeader } from './screened-inputs.ts';

/** Calls are printed in order of time, so the inputs of all concurrent sessions are retained at once, up to this size. */
const MAX_RETAINED_BYTES = 24 << 20;

interface FileInputs extends EncodedInputs {
  /** The indexes of the inputs that have not been read. */
  unreadIndexes: Set<number>;
}

/** Retains the screened inputs of each file until all of them have been read. */
export class ScreenedInputStore {
  private readonly inputsByFile = new Map<TranscriptFile, FileInputs>();
  private retainedBytes = 0;

  addInputs(file: TranscriptFile, inputs: EncodedInputs): void {
    const { length } = inputs.bytes;
    if (length === 0 || this.retainedBytes + length > MAX_RETAINED_BYTES) return;
    this.retainedBytes += length;
    this.inputsByFile.set(file, { ...inputs, unreadIndexes: new Set(inputs.recordOffsets.keys()) });
  }

  /** Returns the payload of `call`, or undefined if it must be read from its file. */
  readCall({ id, offset, context: { file } }: Call): (CallPayload & ScreenedInput) | undefined {
    const inputs = this.inputsByFile.get(file);
    if (!inputs) return undefined;
    const { bytes, recordOffsets, endOffsets, unreadIndexes } = inputs;
    const buffer = Buffer.from(bytes.buffer);
    // One record can contain several calls.
    for (
      let index = findPartitionPoint(recordOffsets, (start) => start >= offset);
      recordOffsets[index] === offset;
      index++
    ) {
      const start = endOffsets[index - 1] ?? 0;
      const headerEnd = buffer.indexOf(0x0a, start);
      const [callId, branch, ...decodedTexts]: InputHeader = JSON.parse(buffer.toString('utf8', start, headerEnd));
      if (callId !== id) continue;
      const json = buffer.toString('utf8', headerEnd + 1, endOffsets[index]);
      unreadIndexes.delete(index);
      if (unreadIndexes.size === 0) this.removeInputs(file, inputs);
      return { input: JSON.parse(json), branch: branch ?? undefined, json, decodedTexts };
    }
    return undefined;
  }

  private removeInputs(file: TranscriptFile, { bytes }: FileInputs): void {
    this.inputsByFile.delete(file);
    this.retainedBytes -= bytes.length;
    // Detaching the buffer frees it without waiting for a full garbage collection.
    bytes.buffer.transferToFixedLength(0);
  }
}
