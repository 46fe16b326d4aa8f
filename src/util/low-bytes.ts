/** The maximum number of characters that `copyLowBytes` copies. */
export const LOW_BYTES_LENGTH = 2048;

/** The output buffer of `copyLowBytes`. A loop over a buffer is twice as fast as one that calls `charCodeAt`. */
export const lowBytes = Buffer.allocUnsafeSlow(LOW_BYTES_LENGTH);

/** Overwrites `lowBytes` with the low byte of each code unit of `text` from `offset` on. Returns the byte count. */
export function copyLowBytes(text: string, offset: number): number {
  return lowBytes.write(text.slice(offset, offset + LOW_BYTES_LENGTH), 'latin1');
}
