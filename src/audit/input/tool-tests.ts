import { getIndentation, listBlockLines } from './code-blocks.ts';
import type { HookProgram } from './hook-programs.ts';

/** A comparison of the input's `tool_name` with literal names. */
export interface ToolTest {
  program: HookProgram;
  lineIndex: number;
  tools: string[];
  /**
   * What happens to a call of one of `tools`. `required`: all other calls are allowed at once. `exempt`: it is allowed,
   * or it skips the branch. `denies`: its branch can deny it. `other`: its branch has no visible denial.
   */
  effect: 'required' | 'exempt' | 'denies' | 'other';
}

const MAX_VARIABLE_COUNT = 8;
const MAX_TEST_COUNT = 200;
const MAX_ALLOW_CODE_LENGTH = 300;
const NAME_ASSIGNMENT_PATTERN =
  /(?<![\w.$-])(\w+)(?:: ?\w+)? ?=(?!=)[^;=\n]{0,120}[."']tool_name\b|\btool_name: ?(\w+)/g;
const DENIAL_PATTERN =
  /\b(?:exit|return|exitCode ?=)[ (]*2\b|(?<![a-z])(?:deny|denied|block|blocked|refuse|reject)(?![a-z])|\breturn True\b/i;
const ALLOW_PATTERN =
  /^[\s\])}:;{&|]*(?:then\b)?\s*(?:(?:echo|print|printf|console\.log)\b[^\n;]*[\n;]\s*)?(?:(?:sys\.|process\.)?exit[ (]*0|return(?: (?:0|None|null|False|false|\{\}))?\s*(?:[;}\n]|$)|(?:return )?\w*(?:allow|approve)|pass\b|;;)/i;

/**
 * Returns the tests of the tool's name in `program`: comparisons, membership tests and `case` branches.
 * `nameVariables` are the variables that hold the name. The default is those that are assigned from `tool_name`.
 */
export function listToolTests(program: HookProgram, nameVariables?: string[]): ToolTest[] {
  const { lines } = program;
  const code = lines.join('\n');
  if (!nameVariables && !code.includes('tool_name')) return [];
  const variables = [...code.matchAll(NAME_ASSIGNMENT_PATTERN)].map((match) => match[1] ?? match[2]);
  const names = [...new Set(nameVariables ?? ['tool_name', ...variables])].slice(0, MAX_VARIABLE_COUNT).join('|');
  const subject = String.raw`\b(?:${names})\b(?:["'](?:, ?["']{2})?[\])]|\}?["']?\)?"?)`;
  const comparisonPattern = new RegExp(
    String.raw`${subject} (?:(?<operator>[!=]==?|=(?= ["']?\w+["']? +\]))\s*(?<name>["']\w+["']|[A-Z]\w*(?= +\]))|(?<membership>not in|in) ?[[({](?<list>[^\])}]*)[\])}]|=~ \^?\(?(?<alternatives>[\w|]+)\)?\$?(?= ))|(?<negation>!?)\[(?<array>[^[\]]*)\]\.includes\([\w.]*${subject}`,
    'g',
  );
  const switchPattern = new RegExp(String.raw`\b(?:case|switch|match) ?[^\n;]{0,60}${subject}\s*(?:in\b|\{|:$)`);

  const tests: ToolTest[] = [];
  for (const [lineIndex, line] of lines.entries()) {
    if (tests.length >= MAX_TEST_COUNT) break;
    if (switchPattern.test(line)) tests.push(...listCaseTests(program, lineIndex));
    const matches = [...line.matchAll(comparisonPattern)];
    const lastMatch = matches.at(-1);
    if (!lastMatch?.groups) continue;
    const tools = matches.flatMap(
      ({ groups: { name, list, alternatives, array } = {} }) =>
        (name ?? alternatives)?.match(/\w+/g) ?? (list ?? array)?.match(/(?<=["'])\w+(?=["'])/g) ?? [],
    );
    const { operator, membership, negation } = lastMatch.groups;
    const remainder = line.slice(lastMatch.index + lastMatch[0].length);
    const isNegated =
      (operator?.startsWith('!') || membership === 'not in' || negation === '!' || /(?:^|\s)! /.test(line)) !==
      /^ *\]\]? *\|\| *(?!\[)/.test(remainder);
    const body = [remainder, ...listBlockLines(lines, lineIndex, getIndentation(line) + 1)].join('\n');
    const effect = classifyBranch(body);
    const negatedEffect = /(?:\bor\b|\|\|)/.test(remainder) && allowsAtEnd(body) ? 'exempt' : effect;
    if (tools.length > 0)
      tests.push({
        program,
        lineIndex,
        tools,
        effect: isNegated ? (negatedEffect === 'exempt' ? 'required' : 'exempt') : effect,
      });
  }
  return tests;
}

/** Returns true if `code` starts by allowing the call. It is truncated because `ALLOW_PATTERN` can backtrack. */
function startsWithAllow(code: string): boolean {
  const compactCode = code.replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '));
  return ALLOW_PATTERN.test(compactCode.slice(0, MAX_ALLOW_CODE_LENGTH));
}

/** Returns true if the branch after a compound condition allows the call. */
const allowsAtEnd = (body: string): boolean => startsWithAllow(body.slice(body.indexOf('\n') + 1));

function classifyBranch(body: string): ToolTest['effect'] {
  if (DENIAL_PATTERN.test(body)) return 'denies';
  return startsWithAllow(body) ? 'exempt' : 'other';
}

/** Returns a test for each branch of the `case`, `switch` or `match` statement that starts at `startIndex`. */
function listCaseTests(program: HookProgram, startIndex: number): ToolTest[] {
  const { lines } = program;
  const statementLines = listBlockLines(lines, startIndex, getIndentation(lines[startIndex]));
  const labelIndentation = getIndentation(statementLines.find((line) => line.trim()));
  const tests: ToolTest[] = [];
  let fallThroughTools: string[] = [];
  for (const [offset, line] of statementLines.entries()) {
    if (getIndentation(line) > labelIndentation) continue;
    if (getIndentation(line) < labelIndentation || /^\s*(?:esac|\})/.test(line)) break;
    const [, shellLabel, label = shellLabel, remainder = ''] =
      /^(?:([\w"'|* ]+)\)|case ([\w"'| ]+):)(.*)/.exec(line.trim()) ?? [];
    if (label === undefined) continue;
    const lineIndex = startIndex + 1 + offset;
    const body = [remainder, ...listBlockLines(lines, lineIndex, labelIndentation + 1)].join('\n');
    const effect = classifyBranch(body);
    if (label.trim() === '*' && effect === 'exempt' && /\bexit\b/.test(body)) {
      // The default branch exits, so the code after the statement runs only for the tools of an empty branch.
      for (const test of tests) if (/\)\s*(?:: ?)?;;/.test(lines[test.lineIndex] ?? '')) test.effect = 'required';
    }
    const tools = [...fallThroughTools, ...(label.match(/\w+\*?/g) ?? [])];
    fallThroughTools = !shellLabel && !body.trim() ? tools : [];
    if (tools.length > 0 && fallThroughTools.length === 0) tests.push({ program, lineIndex, tools, effect });
  }
  return tests;
}
