import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, toJsonLines } from '../support/transcript.ts';
import {
  createUngatedCall,
  KEY,
  openBrowser,
  pressAndReadClipboard,
  pressUntilSelected,
  writeTranscript,
} from './browse.ts';

function writeTwoSessions() {
  const [earlyBuilder, lateBuilder] = [
    createSessionBuilder({ cwd: '/home/dev/api' }),
    createSessionBuilder({ start: START_TIME_MS + 3_600_000 }),
  ];
  return createTempDirectory({
    'a.jsonl': toJsonLines(
      earlyBuilder.createPrompt('first\nprompt'),
      createUngatedCall(earlyBuilder, 'toolu_a'),
      createUngatedCall(earlyBuilder, 'toolu_b'),
    ),
    'b.jsonl': toJsonLines(
      lateBuilder.createPrompt('hi'),
      { type: 'ai-title', aiTitle: 'A title', sessionId: lateBuilder.id },
      lateBuilder.createReply('ok'),
    ),
  });
}

test('every session is listed with its title or first prompt, project, branch, time and counts', async () => {
  const pty = await openBrowser([writeTwoSessions()]);
  await pty.pressKeys('\t', '2 sessions by time');
  expect(pty.lines[3]).toMatch(/^▌01-03 11:00 +shop .*A title +main +0 +0/);
  expect(pty.lines[4]).toMatch(/^ 01-03 10:00 +api +first prompt +main +2 +2/);
  await pty.pressKeys(KEY.shiftTab, 'calls that ran ungated');
});

test('sessions are sorted, reversed and filtered', async () => {
  const pty = await openBrowser([writeTwoSessions()]);
  await pty.pressKeys('2s', '2 sessions by calls that ran ungated');
  expect(pty.selectedRow).toContain('first prompt');
  await pty.pressKeys('S', 'ran ungated, reversed');
  expect(pty.selectedRow).toContain('A title');
  await pressUntilSelected(pty, 'e', 'first prompt');
  expect(await pty.pressKeys('/title', 'row 1 of 1')).not.toContain('first prompt');
});

test('s skips the order by a verdict that no session has', async () => {
  const pty = await openBrowser([writeTwoSessions()]);
  await pty.pressKeys('2s', '2 sessions by calls that ran ungated');
  expect(await pty.pressKeys('s', '2 sessions by number of calls')).not.toContain('COULD NOT CHECK');
});

test('f lists only the sessions that changed a file', async () => {
  const createTranscript = (prompt, command) => {
    const builder = createSessionBuilder();
    const id = `toolu_${builder.id}`;
    return toJsonLines(
      builder.createPrompt(prompt),
      builder.createCall(id, 'Bash', { command }),
      builder.createResult(id),
    );
  };
  const pty = await openBrowser([
    createTempDirectory({
      'a.jsonl': createTranscript('delete the cart', 'rm src/cart.js'),
      'b.jsonl': createTranscript('print the cart', 'cat src/cart.js'),
      'c.jsonl': createTranscript('format the sources', "find . -name '*.js' -exec sed -i s/a/b/ {} +"),
    }),
  ]);
  await pty.pressKeys('2', '3 sessions by time');
  await pty.pressKeys('f', 'type a file name or path');
  expect(
    await pty.pressKeys(
      'src/cart.js',
      '1 of 3 sessions changed src/cart.js, in 1 call. 1 other call possibly changed it',
    ),
  ).not.toContain('print the cart');
  expect(pty.selectedRow).toContain('delete the cart');
  await pty.pressKeys(KEY.esc, '3 sessions by time');
  expect(
    await pty.pressKeys('fcart.js', '1 of 3 sessions changed src/cart.js, in 1 call. 1 other call possibly changed it'),
  ).not.toContain('print the cart');
  expect(pty.selectedRow).toContain('delete the cart');
});

