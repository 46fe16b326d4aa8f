import { useMemo } from 'react';
import { type Blocks, createSentence } from '../../document/blocks.ts';
import { formatAllFilters } from '../calls/filter-labels.ts';
import { type ListEntry, type ListLayout, useListLayout } from '../entries.ts';
import type { KeyHandlers } from '../keys.ts';
import { renderFirstLines } from '../lines.ts';
import { type IndexPredicate, useIndexedSessions } from '../session/use-indexed-sessions.ts';
import type { Snapshot, Source } from '../snapshot.ts';
import { useBrowser } from '../state/browser.ts';
import { type Job, useJob } from '../state/use-job.ts';
import { useQuery } from '../state/use-query.ts';
import { EntryList } from './entry-list.tsx';
import { Lines } from './text-line.tsx';

/** A command's result and the rows that support it. */
export interface ReviewResult {
  title: string;
  summary: Blocks;
  listEntries(layout: ListLayout, canDrawText: IndexPredicate): ListEntry[];
  /** Returns the complete output of the command. */
  buildFullOutput(): Blocks;
}

export type ReviewQuery<Result extends ReviewResult = ReviewResult> = (
  snapshot: Snapshot,
  source: Source,
) => Job<Result>;

/** Runs `runQuery` once the initial scan is complete, because a result from partial data could be a false negative. */
export function useReviewResult<Result extends ReviewResult>(runQuery: ReviewQuery<Result>) {
  const { source, snapshot } = useBrowser();
  return useJob(
    useMemo(
      function* () {
        return snapshot.isComplete ? yield* runQuery(snapshot, source) : undefined;
      },
      [runQuery, snapshot, source],
    ),
  );
}

/** Renders a result's summary above its rows, each of which opens its calls. */
export function Review({
  value: result,
  isLoading,
  keys,
}: {
  value: ReviewResult | undefined;
  isLoading: boolean;
  keys?: KeyHandlers;
}) {
  const { source, view, width, height, openRoute } = useBrowser();
  const layout = useListLayout();
  const query = useQuery('filter');
  const canDrawText = useIndexedSessions();
  const entries = useMemo(() => result?.listEntries(layout, canDrawText) ?? [], [result, layout, canDrawText]);
  const summary = useMemo(
    () => renderFirstLines(result?.summary, view, width - 1, Math.ceil(height / 5)),
    [result, view, width, height],
  );
  const remainingBlocks = useMemo(
    () => entries.length === 0 && [result?.buildFullOutput()].flat().slice(1),
    [entries, result],
  );
  const openFullOutput =
    result && (() => openRoute({ name: 'Answer', title: result.title, blocks: result.buildFullOutput() }));
  return (
    <EntryList
      {...{ entries, query }}
      title={[result?.title ?? 'No answer yet', ...formatAllFilters(source.filter)]}
      resetKey={result?.title}
      keys={{ answer: openFullOutput && { hint: 'show full output', onPress: openFullOutput }, ...keys }}
      progressLabel={isLoading && (result ? 'updating…' : 'working…')}
      emptyMessage={
        result ? remainingBlocks : createSentence('The answer appears when every transcript has been read.', 'accent')
      }
      height={height - summary.length}
    >
      <Lines lines={summary} width={width} />
    </EntryList>
  );
}
