import { type ConfiguredHook, supportsOnFailure } from '../settings/configured-hook.ts';
import type { HookInspection } from '../settings/inspect-hooks.ts';
import { matchesTool, parseMatcher } from '../settings/matcher.ts';
import { EDITING_TOOLS } from '../settings/rules/permissions.ts';
import { parsePermissionRule } from '../settings/rules/rule.ts';
import { getSessionSettings } from '../settings/session-settings.ts';
import { isGateEvent } from '../transcript/gate-events.ts';
import { hasReleaseFeature, RELEASES } from '../transcript/releases.ts';
import type { AuditInput } from './finding.ts';
import { getHookSources } from './hook-code.ts';

/** Patterns for commands that guards commonly check, each with the equivalent deny rule. */
const DENY_RULE_SUGGESTIONS: [RegExp, string][] = [
  [/\bpush\b.{0,20}--force/, 'Bash(git *push *--force*)'],
  [/\breset\b.{0,20}--hard/, 'Bash(git *reset *--hard*)'],
  [/\brm\b.{0,12}-rf/, 'Bash(rm -rf *)'],
  [/\bterraform\b.{0,12}destroy/, 'Bash(terraform *destroy*)'],
  [/\bsudo\b/, 'Bash(sudo *)'],
];

/** Returns advice on making a failure of `hook` block the call, or undefined if `onFailure` does not apply to it. */
export function getFailClosedAdvice(
  hook: ConfiguredHook,
  { release }: Pick<AuditInput, 'release'>,
): string | undefined {
  if (
    !supportsOnFailure(hook.handler) ||
    !isGateEvent(hook.event) ||
    hook.failsClosed ||
    hook.async ||
    hook.asyncRewake
  )
    return undefined;
  return formatOnFailureAdvice(release, hook);
}

/** Returns the advice to add `onFailure`. It names the `setup` command if that can edit the file of `hook`. */
export function formatOnFailureAdvice(release: string | undefined, hook?: ConfiguredHook): string {
  const scope = hook?.event === 'PreToolUse' ? hook.source.scope : undefined;
  const setupAdvice =
    scope === 'user' || scope === 'project' || scope === 'local'
      ? ` To add it to each working guard, run ungated setup --fail-closed${scope === 'user' ? '' : ` --scope ${scope}`}.`
      : '';
  if (release === undefined) {
    return `From Claude Code ${RELEASES.onFailure}, "onFailure": "block" makes a failure stop the call.${setupAdvice}`;
  }
  return hasReleaseFeature(release, 'onFailure')
    ? `Add "onFailure": "block", so that a failure stops the call.${setupAdvice}`
    : `Claude Code ${release} cannot fail closed (stop a call when its hook fails); ${RELEASES.onFailure} and later can, with "onFailure": "block".`;
}

/** Returns `fix` without its trailing advice to add `onFailure`, which would make a broken hook deny every call. */
export const removeOnFailureAdvice = (fix: string): string =>
  fix.replace(/ (?:Add "onFailure"|From Claude Code|Claude Code \S+ cannot fail closed).*/s, '');

/**
 * Returns advice that lists the deny rules which could replace a Bash gate, based on the commands in its source code.
 */
export function getDenyRuleAdvice(inspection: HookInspection, input: AuditInput): string | undefined {
  const { hook } = inspection;
  if (hook.if || !isGateEvent(hook.event)) return undefined;
  if (!matchesTool(parseMatcher(hook.matcher, input.settings.release), 'Bash')) return undefined;
  const code = getHookSources(inspection)
    .flatMap(({ lines }) => lines)
    .join('\n');
  const rules = DENY_RULE_SUGGESTIONS.filter(
    ([pattern, rule]) => pattern.test(code) && !hasDenyRule(rule, hook, input),
  );
  if (rules.length === 0) return undefined;
  return `Rules in permissions.deny work even when a hook fails, so consider adding: ${rules.map(([, rule]) => JSON.stringify(rule)).join(', ')}.`;
}

/**
 * Returns the deny rule for the calls that `filter` matches. All editing tools map to Edit(…), since only that rule
 * blocks a file change.
 */
export function toDenyRule(filter: string): string | undefined {
  const rule = parsePermissionRule(filter);
  if (!rule?.content) return rule && filter;
  if (EDITING_TOOLS.includes(rule.tool)) return `Edit(${rule.content})`;
  return /^(?:Bash|PowerShell|Read)$/.test(rule.tool) ? filter : undefined;
}

export function getIfFilterAdvice(hook: ConfiguredHook, input: AuditInput): string | undefined {
  const rule = hook.if && isGateEvent(hook.event) && toDenyRule(hook.if);
  if (!rule) return undefined;
  return hasDenyRule(rule, hook, input)
    ? `Its "if" filter can miss calls; permissions.deny already has ${JSON.stringify(rule)}.`
    : `Its "if" filter can miss calls; to deny all such calls without a hook, add ${JSON.stringify(rule)} to permissions.deny.`;
}

/** Returns true if `permissions.deny` contains `rule` in the project of `hook`. `:*` and ` *` are equivalent. */
export function hasDenyRule(rule: string, hook: ConfiguredHook, { settings }: AuditInput): boolean {
  const normalizeRule = (text: string) => text.replace(/:\*\)$/, ' *)');
  return getSessionSettings(settings, hook.projectDir).rules.some(
    (configuredRule) =>
      configuredRule.behavior === 'deny' && normalizeRule(configuredRule.rule) === normalizeRule(rule),
  );
}
