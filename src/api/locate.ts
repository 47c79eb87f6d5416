export {
  fileScores,
  formatLocateSummary,
  type LocateOptions,
  type LocateSummary,
  locateTrack,
  planLocate,
  runLocate,
  summarizeLocate,
} from '../locate/index.js';
export { type Finding, formatScan, type ScanOptions, type ScanReport, scan, toSarif } from '../scan/index.js';
