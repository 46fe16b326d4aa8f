import { type Call, computeCallElapsedMs, type Position } from '../../calls/model.ts';
import {
  asCode,
  asIdentifier,
  asVerbatim,
  type Blocks,
  createCodeBlock,
  createFieldList,
  createFold,
  createSentence,
  flattenBlocks,
  type Section,
  type Text,
  type TextStyle,
} from '../../document/blocks.ts';
import type { CallDetails } from '../../history/evidence/call-details.ts';
import { formatDuration, formatTime } from '../../util/format.ts';
import {
  formatCallResult,
  formatNoticeOutcome,
  formatPositionCitation,
  formatVerdictReason,
  toCitation,
  VERDICT_HEADINGS,
  VERDICT_STYLES,
} from '../calls/call-messages.ts';
import { formatHookRecord } from '../calls/gate-messages.ts';
import { buildInputBlock } from './input-blocks.ts';
import { buildCallRiskBlocks, formatDenialReason } from './risk-blocks.ts';

/** The number of lines of each part that are shown without `--expand`. */
const MAX_LINE_COUNTS = { prompt: 40, input: undefined, notice: 10, result: 40 };
const MAX_COMPACT_LINE_COUNTS = { prompt: 4, input: 12, notice: 8, result: 6 };
const MAX_COMPACT_COMMAND_LENGTH = 400;

const getMaxLineCounts = (isCompact: boolean) => (isCompact ? MAX_COMPACT_LINE_COUNTS : MAX_LINE_COUNTS);

type SectionBuilder = typeof buildCitedSection;

/** Builds a titled section that cites the file and line of `position`. */
function buildCitedSection(title: Text, position: Position | undefined, content: Blocks, style?: TextStyle): Section {
  return {
    kind: 'section',
    title,
    style,
    source: position && toCitation(position),
    blocks: flattenBlocks(content),
  };
}

/** Returns a section builder that cites only the line of a position in the transcript of `call`. */
function createLineCitingBuilder(call: Call): SectionBuilder {
  return (title, position, content, style) =>
    position?.context.file === call.context.file
      ? buildCitedSection(
          title,
          undefined,
          [createSentence(asVerbatim(`transcript line ${position.line}`, 'dim')), content],
          style,
        )
      : buildCitedSection(title, position, content, style);
}

export function formatCallTitle({ verdict, tool, id }: Call): Text {
  return [
    asVerbatim(VERDICT_HEADINGS[verdict].toUpperCase(), VERDICT_STYLES[verdict]),
    `  ${tool}  `,
    asIdentifier(id),
  ];
}

/**
 * Builds all details of one call except its title. A report sets `includesOutput` to false, because the tool's output
 * is not part of the call's action. A terminal sets `isCompact`, which folds more lines and names the transcript once.
 */
export function buildCallBlocks(
  details: CallDetails,
  { output: includesOutput = true, isCompact = false } = {},
): Blocks {
  const { call, prompt, updatedInput, result, branch } = details;
  const { session, agent, cwd, release } = call.context;
  const maxLineCounts = getMaxLineCounts(isCompact);
  const buildSection = isCompact ? createLineCitingBuilder(call) : buildCitedSection;
  // The section of each notice cites its line.
  const citesHookRecord = !isCompact || call.gate.reason !== 'notice' || details.notices.length === 0;
  return [
    createSentence(formatVerdictReason(call, result?.allowedBy)),
    buildCallRiskBlocks(details),
    createFieldList(
      ['Denial reason', details.denialReason && formatDenialReason(details.denialReason)],
      ['Time', asVerbatim(formatTime(call.time))],
      ['Session', [asIdentifier(session.id), agent && [', in subagent ', asIdentifier(agent)]]],
      ['Directory', cwd && asCode(cwd)],
      ['Branch', branch && asCode(branch)],
      ['Hook record', formatHookRecord(call, citesHookRecord)],
      ['Permission mode', call.mode],
      ['Claude Code', release],
      ['Transcript', isCompact && formatPositionCitation(call)],
    ),
    prompt
      ? buildSection(
          `Prompt, ${formatTime(prompt.time)}`,
          prompt,
          createCodeBlock(prompt.text, { maxLineCount: maxLineCounts.prompt }),
        )
      : buildCitedSection(
          'Prompt',
          undefined,
          createSentence(
            call.context.file.isTelemetryOnly
              ? 'Prompts are not read from telemetry.'
              : 'No prompt typed by a person is recorded before this call.',
            'dim',
          ),
        ),
    buildSection(
      updatedInput ? 'Input, as Claude sent it' : 'Input',
      call,
      buildInputBlock(details.input, maxLineCounts.input),
    ),
    updatedInput &&
      buildSection(
        `Input, as rewritten by ${updatedInput.notice.hook}`,
        updatedInput.notice,
        buildInputBlock(updatedInput.input, maxLineCounts.input),
      ),
    !updatedInput &&
      result?.inputChanged &&
      createSentence('The input was changed before the call ran, and the changed input is not recorded.', 'warning'),
    details.notices.map((notice) => buildNoticeSection(notice, call, buildSection, isCompact)),
    buildResultSection(details, includesOutput, buildSection, maxLineCounts.result),
  ];
}

