export type { CorpusOptions, DatasetInput } from './corpus/corpus.js';

export { normalizeBody, normalSha1 } from './corpus/normalize-body.js';
export { type DatasetConflicts, datasetConflicts } from './describe/dataset-conflicts.js';
export { type DatasetStats, datasetStats } from './describe/dataset-stats.js';
export { namesDetector } from './evaluate/detector-spec.js';
export { type EvaluateOptions, evaluateDetectors } from './evaluate/evaluate-detectors.js';
export {
  type Evaluation,
  evaluationSchema,
  readEvaluation,
} from './evaluate/evaluation-format.js';
export { formatEvaluation } from './evaluate/format-evaluation.js';
export { agreeOnLabels, type LabelAgreement } from './outcomes/agree.js';
export { type InstancesSummary, writeInstances } from './outcomes/instances.js';
export { type CorrectOptions, correctDatasets } from './release/correct-datasets.js';
export { ledgerRowSchema, type Release, releaseSchema } from './release/release-format.js';
export { reviewKeySchema } from './review/review-key.js';
export { type ReviewSample, type SampleOptions, sampleForReview } from './review/sample-for-review.js';
export { type ReviewScore, scoreReview } from './review/score-review.js';
export { BadRow } from './tables/bad-rows.js';
export { type DatasetProgress, withDatabase } from './tables/database.js';
export { readSheet } from './tables/sheet.js';
