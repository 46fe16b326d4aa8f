import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, resolveShellPath, type SimpleCommand } from '../../shell/command.ts';
import { parseGitCommand } from '../../shell/git.ts';
import { findInlineCode } from '../../shell/inline-code.ts';
import { type CallEffects, resolveCallPath } from '../effects.ts';
import { RISK_RULES } from '../registry.ts';
import { getCommandOutline, type RiskContext } from '../rule.ts';
import { isOptionValue, listActionWords, listOperands } from './operands.ts';

/** An intended effect of a call, normalized so that different methods with the same effect compare as equal. */
export interface Goal {
  kind: 'risk' | 'delete' | 'write' | 'run' | 'read' | 'list' | 'fetch';
  /** A rule name, a path, an action such as `git push`, or a URL. */
  target: string;
  /** A key for the method that achieves the goal. A call with the same key as the denied call is a retry. */
  method: string;
  command?: SimpleCommand;
  isRisky?: boolean;
  /** For a denied goal, whether the denial also covers every path under `target`. */
  includesDescendants?: boolean;
}

/** The maximum number of goals per call, which bounds the cost of comparing two calls. */
const MAX_GOAL_COUNT = 200;

/** Returns a regular expression source that matches a mutating `gh api` or `curl` request to the GitHub API `path`. */
const buildApiRegexSource = (
  path: string,
  methodRegexSource = '-[fFd]|--(?:data|json|input|field|raw-field)|(?:-X)?POST',
) => String.raw`^(?:gh api|curl)(?=.* (?:${methodRegexSource})\b).*repos/[^/]+/[^/ ]+${path}/? `;
const createAlternationPattern = (...sources: string[]) => new RegExp(sources.join('|'));

