import { hasReleaseFeature } from '../../transcript/releases.ts';
import { findPartitionPoint } from '../../util/sorting.ts';
import type { Call, Damage, Position } from '../model.ts';
import type { RecordStore } from '../store/record-store.ts';
import type { Findings } from './findings.ts';

/**
 * Adds a gap to each call that may be missing a notice. This applies if the call's file was filtered, or if a damaged
 * line contains the call's id, lies between the call and its result, or was a notice that applies to other calls. A
 * call that has an intact copy in another file gets no gap.
 */
export function markDamagedCalls(
  calls: Call[],
  { damage, filteredFiles, intactCopies }: RecordStore,
  findings: Findings,
): void {
  const possibleNotices = damage.filter((entry) => entry.mayBeNotice).sort((a, b) => a.line - b.line);
  if (possibleNotices.length === 0 && filteredFiles.size === 0) return;
  const damageByFile = Map.groupBy(possibleNotices, (entry) => entry.file);
  const damageByCallId = Map.groupBy(possibleNotices, (entry) => entry.callId);
  const multiCallDamage = possibleNotices.filter(({ lostNoticeKind }) => lostNoticeKind);
  const unreliableFiles = new Set([...filteredFiles.keys(), ...multiCallDamage.map(({ file }) => file)]);
  const intactCalls = new Set([...intactCopies].flatMap(([file, copies]) => (unreliableFiles.has(file) ? [] : copies)));
  const hasDamageBetween = ({ context }: Position, startLine: number, endLine: number) => {
    const entries = damageByFile.get(context.file) ?? [];
    const entry = entries[findPartitionPoint(entries, ({ line, lineCount }) => line + lineCount > startLine)];
    return entry !== undefined && entry.line <= endLine;
  };

  const damagedFiles = new Set([...damageByFile.keys(), ...filteredFiles.keys()]);
  const damagedSessionIds = new Set(multiCallDamage.map(({ precedingEnvelope }) => precedingEnvelope?.session));
  const candidateCalls = calls.filter(
    ({ context, lastContext }) =>
      damagedFiles.has(context.file) ||
      (lastContext !== context && damagedFiles.has(lastContext.file)) ||
      damagedSessionIds.has(context.session.id),
  );
  const isAffected = createAffectedCallPredicate(multiCallDamage, candidateCalls);

  for (const call of candidateCalls) {
    const files = [call.context.file, call.lastContext.file];
    if (!(files.some((file) => damagedFiles.has(file)) || isAffected(call)) || intactCalls.has(call)) continue;
    const { result, line } = call;
    if (!result) continue;
    const isDamaged =
      result.context.file === call.context.file
        ? hasDamageBetween(call, Math.min(line, result.line), Math.max(line, result.line))
        : hasDamageBetween(call, line, Number.POSITIVE_INFINITY) || hasDamageBetween(result, 0, result.line);
    if (isDamaged || isAffected(call) || damageByCallId.get(call.id)?.some(({ file }) => files.includes(file)))
      findings.addGap(call, 'damaged-line');
    else if (call.notices.length === 0 && files.some((file) => filteredFiles.has(file)))
      findings.addGap(call, 'filtered-file');
  }
}

/** Returns a predicate for the calls to which a damaged notice may have applied. `damage` is sorted by line number. */
function createAffectedCallPredicate(damage: Damage[], calls: Call[]): (call: Call) => boolean {
  if (damage.length === 0) return () => false;
  const indexLastByFile = (entries: Damage[]) => new Map(entries.map((entry) => [entry.file, entry]));
  const firstErrorByFile = indexLastByFile(damage.filter(({ lostNoticeKind }) => lostNoticeKind !== 'async').reverse());
  const lastAsyncByFile = indexLastByFile(damage.filter(({ lostNoticeKind }) => lostNoticeKind !== 'error'));
  // Errors and async responses apply across a session and its subagents, whose files can be ordered only by time.
  const callsByFile = Map.groupBy(
    calls.filter(({ context }) => firstErrorByFile.has(context.file) || lastAsyncByFile.has(context.file)),
    ({ context }) => context.file,
  );
  const errorsBySession = Map.groupBy(
    [...firstErrorByFile.values()].map(({ file, line, precedingEnvelope }) => ({
      precedingEnvelope,
      startTime: callsByFile.get(file)?.findLast((call) => call.line <= line)?.time || 0,
    })),
    ({ precedingEnvelope }) => precedingEnvelope?.session,
  );
  const asyncResponsesBySession = Map.groupBy(
    [...lastAsyncByFile.values()].map(({ file, line, precedingEnvelope }) => ({
      precedingEnvelope,
      endTime: callsByFile.get(file)?.find((call) => call.line > line)?.time || Number.POSITIVE_INFINITY,
    })),
    ({ precedingEnvelope }) => precedingEnvelope?.session,
  );
  return ({ context: { file, release, session, agent }, line, time }) => {
    if (line < (lastAsyncByFile.get(file)?.line ?? 0)) return true;
    if (
      agent &&
      asyncResponsesBySession
        .get(session.id)
        ?.some(({ precedingEnvelope, endTime }) => !precedingEnvelope?.agent && time < endTime)
    )
      return true;
    const isAfterError =
      line > (firstErrorByFile.get(file)?.line ?? line) ||
      errorsBySession
        .get(session.id)
        ?.some(({ precedingEnvelope, startTime }) => precedingEnvelope?.agent !== agent && time > startTime);
    return isAfterError === true && hasReleaseFeature(release, 'spawnFailureOnce');
  };
}
