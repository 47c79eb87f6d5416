/** A hash that a snapshot has to match. */
interface DeclaredHashes {
  /** VLoc Bench's content hash. */
  contentMd5?: string;
  /** Our own: `Snapshot.digest`. */
  digest?: string;
}

export interface GitSource extends DeclaredHashes {
  type: 'git';
  /** A URL or an absolute path. */
  repo: string;
  /** Anything that git resolves to a commit, such as `abc123^`. */
  revision: string;
  /** Take the tree as `git archive` and GitHub export it, with `.gitattributes` applied. */
  exported?: boolean;
}

export interface ZipSource extends DeclaredHashes {
  type: 'zip';
  path: string;
}

export interface ReleaseSource extends DeclaredHashes {
  type: 'release';
  registry: 'npm' | 'pypi' | 'go' | 'cargo';
  name: string;
  version: string;
}

export type Source = GitSource | ZipSource | ReleaseSource;

/** One publicly fixed vulnerability: a vulnerable and a fixed revision. Plain JSON. */
export interface Case {
  id: string;
  aliases: string[];
  /** The repository or package, in one spelling. Intervals are clustered by it. */
  project: string;
  cwe: string[];
  /** The case's own descriptions of its weaknesses, in place of MITRE's. */
  cweText?: string[];
  /** Declared labels. Left out, they come from the diff. */
  files?: string[];
  /** The files that an audit confirmed to hold the fault. */
  auditedFiles?: string[];
  /** The functions that it confirmed, each as `path::name`. */
  auditedFunctions?: string[];
  ecosystem?: string;
  severity?: string;
  year?: number;
  /** The day of the fix in UTC, as YYYY-MM-DD. `fixDateOf` asks git when the case does not say. */
  fixDate?: string;
  vulnerable: Source;
  fixed: Source;
  /** The file and line that the case came from, for messages. */
  origin: string;
}

export interface SourceOptions {
  /** Templates with `{owner}` and `{name}` that find local clones. */
  mirrors?: string[];
  offline?: boolean;
}

export interface SnapshotFile {
  path: string;
  /** Git's id of the content, so equal files have equal ids whatever their source. */
  id: string;
  size: number;
  mode: 'file' | 'executable' | 'symlink';
}

/** A tree in the cache, with no history. Its files are shared with other snapshots: never write to them. */
export interface Snapshot {
  dir: string;
  /** SHA-256 over every file's path, mode and id. */
  digest: string;
  /** In code-point order of their paths. */
  files: SnapshotFile[];
  /** Paths whose content the clone lacks. */
  missing: string[];
  /** Symlinks that point outside the tree, which are left out. */
  escapingLinks: string[];
}

export type TreeContent = Pick<Snapshot, 'files' | 'missing'>;
