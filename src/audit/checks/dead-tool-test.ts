import { isToolEvent } from '../../settings/events.ts';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { listToolAliases, matchesTool, parseMatcher } from '../../settings/matcher.ts';
import { hasReleaseFeature } from '../../transcript/releases.ts';
import { BUILT_IN_TOOLS } from '../../transcript/tools.ts';
import { formatNameList } from '../../util/format.ts';
import { defineHookCheck, type HookViolation } from '../define-check.ts';
import type { AuditInput, CheckMetadata } from '../finding.ts';
import { isGuardHook } from '../hook-code.ts';
import { formatLocation, listHookPrograms } from '../input/hook-programs.ts';
import { listToolTests, type ToolTest } from '../input/tool-tests.ts';

const METADATA: CheckMetadata = {
  name: 'dead-tool-test',
  category: 'fields',
  summary: 'A guard tests for a tool name that it never receives.',
  explanation: [
    'The script compares `tool_name` with a name that never arrives, so that branch never denies a call. There are',
    'three causes:',
    '',
    '- The matcher excludes the tool, and no other entry runs the same script for it.',
    '- Claude Code renamed the tool. The matcher `Task` still matches, but `tool_name` is `Agent` from 2.1.63.',
    '- No tool has the name, as with `bash` or `write_file`, and the script tests for no real tool.',
    '',
    'A branch that only allows a call is not reported. A branch with no visible denial is a note.',
  ],
  fix: "Add the tool to the matcher, or test for the tool's current name.",
  example: {
    kind: 'script',
    before: '#!/bin/sh\ntool=$(jq -r .tool_name)\nif [ "$tool" = "bash" ]; then\n  exit 2\nfi',
    after: '#!/bin/sh\ntool=$(jq -r .tool_name)\nif [ "$tool" = "Bash" ]; then\n  exit 2\nfi',
  },
};

