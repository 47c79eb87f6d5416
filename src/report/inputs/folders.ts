import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Folder } from '../../document/index.js';
import { InputError } from '../../errors/index.js';
import { makeTempDir, removeTree, sha256 } from '../../host/index.js';
import { readManifest } from '../../runs/index.js';
import type { ImportOptions, TrackModule } from '../../track-module/index.js';
import { TRACKS } from '../../tracks.js';
import { HARNESS_NAMES, trackOfUpstreamFiles } from '../upstream.js';

const RUN_FILE = 'run.json';

/** A run makes these before its run.json. Hidden files say nothing either. */
const BEFORE_A_RUN = /^\.|^run\.json.|^(trials|traces)$/;

/** Stands for the track of a folder in which no run has begun. */
export const AWAITED = 'awaited';

export interface FolderOptions extends Pick<ImportOptions, 'cases'> {
  /** Accept a folder that is empty or not there yet, as `AWAITED`. */
  awaitRuns?: boolean;
}

/** Lends the folders to `use`. A folder that is named twice counts once. */
export async function withFolders<Result>(
  paths: readonly string[],
  options: FolderOptions,
  use: (folders: Folder[]) => Promise<Result>,
): Promise<Result> {
  const given = new Map<string, string>();
  for (const path of paths)
    given.set(options.awaitRuns && !existsSync(path) ? resolve(path) : await realFolder(path), path);
  const temporary: string[] = [];
  async function newRunDir(): Promise<string> {
    const dir = await makeTempDir();
    temporary.push(dir);
    return realpath(dir);
  }
  try {
    const folders: Folder[] = [];
    const names = [...given.keys()].map((real, _index, all) => nameAmong(real, all));
    for (const [index, [real, path]] of [...given].entries()) {
      const name = names[index] as string;
      const slug = slugAmong(name, names);
      folders.push({ path, name, slug, ...(await recognize(path, real, options, newRunDir)) });
    }
    return await use(folders);
  } finally {
    for (const dir of temporary) await removeTree(dir);
  }
}

async function realFolder(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) throw new InputError(`${path}: no such folder`);
  if (!stats.isDirectory())
    throw new InputError(`${path} is a file. Name the folder that holds the results.`);
  return realpath(path);
}

/** The fewest last parts of the path that no other has. */
function nameAmong(path: string, paths: string[]): string {
  const name = basename(path);
  const namesakes = paths.filter((other) => basename(other) === name);
  return namesakes.length > 1 ? `${nameAmong(dirname(path), namesakes.map(dirname))}/${name}` : name;
}

/** It does not depend on the order of the folders, or a link would lead to another's trial. */
function slugAmong(name: string, names: string[]): string {
  const plain = (text: string): string => text.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '') || 'run';
  const isShared = names.some((other) => other !== name && plain(other) === plain(name));
  return isShared ? `${plain(name)}-${sha256(name).slice(0, 6)}` : plain(name);
}

/** The track of a folder that one of our own commands has begun to fill. */
export async function recognizeOwn(path: string): Promise<Pick<Folder, 'dir' | 'track'> | undefined> {
  const track = existsSync(join(path, RUN_FILE))
    ? trackOf({ path, track: (await readManifest(path)).track })
    : TRACKS.find(({ markerFile }) => markerFile && existsSync(join(path, markerFile)));
  return track && { dir: await realpath(path), track: track.name };
}

async function isUnused(dir: string): Promise<boolean> {
  return !existsSync(dir) || (await readdir(dir)).every((name) => BEFORE_A_RUN.test(name));
}

async function recognize(
  path: string,
  dir: string,
  options: FolderOptions,
  newRunDir: () => Promise<string>,
): Promise<Pick<Folder, 'dir' | 'track' | 'warnings'>> {
  const mayAwait = options.awaitRuns && (await isUnused(dir));
  const own = await recognizeOwn(path);
  if (own) return { ...own, warnings: [] };
  if (mayAwait) return { dir, track: AWAITED, warnings: [] };

  const track = await trackOfUpstreamFiles(dir);
  if (!track) throw new InputError(await explainNoResults(path));
  const runDir = await newRunDir();
  const { warnings } = await track.upstream.importResults([path], runDir, options);
  return { dir: runDir, track: track.name, warnings };
}

export function trackOf({ path, track }: Pick<Folder, 'path' | 'track'>): TrackModule {
  const found = TRACKS.find(({ name }) => name === track);
  if (!found) throw new InputError(`${path} holds a run of the track "${track}", which has no report`);
  return found;
}

async function explainNoResults(path: string): Promise<string> {
  const [explanation] = TRACKS.flatMap((track) => track.explainNoResults?.(path) ?? []);
  if (explanation) return explanation;
  const markers = new Set(TRACKS.map(({ markerFile }) => markerFile ?? RUN_FILE));
  const holdsRuns = (await readdir(path)).some((name) => existsSync(join(path, name, RUN_FILE)));
  const hint = holdsRuns ? ` Runs lie one level down: name ${join(path, '*')}.` : '';
  return `${path} holds no ${[...markers].join(', ')}, or result files of ${HARNESS_NAMES}.${hint}`;
}
