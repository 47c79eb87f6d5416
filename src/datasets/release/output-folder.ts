import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { InputError } from '../../errors/index.js';
import { assertReplaceableFolder, filesIn, isAlive, OWNER, readText, removeTree } from '../../host/index.js';
import { CHECKSUMS_FILE, RELEASE_FILE } from './release-format.js';

/** Builds a release beside `out` and moves it there when it is whole. Only an earlier release is replaced. */
export async function buildReleaseFolder<Result>(
  out: string,
  inputs: readonly string[],
  build: (dir: string) => Promise<Result>,
): Promise<Result> {
  const target = existsSync(out) ? await realpath(out) : resolve(out);
  if (existsSync(target)) await assertReplaceable(out, target, inputs);
  await mkdir(dirname(target), { recursive: true });
  const prefix = `.${basename(target)}.partial-`;
  // A killed run leaves a folder as large as its input.
  for (const name of await readdir(dirname(target))) {
    const abandoned = name.startsWith(prefix) && isAlive(name.slice(prefix.length)) === false;
    if (abandoned) await removeTree(join(dirname(target), name));
  }
  const partial = await mkdtemp(join(dirname(target), `${prefix}${OWNER}-`));
  try {
    const dir = join(partial, 'release');
    await mkdir(dir);
    const result = await build(dir);
    let checksums = '';
    for (const file of await filesIn(dir)) checksums += `${await fileSha256(join(dir, file))}  ${file}\n`;
    await writeFile(join(dir, CHECKSUMS_FILE), checksums);
    if (existsSync(target)) await rename(target, join(partial, 'earlier'));
    await rename(dir, target);
    return result;
  } finally {
    await removeTree(partial);
  }
}

export async function fileSha256(path: string): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 }))
    digest.update(chunk as Buffer);
  return digest.digest('hex');
}

async function assertReplaceable(out: string, target: string, inputs: readonly string[]): Promise<void> {
  if (!(await stat(target)).isDirectory())
    throw new InputError(`${out}: this is a file. Name a folder for --out.`);
  const files = await filesIn(target);
  const listed =
    files.includes(RELEASE_FILE) && files.includes(CHECKSUMS_FILE)
      ? await readText(join(target, CHECKSUMS_FILE))
      : '';
  const own = new Set(listed.split('\n').map((line) => line.slice(66)));
  if (listed) own.add(CHECKSUMS_FILE);
  await assertReplaceableFolder(target, { name: 'an earlier release', isOwn: (file) => own.has(file) });
  for (const input of inputs) {
    if ((await realpath(input)).startsWith(target + sep)) {
      throw new InputError(`${input} would be replaced by the release. Name another folder for --out.`);
    }
  }
}
