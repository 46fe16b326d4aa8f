import { type Call, VERDICTS, type Verdict } from '../../calls/model.ts';
import type { StopSource } from '../../calls/result-status.ts';
import { asVerbatim, joinText, type Text } from '../../document/blocks.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';
import { VERDICT_STYLES } from '../../views/calls/call-messages.ts';

/** The predicate for each verdict. It follows a call count, in the singular or the plural. */
export const VERDICT_PHRASES: Record<Verdict, string> = {
  ungated: 'ran ungated',
  unresolved: 'may have run ungated',
  caught: 'did not run after a hook failed',
  blind: 'could not be checked',
  clear: 'had no recorded hook failure',
};

/** The label of each verdict in a row. A clear call has no label, so that the other calls are prominent. */
const VERDICT_LABELS: Record<Verdict, string> = {
  ungated: 'ungated',
  unresolved: 'may have run',
  caught: 'stopped',
  blind: 'could not be checked',
  clear: '',
};

/** The label of each stop source in a row. None is wider than the widest verdict label. */
const STOP_LABELS: Record<StopSource, string> = {
  hook: 'stopped by a hook',
  'failing-closed': 'stopped by a hook',
  'deny-rule': 'stopped by a rule',
  'no-permission': 'stopped: not allowed',
  user: 'stopped by the user',
  'auto-mode': 'stopped by auto mode',
  validation: 'stopped: bad input',
  'permission-system': 'stopped',
};

/** Returns the label of `call` in a list. A call that was stopped is labelled as such, even if its verdict is clear. */
export function formatOutcomeLabel({ verdict, outcome, stoppedBy }: Call): string {
  const isStopped = verdict === 'caught' || (verdict === 'clear' && outcome === 'stopped');
  return isStopped ? STOP_LABELS[stoppedBy ?? 'permission-system'] : VERDICT_LABELS[verdict];
}

/** Returns the label that precedes the tool name of `call`, followed by `separator`. A clear call has neither. */
export const formatVerdictPrefix = ({ verdict }: Call, separator = '  '): Text =>
  verdict !== 'clear' && [asVerbatim(VERDICT_LABELS[verdict].toUpperCase(), VERDICT_STYLES[verdict]), separator];

/** Returns the non-zero `counts` of every verdict except `clear`, such as "2 ran ungated". */
export function formatNotableCounts(counts: Record<Verdict, number>): Text[] {
  return VERDICTS.filter((verdict) => verdict !== 'clear' && counts[verdict] > 0).map((verdict) =>
    asVerbatim(`${formatCount(counts[verdict])} ${VERDICT_PHRASES[verdict]}`, VERDICT_STYLES[verdict]),
  );
}

/** Returns the total of `counts` and its notable verdicts, such as "40 calls: 2 ran ungated". */
export function formatVerdictTotals(counts: Record<Verdict, number>): Text {
  const callCount = VERDICTS.reduce((sum, verdict) => sum + counts[verdict], 0);
  const notableCounts = formatNotableCounts(counts);
  return [
    formatCountWithNoun(callCount, 'call'),
    notableCounts.length > 0 ? [': ', joinText(notableCounts, ', ')] : callCount > 0 && ', no hook failure recorded',
  ];
}
