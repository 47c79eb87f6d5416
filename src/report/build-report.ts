import { auditChapters } from '../audit/report/audit-chapters.js';
import { detectorChapters } from '../datasets/report/detector-chapters.js';
import type { Chapter } from '../document/document.js';
import { InputError } from '../errors/index.js';
import { type LocateReportOptions, locateChapters } from '../locate/report/locate-chapters.js';
import { repairChapters } from '../repair/report/repair-chapters.js';
import type { Source } from './inputs/sources.js';

export type ReportOptions = LocateReportOptions;

export interface Report {
  title: string;
  chapters: Chapter[];
}

export function buildReport(sources: readonly Source[], options: ReportOptions = {}): Report {
  const locate = sources.filter((source) => source.track === 'locate');
  if (locate.length === 0 && (options.published || options.cutoffs))
    throw new InputError(
      'Published scores and cut-offs are for locate runs, and none of these folders holds one.',
    );
  const agents = new Set(locate.flatMap(({ run }) => run.manifest.planned.map(({ agent }) => agent)));
  const unknown = Object.keys(options.cutoffs ?? {}).find((name) => name !== '*' && !agents.has(name));
  if (unknown !== undefined)
    throw new InputError(
      `A cut-off names the agent ${unknown}, but the agents are: ${[...agents].join(', ')}`,
    );
  return {
    title: `vulntrial report: ${sources.map(({ folder }) => folder.name).join(', ')}`,
    chapters: [
      ...locateChapters(locate, options),
      ...repairChapters(sources.filter((source) => source.track === 'repair')),
      ...auditChapters(sources.filter((source) => source.track === 'audit')),
      ...detectorChapters(sources.filter((source) => source.track === 'detectors')),
    ],
  };
}
