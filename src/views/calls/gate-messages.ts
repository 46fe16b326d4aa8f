import { GATE_STATES, type Gate, type GateReason, type GateState } from '../../calls/gate.ts';
import type { Call } from '../../calls/model.ts';
import { asVerbatim, type Text, type TextStyle } from '../../document/blocks.ts';
import type { Coverage } from '../../history/coverage.ts';
import { capitalizeFirstLetter, formatCountWithNoun, formatNameList } from '../../util/format.ts';
import { formatPositionCitation } from './call-messages.ts';

const GATE_STYLES: Record<GateState, TextStyle> = {
  seen: 'plain',
  configured: 'plain',
  none: 'warning',
  unknown: 'dim',
};

/** The table label of each gate state. */
export const GATE_LABELS: Record<GateState, string> = {
  seen: 'hook ran',
  configured: 'hook configured',
  none: 'no hook',
  unknown: 'not recorded',
};

/** The phrase that follows "call" or "calls" and describes each gate state. */
export const GATE_QUALIFIERS: Record<GateState, string> = {
  seen: 'that triggered a hook',
  configured: 'with a hook configured but no record of its run',
  none: 'with no hook',
  unknown: 'with no record of whether a hook ran',
};

/** The table label and the sentence for each gate reason. `@` is a placeholder for the hooks that cover the call. */
const GATE_REASON_MESSAGES: Record<GateReason, [label: string, sentence: string]> = {
  notice: ['', 'The transcript records that a hook ran for it.'],
  'inferred-notice': ['', 'An earlier record, or one that names no call, shows that its hook failed.'],
  deny: ['', 'A hook denied it.'],
  telemetry: ['according to telemetry', ''],
  matcher: ['', 'It was covered by @, which left no record.'],
  'only-if-asked': [
    'hook runs only at a permission prompt',
    'It was covered only by @, which runs only if a call needs permission.',
  ],
  'only-async': ['hook is async and cannot deny', 'It was covered only by @, which is async and cannot deny a call.'],
  'no-matcher': ['no hook matches', 'No hook matched it.'],
  'hooks-off': ['hooks were turned off', 'Hooks were turned off.'],
  'file-dropped': ['settings file was rejected', 'Claude Code rejected the settings file that holds its hooks.'],
  'not-loaded': ['hooks were not loaded', 'Its session did not load the hooks that are configured.'],
  'never-asked': [
    'no permission prompt in this mode',
    'Only a PermissionRequest hook matched it, and its mode asks for no permission.',
  ],
  'no-evidence': ['', 'A hook that passes silently leaves no record, so it is unknown whether one ran.'],
  'settings-newer': ['', 'The settings are newer than the call.'],
  'settings-changed': ['settings may have changed', 'The settings may have changed during the session.'],
  'settings-unreadable': ['settings unreadable', 'Some of the settings could not be read.'],
  'project-not-read': ['', "No hook that was read matches it, but its project's settings were not read."],
  'may-match': [
    'a hook may match',
    'A hook may have covered it, depending on its "if" condition or on whether a skill was active.',
  ],
  'may-not-load': [
    'hook may not have been loaded',
    'A hook matches it, but nothing shows that its session loaded that hook.',
  ],
  'code-mode': ['Code Mode', 'A hook may have covered the calls that its code made, which are not listed.'],
  mod: [
    'a plugin may have checked it',
    "No hook matched it, but a plugin's mod may have checked it. A mod leaves no record.",
  ],
  'sdk-host': [
    'an SDK host chose the hooks',
    'An SDK host ran its session. The host chooses which settings load, and can add hooks.',
  ],
  'other-release': [
    'another release loaded the settings',
    'Its release of Claude Code loads a settings file differently from the release of the latest session.',
  ],
  'project-changed': [
    'session changed directory',
    'Its session moved to another directory or was resumed in one, and no witness record describes the hooks there.',
  ],
  'other-hooks': [
    'session ran hooks from elsewhere',
    'No hook in the settings matches it, but its session ran a hook that is not in the settings.',
  ],
  'no-record': ['session did not record its hooks', 'Its session has no witness record, and may have loaded no hooks.'],
  'alarm-silent': [
    'hooks may have stopped running',
    'A turn ended without the alarm, so hooks may have stopped running.',
  ],
  'records-conflict': ['records of its hooks disagree', "Its session's witness records disagree."],
  'record-unreadable': [
    'record of its hooks is unreadable',
    "Its session's witness record is damaged, or from a newer ungated.",
  ],
};

