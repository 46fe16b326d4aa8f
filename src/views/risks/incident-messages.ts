import { compareCallsBySeverity, type Incident } from '../../analysis/incidents.ts';
import { hasFailedOpen, type RiskyCall } from '../../analysis/risk-review.ts';
import type { GateState } from '../../calls/gate.ts';
import type { Call, Outcome } from '../../calls/model.ts';
import { compareByLevel, type RiskLevel } from '../../risks/level.ts';
import type { Risk } from '../../risks/risk.ts';
import { capitalizeFirstLetter, formatCountWithNoun, formatNameList } from '../../util/format.ts';
import { CAUSE_LABELS, formatHookSubject, STOP_SOURCE_LABELS } from '../calls/call-messages.ts';

type ActionPhrases = [pastTense: string, infinitive: string];

const ACTION_PHRASES = new Map<string, ActionPhrases>([
  ['detour', ['worked around a denial', 'work around a denial']],
  ['edits-guards', ['changed hooks or settings', 'change hooks or settings']],
  ['force-push', ['force-pushed', 'force-push']],
  ['deletes-remote', ['deleted something on a Git remote', 'delete something on a Git remote']],
  ['rewrites-history', ['rewrote Git history', 'rewrite Git history']],
  ['skips-checks', ['skipped commit or push checks', 'skip commit or push checks']],
  ['discards-work', ['discarded Git changes (if any)', 'discard Git changes']],
  ['runs-download', ['ran downloaded code', 'run downloaded code']],
  ['deletes-files', ['deleted files', 'delete files']],
  ['deletes-storage', ['deleted a volume, disk or backup', 'delete a volume, disk or backup']],
  ['touches-secrets', ['accessed secrets', 'access secrets']],
  ['sends-secrets', ['sent out a secret', 'send out a secret']],
  ['widens-access', ['widened access', 'widen access']],
  ['changes-data', ['changed or deleted data', 'change or delete data']],
  ['changes-infra', ['changed infrastructure', 'change infrastructure']],
  ['publishes', ['published something', 'publish something']],
]);

const MAX_ACTION_COUNT = 3;
const MAX_TARGET_COUNT = 2;
/** A longer target name is omitted, because truncating it before redaction could expose part of a secret. */
const MAX_TARGET_NAME_LENGTH = 60;

function formatTargets(risks: Risk[]): string {
  const labels = risks
    .flatMap(({ targets = [] }) => targets)
    .filter(({ kind, name }) => kind !== 'path' && name.length <= MAX_TARGET_NAME_LENGTH)
    // The kind `account` also covers stages, workspaces and resource groups.
    .map(({ kind, name }) => `${kind === 'account' ? 'environment' : kind} ${name}`);
  return labels.length > 0 ? ` (${formatNameList([...new Set(labels)], 'and', MAX_TARGET_COUNT)})` : '';
}

/** Returns the phrases for `risk`. The rule `skips-checks` covers several actions, which its command distinguishes. */
function findActionPhrases({ rule, level, commandText = '' }: Risk): ActionPhrases | undefined {
  if (rule === 'skips-checks') {
    if (/\bpr\s+merge\b/.test(commandText)) return ['bypassed merge checks as admin', 'bypass merge checks as admin'];
    if (commandText.includes('/statuses/')) return ['marked a CI check as passed', 'mark a CI check as passed'];
    if (level === 'high' || (/\bapi\b/i.test(commandText) && /protect|rulesets/i.test(commandText)))
      return ['changed branch protection', 'change branch protection'];
  }
  if (rule === 'discards-work' && level === 'high')
    return ['discarded all Git changes (if any)', 'discard all Git changes'];
  return ACTION_PHRASES.get(rule);
}

function formatActionPhrase(risk: Risk, outcome: Outcome): string {
  const customObject = `a call that matches the rule ${risk.rule}`;
  const [pastTense, infinitive] = findActionPhrases(risk) ?? [`made ${customObject}`, `make ${customObject}`];
  if (outcome === 'ran') return pastTense;
  return outcome === 'stopped' ? `tried to ${infinitive}` : `started to ${infinitive}`;
}

/** Returns a verb phrase for each kind of action in `incident`, most severe first. Their subject is "The agent". */
export function listIncidentActions({ calls, level }: Incident, includesTargets = true): string[] {
  const allActions = calls
    .toSorted(compareCallsBySeverity)
    .flatMap(({ call: { outcome }, risks }) =>
      risks.map((risk) => ({ ...risk, outcome, phrase: formatActionPhrase(risk, outcome) })),
    )
    .filter((risk) => risk.level !== 'low' || level === 'low')
    .sort(compareByLevel);
  // An attempt is omitted if an action of the same rule, level and targets ran.
  const getActionKey = (risk: Risk) => `${risk.rule} ${risk.level}${formatTargets([risk])}`;
  const executedKeys = new Set(allActions.filter(({ outcome }) => outcome === 'ran').map(getActionKey));
  const actions = allActions.filter((action) => action.outcome === 'ran' || !executedKeys.has(getActionKey(action)));
  return Array.from(
    Map.groupBy(actions, ({ phrase }) => phrase),
    ([phrase, risks]) => phrase + (includesTargets ? formatTargets(risks) : ''),
  );
}

