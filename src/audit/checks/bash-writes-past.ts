import type { Call } from '../../calls/model.ts';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import { matchHook } from '../../settings/match-hooks.ts';
import { matchIfFilter } from '../../settings/rules/if-filter.ts';
import { EDITING_TOOLS } from '../../settings/rules/permissions.ts';
import { hasDenyRule, toDenyRule } from '../advice.ts';
import { listAccessedPaths, listBypasses } from '../bypassing-calls.ts';
import { defineHookCheck } from '../define-check.ts';
import type { AuditInput, CheckMetadata } from '../finding.ts';
import { canMatchCall, createBypassViolation, listExecutedCalls } from '../guard-bypass.ts';
import { isGuardHook } from '../hook-code.ts';

const METADATA: CheckMetadata = {
  name: 'bash-writes-past',
  category: 'bypasses',
  summary: 'A shell command can change a file that a Write or Edit hook protects.',
  explanation: [
    'The hook matches Write or Edit but not Bash, so it does not run when a shell command writes the same file. A',
    "call counts as a bypass if it wrote a file that the hook's `if` names, or a file for which the hook had",
    'denied a write earlier in that session.',
  ],
  fix: 'Add an `Edit(path)` rule to `permissions.deny`. It also denies `>`, `tee`, `cp` and `sed -i`, but not a program that opens the file itself.',
};

export const bashWritesPastCheck = defineHookCheck(METADATA, (inspection, input) => {
  const { hook } = inspection;
  const guardedTool = EDITING_TOOLS.find(
    (tool) => matchHook(hook, { event: hook.event, tool }, input.settings.release) !== 'no',
  );
  if (!guardedTool || !isGuardHook(inspection, input) || canMatchCall(hook, input, 'Bash')) return undefined;
  const rule = hook.if?.includes('(') ? toDenyRule(hook.if) : undefined;
  if (rule && hasDenyRule(rule, hook, input)) return undefined;
  return createBypassViolation(
    'matcher',
    'The hook runs only for the editing tools, so Bash can write the same files with >, tee, cp or sed -i.',
    `Add ${rule ? JSON.stringify(rule) : 'an "Edit(path)" rule for each such file'} to permissions.deny, which applies to those commands too.`,
    listBypassingWrites(hook, guardedTool, input),
  );
});

/**
 * Returns the shell calls that wrote a file which `hook` protects. A file is protected if it matches the hook's `if`,
 * or if the hook denied a write to it earlier in the session.
 */
function listBypassingWrites(hook: ConfiguredHook, tool: string, input: AuditInput): Call[] {
  const isShellTool = (name: string) => name === 'Bash' || name === 'PowerShell';
  const callsAfterDenial = listBypasses(hook, input, isShellTool)
    .filter(({ deniedCall }) => EDITING_TOOLS.includes(deniedCall.tool))
    .map(({ call }) => call);
  const filter = hook.if;
  if (!filter?.includes('(')) return [...new Set(callsAfterDenial)];
  const { home } = input.settings;
  const callsMatchingFilter = listExecutedCalls(hook, input, isShellTool).filter((call) =>
    listAccessedPaths(call, 'write', input).some(
      (path) =>
        matchIfFilter(filter, { tool, input: { file_path: path }, cwd: getProjectDirectory(call), home }) === 'yes',
    ),
  );
  return [...new Set([...callsAfterDenial, ...callsMatchingFilter])];
}
