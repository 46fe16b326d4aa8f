import type { Call } from '../../calls/model.ts';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import type { Settings } from '../settings.ts';
import { findBlockingRule, type MatchedRule } from './permissions.ts';

/** Returns the deny rule that certainly stops `call` if its input is `input`. */
export function findDenyRule(settings: Settings, call: Call, input: unknown): MatchedRule | undefined {
  const rule = findBlockingRule(settings, { tool: call.tool, input, cwd: getProjectDirectory(call) });
  return rule?.behavior === 'deny' && rule.match === 'yes' ? rule : undefined;
}

/**
 * Returns the deny rule that matches the requested `input` of a call that ran, if no deny rule matches the input that a
 * hook substituted. Claude Code evaluates permission rules against the substituted input only.
 */
export function findSkippedDenyRule(
  settings: Settings,
  call: Call,
  input: unknown,
  getUpdatedInput: () => unknown,
): MatchedRule | undefined {
  const rule = call.outcome === 'ran' ? findDenyRule(settings, call, input) : undefined;
  const updatedInput = rule && getUpdatedInput();
  return updatedInput && !findDenyRule(settings, call, updatedInput) ? rule : undefined;
}
