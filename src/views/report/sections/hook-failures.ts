import { getToolEffect, type ToolEffect } from '../../../analysis/report/effect.ts';
import { type Blocks, createSection, createSentence, joinText } from '../../../document/blocks.ts';
import { computeTimeRange, hasCoverageGaps } from '../../../history/coverage.ts';
import { isGateEvent } from '../../../transcript/gate-events.ts';
import { formatCountWithNoun, formatTimeRange } from '../../../util/format.ts';
import { formatFailure, formatHookSubject } from '../../calls/call-messages.ts';
import { formatListAnswer } from '../../calls/summary-messages.ts';
import type { ReportData } from '../report-data.ts';

const MAX_FAULT_KIND_COUNT = 4;
const EFFECT_NOUNS: Record<ToolEffect, string> = {
  shell: 'shell command',
  write: 'file write',
  mcp: 'MCP call',
  other: 'other call',
  read: 'read',
};

export function buildHookFailuresSection(reportData: ReportData): Blocks {
  const { coverage } = reportData.selection;
  const isCoverageIncomplete = hasCoverageGaps(coverage);
  const detailSentences = [
    ...formatFindingSentences(reportData),
    formatOngoingFailures(reportData),
    coverage.from !== undefined && `The calls that were read span ${formatTimeRange(coverage.from, coverage.to)}.`,
    isCoverageIncomplete && 'Not everything could be checked, so more calls may have run ungated: see Coverage.',
  ];
  return createSection(
    'Hook failures',
    createSentence(joinText([formatListAnswer(reportData.selection), ...detailSentences])),
  );
}

/** Returns the sentence that names the gate hooks with an ongoing outage, or undefined if there are none. */
export function formatOngoingFailures({ health }: ReportData): string | undefined {
  const ongoingOutages = health.outages.filter((outage) => outage.isOngoing && isGateEvent(outage.event));
  const hookNames = [...new Set(ongoingOutages.map(({ hook }) => hook))];
  return hookNames.length > 0 ? `Hooks that were still failing when last seen: ${hookNames.join(', ')}.` : undefined;
}

function formatFindingSentences({ selection }: ReportData): string[] {
  const ungatedCalls = selection.findings.filter(({ verdict }) => verdict === 'ungated');
  if (ungatedCalls.length === 0) return [];
  const callsByEffect = Map.groupBy(ungatedCalls, ({ tool }) => getToolEffect(tool));
  const effectCountTexts = Object.entries(EFFECT_NOUNS).flatMap(([effect, noun]) => {
    const count = callsByEffect.get(effect as ToolEffect)?.length;
    return count ? formatCountWithNoun(count, noun) : [];
  });
  const faultGroups = Map.groupBy(
    ungatedCalls.flatMap((call) => [
      ...new Set(
        call.faults.map((fault) => `${formatHookSubject(fault.notice.hook)} ${formatFailure(fault, undefined)}`),
      ),
    ]),
    (description) => description,
  );
  const sortedFaultGroups = [...faultGroups].sort(([, a], [, b]) => b.length - a.length);
  const faultSentences = sortedFaultGroups
    .slice(0, MAX_FAULT_KIND_COUNT)
    .map(([description, { length }]) => `${description} (${formatCountWithNoun(length, 'call')}).`);
  if (sortedFaultGroups.length > MAX_FAULT_KIND_COUNT)
    faultSentences.push(
      `The Calls section has ${formatCountWithNoun(sortedFaultGroups.length - MAX_FAULT_KIND_COUNT, 'other kind', 'other kinds')} of failure.`,
    );
  const inferredCount = ungatedCalls.filter((call) => call.faults.every(({ basis }) => basis === 'inferred')).length;
  const { from, to } = computeTimeRange(ungatedCalls);
  const lastEffectText = effectCountTexts.pop();
  return [
    `${ungatedCalls.length === 1 ? 'It was' : 'They were'} ${effectCountTexts.length > 0 ? `${effectCountTexts.join(', ')} and ` : ''}${lastEffectText}${from === undefined ? '' : `, ${formatTimeRange(from, to)}`}.`,
    ...faultSentences,
    inferredCount > 0 ? `For ${formatCountWithNoun(inferredCount, 'call')} the failure is inferred, not recorded.` : '',
  ];
}
