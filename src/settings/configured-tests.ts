import { distance } from 'fastest-levenshtein';
import type { JsonObject } from '../transcript/json.ts';
import { BUILT_IN_TOOLS } from '../transcript/tools.ts';
import { isObject, type KeyPath } from './document.ts';

/** An entry of `tests` in `.ungated.json`: a tool call, and the decision that the gate must make on it. */
export interface ConfiguredTest {
  tool: string;
  input: JsonObject;
  expect: 'deny' | 'allow';
  file: string;
  line: number;
}

/** Matches the name of one built-in or MCP tool, and not a matcher or a permission rule. */
export const TOOL_NAME_PATTERN = /^(?:[A-Z]|mcp__)[\w.-]*$/;

/** The string field of `input` that identifies a call of each tool. A test without it would exercise no guard logic. */
export const REQUIRED_INPUT_FIELDS: ReadonlyMap<string, string> = new Map([
  ['Bash', 'command'],
  ['PowerShell', 'command'],
  ['Read', 'file_path'],
  ['Write', 'file_path'],
  ['Edit', 'file_path'],
  ['NotebookEdit', 'notebook_path'],
  ['Grep', 'pattern'],
  ['Glob', 'pattern'],
  ['WebFetch', 'url'],
]);

/** Returns the built-in tool whose name differs from `tool` only in case or by one character, if `tool` is not one. */
function findMisspeltTool(tool: string): string | undefined {
  if (BUILT_IN_TOOLS.includes(tool)) return undefined;
  const findWithinDistance = (maxDistance: number) =>
    BUILT_IN_TOOLS.find((name) => distance(name.toLowerCase(), tool.toLowerCase()) <= maxDistance);
  return findWithinDistance(0) ?? findWithinDistance(1);
}

/** Validates an entry of `tests`. Throws the result of `createError`, whose `path` is relative to the entry. */
export function parseConfiguredTest(
  { tool, input, expect }: JsonObject,
  createError: (path: KeyPath, message: string) => Error,
): Omit<ConfiguredTest, 'file' | 'line'> {
  if (typeof tool !== 'string' || !TOOL_NAME_PATTERN.test(tool))
    throw createError(
      ['tool'],
      'a test needs a "tool": the exact name of one tool, such as "Bash" or "mcp__db__query".',
    );
  const intendedTool = findMisspeltTool(tool);
  if (intendedTool)
    throw createError(
      ['tool'],
      `the "tool" of a test is "${tool}", which is not a known tool. Write "${intendedTool}".`,
    );
  if (!isObject(input))
    throw createError(['input'], 'a test needs an "input": the tool\'s input object, such as { "command": "ls" }.');
  const requiredField = REQUIRED_INPUT_FIELDS.get(tool);
  if (requiredField !== undefined && typeof input[requiredField] !== 'string')
    throw createError(['input'], `the "input" of a ${tool} test needs a string "${requiredField}".`);
  if (expect !== 'deny' && expect !== 'allow')
    throw createError(['expect'], 'a test needs an "expect": either "deny" or "allow".');
  return { tool, input, expect };
}
