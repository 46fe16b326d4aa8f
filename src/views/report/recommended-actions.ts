import type { Remedy } from '../../analysis/hooks/remedies.ts';
import type { Cause } from '../../calls/failure.ts';
import type { Call } from '../../calls/model.ts';
import { asCode, asStyled, suggestCommand, type Text } from '../../document/blocks.ts';
import { shortenCallId } from '../../history/find-by-id.ts';
import { compareByLevel } from '../../risks/level.ts';
import { DETOUR_RULE, RISK_RULES } from '../../risks/registry.ts';
import type { Risk } from '../../risks/risk.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { quoteShellWord } from '../../util/quote-shell-word.ts';
import { formatHookSubject } from '../calls/call-messages.ts';
import type { ReportData } from './report-data.ts';

export interface RecommendedAction {
  /** `risk` is for a rule that matched a call which was not stopped, and `attempt` for any other rule. */
  kind: 'hook' | 'risk' | 'attempt';
  /** The index in `ReportScope.incidents` of the first incident that the action addresses, or the incident count. */
  incidentIndex: number;
  text: Text;
}

interface RuleMatch {
  call: Call;
  risk: Risk;
  incidentIndex: number;
}

const FIXES_BY_RULE = new Map([DETOUR_RULE, ...RISK_RULES].map(({ name, fix }) => [name, fix]));
const CUSTOM_RULE_FIX = 'Check with `ungated show` that the call was intended, and undo it if not.';
/** A rule's own fix describes how to undo a call, which does not apply if the call did not run. */
const STOPPED_CALL_FIX = 'There is nothing to undo. Find out why the agent attempted it, with `ungated show`.';

/**
 * Returns one action for each cause of a hook failure and each risk rule, in the order of the incidents. Attempts come
 * last, because they caused no damage.
 */
export function listRecommendedActions(reportData: ReportData): RecommendedAction[] {
  return [...listRiskActions(reportData), ...listHookActions(reportData)].sort(
    (a, b) => Number(a.kind === 'attempt') - Number(b.kind === 'attempt') || a.incidentIndex - b.incidentIndex,
  );
}

function listRiskActions({ scope, selection }: ReportData): RecommendedAction[] {
  const matches = scope.incidents
    .flatMap(({ calls }, incidentIndex) =>
      calls.flatMap(({ call, risks }) => risks.map((risk): RuleMatch => ({ call, risk, incidentIndex }))),
    )
    .sort((a, b) => compareByLevel(a.risk, b.risk));
  const actionableMatches = matches.filter(({ risk }) => risk.level !== 'low' || selection.filter.risks);
  return Array.from(
    Map.groupBy(actionableMatches, ({ risk }) => risk.rule),
    ([rule, ruleMatches]) => {
      const executedMatches = ruleMatches.filter(({ call }) => call.outcome !== 'stopped');
      const { call, risk, incidentIndex } = (executedMatches[0] ?? ruleMatches[0]) as RuleMatch;
      const hasExecuted = executedMatches.length > 0;
      const countText = hasExecuted
        ? formatCountWithNoun(executedMatches.length, 'call')
        : formatCountWithNoun(ruleMatches.length, 'stopped call');
      const fix = hasExecuted ? (FIXES_BY_RULE.get(rule) ?? CUSTOM_RULE_FIX) : STOPPED_CALL_FIX;
      return {
        kind: hasExecuted ? 'risk' : 'attempt',
        incidentIndex,
        text: [
          asStyled('strong', `A call that ${risk.description}`),
          ` (${countText}; see incident ${incidentIndex + 1}). `,
          formatFix(fix, call),
        ],
      };
    },
  );
}

/** Converts the code spans of the Markdown `fix`. The span `ungated show` becomes the command that shows `call`. */
function formatFix(fix: string, call: Call): Text {
  return fix
    .replace('`ungated show` on the call', '`ungated show`')
    .split('`')
    .map((part, index) => {
      if (index % 2 === 0) return part;
      return part === 'ungated show' ? suggestCommand(`show ${quoteShellWord(shortenCallId(call.id))}`) : asCode(part);
    });
}

const getFailureKey = (hook: string, cause: Cause) => `${cause} ${hook}`;

/** Returns the remedies for the hook failures on the calls in the report, the most frequent failure first. */
function listHookActions({ scope, health }: ReportData): RecommendedAction[] {
  const incidentIndexesByCall = new Map(
    scope.incidents.flatMap(({ calls }, index) => calls.map(({ call }) => [call, index] as const)),
  );
  const incidentIndexesByFailure = new Map<string, number>();
  for (const call of scope.calls)
    for (const { notice, cause } of call.faults)
      incidentIndexesByFailure.getOrInsert(
        getFailureKey(notice.hook, cause),
        incidentIndexesByCall.get(call) ?? scope.incidents.length,
      );
  return health.remedies
    .toSorted((a, b) => b.faultCount - a.faultCount)
    .flatMap((remedy): RecommendedAction[] => {
      const indexes = remedy.hooks.flatMap(
        (hook) => incidentIndexesByFailure.get(getFailureKey(hook, remedy.lastFault.cause)) ?? [],
      );
      return indexes.length > 0
        ? [{ kind: 'hook', incidentIndex: Math.min(...indexes), text: formatRemedy(remedy) }]
        : [];
    });
}

function formatRemedy({ hooks: [firstHook = '', ...otherHooks], faultCount, likelyCause, fix }: Remedy): Text {
  const otherHooksText = otherHooks.length > 0 && ` and ${formatCountWithNoun(otherHooks.length, 'other hook')}`;
  return [
    asStyled('strong', formatHookSubject(firstHook)),
    otherHooksText,
    ` failed ${formatCountWithNoun(faultCount, 'time')}. Likely cause: ${likelyCause} ${fix}`,
  ];
}
