import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, readdir, realpath, rename } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../errors/index.js';
import { removeTree, withTempDir } from '../../host/index.js';
import { joinSharedTree, sharesTree } from './parent-tree.js';
import { verifyPackage } from './verify.js';

/** Copies a package to the new or empty folder `target`, with its whole source. Its digest stays the same. */
export async function exportPackage(dir: string, target: string): Promise<void> {
  const [problem] = await verifyPackage(dir);
  if (problem) throw new InputError(`${dir} cannot be exported: ${problem}`);
  if (`${resolve(target)}/`.startsWith(`${resolve(dir)}/`))
    throw new InputError(`${target} lies inside the package. Choose another folder.`);
  if (existsSync(target) && (await readdir(target).catch(() => ['a file'])).length > 0)
    throw new InputError(`${target} is in the way of the export. Name a new or empty folder.`);
  const partial = join(dirname(resolve(target)), `.${basename(target)}.${randomUUID()}.partial`);
  try {
    await copyWhole(dir, partial);
    await rename(partial, resolve(target));
  } finally {
    await removeTree(partial);
  }
}

/** Gives `use` a folder that holds every file of the package's map. */
export function withWholePackage<Result>(
  dir: string,
  use: (whole: string) => Promise<Result>,
): Promise<Result> {
  if (!sharesTree(dir)) return use(dir);
  return withTempDir(async (whole) => {
    await copyWhole(dir, whole);
    return use(whole);
  });
}

async function copyWhole(dir: string, target: string): Promise<void> {
  await cp(await realpath(dir), target, { recursive: true, verbatimSymlinks: true });
  if (sharesTree(dir)) await joinSharedTree(dir, target);
}
