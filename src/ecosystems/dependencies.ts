import type { SetupClues } from './project-setup.js';

/** How the audit installs what a project needs: once for a commit, for both sides and every hybrid. */
export interface Dependencies {
  /** No step at all for a project that needs nothing. */
  steps(project: DependencyClues): Promise<InstallStep[]>;
}

export interface DependencyClues extends SetupClues {
  /** The ecosystem's files that hold a function under audit. */
  audited: string[];
  /** Every path that the fix adds, changes or deletes. */
  changed: string[];
  /** The day of the fix, as YYYY-MM-DD, where it is known. What no lock file pins is installed as of then. */
  fixDate?: string;
}

/**
 * A script that fills the folder `$INSTALLED`, which is `name` in DEPENDENCIES. Later steps, builds and
 * runs have that folder at the same path, and cannot change it for one another.
 */
export interface InstallStep {
  name: string;
  /** Another path for the folder, where a runtime looks for packages in one place only. */
  target?: string;
  script: string;
  /** Written to `$INSTALLED` before the script starts. */
  files?: Record<string, string>;
  /**
   * The script runs once for each of these, in a throwaway copy of that revision. With none it runs once,
   * sees no project, and its result serves every commit.
   */
  revisions: ('vulnerable' | 'fixed')[];
  /** The script gets the network and the user's settings for package clients. */
  network: boolean;
  /** The tools write to the folder even when they only use it, so each sandbox gets a throwaway copy. */
  scratch?: boolean;
}
