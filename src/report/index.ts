export type { Folder } from '../document/index.js';
export type { ReportOptions } from '../tracks.js';
export { buildReport, type Report } from './build-report.js';
export {
  type CompareOptions,
  type Comparison,
  compareRuns,
  type MetricComparison,
} from './compare/compare-runs.js';
export { formatComparison } from './compare/format-comparison.js';
export { type FolderOptions, withFolders } from './inputs/folders.js';
export { readSources, type Source } from './inputs/sources.js';
export { formatReport } from './output/format-report.js';
export { type ReportServer, serveReport } from './output/serve-report.js';
export { writeReportFiles } from './output/write-files.js';
export { type HtmlOptions, type WrittenHtml, writeHtml } from './output/write-html.js';