test('the session screen shows the conversation in order, with a subagent nested under its parent call', async () => {
  const builder = createSessionBuilder();
  const prompt = builder.createPrompt('look around');
  const agentCall = builder.createCall('toolu_agent', 'Agent', { description: 'explore' });
  const subagentBuilder = createSessionBuilder({ id: builder.id, agentId: 'a1', start: START_TIME_MS + 200 });
  const root = createTempDirectory({
    [`${builder.id}.jsonl`]: toJsonLines(
      prompt,
      agentCall,
      builder.advanceTime(5000),
      builder.createResult('toolu_agent', 'done', { toolUseResult: { agentId: 'a1', totalToolUseCount: 1 } }),
      builder.createReply('All done.'),
      builder.createTimeoutNotice('stop', { event: 'Stop', tool: '' }),
    ),
    [`${builder.id}/subagents/agent-a1.jsonl`]: toJsonLines(
      createUngatedCall(subagentBuilder, 'toolu_sub', 'cat .env'),
    ),
  });
  const pty = await openBrowser([root]);
  await pty.pressKeys('2\r', 'Sessions > Session');
  expect(pty.lines.slice(3, 13).map((line) => line.slice(7))).toEqual([
    '❯ look around',
    '',
    '• Agent explore',
    '┆ • UNGATED Bash cat .env',
    '┆   └ guard.sh timed out at its 20 s limit; the call ran anyway',
    '┆   └ risk: accesses secrets',
    '',
    '  All done.',
    '',
    '! The Stop hook guard.sh timed out at its 20 s limit',
  ]);
  await pressUntilSelected(pty, 'e', 'cat .env');
  await pressUntilSelected(pty, 'e', 'Stop');
  await pty.pressKeys(KEY.enter, 'Session > Notice');
});

function writeLongTranscript() {
  const builder = createSessionBuilder();
  const createReplies = (startIndex) =>
    Array.from({ length: 100 }, (_, index) => builder.createReply(`reply ${startIndex + index}.`));
  return writeTranscript(
    builder.createPrompt(Array.from({ length: 20 }, (_, index) => `wish ${index}`).join('\n')),
    createReplies(0),
    createUngatedCall(builder, 'toolu_a', 'rm -rf build'),
    createReplies(100),
    builder.createPrompt('and then'),
  );
}

test('opening a session from a call selects that call and shows the surrounding steps', async () => {
  const pty = await openBrowser([writeLongTranscript()]);
  const text = await pty.pressKeys('s', 'Calls > Session');
  expect(pty.selectedRow).toContain('rm -rf build');
  expect(text).toContain('reply 96.');
  expect(text).toContain('reply 107.');
  await pty.pressKeys(KEY.enter, 'Session > Call');
});

test('a session supports incremental search with n and N, and Enter opens the full message', async () => {
  const pty = await openBrowser([writeLongTranscript()]);
  expect(await pty.pressKeys('2\r', '8 more lines')).not.toMatch(/wish 19$/m);
  await pressUntilSelected(pty, '/reply 15', 'reply 15.');
  await pressUntilSelected(pty, '\rn', 'reply 150.');
  await pressUntilSelected(pty, 'N', 'reply 15.');
  await pressUntilSelected(pty, 'p', 'and then');
  await pressUntilSelected(pty, '/wish 19\r', 'wish 0');
  await pty.pressKeys(KEY.enter, /Message[\s\S]*wish 19/);
  await pty.pressKeys('r', '"role": "user"');
});

test('a multi-day session shows date headings and the date of the selected step', async () => {
  const builder = createSessionBuilder();
  const file = writeTranscript(
    builder.createPrompt('begin'),
    builder.createReply('begun'),
    builder.advanceTime(2 * 86_400_000),
    builder.createPrompt('go on'),
  );
  const pty = await openBrowser([file]);
  expect(await pty.pressKeys('2\r', '2027-01-03 · message 1 of 3')).toMatch(/begun\n\n 2027-01-05\n.*go on/);
  await pty.pressKeys('G', '2027-01-05 · message 3 of 3');
});

