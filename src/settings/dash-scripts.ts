import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { getProgramName, type SimpleCommand } from '../shell/command.ts';
import { parseShell } from '../shell/parse-shell.ts';
import type { HookTarget } from './inspect-target.ts';

export const isShDash = (): boolean => existsSync('/bin/sh') && basename(realpathSync('/bin/sh')) === 'dash';

const SH_SHEBANG_PATTERN = /^#! ?(?:\/usr)?\/bin\/(?:env +)?sh\b/;
/** Matches a script that detects its shell or re-executes in another, so that dash may never reach its `[[` test. */
const SHELL_DETECTION_PATTERN = /BASH_VERSION|ZSH_VERSION|\bexec\b.{0,40}\b(?:ba|z)sh\b/;

const isBashTest = ({ words, parent }: SimpleCommand) => words[0] === '[[' && !parent;
const usesBashTest = (code: string) =>
  code.includes('[[ ') && !SHELL_DETECTION_PATTERN.test(code) && parseShell(code).commands.some(isBashTest);

/**
 * Finds a `[[` test that the hook runs under `/bin/sh`, if `/bin/sh` is dash. Returns `{}` if the test is in `command`,
 * `{ script }` if it is in one of `targets`, and otherwise undefined.
 */
export function findBashTestInDash(command: string, targets: HookTarget[]): { script?: string } | undefined {
  if (usesBashTest(command)) return isShDash() ? {} : undefined;
  const isPassedToSh = (path: string) =>
    parseShell(command).commands.some(
      ({ words: [program, firstArgument = ''] }) =>
        getProgramName(program) === 'sh' && basename(firstArgument) === basename(path),
    );
  const script = targets.find(
    ({ role, path, text }) =>
      path &&
      text?.includes('[[ ') &&
      (role === 'program' ? SH_SHEBANG_PATTERN.test(text) : isPassedToSh(path)) &&
      usesBashTest(text),
  )?.path;
  return script && isShDash() ? { script } : undefined;
}
