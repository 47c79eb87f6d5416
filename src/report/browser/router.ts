// Shows the page that the address names: from the file's own packs, or from the server, which it then follows.

const POLL_MS = 1500;

const main = document.querySelector('main') as HTMLElement;
const navigation = document.querySelector('nav') as HTMLElement;
const status = document.getElementById('live') as HTMLElement;
const reportTitle = document.title;
const { home = '' } = document.body.dataset;
let { version } = document.body.dataset;
let shown: string | undefined;
let latest = 0;

const currentRoute = (): string => location.hash.match(/^#\/([^?]+)/)?.[1] ?? home;

async function unpack(route: string): Promise<string | undefined> {
  const pack = document.querySelector(`script[data-routes~="${CSS.escape(route)}"]`);
  if (!pack) return undefined;
  const bytes = Uint8Array.from(atob(pack.textContent ?? ''), (letter) => letter.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Map<string, string>(await new Response(inflated).json()).get(route);
}

async function download(route: string): Promise<string | undefined> {
  const response = await fetch(`pages/${route}`).catch(() => undefined);
  return response?.ok ? response.text() : undefined;
}

async function show(reason: 'start' | 'link' | 'update'): Promise<void> {
  const route = currentRoute();
  const request = ++latest;
  if (reason !== 'update') main.ariaBusy = 'true';
  const markup = await (version ? download(route) : unpack(route));
  if (request !== latest) return;
  const interrupted = main.ariaBusy === 'true';
  main.ariaBusy = null;
  if (!interrupted && markup === shown) return markCurrent(route);
  shown = markup;

  const focused = document.activeElement?.id;
  const opened = [...main.querySelectorAll('details[id][open]')].map(({ id }) => id);
  // The report's own markup, in which all of a run's text is escaped.
  main.innerHTML = markup ?? document.getElementById('missing')?.innerHTML ?? '';
  main.dataset.route = route;
  markCurrent(route);
  document.dispatchEvent(new Event('page'));
  const heading = main.querySelector('h1');
  document.title = `${heading?.textContent} · ${reportTitle}`;
  if (!interrupted) {
    for (const id of opened) document.getElementById(id)?.setAttribute('open', '');
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  } else if (reason !== 'start') {
    heading?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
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

async function follow(): Promise<void> {
  const start = performance.now();
  try {
    const response = await fetch('state');
    if (!response.ok) throw new Error(await response.text());
    const state = (await response.json()) as { version: number; navigation: string };
    const stale = String(state.version) !== version;
    status.textContent = stale && readerIsBusy() ? 'New results are waiting' : 'Following the run';
    if (stale && !readerIsBusy()) {
      version = String(state.version);
      if (!navigation.contains(document.activeElement)) navigation.innerHTML = state.navigation;
      await show('update');
    }
  } catch (error) {
    status.textContent = error instanceof TypeError ? 'The server has stopped' : String(error);
  }
  // A large sweep takes longer to score again, and should keep most of the machine.
  setTimeout(follow, Math.max(POLL_MS, 3 * (performance.now() - start)));
}

addEventListener('hashchange', () => show('link'));
document.getElementById('skip')?.addEventListener('click', () => main.querySelector('h1')?.focus());
await show('start');
if (version) await follow();

export {};
