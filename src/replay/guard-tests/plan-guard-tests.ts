import { auditSettings } from '../../audit/audit.ts';
import { isPartiallyDeadMatcher } from '../../audit/checks/dead-matcher.ts';
import type { AuditInput } from '../../audit/finding.ts';
import { canHookBlock, getHookSources, hasStopDecision, isGuardHook } from '../../audit/hook-code.ts';
import type { HookNames } from '../../hooks/hook.ts';
import { getHookNames } from '../../hooks/name.ts';
import type { UngatedConfig } from '../../settings/config-file.ts';
import type { ConfiguredHook } from '../../settings/configured-hook.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import type { Host } from '../../settings/host.ts';
import { type HookInspection, inspectHooks } from '../../settings/inspect-hooks.ts';
import { findMatchingHooks, matchHook } from '../../settings/match-hooks.ts';
import { appliesToProject, findProjectSettings } from '../../settings/session-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import type { JsonObject } from '../../transcript/json.ts';
import { identifySessionHook } from '../../transcript/witness.ts';
import { HookPlanner } from '../hook-planner.ts';
import { normalizeToolInput } from '../run/normalize-tool-input.ts';
import { createControlInput, type GuardTestInput, listBuiltinInputs } from './builtin-inputs.ts';
import type { GuardTestPlan, PlannedGuard, PlannedInput } from './guard-model.ts';
import { listOptionalPrograms } from './missing-program.ts';
import { type RecordedDenial, selectRecordedInputs } from './recorded-denials.ts';

export interface GuardTestPlanOptions {
  settings: Settings;
  host: Host;
  release: string | undefined;
  projectDirectory: string;
  /** Overrides the limit of every hook. */
  timeoutMs?: number;
  tests: UngatedConfig['tests'];
  recordedDenials: RecordedDenial[];
  isHookSelected(hook: HookNames): boolean;
  isHookSkipped(hook: HookNames): boolean;
}

/** The checks whose warnings can explain why a guard denies nothing. */
const EXPLANATORY_WARNING_CHECKS = new Set([
  'dead-tool-test',
  'dev-stdin',
  'discarded-exit-2',
  'exit-1-refusal',
  'ignored-decision',
  'missing-dependency',
  'output-before-decision',
  'stdin-consumed',
  'unset-input',
  'wrong-input-field',
]);

