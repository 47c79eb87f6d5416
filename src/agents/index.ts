export * from './episode.js';
export * from './trace.js';
