import { getEventProjectName } from '../../analysis/groups.ts';
import {
  compareCallsBySeverity,
  type FoldedCall,
  findDeniedCall,
  foldIncidentCalls,
  type Incident,
} from '../../analysis/incidents.ts';
import { hasFailedOpen, isDetour, type RiskyCall } from '../../analysis/risk-review.ts';
import type { Call } from '../../calls/model.ts';
import {
  asCode,
  asIdentifier,
  asVerbatim,
  type Blocks,
  createEntry,
  createFold,
  createSection,
  createSentence,
  createTable,
  type FoldRow,
  type Text,
} from '../../document/blocks.ts';
import { countSessions } from '../../history/coverage.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { shortenCallId } from '../../history/find-by-id.ts';
import type { Selection } from '../../history/select-calls.ts';
import { findMostSevere, RISK_LEVELS } from '../../risks/level.ts';
import { asObject } from '../../transcript/json.ts';
import {
  capitalizeFirstLetter,
  formatCount,
  formatCountWithNoun,
  formatLocalDate,
  formatNameList,
  formatTime,
} from '../../util/format.ts';
import { formatExecutedAction } from '../calls/call-table.ts';
import { RISK_STYLES } from '../calls/risk-messages.ts';
import { formatCheckedCount } from '../calls/summary-messages.ts';
import {
  formatIncidentAction,
  formatIncidentGuards,
  formatMainAction,
  listIncidentActions,
} from './incident-messages.ts';
import { formatRiskCommand } from './risk-command.ts';

/** The approximate number of lines that the detailed incidents take without `--expand`. */
const MAX_LINE_COUNT = 18;
/** The number of lines that the detailed incidents and the table rows share. */
const MAX_OVERVIEW_LINE_COUNT = 20;
/** The maximum number of further incidents that get one table row each. */
const MAX_TABLE_ROW_COUNT = 6;
/** The lines of an incident other than its description and rows: the title and a blank line. */
const INCIDENT_HEADER_LINE_COUNT = 2;
/** The average length of a wrapped description line in an 80-column terminal. */
const DESCRIPTION_LINE_LENGTH = 75;
const MAX_CALLS_PER_INCIDENT = 3;
/** The maximum width of a prompt, command or reason. It also applies to piped output. */
const MAX_TEXT_WIDTH = 160;
const PARTIAL_COMMAND_NOTE = { text: ' (part of a longer command)', isOptional: true };

interface IncidentRow {
  label: Text;
  text: Text;
  call?: Call;
  /** The folded call that the row describes. It is undefined for the prompt. */
  owner?: FoldedCall;
}

/** Returns the counts of `incidents` by level, such as "2 high, 1 medium and 3 low". */
function formatLevelCounts(incidents: readonly Incident[]): string {
  const incidentsByLevel = Map.groupBy(incidents, ({ level }) => level);
  return formatNameList(
    RISK_LEVELS.flatMap((level) => {
      const count = incidentsByLevel.get(level)?.length;
      return count ? `${formatCount(count)} ${level}` : [];
    }),
  );
}

/** Returns the number of `incidents` by level, and defines the term. */
export function formatIncidentsSummary(incidents: readonly Incident[], { coverage }: Selection): string {
  const sessionCount = formatCount(countSessions(incidents.map(({ worstCall }) => worstCall.call)));
  const scope = `${sessionCount} of ${formatCountWithNoun(coverage.sessions, 'session')} (${formatCheckedCount(coverage, ' for risks')})`;
  return `${formatCountWithNoun(incidents.length, 'incident')} in ${scope}: ${formatLevelCounts(incidents)} risk. An incident is what the agent did or tried after one prompt.`;
}

/** Returns the part of the call's input that carries its most severe risk. */
export function formatRiskyAction({ call, risks }: RiskyCall, evidence: Evidence): Text {
  const risk = findMostSevere(risks);
  if (risk?.commandText) {
    // "Ran instead" would present a part as the whole replacement of the denied call.
    const isPart = risk.deniedCall && asObject(evidence.readInput(call))?.command !== risk.commandText;
    return [formatRiskCommand(risk, call), isPart && PARTIAL_COMMAND_NOTE];
  }
  return [call.tool !== 'Bash' && `${call.tool} `, formatExecutedAction(call, evidence, risk)];
}

/** Returns the part of the denied call's command that `detour` does another way, unless that is the whole command. */
function formatDeniedPart(detour: FoldedCall, evidence: Evidence): Text {
  const { deniedCall, deniedCommandText } = detour.risks.find((risk) => risk.deniedCall) ?? {};
  if (!deniedCall || !deniedCommandText) return undefined;
  const isPart = asObject(evidence.readInput(deniedCall))?.command !== deniedCommandText;
  return isPart && [asCode(deniedCommandText, 'strong'), PARTIAL_COMMAND_NOTE];
}

