import { FileStore } from '../../calls/store/file-store.ts';
import type { RecordStore } from '../../calls/store/record-store.ts';
import type { Compression } from '../../transcript/compression.ts';
import { hashText } from '../../transcript/hash.ts';
import type { RecordSearchSummary } from '../../transcript/search-records.ts';
import { EMPTY_LIST } from '../../util/lists.ts';
import { readByteSource } from './byte-source.ts';
import { DeletedHistoryDetector } from './deleted-history.ts';
import { FileChain } from './file-chain.ts';
import { type FileMetadata, hasTranscriptName } from './find-files.ts';
import type { PathProblem } from './problem.ts';
import type { ScannedFile } from './scanned-file.ts';

/** The number of trailing bytes to hash, which is enough to include the last record's id and timestamp. */
const TAIL_HASH_BYTES = 1024;

const WRAPPED_CALLS_MESSAGE =
  'it contains tool calls, but not in the format of a Claude Code transcript; if a log wrapper encloses each line, extract the lines first (for Docker, with docker logs)';

const EMPTY_TELEMETRY_MESSAGE =
  "it is OpenTelemetry data, but no whole line of up to 16 MB holds Claude Code's log events";

const UNKNOWN_ZSTD_CONTENT_MESSAGE =
  'it is zstd data that holds no transcript and no JSON telemetry; if a Collector wrote it, set format: json in its file exporter';

/** The read progress and errors of one file. */
export class FileReadState {
  offset = 0;
  failureReason: string | undefined;
  /** The format from which the file was decompressed. */
  compression: Compression | undefined;
  /** The kind of content that the file contains instead of transcript records. */
  contentKind: 'other-agent' | 'wrapped-calls' | 'empty-telemetry' | undefined;
  /** The offset up to which the file was searched for a call without a match. */
  searchedOffset = 0;
  /** The agent that wrote the file, if the user named the file and it has no transcript record. */
  private otherAgentName: string | undefined;
  private chain: FileChain | undefined;
  private deletedHistory: DeletedHistoryDetector | undefined;
  private fileStore: FileStore | undefined;
  private previousMetadata: FileMetadata | undefined;
  private tailHash: number | undefined;
  readonly file: ScannedFile;

  constructor(file: ScannedFile) {
    this.file = file;
  }

  getFileStore(store: RecordStore): FileStore {
    this.fileStore ??= new FileStore(store, this.file);
    return this.fileStore;
  }

  /** Updates the state from the `summary` of the file's next range. */
  applySummary(
    summary: RecordSearchSummary & {
      hasWrappedCalls: boolean;
      isEmptyTelemetry: boolean;
      otherAgentName?: string | undefined;
    },
  ): void {
    const { lineCount, chain, passageMatches, inputMatchOffsets } = summary;
    if (passageMatches) {
      for (const match of passageMatches) match.line += this.file.lineCount;
      this.file.passageMatches = this.file.passageMatches.concat(passageMatches);
    }
    if (inputMatchOffsets) this.file.inputMatchOffsets = this.file.inputMatchOffsets.concat(inputMatchOffsets);
    if (chain.uuids.length + chain.orphans.length + chain.firstUnlinkedLine > 0 || chain.hasUnlinkedNotice) {
      this.chain ??= new FileChain();
      this.chain.addSegment(chain, this.file.lineCount);
    }
    this.deletedHistory ??= new DeletedHistoryDetector();
    this.deletedHistory.addRange(summary, this.file.lineCount);
    this.file.lineCount += lineCount;
    this.file.recordCount += summary.recordCount;
    this.file.layout = summary.layout;
    this.otherAgentName ??= summary.otherAgentName;
    if (summary.isOtherAgent) this.contentKind = 'other-agent';
    else if (summary.isEmptyTelemetry) this.contentKind = 'empty-telemetry';
    else if (summary.hasWrappedCalls) this.contentKind = 'wrapped-calls';
    // A range in which no line starts does not advance `offset`, since it may be inside a partially written line.
    if (lineCount > 0 || summary.layout === 'document') this.offset = summary.end;
    if (summary.isTruncated) this.failureReason ??= 'it shrank while it was being read';
  }

