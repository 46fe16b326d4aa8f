import { generateCommand } from './history-commands.ts';
import { type CallReference, createAsyncNotice, createPassNotice, FAULT_FACTORIES } from './history-notices.ts';
import type { Quantiles, Random } from './history-random.ts';
import { RecordBuilder } from './history-records.ts';

export interface CallCounts {
  /** The number of distinct calls. Copies in other files are not counted. */
  callCount: number;
  /** One call can have up to four faults. */
  faultCount: number;
  ungatedCount: number;
  caughtCount: number;
  /** The number of calls written in the format of old releases. */
  blindCount: number;
  /** The number of notices, excluding copies in forks. */
  noticeCount: number;
}

/** The state that all conversations of one history share. */
export interface GeneratorContext {
  random: Random;
  generateText(byteCount: number): string;
  counts: CallCounts;
  /** Returns the number of faults to write now, so that faults are distributed evenly. */
  countPendingFaults(): number;
}

// These sizes and the probabilities below give the proportions stated in history.ts. Output occurs twice per line.
const OUTPUT_SIZES: Quantiles = [
  [0, 10],
  [0.5, 400],
  [0.85, 2500],
  [0.93, 12_000],
  [0.935, 27_000],
  [0.9995, 42_000],
  [1, 900_000],
];
const PROSE_SIZES: Quantiles = [
  [0, 20],
  [0.5, 250],
  [0.95, 2500],
  [1, 20_000],
];
const COMMAND_SIZES: Quantiles = [
  [0, 10],
  [0.9, 300],
  [1, 3000],
];

const WEIGHTED_TOOLS = Object.entries({ Bash: 12, Edit: 4, Read: 3, Write: 1 }).flatMap(([tool, weight]) =>
  Array<string>(weight).fill(tool),
);

/** Writes the turns of a session or a subagent to `emitLine`, one line at a time. */
export class ConversationWriter {
  readonly context: GeneratorContext;
  readonly records: RecordBuilder;
  readonly emitLine: (line: string) => void;

  constructor(context: GeneratorContext, records: RecordBuilder, emitLine: (line: string) => void) {
    this.context = context;
    this.records = records;
    this.emitLine = emitLine;
  }

  writePrompt(): void {
    this.emitLine(this.records.createPrompt(`Please ${this.#generateText(PROSE_SIZES)}`));
  }

