import { getCharCode } from '../../util/char-code.ts';
import { copyLowBytes, LOW_BYTES_LENGTH, lowBytes } from '../../util/low-bytes.ts';

/** Each keyword has two or more lower-case ASCII characters. Matching is case-insensitive. */
interface KeywordOwner {
  keywords: readonly string[];
}

/** An occurrence of one of the keywords of `owner`. */
export interface KeywordMatch<Owner> {
  owner: Owner;
  offset: number;
}

interface KeywordEntry<Owner> {
  keyword: string;
  owners: Owner[];
  /** The rolling hash at the end of `keyword`, and the mask of the bits that `keyword` determines. */
  hash: number;
  hashMask: number;
}

/** The rolling hash covers this many characters. It has the low five bits of each, which do not depend on case. */
const HASH_CHARACTER_COUNT = 6;
function updateHash(hash: number, charCode: number): number {
  return ((hash << 5) | (charCode & 31)) & 0x3fffffff;
}
/** A slot is selected by the last three characters. */
const SLOT_MASK = 0x7fff;

/** Finds the keywords of many rules in one pass. A single regular expression of all keywords is ten times slower. */
export class KeywordIndex<Owner extends KeywordOwner> {
  /** The index in `buckets` for each slot. A value of 0 means no keyword. */
  private readonly slots = new Uint16Array(SLOT_MASK + 1);
  private readonly buckets: KeywordEntry<Owner>[][] = [[]];
  /** For each slot, a bit for each value of the hash's fourth last character with which a keyword can end there. */
  private readonly slotFilters = new Int32Array(SLOT_MASK + 1);
  /** The index in `lowBytes` and the hash at each character that passes `slotFilters`. */
  private readonly candidateIndexes = new Int32Array(LOW_BYTES_LENGTH);
  private readonly candidateHashes = new Int32Array(LOW_BYTES_LENGTH);
  /** The hash at the end of the previous chunk. */
  private hash = 0;

  constructor(owners: readonly Owner[]) {
    const ownersByKeyword = new Map<string, Owner[]>();
    for (const owner of owners)
      for (const keyword of owner.keywords) ownersByKeyword.getOrInsert(keyword, []).push(owner);
    for (const [keyword, keywordOwners] of ownersByKeyword) this.addKeyword(keyword, keywordOwners);
  }

  /** Returns the keyword occurrences in `text`, ordered by their end offsets. */
  findMatches(text: string): KeywordMatch<Owner>[] {
    const matches: KeywordMatch<Owner>[] = [];
    for (let chunkOffset = 0; chunkOffset < text.length; chunkOffset += LOW_BYTES_LENGTH) {
      const chunkLength = copyLowBytes(text, chunkOffset);
      const candidateCount = this.findCandidates(chunkLength);
      for (let index = 0; index < candidateCount; index++) {
        const hash = this.candidateHashes[index] as number;
        for (const entry of this.buckets[this.slots[hash & SLOT_MASK] as number] as KeywordEntry<Owner>[]) {
          if ((hash & entry.hashMask) !== entry.hash) continue;
          const offset = chunkOffset + (this.candidateIndexes[index] as number) + 1 - entry.keyword.length;
          if (hasKeywordAt(text, offset, entry.keyword))
            for (const owner of entry.owners) matches.push({ owner, offset });
        }
      }
    }
    return matches;
  }

  /** Stores the candidates among the first `chunkLength` bytes of `lowBytes`, and returns their count. */
  private findCandidates(chunkLength: number): number {
    const chunk = lowBytes;
    const slotMask = SLOT_MASK;
    const { slotFilters, candidateIndexes, candidateHashes } = this;
    let { hash } = this;
    let candidateCount = 0;
    for (let index = 0; index < chunkLength; index++) {
      hash = updateHash(hash, chunk[index] as number);
      candidateIndexes[candidateCount] = index;
      candidateHashes[candidateCount] = hash;
      // An addition is twice as fast as an unpredictable branch. A shift uses only the low five bits of its count.
      candidateCount += ((slotFilters[hash & slotMask] as number) >>> (hash >> 15)) & 1;
    }
    this.hash = hash;
    return candidateCount;
  }

  private addKeyword(keyword: string, owners: Owner[]): void {
    let [hash, hashMask] = [0, 0];
    for (let index = Math.max(0, keyword.length - HASH_CHARACTER_COUNT); index < keyword.length; index++) {
      hash = updateHash(hash, keyword.charCodeAt(index));
      hashMask = updateHash(hashMask, 31);
    }
    const entry = { keyword, owners, hash, hashMask };
    // A two-character keyword can follow any character, so it is added to the slot for each of them.
    for (let slot = hash & SLOT_MASK; slot <= SLOT_MASK; slot += hashMask + 1) {
      this.slots[slot] ||= this.buckets.push([]) - 1;
      this.buckets[this.slots[slot] as number]?.push(entry);
      (this.slotFilters[slot] as number) |= keyword.length > 3 ? 1 << (hash >> 15) : -1;
    }
  }
}

function hasKeywordAt(text: string, offset: number, keyword: string): boolean {
  if (offset < 0) return false;
  for (let index = keyword.length - 1; index >= 0; index--) {
    const charCode = getCharCode(text, offset + index);
    if ((charCode >= 65 && charCode <= 90 ? charCode + 32 : charCode) !== keyword.charCodeAt(index)) return false;
  }
  return true;
}