function buildNoticeSection(
  { notice, stdout, stderr }: CallDetails['notices'][number],
  call: Call,
  buildSection: SectionBuilder,
  isCompact: boolean,
): Section {
  const offsetMs = notice.time - call.time;
  const timing = [
    notice.durationMs !== undefined && `ran for ${formatDuration(notice.durationMs)}`,
    call.hasTimestamp && offsetMs >= 0 && `recorded ${formatDuration(offsetMs)} after the call was requested`,
    offsetMs < 0 && `recorded ${formatTime(notice.time)}`,
  ];
  const fields = {
    'status message': notice.statusMessage,
    command:
      notice.command && (notice.statusMessage || !notice.recordedCommand)
        ? `${notice.command} (from the settings)`
        : notice.command,
    timing: timing.filter(Boolean).join(', '),
    stdout: stdout.trimEnd(),
    stderr: stderr.trimEnd(),
    // If a denial is recorded only in the result, the result section already shows its full reason.
    message:
      stdout || stderr || notice.line === call.result?.line ? undefined : (notice.failure?.message ?? notice.reason),
  };
  const foldsCommand = isCompact && (fields.command?.length ?? 0) > MAX_COMPACT_COMMAND_LENGTH;
  const visibleFields = Object.fromEntries(
    Object.entries(fields).filter(([name, value]) => value && !(foldsCommand && name === 'command')),
  );
  const title = `${notice.event} hook: ${notice.hook} ${formatNoticeOutcome(notice)}`;
  const maxLineCount = notice.state === 'denied' ? undefined : getMaxLineCounts(isCompact).notice;
  const content = [
    buildInputBlock(visibleFields, maxLineCount),
    foldsCommand && createFold("the hook's long command", () => buildInputBlock({ command: fields.command })),
  ];
  return buildSection(title, notice, content, notice.failure && 'bad');
}

/**
 * Builds the result section. The reason for a stopped call is shown in full. Tool output is truncated, because it can
 * be megabytes long.
 */
function buildResultSection(
  { call, result }: CallDetails,
  includesOutput: boolean,
  buildSection: SectionBuilder,
  maxLineCount: number,
): Section {
  const elapsedMs = computeCallElapsedMs(call);
  const elapsedClause = elapsedMs === undefined ? '' : `, ${formatDuration(elapsedMs)} after the call was requested`;
  const isStopped = call.outcome === 'stopped';
  const content = result?.text
    ? (isStopped || includesOutput) &&
      createCodeBlock(result.text, { maxLineCount: isStopped ? undefined : maxLineCount })
    : createSentence(
        call.context.isTelemetry
          ? 'Telemetry does not record the output of tools.'
          : call.result
            ? '(empty)'
            : 'No result is recorded.',
        'dim',
      );
  return buildSection(`Result: ${formatCallResult(call)}${elapsedClause}`, call.result, content);
}
