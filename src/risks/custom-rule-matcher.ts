import type { CustomRule } from '../settings/custom-rules.ts';
import { listToolAliases } from '../settings/matcher.ts';
import { matchesCommandText } from '../settings/rules/command-pattern.ts';
import { matchPathPattern } from '../settings/rules/path-pattern.ts';
import { EDITING_TOOLS, matchPermissionRule } from '../settings/rules/permissions.ts';
import { matchesWildcards, parsePermissionRule } from '../settings/rules/rule.ts';
import { getProgramName, type SimpleCommand } from '../shell/command.ts';
import { asObject, asText } from '../transcript/json.ts';
import { RELEASES } from '../transcript/releases.ts';
import { type CallEffects, computeCallEffects, hasEffects } from './effects.ts';
import { compareByLevel } from './level.ts';
import type { Risk } from './risk.ts';
import { findCommandMatches, type RiskMatch } from './rule.ts';

export interface CustomRuleQuery {
  tool: string;
  input: unknown;
  cwd: string | undefined;
  projectDirectory: string;
}

interface CompiledRule extends CustomRule {
  appliesToTool(tool: string): boolean;
  findMatch(query: CustomRuleQuery, getEffects: () => CallEffects): RiskMatch | undefined;
}
type RuleMatcher = Pick<CompiledRule, 'appliesToTool' | 'findMatch'>;

/** Evaluates the rules of `.ungated.json`. It is independent of the built-in rules and of their triggers. */
export class CustomRuleMatcher {
  /** Sorted by level, most severe first. */
  private readonly rules: CompiledRule[];

  constructor(rules: readonly CustomRule[]) {
    this.rules = rules.toSorted(compareByLevel).map((rule) => ({ ...rule, ...compileMatcher(rule.match) }));
  }

  /** Returns whether a call of `tool` can match a rule. */
  appliesToTool(tool: string): boolean {
    return this.rules.some((rule) => rule.appliesToTool(tool));
  }

  /** Returns one risk for each matching rule name, and the parse error of the command if it was parsed. */
  findRisks(query: CustomRuleQuery): { risks: Risk[]; unparsedReason: CallEffects['unparsedReason'] } {
    let effects: CallEffects | undefined;
    const getEffects = () => (effects ??= computeCallEffects(query.tool, query.input, query.cwd));
    const risks: Risk[] = [];
    for (const { name, match, level, appliesToTool, findMatch } of this.rules) {
      if (!appliesToTool(query.tool) || risks.some(({ rule }) => rule === name)) continue;
      const riskMatch = findMatch(query, getEffects);
      if (!riskMatch) continue;
      const commandText = (riskMatch.command ?? riskMatch.file?.command)?.text;
      const filePath = riskMatch.file?.path;
      risks.push({ rule: name, level, description: `matches the custom rule ${match}`, commandText, filePath });
    }
    return { risks, unparsedReason: effects?.unparsedReason };
  }
}

function compileMatcher(ruleText: string): RuleMatcher {
  const { tool: ruleTool = '', content } = parsePermissionRule(ruleText) ?? {};
  if (content !== undefined && !/^(?:run_in_background|dangerouslyDisableSandbox):/.test(content)) {
    if (ruleTool === 'Bash' || ruleTool === 'PowerShell') return compileCommandMatcher(ruleTool, content);
    if (ruleTool === 'Read' || EDITING_TOOLS.includes(ruleTool)) return compilePathMatcher(ruleTool, content);
  }
  return {
    appliesToTool: (tool) =>
      listToolAliases(tool).some((alias) => matchesWildcards(ruleTool, alias)) || tool.startsWith(`${ruleTool}__`),
    findMatch: (query) =>
      matchPermissionRule({ rule: ruleText }, query, RELEASES.newestVerified) === 'yes' ? {} : undefined,
  };
}

/** Unlike a permission rule, the matcher also tests nested commands, such as those that `ssh` or `bash -c` runs. */
function compileCommandMatcher(ruleTool: string, pattern: string): RuleMatcher {
  // A command that lacks the pattern's longest word cannot match, so it is not parsed.
  const [keyword = ''] = (pattern.toLowerCase().match(/[a-z\d]+/g) ?? []).toSorted((a, b) => b.length - a.length);
  const hasOperator = /[|;&<>]/.test(pattern);
  const matchesCommand = ({ words, wrapperWords, text }: SimpleCommand) =>
    [words, [...wrapperWords, ...words], [getProgramName(words[0]), ...words.slice(1)]].some((candidateWords) =>
      matchesCommandText(pattern, candidateWords.join(' ')),
    ) ||
    (hasOperator && matchesCommandText(pattern, text));
  return {
    appliesToTool: (tool) =>
      tool === ruleTool || (ruleTool === 'Bash' && (tool === 'Monitor' || tool.startsWith('mcp__'))),
    findMatch({ input }, getEffects) {
      const { command, cmd } = asObject(input) ?? {};
      const commandText = asText(command) ?? asText(cmd);
      const unquotedText = commandText?.replace(/\\\n|["'\\]/g, '').toLowerCase();
      if (commandText === undefined || !unquotedText?.includes(keyword)) return undefined;
      const [match] = findCommandMatches(getEffects(), matchesCommand);
      return match ?? (hasOperator && matchesCommandText(pattern, commandText.trim()) ? {} : undefined);
    },
  };
}

/** A `Read` rule matches reads by any tool. A rule for an editing tool matches every other file operation. */
function compilePathMatcher(ruleTool: string, pattern: string): RuleMatcher {
  return {
    appliesToTool: hasEffects,
    findMatch({ tool, cwd, projectDirectory }, getEffects) {
      const file = getEffects().files.find(
        ({ operation, path }) =>
          (operation === 'read') === (ruleTool === 'Read') &&
          matchPathPattern(pattern, path, { tool, cwd: projectDirectory || cwd }, {}) === 'yes',
      );
      return file && { file };
    },
  };
}
