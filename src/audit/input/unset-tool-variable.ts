import { getLineNumber } from '../source-text.ts';
import type { HookProgram } from './hook-programs.ts';
import { listToolTests } from './tool-tests.ts';

const VARIABLE_PATTERN = /(?:\$\{?|\benv\.|\b(?:environ|env|getenv)(?:\.get)?[[(]["'])((?:CLAUDE_)?TOOL_NAME)\b/;

/**
 * Returns a test of the tool's name that takes the name from an environment variable, and that skips the script's
 * checks if the variable is empty. `definedNames` are the variables that the hook's environment has.
 */
export function findToolVariableTest(
  program: HookProgram,
  definedNames: string[],
): { variable: string; lineIndex: number } | undefined {
  const { lines } = program;
  const code = lines.join('\n');
  const variable = VARIABLE_PATTERN.exec(code)?.[1];
  if (!variable || definedNames.includes(variable)) return undefined;
  // The script also takes the name from its input, or assigns the variable with `read`, `eval` or a loop.
  if (
    /[."'{,] ?tool_name\b(?! ?[!=]=)/.test(code) ||
    /\beval\b|\b(?:read|for)\b.{0,80}(?<![${])\bTOOL_NAME\b/.test(code)
  )
    return undefined;
  const emptyValue = String.raw`(?:"?\$\{?${variable}(?::?-(?:unknown)?)?\}?"?|os\.(?:environ\.get|getenv)\(["']${variable}["'](?:, ?["']{2})?\)|process\.env\.${variable}(?: (?:\|\||\?\?) ["']{2})?);?$`;
  const alias = new RegExp(String.raw`\b(\w+) ?= ?${emptyValue}`, 'm').exec(code)?.[1];
  const names = `(?:${variable}|${alias ?? variable})`;
  const assignmentCount = code.match(new RegExp(String.raw`(?<![\w$])${names} ?=(?!=)`, 'g'))?.length ?? 0;
  if (assignmentCount > (alias ? 1 : 0)) return undefined;

  const emptyExitPattern = new RegExp(
    String.raw`^(?:if )?\[\[? -z "?\$\{?${names}(?::?-)?\}?"? \]\]?(?: &&|; then)\s+exit 0`,
    'm',
  );
  const emptyExit = emptyExitPattern.exec(code);
  if (emptyExit) return { variable, lineIndex: getLineNumber(code, emptyExit.index) - 1 };
  // A script that tests whether the variable is set, or gives it a default, handles its absence.
  const presenceTestPattern = new RegExp(
    String.raw`-[nzv] "?\$?\{?${names}\b|\{${names}:?[-=](?!\}|unknown)|\b${names}(?:\)?:$| and\b| &&| is\b|["'], ?["']\w)|\(!?${names}\)`,
    'm',
  );
  if (presenceTestPattern.test(code)) return undefined;
  const normalizedLines = lines.map((line) => line.replaceAll(`${variable}:-}`, `${variable}}`));
  const tests = listToolTests({ ...program, lines: normalizedLines }, [variable, alias ?? variable]);
  const test = tests.find(({ effect }) => effect === 'required' || effect === 'denies');
  return test && { variable, lineIndex: test.lineIndex };
}
