import type { Call, Notice } from '../../calls/model.ts';
import { asStyled, createCodeBlock, type Text } from '../../document/blocks.ts';
import { type Line, wrapSpans } from '../../document/terminal/line.ts';
import type { DocumentView } from '../../document/view.ts';
import type { ConversationStep } from '../../history/evidence/conversation.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { asObject, asText } from '../../transcript/json.ts';
import { formatCountWithNoun, formatTimeOfDay } from '../../util/format.ts';
import {
  formatCallResult,
  formatNoticeOutcome,
  formatStopSource,
  VERDICT_STYLES,
} from '../../views/calls/call-messages.ts';
import { formatCallCauses } from '../../views/calls/call-table.ts';
import { buildInputBlock } from '../../views/show/input-blocks.ts';
import { formatRowAction } from '../calls/call-columns.ts';
import { findCallDescription, getEffectiveInput, hasToolError, truncateValue } from '../calls/call-preview.ts';
import { formatRiskLabels } from '../calls/risk-labels.ts';
import { formatVerdictPrefix, VERDICT_PHRASES } from '../calls/verdict-labels.ts';
import { measureLineWidth, renderFirstLines, renderTextLine } from '../lines.ts';
import type { ConversationRow } from './call-runs.ts';
import { renderRunSummary } from './run-summary.ts';

export interface StepRenderContext {
  evidence: Evidence;
  view: DocumentView;
  width: number;
  /** Whether rows mark the calls that could not be checked. If most calls are such, only the session header does. */
  marksBlindCalls: boolean;
  /** The Markdown module, or undefined until it has loaded. */
  markdown: typeof import('./markdown.ts') | undefined;
}

/** The line limits for a folded prompt, a call's notices and an unfolded input or result. Enter shows the full text. */
const MAX_LINE_COUNTS = { prompt: 12, notices: 6, unfolded: 400 };
/** Deeper subagents are not indented further, so that enough width remains for their text. */
const MAX_INDENT_DEPTH = 4;
/** Prose wraps at this width for readability. */
const MAX_PROSE_WIDTH = 110;

export const isUserPrompt = (step: ConversationRow): boolean => step.kind === 'prompt' && step.author === 'person';
const formatStepNotice = (notice: Notice) => `${notice.hook} ${formatNoticeOutcome(notice)}`;

/** Returns the full text of `step`, which must not be a call. */
export function getStepText(step: ConversationStep, evidence: Evidence): string {
  if (step.kind !== 'notice') return evidence.readMessage(step.position) ?? '(not available)';
  const { notice } = step;
  return [`The ${notice.event} hook ${formatStepNotice(notice)}`, notice.command, notice.failure?.message]
    .filter(Boolean)
    .join('\n');
}

/** Returns the lines of `step` in the conversation, with the time and the subagent indentation. */
export function renderStepLines(step: ConversationRow, isUnfolded: boolean, context: StepRenderContext): Line[] {
  const timeLabel = Number.isNaN(step.time) ? '' : formatTimeOfDay(step.time).slice(0, 5);
  const indent = '┆ '.repeat(Math.min(step.depth, MAX_INDENT_DEPTH));
  const width = Math.max(10, context.width - 8 - indent.length);
  const mark =
    step.kind === 'run'
      ? isUnfolded
        ? '▾'
        : '▸'
      : step.kind === 'call'
        ? '•'
        : step.kind === 'prompt'
          ? '❯'
          : step.kind === 'notice'
            ? '!'
            : ' ';
  const lines =
    step.kind === 'run'
      ? [renderRunSummary(step.calls, { ...context, width })]
      : step.kind === 'call'
        ? renderCallLines(step.call, isUnfolded, { ...context, width })
        : renderMessageLines(step, isUnfolded, { ...context, width });
  return (lines.length > 0 ? lines : [[]]).map((line, index) => [
    { text: `${(index === 0 ? timeLabel : '').padEnd(5)} ${indent}`, style: 'dim' },
    { text: index === 0 ? `${mark} ` : '  ', style: isUserPrompt(step) ? 'accent' : 'dim' },
    ...line,
  ]);
}

function renderMessageLines(
  step: ConversationStep,
  isUnfolded: boolean,
  { evidence, view, markdown, ...context }: StepRenderContext,
): Line[] {
  const width = Math.min(context.width, MAX_PROSE_WIDTH);
  const text = getStepText(step, evidence).trim();
  if (step.kind === 'reply' && markdown) return markdown.renderMarkdownLines(text, view, width, context.width);
  const style =
    step.kind === 'notice' ? 'warning' : isUserPrompt(step) ? 'accent' : step.kind === 'reply' ? 'plain' : 'dim';
  const lines = wrapSpans(view.toSpans(text), style, { width });
  const maxLineCount = step.kind === 'notice' ? 1 : MAX_LINE_COUNTS.prompt;
  if (isUnfolded || step.kind === 'reply' || lines.length <= maxLineCount + 1) return lines;
  if (step.kind === 'notice') return lines.slice(0, maxLineCount);
  return [
    ...lines.slice(0, maxLineCount),
    [{ text: `… ${formatCountWithNoun(lines.length - maxLineCount, 'more line')}; z unfolds`, style: 'dim' }],
  ];
}

