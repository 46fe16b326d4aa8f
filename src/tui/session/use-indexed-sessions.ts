import { useCallback, useEffect, useRef, useState } from 'react';
import type { Session } from '../../calls/model.ts';
import { asVerbatim } from '../../document/blocks.ts';
import { useBrowser } from '../state/browser.ts';

const POLL_INTERVAL_MS = 100;
/** Replaces the text of a session that is being indexed. */
export const LOADING_TEXT = asVerbatim('loading…', 'dim');

/** `texts` are the unredacted texts that the caller will draw, which can also occur in other sessions. */
export type IndexPredicate = (session: Session, texts?: readonly string[]) => boolean;

/**
 * Returns a function that tells whether text from a session can be redacted without waiting for its secrets. For any
 * other session, it starts indexing in the background. The function is replaced while one is pending, so that the caller
 * renders again.
 */
export function useIndexedSessions(): IndexPredicate {
  const { redactor } = useBrowser();
  const [pollCount, setPollCount] = useState(0);
  const timerRef = useRef<NodeJS.Timeout>(undefined);
  useEffect(() => () => clearTimeout(timerRef.current), []);
  return useCallback(
    (session, texts) => {
      if (redactor?.secretFinder?.requestIndex(session, texts) !== false) return true;
      timerRef.current ??= setTimeout(() => {
        timerRef.current = undefined;
        setPollCount(pollCount + 1);
      }, POLL_INTERVAL_MS);
      return false;
    },
    [redactor, pollCount],
  );
}
