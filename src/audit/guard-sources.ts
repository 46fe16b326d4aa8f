// The code of a command hook, and the paths in it that depend on the working directory.
import { isAbsolute } from 'node:path';
import { getNormalizedCommand } from '../hooks/normalize-command.ts';
import type { HookInspection } from '../settings/inspect-hooks.ts';
import { listShellInvocations } from '../settings/invocations.ts';
import { getHookSources } from './hook-code.ts';

export interface GuardSource {
  /** The subject of a message: the script's path, or "The command". */
  label: string;
  code: string;
  isShell: boolean;
}

const RELATIVE_READ_PATTERN =
  /(?:(?<![\w.])open|\breadFileSync)\(\s*["']((?![A-Za-z]:)[\w.][\w./-]*)["']\s*(?!,\s*["'][aw])[,)]/;

/** Returns the command of a `command` hook and the scripts that it names. */
export function listGuardSources(inspection: HookInspection): GuardSource[] {
  const { hook } = inspection;
  if (hook.handler.type !== 'command') return [];
  const isShellCommand = !hook.handler.args && hook.handler.shell !== 'powershell';
  return [
    { label: 'The command', code: getNormalizedCommand(hook), isShell: isShellCommand },
    ...getHookSources(inspection).flatMap(({ file, language, lines }) =>
      file ? { label: file, code: lines.join('\n'), isShell: language === 'shell' } : [],
    ),
  ];
}

export const changesDirectory = ({ targets }: HookInspection): boolean =>
  targets.some(({ role }) => role === 'directory');

/** Returns a path that the hook's command or script resolves against the session's working directory. */
export function findRequiredRelativePath(inspection: HookInspection): string | undefined {
  const target = inspection.targets.find(({ isRelative, isOptional }) => isRelative && !isOptional);
  if (target || changesDirectory(inspection)) return target?.word;
  return listGuardSources(inspection).map(findRelativePath).find(Boolean);
}

/** Returns a relative path that `code` runs or reads. */
export function findRelativePath({ code, isShell }: Pick<GuardSource, 'code' | 'isShell'>): string | undefined {
  if (isShell) return findRelativeInvocation(code);
  return /\bchdir\(/.test(code) ? undefined : RELATIVE_READ_PATTERN.exec(code)?.[1];
}

function findRelativeInvocation(shellCode: string): string | undefined {
  return listShellInvocations(shellCode, {}).invocations.find(
    ({ word, role, directory, isOptional, isFailureSuppressed }) =>
      (role === 'script' || (role === 'program' && word.includes('/'))) &&
      /^[\w.]/.test(word) &&
      !isAbsolute(word) &&
      !directory &&
      !isOptional &&
      !isFailureSuppressed,
  )?.word;
}
