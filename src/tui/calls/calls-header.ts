import { asStyled, createSentence, joinText, type Text } from '../../document/blocks.ts';
import type { Line } from '../../document/terminal/line.ts';
import type { DocumentView } from '../../document/view.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { formatListAnswer, getAnswerStyle } from '../../views/calls/summary-messages.ts';
import { renderFirstLines, renderTextLine } from '../lines.ts';
import type { Snapshot } from '../snapshot.ts';
import { formatScopeFilters } from './filter-labels.ts';
import { VERDICT_PHRASES } from './verdict-labels.ts';

const MAX_ANSWER_LINE_COUNT = 3;

export function formatCurrentAnswer({ selection, isComplete }: Snapshot): Text {
  return isComplete
    ? asStyled(getAnswerStyle(selection), formatListAnswer(selection))
    : asStyled('accent', 'Still reading: these counts can change.');
}

/** Returns the answer, followed by one line of caveats if a filter or missing data limits it. */
export function renderHeaderLines(snapshot: Snapshot, view: DocumentView, width: number): Line[] {
  const { coverage, filter, findings } = snapshot.selection;
  const { missingCalls, missingSubagents, unverifiedReleases, verdicts } = coverage;
  const missingDataLabels = [
    verdicts.blind > 0 && `${formatCountWithNoun(verdicts.blind, 'call')} ${VERDICT_PHRASES.blind} for a hook failure`,
    missingCalls + missingSubagents > 0 && 'subagent transcripts missing',
  ];
  const caveats = [
    ...formatScopeFilters(filter).map((label) => `only ${label}`),
    // An answer without findings already says what is missing.
    ...(findings.length > 0 ? missingDataLabels : []),
    unverifiedReleases.length > 0 && `not tested with Claude Code ${unverifiedReleases.at(-1)}`,
  ].filter(Boolean);
  const caveatsText = [joinText(caveats, ' · '), asStyled('dim', ' (w for details)')];
  return [
    ...renderFirstLines(createSentence(formatCurrentAnswer(snapshot)), view, width, MAX_ANSWER_LINE_COUNT),
    ...(caveats.length > 0 ? [renderTextLine(caveatsText, view, width, 'warning')] : []),
  ];
}
