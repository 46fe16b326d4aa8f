import type { HookExpectation } from '../../analysis/hooks/expected-hooks.ts';
import { type HookHealth, type HookRow, isUnhealthy } from '../../analysis/hooks/hook-health.ts';
import type { Outage } from '../../analysis/hooks/outages.ts';
import type { Finding } from '../../audit/finding.ts';
import {
  asCode,
  asStyled,
  asVerbatim,
  type Blocks,
  type Column,
  createFieldList,
  createSentence,
  joinText,
  type Text,
} from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { CAUSE_LABELS } from '../../views/calls/call-messages.ts';
import { buildFindingEntry, buildRemedyBlocks, SEVERITY_STYLES } from '../../views/hooks/finding-blocks.ts';
import { formatHealthSentences } from '../../views/hooks/hook-messages.ts';
import { MIN_HOOK_NAME_WIDTH } from '../../views/hooks/hook-names.ts';
import { createHookColumns } from '../../views/hooks/hook-table.ts';
import {
  buildExpectationSection,
  buildHooksBlocks,
  formatHookCoverageSentences,
  formatNoSettingsSentence,
} from '../../views/hooks/hooks-document.ts';
import { buildOutageEntry, buildOutageSummaryBlocks } from '../../views/hooks/outage-blocks.ts';
import { Review, type ReviewQuery, useReviewResult } from '../components/review.tsx';
import { createCallsLink, createEntries, type ListEntry, type ListLayout } from '../entries.ts';
import { formatShortTime } from '../row-table.ts';

/** The maximum number of outages in a hook's details. Every outage also has its own row. */
const MAX_OUTAGE_COUNT = 5;

const OUTAGE_COLUMNS: Column<Outage>[] = [
  { title: 'Hook', minWidth: MIN_HOOK_NAME_WIDTH, getCell: ({ hook }) => asCode(hook, 'strong') },
  { title: 'Event', dropPriority: 3, getCell: ({ event }) => event },
  {
    title: 'Cause',
    minWidth: 15,
    dropPriority: 2,
    getCell: ({ causes }) => causes.map((cause) => CAUSE_LABELS[cause]).join(', '),
  },
  { title: 'From', getCell: ({ startTime }) => asVerbatim(formatShortTime(startTime)) },
  {
    title: 'To',
    dropPriority: 1,
    getCell: ({ endTime, isOngoing }) =>
      isOngoing ? asStyled('bad', 'no success since') : asVerbatim(formatShortTime(endTime)),
  },
  createCountColumn('Ran ungated', ({ ungatedCallCount }) => ungatedCallCount),
];
const EXPECTATION_COLUMNS: Column<HookExpectation>[] = [
  { title: 'Hook', minWidth: MIN_HOOK_NAME_WIDTH, getCell: ({ name }) => asCode(name, 'strong') },
  createCountColumn('Calls with no record of it', ({ callsMissingHook }) => callsMissingHook.length),
];
const FINDING_COLUMNS: Column<Finding>[] = [
  { title: 'Severity', getCell: ({ severity }) => asStyled(SEVERITY_STYLES[severity], severity) },
  { title: 'Check', getCell: ({ check }) => asStyled('strong', check) },
  { title: 'Finding', minWidth: 20, getCell: ({ message }) => message },
];

const queryHooks: ReviewQuery = function* ({ history }, source) {
  const health = yield* source.analyzeHooks(history);
  return {
    title: 'Failures by hook',
    summary: [
      createSentence(formatHealthSentences(health).join(' '), isUnhealthy(health) ? 'bad' : 'strong'),
      createSentence(joinText([formatNoSettingsSentence(health), ...formatHookCoverageSentences(health)]), 'dim'),
    ],
    listEntries: (layout) => createHookEntries(health, source.evidence, layout),
    buildFullOutput: () => buildHooksBlocks(health, source.evidence, true),
  };
};

/** Renders the failing hooks, their outages and the findings of the settings audit. */
export function HooksScreen() {
  return <Review {...useReviewResult(queryHooks)} />;
}

function createHookEntries(
  { rows, outages, expectations, audit, remedies }: HookHealth,
  evidence: Evidence,
  layout: ListLayout,
): ListEntry[] {
  return [
    createEntries(layout, 'Hooks', rows, createHookColumns(rows, true), (row) => ({
      ...createCallsLink(`Failures of ${row.hook}`, () => row.calls),
      key: [
        row.event,
        row.command ?? row.hook,
        row.configuredEntry?.source.file,
        row.configuredEntry?.source.line,
      ].join(),
      hasFault: row.faults.length > 0,
      citation: row.configuredEntry?.source,
      position: row.faults.at(-1)?.notice,
      buildDetails: () => buildHookDetails(row, remedies),
    })),
    createEntries(layout, 'Outages (consecutive failures of one hook)', outages, OUTAGE_COLUMNS, (outage) => ({
      ...createCallsLink(`Outage of ${outage.hook}`, () => outage.calls),
      key: [outage.hook, outage.event, outage.startTime].join(),
      hasFault: true,
      position: outage.faults[0]?.notice,
      buildDetails: () => buildOutageEntry(outage, evidence),
    })),
    createEntries(layout, 'Expected hooks', expectations, EXPECTATION_COLUMNS, (expectation) => ({
      ...createCallsLink(`Calls with no record of ${expectation.name}`, () => expectation.callsMissingHook),
      key: expectation.name,
      hasFault: expectation.callsMissingHook.length > 0,
      position: expectation.lastNotice,
      buildDetails: () => buildExpectationSection(expectation, evidence),
    })),
    createEntries(layout, 'Findings in the current settings', audit?.findings ?? [], FINDING_COLUMNS, (finding) => ({
      ...createCallsLink(
        finding.check,
        () => finding.calls ?? rows.find((row) => row.findings.includes(finding))?.calls ?? [],
      ),
      key: [finding.check, finding.file, finding.line, finding.message].join(),
      citation: finding,
      buildDetails: () => buildFindingEntry(finding),
    })),
  ].flat();
}

/** Returns the details of `row`: its latest outages, its findings and every column, since a narrow list omits some. */
function buildHookDetails(row: HookRow, remedies: HookHealth['remedies']): Blocks {
  const columns = createHookColumns([row], true).slice(1);
  return [
    createSentence(asCode(row.command ?? row.hook, 'strong')),
    row.outages.slice(-MAX_OUTAGE_COUNT).map(buildOutageSummaryBlocks),
    buildRemedyBlocks(
      remedies.filter(({ hooks }) => hooks.includes(row.hook)),
      1,
    ),
    createFieldList(...columns.map(({ title, getCell }): [string, Text] => [title, getCell(row)])),
    row.findings.map(buildFindingEntry),
  ];
}
