// This module defines the record that `witness` and `alarm` write to a transcript. It is a stored format, which
// docs/reference/witness.md describes.
import { escapeCodeUnits } from '../util/escape-code-units.ts';
import { isGateEvent } from './gate-events.ts';
import { asObject, asText, type JsonObject, parseJson } from './json.ts';
import type { NoticeRecord } from './records.ts';

/** The format version. Increment it only when a field changes its meaning, because readers ignore unknown fields. */
export const WITNESS_VERSION = 1;

const SETTINGS_SCOPES = ['user', 'project', 'local', 'managed', 'plugin', 'skill', 'agent', 'named'] as const;
const HOOK_TYPES = ['command', 'http', 'mcp_tool', 'prompt', 'agent'] as const;
const PROBLEM_KINDS = ['hooks-disabled', 'file-dropped', 'entry-ignored', 'unreadable'] as const;

export interface WitnessedSource {
  scope: (typeof SETTINGS_SCOPES)[number];
  file: string;
  line: number;
}

export interface WitnessedGate {
  event: string;
  matcher?: string;
  if?: string;
  type: (typeof HOOK_TYPES)[number];
  /** The command as it appears in notices, but with secrets redacted and without the `--time-gates` wrapper. */
  command: string;
  /** Whether the command has the `--time-gates` wrapper, so that a successful run also produces a notice. */
  timed?: boolean;
  /** The effective timeout: the configured value, or else the default. */
  timeoutMs: number;
  onFailure: 'block' | 'continue';
  async?: boolean;
  statusMessage?: string;
  pluginRoot?: string;
  source: WitnessedSource;
  /** The scripts that the gate runs. `sha256` is absent if the script could not be read. */
  scripts: { path: string; sha256?: string }[];
  /** The reason why the gate is configured but not active. */
  off?: 'hooks-disabled' | 'file-dropped';
  /** Whether the session may not have loaded the gate's file. */
  unconfirmed?: boolean;
}

export interface WitnessedProblem {
  /** The kind of problem. With `unreadable`, the record may be missing some gates. */
  kind: (typeof PROBLEM_KINDS)[number];
  /** Whether the gates that may be missing are those of a mod, which `message` names. */
  mod?: boolean;
  source: WitnessedSource;
  message: string;
}

/** The gates of one session at one point in time. Equal settings produce equal records, except for `rewrittenAt`. */
export interface Witness {
  version: typeof WITNESS_VERSION;
  /** The directory whose project settings were read. */
  project: string;
  /** Whether `alarm` is also active. If so, a turn that ends without it shows that hooks have stopped running. */
  alarm?: boolean;
  /** The modification time of the project's shared settings, if they were rewritten unchanged since the last record. */
  rewrittenAt?: number;
  /** Whether Claude Code's command line could not be read, so that the record lists the gates of every scope. */
  commandLineUnknown?: boolean;
  /** Whether, with `commandLineUnknown`, each gate whose scope may not have loaded is marked `unconfirmed`. */
  scopesChecked?: boolean;
  gates: WitnessedGate[];
  problems: WitnessedProblem[];
}

/**
 * A parsed witness record or a parse error. A record that cannot be parsed still shows that hooks were loaded, and ends
 * the period that the previous record covers.
 */
export type WitnessParseResult = { witness: Witness } | { parseError: string };

/** The hooks that write a witness record, keyed by event. */
export const SESSION_HOOK_BY_EVENT = { SessionStart: 'witness', Stop: 'alarm' } as const;

/** The prefix of a line that contains a witness record. */
export const WITNESS_PREFIX = '{"ungated":';

/** Serializes `witness` as one line of ASCII, so that no intermediate tool can split or re-encode it. */
export function serializeWitness(witness: Witness): string {
  return `${JSON.stringify({ ungated: witness }).replace(/[^ -~]/g, escapeCodeUnits)}\n`;
}

