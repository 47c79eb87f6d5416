import type { Language } from '../code/index.js';
import type { TestSettings } from './test-runner.js';

/** How forge installs a project and its tests. */
export interface Installing {
  /** The project's folder is the nearest one above the fix's tests that has one of these. */
  manifests: string[];
  /** Languages that it tests beside those that the audit measures. */
  alsoFor?: Language[];
  /** Without one, the project is the whole repository. */
  needsNoManifest?: boolean;
  /** The ways to set the project up, the best first. Throws an InputError if it knows none. */
  setups(clues: TaskClues): Promise<ProjectSetup[]>;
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

/** Every path is from the repository's root. */
export interface TaskClues extends SetupClues {
  /** The project's folder. The root is `.`. */
  folder: string;
  /** The source files that the fix changes. */
  sources: string[];
  /** The tests and test data that the fix adds or changes. */
  tests: string[];
  /** The day of the fix, as YYYY-MM-DD, where it is known. What no lock file pins is installed as of then. */
  fixDate?: string;
  /** The user's command that installs the project, in place of ours. */
  setupCommand?: string;
}

export interface ProjectSetup {
  /** `args` are those of the whole suite. */
  tests: TestSettings;
  /** The task's files, by name. */
  files: Record<string, string>;
  /** The files that install exactly what the first build did, with null for one to remove. Left out where the project pins for itself. */
  pin?(built: BuiltTask): Promise<Record<string, string | null>>;
  /** Arguments that run the tests which the fix touched. A later entry runs more, if the earlier found nothing. */
  touched: string[][];
  /** Left out where the suite runs only as a whole. */
  suite?: SuiteParts;
}

export interface SuiteParts {
  /** The vulnerable revision's files of tests that this set-up can run. */
  files: string[];
  /** Set-up readied only a part of a large project, so the whole suite is not tried. */
  isPartial?: boolean;
  /** The arguments that run some of `files`. */
  argsFor(files: readonly string[]): string[];
}

/** The task's folder after its first set-up. */
export interface BuiltTask {
  /** The installed files, in those folders that `enter` accepts. */
  list(enter: (folder: string) => boolean): Promise<string[]>;
  /** The text of a file that set-up wrote beside the project. */
  read(name: string): Promise<string>;
}
