import type { TranscriptFile } from '../../calls/model.ts';
import type { FileLayout } from '../../transcript/file-layout.ts';
import type { PassageMatch } from '../../transcript/match-passages.ts';
import { EMPTY_LIST } from '../../util/lists.ts';
import type { ByteSource } from './byte-source.ts';
import type { FileMetadata } from './find-files.ts';

/** The data retained for each scanned file. There can be 100,000 files, so temporary state is in `FileReadState`. */
export interface ScannedFile extends TranscriptFile {
  metadata: FileMetadata;
  byteSource: ByteSource;
  /** The uncompressed size at the last poll. */
  sizeBytes: number;
  /** The numbers of lines and records that have been read. */
  lineCount: number;
  recordCount: number;
  layout: FileLayout;
  /** The passages that match `ScanOptions.passageQuery`. */
  passageMatches: readonly PassageMatch[];
  /** The offsets of the records with a call that may match `ScanOptions.inputPattern`, in ascending order. */
  inputMatchOffsets: readonly number[];
}

export function createScannedFile(metadata: FileMetadata, coworkDirectories?: readonly string[]): ScannedFile {
  const { path, source } = metadata;
  const isCowork = coworkDirectories?.includes(source) || undefined;
  return {
    path,
    source,
    metadata,
    byteSource: metadata,
    sizeBytes: 0,
    lineCount: 0,
    layout: 'lines',
    recordCount: 0,
    passageMatches: EMPTY_LIST,
    inputMatchOffsets: EMPTY_LIST,
    isTelemetryOnly: undefined,
    userDirectory: isCowork && source,
    isCowork,
  };
}
