import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import {
  createDeniedCall,
  createUngatedCall,
  KEY,
  openBrowser,
  pressUntilSelected,
  writeTranscript,
} from './browse.ts';

const createCompletedCall = (builder, id, tool, input) => [
  builder.createCall(id, tool, input),
  builder.createResult(id),
];
const createReadCalls = (builder, ...names) =>
  names.map((name) =>
    createCompletedCall(builder, `toolu_${name}`, 'Read', { file_path: `/home/dev/shop/src/${name}.js` }),
  );

async function openSession(file, args = [], options = {}) {
  const pty = await openBrowser([file, ...args], options);
  await pty.pressKeys('2\r', /Sessions > Session[\s\S]*❯ go/);
  return pty;
}

function writeTwoRuns() {
  const builder = createSessionBuilder();
  return writeTranscript(
    builder.createPrompt('go'),
    createReadCalls(builder, 'cart', 'tax', 'order'),
    builder.createReply('Next.'),
    createReadCalls(builder, 'user', 'taxes'),
    createCompletedCall(builder, 'toolu_t', 'Bash', { command: 'npm test', description: 'Run the tests' }),
  );
}

test('a run of routine calls is one row that names them, and Enter expands and collapses it', async () => {
  const pty = await openSession(writeTwoRuns());
  expect(pty.text).toContain('▸ 3 Read calls · cart.js, tax.js, order.js');
  expect(pty.text).toContain('▸ 3 calls: 2 Read, 1 Bash · user.js, taxes.js, Run the tests');
  expect(await pty.pressKeys('j\r', 'src/order.js')).not.toContain('src/user.js');
  expect(await pty.pressKeys(KEY.enter, '▸ 3 Read')).not.toContain('src/order.js');
  expect(await pty.pressKeys('Z', 'src/user.js')).toContain('src/order.js');
});

test('the position counts calls as the header does, whether or not they are folded', async () => {
  const pty = await openSession(writeTwoRuns());
  expect(await pty.pressKeys('j', 'calls 1-3 of 6')).toContain('6 calls');
  await pty.pressKeys('\r', 'src/order.js');
  await pressUntilSelected(pty, '/src/tax\r', 'src/tax.js');
  expect(pty.text).toContain('call 2 of 6');
});

test('a failed, denied or risky call is never folded', async () => {
  const builder = createSessionBuilder();
  const pty = await openSession(
    writeTranscript(
      builder.createPrompt('go'),
      createReadCalls(builder, 'a', 'b', 'c'),
      createUngatedCall(builder, 'toolu_x', 'make one'),
      createReadCalls(builder, 'd', 'e', 'f'),
      createDeniedCall(builder, 'toolu_y', 'make two'),
      createReadCalls(builder, 'g', 'h', 'i'),
      createCompletedCall(builder, 'toolu_z', 'Bash', { command: 'git push -f' }),
    ),
  );
  expect(pty.text.match(/▸ 3 Read calls/g)).toHaveLength(3);
  expect(pty.text).toMatch(/• .*make one[\s\S]*• .*make two[\s\S]*• .*git push -f/);
});

test('search reaches calls inside runs, including the first call of the selected run', async () => {
  const pty = await openSession(writeTwoRuns());
  await pressUntilSelected(pty, '/src/tax\r', 'src/tax.js');
  await pressUntilSelected(pty, 'n', 'src/taxes.js');
  await pressUntilSelected(pty, 'N', 'src/tax.js');
  await pressUntilSelected(pty, '/src/cart\r', 'src/cart.js');
  await pressUntilSelected(pty, 'kz', '▸ 3 Read');
  await pressUntilSelected(pty, 'n', 'src/cart.js');
});

test('opening a session at a routine call expands its run', async () => {
  const pty = await openBrowser([writeTwoRuns(), '--all']);
  await pty.pressKeys('js', /Calls > Session[\s\S]*▾ 3 calls/);
  expect(pty.selectedRow).toContain('src/taxes.js');
});

test('with --follow, the last run is expanded, and the selected call stays visible after it ends', async () => {
  const builder = createSessionBuilder();
  const file = writeTranscript(builder.createPrompt('go'), createReadCalls(builder, 'a'));
  const pty = await openSession(file, ['--follow']);
  await pressUntilSelected(pty, 'j', 'src/a.js');
  appendFileSync(
    file,
    toJsonLines(
      createReadCalls(builder, 'b', 'c'),
      builder.createReply('Done.'),
      createReadCalls(builder, 'd', 'e', 'f'),
    ),
  );
  await pty.waitUntil('src/f.js');
  expect(pty.selectedRow).toContain('src/a.js');
});

test('a description never takes width from its command', async () => {
  const builder = createSessionBuilder();
  const command = `echo ${'x'.repeat(50)} end`;
  const file = writeTranscript(
    builder.createPrompt('go'),
    createCompletedCall(builder, 'toolu_a', 'Bash', { command: 'ls', description: 'List files' }),
    createCompletedCall(builder, 'toolu_b', 'Bash', { command, description: 'Print a long line' }),
  );
  const pty = await openSession(file, [], { columns: 80 });
  expect(pty.text).toContain('Bash List files  $ ls\n');
  expect(pty.text).toMatch(new RegExp(`Bash Print a long line\\n +\\$ ${command}`));
});
