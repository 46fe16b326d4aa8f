import { useCallback, useMemo, useState } from 'react';
import type { SearchMatch } from '../../analysis/search/matches.ts';
import type { Call, Session } from '../../calls/model.ts';
import { asVerbatim, createCodeBlock, createSentence, joinText } from '../../document/blocks.ts';
import type { Line } from '../../document/terminal/line.ts';
import { countVerdicts } from '../../history/coverage.ts';
import type { ConversationStep } from '../../history/evidence/conversation.ts';
import { formatCount, formatLocalDate, formatTime, formatTimeRange } from '../../util/format.ts';
import { formatPositionCitation } from '../../views/calls/call-messages.ts';
import { isGeneratedPrompt } from '../../views/show/conversation-blocks.ts';
import { buildCallPreview } from '../calls/call-preview.ts';
import { matchesCallPattern } from '../calls/call-rows.ts';
import { formatVerdictTotals } from '../calls/verdict-labels.ts';
import { List } from '../components/list.tsx';
import { Prose } from '../components/prose.tsx';
import { Rule } from '../components/rule.tsx';
import { Screen } from '../components/screen.tsx';
import { SIDE_BY_SIDE_MIN_WIDTH, Split } from '../components/split.tsx';
import type { KeyHandlers } from '../keys.ts';
import { getLineText } from '../lines.ts';
import { type ConversationRow, getConversationRowKey, getRowCall } from '../session/call-runs.ts';
import { buildSessionDetails, getDisplayTitle } from '../session/session-rows.ts';
import { getStepText, isUserPrompt } from '../session/step-lines.ts';
import { type Conversation, findStep, useConversation, useStepLines } from '../session/use-conversation.ts';
import { useConversationRows } from '../session/use-conversation-rows.ts';
import { isFaulted } from '../snapshot.ts';
import { useBrowser } from '../state/browser.ts';
import { findNearestIndex } from '../state/scrolling.ts';
import { useQuery } from '../state/use-query.ts';
import { useSearch } from '../state/use-search.ts';
import { findDetourCounterpart, getDetourHint } from '../state/use-subject-keys.ts';

const isCallRow = ({ kind }: ConversationRow) => kind === 'call' || kind === 'run';

/** Returns a date heading if `step` starts a new day, no lines between two calls, and otherwise a blank line. */
function renderSeparator(step: ConversationRow, previousStep: ConversationRow): Line[] {
  const isNewDay =
    step.time > 0 && previousStep.time > 0 && formatLocalDate(step.time) !== formatLocalDate(previousStep.time);
  return isNewDay
    ? [[], [{ text: formatLocalDate(step.time), style: 'strong' }]]
    : isCallRow(step) && isCallRow(previousStep)
      ? []
      : [[]];
}

/** Returns a label such as "calls 3-9 of 86" or "message 2 of 12", which does not depend on which rows are folded. */
function formatStepPosition(steps: readonly ConversationStep[], selectedSteps: readonly ConversationStep[]): string {
  const isCall = selectedSteps[0]?.kind === 'call';
  const sameKindSteps = steps.filter(({ kind }) => (kind === 'call') === isCall);
  const [first, last] = [0, -1].map((index) =>
    formatCount(sameKindSteps.indexOf(selectedSteps.at(index) as ConversationStep) + 1),
  );
  const label = first === last ? `${isCall ? 'call' : 'message'} ${first}` : `calls ${first}-${last}`;
  return `${label} of ${formatCount(sameKindSteps.length)}`;
}

interface Props {
  session: Session;
  target?: Call | SearchMatch;
  query?: string;
}

/** Renders a conversation in order. The initial selection is `target`, or the first step if `target` is undefined. */
export function SessionScreen(props: Props) {
  const conversation = useConversation(props.session);
  const query = useQuery('search');
  if (conversation) return <ConversationView {...props} {...conversation} />;
  return (
    <Screen keys={{}} query={query}>
      <Rule parts={[getDisplayTitle(props.session)]} note="working…" />
    </Screen>
  );
}

