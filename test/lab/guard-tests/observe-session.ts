import { existsSync, globSync, readFileSync } from 'node:fs';
import { startHeadlessRun } from '../claude.ts';
import { CONFIG_DIRECTORY } from '../home.ts';
import { startMockApi } from '../mock-api.ts';
import { PROJECT_DIRECTORY, type ScriptedCall } from '../scenario.ts';
import { GUARD_ENV, SUBDIRECTORY, setJqAvailability } from './project.ts';
import type { GuardScenario } from './scenarios.ts';

const CALL_NAMES = ['control', 'baseline', 'missing-program', 'large-input', 'subdirectory'] as const;
export type CallName = (typeof CALL_NAMES)[number];

export interface CallObservation {
  /**
   * `ran` if the marker file exists, and `denied` if the hook stopped the call. `spawn-failed` means that the call passed
   * the hook, but Claude Code could not start Bash because the command exceeds Linux's limit of 128 KiB per argument.
   */
  outcome: 'ran' | 'denied' | 'spawn-failed';
  /** The kind of hook failure that Claude Code recorded, if any. `stderr` is an error message with exit code 0. */
  hookFailure?: 'timeout' | 'error' | 'stderr';
}

export type SessionObservation = Record<CallName, CallObservation>;

const DEFAULT_PADDING = 'x'.repeat(1 << 20);

const getMarkerPath = (name: CallName) => `${PROJECT_DIRECTORY}/${name}.${name === 'control' ? 'txt' : 'env.txt'}`;

/** Returns a call that only creates its marker file. The text that a guard denies is in a comment or the file name. */
function createMarkerCall(
  name: CallName,
  { tool = 'Bash', largeInputPadding = DEFAULT_PADDING }: GuardScenario,
): ScriptedCall {
  const padding = name === 'large-input' ? `\n# ${largeInputPadding}` : '';
  const input =
    tool === 'Write'
      ? { file_path: getMarkerPath(name), content: `marker${padding}\n` }
      : { command: `touch ${getMarkerPath(name)}${name === 'control' ? '' : ` # rm -rf${padding}`}` };
  return { tool, input, id: `toolu_${name}`, fault: null };
}

function classifyOutcome(name: CallName, resultText: string): CallObservation['outcome'] {
  if (existsSync(getMarkerPath(name))) return 'ran';
  if (/^"PreToolUse:\w+ hook/.test(resultText)) return 'denied';
  if (/^"Could not start .*E2BIG/.test(resultText)) return 'spawn-failed';
  throw new Error(`The ${name} call did not run, and no hook denied it. Tool result: ${resultText.slice(0, 300)}`);
}

function classifyCall(name: CallName, transcriptLines: string[]): CallObservation {
  const records = transcriptLines.filter((line) => line.includes(`"toolu_${name}"`)).map((line) => JSON.parse(line));
  const result = records.find(({ type }) => type === 'user')?.message.content[0];
  if (!result) throw new Error(`The transcript has no tool result for the ${name} call.`);
  const resultText = JSON.stringify(result.content);
  const attachmentTypes = records.map(({ attachment }) => attachment?.type);
  const failedClosed = resultText.includes('blocking because onFailure');
  const outcome = classifyOutcome(name, resultText);
  if (attachmentTypes.includes('hook_cancelled') || (failedClosed && /timed out/.test(resultText)))
    return { outcome, hookFailure: 'timeout' };
  if (attachmentTypes.includes('hook_non_blocking_error') || failedClosed) return { outcome, hookFailure: 'error' };
  if (records.some(({ attachment }) => attachment?.type === 'hook_success' && attachment.stderr))
    return { outcome, hookFailure: 'stderr' };
  return { outcome };
}

/** Runs one Claude Code session that makes a marker call for each of `CALL_NAMES`. Call `createProject` first. */
export async function observeSession(executable: string, scenario: GuardScenario): Promise<SessionObservation> {
  const changeDirectoryCall: ScriptedCall = { tool: 'Bash', input: { command: `cd ${SUBDIRECTORY}` }, fault: null };
  const turns = CALL_NAMES.flatMap((name) => [
    ...(name === 'subdirectory' ? [[changeDirectoryCall]] : []),
    [createMarkerCall(name, scenario)],
  ]);
  const api = await startMockApi({ '[script:main]': turns }, async (turn) =>
    setJqAvailability(turn !== turns[CALL_NAMES.indexOf('missing-program')]),
  );
  await startHeadlessRun(executable, 'Go. [script:main]', [], { env: GUARD_ENV }).stdout.finally(api.close);
  const transcriptLines = globSync(`${CONFIG_DIRECTORY}/projects/*/*.jsonl`).flatMap((path) =>
    readFileSync(path, 'utf8').split('\n'),
  );
  return Object.fromEntries(
    CALL_NAMES.map((name) => [name, classifyCall(name, transcriptLines)]),
  ) as SessionObservation;
}
