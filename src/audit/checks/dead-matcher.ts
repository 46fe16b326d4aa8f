import { distance } from 'fastest-levenshtein';
import { isToolEvent } from '../../settings/events.ts';
import { type Matcher, matchesTool, parseMatcher } from '../../settings/matcher.ts';
import { parsePermissionRule } from '../../settings/rules/rule.ts';
import { isGateEvent } from '../../transcript/gate-events.ts';
import { RELEASES } from '../../transcript/releases.ts';
import { BUILT_IN_TOOLS } from '../../transcript/tools.ts';
import { toDenyRule } from '../advice.ts';
import { defineHookCheck, getBrokenHookSeverity, joinSentences } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';

const METADATA: CheckMetadata = {
  name: 'dead-matcher',
  category: 'fields',
  summary: "A hook's matcher, or one alternative in it, matches no tool.",
  explanation: [
    "A matcher is compared with the tool's name only, and is case-sensitive. The hook does not run for the tool",
    'that was meant. A name that is merely unknown is a note, because it may be a newer tool.',
    '',
    '| Written | Correct |',
    '| --- | --- |',
    '| `bash`, `Wirte` | `Bash`, `Write` |',
    '| `Edit Write` | `Edit\\|Write` |',
    "| `Bash(git *)` | `Bash`, with `Bash(git *)` as the hook's `if` |",
    '| `mcp__github` | `mcp__github__.*` |',
    '| `*.py` | The name of a tool |',
  ],
  fix: 'Write the exact tool names, separated by `|`, as in `Edit|Write`.',
  example: {
    kind: 'hook',
    before: { matcher: 'bash' },
    after: { matcher: 'Bash' },
  },
};

