export * from './audit-outcome.js';
export * from './format-numbers.js';
export * from './witness.js';
