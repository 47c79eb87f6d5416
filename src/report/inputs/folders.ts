import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Folder } from '../../document/index.js';
import { InputError } from '../../errors/index.js';
import { makeTempDir, removeTree } from '../../host/index.js';
import { readManifest } from '../../runs/index.js';
import type { ImportOptions, TrackModule } from '../../track-module/index.js';
import { TRACKS } from '../../tracks.js';
import { HARNESS_NAMES, trackOfUpstreamFiles } from '../upstream.js';

const RUN_FILE = 'run.json';

export type FolderOptions = Pick<ImportOptions, 'cases'>;

/** Lends the folders to `use`. A folder that is named twice counts once. */
export async function withFolders<Result>(
  paths: readonly string[],
  options: FolderOptions,
  use: (folders: Folder[]) => Promise<Result>,
): Promise<Result> {
  const given = new Map<string, string>();
  for (const path of paths) given.set(await realFolder(path), path);
  const temporary: string[] = [];
  async function newRunDir(): Promise<string> {
    const dir = await makeTempDir();
    temporary.push(dir);
    return realpath(dir);
  }
  try {
    const folders: Folder[] = [];
    for (const [real, path] of given) {
      const name = nameAmong(real, [...given.keys()]);
      let slug = name.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '') || 'run';
      while (folders.some((other) => other.slug === slug)) slug += `-${folders.length + 1}`;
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

async function recognize(
  path: string,
  dir: string,
  options: FolderOptions,
  newRunDir: () => Promise<string>,
): Promise<Pick<Folder, 'dir' | 'track' | 'warnings'>> {
  if (existsSync(join(dir, RUN_FILE))) {
    const { track } = await readManifest(path);
    return { dir, track: trackOf({ path, track }).name, warnings: [] };
  }
  const marked = TRACKS.find(({ markerFile }) => markerFile && existsSync(join(dir, markerFile)));
  if (marked) return { dir, track: marked.name, warnings: [] };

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