/** Selects the guards and the inputs for each, without running anything. */
export function planGuardTests(options: GuardTestPlanOptions): GuardTestPlan {
  const { settings, projectDirectory, timeoutMs, release } = options;
  const normalizeInput = <Input extends GuardTestInput>(testInput: Input): Input => ({
    ...testInput,
    input: normalizeToolInput(testInput.tool, testInput.input, projectDirectory) as JsonObject,
  });
  const gateInputs = [
    ...options.tests.map((test): PlannedInput => ({ ...test, origin: 'expectation' })),
    ...interleaveByRule(listBuiltinInputs(projectDirectory)).map(
      (input): PlannedInput => ({ ...input, origin: 'builtin' }),
    ),
  ].map(normalizeInput);

  const createQuery = ({ tool, input }: GuardTestInput) => ({
    event: 'PreToolUse',
    tool,
    input,
    cwd: projectDirectory,
    home: settings.home,
  });
  const hooksByInput = new Map<GuardTestInput, ConfiguredHook[]>();
  const listDeliveredHooks = (input: GuardTestInput) =>
    hooksByInput.getOrInsertComputed(input, () =>
      findMatchingHooks(settings, createQuery(input)).map(({ hook }) => hook),
    );

  const sessionProjectDirectory = findProjectSettings(settings, projectDirectory)?.directory;
  const inspections = inspectHooks(settings, options.host, [projectDirectory]);
  const auditInput: AuditInput = { settings, inspections, release };
  const auditFindings = auditSettings(auditInput).findings.filter(
    ({ check, severity }) => severity === 'error' || (severity === 'warning' && EXPLANATORY_WARNING_CHECKS.has(check)),
  );
  const candidates = inspections.filter(
    ({ hook }) =>
      hook.event === 'PreToolUse' &&
      appliesToProject(hook, sessionProjectDirectory) &&
      !identifySessionHook(formatHookCommand(hook)) &&
      !options.isHookSkipped(getHookNames(hook)),
  );
  const planner = new HookPlanner({ settings, timeoutMs, projectDir: projectDirectory, cwd: projectDirectory });
  const isDroppedHook = (hook: ConfiguredHook) => !settings.hooks.includes(hook);
  const groups = Map.groupBy(candidates, ({ hook }) =>
    JSON.stringify([
      hook.handler,
      hook.pluginRoot,
      hook.timeoutMs,
      hook.failsClosed,
      hook.async,
      hook.asyncRewake,
      isDroppedHook(hook),
    ]),
  );

  const guards = [...groups.values()].flatMap((group): PlannedGuard[] => {
    const inspection = group[0] as HookInspection;
    const entries = group.map(({ hook }) => hook) as PlannedGuard['entries'];
    const isDropped = isDroppedHook(inspection.hook);
    const isDelivered = (input: GuardTestInput) => listDeliveredHooks(input).some((hook) => entries.includes(hook));
    const recordedInputs = selectRecordedInputs(options.recordedDenials, entries, listDeliveredHooks);
    // The built-in inputs come last, because a slow guard does not receive all of them.
    const testInputs = [...recordedInputs, ...gateInputs].filter(isDelivered);
    const matcherTools = entries.flatMap(({ matcher = '' }) => matcher.match(/[\w-]+/g) ?? []);
    const controls = [...new Set([...testInputs.map(({ tool }) => tool), ...matcherTools])]
      .flatMap((tool) => createControlInput(tool, projectDirectory) ?? [])
      .map((control): PlannedInput => normalizeInput({ ...control, origin: 'control' }))
      .filter(isDelivered);
    const inputs = [...controls, ...testInputs];
    // A file of higher precedence defines the same handler, and Claude Code runs only that definition.
    const isOverridden =
      !isDropped &&
      inputs.length === 0 &&
      gateInputs.some((input) =>
        entries.some((hook) => matchHook(hook, createQuery(input), settings.release) !== 'no'),
      );
    if (isOverridden) return [];
    const hook = planner.planSessionHook(inspection.hook, projectDirectory, projectDirectory);
    hook.callCount = inputs.length;
    const findings = auditFindings.filter((finding) =>
      finding.hook ? entries.includes(finding.hook) : isDropped && finding.file === inspection.hook.source.file,
    );
    const hasDeadMatcher = (entry: ConfiguredHook) =>
      findings.some((finding) => finding.check === 'dead-matcher' && finding.hook === entry) &&
      !isPartiallyDeadMatcher(entry.matcher ?? '', settings.release);
    return [
      {
        hook,
        entries,
        inputs,
        isSelected: options.isHookSelected(getHookNames(inspection.hook)),
        isDropped,
        hasDeadMatcher: inputs.length === 0 && entries.every(hasDeadMatcher),
        ...inspectPurpose(inspection, auditInput),
        programs: listOptionalPrograms(inspection),
        findings,
      },
    ];
  });
  return { settings, projectDirectory, guards, gateInputs };
}

/** Returns whether the test starts the guard's command. */
export const willRunGuard = ({ hook, isSelected, inputs }: PlannedGuard): boolean =>
  isSelected && hook.handler.type === 'command' && inputs.length > 0;

function inspectPurpose(
  inspection: HookInspection,
  auditInput: AuditInput,
): Pick<PlannedGuard, 'apparentPurpose' | 'hasDenialCode'> {
  const { hook } = inspection;
  const sources = getHookSources(inspection);
  const hasDenialCode =
    isGuardHook({ ...inspection, hook: { ...hook, async: false } }, auditInput) || hasStopDecision(sources);
  if (hasDenialCode || hook.handler.type !== 'command') return { hasDenialCode };
  if (!canHookBlock(inspection, auditInput)) return { hasDenialCode, apparentPurpose: 'non-blocking' };
  const rewritesInput = sources.some(({ lines }) => lines.some((line) => line.includes('updatedInput')));
  return { hasDenialCode, apparentPurpose: rewritesInput ? 'rewriting' : undefined };
}

/** Returns the first input of each rule, then the second of each, and so on, so that a prefix covers the most rules. */
function interleaveByRule(inputs: GuardTestInput[]): GuardTestInput[] {
  return [...Map.groupBy(inputs, ({ rule }) => rule).values()]
    .flatMap((ruleInputs) => ruleInputs.map((input, index) => ({ input, index })))
    .sort((a, b) => a.index - b.index)
    .map(({ input }) => input);
}
