import type { Call } from '../calls/model.ts';
import { getProjectDirectory } from '../calls/project-directory.ts';
import type { GateInspection } from '../calls/verdicts/gate-inspection.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { formatHookCommand } from '../settings/hook-command.ts';
import type { Host } from '../settings/host.ts';
import { inspectHooks, isOutsidePlugins } from '../settings/inspect-hooks.ts';
import { findMatchingHooks } from '../settings/match-hooks.ts';
import type { Settings } from '../settings/settings.ts';
import { SKILL_SHELL_EVENT } from '../transcript/gate-events.ts';
import type { ActiveSettings } from './hook.ts';
import { isHookNamedBy } from './normalize-command.ts';

/** Returns an inspection that evaluates each call against its own user's settings. */
export function createGateInspection(
  { fileSettings, getCurrentSettings, getRecordedSettings }: ActiveSettings,
  host: Host,
): GateInspection {
  const inspectionsBySettings = new Map(
    fileSettings.map(({ settings }) => [settings as Settings | undefined, inspectSettings(settings, host)]),
  );
  const findInspection = (call: Call) => inspectionsBySettings.get(getCurrentSettings(call.context));
  const hasUnspawnableHooks = [...inspectionsBySettings.values()].some(({ matchesDeadHook }) => matchesDeadHook);
  return {
    mayHaveDenied: (call) => findInspection(call)?.mayHaveDenied(call) === true,
    matchesRewakeMessage: (call, message) => findInspection(call)?.matchesRewakeMessage(call, message) === true,
    isUnrelatedRewake: (call, message) => findInspection(call)?.isUnrelatedRewake(call, message) === true,
    matchesDeadHook: hasUnspawnableHooks ? (call) => findInspection(call)?.matchesDeadHook?.(call) === true : undefined,
    hasSkillShellHook(call) {
      const query = { event: SKILL_SHELL_EVENT, tool: call.tool, cwd: call.context.session.cwd };
      // The current settings are tested too, because the witness records of version 0.2.0 omit this event.
      return [getRecordedSettings(call), getCurrentSettings(call.context)].some(
        (settings) => settings && findMatchingHooks(settings, query).length > 0,
      );
    },
  };
}

/**
 * Returns the inspection for `settings`. It can only make a verdict less certain, because the settings may have changed
 * since the call.
 */
function inspectSettings(settings: Settings, host: Host): GateInspection {
  const listBlockingHooks = (call: Call) =>
    findMatchingHooks(settings, { event: 'PreToolUse', tool: call.tool, cwd: getProjectDirectory(call) }).flatMap(
      ({ hook }) => (hook.async ? [] : hook),
    );
  const unspawnableHooks = findUnspawnableHooks(settings, host);
  return {
    // A hook that denies a call writes no notice.
    mayHaveDenied: (call) =>
      listBlockingHooks(call).some(
        (hook) => !call.notices.some(({ command }) => command && isHookNamedBy(hook, command)),
      ),
    matchesRewakeMessage(call, message) {
      const hasMatchingMessage = createRewakeMatcher(message);
      const matchingHooks = settings.hooks.filter(hasMatchingMessage);
      return (
        matchingHooks.length > 0 &&
        matchingHooks.every(({ event }) => event === 'PreToolUse') &&
        listBlockingHooks(call).some(hasMatchingMessage)
      );
    },
    isUnrelatedRewake(call, message) {
      const hasMatchingMessage = createRewakeMatcher(message);
      const matchingHooks = settings.hooks.filter(hasMatchingMessage);
      return (
        matchingHooks.length > 0 &&
        matchingHooks.every(({ event }) => event !== 'PermissionRequest') &&
        !listBlockingHooks(call).some(hasMatchingMessage)
      );
    },
    matchesDeadHook:
      unspawnableHooks.size > 0
        ? (call) => listBlockingHooks(call).some((hook) => unspawnableHooks.has(hook))
        : undefined,
  };
}

/** Returns a test for whether `message` starts with a hook's `rewakeMessage`. */
function createRewakeMatcher(message: string): (hook: ConfiguredHook) => boolean {
  return ({ rewakeMessage }) => !!rewakeMessage && message.startsWith(rewakeMessage.trim().slice(0, 40));
}

/**
 * Returns the gates whose failure Claude Code would write only once. A script that a shell cannot find is not included,
 * because that error is written for every call.
 */
function findUnspawnableHooks(settings: Settings, host: Host): Set<ConfiguredHook> {
  const gates = settings.hooks.filter(({ event }) => event === 'PreToolUse');
  const execFormHooks = gates.filter(({ handler }) => handler.type === 'command' && handler.args);
  const brokenHooks = inspectHooks({ ...settings, hooks: execFormHooks, inactiveHooks: [] }, host).filter(
    ({ targets }) =>
      targets.some(({ role, state }) => role === 'program' && state.kind !== 'valid' && state.kind !== 'unknown'),
  );
  const misplacedPluginHooks = gates.filter(
    (hook) => isOutsidePlugins(hook) && /\$\{CLAUDE_PLUGIN_(?:ROOT|DATA)\}/.test(formatHookCommand(hook)),
  );
  return new Set([...brokenHooks.map(({ hook }) => hook), ...misplacedPluginHooks]);
}
