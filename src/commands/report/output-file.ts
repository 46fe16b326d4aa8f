import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  openSync,
  readSync,
  renameSync,
  type Stats,
  statSync,
} from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { SafeText } from '../../document/safe-text.ts';
import { describeFileError } from '../../history/scan/problem.ts';
import { chunkLines } from '../../util/chunk-lines.ts';
import { replaceFile } from '../../util/replace-file.ts';
import { resolveSymlinks } from '../../util/resolve-symlinks.ts';
import { CommandError } from '../io.ts';

/**
 * Matches the names of transcripts and settings files. They must not be overwritten even if they are not inputs, such
 * as transcripts that `--since` excluded and settings that were not loaded.
 */
const PROTECTED_NAME_PATTERN = /\.(?:jsonl|ndjson|json|gz)(?:$|[.~ ])/i;
/** Matches file descriptor paths, which can refer to a regular file that the shell opened in append mode. */
const FILE_DESCRIPTOR_PATH_PATTERN = /^\/dev\/(?:stdout$|stderr$|fd\/)/;
/** These patterns match the start of a Markdown report and of an HTML report. They must keep matching older reports. */
const REPORT_HEADER_PATTERNS = [
  /^# (?:(?:Ungated|Selected) calls in Claude Code|Claude Code incident report.*)\s+Written by ungated \d/,
  /^<!doctype html>.*?<\/style>.{0,100}<header><h1>(?:(?:Ungated|Selected) calls in Claude Code|Claude Code incident report[^<]*)<\/h1><p class="note">Written by ungated \d/s,
];
/** The header of an HTML report follows its style sheet, which takes a few kilobytes. */
const MAX_HEADER_BYTES = 1 << 16;
const WRITE_CHUNK_LENGTH = 1 << 20;

/** The file that `--output` names. It is replaced atomically, if it is empty or a report, and only its owner can read it. */
export class OutputFile {
  private readonly existingStats: Stats | undefined;
  /** `path` with symbolic links resolved. */
  private readonly targetPath: string;
  /** Whether `path` is a device, pipe or file descriptor, which cannot be replaced and is appended to instead. */
  private readonly isStream: boolean;
  readonly path: string;

  /** Throws if `path` is known to be unwritable, so that the command fails before a long scan. */
  constructor(path: string) {
    this.path = path;
    try {
      this.existingStats = statSync(path, { throwIfNoEntry: false });
      if (this.existingStats) accessSync(path, constants.W_OK);
      this.isStream =
        this.existingStats !== undefined && (!this.existingStats.isFile() || FILE_DESCRIPTOR_PATH_PATTERN.test(path));
      this.targetPath = this.isStream ? path : resolveSymlinks(path);
      if (!this.isStream) {
        accessSync(dirname(this.targetPath), constants.W_OK);
        assertReplaceable(this.targetPath);
      }
    } catch (error) {
      throw this.createWriteError(describeFileError(error));
    }
    if (this.existingStats?.isDirectory() || /[/\\]$/.test(path))
      throw this.createWriteError('it is a directory; name a file in it');
    if (this.existingStats?.isBlockDevice()) throw this.createWriteError('it is a block device; name a file');
    if (
      this.existingStats?.isFile() &&
      PROTECTED_NAME_PATTERN.test(this.targetPath.slice(dirname(this.targetPath).length))
    )
      throw this.createWriteError('it exists, and is named like a transcript or a settings file; choose another name');
  }

  /** Throws if the output file has the same inode as one of `inputs`, which are paths or file descriptors. */
  assertNotInput(inputs: (string | number)[]): void {
    const { existingStats } = this;
    if (!existingStats?.isFile()) return;
    const isSameFile = (input: string | number) => {
      try {
        const { dev, ino } = typeof input === 'number' ? fstatSync(input) : statSync(input);
        return dev === existingStats.dev && ino === existingStats.ino;
      } catch {
        return false;
      }
    };
    if (inputs.some(isSameFile)) throw this.createWriteError('the report is made from that file; choose another name');
  }

  async write(lines: Iterable<SafeText>): Promise<void> {
    try {
      if (!this.isStream)
        return await replaceFile(
          this.targetPath,
          0o600,
          (temporaryFile) => writeLines(temporaryFile, lines),
          (temporaryPath, targetPath) => {
            // Another program may have written the file during the scan.
            assertReplaceable(targetPath);
            renameSync(temporaryPath, targetPath);
          },
        );
      const fileHandle = await open(this.path, 'a');
      await writeLines(fileHandle, lines).finally(() => fileHandle.close());
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EPIPE') return;
      throw this.createWriteError(
        `${describeFileError(error)}${this.existingStats && !this.isStream ? '; the earlier file is unchanged' : ''}`,
      );
    }
  }

  private createWriteError(reason: string): CommandError {
    return new CommandError(`cannot write ${this.path}: ${reason}`);
  }
}

/** Throws unless the file at `path` is absent, empty or an earlier report. */
function assertReplaceable(path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return;
  const buffer = Buffer.alloc(MAX_HEADER_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    const header = buffer.toString('utf8', 0, readSync(descriptor, buffer));
    if (!REPORT_HEADER_PATTERNS.some((pattern) => pattern.test(header)))
      throw new Error('it exists and is not an ungated report; choose another name, or delete it first');
  } finally {
    closeSync(descriptor);
  }
}

async function writeLines(file: FileHandle, lines: Iterable<SafeText>): Promise<void> {
  for (const chunk of chunkLines(lines, WRITE_CHUNK_LENGTH)) await file.writeFile(chunk);
}
