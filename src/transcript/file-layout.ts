import { findCompressionName } from './compression.ts';
import type { ReadBytes } from './frame-records.ts';

/** The format of a file. Only the `lines` layout can be read from an arbitrary offset. */
export type FileLayout = 'lines' | 'document' | 'utf-16' | 'compressed';

export const HEAD_BYTES = 4096;
const SEARCH_CHUNK_BYTES = 1 << 18;

/** The pattern that matches the start of each other agent's log. A space stands for optional whitespace. */
const OTHER_AGENT_LOG_PATTERNS = Object.entries({
  Codex: '"timestamp": "[^"]*", "type": "session_meta", "payload"',
  pi: '"type": "session", "version": \\d+, "id"',
  Cursor: '"role": "\\w+", "message": \\{ "content"',
  OpenCode: '"info": \\{ "id": "ses_',
  'Gemini CLI': '"sessionId": "[^"]*", "projectHash"',
  'Factory Droid': '"type": "session_start", "id": "[^"]*", "title"',
  'Copilot CLI': '"type": "session\\.start", "data"',
}).map(([agentName, source]) => ({ agentName, pattern: new RegExp(`^ \\{ ${source}`.replaceAll(' ', '\\s*')) }));
const CLAUDE_CODE_KEY_PATTERN = /"(?:isSidechain|userType|leafUuid|session_id)":/;
/**
 * Matches a tool call, including one that a wrapper embedded in a JSON or CSV string, and one with the color codes of
 * `jq -C`. It also matches telemetry, which contains calls too.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: an ANSI color code starts with the ESC control character
const TOOL_CALL_PATTERN = /"type\\*"[\s"\x1b[\d;m]{0,40}:[\s"\\\x1b[\d;m]{0,40}"tool_use\\*"|"resourceLogs\\*"\s*:/;

/** Detects the layout of a file from `head`, its first bytes. */
export function detectFileLayout(head: Buffer): FileLayout {
  if (head[0] === 0x7b && head[1] === 0x22) return 'lines';
  if (findCompressionName(head)) return 'compressed';
  if (head.length > 1 && [0xfffe, 0xfeff].includes(head.readUInt16BE())) return 'utf-16';
  return /^\s*(?:\[\s*(?:\{|\]\s*$)|\{[ \t]*\r?\n)/.test(head.toString('utf8', 0, HEAD_BYTES)) ? 'document' : 'lines';
}

export function readByteRange(readBytes: ReadBytes, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readBytes(bytes, 0, length, position));
}

/**
 * Returns the name of the other agent whose log a file is, if any. Checks both `head` and the last bytes of the file,
 * because a Claude Code transcript may have been appended.
 */
export function findOtherAgentName(head: Buffer, readBytes: ReadBytes, fileSize: number): string | undefined {
  const prefix = head.toString('latin1', 0, 200);
  const agentName = OTHER_AGENT_LOG_PATTERNS.find(({ pattern }) => pattern.test(prefix))?.agentName;
  if (!agentName) return undefined;
  const tail = readByteRange(readBytes, Math.max(0, fileSize - HEAD_BYTES), HEAD_BYTES).toString('latin1');
  return CLAUDE_CODE_KEY_PATTERN.test(tail) ? undefined : agentName;
}

/** Returns whether a file with an unrecognized name should be read, or rejected with an error, rather than skipped. */
export function mayContainCalls(readBytes: ReadBytes, startOffset: number, endOffset: number): boolean {
  const head = readByteRange(readBytes, 0, HEAD_BYTES);
  const layout = detectFileLayout(head);
  // Many unrelated file types, such as `.docx` and `.jar`, are zip archives.
  if (layout === 'utf-16' || (layout === 'compressed' && findCompressionName(head) !== 'zip')) return true;
  const isBinary = head.includes(0) && !CLAUDE_CODE_KEY_PATTERN.test(head.toString('latin1'));
  return !isBinary && containsCalls(readBytes, startOffset, endOffset);
}

export function containsCalls(readBytes: ReadBytes, startOffset: number, endOffset: number): boolean {
  const overlapBytes = 100;
  for (let offset = Math.max(0, startOffset - overlapBytes); offset < endOffset; offset += SEARCH_CHUNK_BYTES) {
    if (
      TOOL_CALL_PATTERN.test(
        readByteRange(readBytes, offset, Math.min(SEARCH_CHUNK_BYTES + overlapBytes, endOffset - offset)).toString(
          'latin1',
        ),
      )
    )
      return true;
  }
  return false;
}

export function hasTelemetryPrefix(readBytes: ReadBytes): boolean {
  return /^\W{0,20}resource(?:Logs|Metrics|Spans)"/.test(readByteRange(readBytes, 0, 40).toString('latin1'));
}
