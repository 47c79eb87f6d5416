export * from './chapters.js';
export * from './chart.js';
export * from './document.js';
export * from './entries.js';
export * from './figures.js';
export type { Folder, RunSource } from './folder.js';
export { filteredRoute, trialRoute } from './routes.js';
export { refuseLinksOutside } from './stay-inside.js';
export * from './trial-pages.js';
