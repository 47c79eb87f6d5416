import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { trialId } from '../../runs/index.js';
import { scratch } from '../../testing/index.js';
import { siteOf } from '../html/site.js';
import {
  formatReport,
  type HtmlOptions,
  type Report,
  serveReport,
  withFolders,
  writeHtml,
  writeReportFiles,
} from '../index.js';
import { column, launchBrowser, openPage, visit } from '../testing/browser.js';
import { EFFORT, locateRun, repairRun, reportOf, tasks } from '../testing/index.js';

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function openFile(report: Report, options?: HtmlOptions) {
  const path = join(scratch(), 'report.html');
  const written = await writeHtml(report, path, options);
  const url = pathToFileURL(path).href;
  return { url, written, ...(await openPage(browser, url)) };
}

const idOf = (task: string, agent = 'model') => trialId({ case: task, agent, variant: 'a', repeat: 1 });

describe('text from a run', () => {
  const TEXT = '=1+1 </script><i id="x">&amp;\'{{main}} | [a](b) \x1b[2J\u202e\uffff';
  const SHOWN = '=1+1 </script><i id="x">&amp;\'{{main}} | [a](b) \\u001b[2J\\u202e';
  let report: Report;
  beforeAll(async () => {
    const events = [
      { type: 'user', text: TEXT },
      {
        type: 'assistant',
        text: TEXT,
        reasoning: TEXT,
        calls: [{ id: '1', name: TEXT, arguments: { [TEXT]: TEXT } }],
      },
      { type: 'tool', call_id: '1', name: TEXT, text: TEXT, ms: 1 },
      { type: 'note', text: TEXT },
    ] as const;
    const sketch = {
      task: TEXT,
      agent: TEXT,
      project: TEXT,
      cost: 0.1,
      events: structuredClone(events) as never,
    };
    const locate = await locateRun([
      {
        ...sketch,
        files: [TEXT],
        facts: { ecosystem: TEXT, cwe: [TEXT] },
        result: { effort: { ...EFFORT, command_mix: { [TEXT]: 1 } } },
      },
      { ...sketch, phase: 'b' },
      { ...sketch, repeat: 2, error: TEXT },
    ]);
    const repair = await repairRun([{ ...sketch, diff: `@@ -1 +1 @@\n+${TEXT}\n`, testName: TEXT }]);
    const scores = [
      { model: TEXT, type: TEXT, file_f1: 0.1, precision: null, recall: null, true_negative_rate: 0.2 },
    ];
    report = await reportOf([locate, repair], { published: { scores, protocol: 'upstream' } });
  });

  test('stays text on every page, which fits a phone and makes no request', async () => {
    const { page, problems, requests, url } = await openFile(report);
    await page.setViewportSize({ width: 360, height: 700 });
    const site = siteOf(report.chapters);
    for (const route of [...site.pageRoutes, ...site.detailRoutes()]) {
      await visit(page, route);
      const seen = await page.evaluate(() => ({
        injected: document.querySelectorAll('i, #x').length,
        overflow: document.documentElement.scrollWidth - innerWidth,
        text: [...document.querySelectorAll('main :is(td, h1, pre)')].map((cell) => cell.textContent).join(),
      }));
      expect(seen, route).toMatchObject({ injected: 0, overflow: 0 });
      if (/trial|leaderboard|tasks/.test(route)) expect(seen.text, route).toContain(SHOWN);
    }
    expect(problems).toEqual([]);
    expect(requests).toEqual([url]);

    // The policy is what forbids a request, whatever a page should come to hold.
    const refused = await page.evaluate(
      () =>
        new Promise((resolve) => {
          document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) =>
            resolve(effectiveDirective),
          );
          fetch(location.href).catch(() => {});
        }),
    );
    expect(refused).toBe('connect-src');
  });

  test('stays text in SVG, CSV, Markdown and the terminal', async () => {
    const files = await writeReportFiles(report, scratch());
    const read = (ending: string) =>
      files.filter((path) => path.endsWith(ending)).map((path) => readFileSync(path, 'utf8'));
    const charts = await (await browser.newPage()).evaluate(
      (sources) =>
        sources.map((source) => {
          const svg = new DOMParser().parseFromString(source, 'image/svg+xml');
          return {
            broken: svg.querySelectorAll('parsererror, i, script').length,
            named: svg.documentElement.textContent?.includes('=1+1 </scr'),
          };
        }),
      read('.svg'),
    );
    expect(charts.length).toBeGreaterThan(8);
    expect(charts).toEqual(charts.map(() => ({ broken: 0, named: true })));

    const cells = read('.csv').flatMap((text) => parse(text).flat());
    expect(cells).toContain(`'${SHOWN}\uffff`);
    expect(cells.filter((cell) => /^[=+@]/.test(cell))).toEqual([]);
    const [markdown = ''] = read('.md');
    expect(markdown).toContain(
      '| =1+1 \\</script\\>\\<i id="x"\\>\\&amp;\'{{main}} \\| \\[a\\](b) \\\\u001b',
    );
    expect(markdown).not.toMatch(/(?<!\\)</);
    for (const text of [...read(''), formatReport(report)])
      expect(text.includes('\x1b') || text.includes('\u202e')).toBe(false);
  });
});

