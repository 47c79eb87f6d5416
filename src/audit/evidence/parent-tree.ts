import { createHash } from 'node:crypto';
import { createWriteStream, existsSync, realpathSync } from 'node:fs';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import type { Snapshot, SnapshotFile } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { EVIDENCE_FORMAT } from '../../formats/index.js';
import {
  memoizer,
  parseJson,
  readText,
  sha256,
  withTempDir,
  writeAtomic,
  writeJson,
} from '../../host/index.js';
import { sharedPath } from '../../runs/index.js';
import { sum } from '../../stats/index.js';
import { formatSchema } from '../model/attempt.js';
import { listingDigest, packPart, partsOf } from './tree-parts.js';

// A record holds its parent commit's tree as an archive, or as a list of parts that its run folder stores once.

export const ARCHIVE = 'source/parent.tar.gz';
const PART_LIST = 'source/parent.json';

/** Sharing a smaller tree saves less than a package's logs take, so it stays in the package. */
const LEAST_SHARED_BYTES = 128 * 1024;

/** A folder of two digits, the rest of the listing's digest, and the SHA-256 of the part's bytes. */
const PART_NAME = /^[\da-f]{2}\/[\da-f]{30}-([\da-f]{64})\.gz$/;

/** `source/parent.json`. */
export const partListSchema = z.strictObject({
  format: formatSchema,
  /** Paths in the run's `shared` folder. Joined in this order, they are `source/parent.tar.gz`. */
  parts: z.array(z.string().regex(PART_NAME)),
});

export type ParentTree = Pick<Snapshot, 'dir' | 'files'>;

/** Packages and records all lie three folders below their run's. */
export function storeOf(recordDir: string): string {
  return sharedPath(join(realpathSync(recordDir), '../../..'));
}

export async function writeParentTree(dir: string, tree: ParentTree, shared: boolean): Promise<void> {
  await mkdir(join(dir, 'source'), { recursive: true });
  const groups = partsOf(tree.files);
  if (!shared || sum(tree.files.map(({ size }) => size)) < LEAST_SHARED_BYTES) {
    return pipeline(
      async function* () {
        for (const files of groups) yield await packPart(tree.dir, files);
      },
      createWriteStream(join(dir, ARCHIVE)),
    );
  }
  const save = partSaver(storeOf(dir), tree.dir);
  const parts: string[] = [];
  for (const files of groups) parts.push(await save(files));
  await writeJson(join(dir, PART_LIST), { format: EVIDENCE_FORMAT, parts });
}

/** Gives a part's name, and packs it only if the store has no intact copy. */
function partSaver(store: string, treeDir: string): (files: SnapshotFile[]) => Promise<string> {
  const listed = memoizer<string[]>();
  return async (files) => {
    const digest = listingDigest(files);
    const [folder, rest] = [digest.slice(0, 2), digest.slice(2)];
    const names = await listed(folder, () => readdir(join(store, folder)).catch(() => []));
    const known = names.find((name) => name.startsWith(rest));
    if (known && (await readPart(store, `${folder}/${known}`))) return `${folder}/${known}`;
    const bytes = await packPart(treeDir, files);
    const name = `${folder}/${rest}-${sha256(bytes)}.gz`;
    await writeAtomic(join(store, name), bytes);
    return name;
  };
}

/** Nothing for a part that is lost or has changed. */
async function readPart(store: string, name: string): Promise<Buffer | undefined> {
  const bytes = await readFile(join(store, name)).catch(() => undefined);
  return bytes && sha256(bytes) === PART_NAME.exec(name)?.[1] ? bytes : undefined;
}

/** Whether the archive has to be joined from the run's parts. */
export function sharesTree(dir: string): boolean {
  return existsSync(join(dir, PART_LIST)) && !existsSync(join(dir, ARCHIVE));
}

async function* sharedParts(dir: string, store: string): AsyncGenerator<Buffer> {
  const path = join(dir, PART_LIST);
  const { parts } = parseJson(partListSchema, await readText(path), path);
  if (!existsSync(store)) {
    throw new InputError(
      `${dir} shares its source with its audit's folder, and ${store} is not there. Move that folder whole, or take a package out of it with \`vulntrial audit export\`.`,
    );
  }
  for (const name of parts) {
    const bytes = await readPart(store, name);
    if (!bytes) {
      throw new InputError(
        `${join(store, name)} is missing or has changed, and ${dir} needs it. Restore it from a copy of the audit's folder.`,
      );
    }
    yield bytes;
  }
}

/** The size and digest that the shared archive has once it is joined. */
export async function measureSharedTree(
  dir: string,
  store: string,
): Promise<{ size: number; sha256: string }> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const bytes of sharedParts(dir, store)) {
    hash.update(bytes);
    size += bytes.length;
  }
  return { size, sha256: hash.digest('hex') };
}

/** Writes the shared archive of the record `dir` into the folder `target`, where a whole package has it. */
export async function joinSharedTree(dir: string, target: string): Promise<void> {
  await mkdir(dirname(join(target, ARCHIVE)), { recursive: true });
  await pipeline(sharedParts(dir, storeOf(dir)), createWriteStream(join(target, ARCHIVE)));
}

export function withArchive<Result>(dir: string, use: (archive: string) => Promise<Result>): Promise<Result> {
  if (!sharesTree(dir)) return use(join(dir, ARCHIVE));
  return withTempDir(async (temp) => {
    await joinSharedTree(dir, temp);
    return use(join(temp, ARCHIVE));
  });
}
