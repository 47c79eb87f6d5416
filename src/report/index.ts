export type { ReportOptions } from '../tracks.js';
export { buildReport, type Report } from './build-report.js';
export { type CompareOptions, compareRuns } from './compare/compare-runs.js';
export { AWAITED, type FolderOptions, withFolders } from './inputs/folders.js';
export { readSources, type Source } from './inputs/sources.js';
export { formatReport } from './output/format-report.js';
export { serveReport } from './output/serve-report.js';
export { writeReportFiles } from './output/write-files.js';
export { type HtmlOptions, writeHtml } from './output/write-html.js';
