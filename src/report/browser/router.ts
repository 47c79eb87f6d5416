// Shows the page that the address names: from the file's own packs, or from the server, which it then follows.

import type { ServerState } from './server-state.js';

const POLL_MS = 1500;

const main = document.querySelector('main') as HTMLElement;
const navigation = document.querySelector('nav') as HTMLElement;
const status = document.getElementById('live') as HTMLElement;
let reportTitle = document.title;
let { home = '', version } = document.body.dataset;
const isServed = Boolean(version);
let shown: string | undefined;
let newNavigation: string | undefined;
let latest = 0;

const currentRoute = (): string => location.hash.match(/^#\/([^?]+)/)?.[1] ?? home;
const template = (id: string): string => document.getElementById(id)?.innerHTML ?? '';
const announce = (name: 'leave' | 'page' | 'arrive'): boolean => document.dispatchEvent(new Event(name));

async function unpack(route: string): Promise<string | undefined> {
  const pack = document.querySelector(`script[data-routes~="${CSS.escape(route)}"]`);
  if (!pack) return undefined;
  const bytes = Uint8Array.from(atob(pack.textContent ?? ''), (letter) => letter.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Map<string, string>(await new Response(inflated).json()).get(route);
}

async function download(path: string): Promise<string | undefined> {
  const response = await fetch(path);
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

/** The routes of the same trial in any folder. A folder's name grows when a namesake joins the report. */
async function routesElsewhere(route: string): Promise<string[]> {
  const [kind, _folder, ...rest] = route.split('/');
  if (rest.length === 0) return [];
  const packs = [...document.querySelectorAll<HTMLElement>('script[data-routes]')];
  const all = isServed ? await download('routes') : packs.map(({ dataset }) => dataset.routes).join(' ');
  const ending = `/${rest.join('/')}`;
  return (all ?? '').split(' ').filter((other) => other.startsWith(`${kind}/`) && other.endsWith(ending));
}

async function markupOf(route: string): Promise<string> {
  const markup = await (isServed ? download(`pages/${route}`) : unpack(route));
  if (markup !== undefined) return markup;
  // Routes come from the report, and hold only letters, digits, dashes and slashes.
  const links = (await routesElsewhere(route)).map(
    (other) => `<li><a href="#/${other}">${other.split('/')[1]}</a></li>`,
  );
  return links.length > 0 ? `${template('elsewhere')}<ul>${links.join('')}</ul>` : template('missing');
}

async function show(reason: 'start' | 'link' | 'update'): Promise<void> {
  const route = currentRoute();
  const request = ++latest;
  if (reason !== 'update') main.ariaBusy = 'true';
  const loaded = await markupOf(route).catch(() => undefined);
  if (request !== latest) return;
  // No version is this one, so the page is asked for again as soon as the server answers.
  if (loaded === undefined) version = undefined;
  const wasAskedFor = main.ariaBusy === 'true';
  main.ariaBusy = null;
  const markup = loaded ?? (wasAskedFor ? template('unreachable') : (shown ?? ''));

  announce('leave');
  if (newNavigation !== undefined) navigation.innerHTML = newNavigation;
  newNavigation = undefined;
  if (wasAskedFor || markup !== shown) {
    // The report's own markup, in which all of a run's text is escaped.
    main.innerHTML = markup;
    announce('page');
  }
  shown = markup;
  main.dataset.route = route;
  markCurrent(route);
  document.title = `${main.querySelector('h1')?.textContent} · ${reportTitle}`;
  announce('arrive');
}

function markCurrent(route: string): void {
  // A trial's page is in no list, but leads back to its chapter.
  const place = main.querySelector<HTMLAnchorElement>('.eyebrow a')?.hash ?? `#/${route}`;
  for (const chapter of navigation.children) {
    const links = [...chapter.querySelectorAll<HTMLAnchorElement>('li a')];
    chapter.classList.toggle(
      'current',
      links.some(({ hash }) => hash === place),
    );
    for (const link of links) link.ariaCurrent = link.hash === `#/${route}` ? 'page' : null;
  }
}

/** Replacing the page would close a list of choices, or drop the text that the reader is selecting. */
function readerIsBusy(): boolean {
  return document.activeElement?.matches('select, input') || getSelection()?.isCollapsed === false;
}

/** A screen reader speaks the status each time that it is set. */
function setStatus(text: string): void {
  if (status.textContent !== text) status.textContent = text;
}

async function follow(): Promise<void> {
  const start = performance.now();
  try {
    const state = JSON.parse((await download('state')) ?? '') as ServerState;
    const stale = String(state.version) !== version;
    const mustWait = stale && readerIsBusy();
    if (stale && !mustWait) {
      version = String(state.version);
      home = state.home;
      reportTitle = state.title;
      newNavigation = state.navigation;
      await show('update');
    }
    setStatus(mustWait ? 'New results are waiting' : state.progress);
  } catch (error) {
    setStatus(error instanceof TypeError ? 'The server has stopped' : String(error));
  }
  // A large sweep takes longer to score again, and should keep most of the machine.
  setTimeout(follow, Math.max(POLL_MS, 3 * (performance.now() - start)));
}

addEventListener('hashchange', () => show('link'));
document.getElementById('skip')?.addEventListener('click', () => main.querySelector('h1')?.focus());
await show('start');
if (isServed) await follow();
