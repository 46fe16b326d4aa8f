import { runsOnlyWhileActive } from '../../settings/match-hooks.ts';
import { findBlockingRule } from '../../settings/rules/permissions.ts';
import { BUILT_IN_TOOLS } from '../../transcript/tools.ts';
import { combineHookOutcomes } from '../run/run-gate.ts';
import { isStopped } from '../run-plan.ts';
import { isNonGuard } from './evaluate-guard.ts';
import type {
  ExpectationResult,
  GateDecision,
  GuardResult,
  GuardTestPlan,
  PlannedInput,
  RiskRuleCoverage,
  UnknownCause,
} from './guard-model.ts';

/** Combines the answers of every hook that receives `input` with `permissions.deny` and `permissions.ask`. */
function computeGateDecision(
  { settings, projectDirectory }: GuardTestPlan,
  results: GuardResult[],
  input: PlannedInput,
): GateDecision {
  const hookRuns = results
    // A skill's or agent's hook is absent from the gate of an ordinary call.
    .filter(({ guard }) => guard.inputs.includes(input) && !guard.entries.every(runsOnlyWhileActive))
    .map((result) => ({ result, run: result.runs.find((run) => run.input === input && run.answer !== 'interrupted') }));
  const runs = hookRuns.flatMap(({ run }) => run ?? []);
  // Permission rules are evaluated against the input that would run, which a hook may have updated.
  const effectiveInput = runs.findLast(({ updatedInput }) => updatedInput)?.updatedInput ?? input.input;
  const rule = findBlockingRule(settings, { tool: input.tool, input: effectiveInput, cwd: projectDirectory });
  const certainRule = rule?.match === 'yes' ? rule : undefined;
  const answer = combineHookOutcomes([
    ...runs.map((run) => run.answer),
    ...(certainRule ? [certainRule.behavior] : []),
  ]);
  if (isStopped({ answer })) {
    const stoppingHook = hookRuns.find(({ run }) => run?.answer === answer)?.result.guard.hook;
    return { input, answer, stoppingHook, stoppingRule: stoppingHook ? undefined : certainRule };
  }
  const unansweredHooks = hookRuns.filter(({ result, run }) => !run && !isNonGuard(result));
  const findUnknownCause = (): UnknownCause | undefined => {
    if (unansweredHooks.some(({ result }) => !result.guard.isSelected)) return 'hook-filter';
    if (unansweredHooks.length > 0) return 'no-answer';
    if (rule) return 'uncertain-rule';
    // Nothing stops a tool that does not exist, so `expect: "allow"` would pass without testing anything.
    const expectsAllow = input.origin === 'expectation' && input.expect === 'allow';
    return expectsAllow && !isKnownTool(input.tool, results) ? 'unknown-tool' : undefined;
  };
  const unknownCause = findUnknownCause();
  return { input, answer: unknownCause ? 'not-replayed' : answer, unknownCause };
}

/** Returns whether `tool` is built in, is an MCP tool, or is named in the matcher of a hook. */
const isKnownTool = (tool: string, results: GuardResult[]): boolean =>
  BUILT_IN_TOOLS.includes(tool) ||
  tool.startsWith('mcp__') ||
  results.some(({ guard }) => guard.entries.some(({ matcher }) => matcher?.split(/[^\w-]+/).includes(tool)));

export function evaluateExpectations(plan: GuardTestPlan, results: GuardResult[]): ExpectationResult[] {
  return plan.gateInputs
    .filter((input) => input.origin === 'expectation')
    .map((input) => {
      const decision = computeGateDecision(plan, results, input);
      const isMet = decision.answer === 'not-replayed' ? undefined : isStopped(decision) === (input.expect === 'deny');
      return { ...decision, input, isMet };
    });
}

export function evaluateRiskRules(plan: GuardTestPlan, results: GuardResult[]): RiskRuleCoverage[] {
  const builtinInputs = plan.gateInputs.filter(({ origin }) => origin === 'builtin');
  return [...Map.groupBy(builtinInputs, ({ rule }) => rule as string)].map(([rule, inputs]) => {
    const decisions = inputs.map((input) => computeGateDecision(plan, results, input));
    return {
      rule,
      inputCount: inputs.length,
      stoppedCount: decisions.filter(isStopped).length,
      unknownCount: decisions.filter(({ answer }) => answer === 'not-replayed').length,
      unknownCause: decisions.find(({ unknownCause }) => unknownCause)?.unknownCause,
    };
  });
}

/** Returns the names of the rules for which every built-in input is known to pass the gate. */
export const listUnstoppedRules = (riskRules: RiskRuleCoverage[]): string[] =>
  riskRules.filter(({ stoppedCount, unknownCount }) => stoppedCount + unknownCount === 0).map(({ rule }) => rule);
