import { posix } from 'node:path';
import { ancestorsOf } from '../../code/index.js';
import { sum } from '../../stats/index.js';
import { REPO, TASK_ROOT } from '../environment/environment.js';
import { type Changes, type FileEntry, kindAt, listTree, readEntry, sameEntry } from '../patches/changes.js';

const ROOT = `${TASK_ROOT}/${REPO}`;
const MAX_LINKS = 40;
const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 1024;
export const MAX_CHANGED_BYTES = 64 * 2 ** 20;
const MAX_CHANGED_FILES = 2000;

/** The agent asked for what cannot be done. It is told so, and goes on. */
export class TreeRefusal extends Error {}

/**
 * The agent's tree: the built one, which is only read, and the agent's changes, which are held here.
 * No process can reach it, so a path that was checked cannot turn into a link before it is used.
 */
export class WorkingTree {
  readonly #baseDir: string;
  readonly #baseFiles: readonly string[];
  readonly #changes = new Map<string, FileEntry | null>();

  constructor(baseDir: string, baseFiles: readonly string[]) {
    this.#baseDir = baseDir;
    this.#baseFiles = baseFiles;
  }

  get changes(): Changes {
    return new Map(this.#changes);
  }

  /** The path from the root, with links followed; '' for the root. `keepLast` leaves a last link as it is. */
  async resolve(given: string, { keepLast = false } = {}): Promise<string> {
    const outside = new TreeRefusal(`${given} is outside the repository. Give a path from its root.`);
    const segmentsOf = (path: string): string[] => {
      if (path.startsWith('/') && !`${path}/`.startsWith(`${ROOT}/`)) throw outside;
      const segments = path.slice(path.startsWith('/') ? ROOT.length : 0).split('/');
      return segments.filter((segment) => segment !== '' && segment !== '.');
    };
    const pending = segmentsOf(given);
    let resolved: string[] = [];
    for (let links = 0; pending.length > 0; ) {
      const segment = pending.shift() as string;
      if (segment === '..') {
        if (resolved.pop() === undefined) throw outside;
        continue;
      }
      const path = [...resolved, segment].join('/');
      if (!isValidPath(path))
        throw new TreeRefusal(`${JSON.stringify(given)} cannot be a path of the repository.`);
      if ((keepLast && pending.length === 0) || (await this.kind(path)) !== 'symlink') {
        resolved.push(segment);
        continue;
      }
      if (++links > MAX_LINKS) throw new TreeRefusal(`${given} is a loop of links.`);
      const target = String((await this.read(path))?.content);
      pending.unshift(...segmentsOf(target));
      if (target.startsWith('/')) resolved = [];
    }
    return resolved.join('/');
  }

  async kind(path: string): Promise<FileEntry['mode'] | 'folder' | undefined> {
    const changed = this.#changes.get(path);
    if (changed) return changed.mode;
    if (path === '' || [...this.#changes].some(([other, entry]) => entry && other.startsWith(`${path}/`)))
      return 'folder';
    return changed === null || ancestorsOf(path).some((folder) => this.#changes.get(folder))
      ? undefined
      : kindAt(this.#baseDir, path);
  }

  async read(path: string): Promise<FileEntry | null> {
    return this.#changes.has(path) ? (this.#changes.get(path) ?? null) : readEntry(this.#baseDir, path);
  }

  async isNew(path: string): Promise<boolean> {
    return (await readEntry(this.#baseDir, path)) === null;
  }

  /** The files under a folder. Installed dependencies are listed only when they are asked for by name. */
  async files(folder: string = ''): Promise<string[]> {
    const prefix = folder === '' ? '' : `${folder}/`;
    let base = this.#baseFiles.filter((path) => path.startsWith(prefix));
    if (base.length === 0 && (await kindAt(this.#baseDir, folder)) === 'folder') {
      base = (await listTree(posix.join(this.#baseDir, folder))).map((path) => prefix + path);
    }
    const changed = [...this.#changes.keys()].filter((path) => path.startsWith(prefix));
    return [...new Set([...base, ...changed])].filter((path) => this.#changes.get(path) !== null).sort();
  }

  /** Writes a file at a resolved path, or with null deletes it. */
  async write(path: string, entry: FileEntry | null): Promise<void> {
    if (entry) await this.#checkRoom(path, entry);
    if (sameEntry(entry, await readEntry(this.#baseDir, path))) this.#changes.delete(path);
    else this.#changes.set(path, entry);
  }

  async #checkRoom(path: string, entry: FileEntry): Promise<void> {
    if (path === '' || ((await this.kind(path)) === 'folder' && (await this.files(path)).length > 0)) {
      throw new TreeRefusal(`${path || '.'} is a folder.`);
    }
    for (const folder of ancestorsOf(path)) {
      if (((await this.kind(folder)) ?? 'folder') !== 'folder')
        throw new TreeRefusal(`${folder} is a file, not a folder.`);
    }
    const others = [...this.#changes].filter(([other]) => other !== path);
    const bytes = entry.content.length + sum(others.map(([, other]) => other?.content.length ?? 0));
    if (bytes > MAX_CHANGED_BYTES || others.length >= MAX_CHANGED_FILES) {
      throw new TreeRefusal(
        `A trial may change ${MAX_CHANGED_FILES} files, of ${MAX_CHANGED_BYTES / 2 ** 20} MiB together.`,
      );
    }
  }
}

/** Whether a file system and a git diff can both hold the path. */
export function isValidPath(path: string): boolean {
  const fits = (text: string, bytes: number): boolean => Buffer.byteLength(text) <= bytes;
  const segments = path.split('/');
  return (
    fits(path, MAX_PATH_BYTES) &&
    !/[\p{Cc}\p{Cs}\ufffd]/u.test(path) &&
    segments.every((segment) => fits(segment, MAX_NAME_BYTES) && segment.toLowerCase() !== '.git')
  );
}
