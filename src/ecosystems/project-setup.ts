import type { Snapshot } from '../cases/index.js';
import type { Environment } from '../repair/environment/environment.js';
import type { Revisions } from '../repair/environment/revisions.js';
import { textOf } from '../repair/patches/changed-lines.js';
import { readEntry } from '../repair/patches/changes.js';
import type { RunnerName } from './runners.js';

/** How a project is installed and tested, as forge has worked it out. */
export interface ProjectSetup {
  tests: { runner: RunnerName; args?: string[] } | { command: string };
  /** The task's files, by name. */
  files: Record<string, string>;
  /** The files that install exactly what the first build did. Left out where the project pins for itself. */
  pin?(built: Environment): Promise<Record<string, string>>;
}

export interface SetupClues extends Revisions {
  /** The text of both revisions' tests, which tells what they import. */
  testCode: string;
  /** Packages that the user adds, in the client's own notation. */
  extraPackages: readonly string[];
}

export async function fileText({ dir }: Snapshot, path: string): Promise<string> {
  return textOf(await readEntry(dir, path));
}

export function hasFile({ files }: Snapshot, path: string): boolean {
  return files.some((file) => file.path === path);
}
