import type { RecordFields } from './fields.ts';
import { hashField } from './hash.ts';

/** A `compact_boundary` record. */
export interface Compaction {
  line: number;
  /** The UUID hash of the first earlier record that the compaction preserved, or 0 if it preserved none. */
  headHash: number;
}

/**
 * Returns the compaction that `record` marks, if Claude Code may have deleted the records before it. It does that
 * only in headless and SDK sessions, with `CLAUDE_CODE_TRANSCRIPT_LOCAL_GC`.
 */
export function decodeCompaction(record: RecordFields, line: number): Compaction | undefined {
  if (record.subtype !== 'compact_boundary' || !record.sessionId || record.forkedFrom || record.entrypoint === 'cli')
    return undefined;
  return { line, headHash: hashField(record.compactMetadata?.preservedSegment?.headUuid) };
}
