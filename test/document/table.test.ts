import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { createTable } from '../../src/document/blocks.ts';
import { keepFirstRows } from '../../src/document/folding.ts';
import { sanitizeLine } from '../../src/document/safe-text.ts';
import { renderTerminal } from '../../src/document/terminal/terminal.ts';
import { measureWidth, truncateEnd, wrapText } from '../../src/document/terminal/width.ts';
import { DocumentView } from '../../src/document/view.ts';
import { buildCallTable } from '../../src/views/calls/call-table.ts';
import { SEEDED_RUN_OPTIONS } from '../support/arbitrary-session.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../support/transcript.ts';

const lineArbitrary = fc
  .array(fc.oneof(fc.constantFrom(' ', '拒否', '👩‍👩‍👧', 'é', '…', '\x1b'), fc.string({ unit: 'grapheme' })))
  .map((parts) => sanitizeLine(parts.join('')));

test('text is measured, truncated and wrapped by its width in columns', () =>
  fc.assert(
    fc.property(lineArbitrary, fc.integer({ min: 4, max: 30 }), (line, width) => {
      expect(measureWidth(line)).toBe(stringWidth(line));
      const lines = wrapText(line, width);
      expect(Math.max(...[truncateEnd(line, width), ...lines].map(measureWidth))).toBeLessThanOrEqual(width);
      expect(lines.join('').replaceAll(' ', '')).toBe(line.replaceAll(' ', ''));
    }),
    SEEDED_RUN_OPTIONS,
  ));

test('a standalone character has the width that string-width returns', () => {
  const characters = Array.from({ length: 0x4000 }, (_, index) =>
    String.fromCodePoint(index < 0x3400 ? 0xa1 + index : 0x1bc00 + index),
  );
  expect(
    characters.map(sanitizeLine).filter((character) => measureWidth(character) !== stringWidth(character)),
  ).toEqual([]);
});

test('the end of a padded command and the exit code stay visible at each terminal width', async () => {
  const builder = createSessionBuilder();
  const { calls, evidence } = await scanFiles(
    toJsonLines(
      builder.createCall('a', 'Bash', { command: `ls${' '.repeat(300)}; rm -rf /x` }),
      builder.createExitNotice('a', 127),
      builder.createResult('a'),
    ),
  );
  for (const width of [60, 80, 120]) {
    const text = [
      ...renderTerminal(buildCallTable(calls, evidence), new DocumentView({}), { width, isColorEnabled: false }),
    ].join('\n');
    expect([text.includes('ls [300 blanks] ; rm -rf /x'), text.includes('(exit 127)')]).toEqual([true, true]);
  }
});

test.each([40, 80, 120, 200])('the call table fits a terminal of %i columns', async (width) => {
  const builder = createSessionBuilder({ cwd: '/home/dev/お店' });
  const { calls, evidence } = await scanFiles(
    toJsonLines(
      builder.createCall('a', 'Bash', { command: `git push ${'拒否🚫'.repeat(90)}` }),
      builder.createTimeoutNotice('a'),
      builder.createResult('a'),
    ),
  );
  const lines = [
    ...renderTerminal(buildCallTable(calls, evidence), new DocumentView({}), { width, isColorEnabled: false }),
  ];
  expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
  expect(lines.join('\n')).toContain('git push 拒否');
});

test.each([' '.repeat(19), '\u2800'.repeat(300), ' \u200d'.repeat(200), ' && true'])(
  'padding with %j keeps the end of the command visible',
  async (padding) => {
    const builder = createSessionBuilder();
    const command = `ls${`${padding}:`.repeat(40)}; rm -rf /x`;
    const { calls, evidence } = await scanFiles(
      toJsonLines(
        builder.createCall('a', 'Bash', { command }),
        builder.createExitNotice('a'),
        builder.createResult('a'),
      ),
    );
    expect(
      [...renderTerminal(buildCallTable(calls, evidence), new DocumentView({}), { width: 80 })].join('\n'),
    ).toContain('rm -rf /x');
  },
);

test('a call with two failed hooks takes one line at 120 columns, and a pipe gets both names', async () => {
  const builder = createSessionBuilder();
  const { calls, evidence } = await scanFiles(
    toJsonLines(
      builder.createCall('a', 'Bash', { command: 'git commit -m "Round the cart totals"' }),
      builder.createTimeoutNotice('a', { command: '/hooks/validate-commit.sh' }),
      builder.createTimeoutNotice('a', { command: '/hooks/validate-workflow-state.sh' }),
      builder.createResult('a'),
    ),
  );
  const renderLines = (width) =>
    [...renderTerminal(buildCallTable(calls, evidence), new DocumentView({}), { width })].join('\n').trim().split('\n');
  expect(renderLines(120)).toEqual([expect.any(String), expect.stringContaining('validate-commit.sh +1 more')]);
  expect(renderLines(Infinity)[1]).toContain('validate-commit.sh, validate-workflow-state.sh');
});

test.each([false, true])('a column with values only in folded rows follows isExpanded: %s', (isExpanded) => {
  const columns = [
    { title: 'Index', getCell: String },
    { title: 'Risk', getCell: (index) => index === 3 && 'high' },
  ];
  const table = createTable([1, 2, 3], columns, { foldItems: keepFirstRows(1, 'row') });
  const text = [...renderTerminal(table, new DocumentView({ expandsFolds: isExpanded }), { width: 80 })].join('\n');
  expect(text.includes('RISK')).toBe(isExpanded);
});
