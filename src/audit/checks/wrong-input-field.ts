import { isToolEvent } from '../../settings/events.ts';
import { matchesTool, parseMatcher } from '../../settings/matcher.ts';
import { BUILT_IN_TOOLS } from '../../transcript/tools.ts';
import { formatNameList } from '../../util/format.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { isGuardHook } from '../hook-code.ts';
import { type FieldRead, listFieldReads } from '../input/field-reads.ts';
import { formatLocation, getMissingInputSeverity, listHookPrograms } from '../input/hook-programs.ts';
import { listToolTests } from '../input/tool-tests.ts';

const METADATA: CheckMetadata = {
  name: 'wrong-input-field',
  category: 'commands',
  summary: 'A hook reads a field that its input does not have.',
  explanation: [
    "The tool's name is in `tool_name`, and its arguments are in `tool_input`. Any other field yields an empty",
    'value, so the hook allows every call and no failure is recorded.',
    '',
    '| Written | Correct |',
    '| --- | --- |',
    '| `.command`, `.input.command`, `.parameters.command` | `.tool_input.command` |',
    '| `.tool`, `.toolName` | `.tool_name` |',
    '| `.tool_input.path` for Read, Write or Edit | `.tool_input.file_path` |',
    '| `.tool_input.content` for Edit | `.tool_input.new_string` |',
    '',
    'The check reads `jq` filters, Python and JavaScript. A hook that also reads the correct field, as in',
    '`.tool_input.command // .command`, is not reported.',
  ],
  fix: 'Read `tool_name`, and the field of `tool_input` that the matched tool has.',
  example: {
    kind: 'script',
    before: '#!/bin/sh\njq -r .command | grep -q "push --force" && exit 2\nexit 0',
    after: '#!/bin/sh\njq -r .tool_input.command | grep -q "push --force" && exit 2\nexit 0',
  },
};

const TOOL_NAME_VARIANT_PATTERN = /^(?:tool|toolName|name|tool_type)$/;
const TOOL_INPUT_VARIANT_PATTERN =
  /^(?:inputs?|toolInput|param(?:eter)?s|arg(?:ument)?s|tool_?(?:args|arguments|param(?:eter)?s|use|call))$/i;

/** Each kind of argument, with the names under which hooks look for it, and its actual name for each tool. */
const ARGUMENT_KINDS: { pattern: RegExp; fieldByTool: Record<string, string> }[] = [
  { pattern: /^(?:command|cmd)$/, fieldByTool: { Bash: 'command', PowerShell: 'command', Monitor: 'command' } },
  {
    pattern: /^(?:file_?path|path|file|file_?name|target_file|notebook_path)$/i,
    fieldByTool: {
      Write: 'file_path',
      Edit: 'file_path',
      Read: 'file_path',
      NotebookEdit: 'notebook_path',
      Grep: 'path',
      Glob: 'path',
      LSP: 'filePath',
    },
  },
  {
    pattern: /^(?:contents?|file_text|new_?(?:content|str|string|text))$/i,
    fieldByTool: { Write: 'content', Edit: 'new_string', NotebookEdit: 'new_source' },
  },
  { pattern: /^url$/, fieldByTool: { WebFetch: 'url' } },
];

interface FieldMismatch {
  read: FieldRead;
  expectedPath: string;
  /** The tools that lack the field. It is undefined if no input has the field. */
  tools?: string[];
  /** Whether the hook reads a field that exists for another of its tools. */
  isPartial?: boolean;
}

export const wrongInputFieldCheck = defineHookCheck(METADATA, (inspection, input) => {
  const { hook } = inspection;
  if (!isToolEvent(hook.event)) return undefined;
  const programs = listHookPrograms(inspection);
  const reads = programs.flatMap(listFieldReads);
  if (reads.length === 0) return undefined;
  const code = programs.flatMap(({ lines }) => lines).join('\n');
  const matcher = parseMatcher(hook.matcher, input.settings.release);
  const testedTools = programs.flatMap((program) => listToolTests(program)).flatMap(({ tools }) => tools);
  // The arguments of MCP tools are unknown. If the matcher accepts all tools, the script's own tests select them.
  const selectedTools =
    matcher.kind === 'all' ? testedTools : BUILT_IN_TOOLS.filter((tool) => matchesTool(matcher, tool));
  const tools = [hook.matcher ?? '', ...selectedTools].some((name) => name.includes('mcp')) ? [] : selectedTools;
  const mismatch = findRootMismatch(reads, code, tools) ?? findArgumentMismatch(reads, code, tools);
  if (!mismatch || (mismatch.isPartial && !isGuardHook(inspection, input))) return undefined;
  // A script that tests only for other tools does not intend to read this field for `mismatch.tools`.
  if (mismatch.isPartial && testedTools.length > 0 && !testedTools.some((tool) => mismatch.tools?.includes(tool)))
    return undefined;

  const { read, expectedPath, isPartial } = mismatch;
  const accessPattern = new RegExp(String.raw`[."']${read.name}\b`);
  const location = formatLocation(
    read.program,
    read.program.lines.findIndex((line) => accessPattern.test(line)),
  );
  const toolList = mismatch.tools && formatNameList(mismatch.tools);
  const partialSeverity = mismatch.tools?.some((tool) => /^(?:Edit|Write|Read)$/.test(tool)) ? 'warning' : 'note';
  return {
    field: 'command',
    severity: isPartial ? partialSeverity : getMissingInputSeverity(inspection, input),
    message: toolList
      ? `${location} reads tool_input.${read.name}, which ${toolList} calls do not have, so the value is empty for them.`
      : `${location} reads the top-level field "${read.name}", which Claude Code does not send, so the value is always empty.`,
    fix: isPartial ? `Also read ${expectedPath}.` : `Read ${expectedPath} instead.`,
  };
});

