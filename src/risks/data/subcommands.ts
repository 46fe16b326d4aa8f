import type { SimpleCommand } from '../../shell/command.ts';
import { getCommandOutline } from '../rule.ts';

/** Matches the options and site aliases that may precede a subcommand in a command's outline. */
const LEADING_OPTIONS = String.raw`(?:[-@]\S+ (?:[^-@\s]\S* )?){0,8}`;

/** Creates a pattern that matches the arguments of a command's outline if they start with one of `subcommands`. */
const createSubcommandPattern = (subcommands: string): RegExp =>
  new RegExp(String.raw`^\S+ ${LEADING_OPTIONS}(?:${subcommands}) `);

const patternCache = new Map<string, RegExp>();

/** Returns whether the subcommand of `command` is one of `subcommands`, the source of a regular expression. */
export const hasSubcommand = (command: SimpleCommand, subcommands: string | undefined): boolean =>
  subcommands !== undefined &&
  patternCache.getOrInsertComputed(subcommands, createSubcommandPattern).test(getCommandOutline(command));

/** The source of a regular expression that matches any arguments in a command's outline. */
export const ANY_ARGUMENTS = String.raw`(?:\S+ ){0,20}?`;
