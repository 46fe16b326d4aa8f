import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sanitizeLine } from '../../src/document/safe-text.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngated } from '../support/ungated.ts';
import { createInjectionDirectory, INJECTION_STRINGS } from './injection-fixtures.ts';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name)))
  .find(existsSync);
if (!executablePath) process.stderr.write("No chromium on the PATH: the report's browser tests are skipped.\n");

const SAMPLE_ARGS = ['samples/projects', '--settings', 'samples/shop/.claude/settings.json'];

describe.skipIf(!executablePath)('the HTML report in Chromium', { timeout: 180_000 }, () => {
  // biome-ignore lint/suspicious/noImplicitAnyLet: tests are not typed.
  let browser;
  beforeAll(async () => {
    // Chromium's sandbox does not support running as root.
    browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0 });
  }, 180_000);
  afterAll(() => browser?.close(), 60_000);

  async function openReport(args, options = {}) {
    const file = join(createTempDirectory(), 'report.html');
    expect(runUngated(['report', ...args, '--output', file]).status).toBe(0);
    const page = await browser.newPage(options);
    page.setDefaultTimeout(120_000);
    const unexpectedEvents = [];
    page.on('request', (request) => request.isNavigationRequest() || unexpectedEvents.push(request.url()));
    page.on('console', (message) => unexpectedEvents.push(message.text()));
    await page.goto(pathToFileURL(file).href);
    return { page, trouble: unexpectedEvents };
  }
  const getBackgroundColor = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const hasHorizontalOverflow = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

  test('loads no resources, renders the timeline, and links to each section', async () => {
    const { page, trouble: unexpectedEvents } = await openReport(SAMPLE_ARGS);
    expect(await page.locator('#hook-failures > p:first-of-type').innerText()).toContain(
      '8 calls ran ungated in 3 of 3 sessions',
    );
    expect((await page.locator('svg g.accent rect').boundingBox()).height).toBeGreaterThan(3);
    const linkMatches = await page.evaluate(() =>
      [...document.links].map((link) => document.querySelector(`${link.hash} > h2`).textContent === link.textContent),
    );
    expect(linkMatches).toEqual(Array(11).fill(true));
    expect(unexpectedEvents).toEqual([]);
  });

  test('uses dark colours on a dark screen, and prints in light colours without overflow', async () => {
    const { page } = await openReport(SAMPLE_ARGS, { colorScheme: 'dark', viewport: { width: 688, height: 1000 } });
    expect(await getBackgroundColor(page)).toBe('rgb(18, 22, 27)');
    await page.emulateMedia({ media: 'print' });
    expect([await getBackgroundColor(page), await hasHorizontalOverflow(page)]).toEqual(['rgb(255, 255, 255)', false]);
  });

  test('prints the summary within the width of an A4 page and the height of a Letter page', async () => {
    const printableArea = { width: 688, height: 972 };
    const { page } = await openReport([...SAMPLE_ARGS, '--risk', 'high,medium'], { viewport: printableArea });
    await page.emulateMedia({ media: 'print' });
    const { y, height } = await page.locator('#summary').boundingBox();
    expect(y + height).toBeLessThan(printableArea.height);
  });

  test('blocks an injected script with its Content Security Policy', async () => {
    const { page } = await openReport(SAMPLE_ARGS);
    await expect(page.addScriptTag({ content: 'document.title = "ran"' })).rejects.toThrow('Content Security Policy');
  });

  test('does not interpret transcript text as markup', async () => {
    const listTagNames = (page) =>
      page.evaluate(() => [...document.querySelectorAll('*')].map(({ tagName }) => tagName));
    const text = INJECTION_STRINGS.join(' ');
    const { page, trouble: unexpectedEvents } = await openReport([createInjectionDirectory(text)], { bypassCSP: true });
    expect(await listTagNames(page)).toEqual(
      await listTagNames((await openReport([createInjectionDirectory('harmless')])).page),
    );
    expect(await page.locator('#what-the-calls-changed').textContent()).toContain(sanitizeLine(text));
    expect(await page.content()).not.toMatch(/(?!\n)[\p{Cc}\u2028\u202e\u2066]/u);
    expect([unexpectedEvents, await hasHorizontalOverflow(page)]).toEqual([[], false]);
  });

  test('shows fewer than 500 of 50,000 rows initially, and the last row after one click', async () => {
    const builder = createSessionBuilder();
    const calls = Array.from({ length: 50_000 }, (_, index) => [
      builder.createCall(`c${index}`),
      builder.createTimeoutNotice(`c${index}`),
      builder.createResult(`c${index}`),
    ]);
    const { page } = await openReport([createTempDirectory({ 's.jsonl': toJsonLines(calls) })]);
    const tableState = await page.evaluate(() => ({
      callCount: document.querySelectorAll('#calls :is(article, tbody tr)').length,
      visibleRowCount:
        document.querySelectorAll('tbody tr').length - document.querySelectorAll('details tbody tr').length,
      lastRowTexts: [...document.querySelectorAll('#calls details')].map((details, index, detailsElements) => {
        if (index < detailsElements.length - 1) return '';
        details.querySelector('summary').click();
        const row = details.querySelector('tbody').lastElementChild;
        return row.checkVisibility() ? row.textContent : '';
      }),
    }));
    expect(tableState.callCount).toBe(50_000);
    expect(tableState.visibleRowCount).toBeLessThan(500);
    expect(tableState.lastRowTexts.at(-1)).toContain('run c49999');
  });
});
