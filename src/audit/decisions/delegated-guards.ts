import { dirname, join } from 'node:path';
import { readTextFile } from '../../settings/read-text.ts';
import { DECISION_PATTERN, EXIT_2_PATTERN, type HookSource } from '../hook-code.ts';
import { detectLanguage, listCodeLines, sourcesOtherFile } from '../source-text.ts';

const MAX_SCRIPT_COUNT = 16;
const MAX_SCRIPT_BYTES = 256 * 1024;
/** Matches a script path under a variable or under the directory of the current script. */
const SCRIPT_PATH_PATTERN =
  /(?:\$\{?(?<variable>\w+)\}?|\$\(dirname [^()]{1,40}\))"?(?<suffix>\/[\w./-]{1,200}\.(?:sh|py|[cm]?[jt]s))\b/g;

/**
 * Returns the guards that the shell script `wrapper` runs and that deny calls only through exit code 2. A wrapper that
 * can exit 2 itself has none, because it may run the other scripts as advisory checks.
 */
export function listDelegatedGuards(wrapper: HookSource, projectDirectory: string | undefined): HookSource[] {
  const { file: wrapperPath, language, lines: wrapperLines } = wrapper;
  const code = wrapperLines.join('\n');
  // A sourced file can enable `set -e` or install a trap.
  if (!wrapperPath || language !== 'shell' || EXIT_2_PATTERN.test(code) || sourcesOtherFile(code)) return [];
  const resolveDirectory = (variable: string | undefined) => {
    if (variable === 'CLAUDE_PROJECT_DIR') return projectDirectory;
    const isScriptDirectory = !variable || new RegExp(String.raw`\b${variable}=(?!.*\.\.).*\bdirname\b`).test(code);
    return isScriptDirectory ? dirname(wrapperPath) : undefined;
  };
  return [...code.matchAll(SCRIPT_PATH_PATTERN)].slice(0, MAX_SCRIPT_COUNT).flatMap(({ groups = {} }) => {
    const directory = resolveDirectory(groups.variable);
    if (directory === undefined) return [];
    const file = join(directory, groups.suffix ?? '');
    const readResult = readTextFile(file, MAX_SCRIPT_BYTES);
    if (readResult.status !== 'read') return [];
    const lines = listCodeLines(readResult.text, detectLanguage(file, readResult.text));
    const hasMatch = (pattern: RegExp) => lines.some((line) => pattern.test(line));
    const isGuard = hasMatch(EXIT_2_PATTERN) && hasMatch(/\btool_(?:input|name)\b/) && !hasMatch(DECISION_PATTERN);
    return isGuard ? [{ file, lines }] : [];
  });
}