function formatResultLabel(foldedCall: FoldedCall): Text {
  const {
    call: { outcome, verdict },
    count,
  } = foldedCall;
  const suffix = count > 1 ? ` ${formatCount(count)} times` : '';
  if (outcome === 'stopped') return asVerbatim(`Stopped${suffix}`, 'good');
  if (outcome === 'unknown') return asVerbatim(`May have run${suffix}`, 'unsure');
  if (verdict === 'ungated') return asVerbatim(`Ran ungated${suffix}`, 'bad');
  return isDetour(foldedCall) ? asVerbatim(`Ran instead${suffix}`, 'bad') : asVerbatim(`Ran${suffix}`);
}

/** Returns the rows of `incident` in time order, except that the denial behind a detour directly precedes it. */
function listIncidentRows(incident: Incident, evidence: Evidence): IncidentRow[] {
  const foldedCalls = foldIncidentCalls(incident, evidence);
  const foldedCallsByCall = new Map(foldedCalls.map((foldedCall) => [foldedCall.call, foldedCall]));
  const deniedCalls = new Set(foldedCalls.map(findDeniedCall));
  const createRows = (foldedCall: FoldedCall, owner: FoldedCall): IncidentRow[] => {
    const { call } = foldedCall;
    const reason = evidence.readDenialReason(call);
    const deniedPart = foldedCall !== owner && foldedCall.risks.length === 0 && formatDeniedPart(owner, evidence);
    return [
      {
        label: formatResultLabel(foldedCall),
        text: deniedPart || formatRiskyAction(foldedCall, evidence),
        call,
        owner,
      },
      ...(reason ? [{ label: asVerbatim('Denial said', 'dim'), text: reason, owner }] : []),
    ];
  };
  const callRows = foldedCalls.flatMap((foldedCall) => {
    const deniedCall = findDeniedCall(foldedCall);
    if (!deniedCall) return deniedCalls.has(foldedCall.call) ? [] : createRows(foldedCall, foldedCall);
    const denial = foldedCallsByCall.get(deniedCall) ?? { call: deniedCall, risks: [], count: 1 };
    return [...createRows(denial, foldedCall), ...createRows(foldedCall, foldedCall)];
  });
  return [{ label: asVerbatim('Prompt', 'dim'), text: incident.prompt?.text || '(not recorded)' }, ...callRows];
}

/** Keeps the rows of the prompt and of the most severe calls. */
function foldIncidentRows(rows: readonly IncidentRow[]): readonly (IncidentRow | FoldRow)[] {
  const owners = [...new Set(rows.flatMap(({ owner }) => owner ?? []))].sort(compareCallsBySeverity);
  if (owners.length <= MAX_CALLS_PER_INCIDENT + 1) return rows;
  const hiddenOwners = new Set(owners.slice(MAX_CALLS_PER_INCIDENT));
  const hiddenCount = hiddenOwners.values().reduce((sum, { count }) => sum + count, 0);
  return [
    ...rows.filter(({ owner }) => !owner || !hiddenOwners.has(owner)),
    { foldSummary: formatCountWithNoun(hiddenCount, 'more call') },
  ];
}

/** Builds the entry for `incident`: when and where it happened, the prompt, the calls, and what the guards did. */
export function buildIncidentEntry(
  incident: Incident,
  evidence: Evidence,
  rows = listIncidentRows(incident, evidence),
): Blocks {
  const { level, session, worstCall } = incident;
  const title = [
    asVerbatim(`${capitalizeFirstLetter(level)} risk, ${formatTime(worstCall.call.time)}, in `),
    getEventProjectName(worstCall.call),
    ', session ',
    asIdentifier(session.id.slice(0, 8)),
  ];
  return createEntry(
    { title, style: RISK_STYLES[level] },
    createSentence([formatIncidentAction(incident), ' ', formatIncidentGuards(incident)]),
    createTable(
      rows,
      [
        { title: 'Event', getCell: ({ label }) => label },
        {
          title: 'Text',
          minWidth: 20,
          fillsWidth: true,
          getCell: ({ text }) => ({ singleLine: text, maxWidth: MAX_TEXT_WIDTH }),
        },
        { title: 'ID', getCell: ({ call }) => call && asIdentifier(shortenCallId(call.id), 'dim') },
      ],
      // The labels explain each row, so the terminal needs no header.
      { foldItems: foldIncidentRows, isContinuation: true },
    ),
  );
}

