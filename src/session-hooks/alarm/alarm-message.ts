import { dirname } from 'node:path';
import { loadNearestConfig } from '../../audit/load-nearest-config.ts';
import { describeFileError } from '../../history/scan/problem.ts';
import type { UngatedConfig } from '../../settings/config-file.ts';
import { formatMessageLine } from '../format-message-line.ts';
import type { HookProcess } from '../hook-process.ts';
import { createAlarmRedactor } from './alarm-redactor.ts';
import { formatAlarmText } from './alarm-text.ts';
import { findUngatedTurnCalls } from './find-ungated-calls.ts';
import type { LastTurn } from './last-turn.ts';

export interface AlarmOptions {
  skippedHooks: string[];
  shouldRedact: boolean;
}

/**
 * Returns the alarm message for `turn`, or undefined if no call is ungated or unresolved. This module is loaded only
 * after a hook has failed.
 */
export async function buildAlarmMessage(
  turn: LastTurn,
  { skippedHooks, shouldRedact }: AlarmOptions,
  hookProcess: HookProcess,
  writeWarning: (message: string) => void,
): Promise<string | undefined> {
  // An invalid `.ungated.json` or a deleted working directory must not suppress the alarm.
  let config: UngatedConfig | undefined;
  let configChangeMessage: string | undefined;
  let cwd = dirname(turn.path);
  try {
    cwd = hookProcess.cwd();
    // A hook runs in the session's current directory, so a `cd` could otherwise select another file.
    const nearestConfig = await loadNearestConfig([hookProcess.env.CLAUDE_PROJECT_DIR || cwd]);
    if (nearestConfig?.skipHooks.length) {
      const { checkConfigChange } = await import('../check-config-change.ts');
      configChangeMessage = await checkConfigChange(nearestConfig.file, turn.path);
    }
    // Custom rules only add risks, so they apply even to a session that changed the file.
    config = nearestConfig && configChangeMessage ? { ...nearestConfig, skipHooks: [] } : nearestConfig;
  } catch (error) {
    writeWarning(describeFileError(error));
  }
  const { calls, evidence, notices } = await findUngatedTurnCalls(turn, {
    skipHooks: skippedHooks,
    config,
    env: hookProcess.env,
    cwd,
    isInSession: true,
  });
  const redactor =
    shouldRedact && calls.length > 0
      ? createAlarmRedactor(turn.path, { calls, evidence, notices }, hookProcess.env)
      : undefined;
  const message =
    calls.length > 0 ? formatAlarmText(calls, evidence, turn.includesInterruptedTurn, redactor) : undefined;
  evidence.close();
  return message && configChangeMessage ? `${message}\n${formatMessageLine(configChangeMessage, redactor)}` : message;
}
