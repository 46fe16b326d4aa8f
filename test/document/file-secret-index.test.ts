import { expect, test } from 'vitest';
import { FileSecretIndex } from '../../src/document/redact/file-secret-index.ts';
import { MAX_LINE_BYTES } from '../../src/transcript/read-records.ts';

const SECRET = 'Zq7k+3Jd/8sLq0';
const createLine = (type, block, fields = {}) =>
  `${JSON.stringify({ type, message: { content: [block] }, ...fields })}\n`;
const createResultLine = (content, fields) =>
  createLine('user', { type: 'tool_result', tool_use_id: 't', content }, fields);
const createCallLine = (input) => createLine('assistant', { type: 'tool_use', id: 't', name: 'Bash', input });
const PADDING = createResultLine('no secret on line 1\n'.repeat(500)).repeat(60);
const SECRET_LINE = createResultLine(`DB_PASSWORD=${SECRET}`, { toolUseResult: { stdout: 'copy' } });

function findSecrets(fileText, index = new FileSecretIndex()) {
  const bytes = Buffer.from(fileText);
  return index.indexFile((buffer, offset, length, position) =>
    bytes.subarray(position, position + length).copy(buffer, offset),
  ).secrets;
}

test('a secret is found in each JSON encoding', () => {
  for (const line of [
    SECRET_LINE,
    SECRET_LINE.replace('/', '\\/'),
    SECRET_LINE.replace('+', '\\u002B'),
    SECRET_LINE.trimEnd(),
  ])
    expect(findSecrets(PADDING + line)).toEqual([SECRET]);
});

test.each([
  ['an array of blocks', createResultLine([{ type: 'text', text: `DB_PASSWORD=${SECRET}` }])],
  ['a progress record', `{"type":"progress","data":{"message":${SECRET_LINE.trimEnd()}}}\n`],
  ['an attachment', `{"type":"attachment","attachment":{"secrets":{"a":["${SECRET}"]}}}\n`],
  ['an argument list', createCallLine({ args: ['mysqladmin', 'password', SECRET] })],
  ['a line that is not JSON', `{"truncated DB_PASSWORD=${SECRET}\n`],
  ['a pretty-printed file', JSON.stringify([JSON.parse(SECRET_LINE)], null, 2)],
])('a secret is found in %s', (_, fileText) => {
  expect(findSecrets(fileText)).toEqual([SECRET]);
});

test('the lines after an oversized line are indexed', () => {
  expect(findSecrets(createResultLine(' '.repeat(MAX_LINE_BYTES + (1 << 19))) + SECRET_LINE)).toEqual([SECRET]);
});

test('a line that was incomplete is indexed again after the file has grown', () => {
  const index = new FileSecretIndex();
  expect(findSecrets(PADDING + SECRET_LINE.slice(0, SECRET_LINE.indexOf(SECRET)), index)).toEqual([]);
  expect(findSecrets(PADDING + SECRET_LINE, index)).toEqual([SECRET]);
});

test.each([
  ['printenv API_KEY', `${SECRET}\n`],
  ['echo "Using $API_KEY"', `Using ${SECRET}`],
])('the result of %s has a secret, before or after its call', (command, output) => {
  const lines = [createCallLine({ command }), createResultLine(output)];
  expect(findSecrets(lines.join(''))).toEqual([SECRET]);
  expect(findSecrets(lines.toReversed().join(''))).toEqual([SECRET]);
});

test('a name with an empty value is not a secret', () => {
  expect(findSecrets(createCallLine({ command: 'cat .env' }) + createResultLine('sdk-e2e='))).toEqual([]);
});

test('an argument with a doubtful value is not learned as a whole', () => {
  expect(findSecrets(createCallLine({ args: ['run', 'key=3f786850e387550f'] }))).toEqual([]);
});

test('a repeated text yields its secret in each file, also if the secret was already known in an earlier file', () => {
  const otherLine = createResultLine(`API_TOKEN=${SECRET}`);
  expect(findSecrets(SECRET_LINE + otherLine + otherLine)).toEqual([SECRET]);
  expect(findSecrets(otherLine)).toEqual([SECRET]);
});

test('a text that differs from a secret-free text only after the first chunk is indexed', () => {
  const createText = (name) => `${'no secret\n'.repeat(5000)}${name}=${SECRET}`;
  expect(findSecrets(createResultLine(createText('DB_HOSTNAME')))).toEqual([]);
  expect(findSecrets(createResultLine(createText('DB_PASSWORD')))).toEqual([SECRET]);
});
