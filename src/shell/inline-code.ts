import { type FileAccess, getProgramName, type SimpleCommand } from './command.ts';
import { findStdinText } from './inner-commands.ts';

export const INTERPRETER_PATTERN = /^(?:python[\d.]*|py|node|nodejs|bun|deno|tsx|ruby|perl|php)$/;
const INTERPRETER_OR_LAUNCHER_PATTERN = new RegExp(`${INTERPRETER_PATTERN.source}|^(?:uv|poetry|pipenv|npx)$`);

export const FILE_WRITE_CALL_PATTERN = /\.write\(|write_text|writeFile/;

/** Returns the source code, such as Python or JavaScript, that `command` receives through `-c`, `-e` or stdin. */
export function findInlineCode(command: SimpleCommand): string | undefined {
  const { words } = command;
  const program = getProgramName(words[0]);
  if (!INTERPRETER_OR_LAUNCHER_PATTERN.test(program)) return undefined;
  const interpreterIndex = words.findIndex((word) => INTERPRETER_PATTERN.test(getProgramName(word)));
  if (interpreterIndex < 0) return undefined;
  const argumentWords = words.slice(interpreterIndex + 1);
  const codeFlagIndex = argumentWords.findIndex((word) => /^(?:-[a-zA-Z]{0,2}[ce]|--eval|--print)$/.test(word));
  if (codeFlagIndex >= 0) return argumentWords[codeFlagIndex + 1];
  return argumentWords.includes('-') || argumentWords.every((word) => word.startsWith('-'))
    ? findStdinText(command)
    : undefined;
}

/**
 * A regular expression source for a string literal or variable name, optionally inside `Path(…)` or `expanduser(…)`.
 */
const PATH_ARGUMENT_SOURCE = String.raw`(?:[\w.]{1,30}\()?(?:[rf]?["'\`](?<text>[^"'\`\n]{1,300})["'\`]|(?<name>\w{1,60}))\)?`;
/** Every match of a pattern contains its `keyword`, which is faster to search for and may be empty. */
const FILE_ACCESS_PATTERNS = (
  [
    ['open(', String.raw`\bopen\(${PATH_ARGUMENT_SOURCE}, ?(?:mode=)?["'][wax]`, { operation: 'write' }],
    ['open(', String.raw`\bopen\(${PATH_ARGUMENT_SOURCE}(?:\)|, ?(?:["']r|encoding))`, { operation: 'read' }],
    ['.write_', String.raw`(?<![\w.])${PATH_ARGUMENT_SOURCE}\.write_(?:text|bytes)\(`, { operation: 'write' }],
    ['.read_', String.raw`(?<![\w.])${PATH_ARGUMENT_SOURCE}\.read_(?:text|bytes)\(`, { operation: 'read' }],
    [
      '',
      String.raw`\b(?:(?:write|append)File(?:Sync)?|File\.write|Bun\.write)\(${PATH_ARGUMENT_SOURCE}`,
      { operation: 'write' },
    ],
    ['read', String.raw`\b(?:readFile(?:Sync)?|File\.read)\(${PATH_ARGUMENT_SOURCE}`, { operation: 'read' }],
    [
      '',
      String.raw`\b(?:os\.remove|os\.unlink|unlinkSync|rmSync)\(${PATH_ARGUMENT_SOURCE}(?!["'\w])`,
      { operation: 'delete' },
    ],
    ['.unlink(', String.raw`(?<![\w.])${PATH_ARGUMENT_SOURCE}\.unlink\(`, { operation: 'delete' }],
    ['chmod', String.raw`\b(?:os\.chmod|chmodSync)\(${PATH_ARGUMENT_SOURCE}`, { operation: 'mode' }],
    ['rm', String.raw`\b(?:rmtree|rm_rf)\(${PATH_ARGUMENT_SOURCE}`, { operation: 'delete', isRecursive: true }],
    [
      'rmSync(',
      String.raw`\brmSync\(${PATH_ARGUMENT_SOURCE}, ?\{[^}]{0,40}recursive`,
      { operation: 'delete', isRecursive: true },
    ],
  ] satisfies [keyword: string, source: string, access: Omit<FileAccess, 'path'>][]
).map(([keyword, source, access]) => ({ keyword, pattern: new RegExp(source, 'g'), access }));
const STRING_ASSIGNMENT_PATTERN =
  /\b(\w{1,60}) ?= ?(?:[\w.]{1,30}\(){0,2}(?:\) ?\/ ?)?[rf]?["'`]([^"'`\n]{1,300})["'`]\)*(?=[;\n]|$)/g;

/**
 * Returns the file accesses in `code` that use common read, write and delete functions. Other accesses are not
 * detected.
 */
export function listFileAccessesInCode(code: string): FileAccess[] {
  let assignmentsByName: Map<string, RegExpExecArray[]> | undefined;
  const findAssignedText = (name: string, offset: number) => {
    assignmentsByName ??= indexStringAssignments(code);
    return assignmentsByName.get(name)?.findLast(({ index }) => index < offset)?.[2];
  };
  return FILE_ACCESS_PATTERNS.filter(({ keyword }) => code.includes(keyword)).flatMap(({ pattern, access }) =>
    [...code.matchAll(pattern)].flatMap(({ groups, index }) => {
      const path = groups?.text ?? findAssignedText(groups?.name ?? '', index);
      return path === undefined ? [] : [{ ...access, path }];
    }),
  );
}

function indexStringAssignments(code: string): Map<string, RegExpExecArray[]> {
  const assignmentsByName = new Map<string, RegExpExecArray[]>();
  for (const match of code.matchAll(STRING_ASSIGNMENT_PATTERN)) {
    const assignments = assignmentsByName.getOrInsert(match[1] as string, []);
    if (assignments.length < 100) assignments.push(match);
  }
  return assignmentsByName;
}
