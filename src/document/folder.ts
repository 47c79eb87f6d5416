import type { StoredRun } from '../runs/index.js';

/** A folder of results that a report covers. */
export interface Folder {
  /** The path as the user gave it. */
  path: string;
  /** Where to read. Upstream's result files are first imported into a temporary run folder. */
  dir: string;
  /** The name of the track that reads the folder. */
  track: string;
  /** A short name, unique in the report. */
  name: string;
  /** The name in a form that fits in a route. */
  slug: string;
  warnings: string[];
}

/** A run as its folder held it at one moment. */
export interface RunSource<Result> {
  folder: Folder;
  run: StoredRun<Result>;
}