/** Returns true if `code` has `name` as a property, a string or a destructured key. A variable name does not count. */
const mentionsField = (code: string, name: string): boolean =>
  new RegExp(
    String.raw`[."']${name}\b|[{,]\s*${name}\b[^{}();]{0,200}(?:\{\}[^{}();]{0,200})?(?:\}\s*[=):]|:\s*\{)`,
  ).test(code);

const findArgumentKind = (name: string) => ARGUMENT_KINDS.find(({ pattern }) => pattern.test(name));

function findRootMismatch(reads: FieldRead[], code: string, tools: string[]): FieldMismatch | undefined {
  const readsToolInput = mentionsField(code, 'tool_input');
  const readsToolName = mentionsField(code, 'tool_name');
  const rootReads = reads.filter(({ parent }) => parent === 'root');
  const findExpectedPath = ({ name, filter }: FieldRead) => {
    if (TOOL_NAME_VARIANT_PATTERN.test(name))
      return readsToolName || (name === 'name' && readsToolInput) ? undefined : 'tool_name';
    if (TOOL_INPUT_VARIANT_PATTERN.test(name)) return readsToolInput ? undefined : 'tool_input';
    const kind = findArgumentKind(name);
    if (!kind) return undefined;
    // A text search for the actual key finds it at any depth.
    const keySource = Object.values(kind.fieldByTool).join('|');
    if (new RegExp(String.raw`\b(?:sed|grep|awk|re\.search)\b.{0,80}"(?:${keySource})\\?"`).test(code))
      return undefined;
    // In Python and JavaScript, where `filter` is undefined, a variable name can refer to another object in another scope.
    const hasFallback =
      filter === undefined ||
      filter.includes('tool_input') ||
      /tool_input(?!\.\w)/.test(code) ||
      Object.values(kind.fieldByTool).some((field) => code.includes(`tool_input.${field}`));
    if (readsToolInput && hasFallback) return undefined;
    return `tool_input.${tools.map((tool) => kind.fieldByTool[tool]).find(Boolean) ?? Object.values(kind.fieldByTool)[0]}`;
  };
  const mismatches = [...new Map(rootReads.map((read) => [read.name, read])).values()].flatMap((read) => {
    const expectedPath = findExpectedPath(read);
    return expectedPath ? [{ read, expectedPath }] : [];
  });
  const [firstMismatch] = mismatches;
  const expectedPaths = [...new Set(mismatches.map(({ expectedPath }) => expectedPath))];
  return firstMismatch && { read: firstMismatch.read, expectedPath: formatNameList(expectedPaths) };
}

function findArgumentMismatch(reads: FieldRead[], code: string, tools: string[]): FieldMismatch | undefined {
  const mismatches = ARGUMENT_KINDS.flatMap(({ pattern, fieldByTool }): FieldMismatch[] => {
    const read = reads.find(({ parent, name }) => parent === 'tool_input' && pattern.test(name));
    const applicableTools = [...new Set(tools)].filter((tool) => Object.hasOwn(fieldByTool, tool));
    const missedTools = applicableTools.filter((tool) => !mentionsField(code, fieldByTool[tool] ?? ''));
    if (!read || missedTools.length === 0) return [];
    const expectedPath = formatNameList([...new Set(missedTools.map((tool) => `tool_input.${fieldByTool[tool]}`))]);
    return [{ read, expectedPath, tools: missedTools, isPartial: missedTools.length < applicableTools.length }];
  });
  return mismatches.find(({ isPartial }) => !isPartial) ?? mismatches.at(-1) ?? findForeignArgument(reads, code, tools);
}

/** Detects a hook that reads only another tool's argument, such as `command` under the matcher `Write`. */
function findForeignArgument(reads: FieldRead[], code: string, tools: string[]): FieldMismatch | undefined {
  const read = reads.find(({ parent }) => parent === 'tool_input');
  const fields = tools.flatMap((tool) => ARGUMENT_KINDS.flatMap(({ fieldByTool }) => fieldByTool[tool] ?? []));
  const hasKnownTools = tools.length > 0 && tools.every((tool) => /^(?:Bash|Read|Write|Edit|MultiEdit)$/.test(tool));
  const readsOnlyKnownKinds = reads.every(({ parent, name }) => parent === 'root' || findArgumentKind(name));
  if (!read || !fields[0] || !hasKnownTools || !readsOnlyKnownKinds) return undefined;
  if (fields.some((field) => mentionsField(code, field))) return undefined;
  return { read, tools, expectedPath: `tool_input.${fields[0]}` };
}
