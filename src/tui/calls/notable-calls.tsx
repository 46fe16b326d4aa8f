import { type ReactNode, useMemo } from 'react';
import type { RiskyCall } from '../../analysis/risk-review.ts';
import { createSentence } from '../../document/blocks.ts';
import { hasHighRisk } from '../../history/call-risks.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { formatCount } from '../../util/format.ts';
import { createRiskyCallColumns } from '../../views/risks/risks-document.ts';
import { EntryList } from '../components/entry-list.tsx';
import { createEntries, describeCallEntry, useListLayout } from '../entries.ts';
import type { KeyHandlers } from '../keys.ts';
import { computeRiskReview } from '../risky-calls.ts';
import { createTimeColumn, type RowColumn } from '../row-table.ts';
import { createSessionEntries, listSessionRows } from '../session/session-rows.ts';
import { useBrowser } from '../state/browser.ts';
import { clampNumber } from '../state/scrolling.ts';
import { useJob } from '../state/use-job.ts';
import type { Query } from '../state/use-query.ts';
import { createCallListColumns } from './call-columns.ts';
import { formatRiskLabels } from './risk-labels.ts';

/** Returns the columns for `riskyCalls`. The hook record is omitted if it is unknown for every call. */
function createHighRiskColumns(riskyCalls: RiskyCall[], evidence: Evidence): RowColumn<RiskyCall>[] {
  const { project, risk, gate, action } = createRiskyCallColumns(evidence);
  return [
    createTimeColumn(riskyCalls, ({ call }) => call.time),
    project,
    { ...risk, minWidth: 25, getCell: ({ risks }) => formatRiskLabels(risks) },
    riskyCalls.some(({ call }) => call.gateState !== 'unknown') && gate,
    { ...action, preferredWidth: 100 },
  ];
}

/** Renders the first screen when no call ran ungated: high risks, stopped calls and the latest sessions. */
export function NotableCalls(props: { query: Query; keys: KeyHandlers; height: number; children: ReactNode }) {
  const { source, snapshot } = useBrowser();
  const { evidence } = source;
  const layout = useListLayout();
  const { height } = props;
  const maxRowCount = clampNumber(Math.floor(height / 6), 3, 8);
  const riskJob = useJob(useMemo(() => computeRiskReview(snapshot, source), [snapshot, source]));
  const entries = useMemo(() => {
    const highRiskCalls = riskJob.value?.review.riskyCalls.filter(({ risks }) => hasHighRisk(risks)) ?? [];
    const listedRiskyCalls = highRiskCalls.slice(0, maxRowCount);
    const stoppedCalls = snapshot.selection.calls.filter(
      (call) => call.verdict === 'caught' || call.stoppedBy === 'hook',
    );
    const latestStoppedCalls = stoppedCalls.slice(-maxRowCount).reverse();
    const sessions = listSessionRows(snapshot, 'time');
    const formatTitle = (name: string, { length }: unknown[], hint: string, visibleCount = maxRowCount) =>
      length > visibleCount ? `${name}: showing ${visibleCount} of ${formatCount(length)}; ${hint}` : name;
    return [
      ...createEntries(
        layout,
        formatTitle('High risks', highRiskCalls, 'press 5 for all'),
        listedRiskyCalls,
        createHighRiskColumns(listedRiskyCalls, evidence),
        ({ call }) => describeCallEntry('risky', call, evidence),
      ),
      ...createEntries(
        layout,
        formatTitle('Denied by a hook, or stopped after a hook failed', stoppedCalls, 'v lists more'),
        latestStoppedCalls,
        createCallListColumns(latestStoppedCalls, evidence, layout.width),
        (call) => describeCallEntry('stopped', call, evidence),
      ),
      ...createSessionEntries(
        layout,
        formatTitle('Latest sessions', sessions, 'press 2 for all', height),
        sessions.slice(0, height),
      ),
    ];
  }, [layout, riskJob.value, snapshot, evidence, maxRowCount, height]);
  const emptyMessage = createSentence('Nothing to list.', 'accent');
  return (
    <EntryList
      {...props}
      entries={entries}
      title={['Other notable calls, and the latest sessions']}
      progressLabel={riskJob.isLoading && 'working…'}
      emptyMessage={emptyMessage}
    />
  );
}
