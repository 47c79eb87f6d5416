import { existsSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isRemote, openRepository, type SourceOptions } from '../../cases/index.js';
import { cacheDir, readText } from '../../host/index.js';
import { iniWithoutTokens, type Mount } from '../../sandbox/index.js';
import type { RepairTask } from '../tasks/load-task.js';
import { TASK_ROOT } from './environment.js';

const LOCATION = /(?:[a-z+]+:\/\/|[\w.-]+@[\w.-]+:|\.\.\/|(?<![\w./}$)])\/)[^\s"'`;|&<>()}]+/g;
const QUOTED = /"([^"$\n]+)"|'([^'\n]+)'/g;

export interface RepositoryAccess {
  mounts: Mount[];
  /** The text of git's global configuration in the sandbox. */
  gitConfig: string;
}

/**
 * Lets an unchanged `setup.sh` clone from this machine. A repository, bundle or folder of
 * wheels that the task names by its path is mounted read-only there, and a URL that `--mirror`
 * finds is led to its clone.
 */
export async function repositoryAccess(task: RepairTask, options: SourceOptions): Promise<RepositoryAccess> {
  const { setup } = task.scripts;
  const quoted = [...setup.matchAll(QUOTED)].map(([, double, single]) => double ?? single);
  const named = new Set(
    [task.meta.repo?.url, ...(setup.match(LOCATION) ?? []), ...quoted].flatMap((text) => text ?? []),
  );
  const mounts = new Map<string, string>();
  const config = ['[safe]\ndirectory = *', '[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true'];
  for (const location of named) {
    if (isRemote(location)) {
      const mirror = await mirrorOf(location, options);
      if (!mirror) continue;
      const target = `/mirrors/${mounts.size}`;
      const bare = location.replace(/\/*(\.git)?\/*$/, '');
      mounts.set(target, mirror);
      config.push(
        `[url "file://${target}"]`,
        ...[bare, `${bare}.git`].map((url) => `insteadOf = ${JSON.stringify(url)}`),
      );
    } else {
      const path = location.startsWith('file:///') ? fileURLToPath(location) : location;
      const [source, target] = [resolve(task.dir, path), posix.resolve(TASK_ROOT, path)];
      const clashes = target === '/' || `${target}/`.startsWith(`${TASK_ROOT}/`);
      if (clashes) continue;
      // A work tree may hold keys that were never committed.
      if (isRepository(join(source, '.git'))) mounts.set(`${target}/.git`, join(source, '.git'));
      else if (isRepository(source) || (await holdsWheels(source))) mounts.set(target, source);
    }
  }
  return {
    mounts: [...mounts].map(([target, source]) => ({ source, target, mode: 'read-only' })),
    gitConfig: `${config.join('\n')}\n`,
  };
}

/** A clone's own configuration often holds the token that it was cloned with. `dir` takes the clean copies. */
export async function configsWithoutTokens(mounts: Mount[], dir: string): Promise<Mount[]> {
  const copies: Mount[] = [];
  for (const { source, target } of mounts.filter((mount) => existsSync(join(mount.source, 'config')))) {
    const copy = join(dir, `config-${copies.length}`);
    await writeFile(copy, iniWithoutTokens(await readText(join(source, 'config'))));
    copies.push({ source: copy, target: `${target}/config`, mode: 'read-only' });
  }
  return copies;
}

async function holdsWheels(path: string): Promise<boolean> {
  const names = await readdir(path).catch(() => []);
  return names.length > 0 && names.every((name) => /\.(whl|tar\.gz|zip|html)$/.test(name));
}

async function mirrorOf(url: string, options: SourceOptions): Promise<string | undefined> {
  const repository = await openRepository(url, options).catch(() => undefined);
  return repository?.gitDir.startsWith(cacheDir('repositories')) ? undefined : repository?.gitDir;
}

export function isRepository(path: string): boolean {
  if (path.endsWith('.bundle')) return existsSync(path);
  return existsSync(join(path, '.git')) || ['HEAD', 'objects'].every((name) => existsSync(join(path, name)));
}
