import type { Cause } from '../calls/failure.ts';
import type { GateState } from '../calls/gate.ts';
import type { Call, Context, Outcome, Session, Verdict } from '../calls/model.ts';
import { getProjectDirectory, listProjectDirectories } from '../calls/project-directory.ts';
import type { StopSource } from '../calls/result-status.ts';
import { getRepositoryDirectory } from '../calls/worktree.ts';
import type { HookNames } from '../hooks/hook.ts';
import { combineMatchers, type Match, type TernaryMatcher } from './match.ts';

/** The filters shared by all commands. A call must pass every filter that is set, by matching any value in its list. */
export interface Filter {
  /** The inclusive bounds `since` and `until`, in milliseconds since the Unix epoch. */
  since?: number;
  until?: number;
  /** Each value is a substring of a project path, or an absolute path, which also matches its subdirectories. */
  projects?: string[];
  /** Session ids or id prefixes. */
  sessions?: string[];
  /** Tool names, in which `*` is a wildcard. */
  tools?: string[];
  modes?: string[];
  /** Substrings of a hook's name or command. */
  hooks?: string[];
  causes?: Cause[];
  verdicts?: Verdict[];
  /** Risk rule names or risk levels. */
  risks?: string[];
  /** Like `all`, each of `gates`, `outcomes`, `stoppedBy`, `risks` and `files` selects calls of every verdict. */
  gates?: GateState[];
  outcomes?: Outcome[];
  stoppedBy?: StopSource[];
  /** Files or directories that a call wrote, moved or deleted. A relative path is relative to the call's project. */
  files?: string[];
  /** A pattern that is tested against a call's input and the messages of its faults. */
  grep?: RegExp;
  /** If `verdicts` is unset, true selects every verdict instead of only `FINDING_VERDICTS`. */
  all?: boolean;
}

/** The verdicts that are listed by default. */
export const FINDING_VERDICTS: readonly Verdict[] = ['ungated', 'unresolved'];

function compileWildcards(patterns: string[], prefix: string, suffix: string): RegExp {
  const alternatives = patterns.map((pattern) => pattern.split('*').map(RegExp.escape).join('.*'));
  return new RegExp(`${prefix}(?:${alternatives.join('|')})${suffix}`, 'is');
}

/**
 * Returns a predicate that tests `names`, between the patterns `prefix` and `suffix`. Only a name in the form of an
 * alias is tested against the aliases, so that `inline` does not select every hook described as an inline script.
 */
