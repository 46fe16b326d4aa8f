import { expect, test } from 'vitest';
import { renderCsv } from '../../src/document/csv.ts';
import { JsonRows } from '../../src/document/json.ts';
import { Redactor } from '../../src/document/redact/redactor.ts';
import { redactJson } from '../../src/document/redact-json.ts';

const SECRET = 'Zx81Qw72Er63Ty54';

test.each([
  ['plain text', 'plain text'],
  ['', ''],
  [undefined, ''],
  [false, 'false'],
  ['a,b', '"a,b"'],
  ['a;b', '"a;b"'],
  ['say "a"', '"say ""a"""'],
  ['a\r\nb', '"a\nb"'],
  ['a\rb', 'a␍b'],
  [' =SUM(1,2)', `"' =SUM(1,2)"`],
])('writes the CSV cell %j as %j', (cell, expectedText) => {
  expect([...renderCsv([cell], { cell: (row) => row, count: () => 1 }, false)]).toEqual([`${expectedText},1`]);
});

test('redacts a repeated field after a secret in it becomes known', () => {
  const redactor = new Redactor({ API_KEY: 'Aa19Bb28Cc37Dd46' });
  const row = { message: `rejected ${SECRET}` };
  expect(redactJson(row, redactor)).toEqual(row);
  redactor.redactText(`PASSWORD=${SECRET}`);
  expect(redactJson(row, redactor)).toEqual({ message: 'rejected [REDACTED]' });
});

test('redacts field names and values in order, without mutating the input', () => {
  const json = `{"input":{"first":1,"__proto__":{"password":"${SECRET}"},"${SECRET}":2,"last":3}}`;
  const row = JSON.parse(json);
  expect(JSON.stringify(redactJson(row, new Redactor()))).toBe(json.replaceAll(SECRET, '[REDACTED]'));
  expect(JSON.stringify(row)).toBe(json);
});

test.each([2, 300])('redacts a secret in the first of %i rows if only the second row marks it', (rowCount) => {
  const commands = ['echo Zx81Qw72Er63Ty54', 'API_TOKEN=Zx81Qw72Er63Ty54', ...Array(rowCount - 2).fill('ls')];
  const redactor = new Redactor();
  const rows = [...JsonRows.fromItems(commands, (command) => ({ command })).redactItems(redactor)];
  expect(rows).toHaveLength(rowCount);
  expect(rows[0]).toEqual({ command: 'echo [REDACTED]' });
});