test('/ searches messages and calls in every session, and Enter opens the session at the match', async () => {
  const [firstBuilder, secondBuilder] = [
    createSessionBuilder(),
    createSessionBuilder({ start: START_TIME_MS + 3_600_000 }),
  ];
  const createFillerReplies = (builder) =>
    Array.from({ length: 60 }, (_, index) => builder.createReply(`filler ${index}`));
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(
      firstBuilder.createPrompt('first'),
      createFillerReplies(firstBuilder),
      firstBuilder.createReply('Intro.\n\nThe ÜBERsicht is slow.'),
      createFillerReplies(firstBuilder),
    ),
    'b.jsonl': toJsonLines(
      secondBuilder.createPrompt('second'),
      secondBuilder.createCall('toolu_a', 'Bash', { command: 'ls übersicht' }),
      secondBuilder.createResult('toolu_a', 'only-in-output'),
    ),
  });
  const pty = await openBrowser([root]);
  expect(await pty.pressKeys('2/übersicht\r', '2 matches in 2 sessions')).toMatch(
    /second.*\n▌.*Bash +ls übersicht\n\n first.*\n.*reply +The ÜBERsicht is slow/,
  );
  await pty.pressKeys('j\r', /Sessions > Session[\s\S]*▌ +The ÜBERsicht/);
  await pty.pressKeys('h/only-in-output\r', 'o also searches tool output');
  await pressUntilSelected(pty, 'o', 'Bash result only-in-output');
  await pty.pressKeys(KEY.enter, /▌ +│ only-in-output/);
});

test('the title of a session that starts with bare slash commands is its first request', async () => {
  const [builder, secondBuilder] = [createSessionBuilder(), createSessionBuilder({ start: START_TIME_MS - 3_600_000 })];
  const formatSlashCommand = (name, args = '') =>
    `<command-name>${name}</command-name>\n<command-args>${args}</command-args>`;
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(
      builder.createPrompt(formatSlashCommand('/clear')),
      builder.createPrompt(formatSlashCommand('/model', 'opus')),
      builder.createPrompt('mend the cart'),
      builder.createReply('ok'),
    ),
    'b.jsonl': toJsonLines(
      secondBuilder.createPrompt(formatSlashCommand('/review', 'the cart')),
      secondBuilder.createReply('ok'),
      secondBuilder.createPrompt('thanks'),
    ),
  });
  const pty = await openBrowser([root]);
  expect(await pty.pressKeys('2', '2 sessions by time')).toMatch(/▌.*mend the cart.*\n.*\/review the cart/);
});

test('n and N stop at each page of a long reply that contains a match', async () => {
  const builder = createSessionBuilder();
  const filler = 'filler\n\n'.repeat(40);
  const file = writeTranscript(
    builder.createPrompt('go'),
    builder.createReply(`zebra one\n\n${filler}zebra two\n\n${filler}`),
    builder.createReply('zebra three'),
  );
  const pty = await openBrowser([file], { rows: 24 });
  await pty.pressKeys('2\r', 'Sessions > Session');
  await pty.pressKeys('/zebra\r', 'n next match');
  for (const [key, expectedWord] of [
    ['n', 'two'],
    ['n', 'three'],
    ['N', 'two'],
    ['N', 'one'],
  ]) {
    await pty.pressKeys(key, new RegExp(`▌.*zebra ${expectedWord}`));
  }
});

test('a match remains visible in a narrow row of wide characters', async () => {
  const pty = await openBrowser(
    [writeTranscript(createSessionBuilder().createReply(`${'漢'.repeat(80)}needle${'字'.repeat(80)}`))],
    {
      columns: 60,
    },
  );
  await pty.pressKeys('2/needle\r', '1 match');
  expect(pty.selectedRow).toContain('needle');
});

test('a long session is read in chunks, and a match in the last chunk has the correct line number', async () => {
  const builder = createSessionBuilder();
  const calls = Array.from({ length: 2100 }, (_, index) => [
    builder.createCall(`toolu_${index}`),
    builder.createResult(`toolu_${index}`, 'x'.repeat(2500)),
  ]);
  const pty = await openBrowser([writeTranscript(calls, builder.createReply('the needle'))]);
  await pty.pressKeys('2/needle\r', '1 match');
  await pty.pressKeys(KEY.enter, /Sessions > Session[\s\S]*▌.*the needle/);
  expect(await pressAndReadClipboard(pty, 'y')).toMatch(/session\.jsonl:4201$/);
});
