import type { SimpleCommand } from '../../shell/command.ts';
import { getIndentation, listBlockLines } from './code-blocks.ts';
import { type HookProgram, listInlineLines } from './hook-programs.ts';
import { copiesStdin, findJqFilter, inheritsStdin } from './stdin-reads.ts';

/** A read of a field in the hook's input JSON. */
export interface FieldRead {
  program: HookProgram;
  /** The object that the field is read from. */
  parent: 'root' | 'tool_input';
  name: string;
  /** The `jq` filter that contains the read. It is undefined for Python and JavaScript. */
  filter?: string;
}

const MAX_VARIABLE_COUNT = 8;
/** Matches a command substitution whose value is all of stdin. */
const STDIN_SUBSTITUTION_PATTERN =
  /^(?:\$\(|`)\s*(?:(?:timeout \S+ )?cat(?: -)?|(?:cat )?<? ?\/dev\/stdin)(?: 2>\S+)?(?: \|\|[^|]*)?\s*[)`]$/;
const JQ_PATH_PATTERN = /(?<![\w\])?."])\.([A-Za-z_]\w*)\??(?:\.([A-Za-z_]\w*))?/g;
/** A regular expression source for `.get("name")`, `["name"]` or `.name`. One of its groups captures the name. */
const ACCESS_SOURCE = String.raw`(?:\.get\(\s*["'](\w+)["']|(?:\?\.)?\[["'](\w+)["']\]|\??\.(\w+)\b(?!\())`;
const ASSIGNMENT_PATTERN =
  /(?<![\w.])(\w+|\{[^{}]{1,200}\})(?:: ?[\w[\], .|]{1,40})? {0,20}\+?=(?![=>]) ?(?=([^;\n]{1,200}))/g;
const JSON_PARSE_PATTERN = /\b(?:json\.loads?|JSON\.parse)\(\s*(?:await )?(\w*)|\bstdin\.json\(/;
const FUNCTION_PATTERN = /\b(?:def|function) (\w+)\(\)|\bconst (\w+) = (?:async )?\(\) =>/;
const STDIN_PATTERN = /stdin|readFileSync\(\s*0/i;

/** Returns the reads in `program` whose object is known to be the hook's input or its `tool_input`. */
export function listFieldReads(program: HookProgram): FieldRead[] {
  const { commands, lines, invocation } = program;
  if (invocation && !inheritsStdin(invocation)) return [];
  if (!commands) return listScriptReads(lines).map((read) => ({ ...read, program }));
  const inputVariables = commands
    .filter((command) => command.words[0] === 'read' && inheritsStdin(command))
    .map(({ words }) => `$${words.at(-1)}`);
  const isInputText = (text = '') => STDIN_SUBSTITUTION_PATTERN.test(text) || inputVariables.includes(text);
  const receivesInput = (command: SimpleCommand): boolean => {
    const { pipedFrom, stdin } = command;
    if (stdin !== undefined) return isInputText(stdin);
    if (!pipedFrom) return inheritsStdin(command);
    if (copiesStdin(pipedFrom)) return receivesInput(pipedFrom);
    return /^(?:echo|printf)$/.test(pipedFrom.words[0] ?? '') && isInputText(pipedFrom.words.at(-1));
  };
  return commands.filter(receivesInput).flatMap((command) => {
    const filter = findJqFilter(command);
    const reads = filter === undefined ? listScriptReads(listInlineLines(command)) : listJqReads(filter);
    return reads.map((read) => ({ ...read, program, filter }));
  });
}

type Field = Pick<FieldRead, 'parent' | 'name'>;

/** Returns the fields in the first stage of `filter`. Later stages have a different input. */
function listJqReads(filter: string): Field[] {
  const [firstStage = ''] = filter
    .replace(/(?<!\\)"(?:[^"\\]|\\.)*"/gs, '""')
    .replace(/^\s*select\(([^|]*)\)\s*\|/, '$1, ')
    .replace(/^\s*\.tool_input\s*\|\s*\./, '.tool_input.')
    .split(/\||\b(?:map|any|all|with_entries|def)\b/);
  return [...firstStage.matchAll(JQ_PATH_PATTERN)].map(([, name = '', childName]) =>
    name === 'tool_input' && childName ? { parent: 'tool_input', name: childName } : { parent: 'root', name },
  );
}

/** Returns the parameterless functions that read stdin, each with the form in which it returns the input. */
function listStdinFunctions(lines: string[]): Map<string, 'json' | 'text'> {
  return new Map(
    lines.flatMap((line, lineIndex): [string, 'json' | 'text'][] => {
      const [, declaredName, name = declaredName] = FUNCTION_PATTERN.exec(line) ?? [];
      if (name === undefined) return [];
      const body = [line, ...listBlockLines(lines, lineIndex, getIndentation(line) + 1)].join('\n');
      if (!STDIN_PATTERN.test(body)) return [];
      if (!JSON_PARSE_PATTERN.test(body)) return [[name, 'text']];
      return /(?:return|resolve|=>).{0,40}(?:json\.load|JSON\.parse)/.test(body) ? [[name, 'json']] : [];
    }),
  );
}

function listScriptReads(lines: string[]): Field[] {
  const code = lines.join('\n');
  if (!STDIN_PATTERN.test(code)) return [];
  const assignments = [...code.matchAll(ASSIGNMENT_PATTERN)].map(([, target = '', value = '']) => ({ target, value }));
  const readers = listStdinFunctions(lines);
  const findCalledReader = (value: string) => readers.get(/(\w+)\(\)(?: or \{\}|\))?\s*$/.exec(value)?.[1] ?? '');
  const readsStdin = (value: string) => STDIN_PATTERN.test(value) || findCalledReader(value) !== undefined;
  const stdinVariables = new Set([
    ...assignments.filter(({ value }) => readsStdin(value)).map(({ target }) => target),
    // A data listener or a `for await` loop accumulates stdin in a variable.
    ...[...code.matchAll(/process\.stdin[\s\S]{0,120}?\b(\w+)(?: ?\+=|\.push\()/g)].flatMap(([, name]) => [
      name,
      'Buffer',
    ]),
  ]);
  for (const { target, value } of assignments)
    if (stdinVariables.has(/^(\w+)\.(?:concat|join|trim|strip|toString)\(/.exec(value)?.[1]))
      stdinVariables.add(target);
  const parsesInput = (value: string) => {
    if (findCalledReader(value) === 'json') return true;
    const match = JSON_PARSE_PATTERN.exec(value);
    const selectsField = /\)\s*(?:\.get\(|\[|\??\.\w+\b(?![(.]))/.test(value);
    return match !== null && !selectsField && (readsStdin(value) || stdinVariables.has(match[1]));
  };
  const listAccessedNames = (objectSource: string) =>
    [...code.matchAll(new RegExp(objectSource + ACCESS_SOURCE, 'g'))].map(
      (match) => match[1] ?? match[2] ?? match[3] ?? '',
    );
  const listTargetFields = (target: string) =>
    target.startsWith('{')
      ? [...target.matchAll(/[{,]\s*(\w+)/g)].map(([, name = '']) => name)
      : listAccessedNames(String.raw`(?<![\w./-])${target}`);
  const listTargets = (matchesValue: (value: string) => boolean) =>
    [...new Set(assignments.filter(({ value }) => matchesValue(value)).map(({ target }) => target))].slice(
      0,
      MAX_VARIABLE_COUNT,
    );

  const rootTargets = listTargets(parsesInput);
  const rootNames = [
    ...rootTargets.flatMap(listTargetFields),
    ...[
      'sys\\.stdin',
      ...[...stdinVariables].filter((name) => /^\w+$/.test(name ?? '')).slice(0, MAX_VARIABLE_COUNT),
    ].flatMap((name) => listAccessedNames(String.raw`(?:json\.loads?|JSON\.parse)\(${name}\)`)),
    ...listTargets((value) => rootTargets.includes(value.trim())).flatMap(listTargetFields),
  ];
  const toolInputNames = [
    ...listAccessedNames(String.raw`\btool_input(?:["'](?:, ?\{\})?[\])](?: or \{\}\))?)?`),
    ...listTargets((value) =>
      /\btool_input(?:["'](?:, ?\{\})?[\])])?(?: (?:or|\|\||\?\?) \{\})?\s*$/.test(value),
    ).flatMap(listTargetFields),
  ];
  return [
    ...rootNames.map((name): Field => ({ parent: 'root', name })),
    ...toolInputNames.map((name): Field => ({ parent: 'tool_input', name })),
  ];
}
