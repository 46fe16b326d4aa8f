import type { Call } from '../calls/model.ts';
import { computeCallEffects, hasEffects, resolveCallPath } from '../risks/effects.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { EDITING_TOOLS } from '../settings/rules/permissions.ts';
import { asObject } from '../transcript/json.ts';
import type { AuditInput } from './finding.ts';

/** A call that ran and achieved what a hook had denied earlier in the session. */
export interface Bypass {
  call: Call;
  deniedCall: Call;
  /** The file that both calls access, if `deniedCall` names exactly that file. */
  path?: string;
}

type Operation = 'read' | 'write';

const MAX_REASON_LENGTH = 2000;
const MAX_SEARCH_RESULT_LINE_COUNT = 1000;
/** Matches the reason of a hook that denies a read to save tokens or to prefer a tool, and not to protect the file. */
const EFFICIENCY_REASON_PATTERN =
  /\b(?:\d[\d,.]* ?(?:k? ?tokens|lines|[km]b)|too (?:large|big|long)|large file|offset|already (?:been )?read|(?:dedicated|built-in|native) tools?)\b/i;

/** Returns the absolute paths of the local files on which `call` performs `operation`. */
export function listAccessedPaths(call: Call, operation: Operation, { history }: AuditInput): string[] {
  const input = history?.getCallInput(call);
  const cwd = call.context.cwd ?? '';
  const paths = computeCallEffects(call.tool, input, cwd).files.flatMap((file) =>
    file.operation === operation && !file.command?.isRemote ? file.path : [],
  );
  if (call.tool !== 'Grep' || operation !== 'read' || asObject(input)?.output_mode !== 'content') return paths;
  // A search of a directory prefixes each matching line with the path of its file.
  const resultLines = history?.getResultText(call).split('\n', MAX_SEARCH_RESULT_LINE_COUNT) ?? [];
  const resultPaths = new Set(resultLines.flatMap((line) => /^(?:[a-z]:)?[^:]{1,500}(?=:)/i.exec(line)?.[0] ?? []));
  return [...paths, ...Array.from(resultPaths, (path) => resolveCallPath(cwd, path))];
}

/**
 * Returns the calls of the tools that satisfy `isUnguardedTool` which achieved what `hook` had denied: its detours, and
 * any later call in the session that read or wrote a file for which the hook denied the same operation.
 */
export function listBypasses(
  hook: ConfiguredHook,
  input: AuditInput,
  isUnguardedTool: (tool: string) => boolean,
): Bypass[] {
  const { history } = input;
  if (!history) return [];
  const bypassesByCall = new Map<Call, Bypass>();
  const denialsBySession = Map.groupBy(history.listDeniedCalls(hook), ({ context }) => context.session);
  for (const [session, deniedCalls] of denialsBySession) {
    const candidateCalls = session.calls.filter(
      ({ outcome, tool }) => outcome === 'ran' && hasEffects(tool) && isUnguardedTool(tool),
    );
    if (candidateCalls.length === 0) continue;
    const denials = { read: new Map<string, Call>(), write: new Map<string, Call>() };
    const reasons = new Map(deniedCalls.map((call) => [call, history.getResultText(call).slice(0, MAX_REASON_LENGTH)]));
    const addBypass = (bypass: Bypass) => {
      if (!isRecommendedTool(bypass, reasons.get(bypass.deniedCall) ?? '')) bypassesByCall.set(bypass.call, bypass);
    };
    for (const [deniedCall, reason] of reasons) {
      const isEdit = EDITING_TOOLS.includes(deniedCall.tool);
      if (!isEdit && EFFICIENCY_REASON_PATTERN.test(reason)) continue;
      for (const call of history.listDetours(deniedCall))
        if (isUnguardedTool(call.tool)) addBypass({ call, deniedCall });
      // A shell command can be denied for any of its parts, so only a file tool identifies a protected file.
      if (!isEdit && deniedCall.tool !== 'Read') continue;
      const operation = isEdit ? 'write' : 'read';
      for (const path of listAccessedPaths(deniedCall, operation, input))
        denials[operation].getOrInsert(path, deniedCall);
    }
    for (const operation of ['read', 'write'] as const) {
      if (denials[operation].size === 0) continue;
      for (const call of candidateCalls) {
        if (call.resultStatus?.kind !== 'succeeded' && call.tool !== 'Bash') continue;
        for (const path of listAccessedPaths(call, operation, input)) {
          const deniedCall = denials[operation].get(path);
          if (deniedCall && deniedCall.time <= call.time) addBypass({ call, deniedCall, path });
        }
      }
    }
  }
  return [...bypassesByCall.values()];
}

/** Returns whether the denial's `reason` tells Claude to use the tool of `call`, or its MCP server. */
function isRecommendedTool({ call }: Bypass, reason: string): boolean {
  const toolNames = new Set(call.tool.toLowerCase().split('__'));
  if (toolNames.has('mcp')) toolNames.add(call.tool.toLowerCase());
  const recommendations = reason.toLowerCase().match(/(?<!(?:not|never|n't) )\b(?:use|prefer|try)\b[^\n]{1,200}/g);
  return (recommendations ?? []).some((text) => text.split(/[^\w-]+/).some((word) => toolNames.has(word)));
}
