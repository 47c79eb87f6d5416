import { existsSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readText, removeTree, sha256, withTempDir } from '../../host/index.js';
import { assertReplaceableFolder } from '../../host/own-output.js';
import { listTree, readEntry } from '../patches/changes.js';

/** What an export wrote: a digest and a path, as JSON, on each line. */
const WRITTEN = '.exported';

/** Puts what `write` makes at `target`. Only an earlier export that nobody has added to or edited is replaced. */
export function replaceExport(target: string, write: (dir: string) => Promise<void>): Promise<void> {
  return withTempDir(async (scratch) => {
    const dir = join(scratch, 'task');
    await write(dir);
    await writeFile(join(dir, WRITTEN), [...(await linesByPath(dir)).values()].join('\n'));
    await assertUntouched(target);
    await removeTree(target);
    await cp(dir, target, { recursive: true, verbatimSymlinks: true });
  });
}

async function assertUntouched(target: string): Promise<void> {
  const list = join(target, WRITTEN);
  const written = new Set(existsSync(list) ? (await readText(list)).split(/\r?\n/) : []);
  const present = written.size > 0 ? await linesByPath(target) : undefined;
  await assertReplaceableFolder(target, {
    name: 'an earlier export as it was written',
    isOwn: (file) => file === WRITTEN || written.has(present?.get(file) ?? file),
  });
}

async function linesByPath(dir: string): Promise<Map<string, string>> {
  const lines = new Map<string, string>();
  for (const path of await listTree(dir)) {
    const entry = await readEntry(dir, path);
    lines.set(path, JSON.stringify([sha256(entry?.content ?? ''), path]));
  }
  return lines;
}