describe('the one file', () => {
  let report: Report;
  beforeAll(async () => {
    const events = [
      {
        type: 'assistant',
        text: '',
        calls: [{ id: 'c', name: 'terminal', arguments: { command: 'rg join' } }],
      },
      { type: 'tool', call_id: 'c', name: 'terminal', text: 'a.js:5', ms: 1 },
      {
        type: 'assistant',
        text: '',
        calls: [{ id: 'c', name: 'terminal', arguments: { command: 'rm a.js' } }],
      },
      { type: 'tool', call_id: 'c', name: 'terminal', text: 'not allowed', error: 'refused', ms: 1 },
    ] as never;
    const sketches = tasks(30).flatMap((task) => [
      { task, agent: 'sharp', files: ['a.js'] },
      { task, agent: 'model', files: ['z.js'], events },
    ]);
    report = await reportOf([await locateRun(sketches)]);
  });

  test('sorts, filters, turns pages and opens a trial by keyboard', async () => {
    const { page, problems } = await openFile(report);
    const agents = async () => (await column(page, 'leaderboard', 2)).map((text) => text.split(' ')[0]);
    expect(await agents()).toEqual(['sharp', 'baseline:largest', 'model', 'baseline:abstain']);
    await page.getByRole('searchbox').focus();
    for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect(await agents()).toEqual(['baseline:abstain', 'baseline:largest', 'model', 'sharp']);
    await page.getByRole('searchbox').pressSequentially('MOD');
    expect(await agents()).toEqual(['model']);

    await page.getByRole('link', { name: 'model' }).press('Enter');
    await page.getByRole('link', { name: 't7', exact: true }).press('Enter');
    await page.waitForSelector('.trace');
    expect(page.url()).toContain(`#/trial/run/${idOf('t7')}`);
    await page.reload();
    await page.waitForSelector('.trace');
    expect(await page.locator('.call pre').allTextContents()).toEqual([
      '$ rg join',
      'a.js:5',
      '$ rm a.js',
      'not allowed',
    ]);
    expect(await page.locator('#table-files td').allTextContents()).toEqual([
      '1',
      'z.js',
      'not a label',
      '-',
      'a.js',
      'missed',
    ]);

    await visit(page, 'locate/trials');
    await page.getByRole('button', { name: 'Next' }).press('Enter');
    expect(await page.locator('.pager span').textContent()).toBe('51–60 of 60');
    await page.getByLabel('Outcome').selectOption('exact');
    expect(await column(page, 'trials', 2)).toEqual(Array(30).fill('sharp'));
    expect(problems).toEqual([]);
  });

  test('follows the system’s theme until the reader chooses, and says which trials it had no room for', async () => {
    const { page, written } = await openFile(report, { maxMegabytes: 0 });
    const ink = () => page.evaluate(() => getComputedStyle(document.body).color);
    const light = await ink();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await ink()).not.toBe(light);
    await page.getByRole('button', { name: 'Light or dark' }).press('Enter');
    expect(await ink()).toBe(light);

    expect(written).toMatchObject({ trial_pages: 0, trial_pages_left_out: 60 });
    await visit(page, `trial/run/${idOf('t1')}`);
    expect(await page.locator('main').innerText()).toContain('room for 0 of 60 trial pages');
  });
});

describe('the server', () => {
  function serving(dir: string, use: (url: string) => Promise<void>) {
    return withFolders([dir], {}, async (folders) => {
      const { url, close } = await serveReport(folders);
      await use(url).finally(close);
    });
  }
  const statusOf = (url: string, options: object) =>
    new Promise((resolve) => get(url, options, (response) => resolve(response.resume().statusCode)));

  test('follows a sweep, keeps the reader’s order, and loads a trace only when it is opened', async () => {
    const dir = await locateRun([
      { task: 't1', files: ['a.js'] },
      { task: 't2', error: 'down' },
    ]);
    await serving(dir, async (url) => {
      const { page, problems, requests } = await openPage(browser, url);
      await page.getByRole('button', { name: 'Agent' }).first().click();
      await page.getByText('1 of 2 trials scored').waitFor();
      await locateRun([{ task: 't2' }, { task: 't1', agent: 'late' }, { task: 't2', agent: 'late' }], {
        dir,
      });
      await page.getByText(/^4 trials scored/).waitFor();
      expect((await column(page, 'leaderboard', 2)).slice(2)).toEqual(['late', 'model']);
      expect(requests.join()).not.toContain('/trial/');
      await visit(page, `trial/run/${idOf('t2')}`);
      expect(await page.locator('.headline').textContent()).toBe('t2abstained');
      expect(problems).toEqual([]);
      await page.close();
    });
  });

  test('answers only on loopback, to its own name, and with nothing from outside the run', async () => {
    const dir = await locateRun([{ task: 't1', events: [{ type: 'note', text: 'inside' }] }]);
    const trace = join(dir, 'traces', `${idOf('t1')}.json`);
    const elsewhere = scratch({ 'other.json': readFileSync(trace, 'utf8').replace('inside', 'secret') });
    await serving(dir, async (url) => {
      expect(new URL(url).hostname).toBe('127.0.0.1');
      expect(await statusOf(url, {})).toBe(200);
      for (const host of ['example.invalid', 'localhost.example.invalid', '127.0.0.1.example.invalid'])
        expect(await statusOf(url, { headers: { host } })).toBe(403);
      expect(await statusOf(url, { method: 'POST' })).toBe(405);
      for (const path of [
        '/run.json',
        '/pages/../run.json',
        '/pages/trial/run/../../run',
        '/pages/%2e%2e%2frun.json',
      ])
        expect(await statusOf(url, { path })).toBe(404);

      const trialPage = async () => (await fetch(`${url}pages/trial/run/${idOf('t1')}`)).text();
      expect(await trialPage()).toContain('inside');
      rmSync(trace);
      symlinkSync(join(elsewhere, 'other.json'), trace);
      expect(await trialPage()).toContain('lies outside run');
    });
  });
});
