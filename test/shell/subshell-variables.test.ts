import { expect, test } from 'vitest';
import { EFFECT_SHELL_OPTIONS } from '../../src/shell/command.ts';
import { parseShell } from '../../src/shell/parse-shell.ts';

test.each([
  ['A=1; (A=2; echo $A); echo $A', ['2', '1']],
  ['A=1; (echo $A); A=2; (echo $A)', ['1', '2']],
  ['A=1; A=2 | echo $A; echo $A', ['1', '1']],
  ['set -- 1; f() { echo $1; }; f 2; echo $1', ['2', '1']],
  ['A=1; (f() { echo $A; }); A=2', ['1']],
])('a subshell and its parent do not see the later assignments of each other in %s', (line, expectedValues) => {
  const { commands } = parseShell(line, EFFECT_SHELL_OPTIONS);
  expect(commands.filter(({ words }) => words[0] === 'echo').map(({ words }) => words[1])).toEqual(expectedValues);
});
