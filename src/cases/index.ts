export type * from './case.js';
