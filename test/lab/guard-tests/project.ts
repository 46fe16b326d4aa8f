import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { resetHome, writeFileTree } from '../home.ts';
import { SANDBOX_ENV } from '../sandbox.ts';
import { PROJECT_DIRECTORY } from '../scenario.ts';
import { createGuardHook, createHooks, createJsonFile } from '../scenarios/builders.ts';
import type { GuardScenario } from './scenarios.ts';

const PROGRAM_DIRECTORY = '/home/programs';
const SETTINGS_PATH = '.claude/settings.json';
export const SUBDIRECTORY = `${PROJECT_DIRECTORY}/src`;
export const GUARD_ENV = { PATH: `/home/bin:${PROGRAM_DIRECTORY}` };

/** Fills `PROGRAM_DIRECTORY` with symlinks to /usr/bin, so that one program can be removed from a running session's PATH. */
export function linkPrograms(executable: string): void {
  mkdirSync(PROGRAM_DIRECTORY);
  for (const name of readdirSync('/usr/bin')) symlinkSync(`/usr/bin/${name}`, `${PROGRAM_DIRECTORY}/${name}`);
  symlinkSync(executable, '/home/bin/claude');
}

export function setJqAvailability(isAvailable: boolean): void {
  rmSync(`${PROGRAM_DIRECTORY}/jq`, { force: true });
  if (isAvailable) symlinkSync('/usr/bin/jq', `${PROGRAM_DIRECTORY}/jq`);
}

export const runUngated = (...args: string[]): string =>
  execFileSync('/home/bin/ungated', args, {
    cwd: PROJECT_DIRECTORY,
    env: { ...SANDBOX_ENV, ...GUARD_ENV },
    encoding: 'utf8',
    stdio: 'pipe',
  });

export const hasOnFailureField = (): boolean =>
  readFileSync(`${PROJECT_DIRECTORY}/${SETTINGS_PATH}`, 'utf8').includes('"onFailure"');

/** Recreates the home directory and a project whose only guard is that of `scenario`. */
export function createProject({ script, hookOverrides, tool = 'Bash', expectedAfterSetup }: GuardScenario): void {
  resetHome({ permissions: { defaultMode: 'default', allow: ['Bash', 'Write'] } });
  mkdirSync(SUBDIRECTORY);
  writeFileTree(PROJECT_DIRECTORY, {
    [SETTINGS_PATH]: createJsonFile({ hooks: createHooks('PreToolUse', tool, createGuardHook(hookOverrides)) }),
    ...(script !== undefined && { '.claude/hooks/guard.sh': `#!/bin/bash\n${script}\nexit 0\n` }),
  });
  setJqAvailability(true);
  if (expectedAfterSetup) runUngated('setup', '--scope', 'project', '--fail-closed', '--yes');
}
