import { posix } from 'node:path';
import type { ProjectFiles, SetupClues, TaskClues } from './project-setup.js';

const HEAD = `#!/usr/bin/env bash
# repo/ holds the vulnerable revision that meta.json names.
set -euo pipefail`;

/** A task's `setup.sh` of these lines. It starts in the folder above `repo/`. */
export function setupScript(...lines: (string | false | undefined)[]): string {
  return `${[HEAD, ...lines.filter(Boolean)].join('\n').trimEnd()}\n`;
}

/** The part of a tree that lies in `folder`, with paths from there. */
export function filesUnder({ paths, read }: ProjectFiles, folder: string): ProjectFiles {
  return {
    paths: paths.filter((path) => isUnder(folder, path)).map((path) => posix.relative(folder, path)),
    read: (path) => read(posix.join(folder, path)),
  };
}

export function isUnder(folder: string, path: string): boolean {
  return folder === '.' || path.startsWith(`${folder}/`);
}

/** The clues as if the project's folder were the root. */
export function cluesInFolder(clues: TaskClues): SetupClues {
  const { vulnerable, fixed, folder } = clues;
  return { ...clues, vulnerable: filesUnder(vulnerable, folder), fixed: filesUnder(fixed, folder) };
}

/** For `tests.folder` of a task, which leaves the root unsaid. */
export function unlessRoot(folder: string): string | undefined {
  return folder === '.' ? undefined : folder;
}
