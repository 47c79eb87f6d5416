import type { Chapter } from '../../document/index.js';
import { errorMessage } from '../../errors/index.js';
import { detailHtml, messageHtml, navigationHtml, pageHtml } from './page-html.js';

/** A report's pages as markup, by route. The one file and the server both show this. */
export interface Site {
  navigation: string;
  /** The first is where a reader starts. */
  pageRoutes: string[];
  /** The chapters take turns, so that a file with too little room has some of each. */
  detailRoutes(): string[];
  render(route: string): Promise<string | undefined>;
}

export function siteOf(chapters: readonly Chapter[]): Site {
  const pages = new Map(
    chapters.flatMap((chapter) =>
      chapter.pages.map((page) => [`${chapter.id}/${page.id}`, { chapter, page }]),
    ),
  );
  const rendered = new Map<string, string>();
  return {
    navigation: navigationHtml(chapters).markup,
    pageRoutes: [...pages.keys()],
    detailRoutes: () =>
      chapters
        .flatMap(({ details }) => [...details.keys()].map((route, place) => ({ route, place })))
        .sort((a, b) => a.place - b.place)
        .map(({ route }) => route),
    async render(route) {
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
