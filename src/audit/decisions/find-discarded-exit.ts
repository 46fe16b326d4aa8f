import { basename } from 'node:path';
import { type Command, forEachChild, type SyntaxNode } from 'unbash';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { DECISION_PATTERN, EXIT_2_PATTERN, getHookSources, type HookSource } from '../hook-code.ts';
import { getLineNumber } from '../source-text.ts';
import { listDelegatedGuards } from './delegated-guards.ts';
import {
  analyzeShellCode,
  getCommandWords,
  getHereDocumentText,
  listShellCode,
  type ShellSource,
} from './shell-source.ts';

/** The shell construct that replaces an exit code of 2. */
export type DiscardCause = 'fallback' | 'later-command' | 'pipe' | 'background';

export interface DiscardedExit {
  file?: string;
  line: number;
  cause: DiscardCause;
  /** Whether the code comes from an `exit 2` in a subshell, instead of from a program. */
  isSubshell: boolean;
  /** The file name of the script that exits 2. It is undefined for inline code. */
  guardName?: string;
}

const INTERPRETER_PATTERN = /^(?:python[\d.]*|node|bun|deno|ruby|perl)$/;
const SHELL_PATTERN = /^(?:ba|da|z)?sh$/;
const NON_EXECUTING_PATTERN = /^(?:\[|test|command|type|which|chmod|echo|printf|cat|ls|cp|grep|source|\.|exec|)$/;
/** Matches code that reads the previous exit code, or denies the call by itself. */
const STATUS_HANDLER_PATTERN = /\$\{?\?|PIPESTATUS|\bexit *(?:$|[;})]|2\b|"?\$)|\b(?:deny|block)\b|=(?:1|2|true)\b/m;
const ERREXIT_PATTERN =
  /\bset +(?:-\w+ +)*(?:-[a-z]*e|-o +errexit)|^#!.{0,50} -[a-z]*e|\btrap .{0,200}\b(?:ERR|EXIT)\b/i;
const SYNTAX_CHECK_PATTERN = /^(?:python[\d.]* -m py_compile|node (?:-c|--check)|(?:ba)?sh -n|shellcheck) /;
const SUCCESS_PATTERN = /^(?:true|:|exit 0|echo\b.*)$/;
const STDIN_PATTERN = /stdin|\$\(cat\b|\bjq\b|\bread\b|readFileSync\(0/i;

/** Returns true if `line` may write a decision other than `allow` to stdout. */
const printsDenial = (line: string) =>
  DECISION_PATTERN.test(line) &&
  !/>&2|stderr|ecision\W{1,8}(?:allow|approve)\b|^\W*permissionDecisionReason/.test(line);

/** Returns the scripts among `sources` that can exit 2. */
const listGuards = (sources: HookSource[]) =>
  sources.flatMap(({ file, lines }) =>
    file && lines.some((line) => EXIT_2_PATTERN.test(line))
      ? [{ name: basename(file), readsStdin: lines.some((line) => STDIN_PATTERN.test(line)) }]
      : [],
  );

/** Returns the first exit code 2 in a hook's shell code that cannot become the hook's exit code. */
export function findDiscardedExit(inspection: HookInspection): DiscardedExit | undefined {
  const sources = getHookSources(inspection);
  // A deny decision on stdout blocks the call regardless of the exit code.
  if (sources.some(({ lines }) => lines.some(printsDenial))) return undefined;
  const guardsByCaller = new Map(
    sources.map((source) => [
      source.file,
      listGuards(source.file ? listDelegatedGuards(source, inspection.hook.projectDir) : sources),
    ]),
  );

  const searchSource = (source: ShellSource, inheritsErrexit = false): DiscardedExit | undefined => {
    const { file, text, script } = source;
    const guards = guardsByCaller.get(file) ?? [];
    const ancestors: SyntaxNode[] = [];
    const hasErrexit = inheritsErrexit || ERREXIT_PATTERN.test(text);
    let result: DiscardedExit | undefined;

    const inspectCommand = (command: Command): DiscardedExit | undefined => {
      const words = getCommandWords(command);
      const [program = '', ...args] = words;
      const getLine = () => getLineNumber(text, command.pos);
      const isSubshell = program === 'exit' && args[0] === '2';
      const optionIndex = SHELL_PATTERN.test(program) ? args.findIndex((argument) => /^-\w*c$/.test(argument)) : -1;
      const innerCode = optionIndex < 0 ? undefined : args[optionIndex + 1];
      const innerHasErrexit = args.slice(0, optionIndex + 1).some((argument) => /^-\w*e/.test(argument));
      const innerResult =
        innerCode && analyzeShellCode(innerCode, file, (inner) => searchSource(inner, innerHasErrexit));
      if (innerResult) return { ...innerResult, line: getLine() };
      const guard = guards.find(({ name }) =>
        words.some((word) => (innerCode ? word.includes(name) : basename(word) === name)),
      );
      const hasInlineExit =
        (INTERPRETER_PATTERN.test(program) || innerCode !== undefined) &&
        /\bexit[ (]2\b/.test(args.join(' ') + getHereDocumentText(command));
      if (!isSubshell && !hasInlineExit && (!guard || NON_EXECUTING_PATTERN.test(program))) return undefined;
      // A syntax check does not run the guard.
      if (guard && SYNTAX_CHECK_PATTERN.test(words.join(' '))) return undefined;
      const startIndex = isSubshell ? ancestors.findLastIndex(startsSubshell) : ancestors.length - 1;
      if (ancestors.slice(startIndex + 1).some(({ type }) => type === 'Function' || type === 'CommandExpansion'))
        return undefined;
      const isStatusRetained = (fallbackText: string) =>
        (inspection.hook.failsClosed && !SUCCESS_PATTERN.test(fallbackText)) ||
        // A second run of the guard repeats the denial, unless the first run has consumed its input.
        (guard !== undefined && fallbackText.includes(guard.name) && (!guard.readsStdin || /[|<]/.test(fallbackText)));
      const cause = findDiscardCause(ancestors.slice(0, startIndex + 1), text, hasErrexit, isStatusRetained);
      return cause && { file, line: getLine(), cause, isSubshell, guardName: guard?.name };
    };

    const visitNode = (node: SyntaxNode): void => {
      if (result) return;
      ancestors.push(node);
      if (node.type === 'Command') result = inspectCommand(node);
      else forEachChild(node, visitNode);
      ancestors.pop();
    };
    visitNode(script);
    return result;
  };

  for (const { file, text } of listShellCode(inspection)) {
    const mayExit2 = Boolean(guardsByCaller.get(file)?.length) || EXIT_2_PATTERN.test(text);
    const inheritsErrexit = file !== undefined && /sh -[a-z]*e/.test(sources[0]?.lines.join(' ') ?? '');
    const result = mayExit2 && analyzeShellCode(text, file, (source) => searchSource(source, inheritsErrexit));
    if (result) return result;
  }
  return undefined;
}

function startsSubshell(node: SyntaxNode, index: number, ancestors: SyntaxNode[]): boolean {
  const parent = ancestors[index - 1];
  return node.type === 'Subshell' || (parent?.type === 'Pipeline' && parent.commands.length > 1);
}

/** Follows an exit code of 2 from the last node of `ancestors` to the root, and returns what replaces it. */
function findDiscardCause(
  ancestors: SyntaxNode[],
  text: string,
  hasErrexit: boolean,
  isStatusRetained: (followingText: string) => boolean,
): DiscardCause | undefined {
  if (ancestors.some(({ type }) => type === 'Function')) return undefined;
  const handlesStatus = (start: number, end: number) => {
    const followingText = text.slice(start, end).trim();
    return STATUS_HANDLER_PATTERN.test(followingText) || isStatusRetained(followingText);
  };
  for (let index = ancestors.length - 1; index > 0; index--) {
    const [parent, node] = [ancestors[index - 1], ancestors[index]] as [SyntaxNode, SyntaxNode];
    if ('clause' in parent && parent.clause === node) return undefined;
    if (parent.type === 'Statement' && parent.background) return /\bwait\b/.test(text) ? undefined : 'background';
    if (!('commands' in parent)) continue;
    const siblings: readonly SyntaxNode[] = parent.commands;
    const nodeIndex = siblings.indexOf(node);
    const nextNode = siblings[nodeIndex + 1];
    if (parent.type === 'Pipeline') {
      if (parent.prefixes.some(({ type }) => type === 'Negation') || /lastpipe|^#!.*zsh/.test(text)) return undefined;
      if (nextNode && !/pipefail|PIPESTATUS/.test(text))
        return handlesStatus(nextNode.pos, text.length) ? undefined : 'pipe';
    } else if (parent.type === 'AndOr') {
      const operatorIndex = parent.operators.indexOf('||', nodeIndex);
      const fallback = operatorIndex < 0 ? undefined : siblings[operatorIndex + 1];
      if (!fallback) continue;
      const [fallbackName = ''] = /^[\w-]+/.exec(text.slice(fallback.pos, fallback.end)) ?? [];
      const callsFunction =
        fallbackName !== '' && new RegExp(`(?:^|\\s)${fallbackName} ?\\(\\)|function ${fallbackName}\\b`).test(text);
      return callsFunction || handlesStatus(fallback.pos, parent.end) ? undefined : 'fallback';
    } else if (nextNode) {
      const nextText = text.slice(nextNode.pos, nextNode.end);
      const isHandled =
        hasErrexit || /\$\{?\?|PIPESTATUS|^exit *(?:2 *)?;?$/.test(nextText) || isStatusRetained(nextText);
      return isHandled ? undefined : 'later-command';
    }
  }
  return undefined;
}
