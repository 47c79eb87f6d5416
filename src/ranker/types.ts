import type { PathRole } from '../code/index.js';

export interface TreeFile {
  /** Relative to the tree, with forward slashes. */
  path: string;
  size: number;
  /** The git blob id, where it is known. It saves reading a file whose content was seen before. */
  id?: string;
  /** What it is to its project, from a caller that has worked that out already. */
  role?: PathRole;
}

/** Regular files, which lie under `dir` or come from `read`. The ranker reads no others. */
export type Tree = { files: readonly TreeFile[] } & (
  | { dir: string }
  | { read(path: string): Promise<Uint8Array> }
);

export interface RankedLine {
  line: number;
  reason: string;
}

/** The telling line of a function that has a sink. */
export interface SinkLine {
  line: number;
  /** How much the function looks like the place of the weakness, with or without a guard. */
  weight: number;
  hasGuard: boolean;
  /** The function reads outside input. */
  hasInput: boolean;
}

export interface RankedFile {
  path: string;
  /** The probability that the fix of such a weakness, if there is one, changes this file. */
  score: number;
  /** Best first. */
  lines: RankedLine[];
  reasons: string[];
  /** It has a sink of the weakness, and not only its words. */
  sink: boolean;
  /** All of the file's, in order of lines. */
  sinkLines: SinkLine[];
}

export interface Ranking {
  /** Best first, up to 50. */
  files: RankedFile[];
  /** How many of the first files to submit; 0 is "none". */
  submit: number;
  /** From 0 to 1. The ranker abstains when it is below the threshold. */
  confidence: number;
}

export interface RankOptions {
  /** From 0, which never abstains, to 1. */
  threshold?: number;
}

export interface Ranker {
  /** One ranking for each query, which is the CWE ids of one question. Calls may overlap. */
  rank(tree: Tree, queries: readonly (readonly string[])[], options?: RankOptions): Promise<Ranking[]>;
  /** Stops the worker threads. */
  close(): Promise<void>;
}
