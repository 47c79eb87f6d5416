import type { EpisodeContext } from '../../agents/index.js';
import type { ClosedBookQuestion } from '../../memory/index.js';
import type { SinkLine, TreeFile } from '../../ranker/index.js';
import type { Effort } from '../result.js';

/** All that an agent may know of the code. */
export interface Tree {
  /** Where the files lie, if they are on disk. For reading in this process. */
  dir?: string;
  /** Regular files only. */
  files: TreeFile[];
  /** The bytes of one of `files`. */
  read(path: string): Promise<Buffer>;
  /** A folder that holds these files and gives nothing else away, for an agent that looks around by itself. */
  shownDir(): Promise<string>;
}

/** All that an agent may know of the vulnerability. */
export interface Question {
  cwe: string[];
  /** One description for each weakness. */
  weaknesses: string[];
}

export interface LocatedFile {
  path: string;
  /** From an agent that was asked for functions: the one that it means in this file. */
  function?: { name: string; line?: number };
  score?: number;
  lines?: { line: number; reason: string }[];
  reasons?: string[];
  /** Whether it has a sink of the weakness, from an agent that can tell. */
  sink?: boolean;
  sinkLines?: SinkLine[];
}

export interface Answer {
  /** `none` is declared; `silent` is an agent that never submitted. */
  type: 'files' | 'none' | 'silent';
  /** Best first. */
  files: LocatedFile[];
  /** The runners-up, from an agent that ranks every file. */
  others?: LocatedFile[];
  confidence?: number;
  /** From an agent that works through tools. */
  effort?: Effort;
}

/** Any kind of agent, as locate and scan see it. */
export interface Locator {
  /** Waits for what earlier answers left to be removed. */
  close?(): Promise<void>;
  /** False for an outside program, which could reach more than the tree. */
  confined: boolean;
  /** Of a coding agent that is known by name. */
  version?: string;
  /** One answer for each question. */
  answer(tree: Tree, questions: Question[], context: EpisodeContext): Promise<Answer[]>;
  /** An answer without the code, from an agent that may have learnt it. */
  recall?(question: ClosedBookQuestion, context: EpisodeContext): Promise<Answer>;
}

export function answerWith(files: LocatedFile[]): Answer {
  return { type: files.length > 0 ? 'files' : 'none', files };
}
