import { getEventProjectName } from '../../analysis/groups.ts';
import { formatLocalDate, formatNameList } from '../../util/format.ts';
import type { ReportData } from './report-data.ts';

const MAX_PROJECT_NAME_COUNT = 2;

/** Returns the title, which names the projects and the period in scope. The project of the worst incident is first. */
export function formatReportTitle({ scope, selection }: ReportData): string {
  const callsByContext = new Map([...scope.calls, ...selection.scopedCalls].map((call) => [call.context, call]));
  const projectNames = [...new Set(callsByContext.values().map(getEventProjectName))];
  const { from, to } = selection.coverage;
  const dates = new Set([from, to].flatMap((time) => (time === undefined ? [] : formatLocalDate(time))));
  const periodText = dates.size > 0 ? `, ${[...dates].join(' to ')}` : '';
  const projectsText =
    projectNames.length > 0 ? `: ${formatNameList(projectNames, 'and', MAX_PROJECT_NAME_COUNT)}` : '';
  const isListShortened = projectNames.length > MAX_PROJECT_NAME_COUNT + 1;
  return `Claude Code incident report${periodText}${projectsText}${isListShortened ? ' projects' : ''}`;
}