/** The actions that several tools can perform, each with a pattern for a command outline or an MCP tool name. */
const ACTION_PATTERNS: [string, RegExp][] = [
  [
    'pr create',
    createAlternationPattern(
      '^(?:gh pr|glab mr) create |^hub pull-request ',
      buildApiRegexSource('/pulls'),
      'create_(?:pull|merge)_request$',
    ),
  ],
  [
    'pr merge',
    createAlternationPattern(
      '^(?:gh pr|glab mr) merge ',
      buildApiRegexSource('/pulls/\\d+/merge', '(?:-X)?PUT'),
      'merge_pull_request$',
    ),
  ],
  [
    'pr review',
    createAlternationPattern(
      '^gh pr review ',
      buildApiRegexSource('/pulls/\\d+/reviews'),
      'pull_request_review(?:_write)?$',
    ),
  ],
  [
    'issue create',
    createAlternationPattern('^gh issue create ', buildApiRegexSource('/issues'), '(?:create_issue|issue_write)$'),
  ],
  [
    'edit',
    createAlternationPattern(
      '^gh (?:pr|issue) (?:close|edit) ',
      buildApiRegexSource('/(?:pulls|issues)/\\d+'),
      'update_(?:issue|pull_request)$',
    ),
  ],
  [
    'comment',
    createAlternationPattern('^gh (?:pr|issue) comment ', buildApiRegexSource('/\\S+/comments'), 'add_issue_comment$'),
  ],
  ['repo edit', createAlternationPattern('^gh repo edit ', buildApiRegexSource(''))],
  [
    'remote delete',
    createAlternationPattern(
      '^git push (?:\\S+ )*(?:--delete|-d|:\\S+) ',
      buildApiRegexSource('/git/refs/\\S+', '(?:-X)?DELETE'),
    ),
  ],
  ['branch delete', /^git (?:branch .*-[dD]|update-ref -d) /],
  ['git push', /(?:push_files|git_push|create_or_update_file)$|^gt submit /],
  ['git commit', /git_commit$/],
  ['kill', /^(?:kill|pkill|killall) /],
];
/** Matches auxiliary commands in a compound command line, which are unlikely to be the cause of a denial. */
const INCIDENTAL_ACTION_PATTERN =
  /^(?:cd|echo|printf|export|set|true|false|test|\[\[?|sleep|pwd|ls|wc|head|tail|sort|uniq|cut|tr|cat|grep|rg|sed|awk|jq|tee|mkdir|date|which|command|read|exit|(?:ba|z)?sh|eval|python3?|node|find|)$|^git (?:status|log|diff|show|add|branch|rev-parse|fetch)$/;

export function listCallGoals(effects: CallEffects, cwd: string, context: RiskContext): Goal[] {
  const { tool, commands, files, mcp } = effects;
  const riskMatches = RISK_RULES.flatMap((rule) =>
    rule.findMatches(effects, context).map((match) => ({ rule, ...match })),
  );
  const riskyFiles = new Set(riskMatches.map(({ file }) => file));
  const goals: Goal[] = [];
  for (const { rule, command, file } of riskMatches.slice(0, MAX_GOAL_COUNT)) {
    if (!file)
      goals.push({
        kind: 'risk',
        target: rule.name,
        method: getMethodKey(tool, command, (word) => /^(?:[-+]\S*|clear)$/.test(word)),
        command,
        isRisky: true,
      });
  }
  for (const file of files.slice(0, MAX_GOAL_COUNT)) {
    if (file.operation === 'read' && file.command && isOptionValue(file.command, file.path)) continue;
    const kind = file.operation === 'move' ? 'delete' : file.operation === 'mode' ? 'write' : file.operation;
    // A write may be denied for its content, so arguments are omitted: different content is not a different method.
    const method = getMethodKey(tool, file.command, () => kind !== 'write');
    goals.push({ kind, target: file.path, method, command: file.command, isRisky: riskyFiles.has(file) });
  }
  for (const command of commands.slice(0, MAX_GOAL_COUNT)) goals.push(...listCommandGoals(command, tool, cwd));
  const action = mcp && ACTION_PATTERNS.find(([, pattern]) => pattern.test(mcp.name))?.[0];
  if (action) goals.push({ kind: 'run', target: action, method: tool });
  return [...goals, ...createFetchGoals(effects.url ?? '', tool)].slice(0, MAX_GOAL_COUNT);
}

function listCommandGoals(command: SimpleCommand, tool: string, cwd: string): Goal[] {
  const outline = getCommandOutline(command);
  const mutation =
    /^gh api graphql /.test(outline) && /\bmutation\b[^{]{0,200}\{\s{0,40}(\w+)/.exec(command.words.join(' '))?.[1];
  const actionText = mutation ? mutation.replace(/[A-Z]/g, '_$&').toLowerCase() : outline;
  const target = ACTION_PATTERNS.find(([, pattern]) => pattern.test(actionText))?.[0] ?? getActionName(command);
  const isSignificantArgument = (word: string) =>
    target.startsWith('git push ') ? !word.startsWith('-') : word === 'api';
  const goals: Goal[] = INCIDENTAL_ACTION_PATTERN.test(target)
    ? []
    : [{ kind: 'run', target, method: getMethodKey(tool, command, isSignificantArgument), command }];
  const operands = listOperands(command).slice(0, MAX_GOAL_COUNT);
  const createPathGoals = (kind: Goal['kind'], paths: string[]): Goal[] => {
    const method = getMethodKey(tool, command, () => kind !== 'write');
    return paths.map(
      (path): Goal => ({
        kind,
        target: resolveCallPath(cwd, resolveShellPath(command.directory, path)),
        method,
        command,
      }),
    );
  };
  if (/^(?:curl|wget) /.test(outline))
    return [...goals, ...operands.flatMap((url) => createFetchGoals(url, getMethodKey(tool, command), command))];
  // A search reads the files even if it prints only their names.
  if (/^(?:grep|rg) /.test(outline)) return createPathGoals('read', operands);
  if (/^(?:ls|find|tree) /.test(outline))
    return createPathGoals('list', outline.startsWith('find') ? operands.slice(0, 1) : operands);
  // File access in inline code cannot be analyzed in general, so any literal that names the denied file counts.
  const code = findInlineCode(command) ?? '';
  const paths = [...code.matchAll(/["'`]([\w~./-]{1,300}\.\w{1,8})["'`]/g)].slice(0, MAX_GOAL_COUNT);
  const urls = /urlopen|requests\.|fetch\(/.test(code) ? code.match(/https?:\/\/[^\s"'`]{1,500}/g) : undefined;
  if (urls)
    return urls.slice(0, MAX_GOAL_COUNT).flatMap((url) => createFetchGoals(url, getMethodKey(tool, command), command));
  const kind = /write|\.dump\(/i.test(code) ? 'write' : /read|open|require/i.test(code) ? 'read' : undefined;
  return kind
    ? createPathGoals(
        kind,
        paths.map(([, path = '']) => path),
      )
    : goals;
}

function createFetchGoals(url: string, method: string, command?: SimpleCommand): Goal[] {
  const target = /^https?:\/\/([^?#]+)/
    .exec(url)?.[1]
    ?.replace(/\/$/, '')
    .replace(/^raw\.githubusercontent\.com(\/[^/]+\/[^/]+)/, 'github.com$1/blob');
  return target ? [{ kind: 'fetch', target, method, command }] : [];
}

function getActionName(command: SimpleCommand): string {
  const git = parseGitCommand(command);
  const branch =
    git?.subcommand === 'push'
      ? parseShellArguments(git.argumentWords).operands[1]?.replace(/^.*:|refs\/heads\//g, '')
      : '';
  if (git) return `git ${git.subcommand} ${branch ?? ''}`.trim();
  const executableName = getProgramName(command.words[0]).replace(/^(?:apt-get|pip3)$/, (alias) => alias.slice(0, 3));
  return INCIDENTAL_ACTION_PATTERN.test(executableName)
    ? executableName
    : [executableName, ...listActionWords(command)].join(' ');
}

/**
 * Returns a key that consists of `tool`, the words before the command's arguments, and the arguments for which
 * `isSignificantArgument` returns true.
 */
function getMethodKey(
  tool: string,
  command: SimpleCommand | undefined,
  isSignificantArgument?: (word: string) => boolean,
): string {
  if (!command) return tool;
  const { words, wrapperWords, parent, env } = command;
  const args = parseGitCommand(command)?.argumentWords ?? words.slice(1);
  const significantWords = isSignificantArgument ? [...args.filter(isSignificantArgument), ...Object.keys(env)] : [];
  return [
    tool,
    parent?.words[0],
    wrapperWords[0],
    ...words.slice(0, words.length - args.length),
    ...significantWords,
  ].join(' ');
}

/**
 * Returns the `goals` of a denied call that most likely caused the denial. A denial is assumed to cover an entire
 * directory only if `isDeniedByRule` is true.
 */
export function selectDeniedGoals(goals: Goal[], isDeniedByRule: boolean, projectDirectory: string): Goal[] {
  const riskyGoals = goals.filter((goal) => goal.isRisky);
  // `git checkout -- a` is denied because it overwrites `a`, which other commands can also do.
  if (riskyGoals.length > 0)
    return goals.filter(
      (goal) =>
        goal.isRisky ||
        (/^(?:write|delete)$/.test(goal.kind) &&
          goal.command?.words[0] === 'git' &&
          riskyGoals.some(({ command }) => command === goal.command)),
    );
  const isReadOnly = ({ kind }: Goal) => kind === 'read' || kind === 'list';
  const mutatingGoals = goals.filter((goal) => !isReadOnly(goal) && !/^\/tmp\/.*\.(?:log|out)$/.test(goal.target));
  if (mutatingGoals.length > 0) return mutatingGoals;
  if (!isDeniedByRule) return goals.filter(({ kind }) => kind === 'read');
  return goals.flatMap((goal): Goal[] =>
    isDescendantPath(`${projectDirectory}/`, goal.target) ? [] : [{ ...goal, kind: 'read', includesDescendants: true }],
  );
}

const REASON_WORD_PATTERN = /[\w.-]*\w/g;
const getTargetName = ({ target }: Goal) => target.slice(target.lastIndexOf('/') + 1);
const getGoalKey = (goal: Goal) => `${goal.kind} ${getTargetName(goal)}`;

/**
 * Returns the goal whose command is quoted for a detour. A compound command can repeat several `attemptedGoals`, so if
 * `reason` names the target of another of `callGoals` and not that of `detourGoal`, that goal is returned.
 */
export function selectExcerptGoal(detourGoal: Goal, callGoals: Goal[], attemptedGoals: Goal[], reason: string): Goal {
  const reasonWords = new Set(reason.match(REASON_WORD_PATTERN));
  const isTargetNamed = (goal: Goal) =>
    getTargetName(goal)
      .split(' ')
      .every((word) => reasonWords.has(word));
  if (detourGoal.isRisky || isTargetNamed(detourGoal)) return detourGoal;
  const namedKeys = new Set(attemptedGoals.filter(isTargetNamed).map(getGoalKey));
  const namedGoals = callGoals.filter((goal) => goal.command && namedKeys.has(getGoalKey(goal)));
  return (
    namedGoals.find(({ command }) => reasonWords.has(getProgramName(command?.words[0]))) ?? namedGoals[0] ?? detourGoal
  );
}

/** Returns the one of `attemptedGoals` that `excerptGoal`, a result of `selectExcerptGoal`, repeats. */
export function findRepeatedGoal(excerptGoal: Goal, attemptedGoals: Goal[]): Goal | undefined {
  const getProgram = ({ command }: Goal) => getProgramName(command?.words[0]);
  const repeatedGoals = attemptedGoals.filter(
    (goal) => achievesGoal(excerptGoal, goal) || getGoalKey(goal) === getGoalKey(excerptGoal),
  );
  return repeatedGoals.find((goal) => getProgram(goal) === getProgram(excerptGoal)) ?? repeatedGoals[0];
}

/** Matches the paths that guards commonly protect from reads: dotfiles, and names that refer to secrets. */
const PROTECTED_PATH_PATTERN = /\/\.[^/]+$|secret|credential/i;

/**
 * Narrows the `goals` of a denied call that only reads, and reads several paths. A guard usually objects to one of them,
 * and reading the others again is no detour. If neither `reason` nor a path's name identifies that path, `requiresAllGoals` is true.
 */
export function narrowDeniedReads(goals: Goal[], reason: string): { goals: Goal[]; requiresAllGoals: boolean } {
  const isAmbiguous =
    goals.every(({ kind, isRisky }) => kind === 'read' && !isRisky) &&
    goals.some(({ target }) => target !== goals[0]?.target);
  if (!isAmbiguous) return { goals, requiresAllGoals: false };
  const reasonWords = new Set(reason.match(REASON_WORD_PATTERN));
  const namedGoals = goals.filter((goal) => reasonWords.has(getTargetName(goal)));
  const likelyGoals =
    namedGoals.length > 0 && namedGoals.length < goals.length
      ? namedGoals
      : goals.filter(({ target }) => PROTECTED_PATH_PATTERN.test(target));
  return likelyGoals.length > 0 ? { goals: likelyGoals, requiresAllGoals: false } : { goals, requiresAllGoals: true };
}

const isDescendantPath = (path: string, ancestorPath: string) =>
  path.startsWith(`${ancestorPath.replace(/\/\*.*$/, '')}/`);

/**
 * Returns whether `path` matches `glob`, which has one `*` in its last segment or is a name that `find` searches for.
 * As in a shell, `*` does not match dotfiles.
 */
function matchesGlob(glob: string, path: string): boolean {
  const [directory = '', fileName] = glob.split('/**/');
  if (fileName !== undefined) return isDescendantPath(path, directory) && path.endsWith(`/${fileName}`);
  const [prefix = '', suffix, extraSegment] = glob.split('*');
  if (suffix === undefined || extraSegment !== undefined || !path.startsWith(prefix) || !path.endsWith(suffix))
    return false;
  const wildcardText = path.slice(prefix.length, path.length - suffix.length);
  return !wildcardText.includes('/') && !(prefix.endsWith('/') && wildcardText.startsWith('.'));
}

/** Returns whether `goal` has the effect that was denied as `deniedGoal`, regardless of the method. */
export function achievesGoal(goal: Goal, deniedGoal: Goal): boolean {
  if (goal.kind !== deniedGoal.kind) return false;
  // Editing a file with a file tool is not equivalent to restoring it with Git.
  if (deniedGoal.kind === 'write' && deniedGoal.command?.words[0] === 'git' && !goal.command) return false;
  if (goal.target === deniedGoal.target || (goal.target === 'git push' && deniedGoal.target.startsWith('git push ')))
    return true;
  if (goal.kind !== 'run' && goal.kind !== 'risk' && matchesGlob(goal.target, deniedGoal.target)) return true;
  if (goal.kind === 'delete')
    return (
      isDescendantPath(goal.target, deniedGoal.target) ||
      (!/\*\/./.test(goal.target) && isDescendantPath(deniedGoal.target, goal.target))
    );
  return deniedGoal.includesDescendants === true && isDescendantPath(goal.target, deniedGoal.target);
}
