import { useMemo } from 'react';
import { asStyled, createList, createSection, createSentence } from '../../document/blocks.ts';
import { listSnapshotProblems } from '../../history/history-snapshot.ts';
import { buildCoverageSection } from '../../views/calls/coverage-messages.ts';
import {
  formatDamageWarning,
  formatProblemWarning,
  summarizeDamage,
  summarizeProblems,
} from '../../views/calls/warning-messages.ts';
import { formatCurrentAnswer } from '../calls/calls-header.ts';
import { formatScopeFilters } from '../calls/filter-labels.ts';
import { Page } from '../components/page.tsx';
import type { Snapshot, Source } from '../snapshot.ts';
import { useBrowser } from '../state/browser.ts';

/** Returns the warnings as the command line prints them, with one warning for all problems of a kind. */
export function listBrowserWarnings({ warnings }: Source, { history }: Snapshot): string[] {
  return [...summarizeProblems(listSnapshotProblems(history)), ...warnings, ...summarizeDamage(history.damage)];
}

/** Renders the coverage of the result and every warning about a file. */
export function CoverageScreen() {
  const { source, snapshot } = useBrowser();
  const blocks = useMemo(() => {
    const { filter, coverage } = snapshot.selection;
    const scope = formatScopeFilters(filter).join(', ');
    const warnings = listBrowserWarnings(source, snapshot);
    const details = [
      ...listSnapshotProblems(snapshot.history).map(formatProblemWarning),
      ...snapshot.history.damage.map(formatDamageWarning),
    ];
    return [
      createSentence(formatCurrentAnswer(snapshot)),
      scope !== '' && createSentence(`Only ${scope}.`, 'warning'),
      buildCoverageSection(coverage),
      createSection(
        'Warnings',
        createList(warnings.map((text) => asStyled('warning', text))) ?? createSentence('None.', 'dim'),
      ),
      createSection(
        'Files and lines in these warnings',
        createList(details.filter((text) => !warnings.includes(text))),
      ),
    ];
  }, [source, snapshot]);
  return <Page title="Coverage and warnings" blocks={blocks} />;
}
