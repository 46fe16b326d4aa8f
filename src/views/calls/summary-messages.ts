import { countFileChanges, listFileChangeCalls } from '../../analysis/file-changes.ts';
import type { Call, Verdict } from '../../calls/model.ts';
import type { TextStyle } from '../../document/blocks.ts';
import { type Coverage, countSessions, countVerdicts, isConclusive } from '../../history/coverage.ts';
import { FINDING_VERDICTS, type Filter, hasCallFilter, narrowsScope, selectsAnyVerdict } from '../../history/filter.ts';
import type { ScannedHistory } from '../../history/scan/scan.ts';
import type { Selection } from '../../history/select-calls.ts';
import { type SelectionEvidence, selectCalls } from '../../history/select-calls.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';
import { STOP_SOURCE_LABELS, VERDICT_QUALIFIERS } from './call-messages.ts';
import { formatFileAnswer, formatFileUncheckedSentences, selectsOnlyByFile } from './file-messages.ts';
import { GATE_QUALIFIERS } from './gate-messages.ts';
import { formatEmptyScopeAnswer, formatUncheckedSentence } from './unchecked-messages.ts';

export function getAnswerStyle({ findings, coverage }: Selection): TextStyle {
  return findings.length > 0 ? 'bad' : isConclusive(coverage) ? 'strong' : 'warning';
}

/** Returns how many calls in `selection` ran after their hook failed. A negative answer adds what was not checked. */
export function formatListAnswer(selection: Selection): string {
  const { findings, coverage, filter } = selection;
  if (coverage.calls === 0 && findings.length === 0) return formatEmptyScopeAnswer(coverage, narrowsScope(filter));
  const uncheckedSentence = findings.length === 0 && formatUncheckedSentence(coverage);
  return [formatUngatedSentence(selection), uncheckedSentence].filter(Boolean).join(' ');
}

/** Returns how many calls were checked, such as "33 calls checked" or "30 of 33 calls could be checked", followed by `purpose`. */
export function formatCheckedCount({ checkedCalls, calls }: Coverage, purpose = ''): string {
  const totalText = formatCountWithNoun(calls, 'call');
  return checkedCalls < calls
    ? `${formatCount(checkedCalls)} of ${totalText} could be checked${purpose}`
    : `${totalText} checked${purpose}`;
}

function formatUngatedSentence({ findings, coverage, filter }: Selection): string {
  const ungatedCalls = findings.filter((call) => call.verdict === 'ungated');
  const unresolvedCount = findings.length - ungatedCalls.length;
  const callNoun = hasCallFilter(filter) ? 'matching call' : 'call';
  const { skippedCalls } = coverage;
  const skippedClause =
    skippedCalls > 0 ? `, ignoring skipped hooks that failed on ${formatCountWithNoun(skippedCalls, 'call')}` : '';
  // With these filters, `checkedCalls` counts the calls that were checked for the filter, not for a hook failure.
  const checkedText = asksForSelection(filter)
    ? `${formatCountWithNoun(coverage.calls, 'call')} read`
    : formatCheckedCount(coverage, coverage.checkedCalls < coverage.calls ? ' for a hook failure' : '');
  const scopeText = `${formatCountWithNoun(coverage.sessions, 'session')} (${checkedText}${skippedClause})`;
  if (ungatedCalls.length > 0) {
    const subject = formatCountWithNoun(ungatedCalls.length, callNoun);
    const unresolvedClause = unresolvedCount > 0 ? `; ${formatCount(unresolvedCount)} more may have run` : '';
    const sessionCountPrefix = coverage.sessions === 1 ? '' : `${formatCount(countSessions(ungatedCalls))} of `;
    return `${subject} ran ungated in ${sessionCountPrefix}${scopeText}: a hook failed and ${ungatedCalls.length === 1 ? 'the call' : 'they'} ran anyway${unresolvedClause}.`;
  }
  const unresolvedClause =
    unresolvedCount > 0
      ? `, but ${formatCountWithNoun(unresolvedCount, callNoun)} may have: a hook failed and the outcome is not recorded`
      : '';
  return `No ${callNoun} is known to have run ungated, that is, after its hook failed, in ${scopeText}${unresolvedClause}.`;
}

/** Returns whether `filter` asks for other calls than those that ran after their hook failed. */
function asksForSelection(filter: Filter): boolean {
  return Boolean(filter.verdicts || selectsAnyVerdict(filter));
}

/**
 * Returns the opening sentences of `list`: the answer to the question that the filter asks, what could not be checked,
 * and any ungated calls that the answer does not mention. `gapSentence` replaces the sentence that names every gap.
 */
