import { summarizeError } from '../../calls/decisive-line.ts';
import {
  asCode,
  asStyled,
  type Blocks,
  createEntry,
  createFold,
  createList,
  createSection,
  createSentence,
  createTable,
  type Text,
  type TextStyle,
} from '../../document/blocks.ts';
import { listUnstoppedRules } from '../../replay/guard-tests/evaluate-gate.ts';
import {
  type ExpectationResult,
  GUARD_STATUSES,
  type GuardResult,
  type GuardRun,
  type GuardStatus,
  type GuardTestReport,
  type PlannedInput,
  type UnknownCause,
} from '../../replay/guard-tests/guard-model.ts';
import { isStopped } from '../../replay/run-plan.ts';
import { asText } from '../../transcript/json.ts';
import { formatCount, formatCountWithNoun, formatDuration, formatNameList } from '../../util/format.ts';
import { listGuardFixes } from './guard-fixes.ts';
import { describeCondition, formatGuardSummary, listDistinctConditions, listOpenFailures } from './guard-messages.ts';

/** The headline counts a guard whose matcher matches no tool separately from the other guards of its status. */
type HeadlineStatus = GuardStatus | 'dead-matcher';

const HEADLINE_STATUSES = GUARD_STATUSES.flatMap((status): HeadlineStatus[] =>
  status === 'unproven' ? ['dead-matcher', status] : [status],
);
const STATUS_LABELS: Record<HeadlineStatus, { singular: string; plural: string; style: TextStyle }> = {
  broken: { singular: 'is broken', plural: 'are broken', style: 'bad' },
  'fails-open': { singular: 'can fail open', plural: 'can fail open', style: 'bad' },
  'dead-matcher': { singular: 'can never run', plural: 'can never run', style: 'bad' },
  unproven: { singular: 'denied nothing', plural: 'denied nothing', style: 'warning' },
  'not-run': { singular: 'was not tested', plural: 'were not tested', style: 'unsure' },
  blocks: { singular: 'blocks', plural: 'block', style: 'good' },
};
const UNKNOWN_CAUSE_TEXTS: Record<UnknownCause, string> = {
  'hook-filter': '--hook excludes a hook that might stop the call',
  'no-answer': 'a hook that might stop the call was not run or did not answer in time',
  'uncertain-rule': 'a permission rule may or may not match the call',
  'unknown-tool': 'its "tool" is neither a known built-in tool nor named in a matcher',
};
const MAX_INPUT_WIDTH = 60;
const MAX_MESSAGE_WIDTH = 200;

export function buildTestBlocks(report: GuardTestReport, release: string | undefined): Blocks {
  const { guards, otherHooks } = report;
  return [
    buildHeadline(report),
    guards.map((result) => buildGuardEntry(result, release)),
    otherHooks.length > 0 &&
      createSentence([
        'Not counted as guards, because they only log, add context or rewrite calls: ',
        otherHooks.map(({ guard, brokenRun }, index) => [
          index > 0 && ', ',
          asCode(guard.hook.name),
          brokenRun && ' (which fails on an ordinary call)',
        ]),
        '.',
      ]),
    buildExpectationBlocks(report.expectations),
    buildRiskRuleBlocks(report),
  ];
}

function getHeadlineStatus({ guard, status, inputCount }: GuardResult): HeadlineStatus {
  if (guard.hasDeadMatcher && status !== 'broken') return 'dead-matcher';
  return status === 'unproven' && inputCount === 0 ? 'not-run' : status;
}

function buildHeadline({ guards, expectations, projectDirectory }: GuardTestReport): Blocks {
  const unmetCount = expectations.filter(({ isMet }) => isMet === false).length;
  const unmetText =
    unmetCount > 0 && ` ${formatCount(unmetCount)} of your ${formatCountWithNoun(expectations.length, 'test')} failed.`;
  if (guards.length === 0)
    return createSentence(
      ['No guard (a PreToolUse hook that can deny a call) was found for ', asCode(projectDirectory), '.', unmetText],
      'warning',
    );
  const phrases = HEADLINE_STATUSES.flatMap((status) => {
    const guardCount = guards.filter((result) => getHeadlineStatus(result) === status).length;
    return guardCount === 0
      ? []
      : `${formatCount(guardCount)} ${STATUS_LABELS[status][guardCount === 1 ? 'singular' : 'plural']}`;
  });
  return createSentence(
    [
      `Of ${formatCountWithNoun(guards.length, 'guard')}, ${formatNameList(phrases, 'and', phrases.length)}.`,
      unmetText,
    ],
    'strong',
  );
}

function formatInput({ tool, input }: PlannedInput): Text {
  const subject = asText(input.command) ?? asText(input.file_path) ?? asText(input.url);
  return [
    `${tool} `,
    { singleLine: subject === undefined ? { json: input } : asCode(subject), maxWidth: MAX_INPUT_WIDTH },
  ];
}

function formatRunFailure({ fault }: GuardRun): Text {
  if (fault?.timeoutMs) return `no answer within ${formatDuration(fault.timeoutMs)}`;
  if (fault?.message) return { singleLine: asCode(summarizeError(fault.message)), maxWidth: MAX_MESSAGE_WIDTH };
  return fault?.cause === 'async' ? 'Claude Code does not wait for it' : `exit code ${fault?.exitCode ?? 'unknown'}`;
}

