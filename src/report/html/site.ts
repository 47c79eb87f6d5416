import type { Chapter } from '../../document/index.js';
import { errorMessage } from '../../errors/index.js';
import { detailHtml, messageHtml, navigationHtml, pageHtml } from './page-html.js';

/** A report's pages as markup, by route. The one file and the server both show this. */
export interface Site {
  navigation: string;
  /** The route at which a reader starts. It is empty if there is no page yet. */
  home: string;
  pageRoutes: string[];
  /** The chapters take turns, so that a file with too little room has some of each. */
  detailRoutes(): string[];
  render(route: string): Promise<string | undefined>;
}

/** `awaited` names the folders in which no run has begun. */
export function siteOf(chapters: readonly Chapter[], awaited: readonly string[] = []): Site {
  const pages = new Map(
    chapters.flatMap((chapter) =>
      chapter.pages.map((page) => [`${chapter.id}/${page.id}`, { chapter, page }]),
    ),
  );
  const [home = ''] = pages.keys();
  const rendered = new Map<string, string>();
  return {
    navigation: navigationHtml(chapters).markup,
    home,
    pageRoutes: [...pages.keys()],
    detailRoutes: () =>
      chapters
        .flatMap(({ details }) => [...details.keys()].map((route, place) => ({ route, place })))
        .sort((a, b) => a.place - b.place)
        .map(({ route }) => route),
    async render(route) {
      if (pages.size === 0 && awaited.length > 0)
        return messageHtml('Waiting for the run', `No run has begun in ${awaited.join(', ')}.`).markup;
      if (route === '') return messageHtml('Nothing to show', 'No trial is planned.').markup;
      const found = pages.get(route);
      if (found) {
        if (!rendered.has(route)) rendered.set(route, pageHtml(found.chapter, found.page).markup);
        return rendered.get(route);
      }
      const chapter = chapters.find(({ details }) => details.has(route));
      const read = chapter?.details.get(route);
      if (!chapter || !read) return undefined;
      // One damaged trial should not cost the whole report.
      return read().then(
        (detail) => detailHtml(chapter, detail).markup,
        (error: unknown) => messageHtml('This page cannot be read', errorMessage(error)).markup,
      );
    },
  };
}
