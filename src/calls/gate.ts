import type { Basis } from './failure.ts';

export const GATE_STATES = ['seen', 'configured', 'none', 'unknown'] as const;
export type GateState = (typeof GATE_STATES)[number];

interface ReasonsByState {
  seen: 'notice' | 'inferred-notice' | 'deny' | 'telemetry';
  configured: 'matcher' | 'only-if-asked' | 'only-async';
  none: 'no-matcher' | 'hooks-off' | 'file-dropped' | 'not-loaded' | 'never-asked' | 'telemetry';
  unknown:
    | 'no-evidence'
    | 'settings-newer'
    | 'settings-changed'
    | 'settings-unreadable'
    | 'other-release'
    | 'project-not-read'
    | 'may-match'
    | 'may-not-load'
    | 'code-mode'
    | 'mod'
    | 'sdk-host'
    | 'project-changed'
    | 'other-hooks'
    | 'no-record'
    | 'alarm-silent'
    | 'records-conflict'
    | 'record-unreadable';
}
export type GateReason = ReasonsByState[GateState];

/** A line of a transcript, or of a settings file. */
export interface GateEvidence {
  file: string;
  line: number;
}

/** Describes whether a gate hook applied to a call. Calls share instances. */
export type Gate = { [State in GateState]: { state: State; reason: ReasonsByState[State] } }[GateState] & {
  /** Undefined if and only if `state` is `unknown`. */
  basis: Basis | undefined;
  evidence: GateEvidence | undefined;
  /** The names of the hooks that apply to the call, if `state` is `configured`. */
  hooks?: readonly string[];
};

export function createUnknownGate(reason: ReasonsByState['unknown'], evidence?: GateEvidence): Gate {
  return { state: 'unknown', reason, basis: undefined, evidence };
}

export const NO_EVIDENCE_GATE = createUnknownGate('no-evidence');

export const toGateEvidence = ({
  context,
  line,
}: {
  context: { file: { path: string } };
  line: number;
}): GateEvidence => ({
  file: context.file.path,
  line,
});

/** Many calls share this object, so it has no `evidence`. The getter `Call.gate` adds the line. */
export const TELEMETRY_SEEN_GATE: Gate = { state: 'seen', reason: 'telemetry', basis: 'inferred', evidence: undefined };
export const TELEMETRY_NONE_GATE: Gate = { ...TELEMETRY_SEEN_GATE, state: 'none', reason: 'telemetry' };
