import { expect, test } from 'vitest';
import { scanCallPayload } from '../../src/transcript/scan-call-payload.ts';

const input = { command: 'echo "é\n"', options: [1, null, { depth: 2 }] };
const message = {
  content: [
    { type: 'text', text: 'hi' },
    { id: 'other', input: {} },
    { id: 'call', input },
  ],
};

function scanText(text) {
  const bytes = Buffer.from(`\n${text}\n`);
  const readBytes = (buffer, offset, length, position) => bytes.copy(buffer, offset, position, position + length);
  return scanCallPayload(readBytes, { offset: 1, length: bytes.length - 2 }, 'call');
}

test.each([
  ['a message', { type: 'assistant', message }],
  ['a progress copy', { type: 'progress', data: { type: 'agent_progress', message: { type: 'assistant', message } } }],
  ['a record that is the call', { toolUseId: 'call', input }],
])('returns the input and branch of %s', (_, record) => {
  expect(scanText(JSON.stringify({ ...record, gitBranch: 'main' }))).toEqual({ input, branch: 'main' });
});

test.each([
  ['is pretty-printed', JSON.stringify({ message }, undefined, 2)],
  ['is truncated', JSON.stringify({ message }).slice(0, -1)],
  ['is followed by another line', `${JSON.stringify({ message })}\n{`],
])('returns undefined for a record that %s', (_, text) => {
  expect(scanText(text)).toBeUndefined();
});
