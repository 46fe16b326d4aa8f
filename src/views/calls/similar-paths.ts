// The output of `list --file` if no call names the path, but other paths with its name were changed.

import type { SimilarPath } from '../../analysis/file-changes.ts';
import { getEventProjectName } from '../../analysis/groups.ts';
import {
  asCode,
  asStyled,
  type Blocks,
  createFold,
  createSentence,
  createTable,
  type Text,
} from '../../document/blocks.ts';
import { createCountColumn } from '../../document/columns.ts';
import { keepFirstRows } from '../../document/folding.ts';
import { countSessions } from '../../history/coverage.ts';
import { isRelativePath } from '../../history/path-relation.ts';
import type { Selection } from '../../history/select-calls.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { quoteShellWord } from '../../util/quote-shell-word.ts';
import { buildCoverageSection, getListCoverage } from './coverage-messages.ts';
import { formatFileUncheckedSentences, selectsOnlyByFile } from './file-messages.ts';

const MAX_PATH_ROW_COUNT = 8;

export interface PathSuggestions {
  similarPaths: [SimilarPath, ...SimilarPath[]];
  /** The shell-quoted filter options other than `--file`, which the suggested command repeats. */
  filterArguments: string[];
}

/** Returns the JSON of a similar path. `sessions` and `changes` count only the certain changes. */
export function serializeSimilarPath({ path, changeCalls, counts }: SimilarPath) {
  const certainCalls = changeCalls.filter(({ certainty }) => certainty === 'certain').map(({ call }) => call);
  return {
    path,
    projects: [...new Set(changeCalls.map(({ call }) => getEventProjectName(call)))],
    sessions: countSessions(certainCalls),
    changes: counts.certain,
  };
}

const suggestFirstPath = ({ similarPaths: [{ path }], filterArguments }: PathSuggestions): Text => ({
  suggestedCommand: 'list --file',
  untrustedArguments: [quoteShellWord(path), ...filterArguments].join(' '),
});

/** Returns the suggestions as one sentence, for the formats whose summary is printed on stderr. */
export function formatPathSuggestion(suggestions: PathSuggestions): Text {
  const subject = formatCountWithNoun(suggestions.similarPaths.length, 'other path has', 'other paths have');
  return [`${subject} that name. Try: `, suggestFirstPath(suggestions)];
}

function buildSimilarPathTable({ similarPaths }: PathSuggestions): Blocks {
  const rows = similarPaths.map(serializeSimilarPath);
  return createTable(
    rows,
    [
      { title: 'Path', minWidth: 40, getCell: ({ path }) => asCode(path) },
      {
        title: 'Project',
        minWidth: 12,
        getCell: ({ projects }) =>
          projects.length > 1 ? formatCountWithNoun(projects.length, 'project') : projects[0],
      },
      createCountColumn('Sessions', ({ sessions }) => sessions),
      createCountColumn('Changes', ({ changes }) => changes),
    ],
    {
      foldItems: keepFirstRows(MAX_PATH_ROW_COUNT, 'path'),
      getDetail: ({ changes }) => changes === 0 && 'a call tried to change it, but is not known to have succeeded',
    },
  );
}

/**
 * Builds the whole output. The user probably meant one of the similar paths, so they come first, and the selected calls,
 * whose table `buildCallTable` builds, are folded.
 */
export function buildSimilarPathBlocks(
  selection: Selection,
  suggestions: PathSuggestions,
  buildCallTable: () => Blocks,
): Blocks {
  const { filter, calls } = selection;
  const pathCount = suggestions.similarPaths.length;
  const subject = `${filter.files?.join(' or ')}${filter.files?.every(isRelativePath) ? " in a project's root directory" : ''}`;
  const callNoun = selectsOnlyByFile(selection) ? 'session' : 'call that passes the filters';
  const otherPaths = pathCount > 1 ? `${formatCountWithNoun(pathCount, 'other path')} have` : 'another path has';
  const [uncheckedText, otherGapsText] = formatFileUncheckedSentences(selection);
  return [
    createSentence(`No ${callNoun} is known to have changed ${subject}, but ${otherPaths} that name:`, 'strong'),
    buildSimilarPathTable(suggestions),
    createSentence([
      `To see the sessions that changed ${pathCount > 1 ? 'the first' : 'it'}, run: `,
      suggestFirstPath(suggestions),
    ]),
    calls.length > 0 &&
      createFold(`${formatCountWithNoun(calls.length, 'call')} possibly changed ${subject}`, buildCallTable),
    buildCoverageSection(
      getListCoverage(selection),
      uncheckedText && asStyled('warning', `For ${subject}, ${uncheckedText}`),
      otherGapsText && asStyled('warning', otherGapsText),
    ),
  ];
}
