import { type Blocks, createSentence, type Document, type TextStyle } from '../blocks.ts';
import { escapeWorkflowCommands, type SafeText } from '../safe-text.ts';
import type { DocumentView } from '../view.ts';
import { layOutBlocks } from './block-layout.ts';
import type { LayoutOptions, LineSegment } from './line.ts';

/** The width and colour support of an output stream. */
export interface TerminalOptions extends LayoutOptions {
  isColorEnabled: boolean;
  /** The number of rows of the screen. It is unset for a pipe. */
  height?: number;
}

/**
 * The start and end codes of each style. They use only the terminal's palette, which its theme keeps readable on light
 * and dark backgrounds.
 */
const SGR_CODES: Record<Exclude<TextStyle, 'plain'>, [string, string]> = {
  strong: ['1', '22'],
  dim: ['2', '22'],
  bad: ['1;31', '22;39'],
  warning: ['35', '39'],
  unsure: ['35', '39'],
  good: ['32', '39'],
  accent: ['36', '39'],
};

const colorizeSegment = ({ text, style }: LineSegment) =>
  style === 'plain' ? text : `\x1b[${SGR_CODES[style][0]}m${text}\x1b[${SGR_CODES[style][1]}m`;

export function* renderTerminal(blocks: Blocks, view: DocumentView, options: TerminalOptions): Generator<SafeText> {
  for (const line of layOutBlocks(blocks, view, options)) {
    let text = '';
    for (const segment of line) text += options.isColorEnabled ? colorizeSegment(segment) : segment.text;
    yield escapeWorkflowCommands(text);
  }
}

/** Renders the blocks of `document`, followed by its `recap` if they do not fit `options.height`. */
export function* renderTerminalDocument(
  { blocks, recap, splitsCodeWords }: Document,
  view: DocumentView,
  options: TerminalOptions,
): Generator<SafeText> {
  let lineCount = 0;
  for (const line of renderTerminal(blocks, view, {
    ...options,
    splitsCodeWords: splitsCodeWords && !view.isExpanded,
  })) {
    lineCount++;
    yield line;
  }
  if (!recap || !options.height || lineCount < options.height) return;
  yield escapeWorkflowCommands('');
  yield* renderTerminal(createSentence(recap), view, options);
}

export function getTerminalOptions(
  stream: { isTTY?: boolean; columns?: number; rows?: number },
  env: Record<string, string | undefined>,
): TerminalOptions {
  const isColorForced = env.FORCE_COLOR === undefined ? undefined : !['0', 'false'].includes(env.FORCE_COLOR);
  return {
    width: stream.isTTY ? stream.columns || 80 : Number.POSITIVE_INFINITY,
    height: stream.isTTY ? stream.rows : undefined,
    allowsOverflow: true,
    isColorEnabled: !env.NO_COLOR && (isColorForced ?? (stream.isTTY === true && env.TERM !== 'dumb')),
  };
}
