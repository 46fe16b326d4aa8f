import type { Remedy } from '../../analysis/hooks/remedies.ts';
import type { AuditResult } from '../../audit/audit.ts';
import type { Finding, Severity } from '../../audit/finding.ts';
import { summarizeError } from '../../calls/decisive-line.ts';
import {
  asCode,
  asIdentifier,
  type Blocks,
  createEntry,
  createFold,
  createList,
  createSection,
  createSentence,
  joinText,
  type Section,
  type TextStyle,
} from '../../document/blocks.ts';
import { keepFirstBlocks } from '../../document/folding.ts';
import { shortenCallId } from '../../history/find-by-id.ts';
import { getHookName } from '../../hooks/name.ts';
import { formatCount, formatCountWithNoun, formatNameList } from '../../util/format.ts';
import { formatPositionCitation } from '../calls/call-messages.ts';
import { formatHookNames } from './hook-names.ts';

export const SEVERITY_STYLES: Record<Severity, TextStyle> = { error: 'bad', warning: 'warning', note: 'dim' };

const MAX_FINDING_COUNT = 4;

export function buildFindingEntry({
  severity,
  check,
  file,
  line,
  hook,
  message,
  fix,
  calls,
  acceptance,
}: Finding): Section {
  const lastCall = calls?.at(-1);
  const title = [
    `${acceptance ? 'accepted' : severity} ${check}`,
    hook && [': ', asCode(getHookName(hook)), ` on ${hook.event}`],
  ];
  return createEntry(
    { title, style: acceptance ? 'accent' : SEVERITY_STYLES[severity], source: { file, line } },
    createSentence([
      message,
      lastCall && [
        ' Most recent call: ',
        asIdentifier(shortenCallId(lastCall.id)),
        ', at ',
        formatPositionCitation(lastCall),
      ],
    ]),
    createSentence(acceptance ? [`Reason: ${acceptance.reason} (see `, { citation: acceptance }, ')'] : `Fix: ${fix}`),
  );
}

const MAX_HOOK_NAME_COUNT = 3;
const MAX_MESSAGE_WIDTH = 200;

/**
 * Builds one entry per cause. An entry quotes the error output of its last failure if `showsMessage` is set, and cites
 * that failure if `showsCitation` is set.
 */
export function buildRemedyBlocks(
  remedies: readonly Remedy[],
  maxCount: number,
  { showsMessage = false, showsCitation = true } = {},
): Blocks {
  return keepFirstBlocks(remedies, maxCount, 'cause', (remedy) => {
    const { hooks, faultCount, totalFaultCount, lastFault, likelyCause, fix } = remedy;
    const { message } = lastFault.failure;
    const hasOtherFaults = totalFaultCount > faultCount;
    const overflowText = hooks.length > MAX_HOOK_NAME_COUNT && ` and ${hooks.length - MAX_HOOK_NAME_COUNT} more`;
    const title = [
      hooks.length > 1 ? 'Hooks ' : 'Hook ',
      joinText(
        hooks.slice(0, MAX_HOOK_NAME_COUNT).map((hook) => asCode(formatHookNames([{ hook }]))),
        ', ',
      ),
      overflowText,
      ': ',
      formatCountWithNoun(faultCount, 'failure'),
      hasOtherFaults && ` with this cause (and ${formatCount(totalFaultCount - faultCount)} with another)`,
    ];
    return createEntry(
      { title, style: 'warning' },
      createSentence(`Likely cause${hooks.length > 1 ? ', for each hook' : ''}: ${likelyCause}`),
      showsMessage &&
        remedy.quotedLine === undefined &&
        lastFault.cause === 'non-blocking-exit' &&
        message !== undefined &&
        message !== '' &&
        createSentence([
          'Last message: ',
          { singleLine: asCode(summarizeError(message)), maxWidth: MAX_MESSAGE_WIDTH },
        ]),
      createSentence(`Fix: ${fix}`),
      showsCitation &&
        createSentence([
          hasOtherFaults ? 'Last failure with this cause: ' : 'Last failure: ',
          formatPositionCitation(lastFault.notice),
        ]),
    );
  });
}

/**
 * Builds the blocks for an audit result. An accepted finding about a hook is shown here only with `--expand`, because
 * the hook table already shows it.
 */
export function buildAuditBlocks({
  findings,
  acceptedFindings,
  uncheckedHooks,
  unusedAcceptances,
}: AuditResult): Blocks {
  const [notes = [], errorsAndWarnings = []] = [true, false].map((isNote) =>
    findings.filter(({ severity }) => (severity === 'note') === isNote),
  );
  const checkNames = formatNameList([...new Set(notes.map(({ check }) => check))]);
  return [
    createSection(
      'Findings in the settings',
      keepFirstBlocks(errorsAndWarnings, MAX_FINDING_COUNT, 'finding', buildFindingEntry),
      notes.length > 0 &&
        createFold(`${formatCountWithNoun(notes.length, 'note')} (low severity): ${checkNames}`, () =>
          notes.map(buildFindingEntry),
        ),
      acceptedFindings.map((finding) => (finding.hook ? undefined : buildFindingEntry(finding))),
      unusedAcceptances.map(({ check, file, line }) =>
        createSentence([
          { citation: { file, line } },
          ` accepts ${check}, but there is no such finding. You can remove that entry.`,
        ]),
      ),
    ),
    createFold(undefined, () => [
      createSection('Accepted findings', acceptedFindings.filter(({ hook }) => hook).map(buildFindingEntry)),
      createSection(
        'Hooks whose command could not be checked',
        createList(
          uncheckedHooks.map(({ hook, reason }) => [
            asCode(getHookName(hook)),
            ` on ${hook.event}: ${reason}. See `,
            { citation: hook.source },
          ]),
        ),
      ),
    ]),
  ];
}
