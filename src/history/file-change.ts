import type { Call } from '../calls/model.ts';

/** What a call did to a `--file` path, and the evidence for it. */
export interface FileChange {
  /** `changed` means that a command's output lists the file, which does not show the kind of change. */
  action: 'edited' | 'written' | 'restored' | 'moved' | 'deleted' | 'changed';
  /**
   * `path` means that the input names the requested path, and `child` that it names a path below it. `output` means that
   * the result names either. `directory` and `pattern` mean that the changed path only includes the requested one.
   */
  matchedBy: 'path' | 'child' | 'output' | 'directory' | 'pattern';
  /** The file, directory or pattern that the call changed. */
  path: string;
  /** The simple command that made the change. It is undefined if a tool changed the file directly. */
  commandText?: string;
}

/** Whether a call made its change. `stopped` means that the call did not run. */
export type FileChangeCertainty = 'certain' | 'possible' | 'stopped';

/** Returns whether `change` is of a directory or pattern, so the requested file may not have existed. */
export const isIndirectChange = ({ matchedBy }: FileChange): boolean =>
  matchedBy === 'directory' || matchedBy === 'pattern';

/** Returns whether `call` made `change`. A command line that failed may have ended before the command that makes it. */
export function getChangeCertainty(call: Call, change: FileChange): FileChangeCertainty {
  if (call.outcome === 'stopped') return 'stopped';
  if (change.matchedBy === 'output') return 'certain';
  const mayBeIncomplete = call.outcome === 'unknown' || call.resultStatus?.kind === 'tool-failed';
  return mayBeIncomplete || isIndirectChange(change) ? 'possible' : 'certain';
}
