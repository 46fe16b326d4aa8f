import { CODE_MODE_TOOL } from '../../transcript/gate-events.ts';
import { EMPTY_LIST } from '../../util/lists.ts';
import type { Basis } from '../failure.ts';
import { type Gate, TELEMETRY_NONE_GATE, TELEMETRY_SEEN_GATE } from '../gate.ts';
import type { Call, Fault, Notice, Outcome, Verdict, VerdictDetails } from '../model.ts';
import { ASSUMED_TIMEOUT_FAILURE } from '../read-notice.ts';
import { findContextGap, findResultGap } from './call-gaps.ts';
import type { Findings } from './findings.ts';
import type { Gap } from './gaps.ts';
import { isSkillShellNotice } from './match-skill-shell.ts';
import { computeCallOutcome } from './outcome.ts';

const FAULT_VERDICT_BY_OUTCOME: Record<Outcome, Verdict> = { ran: 'ungated', stopped: 'caught', unknown: 'unresolved' };
/** Nearly every call shares this object or `CLEAR_DETAILS_WITH_GATE`. */
const CLEAR_DETAILS_WITHOUT_GATE: VerdictDetails = {
  verdict: 'clear',
  outcome: 'ran',
  stoppedBy: undefined,
  faults: EMPTY_LIST,
  gap: undefined,
  gateSeen: false,
  telemetryGate: undefined,
};
const CLEAR_DETAILS_WITH_GATE: VerdictDetails = { ...CLEAR_DETAILS_WITHOUT_GATE, gateSeen: true };
/** The corresponding shared objects for calls that telemetry covers. */
const CLEAR_DETAILS_BY_TELEMETRY_GATE = new Map<Gate, VerdictDetails>([
  [TELEMETRY_SEEN_GATE, { ...CLEAR_DETAILS_WITH_GATE, telemetryGate: TELEMETRY_SEEN_GATE }],
  [TELEMETRY_NONE_GATE, { ...CLEAR_DETAILS_WITHOUT_GATE, telemetryGate: TELEMETRY_NONE_GATE }],
]);

/** The shared objects for blind calls that ran, by gap. Every call of an old release is such a call. */
const blindDetailsByGap = { withGate: new Map<Gap, VerdictDetails>(), withoutGate: new Map<Gap, VerdictDetails>() };

function getBlindDetails(gap: Gap, gateSeen: boolean): VerdictDetails {
  const detailsByGap = gateSeen ? blindDetailsByGap.withGate : blindDetailsByGap.withoutGate;
  return (
    detailsByGap.get(gap) ??
    detailsByGap.getOrInsert(gap, { ...CLEAR_DETAILS_WITHOUT_GATE, verdict: 'blind', gap, gateSeen })
  );
}

/** Marks the notice of a hook that was cancelled for an unrecorded reason as either interrupted or timed out. */
export function resolveCancelledNotice(notice: Notice, isInterrupted: boolean): void {
  notice.state = isInterrupted ? 'interrupted' : 'failed';
  notice.failure = isInterrupted ? undefined : ASSUMED_TIMEOUT_FAILURE;
}

/** Sets the outcome, faults, gap and verdict of `call`. Returns the notices that `shouldSkipHook` excluded, if any. */
export function assignVerdict(
  call: Call,
  findings: Findings,
  shouldSkipHook: ((notice: Notice) => boolean) | undefined,
  mayHaveBeenDenied: (call: Call) => boolean,
): Notice[] | undefined {
  const links = findings.links.size > 0 ? findings.links.get(call) : undefined;
  const notices = links ? [...call.notices, ...links.map((link) => link.notice)] : call.notices;
  const statusKind = call.resultStatus?.kind;
  const transcriptOutcome = computeCallOutcome(call, notices, mayHaveBeenDenied);
  const finalOutcome =
    transcriptOutcome === 'unknown' ? (findings.telemetryOutcomes.get(call) ?? transcriptOutcome) : transcriptOutcome;
  const stoppedBy = finalOutcome === 'ran' || finalOutcome === 'unknown' ? undefined : finalOutcome;
  const outcome = finalOutcome === 'ran' || finalOutcome === 'unknown' ? finalOutcome : 'stopped';

  let faults: Fault[] | undefined;
  let skippedNotices: Notice[] | undefined;
  let hasUnknownNotice = false;
  for (let index = 0; index < notices.length; index++) {
    const notice = notices[index] as Notice;
    // A headless log retains the notice of an interrupted hook, whereas a transcript with status `interrupted` omits
    // it.
    const isInterrupted =
      statusKind === 'interrupted-in-hook' || (statusKind === 'interrupted' && notice.context.isHeadless);
    if (notice.isCancelReasonUnknown) resolveCancelledNotice(notice, isInterrupted);
    hasUnknownNotice ||= notice.state === 'unknown';
    if (!notice.failure || (notice.context.isHeadless && !call.context.isHeadless && !isSkillShellNotice(notice)))
      continue;
    const basis: Basis =
      links?.[index - call.notices.length]?.basis ?? (notice.context.isTelemetry ? 'inferred' : 'recorded');
    if (shouldSkipHook?.(notice)) {
      skippedNotices ??= [];
      skippedNotices.push(notice);
    } else {
      const { rule, cause, message, exitCode, timeoutMs, spawn, failedClosed } = notice.failure;
      const fault = { rule, cause, message, exitCode, timeoutMs, spawn, failedClosed, basis, notice };
      if (faults) faults.push(fault);
      else faults = [fault];
    }
  }
  const gateSeen = notices.length > 0 || stoppedBy === 'hook' || stoppedBy === 'failing-closed';
  const isCoveredByTelemetry = findings.telemetryGates.size > 0 && findings.telemetryGates.has(call);
  const gap =
    isCoveredByTelemetry && !hasUnknownNotice ? undefined : findCallGap(call, outcome, hasUnknownNotice, findings);
  const telemetryGate = isCoveredByTelemetry ? findings.telemetryGates.get(call) : undefined;
  const verdict = faults
    ? FAULT_VERDICT_BY_OUTCOME[outcome]
    : (gap && !stoppedBy) || hasUnknownNotice
      ? 'blind'
      : 'clear';
  const sharedDetails = telemetryGate
    ? CLEAR_DETAILS_BY_TELEMETRY_GATE.get(telemetryGate)
    : gateSeen
      ? CLEAR_DETAILS_WITH_GATE
      : CLEAR_DETAILS_WITHOUT_GATE;
  if (verdict === 'clear' && outcome === 'ran' && sharedDetails?.gateSeen === gateSeen)
    call.verdictDetails = sharedDetails;
  else if (gap && verdict === 'blind' && outcome === 'ran' && !telemetryGate)
    call.verdictDetails = getBlindDetails(gap, gateSeen);
  else
    call.verdictDetails = { verdict, outcome, stoppedBy, faults: faults ?? EMPTY_LIST, gap, gateSeen, telemetryGate };
  return skippedNotices;
}

function findCallGap(call: Call, outcome: Outcome, hasUnknownNotice: boolean, { gaps }: Findings): Gap | undefined {
  return (
    findContextGap(call) ??
    findResultGap(call, outcome) ??
    (hasUnknownNotice ? 'unknown-notice' : undefined) ??
    (gaps.size > 0 ? gaps.get(call) : undefined) ??
    (call.tool === CODE_MODE_TOOL ? 'code-mode' : undefined)
  );
}
