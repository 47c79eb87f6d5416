export { boardChapter, folderChapters } from './chapters.js';
export {
  type BarChart,
  type Chart,
  COLORS,
  type IntervalChart,
  SCATTER_HEIGHT,
  type ScatterChart,
  type ScatterPoint,
  type Series,
  type ShareChart,
  seriesOf,
} from './chart.js';
export { costFigure } from './cost-figure.js';
export type { Block, Chapter, Detail, DetailBlock, Figure, Listing, Page } from './document.js';
export { note } from './document.js';
export {
  type Basis,
  type Board,
  boardsOf,
  differenceOf,
  type Entry,
  entriesOf,
  isBaseline,
  isOracle,
  ranksOf,
} from './entries.js';
export type { Folder, RunSource } from './folder.js';
export { filteredRoute, trialRoute } from './routes.js';
export { type Shares, sharesFigure } from './shares-figure.js';
export { refuseLinksOutside } from './stay-inside.js';
export {
  cautions,
  errorTable,
  type TrialView,
  trialCounts,
  trialDetails,
  trialsPage,
} from './trial-pages.js';
