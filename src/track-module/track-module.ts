import type { Case } from '../cases/index.js';
import type { Chapter, Folder } from '../document/index.js';
import type { AnyShipping } from '../fleet/index.js';
import type { AgentChoice, Contestant } from './contestant.js';

/**
 * All that the commands common to every track know of one. Each of those commands loads every module, so a
 * module imports its parts only when they are asked for. `Content` is what the track reads from one folder.
 */
export interface TrackModule<Content = unknown, Options = unknown> {
  name: string;
  /** The file that marks a folder as this track's, or null if the track keeps run folders, whose run.json names it. */
  markerFile: string | null;
  /** The title of each metric that `compare` offers, by its name. More is better in each. */
  metrics: Record<string, string>;
  /** Given the folder's `content`, it does not read the folder again. */
  summarize(dir: string, content?: Content): Promise<Summary>;
  loadReport(): Promise<TrackReport<Content, Options>>;
  /** Loads the way in which trials reach a fleet's workers. It is null if the track has no trials. */
  loadShipping: (() => Promise<AnyShipping>) | null;
  /** The result files of the harness that the track follows, if it has such files. */
  upstream: UpstreamFormat | null;
  /** Throws if the track's options for a report do not fit its folders, of which there may be none. */
  checkReportOptions?(contents: Content[], options: Options): void;
  /** The next step, for a folder of this track's that holds no results. */
  explainNoResults?(path: string): string | undefined;
}

/** What the command that filled a folder printed: `document` with `--json`, and `text` without. */
export interface Summary {
  document: object;
  text: string;
}

export interface TrackReport<Content = unknown, Options = unknown> {
  /** Each call of the result gives what the folder holds now: the same object, if that has not changed. */
  follow(folder: Folder): () => Promise<Content>;
  /** What the folder holds now, if that is cheaper to read when nobody will ask again. */
  readOnce?(folder: Folder): Promise<Content>;
  chapters(contents: Content[], options: Options): Chapter[];
  /** The scores of one agent, for `compare`. */
  contestant(content: Content, choice: AgentChoice): Contestant;
}

export interface UpstreamFormat {
  /** The value of `--format`. */
  name: string;
  /** The harness's name, for messages. */
  harness: string;
  holdsResults(dir: string): Promise<boolean>;
  /** Several paths come only from a track's own command, which knows that its format takes them. */
  importResults(paths: [string, ...string[]], runDir: string, options: ImportOptions): Promise<Imported>;
  /** Resolves to the paths that it wrote. */
  exportResults(runDir: string, outDir: string): Promise<string[]>;
}

/** Facts that upstream's result files may lack. */
export interface ImportOptions {
  /** For files that name no model. By default the folder's name stands for it. */
  agent?: string;
  repeat?: number;
  /** The cases of the results, for the repository and year of each. Without them, each is its own cluster. */
  cases?: Case[];
}

export interface Imported {
  /** The count of trials that the run folder did not have yet. */
  imported: number;
  warnings: string[];
}
