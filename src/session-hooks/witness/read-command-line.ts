import { readFileSync } from 'node:fs';

const PS_ARGS = ['-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='];
const PS_TIMEOUT_MS = 1000;
const MAX_PS_OUTPUT_BYTES = 16 << 20;

/** Options whose value never contains a space. */
const SINGLE_WORD_OPTION_PATTERN = /^--(?:model|effort|permission-mode|session-id|(?:in|out)put-format)$/;
const SETTING_SOURCES_PATTERN = /(?<= )--setting-sources(?![\w-])(?:[= ]([a-z,]+)(?! *,)(?= |$))?/g;

/** Returns the argv of the Claude Code process `pid`, or undefined if it is unreadable or ambiguous. */
export async function readCommandLine(
  pid: string | undefined,
  platform = process.platform,
): Promise<string[] | undefined> {
  if (!/^\d+$/.test(pid ?? '')) return undefined;
  try {
    if (platform !== 'darwin') {
      const content = platform === 'linux' ? readFileSync(`/proc/${pid}/cmdline`, 'utf8') : '';
      return content ? content.split('\0') : undefined;
    }
    // The import is lazy, so that it does not delay `witness` on other platforms.
    const { execFileSync } = await import('node:child_process');
    const psOutput = execFileSync('/bin/ps', PS_ARGS, {
      encoding: 'utf8',
      env: {},
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: PS_TIMEOUT_MS,
      killSignal: 'SIGKILL',
      maxBuffer: MAX_PS_OUTPUT_BYTES,
    });
    const commandLine = findAncestorCommandLine(psOutput, process.pid, Number(pid));
    return commandLine === undefined ? undefined : splitPsCommandLine(commandLine);
  } catch {
    return undefined;
  }
}

/** Returns the command line of `ancestorPid` in `psOutput`, provided that it is an ancestor of `childPid`. */
export function findAncestorCommandLine(psOutput: string, childPid: number, ancestorPid: number): string | undefined {
  const rowsByPid = Map.groupBy(psOutput.matchAll(/^ *(\d+) +(\d+) +(.*)$/gm), ([, pid]) => Number(pid));
  for (let pid = childPid; ;) {
    const [row, duplicateRow] = rowsByPid.get(pid) ?? [];
    if (!row || duplicateRow) return undefined;
    // `ps` prints only the program name, in parentheses or brackets, if it cannot read the arguments.
    if (pid === ancestorPid) return /^[^([<]/.test(row[3] ?? '') ? row[3] : undefined;
    // Deleting the visited row ends the loop at PID 0, which is its own parent.
    rowsByPid.delete(pid);
    pid = Number(row[2]);
  }
}

/**
 * Splits `commandLine`, in which `ps` joined the arguments with spaces and no quotes. Returns undefined if the value of
 * `--setting-sources` is ambiguous, or if that option may be part of another argument, such as a prompt.
 */
export function splitPsCommandLine(commandLine: string): string[] | undefined {
  const args = commandLine.split(' ');
  const [match, secondMatch] = commandLine.matchAll(SETTING_SOURCES_PATTERN);
  if (!match) return args;
  const sources = match[1]?.split(',');
  if (secondMatch || !sources?.every((source) => /^(?:user|project|local)$/.test(source))) return undefined;
  // Selecting all three sources is the default, so it does not matter whether the match is an option.
  if (new Set(sources).size === 3) return args;
  const precedingArgs = commandLine.slice(0, match.index - 1).split(' ');
  const isOptionOrValue = (arg: string, index: number) =>
    index === 0 ||
    /^--?\w[\w-]*$/.test(arg) ||
    SINGLE_WORD_OPTION_PATTERN.test(arg.split('=')[0] ?? '') ||
    SINGLE_WORD_OPTION_PATTERN.test(precedingArgs[index - 1] ?? '');
  return precedingArgs.every(isOptionOrValue) ? args : undefined;
}
