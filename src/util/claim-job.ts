/** Returns true if the calling thread is the first to claim the job at `jobIndex`. `claimFlags` is in shared memory. */
export function claimJob(claimFlags: Int32Array, jobIndex: number): boolean {
  return Atomics.exchange(claimFlags, jobIndex, 1) === 0;
}
