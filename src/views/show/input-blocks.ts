import { diffLines } from 'diff';
import { type Block, type Blocks, createCodeBlock, createEntry } from '../../document/blocks.ts';
import { asObject, asObjects, type JsonObject } from '../../transcript/json.ts';

/** Above this number of changed lines a diff is slow and hard to read, so the old and new text are shown in full. */
const MAX_DIFF_EDIT_LENGTH = 1000;

const isEdit = (edit: JsonObject) => typeof edit.old_string === 'string' && typeof edit.new_string === 'string';

/** Builds a block that shows each field of the tool `input`. An edit is shown as a diff. Lines beyond `maxLineCount` are folded. */
export function buildInputBlock(input: unknown, maxLineCount?: number): Block {
  return { kind: 'value', value: input, buildBlocks: (value) => buildFieldBlocks(value, maxLineCount) };
}

function buildFieldBlocks(input: unknown, maxLineCount?: number): Blocks {
  const fields = asObject(input);
  if (!fields) return createCodeBlock(input === undefined ? '(not available)' : JSON.stringify(input));
  const { old_string: _oldString, new_string: _newString, ...fieldsWithoutStrings } = fields;
  const { edits, ...fieldsWithoutEdits } = fields;
  const isMultiEdit =
    Array.isArray(edits) && edits.length > 0 && edits.length === asObjects(edits).filter(isEdit).length;
  const lines = Object.entries(isEdit(fields) ? fieldsWithoutStrings : isMultiEdit ? fieldsWithoutEdits : fields).map(
    ([name, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
      return text.includes('\n') ? `${name}:\n${text.replace(/^/gm, '  ')}` : `${name}: ${text}`;
    },
  );
  return [
    lines.length > 0 && createCodeBlock(lines.join('\n'), { hangingIndent: 2, maxLineCount }),
    isEdit(fields) &&
      createCodeBlock(formatDiff(String(fields.old_string), String(fields.new_string)), {
        language: 'diff',
        maxLineCount,
      }),
    isMultiEdit &&
      !isEdit(fields) &&
      edits.map((edit, index) =>
        createEntry({ title: `edit ${index + 1}:`, style: 'dim' }, buildFieldBlocks(edit, maxLineCount)),
      ),
  ];
}

function formatDiff(oldString: string, newString: string): string {
  const [oldText = '', newText = ''] = [oldString, newString].map((text) => text && `${text}\n`);
  const changes = diffLines(oldText, newText, { maxEditLength: MAX_DIFF_EDIT_LENGTH }) ?? [
    { value: oldText, removed: true, added: false },
    { value: newText, removed: false, added: true },
  ];
  return changes
    .flatMap(({ value, added, removed }) =>
      value
        .split('\n')
        .slice(0, -1)
        .map((line) => `${added ? '+' : removed ? '-' : ' '} ${line}`),
    )
    .join('\n');
}