function renderCallLines(call: Call, isUnfolded: boolean, context: StepRenderContext): Line[] {
  const { evidence, view, width } = context;
  const { verdict, faults, notices } = call;
  const faultNotices = new Set(faults.map((fault) => fault.notice));
  const otherNotices = notices.filter(
    (notice) => !faultNotices.has(notice) && !(notice.state === 'denied' && call.stoppedBy === 'hook'),
  );
  const risks = evidence.risks.getRisks(call);
  const notes: Text[] = [
    ...faults.map(({ notice, basis }) =>
      asStyled(
        VERDICT_STYLES[verdict],
        `${formatStepNotice(notice)}${basis === 'inferred' ? ' (inferred)' : ''}${verdict === 'ungated' ? '; the call ran anyway' : ''}`,
      ),
    ),
    risks.length > 0 && ['risk: ', formatRiskLabels(risks)],
    call.outcome === 'stopped' && asStyled('accent', `stopped by ${formatStopSource(call)}`),
    evidence.risks.getDetours(call).length > 0 && asStyled('bad', 'then done another way; press D to see that call'),
    verdict === 'blind' &&
      (isUnfolded || context.marksBlindCalls) &&
      `${VERDICT_PHRASES.blind}: ${formatCallCauses(call)}`,
    call.gateState === 'none' && risks.length > 0 && asStyled('warning', 'no hook checked it'),
    !isUnfolded && hasToolError(call) && formatCallResult(call),
    ...(isUnfolded ? otherNotices.map(formatStepNotice) : []),
  ];
  return [
    ...renderCallTitleLines(call, context),
    ...notes
      .filter(Boolean)
      .slice(0, MAX_LINE_COUNTS.notices)
      .flatMap((note) =>
        wrapSpans(renderTextLine(note, view, 2 * width, 'dim'), 'dim', { width: width - 2 }).map(
          (line, index): Line => [{ text: index === 0 ? '└ ' : '  ', style: 'dim' }, ...line],
        ),
      ),
    ...(isUnfolded ? renderUnfoldedLines(call, context) : []),
  ];
}

/**
 * Returns the tool, the description and the action of `call`. The description is untrusted, so it never takes width
 * from the action: if both do not fit one line, the action gets its own line.
 */
function renderCallTitleLines(call: Call, { evidence, view, width }: StepRenderContext): Line[] {
  // A call without faults or risks is dimmed, so that the replies are more prominent.
  const isOrdinary = call.faults.length + evidence.risks.getRisks(call).length === 0;
  const renderLine = (text: Text) =>
    renderTextLine(text, view, width).map((part) =>
      part.style === 'strong' && isOrdinary ? { ...part, style: 'dim' as const } : part,
    );
  const heading = [call.faults.length > 0 && formatVerdictPrefix(call, ' '), `${call.tool} `];
  const action = formatRowAction(call, evidence);
  const description = findCallDescription(call, truncateValue(getEffectiveInput(call, evidence)));
  if (!description) return [renderLine([heading, action])];
  const descriptionLine = renderLine([heading, description]);
  const actionLine = renderLine([asStyled('dim', call.tool === 'Bash' ? '  $ ' : '  '), action]);
  const joinedLine = [...descriptionLine, ...actionLine];
  return measureLineWidth(joinedLine) <= width ? [joinedLine] : [descriptionLine, actionLine];
}

/** Returns the input and the result of `call`. An edit is rendered as a diff, and new file content is highlighted. */
function renderUnfoldedLines(
  call: Call,
  { evidence, view, width: availableWidth, markdown }: StepRenderContext,
): Line[] {
  const width = availableWidth - 2;
  const input = getEffectiveInput(call, evidence);
  const { file_path: path, content, command } = asObject(input) ?? {};
  const [source, language] =
    call.tool === 'Write'
      ? [asText(content), asText(path)?.split('.').at(-1)]
      : [call.tool === 'Bash' && asText(command), 'bash'];
  const highlightedSpans = source && markdown?.highlightCode(view.toPlainText(source), language ?? '');
  const maxLineCount = MAX_LINE_COUNTS.unfolded;
  const result = evidence.readResult(call)?.text.trimEnd();
  const addGutter = (lines: Line[]) => lines.map((line): Line => [{ text: '│ ', style: 'dim' }, ...line]);
  return [
    ...addGutter(
      highlightedSpans && highlightedSpans.length > 1
        ? wrapSpans(highlightedSpans, 'plain', { width })
        : renderFirstLines(buildInputBlock(input), view, width, maxLineCount),
    ),
    renderTextLine(`├ ${formatCallResult(call)}`, view, width, 'dim'),
    ...addGutter(renderFirstLines(!!result && createCodeBlock(result), view, width, maxLineCount)),
    [],
  ];
}
