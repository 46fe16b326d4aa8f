import { getProgramName, resolveShellPath, type SimpleCommand } from '../../shell/command.ts';
import { listFileAccesses } from '../../shell/files.ts';
import { asObject } from '../../transcript/json.ts';
import { hasReleaseFeature } from '../../transcript/releases.ts';
import { listToolAliases } from '../matcher.ts';
import { getSessionSettings } from '../session-settings.ts';
import type { ConfiguredRule, Settings } from '../settings.ts';
import { matchesCommandText, matchSubcommands, parseCommandCached } from './command-pattern.ts';
import { findInputFilePath, matchPathPattern } from './path-pattern.ts';
import { getStrongestMatch, matchesWildcards, parsePermissionRule, type RuleMatch, type RuleQuery } from './rule.ts';

export const EDITING_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];
/** Claude Code applies the Read and Edit rules to the file operands of these programs, and to redirections. */
const FILE_CHECKED_PROGRAM_PATTERN = /^(?:cat|head|tail|grep|sed|tee|cp|mv|rm|touch)$/;
/** The input field that a rule's content is matched against by default, for each tool. */
const SUBJECT_FIELD_BY_TOOL: Record<string, string> = { Agent: 'subagent_type', Task: 'subagent_type', Skill: 'skill' };

export interface MatchedRule extends ConfiguredRule {
  match: 'yes' | 'maybe';
}

/**
 * Returns the rule that would stop the call `query`. A `yes` match takes precedence over a `maybe` match, and then
 * `permissions.deny` over `permissions.ask`.
 */
export function findBlockingRule(settings: Settings, query: RuleQuery): MatchedRule | undefined {
  const call = { home: settings.home, ...query };
  const { rules } = getSessionSettings(settings, call.cwd);
  const matchRule = (rule: ConfiguredRule) => matchPermissionRule(rule, call, settings.release);
  // As in .gitignore, a negated rule such as `Edit(!b.pem)` excludes a file from the earlier rules in the same list.
  const isExcepted = ({ rule, behavior, source }: ConfiguredRule, index: number) =>
    rules.slice(index + 1).some((laterRule) => {
      const isSameList = laterRule.behavior === behavior && laterRule.source.file === source.file;
      return (
        isSameList &&
        laterRule.rule.startsWith(`${parsePermissionRule(rule)?.tool}(!`) &&
        matchRule({ ...laterRule, rule: laterRule.rule.replace('(!', '(') }) === 'yes'
      );
    });
  const matchedRules = rules.flatMap((rule, index): MatchedRule[] => {
    const match = matchRule(rule);
    return match === 'no' || isExcepted(rule, index) ? [] : [{ ...rule, match }];
  });
  const getRank = ({ match, behavior }: MatchedRule) => (match === 'yes' ? 0 : 2) + (behavior === 'deny' ? 0 : 1);
  return matchedRules.sort((a, b) => getRank(a) - getRank(b))[0];
}

/** Evaluates one permission rule for `call`, as Claude Code `release` does. */
export function matchPermissionRule(
  { rule: ruleText, root }: Pick<ConfiguredRule, 'rule' | 'root'>,
  call: RuleQuery,
  release: string,
): RuleMatch {
  const rule = parsePermissionRule(ruleText);
  if (!rule) return 'no';
  const { tool, content } = rule;
  const matchesToolName =
    listToolAliases(call.tool).some((name) => matchesWildcards(tool, name)) ||
    (tool.startsWith('mcp__') && call.tool.startsWith(`${tool}__`));
  const isEditingTool = EDITING_TOOLS.includes(call.tool);
  if (content === undefined) return matchesToolName ? 'yes' : 'no';

  const input = asObject(call.input) ?? {};
  const [, field = '', value = ''] = /^(\w+):(.*)$/s.exec(content) ?? [];
  if (matchesToolName && Object.hasOwn(input, field) && !/^(?:command|url|\w+_path)$/.test(field)) {
    return matchesWildcards(value.trim(), String(input[field])) ? 'yes' : 'no';
  }

  const { command, url } = input;
  const matchFile = (file: string) => matchPathPattern(content, file, call, { root });
  if (tool === 'Edit' || tool === 'Read') {
    if (call.tool === 'Bash' && typeof command === 'string') {
      return getStrongestMatch(
        parseCommandCached(command).commands.map((subcommand) =>
          matchCommandFiles(subcommand, tool, matchFile, release),
        ),
      );
    }
    const file = findInputFilePath(input);
    if (file === undefined) return matchesToolName ? 'maybe' : 'no';
    // A Read rule for a file also blocks edits to that file.
    if (tool === 'Read' && isEditingTool)
      return matchFile(file) === 'yes' && !hasReleaseFeature(release, 'extendedRuleMatching')
        ? 'maybe'
        : matchFile(file);
    return matchesToolName || isEditingTool ? matchFile(file) : 'no';
  }
  // Only Edit(…) and Read(…) rules are matched against file paths, so Write(*.pem) blocks nothing.
  if (!matchesToolName || isEditingTool) return 'no';
  if (call.tool === 'Bash' && typeof command === 'string') {
    const commandLine = parseCommandCached(command);
    const match = matchSubcommands(content, commandLine, release, true);
    const hasNestedCommands =
      /[(`]/.test(command) || commandLine.commands.some((subcommand) => subcommand.isConditional);
    if (match === 'yes' && hasNestedCommands && !hasReleaseFeature(release, 'extendedRuleMatching')) return 'maybe';
    return match === 'no' && (commandLine.parseError || matchesCommandText(content, command.trim())) ? 'maybe' : match;
  }
  if (typeof url === 'string' && field === 'domain' && URL.canParse(url)) {
    return matchesWildcards(value.toLowerCase(), new URL(url).hostname) ? 'yes' : 'no';
  }
  const subject = Object.hasOwn(SUBJECT_FIELD_BY_TOOL, call.tool)
    ? input[SUBJECT_FIELD_BY_TOOL[call.tool] as string]
    : undefined;
  if (typeof subject !== 'string') return 'maybe';
  return matchesCommandText(content, subject) ? 'yes' : 'no';
}

function matchCommandFiles(
  command: SimpleCommand,
  tool: 'Edit' | 'Read',
  matchFile: (file: string) => RuleMatch,
  release: string,
): RuleMatch {
  const isCommandInspected = hasReleaseFeature(release, 'extendedRuleMatching') && !command.parent;
  const matches = listFileAccesses(command)
    .filter((access) => (access.operation === 'read') === (tool === 'Read'))
    .map(({ path }) => {
      const match = matchFile(resolveShellPath(command.directory, path));
      const isFileInspected =
        FILE_CHECKED_PROGRAM_PATTERN.test(getProgramName(command.words[0])) ||
        command.redirects.some((redirect) => redirect.path === path);
      return match === 'yes' && !(isCommandInspected && isFileInspected) ? 'maybe' : match;
    });
  return getStrongestMatch(matches);
}
