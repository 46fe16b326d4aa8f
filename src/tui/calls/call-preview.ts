import { summarizeError } from '../../calls/decisive-line.ts';
import type { Call } from '../../calls/model.ts';
import { asStyled, asVerbatim, type Blocks, createSentence, joinText, type Text } from '../../document/blocks.ts';
import { measureWidth } from '../../document/terminal/width.ts';
import { readRiskDetails } from '../../history/evidence/call-details.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { asObject, asText } from '../../transcript/json.ts';
import { summarizeToolInput } from '../../transcript/tool-input.ts';
import { formatTime } from '../../util/format.ts';
import { formatPositionCitation, formatVerdictReason } from '../../views/calls/call-messages.ts';
import { formatToolAction } from '../../views/calls/call-table.ts';
import { formatGateDetails } from '../../views/calls/gate-messages.ts';
import { buildInputBlock } from '../../views/show/input-blocks.ts';
import { buildCallRiskBlocks } from '../../views/show/risk-blocks.ts';
import { formatSessionTitle } from '../../views/show/show-session.ts';
import { formatOutcomeLabel, formatVerdictPrefix } from './verdict-labels.ts';

/**
 * The limits far exceed a pane's capacity, so that a secret that starts in the visible text is complete during
 * redaction.
 */
const [MAX_TEXT_LENGTH, MAX_ITEM_COUNT] = [20_000, 200];

const ACTION_FIELD_NAMES = new Set(['command', 'file_path', 'notebook_path', 'url']);

export const getEffectiveInput = (call: Call, evidence: Evidence): unknown =>
  evidence.readUpdatedInput(call)?.input ?? evidence.readInput(call);

export const hasToolError = ({ result }: Call): boolean => result?.resultStatus.kind === 'tool-failed';

/**
 * Returns the description that the model wrote for `call`, unless it is the call's action. An MCP server defines the
 * meaning of its tool's fields, so their `description` is not used.
 */
export function findCallDescription({ tool }: Call, input: unknown): string | undefined {
  const description = tool.startsWith('mcp__') ? undefined : asText(asObject(input)?.description);
  return description?.trim() && description !== summarizeToolInput(tool, input) ? description : undefined;
}

/** Returns `value` with long strings and collections truncated, which bounds the cost of laying it out. */
export function truncateValue(value: unknown): unknown {
  if (typeof value === 'string')
    return value.length > MAX_TEXT_LENGTH ? `${value.slice(0, MAX_TEXT_LENGTH).replace(/(?<=\s)\S+$/, '')}…` : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.slice(0, MAX_ITEM_COUNT).map(truncateValue);
  return Object.fromEntries(
    Object.entries(value)
      .slice(0, MAX_ITEM_COUNT)
      .map(([name, item]) => [name, truncateValue(item)]),
  );
}

/** Returns `input` without the command or path field whose value is `action`. */
function omitActionField(input: unknown, action: string): unknown {
  const fields = asObject(input);
  if (!fields) return input;
  return Object.fromEntries(
    Object.entries(fields).filter(([name, value]) => !(ACTION_FIELD_NAMES.has(name) && value === action)),
  );
}

/** Returns blocks with the action of `call`, the reason for its verdict, its location and its input. */
export function buildCallPreview(call: Call, evidence: Evidence, width: number): Blocks {
  const input = getEffectiveInput(call, evidence);
  const truncateText = (text: Text, lineCount = 1): Text => ({ singleLine: text, maxWidth: width * lineCount });
  const { session, cwd } = call.context;
  const truncatedInput = truncateValue(input);
  // The reason for a blind verdict already begins with the verdict's label.
  const titlePrefix = [call.verdict !== 'blind' && formatVerdictPrefix(call), `${call.tool}  `];
  const action = summarizeToolInput(call.tool, truncatedInput);
  const verdictWidth = call.faults.length > 0 ? formatOutcomeLabel(call).length + 2 : 0;
  const isActionComplete = !/[\n\r\t]/.test(action) && verdictWidth + measureWidth(`${call.tool}  ${action}`) <= width;
  const remainingInput = isActionComplete ? omitActionField(truncatedInput, action) : truncatedInput;
  return [
    createSentence(truncateText([titlePrefix, formatToolAction(call.tool, truncatedInput)])),
    createSentence(formatVerdictReason(call, call.verdict === 'ungated' ? evidence.readPermission(call) : undefined)),
    buildCallRiskBlocks({ call, input, ...readRiskDetails(call, evidence) }),
    call.faults.map(({ notice, message }) =>
      createSentence(message && truncateText(`Error from ${notice.hook}: ${summarizeError(message)}`, 2), 'warning'),
    ),
    // The reason for the verdict already says which hook failed.
    call.faults.length === 0 &&
      createSentence([asStyled('dim', 'Hook record: '), formatGateDetails({ ...call.gate, evidence: undefined })]),
    createSentence(
      truncateText(joinText([asVerbatim(formatTime(call.time)), cwd, formatSessionTitle(session)], ' · ')),
      'dim',
    ),
    createSentence({ singleLine: formatPositionCitation(call), maxWidth: width - 2 }),
    buildInputBlock(remainingInput),
  ];
}