function ConversationView({
  session,
  target,
  query: initialQuery,
  steps: allSteps,
  routineCalls,
}: Props & Conversation) {
  const { source, width, height, openRoute, showMessage } = useBrowser();
  const { evidence } = source;
  const [showsWrappers, setShowsWrappers] = useState(false);
  const steps = useMemo(
    () => (showsWrappers ? allSteps : allSteps.filter((step, index) => !isGeneratedPrompt(step, allSteps[index - 1]))),
    [allSteps, showsWrappers],
  );
  const [initialStep] = useState(() => target && findStep(steps, target));
  const { renderLines, isUnfolded, ...folds } = useStepLines(session, initialQuery ? initialStep : undefined);
  const { cursor, selectCall, jumpToStep, isRunExpanded, toggleRun, resetRuns } = useConversationRows(
    steps,
    routineCalls,
    initialStep,
    folds.areCallsUnfolded,
  );
  const row = cursor.selectedRow;
  const [run, step] = row?.kind === 'run' ? [row, undefined] : [undefined, row];
  const stepIndex = steps.indexOf((run?.steps[0] ?? step) as ConversationStep);
  const call = getRowCall(step);
  const renderRowLines = (currentRow: ConversationRow) =>
    currentRow.kind === 'run'
      ? (isRunExpanded(currentRow) ? folds.renderUnfolded : folds.renderFolded)(currentRow)
      : renderLines(currentRow);

  const query = useQuery('search', initialQuery);
  const { pattern } = query;
  const containsMatch = (line: Line) => pattern?.test(getLineText(line));
  const goToStep = (index: number, direction: number) => {
    const currentStep = steps[index] as ConversationStep;
    folds.showMatch(folds.renderFolded(currentStep).some(containsMatch) ? undefined : currentStep);
    const lines = renderLines(currentStep);
    jumpToStep(
      currentStep,
      direction < 0 && lines.length > height - 2 ? lines.findLastIndex(containsMatch) : undefined,
    );
  };
  const search = useSearch(query, {
    itemCount: steps.length,
    currentIndex: Math.max(0, stepIndex),
    matchesItem(index, searchPattern) {
      const currentStep = steps[index] as ConversationStep;
      if (currentStep.kind !== 'call') return searchPattern.test(getStepText(currentStep, evidence));
      return (
        matchesCallPattern(currentStep.call, searchPattern, evidence) ||
        (isUnfolded(currentStep) && searchPattern.test(evidence.readResult(currentStep.call)?.text ?? ''))
      );
    },
    goToItem: goToStep,
    goToMatchInItem(direction) {
      // A run's index is that of its first call, which a forward search would otherwise skip.
      if (run && direction > 0 && pattern && matchesCallPattern(run.calls[0] as Call, pattern, evidence)) {
        goToStep(stepIndex, direction);
        return true;
      }
      const topLineIndex = -(cursor.viewportRef.current?.offset ?? 0);
      const matchLineIndex = step
        ? findNearestIndex(
            renderLines(step),
            direction > 0 ? topLineIndex + height - 3 : topLineIndex,
            direction,
            containsMatch,
          )
        : -1;
      if (matchLineIndex >= 0) cursor.jumpToRow(cursor.index, matchLineIndex);
      return matchLineIndex >= 0;
    },
  });

  const openStep = (currentStep: ConversationStep) => {
    if (currentStep.kind === 'call')
      return openRoute({
        name: 'Call',
        call: currentStep.call,
        listContext: { calls: listCalls(), selectCall },
      });
    const blocks = [
      createSentence(formatPositionCitation(currentStep.position)),
      createCodeBlock(getStepText(currentStep, evidence)),
    ];
    openRoute({
      name: currentStep.kind === 'notice' ? 'Notice' : 'Message',
      title: `${currentStep.kind === 'notice' ? 'hook failure' : currentStep.kind}, ${formatTime(currentStep.time)}`,
      blocks,
      subject,
    });
  };
  const listCalls = () => steps.flatMap((currentStep) => getRowCall(currentStep) ?? []);
  const subject = { session, call, position: row?.position, getText: step && (() => getStepText(step, evidence)) };
  const counterpart = call && findDetourCounterpart(call, evidence);
  const keys: KeyHandlers = {
    open: run
      ? { hint: isRunExpanded(run) ? 'fold' : 'unfold', onPress: () => toggleRun(run) }
      : step && { hint: call && 'open', onPress: () => openStep(step) },
    ...(counterpart && {
      detour: { hint: getDetourHint(call, counterpart), onPress: () => selectCall(counterpart) },
    }),
    ...search.keys,
    fold: run
      ? () => toggleRun(run)
      : step && {
          hint: call && (isUnfolded(step) ? 'fold' : 'unfold'),
          onPress: () => {
            folds.toggleStep(step);
            cursor.jumpToRow(cursor.index);
          },
        },
    foldAll: () => {
      folds.toggleAllCalls();
      resetRuns();
    },
    files: { hint: 'files', onPress: () => openRoute({ name: 'Files', calls: listCalls() }) },
    prompt: { hint: 'next prompt', onPress: cursor.createSeekHandler('prompts', isUserPrompt) },
    fault: cursor.createSeekHandler(
      'hook failures',
      (currentStep) => currentStep.kind === 'notice' || (currentStep.kind === 'call' && isFaulted(currentStep.call)),
    ),
    wrappers: () => {
      setShowsWrappers(!showsWrappers);
      if (showsWrappers && step && isGeneratedPrompt(step, steps[stepIndex - 1])) {
        const previousVisibleStep = steps.findLast(
          (currentStep, index) => index < stepIndex && !isGeneratedPrompt(currentStep, steps[index - 1]),
        );
        if (previousVisibleStep?.kind === 'call') selectCall(previousVisibleStep.call);
        else cursor.selectKey(previousVisibleStep && getConversationRowKey(previousVisibleStep));
      }
      showMessage(`Claude Code's own messages are ${showsWrappers ? 'hidden' : 'shown'}.`);
    },
    session: false,
    ...cursor.keys,
  };

  const buildDetails = useCallback(
    (currentStep: ConversationRow, detailsWidth: number) =>
      currentStep.kind === 'call'
        ? buildCallPreview(currentStep.call, evidence, detailsWidth)
        : buildSessionDetails(session),
    [evidence, session],
  );
  const counts = countVerdicts(session.calls);
  const metadata = joinText(
    [session.cwd, session.branch, asVerbatim(formatTimeRange(session.startTime, session.endTime))],
    ' · ',
  );
  // Rows show only the time of day, so a session that spans several days also shows the selected step's date.
  const dateLabel =
    row && formatLocalDate(session.startTime) !== formatLocalDate(session.endTime) && formatLocalDate(row.time);
  const note = [
    query.text && `/${query.text.slice(0, 20)}`,
    dateLabel,
    search.isLoading ? 'searching…' : row && formatStepPosition(steps, run?.steps ?? [step as ConversationStep]),
  ]
    .filter(Boolean)
    .join(' · ');
  const listProps = {
    cursor,
    renderLines: renderRowLines,
    renderSeparator,
    pattern,
    hasMultilineRows: true,
    height: height - 2,
  };
  return (
    <Screen keys={keys} query={query} subject={subject}>
      <Prose
        blocks={createSentence([session.calls.length > 0 && [formatVerdictTotals(counts), ' · '], metadata], 'dim')}
        height={1}
      />
      <Rule parts={[getDisplayTitle(session)]} note={note} />
      {row &&
        (width >= SIDE_BY_SIDE_MIN_WIDTH ? (
          <Split {...listProps} buildDetails={buildDetails} />
        ) : (
          <List {...listProps} width={width} />
        ))}
    </Screen>
  );
}
