import { GAPS, type Gap } from '../../calls/verdicts/gaps.ts';
import type { Coverage, UncheckedCounts } from '../../history/coverage.ts';
import type { UncheckedReason } from '../../history/match.ts';
import { capitalizeFirstLetter, formatCount, formatCountWithNoun } from '../../util/format.ts';

/** The phrase that explains each reason in a message. */
export const UNCHECKED_LABELS: Record<UncheckedReason, string> = {
  blind: 'hook results not recorded',
  'no-time': 'time not recorded',
  'no-project': 'project not recorded',
  'no-tool': 'tool name not recorded',
  'no-mode': 'permission mode not recorded',
  'no-input': 'input not recorded',
  'truncated-input': 'input truncated',
  'oversized-command': 'command too long or too deeply nested to parse',
  'unparsed-command': 'shell syntax not understood',
  'unlisted-changes': 'a command such as git reset --hard or git pull did not list the files it changed',
  'code-mode': 'calls made by Code Mode JavaScript are not read',
  'unknown-gate': 'no record of whether a hook ran',
  'unknown-outcome': 'no record of whether the call ran',
  'unknown-stop-source': 'source of the denial not recorded',
  'unknown-hook': 'name of the failed hook not recorded',
  'grep-timeout': '--grep timed out; remove its lookarounds and backreferences',
  'possible-timeout': 'a timeout may have gone unrecorded',
  'not-searched': 'only in telemetry, which list --all --grep searches',
};

/** Returns each gap in `blindReasons` with its label and call count, most frequent first. */
export function listBlindReasons(blindReasons: Coverage['blindReasons']): { label: string; callCount: number }[] {
  return Object.entries(blindReasons)
    .map(([gap, callCount]) => ({ label: GAPS[gap as Gap].label, callCount }))
    .sort((a, b) => b.callCount - a.callCount);
}

/** Returns the main reason why `blindCount` calls are blind. `blindReasons` may count other calls as well. */
function formatBlindReason(blindCount: number, blindReasons: Coverage['blindReasons'] = {}): string {
  const reasons = listBlindReasons(blindReasons);
  const [mainReason] = reasons;
  if (mainReason && reasons.length === 1) return mainReason.label;
  const countsSameCalls = reasons.reduce((sum, { callCount }) => sum + callCount, 0) === blindCount;
  return mainReason && countsSameCalls ? `most often because ${mainReason.label}` : UNCHECKED_LABELS.blind;
}

/** Returns a clause such as "3 calls could not be checked (input not recorded)", or undefined if there are none. */
export function formatUncheckedCalls(
  counts: UncheckedCounts & Partial<Pick<Coverage, 'blindReasons'>>,
): string | undefined {
  const { uncheckedCalls, uncheckedReasons, blindReasons } = counts;
  if (uncheckedCalls === 0) return undefined;
  const entries = Object.entries(uncheckedReasons).sort(([, a], [, b]) => b - a);
  const reasonTexts = entries.map(
    ([reason, count]) =>
      `${reason === 'blind' ? formatBlindReason(count, blindReasons) : UNCHECKED_LABELS[reason as UncheckedReason]}${entries.length > 1 ? `: ${formatCount(count)}` : ''}`,
  );
  return `${formatCountWithNoun(uncheckedCalls, 'call')} could not be checked (${reasonTexts.join('; ')})`;
}

/** Returns a clause about the subagents whose transcripts were not among the files read, or false if there are none. */
export function formatMissingSubagents({ missingCalls, missingSubagents }: Coverage): string | false {
  const subjects = [
    missingCalls > 0 && formatCountWithNoun(missingCalls, 'subagent call'),
    missingSubagents > 0 && formatCountWithNoun(missingSubagents, 'background subagent'),
  ].filter(Boolean);
  return subjects.length > 0 && `no transcript was found for ${subjects.join(', plus an unknown number from ')}`;
}

/** Returns one clause for each kind of data in `coverage` that was left unchecked. */
function listUncheckedClauses(coverage: Coverage): string[] {
  const formatClause = (count: number, singular: string, plural: string, predicate: string) =>
    count > 0 && `${formatCountWithNoun(count, singular, plural)} ${predicate}`;
  return [
    formatUncheckedCalls(coverage),
    coverage.calls > 0 &&
      coverage.checkedCalls + coverage.uncheckedCalls === 0 &&
      'no call has a timestamp to compare with the time range',
    formatMissingSubagents(coverage),
    formatClause(
      coverage.untiedRuns,
      'failed or cancelled hook run',
      'failed or cancelled hook runs',
      'could not be matched to a call',
    ),
    coverage.possibleLosses > coverage.unlinkedFiles && 'damaged lines may hide a call',
    formatClause(coverage.unlinkedFiles, 'file', 'files', 'may be missing records'),
    formatClause(coverage.unreadableFiles, 'path', 'paths', 'could not be read'),
    formatClause(coverage.ignoredFiles, 'path', 'paths', 'contained no transcript'),
    formatClause(coverage.unknownFilterValues, 'filter value matches', 'filter values match', 'no known name'),
  ].filter((clause) => typeof clause === 'string');
}

/** Calls without a transcript are the main gap only if they outnumber the unchecked calls by this factor. */
const MISSING_CALL_FACTOR = 10;

/** Returns one sentence for each kind of data in `coverage` that was left unchecked, starting with the main gap. */
export function listUncheckedSentences(coverage: Coverage): string[] {
  const mainClause =
    coverage.missingCalls > MISSING_CALL_FACTOR * coverage.uncheckedCalls && formatMissingSubagents(coverage);
  return listUncheckedClauses(coverage)
    .toSorted((a, b) => Number(b === mainClause) - Number(a === mainClause))
    .map((clause) => `${capitalizeFirstLetter(clause)}.`);
}

/** Returns a sentence that says what was left unchecked and why, or undefined if nothing was. */
export function formatUncheckedSentence(coverage: Coverage): string | undefined {
  const clauses = listUncheckedClauses(coverage);
  return clauses.length > 0 ? `${capitalizeFirstLetter(clauses.join('; '))}.` : undefined;
}

/** Completes `answer`, a clause that reports no finding, with what was left unchecked and a period. */
export function qualifyNegativeAnswer(answer: string, coverage: Coverage): string {
  const clauses = listUncheckedClauses(coverage);
  return clauses.length > 0 ? `${answer}, but ${clauses.join('; ')}.` : `${answer}.`;
}

/** Returns the answer for a scope without calls. `isFiltered` is true if a filter narrows the scope. */
export function formatEmptyScopeAnswer(coverage: Coverage, isFiltered: boolean): string {
  const answer = `No calls ${isFiltered ? 'pass the filters' : 'were found'}, so nothing was checked.`;
  const uncheckedSentence = formatUncheckedSentence(coverage);
  return uncheckedSentence ? `${answer} ${uncheckedSentence}` : answer;
}
