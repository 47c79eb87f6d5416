export { type ClusteredValue, clusteredMean, type Estimate, percentileInterval } from './bootstrap.js';
export { groupBy, mean, quantile, sum } from './describe.js';
export { seededRandom, shuffled } from './seeded-random.js';
export { wilsonInterval } from './wilson-interval.js';
