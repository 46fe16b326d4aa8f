import type { Call, Session, TranscriptFile } from '../../calls/model.ts';
import { runToCompletion } from '../../util/pausable-task.ts';
import { listPromptPositions } from './list-prompt-positions.ts';
import type { PayloadReader } from './payload-reader.ts';

interface PromptLocation {
  offset: number;
  time: number;
}

/** The user prompts of one file, sorted by each key. */
type SortedPrompts = Record<keyof PromptLocation, PromptLocation[]>;

/** Locates the user prompts of one session. Each file is read at most once, on the first query that needs it. */
export class PromptIndex {
  private readonly promptsByFile = new Map<TranscriptFile, SortedPrompts>();
  private readonly session: Session;
  private readonly evidence: PayloadReader;

  constructor(session: Session, evidence: PayloadReader) {
    this.session = session;
    this.evidence = evidence;
  }

  /** Returns whether the user sent a prompt after `earlierCall` and before `laterCall`. */
  hasPromptBetween(earlierCall: Call, laterCall: Call): boolean {
    const file = laterCall.context.agent ? this.session.files[0] : laterCall.context.file;
    if (!file) return false;
    // Line order is chronological within a file. For a call in another file, timestamps are compared.
    const getSortKey = (call: Call): keyof PromptLocation => (call.context.file === file ? 'offset' : 'time');
    const [earlierKey, laterKey] = [getSortKey(earlierCall), getSortKey(laterCall)];
    const prompts = this.promptsByFile.getOrInsertComputed(file, () => this.readPrompts(file))[laterKey];
    let [lowIndex, highIndex] = [0, prompts.length];
    while (lowIndex < highIndex) {
      const middleIndex = (lowIndex + highIndex) >>> 1;
      if ((prompts[middleIndex] as PromptLocation)[laterKey] > laterCall[laterKey]) highIndex = middleIndex;
      else lowIndex = middleIndex + 1;
    }
    const precedingPrompt = prompts[lowIndex - 1];
    return precedingPrompt !== undefined && precedingPrompt[earlierKey] > earlierCall[earlierKey];
  }

  private readPrompts(file: TranscriptFile): SortedPrompts {
    const prompts = runToCompletion(listPromptPositions(file, this.session, this.evidence));
    return { offset: prompts, time: prompts.filter(({ time }) => !Number.isNaN(time)).sort((a, b) => a.time - b.time) };
  }
}
