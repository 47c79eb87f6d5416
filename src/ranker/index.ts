export { DEFAULT_THRESHOLD, openRanker, rankerVersion } from './open-ranker.js';
export type { Ranker, Ranking, Tree } from './types.js';
