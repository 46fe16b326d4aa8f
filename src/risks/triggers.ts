import { asObject } from '../transcript/json.ts';
import { AdaptiveRegexSet } from '../util/adaptive-regex-set.ts';
import { RISK_RULES } from './registry.ts';

/**
 * Matches the syntax that lets the words of one command appear apart, or next to quotes and escapes, in the command line.
 * A rule's trigger may not match such a command.
 */
const INDIRECTION_PATTERNS = [
  // A variable as the program.
  /(?:^|[\n;&|({]|\b(?:do|then|else|sudo) )[ \t]{0,16}"?\$\{?\w{1,64}\}?"? [^=|&;]/,
  // A variable as the subcommand of Git.
  /\bgit "?\$/,
  // A Windows extension between a program and its subcommand.
  /\.exe["']? /,
  // A variable that holds options.
  /\w=["']-/,
  // An array, or the arguments of a function, unless they are only passed to a Node.js script.
  /\$\{?[@*](?<!\bnode [^\s-]\S{0,200} "\$@)|\[[@*]\]\}|\(\) ?\{[^}]{0,400}\$\{?1/,
  // Code inside a quoted argument of a remote runner.
  /\b(?:ssh|ssm|run-command|ansible) /,
  // Empty quotes inside a word.
  /[a-z](?:''|"")[a-z]/,
];

const TRIGGER_PATTERNS = [...RISK_RULES.map(({ trigger }) => trigger), ...INDIRECTION_PATTERNS];

let triggerSet: AdaptiveRegexSet | undefined;
const getTriggerSet = (): AdaptiveRegexSet => (triggerSet ??= new AdaptiveRegexSet(TRIGGER_PATTERNS));

/** Returns true for the command or path of every risky call, so that other calls need not be parsed. */
export const hasRiskTrigger = (text: string): boolean => getTriggerSet().test(text);

/** Returns the fields of `input` to pass to `hasRiskTrigger`. */
export function listTriggerFields(input: unknown): string[] {
  const { command, file_path, notebook_path, path } = asObject(input) ?? {};
  return [command, file_path, notebook_path, path].filter((field) => typeof field === 'string');
}

export const getTriggerText = (input: unknown): string => listTriggerFields(input).join('\n');

const triggerDirectoryCache = new Map<string, boolean>();

/** Returns whether `cwd` matches a trigger. A command that runs inside `.claude`, for example, need not name it. */
export const isTriggerDirectory = (cwd = ''): boolean =>
  triggerDirectoryCache.getOrInsertComputed(cwd, () => hasRiskTrigger(cwd));
