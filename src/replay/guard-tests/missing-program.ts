import { existsSync, mkdtempSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { getHookSources } from '../../audit/hook-code.ts';
import type { HookInspection } from '../../settings/inspect-hooks.ts';

/** These are removed for every guard, because a library that the hook loads may use them. */
const COMMON_PROGRAMS = ['jq', 'python3', 'node'];
/** Matches programs that a base system lacks, although a package manager may install them in `SYSTEM_DIRECTORIES`. */
const OPTIONAL_PROGRAM_PATTERN =
  /(?<![\w.-])(?:jq|yq|python3?|node|npx|tsx|bun|bunx|deno|uvx?|ruby|php|pwsh|rg|shfmt|gitleaks|trufflehog|semgrep|opa)(?![\w.-])/g;
const SYSTEM_DIRECTORIES = ['/bin', '/usr/bin', '/sbin', '/usr/sbin'];
const MAX_PROGRAM_COUNT = 8;

/** Returns the programs that the hook may use and that a base system lacks. */
export function listOptionalPrograms(inspection: HookInspection): string[] {
  const commandPrograms = inspection.targets
    .filter(({ role, word, state }) => role === 'program' && !word.includes('/') && state.kind === 'valid')
    .map(({ word }) => word)
    .filter((word) => !SYSTEM_DIRECTORIES.some((directory) => existsSync(join(directory, word))));
  const shebangLines = inspection.targets.flatMap(({ text }) => text?.match(/^#!.*/) ?? []);
  const mentionedPrograms = [...shebangLines, ...getHookSources(inspection).flatMap(({ lines }) => lines)].flatMap(
    (line) => line.match(OPTIONAL_PROGRAM_PATTERN) ?? [],
  );
  const programs = [...new Set([...commandPrograms, ...mentionedPrograms])].slice(0, MAX_PROGRAM_COUNT);
  return [...new Set([...programs, ...COMMON_PROGRAMS])];
}

/**
 * Returns a `PATH` that has every program of `searchPath` except `program`, or undefined if `program` is not on it.
 * Each directory that contains `program` is replaced by a directory of symbolic links, created in `tempDirectory`.
 */
export function createPathWithoutProgram(
  searchPath: string,
  program: string,
  tempDirectory: string,
): string | undefined {
  const replacementsByRealPath = new Map<string, string>();
  const directories = searchPath.split(delimiter).map((directory) => {
    if (!isAbsolute(directory) || !existsSync(join(directory, program))) return directory;
    return replacementsByRealPath.getOrInsertComputed(realpathSync(directory), (realPath) => {
      const linkDirectory = mkdtempSync(join(tempDirectory, 'bin-'));
      for (const name of readdirSync(realPath))
        if (name !== program) symlinkSync(join(realPath, name), join(linkDirectory, name));
      return linkDirectory;
    });
  });
  return replacementsByRealPath.size > 0 ? directories.join(delimiter) : undefined;
}
