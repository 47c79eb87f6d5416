import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors/index.js';
import { isPackage } from './evidence/package.js';
import { summarizeAudit } from './outcomes.js';

export interface FoundPackage {
  dir: string;
  /** The digest of its evidence map, where a run folder recorded one. */
  digest?: string;
}

/** A package, or those of a run folder's instances. */
export async function findPackages(path: string): Promise<FoundPackage[]> {
  if (isPackage(path)) return [{ dir: path }];
  if (!existsSync(join(path, 'run.json')))
    throw new InputError(`${path} is neither an evidence package nor the output folder of an audit`);
  const { instances } = await summarizeAudit(path);
  return instances.flatMap(({ evidence, evidence_sha256 }) =>
    evidence ? { dir: join(path, evidence), digest: evidence_sha256 ?? undefined } : [],
  );
}