const UNOBSERVABLE_HOOKS_MESSAGE = " Hooks from Claude Code's command line, the SDK or a server cannot be seen.";

export function formatGateReason({ state, reason, hooks = [] }: Gate): string {
  if (reason === 'telemetry') return `Telemetry shows that ${state === 'seen' ? 'a' : 'no'} hook ran on it.`;
  return (
    GATE_REASON_MESSAGES[reason][1].replace('@', () => formatNameList([...hooks])) +
    (state === 'none' ? UNOBSERVABLE_HOOKS_MESSAGE : '')
  );
}

/** Returns the short label that a table shows beside the gate state, or an empty string if the reason has none. */
export const formatGateLabel = ({ reason }: Gate): string => GATE_REASON_MESSAGES[reason][0];

export const formatGateState = (state: GateState): Text => asVerbatim(GATE_LABELS[state], GATE_STYLES[state]);

export function formatGateDetails(gate: Gate): Text {
  const { state, basis, evidence } = gate;
  return [
    formatGateState(state),
    basis === 'inferred' && ' (inferred)',
    // For a notice, the reason would only repeat the state.
    gate.reason !== 'notice' && ['. ', formatGateReason(gate)],
    evidence && [' ', { citation: evidence }],
  ];
}

/** Returns the hook record of `call`. A recorded failure is not labeled "hook ran", because the hook may not have started. */
export function formatHookRecord({ gate, faults }: Call, includesCitation: boolean): Text {
  if (gate.reason !== 'notice' || faults.length === 0)
    return formatGateDetails(includesCitation ? gate : { ...gate, evidence: undefined });
  const failureNotice = includesCitation && faults[0]?.notice;
  return [asVerbatim('hook failed', 'bad'), failureNotice && [' ', formatPositionCitation(failureNotice)]];
}

const GATE_COUNT_CLAUSES: Record<GateState, (callsText: string) => string> = {
  seen: (callsText) => `a hook was triggered by ${callsText}`,
  configured: (callsText) => `a hook was configured for ${callsText}, with no record of its run`,
  none: (callsText) => `no hook covered ${callsText}`,
  unknown: (callsText) => `for ${callsText}, it is not recorded whether any hook ran`,
};

/** Returns how many calls had a hook, whether or not it failed. The counts are omitted if they only show what was recorded. */
export function formatGateCounts({ gates, needsSetup }: Coverage): string {
  const clauses = GATE_STATES.filter((state) => gates[state] > 0).map((state) =>
    GATE_COUNT_CLAUSES[state](formatCountWithNoun(gates[state], 'call')),
  );
  const knownCount = gates.configured + gates.none;
  const isMostlyUnknown = gates.unknown > knownCount;
  return [
    (knownCount > 0 || !isMostlyUnknown) && `${capitalizeFirstLetter(clauses.join('; '))}.`,
    isMostlyUnknown &&
      'A hook that passes a call silently leaves no record, so a call with no failure may also have had no hook.',
    isMostlyUnknown && needsSetup && 'Run ungated setup to record the hooks of future sessions.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function formatUnwitnessedSessions({ unwitnessedSessions: sessionIds }: Coverage): string | false {
  const latestIdsText = `${sessionIds
    .slice(-3)
    .map((id) => id.slice(0, 8))
    .join(', ')}${sessionIds.length > 3 ? ' and earlier ones' : ''}`;
  return (
    sessionIds.length > 0 &&
    `${formatCountWithNoun(sessionIds.length, 'session')} may have loaded no hooks, since the hook that ungated setup added did not run: ${latestIdsText}.`
  );
}
