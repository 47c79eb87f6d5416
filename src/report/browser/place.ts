// Keeps the reader's place: while an update replaces the page, and for a return by Back or Forward.
// The router says `leave` before it replaces the page and `arrive` afterwards.

/** Finds an element's successor in a page that was drawn anew. */
type Finder = () => Element | null | undefined;

interface Place {
  top: number;
  focused?: Finder;
  folds: [Finder, open: boolean][];
  scrolled: [Finder, left: number, top: number][];
}

/** By entry of the browser's history. */
const places = new Map<string, Place>();
let shownEntry: string | undefined;

function currentEntry(): string {
  if (typeof history.state !== 'string') history.replaceState(String(Math.random()), '');
  return history.state as string;
}

/** An element is known by the nearest id around it and its number among its kind, and a link also by its target. */
function finderOf(element: Element): Finder {
  const { id, localName } = element;
  if (id) return () => document.getElementById(id);
  const target = element.getAttribute('href');
  const selector = target === null ? localName : `a[href="${CSS.escape(target)}"]`;
  const scopeId = element.closest('[id]')?.id ?? '';
  const alike = (): Element[] => [
    ...(document.getElementById(scopeId) ?? document).querySelectorAll(selector),
  ];
  const number = alike().indexOf(element);
  return () => alike()[number];
}

function leave(): void {
  if (shownEntry === undefined) return;
  const boxes = [...document.querySelectorAll('.scroll, pre')];
  places.set(shownEntry, {
    top: scrollY,
    focused: document.activeElement ? finderOf(document.activeElement) : undefined,
    folds: [...document.querySelectorAll('details')].map((fold) => [finderOf(fold), fold.open]),
    scrolled: boxes
      .filter((box) => box.scrollLeft > 0 || box.scrollTop > 0)
      .map((box) => [finderOf(box), box.scrollLeft, box.scrollTop]),
  });
}

function arrive(): void {
  const isFirst = shownEntry === undefined;
  shownEntry = currentEntry();
  if (isFirst) return;
  const { top = 0, focused, folds = [], scrolled = [] } = places.get(shownEntry) ?? {};
  for (const [find, open] of folds) find()?.toggleAttribute('open', open);
  for (const [find, left, down] of scrolled) find()?.scrollTo(left, down);
  const target = focused?.() ?? document.querySelector('main h1');
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  scrollTo(0, top);
}

// The browser would scroll the page that is being left, since the next one comes a moment later.
history.scrollRestoration = 'manual';
document.addEventListener('leave', leave);
document.addEventListener('arrive', arrive);

export {};
