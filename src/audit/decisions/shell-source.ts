import { type Command, type ParsedScript, parse } from 'unbash';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { isShellScript } from '../../settings/inspect-target.ts';
import { getProgramName } from '../../shell/command.ts';
import { stripWrappers } from '../../shell/wrappers.ts';

/** Parsed shell code. `file` is undefined for the command in the settings file. */
export interface ShellSource {
  file?: string;
  text: string;
  script: ParsedScript;
}

/** Calls `analyze` on `text`. Returns undefined if `text` has a syntax error or is nested too deeply to parse. */
export function analyzeShellCode<Result>(
  text: string,
  file: string | undefined,
  analyze: (source: ShellSource) => Result | undefined,
): Result | undefined {
  try {
    const script = parse(text);
    return script.errors?.length ? undefined : analyze({ file, text, script });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Returns the shell code of a hook: its command, unless that runs without a POSIX shell, and its shell scripts. */
export function listShellCode({ hook: { handler }, targets }: HookInspection): { file?: string; text: string }[] {
  if (handler.type !== 'command' || handler.shell === 'powershell') return [];
  const scripts = targets.flatMap(({ path, text }) =>
    path && text && isShellScript(path, text) ? [{ file: path, text }] : [],
  );
  return handler.args ? scripts : [{ text: handler.command }, ...scripts];
}

/** Returns the program name and the unexpanded arguments of `command`. `exec` is retained as the program name. */
export function getCommandWords({ name, args }: Command): string[] {
  if (!name) return [];
  const words = [name.value, ...args.map((argument) => (argument.type === 'Word' ? argument.value : argument.text))];
  const [program, ...programArguments] = name.value === 'exec' ? words : stripWrappers(words).words;
  return [getProgramName(program), ...programArguments];
}

export const getHereDocumentText = ({ redirects }: Command): string =>
  redirects.map((redirect) => (redirect.type === 'HereDoc' ? redirect.body.text : '')).join('');
