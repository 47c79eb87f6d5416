import type { Chapter } from '../document/index.js';
import { type ReportOptions, TRACKS } from '../tracks.js';
import type { Source } from './inputs/sources.js';

export interface Report {
  title: string;
  chapters: Chapter[];
}

export function buildReport(sources: readonly Source[], options: ReportOptions = {}): Report {
  const chapters = TRACKS.flatMap((track) => {
    const own = sources.filter(({ folder }) => folder.track === track.name);
    const contents = own.map(({ content }) => content);
    track.checkReportOptions?.(contents, options);
    return own[0]?.report.chapters(contents, options) ?? [];
  });
  return { title: `vulntrial report: ${sources.map(({ folder }) => folder.name).join(', ')}`, chapters };
}
