export * from './stored-format.js';
export type * from './track.js';
