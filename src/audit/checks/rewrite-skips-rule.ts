import { type Call, compareByTime } from '../../calls/model.ts';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import { findRewriteNotice } from '../../calls/rewrite.ts';
import { parseCommandCached } from '../../settings/rules/command-pattern.ts';
import { parsePermissionRule } from '../../settings/rules/rule.ts';
import { findDenyRule, findSkippedDenyRule } from '../../settings/rules/skipped-rule.ts';
import { getSessionSettings } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { asObject, asText } from '../../transcript/json.ts';
import { formatCountWithNoun, formatNameList } from '../../util/format.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';

const MAX_LISTED_RULE_COUNT = 3;
const MAX_PREFIX_LENGTH = 40;

const METADATA: CheckMetadata = {
  name: 'rewrite-skips-rule',
  category: 'bypasses',
  summary: 'A hook rewrote a call that a deny rule matches into one that no deny rule matches.',
  explanation: [
    'Claude Code checks `permissions.deny` against the input that a hook returns as `updatedInput`, so a hook that',
    'turns `git push` into `rtk git push` disables `Bash(git push *)`. It is reported when such a call ran. The',
    'finding is a warning if the rewritten command still contains the denied command, and a note if the hook',
    'replaced it with something else.',
  ],
  fix: 'Add a deny rule for the rewritten command, or make the hook leave the commands that a deny rule matches unchanged.',
};

export const rewriteSkipsRuleCheck = defineHookCheck(METADATA, ({ hook }, { settings, history }) => {
  if (!history) return undefined;
  const rewrites = history.listNotices(hook).flatMap((notice) => {
    const { call } = notice;
    if (!call || !notice.hasRewrittenInput || findRewriteNotice(call) !== notice) return [];
    if (getSessionSettings(settings, getProjectDirectory(call)).rules.length === 0) return [];
    const input = history.getCallInput(call);
    const rule = findSkippedDenyRule(settings, call, input, () => history.getUpdatedInput(call))?.rule;
    return rule
      ? [{ call, rule, prefix: findWrapperPrefix(settings, call, input, history.getUpdatedInput(call)) }]
      : [];
  });
  const wrappingRewrites = rewrites.filter(({ prefix }) => prefix !== undefined);
  const reportedRewrites = wrappingRewrites.length > 0 ? wrappingRewrites : rewrites;
  if (reportedRewrites.length === 0) return undefined;

  const formatRules = (rules: string[]) =>
    formatNameList([...new Set(rules)].slice(0, MAX_LISTED_RULE_COUNT).map((rule) => JSON.stringify(rule)));
  const suggestedRules = wrappingRewrites.flatMap(({ rule, prefix = '' }) => {
    const { tool, content } = parsePermissionRule(rule) ?? {};
    const isPlainPrefix = prefix.length <= MAX_PREFIX_LENGTH && /^[\w./ -]+ $/.test(prefix);
    return tool === 'Bash' && content && isPlainPrefix ? `Bash(${prefix}${content})` : [];
  });
  return {
    field: 'command',
    severity: wrappingRewrites.length > 0 ? 'warning' : 'note',
    message: `The hook rewrote ${formatCountWithNoun(reportedRewrites.length, 'call')} that permissions.deny forbids with ${formatRules(reportedRewrites.map(({ rule }) => rule))}. Claude Code checks only the rewritten input, which no deny rule matches, so it ran.`,
    fix: `Add ${suggestedRules.length > 0 ? formatRules(suggestedRules) : 'a rule for the rewritten input'} to permissions.deny, or make the hook leave a call unchanged if a deny rule matches it.`,
    calls: reportedRewrites.map(({ call }) => call).sort(compareByTime),
  };
});

/**
 * Returns the text that precedes a denied subcommand of `input` in `updatedInput`, such as "rtk ". Returns undefined if
 * `updatedInput` no longer contains that subcommand.
 */
function findWrapperPrefix(settings: Settings, call: Call, input: unknown, updatedInput: unknown): string | undefined {
  const getCommand = (value: unknown) => asText(asObject(value)?.command) ?? '';
  const updatedCommand = getCommand(updatedInput);
  for (const { text } of parseCommandCached(getCommand(input)).commands) {
    const offset = updatedCommand.indexOf(text);
    if (offset < 0 || !findDenyRule(settings, call, { command: text })) continue;
    const adjacentCharacters = updatedCommand.charAt(offset - 1) + updatedCommand.charAt(offset + text.length);
    if (!/[\w-]/.test(adjacentCharacters))
      return updatedCommand
        .slice(0, offset)
        .split(/[;&|\n]/)
        .at(-1)
        ?.trimStart();
  }
  return undefined;
}
