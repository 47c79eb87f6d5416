import type { Stats } from 'node:fs';
import { chmod, lstat, readdir, readFile, readlink, realpath } from 'node:fs/promises';
import { posix } from 'node:path';
import type { OverlayChange } from '../sandbox.js';
import type { Overlay } from './workspace.js';

/**
 * Compares an overlay's upper folder with its source. No process of the sandbox runs meanwhile, and
 * no link is followed. `exist` asks the sandbox which of some paths it sees.
 */
export async function listChanges(
  overlay: Overlay,
  exist: (paths: string[]) => Promise<boolean[]>,
): Promise<OverlayChange[]> {
  const upper = await realpath(overlay.upper);
  const { source } = overlay;
  const covered = new Set(overlay.covered.map((path) => Buffer.from(path).toString('latin1')));
  const changes: OverlayChange[] = [];
  /** For each folder on both sides, the entries that only the source has. */
  const sourceOnly: RawPath[][] = [];

  const entries = async (root: string, folder: RawPath): Promise<RawPath[]> =>
    (await readdir(at(root, folder), 'latin1'))
      .map((name) => posix.join(folder, name))
      .filter((path) => !covered.has(path));

  async function addDeleted(path: RawPath): Promise<void> {
    if (!(await lstat(at(source, path))).isDirectory()) changes.push({ type: 'deleted', path: asText(path) });
    else for (const entry of await entries(source, path)) await addDeleted(entry);
  }

  async function visitFolder(folder: RawPath, inSource: boolean): Promise<void> {
    await grantOwner(at(upper, folder), 0o500);
    const before = new Set(inSource ? await entries(source, folder) : []);
    for (const path of await entries(upper, folder)) await visit(path, before.delete(path));
    if (before.size > 0) sourceOnly.push([...before]);
  }

  async function visit(path: RawPath, inSource: boolean): Promise<void> {
    const file = at(upper, path);
    const now = await lstat(file);
    const before = inSource ? await lstat(at(source, path)) : undefined;
    // Anything else is overlayfs's sign of a deletion, or a pipe or socket, which no tree holds.
    const isLeaf = now.isFile() || now.isSymbolicLink();
    if (before && !(before.isDirectory() ? now.isDirectory() : isLeaf)) await addDeleted(path);
    if (now.isDirectory()) return visitFolder(path, before?.isDirectory() ?? false);
    if (!isLeaf || (before && (await isUntouchedCopy(path, before, now)))) return;
    const name = asText(path);
    const executable = (now.mode & 0o100) !== 0;
    if (now.isSymbolicLink()) changes.push({ type: 'symlink', path: name, linkTarget: await readlink(file) });
    else
      changes.push({ type: 'file', path: name, executable, size: now.size, read: () => readUnlinked(file) });
  }

  async function isUntouchedCopy(path: RawPath, before: Stats, now: Stats): Promise<boolean> {
    if (overlay.type !== 'copy' || before.size !== now.size || before.mode !== now.mode) return false;
    const [original, copy] = [at(source, path), at(upper, path)];
    if (now.isSymbolicLink()) return (await readlink(original)) === (await readlink(copy));
    // Times would be quicker, but they miss a folder that was renamed into another's place.
    return (await readFile(original)).equals(await readUnlinked(copy));
  }

  await visitFolder('', true);
  // Overlayfs marks a folder that was removed and made again with an attribute that Node cannot
  // read. Such a folder hides all of the source's entries, so asking for one of them tells.
  const samples = sourceOnly.map((paths) => paths.find(isText) ?? '');
  const visible =
    overlay.type === 'mount' && samples.length > 0
      ? await exist(samples.map((path) => posix.join(overlay.target, asText(path))))
      : [];
  for (const path of sourceOnly.filter((_paths, index) => !visible[index]).flat()) await addDeleted(path);
  return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A relative path with one character a byte, since a file's name need not be UTF-8. */
type RawPath = string;

function at(root: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
}

function asText(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString();
}

function isText(path: RawPath): boolean {
  return !asText(path).includes('\ufffd');
}

/** A command may have taken its own user's permissions away. */
async function grantOwner(path: Buffer, permissions: number): Promise<void> {
  const { mode } = await lstat(path);
  if ((mode & permissions) !== permissions) await chmod(path, mode | permissions);
}

/** A later command may have put a link to a file of the host in the path's place. */
async function readUnlinked(file: Buffer): Promise<Buffer> {
  if (!(await realpath(file, 'buffer')).equals(file) || !(await lstat(file)).isFile()) {
    throw new Error(`${posix.basename(file.toString())} was replaced after the changes were listed.`);
  }
  await grantOwner(file, 0o400);
  return readFile(file);
}
