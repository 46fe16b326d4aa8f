import type { RecordFields } from './fields.ts';
import { isGateEvent } from './gate-events.ts';
import { hashField, hashText } from './hash.ts';
import { asText } from './json.ts';
import { getObjectItems } from './scanner/field-table.ts';

/** A record whose parent has not been found. */
export interface Orphan {
  line: number;
  parentHash: number;
}

/** The parent links between the records in one range of a file. UUIDs are stored as hashes. */
export interface ChainSegment {
  uuids: number[];
  orphans: Orphan[];
  /** The line number of the first record that has a UUID, or 0 if there is none. */
  firstLine: number;
  /** The line number of the first transcript message whose `parentUuid` was removed or cleared, or 0 if there is none. */
  firstUnlinkedLine: number;
  /** Whether a gate's notice has an absent, null or empty `parentUuid`, which shows that the export retains notices. */
  hasUnlinkedNotice: boolean;
}

/** The number of preceding records searched for a parent. The parent is nearly always the previous record. */
const MAX_PARENT_LOOKBACK_COUNT = 200;
/** Up to this number of orphans, one native search per orphan is faster than one set lookup per UUID. */
const MAX_LINEAR_SEARCH_ORPHAN_COUNT = 64;
const EMPTY_STRING_HASH = hashText('');

/**
 * Adds the UUID of `record` to `segment`, and adds an orphan if its parent is not a recent record. In a file with no
 * records removed, every parent is present.
 */
export function addToChain(segment: ChainSegment, record: RecordFields, line: number): void {
  const { uuids } = segment;
  const parentHash = hashField(record.parentUuid);
  let hasParent = false;
  const lookbackCount = parentHash === 0 ? 0 : Math.min(MAX_PARENT_LOOKBACK_COUNT, uuids.length);
  for (let distance = 1; !hasParent && distance <= lookbackCount; distance++)
    hasParent = uuids[uuids.length - distance] === parentHash;
  // The lookup comes first because the hash of a real UUID can collide with `EMPTY_STRING_HASH`.
  const isUnlinked = !hasParent && (parentHash === 0 || parentHash === EMPTY_STRING_HASH);
  if (isUnlinked) addUnlinkedRecord(segment, record, line);
  const uuid = hashField(record.uuid);
  if (uuid === 0) return;
  // Claude Code does not write every progress record that it creates, so the parent of one may be absent.
  if (!hasParent && !isUnlinked && record.type !== 'progress') segment.orphans.push({ line, parentHash });
  segment.firstLine ||= line;
  uuids.push(uuid);
}

/** Updates `segment` for a `record` whose `parentUuid` is absent, null or empty. */
function addUnlinkedRecord(segment: ChainSegment, record: RecordFields, line: number): void {
  // A headless log has `session_id`, and never has `parentUuid`.
  if (record.sessionId === undefined && record.session_id !== undefined) return;
  const { type } = record;
  if (type !== 'user' && type !== 'assistant')
    segment.hasUnlinkedNotice ||= isGateEvent(asText(record.attachment?.hookEvent) ?? '');
  // Claude Code writes null for the root of a chain. A tool result follows its call, so it is never a root.
  else if (record.parentUuid !== null || hasToolResult(record)) segment.firstUnlinkedLine ||= line;
}

function hasToolResult({ message }: RecordFields): boolean {
  return getObjectItems(message?.content).some(({ type }) => type === 'tool_result');
}

/** Returns the `orphans` whose parent is in none of `uuidLists`. */
export function filterUnresolvedOrphans(orphans: Orphan[], uuidLists: Int32Array[]): Orphan[] {
  if (orphans.length <= MAX_LINEAR_SEARCH_ORPHAN_COUNT)
    return orphans.filter(({ parentHash }) => !uuidLists.some((uuidList) => uuidList.includes(parentHash)));
  const missingParentHashes = new Set(orphans.map(({ parentHash }) => parentHash));
  for (const uuidList of uuidLists) {
    for (let index = 0; index < uuidList.length; index++) missingParentHashes.delete(uuidList[index] as number);
  }
  return orphans.filter(({ parentHash }) => missingParentHashes.has(parentHash));
}