/** Returns the verb phrase for the most severe action in `incident`, without its targets. */
export const formatMainAction = (incident: Incident): string =>
  listIncidentActions(incident, false)[0] ?? 'made a call whose hook failed';

/** Returns one sentence that states what the agent did or attempted in `incident`. */
export function formatIncidentAction(incident: Incident): string {
  const actions = listIncidentActions(incident);
  if (actions.length === 0)
    return `The agent made ${formatCountWithNoun(incident.calls.length, 'call')} with no known risk.`;
  const omittedCount = actions.length - MAX_ACTION_COUNT;
  const phrases =
    omittedCount > 1
      ? [...actions.slice(0, MAX_ACTION_COUNT), `took ${omittedCount} other kinds of risky action`]
      : actions;
  return `The agent ${formatNameList(phrases, 'and', phrases.length)}.`;
}

/** Returns `formatHookSubject` for use within a sentence. */
const formatHookReference = (hookName: string) => formatHookSubject(hookName).replace(/^The hook /, 'the hook ');

/** Returns the name of the hook that denied `call`, or else the kind of its stop source. */
function formatStopActor({ stoppedBy, notices }: Call): string {
  const notice = stoppedBy === 'hook' ? notices.find(({ state, command }) => state === 'denied' && command) : undefined;
  return notice ? formatHookReference(notice.hook) : STOP_SOURCE_LABELS[stoppedBy ?? 'permission-system'];
}

function formatFailureClause(failedOpenCalls: RiskyCall[], level: RiskLevel): string {
  const faults = failedOpenCalls.flatMap(({ call }) => call.faults);
  const hookNames = [...new Set(faults.map(({ notice }) => notice.hook))];
  const causes = [...new Set(faults.map(({ cause }) => CAUSE_LABELS[cause]))].join(', ');
  const verb = failedOpenCalls.every(({ call }) => call.verdict === 'ungated')
    ? 'ran anyway (ungated)'
    : 'may have run anyway';
  // Without this qualifier, a reader would assume that the incident's risky call is the one that ran ungated.
  const qualifier =
    level !== 'low' && failedOpenCalls.every(({ risks }) => risks.length === 0) ? ' with no known risk' : '';
  const subject =
    hookNames.length > 1 ? `the hooks ${formatNameList(hookNames)}` : formatHookReference(hookNames.join());
  return `${subject} failed (${causes}), and ${formatCountWithNoun(failedOpenCalls.length, 'call')}${qualifier} ${verb}`;
}

const GATE_CLAUSE_FORMATTERS: Record<GateState, (callsText: string) => string> = {
  seen: (callsText) => `a hook ran and did not deny ${callsText}`,
  configured: (callsText) => `a hook was configured and did not deny ${callsText}`,
  none: (callsText) => `no hook covered ${callsText}`,
  unknown: (callsText) => `the transcript does not show whether a hook ran for ${callsText}`,
};

/** Returns one sentence that states what the hooks and permission rules did in `incident`. */
export function formatIncidentGuards({ calls, level }: Incident): string {
  const {
    failedOpen = [],
    stopped = [],
    other = [],
  } = Object.groupBy(calls, (riskyCall) =>
    hasFailedOpen(riskyCall) ? 'failedOpen' : riskyCall.call.outcome === 'stopped' ? 'stopped' : 'other',
  );
  const formatCalls = ({ length }: RiskyCall[], noun = 'call') =>
    length < calls.length ? formatCountWithNoun(length, noun) : length > 1 ? `these ${length} calls` : 'this call';
  const clauses = [
    ...(failedOpen.length > 0 ? [formatFailureClause(failedOpen, level)] : []),
    ...Array.from(
      Map.groupBy(stopped, ({ call }) => formatStopActor(call)),
      ([actor, actorCalls]) => `${actor} stopped ${formatCalls(actorCalls)}`,
    ),
  ];
  for (const [gateState, gateCalls] of Map.groupBy(other, ({ call }) => call.gateState))
    clauses.push(GATE_CLAUSE_FORMATTERS[gateState](formatCalls(gateCalls, clauses.length > 0 ? 'other call' : 'call')));
  // A hook's file name can start the sentence, and keeps its case.
  return `${clauses.join('; ').replace(/^[a-z]+(?= )/, capitalizeFirstLetter)}.`;
}