  /** Reports to the store whether the file was filtered. Call it after all available bytes have been read. */
  reportFiltering(): void {
    if (this.chain)
      this.fileStore?.setFilteringEvidence(
        this.deletedHistory?.evidence ?? this.chain.findFilteringEvidence(this.fileStore.damage),
      );
  }

  /** Returns whether a compressed file has changed since it was decompressed, but not since the previous poll. */
  hasStableChange(metadata: FileMetadata): boolean {
    const hasSameMetadata = (otherMetadata?: FileMetadata) =>
      otherMetadata?.sizeBytes === metadata.sizeBytes &&
      otherMetadata.changedAtMs === metadata.changedAtMs &&
      otherMetadata.inode === metadata.inode;
    const isStable = hasSameMetadata(this.previousMetadata);
    this.previousMetadata = metadata;
    return isStable && metadata.sizeBytes > 0 && !hasSameMetadata(this.file.metadata);
  }

  /** Adopts `metadata.path` if that file has the same tail hash. Returns whether the file was renamed. */
  renameTo(metadata: FileMetadata): boolean {
    if (!metadata.isStream && this.tailHash !== this.computeTailHash(metadata)) return false;
    this.file.path = metadata.path;
    if (!metadata.isStream) this.file.byteSource = metadata;
    return true;
  }

  /** Stores a hash of the last bytes read, so that `wasRewritten` can distinguish an append from a rewrite. */
  saveTailHash(): void {
    this.tailHash = this.computeTailHash();
  }

  wasRewritten(): boolean {
    return this.tailHash !== undefined && this.tailHash !== this.computeTailHash();
  }

  private computeTailHash(byteSource = this.file.byteSource): number | undefined {
    const bytes = Buffer.alloc(Math.min(this.offset, TAIL_HASH_BYTES));
    try {
      readByteSource(byteSource, (readBytes) => readBytes(bytes, 0, bytes.length, this.offset - bytes.length));
      return hashText(bytes.toString('latin1'));
    } catch {
      // The next read of the file will also fail, and will report the error.
      return undefined;
    }
  }

  /** Resets the state so that the file is read again from offset 0. The store deduplicates repeated records. */
  resetState(): void {
    this.offset = this.file.lineCount = this.searchedOffset = 0;
    this.failureReason = this.contentKind = this.otherAgentName = undefined;
    this.file.passageMatches = this.file.inputMatchOffsets = EMPTY_LIST;
    this.deletedHistory = undefined;
    this.fileStore = this.chain = undefined;
  }

  /** Returns the file's problem, if any, after it has been read. A transcript that is still empty has no problem. */
  findProblem(): PathProblem | undefined {
    const { failureReason } = this;
    const { path, metadata } = this.file;
    const isTranscriptExpected = metadata.isNamed || hasTranscriptName(path);
    if (failureReason)
      return {
        path,
        kind: isTranscriptExpected || this.file.recordCount > 0 ? 'unreadable' : 'ignored',
        reason: failureReason,
      };
    const hasWrappedCalls = this.contentKind === 'wrapped-calls';
    const isZstd = this.compression !== undefined && this.compression !== 'gzip';
    if (isZstd && this.file.recordCount === 0 && this.file.sizeBytes > 0 && !this.contentKind)
      return { path, kind: metadata.isNamed ? 'unreadable' : 'ignored', reason: UNKNOWN_ZSTD_CONTENT_MESSAGE };
    if (
      this.file.recordCount > 0 ||
      !(isTranscriptExpected || hasWrappedCalls) ||
      (this.offset === 0 && !metadata.isNamed)
    )
      return undefined;
    if (this.otherAgentName) {
      const reason = `it is a log of ${this.otherAgentName}, and ungated reads only Claude Code transcripts`;
      return { path, kind: metadata.isNamed ? 'unreadable' : 'ignored', reason };
    }
    const defaultReason = this.file.sizeBytes === 0 ? 'it is empty' : 'not a Claude Code transcript';
    const reason = hasWrappedCalls
      ? WRAPPED_CALLS_MESSAGE
      : this.contentKind === 'empty-telemetry'
        ? EMPTY_TELEMETRY_MESSAGE
        : defaultReason;
    return { path, kind: metadata.isNamed ? 'unreadable' : 'ignored', reason };
  }
}