export function formatListSummary(
  selection: Selection,
  gapSentence = formatUncheckedSentence(selection.coverage),
): { text: string; style: TextStyle; countsFindings?: boolean }[] {
  const { filter, coverage, findings, calls } = selection;
  const style = getAnswerStyle(selection);
  if (coverage.calls === 0) return [{ text: formatListAnswer(selection), style }];
  const uncheckedTexts = filter.files && !filter.verdicts ? formatFileUncheckedSentences(selection) : [gapSentence];
  const uncheckedLines = uncheckedTexts.flatMap((text) => (text ? [{ text, style: 'warning' as const }] : []));
  const ungatedLine = { text: formatUngatedSentence(selection), style, countsFindings: true };
  if (!asksForSelection(filter)) {
    const listingText = `Listing ${formatCountWithNoun(calls.length, 'call')}, whether or not a hook failed.`;
    return [ungatedLine, ...uncheckedLines, ...(filter.all ? [{ text: listingText, style: 'plain' as const }] : [])];
  }
  const unlistedPrefix = calls.some(({ verdict }) => FINDING_VERDICTS.includes(verdict)) ? '' : 'Not listed here: ';
  return [
    {
      text: formatSelectionAnswer(selection),
      style: isConclusive(coverage) ? 'strong' : 'warning',
    },
    ...uncheckedLines,
    ...(findings.length > 0 ? [{ ...ungatedLine, text: `${unlistedPrefix}${ungatedLine.text}` }] : []),
  ];
}

/** Returns the sentence that counts the selected calls. `fileSubject` replaces the list of requested paths. */
export function formatSelectionAnswer(selection: Selection, fileSubject?: string): string {
  if (selectsOnlyByFile(selection)) return formatFileAnswer(selection, fileSubject);
  const { calls, sessions } = selection.coverage;
  return `Found ${formatSelectionDescription(selection)}, out of ${formatCountWithNoun(calls, 'call')} in ${formatCountWithNoun(sessions, 'session')}.`;
}

/** Returns a description of the selected calls, such as "2 calls with a high risk, stopped by a hook". */
export function formatSelectionDescription(selection: Selection): string {
  const { filter, calls } = selection;
  const { verdicts, risks, gates, outcomes, stoppedBy } = filter;
  const { certain, possible: possibleCount, stopped } = countFileChanges(listFileChangeCalls(selection));
  const changeVerb = stopped === 0 ? 'changed' : certain > 0 ? 'changed or tried to change' : 'tried to change';
  const definiteCount = calls.length - possibleCount;
  const qualifiers = [
    verdicts?.map((verdict) => VERDICT_QUALIFIERS[verdict]).join(' or '),
    filter.files && `that ${changeVerb} ${filter.files.join(' or ')}`,
    risks &&
      `with ${risks.map((name) => (/^(?:high|medium|low)$/.test(name) ? `a ${name} risk` : `the risk ${name}`)).join(' or ')}`,
    gates?.map((gate) => GATE_QUALIFIERS[gate]).join(' or '),
    outcomes && `whose outcome is ${outcomes.map((outcome) => `"${outcome}"`).join(' or ')}`,
    stoppedBy && `stopped by ${stoppedBy.map((stopSource) => STOP_SOURCE_LABELS[stopSource]).join(' or ')}`,
    !verdicts && !selectsAnyVerdict(filter) && 'with or without a hook failure',
    possibleCount > 0 &&
      `and ${formatCount(possibleCount)}${definiteCount > 0 ? ' more' : ''} that possibly changed it`,
  ];
  const callCountText = formatCountWithNoun(definiteCount, 'call');
  return `${callCountText} ${qualifiers.filter(Boolean).join(', ')}`.trimEnd();
}

/**
 * Returns a hint if `--grep` matches only calls of other verdicts. Without the hint, the empty list would be read as an
 * all-clear.
 */
export function formatOtherVerdictsHint(
  { filter, calls }: Selection,
  history: ScannedHistory,
  inputs: SelectionEvidence,
): string | undefined {
  if (!filter.grep || calls.length > 0 || (filter.all && !filter.verdicts)) return undefined;
  const otherCalls = selectCalls(history, { ...filter, verdicts: undefined, all: true }, inputs).calls;
  return formatOtherVerdictCounts(otherCalls, filter.verdicts ? '--all in place of --verdict' : '--all');
}

/** Returns the count of `otherCalls` for each verdict. `listingHint` names the option or key that lists those calls. */
export function formatOtherVerdictCounts(otherCalls: readonly Call[], listingHint: string): string | undefined {
  const countTexts = Object.entries(countVerdicts(otherCalls)).flatMap(([verdict, count]) =>
    count > 0 ? `${formatCount(count)} ${VERDICT_QUALIFIERS[verdict as Verdict]}` : [],
  );

  return otherCalls.length > 0
    ? `${formatCountWithNoun(otherCalls.length, 'other call matches', 'other calls match')} (${countTexts.join(', ')}); ${listingHint} lists them.`
    : undefined;
}
