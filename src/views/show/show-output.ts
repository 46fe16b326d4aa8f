import type { Call, Session } from '../../calls/model.ts';
import { asCode, createSentence } from '../../document/blocks.ts';
import { readCallDetails } from '../../history/evidence/call-details.ts';
import { readConversationSync } from '../../history/evidence/conversation.ts';
import { loadSessionTitle } from '../../history/evidence/read-title.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import type { Selection } from '../../history/select-calls.ts';
import { findGateHooksForCall } from '../../settings/match-hooks.ts';
import { findSkippedDenyRule } from '../../settings/rules/skipped-rule.ts';
import { serializeCallRows } from '../calls/call-json.ts';
import { formatVerdictReason } from '../calls/call-messages.ts';
import { buildCallTable } from '../calls/call-table.ts';
import { buildListBlocks } from '../calls/list-document.ts';
import { formatRiskLabel } from '../calls/risk-messages.ts';
import { UNCHECKED_LABELS } from '../calls/unchecked-messages.ts';
import type { Output } from '../output.ts';
import { buildCallBlocks, formatCallTitle } from './call-blocks.ts';
import { buildConversationBlocks } from './conversation-blocks.ts';
import { buildMatchedHooksSection, serializeMatchedHooks, serializeSettingsSource } from './current-hooks.ts';
import { serializeCallDetails, serializeSession } from './show-json.ts';
import { buildSessionMetadataBlocks, formatSessionTitle } from './show-session.ts';

/** Builds the details of `call`, with the hooks that match it in its witness record or in the current settings. */
export function buildCallOutput(snapshot: HistorySnapshot, call: Call, isCompact = false): Output {
  const { evidence } = snapshot;
  const details = readCallDetails(call, snapshot, evidence);
  const [recordedGate, currentGate] = [
    snapshot.activeSettings.getRecordedSettings(call),
    snapshot.activeSettings.getCurrentSettings(call.context),
  ].map((settings) => settings && findGateHooksForCall(settings, call, details.input));
  const hooksSection = recordedGate
    ? buildMatchedHooksSection(recordedGate, 'in the settings recorded for its session')
    : currentGate && buildMatchedHooksSection(currentGate);
  const currentSettings = snapshot.activeSettings.getCurrentSettings(call.context);
  const skippedRule =
    currentSettings &&
    details.updatedInput &&
    findSkippedDenyRule(currentSettings, call, details.input, () => details.updatedInput?.input);
  const uncheckedReason = evidence.risks.findUncheckedReason(call);
  const uncheckedMessage =
    uncheckedReason && `This call could not be fully checked for risks (${UNCHECKED_LABELS[uncheckedReason]}).`;
  return {
    buildDocument: () => ({
      title: `${call.tool} call`,
      splitsCodeWords: true,
      recap: [
        formatCallTitle(call),
        details.risks.length > 0 && ['  risk: ', formatRiskLabel(details.risks)],
        '\n',
        formatVerdictReason(call, details.result?.allowedBy),
      ],
      blocks: [
        createSentence(formatCallTitle(call), 'strong'),
        createSentence(uncheckedMessage, 'warning'),
        skippedRule &&
          createSentence(
            [
              'The input that Claude sent matches the deny rule ',
              asCode(skippedRule.rule),
              " in today's settings, but a hook rewrote it into an input that no deny rule matches, and the call ran. ",
              { citation: skippedRule.source },
            ],
            'warning',
          ),
        buildCallBlocks(details, { isCompact }),
        hooksSection,
      ],
    }),
    serializeJson: () => ({
      call: {
        ...serializeCallDetails(details, evidence),
        risksUncheckedReason: uncheckedReason,
        skippedDenyRule: skippedRule && { rule: skippedRule.rule, source: serializeSettingsSource(skippedRule.source) },
        hooksThen: recordedGate && serializeMatchedHooks(recordedGate),
        hooksToday: currentGate && serializeMatchedHooks(currentGate),
      },
    }),
  };
}

/** Builds the summary of `session`, followed by its conversation if `showsConversation`, or else by a table of calls. */
export function buildSessionOutput(
  snapshot: HistorySnapshot,
  session: Session,
  selection: Selection,
  showsConversation: boolean,
): Output {
  const { evidence } = snapshot;
  loadSessionTitle(session, evidence);
  const buildBody = () =>
    showsConversation
      ? buildConversationBlocks(readConversationSync(session, snapshot, evidence), evidence)
      : buildCallTable(selection.calls, evidence, { foldItems: undefined });
  return {
    buildDocument: () => ({
      title: formatSessionTitle(session) || 'Session',
      blocks: [buildSessionMetadataBlocks(session), buildListBlocks(selection, buildBody())],
    }),
    serializeJson: () => ({ session: serializeSession(session), calls: serializeCallRows(selection.calls, evidence) }),
  };
}
