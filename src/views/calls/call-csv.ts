import type { CsvColumns } from '../../document/csv.ts';
import { findMostSevere } from '../../risks/level.ts';
import { summarizeToolInput } from '../../transcript/tool-input.ts';
import type { CallJson, FaultJson } from './json-model.ts';

const createFaultFieldGetter = (field: keyof FaultJson) => (call: CallJson) =>
  call.faults.some((fault) => fault[field] !== undefined)
    ? call.faults.map((fault) => fault[field] ?? '').join(' | ')
    : '';

export const CALL_CSV_COLUMNS: CsvColumns<CallJson> = {
  time: (call) => call.time,
  id: (call) => call.id,
  verdict: (call) => call.verdict,
  outcome: (call) => call.outcome,
  project: (call) => call.project,
  tool: (call) => call.tool,
  action: (call) => summarizeToolInput(call.tool, call.updatedInput ?? call.input ?? undefined),
  hook: createFaultFieldGetter('hook'),
  cause: createFaultFieldGetter('cause'),
  basis: createFaultFieldGetter('basis'),
  timeoutMs: createFaultFieldGetter('timeoutMs'),
  exitCode: createFaultFieldGetter('exitCode'),
  message: createFaultFieldGetter('message'),
  command: createFaultFieldGetter('command'),
  reason: (call) => call.reason,
  mode: (call) => call.mode,
  gateSeen: (call) => call.gateSeen,
  session: (call) => call.session,
  agent: (call) => call.agent,
  cwd: (call) => call.cwd,
  release: (call) => call.release,
  input: (call) => JSON.stringify(call.input),
  file: (call) => call.evidence.file,
  line: (call) => call.evidence.line,
  risks: (call) => call.risks.map(({ rule }) => rule).join(' | '),
  riskLevel: (call) => findMostSevere(call.risks)?.level,
  deniedCall: (call) => call.risks[0]?.deniedCall,
  gate: (call) => call.gate,
  gateBasis: (call) => call.gateBasis,
  gateReason: (call) => call.gateReason,
};
