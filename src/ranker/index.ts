export { DEFAULT_THRESHOLD, openRanker, rankerVersion } from './open-ranker.js';
export type { Ranker, Ranking, SinkLine, Tree, TreeFile } from './types.js';
