import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { asCode, createList, createSection, createSentence, createTable } from '../../src/document/blocks.ts';
import { renderMarkdown } from '../../src/document/markdown/markdown.ts';
import { DocumentView } from '../../src/document/view.ts';
import { runUngated } from '../support/ungated.ts';
import { createInjectionDirectory, INJECTION_STRINGS } from './injection-fixtures.ts';

// These are the most permissive options: raw HTML and automatic links are both enabled.
const renderer = new MarkdownIt({ html: true, linkify: true });
const parseTokens = (text) => renderer.parse(text, {}).flatMap((token) => token.children ?? token);
const listTokenTypes = (text) => renderer.parse(text, {}).map(({ type }) => type);
const generateReport = (text) => runUngated(['report', '.'], { cwd: createInjectionDirectory(text) }).stdout;

test.each(INJECTION_STRINGS)('%j is not interpreted as markup and does not change the document structure', (text) => {
  const report = generateReport(text);
  const markupTokenPattern = /^(?:html_|link_|image|em_|s_|hr|blockquote|code_block|\w+break)/;
  expect(parseTokens(report).filter(({ type }) => markupTokenPattern.test(type))).toEqual([]);
  expect(listTokenTypes(report)).toEqual(listTokenTypes(generateReport('harmless')));
  expect(report).not.toMatch(/(?!\n)[\p{Cc}\u2028\u202e\u2066]/u);
});

test('any text round-trips through a paragraph, a table cell and a code span', () => {
  const fragmentArbitrary = fc.constantFrom(
    ...'\\`|*_[]()<>!#&-+.: 1a~=',
    '``',
    'www.a.com',
    'http://a',
    '<b>',
    '&amp;',
    '1. ',
  );
  const textArbitrary = fc.array(fragmentArbitrary, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(''));
  const removeSpaces = (text) => text.replaceAll(' ', '');
  fc.assert(
    fc.property(textArbitrary, (text) => {
      const blocks = [
        createSentence(text),
        createList([[text, ' x']]),
        createTable(
          [text],
          [
            { title: 'A', getCell: () => text },
            { title: 'B', getCell: () => asCode(text) },
          ],
        ),
      ];
      const lines = renderMarkdown(
        { title: 'T', subtitle: 'S', blocks: createSection('H', blocks) },
        new DocumentView({}),
      );
      const tokens = parseTokens([...lines].join('\n'));
      expect(tokens.filter(({ type }) => /^(?:html_|link_|image|em_|strong)/.test(type))).toEqual([]);
      expect(removeSpaces(tokens.map(({ content }) => content).join(''))).toBe(
        removeSpaces(`TSH${text}${text}xAB${text}${text}`),
      );
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('the timeline is rendered as ASCII in a fenced code block', () => {
  const fence = parseTokens(runUngated(['report', 'samples/projects']).stdout).find(({ type }) => type === 'fence');
  expect(fence.content).toMatch(/^[ -~\n]+$/);
  expect(fence.content.match(/^\|.{60}\| /gm)).toHaveLength(6);
});
