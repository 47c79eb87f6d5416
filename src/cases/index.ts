export { withAuditedLabels } from './audited-labels.js';
export type * from './case.js';
export { fixFault, revisionFault } from './case-faults.js';
export { fixDateOf } from './case-history.js';
export { caseLabels } from './case-labels.js';
export { casesSince } from './cases-since.js';
export { checkCase, type SnapshotCheck } from './check-cases.js';
export { DROP_REASONS } from './feed/candidate.js';
export { type Feed, feedCases } from './feed/feed-cases.js';
export { FEED_ECOSYSTEMS, type FeedEcosystem } from './feed/feed-ecosystems.js';
export { FEED_OUTPUT } from './feed/feed-output.js';
export { changedFiles } from './fix/changed-files.js';
export {
  type Fix,
  type FixOnDisk,
  type ListedFix,
  listedFix,
  openFix,
  openFixOnDisk,
  type Revisions,
} from './fix/fix.js';
export {
  type FileVersions,
  followMoves,
  type Parsed,
  type ParsedFile,
  parseFile,
  parseFiles,
} from './fix/parse-fix.js';
export { encodingOf, type ReadChange, readChanges } from './fix/read-changes.js';
export { type DiskTree, type ListedTree, type Tree, textIn } from './fix/tree.js';
export {
  type Advisory,
  advisoryText,
  caseOfAdvisory,
} from './formats/advisory.js';
export { caseFromLine, caseLineSchema } from './formats/case-line.js';
export { readAdvisories } from './formats/read-advisories.js';
export { lineFromCase } from './formats/write-case.js';
export { isRemote, repositoryName } from './git/clone-location.js';
export { pinCommits } from './git/pin-commits.js';
export { type GitRepository, openRepository } from './git/repository.js';
export { gitOutput, runIsolatedGit } from './git/run-git.js';
export { importAdvisories } from './import-advisories.js';
export {
  createdLabels,
  LABEL_VERSION,
  type LabelRule,
  type LabelVersion,
  labelsFromChanges,
} from './labels.js';
export { caseLinter } from './lint-cases.js';
export { loadCases, readCases, readRows } from './load-cases.js';
export { type Mining, mineHistory } from './mine/mine-history.js';
export { readReviewSheet, reasonsOf, reviewSheet } from './mine/review-sheet.js';
export { applyCacheLimit } from './snapshots/cache/apply-limit.js';
export { keepSnapshot, whileUsingCache } from './snapshots/cache/claims.js';
export { cacheInfo, pruneCache } from './snapshots/cache/prune.js';
export { formatSize, parseSize } from './snapshots/cache/size.js';
export { packSnapshot, receiveSnapshot } from './snapshots/share-snapshot.js';
export { openSnapshots, type SnapshotOptions, type SnapshotStore } from './snapshots/snapshot-store.js';
export { declaredHash, describeSource } from './snapshots/source-record.js';
export { contentIn } from './snapshots/write-tree.js';
