import { createReadStream } from 'node:fs';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { git, tryGit } from '../cases/git/run-git.js';
import type { GitRepository } from '../cases/index.js';
import { errorCode } from '../errors/index.js';
import { withTempDir } from '../host/index.js';
import { type BlobKeys, type BlobStore, blobKeysSchema } from './store/blob-store.js';

const objectId = z.string().regex(/^[0-9a-f]{40}$/);

/** Objects and names only: no configuration, hook or credential of the sender's comes along. */
export const gitShipmentSchema = z.object({
  pack: blobKeysSchema,
  /** Absent if the repository lacks the commit. */
  head: objectId.optional(),
  refs: z.array(z.tuple([z.string().regex(/^refs\/\S+$/), objectId])),
  /** Commits whose parents are left out. */
  shallow: z.array(objectId),
});
export type GitShipment = z.infer<typeof gitShipmentSchema>;

const lines = (output: Buffer | string): string[] => output.toString().split('\n').filter(Boolean);

/** Ships a commit and its first parent, which is all that an audit reads. */
export async function shipCommit(
  repository: GitRepository,
  revision: string,
  blobs: BlobStore,
): Promise<GitShipment> {
  const head = await repository.resolve(revision).catch((error: unknown) => {
    // That is a finding of the audit, which the worker will make from what it gets.
    if (errorCode(error) !== 'unknown-commit') throw error;
  });
  if (head === undefined) return { pack: [], refs: [], shallow: [] };
  const [parent] = await repository.parents(head);
  const commits = [head, ...(parent ? [await repository.resolve(parent)] : [])];
  const trees = commits.map((commit) => `${commit}^{tree}`);
  const objects = [...commits, ...(await objectsOf(repository.gitDir, trees))];
  const pack = await sendPack(repository.gitDir, objects, blobs);
  return { pack, head, refs: [], shallow: commits.slice(-1) };
}

/** Ships a repository with its whole history, for a set-up script that clones it. */
export async function shipClone(gitDir: string, blobs: BlobStore): Promise<GitShipment> {
  const refs = lines(await git(gitDir, ['for-each-ref', '--format=%(refname) %(objectname)']));
  const [head] = lines((await tryGit(gitDir, ['rev-parse', '--verify', '--quiet', 'HEAD'])).stdout);
  return {
    pack: await sendPack(gitDir, await objectsOf(gitDir, ['--all']), blobs),
    head,
    refs: refs.map((line) => line.split(' ') as [string, string]),
    shallow: lines(await readFile(await gitPath(gitDir, 'shallow')).catch(() => '')),
  };
}

/** Makes a bare repository at `gitDir`. Git hashes each object again. */
export async function receiveGit(
  { pack, head, refs, shallow }: GitShipment,
  gitDir: string,
  blobs: BlobStore,
): Promise<void> {
  await git(gitDir, ['init', '--quiet', '--bare']);
  if (pack.length === 0) return;
  const path = join(gitDir, 'objects/pack/pack-shipment.pack');
  await blobs.receiveFile(pack, path);
  await git(gitDir, ['index-pack', path]);
  if (shallow.length > 0) await writeFile(join(gitDir, 'shallow'), `${shallow.join('\n')}\n`);
  await git(gitDir, ['update-ref', '--stdin'], refs.map(([name, id]) => `update ${name} ${id}\n`).join(''));
  if (head !== undefined) await git(gitDir, ['update-ref', '--no-deref', 'HEAD', head]);
}

/** A clone that lacks its largest blobs travels without them. */
async function objectsOf(gitDir: string, tips: string[]): Promise<string[]> {
  return lines(await git(gitDir, ['rev-list', '--objects', '--missing=allow-any', ...tips]));
}

async function gitPath(gitDir: string, name: string): Promise<string> {
  return resolve((await git(gitDir, ['rev-parse', '--git-path', name])).toString().trim());
}

function sendPack(gitDir: string, objects: string[], blobs: BlobStore): Promise<BlobKeys> {
  return withTempDir(async (dir) => {
    // A repository of our own does the packing, since git writes into the one that it packs.
    await git(dir, ['init', '--quiet', '--bare']);
    await writeFile(join(dir, 'objects/info/alternates'), await gitPath(gitDir, 'objects'));
    // One thread gives the same bytes each time, which the store then holds once.
    const listing = objects.map((line) => `${line}\n`).join('');
    await git(dir, ['pack-objects', '--quiet', '--threads=1', join(dir, 'shipment')], listing);
    const pack = (await readdir(dir)).find((name) => name.endsWith('.pack')) ?? '';
    return blobs.send(createReadStream(join(dir, pack)));
  });
}
