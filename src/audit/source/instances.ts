import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { isRemote, readRows } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { parseWith } from '../../host/index.js';
import type { Label } from '../model/binding.js';
import { treePathSchema } from '../model/plan.js';
import type { CommitRequest } from './requests.js';

/** Datasets write an absent value in several ways. */
const optionalText = z
  .string()
  .nullish()
  .transform((text) => (text?.trim() && !/^(None|nan|null)$/i.test(text.trim()) ? text : undefined));
const optionalWord = optionalText.transform((text) => text?.trim());
const id = z.union([z.string().trim().min(1), z.number()]).transform(String);

/** A line of an instances file. Other fields, `expected` among them, are dropped here and reach no controller. */
export const instanceLineSchema = z
  .object({
    dataset: z.string().trim().min(1).default('dataset'),
    instance: id,
    repo: z.string().trim().min(1),
    fix_sha: z
      .string()
      .trim()
      .regex(/^[^?#]/, 'give a commit'),
    file: optionalWord.transform((path) => path?.replace(/^\.\//, '')).pipe(treePathSchema.optional()),
    function: optionalWord,
    body: optionalText,
    cve: optionalWord,
    cwe: z.union([z.array(id), id, z.literal('')]).nullish(),
    /** For the static controller, as the flags of the same names. */
    setup: optionalWord,
    build: optionalWord,
    run: optionalWord,
    control: optionalWord,
  })
  .refine((line) => line.function ?? line.body, 'give the function, its body or both');

/** Reads JSON Lines or a JSON array, and groups them by commit so that builds and witnesses are shared. */
export async function loadInstances(path: string): Promise<CommitRequest[]> {
  const groups = new Map<string, (CommitRequest & { labels: Label[] })[]>();
  const seen = new Map<string, string>();
  for (const { value, origin } of await readRows(path)) {
    const line = parseWith(instanceLineSchema, value, origin);
    const { repo, fix_sha, cwe, setup, build, run, control, ...rest } = line;
    const key = `${rest.dataset} ${rest.instance}`;
    if (seen.has(key)) throw new InputError(`${origin}: instance ${key} is also at ${seen.get(key)}`);
    seen.set(key, origin);

    const location = repositoryLocation(repo, dirname(path));
    const fix = cleanRevision(fix_sha);
    const siblings = groups.get(location) ?? [];
    groups.set(location, siblings);
    let group = siblings.find((other) => sameCommit(other.fix, fix));
    if (!group) {
      group = { repo: location, fix, labels: [] };
      siblings.push(group);
    }
    if (fix.length > group.fix.length) group.fix = fix;
    if (setup ?? build ?? run ?? control) group.recipe ??= { setup, build, run, control };
    const weaknesses = [cwe ?? []].flat().flatMap((one) => one.match(/\d+/g) ?? []);
    group.labels.push({ ...rest, cwe: weaknesses.map((number) => `CWE-${number}`) });
  }
  if (groups.size === 0) throw new InputError(`${path}: there is no instance in it`);
  return [...groups.values()].flat();
}

/** A URL, a path from `base`, or GitHub's `owner/name`. */
export function repositoryLocation(repo: string, base: string = '.'): string {
  if (isRemote(repo)) return repo.replace(/(?<=\/\/github\.com\/.*)(\.git)?\/*$/, '');
  if (repo.startsWith('file:')) return repo;
  const path = resolve(base, repo);
  return !existsSync(path) && /^\w[\w-]*\/[\w.-]+$/.test(repo) ? `https://github.com/${repo}` : path;
}

/** Commit ids that were cut out of links keep the link's query or fragment. */
export function cleanRevision(revision: string): string {
  const cut = revision.replace(/[?#].*/s, '').trim();
  return /^[\da-f]{40}$/i.test(cut) ? cut.toLowerCase() : cut;
}

function sameCommit(a: string, b: string): boolean {
  const ids = [a, b].every((revision) => /^[\da-f]{7,}$/.test(revision));
  return a === b || (ids && (a.startsWith(b) || b.startsWith(a)));
}
