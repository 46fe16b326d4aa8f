import { type Call, VERDICTS } from '../../calls/model.ts';
import { createSentence } from '../../document/blocks.ts';
import type { Filter } from '../../history/filter.ts';
import { getSelectedVerdicts } from '../../history/select-calls.ts';
import { formatCountWithNoun, formatTime } from '../../util/format.ts';
import { CAUSE_LABELS, STOP_SOURCE_LABELS } from '../../views/calls/call-messages.ts';
import { GATE_LABELS } from '../../views/calls/gate-messages.ts';
import { getRiskLabel } from './risk-labels.ts';
import { VERDICT_PHRASES } from './verdict-labels.ts';

export const NO_MATCH_MESSAGE = createSentence('Nothing matches. Esc clears the filter.', 'accent');

function formatLabels(valuesByName: Record<string, string | readonly string[] | undefined>): string[] {
  return Object.entries(valuesByName).flatMap(([name, value]) => (value ? `${name} ${[value].flat().join(', ')}` : []));
}

/**
 * Formats the count and the verdicts of `calls`, such as "7 calls that ran ungated". A verdict that `filter` selects is
 * omitted if no call has it, unless `calls` is empty.
 */
export function formatListedCallCount(calls: readonly Call[], filter: Filter): string {
  const selectedVerdicts = getSelectedVerdicts(filter);
  const callCountText = formatCountWithNoun(calls.length, 'call');
  if (selectedVerdicts.length === VERDICTS.length) return `${callCountText} with or without a hook failure`;
  const listedVerdicts = selectedVerdicts.filter((verdict) => calls.some((call) => call.verdict === verdict));
  const verdicts = listedVerdicts.length > 0 ? listedVerdicts : selectedVerdicts;
  const phrases = verdicts.map((verdict) => VERDICT_PHRASES[verdict]).join(' or ');
  return `${callCountText} that ${phrases.replace('ran ungated or may', 'ran or may')}`;
}

/** Returns labels for the filters that the `x` key resets, excluding the verdict. */
export function formatFaultFilters({
  causes,
  hooks,
  grep,
  gates,
  risks,
  outcomes,
  stoppedBy,
  files,
}: Filter): string[] {
  return formatLabels({
    file: files,
    cause: causes?.map((cause) => CAUSE_LABELS[cause]),
    hook: hooks,
    'hook record:': gates?.map((gate) => GATE_LABELS[gate]),
    risk: risks?.map(getRiskLabel),
    outcome: outcomes,
    'stopped by': stoppedBy?.map((stopSource) => STOP_SOURCE_LABELS[stopSource]),
    grep: grep?.source,
  });
}

/** Returns labels for the scope filters, which apply to every screen and cannot be changed by a key. */
export function formatScopeFilters({ since, until, projects, sessions, tools, modes }: Filter): string[] {
  const [from, to] = [since, until].map((time) => (time === undefined ? undefined : formatTime(time)));
  return formatLabels({ since: from, until: to, project: projects, session: sessions, tool: tools, mode: modes });
}

/** Returns labels for every command-line filter, so that a filtered result is not mistaken for a complete one. */
export function formatAllFilters(filter: Filter): string[] {
  return [
    ...formatLabels({ 'calls that': filter.verdicts?.map((verdict) => VERDICT_PHRASES[verdict]).join(' or ') }),
    ...formatFaultFilters(filter),
    ...formatScopeFilters(filter),
  ];
}
