import { type Call, compareByTime, type Notice } from '../../calls/model.ts';
import type { Risk } from '../../risks/risk.ts';
import type { ResultPayload } from '../../transcript/payloads.ts';
import type { CallHistory } from '../call-history.ts';
import type { Evidence } from './evidence.ts';
import { findPrecedingPrompt, type Prompt } from './find-preceding-prompt.ts';

/** A call together with its prompt, input, hook output, result and risks. */
export interface CallDetails {
  call: Call;
  prompt: Prompt | undefined;
  input: unknown;
  branch: string | undefined;
  updatedInput: { input: unknown; notice: Notice } | undefined;
  /** The notices of the call's gate, and the notices from which its faults are inferred. */
  notices: { notice: Notice; stdout: string; stderr: string }[];
  result: ResultPayload | undefined;
  denialReason: string | undefined;
  risks: readonly Risk[];
  /** The denied call of which this call is a detour, or the detours that followed this call's denial. */
  linkedCalls: { relation: 'denial' | 'detour'; call: Call; input: unknown; denialReason?: string }[];
}

export function readCallDetails(call: Call, history: CallHistory, evidence: Evidence): CallDetails {
  const notices = new Set([...call.notices, ...call.faults.map((fault) => fault.notice)]);
  const payload = evidence.readCall(call);

  return {
    call,
    prompt: findPrecedingPrompt(call, history, evidence),
    input: payload?.input,
    branch: payload?.branch,
    updatedInput: evidence.readUpdatedInput(call),
    notices: [...notices].sort(compareByTime).map((notice) => ({ notice, ...evidence.readHookOutput(notice) })),
    result: evidence.readResult(call),
    denialReason: evidence.readDenialReason(call),
    ...readRiskDetails(call, evidence),
  };
}

export function readRiskDetails(call: Call, evidence: Evidence): Pick<CallDetails, 'risks' | 'linkedCalls'> {
  const risks = evidence.risks.getRisks(call);
  const createLink = (relation: 'denial' | 'detour', linkedCall: Call): CallDetails['linkedCalls'][number] => ({
    relation,
    call: linkedCall,
    input: evidence.readInput(linkedCall),
    denialReason: evidence.readDenialReason(linkedCall),
  });
  return {
    risks,
    linkedCalls: [
      ...risks.flatMap(({ deniedCall }) => (deniedCall ? createLink('denial', deniedCall) : [])),
      ...evidence.risks.getDetours(call).map((detour) => createLink('detour', detour)),
    ],
  };
}
