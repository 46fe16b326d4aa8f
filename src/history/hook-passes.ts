// The passes of `classifyCalls` that need the shell parser. They are loaded only for a notice or a settings file.

import type { Session, VerdictHistory } from '../calls/model.ts';
import { getProjectDirectory } from '../calls/project-directory.ts';
import type { RecordStore } from '../calls/store/record-store.ts';
import type { VerdictOptions } from '../calls/verdicts/assign-verdicts.ts';
import { attributeRewakes } from '../calls/verdicts/match-async.ts';
import { createApplicabilityTest } from '../hooks/applicability.ts';
import { type ActiveSettings, getGateSettingsAt, type HookRegistry } from '../hooks/hook.ts';
import { createGateInspection } from '../hooks/inspect-gates.ts';
import { getHookNames } from '../hooks/name.ts';
import { HookResolver } from '../hooks/resolver.ts';
import { findCallsUnderMods, findPossiblePromptTimeouts } from '../hooks/traceless-hooks.ts';
import { GateAssigner } from './gate/gate-assigner.ts';
import { isOutdatedByRelocation, WitnessRecords } from './gate/witness-records.ts';
import type { SettingsContext } from './settings-context.ts';

/** The result of the first pass. It provides the last pass, which therefore cannot run before the first. */
export interface HookResolution {
  readonly hooks: HookRegistry;
  readonly activeSettings: ActiveSettings;
  /** The hook-dependent options for `assignVerdicts`. */
  readonly verdictOptions: VerdictOptions;
  /** Sets the gate of each call in `history`. Returns the sessions that may have loaded no hooks. */
  assignGates(history: VerdictHistory): Session[];
}

/** The state that a later classification of the same store with the same settings can reuse. */
interface HookCache {
  readonly witnessRecords: WitnessRecords;
  readonly activeSettings: ActiveSettings;
  readonly gateInspection: VerdictOptions['gateInspection'];
  /** The resolvers are recreated whenever the store has a new witness record. */
  resolvers?: { hooks: HookResolver; gates: GateAssigner };
}

const hookCaches = new WeakMap<SettingsContext, HookCache>();

/** Sets the hook name and command of each notice in `store`. */
export function resolveHooks(store: RecordStore, settings: SettingsContext): HookResolution {
  const cache = hookCaches.getOrInsertComputed(settings, createHookCache);
  const { witnessRecords, activeSettings, gateInspection } = cache;
  if (witnessRecords.update(store.notices) || !cache.resolvers) {
    const hooks = new HookResolver(activeSettings);
    cache.resolvers = { hooks, gates: new GateAssigner(activeSettings, witnessRecords, hooks, settings.loadedAtMs) };
  }
  const { hooks, gates } = cache.resolvers;
  hooks.resolveNotices(attributeRewakes(store, gateInspection));
  const shouldSkipHook = settings.skips.shouldSkipHook;
  return {
    hooks,
    activeSettings,
    verdictOptions: {
      shouldSkipHook:
        shouldSkipHook &&
        ((notice) =>
          shouldSkipHook(hooks.getVerifiedNames(notice), {
            id: notice.context.session.id,
            cwd: getProjectDirectory(notice),
          })),
      gateInspection,
      findCallsUnderMods: (calls) => findCallsUnderMods(calls, activeSettings),
      findPossiblePromptTimeouts: (calls) =>
        findPossiblePromptTimeouts(
          calls,
          activeSettings,
          (hook, call) =>
            shouldSkipHook?.(getHookNames(hook), { id: call.context.session.id, cwd: getProjectDirectory(call) }) ===
            true,
        ),
      checkApplicability: createApplicabilityTest((notice) => getGateSettingsAt(activeSettings, notice)),
    },
    assignGates: (history) => gates.assignGates(history, (sessionId) => store.getSessionLog(sessionId)),
  };
}

function createHookCache({ ownedSettings, host }: SettingsContext): HookCache {
  const witnessRecords = new WitnessRecords();
  const settingsByUserDirectory = new Map(
    ownedSettings.map(({ userDirectory, settings }) => [userDirectory, settings]),
  );
  const activeSettings: ActiveSettings = {
    fileSettings: [...ownedSettings],
    get witnessedSettings() {
      return witnessRecords.distinctSettings;
    },
    getCurrentSettings: ({ file }) =>
      file.isCowork
        ? undefined
        : (settingsByUserDirectory.get(file.userDirectory) ?? settingsByUserDirectory.get(undefined)),
    getRecordedSettings(timePoint) {
      const period = witnessRecords.findPeriod(timePoint);
      const settings = period && !isOutdatedByRelocation(period, timePoint) ? period.settings : undefined;
      return typeof settings === 'object' ? settings : undefined;
    },
  };
  return { witnessRecords, activeSettings, gateInspection: createGateInspection(activeSettings, host) };
}
