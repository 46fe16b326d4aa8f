import type { Damage } from '../../calls/model.ts';
import { maySpanRecords } from '../../transcript/damage.ts';
import { type ChainSegment, filterUnresolvedOrphans, type Orphan } from '../../transcript/parent-chain.ts';
import { findPartitionPoint } from '../../util/sorting.ts';

/**
 * The maximum number of lines between a damaged line and a record whose missing parent is attributed to that damage.
 */
const MAX_DAMAGE_DISTANCE_LINES = 100;

/** The parent links between the records of one file, merged from the ranges that were read. */
export class FileChain {
  private readonly uuidSegments: Int32Array[] = [];
  private orphans: Orphan[] = [];
  private firstLine = 0;
  private firstUnlinkedLine = 0;
  private hasUnlinkedNotice = false;

  addSegment(segment: ChainSegment, precedingLineCount: number): void {
    const { uuids, orphans, firstLine, firstUnlinkedLine, hasUnlinkedNotice } = segment;
    if (uuids.length > 0) this.uuidSegments.push(new Int32Array(uuids));
    for (const { line, parentHash } of orphans) this.orphans.push({ line: line + precedingLineCount, parentHash });
    if (firstLine > 0) this.firstLine ||= firstLine + precedingLineCount;
    if (firstUnlinkedLine > 0) this.firstUnlinkedLine ||= firstUnlinkedLine + precedingLineCount;
    this.hasUnlinkedNotice ||= hasUnlinkedNotice;
  }

  /** Returns the first line that shows that notices may have been removed from the file, with the reason. */
  findFilteringEvidence(damage: Damage[]): Pick<Damage, 'line' | 'reason' | 'linkProblem'> | undefined {
    const [line, ...otherLines] = this.findOrphanLines(damage);
    if (line !== undefined) {
      const otherLinesClause = otherLines.length > 0 ? `, nor are the parents of ${otherLines.length} more` : '';
      const reason = `the parent of this record is not in the file${otherLinesClause}, so hook records may be missing too`;
      return { line, reason, linkProblem: 'missing-parent' };
    }
    if (this.firstUnlinkedLine === 0 || this.hasUnlinkedNotice) return undefined;
    const reason = 'this record has no parentUuid, so it is unknown whether the file still has its hook records';
    return { line: this.firstUnlinkedLine, reason, linkProblem: 'no-parent-field' };
  }

  /**
   * Returns the lines whose parent record is missing, unless the parent precedes the file or is explained by `damage`.
   */
  private findOrphanLines(damage: Damage[]): number[] {
    this.orphans = filterUnresolvedOrphans(this.orphans, this.uuidSegments);
    const missingParentsByDamage = new Map<Damage, Set<number>>();
    const isExplainedByDamage = ({ line, parentHash }: Orphan) => {
      const precedingDamage = damage[findPartitionPoint(damage, (entry) => entry.line > line) - 1];
      const endLine = precedingDamage ? precedingDamage.line + precedingDamage.lineCount : 0;
      if (!precedingDamage || endLine <= this.firstLine || line >= endLine + MAX_DAMAGE_DISTANCE_LINES) return false;
      const missingParents = (missingParentsByDamage.get(precedingDamage) ?? new Set()).add(parentHash);
      missingParentsByDamage.set(precedingDamage, missingParents);
      // Without this limit, one damaged line would explain every missing parent in a filtered file.
      return missingParents.size <= precedingDamage.lineCount || maySpanRecords(precedingDamage);
    };
    return this.orphans
      .filter((orphan) => orphan.line > this.firstLine && !isExplainedByDamage(orphan))
      .map(({ line }) => line);
  }
}
