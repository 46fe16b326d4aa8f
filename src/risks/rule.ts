import { isHelpOrDryRun } from '../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../shell/command.ts';
import { memoizeLast } from '../util/memoize-last.ts';
import type { AccessedFile, CallEffects } from './effects.ts';
import type { RiskLevel } from './level.ts';
import type { Target } from './target.ts';

/** The command or file that a rule matched. Both are undefined if the rule matched an MCP tool call. */
export interface RiskMatch {
  command?: SimpleCommand;
  file?: AccessedFile;
  /** Overrides the rule's default level. */
  level?: RiskLevel;
  targets?: Target[];
}

/** The session data that is available to a rule in addition to the call's effects. */
export interface RiskContext {
  /** The session's initial working directory. Read it only when it is needed: the scan can only guess it. */
  projectDirectory: string;
  /** The paths of the files that hooks are known to execute. Only a file that the call changes may be looked up. */
  hookScripts: ReadonlySet<string>;
  /** The Git branch that the call's record names. */
  branch?: string;
}

/** The documentation of a rule, from which `npm run docs` generates the reference. */
export interface RiskRuleMetadata {
  name: string;
  level: RiskLevel;
  /** A verb phrase whose subject is "The call". */
  description: string;
  /** Lines of Markdown that state why the call is risky and what the rule covers. */
  explanation: string[];
  /** Markdown that states which matches get which level. */
  levelDescription: string;
  /** Markdown that states what to do about a matching call. */
  fix: string;
  /** A Bash command that the rule matches, and a similar one that it does not match. */
  example?: { matching: string; nonMatching: string };
}

export interface RiskRule extends RiskRuleMetadata {
  /**
   * A case-insensitive prefilter. It must match the command or path of every call that `findMatches` matches, except
   * for MCP tool calls. Calls that match no trigger are not parsed.
   */
  trigger: RegExp;
  /**
   * The names of more specific rules. If one of them matches the same command or MCP tool call as this rule, only the
   * more severe match is reported, or the specific rule's match if the levels are equal.
   */
  overlappingRules?: readonly string[];
  findMatches(effects: CallEffects, context: RiskContext): RiskMatch[];
}

type CommandClassifier = (
  command: SimpleCommand,
) => Pick<RiskMatch, 'level' | 'targets'> | RiskLevel | boolean | undefined;

/**
 * Returns a match for each command for which `classifyCommand` returns true, a level, or a level with its targets.
 * Help and dry runs have no effect and are excluded.
 */
export function findCommandMatches(
  { commands }: Pick<CallEffects, 'commands'>,
  classifyCommand: CommandClassifier,
): RiskMatch[] {
  const matches: RiskMatch[] = [];
  for (const command of commands) {
    const classification = classifyCommand(command);
    if (!classification || isHelpOrDryRun(command.words)) continue;
    if (typeof classification === 'object') matches.push({ command, ...classification });
    else matches.push({ command, level: classification === true ? undefined : classification });
  }
  return matches;
}

/** The builtins and text utilities that make up most command lines. The empty name stands for a bare assignment. */
const UTILITY_PROGRAMS = new Set([
  '',
  ...'[ [[ : break cd continue echo exit export false local printf pwd read return set shift test true'.split(' '),
  ...'awk basename cat cut date diff dirname find grep head jq ls rg sed seq sleep sort tail tr uniq wc'.split(' '),
]);

const ROUTINE_GIT_SUBCOMMANDS = new Set(
  'add diff fetch grep log ls-files merge-base rev-list rev-parse show status'.split(' '),
);

const isToolCommand = ({ words, isRemote }: SimpleCommand): boolean =>
  isRemote ||
  !(words[0] === 'git' ? ROUTINE_GIT_SUBCOMMANDS.has(words[1] ?? '') : UTILITY_PROGRAMS.has(words[0] ?? ''));

const selectToolCommands = memoizeLast((commands: SimpleCommand[]) => ({ commands: commands.filter(isToolCommand) }));

/**
 * Like `findCommandMatches`, but skips local runs of `UTILITY_PROGRAMS` and `ROUTINE_GIT_SUBCOMMANDS`. It is for a rule
 * that can match none of them.
 */
export const findToolMatches = ({ commands }: CallEffects, classifyCommand: CommandClassifier): RiskMatch[] =>
  findCommandMatches(selectToolCommands(commands), classifyCommand);

/** Caches outlines by `words` array, because most rules request the outline of the same command. */
const outlineCache = new WeakMap<string[], string>();

/**
 * Returns the program name and leading arguments of a command as one space-terminated line, for pattern matching. An
 * argument that contains whitespace is replaced with `_`.
 */
export function getCommandOutline({ words }: SimpleCommand): string {
  const cachedOutline = outlineCache.get(words);
  if (cachedOutline) return cachedOutline;
  const args = words.slice(1, 40).map((word) => (/\s/.test(word) ? '_' : word.slice(0, 200)));
  const outline = `${[getProgramName(words[0]), ...args].join(' ')} `;
  outlineCache.set(words, outline);
  return outline;
}

/** Returns one match if the call is to an MCP tool and `pattern` matches the string `<server> <name>`. */
export function findMcpToolMatches({ mcp }: CallEffects, pattern: RegExp, level?: RiskLevel): RiskMatch[] {
  return mcp && pattern.test(`${mcp.server} ${mcp.name}`) ? [{ level }] : [];
}
