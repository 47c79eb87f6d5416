export {
  applyCacheLimit,
  type Case,
  caseFromLine,
  caseLabels,
  importAdvisories,
  loadCases,
  openSnapshots,
  pruneCache,
  type Snapshot,
} from '../cases/index.js';
