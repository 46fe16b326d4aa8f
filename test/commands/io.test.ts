import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { createIo, printWarning } from '../../src/commands/io.ts';

function captureWarning(message, terminalFields = {}) {
  const stderr = Object.assign(new PassThrough({ encoding: 'utf8' }), terminalFields);
  printWarning(createIo({ stderr, env: {} }, true), message);
  return stderr.read();
}

test('printWarning redacts a secret that spans several lines', () => {
  const stderr = captureWarning('config.yml:\npassword: |\n  q7Zk29xWm4Lp8vRt\nuser: dev');
  expect(stderr).toContain('[REDACTED]');
  expect(stderr).not.toContain('q7Zk29xWm4Lp8vRt');
});

test('printWarning prints a message with line breaks and control characters on one line', () => {
  expect(captureWarning('a\nungated: b\x1b[2J')).toBe('ungated: a↵ungated: b␛[2J\n');
});

test('printWarning wraps at spaces in a terminal, and does not split a path', () => {
  const location = '/home/dev/my shop/projects/session.jsonl:7';
  expect(captureWarning(`1 file has damaged lines, first at ${location}`, { isTTY: true, columns: 30 })).toBe(
    `ungated: 1 file has damaged\n  lines, first at\n  ${location}\n`,
  );
});

test("the redactor has the environment's secrets as soon as it is constructed", () => {
  const { redactor } = createIo({ env: { DB_PASSWORD: 'q7Zk29xWm4Lp8vRt' } }, true);
  expect(redactor.redactAllSecrets('echo q7Zk29xWm4Lp8vRt')).toBe('echo [REDACTED]');
});