/** Tools that scripts list for compatibility or completeness, and that a matcher therefore need not name. */
const OPTIONAL_TOOL_PATTERN = /^(?:MultiEdit|LS|NotebookRead|TodoRead|BashOutput|SlashCommand|Monitor|PowerShell)$/;
const CORE_TOOL_PATTERN = /^(?:Bash|Read|Write|Edit)$/;
const CASE_CONVERSION_PATTERN = /lower|casefold|nocasematch|downcase|,,\}|\btr ["']?\[?A-Z/i;

export const deadToolTestCheck = defineHookCheck(METADATA, (inspection, input) => {
  if (!isGuardHook(inspection, input)) return undefined;
  const allTests = listHookPrograms(inspection).flatMap((program) => listToolTests(program));
  const tests = allTests.filter(({ effect }) => effect !== 'exempt');
  if (tests.length === 0) return undefined;
  return (
    findRenamedTool(tests, inspection, input) ??
    findUnknownTool(allTests, input) ??
    findUnmatchedTool(tests, inspection, input)
  );
});

const formatTestLocation = ({ program, lineIndex }: ToolTest) => formatLocation(program, lineIndex);

function findRenamedTool(
  tests: ToolTest[],
  { hook }: HookInspection,
  { settings }: AuditInput,
): HookViolation | undefined {
  if (!hasReleaseFeature(settings.release, 'agentToolName')) return undefined;
  const matcher = parseMatcher(hook.matcher, settings.release);
  for (const test of tests) {
    for (const tool of test.tools) {
      const [currentName = tool] = listToolAliases(tool);
      if (currentName === tool || !matchesTool(matcher, tool)) continue;
      const namePattern = new RegExp(String.raw`["'|(]${currentName}["'|)]|^\s*${currentName}[|)]|= ${currentName} `);
      if (test.program.lines.some((line) => namePattern.test(line))) continue;
      return {
        field: 'command',
        severity: test.effect === 'other' ? 'note' : test.tools.length === 1 ? 'error' : 'warning',
        message: `${formatTestLocation(test)} tests for the tool name "${tool}", but Claude Code renamed that tool and now sends "${currentName}".`,
        fix: `Test for both "${currentName}" and "${tool}".`,
      };
    }
  }
  return undefined;
}

/** Scripts that are shared with other agents test for their names too, so one real name rules out a finding. */
function findUnknownTool(tests: ToolTest[], { tools: observedTools = [] }: AuditInput): HookViolation | undefined {
  const mayExist = (tool: string) =>
    observedTools.includes(tool) || /^mcp|\*$|^[A-Z][a-z]/.test(tool) || BUILT_IN_TOOLS.includes(tool);
  if (tests.some(({ tools }) => tools.some(mayExist))) return undefined;
  const findIntendedTool = ({ tools }: ToolTest) =>
    BUILT_IN_TOOLS.find((name) => tools.some((tool) => tool.toLowerCase() === name.toLowerCase()));
  const test = tests.find(
    (candidate) =>
      candidate.effect === 'required' ||
      candidate.effect === 'denies' ||
      (candidate.effect === 'other' && findIntendedTool(candidate)),
  );
  if (!test || test.program.lines.some((line) => CASE_CONVERSION_PATTERN.test(line) && /tool/i.test(line)))
    return undefined;
  const intendedTool = findIntendedTool(test);
  return {
    field: 'command',
    severity: intendedTool || test.effect === 'required' ? 'error' : 'warning',
    message: `${formatTestLocation(test)} tests for the tool name "${test.tools[0]}", which no tool in Claude Code has.`,
    fix: `Test for ${intendedTool ? `"${intendedTool}"` : 'a name such as "Bash", "Write" or "Edit"'}. Names are exact and case-sensitive.`,
  };
}

function findUnmatchedTool(tests: ToolTest[], { hook }: HookInspection, input: AuditInput): HookViolation | undefined {
  const { settings, inspections } = input;
  const hookMatcher = parseMatcher(hook.matcher, settings.release);
  // `dead-matcher` reports a matcher that matches nothing.
  if (!hook.matcher?.includes('mcp') && !BUILT_IN_TOOLS.some((tool) => matchesTool(hookMatcher, tool)))
    return undefined;
  const violations = tests.flatMap((test) => {
    const { file } = test.program;
    const matchers = inspections
      .filter(({ hook: otherHook, targets }) =>
        file ? isToolEvent(otherHook.event) && targets.some(({ path }) => path === file) : otherHook === hook,
      )
      .map(({ hook: { matcher } }) => parseMatcher(matcher, settings.release));
    const isDelivered = (tool: string) => matchers.some((matcher) => matchesTool(matcher, tool));
    const tools = test.tools.filter(
      (tool) => BUILT_IN_TOOLS.includes(tool) && !OPTIONAL_TOOL_PATTERN.test(tool) && !isDelivered(tool),
    );
    const isDefect =
      test.effect !== 'other' && (!test.tools.some(isDelivered) || tools.some((tool) => CORE_TOOL_PATTERN.test(tool)));
    return tools.length > 0 ? [{ test, tools, isDefect }] : [];
  });
  const defects = violations.filter(({ isDefect }) => isDefect);
  const [firstViolation] = defects.length > 0 ? defects : violations;
  if (!firstViolation) return undefined;
  const { test, isDefect } = firstViolation;
  const tools = [...new Set((isDefect ? defects : violations).flatMap((violation) => violation.tools))];
  const alternatives = hookMatcher.kind === 'names' ? hookMatcher.names : [hook.matcher];
  return {
    field: 'matcher',
    severity: isDefect ? 'warning' : 'note',
    message: `${formatTestLocation(test)} checks ${formatNameList(tools)} calls, but the matcher ${JSON.stringify(hook.matcher)} never sends them to the hook.`,
    fix: `Write "matcher": ${JSON.stringify([...alternatives, ...tools].join('|'))}, or remove the test if it is not needed.`,
  };
}
