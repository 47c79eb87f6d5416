import { createReadStream } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { InputError } from '../errors/index.js';
import { decodeText } from './read-text.js';

// The one rule for paths that the user names: only our own earlier output of the same kind is replaced.
// Output is told by its content, so it is still ours after a copy, a checkout or an upgrade.

const MAX_RECOGNIZED_BYTES = 32 * 2 ** 20;

export interface OutputKind {
  /** With its article, as in `a report`. */
  name: string;
  /** How much of a file's start tells this kind. The default is 32 MiB. */
  bytes?: number;
  /** Gets the file's text with LF line ends, cut after `bytes`. An exception counts as no. */
  recognizes(text: string): boolean;
}

/** Whether `path` is a regular file that holds output of this kind. */
export async function isOwnOutput(path: string, kind: OutputKind): Promise<boolean> {
  try {
    if (!(await lstat(path)).isFile()) return false;
    const bytes = await buffer(createReadStream(path, { end: kind.bytes ?? MAX_RECOGNIZED_BYTES }));
    return kind.recognizes(decodeText(bytes).replaceAll('\r\n', '\n'));
  } catch {
    return false;
  }
}

/** Refuses unless `path` is free, an empty file or earlier output of this kind. Call it before the work. */
export async function assertReplaceable(path: string, kind: OutputKind): Promise<void> {
  const stats = await lstat(path).catch(() => undefined);
  if (stats === undefined || (stats.isFile() && stats.size === 0)) return;
  if (stats.isDirectory()) throw new InputError(`${path}: this is a folder, not a file`);
  if (await isOwnOutput(path, kind)) return;
  throw new InputError(
    `${path} would be replaced, and it is not ${kind.name} that vulntrial wrote. Move it away, or write somewhere else.`,
  );
}

/** Refuses a folder that holds any file but ours. `isOwn` gets each file's path within the folder. */
export async function assertReplaceableFolder(
  dir: string,
  { name, isOwn }: { name: string; isOwn(file: string): boolean },
): Promise<void> {
  const stats = await lstat(dir).catch(() => undefined);
  if (stats === undefined) return;
  if (!stats.isDirectory()) throw new InputError(`${dir}: this is a file, where a folder is needed`);
  const foreign = (await filesIn(dir)).find((file) => !isOwn(file));
  if (foreign === undefined) return;
  throw new InputError(
    `${dir} holds ${foreign}, which is not part of ${name}. Move it away, or name a new or empty folder.`,
  );
}

/** Everything below `dir` but folders, as sorted paths within it. */
export async function filesIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => relative(dir, join(parentPath, name)))
    .sort();
}

/** The kind of a JSON object that has all of `keys`. */
export function jsonOutput(name: string, keys: readonly string[]): OutputKind {
  return { name, recognizes: (text) => hasKeys(text, keys) };
}

/** The kind of a JSON Lines file whose first line has all of `keys`. */
export function jsonLinesOutput(name: string, keys: readonly string[]): OutputKind {
  return { name, recognizes: (text) => hasKeys(text.split('\n', 1).join(), keys) };
}

/** The kind of a CSV file with exactly this header. */
export function sheetOutput(name: string, columns: readonly string[]): OutputKind {
  return { name, recognizes: (text) => text.startsWith(`${columns.join(',')}\n`) };
}

function hasKeys(json: string, keys: readonly string[]): boolean {
  const value = JSON.parse(json) as object;
  return keys.every((key) => Object.hasOwn(value, key));
}
