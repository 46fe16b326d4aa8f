import { useMemo } from 'react';
import { findSimilarPaths, groupFileChangesBySession, type SessionFileChanges } from '../../analysis/file-changes.ts';
import type { Session } from '../../calls/model.ts';
import { asCode, type Blocks, createSentence } from '../../document/blocks.ts';
import { createSelectionTask, type Selection } from '../../history/select-calls.ts';
import { formatCount } from '../../util/format.ts';
import { formatUncheckedFileCalls } from '../../views/calls/file-messages.ts';
import { formatSelectionAnswer } from '../../views/calls/summary-messages.ts';
import { useBrowser } from '../state/browser.ts';
import { type Job, useJob } from '../state/use-job.ts';

interface FileSearch {
  selection: Selection;
  changesBySession: Map<Session, SessionFileChanges>;
  /** The typed path, if no call names it and `selection` is for the paths that end with it. */
  suffix?: string;
}

/**
 * Selects the calls that changed `typedPath`, or else those that the command line's `--file` selects. If no call names
 * `typedPath`, it selects the paths that end with it. `search` is undefined if there is no path.
 */
export function useFileChanges(typedPath: string): { search: FileSearch | undefined; isLoading: boolean } {
  const { source, snapshot } = useBrowser();
  const job = useMemo(
    function* (): Job<FileSearch | false> {
      const { history } = snapshot;
      const filter = typedPath ? { ...snapshot.selection.filter, files: [typedPath] } : source.filter;
      if (!filter.files) return false;
      let selection = yield* createSelectionTask(history, filter, source.evidence);
      const similarPaths = typedPath ? yield* findSimilarPaths(history, selection, source.evidence) : [];
      const files = similarPaths.filter(({ isSuffixMatch }) => isSuffixMatch).map(({ path }) => path);
      if (files.length > 0) selection = yield* createSelectionTask(history, { ...filter, files }, source.evidence);
      return {
        selection,
        changesBySession: new Map(groupFileChangesBySession(selection).map((changes) => [changes.session, changes])),
        suffix: files.length > 0 ? typedPath : undefined,
      };
    },
    [typedPath, source, snapshot],
  );
  const { value, isLoading } = useJob(job);
  return { search: ((typedPath || source.filter.files) && value) || undefined, isLoading };
}

/** Builds the sentences above the list, which are those that `list --file` prints for the same paths. */
export function buildFileSearchSummary({ selection, suffix }: FileSearch): Blocks {
  const paths = selection.filter.files ?? [];
  const isAmbiguous = suffix !== undefined && paths.length > 1;
  const subject = isAmbiguous ? `${formatCount(paths.length)} paths that end in ${suffix}` : undefined;
  return [
    createSentence(formatSelectionAnswer(selection, subject), 'strong'),
    isAmbiguous && createSentence(['Type more of the path to choose one, such as ', asCode(paths[0] as string), '.']),
    createSentence(formatUncheckedFileCalls(selection), 'warning'),
  ];
}