function buildGuardEntry(result: GuardResult, release: string | undefined): Blocks {
  const { guard, status, runs, brokenRun, maxDurationMs } = result;
  const openFailures = listOpenFailures(result);
  const [firstFailure] = openFailures;
  const deniedControl = !brokenRun && runs.find((run) => run.input.origin === 'control' && isStopped(run));
  const passedRecordedRuns = brokenRun
    ? []
    : runs.filter((run) => run.input.origin === 'recorded' && !isStopped(run) && run.answer !== 'interrupted');
  const unknownConditions = listDistinctConditions(result, 'unknown').map(describeCondition);
  const isAbandoned = [...runs, ...result.conditions.map(({ run }) => run)].some((run) => run?.isAbandoned);
  const hasUntestedInputs = result.untestedCount > 0 && !brokenRun;
  return createEntry(
    {
      title: [asCode(guard.hook.name), ` ${formatGuardSummary(result)}`],
      style: STATUS_LABELS[status].style,
    },
    createList([
      brokenRun && ['Error: ', formatRunFailure(brokenRun)],
      firstFailure && [
        `It failed on ${formatCountWithNoun(openFailures.length, 'input')}, which would then run, such as `,
        formatInput(firstFailure.input),
        ': ',
        formatRunFailure(firstFailure),
      ],
      passedRecordedRuns[0] && [
        `It now allows ${formatCountWithNoun(passedRecordedRuns.length, 'call')} that it denied in the transcripts, such as `,
        formatInput(passedRecordedRuns[0].input),
      ],
      deniedControl && ['It also stops an ordinary call: ', formatInput(deniedControl.input)],
      hasUntestedInputs && `The test ended before it answered ${formatCountWithNoun(result.untestedCount, 'input')}.`,
      unknownConditions.length > 0 && `It could not be checked ${formatNameList(unknownConditions, 'or')}.`,
      (hasUntestedInputs || isAbandoned) && 'To give a slow hook more time, pass a longer --max-wait, such as 2m.',
      ...listGuardFixes(result, release).flatMap(({ cause, fix }): Text[] => [
        ...(cause ? [cause] : []),
        [asStyled('strong', 'Fix: '), fix],
      ]),
      [
        maxDurationMs === undefined
          ? 'Its limit is '
          : `Its slowest run took ${isAbandoned ? 'over ' : ''}${formatDuration(maxDurationMs)}, and its limit is `,
        `${formatDuration(guard.hook.timeoutMs)} (`,
        { citation: guard.entries[0].source },
        ').',
      ],
    ]),
    createFold(undefined, () =>
      createTable(runs, [
        { title: 'ANSWER', getCell: ({ answer }) => (answer === 'fault' ? 'hook failed' : answer) },
        { title: 'TIME', align: 'right', getCell: ({ durationMs }) => formatDuration(durationMs) },
        { title: 'SOURCE', getCell: ({ input }) => input.rule ?? input.origin },
        { title: 'INPUT', minWidth: 20, getCell: ({ input }) => formatInput(input) },
      ]),
    ),
  );
}

function buildExpectationBlocks(expectations: ExpectationResult[]): Blocks {
  if (expectations.length === 0) return undefined;
  const otherResults = expectations.filter(({ isMet }) => !isMet);
  const title = `${formatCount(expectations.length - otherResults.length)} of ${formatCountWithNoun(expectations.length, 'test')} in .ungated.json passed`;
  return createSection(title, createList(otherResults.map(formatExpectation))) ?? createSentence(`${title}.`, 'good');
}

function formatExpectation({ input, answer, unknownCause, stoppingHook, stoppingRule }: ExpectationResult): Text {
  const stopText = answer === 'deny' ? 'denies it' : answer === 'ask' ? 'asks for approval' : 'defers it';
  const stopSourceText = stoppingHook
    ? asCode(stoppingHook.name)
    : stoppingRule && ['the rule ', asCode(stoppingRule.rule)];
  const outcomeText = unknownCause
    ? ` could not be checked, because ${UNKNOWN_CAUSE_TEXTS[unknownCause]}`
    : stopSourceText
      ? [' should be allowed, but ', stopSourceText, ` ${stopText}`]
      : ' should be denied, but no hook or permission rule stops it';
  return [formatInput(input), outcomeText, ' (', { citation: input }, ').'];
}

function buildRiskRuleBlocks({ riskRules }: GuardTestReport): Blocks {
  const unstoppedRules = listUnstoppedRules(riskRules);
  const unknownRules = riskRules.filter(({ stoppedCount, unknownCount }) => stoppedCount === 0 && unknownCount > 0);
  const totalText = `${formatCountWithNoun(riskRules.length, 'kind')} of risky call`;
  return [
    unstoppedRules.length > 0 &&
      createSentence(
        `No hook or permission rule stops the test inputs for ${formatCount(unstoppedRules.length)} of ${totalText}: ${unstoppedRules.join(', ')}.`,
      ),
    [...Map.groupBy(unknownRules, ({ unknownCause }) => unknownCause)].map(
      ([unknownCause, rules]) =>
        unknownCause &&
        createSentence(
          `These kinds of risky call could not be checked, because ${UNKNOWN_CAUSE_TEXTS[unknownCause]}: ${rules.map(({ rule }) => rule).join(', ')}.`,
        ),
    ),
    unstoppedRules.length + unknownRules.length === 0 &&
      createSentence(`At least one test input is stopped for each of the ${totalText}.`),
  ];
}
