import type { SettingsScope } from '../../settings/configured-hook.ts';
import type { Host } from '../../settings/host.ts';
import { PLUGIN_DIRECTORIES_VARIABLE } from '../../settings/sources/plugin-directories.ts';
import { isSdkHost } from '../../transcript/entrypoint.ts';
import { readCommandLine } from './read-command-line.ts';

/** The startup options of the Claude Code process, as far as a hook can detect them. */
export interface SessionLaunch {
  release: string | undefined;
  /** Returns whether the session loads settings of `scope`. */
  loadsScope(scope: SettingsScope): boolean;
  /** The sources, such as command-line options, that may supply hooks that are not in any settings file. */
  unobservableSources: string[];
  /** Whether Claude Code's command line is unreadable or ambiguous, so that `loadsScope` cannot be relied on. */
  isCommandLineUnknown: boolean;
}

const HOOK_SOURCE_OPTIONS = ['--settings', '--plugin-dir', '--plugin-url', '--agents'];
const SELECTABLE_SCOPES: SettingsScope[] = ['user', 'project', 'local'];

export async function detectSessionLaunch(env: Host['env']): Promise<SessionLaunch> {
  const commandLine = (await readCommandLine(env.CLAUDE_PID)) ?? [];
  const entrypoint = env.CLAUDE_CODE_ENTRYPOINT;
  // With neither variable, Claude Code did not start this process, so there is no command line to read.
  const isCommandLineUnknown = commandLine.length === 0 && Boolean(env.CLAUDE_PID || entrypoint);
  const mayHaveScriptedOptions = isCommandLineUnknown && entrypoint !== 'cli';
  const args = commandLine.flatMap((arg) => /^(--[\w-]+)=(.*)/s.exec(arg)?.slice(1) ?? arg);
  const optionIndex = args.lastIndexOf('--setting-sources');
  const sources = optionIndex < 0 ? undefined : args[optionIndex + 1]?.split(',').map((source) => source.trim());
  return {
    release: /^claude-code[_/](\d+[-.]\d+[-.]\d+)/.exec(env.AI_AGENT ?? '')?.[1]?.replaceAll('-', '.'),
    loadsScope: (scope) => !sources || !SELECTABLE_SCOPES.includes(scope) || sources.includes(scope),
    unobservableSources: [
      ...HOOK_SOURCE_OPTIONS.filter((option) => args.includes(option)),
      ...(env[PLUGIN_DIRECTORIES_VARIABLE] ? [PLUGIN_DIRECTORIES_VARIABLE] : []),
      ...(isSdkHost(entrypoint) ? ['the SDK'] : mayHaveScriptedOptions ? ['the command line'] : []),
    ],
    isCommandLineUnknown,
  };
}
