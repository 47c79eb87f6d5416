export { openRanker, type Ranker, type Ranking } from '../ranker/index.js';
