import { asStyled, type Blocks, createList, createSection, type Text } from '../../document/blocks.ts';
import type { Coverage } from '../../history/coverage.ts';
import type { Selection } from '../../history/select-calls.ts';
import { RELEASES } from '../../transcript/releases.ts';
import { capitalizeFirstLetter, formatCount, formatCountWithNoun, formatTimeRange } from '../../util/format.ts';
import { formatGateCounts, formatUnwitnessedSessions } from './gate-messages.ts';
import { formatMissingSubagents, formatUncheckedCalls, listBlindReasons } from './unchecked-messages.ts';

/** Returns `coverage` as sentences. `isLimitation` is true for a sentence that describes what could not be checked. */
export function formatCoverageSentences(coverage: Coverage): { text: string; isLimitation: boolean }[] {
  const { calls, verdicts, releases, unlinkedFiles, skippedCalls, unverifiedReleases } = coverage;
  const timeRangeClause = coverage.from === undefined ? '' : `, ${formatTimeRange(coverage.from, coverage.to)}`;
  const releaseRange = releases.length > 1 ? `${releases[0]} to ${releases.at(-1)}` : releases[0];
  const blindReasons = listBlindReasons(coverage.blindReasons);
  const blindReasonTexts = blindReasons.map(({ label, callCount }) =>
    blindReasons.length > 1 ? `${label} (${formatCount(callCount)})` : label,
  );
  const missingClause = formatMissingSubagents(coverage);
  const damagedLineCount = coverage.damagedLines - unlinkedFiles;
  const fileProblems = [
    damagedLineCount > 0 && formatCountWithNoun(damagedLineCount, 'damaged line'),
    unlinkedFiles > 0 && `${formatCountWithNoun(unlinkedFiles, 'file')} that may be missing records`,
    coverage.unreadableFiles > 0 && `${formatCountWithNoun(coverage.unreadableFiles, 'path')} that could not be read`,
    coverage.ignoredFiles > 0 &&
      formatCountWithNoun(coverage.ignoredFiles, 'path without a transcript', 'paths without a transcript'),
  ].filter(Boolean);

  const sentences: [string | false, boolean][] = [
    [
      `Read ${formatCountWithNoun(calls, 'call')} in ${formatCountWithNoun(coverage.sessions, 'session')} from ${formatCountWithNoun(coverage.files, 'file')}${timeRangeClause}${releaseRange ? `, Claude Code ${releaseRange}` : ''}.`,
      false,
    ],
    [Object.values(coverage.gates).some(Boolean) && formatGateCounts(coverage), false],
    // The sentence about blind calls below gives their reasons in more detail.
    [coverage.uncheckedCalls > (coverage.uncheckedReasons.blind ?? 0) && `${formatUncheckedCalls(coverage)}.`, true],
    [formatUnwitnessedSessions(coverage), true],
    [
      verdicts.caught > 0 &&
        `For ${formatCountWithNoun(verdicts.caught, 'call')}, a hook failed but the call was stopped anyway (--verdict caught).`,
      false,
    ],
    [
      blindReasonTexts.length > 0 &&
        `Why ${formatCountWithNoun(coverage.blindCalls, 'call')} could not be checked for a hook failure: ${blindReasonTexts.join('; ')}.`,
      true,
    ],
    [missingClause && `${capitalizeFirstLetter(missingClause)}.`, true],
    [
      coverage.telemetryOnlyCalls > 0 &&
        `${formatCountWithNoun(coverage.telemetryOnlyCalls, 'call is', 'calls are')} known from telemetry alone, which does not name the hook and records a pass for an async hook, an ignored denial or a hook that fails with exit 0.`,
      true,
    ],
    [
      coverage.untiedRuns > 0 &&
        `${formatCountWithNoun(coverage.untiedRuns, 'failed or cancelled hook run')} could not be matched to a call. This happens if the hook checked an inline command of a skill that was loaded without the Skill tool, if the call was interrupted or denied, or if telemetry events are missing.`,
      true,
    ],
    [fileProblems.length > 0 && `Also found: ${fileProblems.join(', ')}.`, true],
    [
      coverage.otherAgentFiles > 0 &&
        `${formatCountWithNoun(coverage.otherAgentFiles, 'log of another coding tool was', 'logs of other coding tools were')} skipped; only Claude Code transcripts are read.`,
      false,
    ],
    [
      coverage.olderFiles > 0 &&
        `${formatCountWithNoun(coverage.olderFiles, 'file')} last changed before --since and ${coverage.olderFiles === 1 ? 'was' : 'were'} not read.`,
      false,
    ],
    [
      skippedCalls > 0 &&
        `Failures of ${coverage.skippedHooks.join(', ')} on ${formatCountWithNoun(skippedCalls, 'call')} are ignored because of --skip-hook or skipHooks.`,
      true,
    ],
    [
      unverifiedReleases.length > 0 &&
        `Claude Code ${unverifiedReleases.at(-1)} is newer than ${RELEASES.newestVerified}, the newest release that ungated was tested with, so some hook failures may go undetected.`,
      true,
    ],
  ];
  return sentences.flatMap(([text, isLimitation]) => (text ? [{ text, isLimitation }] : []));
}

/** Returns `coverage` without the counts that `formatUncheckedSentence` reports, so that they are not repeated. */
export function omitReportedGaps(coverage: Coverage): Coverage {
  const { blindReasons, blindCalls, uncheckedReasons } = coverage;
  const isBlindReported = Object.keys(blindReasons).length === 1 && uncheckedReasons.blind === blindCalls;
  return {
    ...coverage,
    uncheckedCalls: 0,
    blindReasons: isBlindReported ? {} : blindReasons,
    missingCalls: 0,
    missingSubagents: 0,
    unreadableFiles: 0,
    ignoredFiles: 0,
    damagedLines: coverage.damagedLines - coverage.unlinkedFiles,
    unlinkedFiles: 0,
  };
}

/** Returns `coverage` without the counts of calls that had a hook, for an answer that they do not qualify. */
export function omitGateCounts(coverage: Coverage): Coverage {
  return { ...coverage, gates: { seen: 0, configured: 0, none: 0, unknown: 0 } };
}

/** Returns the coverage to print below `selection`. Hook counts of all calls read do not qualify an answer about a file. */
export function getListCoverage({ coverage, filter }: Selection): Coverage {
  const remainingCoverage = omitReportedGaps(coverage);
  if (!filter.files || filter.verdicts || filter.gates) return remainingCoverage;
  return {
    ...omitGateCounts(remainingCoverage),
    blindReasons: {},
    verdicts: { ...coverage.verdicts, caught: 0 },
  };
}

/** Builds the "Coverage" section. `extraItems` are appended to the list and describe other inputs of the result. */
export function buildCoverageSection(coverage: Coverage | undefined, ...extraItems: Text[]): Blocks {
  const sentences = coverage ? formatCoverageSentences(coverage) : [];
  return createSection(
    'Coverage',
    createList([
      ...sentences.map(({ text, isLimitation }) => (isLimitation ? asStyled('warning', text) : text)),
      ...extraItems,
    ]),
  );
}
