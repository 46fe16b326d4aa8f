import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, START_TIME_MS, toJsonLines } from '../support/transcript.ts';
import { createUngatedCall, createUngatedCalls } from './browse.ts';
import { startStagedBrowser } from './staged-browser.ts';

function addTranscript(root, name, minute) {
  const builder = createSessionBuilder({ start: START_TIME_MS + minute * 60_000 });
  writeFileSync(join(root, `${name}.jsonl`), toJsonLines(createUngatedCall(builder, `toolu_${name}`, `echo ${name}`)));
}

test('rows and progress appear during the initial scan, and a moved selection stays on its call', async () => {
  const root = createTempDirectory();
  const browser = await startStagedBrowser(root);
  await browser.waitForText('None in what has been read so far');
  addTranscript(root, 'early', 1);
  await browser.advanceScan(20);
  await browser.waitForText('echo early');
  expect(browser.lines[0]).toContain('reading 20%');
  expect(browser.lines[1]).toContain('Still reading');

  addTranscript(root, 'later', 3);
  await browser.advanceScan(40);
  await browser.waitForText('echo later');
  expect(browser.selectedLine).toContain('echo later');

  browser.pressKeys('j');
  addTranscript(root, 'between', 2);
  addTranscript(root, 'latest', 4);
  await browser.advanceScan(60);
  await browser.waitForText('row 4 of 4');
  expect(browser.selectedLine).toContain('echo early');
  await browser.advanceScan(100);
  await browser.waitForText('4 calls ran ungated');
  expect(browser.selectedLine).toContain('echo early');
});

test('a call opens during the initial scan, but Timeouts and Hooks show no result until it ends', async () => {
  const root = createTempDirectory();
  addTranscript(root, 'early', 1);
  const browser = await startStagedBrowser(root);
  await browser.advanceScan(50);
  await browser.waitForText('echo early');
  browser.pressKeys('\r');
  await browser.waitForText('toolu_early');
  browser.pressKeys('4');
  await browser.waitForText('[4 Hooks]');
  await browser.waitForText('The answer appears when');
  browser.pressKeys('3');
  await browser.waitForText('[3 Timeouts]');
  await browser.waitForText('The answer appears when');
  await browser.advanceScan(100);
  await browser.waitForText('yes: guard.sh timed out once');
});

test('a secret from the settings is redacted in frames rendered during the initial scan', async () => {
  const secret = 'q7Zk29xWm4Lp8vRt';
  const settingsFile = join(
    createTempDirectory({ 'settings.json': JSON.stringify({ env: { DB_PASSWORD: secret } }) }),
    'settings.json',
  );
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(createUngatedCall(createSessionBuilder(), 'toolu_a', `echo ${secret}`)),
  });
  const browser = await startStagedBrowser(root, { namedPaths: [root], settingsFiles: [settingsFile] });
  await browser.advanceScan(50);
  await browser.waitForText('echo [REDACTED]');
  expect(browser.lines[0]).toContain('reading 50%');
  expect(browser.lines.join('\n')).not.toContain(secret);
});

test('hook analysis runs only once for a large history', async () => {
  const browser = await startStagedBrowser(
    createTempDirectory({ 'a.jsonl': toJsonLines(createUngatedCalls(createSessionBuilder(), 10_001)) }),
  );
  await browser.advanceScan(100);
  await browser.waitForText('10,001 calls ran ungated');
  browser.pressKeys('3');
  await browser.waitForText('yes: guard.sh timed out 10,001 times');
  expect(browser.source.analyzeHooks).not.toHaveBeenCalled();
  browser.pressKeys('4');
  await browser.waitForText('and 10,001 calls ran ungated');
  browser.pressKeys('1', '4', '\r');
  await browser.waitForText('Failures of guard.sh');
  expect(browser.source.analyzeHooks).toHaveBeenCalledOnce();
});