export const deadMatcherCheck = defineHookCheck(METADATA, ({ hook }, { settings, tools: observedTools = [] }) => {
  const matcherText = hook.matcher ?? '';
  const matcher = parseMatcher(matcherText, settings.release);
  if (!isToolEvent(hook.event) || matcher.kind === 'all' || matcherText.length > 4096) return undefined;
  const tools = [...BUILT_IN_TOOLS, ...observedTools];
  const matchesAnyTool = tools.filter((tool) => matchesTool(matcher, tool)).length > 0;
  if (matcher.kind === 'pattern' && matcher.timedOutTool !== undefined) {
    const message = `The matcher ${JSON.stringify(matcherText)} backtracks for over a second on ${matcher.timedOutTool}, so what it matches is unknown.`;
    return {
      field: 'matcher',
      severity: 'warning',
      message,
      fix: 'Write it with no * or + inside a repeated group.',
    };
  }
  const createViolation = (alternative: string, fix: string) => ({
    field: 'matcher' as const,
    severity: getBrokenHookSeverity(hook),
    message:
      alternative === matcherText
        ? `The matcher ${JSON.stringify(matcherText)} matches no tool, so the hook never runs.`
        : `In the matcher ${JSON.stringify(matcherText)}, ${JSON.stringify(alternative)} matches no tool.`,
    fix,
  });

  for (const alternative of splitAlternatives(matcher, matcherText)) {
    const fix = suggestFix(alternative, matcher, tools, isGateEvent(hook.event));
    if (fix) return createViolation(alternative, fix);
  }
  if (matcher.kind === 'invalid')
    return createViolation(matcherText, 'It is not a valid regular expression. Name tools, as in "Edit|Write".');
  if (matchesAnyTool || matcherText.includes('mcp')) return undefined;
  if (matcher.kind === 'pattern' && /^[\w ,|-]+$/.test(matcherText)) {
    return createViolation(
      matcherText,
      `Separate tools with "|" and no spaces; commas need Claude Code ${RELEASES.commaMatchers}.`,
    );
  }
  const fix = 'A matcher sees only the name of a tool, as in "Edit|Write". Test the input with "if", or in the hook.';
  if (/[\s"'=/:]|\\\.\w/.test(matcherText.replace(/\(\?[:=]|\s*[,|]\s*/g, '')))
    return createViolation(matcherText, fix);
  // The name may be a tool that is newer than `BUILT_IN_TOOLS`, or part of an MCP tool's name.
  const message = `The matcher ${JSON.stringify(matcherText)} matches no built-in tool and none seen in the transcripts.`;
  return matcher.kind === 'names' ? { field: 'matcher', severity: 'note', message, fix } : undefined;
});

/** Returns true if `matcherText` has both an alternative that matches no tool and one that may match a tool. */
export function isPartiallyDeadMatcher(matcherText: string, release: string): boolean {
  const matcher = parseMatcher(matcherText, release);
  if (matcher.kind === 'invalid') return false;
  const alternatives = splitAlternatives(matcher, matcherText);
  const deadCount = alternatives.filter((text) => suggestFix(text, matcher, [...BUILT_IN_TOOLS], false)).length;
  return deadCount > 0 && deadCount < alternatives.length;
}

/** Splits a matcher into its top-level alternatives. Parenthesized groups are not split. */
function splitAlternatives(matcher: Matcher, matcherText: string): string[] {
  return matcher.kind === 'names' ? matcher.names : (matcherText.match(/(?:\([^()]*\)|[^|])+/g) ?? []);
}

/** Returns a fix for `alternative` if it can match no tool, and undefined otherwise. */
function suggestFix(alternative: string, matcher: Matcher, tools: string[], isGateHook: boolean): string | undefined {
  if (tools.includes(alternative)) return undefined;
  if (matcher.kind === 'names' && alternative.startsWith('mcp__')) {
    return /^mcp__.+__./.test(alternative)
      ? undefined
      : `Write "${alternative.replace(/_+$/, '')}__.*" for all of that server's tools.`;
  }
  const rule = parsePermissionRule(alternative);
  if (rule && alternative.endsWith(')') && tools.includes(rule.tool)) {
    const alternativeMatcher = parseMatcher(alternative, RELEASES.newestVerified);
    if (matchesTool(matcher, rule.tool) || tools.some((tool) => matchesTool(alternativeMatcher, tool)))
      return undefined;
    return joinSentences(
      `That is a permission rule. Write "matcher": "${rule.tool}", and "if": ${JSON.stringify(alternative)} on the hook.`,
      isGateHook &&
        toDenyRule(alternative) &&
        `"if" can miss calls; to deny all such calls without a hook, add ${JSON.stringify(toDenyRule(alternative))} to permissions.deny.`,
    );
  }
  const names = alternative
    .replace(/^\^|\$$/g, '')
    .trim()
    .split(/\s+/);
  const intendedTools = names.map((name) => (/^\w+$/.test(name) ? findIntendedTool(name, tools) : undefined));
  // Settings that are shared with other agents list both spellings, so the matcher already covers the intended tool.
  if (!intendedTools.every((tool) => tool !== undefined) || intendedTools.every((tool) => matchesTool(matcher, tool)))
    return undefined;
  // In a regular expression, "write" can also match part of an MCP tool's name.
  const alternativeMatcher = parseMatcher(
    matcher.kind === 'pattern' ? `(?:${alternative})` : alternative,
    RELEASES.newestVerified,
  );
  if (tools.some((tool) => matchesTool(alternativeMatcher, tool))) return undefined;
  return `Write "${intendedTools.join('|')}". Names are exact and case-sensitive.`;
}

function findIntendedTool(name: string, tools: string[]): string | undefined {
  const lowerCaseName = name.toLowerCase();
  const sortLetters = (text: string) => [...text].sort().join('');
  const isTypo = (tool: string) =>
    name.length > 3 && (distance(lowerCaseName, tool) === 1 || sortLetters(lowerCaseName) === sortLetters(tool));
  return tools.find((tool) => tool.toLowerCase() === lowerCaseName) ?? tools.find((tool) => isTypo(tool.toLowerCase()));
}
