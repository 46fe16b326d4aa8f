import { isDeepStrictEqual } from 'node:util';
import { listHookEntries } from './edit-settings.ts';
import { describeFailClosedChange } from './fail-closed-blocks.ts';
import type { SetupPlan } from './plan.ts';
import { RETENTION_DAYS } from './retention.ts';

/** Returns one item for each change that `plan` makes to the settings, which says what the change is for. */
export function describeSetupChanges(plan: SetupPlan): string[] {
  const [oldSettings, newSettings] = [plan.file.text, plan.text].map((text) => JSON.parse(text.trim() || '{}'));
  const changesEvent = (event: string) =>
    !isDeepStrictEqual(oldSettings.hooks?.[event] ?? [], newSettings.hooks?.[event] ?? []);
  const [oldCommands, newCommands] = [plan.file.text, plan.text].map((text) =>
    listHookEntries(text.trim() || '{}', 'PreToolUse').map(({ entry }) => entry.command),
  );
  const verb = plan.options.remove ? 'Remove' : 'Install';
  return [
    !!plan.guardSelection && describeFailClosedChange(plan.guardSelection),
    changesEvent('SessionStart') &&
      `${verb} the witness hook (SessionStart). It records in the transcript which hooks each session has. Without it, a hook that passed silently looks the same as no hook at all.`,
    changesEvent('Stop') &&
      `${verb} the alarm hook (Stop). It warns you at the end of a turn if a tool call ran although its hook failed.`,
    !isDeepStrictEqual(oldCommands, newCommands) && describeTimingChange(plan),
    oldSettings.cleanupPeriodDays !== newSettings.cleanupPeriodDays &&
      `Set cleanupPeriodDays to ${RETENTION_DAYS}, so that transcripts stay on disk for ten years. By default Claude Code deletes them after 30 days, and they can no longer be checked.`,
  ].filter((description) => description !== false);
}

function describeTimingChange({ options, usesPowerShell }: SetupPlan): string {
  if (options.remove)
    return 'Remove the timing wrappers from your PreToolUse hooks. Claude Code will no longer record the duration of a hook that passes silently.';
  if (usesPowerShell)
    return 'Remove the timing wrappers from your PreToolUse hooks. Hooks run in PowerShell on this computer, where a wrapped hook fails and every call runs.';
  return options.timeGates
    ? 'Wrap your PreToolUse shell hooks so that they print a dot when they pass. Claude Code then records the duration of every run, which ungated timeouts shows. Their decisions do not change.'
    : 'Replace the timing wrappers that ungated 0.2.0 put around your PreToolUse hooks with the current version. They make Claude Code record the duration of every run.';
}
