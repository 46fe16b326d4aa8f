/** The maximum number of lines that are examined after a line. It keeps the analysis linear in a script's length. */
const MAX_BLOCK_LINE_COUNT = 200;

/** Returns the indentation width of `line`. A blank line belongs to any block, so its width is infinite. */
export const getIndentation = (line = ''): number => (line.trim() ? line.length - line.trimStart().length : Infinity);

/** Returns the lines after `lines[lineIndex]`, up to the first whose indentation is less than `minIndentation`. */
export function listBlockLines(lines: string[], lineIndex: number, minIndentation: number): string[] {
  const followingLines = lines.slice(lineIndex + 1, lineIndex + 1 + MAX_BLOCK_LINE_COUNT);
  const endIndex = followingLines.findIndex((line) => getIndentation(line) < minIndentation);
  return endIndex < 0 ? followingLines : followingLines.slice(0, endIndex);
}
