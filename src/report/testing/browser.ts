import { type Browser, chromium, type Page } from 'playwright-core';
import { findProgram } from '../../host/index.js';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export async function launchBrowser() {
  const executablePath = process.env.VULNTRIAL_TEST_CHROMIUM ?? (await findProgram('chromium'));
  if (!executablePath) throw new Error('Put chromium on PATH, or name it in VULNTRIAL_TEST_CHROMIUM.');
  return chromium.launch({ executablePath, args: QUIET });
}

/** `problems` gathers script errors and refusals by the content security policy. */
export async function openPage(browser: Browser, url: string) {
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  const problems: string[] = [];
  const requests: string[] = [];
  page.on('console', (message) => problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  await page.waitForSelector('main[data-route]');
  return { page, problems, requests };
}

export async function visit(page: Page, route: string) {
  await page.evaluate((hash) => location.assign(hash), `#/${route}`);
  await page.waitForSelector(`main[data-route="${route}"]:not([aria-busy])`);
}

export function column(page: Page, table: string, number: number) {
  return page.locator(`#table-${table} tbody td:nth-child(${number})`).allTextContents();
}
