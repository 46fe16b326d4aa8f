import { formatHookCommand } from '../settings/hook-command.ts';
import type { HookInspection } from '../settings/inspect-hooks.ts';
import { isGateEvent } from '../transcript/gate-events.ts';
import type { AuditInput } from './finding.ts';
import { detectLanguage, listCodeLines, type ScriptLanguage } from './source-text.ts';

export interface HookSource {
  /** The script's path, or undefined for the command in the settings file. */
  file?: string;
  language?: ScriptLanguage;
  /** The source lines. Comments, docstrings and minified lines are replaced by empty strings. */
  lines: string[];
}

const MAX_LINE_LENGTH = 500;

/** Returns the source code of a hook's command and of the scripts that the command references. */
export function getHookSources({ hook, targets }: HookInspection): HookSource[] {
  const scripts = targets.flatMap(({ path, text }) => {
    if (text === undefined) return [];
    const language = detectLanguage(path ?? '', text);
    return [{ file: path, language, lines: listCodeLines(text, language, MAX_LINE_LENGTH) }];
  });
  return [{ lines: formatHookCommand(hook).slice(0, 8192).split('\n') }, ...scripts];
}

/** Matches source code that writes a decision field of a hook's JSON output. */
export const DECISION_PATTERN = /permissionDecision|["']?(decision|behavior)\\?["']?\s*[:=]/;
export const EXIT_2_PATTERN = /\b(exit|return|exitCode\s*=|SystemExit)[\s(]*2\b/i;

const DENIAL_PATTERN = new RegExp(String.raw`${EXIT_2_PATTERN.source}|ecision\W{1,8}(?:deny|block)\b`, 'i');

/** Returns true if any of `sources` exits with code 2 or writes a decision. */
export const canBlockCalls = (sources: HookSource[]): boolean =>
  sources.some(({ lines }) => lines.some((line) => EXIT_2_PATTERN.test(line) || DECISION_PATTERN.test(line)));

/** Returns true for a synchronous PreToolUse hook that has denied a call, or whose source code can deny one. */
export const isGuardHook = (inspection: HookInspection, input: AuditInput): boolean =>
  inspection.hook.event === 'PreToolUse' &&
  !inspection.hook.async &&
  (input.isGuard?.(inspection.hook) ||
    getHookSources(inspection).some(({ lines }) => lines.some((line) => DENIAL_PATTERN.test(line))));

const STOP_DECISION_PATTERN = /["'](?:deny|block|ask|defer)\\?["']/;

/** Returns true if `sources` quote a decision that stops a call, which may be far from the field that receives it. */
export const hasStopDecision = (sources: HookSource[]): boolean =>
  sources.some(({ lines }) => lines.some((line) => STOP_DECISION_PATTERN.test(line)));

const LOGGER_NAME_PATTERN =
  /(?<![a-z])(log|logger|logging|notify|notification|telemetry|track|tracker|metrics|sound)(?![a-z])/i;
const GUARD_NAME_PATTERN = /guard|block|deny|protect|policy|secur|gate\b|valid|enforce/i;
const LOGGING_CODE_PATTERN = />>|\btee\b|appendFile|open\(.{0,200}["']a["']|\b(afplay|notify-send|osascript)\b/;

/** Returns true if a gate's hook appears only to log calls, in which case its failure does not affect any call. */
export function isLoggingHook(inspection: HookInspection, input: Pick<AuditInput, 'isGuard'>): boolean {
  const sources = getHookSources(inspection);
  if (input.isGuard?.(inspection.hook) || canBlockCalls(sources) || inspection.hook.handler.type !== 'command')
    return false;
  const fileNames = inspection.targets.map(({ word }) => word.replace(/.*[\\/]/, '')).join(' ');
  if (GUARD_NAME_PATTERN.test(fileNames)) return false;
  return (
    LOGGER_NAME_PATTERN.test(fileNames) ||
    sources.some(({ lines }) => lines.some((line) => LOGGING_CODE_PATTERN.test(line)))
  );
}

const CONTEXT_OUTPUT_PATTERN = /additionalContext|systemMessage/;
/** Matches code that may end in a denial or a rewrite that `canBlockCalls` cannot see, or that is meant as one. */
const INDIRECT_DECISION_PATTERN =
  /\b(?:exit(?:Code)?|SystemExit)(?![ \t(=]*(?:0\b|[;)}]|$))[ \t(=]|updatedInput|\bcontinue\W{1,6}false|\bdeny|["']block/i;
/** Matches Python or JavaScript that loads another file of the project. */
export const LOCAL_IMPORT_PATTERN =
  /^\s*from (?:\.|lib\b|utils\b|common\b|hook)|(?:require\(|from |import\()['"]\.|sys\.path/;
/** Matches shell code that loads or starts another script. */
const DELEGATION_PATTERN = /^\s*(?:exec [^\d<>]|source |\. )|\.(?:sh|py|[cm]?js)["']?(?:\s*$| +["$<|])/;

/** Returns true if all of a hook's code was read, and its only output is context for the model or the user. */
export function isContextOnlyHook(inspection: HookInspection, input: Pick<AuditInput, 'isGuard'>): boolean {
  const { hook, targets, uncheckedReason } = inspection;
  if (hook.handler.type !== 'command' || uncheckedReason || input.isGuard?.(hook)) return false;
  // `getHookSources` omits minified lines, so their code is unknown.
  const isMinified = (text = '') => text.split('\n').some((line) => line.length > MAX_LINE_LENGTH);
  if (targets.some(({ state, text }) => state.kind === 'missing' || isMinified(text))) return false;
  const sources = getHookSources(inspection);
  const runsOtherCode = (line: string) => LOCAL_IMPORT_PATTERN.test(line) || DELEGATION_PATTERN.test(line);
  if (sources.some(({ file, lines }) => file && lines.some(runsOtherCode))) return false;
  const hasMatch = (pattern: RegExp) => sources.some(({ lines }) => lines.some((line) => pattern.test(line)));
  return hasMatch(CONTEXT_OUTPUT_PATTERN) && !canBlockCalls(sources) && !hasMatch(INDIRECT_DECISION_PATTERN);
}

/**
 * Returns false if a hook is known to be unable to block a call: it is asynchronous, is not on a gate event, or only
 * logs calls or adds context. A hook whose code is unknown may block. `isGuardHook` requires positive evidence.
 */
export const canHookBlock = (inspection: HookInspection, input: Pick<AuditInput, 'isGuard'> = {}): boolean =>
  isGateEvent(inspection.hook.event) &&
  !inspection.hook.async &&
  !isContextOnlyHook(inspection, input) &&
  !isLoggingHook(inspection, input);
