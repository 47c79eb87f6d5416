/** How forge installs a project and its tests. */
export interface Installing {
  /** A project has one of these at its root. */
  manifests: string[];
  /** Throws an InputError for a project that it cannot set up. */
  setup(clues: SetupClues): Promise<ProjectSetup>;
}

export interface ProjectFiles {
  paths: string[];
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
}

export interface SetupClues {
  vulnerable: ProjectFiles;
  fixed: ProjectFiles;
  /** The text of both revisions' tests, which tells what they import. */
  testCode: string;
  /** Packages that the user adds, in the client's own notation. */
  extraPackages: readonly string[];
}

export interface ProjectSetup {
  tests: { runner: string; args?: string[] } | { command: string };
  /** The task's files, by name. */
  files: Record<string, string>;
  /** The files that install exactly what the first build did. Left out where the project pins for itself. */
  pin?(built: BuiltTask): Promise<Record<string, string>>;
}

/** The task's folder after its first set-up. */
export interface BuiltTask {
  /** The installed files, in those folders that `enter` accepts. */
  list(enter: (folder: string) => boolean): Promise<string[]>;
  /** The text of a file that set-up wrote beside the project. */
  read(name: string): Promise<string>;
}
