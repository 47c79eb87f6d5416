import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Case } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { makeTempDir, removeTree } from '../../host/index.js';
import { readManifest } from '../../runs/index.js';

const RUN_TRACKS = ['locate', 'repair', 'audit'] as const;
export type FolderKind = (typeof RUN_TRACKS)[number] | 'detectors';

export interface Folder {
  /** As it was given. */
  path: string;
  /** Where to read. Upstream's result files are first imported into a temporary run folder. */
  dir: string;
  track: FolderKind;
  /** Short, and unique in the report. */
  name: string;
  /** The name, for routes. */
  slug: string;
  warnings: string[];
}

export interface FolderOptions {
  /** VLoc Bench's manifest, for the repository and year of each task in upstream's result files. */
  cases?: Case[];
}

/** Lends the folders to `use`. One that is named twice counts once. */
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
  { cases }: FolderOptions,
  newRunDir: () => Promise<string>,
): Promise<Pick<Folder, 'dir' | 'track' | 'warnings'>> {
  if (existsSync(join(dir, 'run.json'))) {
    const { track: stated } = await readManifest(path);
    const track = RUN_TRACKS.find((name) => name === stated);
    if (!track) throw new InputError(`${path} holds a run of the track "${stated}", which has no report`);
    return { dir, track, warnings: [] };
  }
  const { EVALUATION_FILE } = await import('../../datasets/index.js');
  if (existsSync(join(dir, EVALUATION_FILE))) return { dir, track: 'detectors', warnings: [] };

  const { holdsVlocResults, importVloc } = await import('../../locate/index.js');
  if (await holdsVlocResults(dir)) {
    const run = await newRunDir();
    const { warnings } = await importVloc(path, run, { cases });
    return { dir: run, track: 'locate', warnings };
  }
  if (await holdsCveBenchResults(dir)) {
    const { importCveBench } = await import('../../repair/index.js');
    const run = await newRunDir();
    await importCveBench([path], run);
    return { dir: run, track: 'repair', warnings: [] };
  }
  throw new InputError(await whyNoResults(path));
}

async function holdsCveBenchResults(dir: string): Promise<boolean> {
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    if (entry.isDirectory() || !entry.name.endsWith('.json')) continue;
    if (/__.+__/.test(entry.name) || (await readFile(join(dir, entry.name))).includes('"prompt_type"'))
      return true;
  }
  return false;
}

async function whyNoResults(path: string): Promise<string> {
  if (existsSync(join(path, 'sessions')))
    return `${path} holds an audit that has no verdict yet. Run \`vulntrial audit decide\` on its session first.`;
  if (existsSync(join(path, 'record/binding.json')))
    return `${path} is one session of an audit. After \`vulntrial audit decide\`, name ${join(path, '../..')}.`;
  const runs = (await readdir(path)).filter((name) => existsSync(join(path, name, 'run.json')));
  const hint = runs.length > 0 ? ` Runs lie one level down: name ${join(path, '*')}.` : '';
  return `${path} holds no run.json, evaluation.json, or result files of VLoc Bench or CVE-Bench.${hint}`;
}
