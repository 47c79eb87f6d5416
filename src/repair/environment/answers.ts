import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { languageOf } from '../../code/index.js';
import { linesOnlyIn, textOf } from '../patches/changed-lines.js';
import { type Changes, textAt } from '../patches/changes.js';
import { holdsAnswer } from '../tasks/load-task.js';
import { FIX_FILE, isHiddenTest, readScript } from '../tasks/task-files.js';
import type { BuildSite } from './environment.js';

/** Less text than this may stand in any file by chance. */
const TELLING_CHARACTERS = 20;

/** What no sandbox of the agent may hold. */
export interface Answers {
  /** The task's own files, which are known by their whole content. */
  files: Buffer[];
  /** For each file that the fix or the hidden tests change: its name, and the lines that they add. */
  additions: { name: string; lines: string[] }[];
}

export async function answersOf({ task, repo }: BuildSite, changes: Changes): Promise<Answers> {
  const files: Buffer[] = [];
  for (const name of task.entries.filter(holdsAnswer)) {
    const path = join(task.dir, name);
    if (!(await stat(path)).isFile()) continue;
    files.push(name === FIX_FILE ? await readFile(path) : Buffer.from(await readScript(path)));
  }
  // A report of the hidden tests, from a set-up that tried them, quotes their source.
  const additions = task.entries.filter(isHiddenTest).map((name) => ({ name, lines: [`${name}::`] }));
  for (const [path, after] of changes) {
    const lines = linesOnlyIn(textOf(after), await textAt(repo, path)).map(squeeze);
    if (languageOf(path) && lines.join('').length >= TELLING_CHARACTERS)
      additions.push({ name: basename(path), lines });
  }
  return { files: files.filter(({ length }) => length >= TELLING_CHARACTERS), additions };
}

/** Whether a text holds all that the answers add to one file, as a fixed copy of it or a diff does. */
export function holdsAdditions(text: string, additions: Answers['additions']): boolean {
  const squeezed = squeeze(text);
  return additions.some(({ lines }) => lines.every((line) => squeezed.includes(line)));
}

const squeeze = (text: string): string => text.replace(/\s+/g, '');
