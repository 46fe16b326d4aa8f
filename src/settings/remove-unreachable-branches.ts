import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import type { SimpleCommand } from '../shell/command.ts';

type SourceRange = { pos: number; end: number };

const FILE_TEST_PATTERN = /^(?:! +)?(?:\[\[?|test) +(?:! +)?-[defrsx] /;

/**
 * Returns `code` with `:` in place of each branch that runs only if an existing file is absent. `commands` are the
 * commands of `code`, which supply the expanded paths. A relative path is not evaluated, because it depends on `cd`.
 */
export function removeUnreachableBranches(code: string, commands: readonly SimpleCommand[]): string {
  const fileTests = commands.filter(({ words: [program = ''] }) => /^(?:\[\[?|test)$/.test(program));
  if (fileTests.length === 0 || code.includes('\r')) return code;
  const commandsByText = Map.groupBy(fileTests, ({ text }) => text);
  const unreachableRanges: SourceRange[] = [];

  /** Returns the result of the test in `node` if its file exists, and otherwise undefined. */
  const evaluateTest = (node: SyntaxNode): boolean | undefined => {
    if (node.type === 'CompoundList')
      return node.commands.length === 1 && node.commands[0] ? evaluateTest(node.commands[0].command) : undefined;
    const text = code.slice(node.pos, node.end);
    if (!FILE_TEST_PATTERN.test(text) || /&&|\|/.test(text)) return undefined;
    const matchingCommands = commandsByText.get(text) ?? [];
    const doFilesExist = matchingCommands.length > 0 && matchingCommands.every(({ words }) => passesFileTest(words));
    return doFilesExist ? (text.match(/(?<!\S)! /g)?.length ?? 0) % 2 === 0 : undefined;
  };
  const endsShell = (node: SyntaxNode | undefined) =>
    node && /^(?:exit\b|exec +[^\d<>&\s])/.test(code.slice(node.pos, node.end));
  const addRange = (statements: readonly SourceRange[] = []) => {
    const [first, last] = [statements[0], statements.at(-1) as SyntaxNode | undefined];
    if (first && last?.type === 'Statement') unreachableRanges.push({ pos: first.pos, end: last.command.end });
  };

  const visitNode = (node: SyntaxNode): void => {
    if (node.type === 'If') {
      const branches = [node, ...node.elif];
      const results = branches.map(({ clause }) => evaluateTest(clause));
      const takenIndex = results.includes(true) ? results.indexOf(true) : Infinity;
      for (const [index, branch] of branches.entries())
        if (results[index] === false || index > takenIndex) addRange(branch.then.commands);
      if (takenIndex < Infinity) addRange(node.else?.commands);
    } else if (node.type === 'Script' || node.type === 'CompoundList') {
      const exitIndex = node.commands.findIndex(({ command }) =>
        command.type === 'If'
          ? endsShell(command.then.commands.at(-1)) && evaluateTest(command.clause)
          : command.type === 'AndOr' &&
            command.operators[0] === '&&' &&
            endsShell(command.commands[1]) &&
            evaluateTest(command.commands[0] as SyntaxNode),
      );
      if (exitIndex >= 0) addRange(node.commands.slice(exitIndex + 1));
    }
    if (node.type !== 'Command') forEachChild(node, visitNode);
  };
  visitNode(parse(code));

  let [result, offset] = ['', 0];
  for (const { pos, end } of unreachableRanges.sort((a, b) => a.pos - b.pos)) {
    // The body of a here-document lies outside the range of its command.
    if (pos < offset || code.slice(pos, end).includes('<<')) continue;
    result += `${code.slice(offset, pos)}:`;
    offset = end;
  }
  return result + code.slice(offset);
}

function passesFileTest(words: string[]): boolean {
  const [operator, path = '', ...otherWords] = words.slice(1).filter((word) => !/^(?:!|\]\]?)$/.test(word));
  if (otherWords.length > 0 || !isAbsolute(path)) return false;
  try {
    accessSync(path, operator === '-x' ? constants.X_OK : constants.R_OK);
    const stats = statSync(path);
    return operator === '-d' ? stats.isDirectory() : stats.isFile() && (operator !== '-s' || stats.size > 0);
  } catch {
    return false;
  }
}
