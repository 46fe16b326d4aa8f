import { getEventProjectName } from '../../analysis/groups.ts';
import type { HookFault } from '../../analysis/hooks/hook-records.ts';
import type { Outage } from '../../analysis/hooks/outages.ts';
import type { ScriptChange } from '../../analysis/hooks/script-changes.ts';
import { summarizeError } from '../../calls/decisive-line.ts';
import type { Call } from '../../calls/model.ts';
import {
  asCode,
  type Blocks,
  createEntry,
  createFieldList,
  createFold,
  createSentence,
  type Section,
  type Text,
} from '../../document/blocks.ts';
import type { SelectionEvidence } from '../../history/select-calls.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { formatCountWithNoun, formatNameList, formatTime } from '../../util/format.ts';
import { createDescendingComparator } from '../../util/sorting.ts';
import { formatPositionCitation } from '../calls/call-messages.ts';
import { formatCallMention } from '../calls/call-table.ts';
import { formatCausePhrase, formatOutageSummary } from './hook-messages.ts';

/** The maximum width of a quoted message or command. Longer text does not help to diagnose an outage. */
const MAX_QUOTE_WIDTH = 200;
const MAX_OUTAGE_COUNT = 2;

/**
 * Sorts `outages` with gate outages first, then ongoing ones, then by descending ungated call count and fault count.
 */
export function sortOutagesBySeverity(outages: readonly Outage[]): Outage[] {
  const getSortKey = ({ event, isOngoing, ungatedCallCount, faults }: Outage) => [
    +isGateEvent(event),
    +isOngoing,
    ungatedCallCount,
    faults.length,
  ];
  return outages.toSorted(createDescendingComparator(getSortKey));
}

const getOutageStyle = ({ isOngoing, ungatedCallCount }: Outage) =>
  isOngoing || ungatedCallCount > 0 ? 'bad' : 'warning';

/** Returns the citation of `position` in parentheses, so that it cannot be read as part of the preceding text. */
const formatReference = (position: Parameters<typeof formatPositionCitation>[0]): Text => [
  ' (see ',
  formatPositionCitation(position),
  ')',
];

/** Returns the fold summary for `foldedOutages`, which follow `visibleCount` visible outages. */
export function formatOutageFoldSummary(foldedOutages: readonly Pick<Outage, 'event'>[], visibleCount: number): string {
  const gateCount = foldedOutages.filter(({ event }) => isGateEvent(event)).length;
  const otherCount = foldedOutages.length - gateCount;
  const parts = [
    visibleCount > 0 && `details of ${visibleCount === 1 ? 'this outage' : 'these outages'}`,
    gateCount > 0 && formatCountWithNoun(gateCount, 'more outage'),
    otherCount > 0 &&
      `${formatCountWithNoun(otherCount, 'outage of a hook that does', 'outages of hooks that do')} not check tool calls`,
  ];
  return formatNameList(parts.filter((part) => part !== false));
}

/** Builds one line for each of the most severe gate outages, or an entry for every outage if `isExpanded` is set. */
export function buildOutageBlocks(outages: readonly Outage[], inputs: SelectionEvidence, isExpanded: boolean): Blocks {
  const sortedOutages = sortOutagesBySeverity(outages);
  const gateOutages = sortedOutages.filter(({ event }) => isGateEvent(event));
  const visibleOutages = (gateOutages.length > 0 ? gateOutages : sortedOutages).slice(
    0,
    isExpanded ? 0 : MAX_OUTAGE_COUNT,
  );
  return [
    visibleOutages.map(buildOutageSummaryBlocks),
    createFold(formatOutageFoldSummary(sortedOutages.slice(visibleOutages.length), visibleOutages.length), () =>
      sortedOutages.map((outage) => buildOutageEntry(outage, inputs)),
    ),
  ];
}

const truncateQuote = (text: Text): Text => ({ singleLine: text, maxWidth: MAX_QUOTE_WIDTH });

/** Builds the summary of `outage`. It includes the error of a hook outside the gate, since such a hook has no remedy. */
export function buildOutageSummaryBlocks(outage: Outage): Blocks {
  const { message } = (outage.faults[0] as HookFault).failure;
  const errorText = !isGateEvent(outage.event) &&
    message && [' Its error: ', truncateQuote(asCode(summarizeError(message)))];
  return createSentence([formatOutageSummary(outage), errorText], getOutageStyle(outage));
}

export function buildOutageEntry(outage: Outage, inputs: SelectionEvidence): Section {
  const { precedingCall, precedingEdit } = outage;
  const { notice, failure } = outage.faults[0] as HookFault;
  const formatCitedCall = (call: Call | undefined): Text =>
    call && [truncateQuote(formatCallMention(call, inputs)), formatReference(call)];
  const failureText = failure.message
    ? truncateQuote(asCode(summarizeError(failure.message)))
    : `it ${formatCausePhrase(failure.cause)}`;
  return createEntry(
    { title: formatOutageSummary(outage), style: getOutageStyle(outage) },
    createFieldList(
      [
        'First failure',
        [notice.context.session.cwd && `in ${getEventProjectName(notice)}: `, failureText, formatReference(notice)],
      ],
      ['Last call before it', precedingCall && [formatCitedCall(precedingCall), '. It may be unrelated.']],
      ['Last hook edit', formatCitedCall(precedingEdit)],
      ['Script', outage.scriptChange && formatScriptChange(outage.scriptChange)],
      ['Ended', formatOutageEnd(outage)],
    ),
  );
}

function formatScriptChange({ path, isUnreadable, noticeBefore, noticeAfter }: ScriptChange): Text {
  const changeText = isUnreadable ? 'was removed or became unreadable' : 'changed';
  return [
    asCode(path),
    ` ${changeText} between ${formatTime(noticeBefore.time)} and ${formatTime(noticeAfter.time)}`,
    formatReference(noticeAfter),
  ];
}

export function formatOutageEnd({ nextPass, isOngoing }: Outage): Text {
  if (!nextPass)
    return isOngoing
      ? 'No successful run has been recorded since.'
      : 'No successful run followed, and the hook is not active in the settings that were read.';
  const timeClause = `by ${formatTime(nextPass.time)}`;
  return nextPass.basis === 'recorded'
    ? [`${timeClause}, when it ran successfully`, formatReference(nextPass.notice)]
    : [
        `${timeClause}, when a call had no recorded failure, which does not show that the cause was fixed`,
        formatReference(nextPass.call),
      ];
}
