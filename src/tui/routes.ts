import type { SearchMatch } from '../analysis/search/matches.ts';
import type { Call, Position, Session } from '../calls/model.ts';
import type { Blocks, Citation } from '../document/blocks.ts';
import type { KeyAction } from './keys.ts';

/** The subject of the selected row or of a page. It determines what can be copied and opened. */
export interface RowSubject {
  call?: Call;
  /** The position of a record that is not a call. */
  position?: Position;
  session?: Session;
  /** A line in a file that is not a transcript. */
  citation?: Citation;
  /** Returns the text of a message. */
  getText?(): string | undefined;
}

/** The list from which a call was opened, in display order. `selectCall` moves that list's selection. */
export interface CallListContext {
  calls: readonly Call[];
  selectCall(call: Call): void;
}

/** A screen and its parameters. The tab bar displays `name`. */
export type Route =
  | { name: 'Calls'; subset?: { title: string; calls: readonly Call[] } }
  | { name: 'Call'; call: Call; listContext?: CallListContext }
  | { name: 'Raw'; position: Call | Position }
  | { name: 'Session'; session: Session; target?: Call | SearchMatch; query?: string }
  | { name: 'Files'; calls: readonly Call[] }
  | { name: 'Message' | 'Notice' | 'Details' | 'Answer'; title: string; blocks: Blocks; subject?: RowSubject }
  | { name: 'Help'; screen: string; actions: KeyAction[] }
  | { name: 'Sessions' | 'Timeouts' | 'Hooks' | 'Risks' | 'Coverage' };

export const TAB_ROUTES: Route[] = [
  { name: 'Calls' },
  { name: 'Sessions' },
  { name: 'Timeouts' },
  { name: 'Hooks' },
  { name: 'Risks' },
];
