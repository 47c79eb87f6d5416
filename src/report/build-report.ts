import type { Chapter } from '../document/index.js';
import { type ReportOptions, TRACKS } from '../tracks.js';
import type { Source } from './inputs/sources.js';

export interface Report {
  title: string;
  chapters: Chapter[];
}

/** With `awaitsRuns`, an option may be meant for a run that has not begun. */
export function buildReport(
  sources: readonly Source[],
  { awaitsRuns, ...options }: ReportOptions & { awaitsRuns?: boolean } = {},
): Report {
  const chapters = TRACKS.flatMap((track) => {
    const own = sources.filter(({ folder }) => folder.track === track.name);
    const contents = own.map(({ content }) => content);
    if (!awaitsRuns) track.checkReportOptions?.(contents, options);
    return own[0]?.report.chapters(contents, options) ?? [];
  });
  return { title: `vulntrial report: ${sources.map(({ folder }) => folder.name).join(', ')}`, chapters };
}
