export { DEFAULT_THRESHOLD, openRanker, rankerVersion } from './open-ranker.js';
export type { RankedFile, RankedLine, Ranker, Ranking, RankOptions, Tree, TreeFile } from './types.js';
