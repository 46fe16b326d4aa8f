import { Redactor } from '../document/redact/redactor.ts';
import { escapeWorkflowCommands, type SafeText, sanitizeLine, sanitizeMultilineText } from '../document/safe-text.ts';
import { wrapText } from '../document/terminal/width.ts';
import { chunkLines } from '../util/chunk-lines.ts';

/** The streams, environment and working directory of the process that runs a command. */
export interface Io {
  readonly stdin: NodeJS.ReadStream;
  readonly stdout: NodeJS.WriteStream;
  readonly stderr: NodeJS.WriteStream;
  readonly env: Record<string, string | undefined>;
  cwd(): string;
  /** Redacts all printed text. It is undefined with `--no-redact`. */
  readonly redactor: Redactor | undefined;
}

export const EXIT_CODES = { success: 0, checkFailed: 1, error: 2 } as const;

/** A usage error or another expected failure of a command. Only its message is printed, without a stack trace. */
export class CommandError extends Error {}

/**
 * Creates the `Io` for `process`. The streams and the redactor are created on first use, because opening stdin is slow
 * and rarely needed.
 */
export function createIo(process: Omit<Io, 'redactor'>, shouldRedact: boolean): Io {
  let redactor: Redactor | undefined;
  return {
    get stdin() {
      return process.stdin;
    },
    get stdout() {
      return process.stdout;
    },
    get stderr() {
      return process.stderr;
    },
    env: process.env,
    cwd() {
      try {
        return process.cwd();
      } catch {
        // The working directory was deleted, for example by `git worktree remove`. Absolute paths still work.
        return process.env.PWD ?? '/';
      }
    },
    get redactor() {
      if (shouldRedact) redactor ??= new Redactor(process.env);
      return redactor;
    },
  };
}

/** V8 treats a string of 128 KB as a large object, which moves to the old generation if it survives one collection. */
const WRITE_CHUNK_LENGTH = 1 << 15;

/** Writes `lines` to stdout with backpressure. Resolves to false if stdout was closed. */
export async function printLines(io: Io, lines: Iterable<SafeText>): Promise<boolean> {
  for (const chunk of chunkLines(lines, WRITE_CHUNK_LENGTH)) if (!(await writeChunk(io.stdout, chunk))) return false;
  return true;
}

/** Writes `text` to `stream`. Resolves to false if the pipe is closed or the stream is destroyed. */
function writeChunk(stream: NodeJS.WriteStream, text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    suppressErrorEvents(stream).write(text, (error?: NodeJS.ErrnoException | null) => {
      if (!error || error.code === 'EPIPE' || error.code === 'ERR_STREAM_DESTROYED') resolve(!error);
      else reject(error);
    });
  });
}

const WARNING_INDENT = '  ';
/** Matches the path of a transcript or settings file, which can contain spaces. */
const FILE_PATH_PATTERN = /(?<=^| )(?:[A-Z]:\\|[~.]{0,2}\/)[^,;:]{1,500}?\.jsonl?\b/g;

/** Wraps `line` at spaces to `width` columns, with a hanging indent. A path is never split. */
function wrapWarning(line: string, width: number): string {
  const protectedLine = line.replace(FILE_PATH_PATTERN, (path) => path.replaceAll(' ', '\xa0'));
  return wrapText(protectedLine, width - WARNING_INDENT.length, true)
    .join(`\n${WARNING_INDENT}`)
    .replaceAll('\xa0', ' ');
}

/**
 * Prints `message` on stderr, as one line unless a terminal needs it wrapped. It may hold untrusted text. It is redacted
 * before it is escaped, since escaping the line breaks of a secret would hide it from the redactor.
 */
export function printWarning({ stderr, redactor }: Io, message: string): void {
  const line = `ungated: ${escapeWorkflowCommands(sanitizeLine(redactor?.redactAllSecrets(message) ?? message))}`;
  const text = stderr.isTTY ? escapeWorkflowCommands(wrapWarning(line, stderr.columns || 80)) : line;
  suppressErrorEvents(stderr).write(`${text}\n`);
}

/** Prints `message` on stderr as `printWarning` does, but keeps its line breaks. */
export function printError(io: Io, message: string): void {
  suppressErrorEvents(io.stderr).write(`ungated: ${sanitizeMessage(io, message)}\n`);
}

/** Returns `message` with secrets redacted, and with control characters and workflow commands escaped. */
export function sanitizeMessage({ redactor }: Pick<Io, 'redactor'>, message: string): SafeText {
  return escapeWorkflowCommands(sanitizeMultilineText(redactor ? redactor.redactAllSecrets(message) : message));
}

/**
 * Adds a no-op `error` listener to `stream`, once. A failed write also emits that event, which would terminate the
 * process with a stack trace if it had no listener.
 */
function suppressErrorEvents(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.listeners('error').includes(ignoreError) ? stream : stream.on('error', ignoreError);
}

function ignoreError(): void {}
