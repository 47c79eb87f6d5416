export { readBaseline, scanBaselineSchema, writeBaseline } from './baseline.js';
export type { Finding } from './finding.js';
export { formatScan } from './format-text.js';
export { type ScanOptions, type ScanReport, scan } from './scan.js';
export { toSarif } from './to-sarif.js';
