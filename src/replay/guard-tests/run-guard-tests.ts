import { evaluateExpectations, evaluateRiskRules } from './evaluate-gate.ts';
import { evaluateGuard, findBrokenRun, isNonGuard } from './evaluate-guard.ts';
import { listConditionTasks, runConditionTask } from './guard-conditions.ts';
import {
  GUARD_STATUSES,
  type GuardRun,
  type GuardTestPlan,
  type GuardTestReport,
  type PlannedGuard,
  type PlannedInput,
} from './guard-model.ts';
import { GuardRunner, type GuardRunnerOptions, hasTimedOut } from './guard-runner.ts';
import { willRunGuard } from './plan-guard-tests.ts';

interface InputTask {
  guard: PlannedGuard;
  input: PlannedInput;
  /** The index of `input` in `guard.inputs`. */
  index: number;
}

/** Built-in and recorded inputs are started for this multiple of `maxWaitMs`, and so are the conditions. */
const PHASE_BUDGET_FACTOR = 2;
/** A guard receives no further input after this many runs that reached a deadline. */
const MAX_STALLED_RUN_COUNT = 4;

const isStalled = (run: GuardRun) => run.isAbandoned || hasTimedOut(run);

/** Runs `plan`: first one control for each guard, then the other inputs, and then the conditions. */
export async function runGuardTests(plan: GuardTestPlan, options: GuardRunnerOptions): Promise<GuardTestReport> {
  using runner = new GuardRunner(plan.projectDirectory, options);
  const guards = plan.guards.filter(willRunGuard);
  const runsByGuard = new Map(guards.map((guard) => [guard, new Map<PlannedInput, GuardRun>()]));
  const listRuns = (guard: PlannedGuard) => guard.inputs.flatMap((input) => runsByGuard.get(guard)?.get(input) ?? []);
  const computePhaseDeadlineMs = () => performance.now() + PHASE_BUDGET_FACTOR * options.maxWaitMs;

  const sendInputs = (tasks: InputTask[]) => {
    const deadlineMs = computePhaseDeadlineMs();
    const shouldSkip = ({ guard, input, index }: InputTask) => {
      const stalledRuns = listRuns(guard).filter(isStalled);
      const hasStalledControl = stalledRuns.some(
        (run) => run.input.origin === 'control' && run.input.tool === input.tool,
      );
      const isOptional = index > 0 && input.origin !== 'expectation';
      return (
        hasStalledControl ||
        stalledRuns.length >= MAX_STALLED_RUN_COUNT ||
        (isOptional && performance.now() > deadlineMs)
      );
    };
    return runner.runTasks(tasks, async (task, signal, isRetry): Promise<{ run?: GuardRun }> => {
      if (!isRetry && shouldSkip(task)) return {};
      const run = await runner.runGuard(task.guard, task.input, signal);
      runsByGuard.get(task.guard)?.set(task.input, run);
      return { run };
    });
  };
  const inputTasks = guards.flatMap((guard) =>
    guard.inputs.map((input, index): InputTask => ({ guard, input, index })),
  );
  await sendInputs(inputTasks.filter(({ index }) => index === 0));
  // Fast guards go first, so that a slow guard cannot use up their time. Slow guards take turns.
  const isSlow = new Set(guards.filter((guard) => (listRuns(guard)[0]?.durationMs ?? 0) > options.maxWaitMs / 20));
  await sendInputs(
    inputTasks
      .filter(({ index }) => index > 0)
      .sort((a, b) => Number(isSlow.has(a.guard)) - Number(isSlow.has(b.guard)) || a.index - b.index),
  );

  const conditionTasks = guards
    .filter((guard) => !findBrokenRun(listRuns(guard)))
    .sort((a, b) => Number(isSlow.has(a)) - Number(isSlow.has(b)))
    .flatMap((guard) => listConditionTasks(guard, listRuns(guard), runner));
  const conditionDeadlineMs = computePhaseDeadlineMs();
  const conditionResults = await runner.runTasks(conditionTasks, (task, signal, isRetry) =>
    runConditionTask(
      isRetry || performance.now() < conditionDeadlineMs ? task : { ...task, overrides: undefined },
      runner,
      signal,
    ),
  );
  const listConditions = (guard: PlannedGuard) =>
    conditionTasks.flatMap(({ guard: taskGuard, condition, program }, index) => {
      const result = conditionResults[index] ?? { condition, program, outcome: 'unknown' as const };
      return taskGuard === guard && result.outcome ? [result] : [];
    });

  const results = plan.guards.map((guard) => evaluateGuard(guard, listRuns(guard), listConditions(guard)));
  const selectedResults = results.filter(({ guard }) => guard.isSelected);
  return {
    projectDirectory: plan.projectDirectory,
    guards: selectedResults
      .filter((result) => !isNonGuard(result))
      .sort((a, b) => GUARD_STATUSES.indexOf(a.status) - GUARD_STATUSES.indexOf(b.status)),
    otherHooks: selectedResults.filter(isNonGuard),
    expectations: evaluateExpectations(plan, results),
    riskRules: evaluateRiskRules(plan, results),
  };
}
