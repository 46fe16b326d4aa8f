// A screening is the scan's finding that no built-in risk rule matches a call, with the conditions on which that finding
// depends. It is a small integer, so that it needs no allocation on either thread.
import { hashText } from '../transcript/hash.ts';
import type { Call } from './model.ts';

/** The call may have a risk, or the scan did not examine it. */
export const NOT_SCREENED = 0;
/** The call matches no trigger, so no rule was evaluated. */
export const NO_TRIGGER_BIT = 1;
/** The rules were evaluated without hook scripts, and none matched. */
export const NO_MATCH_BIT = 2;
/** A rule read the project directory, for which the scan substituted the call's working directory. */
export const ASSUMES_PROJECT_BIT = 4;

/** The bits above these flags are a Bloom filter of the paths that the call changes. */
const FLAG_BIT_COUNT = 3;
const FILTER_BIT_COUNT = 23;

/** Returns the bits that represent `path` in a screening. */
export function computePathBits(path: string): number {
  const hash = hashText(path);
  return ((1 << (hash % FILTER_BIT_COUNT)) | (1 << ((hash >>> 12) % FILTER_BIT_COUNT))) << FLAG_BIT_COUNT;
}

/** Returns the screening of the input that `call` executed. The scan does not see an input that a hook substituted. */
export const getScreening = (call: Call): number =>
  call.notices.some(({ hasRewrittenInput }) => hasRewrittenInput) ? NOT_SCREENED : call.screening;
