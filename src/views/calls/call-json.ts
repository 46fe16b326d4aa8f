import { getEventProjectName } from '../../analysis/groups.ts';
import { getFileSourceKey } from '../../analysis/sources.ts';
import { type Call, computeCallElapsedMs, type Fault, type Position } from '../../calls/model.ts';
import { JsonRows } from '../../document/json.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { type FileChange, getChangeCertainty, isIndirectChange } from '../../history/file-change.ts';
import type { Risk } from '../../risks/risk.ts';
import { toIsoTime } from '../../util/format.ts';
import { formatVerdictReason } from './call-messages.ts';
import { formatFileChangeLabel } from './file-messages.ts';
import { formatGateReason } from './gate-messages.ts';
import type { CallJson, EvidenceJson, FaultJson, RiskJson } from './json-model.ts';

export function serializeEvidence({ context, line }: Position): EvidenceJson {
  return { file: context.file.path, line };
}

function serializeFault({ cause, rule, basis, notice, timeoutMs, exitCode, message }: Fault): FaultJson {
  const { hook, command, statusMessage, event, durationMs } = notice;
  return {
    cause,
    rule,
    basis,
    hook,
    command,
    statusMessage,
    event,
    timeoutMs,
    durationMs,
    exitCode,
    message,
    evidence: serializeEvidence(notice),
  };
}

function serializeRisk({ rule, level, targets = [], deniedCall }: Risk): RiskJson {
  const uniqueTargets = new Map(targets.map(({ kind, name, scope }) => [`${kind}:${name}`, { kind, name, scope }]));
  return {
    rule,
    level,
    targets: targets.length > 0 ? [...uniqueTargets.values()] : undefined,
    deniedCall: deniedCall?.id,
  };
}

function serializeFileChange(call: Call, change: FileChange): CallJson['fileChange'] {
  const { action, matchedBy, path } = change;
  const certainty = getChangeCertainty(call, change);
  return { action, certainty, matchedBy, path, description: formatFileChangeLabel({ call, change, certainty }) };
}

export function serializeCall(call: Call, evidence: Evidence, fileChanges?: ReadonlyMap<Call, FileChange>): CallJson {
  const { context, verdict, gate } = call;
  const allowedBy = verdict === 'ungated' ? evidence.readPermission(call) : undefined;
  const detours = evidence.risks.getDetours(call);
  const payload = evidence.readCall(call);
  const fileChange = fileChanges?.get(call);
  // Reading every result would double the I/O. A hook that changes an input leaves a notice, so the result is read only
  // for calls with such a notice.
  const canHaveChangedInput = call.notices.some(
    ({ hasRewrittenInput, event }) => hasRewrittenInput || event === 'PermissionRequest',
  );
  return {
    id: call.id,
    tool: call.tool,
    input: payload?.input ?? null,
    updatedInput: evidence.readUpdatedInput(call)?.input,
    inputChanged: (canHaveChangedInput && evidence.readResult(call)?.inputChanged) || undefined,
    time: toIsoTime(call.time),
    session: context.session.id,
    agent: context.agent,
    project: getEventProjectName(call),
    cwd: context.cwd ?? null,
    branch: payload?.branch,
    release: context.release,
    mode: call.mode,
    verdict,
    outcome: call.outcome,
    reason: formatVerdictReason(call, allowedBy),
    faults: call.faults.map(serializeFault),
    gate: gate.state,
    gateBasis: gate.basis,
    gateReason: formatGateReason(gate),
    gateEvidence: gate.evidence && { file: gate.evidence.file, line: gate.evidence.line },
    gateSeen: call.gateSeen,
    risks: evidence.risks.getRisks(call).map(serializeRisk),
    detours: detours.length > 0 ? detours.map(({ id }) => id) : undefined,
    fileChange: fileChange && serializeFileChange(call, fileChange),
    indirectFileMatch: (fileChange && isIndirectChange(fileChange)) || undefined,
    stoppedBy: call.stoppedBy,
    denialReason: evidence.readDenialReason(call),
    allowedBy: allowedBy && { by: allowedBy.by, source: allowedBy.source },
    blindReason: verdict === 'blind' ? call.gap : undefined,
    elapsedMs: computeCallElapsedMs(call),
    source: getFileSourceKey(context.file),
    evidence: serializeEvidence(call),
    resultEvidence: call.result && serializeEvidence(call.result),
  };
}

export function serializeCallRows(
  calls: readonly Call[],
  evidence: Evidence,
  fileChanges?: ReadonlyMap<Call, FileChange>,
): JsonRows<CallJson> {
  return JsonRows.fromItems(calls, (call, index) => {
    if (index === 0) evidence.onReadAhead?.(calls, { printsInputs: true });
    return serializeCall(call, evidence, fileChanges);
  });
}
