import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../errors/index.js';

export function isRemote(repo: string): boolean {
  return /^(?!file:)([a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:)/i.test(repo);
}

export function localPath(repo: string, base: string = '.'): string {
  try {
    return resolve(base, repo.startsWith('file:') ? fileURLToPath(repo) : repo);
  } catch (cause) {
    throw new InputError(`${repo} is not the address of a local folder`, { cause });
  }
}

/** The owner and name in a repository's URL or path. */
export function repositoryName(repo: string): { owner: string; name: string } {
  const segments = repo
    .replace(/\/*(\.git)?\/*$/, '')
    .split(/[/:]/)
    .filter(Boolean);
  return { owner: segments.at(-2) ?? '', name: segments.at(-1) ?? '' };
}

/** The git folder of a bare or an ordinary clone. */
export function gitDirOf(path: string): string | undefined {
  if (existsSync(join(path, '.git'))) return join(path, '.git');
  return [path, `${path}.git`].find(
    (dir) => existsSync(join(dir, 'HEAD')) && existsSync(join(dir, 'objects')),
  );
}

export function findMirror(url: string, templates: readonly string[]): string | undefined {
  const { owner, name } = repositoryName(url);
  if (owner === '..' || name === '..') throw new InputError(`${url} is not the address of a repository`);
  // Hosts ignore letter case, so advisories spell one repository in several ways.
  const spellings = [(text: string) => text, (text: string) => text.toLowerCase()];
  return templates
    .flatMap((template) =>
      spellings.map((spell) =>
        template.replace(/\{(owner|name)\}/g, (_, part) => spell(part === 'owner' ? owner : name)),
      ),
    )
    .map((path) => gitDirOf(resolve(path)))
    .find(Boolean);
}
