// Measures the browser's latencies in milliseconds, from a key press to the end of the resulting frame.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { computeMedian } from './measure.ts';
import { type PtyOptions, PtySession, type ScreenCondition } from './tui-session.ts';

export type Timings = Record<string, number>;
export type ScreenSize = Pick<PtyOptions, 'columns' | 'rows'>;

const REPOSITORY_ROOT = fileURLToPath(new URL('..', import.meta.url));
const CLI_PATH = join(REPOSITORY_ROOT, 'bin/ungated.js');
const INK_BASELINE_PROGRAM = `import { render, Text } from 'ink'; import { createElement } from 'react';
render(createElement(Text, null, 'one line'));`;
const DEFAULT_SCREEN_SIZE: ScreenSize = { columns: 120, rows: 40 };
export const LARGE_SCREEN_SIZE: ScreenSize = { columns: 250, rows: 70 };
/** Simulates a held key, at several times the repeat rate of any keyboard. */
const KEY_REPEAT = { pressCount: 400, intervalMs: 5 };
const [DOWN_KEY, UP_KEY, PAGE_DOWN_KEY, PAGE_UP_KEY] = ['j', 'k', '\x1b[6~', '\x1b[5~'];

const isLoaded = (text: string) => text.includes('? help') && !/^.*reading|(?:filtering|working)… ─/.test(text);

