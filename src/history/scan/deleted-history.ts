import type { Damage } from '../../calls/model.ts';
import type { ReadSummary } from '../../transcript/read-records.ts';

/**
 * Detects a transcript whose records before a compaction were deleted. Such a file starts with the first record that
 * the compaction preserved, whose parent is missing, or with the compaction itself.
 */
export class DeletedHistoryDetector {
  evidence: Pick<Damage, 'line' | 'reason' | 'linkProblem'> | undefined;
  /** The UUID hash of the file's first record if its parent is missing, 0 if it is not, or undefined until it is read. */
  private firstOrphanHash: number | undefined;

  addRange({ chain, compactions }: ReadSummary, precedingLineCount: number): void {
    if (chain.uuids.length > 0)
      this.firstOrphanHash ??= chain.orphans[0]?.line === chain.firstLine ? chain.uuids[0] : 0;
    const compaction = compactions.find(
      ({ line, headHash }) => line + precedingLineCount === 1 || (headHash !== 0 && headHash === this.firstOrphanHash),
    );
    if (!compaction) return;
    this.evidence ??= {
      line: compaction.line + precedingLineCount,
      reason:
        'the records before this compaction are not in the file, so calls and hook records may be missing; CLAUDE_CODE_TRANSCRIPT_LOCAL_GC makes Claude Code delete them',
      linkProblem: 'missing-parent',
    };
  }
}