  /** Writes one call and the records that typically surround it. */
  writeStep(): void {
    const { context, records, emitLine } = this;
    const { random } = context;
    if (random.nextBoolean(0.1)) this.writePrompt();
    if (random.nextBoolean(0.5))
      emitLine(
        records.createAssistantMessage(
          `{"type":"thinking","thinking":"","signature":"${this.#generateText(PROSE_SIZES)}"}`,
        ),
      );
    if (random.nextBoolean(0.35))
      emitLine(records.createAssistantMessage(`{"type":"text","text":"${this.#generateText(PROSE_SIZES)}"}`));

    const tool = random.pickItem(WEIGHTED_TOOLS);
    const call = this.writeToolUse(tool, this.#createInput(tool));
    if (records.metadata.isLegacy) {
      this.#writeLegacyResult(call);
      return;
    }
    const hasFault = this.#writeGateNotices(call);
    const isCaught = hasFault && random.nextBoolean(0.05);
    if (isCaught) context.counts.caughtCount++;
    else if (hasFault) context.counts.ungatedCount++;
    if (isCaught)
      emitLine(records.createErrorResult(call.id, `Permission to use ${tool} has been denied.`, 'permission-rule'));
    else emitLine(this.#createResult(call));

    if (random.nextBoolean(0.4)) this.#writeNotice(createPassNotice('PostToolUse', call, random));
    if (random.nextBoolean(0.3)) this.#writeNotice(createAsyncNotice(call, random));
    if (random.nextBoolean(0.65))
      emitLine(records.createAttachment(`"type":"task_reminder","content":"${context.generateText(650)}"`));
    if (random.nextBoolean(0.5))
      emitLine(records.createSessionRecord('last-prompt', `"lastPrompt":"${context.generateText(100)}"`));
    if (random.nextBoolean(0.45))
      emitLine(records.createSessionRecord('ai-title', '"aiTitle":"Work on the order service"'));
    if (random.nextBoolean(0.4)) emitLine(records.createSessionRecord('permission-mode', '"permissionMode":"default"'));
  }

  /** Writes the `tool_use` record of a call. The caller must write the result. */
  writeToolUse(tool: string, input: string): CallReference {
    const id = this.context.random.generateId('toolu');
    this.context.counts.callCount++;
    if (this.records.metadata.isLegacy) this.context.counts.blindCount++;
    this.emitLine(
      this.records.createAssistantMessage(
        `{"type":"tool_use","id":"${id}","name":"${tool}","input":${input},"caller":{"type":"direct"}}`,
      ),
    );
    return { id, tool };
  }

  /** Writes a result as old releases do, with a progress record for each hook start and each subagent message. */
  #writeLegacyResult(call: CallReference): void {
    const { context, records, emitLine } = this;
    const createHookProgress = (event: string) =>
      records.createProgress(
        `"type":"hook_progress","hookEvent":"${event}","hookName":"${event}:${call.tool}","command":"./log.sh"`,
        call.id,
      );
    emitLine(createHookProgress('PreToolUse'));
    while (context.random.nextBoolean(0.55)) {
      const copiedMessage = new RecordBuilder(
        records.metadata,
        context.random,
        records.getCurrentTime,
      ).createAssistantMessage(`{"type":"text","text":"${this.#generateText(OUTPUT_SIZES)}"}`);
      emitLine(records.createProgress(`"message":${copiedMessage},"type":"agent_progress","prompt":""`, call.id));
    }
    emitLine(this.#createResult(call));
    do emitLine(createHookProgress('PostToolUse'));
    while (context.random.nextBoolean(0.5));
  }

  /** Writes one step in the log format of another agent, Codex. */
  writeOtherAgentStep(): void {
    const writeRecord = (type: string, payload: string) =>
      this.emitLine(
        `{"timestamp":"${this.records.getCurrentTime().toISOString()}","type":"${type}","payload":{${payload}}}`,
      );
    writeRecord('session_meta', `"id":"${this.records.metadata.sessionId}"`);
    writeRecord(
      'response_item',
      `"type":"function_call","name":"shell","arguments":"${this.#generateText(COMMAND_SIZES)}"`,
    );
    writeRecord('response_item', `"type":"function_call_output","output":"${this.#generateText(OUTPUT_SIZES)}"`);
  }

  /** Writes the gate's notices for `call`. Returns whether any of them is a fault. */
  #writeGateNotices(call: CallReference): boolean {
    const { random, counts, countPendingFaults } = this.context;
    const firstIndex = random.nextInt(FAULT_FACTORIES.length);
    const faultFactories = [...FAULT_FACTORIES.slice(firstIndex), ...FAULT_FACTORIES.slice(0, firstIndex)].slice(
      0,
      countPendingFaults(),
    );
    for (const createFault of faultFactories) this.#writeNotice(createFault(call));
    counts.faultCount += faultFactories.length;
    if (faultFactories.length === 0 && random.nextBoolean(0.28))
      this.#writeNotice(createPassNotice('PreToolUse', call, random));
    return faultFactories.length > 0;
  }

  #createInput(tool: string): string {
    if (tool === 'Bash')
      return JSON.stringify({
        command: generateCommand(this.context.random, this.records.metadata.cwd),
        description: 'Run a command',
      });
    const path = `"file_path":"${this.records.metadata.cwd}/src/part-${this.context.random.nextInt(200)}.ts"`;
    if (tool === 'Edit')
      return `{${path},"old_string":"${this.#generateText(PROSE_SIZES)}","new_string":"${this.#generateText(PROSE_SIZES)}"}`;
    return tool === 'Write' ? `{${path},"content":"${this.#generateText(PROSE_SIZES)}"}` : `{${path}}`;
  }

  #createResult({ id, tool }: CallReference): string {
    const output = this.#generateText(OUTPUT_SIZES);
    if (tool !== 'Bash') return this.records.createResult(id, output, `{"type":"text","file":{"content":"${output}"}}`);
    if (this.context.random.nextBoolean(0.05)) return this.records.createErrorResult(id, `Exit code 1\\n${output}`);
    return this.records.createResult(
      id,
      output,
      `{"stdout":"${output}","stderr":"","interrupted":false,"isImage":false}`,
    );
  }

  #writeNotice(fields: string): void {
    this.context.counts.noticeCount++;
    this.emitLine(this.records.createAttachment(fields));
  }

  #generateText(sizes: Quantiles): string {
    return this.context.generateText(this.context.random.nextSize(sizes));
  }
}
