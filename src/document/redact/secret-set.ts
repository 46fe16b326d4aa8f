import { copyLowBytes, lowBytes } from '../../util/low-bytes.ts';

const MIN_SECRET_LENGTH = 8;
/** The number of trigrams in the first `MIN_SECRET_LENGTH` characters of a secret, which are its prefix. */
const PREFIX_TRIGRAM_COUNT = MIN_SECRET_LENGTH - 2;
const TRIGRAM_HASH_BITS = 14;
const MAX_OVERLAP_LENGTH = 64;

function hashTrigram(bytes: Uint8Array, index: number): number {
  const trigram = ((bytes[index] as number) << 16) | ((bytes[index + 1] as number) << 8) | (bytes[index + 2] as number);
  return Math.imul(trigram, 0x9e3779b1) >>> (32 - TRIGRAM_HASH_BITS);
}

function hashPrefix(bytes: Uint8Array, start: number): number {
  let hash = 0;
  for (let index = start; index < start + MIN_SECRET_LENGTH; index++)
    hash = (hash * 31 + (bytes[index] as number)) & 0x3ffffff;
  return hash;
}

/** An offset at which the hash of a secret's prefix occurs, and the lengths of the secrets with that hash. */
interface PrefixMatch {
  offset: number;
  lengths: Set<number>;
}

/** A set of secrets that finds all their occurrences in a text in one pass, with the Wu-Manber algorithm. */
export class SecretSet {
  private readonly secrets = new Set<string>();
  /** The distinct lengths of the secrets, keyed by the hash of their prefix. */
  private readonly lengthsByPrefixHash = new Map<number, Set<number>>();
  /** For the hash of the last trigram of a window, the distance to the next window that can be a prefix. */
  private shifts: Uint8Array | undefined;

  get size(): number {
    return this.secrets.size;
  }

  /** Iterates in insertion order. */
  values(): SetIterator<string> {
    return this.secrets.values();
  }

  has(secret: string): boolean {
    return this.secrets.has(secret);
  }

  add(secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH) return;
    this.secrets.add(secret);
    copyLowBytes(secret.slice(0, MIN_SECRET_LENGTH), 0);
    this.lengthsByPrefixHash.getOrInsertComputed(hashPrefix(lowBytes, 0), () => new Set()).add(secret.length);
    this.shifts ??= new Uint8Array(1 << TRIGRAM_HASH_BITS).fill(PREFIX_TRIGRAM_COUNT);
    for (let offset = 0; offset < PREFIX_TRIGRAM_COUNT; offset++) {
      const hash = hashTrigram(lowBytes, offset);
      this.shifts[hash] = Math.min(this.shifts[hash] as number, PREFIX_TRIGRAM_COUNT - 1 - offset);
    }
  }

  /** Returns every secret that occurs in `text`, including one inside another. */
  findAll(text: string): string[] {
    const secrets: string[] = [];
    for (const { offset, lengths } of this.findPrefixes(text)) {
      for (const length of lengths) {
        const substring = text.slice(offset, offset + length);
        if (this.secrets.has(substring)) secrets.push(substring);
      }
    }
    return secrets.length > 1 ? [...new Set(secrets)] : secrets;
  }

  /** Returns the longest secret at each offset of `text`, in order. A secret inside the previous one is omitted. */
  findMatches(text: string): { offset: number; secret: string }[] {
    const matches: { offset: number; secret: string }[] = [];
    let matchEnd = 0;
    for (const { offset, lengths } of this.findPrefixes(text)) {
      // A long repetitive secret would otherwise be compared at each of its own offsets.
      if (matchEnd - offset > MAX_OVERLAP_LENGTH) continue;
      let secret = '';
      for (const length of lengths) {
        if (length <= secret.length || offset + length <= matchEnd || offset + length > text.length) continue;
        const substring = text.slice(offset, offset + length);
        if (this.secrets.has(substring)) secret = substring;
      }
      if (!secret) continue;
      matches.push({ offset, secret });
      matchEnd = offset + secret.length;
    }
    return matches;
  }

  /** Returns the prefix matches in order. The hashes cover only the low byte of each character. */
  private findPrefixes(text: string): PrefixMatch[] {
    const matches: PrefixMatch[] = [];
    const { shifts } = this;
    if (!shifts) return matches;
    const chunk = lowBytes;
    for (let chunkOffset = 0, { length } = text; chunkOffset + MIN_SECRET_LENGTH <= length;) {
      const lastIndex = copyLowBytes(text, chunkOffset) - MIN_SECRET_LENGTH;
      let index = 0;
      while (index <= lastIndex) {
        const shift = shifts[hashTrigram(chunk, index + PREFIX_TRIGRAM_COUNT - 1)] as number;
        const lengths = shift === 0 && this.lengthsByPrefixHash.get(hashPrefix(chunk, index));
        if (lengths) matches.push({ offset: chunkOffset + index, lengths });
        index += shift || 1;
      }
      chunkOffset += index;
    }
    return matches;
  }
}
