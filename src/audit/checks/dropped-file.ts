import { defineProblemCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';

const METADATA: CheckMetadata = {
  name: 'dropped-file',
  category: 'files',
  summary: 'Claude Code ignores a whole settings file.',
  explanation: [
    'One mistake makes Claude Code ignore the whole file, so none of its hooks run. Before Claude Code 2.1.359,',
    "the file's deny rules are always lost too. These mistakes have that effect:",
    '',
    '- A comment or any other JSON syntax error.',
    '- A malformed hook on an event that can deny a call.',
    '- Such an event written outside `"hooks"`.',
    '- A wrong value for most keys, such as `"defaultMode": "acceptedits"`.',
    '',
    'A managed settings file loses only the wrong key, but that key can be `"hooks"`. If no transcript names your',
    'Claude Code release, a malformed hook on any event is reported here, because older releases ignore the file',
    'for it.',
    '',
    'The commands in the file are still checked, including those of a malformed hook on an event that can deny a call.',
  ],
  fix: 'Correct the syntax or the value at the line that the finding names.',
  example: {
    kind: 'settings',
    before: '{ "permissions": { "defaultMode": "acceptedits" } }',
    after: '{ "permissions": { "defaultMode": "acceptEdits" } }',
  },
};

export const droppedFileCheck = defineProblemCheck(METADATA, 'file-dropped');
