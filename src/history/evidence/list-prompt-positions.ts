import type { Position, Session, TranscriptFile } from '../../calls/model.ts';
import type { PausableTask } from '../../util/pausable-task.ts';
import type { PayloadReader } from './payload-reader.ts';
import { createRecordContext, isSessionRecord, readSessionRange, splitIntoRanges } from './read-session-range.ts';

export interface PromptPosition extends Position {
  time: number;
}

/** Returns the positions of the user's prompts of `session` in `file`, in line order. It reads `file` only if the scan recorded none. */
export function* listPromptPositions(
  file: TranscriptFile,
  session: Session,
  evidence: PayloadReader,
): PausableTask<PromptPosition[]> {
  if (file.userPrompts)
    return file.userPrompts
      .filter(({ envelope }) => isSessionRecord(envelope, session))
      .map(({ envelope, ...location }) => ({ ...location, context: createRecordContext(envelope, file, session) }));
  const positions: PromptPosition[] = [];
  let precedingLineCount = 0;
  for (const range of splitIntoRanges(file)) {
    yield;
    precedingLineCount += readSessionRange(
      evidence,
      { file, session, detail: 'hooks', ...range },
      (record, position) => {
        if (record.kind === 'prompt' && record.author === 'person')
          positions.push({ ...position, line: precedingLineCount + position.line, time: record.time });
      },
    );
  }
  return positions;
}
