import { expect, test } from 'vitest';
import { formatInputArguments } from '../../src/commands/input-arguments.ts';
import { createSentence, suggestCommand } from '../../src/document/blocks.ts';
import { renderTerminal } from '../../src/document/terminal/terminal.ts';
import { DocumentView } from '../../src/document/view.ts';

function renderSuggestion(inputOptions, width) {
  const view = new DocumentView({ inputArguments: formatInputArguments(inputOptions) });
  const sentence = createSentence(['Next: ', suggestCommand('show 01abc')]);
  return [...renderTerminal(sentence, view, { width, allowsOverflow: true })];
}

test('a suggested command repeats the paths and settings, shell-quoted', () => {
  expect(renderSuggestion({ inputPaths: ['my logs', '-home-dev'], settings: ['a.json'] }, 80)).toEqual([
    "Next: ungated show 01abc 'my logs' ./-home-dev --settings a.json",
  ]);
});

test('a suggested command that exceeds the width has no line break', () => {
  expect(renderSuggestion({ inputPaths: ['my logs'] }, 20)).toEqual(['Next:', "ungated show 01abc 'my logs'"]);
});

test('a suggested command that reads stdin says that it needs the input again', () => {
  expect(renderSuggestion({ inputPaths: ['-'] }, 80)).toEqual([
    'Next: (pipe the same input to it) ungated show 01abc -',
  ]);
});
