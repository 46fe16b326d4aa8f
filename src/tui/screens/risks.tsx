import { createSentence, joinText } from '../../document/blocks.ts';
import {
  buildRisksBlocks,
  buildRisksSummaryBlocks,
  createRiskRuleColumns,
  formatRiskExclusions,
} from '../../views/risks/risks-document.ts';
import { Review, type ReviewQuery, useReviewResult } from '../components/review.tsx';
import { createCallsLink, createEntries } from '../entries.ts';
import { computeRiskReview, createIncidentEntries } from '../risky-calls.ts';

const queryRisks: ReviewQuery = function* (snapshot, source) {
  const { evidence } = source;
  const analysis = yield* computeRiskReview(snapshot, source);
  const { review, selection, incidents } = analysis;
  const { ruleSummaries, riskyCalls } = review;
  return {
    title: 'Incidents',
    summary: [
      buildRisksSummaryBlocks(analysis),
      createSentence(joinText(formatRiskExclusions(review, selection)), 'dim'),
    ],
    listEntries: (layout, canDrawText) => [
      ...createIncidentEntries(layout, incidents, evidence, canDrawText),
      ...createEntries(
        layout,
        'Risky calls by rule',
        ruleSummaries,
        createRiskRuleColumns(ruleSummaries),
        ({ rule, ungatedCount }) => {
          const ruleCalls = riskyCalls.filter(({ risks }) => risks.some((risk) => risk.rule === rule));
          const description = ruleCalls[0]?.risks.find((risk) => risk.rule === rule)?.description;
          return {
            ...createCallsLink(rule, () => ruleCalls.map(({ call }) => call)),
            key: rule,
            hasFault: ungatedCount > 0,
            buildDetails: () => createSentence(`${rule}: such a call ${description}.`),
          };
        },
      ),
    ],
    buildFullOutput: () => buildRisksBlocks(analysis, evidence),
  };
};

/** Renders the incidents, most severe first, and the number of risky calls for each rule. */
export function RisksScreen() {
  return <Review {...useReviewResult(queryRisks)} />;
}
