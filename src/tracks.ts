import { auditModule } from './audit/module.js';
import { detectorsModule } from './datasets/module.js';
import type { AnyShipping } from './fleet/index.js';
import { locateModule } from './locate/module.js';
import { repairModule } from './repair/module.js';
import type { TrackModule } from './track-module/index.js';

/** The options that tracks take for their chapters. */
export type { LocateReportOptions as ReportOptions } from './locate/report/locate-chapters.js';

/** Every track, in the order of a report's chapters. */
export const TRACKS: readonly TrackModule[] = [locateModule, repairModule, auditModule, detectorsModule];

export const METRIC_TITLES = Object.fromEntries(TRACKS.flatMap(({ metrics }) => Object.entries(metrics)));

export const COMPARED_METRICS = Object.keys(METRIC_TITLES);

export const UPSTREAM_FORMATS = TRACKS.flatMap(({ upstream }) => upstream ?? []);

export const UPSTREAM_NAMES = UPSTREAM_FORMATS.map(({ name }) => name);

export function loadShippings(): Promise<AnyShipping[]> {
  return Promise.all(TRACKS.flatMap(({ loadShipping }) => loadShipping?.() ?? []));
}
