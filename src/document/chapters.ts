import type { Chapter, Page } from './document.js';
import type { Board, Entry } from './entries.js';
import type { Folder } from './folder.js';
import { chapterId } from './routes.js';
import { type TrialView, trialCounts, trialDetails, trialsPage } from './trial-pages.js';

interface BoardContents<Result> {
  /** What the board covers, such as its count of tasks. */
  context: string[];
  pages: Page[];
  view: TrialView<Result>;
  /** The folders are worth naming where the track has several. */
  namesFolders: boolean;
}

/** The chapter of a board: the track's own pages, then the list of trials and a page for each. */
export function boardChapter<Result>(
  { id, title, entries, protocol }: Board<Entry<Result>>,
  { context, pages, view, namesFolders }: BoardContents<Result>,
): Chapter {
  const folders = new Set(entries.map(({ source }) => source.folder.name));
  const origin = namesFolders ? [`from ${[...folders].join(', ')}`] : [];
  return {
    id,
    title,
    context: [...context, trialCounts(entries), `protocol ${protocol}`, ...origin],
    unfinished: entries.some(({ pending }) => pending.length > 0),
    pages: [...pages, trialsPage(entries, view)],
    details: trialDetails(id, entries, view),
  };
}

/** One chapter for each folder, for results that are never ranked together. */
export function folderChapters<Source extends { folder: Folder }>(
  title: string,
  sources: Source[],
  contentsOf: (source: Source, id: string) => Omit<Chapter, 'id' | 'title'>,
): Chapter[] {
  return sources.map((source, index) => {
    const id = chapterId(title, index);
    const ownTitle = sources.length > 1 ? `${title}: ${source.folder.name}` : title;
    return { id, title: ownTitle, ...contentsOf(source, id) };
  });
}
