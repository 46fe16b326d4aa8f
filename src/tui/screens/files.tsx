import { useMemo } from 'react';
import type { Call } from '../../calls/model.ts';
import { asCode, asVerbatim, createEntry, createSentence, joinText } from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { countVerdicts } from '../../history/coverage.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { UNKNOWN_EXPANSION } from '../../shell/command.ts';
import { formatCountWithNoun, formatTime } from '../../util/format.ts';
import { toProjectRelativePath } from '../../views/calls/action-excerpt.ts';
import { formatCallResult, toCitation } from '../../views/calls/call-messages.ts';
import { buildInputBlock } from '../../views/show/input-blocks.ts';
import { getEffectiveInput, truncateValue } from '../calls/call-preview.ts';
import { formatNotableCounts, formatVerdictPrefix } from '../calls/verdict-labels.ts';
import { EntryList } from '../components/entry-list.tsx';
import { createCallsLink, createEntries, useListLayout } from '../entries.ts';
import type { RowColumn } from '../row-table.ts';
import { listChangedPaths } from '../session/changed-paths.ts';
import { isFaulted } from '../snapshot.ts';
import { useBrowser } from '../state/browser.ts';
import { filterInBatches, type Job, useJob } from '../state/use-job.ts';
import { useQuery } from '../state/use-query.ts';

type ChangedFile = [path: string, edits: Call[]];

/** The maximum number of edits in a file's details. Enter lists all of them. */
const MAX_EDIT_COUNT = 50;

/** Returns whether a path has a shell expansion or a placeholder of `find` or `xargs`. A file tool expands nothing. */
const isUnresolved = ([path, edits]: ChangedFile) =>
  edits.every(({ tool }) => tool === 'Bash') && (/[$`]|\{\}/.test(path) || path.includes(UNKNOWN_EXPANSION));

/** Returns the files that `calls` changed with any tool, including shell commands. Stopped calls are ignored. */
function* findChangedFiles(calls: readonly Call[], evidence: Evidence): Job<ChangedFile[]> {
  const edits = new Map<string, Call[]>();
  yield* filterInBatches(calls, (call) => {
    for (const path of listChangedPaths(call, evidence)) edits.get(path)?.push(call) ?? edits.set(path, [call]);
  });
  return [...edits].sort(([a], [b]) => (a < b ? -1 : 1));
}

function buildEditBlocks(call: Call, evidence: Evidence) {
  const input = truncateValue(getEffectiveInput(call, evidence));
  const title = [
    formatVerdictPrefix(call),
    `${call.tool}  `,
    asVerbatim(formatTime(call.time), 'dim'),
    `  ${formatCallResult(call)}`,
  ];
  return createEntry({ title, style: 'plain' }, buildInputBlock(input));
}

/** Renders the files that a session's calls changed, each with its edits and their verdicts. */
export function FilesScreen({ calls }: { calls: readonly Call[] }) {
  const {
    source: { evidence },
    height,
  } = useBrowser();
  const layout = useListLayout();
  const query = useQuery('filter');
  const { value: files, isLoading } = useJob(useMemo(() => findChangedFiles(calls, evidence), [calls, evidence]));
  const entries = useMemo(() => {
    const columns: RowColumn<ChangedFile>[] = [
      {
        title: 'File',
        minWidth: 24,
        getCell: ([path, [firstEdit]]) => asCode(toProjectRelativePath(path, firstEdit as Call), 'strong'),
      },
      createCountColumn('Edits', ([, edits]) => edits.length),
      files?.some(([, edits]) => edits.some((call) => call.verdict !== 'clear')) && {
        title: 'Hook problems',
        minWidth: 14,
        getCell: ([, edits]) => joinText(formatNotableCounts(countVerdicts(edits)), ', ') || 'none recorded',
      },
    ];
    const describeFile = ([path, edits]: ChangedFile) => ({
      ...createCallsLink(`Edits of ${path}`, () => edits),
      key: path,
      hasFault: edits.some(isFaulted),
      citation: edits[0] && toCitation(edits[0]),
      buildDetails: () => edits.slice(0, MAX_EDIT_COUNT).map((call) => buildEditBlocks(call, evidence)),
    });
    const { resolved = [], unresolved = [] } = Object.groupBy(files ?? [], (file) =>
      isUnresolved(file) ? 'unresolved' : 'resolved',
    );
    return [
      ...createEntries(layout, undefined, resolved, columns, describeFile),
      ...createEntries(layout, 'Paths that were known only when the command ran', unresolved, columns, describeFile),
    ];
  }, [files, layout, evidence]);
  const unresolvedCount = files?.filter(isUnresolved).length ?? 0;
  const emptyMessage = createSentence('No call of this session is known to have changed a file.', 'accent');
  return (
    <EntryList
      {...{ entries, query, height, emptyMessage }}
      title={[
        `${formatCountWithNoun(entries.length - unresolvedCount, 'file')} changed`,
        unresolvedCount > 0 && `${formatCountWithNoun(unresolvedCount, 'more path')} known only at run time`,
      ]}
      progressLabel={isLoading && 'working…'}
    />
  );
}
