// The package's main entry. Only what this file and api/ export is public; api/api.test.ts pins the list.
export { type ModelSettings, parseAgentSpec } from './agents/index.js';
export * from './api/audit.js';
export * from './api/cases.js';
export * from './api/datasets.js';
export * from './api/errors.js';
export * from './api/locate.js';
export * from './api/ranker.js';
export * from './api/repair.js';
export * from './api/runs.js';
export * from './api/sandbox.js';
export { buildReport, compareRuns, readSources, serveReport, writeHtml } from './report/index.js';
