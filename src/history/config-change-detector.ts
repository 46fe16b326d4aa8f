import { lstatSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import type { Call, Session } from '../calls/model.ts';
import { computeCallOutcome } from '../calls/verdicts/outcome.ts';
import { computeCallEffects, resolveCallPath } from '../risks/effects.ts';
import { CONFIG_FILE_NAME } from '../settings/find-config-file.ts';
import { getProgramName } from '../shell/command.ts';
import { existsLocally, isLocalPath } from '../util/local-path.ts';
import { BackgroundTaskReader } from './background-tasks.ts';
import type { ConfigChange } from './config-change.ts';
import { PayloadReader } from './evidence/payload-reader.ts';

/** Matches the tools that can write a file. `Agent` is omitted, because the subagent's own calls are examined. */
const WRITING_TOOL_PATTERN = /^(?:Bash|PowerShell|Monitor|Write|(?:Multi|Notebook)?Edit)$|^mcp__/;
const FILE_TOOL_PATTERN = /^(?:Write|(?:Multi|Notebook)?Edit)$/;
/** The kernel's clock for file timestamps lags the wall clock by up to one tick. */
const CLOCK_TOLERANCE_MS = 20;
/** The assumed duration of a call that has no result, which is the maximum timeout of the Bash tool. */
const MAX_CALL_DURATION_MS = 600_000;

/**
 * Finds the sessions that changed one `.ungated.json`. A call changed it if the call's input writes the file, or if the
 * file's ctime is within the call's run time. The second test needs no parsing, so it also detects scripts and links.
 */
export class ConfigChangeDetector {
  private readonly changesBySessionId = new Map<string, ConfigChange>();
  private readonly examinedCalls = new WeakSet<Call>();
  private readonly file: string;
  /** The path of `file` after resolving symbolic links. */
  private readonly realPath: string;
  /** The ctime of the file and of a symbolic link to it. Unlike mtime, a process cannot set it. */
  private readonly changeTimesMs: number[];
  private readonly areSessionsLocal: boolean;

  /** `areSessionsLocal` is true if every session is known to have run on this host. */
  constructor(file: string, areSessionsLocal: boolean) {
    this.file = file;
    this.realPath = resolveLinks(file);
    this.changeTimesMs = [statSync, lstatSync].flatMap((stat) => stat(file, { throwIfNoEntry: false })?.ctimeMs ?? []);
    this.areSessionsLocal = areSessionsLocal;
  }

  /** Returns a change for each session that made one, by session id. It includes the results of earlier invocations. */
  findChanges(calls: readonly Call[]): ReadonlyMap<string, ConfigChange> {
    const reader = new PayloadReader();
    const tasks = new BackgroundTaskReader(reader);
    for (const call of calls) {
      const { session } = call.context;
      if (!WRITING_TOOL_PATTERN.test(call.tool) || this.changesBySessionId.has(session.id)) continue;
      const basis = this.writesFile(call, reader)
        ? 'recorded'
        : this.ranAtChangeTime(call, tasks)
          ? 'inferred'
          : undefined;
      if (basis && mayHaveTakenEffect(call)) this.changesBySessionId.set(session.id, { file: this.file, call, basis });
    }
    reader.close();
    return this.changesBySessionId;
  }

  private writesFile(call: Call, reader: PayloadReader): boolean {
    const targetName = basename(this.realPath);
    // The scan flags neither MCP calls nor the name of a link's target, so those records are searched here.
    const isCandidate = call.isFlagged || targetName !== CONFIG_FILE_NAME || call.tool.startsWith('mcp__');
    if (!isCandidate || this.examinedCalls.has(call)) return false;
    if (call.resultStatus) this.examinedCalls.add(call);
    const input = reader.readUpdatedInput(call)?.input ?? reader.readInput(call);
    const inputText = JSON.stringify(input ?? null).toLowerCase();
    if (!inputText.includes('.ungated') && !inputText.includes(targetName.toLowerCase())) return false;
    const { cwd = '', session } = call.context;
    const { files, commands } = computeCallEffects(call.tool, input, cwd);
    return [
      ...files.flatMap(({ operation, path }) => (operation === 'read' || operation === 'mode' ? [] : path)),
      // A new link to the file lets a later call write it under another name.
      ...commands
        .filter(({ words }) => /^(?:ln|link)$/.test(getProgramName(words[0])))
        .flatMap(({ words, directory }) =>
          words.slice(1).map((word) => resolveCallPath(resolveCallPath(cwd, directory || '.'), word)),
        ),
    ].some((path) => this.isConfigPath(path, session));
  }

  private isConfigPath(callPath: string, { cwd }: Session): boolean {
    // `~` remains in the path if the session's directory is outside its home directory, as in a container.
    const path = this.areSessionsLocal ? callPath.replace(/^~(?=\/)/, () => homedir()) : callPath;
    if (isLocalPath(path) && resolveLinks(path) === this.realPath) return true;
    if (basename(path).toLowerCase() !== CONFIG_FILE_NAME) return false;
    // A directory that contains a variable, a glob or `~` may be the file's.
    if (/[$`*?{]|(?:^|\/)~\//.test(path) || !path.includes('/')) return true;
    // The project had another path if the session ran on another host, or if the project has been moved.
    const directory = dirname(path);
    const isSessionProject = directory === cwd?.replaceAll('\\', '/');
    return isSessionProject && !existsLocally(directory) && basename(directory) === basename(dirname(this.file));
  }

  private ranAtChangeTime(call: Call, tasks: BackgroundTaskReader): boolean {
    const startMs = call.time + (call.startDelayMs ?? 0) - CLOCK_TOLERANCE_MS;
    if (!this.changeTimesMs.some((timeMs) => timeMs >= startMs)) return false;
    const { cwd = '', endTime } = call.context.session;
    const hasChangedBefore = (endMs = Number.NaN) =>
      this.changeTimesMs.some((timeMs) => timeMs >= startMs && timeMs <= endMs + CLOCK_TOLERANCE_MS);
    return (
      (hasChangedBefore(call.result?.time || Math.min(endTime, call.time + MAX_CALL_DURATION_MS)) ||
        // Testing the session's end first limits the reads to the sessions that were active at the change time.
        (hasChangedBefore(endTime) && hasChangedBefore(tasks.readEndTime(call)))) &&
      (this.areSessionsLocal || `${cwd}${sep}`.startsWith(join(dirname(this.file), sep)) || existsLocally(cwd))
    );
  }
}

/** Returns false if `call` was stopped or is a failed edit. A command that failed may still have written a file. */
function mayHaveTakenEffect(call: Call): boolean {
  if (call.resultStatus?.kind === 'tool-failed') return !FILE_TOOL_PATTERN.test(call.tool);
  const outcome = computeCallOutcome(call, call.notices);
  return outcome === 'ran' || outcome === 'unknown';
}

function resolveLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
