export { type Contestant, contestantOf, type Scoring } from './contestant.js';
export { followRun, stampOf, whenChanged } from './follow.js';
export type * from './track-module.js';
