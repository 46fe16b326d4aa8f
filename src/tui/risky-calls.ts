import { createRiskAnalysisTask } from '../analysis/analyze-risks.ts';
import { getEventProjectName } from '../analysis/groups.ts';
import type { Incident } from '../analysis/incidents.ts';
import { hasFailedOpen, type RiskyCall } from '../analysis/risk-review.ts';
import type { Session } from '../calls/model.ts';
import { asVerbatim, createSentence } from '../document/blocks.ts';
import type { Evidence } from '../history/evidence/evidence.ts';
import { RISK_STYLES } from '../views/calls/risk-messages.ts';
import { buildIncidentEntry, formatRiskyAction } from '../views/risks/incident-blocks.ts';
import { formatMainAction, listIncidentActions } from '../views/risks/incident-messages.ts';
import { matchesCallPattern } from './calls/call-rows.ts';
import { createEntries, type ListEntry, type ListLayout, UNREDACTED_VIEW } from './entries.ts';
import { createTimeColumn, type RowColumn } from './row-table.ts';
import { type IndexPredicate, LOADING_TEXT } from './session/use-indexed-sessions.ts';
import type { Snapshot, Source } from './snapshot.ts';

/** Computes the result of `ungated risks` for the command-line filters. Call it with `yield*` inside a `Job`. */
export function computeRiskReview({ history }: Snapshot, { filter }: Source) {
  return createRiskAnalysisTask(history, filter);
}

/** Returns an entry for each of `incidents`. Enter opens the conversation at the incident's most severe call. */
export function createIncidentEntries(
  layout: ListLayout,
  incidents: Incident[],
  evidence: Evidence,
  canDrawText: IndexPredicate,
): ListEntry[] {
  const getProject = ({ worstCall }: Incident) => getEventProjectName(worstCall.call);
  const canDrawIncident = (session: Session, calls: readonly RiskyCall[], promptText?: string) => {
    const spans = UNREDACTED_VIEW.toSpans([promptText, calls.map((call) => formatRiskyAction(call, evidence))]);
    return canDrawText(
      session,
      spans.map(({ text }) => text),
    );
  };
  const columns: RowColumn<Incident>[] = [
    { title: 'Risk', getCell: ({ level }) => asVerbatim(level, RISK_STYLES[level]) },
    createTimeColumn(incidents, ({ worstCall }) => worstCall.call.time),
    new Set(incidents.map(getProject)).size > 1 && {
      title: 'Project',
      minWidth: 10,
      dropPriority: 1,
      getCell: getProject,
    },
    { title: 'The agent', minWidth: 25, preferredWidth: 34, getCell: formatMainAction },
    {
      title: 'Call',
      minWidth: 24,
      preferredWidth: 60,
      getCell: ({ session, worstCall }) =>
        canDrawIncident(session, [worstCall]) ? formatRiskyAction(worstCall, evidence) : LOADING_TEXT,
    },
  ];
  return createEntries(layout, 'The worst first', incidents, columns, (incident) => {
    const { level, session, prompt, calls, worstCall } = incident;
    const { call } = worstCall;
    return {
      key: `incident ${session.id} ${prompt?.context.file.path} ${prompt?.offset}`,
      title: 'Incident',
      call,
      hasFault: calls.some(hasFailedOpen),
      buildDetails: () =>
        canDrawIncident(session, calls, prompt?.text)
          ? buildIncidentEntry(incident, evidence)
          : createSentence(LOADING_TEXT),
      getRoute: () => ({ name: 'Session', session, target: call }),
      matchesPattern: (pattern) =>
        [level, getProject(incident), prompt?.text ?? '', ...listIncidentActions(incident)].some((text) =>
          pattern.test(text),
        ) ||
        calls.some(
          (riskyCall) =>
            riskyCall.risks.some(({ rule }) => pattern.test(rule)) ||
            matchesCallPattern(riskyCall.call, pattern, evidence),
        ),
    };
  });
}
