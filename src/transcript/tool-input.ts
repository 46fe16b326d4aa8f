import { asObject, asText } from './json.ts';

/** The input fields that can summarize a call, in order of preference. */
const SUMMARY_FIELDS = [
  'command',
  'file_path',
  'notebook_path',
  'url',
  'pattern',
  'query',
  'skill',
  'path',
  'description',
];

/** The input field without which Claude Code rejects a call of each tool, among the fields that risk rules read. */
export const REQUIRED_FIELD_BY_TOOL: ReadonlyMap<string, 'command' | 'file_path' | 'notebook_path'> = new Map([
  ['Bash', 'command'],
  ['PowerShell', 'command'],
  ['Read', 'file_path'],
  ['Write', 'file_path'],
  ['Edit', 'file_path'],
  ['MultiEdit', 'file_path'],
  ['NotebookEdit', 'notebook_path'],
]);

/** Returns whether `input` is not an object, or lacks the field without which Claude Code rejects a call of `tool`. */
export function lacksRequiredField(tool: string, input: unknown): boolean {
  const [fields, requiredField] = [asObject(input), REQUIRED_FIELD_BY_TOOL.get(tool)];
  return !fields || (requiredField !== undefined && fields[requiredField] === undefined);
}

/** Returns a summary of a call's `input`: its command, path or URL, or else the whole input as JSON. */
export function summarizeToolInput(tool: string, input: unknown): string {
  if (input === undefined) return '(input not available)';
  const fields = asObject(input);
  // An MCP server defines the meaning of its tool's fields, so no single field can summarize the input.
  const field = fields && !tool.startsWith('mcp__') ? SUMMARY_FIELDS.find((name) => asText(fields[name])) : undefined;
  if (!fields || !field) return JSON.stringify(input);
  const searchPath = field === 'pattern' ? asText(fields.path) : undefined;
  return searchPath ? `${fields[field]} in ${searchPath}` : String(fields[field]);
}

/** Returns every primitive value in `input`, one per line, for searching. */
export function getSearchableText(input: unknown): string {
  if (typeof input !== 'object' || input === null) return String(input ?? '');
  return Object.values(input).map(getSearchableText).join('\n');
}