const SHELL_WORD_PATTERN = /(?:[^\s"'\\;&|<>()`#]|\\.|'[^']*'|"(?:[^"\\`$]|\\.|\$(?!\())*")+|(\S)/g;
const UNGATED_PROGRAM_PATTERN = /(?:^|[/\\])ungated(?:\.js|\.cmd|@[\w.^~-]+)?$/;

/**
 * Returns which of ungated's session hooks `command` runs, if any. `command` must be a single simple command, with any
 * launcher, so that no other program can write to its output.
 */
export function identifySessionHook(command: string): 'witness' | 'alarm' | undefined {
  if (!command.includes('ungated') || command.length > 4096 || /[\n␤]/.test(command.trim())) return undefined;
  const matches = [...command.matchAll(SHELL_WORD_PATTERN)];
  if (matches.some(([, specialCharacter]) => specialCharacter)) return undefined;
  const words = matches.map(([word]) => word.replace(/["']/g, ''));
  const name = words.find(
    (word, index) => (word === 'witness' || word === 'alarm') && UNGATED_PROGRAM_PATTERN.test(words[index - 1] ?? ''),
  );
  return name as 'witness' | 'alarm' | undefined;
}

/**
 * Parses the witness record in `notice`. Any hook can print such a line, so a record is accepted only from the
 * `witness` and `alarm` commands.
 */
export function parseWitnessNotice(
  notice: Pick<NoticeRecord, 'type' | 'event' | 'command' | 'stderr'>,
): WitnessParseResult | undefined {
  const { type, event, command, stderr } = notice;
  const expectedHook = event === 'SessionStart' || event === 'Stop' ? SESSION_HOOK_BY_EVENT[event] : undefined;
  if (
    type !== 'success' ||
    !expectedHook ||
    !stderr.includes(WITNESS_PREFIX) ||
    identifySessionHook(command ?? '') !== expectedHook
  )
    return undefined;
  const [line, ...extraLines] = stderr.split('\n').filter((stderrLine) => stderrLine.startsWith(WITNESS_PREFIX));
  if (line === undefined) return undefined;
  return extraLines.length > 0
    ? { parseError: 'the notice holds more than one witness record' }
    : parseWitnessRecord(line);
}

/** Parses the witness record in a transcript `line`, for a caller that found the line by searching for the prefix. */
export function parseWitnessTranscriptLine(line: string): WitnessParseResult | undefined {
  const { type, hookEvent, command, stderr } = asObject(asObject(parseJson(line))?.attachment) ?? {};
  if (type !== 'hook_success') return undefined;
  return parseWitnessNotice({
    type: 'success',
    event: asText(hookEvent) ?? '',
    command: asText(command),
    stderr: asText(stderr) ?? '',
  });
}

function parseWitnessRecord(line: string): WitnessParseResult {
  const record = asObject(asObject(parseJson(line))?.ungated);
  if (!record) return { parseError: 'the witness record is cut or damaged' };
  if (Number.isInteger(record.version) && (record.version as number) > WITNESS_VERSION) {
    return { parseError: `the witness record has version ${record.version}; upgrade ungated to read it` };
  }
  const witness = validateWitness(record);
  return witness === INVALID_VALUE
    ? { parseError: 'the witness record has a wrong field' }
    : { witness: witness as Witness };
}

/** Returns a copy of `value` with only the known fields, in a fixed order, or `INVALID_VALUE` if one is invalid. */
type Validator = (value: unknown) => unknown;
const INVALID_VALUE = Symbol('invalid');

const createValidator =
  (isValid: (value: unknown) => boolean): Validator =>
  (value) =>
    isValid(value) ? value : INVALID_VALUE;
const createEnumValidator = (values: readonly unknown[]) => createValidator((value) => values.includes(value));
const validateString = createValidator((value) => typeof value === 'string');
const validateBoolean = createEnumValidator([true, false]);
const validateNonNegativeNumber = createValidator((value) => Number.isFinite(value) && (value as number) >= 0);

function createOptionalValidator(validateValue: Validator): Validator {
  return (value) => (value === undefined ? undefined : validateValue(value));
}

function createArrayValidator(validateValue: Validator): Validator {
  return (value) => {
    const items = Array.isArray(value) ? value.map(validateValue) : [INVALID_VALUE];
    return items.includes(INVALID_VALUE) ? INVALID_VALUE : items;
  };
}

function createObjectValidator<Target>(validators: Record<keyof Target, Validator>): Validator {
  return (value) => {
    const object = asObject(value);
    if (!object) return INVALID_VALUE;
    const copy: JsonObject = {};
    for (const [name, validateValue] of Object.entries<Validator>(validators)) {
      const field = validateValue(object[name]);
      if (field === INVALID_VALUE) return INVALID_VALUE;
      if (field !== undefined) copy[name] = field;
    }
    return copy;
  };
}

const validateSource = createObjectValidator<WitnessedSource>({
  scope: createEnumValidator(SETTINGS_SCOPES),
  file: validateString,
  line: validateNonNegativeNumber,
});

const validateGate = createObjectValidator<WitnessedGate>({
  event: createValidator((value) => typeof value === 'string' && isGateEvent(value)),
  matcher: createOptionalValidator(validateString),
  if: createOptionalValidator(validateString),
  type: createEnumValidator(HOOK_TYPES),
  command: validateString,
  timed: createOptionalValidator(validateBoolean),
  timeoutMs: validateNonNegativeNumber,
  onFailure: createEnumValidator(['block', 'continue']),
  async: createOptionalValidator(validateBoolean),
  statusMessage: createOptionalValidator(validateString),
  pluginRoot: createOptionalValidator(validateString),
  source: validateSource,
  scripts: createArrayValidator(
    createObjectValidator({
      path: validateString,
      sha256: createOptionalValidator(
        createValidator((value) => typeof value === 'string' && /^[0-9a-f]{64}$/.test(value)),
      ),
    }),
  ),
  off: createOptionalValidator(createEnumValidator(['hooks-disabled', 'file-dropped'])),
  unconfirmed: createOptionalValidator(validateBoolean),
});

const validateWitness = createObjectValidator<Witness>({
  version: createEnumValidator([WITNESS_VERSION]),
  project: validateString,
  alarm: createOptionalValidator(validateBoolean),
  rewrittenAt: createOptionalValidator(validateNonNegativeNumber),
  commandLineUnknown: createOptionalValidator(validateBoolean),
  scopesChecked: createOptionalValidator(validateBoolean),
  gates: createArrayValidator(validateGate),
  problems: createArrayValidator(
    createObjectValidator<WitnessedProblem>({
      kind: createEnumValidator(PROBLEM_KINDS),
      mod: createOptionalValidator(validateBoolean),
      source: validateSource,
      message: validateString,
    }),
  ),
});

/** Returns whether the records `a` and `b` are equal, ignoring field order, unknown fields and `rewrittenAt`. */
export function isSameWitness(a: Witness, b: Witness): boolean {
  const toCanonicalJson = (witness: Witness) => JSON.stringify(validateWitness({ ...witness, rewrittenAt: undefined }));
  return toCanonicalJson(a) === toCanonicalJson(b);
}