function createHookPredicate(names: string[], prefix: string, suffix: string): (hook: HookNames) => boolean {
  const pattern = compileWildcards(names, prefix, suffix);
  const aliasNames = names
    .filter((name) => /\S(?: \(|#[\da-f]{4}$)/i.test(name))
    // Version 0.3.0 printed this spelling, which a `.ungated.json` may contain.
    .map((name) => name.replace(/\((\S+) by its path\)$/, '(explicit path to $1)'));
  const aliasPattern = aliasNames.length > 0 ? compileWildcards(aliasNames, prefix, suffix) : undefined;
  return ({ hook, command, statusMessage, aliases }) =>
    names.includes(hook) ||
    pattern.test(aliases?.legacyName ?? hook) ||
    (command !== undefined && pattern.test(command)) ||
    (statusMessage !== undefined && pattern.test(statusMessage)) ||
    (aliasPattern !== undefined &&
      aliases !== undefined &&
      [hook, ...aliases.descriptiveNames, ...aliases.otherNames].some((alias) => aliasPattern.test(alias)));
}

/**
 * Returns a predicate for `--hook` and `accept` that matches any substring of a hook's name or command. A line number
 * must match completely: `settings.json:2` does not match the hook on line 21.
 */
export function createHookNameMatcher(names: string[]): (hook: HookNames) => boolean {
  return createHookPredicate(names, '', '(?!(?<=\\.(?:json|md):\\d+)\\d)');
}

/**
 * Returns a predicate for `--skip-hook`. That option hides faults, so only whole words match: `log` does not match
 * `catalog-guard.sh`.
 */
export function createWholeWordHookMatcher(names: string[]): (hook: HookNames) => boolean {
  return createHookPredicate(names, '(?<![\\w.-])', '(?![a-z\\d])');
}

export function createToolNameMatcher({ tools }: Filter): (tool: string | undefined) => boolean {
  const pattern = tools && compileWildcards(tools, '^', '$');
  return (tool) => !pattern || pattern.test(tool ?? '');
}

/** Returns whether an item with this scope match is in scope. An item without a time is kept in every time range. */
export const isInScopeMatch = (scopeMatch: Match): boolean => scopeMatch === 'match' || scopeMatch === 'no-time';

interface RangeItem {
  time: number;
  context: Context;
}

/** Returns a matcher for the sessions, projects and time range of `filter`. */
export function createRangeMatcher(filter: Filter): TernaryMatcher<RangeItem> {
  const { since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY, projects, sessions } = filter;
  const isInProject = (cwd: string | undefined, session: Session) =>
    cwd !== undefined && projects?.some((project) => matchesProject(cwd, project, session));
  const hasTimeRange = filter.since !== undefined || filter.until !== undefined;
  // An item without a time can belong to any of its session's projects.
  const hasMatchingProject = (item: RangeItem) =>
    Number.isNaN(item.time)
      ? listProjectDirectories(item.context.session).some((directory) => isInProject(directory, item.context.session))
      : isInProject(getProjectDirectory(item), item.context.session);
  return (item) => {
    const { time } = item;
    const { session, cwd } = item.context;
    if (time < since || time > until) return 'no-match';
    if (sessions && !sessions.some((prefix) => session.id.toLowerCase().startsWith(prefix.toLowerCase())))
      return 'no-match';
    if (projects && !hasMatchingProject(item) && !isInProject(cwd, session))
      return (session.cwd ?? cwd) === undefined ? 'no-project' : 'no-match';
    return hasTimeRange && Number.isNaN(time) ? 'no-time' : 'match';
  };
}

/** Returns a predicate for the items that `createRangeMatcher` keeps. */
export function createRangePredicate(filter: Filter): (item: RangeItem) => boolean {
  const matchRange = createRangeMatcher(filter);
  return (item) => isInScopeMatch(matchRange(item));
}

/** Returns whether `project` selects `cwd`, or the repository of the worktree that contains `cwd`. */
export function matchesProject(cwd: string, project: string, session?: Session): boolean {
  const repository = getRepositoryDirectory(cwd, session) ?? cwd;
  return matchesDirectory(cwd, project) || (repository !== cwd && matchesDirectory(repository, project));
}

/** Returns whether `cwd` is inside the absolute path `project`, or contains a relative `project`, ignoring case. */
function matchesDirectory(cwd: string, project: string): boolean {
  const [normalizedCwd = '', normalizedProject = ''] = [cwd, project].map((path) =>
    path.toLowerCase().replaceAll('\\', '/').replace(/\/$/, ''),
  );
  return /^(?:[a-z]:)?\//.test(normalizedProject)
    ? `${normalizedCwd}/`.startsWith(`${normalizedProject}/`)
    : normalizedCwd.includes(normalizedProject);
}

/** The tool name that telemetry has for every MCP tool if `OTEL_LOG_TOOL_DETAILS` is off. */
const ANONYMOUS_MCP_TOOL = 'mcp_tool';

export const hasUnknownTool = ({ tool }: Call): boolean => tool === 'unknown' || tool === ANONYMOUS_MCP_TOOL;

/** Returns a matcher for the filters that define the scope: tool, mode, session, project and time. */
export function createScopeMatcher(filter: Filter): TernaryMatcher<Call> {
  const { tools, modes } = filter;
  const matchesTool = createToolNameMatcher(filter);
  const maySelectMcpTool = tools?.some((name) => /^(?:mcp__|(?:m|mc|mcp|mcp_)?\*)/i.test(name));
  const modePattern = modes && compileWildcards(modes, '^', '$');
  // The range comes last, so that `no-time`, which keeps a call, cannot hide another unknown result.
  return combineMatchers<Call>(
    tools &&
      (({ tool }) => {
        if (matchesTool(tool)) return 'match';
        return tool === 'unknown' || (tool === ANONYMOUS_MCP_TOOL && maySelectMcpTool) ? 'no-tool' : 'no-match';
      }),
    modePattern && (({ mode }) => (modePattern.test(mode ?? 'unknown') ? 'match' : mode ? 'no-match' : 'no-mode')),
    createRangeMatcher(filter),
  );
}

/** Returns a predicate for the calls in scope, which are those that `Coverage.calls` counts. */
export function createScopePredicate(filter: Filter): (call: Call) => boolean {
  const matchScope = createScopeMatcher(filter);
  return (call) => isInScopeMatch(matchScope(call));
}

export function narrowsScope({ since, until, projects, sessions, tools, modes }: Filter): boolean {
  return [since, until, projects, sessions, tools, modes].some((value) => value !== undefined);
}

/** Returns whether the filter selects calls by gate, outcome, stop source, risk or file, in every verdict. */
export const selectsAnyVerdict = ({ gates, outcomes, stoppedBy, risks, files }: Filter): boolean =>
  Boolean(gates || outcomes || stoppedBy || risks || files);

/** Returns whether `filter` selects among the calls in scope by any criterion other than the verdict. */
export const hasCallFilter = (filter: Filter): boolean =>
  Boolean(filter.hooks || filter.causes || filter.grep) || selectsAnyVerdict(filter);

/** Returns a predicate for the `hooks` and `causes` filters. If both are set, a single fault must match both. */
export function createFaultPredicate({ hooks, causes }: Filter): (call: Call) => boolean {
  const matchesHook = hooks ? createHookNameMatcher(hooks) : () => true;
  if (causes) return (call) => call.faults.some((fault) => causes.includes(fault.cause) && matchesHook(fault.notice));
  if (!hooks) return () => true;
  return (call) =>
    call.faults.some((fault) => matchesHook(fault.notice)) ||
    (call.faults.length === 0 && call.notices.some(matchesHook));
}
