import type { Call, VerdictHistory } from '../../calls/model.ts';
import type { PausableTask } from '../../util/pausable-task.ts';
import type { ScannedFile } from '../scan/scanned-file.ts';
import { findPrecedingPrompt, type Prompt } from './find-preceding-prompt.ts';
import { listPromptPositions, type PromptPosition } from './list-prompt-positions.ts';
import type { PayloadReader } from './payload-reader.ts';

/** The approximate minimum number of bytes that one `findPrecedingPrompt` call reads. */
const SEARCH_COST_BYTES = 1 << 18;

const getPromptFile = ({ context }: Call) => (context.agent ? context.session.files[0] : context.file) as ScannedFile;

/**
 * Returns the `findPrecedingPrompt` result of each of `calls`, in time linear in the size of their transcripts. Calls
 * that follow the same prompt share one `Prompt` instance.
 */
export function* findCallPrompts(
  calls: readonly Call[],
  history: Pick<VerdictHistory, 'subagents'>,
  evidence: PayloadReader,
): PausableTask<Map<Call, Prompt | undefined>> {
  const promptsByCall = new Map<Call, Prompt | undefined>();
  for (const [session, sessionCalls] of Map.groupBy(calls, ({ context }) => context.session)) {
    for (const [file, fileCalls] of Map.groupBy(sessionCalls, getPromptFile)) {
      const { sameFile = [], otherFile = [] } = Object.groupBy(fileCalls, ({ context }) =>
        context.file === file ? 'sameFile' : 'otherFile',
      );
      sameFile.sort((a, b) => a.offset - b.offset);
      // Backward searches skip most of a file with few prompts of interest. Their total cost is bounded by its size.
      let remainingSearchCount =
        file.userPrompts || otherFile.length > 0 || file.layout !== 'lines'
          ? 0
          : Math.floor(file.sizeBytes / SEARCH_COST_BYTES / 2);
      for (let call = sameFile.at(-1); call && remainingSearchCount > 0; call = sameFile.at(-1)) {
        yield;
        const prompt = findPrecedingPrompt(call, history, evidence);
        const startIndex = sameFile.findLastIndex(({ offset }) => offset < (prompt?.offset ?? 0)) + 1;
        for (const laterCall of sameFile.splice(Math.min(startIndex, sameFile.length - 1)))
          promptsByCall.set(laterCall, prompt);
        remainingSearchCount--;
      }
      if (sameFile.length + otherFile.length === 0) continue;

      const positions = yield* listPromptPositions(file, session, evidence);
      const cachedPrompts = new Map<PromptPosition, Prompt>();
      const readPrompt = (position: PromptPosition) => createLazyPrompt(position, evidence);
      // Line order is chronological within a file. For a call in another file, timestamps are compared.
      for (const [sortedCalls, key] of [
        [sameFile, 'offset'],
        [otherFile.sort((a, b) => (a.time || 0) - (b.time || 0)), 'time'],
      ] as const) {
        let nextIndex = 0;
        for (const call of sortedCalls) {
          while (nextIndex < positions.length && !((positions[nextIndex]?.[key] ?? 0) > (call[key] || 0))) nextIndex++;
          const position = positions[nextIndex - 1];
          promptsByCall.set(call, position && cachedPrompts.getOrInsertComputed(position, readPrompt));
        }
      }
    }
  }
  return promptsByCall;
}

/** Returns a prompt whose text is read on first access, since few of the prompts are printed. */
function createLazyPrompt(position: PromptPosition, evidence: PayloadReader): Prompt {
  let text: string | undefined;
  return {
    ...position,
    get text() {
      text ??= evidence.readMessage(position) ?? '';
      return text;
    },
  };
}
