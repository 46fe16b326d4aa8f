import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngated } from '../support/ungated.ts';
import {
  createUngatedCall,
  getFooter,
  isLoaded,
  KEY,
  openBrowser,
  pressUntilSelected,
  SAMPLES_DIRECTORY,
  startCli,
  startScript,
  writeTranscript,
} from './browse.ts';

/** The keys that open each screen from the previous one, and the text expected on that screen. */
const SCREEN_SEQUENCE = [
  ['\r', 'Calls > Call'],
  ['r', 'Raw'],
  ['1s', 'Calls > Session'],
  ['Zf', 'changed'],
  ['w', 'Coverage and warnings'],
  ['2', 'by time'],
  ['3', 'Timeouts of all hooks'],
  ['4', 'Failures by hook'],
  ['5', 'Incidents'],
  ['?', 'Keys in Risks'],
];

describe('the screen', () => {
  test.each([
    [60, 15],
    [80, 24],
    [250, 70],
  ])('at %i×%i every screen renders its footer without clearing the terminal', async (columns, rows) => {
    const pty = await openBrowser([SAMPLES_DIRECTORY], { columns, rows });
    for (const [keys, title] of SCREEN_SEQUENCE) {
      await pty.pressKeys(keys, title);
      expect(getFooter(pty)).toMatch(/\? help {2}q quit$/);
      expect(getFooter(pty)).toHaveLength(columns - 1);
    }
    expect(pty.terminal.buffer.active.type).toBe('alternate');
    expect(pty.output).not.toContain('\x1b[2J');
  });

  test('a resize moves the details pane beside or below the list', async () => {
    const pty = await openBrowser([SAMPLES_DIRECTORY]);
    await pressUntilSelected(pty, 'G', 'git push');
    for (const [columns, rows] of [
      [250, 70],
      [60, 15],
      [120, 35],
    ]) {
      const referencePty = await openBrowser([SAMPLES_DIRECTORY], { columns, rows });
      await pressUntilSelected(referencePty, 'G', 'git push');
      pty.resize(columns, rows);
      expect(await pty.waitUntil((text) => text === referencePty.text)).toMatch(
        columns > 200 ? /│ UNGATED/ : /^ UNGATED/m,
      );
    }
    expect(pty.output).not.toContain('\x1b[3J');
  });

  test('an 8×3 window does not crash the browser', async () => {
    const pty = startCli([SAMPLES_DIRECTORY], { columns: 8, rows: 3 });
    await pty.waitUntil('8 call');
    await pty.pressKeys(`${SCREEN_SEQUENCE.map(([keys]) => keys).join('')}/z`, 'Enter…');
    pty.resize(80, 24);
    expect(await pty.waitUntil('/z█')).toContain('Risks');
  });

  test('moving by a row rewrites neither the header nor the other rows', async () => {
    const pty = await openBrowser([SAMPLES_DIRECTORY]);
    const outputOffset = pty.output.length;
    await pty.pressKeys('j', 'row 2 of 8');
    expect(pty.output.slice(outputOffset)).not.toMatch(/ran ungated|git push/);
  });

  test('escape sequences in a transcript are escaped on every screen and never reach the terminal', async () => {
    const controlText = 'x\x1b]0;owned\x07\x1b[45;5m\x1b[2J\x9b1m\u202e';
    const builder = createSessionBuilder({ cwd: `/home/${controlText}` });
    const file = writeTranscript(
      builder.createPrompt(controlText),
      builder.createReply(`${controlText} **${controlText}** &#27;[2J [a](b%1b)\n\n\`\`\`js\n${controlText}\n\`\`\``),
      builder.createCall('toolu_a', controlText, { command: controlText, [controlText]: controlText }),
      builder.createExitNotice('toolu_a', 1, controlText, { command: controlText }),
      builder.createTimeoutNotice('toolu_a', { command: `y${controlText}` }),
      builder.createResult('toolu_a', controlText),
    );
    const pty = await openBrowser([file], { columns: 200, rows: 50 });
    expect(pty.text).toContain('x␛]0;owned␇␛[45;5m');
    for (const [keys, title] of SCREEN_SEQUENCE) await pty.pressKeys(keys, title);
    for (const sequence of ['\x1b]0', '\x07', '\x1b[45;5m', '\x1b[2J', '\x9b', '\u202e'])
      expect(pty.output).not.toContain(sequence);
  });

  test('wide and combining characters, and emoji of any drawn width, keep the columns aligned', async () => {
    const builder = createSessionBuilder();
    const commands = [
      'echo plain',
      'echo 日本語のテキスト',
      `echo ${'漢'.repeat(80)}`,
      'echo cafe\u0301',
      'echo ⚠️ ✅ 👨‍👩‍👧 🇯🇵 👍🏽 1️⃣',
    ];
    const file = writeTranscript(
      commands.map((command, index) => createUngatedCall(builder, `toolu_${index}`, command)),
    );
    const pty = await openBrowser([file]);
    const hookColumns = pty.lines.flatMap((line, row) => {
      if (!/^.\d\d-\d\d .*echo/.test(line)) return [];
      const cells = pty.terminal.buffer.active.getLine(row);
      return Array.from({ length: 120 }).findIndex(
        (_, index) => cells.translateToString(false, index, index + 8) === 'guard.sh',
      );
    });
    expect(hookColumns).toEqual(new Array(5).fill(pty.lines.find((line) => line.includes('HOOK')).indexOf('HOOK')));
  });

  test('with NO_COLOR, no styles are emitted, and verdicts, the tab and the selection remain identifiable', async () => {
    const pty = await openBrowser([SAMPLES_DIRECTORY], { env: { NO_COLOR: '1' } });
    expect(pty.lines[0]).toContain('[1 Calls]');
    expect(pty.selectedRow).toContain('git add');
    expect(pty.text).toContain('UNGATED');
    for (const [keys, title] of SCREEN_SEQUENCE) await pty.pressKeys(keys, title);
    expect(pty.output.split('\x1b').filter((part) => /^\[[\d;]*m/.test(part))).toEqual([]);
  });

  test.each(['CI', 'DEV', 'INK_SCREEN_READER'])('%s=true does not change the output', async (name) => {
    const [baselinePty, pty] = await Promise.all([
      openBrowser([SAMPLES_DIRECTORY]),
      openBrowser([SAMPLES_DIRECTORY], { env: { [name]: 'true' } }),
    ]);
    for (const session of [baselinePty, pty]) await pressUntilSelected(session, 'G', 'git push');
    expect(pty.text).toBe(baselinePty.text);
    pty.sendKeys('q');
    await pty.exited;
    expect(pty.text.trim()).toBe('');
  });

  test('unrecognized keys are ignored', async () => {
    const pty = await openBrowser([SAMPLES_DIRECTORY]);
    const unknownKeys = [
      '\x1b[1;5P',
      '\x1b[27;5;13~',
      '\x1b[200~\x1b[201~',
      '\x1b[99;5~',
      '\x1b[1;5X',
      '\x1b[I',
      '\x00',
      'é',
    ];
    expect(await pty.pressKeys(`${unknownKeys.join('')}j`, 'row 2 of 8')).toContain('8 calls that ran ungated');
  });
});

describe('exiting', () => {
  const PRELOAD = "process.on('SIGUSR2', () => { throw new Error('out of the blue'); });";

  /** Starts the browser under a shell that prints the exit status and whether the terminal settings were restored. */
  async function startUnderShell() {
    const root = createTempDirectory({ 'crash.cjs': PRELOAD });
    const command = `sh -c 'echo pid $$; exec "$NODE" -r ${root}/crash.cjs "$BIN" ${SAMPLES_DIRECTORY}'`;
    const pty = startScript(
      `a=$(stty -g); ${command}; echo "status $?"; [ "$a" = "$(stty -g)" ] && echo same; echo end`,
    );
    await pty.waitUntil(isLoaded);
    return { pty, pid: Number(/pid (\d+)/.exec(pty.output)[1]) };
  }

  test.each([
    ['q', 0, ({ pty }) => pty.sendKeys('q')],
    ['Ctrl-C', 0, ({ pty }) => pty.sendKeys(KEY.ctrlC)],
    ['Ctrl-C while typing', 0, ({ pty }) => pty.sendKeys(`/a${KEY.ctrlC}`)],
    ['SIGINT', 130, ({ pid }) => process.kill(pid, 'SIGINT')],
    ['SIGTERM', 143, ({ pid }) => process.kill(pid, 'SIGTERM')],
    ['SIGHUP', 129, ({ pid }) => process.kill(pid, 'SIGHUP')],
    ['a crash', 2, ({ pid }) => process.kill(pid, 'SIGUSR2')],
  ])('%s restores the terminal state', async (exitMethod, status, triggerExit) => {
    const shellSession = await startUnderShell();
    const { pty } = shellSession;
    triggerExit(shellSession);
    const text = await pty.waitUntil(/^end$/m);
    expect(text).toMatch(new RegExp(`^pid \\d+\\n(?:.+\\n)?status ${status}\\nsame\\n`));
    expect(text.includes('ungated: out of the blue')).toBe(exitMethod === 'a crash');
    expect(pty.terminal.buffer.active.type).toBe('normal');
    expect(pty.terminal.modes.wraparoundMode).toBe(true);
    expect(pty.output.lastIndexOf('\x1b[?25h')).toBeGreaterThan(pty.output.lastIndexOf('\x1b[?25l'));
  });

  test('Ctrl-Z restores the terminal and suspends the process until fg', async () => {
    const pty = startScript(
      `set -m; "$NODE" "$BIN" ${SAMPLES_DIRECTORY}; echo paused; read line; fg; echo "status $?"`,
    );
    await pty.waitUntil(isLoaded);
    await pty.pressKeys('\x1a', 'paused');
    expect(pty.terminal.buffer.active.type).toBe('normal');
    await pty.pressKeys('\r', 'ran ungated');
    await pressUntilSelected(pty, 'G', 'git push');
    await pty.pressKeys('q', 'status 0');
  });

  test('q exits during --follow and while stdin is still open', async () => {
    const followPty = await openBrowser([SAMPLES_DIRECTORY, '--follow']);
    followPty.sendKeys('q');
    expect((await followPty.exited).exitCode).toBe(0);
    const fifo = join(createTempDirectory(), 'fifo');
    const stdinPty = startScript(`mkfifo ${fifo}; exec 3<>${fifo}; ungated - <${fifo}; echo "status $?"`);
    expect(await stdinPty.waitUntil('reading')).not.toMatch(/No call|warning/);
    await stdinPty.pressKeys('q', 'status 0');
  });

  test('warnings are displayed and printed on exit, and an unreadable path causes exit status 2', async () => {
    const builder = createSessionBuilder();
    const root = createTempDirectory({
      'a.jsonl': toJsonLines(createUngatedCall(builder, 'toolu_a'), '{"type":"user","mess', builder.createReply('ok')),
    });
    const pty = await openBrowser([root, 'absent.jsonl']);
    expect(pty.lines[0]).toContain('2 warnings (w)');
    expect(await pty.pressKeys('w', 'absent.jsonl: no such file')).toContain('a.jsonl:4: damaged');
    pty.sendKeys('q');
    expect((await pty.exited).exitCode).toBe(2);
    expect(pty.text).toContain('ungated: absent.jsonl: no such file');
  });

  test('exits immediately with an error if no transcript is found', async () => {
    const pty = startCli([createTempDirectory()]);
    expect((await pty.exited).exitCode).toBe(2);
    expect(pty.text).toContain('no transcript found');
  });
});

describe('the default command', () => {
  test('runs list if stdout is a pipe', () => {
    for (const options of [[], ['--all', '--format', 'csv'], ['--check']])
      expect(runUngated([SAMPLES_DIRECTORY, ...options])).toEqual(runUngated(['list', SAMPLES_DIRECTORY, ...options]));
  });

  test.each([
    [`ungated ${SAMPLES_DIRECTORY} --format table`, 0],
    [`ungated ${SAMPLES_DIRECTORY} --group-by hook`, 0],
    [`ungated ${SAMPLES_DIRECTORY} --check`, 1],
    [`ungated ${SAMPLES_DIRECTORY} --check=strict`, 1],
    [`ungated ${SAMPLES_DIRECTORY} </dev/null`, 0],
    [`export TERM=dumb; ungated ${SAMPLES_DIRECTORY}`, 0],
  ])('runs list in a terminal for %s', async (script, status) => {
    const pty = startScript(script);
    expect((await pty.exited).exitCode).toBe(status);
    expect(pty.output).toContain('calls ran ungated');
    expect(pty.output).not.toContain('\x1b[?1049h');
  });

  test('reads the transcript from stdin and the keys from the terminal', async () => {
    const file = writeTranscript(createUngatedCall(createSessionBuilder(), 'toolu_a', 'from a pipe'));
    const pty = startScript(
      `a=$(stty -g); cat ${file} | ungated -; echo "status $?"; [ "$a" = "$(stty -g)" ] && echo same`,
    );
    await pty.waitUntil('from a pipe');
    await pty.pressKeys('r', '"command": "from a pipe"');
    await pty.pressKeys('q', 'status 0\nsame');
  });
});

test('pasted text is inserted into the query and never triggers key bindings', async () => {
  const pty = await openBrowser([writeTranscript(createUngatedCall(createSessionBuilder(), 'toolu_a', 'make all'))]);
  expect(pty.terminal.modes.bracketedPasteMode).toBe(true);
  await pty.pressKeys('\x1b[200~q\r\x1b[201~/\x1b[200~make\rq\x1b[201~', '/make q█');
  pty.sendKeys(KEY.ctrlC);
  await pty.exited;
  expect(pty.terminal.modes.bracketedPasteMode).toBe(false);
});
