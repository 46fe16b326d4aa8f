import type { Call, Notice, Session } from '../calls/model.ts';
import type { HookNames, IdentifiedHook } from '../hooks/hook.ts';
import type { Acceptance } from '../settings/config-file.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import type { HookInspection } from '../settings/inspect-hooks.ts';
import type { Settings } from '../settings/settings.ts';

/**
 * `error` means that a gate does not block now. `warning` means that a gate can fail open, or that a hook on another
 * event is broken. `note` is informational.
 */
export type Severity = 'error' | 'warning' | 'note';

export interface Finding {
  check: string;
  severity: Severity;
  file: string;
  line: number;
  message: string;
  fix: string;
  hook?: ConfiguredHook;
  /** The names of the hook that the finding concerns, if that hook is not in the settings. */
  hookNames?: HookNames;
  /** For a guard bypass, the calls that bypassed the guard, oldest first. */
  calls?: Call[];
  acceptance?: Acceptance;
}

export interface AuditInput {
  settings: Settings;
  inspections: readonly HookInspection[];
  /** The user's Claude Code release, if a transcript records it or the user specified it. */
  release?: string;
  /** The tool names that occur in transcripts. A matcher that names one of them is not reported as a typo. */
  tools?: readonly string[];
  /** Returns true if a transcript shows `hook` denying a call. */
  isGuard?: (hook: ConfiguredHook) => boolean;
  history?: AuditHistory;
}

/** The transcript data that checks can use. */
export interface AuditHistory {
  /** The sessions by each project that they were in. The key is undefined outside the known projects. */
  sessionsByProject: ReadonlyMap<string | undefined, readonly Session[]>;
  getCallInput(call: Call): unknown;
  listDeniedCalls(hook: ConfiguredHook): Call[];
  listNotices(hook: ConfiguredHook): readonly Notice[];
  /** The hooks that are configured or have a notice. */
  hookRecords: readonly ObservedHook[];
  /** Returns the settings that the witness recorded for the session of `call`. */
  getRecordedSettings(call: Call): Settings | undefined;
  /** Returns the input that a hook substituted for the input of `call`. */
  getUpdatedInput(call: Call): unknown;
  /** Returns the tool's output, or the reason for which `call` was denied. */
  getResultText(call: Call): string;
  listDetours(deniedCall: Call): readonly Call[];
}

export interface ObservedHook extends IdentifiedHook {
  notices: readonly Notice[];
}

/** The fields of a PreToolUse hook that differ from a Bash hook that runs `.claude/hooks/guard.sh`. */
export type ExampleHook = Record<string, string | number | boolean>;

/** A configuration that a check reports (`before`), and its corrected form (`after`). */
export type CheckExample =
  | { kind: 'hook'; before: ExampleHook; after: ExampleHook }
  | { kind: 'settings' | 'script'; before: string; after: string };

/** The documentation of a check, from which the reference and the SARIF rules are generated. */
export interface CheckMetadata {
  name: string;
  category: 'files' | 'commands' | 'fields' | 'bypasses' | 'evidence';
  /** One sentence of plain text that states the problem. */
  summary: string;
  /** Lines of Markdown that state the effect of the problem and exactly when it is reported. */
  explanation: string[];
  /** Markdown that states how to correct the problem. A finding has its own, more specific fix. */
  fix: string;
  example?: CheckExample;
}

export interface Check extends CheckMetadata {
  run(input: AuditInput): Finding[];
}
