import { getCharCode } from './char-code.ts';

const SAMPLE_COUNT = 8;

/** Returns a hash of the length of `text` and of a few of its characters. Different texts often have the same hash. */
export function hashTextSample(text: string): number {
  const { length } = text;
  let hash = length;
  const stride = (length / SAMPLE_COUNT + 1) | 0;
  for (let offset = length - 1; offset >= 0; offset -= stride)
    hash = Math.imul(hash ^ getCharCode(text, offset), 0x9e3779b1);
  return hash >>> 8;
}

/**
 * A direct-mapped cache for texts of which most occur only once. A `Map` is unsuitable, because V8 interns each string
 * that is looked up in one, which copies it to the old generation until the next full collection.
 */
export class TextCache<Value> {
  private readonly entries: ({ text: string; value: Value } | undefined)[];
  private readonly maxTextLength: number;

  constructor({ slotCount, maxTextLength }: { slotCount: number; maxTextLength: number }) {
    this.entries = new Array(slotCount);
    this.maxTextLength = maxTextLength;
  }

  get(text: string): Value | undefined {
    const entry = this.entries[hashTextSample(text) % this.entries.length];
    return entry?.text === text ? entry.value : undefined;
  }

  /** Replaces the entry in the slot of `text`. Does nothing if `text` is longer than `maxTextLength`. */
  set(text: string, value: Value): void {
    if (text.length <= this.maxTextLength) this.entries[hashTextSample(text) % this.entries.length] = { text, value };
  }
}
