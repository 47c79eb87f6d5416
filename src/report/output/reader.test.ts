import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { extract } from 'tar';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../host/index.js';
import { trialId, trialPath } from '../../runs/index.js';
import { scratch } from '../../testing/index.js';
import { siteOf } from '../html/site.js';
import { serveReport, withFolders, writeHtml } from '../index.js';
import { column, launchBrowser, openPage, visit } from '../testing/browser.js';
import { locateRun, repairRun, reportOf, tasks } from '../testing/index.js';

let browser: Browser;
let sweep: string;
beforeAll(async () => {
  const sketches = tasks(40).flatMap((task) => [
    { task, agent: 'static', files: ['a.js'] },
    { task, agent: 'model', phase: 'b' as const },
  ]);
  [browser, sweep] = await Promise.all([launchBrowser(), locateRun(sketches).then((dir) => fileOf(dir))]);
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => browser.close());

async function fileOf(...dirs: string[]) {
  const path = join(scratch(), 'report.html');
  await writeHtml(await reportOf(dirs), path);
  return pathToFileURL(path).href;
}

const serve = (dirs: string[], port = 0) =>
  withFolders(dirs, { awaitRuns: true }, (folders) => serveReport(folders, { port }));
const distinct = async (page: Page, number: number) => [...new Set(await column(page, 'trials', number))];
const placeOf = (page: Page) =>
  page.evaluate(() => ({
    top: scrollY,
    left: document.querySelector('.scroll')?.scrollLeft,
    focused: document.activeElement?.outerHTML,
  }));
const trialOf = (task: string) => trialId({ case: task, agent: 'model', variant: 'a', repeat: 1 });
const SOON = { timeout: 30_000 };

test('the address holds a table’s view, and a link wins over an earlier choice', async () => {
  const { page, problems } = await openPage(browser, `${sweep}#/locate/trials?Agent=static`);
  expect(await distinct(page, 3)).toEqual(['vulnerable']);
  await page.getByRole('combobox', { name: 'Agent' }).selectOption('model');
  expect(page.url()).toMatch(/#\/locate\/trials\?Agent=model$/);
  await page.getByRole('searchbox').fill('t3');
  await page.getByRole('button', { name: 'Task' }).dblclick();
  await page.reload();
  await page.waitForSelector('#table-trials .pager');
  expect((await column(page, 'trials', 1)).slice(0, 2)).toEqual(['t39', 't38']);
  expect(await distinct(page, 3)).toEqual(['patched']);

  await page.evaluate(() => location.assign('#/locate/trials?Agent=static'));
  await expect.poll(() => distinct(page, 2), SOON).toEqual(['static']);
  expect(await column(page, 'trials', 1)).toHaveLength(40);
  expect(problems).toEqual([]);
});

test('Back returns to the place in a list, and the theme outlasts a reload', async () => {
  const { page } = await openPage(browser, `${sweep}#/locate/trials`);
  await page.getByRole('button', { name: 'Next' }).click();
  await page.getByRole('link', { name: 't39' }).last().focus();
  const place = await placeOf(page);
  expect(place.top).toBeGreaterThan(100);
  await page.keyboard.press('Enter');
  await page.waitForSelector('.headline');
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await page.goBack();
  await page.getByText('51–80 of 80').waitFor();
  expect(await placeOf(page)).toEqual(place);

  await page.getByRole('button', { name: 'Light or dark' }).click();
  await page.reload();
  expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
});

test('a chart’s text is as large on a phone, and in a narrow column, as on a wide screen', async () => {
  const { page } = await openPage(browser, `${sweep}#/locate/breakdowns`);
  for (const width of [360, 1030, 1400]) {
    await page.setViewportSize({ width, height: 700 });
    const scales = await page
      .locator('figure > svg:visible')
      .evaluateAll((charts) => charts.map((chart) => (chart as SVGSVGElement).getScreenCTM()?.a));
    expect(scales).toHaveLength(await page.locator('figure').count());
    expect(scales).toContain(1);
    expect(scales.filter((scale) => scale !== 1)).toEqual([]);
  }
});

test('a test’s message keeps its lines, and a cause of errors has one row', async () => {
  const dir = await repairRun([
    { task: 't1', failure: 'regression', testMessage: 'expected:\n  1\ngot 2' },
    ...['a', 'b'].map((agent) => ({ task: 't1', agent, error: 'server down' })),
  ]);
  const { page } = await openPage(browser, await fileOf(dir));
  expect(await page.locator('#table-errors td').allTextContents()).toEqual([
    'server down',
    '2',
    'a, b',
    't1',
  ]);
  await visit(page, `trial/run/${trialId({ case: 't1', agent: 'model', variant: 'advisory', repeat: 1 })}`);
  expect(await page.locator('#table-tests td').last().innerText()).toBe('expected:\n  1\ngot 2');
});

test('a repair trial without its artifacts keeps its facts and its trace', async () => {
  const site = siteOf((await reportOf([packagePath('fixtures/stored/sandboxed/repair')])).chapters);
  expect(await site.render(site.detailRoutes()[0])).toMatch(
    /Security tests passed.*lacks this trial.*Turn 1/s,
  );
});

test('an audit’s trial gives each of its outcomes, and a confirmed function no unmet check', async () => {
  const cwd = scratch();
  extract({ file: packagePath('fixtures/stored/1/audit.tar.gz'), cwd, sync: true });
  const { page } = await openPage(browser, `${await fileOf(join(cwd, 'audit'))}#/audit/trials`);
  expect(await column(page, 'trials', 4)).toEqual(['1 confirmed, 1 label correction, 1 undecided']);
  for (const [outcome, checks] of [
    ['confirmed', 0],
    ['label correction', 7],
  ] as const) {
    await visit(page, 'audit/instances');
    await page.locator('tr', { hasText: outcome }).getByRole('link').click();
    await page.waitForSelector('.listing');
    expect(await column(page, 'checks', 2)).toEqual(Array(checks).fill('passed'));
  }
});

test('a trial’s link lasts when another folder has the same name, in either order', async () => {
  const root = scratch();
  const dirs = await Promise.all(
    ['é', 'ü'].map((name) => locateRun([{ task: 't1', project: name }], { dir: join(root, name, 'run') })),
  );
  const { url, close } = await serve(dirs.toReversed());
  const targets: unknown[] = [];
  for (const address of [await fileOf(...dirs), url]) {
    const { page } = await openPage(browser, `${address}#/trial/run/${trialOf('t1')}`);
    const links = page.locator('main li a');
    expect(await links.count()).toBe(2);
    const [first] = (await links.allTextContents()).sort();
    await page.getByRole('link', { name: first }).click();
    targets.push(await page.locator('dt:text-is("Project") + dd').textContent());
  }
  await close();
  expect(targets[0]).toBe(targets[1]);
});

test('view waits for a run, keeps the reader’s place, and says when the run or the server ends', async () => {
  const [dir, empty] = [join(scratch(), 'new/run'), join(scratch(), 'empty')];
  mkdirSync(empty);
  let server = await serve([dir, empty]);
  const { page } = await openPage(browser, server.url);
  await page.setViewportSize({ width: 360, height: 500 });
  expect(await page.locator('h1').textContent()).toBe('Waiting for the run');

  const sketches = tasks(30).map((task) => ({ task }));
  await Promise.all([locateRun(sketches, { dir }), repairRun([{ task: 't1' }], { dir: empty })]);
  await page.getByText('The run has finished').waitFor();
  expect(await page.locator('h1').textContent()).toBe('Leaderboard');
  await visit(page, 'locate/trials');
  await page.getByRole('link', { name: 't25' }).focus();
  await page.locator('.scroll').evaluate((box) => box.scrollTo(30, 0));
  const place = await placeOf(page);
  await locateRun([...sketches, { task: 't31' }], { dir });
  await page.getByText('31 trials scored').waitFor();
  expect(await placeOf(page)).toEqual({ ...place, left: 30 });

  await server.close();
  await visit(page, `trial/run/${trialOf('t2')}`);
  expect(await page.locator('h1').textContent()).toBe('The server has stopped');
  rmSync(trialPath(dir, trialOf('t1')));
  server = await serve([dir], Number(new URL(server.url).port));
  await page.getByText('Following the run').waitFor();
  expect(await page.locator('h1').textContent()).toBe('t2');
  await server.close();
});
