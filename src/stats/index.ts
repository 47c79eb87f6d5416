export { clusteredMean, type Estimate, percentileInterval } from './bootstrap.js';
export {
  bestF1Threshold,
  classificationMetrics,
  type Ranking,
  rankByScore,
  type ScoredItem,
} from './classification.js';
export { groupBy, mean, quantile, sum } from './describe.js';
export { type FileScores, fileScores } from './file-scores.js';
export { type Agreement, cohensKappa } from './kappa.js';
export { crossValidatedLasso, type LassoFit } from './lasso.js';
export { definedInterval, pairedBootstrap } from './paired-bootstrap.js';
export { seededRandom, shuffled } from './seeded-random.js';
export { signFlipPValue } from './sign-flip.js';
export { standardDeviation } from './standard-deviation.js';
export { correlation, standardize } from './standardize.js';
export { wilsonInterval } from './wilson-interval.js';
export { type Scale, withWidth } from './with-width.js';
