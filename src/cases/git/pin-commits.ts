import type { Case, Source, SourceOptions } from '../case.js';
import { openRepository } from './repository.js';

const COMMIT_ID = /^[0-9a-f]{7,64}([\^~]\d*)*$/i;

/**
 * The cases with each branch or tag replaced by its commit, so that a run notices when one has moved.
 * A name that does not resolve stays, and its trials report why.
 */
export async function pinCommits(cases: readonly Case[], options?: SourceOptions): Promise<Case[]> {
  const pin = async (source: Source): Promise<Source> => {
    if (source.type !== 'git' || COMMIT_ID.test(source.revision)) return source;
    return openRepository(source.repo, options)
      .then(async (repository) => ({ ...source, revision: await repository.resolve(source.revision) }))
      .catch(() => source);
  };
  const pinned: Case[] = [];
  for (const item of cases)
    pinned.push({ ...item, vulnerable: await pin(item.vulnerable), fixed: await pin(item.fixed) });
  return pinned;
}
