import { type Command, InvalidArgumentError, Option } from 'commander';
import { CAUSES, type Cause } from '../calls/failure.ts';
import { GATE_STATES, type GateState } from '../calls/gate.ts';
import { OUTCOMES, type Outcome, VERDICTS, type Verdict } from '../calls/model.ts';
import { STOP_SOURCES, type StopSource } from '../calls/result-status.ts';
import type { Format } from './formats.ts';

export interface SharedOptions {
  since?: string;
  until?: string;
  project?: string[];
  session?: string[];
  tool?: string[];
  file?: string[];
  hook?: string[];
  skipHook?: string[];
  cause?: Cause[];
  verdict?: Verdict[];
  gate?: GateState[];
  mode?: string[];
  risk?: string[];
  outcome?: Outcome[];
  stoppedBy?: StopSource[];
  grep?: string;
  all?: boolean;
  utc?: boolean;
  settings?: string[];
}

export interface CheckOptions {
  check?: boolean;
  'check=strict'?: boolean;
}

const VERDICT_DESCRIPTIONS: Record<Verdict, string> = {
  ungated: 'a hook failed and the call ran',
  caught: 'a hook failed but the call was stopped',
  unresolved: 'a hook failed and the outcome is not recorded',
  blind: 'the call could not be checked',
  clear: 'no failure is recorded',
};

const GATE_DESCRIPTIONS: Record<GateState, string> = {
  seen: 'hook ran',
  configured: 'hook configured',
  none: 'no hook',
  unknown: 'not recorded',
};

function describeChoices(descriptions: Record<string, string>): string {
  return Object.entries(descriptions)
    .map(([choice, description]) => `${choice} (${description})`)
    .join(', ');
}

/**
 * Appends `value` to the values of a repeatable option. Throws if `value` is empty, as from an unset shell variable,
 * because an empty filter value would match everything.
 */
export function appendOptionValue(value: string, previousValues: string[] = []): string[] {
  if (value.trim() === '') throw new InvalidArgumentError('The value must not be empty.');
  return [...previousValues, value];
}

function appendCommaSeparatedValues(value: string, previousValues: string[] = []): string[] {
  return value.split(',').reduce((list, item) => appendOptionValue(item.trim(), list), previousValues);
}

function parseChoice(value: string, choices: readonly string[]): string {
  const lowerCaseValue = value.toLowerCase();
  if (!choices.includes(lowerCaseValue)) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
  return lowerCaseValue;
}

function createChoiceListParser(choices: readonly string[]) {
  return (value: string, previousValues: string[] = []) => [
    ...previousValues,
    ...appendCommaSeparatedValues(value).map((item) => parseChoice(item, choices)),
  ];
}

/** Creates an option that accepts one of `choices`, case-insensitively. */
export function createChoiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, `${description}: ${choices.join(', ')}`).argParser((value) => parseChoice(value, choices));
}

export function addPathArgument(command: Command): Command {
  return command.argument(
    '[path...]',
    'transcript or telemetry files (plain, gzip or zstd), directories of them, or - for stdin (default: all Claude Code and Cowork sessions on this computer)',
  );
}

/** Adds `--format` with the choices `table`, `json` and `markdown`, followed by `extraFormats`. */
export function addFormatOption(command: Command, ...extraFormats: Format[]): Command {
  return command.addOption(
    createChoiceOption('--format <format>', 'the output format', [
      'table',
      'json',
      'markdown',
      ...extraFormats,
    ]).default('table'),
  );
}

export function addRedactionOption(command: Command): Command {
  return command.option('--no-redact', 'print secrets instead of hiding them');
}

export function addCheckOptions(command: Command, failureCondition: string): Command {
  return command
    .option('--check', `exit 1 if ${failureCondition}`)
    .option(
      '--check=strict',
      'like --check, but also exit 1 if there was nothing to check, or anything could not be checked',
    );
}

/**
 * Adds the shared options, and then the filters under their own help heading. Call it last, since the heading also
 * applies to options that are added later.
 */
export function addFilterOptions(command: Command): Command {
  return addRedactionOption(command)
    .option('--expand', 'show the rows and text that are left out by default')
    .option(
      '--settings <file>',
      "read this Claude Code settings file instead of this computer's settings; can be repeated",
      appendOptionValue,
    )
    .option('--utc', 'read and print times in UTC instead of local time')
    .optionsGroup('Filters (most can be repeated, to match any of several values):')
    .option('--since <time>', 'only calls from this time on: 2h, yesterday, 2027-01-03, "2027-01-03 14:00" or ISO 8601')
    .option('--until <time>', 'only calls up to this time; a date without a time includes that whole day')
    .option(
      '--project <name>',
      'only projects whose path contains this text; . is the current directory',
      appendOptionValue,
    )
    .option('--session <id>', 'only the session whose ID starts with this', appendCommaSeparatedValues)
    .option('--tool <name>', 'only calls of this tool, such as Bash or "mcp__*"', appendCommaSeparatedValues)
    .option(
      '--file <path>',
      'only calls that wrote, moved or deleted this file or directory; a relative path starts at each project',
      appendOptionValue,
    )
    .option(
      '--mode <mode>',
      'only calls in this permission mode, such as bypassPermissions',
      appendCommaSeparatedValues,
    )
    .option('--hook <name>', 'only hooks whose name or command contains this text', appendOptionValue)
    .option('--skip-hook <name>', 'ignore the failures of this hook, such as one that only logs', appendOptionValue)
    .option('--cause <cause>', `why the hook failed: ${CAUSES.join(', ')}`, createChoiceListParser(CAUSES))
    .option('--verdict <verdict>', describeChoices(VERDICT_DESCRIPTIONS), createChoiceListParser(VERDICTS))
    .option('--outcome <outcome>', `whether the call ran: ${OUTCOMES.join(', ')}`, createChoiceListParser(OUTCOMES))
    .option(
      '--stopped-by <what>',
      `what kept the call from running: ${STOP_SOURCES.join(', ')}`,
      createChoiceListParser(STOP_SOURCES),
    )
    .option(
      '--risk <name>',
      'only calls with this risk, such as force-push, or with this level of risk: high, medium, low',
      appendCommaSeparatedValues,
    )
    .option(
      '--gate <gate>',
      `what is known about a call's hooks, whether or not one failed: ${describeChoices(GATE_DESCRIPTIONS)}`,
      createChoiceListParser(GATE_STATES),
    )
    .option('--grep <regexp>', 'only calls whose input or hook message matches, ignoring case')
    .option('--all', 'include calls of every verdict, not only ungated and unresolved ones');
}
