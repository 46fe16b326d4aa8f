import type { Call } from '../calls/model.ts';
import { findPartitionPoint } from '../util/sorting.ts';
import { mayHaveIncompleteInput } from './evidence/input-completeness.ts';
import type { ScannedFile } from './scan/scanned-file.ts';

/** Returns whether the scan found that the input of `call` is complete and does not match `ScanOptions.inputPattern`. */
export function isExcludedByScan(call: Call): boolean {
  if (mayHaveIncompleteInput(call) || call.notices.some(({ hasRewrittenInput }) => hasRewrittenInput)) return false;
  const { inputMatchOffsets } = call.context.file as ScannedFile;
  return inputMatchOffsets[findPartitionPoint(inputMatchOffsets, (offset) => offset >= call.offset)] !== call.offset;
}
