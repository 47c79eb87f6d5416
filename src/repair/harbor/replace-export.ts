import { existsSync } from 'node:fs';
import { cp, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { removeTree, sha256, withTempDir } from '../../host/index.js';
import { listTree, readEntry } from '../patches/changes.js';

/** What an export wrote: a digest and a path, as JSON, on each line. */
const WRITTEN = '.exported';

/** Puts what `write` makes at `target`. Only an earlier export that nobody has added to or edited is replaced. */
export function replaceExport(target: string, write: (dir: string) => Promise<void>): Promise<void> {
  return withTempDir(async (scratch) => {
    const dir = join(scratch, 'task');
    await write(dir);
    await writeFile(join(dir, WRITTEN), [...(await linesByPath(dir)).values()].join('\n'));
    if (existsSync(target)) await assertReplaceable(target);
    await removeTree(target);
    await cp(dir, target, { recursive: true, verbatimSymlinks: true });
  });
}

async function assertReplaceable(target: string): Promise<void> {
  if (!(await stat(target)).isDirectory()) throw new InputError(`${target} is a file. Choose another --out.`);
  const list = join(target, WRITTEN);
  const written = new Set(existsSync(list) ? (await readFile(list, 'utf8')).split(/\r?\n/) : []);
  for (const [path, line] of await linesByPath(target)) {
    if (written.has(line) || (path === WRITTEN && written.size > 0)) continue;
    throw new InputError(
      `${target} holds ${path}, which is not as an earlier export wrote it. Move it away, or choose another --out.`,
    );
  }
}

async function linesByPath(dir: string): Promise<Map<string, string>> {
  const lines = new Map<string, string>();
  for (const path of await listTree(dir)) {
    const entry = await readEntry(dir, path);
    lines.set(path, JSON.stringify([sha256(entry?.content ?? ''), path]));
  }
  return lines;
}
