import type { Basis } from '../../calls/failure.ts';
import { createUnknownGate, type Gate, type GateEvidence } from '../../calls/gate.ts';
import type { Call } from '../../calls/model.ts';
import { getProjectDirectory } from '../../calls/project-directory.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import { matchHook } from '../../settings/match-hooks.ts';
import { isModProblem, type SettingsProblem } from '../../settings/settings.ts';
import { CODE_MODE_TOOL, isGateEvent, SKILL_SHELL_EVENT } from '../../transcript/gate-events.ts';

/** The hook configuration that applies to one period of a session. */
export interface HookConfiguration {
  hooks: ConfiguredHook[];
  inactiveHooks: ConfiguredHook[];
  /** The gates configured in an ancestor directory, which a session that starts in this directory does not load. */
  unloadedGates?: ConfiguredHook[];
  problems: SettingsProblem[];
  release: string;
  basis: Basis;
  /** The location of the witness record. If unset, a line of a settings file is cited as evidence. */
  witnessEvidence?: GateEvidence;
  /** The file that is cited as evidence if no hook matches. */
  fallbackFile?: string;
  /** The gate to return instead of a `none` gate if the loaded settings may be incomplete. */
  fallbackGate?: Gate;
}

/** The lookups that `createGateResolver` needs to name a hook and to evaluate its `if` condition. */
export interface GateResolverContext {
  getHookName(hook: ConfiguredHook): string;
  readInput(call: Call): unknown;
}

const bypassesPermissions = ({ mode }: Call) => mode === 'bypassPermissions';

/**
 * Returns a function that computes a call's gate from `configuration`. The result is cached per tool, unless a hook's
 * `if` condition makes it depend on the call's input.
 */
export function createGateResolver(
  configuration: HookConfiguration,
  resolverContext: GateResolverContext,
): (call: Call) => Gate {
  const { release, basis, witnessEvidence, problems } = configuration;
  const gateHooks = configuration.hooks.filter(({ event }) => isGateEvent(event));
  const getEvidence = ({ source }: Pick<ConfiguredHook, 'source'>) =>
    witnessEvidence ?? { file: source.file, line: source.line };
  const gateCaches = { defaultMode: new Map<string, Gate>(), bypassMode: new Map<string, Gate>() };
  const internedGates = new Map<string, Gate>();

  function computeGate(call: Call, hooks: ConfiguredHook[], input?: unknown): Gate {
    const isCodeMode = call.tool === CODE_MODE_TOOL;
    // The code of a Code Mode call can use any tool, so only a hook that matches every tool is known to cover it.
    const tool = isCodeMode || call.tool === 'unknown' ? undefined : call.tool;
    const query = { tool, input, cwd: getProjectDirectory(call) };
    const matchCall = (hook: ConfiguredHook) => {
      const match = matchHook(hook, { ...query, event: hook.event }, release);
      return match === 'yes' && hook.event === SKILL_SHELL_EVENT ? 'maybe' : match;
    };
    const isBypassed = (hook: ConfiguredHook) => hook.event === 'PermissionRequest' && bypassesPermissions(call);
    const matchingHooks = hooks.filter((hook) => !isBypassed(hook) && matchCall(hook) === 'yes');
    const blockingHooks = matchingHooks.filter(({ event, async }) => event === 'PreToolUse' && !async);
    const [firstHook] = blockingHooks.length > 0 ? blockingHooks : matchingHooks;
    if (firstHook) {
      const reason =
        blockingHooks.length > 0
          ? 'matcher'
          : matchingHooks.every(({ async }) => async)
            ? 'only-async'
            : 'only-if-asked';
      const hookNames = [
        ...new Set((blockingHooks.length > 0 ? blockingHooks : matchingHooks).map(resolverContext.getHookName)),
      ];
      return { state: 'configured', reason, basis, evidence: getEvidence(firstHook), hooks: hookNames };
    }
    const possibleHook = hooks.find((hook) => !isBypassed(hook) && matchCall(hook) === 'maybe');
    if (possibleHook) {
      const reason = isCodeMode ? 'code-mode' : possibleHook.isUnconfirmed ? 'may-not-load' : 'may-match';
      return createUnknownGate(reason, getEvidence(possibleHook));
    }
    const modProblem = problems.find(isModProblem);
    if (modProblem) return createUnknownGate('mod', getEvidence(modProblem));
    const findProblem = (kind: SettingsProblem['kind']) =>
      problems.find((problem) => problem.kind === kind && problem.affectsGate);
    const unreadableProblem = findProblem('unreadable');
    if (unreadableProblem) return createUnknownGate('settings-unreadable', getEvidence(unreadableProblem));
    if (configuration.fallbackGate) return configuration.fallbackGate;
    const [disabledProblem, droppedProblem] = [findProblem('hooks-disabled'), findProblem('file-dropped')];
    const inactiveHook = configuration.inactiveHooks.find(
      (hook) => isGateEvent(hook.event) && matchCall(hook) !== 'no',
    );
    if (disabledProblem && inactiveHook && inactiveHook.source.file !== droppedProblem?.source.file) {
      return { state: 'none', reason: 'hooks-off', basis, evidence: getEvidence(disabledProblem) };
    }
    // A file that fails to parse contributes no entries to `inactiveHooks`.
    const isUnparsed =
      droppedProblem && !configuration.inactiveHooks.some(({ source }) => source.file === droppedProblem.source.file);
    if (droppedProblem && (inactiveHook || isUnparsed))
      return { state: 'none', reason: 'file-dropped', basis, evidence: getEvidence(droppedProblem) };
    const bypassedHook = hooks.find((hook) => isBypassed(hook) && matchCall(hook) !== 'no');
    if (bypassedHook)
      return { state: 'none', reason: 'never-asked', basis: 'inferred', evidence: getEvidence(bypassedHook) };
    const unloadedHook = configuration.unloadedGates?.find(
      (hook) => isGateEvent(hook.event) && matchCall(hook) !== 'no',
    );
    if (unloadedHook) return { state: 'none', reason: 'not-loaded', basis, evidence: getEvidence(unloadedHook) };
    const evidence =
      witnessEvidence ??
      (configuration.fallbackFile === undefined ? undefined : { file: configuration.fallbackFile, line: 1 });
    return { state: 'none', reason: 'no-matcher', basis, evidence };
  }

  return (call) => {
    const gatesByTool = bypassesPermissions(call) ? gateCaches.bypassMode : gateCaches.defaultMode;
    const gate = gatesByTool.get(call.tool) ?? computeGate(call, gateHooks);
    gatesByTool.set(call.tool, gate);
    if (gate.reason === 'matcher' || gate.state === 'none' || !gateHooks.some((hook) => hook.if)) return gate;
    const inputSpecificGate = computeGate(call, gateHooks, resolverContext.readInput(call));
    return internedGates.getOrInsert(JSON.stringify(inputSpecificGate), inputSpecificGate);
  };
}
