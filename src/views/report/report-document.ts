import { basename } from 'node:path';
import { createSection, createSentence, type Document } from '../../document/blocks.ts';
import { REDACTED, type Redactor } from '../../document/redact/redactor.ts';
import { DocumentView } from '../../document/view.ts';
import { STDIN_PATH } from '../../history/scan/find-files.ts';
import { formatCountWithNoun, formatTime } from '../../util/format.ts';
import { buildTimeoutsBlocks } from '../timeouts/timeouts-document.ts';
import type { ReportData } from './report-data.ts';
import { formatReportTitle } from './report-title.ts';
import { buildCallsSection } from './sections/calls.ts';
import { buildChangesSection } from './sections/changes.ts';
import { buildBlindSpotsSection } from './sections/coverage.ts';
import { buildHookFailuresSection } from './sections/hook-failures.ts';
import { buildFixesSection, buildOutagesSection } from './sections/hooks.ts';
import { buildIncidentsSection } from './sections/incidents.ts';
import { buildProvenanceBlocks, type Provenance } from './sections/provenance.ts';
import { buildSummarySection } from './sections/summary.ts';
import { buildTimelineSection } from './sections/timeline.ts';

/**
 * The maximum number of calls listed per reason. An old history has thousands of calls for which a timeout cannot be
 * ruled out.
 */
const MAX_UNCERTAIN_CALL_COUNT = 5;
const MAX_TEXT_LENGTHS = { line: 2000, block: 6000 };

/**
 * Builds the report document. The returned `view` has already processed every block, so it has collected every secret
 * and every cited file.
 */
export async function buildReportDocument(
  reportData: ReportData,
  provenance: Provenance,
  redactor: Redactor | undefined,
): Promise<{ document: Document; view: DocumentView; redactionSummary: string }> {
  const { history, timeouts, evidence, inputArguments, isExpanded } = reportData;
  const citedPaths = new Set<string>();
  const transcriptsByPath = new Map(history.files.map((file) => [file.path, file]));
  const pathsByBasename = Map.groupBy(transcriptsByPath.keys(), (path) => basename(path));
  const registerCitedFile = (path: string) => {
    const transcript = transcriptsByPath.get(path);
    if (citedPaths.size < citedPaths.add(path).size && transcript) provenance.hasher.startFile(transcript);
    if (path === STDIN_PATH) return 'stdin';
    // A transcript is cited by its basename, unless another transcript has the same basename.
    return transcript && pathsByBasename.get(basename(path))?.length === 1 ? basename(path) : path;
  };
  const view = new DocumentView({
    redactor,
    expandsFolds: true,
    inputArguments,
    getFileName: registerCitedFile,
    maxLengths: isExpanded ? undefined : MAX_TEXT_LENGTHS,
  });
  const sections = [
    buildSummarySection(reportData),
    buildTimelineSection(reportData),
    buildIncidentsSection(reportData),
    buildCallsSection(reportData),
    buildChangesSection(reportData),
    buildHookFailuresSection(reportData),
    buildOutagesSection(reportData),
    createSection(
      'Timeouts',
      buildTimeoutsBlocks(timeouts, evidence, isExpanded ? undefined : MAX_UNCERTAIN_CALL_COUNT),
    ),
    buildFixesSection(reportData),
    buildBlindSpotsSection(reportData),
  ];
  const previewSections = () => view.previewBlocks(sections, Number.POSITIVE_INFINITY);
  // The first pass finds all the sessions that must be indexed, so that the threads index them in parallel.
  redactor?.previewTexts(previewSections);
  const body = previewSections();
  const settingsPaths = [...citedPaths].filter((path) => !transcriptsByPath.has(path));
  const provenanceContent = await buildProvenanceBlocks(
    provenance,
    settingsPaths,
    transcriptsByPath.size - citedPaths.size + settingsPaths.length,
    redactor,
  );
  const provenancePreview = view.previewBlocks(provenanceContent, Number.POSITIVE_INFINITY);

  const redactionSummary = redactor
    ? `${formatCountWithNoun(redactor.secretCount, 'secret was', 'secrets were')} redacted.`
    : 'Secrets are not redacted.';
  const redactionAdvice =
    redactor &&
    ` ${REDACTED} marks where a secret was removed. Redaction can miss a secret, so read the report before you share it.`;
  const document = {
    title: formatReportTitle(reportData),
    subtitle: `Written by ungated ${provenance.version} at ${formatTime(provenance.time)}. ${redactionSummary}`,
    blocks: [
      body,
      createSection(
        'How to check this report',
        provenancePreview,
        createSentence([redactionSummary, redactionAdvice], 'dim'),
      ),
    ],
  };
  return { document, view, redactionSummary };
}
