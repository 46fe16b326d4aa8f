const INITIAL_CAPACITY = 256;

/**
 * A map whose keys are hashes from hash.ts, which are uniformly distributed and never 0. It uses linear probing in a
 * typed array. With a key for every call, a `Map` takes several times as long, mostly in cache misses and rehashing.
 */
export class HashTable<Value> {
  /** Each bucket is a hash, or 0 if the bucket is empty, followed by an index into `values`. */
  private buckets = new Int32Array(INITIAL_CAPACITY * 2);
  private readonly values: Value[] = [];

  get(hash: number): Value | undefined {
    const offset = this.findBucket(hash);
    return this.buckets[offset] === 0 ? undefined : this.values[this.buckets[offset + 1] as number];
  }

  set(hash: number, value: Value): void {
    const { buckets, values } = this;
    const offset = this.findBucket(hash);
    if (buckets[offset] === 0) {
      buckets[offset] = hash;
      buckets[offset + 1] = values.length;
    }
    values[buckets[offset + 1] as number] = value;
    // At most half of the buckets are used, which keeps probe sequences short.
    if (values.length * 4 > buckets.length) this.doubleCapacity();
  }

  /** Returns the offset of the bucket that contains `hash`, or of the empty bucket in which it belongs. */
  private findBucket(hash: number): number {
    const { buckets } = this;
    const offsetMask = buckets.length - 1;
    let offset = (hash << 1) & offsetMask;
    while (buckets[offset] !== hash && buckets[offset] !== 0) offset = (offset + 2) & offsetMask;
    return offset;
  }

  private doubleCapacity(): void {
    const previousBuckets = this.buckets;
    this.buckets = new Int32Array(previousBuckets.length * 2);
    for (let previousOffset = 0; previousOffset < previousBuckets.length; previousOffset += 2) {
      const hash = previousBuckets[previousOffset] as number;
      if (hash === 0) continue;
      const offset = this.findBucket(hash);
      this.buckets[offset] = hash;
      this.buckets[offset + 1] = previousBuckets[previousOffset + 1] as number;
    }
  }
}