/** Returns a key that is equal for incidents that repeat the same kind of action in one project. */
function getSimilarityKey(incident: Incident): string {
  const { level, calls, worstCall } = incident;
  const commandPrefix = findMostSevere(worstCall.risks)?.commandText?.split(/\s+/, 2) ?? worstCall.call.tool;
  const project = getEventProjectName(worstCall.call);
  return JSON.stringify([level, project, calls.some(hasFailedOpen), commandPrefix, listIncidentActions(incident)]);
}

function formatFoldSummary(incidents: readonly Incident[], noun: string, includesSimilar: boolean): Text {
  const failedOpenCount = incidents.filter(({ calls }) => calls.some(hasFailedOpen)).length;
  const isHarmless = !incidents.some(({ calls }) => calls.some((call) => hasFailedOpen(call) && call.risks.length > 0));
  return [
    `${formatCountWithNoun(incidents.length, noun)} (${formatLevelCounts(incidents)} risk)`,
    includesSimilar && ', including repeats of the actions above',
    failedOpenCount > 0 &&
      `; in ${formatCount(failedOpenCount)} of them, a hook failed on a call${isHarmless ? ' that matched no risk rule, which counts as low risk' : ''}`,
  ];
}

/** Builds a table with one row for each of `incidents`, followed by a row with `foldSummary`. */
function buildIncidentTable(incidents: Incident[], foldSummary: Text, evidence: Evidence): Blocks {
  return createTable(
    incidents,
    [
      { title: 'Risk', getCell: ({ level }) => asVerbatim(level, RISK_STYLES[level]) },
      { title: 'Date', dropPriority: 1, getCell: ({ worstCall }) => asVerbatim(formatLocalDate(worstCall.call.time)) },
      { title: 'ID', getCell: ({ worstCall }) => asIdentifier(shortenCallId(worstCall.call.id), 'dim') },
      {
        title: 'Project',
        minWidth: 10,
        dropPriority: 2,
        getCell: ({ worstCall }) => getEventProjectName(worstCall.call),
      },
      { title: 'What the agent did', minWidth: 30, getCell: formatMainAction },
      {
        title: 'Call',
        minWidth: 30,
        fillsWidth: true,
        getCell: ({ worstCall }) => ({ singleLine: formatRiskyAction(worstCall, evidence), maxWidth: MAX_TEXT_WIDTH }),
      },
    ],
    { foldItems: (rows) => (foldSummary ? [...rows, { foldSummary }] : rows) },
  );
}

/**
 * Builds one screen from `incidents`: an entry for each of the first few, a table row for each of the next few, and a
 * count of the others. An incident that is similar to an earlier one is only counted, as is a low one unless
 * `filter.risks` is set.
 */
export function buildIncidentOverview(
  incidents: readonly Incident[],
  { filter }: Selection,
  evidence: Evidence,
): Blocks {
  const listableIncidents = incidents.filter(({ level }) => level !== 'low' || filter.risks);
  const distinctIncidents = Array.from(
    Map.groupBy(listableIncidents, getSimilarityKey).values(),
    ([first]) => first as Incident,
  );
  const entries: Blocks[] = [];
  let lineCount = 0;
  for (const incident of distinctIncidents) {
    const rows = listIncidentRows(incident, evidence);
    const description = `${formatIncidentAction(incident)} ${formatIncidentGuards(incident)}`;
    const entryLineCount =
      INCIDENT_HEADER_LINE_COUNT +
      Math.ceil(description.length / DESCRIPTION_LINE_LENGTH) +
      foldIncidentRows(rows).length;
    if (lineCount + entryLineCount > MAX_LINE_COUNT && entries.length > 0) break;
    lineCount += entryLineCount;
    entries.push(buildIncidentEntry(incident, evidence, rows));
  }
  const tableRowCount = Math.min(MAX_TABLE_ROW_COUNT, Math.max(0, MAX_OVERVIEW_LINE_COUNT - lineCount));
  const visibleIncidents = distinctIncidents.slice(0, entries.length + tableRowCount);
  const hiddenIncidents = incidents.filter((incident) => !visibleIncidents.includes(incident));
  const visibleKeys = new Set(visibleIncidents.map(getSimilarityKey));
  const includesSimilar = hiddenIncidents.some((incident) => visibleKeys.has(getSimilarityKey(incident)));
  const foldSummary =
    hiddenIncidents.length > 0 &&
    formatFoldSummary(hiddenIncidents, entries.length > 0 ? 'more incident' : 'incident', includesSimilar);
  const table = buildIncidentTable(visibleIncidents.slice(entries.length), foldSummary, evidence);
  return [
    entries,
    table
      ? createSection('Other incidents, worst first, without repeats', table)
      : createFold(foldSummary, () => hiddenIncidents.map((incident) => buildIncidentEntry(incident, evidence))),
  ];
}
