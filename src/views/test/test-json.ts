import { listUnstoppedRules } from '../../replay/guard-tests/evaluate-gate.ts';
import type { GuardResult, GuardRun, GuardTestReport } from '../../replay/guard-tests/guard-model.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import { serializeFailure } from '../replay/replay-json.ts';
import { serializeSettingsSource } from '../show/current-hooks.ts';
import { listGuardFixes } from './guard-fixes.ts';
import { formatGuardSummary } from './guard-messages.ts';

export function serializeTestReport(report: GuardTestReport, release: string | undefined): object {
  return {
    schema: 1,
    projectDir: report.projectDirectory,
    release: release ?? null,
    guards: report.guards.map((result) => ({
      ...serializeTestedHook(result),
      status: result.status,
      deniedCount: result.deniedCount,
      inputCount: result.inputCount,
      untestedCount: result.untestedCount,
      failsOpenOn: result.failsOpenOn,
      message: formatGuardSummary(result),
      fix:
        listGuardFixes(result, release)
          .map(({ cause, fix }) => (cause ? `${cause} ${fix}` : fix))
          .join(' ') || null,
      conditions: result.conditions.map(({ condition, program, outcome, run }) => ({
        condition,
        program,
        outcome,
        run: run && serializeGuardRun(run),
      })),
      runs: result.runs.map(serializeGuardRun),
    })),
    otherHooks: report.otherHooks.map(serializeTestedHook),
    tests: report.expectations.map(
      ({ input: { tool, input, expect, file, line }, answer, isMet, stoppingHook, stoppingRule }) => ({
        tool,
        input,
        expect,
        answer,
        passed: isMet ?? null,
        hook: stoppingHook?.name,
        rule: stoppingRule?.rule,
        file,
        line,
      }),
    ),
    unstoppedRules: listUnstoppedRules(report.riskRules),
    riskRules: report.riskRules,
  };
}

function serializeTestedHook({ guard: { hook, entries }, maxDurationMs, brokenRun }: GuardResult) {
  return {
    hook: hook.name,
    command: formatHookCommand(hook),
    source: serializeSettingsSource(entries[0].source),
    timeoutMs: hook.timeoutMs,
    maxDurationMs: maxDurationMs ?? null,
    failsClosed: hook.failsClosed === true,
    fault: brokenRun?.fault && serializeFailure(brokenRun.fault),
  };
}

function serializeGuardRun({ input: { origin, rule, tool, input }, answer, reason, fault, durationMs }: GuardRun) {
  return { origin, rule, tool, input, answer, reason, fault: fault && serializeFailure(fault), durationMs };
}
