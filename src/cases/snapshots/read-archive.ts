import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { errorCode, errorMessage, InputError } from '../../errors/index.js';
import type { SnapshotFile } from '../case.js';
import { storeFile } from './blobs.js';
import { entryGuard } from './tree-limits.js';

const FILE_TYPE = 0o170000;
const SYMLINK = 0o120000;

const modeOf = (bits: number): SnapshotFile['mode'] => (bits & 0o100 ? 'executable' : 'file');

/** Puts a zip's files into the blob store. Nothing is written under a name that the archive chose. */
export async function readZip(path: string, where: string = path): Promise<SnapshotFile[]> {
  const { default: yauzl } = await import('yauzl');
  try {
    const zip = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false });
    try {
      const guard = entryGuard(where);
      const entries = [];
      // All declared sizes are checked first, and the reader holds each entry to its own.
      for await (const entry of zip.eachEntry()) {
        const name = entry.fileNameRaw.toString().replaceAll('\\', '/');
        guard(name, entry.uncompressedSize);
        if (!name.endsWith('/') && !name.startsWith('__MACOSX/')) entries.push({ name, entry });
      }
      const files: SnapshotFile[] = [];
      for (const { name, entry } of entries) {
        const bits = entry.externalFileAttributes >>> 16;
        const mode = (bits & FILE_TYPE) === SYMLINK ? 'symlink' : modeOf(bits);
        files.push(
          storeFile(posix.normalize(name), mode, await buffer(await zip.openReadStreamPromise(entry))),
        );
      }
      return files;
    } finally {
      zip.close();
    }
  } catch (error) {
    throw archiveError(error, where);
  }
}

/** The same for a tar file, compressed or not. */
export async function readTar(path: string, where: string): Promise<SnapshotFile[]> {
  const { Parser } = await import('tar');
  const guard = entryGuard(where);
  const files = new Map<string, SnapshotFile>();
  const parser = new Parser({ strict: true });
  parser.on('entry', (entry: import('tar').ReadEntry) => {
    guard(entry.path, entry.size);
    const name = posix.normalize(entry.path);
    const chunks: Buffer[] = [];
    entry.on('end', () => {
      const linked = entry.type === 'Link' && files.get(posix.normalize(entry.linkpath ?? ''));
      if (linked) files.set(name, { ...linked, path: name });
      else if (entry.type === 'SymbolicLink')
        files.set(name, storeFile(name, 'symlink', Buffer.from(entry.linkpath ?? '')));
      else if (entry.type.endsWith('File'))
        files.set(name, storeFile(name, modeOf(entry.mode ?? 0), Buffer.concat(chunks)));
    });
    entry.on('data', (chunk) => chunks.push(chunk));
  });
  try {
    // The parser is synchronous, so its own errors and those of the listeners are thrown here.
    for await (const chunk of createReadStream(path)) parser.write(chunk as Buffer);
    parser.end();
    return [...files.values()];
  } catch (error) {
    throw archiveError(error, where);
  }
}

function archiveError(error: unknown, where: string): unknown {
  if (error instanceof InputError || errorCode(error) === 'ENOSPC') return error;
  const cause =
    errorCode(error) === 'ENOENT' ? 'no such file' : `not a readable archive (${errorMessage(error)})`;
  return new InputError(`${where}: ${cause}`, { cause: error });
}

/** GitHub's archives and registries' packages hold their tree in one top folder. */
export function withoutTopFolder(files: SnapshotFile[]): SnapshotFile[] {
  const top = files[0]?.path.match(/^[^/]+\//)?.[0];
  if (top === undefined || !files.every(({ path }) => path.startsWith(top))) return files;
  return files.map((file) => ({ ...file, path: file.path.slice(top.length) }));
}
