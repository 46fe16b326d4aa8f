import type { HookExpectation } from '../../analysis/hooks/expected-hooks.ts';
import { type HookHealth, type HookRow, isUnhealthy } from '../../analysis/hooks/hook-health.ts';
import { type Blocks, createSection, createSentence, joinText } from '../../document/blocks.ts';
import { keepLastRows } from '../../document/folding.ts';
import { isConclusive } from '../../history/coverage.ts';
import type { SelectionEvidence } from '../../history/select-calls.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { formatCount, formatCountWithNoun, formatTime } from '../../util/format.ts';
import { buildCallTable } from '../calls/call-table.ts';
import { buildCoverageSection, omitGateCounts, omitReportedGaps } from '../calls/coverage-messages.ts';
import { buildAuditBlocks, buildRemedyBlocks } from './finding-blocks.ts';
import { formatHealthSentences } from './hook-messages.ts';
import { buildHookTable } from './hook-table.ts';
import { buildOutageBlocks } from './outage-blocks.ts';

const MAX_CALL_ROW_COUNT = 10;
const MAX_REMEDY_COUNT = 3;
const RECORDED_RUNS_CAVEAT = 'Claude Code does not record every successful run, so no failure rate can be computed.';
const SHARED_CALLS_CAVEAT = 'A call on which several hooks failed is counted in the row of each.';

/** Returns whether the "Ran ungated" column adds up to more than the number of ungated calls. */
function hasCallInSeveralRows(rows: readonly HookRow[]): boolean {
  const ungatedCalls = rows.flatMap(({ event, calls }) =>
    isGateEvent(event) ? calls.filter(({ verdict }) => verdict === 'ungated') : [],
  );
  return new Set(ungatedCalls).size < ungatedCalls.length;
}

/** Builds the blocks of the `hooks` command. If `isExpanded` is set, no column or detail is omitted. */
export function buildHooksBlocks(
  health: HookHealth,
  inputs: SelectionEvidence,
  isExpanded: boolean,
  sourceTable?: Blocks,
): Blocks {
  const { rows, outages, expectations, audit, coverage } = health;
  const hasTranscripts = coverage.files + coverage.olderFiles > 0;
  const [answer, ...details] = formatHealthSentences(health);
  const unreportedCoverage = omitGateCounts(omitReportedGaps(coverage));
  // `details` already gives the number of blind calls and their main reason.
  if (!isExpanded && coverage.uncheckedReasons.blind === coverage.blindCalls) unreportedCoverage.blindReasons = {};
  return [
    createSentence(answer, isUnhealthy(health) ? 'bad' : isConclusive(coverage) ? 'strong' : 'warning'),
    [...details, formatNoSettingsSentence(health)].map((text) => createSentence(text)),
    sourceTable,
    buildHookTable(rows, hasTranscripts, isExpanded),
    hasCallInSeveralRows(rows) && createSentence(SHARED_CALLS_CAVEAT, 'dim'),
    outages.length > 0 &&
      createSection(
        'Outages (consecutive failures of one hook), worst first',
        buildOutageBlocks(outages, inputs, isExpanded),
      ),
    createSection(
      'Causes and fixes',
      buildRemedyBlocks(health.remedies, MAX_REMEDY_COUNT, { showsMessage: true, showsCitation: isExpanded }),
    ),
    expectations.map((expectation) => buildExpectationSection(expectation, inputs)),
    audit && buildAuditBlocks(audit),
    buildCoverageSection(
      hasTranscripts ? unreportedCoverage : undefined,
      rows.some(({ faults }) => faults.length > 0) && RECORDED_RUNS_CAVEAT,
      ...formatHookCoverageSentences(health),
    ),
  ];
}

export function buildExpectationSection(expectation: HookExpectation, inputs: SelectionEvidence): Blocks {
  const { name, isKnown, observedCallCount, callsMissingHook, undecidedCallCount, lastNotice } = expectation;
  const sentences = [
    !isKnown && 'No PreToolUse hook of that name is configured or recorded, so it is expected on every call.',
    `${formatCountWithNoun(callsMissingHook.length, 'call has', 'calls have')} no record of this hook, and ${formatCount(observedCallCount)} ${observedCallCount === 1 ? 'has' : 'have'} one.`,
    undecidedCallCount > 0 &&
      `${formatCountWithNoun(undecidedCallCount, 'more call')} could not be checked, because the hook may not apply to the call or its record may be missing.`,
    lastNotice
      ? `Its last record is from ${formatTime(lastNotice.time)}.`
      : isKnown && 'No run of it is recorded. Claude Code records a successful run only if the hook prints something.',
  ];
  return createSection(
    `Expected hook: ${name}`,
    createSentence(joinText(sentences), callsMissingHook.length > 0 ? 'bad' : 'plain'),
    buildCallTable(callsMissingHook, inputs, { foldItems: keepLastRows(MAX_CALL_ROW_COUNT, 'call') }),
  );
}

export const formatNoSettingsSentence = ({ settings }: HookHealth): string | undefined =>
  settings
    ? undefined
    : 'No settings were read. To check them for mistakes, add for example --settings .claude/settings.json.';

/** Returns coverage sentences about the settings that were read and the findings that were accepted or skipped. */
export function formatHookCoverageSentences({ settings, rows, audit, skipped, coverage }: HookHealth): string[] {
  const hasTranscripts = coverage.files + coverage.olderFiles > 0;
  const fileCountText = settings && formatCountWithNoun(settings.files.length, 'settings file');
  const acceptedFindingsByFile = Map.groupBy(audit?.acceptedFindings ?? [], ({ acceptance }) => acceptance?.file);
  return [
    !hasTranscripts && 'No transcript was read, so nothing here says whether a hook has failed.',
    settings
      ? `Read ${fileCountText} with ${formatCountWithNoun(settings.hooks.length, 'active hook')}, as Claude Code ${settings.release} would load them now.`
      : rows.some(({ configuredEntry }) => configuredEntry) &&
        'The configuration shown is the one that each session recorded.',
    rows.some(({ userDirectory }) => userDirectory) &&
      settings &&
      "Hook scripts of a directory copied from another computer cannot be checked. Pass its projects' settings files with --settings.",
    hasTranscripts &&
      rows.some(({ standing, isObserved }) => standing === 'configured' && !isObserved) &&
      'A hook with no recorded run may still have run: Claude Code records nothing when a hook succeeds without output.',
    ...[...acceptedFindingsByFile].map(
      ([file, findings]) => `${file} accepts ${formatCountWithNoun(findings.length, 'finding')}.`,
    ),
    skipped.hooks.length > 0 &&
      `Skipped: ${skipped.hooks.join(', ')}, with ${formatCountWithNoun(skipped.faultCount, 'recorded failure')} and ${formatCountWithNoun(skipped.findingCount, 'finding')}.`,
  ].filter((sentence) => typeof sentence === 'string');
}
