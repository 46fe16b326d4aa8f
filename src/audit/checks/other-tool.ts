import { getProjectDirectory } from '../../calls/project-directory.ts';
import { EDITING_TOOLS } from '../../settings/rules/permissions.ts';
import { findDenyRule } from '../../settings/rules/skipped-rule.ts';
import { formatNameList } from '../../util/format.ts';
import { type Bypass, listBypasses } from '../bypassing-calls.ts';
import { defineHookCheck, joinSentences } from '../define-check.ts';
import type { AuditInput, CheckMetadata } from '../finding.ts';
import { canMatchCall, createBypassViolation } from '../guard-bypass.ts';

/** The input field that holds the subject of a call, for the tools that have no `file_path`. */
const SUBJECT_FIELD_BY_TOOL = new Map([
  ['Grep', 'path'],
  ['NotebookEdit', 'notebook_path'],
  ['Bash', 'command'],
  ['PowerShell', 'command'],
  ['Monitor', 'command'],
  ['WebFetch', 'url'],
]);

const METADATA: CheckMetadata = {
  name: 'other-tool',
  category: 'bypasses',
  summary: "A tool outside a hook's matcher did what the hook had denied.",
  explanation: [
    'The hook denied a call, and later in that session a tool that its matcher omits, such as Grep, Bash or an MCP',
    'tool, read or wrote the same file or performed the same action. A call is not counted if the hook told Claude',
    'to use that tool, or if a deny rule now stops it. Shell writes past an Edit hook are reported as',
    '`bash-writes-past`, and other shells past a Bash hook as `other-shell`.',
  ],
  fix: "Add the tool to the matcher and make the script check that tool's input. For a file, a `Read(path)` rule in `permissions.deny` also covers Grep, but not MCP tools.",
};

export const otherToolCheck = defineHookCheck(METADATA, ({ hook }, input) => {
  if (hook.event !== 'PreToolUse') return undefined;
  const unguardedToolCache = new Map<string, boolean>();
  const isUnguardedTool = (tool: string) =>
    unguardedToolCache.getOrInsertComputed(tool, () => !canMatchCall(hook, input, tool));
  const hasDedicatedCheck = ({ call, deniedCall }: Bypass) =>
    EDITING_TOOLS.includes(deniedCall.tool)
      ? /^(?:Bash|PowerShell)$/.test(call.tool) && isUnguardedTool('Bash')
      : /^(?:PowerShell|Monitor)$/.test(call.tool) && !isUnguardedTool('Bash');
  const bypasses = listBypasses(hook, input, isUnguardedTool).filter(
    (bypass) => !hasDedicatedCheck(bypass) && !isStoppedByRule(bypass, input),
  );
  if (bypasses.length === 0) return undefined;

  const tools = [...new Set(bypasses.map(({ call }) => call.tool))];
  const deniedTools = [...new Set(bypasses.map(({ deniedCall }) => deniedCall.tool))];
  const subjects = tools.map((tool) => {
    const field = SUBJECT_FIELD_BY_TOOL.get(tool);
    return field ? `tool_input.${field} for ${tool}` : `the input of ${tool}`;
  });
  const readRule = bypasses.map(suggestReadRule).find(Boolean);
  return createBypassViolation(
    'matcher',
    `The hook does not run for ${formatNameList(tools)}, which did what the hook had denied to ${formatNameList(deniedTools)}.`,
    joinSentences(
      hook.if
        ? `Add a hook with "matcher": "${tools.join('|')}" that checks ${formatNameList(subjects)}.`
        : `Write "matcher": "${[hook.matcher, ...tools].join('|')}", and make the hook check ${formatNameList(subjects)}.`,
      readRule &&
        `Also add ${JSON.stringify(readRule)} to permissions.deny, which covers Grep in a directory and commands such as cat.`,
    ),
    bypasses.map(({ call }) => call),
  );
});

/** Returns whether a current deny rule stops the bypass. Claude Code applies the Read rules to Grep too. */
function isStoppedByRule({ call, deniedCall }: Bypass, { settings, history }: AuditInput): boolean {
  const checkedCalls = call.tool === 'Grep' && deniedCall.tool === 'Read' ? [call, deniedCall] : [call];
  return checkedCalls.some((checkedCall) => findDenyRule(settings, checkedCall, history?.getCallInput(checkedCall)));
}

function suggestReadRule({ call, deniedCall, path }: Bypass): string | undefined {
  if (!path || deniedCall.tool !== 'Read' || !/^(?:Grep|Bash)$/.test(call.tool)) return undefined;
  const projectPrefix = `${getProjectDirectory(call)?.replaceAll('\\', '/')}/`;
  if (path.startsWith(projectPrefix)) return `Read(./${path.slice(projectPrefix.length)})`;
  // In a rule, an absolute path starts with two slashes.
  return path.startsWith('/') ? `Read(/${path})` : undefined;
}