async function runInPty<Value>(args: string[], size: ScreenSize, runScenario: (pty: PtySession) => Promise<Value>) {
  const home = mkdtempSync(join(tmpdir(), 'ungated-bench-'));
  const env = { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') };
  const pty = new PtySession(process.execPath, args, { ...size, cwd: REPOSITORY_ROOT, env });
  try {
    return await runScenario(pty);
  } finally {
    pty.kill();
    await pty.exited;
    rmSync(home, { recursive: true, force: true });
  }
}

async function measureTimeToScreen(pty: PtySession, expected: ScreenCondition): Promise<number> {
  await pty.waitUntil(expected);
  return pty.lastOutputTime - pty.startTime;
}

/** Returns the time from sending `keys` until the screen matches `expected`, or by default until it changes. */
async function measureKeyLatency(pty: PtySession, keys: string, expected?: ScreenCondition): Promise<number> {
  const previousText = pty.text;
  const sendTime = performance.now();
  await pty.pressKeys(keys, expected ?? ((text) => text !== previousText));
  return pty.lastOutputTime - sendTime;
}

async function measureKeySequence(pty: PtySession, name: string, keys: string[]): Promise<Timings> {
  const durations: number[] = [];
  for (const key of keys) durations.push(await measureKeyLatency(pty, key));
  return { [`${name}Median`]: computeMedian(durations), [`${name}Worst`]: Math.max(...durations) };
}

/** Keys that move by line, by page and to both ends. Each changes the screen in a list of over 1,000 rows. */
const NAVIGATION_KEYS = [
  ...new Array<string>(100).fill(DOWN_KEY),
  ...new Array<string>(10).fill(PAGE_DOWN_KEY),
  'G',
  ...new Array<string>(30).fill(UP_KEY),
  ...new Array<string>(10).fill(PAGE_UP_KEY),
  'g',
];

/** Returns the median times to the first frame and to one line from an unbundled Ink program. Runs are interleaved. */
export async function measureFirstFrame(historyRoot: string, runCount = 7): Promise<Timings> {
  const [frames, baselines]: [number[], number[]] = [[], []];
  for (let run = 0; run < runCount; run++) {
    baselines.push(
      await runInPty(['--input-type=module', '-e', INK_BASELINE_PROGRAM], LARGE_SCREEN_SIZE, (pty) =>
        measureTimeToScreen(pty, 'one line'),
      ),
    );
    frames.push(
      await runInPty([CLI_PATH, historyRoot], LARGE_SCREEN_SIZE, (pty) => measureTimeToScreen(pty, '? help')),
    );
  }
  return { firstFrame: computeMedian(frames), inkBaseline: computeMedian(baselines) };
}

/** Returns the time from the last repeat of a held key until the screen shows its effect. */
async function measureKeyRepeatLag(pty: PtySession): Promise<number> {
  for (let press = 1; press < KEY_REPEAT.pressCount; press++) {
    pty.sendKeys(DOWN_KEY);
    await sleep(KEY_REPEAT.intervalMs);
  }
  return measureKeyLatency(pty, DOWN_KEY, ` ${KEY_REPEAT.pressCount + 1}/`);
}

/** Returns a tab's time to load, and the maximum key latency meanwhile. The keys `y` and `~` change only the footer. */
async function measureTab(pty: PtySession, tabKey: string, name: string) {
  const startTime = performance.now();
  const latencies = [await measureKeyLatency(pty, tabKey)];
  const hasFooterMessage = (text: string) => !text.includes('? help');
  const probeLatency = async () =>
    latencies.push(await measureKeyLatency(pty, 'y', hasFooterMessage), await measureKeyLatency(pty, '~', '? help'));
  while (/(?:working|filtering|searching)…/.test(pty.text)) await probeLatency();
  const loadMs = pty.lastOutputTime - startTime;
  while (latencies.length < 9) await probeLatency();
  if (!pty.lines[0]?.includes(name)) throw new Error(`the ${name} tab is not on the screen`);
  return { loadMs, maxLatencyMs: Math.max(...latencies) };
}

const TAB_NAMES = ['Sessions', 'Timeouts', 'Hooks', 'Risks'];

/** Returns the median time to read the history, and for each tab its time to load and its maximum key latency. */
export async function measureTabs(historyRoot: string, roundCount: number): Promise<Timings> {
  const durationsByName = new Map<string, number[]>();
  const addDuration = (name: string, durationMs: number) => durationsByName.getOrInsert(name, []).push(durationMs);
  for (let round = 0; round < roundCount; round++) {
    await runInPty([CLI_PATH, historyRoot], DEFAULT_SCREEN_SIZE, async (pty) => {
      addDuration('First frame', await measureTimeToScreen(pty, '? help'));
      addDuration('Calls, loaded', await measureTimeToScreen(pty, isLoaded));
      for (const [index, name] of TAB_NAMES.entries()) {
        const { loadMs, maxLatencyMs } = await measureTab(pty, String(index + 2), name);
        addDuration(`${name}, loaded`, loadMs);
        addDuration(`${name}, slowest key`, maxLatencyMs);
      }
    });
  }
  return Object.fromEntries([...durationsByName].map(([name, durations]) => [name, computeMedian(durations)]));
}

/** Measures loading the whole history and then opening each screen, with one row per call. */
export function measureScreens(historyRoot: string, size = DEFAULT_SCREEN_SIZE): Promise<Timings> {
  return runInPty([CLI_PATH, historyRoot, '--all', '--expand'], size, async (pty) => ({
    allRead: await measureTimeToScreen(pty, isLoaded),
    call: await measureKeyLatency(pty, '\r', 'Calls > Call'),
    raw: await measureKeyLatency(pty, 'r', 'Raw records'),
    help: await measureKeyLatency(pty, '?', 'Keys in'),
    sessionsBlock: (await measureTab(pty, '2', 'Sessions')).maxLatencyMs,
    session: await measureKeyLatency(pty, '\r', 'Sessions > Session'),
    timeoutsBlock: (await measureTab(pty, '3', 'Timeouts')).maxLatencyMs,
    hooksBlock: (await measureTab(pty, '4', 'Hooks')).maxLatencyMs,
    risksBlock: (await measureTab(pty, '5', 'Risks')).maxLatencyMs,
  }));
}

/**
 * Measures navigation, filter typing and verdict cycling, with one row per call. The history needs over 1,000 calls.
 */
export function measureKeyPresses(historyRoot: string, size = DEFAULT_SCREEN_SIZE): Promise<Timings> {
  return runInPty([CLI_PATH, historyRoot, '--all', '--expand'], size, async (pty) => {
    await pty.waitUntil(isLoaded);
    const navigationTimings = await measureKeySequence(pty, 'key', NAVIGATION_KEYS);
    const heldKeyLag = await measureKeyRepeatLag(pty);
    const cycleLatencies: number[] = [];
    for (const key of 'vVvVvVvV') {
      cycleLatencies.push(await measureKeyLatency(pty, key));
      await pty.waitUntil(isLoaded);
    }
    const typingLatencies: number[] = [await measureKeyLatency(pty, '/')];
    let typedText = '/';
    for (const key of 'git push') {
      typedText += key;
      typingLatencies.push(await measureKeyLatency(pty, key, `${typedText}█`));
    }
    return {
      ...navigationTimings,
      heldKeyLag,
      cycleMedian: computeMedian(cycleLatencies),
      cycleWorst: Math.max(...cycleLatencies),
      typingMedian: computeMedian(typingLatencies),
      typingWorst: Math.max(...typingLatencies),
    };
  });
}

/** Measures opening the latest session after loading, and navigating in it. The session needs over 1,000 steps. */
export function measureSessionScreen(historyRoot: string, size = DEFAULT_SCREEN_SIZE): Promise<Timings> {
  return runInPty([CLI_PATH, historyRoot], size, async (pty) => {
    await pty.waitUntil(isLoaded);
    await pty.pressKeys('2', /sessions? by time/);
    const openSession = await measureKeyLatency(pty, '\r', 'Sessions > Session');
    return { openSession, ...(await measureKeySequence(pty, 'sessionKey', NAVIGATION_KEYS)) };
  });
}
