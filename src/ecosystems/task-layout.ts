import type { Variables } from './measuring.js';
import type { ProjectFiles } from './project-setup.js';

/** Where an ecosystem's tools keep things in a repair task. Paths are from the folder above `repo/`. */
export interface TaskLayout {
  /** For set-up and tests alike. They keep what tools download inside the task, where the tests find it. */
  homes?: Variables;
  testVariables?: Variables;
  /** The folders that stand first on the tests' PATH. */
  path?: string[];
  /** The folders beside `repo/` that the project's own tests run on. */
  kept: string[];
  /** A cache whose tool gives a file a new date when it uses one that is old, and removes those that stay old. */
  datedCache?: string;
  /** The names of folders, at any depth, that hold installed packages. */
  packageFolders: string[];
  /** The names of folders that hold such a folder, and other things that are not the project's. */
  environmentFolders?: string[];
  /** Further folders beside `repo/` that the installed packages load from. */
  linkedFolders?(task: ProjectFiles): Promise<string[]>;
  /** The names under which the host may have a release of the project. It takes the files of `repo/`. */
  ownPackages?(repo: ProjectFiles): Promise<string[]>;
  /** The installed copies of the project itself, which may hold its fix. `importRoots` are folders of `repo/`. */
  otherReleases?(task: ProjectFiles, importRoots: readonly string[]): Promise<OtherRelease[]>;
  /** A shell command that prints `{"roots": [], "modules": []}`: the folders of `repo/` from which code is imported, and the modules outside it. */
  describeImports?: string;
  /** What the sandboxes of all tasks would compile alike. It is made once, with no project at hand, and copied in before `setup` runs. */
  headStart?: { folder: string; script(setup: string): string; isWanted(repo: ProjectFiles): boolean };
}

export interface OtherRelease {
  /** A folder gives way to a link, and a file to a copy. */
  type: 'folder' | 'file';
  path: string;
  /** The project's own folder or file. */
  own: string;
}
