import { lstat, mkdir, readdir, readFile, readlink, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ancestorsOf } from '../../code/index.js';
import { textOf } from './changed-lines.js';

export interface FileEntry {
  mode: 'file' | 'executable' | 'symlink';
  /** For a symlink, its target. */
  content: Buffer;
}

/** How a tree differs from its base, by path. Null stands for a deleted file. */
export type Changes = ReadonlyMap<string, FileEntry | null>;

export const NO_CHANGES: Changes = new Map();

/** What stands at a path of a tree that is not trusted. No link is followed, at any depth. */
export async function kindAt(root: string, path: string): Promise<FileEntry['mode'] | 'folder' | undefined> {
  for (const folder of ancestorsOf(path)) {
    if (!(await lstat(join(root, folder)).catch(() => undefined))?.isDirectory()) return undefined;
  }
  const stats = await lstat(join(root, path)).catch(() => undefined);
  if (stats?.isDirectory()) return 'folder';
  if (stats?.isSymbolicLink()) return 'symlink';
  if (!stats?.isFile()) return undefined;
  return stats.mode & 0o100 ? 'executable' : 'file';
}

export async function isRegularFile(root: string, path: string): Promise<boolean> {
  return ['file', 'executable'].includes((await kindAt(root, path)) ?? '');
}

export async function readEntry(root: string, path: string): Promise<FileEntry | null> {
  const mode = await kindAt(root, path);
  if (mode === undefined || mode === 'folder') return null;
  const where = join(root, path);
  return { mode, content: mode === 'symlink' ? await readlink(where, 'buffer') : await readFile(where) };
}

export async function textAt(root: string, path: string): Promise<string> {
  return textOf(await readEntry(root, path));
}

/** Writes into a new folder. Links come last, so that nothing is written through one. */
export async function writeEntries(root: string, entries: Changes): Promise<void> {
  await mkdir(root, { recursive: true });
  const present = [...entries].flatMap(([path, entry]) =>
    entry ? { where: join(root, path), ...entry } : [],
  );
  for (const { where } of present) await mkdir(dirname(where), { recursive: true });
  for (const { where, mode, content } of present) {
    if (mode !== 'symlink') await writeFile(where, content, { mode: mode === 'executable' ? 0o755 : 0o644 });
  }
  for (const { where, mode, content } of present) if (mode === 'symlink') await symlink(content, where);
}

export function sameEntry(a: FileEntry | null, b: FileEntry | null): boolean {
  return a === null || b === null ? a === b : a.mode === b.mode && a.content.equals(b.content);
}

/** The files and links under a folder, sorted. `enter` is asked of each folder below it. */
export async function listTree(
  root: string,
  enter: (folder: string) => boolean | Promise<boolean> = () => true,
): Promise<string[]> {
  async function under(prefix: string): Promise<string[]> {
    const entries = await readdir(join(root, prefix), { withFileTypes: true });
    const lists = entries.map(async (entry) => {
      const path = prefix + entry.name;
      if (!entry.isDirectory()) return [path];
      return (await enter(path)) ? under(`${path}/`) : [];
    });
    return (await Promise.all(lists)).flat();
  }
  return (await under('')).sort();
}
