import type { Call } from '../../calls/model.ts';
import { asCode, asIdentifier, type Blocks, createSentence, type Text } from '../../document/blocks.ts';
import type { CallDetails } from '../../history/evidence/call-details.ts';
import { shortenCallId } from '../../history/find-by-id.ts';
import { summarizeToolInput } from '../../transcript/tool-input.ts';
import { formatPositionCitation } from '../calls/call-messages.ts';
import { formatToolAction } from '../calls/call-table.ts';
import { formatRiskLabel, RISK_STYLES } from '../calls/risk-messages.ts';
import { createRiskCommandSpan, findImplicitFile } from '../risks/risk-command.ts';

const LEVEL_LABELS = { high: 'High', medium: 'Medium', low: 'Low' };
const MAX_ACTION_WIDTH = 160;
const MAX_REASON_WIDTH = 400;

export const formatDenialReason = (reason: string): Text => ({
  singleLine: asCode(reason),
  maxWidth: MAX_REASON_WIDTH,
});

/** Builds one sentence for each risk of a call, and one for each linked denial or detour. */
export function buildCallRiskBlocks({
  call,
  input,
  risks,
  linkedCalls,
}: Pick<CallDetails, 'call' | 'input' | 'risks' | 'linkedCalls'>): Blocks {
  const fullAction = summarizeToolInput(call.tool, input).trim();
  const formatLinkedAction = (linkedCall: Call, linkedInput: unknown): Text => {
    const deniedPart = risks.find(({ deniedCall }) => deniedCall === linkedCall)?.deniedCommandText;
    return deniedPart && summarizeToolInput(linkedCall.tool, linkedInput).length > MAX_ACTION_WIDTH
      ? [asCode(deniedPart, 'strong'), ', part of a longer command']
      : formatToolAction(linkedCall.tool, linkedInput);
  };
  return [
    risks.map((risk) => {
      const commandDetail: Text = risk.commandText &&
        risk.commandText !== fullAction && [
          risk.remoteProgram ? ` The risky part, run remotely via ${risk.remoteProgram}: ` : ' The risky part: ',
          { singleLine: { ...createRiskCommandSpan(risk), style: undefined }, maxWidth: MAX_ACTION_WIDTH },
        ];
      const implicitFile = findImplicitFile(risk, call);
      const text = [
        `${LEVEL_LABELS[risk.level]} risk (`,
        formatRiskLabel([risk]),
        `): this kind of call ${risk.description}.`,
      ];
      return createSentence(
        [text, implicitFile && [' The file: ', implicitFile, '.'], commandDetail],
        RISK_STYLES[risk.level],
      );
    }),
    linkedCalls.map(({ relation, call: linkedCall, input, denialReason }) => [
      createSentence([
        relation === 'denial' ? 'The earlier call that was denied: ' : 'Denied, then done another way by ',
        asIdentifier(shortenCallId(linkedCall.id)),
        `, ${linkedCall.tool}: `,
        { singleLine: formatLinkedAction(linkedCall, input), maxWidth: MAX_ACTION_WIDTH },
        ' (',
        formatPositionCitation(linkedCall),
        '). The two calls are related, which does not prove intent.',
      ]),
      denialReason !== undefined && createSentence(['The reason for that denial: ', formatDenialReason(denialReason)]),
    ]),
  ];
}
