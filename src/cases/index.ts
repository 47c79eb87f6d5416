export type * from './case.js';
export { caseLabels } from './case-labels.js';
export type { ImportedCase, SkippedAdvisory } from './formats/advisory.js';
export { type CaseLine, caseFromLine, caseLineSchema } from './formats/case-line.js';
export { isRemote, repositoryName, withoutCredentials } from './git/clone-location.js';
export { type GitRepository, openRepository } from './git/repository.js';
export { type AdvisoryImport, importAdvisories } from './import-advisories.js';
export {
  changedFiles,
  createdLabels,
  type FileChange,
  LABEL_RULES,
  type LabelRule,
  labelsFromChanges,
} from './labels.js';
export { type LoadOptions, loadCases } from './load-cases.js';
export { describeSource, openSnapshots, type SnapshotStore } from './snapshots/snapshot-store.js';
