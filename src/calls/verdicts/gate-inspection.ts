import type { Call } from '../model.ts';

/** Queries the settings about the gate hooks that apply to a call. */
export interface GateInspection {
  /** Returns whether a hook that applies to `call` wrote no notice, as is the case when a hook denies the call. */
  mayHaveDenied(call: Call): boolean;
  /**
   * Returns whether `message` starts with the `rewakeMessage` of a hook that applies to `call`, and with that of no
   * hook on another event.
   */
  matchesRewakeMessage(call: Call, message: string): boolean;
  /** Returns whether `message` starts with the `rewakeMessage` of a hook, and none of those hooks gates `call`. */
  isUnrelatedRewake(call: Call, message: string): boolean;
  /**
   * Returns whether a hook that applies to `call` cannot be spawned. Undefined if there is no such hook for any call.
   */
  matchesDeadHook?: (call: Call) => boolean;
  /** Returns whether a PreSkillShellCommand hook applies to `call`. */
  hasSkillShellHook?: (call: Call) => boolean;
}
