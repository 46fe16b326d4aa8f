import type { Session } from '../../calls/model.ts';
import { asCode, asIdentifier, asVerbatim, type Blocks, createFieldList } from '../../document/blocks.ts';
import { formatTimeRange } from '../../util/format.ts';

/** Returns the session's title, or its first prompt if it has no title, as a single line. */
export const formatSessionTitle = ({ title, firstPrompt }: Session): string | undefined =>
  (title ?? firstPrompt)?.replace(/\s+/g, ' ').trim();

export function buildSessionMetadataBlocks(session: Session, includesTitle = true): Blocks {
  const { id, startTime, endTime, cwd, branch, files } = session;
  return createFieldList(
    ['Session', asIdentifier(id, 'strong')],
    ['Title', includesTitle && formatSessionTitle(session)],
    ['Time', asVerbatim(formatTimeRange(startTime, endTime))],
    ['Directory', cwd && [asCode(cwd), branch && [' (', asCode(branch), ')']]],
    ['Transcript', files[0] && asIdentifier(files[0].path)],
  );
}
