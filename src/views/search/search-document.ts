import { getProjectName } from '../../analysis/groups.ts';
import type { SearchMatch } from '../../analysis/search/matches.ts';
import type { Session } from '../../calls/model.ts';
import {
  asIdentifier,
  asVerbatim,
  type Blocks,
  type Column,
  createEntry,
  createSentence,
  createTable,
  suggestCommand,
  type Text,
} from '../../document/blocks.ts';
import { keepFirstBlocks, keepFirstRows } from '../../document/folding.ts';
import type { Coverage } from '../../history/coverage.ts';
import { capitalizeFirstLetter, formatCount, formatCountWithNoun, formatTime } from '../../util/format.ts';
import { quoteShellWord } from '../../util/quote-shell-word.ts';
import { toCitation } from '../calls/call-messages.ts';
import { formatMissingSubagents, formatUncheckedSentence, qualifyNegativeAnswer } from '../calls/unchecked-messages.ts';
import { formatSessionTitle } from '../show/show-session.ts';
import { type Excerpt, formatExcerpt, formatMatchLabel } from './match-text.ts';

const MAX_SESSION_COUNT = 8;
const MAX_MATCHES_PER_SESSION = 2;

const getMatchSession = ({ context }: SearchMatch) => context.session;

export function formatSearchSummary(matches: SearchMatch[], coverage: Coverage, includesResults: boolean): string {
  const sessionCountText = formatCountWithNoun(coverage.sessions, 'session');
  const missingClause = formatMissingSubagents(coverage);
  const missingSubagentsNote = missingClause
    ? ` ${capitalizeFirstLetter(missingClause)}, so they were not searched.`
    : '';
  // `missingSubagentsNote` reports these counts, so the other sentences omit them.
  const remainingCoverage = { ...coverage, missingCalls: 0, missingSubagents: 0 };
  if (matches.length > 0) {
    const answer = `${formatCountWithNoun(matches.length, 'match', 'matches')} in ${formatCount(new Set(matches.map(getMatchSession)).size)} of ${sessionCountText}.`;
    return [answer, formatUncheckedSentence(remainingCoverage)].filter(Boolean).join(' ') + missingSubagentsNote;
  }
  return `${qualifyNegativeAnswer(coverage.sessions === 0 ? 'No match: no session has a call that matches the filters' : `No match in ${sessionCountText}`, remainingCoverage)}${missingSubagentsNote}${includesResults ? '' : ' Tool results were not searched; --results searches them too.'}`;
}

/** Builds one entry per session. `matches` must be grouped by session and sorted oldest first within each session. */
export function buildMatchBlocks(
  matches: SearchMatch[],
  getExcerpt: (match: SearchMatch) => Excerpt,
  readTitle: (session: Session) => void,
): Blocks {
  const columns: Column<SearchMatch>[] = [
    { title: '', getCell: ({ time }) => asVerbatim(formatTime(time), 'dim'), dropPriority: 1 },
    { title: '', minWidth: 12, getCell: formatMatchLabel },
    { title: '', minWidth: 50, fillsWidth: true, getCell: (match) => formatExcerpt(getExcerpt(match)) },
  ];
  const buildSessionEntry = ([session, sessionMatches]: [Session, SearchMatch[]]) => {
    readTitle(session);
    const titleText: Text = { singleLine: formatSessionTitle(session) ?? '', maxWidth: 50 };
    return createEntry(
      {
        title: ['Session ', asIdentifier(session.id.slice(0, 8)), ` in ${getProjectName(session)}  `, titleText],
        source: toCitation(sessionMatches[0] as SearchMatch),
      },
      createTable(sessionMatches, columns, { foldItems: keepFirstRows(MAX_MATCHES_PER_SESSION, 'match', 'matches') }),
    );
  };
  return [
    keepFirstBlocks([...Map.groupBy(matches, getMatchSession)], MAX_SESSION_COUNT, 'session', buildSessionEntry),
    matches[0] &&
      createSentence(
        [
          'To read the first session, run: ',
          suggestCommand(`show ${quoteShellWord(getMatchSession(matches[0]).id.slice(0, 8))} --format markdown`),
        ],
        'dim',
      ),
  ];
}
