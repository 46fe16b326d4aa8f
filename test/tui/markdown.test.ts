import { expect, test } from 'vitest';
import { DocumentView } from '../../src/document/view.ts';
import { getLineText } from '../../src/tui/lines.ts';
import { renderMarkdownLines } from '../../src/tui/session/markdown.ts';

const renderMarkdown = (markdown, width = 40) =>
  renderMarkdownLines(markdown, new DocumentView({}), width).map(getLineText);

test('lists, quotes and headings keep their indentation when they wrap', () => {
  expect(renderMarkdown('## Plan\n\n1. first of two long items\n   - inner\n2. second\n\n> said', 20)).toEqual([
    '## Plan',
    '',
    '1. first of two long',
    '   items',
    '   • inner',
    '2. second',
    '',
    '▏ said',
  ]);
});

test('a wide table wraps its cells, and keeps the case of its header', () => {
  expect(renderMarkdown('| Name | Why |\n|-|-|\n| one | a reason that is long |\n| two | none |', 20)).toEqual([
    'Name  Why',
    '────  ──────────────',
    'one   a reason that',
    '      is long',
    '────  ──────────────',
    'two   none',
  ]);
});

test('<br> in a table cell is a line break, except in inline code', () => {
  expect(renderMarkdown('| A |\n|-|\n| one<br>two <BR /> `<br>` |').slice(2)).toEqual(['one', 'two', '<br>']);
});

test('a table whose wrapped columns do not fit becomes a list of its cells', () => {
  const lines = renderMarkdown('| A | B |\n|-|-|\n| the first cell | the second cell |', 20);
  expect(lines).toEqual(['A  the first cell', 'B  the second cell']);
});

test.each([
  ['a tag', '<script>needle</script>'],
  ['a comment', '<!-- needle -->'],
  ["a link's definition", '[a]: https://needle.example'],
  ["a link's target", '[safe](https://needle.example)'],
  ["an image's URL", '![](https://needle.example)'],
  ['deeply nested content', `${'>'.repeat(3000)} needle`],
  ['code in an unknown language', '```constructor\nneedle\n```'],
  ['the end of a very long reply', `${'word '.repeat(30_000)}needle`],
])('%s remains visible', (_, markdown) => {
  expect(renderMarkdown(markdown, 80).join('\n')).toContain('needle');
});

test('only basic HTML entities are decoded, and only outside code', () => {
  expect(renderMarkdown('a &amp; b &lt;c&gt; `&amp;` &amp;lt; &#x202e;')).toEqual(['a & b <c> &amp; &lt; &#x202e;']);
});
